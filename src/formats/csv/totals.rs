//! A row or a column headed Total, Sum, Mean or Average is left out if it is that of the others, and is in doubt otherwise.

use super::cell::Cell;
use super::{Read, Row};
use selten_math::Rational;

const SUMS: [&str; 4] = ["total", "totals", "sum", "sums"];
const MEANS: [&str; 5] = ["mean", "means", "average", "averages", "avg"];
/// With these beside it, such a word still names nothing else.
const QUALIFIERS: [&str; 5] = ["grand", "row", "column", "col", "overall"];

/// A program that prints a float in full gets no more decimals right than this.
const MOST_PLACES: i64 = 9;

/// What a heading says of its row or column.
#[derive(Clone, Copy)]
struct Summary {
    is_mean: bool,
    /// The heading says nothing more. `Total cost` and `Mean strategy` may well be data.
    is_plain: bool,
}

impl Summary {
    fn of(heading: &Cell) -> Option<Summary> {
        let Cell::Word(heading) = heading else {
            return None;
        };
        let words = heading
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty());
        let word = words
            .clone()
            .find(|word| is_among(&SUMS, word) || is_among(&MEANS, word))?;
        Some(Summary {
            is_mean: is_among(&MEANS, word),
            is_plain: words.filter(|word| !is_among(&QUALIFIERS, word)).count() == 1,
        })
    }

    /// Whether the cell is the summary of the others, as far as its decimals go.
    fn fits<'a>(self, cell: &Cell, others: impl Iterator<Item = &'a Cell> + Clone) -> bool {
        for (part, shown) in cell.numbers().iter().enumerate() {
            let terms = others.clone().filter_map(|other| other.numbers().get(part));
            let mut exact: Rational = terms.clone().sum();
            if self.is_mean {
                exact /= &Rational::from(terms.count().max(1));
            }
            if !is_rounding_of(shown, &exact) {
                return false;
            }
        }
        true
    }

    fn doubt(self, row: &Row, line: &str, heading: &Cell) -> crate::formats::FormatError {
        let summary = if self.is_mean { "mean" } else { "sum" };
        let message =
            format!("the {line} `{heading}` is not the {summary} of the others, so it may be data");
        row.error(
            message,
            "give `totals = true` to leave it out, and `totals = false` to keep it",
        )
    }
}

fn is_among(words: &[&str], word: &str) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// A whole number is taken to be exact.
fn is_rounding_of(shown: &Rational, exact: &Rational) -> bool {
    let unit = |places: i64| Rational::from(10).pow(-places);
    let places = (1..MOST_PLACES).find(|&places| (shown / unit(places)).is_integer());
    let places = places
        .filter(|_| !shown.is_integer())
        .unwrap_or(MOST_PLACES);
    (shown - exact).abs() * Rational::from(2) <= unit(places)
}

/// Whether a line is left out, given whether it is the summary of the others. `None` is a doubt.
fn verdict(summary: Summary, fits: bool, others: usize, totals: Option<bool>) -> Option<bool> {
    match (summary.is_plain, totals) {
        (_, Some(false)) => Some(false),
        (false, _) => Some(fits && others > 1),
        (true, Some(true)) => Some(true),
        (true, None) => fits.then_some(true),
    }
}

pub(super) fn leave_out_rows(
    rows: &mut Vec<Row>,
    header: Option<&Row>,
    totals: Option<bool>,
) -> Read<()> {
    if rows.iter().all(|row| Summary::of(&row.cells[0]).is_none()) {
        return Ok(());
    }
    let summaries: Vec<Option<Summary>> =
        rows.iter().map(|row| Summary::of(&row.cells[0])).collect();
    let others: Vec<&Row> = rows
        .iter()
        .zip(&summaries)
        .filter(|(_, own)| own.is_none())
        .map(|(row, _)| row)
        .collect();
    if others.is_empty() || rows[0].cells.len() == 1 {
        return Ok(());
    }

    // Where a row of sums meets a column of means, the cell may be either.
    let mut columns: Vec<usize> = (1..rows[0].cells.len()).collect();
    if let Some(header) = header {
        columns.retain(|&column| Summary::of(&header.cells[column]).is_none());
    }
    if columns.is_empty() {
        columns.extend(1..rows[0].cells.len());
    }

    let mut is_kept = Vec::with_capacity(rows.len());
    for (row, summary) in rows.iter().zip(summaries) {
        let Some(summary) = summary else {
            is_kept.push(true);
            continue;
        };
        let has_numbers = columns
            .iter()
            .any(|&column| !row.cells[column].numbers().is_empty());
        let fits = has_numbers
            && columns.iter().all(|&column| {
                let above = others.iter().map(|other| &other.cells[column]);
                summary.fits(&row.cells[column], above)
            });
        let is_left_out = verdict(summary, fits, others.len(), totals);
        is_kept.push(!is_left_out.ok_or_else(|| summary.doubt(row, "row", &row.cells[0]))?);
    }
    let mut is_kept = is_kept.into_iter();
    rows.retain(|_| is_kept.next() == Some(true));
    Ok(())
}

pub(super) fn leave_out_columns(
    columns: &mut Vec<usize>,
    header: &Row,
    rows: &[Row],
    totals: Option<bool>,
) -> Read<()> {
    let others: Vec<usize> = columns
        .iter()
        .copied()
        .filter(|&column| Summary::of(&header.cells[column]).is_none())
        .collect();
    if others.is_empty() {
        return Ok(());
    }
    let mut kept = Vec::with_capacity(columns.len());
    for &column in columns.iter() {
        let heading = &header.cells[column];
        let Some(summary) = Summary::of(heading) else {
            kept.push(column);
            continue;
        };
        let misfit = rows.iter().find(|row| {
            let cell = &row.cells[column];
            let beside = others.iter().map(|&other| &row.cells[other]);
            cell.numbers().is_empty() || !summary.fits(cell, beside)
        });
        let is_left_out = verdict(summary, misfit.is_none(), others.len(), totals);
        if !is_left_out.ok_or_else(|| summary.doubt(misfit.unwrap_or(header), "column", heading))? {
            kept.push(column);
        }
    }
    *columns = kept;
    Ok(())
}
