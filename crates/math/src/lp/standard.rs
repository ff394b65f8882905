//! The form in which every method sees a program: integers, maximised, with rows that say `≤` or `=`.

use super::{Program, Relation};
use crate::linear::{Scaled, sum_of_products};
use crate::pivot::Bound;
use crate::{Control, Integer, Rational, Result};

pub(super) struct Standard {
    /// By variable, whether it may be negative.
    pub free: Vec<bool>,
    pub rows: Vec<Row>,
    pub objective: Row,
    /// Whether this program only measures how far another is from being feasible.
    pub is_loosened: bool,
}

pub(super) struct Row {
    pub variables: Vec<usize>,
    pub coefficients: Vec<Integer>,
    pub rhs: Integer,
    pub equation: bool,
    /// What the constraint as it was stated has been multiplied by.
    pub scale: Integer,
}

impl Row {
    fn new(terms: &[(usize, Rational)], relation: Relation, rhs: &Rational) -> Row {
        let coefficients = terms.iter().map(|(_, coefficient)| coefficient);
        let whole = Scaled::new(coefficients.chain([rhs]));
        let mut numerators = whole.numerators;
        let mut scale = whole.denominator;
        if relation == Relation::AtLeast {
            for value in numerators.iter_mut().chain([&mut scale]) {
                *value = -&*value;
            }
        }
        Row {
            variables: terms.iter().map(|&(variable, _)| variable).collect(),
            rhs: numerators.pop().unwrap_or_default(),
            coefficients: numerators,
            equation: relation == Relation::Equal,
            scale,
        }
    }

    pub fn terms(&self) -> impl Iterator<Item = (usize, &Integer)> + Clone {
        self.variables.iter().copied().zip(&self.coefficients)
    }

    /// The left-hand side at these values of the variables.
    pub fn at(&self, values: &[Integer]) -> Integer {
        sum_of_products(
            self.terms()
                .map(|(variable, entry)| (entry, &values[variable])),
        )
    }

    /// The row times `sign`, as an inequality that the variable `violation` loosens in units of its largest coefficient.
    fn loosened(&self, sign: i8, violation: usize) -> Row {
        let sizes = self
            .coefficients
            .iter()
            .map(|entry| entry.max(&-entry).clone());
        let largest = sizes.fold(Integer::ONE, Integer::max);
        let signed = self.coefficients.iter().map(|entry| entry * sign);
        Row {
            variables: [&self.variables[..], &[violation]].concat(),
            coefficients: signed.chain([-largest]).collect(),
            rhs: &self.rhs * sign,
            equation: false,
            scale: Integer::ONE,
        }
    }
}

impl Standard {
    pub fn new(
        program: &Program,
        objective: &[(usize, Rational)],
        control: &Control,
    ) -> Result<Standard> {
        let mut rows = Vec::with_capacity(program.constraints.len());
        for row in &program.constraints {
            control.check()?;
            rows.push(Row::new(&row.terms, row.relation, &row.rhs));
        }
        Ok(Standard {
            free: program.free.clone(),
            rows,
            objective: Row::new(objective, Relation::Equal, &Rational::ZERO),
            is_loosened: false,
        })
    }

    pub fn terms(&self) -> usize {
        self.rows.iter().map(|row| row.variables.len()).sum()
    }

    /// The bounds of the variables, and then of a slack for each row.
    pub fn bounds(&self) -> Vec<Bound> {
        let mut bounds = vec![Bound::NonNegative; self.free.len() + self.rows.len()];
        let (variables, slacks) = bounds.split_at_mut(self.free.len());
        for (bound, &is_free) in variables.iter_mut().zip(&self.free) {
            if is_free {
                *bound = Bound::Free;
            }
        }
        for (bound, row) in slacks.iter_mut().zip(&self.rows) {
            if row.equation {
                *bound = Bound::Zero;
            }
        }
        bounds
    }

    /// The program that minimises one more variable, by which every row may be violated.
    pub fn loosened(&self) -> Standard {
        let violation = self.free.len();
        let mut rows = Vec::with_capacity(self.rows.len());
        for row in &self.rows {
            rows.push(row.loosened(1, violation));
            if row.equation {
                rows.push(row.loosened(-1, violation));
            }
        }
        let objective = [(violation, -Rational::ONE)];
        Standard {
            free: [&self.free[..], &[false]].concat(),
            rows,
            objective: Row::new(&objective, Relation::Equal, &Rational::ZERO),
            is_loosened: true,
        }
    }
}
