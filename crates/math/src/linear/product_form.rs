//! The inverse of a sparse matrix, as a product of matrices that each differ from the identity in one column.
//!
//! Rows and columns with a single entry are peeled off at no cost. What is left, the nucleus, is factored with pivots
//! that are chosen for sparsity among those that are large enough. Replacing a column adds one more factor. Suhl and
//! Suhl, "Computing sparse LU factorizations for large-scale linear programming bases", 1990.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::Scalar;
use crate::{Control, Result};

/// A pivot is at least this share of the largest entry in its column.
const THRESHOLD: f64 = 0.05;

/// Entries by row, without zeros.
pub type Entries<N> = Vec<(usize, N)>;

pub struct ProductForm<N> {
    /// In the order in which they are applied.
    factors: Vec<Factor<N>>,
    entries: Entries<N>,
}

/// Divides one row by a pivot, and takes multiples of it from others.
struct Factor<N> {
    row: usize,
    inverse: N,
    entries: Range<usize>,
}

impl<N: Scalar> ProductForm<N> {
    pub const IDENTITY: ProductForm<N> = ProductForm {
        factors: Vec::new(),
        entries: Vec::new(),
    };

    /// Nothing if the square matrix is singular. Also gives, by row, the column whose unknown is found in that row.
    pub fn new(
        columns: &[&Entries<N>],
        control: &Control,
    ) -> Result<Option<(ProductForm<N>, Vec<usize>)>> {
        let mut inverse = ProductForm {
            factors: Vec::with_capacity(columns.len()),
            entries: Vec::with_capacity(columns.iter().map(|column| column.len()).sum()),
        };
        let mut peeling = Peeling::new(columns);

        // A row with one entry gives its unknown at once. A column with one gives its own when all others are known.
        while let Some((row, column)) = peeling.single_row() {
            inverse.push(row, columns[column]);
        }
        let last = Vec::from_iter(std::iter::from_fn(|| peeling.single_column()));
        let mut nucleus = Nucleus::new(&peeling);
        let mut column_of = peeling.column_of;

        // The lower factor of the nucleus is applied forwards, and the upper one backwards.
        let mut pivots = Vec::new();
        while let Some(column) = nucleus.shortest_column() {
            control.check()?;
            let Some((row, lower)) = nucleus.eliminate(column) else {
                return Ok(None);
            };
            inverse.push(row, &lower);
            column_of[row] = Some(column);
            pivots.push((row, column));
        }
        for (row, column) in pivots.into_iter().rev() {
            inverse.push(row, &nucleus.upper[column]);
        }
        for (row, column) in last.into_iter().rev() {
            inverse.push(row, columns[column]);
        }
        let order: Option<Vec<usize>> = column_of.into_iter().collect();
        Ok(order.map(|order| (inverse, order)))
    }

    /// How many numbers it holds.
    pub fn size(&self) -> usize {
        self.factors.len() + self.entries.len()
    }

    /// Replaces the column of a row by another, which is given as [`ProductForm::solve`] leaves it.
    ///
    /// Without an entry in that row, the pivot is 1.
    pub fn push(&mut self, row: usize, column: &[(usize, N)]) {
        let start = self.entries.len();
        let mut inverse = N::ONE;
        for (other, entry) in column {
            if *other == row {
                inverse = entry.inverse();
            } else {
                self.entries.push((*other, entry.clone()));
            }
        }
        self.factors.push(Factor {
            row,
            inverse,
            entries: start..self.entries.len(),
        });
    }

    /// Replaces a right-hand side by the solution.
    pub fn solve(&self, values: &mut [N]) {
        for factor in &self.factors {
            self.apply(factor, values);
        }
    }

    /// Brings a solution up to date with the column that was replaced last.
    pub fn update(&self, values: &mut [N]) {
        if let Some(factor) = self.factors.last() {
            self.apply(factor, values);
        }
    }

    #[inline(always)]
    fn apply(&self, factor: &Factor<N>, values: &mut [N]) {
        if values[factor.row].is_zero() {
            return;
        }
        let value = values[factor.row].times(&factor.inverse);
        for (row, entry) in &self.entries[factor.entries.clone()] {
            values[*row].subtract_product(entry, &value);
        }
        values[factor.row] = value;
    }
}

/// The search for pivots that change no other entry. A row or a column is open until it has a pivot.
struct Peeling<'a, N> {
    columns: &'a [&'a Entries<N>],
    /// By row: where its columns start in `users`.
    starts: Vec<usize>,
    users: Vec<usize>,
    /// By row and by column: the entries that lie in open ones.
    row_counts: Vec<usize>,
    column_counts: Vec<usize>,
    /// Those whose counts have come down to 1.
    single_rows: Vec<usize>,
    single_columns: Vec<usize>,
    /// By row: the column of its pivot.
    column_of: Vec<Option<usize>>,
    is_open: Vec<bool>,
}

