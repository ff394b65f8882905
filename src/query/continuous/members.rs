//! `PROFILE in RESULT` with continuous actions.
//!
//! One deviation that gains shows that a profile is no equilibrium. That it is one takes a proof for every history,
//! unless it is the solver's own.

use std::sync::{Mutex, PoisonError};

use super::profiles::Given;
use super::replies::rules;
use super::responses::doubt_text;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::runtime::eval::Context;
use crate::runtime::value::Value;
use selten_game::continuous::Continuous;
use selten_math::{Rational, Real};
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

pub fn is_equilibrium(
    cx: &Context,
    game: &Continuous,
    given: &Given,
    issued: &Issued,
    effort: Effort,
) -> SourceResult<bool> {
    for profile in issued.profiles() {
        if Given::read(cx, game, Some(&profile))?.is_same(given) {
            return Ok(true);
        }
    }
    let strategy = |decision: usize, seen: &[Real]| given.strategy(decision, seen);
    let rules = rules(cx, game, given, None)?;
    let profile = Profile::new(game, &strategy, &cx.control).with_rules(&rules);
    if !profile.is_defined()? {
        return Ok(false);
    }
    let finding = profile.examine(effort, &Rational::ZERO)?;
    if finding.deviation.is_some_and(|found| !found.is_rounding) {
        return Ok(false);
    }
    let Some(doubt) = finding.doubt else {
        return Ok(true);
    };
    Err(unproved(&doubt_text(game, doubt), "spe"))
}

/// For `in`, where `verify` with this word has a doubt.
pub fn unproved(doubt: &str, word: &str) -> Diagnostic {
    let error = Diagnostic::new(format!(
        "this profile passes at the moves that were tried, but `in` cannot prove it: {doubt}"
    ));
    error.help(format!(
        "`verify {word} profile=…` gives the result of the search"
    ))
}
