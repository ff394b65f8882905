//! The form in which every method sees a program: integers, maximised, with rows that say `≤` or `=`.

use super::program::Constraint;
use super::{Program, Relation};
use crate::linear::Scaled;
use crate::pivot::Bound;
use crate::{Control, Integer, Rational, Result};

pub(super) struct Standard {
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
        let Scaled {
            mut numerators,
            denominator: mut scale,
        } = Scaled::new(
            terms
                .iter()
                .map(|(_, coefficient)| coefficient)
                .chain([rhs]),
        );
        if relation == Relation::AtLeast {
            numerators
                .iter_mut()
                .chain([&mut scale])
                .for_each(|value| *value = -&*value);
        }
        Row {
            variables: terms.iter().map(|&(variable, _)| variable).collect(),
            rhs: numerators.pop().unwrap_or_default(),
            coefficients: numerators,
            equation: relation == Relation::Equal,
            scale,
        }
    }

    /// The largest size of a coefficient, or 1 if there is none.
    pub fn largest(&self) -> Integer {
        self.coefficients
            .iter()
            .map(|entry| entry.max(&-entry).clone())
            .fold(Integer::ONE, Integer::max)
    }

    pub fn terms(&self) -> impl Iterator<Item = (usize, &Integer)> + Clone {
        self.variables.iter().copied().zip(&self.coefficients)
    }
}

impl Standard {
    pub fn new(
        program: &Program,
        objective: &[(usize, Rational)],
        control: &Control,
    ) -> Result<Standard> {
        let row = |row: &Constraint| {
            control
                .check()
                .map(|()| Row::new(&row.terms, row.relation, &row.rhs))
        };
        Ok(Standard {
            free: program.free.clone(),
            rows: program.constraints.iter().map(row).collect::<Result<_>>()?,
            objective: Row::new(objective, Relation::Equal, &Rational::ZERO),
            is_loosened: false,
        })
    }

    pub fn terms(&self) -> usize {
        self.rows.iter().map(|row| row.variables.len()).sum()
    }

    /// The bounds of the variables, and then of a slack for each row.
    pub fn bounds(&self) -> Vec<Bound> {
        let variables = self.free.iter().map(|&free| {
            if free {
                Bound::Free
            } else {
                Bound::NonNegative
            }
        });
        variables
            .chain(self.rows.iter().map(|row| {
                if row.equation {
                    Bound::Zero
                } else {
                    Bound::NonNegative
                }
            }))
            .collect()
    }
}
