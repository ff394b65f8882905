//! Whether the first row is a header, and whether the first column holds labels, where the file leaves no doubt.

use itertools::Itertools;

use super::cell::Cell;
use super::{Purpose, Read, Row};
use selten_math::Rational;

/// So many cells that count up are more likely an index than data.
const SHORTEST_INDEX: usize = 3;

pub(super) fn has_header(rows: &[Row], purpose: Purpose) -> Read<bool> {
    let first = &rows[0];
    let below = &rows[1..];
    let verdict = if purpose == Purpose::Bimatrix {
        Ok(first.cells[0].is_empty() || !first.cells.iter().any(Cell::is_pair))
    } else if first.cells.iter().any(Cell::looks_like_data) {
        is_header_with_numbers(first, below, purpose)
    } else {
        is_header_of_words(first, below, purpose)
    };
    verdict.map_err(|cause| {
        let message = format!("this row may be a header or data: {cause}");
        first.error(
            message,
            "give `header = true` if it names the columns, and `header = false` if it is data",
        )
    })
}

/// An error is the cause of the doubt.
fn is_header_of_words(first: &Row, below: &[Row], purpose: Purpose) -> Result<bool, String> {
    if let Some(last) = first
        .cells
        .last()
        .filter(|_| after_corner(first).iter().all(Cell::may_be_missing))
    {
        return Err(format!("`{last}` may stand for a missing number"));
    }
    let has_data = below
        .iter()
        .flat_map(|row| &row.cells)
        .any(Cell::looks_like_data);
    if has_data || purpose != Purpose::Rows || first.cells[0].is_empty() {
        return Ok(true);
    }
    if (0..first.cells.len()).any(|column| comes_again(first, below, column)) {
        return Ok(false);
    }
    Err("the file has no numbers to tell them apart".into())
}

fn is_header_with_numbers(first: &Row, below: &[Row], purpose: Purpose) -> Result<bool, String> {
    let corner = &first.cells[0];
    let headings = after_corner(first);

    if below.is_empty() && purpose != Purpose::Records {
        return Ok(false);
    }

    // An empty corner could also be a missing number, unless the labels under it are plainly labels.
    if corner.is_empty() {
        let is_index = counts_up(headings.iter()) && counts_up(first_column(below));
        if is_index || first_column(below).all(Cell::is_word) || first_column(below).eq(headings) {
            return Ok(true);
        }
        return Err("its first cell is empty, as a corner is, or a missing number".into());
    }
    if corner.is_word() && comes_again(first, below, 0) {
        return is_data_unless_needed(purpose);
    }
    if corner.is_word() && first_column(below).all(Cell::is_word) {
        return Err("it has a label and numbers, as the rows below it have".into());
    }
    for (column, cell) in first.cells.iter().enumerate() {
        let is_text = !cell.is_number() && !cell.is_empty();
        if is_text && below.iter().any(|row| row.cells[column].is_number()) {
            return Err(format!(
                "`{cell}` is not a number, as the cells below it are"
            ));
        }
    }
    if first.cells.len() >= SHORTEST_INDEX
        && *corner == Cell::Number(Rational::ZERO)
        && counts_up(first.cells.iter())
    {
        return Err("it counts 0, 1, 2, as the header that pandas writes does".into());
    }
    is_data_unless_needed(purpose)
}

fn is_data_unless_needed(purpose: Purpose) -> Result<bool, String> {
    match purpose {
        Purpose::Records => {
            Err("it looks like data, but `records` needs the columns' names".into())
        }
        _ => Ok(false),
    }
}

/// Records may have words among numbers, so a row of units, or the header of a file that was joined on, would pass as one.
pub(super) fn require_one_header(header: &Row, rows: &[Row], has_numbers: &[bool]) -> Read<()> {
    let help = "a header is one row; take this one out of the file";
    if !has_numbers.contains(&true) {
        return Ok(());
    }
    if let Some(row) = rows.iter().find(|row| row.cells == header.cells) {
        return Err(row.error("this row repeats the header", help));
    }
    let first = &rows[0];
    let is_unit = |(cell, &is_over_numbers): (&Cell, &bool)| {
        is_over_numbers && cell.is_word() && (first.cells[0].is_empty() || !cell.may_be_missing())
    };
    if !first.cells.iter().any(Cell::looks_like_data)
        && first.cells.iter().zip(has_numbers).any(is_unit)
    {
        return Err(first.error(
            "this row has words over numbers, as units or a second header would",
            help,
        ));
    }
    Ok(())
}

