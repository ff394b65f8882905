//! The continuous moves of one state, whose leaves may lead on to other states.

use std::sync::Arc;

use super::knowledge::Knowledge;
use super::{Unfolder, View, unfold_from};
use crate::bail;
use crate::diagnostic::SourceResult;
use crate::runtime::rules::{Audience, Interpreter, Play, StateFamily};
use crate::runtime::value::{Map, Value};
use selten_game::continuous::variable;
use selten_math::polynomial::Multivariate;
use selten_math::systems::is_ever_positive;

pub fn unfold_state(
    interpreter: &Interpreter,
    family: &StateFamily,
    member: usize,
) -> SourceResult<View> {
    let mut play = Play::default();
    interpreter.enter(&mut play, family, member);
    let mut knowledge = Knowledge::new(interpreter.players().len());
    knowledge.reveal(&family.state(member).to_label()?, &Audience::Everyone);
    unfold_from(interpreter, Arc::default(), play, knowledge)
}

impl Unfolder<'_> {
    /// Fails if some moves are found to make a probability negative. The checker tests the rest where it meets them.
    pub(super) fn require_probabilities(
        &self,
        next: &Map,
        knowledge: &Knowledge,
    ) -> SourceResult<()> {
        let first_move = variable(self.signs.letter_count());
        for (state, probability) in next.iter() {
            if let Value::Formula(_) = probability
                && let odds = probability.formula()?
                && odds.is_rational()
                && odds
                    .variables()
                    .into_iter()
                    .all(|own| own >= first_move && self.is_action(own))
                && self.can_be_negative(&(odds.numerator() * odds.denominator()), knowledge)?
            {
                let state = state.brief();
                bail!("at some of the actions, the probability of {state} is negative");
            }
        }
        Ok(())
    }

    fn can_be_negative(
        &self,
        polynomial: &Multivariate,
        knowledge: &Knowledge,
    ) -> SourceResult<bool> {
        let control = &self.interpreter.cx.control;
        let mut tests = knowledge.branchings.iter();
        if polynomial.degree() == 1 && tests.all(|(test, _)| test.degree() == 1) {
            let ways = knowledge.after(polynomial, control)?;
            return Ok(ways.iter().any(|(sign, _)| sign.is_lt()));
        }

        // Any other is settled on a box, if no test has cut that.
        let range = |wanted: usize| {
            let decision = (0..self.decisions.len()).find(|&own| variable(own) == wanted)?;
            self.decisions[decision].constant_interval()
        };
        let mut variables = polynomial.variables().into_iter();
        if !knowledge.branchings.is_empty() || variables.any(|own| range(own).is_none()) {
            return Ok(false);
        }
        let ranges = |own: usize| range(own).unwrap_or_default();
        Ok(is_ever_positive(&-polynomial, &ranges, control)? == Some(true))
    }
}
