//! A face in integers, which knows every label that is zero on all of it.
//!
//! The dual simplex method seeks a point at which each other label is at least an infinitesimal. A row that cannot
//! reach it, but can reach zero, shows that its label and those of its columns are always zero.

use std::cmp::Ordering;
use std::sync::Arc;

use super::face::Constraints;
use super::polytope::strategy;
use selten_math::linear::dot;
use selten_math::pivot::{Ring, Tableau};
use selten_math::polytope::{Bits, Corner, Polyhedron};
use selten_math::{Control, Integer, Rational, Result};

/// How many dual pivots may choose their row greedily before Bland's rule makes sure of an end.
const MAX_GREEDY_PIVOTS: usize = 40;

/// Row 0 holds positive reduced costs, which keep the dual pivots from cycling.
#[derive(Clone)]
pub(super) struct ExactFace {
    tableau: Tableau<Integer>,
    /// The actions that had not been fixed when the tableau was made. They are its first variables.
    actions: Arc<[usize]>,
}

pub(super) struct Vertex {
    pub strategy: Vec<Rational>,
    /// The labels that are zero here, but not on the whole face.
    pub zero: Bits,
}

impl ExactFace {
    /// The face on which the `zero` labels are zero, if it is not empty. Adds the labels that they imply.
    pub fn new(
        constraints: &Constraints,
        zero: &mut Bits,
        control: &Control,
    ) -> Result<Option<ExactFace>> {
        let polytope = &constraints.polytope;
        let actions: Vec<usize> = (0..polytope.own)
            .filter(|&action| !zero.contains(polytope.label(action)))
            .collect();
        let mut costs = vec![Integer::ONE; actions.len() + 1];
        costs[actions.len()] = Integer::ZERO;
        let mut rows = vec![costs];
        for reply in 0..polytope.other {
            control.check()?;
            let entries = actions
                .iter()
                .map(|&action| constraints.line(action).entries[reply].clone());
            rows.push(entries.chain([Integer::ONE]).collect());
        }

        let mut face = ExactFace {
            tableau: Tableau::new(rows, actions.len()),
            actions: actions.into(),
        };
        let is_inhabited = face.fix(constraints, &zero.clone(), zero, control)?;
        Ok(is_inhabited.then_some(face))
    }

    fn label(&self, constraints: &Constraints, variable: usize) -> usize {
        // The slack of the costs lies between the actions and the other slacks.
        let in_polytope = match self.actions.get(variable) {
            Some(&action) => action,
            None => variable - self.actions.len() - 1 + constraints.polytope.own,
        };
        constraints.polytope.label(in_polytope)
    }

    fn row_label(&self, constraints: &Constraints, row: usize) -> usize {
        self.label(constraints, self.tableau.basic()[row])
    }

    fn column_label(&self, constraints: &Constraints, column: usize) -> usize {
        self.label(constraints, self.tableau.nonbasic()[column])
    }

    /// Keeps the part where the `labels` are zero, and adds what that implies to `zero`. False if nothing is left.
    pub fn fix(
        &mut self,
        constraints: &Constraints,
        labels: &Bits,
        zero: &mut Bits,
        control: &Control,
    ) -> Result<bool> {
        for column in (0..self.tableau.columns()).rev() {
            if labels.contains(self.column_label(constraints, column)) {
                self.tableau.remove_column(column);
            }
        }
        for row in (1..self.tableau.rows()).rev() {
            if labels.contains(self.row_label(constraints, row)) && !self.fix_row(row, control)? {
                return Ok(false);
            }
        }
        self.reach_interior(constraints, zero, control)
    }

    /// Makes a basic variable zero for good. False if it cannot be.
    fn fix_row(&mut self, row: usize, control: &Control) -> Result<bool> {
        let sign = Ring::signum(self.tableau.rhs(row));
        let mut column = self.entering(row, sign.is_gt());
        if column.is_none() && sign.is_eq() {
            column = self.entering(row, true);
        }
        match column {
            Some(column) => self.tableau.eliminate(row, column, control)?,
            None if sign.is_eq() => self.tableau.remove_row(row),
            None => return Ok(false),
        }
        Ok(true)
    }

    /// Pivots until every label that is left can be positive, and adds the others to `zero`. False if the face is empty.
    fn reach_interior(
        &mut self,
        constraints: &Constraints,
        zero: &mut Bits,
        control: &Control,
    ) -> Result<bool> {
        let mut pivots = 0;
        while let Some(row) = self.violated(pivots < MAX_GREEDY_PIVOTS) {
            if let Some(column) = self.entering(row, false) {
                self.tableau.pivot(row, column, control)?;
                pivots += 1;
                continue;
            }
            // No column raises the row's label, so it is at its greatest.
            if !self.tableau.rhs(row).is_zero() {
                return Ok(false);
            }

            // That is zero, and so is every label that would lower it.
            for column in (0..self.tableau.columns()).rev() {
                if !self.tableau.entry(row, column).is_zero() {
                    zero.insert(self.column_label(constraints, column));
                    self.tableau.remove_column(column);
                }
            }
            zero.insert(self.row_label(constraints, row));
            self.tableau.remove_row(row);
        }
        Ok(true)
    }

