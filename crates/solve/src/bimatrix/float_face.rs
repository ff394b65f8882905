//! A face in floats, kept feasible by the dual simplex method.
//!
//! Rounding can make it believe in points that are not there, which only costs time. It calls a face empty only on a
//! combination of the original constraints that is contradictory beyond its rounding error (Farkas, 1902; Neumaier
//! and Shcherbina, 2004).

use smallvec::{SmallVec, smallvec};

use super::face::Constraints;
use selten_math::pivot::pivot_floats;
use selten_math::polytope::Bits;
use selten_math::vector::add_scaled;
use selten_math::{Control, Result};

/// A face counts as inhabited if it has a point at which every label that is not fixed is at least this.
const ROOM: f64 = 1e-10;
/// Entries below this are not pivoted on.
const NOISE: f64 = 1e-9;
/// The stop is polled on each pivot only in tableaus of at least this many entries.
const LARGE: usize = 10_000;

pub(super) enum Feasibility {
    Inhabited,
    Empty,
    /// The face is empty by a hair, or has labels that are zero without being fixed.
    Doubtful,
}

/// Row `i` says `x[basic[i]] + Σ cells[i][j] · x[nonbasic[j]] = rhs[i]`.
#[derive(Clone)]
pub(super) struct FloatFace {
    /// Rows of `stride` numbers: the right-hand side, and then the entries.
    cells: Vec<f64>,
    stride: usize,
    basic: Vec<usize>,
    /// The first `live` may grow. The rest are fixed slacks, whose entries are the multipliers of a proof.
    nonbasic: Vec<usize>,
    live: usize,
    /// Positive reduced costs of the live columns, which keep the dual pivots from cycling.
    costs: Vec<f64>,
}

impl FloatFace {
    pub fn whole(constraints: &Constraints) -> FloatFace {
        let own = constraints.polytope.own;
        let labels = constraints.polytope.labels();
        let mut cells = Vec::with_capacity((labels - own) * (own + 1));
        for row in constraints.floats.chunks(own) {
            cells.push(1.0);
            cells.extend_from_slice(row);
        }
        FloatFace {
            cells,
            stride: own + 1,
            basic: (own..labels).collect(),
            nonbasic: (0..own).collect(),
            live: own,
            costs: (0..own)
                .map(|action| 1.0 + (action as f64 * std::f64::consts::SQRT_2).fract())
                .collect(),
        }
    }

    fn row(&self, row: usize) -> (f64, &[f64]) {
        let cells = &self.cells[row * self.stride..];
        (cells[0], &cells[1..=self.live])
    }

    /// `zero` already holds the `labels`.
    pub fn fix(
        &mut self,
        constraints: &Constraints,
        labels: &Bits,
        zero: &Bits,
        control: &Control,
    ) -> Result<Feasibility> {
        // A label that is not basic is zero already, and only has to stay so.
        for column in (0..self.live).rev() {
            if labels.contains(constraints.polytope.label(self.nonbasic[column])) {
                self.retire(constraints, column);
            }
        }
        // A basic one is first pivoted out.
        for row in 0..self.basic.len() {
            if labels.contains(constraints.polytope.label(self.basic[row])) {
                let sign = if self.row(row).0 < 0.0 { -1.0 } else { 1.0 };
                let Some(column) = self.entering(row, sign) else {
                    return Ok(self.refute(constraints, zero, row, -sign));
                };
                self.pivot(row, column, control)?;
                self.retire(constraints, column);
            }
        }
        // Dual pivots then restore feasibility, unless rounding makes them cycle.
        for _ in 0..8 * (self.basic.len() + self.live) + 1 {
            let Some(row) = self.most_violated() else {
                return Ok(Feasibility::Inhabited);
            };
            let Some(column) = self.entering(row, -1.0) else {
                return Ok(self.refute(constraints, zero, row, 1.0));
            };
            self.pivot(row, column, control)?;
        }
        Ok(Feasibility::Doubtful)
    }

    /// The row that falls furthest short of `ROOM` for its length, when each live column is at `ROOM`.
    fn most_violated(&self) -> Option<usize> {
        let mut worst = None;
        let mut worst_score = 0.0;
        for row in 0..self.basic.len() {
            let (rhs, entries) = self.row(row);
            if rhs > 1e3 * ROOM {
                continue;
            }
            let short = ROOM * (1.0 + entries.iter().sum::<f64>()) - rhs;
            let squared_length = 1.0 + entries.iter().map(|entry| entry * entry).sum::<f64>();
            let score = short * short.abs() / squared_length;
            if score > worst_score {
                worst = Some(row);
                worst_score = score;
            }
        }
        worst
    }

    /// The dual ratio test, among the row's entries of this sign.
    fn entering(&self, row: usize, sign: f64) -> Option<usize> {
        let (_, entries) = self.row(row);
        let mut best = None;
        let mut best_cost = 1.0;
        let mut best_rate = 0.0;
        for (column, (entry, &cost)) in entries.iter().zip(&self.costs).enumerate() {
            let rate = sign * entry;
            if rate > NOISE && cost * best_rate < best_cost * rate {
                best = Some(column);
                best_cost = cost;
                best_rate = rate;
            }
        }
        best
    }