/// `rows` are those under the header, and there is one at least.
pub(super) fn has_labels(header: Option<&Row>, rows: &[Row], purpose: Purpose) -> Read<bool> {
    if rows[0].cells.len() == 1 || first_column(rows).any(Cell::is_pair) {
        return Ok(false);
    }
    if purpose == Purpose::Bimatrix || header.is_some_and(|header| header.cells[0].is_empty()) {
        return Ok(true);
    }
    let verdict = match first_column(rows).find(|cell| !cell.is_number() && !cell.is_empty()) {
        None => are_labels_of_numbers(header, rows, purpose),
        Some(_) if first_column(rows).all(Cell::is_word) => are_labels_of_words(rows, purpose),
        Some(_) if !first_column(rows).any(Cell::looks_like_data) => {
            Err("this row's cell in it is empty".into())
        }
        Some(text) => Err(format!("`{text}` is not a number")),
    };
    verdict.map_err(|cause| {
        let is_odd = |row: &&Row| match &row.cells[0] {
            Cell::Empty => cause.ends_with("empty"),
            cell => cause.starts_with(&format!("`{cell}`")),
        };
        let message = format!("the first column may hold labels or data: {cause}");
        let help = "give `labels = true` if it names the rows, and `labels = false` if it is data";
        rows.iter()
            .find(is_odd)
            .unwrap_or(&rows[0])
            .error(message, help)
    })
}

fn are_labels_of_numbers(
    header: Option<&Row>,
    rows: &[Row],
    purpose: Purpose,
) -> Result<bool, String> {
    if rows.len() >= SHORTEST_INDEX && counts_up(first_column(rows)) {
        return Err("it counts up by one, as an index or the years do".into());
    }
    let Some(header) = header else {
        return Ok(false);
    };
    if header.cells[0].is_word() && after_corner(header).iter().all(Cell::is_number) {
        return Err("its heading is the only one that is no number".into());
    }
    if purpose == Purpose::Matrix {
        return Err("the columns have headings, so these numbers may be the rows'".into());
    }
    Ok(false)
}

fn are_labels_of_words(rows: &[Row], purpose: Purpose) -> Result<bool, String> {
    if purpose == Purpose::Matrix {
        return Ok(true);
    }
    if !rows
        .iter()
        .flat_map(|row| &row.cells)
        .any(Cell::looks_like_data)
    {
        return Ok(false);
    }

    if let Some(repeated) = first_column(rows).duplicates().next() {
        return Err(format!(
            "`{repeated}` comes twice; `records` keeps every column"
        ));
    }
    if (1..rows[0].cells.len()).any(|column| rows.iter().all(|row| row.cells[column].is_word())) {
        return Err("another column holds text too; `records` keeps every column".into());
    }
    Ok(true)
}

fn first_column(rows: &[Row]) -> impl Iterator<Item = &Cell> {
    rows.iter().map(|row| &row.cells[0])
}

/// The whole row, if it has one cell.
fn after_corner(row: &Row) -> &[Cell] {
    &row.cells[usize::from(row.cells.len() > 1)..]
}

/// Whether the first row's cell is found below it too, as a heading would not be.
fn comes_again(first: &Row, below: &[Row], column: usize) -> bool {
    below
        .iter()
        .any(|row| row.cells[column] == first.cells[column])
}

fn counts_up<'a>(cells: impl Iterator<Item = &'a Cell>) -> bool {
    let mut expected = None;
    for cell in cells {
        let Cell::Number(number) = cell else {
            return false;
        };
        if !number.is_integer() || expected.is_some_and(|expected| *number != expected) {
            return false;
        }
        expected = Some(number + Rational::ONE);
    }
    true
}
