//! `PROFILE in RESULT` with continuous actions.
//!
//! A reply to a continuous move is a function, and can be asked about only so many points. One point is enough to show
//! that a profile is no equilibrium. That it is one is known only of the solver's own replies, and of their formulas.

use std::sync::{Mutex, PoisonError};

use itertools::Itertools;

use super::profiles::Given;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::runtime::eval::Context;
use crate::runtime::value::Value;
use selten_game::continuous::Continuous;
use selten_math::Real;
use selten_verify::Checked;
use selten_verify::continuous::{Effort, Profile};
use selten_verify::equilibrium::continuous::ContinuousProfile;

/// The profiles with replies that the answers about one game have given out, each with the moves that it makes.
#[derive(Default)]
pub struct Issued(Mutex<Vec<(Value, Value)>>);

impl Issued {
    /// The profile that was given out for this equilibrium, which is `fresh` if none was.
    pub fn keep(&self, played: &ContinuousProfile, fresh: Value) -> Value {
        let moves = Value::list(played.choices.iter().map(Value::list));
        let mut issued = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, profile)) = issued.iter().find(|own| own.0 == moves) {
            return profile.clone();
        }
        issued.push((moves, fresh.clone()));
        fresh
    }

    fn profiles(&self) -> Vec<Value> {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .iter()
            .map(|own| own.1.clone())
            .collect()
    }
}

/// `without_ties` are equilibria whose replies are the only best ones.
pub fn is_equilibrium(
    cx: &Context,
    game: &Continuous,
    given: &Given,
    issued: &Issued,
    without_ties: &[Checked<ContinuousProfile>],
) -> SourceResult<bool> {
    for profile in issued.profiles() {
        if Given::read(cx, game, Some(&profile))?.is_same(given) {
            return Ok(true);
        }
    }
    let strategy = |decision: usize, seen: &[Real]| given.strategy(decision, seen);
    let found = Profile::new(game, &strategy, &cx.control).deviation(Effort::Subgames)?;
    if found.is_some_and(|found| !found.is_rounding) {
        return Ok(false);
    }
    if !game.observes_continuous_move()
        || without_ties.iter().any(|own| is_written(game, given, own))
    {
        return Ok(true);
    }
    let error = Diagnostic::new(
        "this profile passes at the moves that were tried, but `in` cannot prove that its replies are best after every move",
    );
    Err(error.help("`verify spe profile=…` gives the result of the search"))
}

/// Whether the profile is this equilibrium, written out.
fn is_written(game: &Continuous, given: &Given, played: &ContinuousProfile) -> bool {
    (0..game.decisions.len()).all(|decision| agrees(game, given, played, decision))
}

fn is_equal(a: &Real, b: &Real) -> bool {
    a.is_exact() && b.is_exact() && a.compare(b).is_eq()
}

/// Whether the profile makes the equilibrium's choice at a decision, as one formula if it is a reply.
fn agrees(game: &Continuous, given: &Given, played: &ContinuousProfile, decision: usize) -> bool {
    let leader = match game.decisions[decision].numbers_seen().at_most_one() {
        Ok(Some(leader)) => leader,
        Ok(None) => {
            let choices = given
                .strategy(decision, &[])
                .ok()
                .zip(played.choices[decision].as_ref());
            return choices.is_some_and(|(written, found)| is_equal(&written, found));
        }
        Err(_) => return false,
    };
    // The reply must have one piece, which covers all the leader's moves.
    let pieces = played
        .replies
        .iter()
        .filter(|piece| piece.decision == decision);
    let (Ok(piece), Some((low, high))) = (pieces.exactly_one(), game.decisions[leader].interval())
    else {
        return false;
    };
    let covers_interval = [low, high]
        .into_iter()
        .zip(&piece.ends)
        .all(|(end, reached)| {
            let end = end.as_constant();
            end.is_some_and(|end| is_equal(&end.into(), reached))
        });
    covers_interval && given.formula(decision).as_ref() == Some(&piece.choice)
}
