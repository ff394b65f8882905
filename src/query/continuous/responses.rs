//! `best_response`, `expected` and `verify` with continuous actions.

use std::cell::Cell;

use super::profiles::{Given, action_value, by_set, set_name};
use super::with_actions;
use crate::bail;
use crate::diagnostic::{At, SourceResult};
use crate::query::common::best_response::{Best, BestResponse};
use crate::query::common::expected::Expectation;
use crate::query::common::phrase::Phrase;
use crate::query::common::verdict::{Deviation, Objection, Verdict};
use crate::runtime::call::Call;
use crate::runtime::value::{Record, Style, Value};
use selten_game::Label;
use selten_game::continuous::{Continuous, Decision, variable};
use selten_math::Real;
use selten_verify::Tolerance;
use selten_verify::continuous::{self as check, Approach, Effort, Profile, nearby};

/// Does some work on the user's profile. Where `blank` gives an action, the profile is not asked.
fn on_profile<T>(
    call: &Call,
    game: &Continuous,
    blank: &dyn Fn(usize, &[Real]) -> Option<Real>,
    work: impl FnOnce(&Profile) -> selten_math::Result<T>,
) -> SourceResult<T> {
    let given = Given::read(&call.cx, game, call.option("profile")).at(call.span_of("profile"))?;
    let is_rounded = Cell::new(false);
    let strategy = |decision: usize, seen: &[Real]| {
        let action = blank(decision, seen).map_or_else(|| given.strategy(decision, seen), Ok)?;
        is_rounded.set(is_rounded.get() || action.as_rational().is_none());
        Ok(action)
    };
    let found = work(&Profile::new(game, &strategy, call.control())).at(call.span_of("profile"))?;
    if is_rounded.get() {
        call.note_rounding();
    }
    Ok(found)
}

pub fn best_response(call: &Call) -> SourceResult<Record> {
    let view = with_actions(call)?;
    let player = call.player()?;
    let game = &view.game;
    let decisions = Vec::from_iter(game.decisions_of(player));

    // The player moves once in a play, so each decision is optimised on its own.
    let stand_in =
        |decision: usize, seen: &[Real]| stand_in(&game.decisions[decision], player, seen);
    let found: Vec<_> = on_profile(call, game, &stand_in, |profile| {
        decisions
            .iter()
            .map(|&decision| profile.best_response(decision))
            .collect()
    })?;
    require_best(&found, &game.players[player])?;
    let mut chosen = vec![None; game.decisions.len()];
    for (&decision, response) in decisions.iter().zip(&found) {
        chosen[decision] = response.actions.first();
    }

    // What a decision pays is given that it is reached, so in general the whole game is played again.
    let payoff = match &found[..] {
        [only] if only.approach.is_some() || (game.is_simultaneous() && only.reach.is_one()) => {
            only.payoff.clone()
        }
        _ => {
            let best_choice = |decision: usize, _: &[Real]| chosen[decision].cloned();
            let (mut payoffs, _) =
                on_profile(call, game, &best_choice, |profile| profile.payoffs())?;
            payoffs.swap_remove(player).into()
        }
    };

    let mut seen = game.decisions.iter().flat_map(Decision::numbers_seen);
    let is_searched = seen.any(|seen| decisions.contains(&seen));
    let strategy = by_set(game, player, &|decision| {
        let action = action_value(&game.decisions[decision], chosen[decision]?);
        Some(estimate_if(is_searched, action))
    });
    let strategy = strategy.unwrap_or(Value::map::<Value, Value>([]));
    let best = match &found[..] {
        [only] => best_moves(&game.decisions[decisions[0]], only, is_searched),
        _ => Best::Strategy,
    };

    let method = if is_searched {
        "search"
    } else {
        "roots of the slope"
    };
    let mut response =
        BestResponse::new(call, best, estimate_if(is_searched, payoff.into()), method)?;
    if let [only] = &found[..] {
        for remark in remarks(only) {
            response.details.line(remark);
        }
    } else {
        let strategy = strategy.clone();
        response.details.line(Phrase::new(move |style| {
            format!("It is {}.", style.value(&strategy))
        }));
    }
    if is_searched {
        response.is_exact = false;
        response.details.line(
            "It is the best that a search found. Others reply to this move, so it was tried at many points, not at all.",
        );
    }
    Ok(response.into_record(move || strategy.clone()))
}

/// Only of a single move can the answer say that its best payoff is approached.
fn require_best(found: &[check::BestResponse], who: &Label) -> SourceResult<()> {
    if found.iter().any(|response| response.is_unbounded) {
        bail!("{who} has no best response: the payoff has no bound");
    }
    if found.len() > 1 && found.iter().any(|response| response.approach.is_some()) {
        bail!(
            "{who} has no best response: at some information set the best payoff is only approached"
        );
    }
    Ok(())
}

