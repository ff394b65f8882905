//! One cell: a number as a spreadsheet spells it, a pair of them, or text.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use super::Read;
use crate::formats::FormatError;
use selten_game::Label;
use selten_math::{ParseNumberError, Rational};

/// What word processors put for a minus sign.
const DASHES: [char; 7] = ['−', '‐', '‑', '‒', '–', '—', '－'];

/// What groups thousands, beside the mark that is not for decimals.
const GROUP_MARKS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// What programs and people write where a number is missing.
const MISSING: [&str; 11] = [
    "na", "n/a", "n.a.", "nan", "null", "none", "inf", "-inf", "∞", "?", ".",
];

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Cell {
    #[default]
    Empty,
    Number(Rational),
    Pair(Box<[Rational; 2]>),
    /// It looks like a number, and is none: `$3`, `(3)`, `1,200`.
    Garbled(Box<str>),
    /// Any other text, dates included.
    Word(Box<str>),
}

impl Cell {
    pub fn is_empty(&self) -> bool {
        matches!(self, Cell::Empty)
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Cell::Number(_))
    }

    pub fn is_pair(&self) -> bool {
        matches!(self, Cell::Pair(_))
    }

    pub fn is_word(&self) -> bool {
        matches!(self, Cell::Word(_))
    }

    pub fn looks_like_data(&self) -> bool {
        !self.is_empty() && !self.is_word()
    }

    /// Whether it is a word that may stand for a missing number, as `NA`, `-` and `#DIV/0!` do.
    pub fn may_be_missing(&self) -> bool {
        let Cell::Word(word) = self else { return false };
        let is_dash = word.chars().all(|c| c == '-' || DASHES.contains(&c));
        let is_spreadsheet_error =
            word.starts_with('#') && (word.ends_with(['!', '?']) || &**word == "#N/A");
        is_dash || is_spreadsheet_error || MISSING.contains(&word.to_lowercase().as_str())
    }

    /// None for text, one for a number and two for a pair.
    pub fn numbers(&self) -> &[Rational] {
        match self {
            Cell::Number(number) => std::slice::from_ref(number),
            Cell::Pair(pair) => &pair[..],
            _ => &[],
        }
    }

    /// What to do if this stands where a number should.
    pub fn advice(&self) -> &'static str {
        match self {
            Cell::Garbled(text) if text.contains(',') => {
                "give `decimal = \".\"` if the comma groups thousands, and `decimal = \",\"` if it marks decimals; \
                 `table` without `zero_sum` reads pairs"
            }
            Cell::Garbled(text) if text.contains(char::is_whitespace) => {
                "cells are separated by commas, semicolons or tabs, and a number has no unit; \
                 `decimal = \".\"` allows spaces between thousands"
            }
            _ => "write numbers as 1234.5, -2/3, 1e-6 or 25%, with no units",
        }
    }
}

impl From<Cell> for Label {
    #[inline]
    fn from(cell: Cell) -> Label {
        match cell {
            Cell::Number(number) => Label::Number(number),
            Cell::Empty => Label::text(""),
            Cell::Pair(pair) => Label::Tuple(pair.map(Label::Number).into()),
            Cell::Garbled(text) | Cell::Word(text) => Label::text(&text),
        }
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Cell::Garbled(text) | Cell::Word(text) => {
                f.write_str(&text[..text.floor_char_boundary(60)])
            }
            other => Label::from(other.clone()).fmt(f),
        }
    }
}

/// Reads the cells of one file. `1,234` and `1.234` mean a thousand in some countries, and other cells, or the
/// delimiter, may tell which is meant.
pub(super) struct CellReader {
    pub delimiter: u8,
    reads_pairs: bool,
    decimal: Option<char>,
    /// For the point and the comma: some cell surely uses it for decimals.
    is_decimal: [bool; 2],
    /// For each, the first cell in which it may group thousands.
    doubtful: [Option<FormatError>; 2],
    /// How many numbers would also do as pairs of whole numbers.
    like_pairs: usize,
}

impl CellReader {
    pub fn new(delimiter: u8, reads_pairs: bool, decimal: Option<char>) -> CellReader {
        CellReader {
            delimiter,
            reads_pairs,
            decimal,
            is_decimal: [false; 2],
            doubtful: [None, None],
            like_pairs: 0,
        }
    }

