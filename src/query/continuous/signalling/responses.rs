//! `expected` and `best_response` against a continuous signal.

use super::beliefs::type_names;
use super::profiles::Stated;
use super::signalling;
use super::words::Words;
use crate::bail;
use crate::diagnostic::{At, SourceResult};
use crate::query::common::best_response::{Best, BestResponse};
use crate::query::common::expected::Expectation;
use crate::query::common::phrase::Phrase;
use crate::query::continuous::profiles::{action_value, at_once, set_name};
use crate::query::continuous::responses::{doubt_text, stand_in};
use crate::runtime::call::Call;
use crate::runtime::value::{Record, Value};
use selten_game::signalling::{Message, Signalling};
use selten_math::algebraic::{plus, times};
use selten_math::{Rational, Real};
use selten_verify::continuous::Effort;
use selten_verify::signalling::{BestSignal, Checker};

pub fn expected(call: &Call) -> SourceResult<Record> {
    let game = signalling(call)?;
    let work = |own: Checker| {
        let (interim, is_rounded) = own.interim_payoffs()?;
        Ok((own.expected(&interim), is_rounded))
    };
    let found =
        Stated::read(&call.cx, &game, call.option("profile"), None).and_then(|own| own.check(work));
    let (payoffs, is_rounded) = found.at(call.span_of("profile"))?;
    if is_rounded {
        call.note_rounding();
    }
    Ok(Expectation::new(call, payoffs, "direct")?.into_record())
}

/// What is best for one type of the sender, or for a receiver after one signal that is sent.
struct Part {
    reach: Rational,
    sender: Option<usize>,
    best: BestSignal,
}

fn best_parts(stated: &Stated, player: usize) -> SourceResult<Vec<Part>> {
    let game = stated.game;
    let strategy = |decision: usize, seen: &[Real]| {
        let own = stand_in(&game.tree.decisions[decision], player, seen);
        own.map_or_else(|| stated.given.strategy(decision, seen), Ok)
    };
    stated.check(|own| {
        let checker = Checker {
            strategy: &strategy,
            ..own
        };
        let mut parts = Vec::new();
        for (sender, own) in game
            .types
            .iter()
            .enumerate()
            .filter(|_| player == game.sender)
        {
            parts.push(Part {
                reach: own.prior.clone(),
                sender: Some(sender),
                best: checker.best_signal(sender, Effort::Path)?,
            });
        }
        for signal in own.strategies.sent.iter().filter(|_| player != game.sender) {
            parts.push(Part {
                reach: signal.posterior(game).0,
                sender: None,
                best: checker.best_reply(signal, player)?,
            });
        }
        Ok(parts)
    })
}

pub fn best_response(call: &Call) -> SourceResult<Record> {
    let game = signalling(call)?;
    let player = call.player()?;
    let stated = Stated::read(&call.cx, &game, call.option("profile"), Some(player))
        .at(call.span_of("profile"))?;
    let parts = best_parts(&stated, player).at(call.span_of("profile"))?;

    let who = &game.tree.players[player];
    let mut payoff = Real::from(Rational::ZERO);
    let mut sets = Vec::new();
    for part in &parts {
        if part.best.is_unbounded {
            bail!("{who} has no best response: the payoff has no bound");
        }
        let share = times(
            &part.reach.clone().into(),
            &part.best.payoff,
            call.control(),
        )?;
        payoff = plus(&payoff, &share, call.control())?;
        sets.extend(by_set(&game, player, part));
    }

    let strategy = Value::map(sets);
    let is_attained = parts.iter().all(|own| own.best.is_attained);
    let best = if is_attained {
        Best::Strategy
    } else {
        Best::Unattained
    };
    let mut response = BestResponse::new(call, best, payoff, "roots of the slope")?;
    response.is_exact =
        parts.iter().all(|own| own.best.is_exact) && !stated.strategies.is_rounded();
    if is_attained {
        let shown = strategy.clone();
        response.details.line(Phrase::new(move |style| {
            format!("It is {}.", style.value(&shown))
        }));
    }
    if let Some(doubt) = parts.iter().find_map(|own| own.best.doubt) {
        let doubt = doubt_text(&game.tree, doubt);
        response.details.line(format!(
            "It is the best that was found, and is unproved: {doubt}."
        ));
    }
    for Part { sender, best, .. } in parts.into_iter().filter(|_| !is_attained) {
        let Some(set) = sender.map(|own| type_names(&game).swap_remove(own)) else {
            continue;
        };
        let own = game.clone();
        let line = move |style: &_| {
            format!(
                "At {set}, that is by choosing {}.",
                Words::new(&own, style).best_signal(&best)
            )
        };
        response.details.line(Phrase::new(line));
    }
    Ok(response.into_record(move || strategy.clone()))
}

/// What a player does at each set of one part.
fn by_set(game: &Signalling, player: usize, part: &Part) -> Vec<(Value, Value)> {
    let decisions = &game.tree.decisions;
    let moves = &part.best.moves;
    let Message {
        signals, routes, ..
    } = &game.messages[part.best.message];
    let route = part.sender.and_then(|own| routes[own].as_ref());
    let route = route.map_or(&[][..], |own| &own.moves);
    let taken = |decision: usize| Some(moves.iter().find(|own| own.0 == decision)?.1.clone());
    let mut numbers = signals.iter();
    let mut made = Vec::new();
    for &(decision, finite) in route {
        let action = match finite {
            Some(action) => Some(Rational::from(action).into()),
            None => numbers.next().and_then(|&own| taken(own)),
        };
        made.extend(action.map(|action| (decision, action)));
    }
    made.extend(
        moves
            .iter()
            .filter(|own| !signals.contains(&own.0) && decisions[own.0].player == player)
            .cloned(),
    );

    let mut sets = Vec::<(Value, Vec<Value>)>::new();
    for (decision, action) in made {
        let own = &decisions[decision];
        let name = set_name(own, &Vec::from_iter(own.numbers_seen().filter_map(taken)));
        match sets.iter_mut().find(|known| known.0 == name) {
            Some(known) => known.1.push(action_value(own, &action)),
            None => sets.push((name, vec![action_value(own, &action)])),
        }
    }
    sets.into_iter()
        .map(|(name, actions)| (name, at_once(actions)))
        .collect()
}