impl<'a, N> Peeling<'a, N> {
    fn new(columns: &'a [&'a Entries<N>]) -> Peeling<'a, N> {
        let size = columns.len();
        let mut row_counts = vec![0; size];
        for column in columns {
            for (row, _) in column.iter() {
                row_counts[*row] += 1;
            }
        }

        // Each row's list is filled from its end.
        let mut starts = Vec::with_capacity(size + 1);
        let mut total = 0;
        for count in &row_counts {
            total += count;
            starts.push(total);
        }
        starts.push(total);
        let mut users = vec![0; total];
        for (number, column) in columns.iter().enumerate() {
            for (row, _) in column.iter() {
                starts[*row] -= 1;
                users[starts[*row]] = number;
            }
        }

        let column_counts = Vec::from_iter(columns.iter().map(|column| column.len()));
        Peeling {
            columns,
            starts,
            users,
            single_rows: singles(&row_counts),
            single_columns: singles(&column_counts),
            row_counts,
            column_counts,
            column_of: vec![None; size],
            is_open: vec![true; size],
        }
    }

    /// Closes a row with one open entry, and that entry's column.
    fn single_row(&mut self) -> Option<(usize, usize)> {
        while let Some(row) = self.single_rows.pop() {
            let users = &self.users[self.starts[row]..self.starts[row + 1]];
            if let Some(&column) = users.iter().find(|&&column| self.is_open[column]) {
                self.close(row, column);
                return Some((row, column));
            }
        }
        None
    }

    /// Closes a column with one open entry, and that entry's row.
    fn single_column(&mut self) -> Option<(usize, usize)> {
        while let Some(column) = self.single_columns.pop() {
            let mut rows = self.columns[column].iter().map(|(row, _)| *row);
            if self.is_open[column]
                && let Some(row) = rows.find(|&row| self.column_of[row].is_none())
            {
                self.close(row, column);
                return Some((row, column));
            }
        }
        None
    }

    fn close(&mut self, row: usize, column: usize) {
        self.column_of[row] = Some(column);
        self.is_open[column] = false;
        for &(other, _) in self.columns[column] {
            self.row_counts[other] -= 1;
            if self.row_counts[other] == 1 {
                self.single_rows.push(other);
            }
        }
        for &other in &self.users[self.starts[row]..self.starts[row + 1]] {
            self.column_counts[other] -= 1;
            if self.column_counts[other] == 1 {
                self.single_columns.push(other);
            }
        }
    }
}

fn singles(counts: &[usize]) -> Vec<usize> {
    (0..counts.len())
        .filter(|&index| counts[index] == 1)
        .collect()
}

/// What peeling has left, while it is being eliminated.
struct Nucleus<N> {
    /// By column: its entries in open rows, unless it is closed.
    open: Vec<Option<Entries<N>>>,
    /// By column: its entries in closed rows. Those of the nucleus are divided by their pivots.
    upper: Vec<Entries<N>>,
    /// By row: the columns that have had an entry there.
    users: Vec<Vec<usize>>,
    /// Columns by length. Some lengths are out of date.
    shortest: BinaryHeap<Reverse<(usize, usize)>>,
    /// By row: its place in the column that is being changed.
    places: Vec<Option<usize>>,
}

impl<N: Scalar> Nucleus<N> {
    fn new(peeling: &Peeling<N>) -> Nucleus<N> {
        let size = peeling.columns.len();
        let mut nucleus = Nucleus {
            open: vec![None; size],
            upper: vec![Vec::new(); size],
            users: vec![Vec::new(); size],
            shortest: BinaryHeap::new(),
            places: vec![None; size],
        };
        for column in (0..size).filter(|&column| peeling.is_open[column]) {
            let entries = peeling.columns[column].iter().cloned();
            let (open, upper): (Entries<N>, Entries<N>) =
                entries.partition(|(row, _)| peeling.column_of[*row].is_none());
            for (row, _) in &open {
                nucleus.users[*row].push(column);
            }
            nucleus.shortest.push(Reverse((open.len(), column)));
            nucleus.open[column] = Some(open);
            nucleus.upper[column] = upper;
        }
        nucleus
    }

    fn shortest_column(&mut self) -> Option<usize> {
        loop {
            let Reverse((length, column)) = self.shortest.pop()?;
            if self.open[column].as_ref().map(Vec::len) == Some(length) {
                return Some(column);
            }
        }
    }

    /// Pivots in a column, and returns the pivot's row with the column's open entries. Nothing if there are none.
    fn eliminate(&mut self, column: usize) -> Option<(usize, Entries<N>)> {
        let lower = self.open[column].take()?;
        let sizes = lower.iter().map(|(_, entry)| entry.stability());
        let least = THRESHOLD * sizes.fold(0.0, f64::max);
        let stable = lower.iter().filter(|(_, entry)| entry.stability() >= least);
        let (row, pivot) = stable.min_by_key(|(row, _)| self.users[*row].len())?;
        let row = *row;

        let inverse = pivot.inverse();
        for other in std::mem::take(&mut self.users[row]) {
            self.clear(other, row, &inverse, &lower);
        }
        Some((row, lower))
    }

    /// Takes from a column the multiple of the pivot's column, `lower`, that clears its entry in the pivot's row.
    fn clear(&mut self, column: usize, row: usize, inverse: &N, lower: &Entries<N>) {
        let Some(entries) = &mut self.open[column] else {
            return;
        };
        let Some(place) = entries.iter().position(|(other, _)| *other == row) else {
            return;
        };
        let leading = entries.swap_remove(place).1.times(inverse);

        for (place, (other, _)) in entries.iter().enumerate() {
            self.places[*other] = Some(place);
        }
        for (other, multiplier) in lower.iter().filter(|(other, _)| *other != row) {
            if let Some(place) = self.places[*other] {
                entries[place].1.subtract_product(multiplier, &leading);
            } else {
                entries.push((*other, multiplier.times(&leading).negated()));
                self.users[*other].push(column);
            }
        }
        entries.retain(|(other, entry)| {
            self.places[*other] = None;
            !entry.is_zero()
        });

        self.shortest.push(Reverse((entries.len(), column)));
        self.upper[column].push((row, leading));
    }
}
