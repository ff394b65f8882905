//! The peaks of a face whose equations cannot be solved for a variable. An inequality binds there, or else the gradients
//! of the objective and the equations are dependent (John, "Extremum problems with inequalities", 1948).

use itertools::Itertools;

use super::face::{Division, Face};
use selten_math::polynomial::Multivariate;
use selten_math::systems::System;
use selten_math::{Control, Rational, Real, Result};

/// The most variables, and the highest product of degrees, that are left to algebra.
const MAX_VARIABLES: usize = 4;
const MAX_ROOTS: usize = 200;
/// How far a variable without a top is followed.
const FAR: i64 = 1_000_000;

impl Face {
    pub(super) fn by_algebra(&self, level: Option<&Real>, control: &Control) -> Result<Division> {
        let size = self.free.len();
        let mut division = Division::from(Vec::new());

        // The ranges become the unit cube.
        let mut chart = vec![Multivariate::ZERO; self.values.len()];
        let ranges = self.ranges();
        for (share, &variable) in self.free.iter().enumerate() {
            let low = ranges[variable].low.clone();
            let high = match ranges[variable].high.clone() {
                None => self.top_above(variable, level, control)?,
                known => known,
            };
            division.is_whole &= low.is_some() && high.is_some();
            let low = low.unwrap_or(Rational::from(-FAR));
            let width = high.map_or(Rational::from(FAR), |high| high - &low);
            if !width.is_positive() {
                let pinned = Multivariate::variable(variable) - Multivariate::constant(low);
                return Ok(vec![self.with_zero(pinned)].into());
            }
            chart[variable] =
                Multivariate::variable(share).scaled(&width) + Multivariate::constant(low);
        }

        // With as many equations as variables, the inequalities need not be told apart.
        let mut inside = self.clone();
        if self.zero.len() < size {
            (division.parts, inside) = self.by_binding(&Vec::from_iter(0..self.nonnegative.len()));
        }
        if size > MAX_VARIABLES {
            division.is_whole = false;
            return Ok(division);
        }
        let critical = System {
            variables: size,
            zero: [self.zero.clone(), self.minors()].concat(),
            nonnegative: inside.nonnegative,
            positive: inside.positive,
        };
        let degrees = critical.zero.iter().take(size).map(Multivariate::degree);
        if degrees.fold(1, usize::saturating_mul) > MAX_ROOTS {
            division.is_whole = false;
            return Ok(division);
        }

        let mut critical = critical.map(size, &|side| side.compose(&chart));
        for share in (0..size).map(Multivariate::variable) {
            critical
                .nonnegative
                .extend([Multivariate::one() - &share, share]);
        }
        let solutions = critical.solve(control)?;
        division.took_algebra = true;
        let values = Vec::from_iter(self.values.iter().map(|own| own.compose(&chart)));
        division.points = solutions.samples().map(|own| own.image(&values)).collect();
        division.is_whole &= !solutions.undecided && solutions.continua.is_empty();
        Ok(division)
    }

    /// The largest minors of the gradients, unless there are more gradients than variables.
    fn minors(&self) -> Vec<Multivariate> {
        let rows = Vec::from_iter(self.zero.iter().chain([&self.objective]));
        let columns = self.free.iter().copied().combinations(rows.len());
        let minors = columns.map(|variables| jacobian(&rows, &variables));
        minors.filter(|minor| !minor.is_zero()).collect()
    }
}

/// The determinant of the derivatives, by its first row.
fn jacobian(rows: &[&Multivariate], variables: &[usize]) -> Multivariate {
    let Some((first, others)) = rows.split_first() else {
        return Multivariate::one();
    };
    let mut sum = Multivariate::ZERO;
    for (place, &variable) in variables.iter().enumerate() {
        let rest = [&variables[..place], &variables[place + 1..]].concat();
        let term = first.derivative(variable) * jacobian(others, &rest);
        sum = if place % 2 == 0 {
            sum + term
        } else {
            sum - term
        };
    }
    sum
}
