//! A guess at the optimal basis, from the simplex method on a dense tableau of floats.
//!
//! The dual method is the primal one with rows and columns exchanged, so one loop does both. It picks the steepest
//! edge (Goldfarb and Reid, 1977), whose lengths are exact after each batch of pivots and estimated in between, and the
//! largest of the nearly blocking pivots (Harris, 1973). The side that it must keep feasible is perturbed against ties.

use std::ops::Range;

use itertools::{Itertools, izip};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::certificate::Basis;
use super::scaling::Scaling;
use super::standard::Standard;
use crate::pivot::{BatchedTableau, Bound, Status};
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
/// By side, what follows if it cannot be made feasible.
const FAILURES: [Status; 2] = [Status::Infeasible, Status::Unbounded];
/// By side, the variables that belong on the other: the slacks of equations, and those that are free.
const MISPLACED: [Bound; 2] = [Bound::Zero, Bound::Free];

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
    fn new(variables: Range<usize>, values: Vec<f64>, bounds: &[Bound]) -> Side {
        let bounds = bounds[variables.clone()].iter();
        Side {
            variables: variables.collect(),
            shifted: values.clone(),
            lengths: vec![1.0; values.len()],
            values,
            signed: bounds
                .map(|&bound| f64::from(bound == Bound::NonNegative))
                .collect(),
        }
    }

    fn perturb(&mut self, size: f64, random: &mut Xoshiro256PlusPlus) {
        for (shifted, value) in self.shifted.iter_mut().zip(&self.values) {
            *shifted = value.abs() + size * random.random_range(1.0..2.0);
        }
    }

    /// The place whose value is most negative for the length of its edge.
    fn steepest(&self) -> Option<usize> {
        let mut best = None;
        let mut steepness = 0.0;
        let edges = izip!(&self.values, &self.lengths, &self.signed);
        for (place, (value, length, signed)) in edges.enumerate() {
            let short = larger(-value - TOLERANCE, 0.0) * signed;
            if short * short > steepness * length {
                best = Some(place);
                steepness = short * short / length;
            }
        }
        best
    }

    /// The place whose shifted value reaches zero first as it falls at `sign` times its entry.
    fn blocking(&self, entries: &[f64], sign: f64) -> Option<usize> {
        // The reciprocal of the longest step that leaves every value within the tolerance.
        let mut pace = 0.0;
        for (entry, signed, &value) in izip!(entries, &self.signed, &self.shifted) {
            let rate = sign * entry * signed;
            let room = larger(value, 0.0) + TOLERANCE;
            if rate > larger(pace * room, NOISE) {
                pace = rate / room;
            }
        }

        // Of those that reach zero within that step, the largest pivot is the most accurate.
        let mut best = None;
        let mut largest = NOISE;
        for (place, (entry, signed, value)) in
            izip!(entries, &self.signed, &self.shifted).enumerate()
        {
            let rate = sign * entry * signed;
            if rate > largest && value * pace <= rate {
                best = Some(place);
                largest = rate;
            }
        }
        best
    }

    /// Of the places with a large entry of either sign, the one whose pivot leaves this side most nearly feasible.
    fn least_harmful(&self, entries: &[f64]) -> Option<usize> {
        let signed = self.signed.iter().positions(|&signed| signed > 0.0);
        let largest = signed
            .clone()
            .map(|place| entries[place].abs())
            .fold(0.0, larger);
        let large = signed.filter(|&place| entries[place].abs() > larger(largest / 10.0, NOISE));
        let ratios = large.map(|place| (place, self.values[place] / entries[place].abs()));
        let (place, _) = ratios.min_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(place)
    }

    /// Follows a pivot at `place`, where `entries` runs along this side. A column's value changes sign as it leaves.
    fn update(&mut self, place: usize, entries: &[f64], sign: f64) {
        let inverse = entries[place].recip();
        for values in [&mut self.values, &mut self.shifted] {
            let step = values[place] * inverse;
            add_scaled(values, -step, entries);
            values[place] = sign * step;
        }

        // The lengths are estimated as in Devex pricing.
        let own = self.lengths[place] * inverse * inverse;
        for (length, entry) in self.lengths.iter_mut().zip(entries) {
            *length = larger(*length, entry * entry * own);
        }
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
        let costs = scaling.costs(program).into_iter().map(|cost| -cost);
        let sides = [
            Side::new(columns..columns + rows, scaling.rhs(program), &bounds),
            Side::new(0..columns, costs.collect(), &bounds),
        ];
        let tableau = BatchedTableau::new(
            rows,
            columns,
            |row, line| scaling.fill(program, row, line),
            control,
        )?;
        let mut simplex = DenseSimplex {
            tableau,
            sides,
            bounds,
            pivots: 0,
            control,
        };

        // Each basic variable enters at the tight row in which it is largest.
        let mut tight = basis.rows.clone();
        for &column in &basis.columns {
            let entries = simplex.tableau.column(column);
            if let Some(row) = take_largest(&mut tight, &entries, TOLERANCE * 1e-2) {
                simplex.pivot(COLUMNS, column, &entries, row)?;
            }
        }
        Ok(simplex)
    }

    pub fn basis(&self) -> Basis {
        let basic = &self.sides[ROWS].variables;
        let nonbasic = &self.sides[COLUMNS].variables;
        let count = nonbasic.len();
        let rows = nonbasic.iter().filter_map(|slack| slack.checked_sub(count));
        let columns = basic.iter().copied().filter(|&variable| variable < count);
        Basis {
            rows: rows.sorted_unstable().collect(),
            columns: columns.sorted_unstable().collect(),
        }
    }

    /// Replaces the basic values and the reduced costs, which are given by variable.
    pub fn correct(&mut self, values: [Vec<f64>; 2]) {
        for (side, values) in self.sides.iter_mut().zip(values) {
            for (value, &variable) in side.values.iter_mut().zip(&side.variables) {
                *value = values[variable];
            }
        }
    }

    /// What the floats believe, or `None` if they need more than `most_pivots` to tell.
    pub fn optimize(&mut self, most_pivots: usize) -> Result<Option<Status>> {
        let last = self.pivots + most_pivots;
        self.crash()?;
        self.measure_edges()?;

        // Each pass makes one side feasible, while the other is taken to be.
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        for size in PERTURBATIONS {
            let Some(side) = self.sides.iter().position(|side| side.steepest().is_some()) else {
                break;
            };
            let other = 1 - side;
            let sign = if side == ROWS { -1.0 } else { 1.0 };
            self.sides[other].perturb(size, &mut random);
            while let Some(place) = self.sides[side].steepest() {
                let entries = self.line(side, place);
                let Some(partner) = self.sides[other].blocking(&entries, sign) else {
                    return Ok(Some(FAILURES[side]));
                };

                // A step that is always positive cannot cycle.
                let blocked = &mut self.sides[other].shifted[partner];
                *blocked = larger(*blocked, TOLERANCE * 1e-2);
                self.pivot(side, place, &entries, partner)?;
                if self.pivots > last {
                    return Ok(None);
                }
            }
        }

        // A variable that could not be moved to its own side does harm only if its value is not zero.
        for side in [ROWS, COLUMNS] {
            let values = &self.sides[side].values;
            if self
                .misplaced(side)
                .iter()
                .any(|&place| values[place].abs() > NOISE)
            {
                return Ok(Some(FAILURES[side]));
            }
        }
        Ok(Some(Status::Optimal))
    }

    fn misplaced(&self, side: usize) -> Vec<usize> {
        let variables = self.sides[side].variables.iter();
        variables
            .positions(|&variable| self.bounds[variable] == MISPLACED[side])
            .collect()
    }

    /// Takes the slacks of equations out of the basis and free variables into it.
    fn crash(&mut self) -> Result<()> {
        for side in [ROWS, COLUMNS] {
            for place in self.misplaced(side) {
                // At best, one pivot mends both sides.
                let entries = self.line(side, place);
                let partner = take_largest(&mut self.misplaced(1 - side), &entries, NOISE)
                    .or_else(|| self.sides[1 - side].least_harmful(&entries));
                if let Some(partner) = partner {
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
        if side == ROWS {
            self.exchange(place, partner, entries, &crossing);
        } else {
            self.exchange(partner, place, &crossing, entries);
        }
        self.pivots += 1;
        if self.tableau.is_due() {
            self.measure_edges()?;
            self.control.report("pivots", self.pivots as u64, None)?;
        }
        Ok(())
    }

    fn exchange(&mut self, row: usize, column: usize, row_entries: &[f64], column_entries: &[f64]) {
        self.tableau.pivot(row, column, row_entries, column_entries);
        let [rows, columns] = &mut self.sides;
        rows.update(row, column_entries, 1.0);
        columns.update(column, row_entries, -1.0);
        std::mem::swap(&mut rows.variables[row], &mut columns.variables[column]);
        std::mem::swap(&mut rows.signed[row], &mut columns.signed[column]);
    }

    /// Applies the waiting pivots, which also gives the true length of each edge.
    fn measure_edges(&mut self) -> Result<()> {
        let norms = self.tableau.apply(self.control)?;
        for (side, squares) in self.sides.iter_mut().zip([norms.rows, norms.columns]) {
            side.lengths = squares.into_iter().map(|sum| sum + 1.0).collect();
        }
        Ok(())
    }
}

/// Removes the place whose entry is largest in size, if that is above `least`.
fn take_largest(places: &mut Vec<usize>, entries: &[f64], least: f64) -> Option<usize> {
    let sizes = places.iter().map(|&place| entries[place].abs());
    let (index, size) = sizes.enumerate().max_by(|a, b| a.1.total_cmp(&b.1))?;
    (size > least).then(|| places.swap_remove(index))
}
