//! A table of numbers or labels, as spreadsheets save it: as rows, as records, or as a game.
//!
//! No cell that looks like data is dropped, and no heading is read as data. Where a file could be read in two ways, the
//! error names the cause and the option that settles it.

mod cell;
mod headings;
mod lines;
mod totals;

use std::ops::Range;

use itertools::Itertools;

use super::FormatError;
use cell::{Cell, CellReader};
use selten_game::{Label, Table};
use selten_math::Control;

type Read<T> = Result<T, FormatError>;

/// What a caller knows of a file. What is left out is decided only where the file leaves no doubt.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The first row, below any title, names the columns.
    pub header: Option<bool>,
    /// The first column names the rows.
    pub labels: Option<bool>,
    /// Rows and columns with headings such as `Total` are summaries, to be left out.
    pub totals: Option<bool>,
    /// The decimal mark, `.` or `,`. The other one may then group thousands.
    pub decimal: Option<char>,
}

/// What a file is read as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Purpose {
    Rows,
    Records,
    /// A game with a number in each cell.
    Matrix,
    /// A game with a pair in each cell.
    Bimatrix,
}

struct Row {
    cells: Vec<Cell>,
    range: Range<usize>,
}

impl Row {
    fn error(&self, message: impl Into<String>, help: impl Into<String>) -> FormatError {
        FormatError {
            range: self.range.clone(),
            message: message.into(),
            help: Some(help.into()),
            is_limit: false,
        }
    }
}

/// A file without its titles and totals. All its rows are equally long.
struct Sheet {
    header: Option<Row>,
    rows: Vec<Row>,
    has_labels: bool,
    /// The positions of the columns of data.
    columns: Vec<usize>,
    /// How many empty columns stood to the left of the first.
    margin: usize,
}

/// The data, without its headings.
pub fn read_rows(text: &str, options: Options, control: &Control) -> Read<Vec<Vec<Label>>> {
    let sheet = Sheet::read(text, Purpose::Rows, options, control)?;
    let has_numbers = sheet.columns_with_numbers();
    sheet.require(control, |column, cell| match cell {
        Cell::Number(_) => true,
        Cell::Word(_) => !has_numbers[column],
        _ => false,
    })?;
    Ok(sheet.into_data())
}

/// The columns' names, and the rows with every column. An empty cell is the empty label.
pub fn read_records(
    text: &str,
    options: Options,
    control: &Control,
) -> Read<(Vec<Label>, Vec<Vec<Label>>)> {
    let sheet = Sheet::read(text, Purpose::Records, options, control)?;
    let has_numbers = sheet.columns_with_numbers();
    sheet.require(control, |column, cell| {
        !(has_numbers[column] && matches!(cell, Cell::Garbled(_)))
    })?;
    let names = sheet.column_names()?;
    if let Some(header) = &sheet.header {
        headings::require_one_header(header, &sheet.rows, &has_numbers)?;
    }
    Ok((names, sheet.into_data()))
}

/// A game of `Row` and `Col`, whose actions are the headings, or else numbers from 1.
pub fn read_table(
    text: &str,
    is_zero_sum: bool,
    options: Options,
    control: &Control,
) -> Read<Table> {
    let purpose = if is_zero_sum {
        Purpose::Matrix
    } else {
        Purpose::Bimatrix
    };
    let sheet = Sheet::read(text, purpose, options, control)?;
    let actions = vec![sheet.row_names()?, sheet.column_names()?];
    if let Some(header) = &sheet.header
        && actions[1].contains(&Label::text(""))
    {
        return Err(header.error(
            "a column has no heading",
            "each column needs the name of its action",
        ));
    }

    let mut own = Vec::new();
    let mut other = Vec::new();
    for row in &sheet.rows {
        control.check()?;
        for &column in &sheet.columns {
            let [first, second] = match &row.cells[column] {
                Cell::Number(number) if is_zero_sum => [number.clone(), -number],
                Cell::Pair(pair) => (**pair).clone(),
                _ => return Err(sheet.misfit(row, column, purpose)),
            };
            own.push(first);
            other.push(second);
        }
    }
    Ok(Table::new(
        vec!["Row".into(), "Col".into()],
        actions,
        vec![own, other],
    )?)
}