    fn pivot(&mut self, row: usize, column: usize, control: &Control) -> Result<()> {
        let width = self.nonbasic.len() + 1;
        pivot_floats(&mut self.cells, self.stride, width, row, column + 1);

        // The costs follow as one more row would, but stay positive.
        let leading = &self.cells[row * self.stride..][1..width];
        let factor = std::mem::take(&mut self.costs[column]);
        for (cost, lead) in self.costs.iter_mut().zip(leading) {
            *cost = (*cost - factor * lead).max(NOISE);
        }
        std::mem::swap(&mut self.basic[row], &mut self.nonbasic[column]);
        if self.cells.len() >= LARGE {
            control.check()
        } else {
            Ok(())
        }
    }

    /// Fixes a live column at zero. An action's column is of no further use, and goes.
    fn retire(&mut self, constraints: &Constraints, column: usize) {
        self.live -= 1;
        self.costs.swap_remove(column);
        self.swap_columns(column, self.live);
        if self.nonbasic[self.live] < constraints.polytope.own {
            self.swap_columns(self.live, self.nonbasic.len() - 1);
            self.nonbasic.pop();
        }
    }

    fn swap_columns(&mut self, a: usize, b: usize) {
        self.nonbasic.swap(a, b);
        for row in self.cells.chunks_exact_mut(self.stride) {
            row.swap(a + 1, b + 1);
        }
    }

    fn refute(&self, constraints: &Constraints, zero: &Bits, row: usize, sign: f64) -> Feasibility {
        if self.contradicts(constraints, zero, row, sign) {
            Feasibility::Empty
        } else {
            Feasibility::Doubtful
        }
    }

    /// Whether the row, times `sign`, proves that no point has the `zero` labels zero.
    ///
    /// With multipliers `λ` on the constraints, non-negative unless they are tight, every point has
    /// `(λ B) · x ≤ Σ λ`. Since `x ≥ 0` and `Σ x ≤ 1`, the left side is at least the least of 0 and the entries of `λ B`.
    fn contradicts(&self, constraints: &Constraints, zero: &Bits, row: usize, sign: f64) -> bool {
        let polytope = &constraints.polytope;
        let entries = self
            .nonbasic
            .iter()
            .zip(&self.cells[row * self.stride + 1..]);

        // The row's entries in the slacks' columns are the multipliers. One of the wrong sign is left out.
        let mut combined: SmallVec<[f64; 32]> = smallvec![0.0; polytope.own];
        let mut total = 0.0;
        let mut size = 0.0;
        let mut terms = 0.0;
        for (&variable, entry) in entries.chain([(&self.basic[row], &1.0)]) {
            let multiplier = sign * entry;
            if variable >= polytope.own
                && (multiplier > 0.0 || zero.contains(polytope.label(variable)))
            {
                let constraint = &constraints.floats[(variable - polytope.own) * polytope.own..];
                add_scaled(&mut combined, multiplier, constraint);
                total += multiplier;
                size += multiplier.abs();
                terms += 1.0;
            }
        }
        // Each sum errs by less than `terms · ε` of its terms' sizes, and each entry by less than `4 ε`.
        let bound = total + 4.0 * (terms + 4.0) * f64::EPSILON * size + f64::MIN_POSITIVE;
        let mut usable = combined
            .iter()
            .enumerate()
            .filter(|&(action, _)| !zero.contains(polytope.label(action)));
        size < 1e100 && bound < 0.0 && usable.all(|(_, &entry)| bound < entry)
    }

    pub fn take_positive(
        &mut self,
        constraints: &Constraints,
        zero: &Bits,
        covered: &Bits,
    ) -> Bits {
        let mut positive = Bits::default();
        for row in (0..self.basic.len()).rev() {
            // A positive label that no column lowers stays positive.
            let (rhs, entries) = self.row(row);
            if rhs < 1e3 * ROOM || entries.iter().any(|&entry| entry > 0.0) {
                continue;
            }
            // The proof is that no point has it zero.
            let label = constraints.polytope.label(self.basic[row]);
            if !covered.contains(label) {
                let mut supposed = zero.clone();
                supposed.insert(label);
                if !self.contradicts(constraints, &supposed, row, -1.0) {
                    continue;
                }
                positive.insert(label);
            }
            // Its row can never block a pivot.
            let last = self.cells.len() - self.stride;
            self.cells.copy_within(last.., row * self.stride);
            self.cells.truncate(last);
            self.basic.swap_remove(row);
        }
        positive
    }

    pub fn sample(&self, constraints: &Constraints, values: &mut [f64]) {
        for (row, &variable) in self.basic.iter().enumerate() {
            values[constraints.polytope.label(variable)] = self.row(row).0;
        }
    }
}
