//! Lemke's path in floats. Only its last basis is kept, which is then solved and tested exactly.

use std::ops::Range;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::Lcp;
use selten_math::linear::{Scaled, solve_unique, sum_of_products};
use selten_math::pivot::pivot_floats;
use selten_math::vector::vectorized;
use selten_math::{Control, Integer, Rational, Result};

/// A random shift of about this size breaks ties, and smaller pivots than the second are taken for zeros.
const SHIFT: f64 = 1e-8;
const LEAST_PIVOT: f64 = 1e-9;

/// Paths differ widely in length, so a long one is given up for another, with twice the pivots each time.
const ATTEMPTS: u32 = 8;
const PIVOTS_PER_ROW: usize = 8;

/// `z` and `w`, unless no path in floats ends at a solution. `blocks` are the rows of each player.
pub(super) fn solve(
    lcp: &Lcp,
    blocks: [Range<usize>; 2],
    control: &Control,
) -> Result<Option<[Vec<Rational>; 2]>> {
    let size = lcp.q.len();
    for attempt in 0..ATTEMPTS {
        let mut tableau = FloatTableau {
            cells: Vec::with_capacity(size * (size + 2)),
            size,
        };
        for block in &blocks {
            tableau.push_rows(lcp, block, attempt);
        }
        if let Some(basis) = tableau.follow_path((PIVOTS_PER_ROW * size) << attempt, control)?
            && let Some(solution) = certify(lcp, &basis, control)?
        {
            return Ok(Some(solution));
        }
    }
    Ok(None)
}

/// `w − M z − covering · artificial = q`. The variables are `z`, the artificial one, and `w`.
struct FloatTableau {
    /// Each row has an entry for each `z`, one for the artificial variable, and the right-hand side.
    cells: Vec<f64>,
    size: usize,
}

impl FloatTableau {
    fn width(&self) -> usize {
        self.size + 2
    }

    /// Adds one player's rows. Scaling that player's payoffs changes no basis.
    fn push_rows(&mut self, lcp: &Lcp, block: &Range<usize>, attempt: u32) {
        let seed = u64::from(attempt) << 32 | block.start as u64;
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let largest = largest_payoff(lcp, block);
        let one = Integer::ONE;
        for row in block.clone() {
            for (column, entry) in lcp.m[row].iter().enumerate() {
                let unit = if block.contains(&column) {
                    &one
                } else {
                    &largest
                };
                self.cells.push(-ratio(entry, unit));
            }

            // Only the rows of payoffs are covered. The others say that weights are not negative.
            let is_covered = !lcp.covering[row].is_zero();
            let covering = if is_covered {
                random.random_range(0.5..1.5)
            } else {
                0.0
            };
            let unit = if is_covered { &largest } else { &one };
            let shift = SHIFT * random.random_range(0.5..1.5);
            self.cells
                .extend([-covering, ratio(&lcp.q[row], unit) + shift]);
        }
    }

    /// The `z` that are basic at the end of the path, if it ends within `most` pivots.
    fn follow_path(mut self, most: usize, control: &Control) -> Result<Option<Vec<usize>>> {
        let size = self.size;
        let width = self.width();
        let artificial = size;
        let mut basic = Vec::from_iter(size + 1..2 * size + 1);
        let mut nonbasic = Vec::from_iter(0..=size);

        // The artificial variable enters where it is needed most. If it is not needed, zero is a solution.
        let first = self.least_ratio(artificial, -1.0);
        let Some(mut row) = first.filter(|&row| self.cells[row * width + size + 1] < 0.0) else {
            return Ok(Some(Vec::new()));
        };
        let mut column = artificial;
        for pivots in 0..most {
            control.report("pivots", pivots as u64, None)?;
            vectorized(
                #[inline(always)]
                || pivot_floats(&mut self.cells, width, width, row, column),
            );
            std::mem::swap(&mut basic[row], &mut nonbasic[column]);
            if nonbasic[column] == artificial {
                basic.retain(|&variable| variable < size);
                return Ok(Some(basic));
            }

            // The complement of the variable that has left enters next.
            let complement = (nonbasic[column] + size + 1) % (2 * size + 2);
            let Some(entering) = nonbasic.iter().position(|&variable| variable == complement)
            else {
                break;
            };
            let Some(leaving) = self.least_ratio(entering, 1.0) else {
                break;
            };
            row = leaving;
            column = entering;
        }
        Ok(None)
    }

    /// The ratio test, among the column's entries of this sign.
    fn least_ratio(&self, column: usize, sign: f64) -> Option<usize> {
        let mut best = None;
        let mut least = f64::INFINITY;
        for (row, cells) in self.cells.chunks_exact(self.width()).enumerate() {
            let rate = sign * cells[column];
            if rate > LEAST_PIVOT && cells[self.size + 1] / rate < least {
                best = Some(row);
                least = cells[self.size + 1] / rate;
            }
        }
        best
    }
}

/// The largest size of a payoff in one player's rows, or 1 if that is more.
fn largest_payoff(lcp: &Lcp, block: &Range<usize>) -> Integer {
    let mut largest = Integer::ONE;
    for row in block.clone().filter(|&row| !lcp.covering[row].is_zero()) {
        let entries = &lcp.m[row];
        let payoffs = entries[..block.start].iter().chain(&entries[block.end..]);
        for payoff in payoffs
            .chain([&lcp.q[row]])
            .filter(|payoff| !payoff.is_zero())
        {
            largest = largest.max(payoff.clone()).max(-payoff);
        }
    }
    largest
}

fn ratio(entry: &Integer, unit: &Integer) -> f64 {
    if entry.is_zero() {
        return 0.0;
    }
    Rational::new(entry.clone(), unit.clone()).to_f64()
}

/// The exact `z` and `w` of a basis, if neither has a negative entry.
fn certify(lcp: &Lcp, basis: &[usize], control: &Control) -> Result<Option<[Vec<Rational>; 2]>> {
    // The basic `z` make their own `w` zero.
    let mut matrix = Vec::with_capacity(basis.len());
    let mut rhs = Vec::with_capacity(basis.len());
    for &row in basis {
        let entries = basis
            .iter()
            .map(|&column| lcp.m[row][column].clone().into());
        matrix.push(entries.collect());
        rhs.push(Rational::from(-&lcp.q[row]));
    }
    let Some(solved) = solve_unique(&matrix, &rhs, control)? else {
        return Ok(None);
    };

    // All of `w` follows, in integers.
    let Scaled {
        numerators,
        denominator,
    } = Scaled::new(&solved);
    let mut w = Vec::with_capacity(lcp.q.len());
    for (row, constant) in lcp.m.iter().zip(&lcp.q) {
        control.check()?;
        let entries = basis.iter().map(|&column| &row[column]);
        let slack = sum_of_products(entries.zip(&numerators)) + constant * &denominator;
        w.push(Rational::new(slack, denominator.clone()));
    }

    let mut z = vec![Rational::ZERO; lcp.q.len()];
    for (&variable, value) in basis.iter().zip(solved) {
        z[variable] = value;
    }
    let is_feasible = !z.iter().chain(&w).any(Rational::is_negative);
    Ok(is_feasible.then_some([z, w]))
}
