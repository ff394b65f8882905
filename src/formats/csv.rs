//! A table of numbers or labels, as spreadsheets save it.
//!
//! Around a block of numbers, a title, a header, a column of row labels, a row of totals and empty rows are left out.
//! A file with no numbers is returned whole.

use std::ops::Range;

use super::FormatError;
use crate::game::Label;
use crate::math::{ParseNumberError, Rational};

enum Cell {
    Empty,
    Number(Rational),
    Text(Box<str>),
}

struct Row {
    cells: Vec<Cell>,
    range: Range<usize>,
}

impl Cell {
    fn is_empty(&self) -> bool {
        matches!(self, Cell::Empty)
    }

    fn is_number(&self) -> bool {
        matches!(self, Cell::Number(_))
    }
}

impl Row {
    fn error(&self, message: String, help: &str) -> FormatError {
        FormatError { range: self.range.clone(), message, help: Some(help.into()), is_limit: false }
    }
}

pub fn read(text: &str) -> Result<Vec<Vec<Label>>, FormatError> {
    let mut rows = rows(text)?;
    let Some(last) = rows.last() else {
        return Err(FormatError { range: 0..0, message: "this file has no rows".into(), help: None, is_limit: false });
    };
    let margin = rows.iter().map(|row| row.cells.iter().take_while(|cell| cell.is_empty()).count()).min().unwrap_or(0);
    let mut first_column = margin;
    if last.cells.iter().any(Cell::is_number) {
        // A header has no numbers, or names numbered columns over an empty corner.
        let has_corner = |row: &Row| row.cells[margin].is_empty() && !last.cells[margin].is_empty();
        let titles = rows.iter().take_while(|row| !row.cells.iter().any(Cell::is_number)).count();
        let headers = titles + usize::from(has_corner(&rows[titles]) && titles + 1 < rows.len());
        let is_under_corner = headers > 0 && has_corner(&rows[headers - 1]);
        let is_labelled =
            last.cells.len() > margin + 1 && rows[headers..].iter().all(|row| !row.cells[margin].is_number());
        first_column += usize::from(is_under_corner || is_labelled);
        rows.drain(..headers);
        if first_column > margin && is_total(&rows, margin) {
            rows.pop();
        }
    }
    check_shape(&rows, first_column)?;
    let label = |cell| match cell {
        Cell::Number(number) => Label::Number(number),
        Cell::Text(text) => Label::text(&text),
        Cell::Empty => Label::text(""),
    };
    Ok(rows.into_iter().map(|row| row.cells.into_iter().skip(first_column).map(label).collect()).collect())
}

/// Whether the last row is labelled as a total, and adds up those above it.
fn is_total(rows: &[Row], label: usize) -> bool {
    let Some((last, above)) = rows.split_last().filter(|(_, above)| !above.is_empty()) else { return false };
    let is_named = matches!(&last.cells[label], Cell::Text(text) if text.to_lowercase().split_whitespace().any(|word| ["total", "totals", "sum"].contains(&word.trim_end_matches(':'))));
    let number = |row: &Row, column: usize| {
        if let Some(Cell::Number(number)) = row.cells.get(column) { Some(number.clone()) } else { None }
    };
    is_named
        && (label + 1..last.cells.len())
            .all(|column| number(last, column) == above.iter().map(|row| number(row, column)).sum())
}

fn check_shape(rows: &[Row], first_column: usize) -> Result<(), FormatError> {
    let first = &rows[0].cells;
    let mut has_numbers = vec![false; first.len()];
    for row in rows {
        if row.cells.len() != first.len() {
            let message = format!("this row has {} cells, but the first has {}", row.cells.len(), first.len());
            return Err(row.error(message, "every row needs the same number of cells"));
        }
        has_numbers.iter_mut().zip(&row.cells).for_each(|(has, cell)| *has |= cell.is_number());
    }
    for row in rows {
        for (column, cell) in row.cells.iter().enumerate().skip(first_column) {
            let message = match cell {
                Cell::Empty => format!("cell {} of this row is empty", column + 1),
                Cell::Text(text) if has_numbers[column] || looks_numeric(text) => {
                    format!("`{text}` in cell {} is not a number", column + 1)
                }
                _ => continue,
            };
            return Err(
                row.error(message, "write numbers as 1234.5, -2/3 or 1e-6, with no units or thousands separators")
            );
        }
    }
    Ok(())
}

