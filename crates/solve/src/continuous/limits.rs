//! How a formula behaves as one of its variables comes near to a value, at the trial values of the others.

use std::cmp::Ordering;

use super::scope::too_curved;
use super::solver::Solver;
use super::stretches::Ends;
use selten_math::Result;
use selten_math::elementary::Limit;
use selten_math::polynomial::Formula;

impl Solver<'_> {
    /// At the two ends of a stretch on which a function goes in one direction.
    ///
    /// Nothing where it has no bound. At the end towards which it falls, nothing too if the limit is not known.
    pub(super) fn limits(
        &mut self,
        function: &Formula,
        variable: usize,
        ends: &Ends,
        direction: Ordering,
    ) -> Result<[Option<Formula>; 2]> {
        let mut limits = [None, None];
        let ways = [
            (Some(&ends.low), Ordering::Greater),
            (ends.high.as_ref(), Ordering::Less),
        ];
        for (limit, (end, side)) in limits.iter_mut().zip(ways) {
            match function.limit(variable, end, side, &mut |own| self.scope.sign(own))? {
                Limit::Finite(value) => *limit = Some(value),
                Limit::Unknown if direction != side => return Err(too_curved()),
                Limit::Unknown | Limit::Infinite(_) => {}
            }
        }
        Ok(limits)
    }

    /// The sign of a function's slope. It is zero too where a root is infinitely steep, which a guard then marks.
    pub(super) fn direction(&mut self, function: &Formula, variable: usize) -> Result<Ordering> {
        let slope = function.derivative(variable);
        let [_, below] = slope.parts();
        if !slope.is_rational() && self.scope.sign(&below)?.is_eq() {
            return Ok(Ordering::Equal);
        }
        self.scope.sign(&slope)
    }

    /// The sign just to one side of a value.
    pub(super) fn sign_beside(
        &mut self,
        formula: &Formula,
        variable: usize,
        value: &Formula,
        side: Ordering,
    ) -> Result<Ordering> {
        let sign = formula.sign_beside(variable, value, side, &mut |own| self.scope.sign(own))?;
        sign.ok_or_else(too_curved)
    }
}
