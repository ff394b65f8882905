//! Sparse LU factors modulo a prime.
//!
//! Nothing is rounded, so pivots are chosen for sparsity alone: a row that is the last to use a column, or else a
//! short row, and in it the column that the fewest rows still use (after Markowitz, 1957).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::modular::{Prime, wide_dot, wide_product};
use crate::{Control, Result};

pub(super) const PRIME: Prime = Prime::LARGEST;

/// The rest is factored as a dense matrix once this many steps in a row use one in `FILLED` of its columns.
const RECENT: usize = 8;
const FILLED: usize = 3;

/// Residues by index, without zeros.
pub(super) type Sparse = Vec<(u32, u64)>;

/// The factors of a largest invertible part of a matrix.
pub(super) struct ModularLu {
    steps: Vec<Step>,
    /// How many of the steps are sparse. They come first.
    sparse_steps: usize,
}

/// One pivot.
struct Step {
    row: usize,
    column: usize,
    inverse: u64,
    /// What to add of the earlier sparse steps to clear their columns from the row, and then of the dense ones.
    lower: Multipliers,
    /// The rest of the cleared row over its pivot, negated: by column in a sparse step, and else by later step.
    upper: Multipliers,
}

#[derive(Default)]
struct Multipliers {
    sparse: Sparse,
    dense: Vec<u64>,
}

impl Multipliers {
    fn sparse(sparse: Sparse) -> Multipliers {
        Multipliers {
            sparse,
            dense: Vec::new(),
        }
    }

    /// Each part's product with its own values.
    fn wide_dot(&self, indexed: &[u64], dense: &[u64]) -> u128 {
        let mut sum = wide_dot(&self.dense, dense);
        for &(index, factor) in &self.sparse {
            sum += wide_product(factor, indexed[index as usize]);
        }
        sum
    }
}

impl ModularLu {
    pub fn new(rows: &[Sparse], columns: usize, control: &Control) -> Result<ModularLu> {
        let mut order = RowOrder::new(rows, columns);
        let mut accumulator = Accumulator::new(columns);
        let mut steps: Vec<Step> = Vec::new();
        while is_sparse(&steps, columns)
            && let Some(row) = order.next(&accumulator.step_of)
        {
            control.check()?;
            let Cleared { lower, mut rest } = accumulator.clear(&rows[row], &steps);

            // A row of which nothing is left depends on the earlier ones.
            let least_used = (0..rest.len()).min_by_key(|&term| order.users[rest[term].0 as usize]);
            let Some(term) = least_used else { continue };
            let (column, pivot) = rest.swap_remove(term);
            let column = column as usize;
            let inverse = PRIME.invert(pivot);
            let factor = PRIME.negate(inverse);
            for (_, entry) in &mut rest {
                *entry = PRIME.multiply(*entry, factor);
            }

            accumulator.step_of[column] = Some(steps.len());
            order.close(column);
            steps.push(Step {
                row,
                column,
                inverse,
                lower: Multipliers::sparse(lower),
                upper: Multipliers::sparse(rest),
            });
        }

        // Once the rows have filled in, indices only cost time.
        let mut dense = DenseBlock::new(&accumulator.step_of);
        for row in order.remaining() {
            if dense.open.is_empty() {
                break;
            }
            control.check()?;
            dense.push(row, accumulator.clear(&rows[row], &steps));
        }
        let sparse_steps = steps.len();
        steps.extend(dense.finish());
        Ok(ModularLu {
            steps,
            sparse_steps,
        })
    }

    /// The independent rows, by step.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        self.steps.iter().map(|step| step.row)
    }

    /// Takes the right-hand side by step, and writes the solution by column. Columns without a step stay zero.
    pub fn solve(&self, values: &mut [u64], solution: &mut [u64]) {
        // Forward through the lower factor.
        for (index, step) in self.steps.iter().enumerate() {
            let earlier = step.lower.wide_dot(values, &values[self.sparse_steps..]);
            let sum = PRIME.reduce(u128::from(values[index]) + earlier);
            values[index] = PRIME.multiply(sum, step.inverse);
        }

        // Back through the upper.
        for (index, step) in self.steps.iter().enumerate().rev() {
            let later = step.upper.wide_dot(solution, &values[index + 1..]);
            values[index] = PRIME.reduce(u128::from(values[index]) + later);
            solution[step.column] = values[index];
        }
    }
}

