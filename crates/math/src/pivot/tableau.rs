//! The fraction-free tableau.
//!
//! Every entry is a minor of the first matrix, so each pivot divides exactly and numbers stay as short as they can
//! (Edmonds, 1967; Bareiss, 1968). A row that a pivot leaves alone keeps its old denominator, so sparse systems are
//! cheap. Ties in the ratio test are broken lexicographically (Dantzig, Orden and Wolfe, 1955).

use std::cmp::Ordering;

use super::Ring;
use crate::{Control, Integer, Rational, Result};

/// A pivot asks whether to stop once in this many rows.
const ROWS_BETWEEN_CHECKS: usize = 16;

/// Row `i` says `denominator(i) · x[basic(i)] + Σ entry(i, j) · x[nonbasic(j)] = rhs(i)`, with a positive denominator.
#[derive(Clone, Debug)]
pub struct Tableau<R> {
    /// The right-hand side comes last in each.
    rows: Vec<Vec<R>>,
    denominators: Vec<R>,
    determinant: R,
    basic: Vec<usize>,
    nonbasic: Vec<usize>,
    places: Vec<Place>,
}

#[derive(Clone, Copy, Debug)]
enum Place {
    Row(usize),
    Column(usize),
    Removed,
}

impl<R: Ring> Tableau<R> {
    /// The system `A x + s = b`. Each row holds `columns` entries of `A` and then one of `b`.
    ///
    /// The variables `x` are numbered from 0, and the slacks `s`, which start in the basis, from `columns`.
    pub fn new(rows: Vec<Vec<R>>, columns: usize) -> Tableau<R> {
        assert!(
            rows.iter().all(|row| row.len() == columns + 1),
            "each row has its columns and a right-hand side"
        );
        Tableau {
            denominators: vec![R::one(); rows.len()],
            determinant: R::one(),
            basic: (columns..columns + rows.len()).collect(),
            nonbasic: (0..columns).collect(),
            places: (0..columns)
                .map(Place::Column)
                .chain((0..rows.len()).map(Place::Row))
                .collect(),
            rows,
        }
    }

    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    pub fn columns(&self) -> usize {
        self.nonbasic.len()
    }

    /// The variable of each row.
    pub fn basic(&self) -> &[usize] {
        &self.basic
    }

    /// The variable of each column.
    pub fn nonbasic(&self) -> &[usize] {
        &self.nonbasic
    }

    pub fn row_of(&self, variable: usize) -> Option<usize> {
        if let Place::Row(row) = self.places[variable] {
            Some(row)
        } else {
            None
        }
    }

    pub fn column_of(&self, variable: usize) -> Option<usize> {
        if let Place::Column(column) = self.places[variable] {
            Some(column)
        } else {
            None
        }
    }

    pub fn entry(&self, row: usize, column: usize) -> &R {
        &self.rows[row][column]
    }

    pub fn rhs(&self, row: usize) -> &R {
        &self.rows[row][self.columns()]
    }

    pub fn denominator(&self, row: usize) -> &R {
        &self.denominators[row]
    }

    /// The basis's determinant, made positive: a common denominator of all values.
    pub fn determinant(&self) -> &R {
        &self.determinant
    }

    /// The variable's value in the basic solution, times [`Tableau::determinant`].
    pub fn numerator(&self, variable: usize) -> R {
        self.row_of(variable)
            .map_or_else(R::zero, |row| self.rescaled(row, self.rhs(row)))
    }

    fn rescaled(&self, row: usize, entry: &R) -> R {
        R::cross(entry, &self.determinant, &R::zero(), &R::zero()).divided(&self.denominators[row])
    }

    /// Adds a row for a new basic variable, written in the present columns, and returns the row's index.
    pub fn push_row(&mut self, mut row: Vec<R>) -> usize {
        assert_eq!(
            row.len(),
            self.columns() + 1,
            "each row has its columns and a right-hand side"
        );
        let zeros = vec![R::zero(); row.len()];
        R::combine(&mut row, &self.determinant, &R::zero(), &zeros, &R::one());
        self.basic.push(self.places.len());
        self.places.push(Place::Row(self.rows.len()));
        self.denominators.push(self.determinant.clone());
        self.rows.push(row);
        self.rows.len() - 1
    }

    /// Fixes the column's variable at zero for good. The last column takes its place.
    pub fn remove_column(&mut self, column: usize) {
        let last = self.columns() - 1;
        for row in &mut self.rows {
            row.swap(column, last);
            row.swap_remove(last);
        }
        self.places[self.nonbasic[last]] = Place::Column(column);
        self.places[self.nonbasic.swap_remove(column)] = Place::Removed;
    }

