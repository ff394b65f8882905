//! `info` of a Bayesian game by counts. The size of its tree follows from its states.

use std::ops::Range;

use selten_game::counts::{BayesianCounts, State};
use selten_game::tree::TreeSize;
use selten_math::Integer;

use super::Family;
use crate::diagnostic::{SourceResult, counted};
use crate::query::common::info::{Info, Size, simultaneous_subgames};
use crate::query::common::phrase::Details;
use crate::runtime::call::Call;
use crate::runtime::rules::counts::outline;
use crate::runtime::value::Record;

/// What chance does after the types are drawn may differ from play to play.
pub fn has_known_size(call: &Call) -> SourceResult<bool> {
    Ok(outline(&call.cx, call.game()?)?.is_some_and(|own| !own.has_late_chance))
}

pub fn info(call: &Call) -> SourceResult<Record> {
    let family = Family::of(call)?;
    let game = &*family.counts;
    let forks = &family.outline.forks;
    let spans = spans(game);
    let is_closed = |states: &Range<usize>| {
        let mut draws = game.states()[states.clone()]
            .iter()
            .flat_map(|own| &own.draws);
        draws.all(|draw| states.start <= spans[draw.set].start && spans[draw.set].end <= states.end)
    };

    // A subgame starts where the states that follow share no information set with the rest.
    let mut nodes = Integer::from(forks.len());
    let mut subgames = forks.iter().filter(|&states| is_closed(states)).count();
    let mut has_perfect_information = true;
    for (number, state) in game.states().iter().enumerate() {
        call.cx.tick()?;
        nodes += nodes_in(game, state);
        let is_known = is_closed(&(number..number + 1));
        if is_known {
            subgames += subgames_in(game, state);
        }
        has_perfect_information &= is_known && options(state) == 1;
    }

    let mut details = Details::default();
    details.line(format!(
        "The players are interchangeable. Each has {}, and chance has {} for all.",
        counted(game.sets().len(), "information set"),
        counted(game.states().len(), "outcome"),
    ));
    let info = Info {
        kind: "a Bayesian game, stored by counts".into(),
        size: Size::Tree(TreeSize {
            nodes,
            infosets: (game.sets().len() * game.players().len()).into(),
            subgames: subgames.into(),
        }),
        is_zero_sum: game.is_zero_sum(),
        is_symmetric: Some(true),
        has_perfect_recall: true,
        has_perfect_information,
        details,
    };
    info.into_record(call)
}

/// By information set: the states from the first in which it is reached to the last.
fn spans(game: &BayesianCounts) -> Vec<Range<usize>> {
    let mut spans: Vec<Option<Range<usize>>> = vec![None; game.sets().len()];
    for (number, state) in game.states().iter().enumerate() {
        for draw in &state.draws {
            spans[draw.set].get_or_insert(number..number).end = number + 1;
        }
    }
    spans.into_iter().map(Option::unwrap_or_default).collect()
}

/// The pairs of a type and an action.
fn options(state: &State) -> usize {
    state.draws.iter().map(|draw| draw.payoffs.len()).sum()
}

fn has_types(game: &BayesianCounts, state: &State) -> bool {
    game.sets()[state.draws[0].set].own_type.is_some()
}

fn nodes_in(game: &BayesianCounts, state: &State) -> Integer {
    // The types are drawn player by player.
    let types = state.draws.len();
    let mut level = Integer::ONE;
    let mut nodes = Integer::ONE;
    for _ in game.players().iter().filter(|_| has_types(game, state)) {
        level *= types;
        nodes += &level;
    }

    // Then each player in turn has the actions of their type.
    for _ in game.players() {
        level = level / types * options(state);
        nodes += &level;
    }
    nodes
}

/// In a state that the players can tell from all others.
fn subgames_in(game: &BayesianCounts, state: &State) -> usize {
    if state.draws.len() > 1 {
        return 1;
    }
    let players = game.players().len();
    let draws = if has_types(game, state) { players } else { 0 };
    draws + simultaneous_subgames(&vec![options(state); players])
}
