//! A face in integers, which knows every label that is zero on all of it.
//!
//! The dual simplex method seeks a point at which each other label is at least an infinitesimal. A row that cannot
//! reach it, but can reach zero, shows that its label and those of its columns are always zero.

use super::face::Ground;
use super::polytope::strategy;
use selten_math::linear::dot;
use selten_math::pivot::{Ring, Tableau};
use selten_math::polytope::{Bits, Polyhedron};
use selten_math::{Control, Integer, Rational, Result};

/// How many dual pivots may choose their row greedily before Bland's rule makes sure of an end.
const PATIENCE: usize = 40;

/// Row 0 holds positive reduced costs, which keep the dual pivots from cycling.
#[derive(Clone)]
pub(super) struct ExactFace {
    tableau: Tableau<Integer>,
    /// The actions that had not been fixed when the tableau was made. They are its first variables.
    actions: std::sync::Arc<[usize]>,
}

pub(super) struct Vertex {
    pub strategy: Vec<Rational>,
    /// The labels that are zero here, but not on the whole face.
    pub zero: Bits,
}

impl ExactFace {
    /// The face on which the `zero` labels are zero, if it is not empty. Adds the labels that they imply.
    pub fn new(ground: &Ground, zero: &mut Bits, control: &Control) -> Result<Option<ExactFace>> {
        let polytope = &ground.polytope;
        let actions: Vec<usize> = (0..polytope.own)
            .filter(|&action| !zero.contains(polytope.label(action)))
            .collect();
        let costs = actions
            .iter()
            .map(|_| Integer::ONE)
            .chain([Integer::ZERO])
            .collect();
        let row = |reply: usize| {
            let entries = actions
                .iter()
                .map(|&action| ground.line(action).entries[reply].clone());
            control
                .check()
                .map(|()| entries.chain([Integer::ONE]).collect())
        };
        let rows = [Ok(costs)]
            .into_iter()
            .chain((0..polytope.other).map(row))
            .collect::<Result<_>>()?;
        let mut face = ExactFace {
            tableau: Tableau::new(rows, actions.len()),
            actions: actions.into(),
        };
        Ok(face
            .fix(ground, &zero.clone(), zero, control)?
            .then_some(face))
    }

    fn label(&self, ground: &Ground, variable: usize) -> usize {
        let slack = || variable - self.actions.len() - 1 + ground.polytope.own;
        ground
            .polytope
            .label(self.actions.get(variable).copied().unwrap_or_else(slack))
    }

    fn row_label(&self, ground: &Ground, row: usize) -> usize {
        self.label(ground, self.tableau.basic()[row])
    }

    fn column_label(&self, ground: &Ground, column: usize) -> usize {
        self.label(ground, self.tableau.nonbasic()[column])
    }

    pub fn fix(
        &mut self,
        ground: &Ground,
        labels: &Bits,
        zero: &mut Bits,
        control: &Control,
    ) -> Result<bool> {
        for column in (0..self.tableau.columns()).rev() {
            if labels.contains(self.column_label(ground, column)) {
                self.tableau.remove_column(column);
            }
        }
        for row in (1..self.tableau.rows()).rev() {
            if labels.contains(self.row_label(ground, row)) {
                let sign = Ring::signum(self.tableau.rhs(row));
                let either = || {
                    self.entering(row, false)
                        .or_else(|| self.entering(row, true))
                };
                match if sign.is_eq() {
                    either()
                } else {
                    self.entering(row, sign.is_gt())
                } {
                    Some(column) => {
                        self.tableau.eliminate(row, column, control)?;
                    }
                    None if sign.is_eq() => self.tableau.remove_row(row),
                    None => return Ok(false),
                }
            }
        }
        let mut pivots = 0;
        while let Some(row) = self.violated(pivots < PATIENCE) {
            if let Some(column) = self.entering(row, false) {
                self.tableau.pivot(row, column, control)?;
                pivots += 1;
                continue;
            }
            if !self.tableau.rhs(row).is_zero() {
                return Ok(false);
            }
            for column in (0..self.tableau.columns()).rev() {
                if !self.tableau.entry(row, column).is_zero() {
                    zero.insert(self.column_label(ground, column));
                    self.tableau.remove_column(column);
                }
            }
            zero.insert(self.row_label(ground, row));
            self.tableau.remove_row(row);
        }
        Ok(true)
    }

