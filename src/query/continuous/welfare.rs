//! `anarchy` and `equilibria maximize=` with continuous actions: sums of payoffs, over the equilibria and over all profiles.

use std::sync::Arc;

use super::equilibria::{self, choices_text};
use super::profiles::Given;
use super::{blame, with_actions};
use crate::bail;
use crate::diagnostic::SourceResult;
use crate::query::common::reasons::reason_text;
use crate::query::multiplayer::anarchy::{self, Total, Totals};
use crate::query::table::objective::Objective;
use crate::query::table::selection::{self, Candidates};
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::rules::continuous::View;
use crate::runtime::value::{Record, Value};
use selten_game::continuous::Continuous;
use selten_math::{Rational, Real};
use selten_solve::continuous::{Greatest, Sought, greatest_in, optimum, weighted_sum};
use selten_solve::set::{EquilibriumSet, Reason, Shape};
use selten_verify::Checked;
use selten_verify::continuous::Profile;
use selten_verify::equilibrium::continuous::ContinuousProfile;

type Best = Greatest<Checked<ContinuousProfile>>;

/// The greatest sum in each continuum for which it is found, and whether that is all of them.
fn best_of_continua(
    call: &Call,
    view: &View,
    set: &EquilibriumSet<ContinuousProfile>,
    weights: &[Rational],
) -> SourceResult<(Vec<Best>, bool)> {
    let mut found = Vec::new();
    for piece in &set.pieces {
        if let Shape::Region { region, .. } = &piece.shape {
            let best = greatest_in(&view.game, region, weights, call.control());
            found.extend(best.map_err(|error| blame(view, error))?);
        }
    }
    let is_all = found.len() == set.pieces.len()
        && found.iter().all(|best| best.doubt.is_none())
        && (set.is_finite() || !found.is_empty());
    Ok((found, is_all))
}

/// `choices` are by decision. Without them, the total is only approached.
fn total(view: &Arc<View>, welfare: Real, choices: Option<Vec<Option<Real>>>) -> Total {
    let view = view.clone();
    Total {
        welfare,
        text: Box::new(move |style| match &choices {
            Some(choices) => choices_text(&view.game, choices, style).join(", "),
            None => "approached, but not reached".into(),
        }),
    }
}

pub fn anarchy(call: &Call) -> SourceResult<Record> {
    let view = with_actions(call)?;
    let game = &view.game;
    let outcomes = equilibria::solve(call, &view, Sought::Regions)?;
    let set = &outcomes.set;
    let mut doubt = set.completeness.reason().map(reason_text);

    // The extremes of a continuum need not be at its corners.
    let ones = vec![Rational::ONE; game.players.len()];
    let mut equilibria = Vec::new();
    for corner in &set.corners {
        let sum = weighted_sum(game, corner, &ones, call.control())?;
        equilibria.push(total(&view, sum, Some(corner.choices.clone())));
    }
    for sign in [Rational::ONE, -Rational::ONE] {
        let (found, is_all) = best_of_continua(call, &view, set, &vec![sign.clone(); ones.len()])?;
        if !is_all {
            doubt.get_or_insert("a total inside a continuum may be higher or lower".into());
        }
        for Greatest { value, profile, .. } in found {
            let sum = if sign.is_positive() {
                value
            } else {
                value.negated()
            };
            equilibria.push(total(
                &view,
                sum,
                profile.map(|own| own.into_inner().choices),
            ));
        }
    }

    let best = optimum(game, &ones, call.control()).map_err(|error| blame(&view, error))?;
    let Some(best) = best else {
        bail!(
            "the total of {} has no bound, so there is no optimum to compare with",
            call.game()?.name()
        );
    };
    let totals = Totals {
        equilibria,
        optimum: total(&view, best.value, best.profile),
        doubt: doubt.or(best.doubt.as_ref().map(reason_text)),
        method: "first-order conditions",
    };
    anarchy::record(call, totals)
}

pub fn select(call: &Call) -> SourceResult<Record> {
    let objective = Objective::of(call)?;
    let weights = objective.weights();
    let view = with_actions(call)?;
    let listing = selection::listing_call(call)?;
    let mut outcomes = equilibria::solve(&listing, &view, Sought::Regions)?;
    let set = &mut outcomes.set;

    // The best member of each continuum joins the corners.
    let (found, is_all) = best_of_continua(call, &view, set, &weights)?;
    let mut doubt = match () {
        _ if !set.is_complete() => Some(selection::INCOMPLETE),
        _ => (!is_all).then_some(selection::INSIDE_A_CONTINUUM),
    };
    let mut corners = set.corners.clone();
    let mut approached = Vec::new();
    for Greatest { value, profile, .. } in found {
        match profile {
            Some(best)
                if corners
                    .iter()
                    .any(|own| are_same(&own.choices, &best.choices)) => {}
            Some(best) => corners.push(best),
            None => approached.push(value),
        }
    }
    for corner in corners.iter().filter(|_| !set.pieces.is_empty()) {
        let sum = weighted_sum(&view.game, corner, &weights, call.control())?;
        approached.retain(|limit| limit.compare(&sum).is_gt());
    }
    if !approached.is_empty() {
        doubt = Some("others come ever nearer to a better value, which none of them has");
    }
    if !set.pieces.is_empty() {
        *set = EquilibriumSet::isolated(corners).with_completeness(Reason::BestSought);
    }

    let all = equilibria::record(&listing, &view, outcomes)?;
    let chosen = selection::choose(call, Candidates { all, doubt }, objective)?;
    let Some(entry) = chosen
        .get(&call.cx, "equilibria")?
        .items()?
        .first()
        .cloned()
    else {
        return Ok(chosen);
    };
    Ok(chosen.with_members(move |cx, profile| {
        let game = &view.game;
        Ok(are_same(
            &actions(cx, game, profile)?,
            &actions(cx, game, &entry)?,
        ))
    }))
}

fn are_same(first: &[Option<Real>], second: &[Option<Real>]) -> bool {
    let mut pairs = first.iter().flatten().zip(second.iter().flatten());
    pairs.all(|(a, b)| a.compare(b).is_eq())
}

/// By decision, in a profile that a user gave.
fn actions(cx: &Context, game: &Continuous, profile: &Value) -> SourceResult<Vec<Option<Real>>> {
    let given = Given::read(cx, game, Some(profile))?;
    let strategy = |decision: usize, seen: &[Real]| given.strategy(decision, seen);
    Ok(Profile::new(game, &strategy, &cx.control).actions()?)
}
