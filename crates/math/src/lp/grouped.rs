//! A guess at the optimal basis of a program whose variables fall into groups, each with a given sum.
//!
//! One basic variable of each group, its key, stands for the group's equation, so only the other rows need an inverse
//! (Dantzig and Van Slyke, 1967). The method is the dual one, from the best variable of each group. It picks the
//! steepest edge, and takes long steps: a group whose best variable changes on the way only changes its key.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::certificate::Basis;
use super::groups::Groups;
use crate::vector::{Matrix, add_scaled, larger, vectorized};
use crate::{Control, Result};

/// A value counts as negative below minus this.
const TOLERANCE: f64 = 1e-12;
/// Entries below this are not pivoted on.
const NOISE: f64 = 1e-9;
/// Costs are moved by up to this, against ties.
const PERTURBATION: f64 = 1e-9;

/// A variable, or the slack of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Column {
    Variable(usize),
    Slack(usize),
}

/// The length of a step, as bits that sort as it does, and the column that could enter there.
type Breakpoint = Reverse<(u64, Column)>;

struct Simplex<'a> {
    program: &'a Groups,
    /// By group.
    keys: Vec<usize>,
    /// By group: the places of its basic variables, but for the key.
    companions: Vec<Vec<usize>>,
    /// By place: the other basic columns.
    basic: Vec<Column>,
    /// By row: what the keys would leave of its right-hand side, if they took their groups' whole sums.
    room: Vec<f64>,
    /// The rows whose slacks are not basic.
    tight: Vec<usize>,
    /// By row, by place: the inverse of the basic columns, each less its key's.
    inverse: Matrix,
    /// By row.
    prices: Vec<f64>,
    /// By variable: its cost, less the prices of its entries. A group's basic variables have the highest.
    profits: Vec<f64>,
}

/// How prices and profits change along a step.
struct Direction {
    prices: Vec<f64>,
    profits: Vec<f64>,
}

/// The basis at which the floats stop, or `None` if they find no way on.
pub(super) fn guess(
    program: &Groups,
    most_pivots: usize,
    control: &Control,
) -> Result<Option<Basis>> {
    let mut simplex = Simplex::new(program);
    for pivots in 0..most_pivots {
        control.report("pivots", pivots as u64, None)?;
        let Some((place, shortfall)) = simplex.leaving() else {
            return Ok(Some(simplex.basis()));
        };
        let direction = simplex.direction(place);
        let Some((step, entering)) = simplex.long_step(shortfall, &direction) else {
            break;
        };
        add_scaled(&mut simplex.prices, step, &direction.prices);
        vectorized(
            #[inline(always)]
            || add_scaled(&mut simplex.profits, step, &direction.profits),
        );
        simplex.pivot(place, entering);
    }
    Ok(None)
}

