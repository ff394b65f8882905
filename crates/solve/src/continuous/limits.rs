//! How a formula behaves as one of its variables comes near to a value, or grows without end.

use std::cmp::Ordering;

use super::solver::Solver;
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::{Rational, Result};

impl Solver<'_> {
    /// As the variable goes to an end, or without one to infinity. Nothing if the function has no bound there.
    pub(super) fn limit(
        &mut self,
        function: &Formula,
        variable: usize,
        end: Option<&Formula>,
    ) -> Result<Option<Formula>> {
        if function.denominator().degree_in(variable) == 0
            && let Some(end) = end
        {
            return function.substitute(variable, end).map(Some);
        }
        let (top_order, top) = self.leading_term(function.numerator(), variable, end)?;
        let (bottom_order, bottom) = self.leading_term(function.denominator(), variable, end)?;
        Ok(match top_order.cmp(&bottom_order) {
            Ordering::Less => Some(Rational::ZERO.into()),
            Ordering::Equal => Some(top.checked_div(&bottom)?),
            Ordering::Greater => None,
        })
    }

    /// The order of growth of a polynomial towards an end or infinity, and a coefficient that suits it.
    fn leading_term(
        &mut self,
        polynomial: &Multivariate,
        variable: usize,
        end: Option<&Formula>,
    ) -> Result<(isize, Formula)> {
        let mut derivative = polynomial.clone();
        let coefficients = polynomial.coefficients_in(variable);
        for (step, (power, coefficient)) in coefficients.into_iter().enumerate().rev().enumerate() {
            let (order, term) = match end {
                Some(end) => (
                    -(step as isize),
                    Formula::from(derivative.clone()).substitute(variable, end)?,
                ),
                None => (power as isize, coefficient.into()),
            };
            if self.scope.sign(&term)?.is_ne() {
                return Ok((order, term));
            }
            derivative = derivative.derivative(variable);
        }
        Ok((isize::MIN, Rational::ZERO.into()))
    }

    /// The sign just to one side of a value: that of the first term of the Taylor series.
    pub(super) fn sign_beside(
        &mut self,
        formula: &Formula,
        variable: usize,
        value: &Formula,
        side: Ordering,
    ) -> Result<Ordering> {
        formula.sign_by(|polynomial| {
            let mut term = polynomial.clone();
            while !term.is_zero() {
                let there = Formula::from(term.clone()).substitute(variable, value)?;
                let sign = self.scope.sign(&there)?;
                if sign.is_ne() {
                    return Ok(sign);
                }
                term = term
                    .derivative(variable)
                    .scaled(&Rational::from(side as i64));
            }
            Ok(Ordering::Equal)
        })
    }
}
