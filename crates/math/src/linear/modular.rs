//! Sparse LU factors modulo a prime.
//!
//! Nothing is rounded, so pivots are chosen for sparsity alone: a row that is the last to use a column, or else a
//! short row, and in it the column that the fewest rows still use (after Markowitz, 1957).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::{Control, Result};

/// Short enough that a million products of residues add up within 128 bits.
pub(super) const PRIME: u64 = (1 << 54) - 33;

/// The rest is factored as a dense matrix once this many steps in a row use one in `FILLED` of its columns.
const RECENT: usize = 8;
const FILLED: usize = 3;

/// Residues by index, without zeros.
pub(super) type Sparse = Vec<(u32, u64)>;

pub(super) fn reduce(value: u128) -> u64 {
    let fold = |value: u128| (value >> 54) * 33 + (value & ((1 << 54) - 1));
    let folded = fold(fold(value)) as u64;
    if folded >= PRIME {
        folded - PRIME
    } else {
        folded
    }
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

fn sparse_dot(terms: &Sparse, values: &[u64]) -> u128 {
    terms
        .iter()
        .map(|&(index, factor)| product(factor, values[index as usize]))
        .sum()
}

fn dense_dot(factors: &[u64], values: &[u64]) -> u128 {
    let ((fours, rest), (others, _)) = (factors.as_chunks::<4>(), values.as_chunks::<4>());
    let four = |(a, b): (&[u64; 4], &[u64; 4])| {
        product(a[0], b[0]) + product(a[1], b[1]) + (product(a[2], b[2]) + product(a[3], b[3]))
    };
    let last = rest
        .iter()
        .zip(&values[4 * fours.len()..])
        .map(|(&a, &b)| product(a, b));
    fours.iter().zip(others).map(four).sum::<u128>() + last.sum::<u128>()
}

#[derive(Default)]
pub(super) struct Step {
    pub row: usize,
    pub column: usize,
    inverse: u64,
    /// What to add of the earlier sparse steps to clear their columns from the row, and then of the dense ones.
    lower: (Sparse, Vec<u64>),
    /// The rest of the cleared row over its pivot, negated: by column in a sparse step, and else by later step.
    upper: (Sparse, Vec<u64>),
}

/// The factors of a largest invertible part of a matrix.
pub(super) struct Factors {
    pub steps: Vec<Step>,
    /// How many of the steps are sparse. They come first.
    sparse: usize,
}

impl Factors {
    pub fn new(rows: &[Sparse], columns: usize, control: &Control) -> Result<Factors> {
        let mut order = Order::new(rows, columns);
        let mut work = Work {
            sums: vec![0; columns],
            touched: Vec::new(),
            due: BinaryHeap::new(),
            step_of: vec![None; columns],
        };
        let mut steps: Vec<Step> = Vec::new();
        // Once the rows have filled in, indices only cost time.
        let is_sparse = |steps: &[Step]| {
            let recent = steps
                .iter()
                .rev()
                .take(RECENT)
                .map(|step| step.upper.0.len());
            recent
                .min()
                .is_none_or(|length| FILLED * length < columns - steps.len())
        };
        while is_sparse(&steps)
            && let Some(row) = order.next(&work.step_of)
        {
            control.check()?;
            let (lower, mut upper) = work.clear(&rows[row], &steps);
            let Some(place) =
                (0..upper.len()).min_by_key(|&place| order.users[upper[place].0 as usize])
            else {
                continue;
            };
            let (column, pivot) = upper.swap_remove(place);
            let (column, inverse) = (column as usize, inverse(pivot));
            upper
                .iter_mut()
                .for_each(|(_, entry)| *entry = reduce(product(*entry, PRIME - inverse)));
            work.step_of[column] = Some(steps.len());
            order.close(column);
            steps.push(Step {
                row,
                column,
                inverse,
                lower: (lower, Vec::new()),
                upper: (upper, Vec::new()),
            });
        }
        let sparse = steps.len();
        let rest = (0..rows.len()).filter(|&row| order.open[row].is_some());
        let open = (0..columns)
            .filter(|&column| work.step_of[column].is_none())
            .collect();
        let dense = dense_steps(
            rest.map(|row| (row, work.clear(&rows[row], &steps))),
            open,
            columns,
            control,
        )?;
        steps.extend(dense);
        Ok(Factors { steps, sparse })
    }

    /// Takes the right-hand side by step, and writes the solution by column. Columns without a step stay zero.
    pub fn solve(&self, values: &mut [u64], solution: &mut [u64]) {
        for (index, Step { lower, inverse, .. }) in self.steps.iter().enumerate() {
            let sum = u128::from(values[index])
                + sparse_dot(&lower.0, values)
                + dense_dot(&lower.1, &values[self.sparse..]);
            values[index] = reduce(product(reduce(sum), *inverse));
        }
        for (index, Step { upper, column, .. }) in self.steps.iter().enumerate().rev() {
            let sum = u128::from(values[index])
                + sparse_dot(&upper.0, solution)
                + dense_dot(&upper.1, &values[index + 1..]);
            values[index] = reduce(sum);
            solution[*column] = values[index];
        }
    }
}

/// Factors the rows that the sparse steps have cleared, in the `open` columns. Each entry is one inner product.
fn dense_steps(
    mut rows: impl Iterator<Item = (usize, (Sparse, Sparse))>,
    mut open: Vec<usize>,
    columns: usize,
    control: &Control,
) -> Result<Vec<Step>> {
    let (mut steps, mut upper): (Vec<Step>, Vec<Vec<u64>>) =
        (Vec::new(), vec![Vec::new(); columns]);
    while !open.is_empty()
        && let Some((row, (lower, cleared))) = rows.next()
    {
        control.check()?;
        let mut line = vec![0; columns];
        cleared
            .into_iter()
            .for_each(|(column, entry)| line[column as usize] = entry);
        let entry = |column: usize, factors: &[u64]| {
            reduce(u128::from(line[column]) + dense_dot(factors, &upper[column]))
        };
        let mut factors = Vec::with_capacity(steps.len());
        steps
            .iter()
            .for_each(|step| factors.push(entry(step.column, &factors)));
        let mut rest: Vec<u64> = open.iter().map(|&column| entry(column, &factors)).collect();
        let Some(place) = rest.iter().position(|&entry| entry != 0) else {
            continue;
        };
        let (column, inverse) = (open.swap_remove(place), inverse(rest.swap_remove(place)));
        open.iter()
            .zip(rest)
            .for_each(|(&other, entry)| upper[other].push(reduce(product(entry, PRIME - inverse))));
        factors
            .iter_mut()
            .for_each(|factor| *factor = PRIME - *factor);
        steps.push(Step {
            row,
            column,
            inverse,
            lower: (lower, factors),
            ..Step::default()
        });
    }
    for index in 0..steps.len() {
        steps[index].upper.1 = steps[index + 1..]
            .iter()
            .map(|later| upper[later.column][index])
            .collect();
    }
    Ok(steps)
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
    /// What to add of each step to clear the row, and what is then left of it.
    fn clear(&mut self, row: &Sparse, steps: &[Step]) -> (Sparse, Sparse) {
        self.add(1, row);
        let mut lower = Vec::new();
        while let Some(Reverse(step)) = self.due.pop() {
            let factor = reduce(std::mem::take(&mut self.sums[steps[step].column]));
            if factor != 0 {
                self.add(factor, &steps[step].upper.0);
                lower.push((step as u32, PRIME - factor));
            }
        }
        let rest = self.touched.drain(..).map(|column| {
            (
                column,
                reduce(std::mem::take(&mut self.sums[column as usize])),
            )
        });
        (lower, rest.filter(|&(_, residue)| residue != 0).collect())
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
            row.iter()
                .for_each(|&(column, _)| rows_of[column as usize].push(index));
        }
        Order {
            users: rows_of.iter().map(Vec::len).collect(),
            lonely: (0..columns)
                .filter(|&column| rows_of[column].len() == 1)
                .collect(),
            open: rows.iter().map(|row| Some(row.len())).collect(),
            shortest: rows
                .iter()
                .enumerate()
                .map(|(index, row)| Reverse((row.len(), index)))
                .collect(),
            rows,
            rows_of,
        }
    }

    fn next(&mut self, step_of: &[Option<usize>]) -> Option<usize> {
        let row = loop {
            let candidate = match self.lonely.pop() {
                Some(column) if step_of[column].is_some() => None,
                Some(column) => self.rows_of[column]
                    .iter()
                    .map(|&row| row as usize)
                    .find(|&row| self.open[row].is_some()),
                None => Some(self.shortest.pop()?.0.1),
            };
            if let Some(row) = candidate.filter(|&row| self.open[row].take().is_some()) {
                break row;
            }
        };
        for &(column, _) in &self.rows[row] {
            self.users[column as usize] -= 1;
            self.lonely
                .extend((self.users[column as usize] == 1).then_some(column as usize));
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