fn is_sparse(steps: &[Step], columns: usize) -> bool {
    let recent = steps.iter().rev().take(RECENT);
    let shortest = recent.map(|step| step.upper.sparse.len()).min();
    shortest.is_none_or(|length| FILLED * length < columns - steps.len())
}

/// A row without the columns of the sparse steps.
struct Cleared {
    /// What to add of each step to clear it.
    lower: Sparse,
    rest: Sparse,
}

/// A row while it is being cleared.
struct Accumulator {
    sums: Vec<u128>,
    /// Its columns that have no step yet.
    touched: Vec<u32>,
    /// The steps of its other columns.
    due: BinaryHeap<Reverse<usize>>,
    /// By column.
    step_of: Vec<Option<usize>>,
}

impl Accumulator {
    fn new(columns: usize) -> Accumulator {
        Accumulator {
            sums: vec![0; columns],
            touched: Vec::new(),
            due: BinaryHeap::new(),
            step_of: vec![None; columns],
        }
    }

    fn clear(&mut self, row: &Sparse, steps: &[Step]) -> Cleared {
        self.add(1, row);

        // A step brings in only the columns of later steps, so each is met once.
        let mut lower = Vec::new();
        while let Some(Reverse(step)) = self.due.pop() {
            let factor = self.take(steps[step].column);
            if factor != 0 {
                self.add(factor, &steps[step].upper.sparse);
                lower.push((step as u32, PRIME.negate(factor)));
            }
        }

        let mut rest = Vec::with_capacity(self.touched.len());
        for index in 0..self.touched.len() {
            let column = self.touched[index];
            let residue = self.take(column as usize);
            if residue != 0 {
                rest.push((column, residue));
            }
        }
        self.touched.clear();
        Cleared { lower, rest }
    }

    fn take(&mut self, column: usize) -> u64 {
        PRIME.reduce(std::mem::take(&mut self.sums[column]))
    }

    fn add(&mut self, factor: u64, terms: &Sparse) {
        for &(column, entry) in terms {
            let sum = &mut self.sums[column as usize];
            if *sum == 0 {
                match self.step_of[column as usize] {
                    Some(step) => self.due.push(Reverse(step)),
                    None => self.touched.push(column),
                }
            }
            *sum += wide_product(factor, entry);
        }
    }
}

/// Factors what the sparse steps have left, a row at a time. Each entry is one inner product.
struct DenseBlock {
    steps: Vec<Step>,
    /// The columns that have no step.
    open: Vec<usize>,
    /// The upper factor by column, and then by step.
    upper: Vec<Vec<u64>>,
}

impl DenseBlock {
    fn new(step_of: &[Option<usize>]) -> DenseBlock {
        let columns = 0..step_of.len();
        DenseBlock {
            steps: Vec::new(),
            open: columns
                .filter(|&column| step_of[column].is_none())
                .collect(),
            upper: vec![Vec::new(); step_of.len()],
        }
    }

    /// Adds a step for the row, unless it depends on the earlier ones.
    fn push(&mut self, row: usize, cleared: Cleared) {
        let mut line = vec![0; self.upper.len()];
        for (column, entry) in cleared.rest {
            line[column as usize] = entry;
        }

        // The row's entries in the columns of the earlier steps are its factors of them.
        let mut factors = Vec::with_capacity(self.steps.len());
        for step in &self.steps {
            factors.push(self.entry(&line, step.column, &factors));
        }
        let mut rest: Vec<u64> = self
            .open
            .iter()
            .map(|&column| self.entry(&line, column, &factors))
            .collect();

        let Some(place) = rest.iter().position(|&entry| entry != 0) else {
            return;
        };
        let column = self.open.swap_remove(place);
        let inverse = PRIME.invert(rest.swap_remove(place));
        let scale = PRIME.negate(inverse);
        for (&other, entry) in self.open.iter().zip(rest) {
            self.upper[other].push(PRIME.multiply(entry, scale));
        }
        for factor in &mut factors {
            *factor = PRIME.negate(*factor);
        }
        let lower = Multipliers {
            sparse: cleared.lower,
            dense: factors,
        };
        self.steps.push(Step {
            row,
            column,
            inverse,
            lower,
            upper: Multipliers::default(),
        });
    }

