//! Replies in a play. One that follows the watched move is kept as a formula in it, which holds as far as the tests of
//! its rule keep their signs. The watched move's payoff is then as exact as if nobody replied.

use std::cmp::Ordering;

use super::conditions::margins;
use super::play::{Play, undefined};
use super::{Doubt, Profile, nearby};
use selten_game::continuous::{PARAMETER, variable};
use selten_math::elementary::Point;
use selten_math::polynomial::Formula;
use selten_math::{Rational, Real, Result};

impl Play {
    /// Whether a reply to the watched move has one of these variables.
    pub(super) fn has_reply_among(&self, variables: &[usize]) -> bool {
        variables.iter().any(|own| self.replies.contains_key(own))
    }

    /// Whether the watched move has one of them, or a reply to it.
    pub(super) fn follows_watched(&self, variables: &[usize]) -> bool {
        let is_watched = |own: usize| variables.contains(&variable(own));
        self.watched.is_some_and(is_watched) || self.has_reply_among(variables)
    }
}

impl Profile<'_> {
    /// What the strategy does at a decision: by its rule, or else by asking it.
    pub(super) fn reply(&self, decision: usize, play: &mut Play) -> Result<Real> {
        let own = &self.game.decisions[decision];
        let choice = self.rule(decision).choice(|test| self.sign(test, play))?;
        let action = match choice {
            Some(choice) => self.at_actions(play, |point| point.value(choice))?,
            None => None,
        };
        let (Some(choice), Some(action)) = (choice, action) else {
            if play.follows_watched(&Vec::from_iter(own.numbers_seen().map(variable))) {
                play.doubt.get_or_insert(Doubt::NoFormula(decision));
            }
            return (self.strategy)(decision, &self.seen(decision, &play.actions));
        };

        // Where it leaves its interval a new stretch begins, whose trial then says so.
        for margin in own
            .interval()
            .map_or(Vec::new(), |ends| margins(choice, ends))
        {
            if play.follows_watched(&margin.variables()) {
                self.add_cuts(&self.along(&margin, play)?, play)?;
            }
        }
        if play.follows_watched(&choice.variables()) {
            let reply = self.along(choice, play)?;
            play.replies.insert(variable(decision), reply);
        }
        Ok(action)
    }

    /// The sign of a test that has a reply in it.
    pub(super) fn sign_with_replies(&self, test: &Formula, play: &mut Play) -> Result<Ordering> {
        let along = self.along(test, play)?;
        self.add_cuts(&along, play)?;
        let sign = self.at_actions(play, |point| point.sign(&along))?;
        if sign.is_none() {
            play.doubt.get_or_insert(Doubt::TooHard);
        }
        Ok(sign.unwrap_or(Ordering::Equal))
    }

    /// As a function of the watched move alone.
    pub(super) fn along(&self, formula: &Formula, play: &Play) -> Result<Formula> {
        let fixed = formula.fix(&|k| match k {
            PARAMETER => self.parameter.as_ref().map(nearby),
            _ if play.follows_watched(&[k]) => None,
            _ => play.actions[k - 1].as_ref().map(nearby),
        });
        let mut along = fixed.ok_or_else(undefined)?;
        for own in along.variables() {
            if let Some(reply) = play.replies.get(&own) {
                along = along.substitute(own, reply)?;
            }
        }
        Ok(along)
    }

    /// Adds the polynomials between whose roots a function of the watched move keeps its sign.
    fn add_cuts(&self, along: &Formula, play: &mut Play) -> Result<()> {
        let own = play.watched.map_or(PARAMETER, variable);
        if let Some(quotient) = along.as_quotient(own) {
            let parts = [quotient.numerator(), quotient.denominator()];
            play.tests.extend(parts.map(Clone::clone));
        } else if let Some(eliminants) = along.eliminants(self.control)? {
            let eliminants = eliminants.iter();
            play.tests
                .extend(eliminants.filter_map(|each| each.as_polynomial(own)));
        } else {
            play.doubt.get_or_insert(Doubt::TooHard);
        }
        Ok(())
    }

    fn at_actions<T>(&self, play: &Play, work: impl FnOnce(Point) -> T) -> T {
        let value = |k: usize| match k {
            PARAMETER => self.parameter.clone(),
            _ => play.actions[k - 1].clone(),
        };
        work(Point {
            values: &|k| value(k).unwrap_or(Rational::ZERO.into()),
            control: self.control,
        })
    }
}
