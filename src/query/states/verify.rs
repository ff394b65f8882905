//! `verify` in a game with states.

use super::play::BestPolicy;
use super::profiles::Given;
use super::view::View;
use super::working;
use crate::diagnostic::SourceResult;
use crate::query::common::verdict::Objection;
use crate::query::common::verdict::{Deviation, Verdict};
use crate::runtime::call::Call;
use crate::runtime::value::{Record, Value};
use selten_math::Real;
use selten_verify::states::{self as check, assess};
use selten_verify::{Rounded, Tolerance};

const METHOD: &str = "deviations";

/// A profile is Markov perfect if nobody gains by deviating at one stage.
pub fn markov_perfect(call: &Call) -> SourceResult<Record> {
    let view = View::of(call)?;
    let profile = Given::read(call, &view)?.everywhere(call, &view)?;
    let found = assess(view.stages(), &profile, call.control())?;
    let tolerance = tolerance(call, &view, found.values.is_exact())?;

    let mut verdict = Verdict::new(call, super::equilibria::noun(call), METHOD, &tolerance)?;
    verdict.is_exact = found.values.is_exact();
    if let Some(worst) = tolerance.worst(found.deviations) {
        verdict.weigh(one_shot_deviation(&view, worst));
        verdict.details.line("The gain is counted from there on.");
    }
    if call.has("symmetric")
        && !view
            .stages()
            .is_symmetric_profile(&profile, call.control())?
    {
        verdict.object(Objection::new(
            "The players do not play alike in states that mirror each other.",
        ));
    }
    Ok(verdict.into_record().explained(move |cx, style| {
        working::page(cx, style, &view, (&profile, &found.values), false)
    }))
}

fn one_shot_deviation(view: &View, found: check::Deviation) -> Deviation {
    let round = found.stage / view.stationary().count();
    let stage = found.stage % view.stationary().count();
    let mut moves = Vec::new();
    let mut texts = Vec::new();
    for set in &view.sets()[view.sets_at(stage)] {
        if set.player == found.player {
            let action = &set.actions[set.action_in(found.action)];
            moves.push((&set.name, action));
            texts.push(format!("{action} at {}", set.name));
        }
    }

    let when = match view.horizon() {
        Some(_) => format!("in round {}", round + 1),
        None => "once".into(),
    };
    let how = format!(
        "playing {} {when}, and then keeping to the profile",
        texts.join(" and ")
    );
    Deviation::new(found.player, Value::map(moves), found.gain, how)
}

/// Only what can be gained from the start counts.
pub fn nash(call: &Call) -> SourceResult<Record> {
    let view = View::of(call)?;
    let given = Given::read(call, &view)?;
    let profile = given.on_path(call, &view, None)?;
    let values = assess(view.stages(), &profile, call.control())?.values;

    // Each player's best policy against the others, and what it gains.
    let mut policies = Vec::new();
    let mut deviations = Vec::new();
    for (player, actual) in view.expected_payoffs(&values).iter().enumerate() {
        let policy = BestPolicy::new(call, &view, &given, player)?;
        deviations.push(check::Deviation {
            stage: 0,
            player,
            action: 0,
            gain: difference(&policy.payoff, actual),
        });
        policies.push(policy);
    }
    let is_exact = deviations.iter().all(|deviation| deviation.gain.is_exact());
    let tolerance = tolerance(call, &view, is_exact)?;

    let mut verdict = Verdict::new(call, "Nash equilibrium", METHOD, &tolerance)?;
    verdict.is_exact = is_exact;
    if let Some(worst) = tolerance.worst(deviations) {
        let strategy = policies[worst.player].strategy();
        let how = format!("playing {}", strategy.brief());
        verdict.weigh(Deviation::new(worst.player, strategy, worst.gain, how).at("From the start"));
    }
    Ok(verdict.into_record())
}

pub fn difference(best: &Real, actual: &Real) -> Real {
    match (best.as_rational(), actual.as_rational()) {
        (Some(best), Some(actual)) => (best - actual).into(),
        _ => (best.to_f64() - actual.to_f64()).into(),
    }
}

/// `is_exact` says whether the values were.
pub fn tolerance(call: &Call, view: &View, is_exact: bool) -> SourceResult<Tolerance> {
    let of_values = Rounded::Payoffs.unless(is_exact);
    call.tolerance(|rounded| Tolerance::of_states(rounded.max(of_values), view.stages()))
}