impl<'a> Simplex<'a> {
    fn new(program: &'a Groups) -> Simplex<'a> {
        let rows = program.rhs.len();
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut profits = program.costs.clone();
        for profit in &mut profits {
            *profit += PERTURBATION * random.random::<f64>();
        }

        let mut keys = Vec::new();
        let mut room = program.rhs.clone();
        for (members, sum) in program.members.iter().zip(&program.sums) {
            let by_profit = |a: &usize, b: &usize| profits[*a].total_cmp(&profits[*b]);
            let key = members.iter().copied().max_by(by_profit).unwrap_or(0);
            program.add_column(&mut room, -sum, key);
            keys.push(key);
        }

        let mut inverse = Matrix::zeros(rows, rows);
        for row in 0..rows {
            inverse.row_mut(row)[row] = 1.0;
        }
        Simplex {
            program,
            companions: vec![Vec::new(); keys.len()],
            keys,
            basic: (0..rows).map(Column::Slack).collect(),
            room,
            tight: Vec::new(),
            inverse,
            prices: vec![0.0; rows],
            profits,
        }
    }

    fn basis(&self) -> Basis {
        let rows = self.tight.iter().map(|&row| self.program.rows[row]);
        let variables = self.basic.iter().filter_map(|column| match *column {
            Column::Variable(variable) => Some(variable),
            Column::Slack(_) => None,
        });
        let equations = self.program.equations.iter().copied();
        let keys = self.keys.iter().copied();
        Basis {
            rows: rows.chain(equations).sorted_unstable().collect(),
            columns: variables.chain(keys).sorted_unstable().collect(),
        }
    }

    /// By place: the value, and the squared length of the edge.
    fn values_and_lengths(&self) -> [Vec<f64>; 2] {
        let mut values = vec![0.0; self.basic.len()];
        let mut lengths = values.clone();
        for (place, column) in self.basic.iter().enumerate() {
            if let Column::Slack(row) = *column {
                values[place] = self.room[row];
                lengths[place] = 1.0;
            }
        }
        vectorized(
            #[inline(always)]
            || {
                for &row in &self.tight {
                    let entries = self.inverse.row(row);
                    add_scaled(&mut values, self.room[row], entries);
                    for (length, entry) in lengths.iter_mut().zip(entries) {
                        *length += entry * entry;
                    }
                }
            },
        );
        [values, lengths]
    }

    /// The place whose value is most negative for the length of its edge, and by how much.
    fn leaving(&mut self) -> Option<(usize, f64)> {
        let [values, lengths] = self.values_and_lengths();
        let mut best = None;
        let mut steepness = 0.0;
        let mut consider = |place: usize, group: Option<usize>, value: f64, length: f64| {
            if value < -TOLERANCE && value * value > steepness * length {
                steepness = value * value / length;
                best = Some((place, group, -value));
            }
        };
        for place in 0..values.len() {
            consider(place, None, values[place], lengths[place]);
        }

        // A key has what its companions leave.
        for (group, places) in self.companions.iter().enumerate() {
            if let Some(&first) = places.first() {
                let total = |of: &[f64]| places.iter().map(|&place| of[place]).sum::<f64>();
                let value = self.program.sums[group] - total(&values);
                consider(first, Some(group), value, total(&lengths));
            }
        }

        let (place, group, shortfall) = best?;
        if let Some(group) = group {
            self.demote_key(group);
        }
        Some((place, shortfall))
    }

    fn change_key(&mut self, group: usize, key: usize) {
        let sum = self.program.sums[group];
        let old = std::mem::replace(&mut self.keys[group], key);
        self.program.add_column(&mut self.room, sum, old);
        self.program.add_column(&mut self.room, -sum, key);
    }

    /// Lets a group's key and its first companion change places.
    fn demote_key(&mut self, group: usize) {
        let places = &self.companions[group];
        for &row in &self.tight {
            let entries = self.inverse.row_mut(row);
            entries[places[0]] = -places.iter().map(|&place| entries[place]).sum::<f64>();
        }
        let demoted = Column::Variable(self.keys[group]);
        if let Column::Variable(key) = std::mem::replace(&mut self.basic[places[0]], demoted) {
            self.change_key(group, key);
        }
    }

    fn direction(&self, place: usize) -> Direction {
        let mut prices = vec![0.0; self.prices.len()];
        for &row in &self.tight {
            prices[row] = self.inverse.row(row)[place];
        }
        if let Column::Slack(row) = self.basic[place] {
            prices[row] = 1.0;
        }
        let profits = self.program.charges(&prices);
        Direction { prices, profits }
    }

    /// Where the next variable of a group catches up with its key.
    fn breakpoint(&self, group: usize, direction: &Direction) -> Option<Breakpoint> {
        let key = self.keys[group];
        let mut next = None;
        let mut pace = 0.0;
        for &variable in &self.program.members[group] {
            let rate = direction.profits[variable] - direction.profits[key];
            let lag = larger(self.profits[key] - self.profits[variable], TOLERANCE);
            if rate > larger(pace * lag, NOISE) {
                pace = rate / lag;
                next = Some(variable);
            }
        }
        Some(Reverse((pace.recip().to_bits(), Column::Variable(next?))))
    }

    /// Goes on while the leaving value is still negative. Returns the length of the step, and the column that enters.
    fn long_step(&mut self, mut shortfall: f64, direction: &Direction) -> Option<(f64, Column)> {
        let groups = 0..self.keys.len();
        let breakpoints = groups.filter_map(|group| self.breakpoint(group, direction));
        let mut ahead = BinaryHeap::from_iter(breakpoints);
        for &row in &self.tight {
            if direction.prices[row] < -NOISE {
                let step = larger(self.prices[row], TOLERANCE) / -direction.prices[row];
                ahead.push(Reverse((step.to_bits(), Column::Slack(row))));
            }
        }

        loop {
            let Reverse((step, column)) = ahead.pop()?;
            if let Column::Variable(variable) = column {
                let group = self.program.group_of[variable];
                let rate = direction.profits[variable] - direction.profits[self.keys[group]];
                shortfall -= rate * self.program.sums[group];

                // Only a key that is alone can hand over its group's sum.
                if shortfall > TOLERANCE && self.companions[group].is_empty() {
                    self.change_key(group, variable);
                    ahead.extend(self.breakpoint(group, direction));
                    continue;
                }
            }

            return Some((f64::from_bits(step), column));
        }
    }

    /// A column in terms of the basic ones.
    fn solved(&self, column: Column) -> Vec<f64> {
        let mut entries = vec![0.0; self.room.len()];
        match column {
            Column::Slack(row) => entries[row] = 1.0,
            Column::Variable(variable) => {
                let key = self.keys[self.program.group_of[variable]];
                self.program.add_column(&mut entries, 1.0, variable);
                self.program.add_column(&mut entries, -1.0, key);
            }
        }
        let mut solved = vec![0.0; entries.len()];
        for (row, &entry) in entries.iter().enumerate() {
            if entry != 0.0 {
                add_scaled(&mut solved, entry, self.inverse.row(row));
            }
        }
        solved
    }

    fn pivot(&mut self, place: usize, entering: Column) {
        let solved = self.solved(entering);
        match std::mem::replace(&mut self.basic[place], entering) {
            Column::Slack(row) => self.tight.push(row),
            Column::Variable(variable) => {
                self.companions[self.program.group_of[variable]].retain(|&own| own != place);
            }
        }
        vectorized(
            #[inline(always)]
            || {
                for &row in &self.tight {
                    let entries = self.inverse.row_mut(row);
                    let factor = entries[place] / solved[place];
                    add_scaled(entries, -factor, &solved);
                    entries[place] = factor;
                }
            },
        );
        match entering {
            Column::Slack(row) => {
                self.tight.retain(|&own| own != row);
                self.prices[row] = 0.0;
                self.inverse.row_mut(row).fill(0.0);
                self.inverse.row_mut(row)[place] = 1.0;
            }
            Column::Variable(variable) => {
                self.companions[self.program.group_of[variable]].push(place);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rational;
    use crate::lp::certificate::Solutions;
    use crate::lp::standard::Standard;
    use crate::lp::{Program, Relation};

    /// Other methods take over from a wrong guess, so only this test would notice one.
    #[test]
    fn the_guess_is_optimal() {
        let control = &Control::default();
        for seed in 0..200 {
            let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
            let highest = [1, 5, 1000][seed as usize % 3];
            let mut program = Program::new();
            let mut firsts = Vec::new();
            for _ in 0..random.random_range(8..30) {
                let members = program.variables(random.random_range(1..6));
                firsts.push(members.start);
                let sum = Rational::new(random.random_range(0..5), 7);
                program.constrain(
                    members.map(|own| (own, Rational::ONE)),
                    Relation::Equal,
                    sum,
                );
            }

            // The first variable of each group is in no other row, so that there is a solution.
            let count = program.free.len();
            let mut draw =
                |own: usize| (own, Rational::from(random.random_range(-highest..=highest)));
            for _ in 0..8 {
                let others = (0..count).filter(|own| !firsts.contains(own));
                program.constrain(others.map(&mut draw), Relation::AtMost, Rational::ZERO);
            }
            let objective = Vec::from_iter((0..count).map(draw).filter(|term| !term.1.is_zero()));
            let program = &Standard::new(&program, &objective, control).unwrap();

            let basis = guess(&Groups::new(program).unwrap(), 1000, control);
            let basis = &basis.unwrap().unwrap();
            let solutions = Solutions::at(program, basis, basis, control).unwrap();
            assert!(
                solutions.proved(program, control).unwrap().is_some(),
                "seed {seed}"
            );
        }
    }
}
