//! A guess at the optimal basis, from the simplex method on a dense tableau of floats.
//!
//! The dual method is the primal one with rows and columns exchanged, so one loop does both. It picks the steepest
//! edge (Goldfarb and Reid, 1977), whose lengths are exact after each batch of pivots and estimated in between, and the
//! largest of the nearly blocking pivots (Harris, 1973). The side that it must keep feasible is perturbed against ties.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::certificate::Basis;
use super::floats::Scaling;
use super::standard::Standard;
use crate::pivot::BatchedTableau;
use crate::pivot::{Bound, Status};
use crate::vector::{add_scaled, larger};
use crate::{Control, Result};

/// A value counts as negative below minus this.
const TOLERANCE: f64 = 1e-10;
/// Entries below this are not pivoted on.
const NOISE: f64 = 1e-8;
/// The perturbation of each pass, which repairs what the one before it left.
const PERTURBATIONS: [f64; 6] = [1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-10];

const ROWS: usize = 0;
const COLUMNS: usize = 1;

/// The rows with their basic values, or the columns with their reduced costs. At the optimum none is negative.
struct Side {
    variables: Vec<usize>,
    values: Vec<f64>,
    /// The values of a nearby program in which this side is feasible.
    shifted: Vec<f64>,
    /// The squared length of each edge.
    lengths: Vec<f64>,
    /// 1 where the variable must not be negative, and 0 where it takes no part in choosing pivots.
    signed: Vec<f64>,
}

impl Side {
    fn new(variables: std::ops::Range<usize>, values: Vec<f64>, bounds: &[Bound]) -> Side {
        let signed = variables
            .clone()
            .map(|variable| f64::from(bounds[variable] == Bound::NonNegative))
            .collect();
        Side {
            variables: variables.collect(),
            shifted: values.clone(),
            lengths: vec![1.0; values.len()],
            values,
            signed,
        }
    }

    fn steepest(&self) -> Option<usize> {
        let mut best = (None, 0.0);
        for (index, ((&value, length), signed)) in self
            .values
            .iter()
            .zip(&self.lengths)
            .zip(&self.signed)
            .enumerate()
        {
            let short = larger(-value - TOLERANCE, 0.0) * signed;
            if short * short > best.1 * length {
                best = (Some(index), short * short / length);
            }
        }
        best.0
    }

    /// The place whose shifted value reaches zero first as it falls at `sign` times its entry.
    fn blocking(&self, entries: &[f64], sign: f64) -> Option<usize> {
        let falling = || {
            entries
                .iter()
                .zip(&self.signed)
                .map(|(entry, signed)| sign * entry * signed)
                .zip(&self.shifted)
        };
        let pace = falling().fold(0.0, |pace, (rate, &value)| {
            let room = larger(value, 0.0) + TOLERANCE;
            if rate > larger(pace * room, NOISE) {
                rate / room
            } else {
                pace
            }
        });
        let mut best = (None, NOISE);
        for (index, (rate, value)) in falling().enumerate() {
            if rate > best.1 && value * pace <= rate {
                best = (Some(index), rate);
            }
        }
        best.0
    }

    /// Follows a pivot at `place`, where `entries` runs along this side. A column's value changes sign as it leaves.
    fn update(&mut self, place: usize, entries: &[f64], sign: f64) {
        let inverse = entries[place].recip();
        for values in [&mut self.values, &mut self.shifted] {
            let step = values[place] * inverse;
            add_scaled(values, -step, entries);
            values[place] = sign * step;
        }
        let own = self.lengths[place] * inverse * inverse;
        self.lengths
            .iter_mut()
            .zip(entries)
            .for_each(|(length, entry)| *length = larger(*length, entry * entry * own));
        self.lengths[place] = larger(own, 1.0);
    }
}

/// The program's variables come first, and then a slack for each row.
pub(super) struct DenseSimplex<'a> {
    tableau: BatchedTableau,
    sides: [Side; 2],
    bounds: Vec<Bound>,
    pivots: usize,
    control: &'a Control,
}