    /// Forgets the row's variable, and so its bound. The last row takes its place.
    pub fn remove_row(&mut self, row: usize) {
        self.places[self.basic[self.rows.len() - 1]] = Place::Row(row);
        self.places[self.basic.swap_remove(row)] = Place::Removed;
        self.denominators.swap_remove(row);
        self.rows.swap_remove(row);
    }

    /// The row's entries, without its right-hand side.
    pub fn entries(&self, row: usize) -> &[R] {
        &self.rows[row][..self.columns()]
    }

    /// Exchanges the row's variable with the column's. Their entry must not be zero.
    ///
    /// A pivot that is stopped leaves the tableau unusable.
    pub fn pivot(&mut self, row: usize, column: usize, control: &Control) -> Result<()> {
        let mut leading = std::mem::take(&mut self.rows[row]);
        let flip = leading[column].signum().is_lt();
        let scale = if flip {
            self.determinant.negated()
        } else {
            self.determinant.clone()
        };
        let zeros = vec![R::zero(); leading.len()];
        R::combine(
            &mut leading,
            &scale,
            &R::zero(),
            &zeros,
            &self.denominators[row],
        );
        let pivot = std::mem::replace(&mut leading[column], scale);
        assert!(!pivot.is_zero(), "a pivot is not zero");

        let others = self.rows.iter_mut().zip(&mut self.denominators);
        let touched =
            others.filter(|(other, _)| other.get(column).is_some_and(|entry| !entry.is_zero()));
        for (count, (other, denominator)) in touched.enumerate() {
            if count % ROWS_BETWEEN_CHECKS == ROWS_BETWEEN_CHECKS - 1 {
                control.check()?;
            }
            let factor = std::mem::replace(&mut other[column], R::zero());
            R::combine(other, &pivot, &factor, &leading, denominator);
            *denominator = pivot.clone();
        }
        self.rows[row] = leading;
        self.denominators[row] = pivot.clone();
        self.determinant = pivot;
        std::mem::swap(&mut self.basic[row], &mut self.nonbasic[column]);
        self.places[self.basic[row]] = Place::Row(row);
        self.places[self.nonbasic[column]] = Place::Column(column);
        control.check()
    }

    /// The rows, among those that `blocks`, whose variables reach zero first as the column's variable grows.
    pub fn blocking_rows(&self, column: usize, blocks: impl Fn(usize) -> bool) -> Vec<usize> {
        let rows =
            (0..self.rows()).filter(|&row| blocks(row) && self.entry(row, column).signum().is_gt());
        self.least_ratios(rows, self.columns(), column)
    }

    /// The one of `tied` rows that blocks first once the right-hand side is perturbed by ε, ε², … on the variables
    /// of `order`, which must have been a feasible basis. No basis then comes twice.
    pub fn lexicographic_row(
        &self,
        mut tied: Vec<usize>,
        column: usize,
        order: impl IntoIterator<Item = usize>,
    ) -> Option<usize> {
        for variable in order {
            if tied.len() <= 1 {
                break;
            }
            match self.places[variable] {
                Place::Row(own) => tied.retain(|&row| row != own),
                Place::Column(top) => tied = self.least_ratios(tied.into_iter(), top, column),
                Place::Removed => {}
            }
        }
        tied.first().copied()
    }

    /// The rows in which `top` over `bottom` is least. All entries of `bottom` have one sign.
    fn least_ratios(
        &self,
        rows: impl Iterator<Item = usize>,
        top: usize,
        bottom: usize,
    ) -> Vec<usize> {
        least(rows, |a, b| {
            let (a, b) = (&self.rows[a], &self.rows[b]);
            R::cross(&a[top], &b[bottom], &b[top], &a[bottom]).signum()
        })
    }
}

impl Tableau<Integer> {
    /// The variable's value in the basic solution.
    pub fn value(&self, variable: usize) -> Rational {
        let value = |row| Rational::new(self.rhs(row).clone(), self.denominator(row).clone());
        self.row_of(variable).map_or(Rational::ZERO, value)
    }
}

/// All the items that tie for least, in their order.
pub fn least(
    items: impl Iterator<Item = usize>,
    compare: impl Fn(usize, usize) -> Ordering,
) -> Vec<usize> {
    let mut best = Vec::new();
    for item in items {
        match best
            .first()
            .map_or(Ordering::Equal, |&first| compare(item, first))
        {
            Ordering::Less => best = vec![item],
            Ordering::Equal => best.push(item),
            Ordering::Greater => {}
        }
    }
    best
}
