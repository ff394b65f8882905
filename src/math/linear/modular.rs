//! Sparse LU factors modulo a prime.
//!
//! Nothing is rounded, so pivots are chosen for sparsity alone: a row that is the last to use a column, or else a
//! short row, and in it the column that the fewest rows still use (after Markowitz, 1957).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::math::{Control, Result};

/// Short enough that a million products of residues add up within 128 bits.
pub(super) const PRIME: u64 = (1 << 54) - 33;

/// Residues by index, without zeros.
pub(super) type Sparse = Vec<(u32, u64)>;

pub(super) fn reduce(value: u128) -> u64 {
    let fold = |value: u128| (value >> 54) * 33 + (value & ((1 << 54) - 1));
    let folded = fold(fold(value)) as u64;
    if folded >= PRIME { folded - PRIME } else { folded }
}

fn product(a: u64, b: u64) -> u128 {
    u128::from(a) * u128::from(b)
}

fn inverse(value: u64) -> u64 {
    let (mut remainders, mut factors) = ((PRIME as i64, value as i64), (0, 1));
    while remainders.1 > 1 {
        let quotient = remainders.0 / remainders.1;
        remainders = (remainders.1, remainders.0 - quotient * remainders.1);
        factors = (factors.1, factors.0 - quotient * factors.1);
    }
    i64::rem_euclid(factors.1, PRIME as i64) as u64
}

fn sparse_dot(start: u64, terms: &Sparse, values: &[u64]) -> u64 {
    reduce(terms.iter().fold(start.into(), |sum, &(index, factor)| sum + product(factor, values[index as usize])))
}

pub(super) struct Step {
    pub row: usize,
    pub column: usize,
    /// What to add of the earlier steps to clear their columns from the row.
    lower: Sparse,
    inverse: u64,
    /// The rest of the cleared row over its pivot, negated.
    upper: Sparse,
}

/// The factors of a largest invertible part of a matrix.
pub(super) struct Factors {
    pub steps: Vec<Step>,
}

impl Factors {
    pub fn new(rows: &[Sparse], columns: usize, control: &Control) -> Result<Factors> {
        let mut order = Order::new(rows, columns);
        let mut work =
            Work { sums: vec![0; columns], touched: Vec::new(), due: BinaryHeap::new(), step_of: vec![None; columns] };
        let mut steps: Vec<Step> = Vec::new();
        while let Some(row) = order.next(&work.step_of).filter(|_| steps.len() < columns) {
            control.check()?;
            work.add(1, &rows[row]);
            let mut lower = Vec::new();
            while let Some(Reverse(step)) = work.due.pop() {
                let factor = reduce(std::mem::take(&mut work.sums[steps[step].column]));
                if factor != 0 {
                    work.add(factor, &steps[step].upper);
                    lower.push((step as u32, PRIME - factor));
                }
            }
            work.touched.sort_unstable();
            let rest =
                work.touched.drain(..).map(|column| (column, reduce(std::mem::take(&mut work.sums[column as usize]))));
            let mut upper: Sparse = rest.filter(|&(_, residue)| residue != 0).collect();
            let Some(place) = (0..upper.len()).min_by_key(|&place| order.users[upper[place].0 as usize]) else {
                continue;
            };
            let (column, pivot) = upper.remove(place);
            let (column, inverse) = (column as usize, inverse(pivot));
            upper.iter_mut().for_each(|(_, entry)| *entry = reduce(product(*entry, PRIME - inverse)));
            work.step_of[column] = Some(steps.len());
            order.close(column);
            steps.push(Step { row, column, lower, inverse, upper });
        }
        Ok(Factors { steps })
    }

    /// Takes the right-hand side by step, and writes the solution by column. Columns without a step stay zero.
    pub fn solve(&self, rhs: &mut [u64], solution: &mut [u64]) {
        for (index, step) in self.steps.iter().enumerate() {
            rhs[index] = reduce(product(sparse_dot(rhs[index], &step.lower, rhs), step.inverse));
        }
        for (step, &value) in self.steps.iter().zip(&*rhs).rev() {
            solution[step.column] = sparse_dot(value, &step.upper, solution);
        }
    }
}

/// A row while it is being cleared.
struct Work {
    sums: Vec<u128>,
    /// Its columns that have no step yet.
    touched: Vec<u32>,
    /// The steps of its other columns.
    due: BinaryHeap<Reverse<usize>>,
    step_of: Vec<Option<usize>>,
}

impl Work {
    fn add(&mut self, factor: u64, terms: &Sparse) {
        for &(column, entry) in terms {
            let sum = &mut self.sums[column as usize];
            if *sum == 0 {
                match self.step_of[column as usize] {
                    Some(step) => self.due.push(Reverse(step)),
                    None => self.touched.push(column),
                }
            }
            *sum += product(factor, entry);
        }
    }
}

/// The order in which rows are taken.
struct Order<'a> {
    rows: &'a [Sparse],
    rows_of: Vec<Vec<u32>>,
    /// By column, how many rows not yet taken use it.
    users: Vec<usize>,
    lonely: Vec<usize>,
    /// By row not yet taken, how many of its columns have no step.
    open: Vec<Option<usize>>,
    shortest: BinaryHeap<Reverse<(usize, usize)>>,
}

impl<'a> Order<'a> {
    /// Rows with more open columns than this are not worth ranking again.
    const LONG: usize = 32;

    fn new(rows: &'a [Sparse], columns: usize) -> Order<'a> {
        let mut rows_of = vec![Vec::new(); columns];
        for (index, row) in (0..).zip(rows) {
            row.iter().for_each(|&(column, _)| rows_of[column as usize].push(index));
        }
        Order {
            users: rows_of.iter().map(Vec::len).collect(),
            lonely: (0..columns).filter(|&column| rows_of[column].len() == 1).collect(),
            open: rows.iter().map(|row| Some(row.len())).collect(),
            shortest: rows.iter().enumerate().map(|(index, row)| Reverse((row.len(), index))).collect(),
            rows,
            rows_of,
        }
    }

    fn next(&mut self, step_of: &[Option<usize>]) -> Option<usize> {
        let row = loop {
            let candidate = match self.lonely.pop() {
                Some(column) if step_of[column].is_some() => None,
                Some(column) => {
                    self.rows_of[column].iter().map(|&row| row as usize).find(|&row| self.open[row].is_some())
                }
                None => Some(self.shortest.pop()?.0.1),
            };
            if let Some(row) = candidate.filter(|&row| self.open[row].take().is_some()) {
                break row;
            }
        };
        for &(column, _) in &self.rows[row] {
            self.users[column as usize] -= 1;
            self.lonely.extend((self.users[column as usize] == 1).then_some(column as usize));
        }
        Some(row)
    }

    fn close(&mut self, column: usize) {
        for &row in &self.rows_of[column] {
            if let Some(open) = &mut self.open[row as usize] {
                *open -= 1;
                if *open <= Order::LONG {
                    self.shortest.push(Reverse((*open, row as usize)));
                }
            }
        }
    }
}