impl<'a> DenseSimplex<'a> {
    /// Starts as near to `basis` as rounding allows.
    pub fn new(
        program: &Standard,
        scaling: &Scaling,
        basis: &Basis,
        control: &'a Control,
    ) -> Result<DenseSimplex<'a>> {
        let rows = program.rows.len();
        let columns = program.free.len();
        let bounds = program.bounds();
        let fill = |row, line: &mut [f64]| {
            scaling
                .terms(program, row)
                .for_each(|(variable, entry)| line[variable] = entry)
        };
        let costs = scaling
            .costs(program)
            .into_iter()
            .map(|cost| -cost)
            .collect();
        let sides = [
            Side::new(columns..columns + rows, scaling.rhs(program), &bounds),
            Side::new(0..columns, costs, &bounds),
        ];
        let mut simplex = DenseSimplex {
            tableau: BatchedTableau::new(rows, columns, fill, control)?,
            sides,
            bounds,
            pivots: 0,
            control,
        };
        let mut tight = basis.rows.clone();
        for &column in &basis.columns {
            let entries = simplex.tableau.column(column);
            let largest = (0..tight.len())
                .max_by(|&a, &b| entries[tight[a]].abs().total_cmp(&entries[tight[b]].abs()));
            if let Some(place) =
                largest.filter(|&place| entries[tight[place]].abs() > TOLERANCE * 1e-2)
            {
                simplex.pivot(COLUMNS, column, &entries, tight.swap_remove(place))?;
            }
        }
        Ok(simplex)
    }

    pub fn basis(&self) -> Basis {
        let count = self.sides[COLUMNS].variables.len();
        let mut rows: Vec<usize> = self.sides[COLUMNS]
            .variables
            .iter()
            .filter_map(|variable| variable.checked_sub(count))
            .collect();
        let mut columns: Vec<usize> = self.sides[ROWS]
            .variables
            .iter()
            .copied()
            .filter(|&variable| variable < count)
            .collect();
        rows.sort_unstable();
        columns.sort_unstable();
        Basis { rows, columns }
    }

    /// Replaces the basic values and the reduced costs, which are given by variable.
    pub fn correct(&mut self, values: [Vec<f64>; 2]) {
        for (side, values) in self.sides.iter_mut().zip(values) {
            side.values = side
                .variables
                .iter()
                .map(|&variable| values[variable])
                .collect();
        }
    }

    /// What the floats believe, or `None` if they do not settle within `patience` more pivots.
    pub fn optimize(&mut self, patience: usize) -> Result<Option<Status>> {
        let last = self.pivots + patience;
        self.settle()?;
        self.measure()?;
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        for size in PERTURBATIONS {
            let Some(side) = [ROWS, COLUMNS]
                .into_iter()
                .find(|&side| self.sides[side].steepest().is_some())
            else {
                break;
            };
            let other = &mut self.sides[1 - side];
            other.shifted = other
                .values
                .iter()
                .map(|value| value.abs() + size * random.random_range(1.0..2.0))
                .collect();
            while let Some(place) = self.sides[side].steepest() {
                let entries = self.line(side, place);
                let Some(partner) =
                    self.sides[1 - side].blocking(&entries, if side == ROWS { -1.0 } else { 1.0 })
                else {
                    return Ok(Some([Status::Infeasible, Status::Unbounded][side]));
                };
                let blocked = &mut self.sides[1 - side].shifted[partner];
                *blocked = larger(*blocked, TOLERANCE * 1e-2);
                self.pivot(side, place, &entries, partner)?;
                if self.pivots > last {
                    return Ok(None);
                }
            }
        }
        Ok(Some(self.unsettled().unwrap_or(Status::Optimal)))
    }

    /// The verdict that an equation's slack left in the basis, or a free variable left out, suggests.
    fn unsettled(&self) -> Option<Status> {
        let stuck = |side: usize| {
            self.strays(side)
                .into_iter()
                .any(|place| self.sides[side].values[place].abs() > NOISE)
        };
        [(ROWS, Status::Infeasible), (COLUMNS, Status::Unbounded)]
            .into_iter()
            .find_map(|(side, verdict)| stuck(side).then_some(verdict))
    }

    fn strays(&self, side: usize) -> Vec<usize> {
        let variables = &self.sides[side].variables;
        (0..variables.len())
            .filter(|&place| self.bounds[variables[place]] == [Bound::Zero, Bound::Free][side])
            .collect()
    }

    /// Takes the slacks of equations out of the basis and free variables into it, each by a pivot that leaves the
    /// other side as nearly feasible as it can.
    fn settle(&mut self) -> Result<()> {
        for side in [ROWS, COLUMNS] {
            for place in self.strays(side) {
                let entries = self.line(side, place);
                let other = &self.sides[1 - side];
                let size = |index: usize| entries[index].abs();
                let largest = |among: Vec<usize>| {
                    among
                        .into_iter()
                        .max_by(|&a, &b| size(a).total_cmp(&size(b)))
                };
                let signed: Vec<usize> = (0..entries.len())
                    .filter(|&index| other.signed[index] > 0.0)
                    .collect();
                let top = largest(signed.clone()).map_or(0.0, size);
                let ratio = |index: usize| other.values[index] / size(index);
                let sturdy = signed
                    .into_iter()
                    .filter(|&index| size(index) > larger(top / 10.0, NOISE));
                let stray = largest(self.strays(1 - side)).filter(|&index| size(index) > NOISE);
                if let Some(partner) =
                    stray.or_else(|| sturdy.min_by(|&a, &b| ratio(a).total_cmp(&ratio(b))))
                {
                    self.pivot(side, place, &entries, partner)?;
                }
            }
        }
        Ok(())
    }

    fn line(&self, side: usize, place: usize) -> Vec<f64> {
        if side == ROWS {
            self.tableau.row(place)
        } else {
            self.tableau.column(place)
        }
    }

    /// `entries` is the line at `place` of `side`, and `partner` is a place of the other side.
    fn pivot(&mut self, side: usize, place: usize, entries: &[f64], partner: usize) -> Result<()> {
        let crossing = self.line(1 - side, partner);
        let (row, column, across, down) = match side {
            ROWS => (place, partner, entries, &crossing[..]),
            _ => (partner, place, &crossing[..], entries),
        };
        self.tableau.pivot(row, column, across, down);
        let [rows, columns] = &mut self.sides;
        rows.update(row, down, 1.0);
        columns.update(column, across, -1.0);
        std::mem::swap(&mut rows.variables[row], &mut columns.variables[column]);
        std::mem::swap(&mut rows.signed[row], &mut columns.signed[column]);
        self.pivots += 1;
        if self.tableau.is_due() {
            self.measure()?;
            self.control.report("pivots", self.pivots as u64, None)?;
        }
        Ok(())
    }

    fn measure(&mut self) -> Result<()> {
        let norms = self.tableau.apply(self.control)?;
        for (side, squares) in self.sides.iter_mut().zip([norms.rows, norms.columns]) {
            side.lengths = squares.into_iter().map(|sum| sum + 1.0).collect();
        }
        Ok(())
    }
}
