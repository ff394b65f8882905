//! `best_response`, `expected` and `verify` with continuous actions.

use std::cell::Cell;

use super::profiles::{Given, action_value, by_set, set_name};
use super::with_actions;
use crate::diagnostic::{At, SourceResult, listed};
use crate::query::common::phrase::Phrase;
use crate::query::common::verdict::{Deviation, Verdict};
use crate::runtime::call::Call;

use crate::runtime::value::{Page, Record, Value};
use selten_game::continuous::Continuous;
use selten_math::Real;
use selten_verify::Tolerance;
use selten_verify::continuous::{Effort, Profile, nearby};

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

    let own = Vec::from_iter(game.decisions_of(player));
    // Any action of the player's own will do while the best is sought.
    let first = |decision: usize, seen: &[Real]| {
        let own = Some(&game.decisions[decision]).filter(|own| own.player == player)?;
        let value = |k: usize| {
            own.numbers_seen()
                .zip(seen)
                .find(|earlier| earlier.0 + 1 == k)
                .map(|earlier| nearby(earlier.1))
        };
        Some(
            own.interval()
                .and_then(|(low, _)| low.fix(&value)?.as_constant())
                .unwrap_or_default()
                .into(),
        )
    };
    let best = on_profile(call, game, &first, |profile| {
        own.iter()
            .map(|&own| profile.best_response(own))
            .collect::<selten_math::Result<Vec<_>>>()
    })?;
    let choice = |decision: usize| {
        own.iter()
            .position(|&own| own == decision)
            .and_then(|k| best[k].actions.first())
    };
    let payoff = match &best[..] {
        [only] if game.is_simultaneous() && only.reach.is_one() => only.payoff.clone(),
        _ => on_profile(
            call,
            game,
            &|decision, _| choice(decision).cloned(),
            |profile| profile.payoffs(),
        )?
        .0
        .swap_remove(player)
        .into(),
    };
    let is_searched = own.iter().any(|&own| {
        game.decisions
            .iter()
            .any(|later| later.numbers_seen().any(|seen| seen == own))
    });
    let shown = |number: Value| {
        if is_searched {
            number.float().map_or(number, Value::from)
        } else {
            number
        }
    };
    let value =
        |decision: usize, action: &Real| shown(action_value(&game.decisions[decision], action));
    let strategy = by_set(game, player, &|decision| {
        choice(decision).map(|action| value(decision, action))
    })
    .unwrap_or(Value::map::<Value, Value>([]));
    let mut record = Record::new();
    let mut actions = vec![strategy.clone()];
    if let [only] = &best[..] {
        actions = only
            .actions
            .iter()
            .take(if is_searched { 1 } else { usize::MAX })
            .map(|action| value(own[0], action))
            .collect();
        record = record.with("actions", Value::list(&actions));
    }
    let who = game.players[player].clone();
    let payoff = shown(payoff.into());
    let is_indifferent = best.len() == 1 && best[0].is_indifferent;
    let record = record
        .with("strategy", strategy)
        .with("payoff", &payoff)
        .with("exact", !is_searched);
    Ok(record.with("method", if is_searched { "search" } else { "roots of the slope" }).printed(move |_, style| {
        let texts = Vec::from_iter(actions.iter().map(|action| style.number(action)));
        let text = if is_indifferent { format!("anything from {}", texts.join(" to ")) } else { listed(&texts, "or") };
        let mut page =
            Page::new(format!("{who}'s best response is {text}, with the {} {}", style.unit(), style.payoff(&payoff)));
        if is_searched {
            page.line("It is the best that a search found. Others reply to this move, so it was tried at many points, not at all.");
        }
        Ok(page)
    }))
}

pub fn expected(call: &Call) -> SourceResult<Record> {
    let view = with_actions(call)?;
    let players = call.players()?;
    let name = call.game()?.name().to_string();
    let payoffs = on_profile(call, &view.game, &|_, _| None, |profile| profile.payoffs())?.0;
    let record = Record::new()
        .with("payoffs", Value::by_player(&players, &payoffs))
        .with("exact", true)
        .with("method", "direct");
    Ok(record.printed(move |_, style| {
        Ok(Page::new(format!(
            "This profile's {}s in {name} are {}",
            style.unit(),
            style.payoffs(&payoffs)
        )))
    }))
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
        profile.deviation(effort)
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
    if let Some(found) = found.filter(|found| !found.is_rounding) {
        let decision = &game.decisions[found.decision];
        let action = action_value(decision, &found.action);
        let at = if decision.seen.is_empty() {
            String::new()
        } else {
            format!(" at {}", set_name(decision, &found.after))
        };
        let chosen = action.clone();
        let how = Phrase::new(move |style| format!("choosing {}{at}", style.number(&chosen)));
        verdict.weigh(Deviation::new(decision.player, action, found.gain, how));
    }
    Ok(verdict.into_record())
}