    /// An entry of the line, once these multiples of the steps have been added.
    fn entry(&self, line: &[u64], column: usize, factors: &[u64]) -> u64 {
        PRIME.reduce(u128::from(line[column]) + wide_dot(factors, &self.upper[column]))
    }

    /// Hands each step its row of the upper factor.
    fn finish(mut self) -> Vec<Step> {
        for index in 0..self.steps.len() {
            let later = self.steps[index + 1..].iter();
            self.steps[index].upper.dense =
                later.map(|step| self.upper[step.column][index]).collect();
        }
        self.steps
    }
}

/// The order in which rows are taken.
struct RowOrder<'a> {
    rows: &'a [Sparse],
    /// By column.
    rows_of: Vec<Vec<u32>>,
    /// By column, how many rows not yet taken use it.
    users: Vec<usize>,
    /// The columns that have come down to one user.
    singletons: Vec<usize>,
    /// By row not yet taken, how many of its columns have no step.
    open: Vec<Option<usize>>,
    /// Rows by that number. A row may be listed more than once.
    shortest: BinaryHeap<Reverse<(usize, usize)>>,
}

impl<'a> RowOrder<'a> {
    /// Rows with more open columns than this are not worth ranking again.
    const LONG: usize = 32;

    fn new(rows: &'a [Sparse], columns: usize) -> RowOrder<'a> {
        let mut rows_of = vec![Vec::new(); columns];
        let mut lengths = Vec::with_capacity(rows.len());
        for (index, row) in rows.iter().enumerate() {
            lengths.push(Reverse((row.len(), index)));
            for &(column, _) in row {
                rows_of[column as usize].push(index as u32);
            }
        }
        let users: Vec<usize> = rows_of.iter().map(Vec::len).collect();
        let singletons = (0..columns).filter(|&column| users[column] == 1).collect();
        RowOrder {
            rows,
            rows_of,
            users,
            singletons,
            open: rows.iter().map(|row| Some(row.len())).collect(),
            shortest: lengths.into(),
        }
    }

    fn next(&mut self, step_of: &[Option<usize>]) -> Option<usize> {
        let row = self.last_user(step_of).or_else(|| self.shortest_row())?;
        self.open[row] = None;
        for &(column, _) in &self.rows[row] {
            let column = column as usize;
            self.users[column] -= 1;
            if self.users[column] == 1 {
                self.singletons.push(column);
            }
        }
        Some(row)
    }

    /// A row that is the last to use some column without a step. A pivot there fills nothing in.
    fn last_user(&mut self, step_of: &[Option<usize>]) -> Option<usize> {
        while let Some(column) = self.singletons.pop() {
            let mut users = self.rows_of[column].iter().map(|&row| row as usize);
            if step_of[column].is_none()
                && let Some(row) = users.find(|&row| self.open[row].is_some())
            {
                return Some(row);
            }
        }
        None
    }

    fn shortest_row(&mut self) -> Option<usize> {
        loop {
            let Reverse((_, row)) = self.shortest.pop()?;
            if self.open[row].is_some() {
                return Some(row);
            }
        }
    }

    /// Notes that the column has a step.
    fn close(&mut self, column: usize) {
        for &row in &self.rows_of[column] {
            let Some(open) = &mut self.open[row as usize] else {
                continue;
            };
            *open -= 1;
            if *open <= Self::LONG {
                self.shortest.push(Reverse((*open, row as usize)));
            }
        }
    }

    fn remaining(&self) -> impl Iterator<Item = usize> {
        (0..self.rows.len()).filter(|&row| self.open[row].is_some())
    }
}