    /// `line` is the place of the field's row.
    #[inline]
    pub fn read(&mut self, field: &str, line: &Range<usize>) -> Read<Cell> {
        match short_number(field) {
            Some((number, None)) => Ok(Cell::Number(number)),
            Some((number, Some(b'.'))) if self.delimiter == b',' && self.decimal != Some(',') => {
                Ok(Cell::Number(number))
            }
            Some((number, Some(_))) if self.is_finding_marks() => {
                self.note_mark(field, line);
                Ok(Cell::Number(number))
            }
            _ => self.read_other(field.trim(), line),
        }
    }

    /// Whether either mark may be the decimal one, so that the cells must tell.
    fn is_finding_marks(&self) -> bool {
        self.delimiter != b',' && self.decimal.is_none() && !self.reads_pairs
    }

    fn read_other(&mut self, field: &str, line: &Range<usize>) -> Read<Cell> {
        if field.is_empty() {
            return Ok(Cell::Empty);
        }
        let read = match self.reads_pairs.then(|| halves(field)).flatten() {
            Some(halves) => self.pair(halves),
            None => self.number(field, self.delimiter != b',').map(Cell::Number),
        };
        match read {
            Ok(cell) => {
                if self.is_finding_marks() {
                    self.note_mark(field, line);
                }
                Ok(cell)
            }
            Err(ParseNumberError::Malformed) if is_garbled(field) => {
                Ok(Cell::Garbled(field.into()))
            }
            Err(ParseNumberError::Malformed) => Ok(Cell::Word(field.into())),
            Err(error) => Err(FormatError {
                range: line.clone(),
                message: error.to_string(),
                help: None,
                is_limit: error == ParseNumberError::TooLong,
            }),
        }
    }

    fn pair(&self, [first, second]: [&str; 2]) -> Result<Cell, ParseNumberError> {
        // In `1,000; 2` the comma is in doubt, and is not taken for decimals.
        let part = |half: &str| self.number(half.trim(), !may_group_thousands(half.trim()));
        Ok(Cell::Pair(Box::new([part(first)?, part(second)?])))
    }

    fn number(&self, field: &str, allows_comma: bool) -> Result<Rational, ParseNumberError> {
        // Spell it as a script would: no per cent sign, a plain minus, a decimal point and no groups.
        let hundredths = field.strip_suffix('%').map(str::trim_end);
        let mut text = Cow::from(hundredths.unwrap_or(field));
        if !text.is_ascii() {
            text = text.replace(DASHES, "-").into();
        }
        if let Some(decimal) = self.decimal {
            text = without_groups(&text, decimal)
                .ok_or(ParseNumberError::Malformed)?
                .into();
        } else if allows_comma && text.contains(',') {
            text = text.replace(',', ".").into();
        }
        // `1_2` is a name, whatever a script makes of it.
        if text.contains('_') && without_groups(&text.replace('_', " "), '.').is_none() {
            return Err(ParseNumberError::Malformed);
        }
        let number: Rational = text.parse()?;
        Ok(if hundredths.is_some() {
            number / Rational::from(100)
        } else {
            number
        })
    }

    fn note_mark(&mut self, field: &str, line: &Range<usize>) {
        let Some(place) = field.bytes().position(|byte| byte == b'.' || byte == b',') else {
            return;
        };
        let mark = usize::from(field.as_bytes()[place] == b',');
        let decimals = &field[place + 1..];
        let is_whole_number =
            decimals.bytes().all(|byte| byte.is_ascii_digit()) && !is_padded(decimals);
        self.like_pairs += usize::from(mark == 1 && is_whole_number);
        if decimals.len() < 3 || !may_group_thousands(field) {
            self.is_decimal[mark] = true;
        } else if self.doubtful[mark].is_none() {
            self.doubtful[mark] = Some(FormatError {
                range: line.clone(),
                message: format!("in `{field}` the mark may be for decimals or for thousands"),
                help: Some(
                    "say which is the decimal mark, with `decimal = \".\"` or `decimal = \",\"`"
                        .into(),
                ),
                is_limit: false,
            });
        }
    }

