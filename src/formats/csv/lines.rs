//! From text to one block of equally long rows, without the titles above it, the notes below it and the margin beside it.

use std::ops::Range;

use super::cell::{Cell, CellReader};
use super::{Read, Row};
use crate::formats::FormatError;
use crate::prose::counted;
use selten_math::Control;

/// How many lines at the end of a file show its delimiter. Those at the start may be titles, with any punctuation.
const SAMPLED_LINES: usize = 20;

/// A row that is not empty, without its empty last cells.
struct Line {
    row: Row,
    /// With those cells.
    fields: usize,
    follows_gap: bool,
}

impl Line {
    fn filled(&self) -> usize {
        self.row
            .cells
            .iter()
            .filter(|cell| !cell.is_empty())
            .count()
    }

    fn indent(&self) -> usize {
        self.row
            .cells
            .iter()
            .take_while(|cell| cell.is_empty())
            .count()
    }

    fn has_data(&self) -> bool {
        self.row.cells.iter().any(Cell::looks_like_data)
    }

    fn starts_with(&self, sign: char) -> bool {
        matches!(&self.row.cells[0], Cell::Word(word) if word.starts_with(sign))
    }
}

/// A semicolon or a tab, if most lines have one outside quotes, and otherwise a comma.
pub(super) fn delimiter(text: &str) -> u8 {
    let lines = text
        .lines()
        .rev()
        .filter(|line| line.contains(char::is_alphanumeric))
        .take(SAMPLED_LINES);
    let mut bare: Vec<String> = lines
        .map(|line| line.split('"').step_by(2).collect())
        .collect();
    if bare.iter().any(|line| has_digit(line)) {
        bare.retain(|line| has_digit(line));
    }
    let has_commas = bare.iter().any(|line| line.contains(','));

    // Tabs come first, since with them a semicolon may stand inside a pair.
    for sign in [b'\t', b';'] {
        let having = bare
            .iter()
            .filter(|line| line.trim().contains(char::from(sign)))
            .count();
        if 2 * having > bare.len() || (having > 0 && !has_commas) {
            return sign;
        }
    }
    b','
}

fn has_digit(line: &str) -> bool {
    line.contains(|character: char| character.is_ascii_digit())
}

/// At least one row, and the number of empty columns to their left.
pub(super) fn block(
    text: &str,
    reader: &mut CellReader,
    control: &Control,
) -> Read<(Vec<Row>, usize)> {
    let mut lines = lines(text, reader, control)?;
    if lines.is_empty() {
        return Err(FormatError {
            range: 0..0,
            message: "this file has no rows".into(),
            help: None,
            is_limit: false,
        });
    }
    reader.require_clear_marks()?;
    leave_out_remarks(&mut lines);

    // Columns that are empty all the way down at the left are a margin.
    let margin = lines.iter().map(Line::indent).min().unwrap_or(0);
    for line in lines.iter_mut().filter(|_| margin > 0) {
        line.row.cells.drain(..margin);
        line.fields -= margin;
    }
    let width = lines
        .iter()
        .map(|line| line.row.cells.len())
        .max()
        .unwrap_or(0);
    restore_corner(&mut lines, width);
    require_width(&lines, width)?;
    let mut rows: Vec<Row> = lines.into_iter().map(|line| line.row).collect();
    for row in &mut rows {
        row.cells.resize(width, Cell::Empty);
    }
    Ok((rows, margin))
}

fn lines(text: &str, reader: &mut CellReader, control: &Control) -> Read<Vec<Line>> {
    let mut builder = csv::ReaderBuilder::new();
    let mut parser = builder
        .has_headers(false)
        .flexible(true)
        .delimiter(reader.delimiter)
        .from_reader(text.as_bytes());
    let mut record = csv::StringRecord::new();
    let mut lines: Vec<Line> = Vec::new();
    // Reading text from memory, with rows of any length, cannot fail.
    while parser.read_record(&mut record).unwrap_or(false) {
        if lines.len().is_multiple_of(64) {
            control.check()?;
        }
        let range = trimmed(
            text,
            record.position().map_or(0, csv::Position::byte),
            parser.position().byte(),
        );
        let mut cells = Vec::with_capacity(record.len());
        for field in &record {
            cells.push(reader.read(field, &range)?);
        }
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        if cells.is_empty() {
            continue;
        }
        let between = lines
            .last()
            .and_then(|above| text.get(above.row.range.end..range.start))
            .unwrap_or_default();
        let follows_gap = between.len() > 1 && between.matches('\n').nth(1).is_some();
        let row = Row { cells, range };

        // A quote that is never closed takes in the rows after it.
        let written = &text[row.range.clone()];
        if record.as_slice().contains('\n') && written.matches('"').count() % 2 == 1 {
            return Err(row.error(
                "a quote in this row is never closed",
                "inside quotes, a quote is written twice",
            ));
        }
        lines.push(Line {
            row,
            fields: record.len(),
            follows_gap,
        });
    }
    Ok(lines)
}

