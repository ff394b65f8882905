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
    let has_digit = |line: &String| line.contains(|c: char| c.is_ascii_digit());
    if bare.iter().any(has_digit) {
        bare.retain(has_digit);
    }
    let is_common = |sign: &u8| {
        let having = bare
            .iter()
            .filter(|line| line.trim().contains(char::from(*sign)))
            .count();
        2 * having > bare.len() || (having > 0 && !bare.iter().any(|line| line.contains(',')))
    };
    // With tabs, a semicolon may stand inside a pair.
    [b'\t', b';'].into_iter().find(is_common).unwrap_or(b',')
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

    let indent = |line: &Line| {
        line.row
            .cells
            .iter()
            .take_while(|cell| cell.is_empty())
            .count()
    };
    let margin = lines.iter().map(indent).min().unwrap_or(0);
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
    let has_data = lines.iter().any(Line::has_data);
    let body = || lines.iter().filter(|line| !has_data || line.has_data());
    let is_wide = body().any(|line| line.filled() > 1);
    let width = body().map(|line| line.row.cells.len()).max().unwrap_or(0);
    let is_double_spaced = lines.len() > 2 && lines[1..].iter().all(|line| line.follows_gap);
    let is_set_off = |line: &Line| line.follows_gap && !is_double_spaced;
    let is_lone_text = |line: &Line| is_wide && !line.has_data() && line.filled() == 1;

    let is_title = |(line, next): (&Line, &Line)| {
        let reaches_last_column = line.row.cells.len() == width;
        let is_above_header =
            has_data && !next.has_data() && (is_set_off(next) || line.fields != next.fields);
        !line.has_data()
            && (is_above_header
                || (is_lone_text(line) && !(reaches_last_column && next.has_data())))
    };
    let titles = lines
        .iter()
        .zip(&lines[1..])
        .take_while(|&pair| is_title(pair))
        .count();

    // A note is set off or marked, since a row that has lost its numbers looks the same.
    let is_note = |line: &&Line| {
        !line.has_data() && (is_lone_text(line) || (has_data && line.starts_with('#')))
    };
    let last_row = lines.len() - lines[titles + 1..].iter().rev().take_while(is_note).count();
    let is_marked = |line: &Line| {
        is_set_off(line) || line.starts_with('#') || line.row.cells[0].to_string().contains(": ")
    };
    if lines.get(last_row).is_some_and(is_marked) {
        lines.truncate(last_row);
    }
    lines.drain(..titles);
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
