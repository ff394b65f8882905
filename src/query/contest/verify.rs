//! `expected` and `verify` of a profile in which everybody draws from one continuous distribution.

use itertools::Itertools;

use super::{contest, distributions};
use crate::diagnostic::{At, Diagnostic, SourceResult};
use crate::query::common::expected::Expectation;
use crate::query::common::phrase::Phrase;
use crate::query::common::verdict::{Deviation, Verdict};
use crate::query::continuous::responses::action_text;
use crate::runtime::call::Call;
use crate::runtime::value::{Record, Value};
use selten_verify::Tolerance;
use selten_verify::contest::{Assessment, assess};

fn assessed(call: &Call) -> SourceResult<Assessment> {
    let contest = contest(call)?.expect("the case needs a contest");
    let players = call.players()?;
    let given = call.require("profile", |own| distributions(&call.cx, &players, own))?;
    let span = call.span_of("profile");
    let Ok(Some(shared)) = given.iter().all_equal_value() else {
        let mixer = given.iter().position(Option::is_some).unwrap_or(0);
        let other = given
            .iter()
            .position(|own| *own != given[mixer])
            .unwrap_or(0);
        let error = Diagnostic::new(format!(
            "a profile with a continuous distribution must give it to every player, but {} and {} differ",
            players[mixer], players[other]
        ));
        return Err(error.at(span));
    };
    assess(&contest, shared, call.control()).at(span)
}

pub fn expected(call: &Call) -> SourceResult<Record> {
    let payoff = assessed(call)?.payoff;
    let payoffs = vec![Value::from(&payoff); call.players()?.len()];
    let mut expectation = Expectation::new(call, payoffs, "integration")?;
    expectation.is_exact = payoff.is_exact();
    Ok(expectation.into_record())
}

pub fn verify(call: &Call) -> SourceResult<Record> {
    let found = assessed(call)?;
    let noun = match call.has("symmetric") {
        true => "symmetric Nash equilibrium",
        false => "Nash equilibrium",
    };
    let method = if found.is_exact {
        "best responses"
    } else {
        "search"
    };

    // The checker itself tells which gains are rounding.
    let tolerance = Tolerance::EXACT.allowing(call.epsilon()?);
    let mut verdict = Verdict::new(call, noun, method, &tolerance)?;
    if !found.is_exact {
        verdict.is_exact = false;
        verdict.assurance =
            "A search found no gain. The actions were tried at many points, not at all of them."
                .into();
    }
    if let Some(gain) = found.gain {
        let action = Value::from(&found.best.action);
        let chosen = action.clone();
        let approach = found.best.approach;
        let how =
            Phrase::new(move |style| format!("choosing {}", action_text(&chosen, approach, style)));
        verdict.weigh(Deviation::new(0, action, gain, how));
    }
    Ok(verdict.into_record())
}