/// `just below 3`.
fn action_text(action: &Value, approach: Option<Approach>, style: &Style) -> String {
    match approach {
        None => style.number(action),
        Some(Approach::FromBelow) => format!("just below {}", style.number(action)),
        Some(Approach::FromAbove) => format!("just above {}", style.number(action)),
        Some(Approach::Upwards) => "ever more".into(),
    }
}

/// Whether the best actions are one closed interval.
fn fill_interval(found: &check::BestResponse) -> bool {
    let ([flat], [low, high]) = (&found.flats[..], &found.actions[..]) else {
        return false;
    };
    flat.low.compare(low).is_eq()
        && flat
            .high
            .as_ref()
            .is_some_and(|top| top.compare(high).is_eq())
}

/// What the list of best actions leaves unsaid.
fn remarks(found: &check::BestResponse) -> Vec<Phrase> {
    let mut remarks = Vec::new();
    if let approach @ Some(_) = found.approach {
        let action = Value::from(&found.actions[0]);
        remarks.push(Phrase::new(move |style| {
            format!(
                "That is by choosing {}.",
                action_text(&action, approach, style)
            )
        }));
    }
    for flat in found
        .flats
        .iter()
        .filter(|_| !fill_interval(found))
        .cloned()
    {
        remarks.push(Phrase::new(move |style| {
            let low = style.number(&flat.low);
            match &flat.high {
                Some(high) => format!(
                    "Anything strictly between {low} and {} is as good.",
                    style.number(high)
                ),
                None => format!("Anything above {low} is as good."),
            }
        }));
    }
    remarks
}

fn best_moves(decision: &Decision, found: &check::BestResponse, is_searched: bool) -> Best {
    // A search cannot tell that two actions tie.
    let count = if is_searched { 1 } else { found.actions.len() };
    let mut actions = Vec::new();
    for action in found.actions.iter().take(count) {
        actions.push(estimate_if(is_searched, action_value(decision, action)));
    }
    if found.approach.is_some() {
        Best::Unattained
    } else if fill_interval(found) {
        Best::Interval(actions)
    } else {
        Best::Numbers(actions)
    }
}

/// Any action of the player's own will do while the best is sought: this is the first, or the lowest.
fn stand_in(decision: &Decision, player: usize, seen: &[Real]) -> Option<Real> {
    if decision.player != player {
        return None;
    }
    let lowest = decision.interval().and_then(|(low, _)| {
        let fixed = low.fix(&|wanted| {
            let mut earlier = decision.numbers_seen().zip(seen);
            let (_, action) = earlier.find(|&(earlier, _)| variable(earlier) == wanted)?;
            Some(nearby(action))
        });
        fixed?.as_constant()
    });
    Some(lowest.unwrap_or_default().into())
}

/// What a search found is shown as a float, even if it lies on the grid.
fn estimate_if(is_searched: bool, value: Value) -> Value {
    match value.float() {
        Ok(number) if is_searched => number.into(),
        _ => value,
    }
}

pub fn expected(call: &Call) -> SourceResult<Record> {
    let view = with_actions(call)?;
    let (payoffs, is_rounded) =
        on_profile(call, &view.game, &|_, _| None, |profile| profile.payoffs())?;
    if is_rounded {
        call.note_rounding();
    }
    Ok(Expectation::new(call, payoffs, "direct")?.into_record())
}

pub fn verify(call: &Call) -> SourceResult<Record> {
    let view = with_actions(call)?;
    let game = &view.game;
    let (effort, noun) = if call.has("spe") {
        (Effort::Subgames, "subgame-perfect equilibrium")
    } else if call.has("bne") {
        (Effort::Path, "Bayes–Nash equilibrium")
    } else {
        (Effort::Path, "Nash equilibrium")
    };

    // What is at stake differs from move to move, so the checker itself tells which gains are rounding.
    let tolerance = Tolerance::EXACT.allowing(call.epsilon()?);
    let found = on_profile(call, game, &|_, _| None, |profile| {
        profile
            .is_defined()?
            .then(|| profile.deviation(effort))
            .transpose()
    })?;

    let is_searched = game.observes_continuous_move();
    let method = if is_searched {
        "search"
    } else {
        "best responses"
    };
    let mut verdict = Verdict::new(call, noun, method, &tolerance)?;
    if is_searched {
        verdict.is_exact = false;
        verdict.assurance =
            "A search found no gain. Moves that others reply to were tried at many points, not at all of them.".into();
    }
    if found.is_none() {
        verdict.object(Objection::new(
            "The rules divide by zero at these actions, so it is out of the game.",
        ));
    }
    if let Some(found) = found.flatten().filter(|found| !found.is_rounding) {
        let decision = &game.decisions[found.decision];
        let action = action_value(decision, &found.action);
        let at = if decision.seen.is_empty() {
            String::new()
        } else {
            format!(" at {}", set_name(decision, &found.after))
        };
        let chosen = action.clone();
        let approach = found.approach;
        let how = Phrase::new(move |style| {
            format!("choosing {}{at}", action_text(&chosen, approach, style))
        });
        verdict.weigh(Deviation::new(decision.player, action, found.gain, how));
    }
    Ok(verdict.into_record())
}