impl Sheet {
    fn read(text: &str, purpose: Purpose, options: Options, control: &Control) -> Read<Sheet> {
        let mut reader = CellReader::new(
            lines::delimiter(text),
            purpose == Purpose::Bimatrix,
            options.decimal,
        );
        let (mut rows, margin) = lines::block(text, &mut reader, control)?;
        if purpose == Purpose::Bimatrix
            && !rows.iter().flat_map(|row| &row.cells).any(Cell::is_pair)
        {
            return Err(
                rows[rows.len() - 1].error("no cell of this file is a pair of payoffs", PAIRS)
            );
        }

        // Each step leaves less in doubt for the next: a row of totals would hide that the others' labels count up.
        let has_header = match options.header {
            Some(has_header) => has_header,
            None => headings::has_header(&rows, purpose)?,
        };
        let header = has_header.then(|| rows.remove(0));
        if let Some(header) = &header
            && rows.is_empty()
            && purpose != Purpose::Records
        {
            return Err(header.error(
                "this file has no rows under its header",
                "was all of it saved?",
            ));
        }
        totals::leave_out_rows(&mut rows, header.as_ref(), options.totals)?;
        let has_labels = match (purpose, options.labels) {
            (Purpose::Records, _) => false,
            (_, Some(has_labels)) => has_labels,
            (_, None) => headings::has_labels(header.as_ref(), &rows, purpose)?,
        };
        let first = header.as_ref().unwrap_or_else(|| &rows[0]);
        let mut columns: Vec<usize> = (usize::from(has_labels)..first.cells.len()).collect();
        if columns.is_empty() {
            return Err(first.error(
                "this file has no column beside its labels",
                "leave `labels = true` out",
            ));
        }
        if let Some(header) = header.as_ref().filter(|_| purpose != Purpose::Records) {
            totals::leave_out_columns(&mut columns, header, &rows, options.totals)?;
        }

        if purpose == Purpose::Rows
            && has_header
            && has_labels
            && reader.may_be_pairs(rows.len() * columns.len())
        {
            let help = "`table` reads them as pairs of payoffs, and `decimal = \",\"` as numbers";
            return Err(rows[0].error(
                "each cell may be a pair, or a number with a decimal comma",
                help,
            ));
        }
        Ok(Sheet {
            header,
            rows,
            has_labels,
            columns,
            margin,
        })
    }

    /// By position.
    fn columns_with_numbers(&self) -> Vec<bool> {
        let width = self.rows.first().map_or(0, |row| row.cells.len());
        (0..width)
            .map(|column| self.rows.iter().any(|row| row.cells[column].is_number()))
            .collect()
    }

    /// Fails at the first cell of the data that does not fit its column.
    fn require(&self, control: &Control, fits: impl Fn(usize, &Cell) -> bool) -> Read<()> {
        for row in &self.rows {
            control.check()?;
            if let Some(&column) = self
                .columns
                .iter()
                .find(|&&column| !fits(column, &row.cells[column]))
            {
                return Err(self.misfit(row, column, Purpose::Rows));
            }
        }
        Ok(())
    }

    fn misfit(&self, row: &Row, column: usize, purpose: Purpose) -> FormatError {
        let place = self.margin + column + 1;
        match &row.cells[column] {
            Cell::Empty => row.error(
                format!("cell {place} of this row is empty"),
                "give it a value; 0 is not assumed",
            ),
            cell if purpose == Purpose::Bimatrix => {
                row.error(format!("`{cell}` in cell {place} is not a pair"), PAIRS)
            }
            cell => row.error(
                format!("`{cell}` in cell {place} is not a number"),
                cell.advice(),
            ),
        }
    }

    fn column_names(&self) -> Read<Vec<Label>> {
        let Some(header) = &self.header else {
            return Ok(Label::numbered(self.columns.len()));
        };
        let names: Vec<Label> = self
            .columns
            .iter()
            .map(|&column| header.cells[column].clone().into())
            .collect();
        match names.iter().duplicates().next() {
            Some(name) if *name == Label::text("") => Err(header.error(
                "two columns have no heading",
                "a header is one row, with a name for each column",
            )),
            Some(name) => Err(header.error(
                format!("two columns are headed `{name}`"),
                "give each a name of its own",
            )),
            None => Ok(names),
        }
    }

    fn row_names(&self) -> Read<Vec<Label>> {
        if !self.has_labels {
            return Ok(Label::numbered(self.rows.len()));
        }
        let help = "each row needs the name of an action of its own";
        if let Some(row) = self.rows.iter().find(|row| row.cells[0].is_empty()) {
            return Err(row.error("the label of this row is empty", help));
        }
        if let Some(row) = self.rows.iter().duplicates_by(|row| &row.cells[0]).next() {
            return Err(row.error(format!("two rows are labelled `{}`", row.cells[0]), help));
        }
        Ok(self
            .rows
            .iter()
            .map(|row| row.cells[0].clone().into())
            .collect())
    }

    fn into_data(self) -> Vec<Vec<Label>> {
        let mut data = Vec::with_capacity(self.rows.len());
        for Row { mut cells, .. } in self.rows {
            // The cells stay where they are in memory, which saves a copy of the whole file.
            if self.columns.len() < cells.len() {
                for (position, &column) in self.columns.iter().enumerate() {
                    cells.swap(position, column);
                }
                cells.truncate(self.columns.len());
            }
            data.push(cells.into_iter().map(Label::from).collect());
        }
        data
    }
}

const PAIRS: &str = "a cell is written \"3, 1\", with the quotes if commas separate the cells; \
for a number in each cell, call `table` with `zero_sum = true`";
