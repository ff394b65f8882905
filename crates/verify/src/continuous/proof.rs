//! Whether a player gains by some deviation after some history, decided for all of them at once.
//!
//! On each piece of the histories the strategies pay one formula, and on each piece of the deviations after those they
//! pay another. That the second is the greater is then one more condition, and the system has a solution or has none.

use super::conditions::{POSITIVE, where_sign};
use super::histories::Histories;
use super::pieces::{Payoff, Piece, Walker};
use super::plan::Moves;
use super::{Doubt, Profile};
use selten_math::polynomial::Formula;
use selten_math::systems::{Existential, unless_too_hard};
use selten_math::{Rational, Real, Result};

pub(super) enum Proof {
    NobodyGains,
    Counterexample(Counterexample),
    /// With a history and moves after which a strategy has no formula, if that is why.
    Open(Doubt, Option<(Vec<Option<Real>>, Moves)>),
}

pub(super) struct Counterexample {
    pub history: Vec<Option<Real>>,
    pub moves: Moves,
    pub gain: Real,
}

/// The deviations at some decisions of one player.
pub(super) struct Prover<'a> {
    pub profile: &'a Profile<'a>,
    pub histories: &'a Histories,
    pub decisions: &'a [usize],
    /// The most that may be gained.
    pub allowed: &'a Rational,
    pub search: &'a Existential<'a>,
}

impl Prover<'_> {
    pub fn run(&self) -> Result<Proof> {
        let walker = Walker::new(self.profile, self.decisions, self.search);
        let Histories {
            conditions, moves, ..
        } = self.histories;
        first_refutation(
            || walker.pieces(conditions, moves, &[]),
            |followed| match &followed.payoff {
                Payoff::Known(current) => first_refutation(
                    || walker.pieces(&followed.conditions, moves, self.decisions),
                    |deviated| self.weigh(deviated, current),
                ),
                _ => self.without_payoff(followed, &[]),
            },
        )
    }

    /// A piece of the deviations, against what the strategies pay.
    fn weigh(&self, piece: &Piece, current: &Formula) -> Result<Proof> {
        let Payoff::Known(payoff) = &piece.payoff else {
            return self.without_payoff(piece, self.decisions);
        };
        let control = self.profile.control;
        let gain = payoff.checked_sub(current)?;
        let excess = &gain - Formula::from(self.allowed.clone());
        first_refutation(
            || where_sign(&piece.conditions, &excess, &POSITIVE, control),
            |gaining| {
                let Some(point) = self.search.solution(gaining)? else {
                    return Ok(Proof::NobodyGains);
                };
                Ok(Proof::Counterexample(Counterexample {
                    history: self.histories.at(&point),
                    moves: piece.moves(self.decisions, &point, control)?,
                    gain: point.value(&gain, control)?,
                }))
            },
        )
    }

    /// Nobody deviates to what is undefined, and what is unknown matters only if it can come about.
    fn without_payoff(&self, piece: &Piece, free: &[usize]) -> Result<Proof> {
        let Payoff::Unknown(decision) = piece.payoff else {
            return Ok(Proof::NobodyGains);
        };
        let Some(point) = self.search.solution(&piece.conditions)? else {
            return Ok(Proof::NobodyGains);
        };
        let moves = piece.moves(free, &point, self.profile.control)?;
        let place = (self.histories.at(&point), moves);
        Ok(Proof::Open(Doubt::NoFormula(decision), Some(place)))
    }
}

/// A counterexample in one case outweighs the doubts about the others, of which the first is kept.
fn first_refutation<T>(
    cases: impl FnOnce() -> Result<Vec<T>>,
    decide: impl Fn(&T) -> Result<Proof>,
) -> Result<Proof> {
    let too_hard = || Proof::Open(Doubt::TooHard, None);
    let Some(cases) = unless_too_hard(cases())? else {
        return Ok(too_hard());
    };
    let mut whole = Proof::NobodyGains;
    for case in &cases {
        match unless_too_hard(decide(case))?.unwrap_or_else(too_hard) {
            found @ Proof::Counterexample(_) => return Ok(found),
            open if matches!(whole, Proof::NobodyGains) => whole = open,
            _ => {}
        }
    }
    Ok(whole)
}