fn looks_numeric(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit()) && !text.contains(char::is_alphabetic)
}

/// The rows that are not empty, without their empty last cells.
fn rows(text: &str) -> Result<Vec<Row>, FormatError> {
    // The last line is data, where the first may be a title with any punctuation.
    let last_line = text.lines().rfind(|line| line.contains(char::is_alphanumeric)).unwrap_or_default();
    let outside_quotes: String = last_line.split('"').step_by(2).collect();
    let delimiter =
        [b';', b'\t'].into_iter().find(|&sign| outside_quotes.trim().contains(char::from(sign))).unwrap_or(b',');
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
    let (mut record, mut rows, mut marks) = (csv::StringRecord::new(), Vec::new(), DecimalMarks::default());
    while reader.read_record(&mut record).unwrap_or(false) {
        let (start, end) =
            (record.position().map_or(0, csv::Position::byte) as usize, reader.position().byte() as usize);
        let line = &text[start..end];
        let range = end - line.trim_start().len()..start + line.trim_end().len();
        let mut row = Row { cells: Vec::with_capacity(record.len()), range };
        for field in record.iter().map(str::trim) {
            row.cells.push(marks.cell(field, delimiter != b',', &row)?);
        }
        while row.cells.pop_if(|cell| cell.is_empty()).is_some() {}
        if !row.cells.is_empty() {
            rows.push(row);
        }
    }
    marks.ambiguity(delimiter).map_or(Ok(rows), Err)
}

/// `1,234` and `1.234` mean a thousand in some countries. Other cells, or the delimiter, may tell which is meant.
#[derive(Default)]
struct DecimalMarks {
    /// For the point and the comma: some cell surely uses it for decimals.
    is_decimal: [bool; 2],
    /// For each, the first cell in which it may group thousands.
    doubtful: [Option<FormatError>; 2],
}

impl DecimalMarks {
    fn cell(&mut self, field: &str, allows_commas: bool, row: &Row) -> Result<Cell, FormatError> {
        let parse = |text: &str| {
            if allows_commas && text.contains(',') { text.replace(',', ".").parse() } else { text.parse::<Rational>() }
        };
        let number = match field.strip_suffix('%') {
            _ if field.is_empty() => return Ok(Cell::Empty),
            Some(hundredths) => parse(hundredths.trim_end()).map(|number| number / Rational::from(100)),
            None => parse(field),
        };
        match number {
            Ok(number) => {
                if allows_commas {
                    self.note(field, row);
                }
                Ok(Cell::Number(number))
            }
            Err(ParseNumberError::Malformed) => Ok(Cell::Text(field.into())),
            Err(error) => Err(FormatError {
                help: None,
                is_limit: error == ParseNumberError::TooLong,
                ..row.error(error.to_string(), "")
            }),
        }
    }

    fn note(&mut self, field: &str, row: &Row) {
        let Some((whole, decimals)) = field.trim_start_matches(['-', '+']).split_once(['.', ',']) else { return };
        let mark = usize::from(field.contains(','));
        if decimals.len() != 3 || !(1..=3).contains(&whole.len()) || whole.starts_with('0') {
            self.is_decimal[mark] = true;
        } else if self.doubtful[mark].is_none() {
            let message = format!("in `{field}` the mark may be for decimals or for thousands");
            self.doubtful[mark] =
                Some(row.error(message, "save the file without thousands separators, and with commas between cells"));
        }
    }

    fn ambiguity(self, delimiter: u8) -> Option<FormatError> {
        let usual = usize::from(delimiter == b';');
        let is_clear = |mark: usize| !self.is_decimal[1 - mark] && (self.is_decimal[mark] || mark == usual);
        (0..2).filter(|&mark| !is_clear(mark)).find_map(|mark| self.doubtful[mark].clone())
    }
}
