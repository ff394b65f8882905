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
    /// By variable.
    positions: Vec<Position>,
}

#[derive(Clone, Copy, Debug)]
enum Position {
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
        let nonbasic = (0..columns).map(Position::Column);
        let basic = (0..rows.len()).map(Position::Row);
        Tableau {
            denominators: vec![R::one(); rows.len()],
            determinant: R::one(),
            basic: (columns..columns + rows.len()).collect(),
            nonbasic: (0..columns).collect(),
            positions: nonbasic.chain(basic).collect(),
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
        match self.positions[variable] {
            Position::Row(row) => Some(row),
            _ => None,
        }
    }

    pub fn column_of(&self, variable: usize) -> Option<usize> {
        match self.positions[variable] {
            Position::Column(column) => Some(column),
            _ => None,
        }
    }

    pub fn entry(&self, row: usize, column: usize) -> &R {
        &self.rows[row][column]
    }

    /// The row's entries, without its right-hand side.
    pub fn entries(&self, row: usize) -> &[R] {
        &self.rows[row][..self.columns()]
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
        let Some(row) = self.row_of(variable) else {
            return R::zero();
        };
        if self.denominators[row] == self.determinant {
            return self.rhs(row).clone();
        }
        let product = R::cross(self.rhs(row), &self.determinant, &R::zero(), &R::zero());
        product.divided(&self.denominators[row])
    }

    /// Adds a row for a new basic variable, written in the present columns, and returns the row's index.
    pub(super) fn push_row(&mut self, mut row: Vec<R>) -> usize {
        assert_eq!(
            row.len(),
            self.columns() + 1,
            "each row has its columns and a right-hand side"
        );
        rescale(&mut row, &self.determinant, &R::one());
        self.basic.push(self.positions.len());
        self.positions.push(Position::Row(self.rows.len()));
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
        self.positions[self.nonbasic[last]] = Position::Column(column);
        self.positions[self.nonbasic.swap_remove(column)] = Position::Removed;
    }

    /// Forgets the row's variable, and so its bound. The last row takes its place.
    pub fn remove_row(&mut self, row: usize) {
        self.positions[self.basic[self.rows.len() - 1]] = Position::Row(row);
        self.positions[self.basic.swap_remove(row)] = Position::Removed;
        self.denominators.swap_remove(row);
        self.rows.swap_remove(row);
    }

    /// Exchanges the row's variable with the column's. Their entry must not be zero.
    ///
    /// A pivot that is stopped leaves the tableau unusable.
    pub fn pivot(&mut self, row: usize, column: usize, control: &Control) -> Result<()> {
        self.exchange(row, column, self.determinant.clone(), control)
    }

    /// Solves the row, as an equation, for the column's variable: a pivot, and then [`Tableau::remove_column`].
    pub fn eliminate(&mut self, row: usize, column: usize, control: &Control) -> Result<()> {
        self.exchange(row, column, R::zero(), control)?;
        self.remove_column(column);
        Ok(())
    }

    /// `leaving` is the coefficient of the row's own variable once the row is over the determinant. Zero leaves the
    /// column empty, at no cost.
    fn exchange(&mut self, row: usize, column: usize, leaving: R, control: &Control) -> Result<()> {
        // Bring the row up to date, and solve it for the entering variable.
        let mut leading = std::mem::take(&mut self.rows[row]);
        rescale(&mut leading, &self.determinant, &self.denominators[row]);
        let mut pivot = std::mem::replace(&mut leading[column], leaving);
        assert!(!pivot.is_zero(), "a pivot is not zero");
        if pivot.signum().is_lt() {
            for entry in leading.iter_mut().chain([&mut pivot]) {
                *entry = entry.negated();
            }
        }

        // Substitute it in the rows that hold that variable.
        let mut touched = 0usize;
        for (other, denominator) in self.rows.iter_mut().zip(&mut self.denominators) {
            if other.get(column).is_none_or(R::is_zero) {
                continue;
            }
            touched += 1;
            if touched.is_multiple_of(ROWS_BETWEEN_CHECKS) {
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
        self.positions[self.basic[row]] = Position::Row(row);
        self.positions[self.nonbasic[column]] = Position::Column(column);
        control.check()
    }
}

/// The rules by which pivots are chosen.
impl<R: Ring> Tableau<R> {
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
            match self.positions[variable] {
                Position::Row(own) => tied.retain(|&row| row != own),
                Position::Column(top) => tied = self.least_ratios(tied.into_iter(), top, column),
                Position::Removed => {}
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
            let a = &self.rows[a];
            let b = &self.rows[b];
            R::compare_products(&a[top], &b[bottom], &b[top], &a[bottom])
        })
    }

    /// The one of these rows whose variable has the least value; the last, if several tie.
    pub fn lowest_row(&self, rows: impl Iterator<Item = usize>) -> Option<usize> {
        let mut tied = least(rows, |a, b| {
            R::compare_products(
                self.rhs(a),
                self.denominator(b),
                self.rhs(b),
                self.denominator(a),
            )
        });
        tied.pop()
    }

    /// The one of these rows whose variable has the least number, as in Bland's rule.
    pub fn least_index_row(&self, rows: impl IntoIterator<Item = usize>) -> Option<usize> {
        rows.into_iter().min_by_key(|&row| self.basic[row])
    }

    /// The column on which `row` can pivot so that no entry of `cost_row` turns negative, with ties broken by Bland's
    /// rule. The row's entries in `columns` all have one sign.
    pub fn dual_ratio_test(
        &self,
        cost_row: usize,
        row: usize,
        columns: impl Iterator<Item = usize>,
    ) -> Option<usize> {
        let costs = self.entries(cost_row);
        let rates = self.entries(row);
        let tied = least(columns, |a, b| {
            let order = R::compare_products(&costs[a], &rates[b], &costs[b], &rates[a]);
            if rates[a].signum().is_gt() {
                order
            } else {
                order.reverse()
            }
        });
        tied.into_iter().min_by_key(|&column| self.nonbasic[column])
    }
}

impl Tableau<Integer> {
    /// The variable's value in the basic solution.
    pub fn value(&self, variable: usize) -> Rational {
        match self.row_of(variable) {
            Some(row) => Rational::new(self.rhs(row).clone(), self.denominator(row).clone()),
            None => Rational::ZERO,
        }
    }
}

/// Multiplies a row by `factor / divisor`, which leaves no remainder.
fn rescale<R: Ring>(row: &mut [R], factor: &R, divisor: &R) {
    if factor != divisor {
        let zeros = vec![R::zero(); row.len()];
        R::combine(row, factor, &R::zero(), &zeros, divisor);
    }
}

/// All the items that tie for least, in their order.
pub(super) fn least(
    items: impl Iterator<Item = usize>,
    compare: impl Fn(usize, usize) -> Ordering,
) -> Vec<usize> {
    let mut best = Vec::new();
    for item in items {
        let order = best
            .first()
            .map_or(Ordering::Equal, |&first| compare(item, first));
        match order {
            Ordering::Less => best = vec![item],
            Ordering::Equal => best.push(item),
            Ordering::Greater => {}
        }
    }
    best
}