    /// Fails if the cells that were read leave the meaning of a mark open.
    pub fn require_clear_marks(&self) -> Read<()> {
        // Files with semicolons mostly have decimal commas.
        let usual = usize::from(self.delimiter == b';');
        for (mark, doubt) in self.doubtful.iter().enumerate() {
            let is_clear = !self.is_decimal[1 - mark] && (self.is_decimal[mark] || mark == usual);
            if !is_clear && let Some(doubt) = doubt {
                return Err(doubt.clone());
            }
        }
        Ok(())
    }

    /// Whether all of so many numbers may be pairs, as in a game that was pasted with tabs.
    pub fn may_be_pairs(&self, numbers: usize) -> bool {
        self.delimiter == b'\t' && self.like_pairs >= numbers
    }
}

/// What nearly every cell of a large file is: a few digits, perhaps with a minus sign and with one mark, which is returned.
#[inline]
fn short_number(field: &str) -> Option<(Rational, Option<u8>)> {
    let digits = field.strip_prefix('-').unwrap_or(field).as_bytes();
    if digits.len() > 18 || !digits.last()?.is_ascii_digit() {
        return None;
    }
    let mut size: i64 = 0;
    let mut scale: i64 = 1;
    let mut mark = None;
    for &byte in digits {
        match byte {
            b'0'..=b'9' => {
                size = 10 * size + i64::from(byte - b'0');
                scale *= if mark.is_some() { 10 } else { 1 };
            }
            b'.' | b',' if mark.is_none() => mark = Some(byte),
            _ => return None,
        }
    }
    let is_negative = digits.len() < field.len();
    let whole = Rational::from(if is_negative { -size } else { size });
    match mark {
        Some(_) => Some((whole / Rational::from(scale), mark)),
        None => Some((whole, None)),
    }
}

/// Those of `3,1`, `(3, 1)`, `0,5; 1,5` and `0,5, 1,5`.
fn halves(field: &str) -> Option<[&str; 2]> {
    let bare = |(open, close)| field.strip_prefix(open)?.strip_suffix(close);
    let field = [('(', ')'), ('[', ']')]
        .into_iter()
        .find_map(bare)
        .unwrap_or(field);
    if let Some(halves) = field.split_once(';').or_else(|| field.split_once(", ")) {
        return Some(halves.into());
    }
    // `1,000` and `0,05` are no pairs, and `0,5,1` is one in two ways.
    field
        .split_once(',')
        .filter(|(_, second)| !is_padded(second) && !second.contains(','))
        .map(Into::into)
}

fn is_padded(number: &str) -> bool {
    number
        .strip_prefix('0')
        .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

fn may_group_thousands(number: &str) -> bool {
    let digits = number.trim_matches(|c: char| !c.is_ascii_digit() && c != '.' && c != ',');
    let Some((whole, decimals)) = digits.split_once(['.', ',']) else {
        return false;
    };
    decimals.len() == 3 && (1..=3).contains(&whole.len()) && !whole.starts_with('0')
}

/// The number with a point for its decimal mark, if all other marks stand between groups of three digits.
fn without_groups(text: &str, decimal: char) -> Option<String> {
    let (whole, decimals) = text.split_at(text.find(decimal).unwrap_or(text.len()));
    let mut groups = whole.split(|c| c == '.' || c == ',' || GROUP_MARKS.contains(&c));
    let mut plain = String::from(groups.next()?);
    let may_be_grouped = (1..=3).contains(&plain.trim_start_matches(['-', '+']).len());
    for group in groups {
        if !may_be_grouped || group.len() != 3 {
            return None;
        }
        plain.push_str(group);
    }
    Some(plain + &decimals.replace(decimal, "."))
}

/// Whether text that is no number has digits, and nothing that makes it a name, a date, a time or a range.
fn is_garbled(text: &str) -> bool {
    let mut parts = text
        .split(|c: char| c.is_whitespace() || c == ',' || c == ';')
        .filter(|part| !part.is_empty());
    let has_digits = text.contains(char::is_numeric);
    if has_digits && parts.all(|part| part.parse::<Rational>().is_ok()) {
        return true;
    }
    let inside = text.trim_matches(|c: char| !c.is_numeric());
    let has_dotted_date = inside.matches('.').count() == 2
        && inside
            .split('.')
            .nth(1)
            .is_some_and(|month| month.len() < 3);
    let is_date_or_range = has_dotted_date || inside.contains(['-', '/', ':', '_', '–']);
    has_digits && !text.contains(char::is_alphabetic) && (!is_date_or_range || inside.contains(','))
}
