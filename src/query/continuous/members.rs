//! `PROFILE in RESULT` with continuous actions.
//!
//! A reply to a continuous move is a function, and can be asked about only so many points. One point is enough to show
//! that a profile is no equilibrium. That it is one is known only of the solver's own replies, and of their formulas.

use std::sync::{Mutex, PoisonError};

use super::profiles::Given;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::runtime::eval::Context;
use crate::runtime::value::Value;
use selten_game::continuous::Continuous;
use selten_math::Real;
use selten_solve::continuous::WholeReplies;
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
    let profile = Profile::new(game, &strategy, &cx.control);
    if !profile.is_defined()?
        || profile
            .deviation(Effort::Subgames)?
            .is_some_and(|found| !found.is_rounding)
    {
        return Ok(false);
    }
    if !game.observes_continuous_move() {
        return Ok(true);
    }
    for played in without_ties {
        if is_written(cx, game, given, played)? {
            return Ok(true);
        }
    }
    let error = Diagnostic::new(
        "this profile passes at the moves that were tried, but `in` cannot prove that its replies are best after every move",
    );
    Err(error.help("`verify spe profile=…` gives the result of the search"))
}

/// Whether the profile is this equilibrium, written out with one formula for each reply.
fn is_written(
    cx: &Context,
    game: &Continuous,
    given: &Given,
    played: &ContinuousProfile,
) -> SourceResult<bool> {
    let mut replies = WholeReplies::new(game, &played.choices, &cx.control);
    for (decision, own) in game.decisions.iter().enumerate() {
        let agrees = if own.numbers_seen().next().is_none() {
            let choices = given
                .strategy(decision, &[])
                .ok()
                .zip(played.choices[decision].as_ref());
            choices.is_some_and(|(a, b)| a.is_exact() && b.is_exact() && a.compare(b).is_eq())
        } else {
            let regions = replies.at(decision)?.unwrap_or_default();
            let written = given.formula(decision).map(|formula| (decision, formula));
            matches!(&regions[..], [only] if only.choices.last() == written.as_ref())
        };
        if !agrees {
            return Ok(false);
        }
    }
    Ok(true)
}
