//! The form in which every method sees a program: integers, maximised, with rows that say `≤` or `=`.

use super::{Program, Relation};
use crate::math::linear::Scaled;
use crate::math::{Integer, Rational};

pub(super) struct Standard<'a> {
    pub free: &'a [bool],
    pub rows: Vec<Row>,
    pub objective: Row,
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
        let Scaled { mut numerators, denominator: mut scale } =
            Scaled::new(terms.iter().map(|(_, coefficient)| coefficient).chain([rhs]));
        if relation == Relation::AtLeast {
            numerators.iter_mut().chain([&mut scale]).for_each(|value| *value = -&*value);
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
}

impl<'a> Standard<'a> {
    pub fn new(program: &'a Program, objective: &[(usize, Rational)]) -> Standard<'a> {
        Standard {
            free: &program.free,
            rows: program.constraints.iter().map(|row| Row::new(&row.terms, row.relation, &row.rhs)).collect(),
            objective: Row::new(objective, Relation::Equal, &Rational::ZERO),
        }
    }
}