    /// A row whose label falls short of the infinitesimal when those of all columns equal it.
    fn violated(&self, greedy: bool) -> Option<usize> {
        let tableau = &self.tableau;
        let short = (1..tableau.rows()).filter(|&row| self.falls_short(row));
        if greedy {
            tableau.lowest_row(short)
        } else {
            tableau.least_index_row(short)
        }
    }

    fn falls_short(&self, row: usize) -> bool {
        match Ring::signum(self.tableau.rhs(row)) {
            Ordering::Equal => {
                let fall: Integer = self.tableau.entries(row).iter().sum();
                fall + self.tableau.denominator(row) > Integer::ZERO
            }
            sign => sign.is_lt(),
        }
    }

    /// The dual ratio test, among the row's positive or negative entries.
    fn entering(&self, row: usize, positive: bool) -> Option<usize> {
        let rates = self.tableau.entries(row);
        let usable = (0..rates.len()).filter(|&column| {
            !rates[column].is_zero() && (rates[column] > Integer::ZERO) == positive
        });
        self.tableau.dual_ratio_test(0, row, usable)
    }

    pub fn take_positive(&mut self, constraints: &Constraints, covered: &Bits) -> Bits {
        let mut positive = Bits::default();
        for row in (1..self.tableau.rows()).rev() {
            // A positive label that no column lowers stays positive.
            let entries = self.tableau.entries(row);
            if self.tableau.rhs(row).is_zero() || entries.iter().any(|entry| *entry > Integer::ZERO)
            {
                continue;
            }
            let label = self.row_label(constraints, row);
            if !covered.contains(label) {
                positive.insert(label);
            }
            // An action's row is still needed for its probability.
            if self.tableau.basic()[row] >= self.actions.len() {
                self.tableau.remove_row(row);
            }
        }
        positive
    }

    pub fn sample(&self, constraints: &Constraints, values: &mut [f64]) {
        for row in 1..self.tableau.rows() {
            let value = self.tableau.rhs(row).to_f64().value()
                / self.tableau.denominator(row).to_f64().value();
            let scale = self
                .actions
                .get(self.tableau.basic()[row])
                .map_or(1.0, |&action| constraints.line(action).top);
            values[self.row_label(constraints, row)] = value * scale;
        }
    }

    pub fn vertices(&self, constraints: &Constraints, control: &Control) -> Result<Vec<Vertex>> {
        let mut vertices = Vec::new();
        for Corner { point, tight } in self.corners(constraints, control)? {
            control.check()?;
            let mut used = Vec::new();
            for (variable, &action) in self.actions.iter().enumerate() {
                let weight = self.scaled_value(variable, &point);
                if !weight.is_zero() {
                    used.push((action, weight * &constraints.line(action).scale));
                }
            }

            // The origin is no strategy.
            if !used.is_empty() {
                vertices.push(Vertex {
                    strategy: strategy(constraints.polytope.own, used),
                    zero: tight,
                });
            }
        }
        Ok(vertices)
    }

    /// The face's vertices in the variables of the columns, each with the labels that are zero there.
    fn corners(&self, constraints: &Constraints, control: &Control) -> Result<Vec<Corner>> {
        let tableau = &self.tableau;
        if tableau.columns() == 0 {
            return Ok(vec![Corner {
                point: Vec::new(),
                tight: Bits::default(),
            }]);
        }
        let mut polyhedron = Polyhedron::new(tableau.columns());
        let mut labels = Vec::new();
        for column in 0..tableau.columns() {
            polyhedron.non_negative(column);
            labels.push(self.column_label(constraints, column));
        }
        for row in 1..tableau.rows() {
            polyhedron.at_most(
                &rationals(tableau.entries(row)),
                &tableau.rhs(row).clone().into(),
            );
            labels.push(self.row_label(constraints, row));
        }

        let mut corners = polyhedron.vertices(control)?;
        for corner in &mut corners {
            corner.tight = corner.tight.iter().map(|index| labels[index]).collect();
        }
        Ok(corners)
    }

    /// A variable's value where those of the columns are `point`, times the determinant, which keeps it short.
    fn scaled_value(&self, variable: usize, point: &[Rational]) -> Rational {
        let tableau = &self.tableau;
        let determinant = tableau.determinant();
        if let Some(row) = tableau.row_of(variable) {
            let used = dot(&rationals(tableau.entries(row)), point);
            let rest = Rational::from(tableau.rhs(row).clone()) - used;
            rest * Rational::new(determinant.clone(), tableau.denominator(row).clone())
        } else if let Some(column) = tableau.column_of(variable) {
            &point[column] * Rational::from(determinant.clone())
        } else {
            Rational::ZERO
        }
    }
}

fn rationals(entries: &[Integer]) -> Vec<Rational> {
    entries.iter().cloned().map(Rational::from).collect()
}
