//! A basis of a sparse system, with its inverse and its solution. Each pivot solves for just one column.
//!
//! The solution has a vector for each power of ε, and the ratio test reads them from the lowest up.

use super::Column;
use crate::linear::{Entries, ProductForm, Scalar};
use crate::pivot::tableau::least;
use crate::{Control, Result};

/// The factors are stale once updates have cost this many times their size, or after so many pivots.
const UPDATE_WORK: usize = 100;
const MAX_UPDATES: usize = 200;

pub(super) struct Basis<N> {
    /// By variable.
    columns: Vec<Entries<N>>,
    /// By power of ε. The shift is the last.
    rhs: Vec<Entries<N>>,
    /// The variable of each row, and the row of each variable.
    basic: Vec<usize>,
    rows: Vec<Option<usize>>,
    inverse: ProductForm<N>,
    /// By power of ε, by row.
    values: Vec<Vec<N>>,
    /// The size of the inverse when it was factored, the pivots since, and what they have added to the solves.
    fresh_size: usize,
    updates: usize,
    update_work: usize,
}

fn converted<'a, N: Scalar>(columns: impl Iterator<Item = &'a Column>) -> Option<Vec<Entries<N>>> {
    let mut all = Vec::new();
    for column in columns {
        let mut entries = Vec::with_capacity(column.len());
        for (row, entry) in column.iter().filter(|(_, entry)| !entry.is_zero()) {
            entries.push((*row, N::from_rational(entry)?));
        }
        all.push(entries);
    }
    Some(all)
}

impl<N: Scalar> Basis<N> {
    /// Nothing if it is singular, or some number is out of range.
    pub fn new<'a>(
        columns: impl Iterator<Item = &'a Column>,
        rhs: impl Iterator<Item = &'a Column>,
        basic: Vec<usize>,
        control: &Control,
    ) -> Result<Option<Basis<N>>> {
        let Some((columns, rhs)) = converted(columns).zip(converted(rhs)) else {
            return Ok(None);
        };
        let mut basis = Basis {
            rows: vec![None; columns.len()],
            columns,
            rhs,
            basic,
            inverse: ProductForm::IDENTITY,
            values: Vec::new(),
            fresh_size: 0,
            updates: 0,
            update_work: 0,
        };
        Ok(basis.factor(control)?.then_some(basis))
    }

    /// The variable of each row.
    pub fn basic(&self) -> &[usize] {
        &self.basic
    }

    pub fn row_of(&self, variable: usize) -> Option<usize> {
        self.rows[variable]
    }

    pub fn is_stale(&self) -> bool {
        self.updates >= MAX_UPDATES || self.update_work > UPDATE_WORK * self.fresh_size
    }

    /// Inverts the basis and solves for its values, which reorders the rows. False if it is singular.
    pub fn factor(&mut self, control: &Control) -> Result<bool> {
        let columns = Vec::from_iter(self.basic.iter().map(|&variable| &self.columns[variable]));
        let Some((inverse, order)) = ProductForm::new(&columns, control)? else {
            return Ok(false);
        };
        self.basic = order.into_iter().map(|place| self.basic[place]).collect();
        for (row, &variable) in self.basic.iter().enumerate() {
            self.rows[variable] = Some(row);
        }
        self.fresh_size = inverse.size();
        self.inverse = inverse;
        self.updates = 0;
        self.update_work = 0;

        self.values.clear();
        for power in &self.rhs {
            control.check()?;
            self.values.push(self.solution(power));
        }
        Ok(true)
    }

    fn solution(&self, rhs: &Entries<N>) -> Vec<N> {
        let mut values = vec![N::ZERO; self.basic.len()];
        for (row, entry) in rhs {
            values[*row] = entry.clone();
        }
        self.inverse.solve(&mut values);
        values
    }

    /// How fast each basic variable falls as this one grows.
    pub fn rates(&self, variable: usize) -> Entries<N> {
        let mut rates = Vec::new();
        for (row, rate) in self.solution(&self.columns[variable]).iter().enumerate() {
            if !rate.is_zero() {
                rates.push((row, rate.clone()));
            }
        }
        rates
    }

    pub fn is_negative(&self, row: usize) -> bool {
        let mut terms = self.values.iter().map(|power| &power[row]);
        let lowest = terms.find(|term| !term.is_zero());
        lowest.is_some_and(|term| !term.is_positive())
    }

    /// Whether a row's variable would be zero without the shift.
    pub fn is_only_shifted(&self, row: usize) -> bool {
        let powers = &self.values[..self.values.len() - 1];
        powers.iter().all(|power| power[row].is_zero())
    }

    /// The row, among those that `blocks`, whose variable falls to zero first.
    pub fn blocking_row(
        &self,
        rates: &Entries<N>,
        blocks: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        let mut tied = Vec::new();
        for (place, (row, rate)) in rates.iter().enumerate() {
            if rate.is_positive() && blocks(*row) {
                tied.push(place);
            }
        }
        for power in &self.values {
            if tied.len() <= 1 {
                break;
            }
            tied = least(tied.into_iter(), |a, b| {
                let (first, first_rate) = &rates[a];
                let (second, second_rate) = &rates[b];
                N::compare_products(&power[*first], second_rate, &power[*second], first_rate)
            });
        }
        tied.first().map(|&place| rates[place].0)
    }

    /// Puts a variable with these rates in the place of a row's, and returns that.
    pub fn pivot(&mut self, row: usize, entering: usize, rates: &Entries<N>) -> usize {
        self.inverse.push(row, rates);
        for power in &mut self.values {
            self.inverse.update(power);
        }
        self.updates += 1;
        self.update_work += self.inverse.size() - self.fresh_size;

        let leaving = std::mem::replace(&mut self.basic[row], entering);
        self.rows[leaving] = None;
        self.rows[entering] = Some(row);
        leaving
    }
}