    /// A row whose label falls short of the infinitesimal when those of all columns equal it.
    fn violated(&self, greedy: bool) -> Option<usize> {
        let tableau = &self.tableau;
        let short = (1..tableau.rows()).filter(|&row| match Ring::signum(tableau.rhs(row)) {
            std::cmp::Ordering::Equal => {
                tableau.entries(row).iter().sum::<Integer>() + tableau.denominator(row)
                    > Integer::ZERO
            }
            sign => sign.is_lt(),
        });
        if greedy {
            tableau.lowest_row(short)
        } else {
            tableau.least_index_row(short)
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

    pub fn take_positive(&mut self, ground: &Ground, covered: &Bits) -> Bits {
        let mut positive = Bits::default();
        for row in (1..self.tableau.rows()).rev() {
            if self.tableau.rhs(row).is_zero()
                || self
                    .tableau
                    .entries(row)
                    .iter()
                    .any(|entry| *entry > Integer::ZERO)
            {
                continue;
            }
            let label = self.row_label(ground, row);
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

    pub fn sample(&self, ground: &Ground, values: &mut [f64]) {
        for row in 1..self.tableau.rows() {
            let value = self.tableau.rhs(row).to_f64().value()
                / self.tableau.denominator(row).to_f64().value();
            let scale = self
                .actions
                .get(self.tableau.basic()[row])
                .map_or(1.0, |&action| ground.line(action).top);
            values[self.row_label(ground, row)] = value * scale;
        }
    }

    pub fn vertices(&self, ground: &Ground, control: &Control) -> Result<Vec<Vertex>> {
        let tableau = &self.tableau;
        let rational = |entries: &[Integer]| {
            entries
                .iter()
                .cloned()
                .map(Rational::from)
                .collect::<Vec<_>>()
        };
        let mut points = vec![(Vec::new(), Bits::default())];
        if tableau.columns() > 0 {
            let mut polyhedron = Polyhedron::new(tableau.columns());
            let mut labels = Vec::new();
            for column in 0..tableau.columns() {
                polyhedron.non_negative(column);
                labels.push(self.column_label(ground, column));
            }
            for row in 1..tableau.rows() {
                polyhedron.at_most(
                    &rational(tableau.entries(row)),
                    &tableau.rhs(row).clone().into(),
                );
                labels.push(self.row_label(ground, row));
            }
            let corners = polyhedron.vertices(control)?.into_iter();
            points = corners
                .map(|corner| {
                    (
                        corner.point,
                        corner.tight.iter().map(|index| labels[index]).collect(),
                    )
                })
                .collect();
        }
        let mut vertices = Vec::new();
        for (point, zero) in points {
            control.check()?;
            let weight =
                |variable: usize| match (tableau.row_of(variable), tableau.column_of(variable)) {
                    (Some(row), _) => {
                        let rest = Rational::from(tableau.rhs(row).clone())
                            - dot(&rational(tableau.entries(row)), &point);
                        rest * Rational::new(
                            tableau.determinant().clone(),
                            tableau.denominator(row).clone(),
                        )
                    }
                    (_, Some(column)) => {
                        &point[column] * Rational::from(tableau.determinant().clone())
                    }
                    _ => Rational::ZERO,
                };
            let weights = self
                .actions
                .iter()
                .enumerate()
                .map(|(variable, &action)| (action, weight(variable)));
            let used: Vec<_> = weights.filter(|(_, weight)| !weight.is_zero()).collect();
            if !used.is_empty() {
                let used = used
                    .into_iter()
                    .map(|(action, weight)| (action, weight * &ground.line(action).scale));
                vertices.push(Vertex {
                    strategy: strategy(ground.polytope.own, used),
                    zero,
                });
            }
        }
        Ok(vertices)
    }
}