fn trimmed(text: &str, start: u64, end: u64) -> Range<usize> {
    let line = &text[start as usize..end as usize];
    let first = end as usize - line.trim_start().len();
    first..first + line.trim().len()
}

/// Titles and notes are text that does not fill a row, or that a gap sets off from the header.
fn leave_out_remarks(lines: &mut Vec<Line>) {
    let body = Body::of(lines);
    let pairs = lines.iter().zip(&lines[1..]);
    let titles = pairs
        .take_while(|(line, next)| body.is_title(line, next))
        .count();

    // A note is set off or marked, since a row that has lost its numbers looks the same.
    let from_the_end = lines[titles + 1..].iter().rev();
    let first_note = lines.len()
        - from_the_end
            .take_while(|line| body.may_be_note(line))
            .count();
    if let Some(line) = lines.get(first_note)
        && (body.sets_off(line)
            || line.starts_with('#')
            || line.row.cells[0].to_string().contains(": "))
    {
        lines.truncate(first_note);
    }
    lines.drain(..titles);
}

/// What the lines with data are like; or all lines, if none has any.
struct Body {
    has_data: bool,
    /// Some line fills more than one cell.
    is_wide: bool,
    width: usize,
    is_double_spaced: bool,
}

impl Body {
    fn of(lines: &[Line]) -> Body {
        let has_data = lines.iter().any(Line::has_data);
        let body = lines.iter().filter(|line| !has_data || line.has_data());
        Body {
            has_data,
            is_wide: body.clone().any(|line| line.filled() > 1),
            width: body.map(|line| line.row.cells.len()).max().unwrap_or(0),
            is_double_spaced: lines.len() > 2 && lines[1..].iter().all(|line| line.follows_gap),
        }
    }

    fn sets_off(&self, line: &Line) -> bool {
        line.follows_gap && !self.is_double_spaced
    }

    fn is_lone_text(&self, line: &Line) -> bool {
        self.is_wide && !line.has_data() && line.filled() == 1
    }

    fn is_title(&self, line: &Line, next: &Line) -> bool {
        if line.has_data() {
            return false;
        }
        let is_above_header = self.has_data
            && !next.has_data()
            && (self.sets_off(next) || line.fields != next.fields);
        let heads_last_column = line.row.cells.len() == self.width && next.has_data();
        is_above_header || (self.is_lone_text(line) && !heads_last_column)
    }

    fn may_be_note(&self, line: &Line) -> bool {
        !line.has_data() && (self.is_lone_text(line) || (self.has_data && line.starts_with('#')))
    }
}

/// R leaves the corner out of a header over labelled rows.
fn restore_corner(lines: &mut [Line], width: usize) {
    let Some((header, rows)) = lines.split_first_mut() else {
        return;
    };
    if header.fields + 1 == width
        && !header.has_data()
        && rows.iter().all(|line| line.row.cells[0].is_word())
    {
        header.row.cells.insert(0, Cell::Empty);
        header.fields += 1;
    }
}

/// The blame goes to the short rows or to the long ones, whichever are fewer.
fn require_width(lines: &[Line], width: usize) -> Read<()> {
    let Some(first_short) = lines.iter().find(|line| line.fields < width) else {
        return Ok(());
    };
    let long: Vec<&Line> = lines.iter().filter(|line| line.fields >= width).collect();
    let (odd, usual) = if 2 * long.len() >= lines.len() {
        (first_short, long[0])
    } else {
        (long[0], first_short)
    };
    let message = format!(
        "this row has {}, but another has {}",
        counted(odd.fields, "cell"),
        usual.fields
    );
    Err(odd.row.error(
        message,
        "every row needs the same number of cells, and a cell with a comma in it needs quotes",
    ))
}
