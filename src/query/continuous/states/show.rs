//! `show`, `info` and the picture of a game with states and continuous moves.

use std::sync::Arc;

use itertools::Itertools;

use super::super::names;
use super::super::show::{pays_nothing_in_all, range_text};
use super::strategies::Equilibrium;
use super::{pages, view_of};
use crate::diagnostic::{SourceResult, counted};
use crate::picture::{self, Figure, Graph, require_legible};
use crate::query::common::info::{Info, Size};
use crate::query::common::phrase::{Details, abridged, header};
use crate::query::common::show::{self, Description};
use crate::runtime::call::Call;
use crate::runtime::eval::{Context, Kind};
use crate::runtime::rules::states::continuous::View;
use crate::runtime::value::{Page, Record, Style};
use selten_game::continuous::{Continuous, Node};
use selten_game::continuous_states::{ContinuousStates, State};
use selten_math::polynomial::Formula;
use selten_math::{Control, Rational, Real};
use selten_solve::continuous::reply;
use selten_verify::continuous_states::Step;

const MOST_STATES_DRAWN: usize = 30;

pub fn show(call: &Call) -> SourceResult<Record> {
    let view = view_of(call)?;
    let record = show::record(call, view.clone())?;
    Ok(record.drawn(move |cx, style| figure(cx, &view.game, None, style)))
}

/// The states that may follow one, in order. The end of the game comes after the last state.
fn followers(game: &ContinuousStates, state: &State) -> Vec<usize> {
    let mut followers = Vec::new();
    for (leaf, node) in state.moves.nodes.iter().enumerate() {
        let mut ending = Formula::from(Rational::ONE);
        for (next, probability) in state.transitions.get(&leaf).into_iter().flatten() {
            followers.push(*next);
            ending -= probability;
        }
        if matches!(node, Node::Leaf(_)) && !ending.is_zero() {
            followers.push(game.states.len());
        }
    }
    followers.into_iter().sorted().dedup().collect()
}

fn follower_name(game: &ContinuousStates, follower: usize) -> String {
    let state = game.states.get(follower);
    state.map_or("end".into(), |state| state.name.to_string())
}

impl Description for Arc<View> {
    fn summary(&self, _: &Context, style: &Style) -> SourceResult<String> {
        let states = counted(self.game.states.len(), "state");
        let terms = pages::terms(&self.game, style);
        Ok(format!("{states} with continuous actions, {terms}"))
    }

    fn print(&self, _: &Context, style: &Style, page: &mut Page) -> SourceResult<()> {
        let game = &self.game;
        let mut rows = Vec::new();
        for state in game.states.iter().take(style.rows()) {
            let names = names(&state.moves, "");
            let moves = state.moves.decisions.iter().map(|own| {
                let who = &game.players[own.player];
                format!("{who}: {}", range_text(own, &names))
            });
            let followers = followers(game, state).into_iter();
            rows.push(vec![
                state.name.to_string(),
                moves.unique().join("; "),
                abridged(style, followers.map(|next| follower_name(game, next))),
            ]);
        }
        page.table(header(["state", "moves", "leads to"]), rows)
            .rest(style.rows(), game.states.len(), "states");
        Ok(())
    }
}

/// Whether every move starts a subgame.
fn has_perfect_information(moves: &Continuous) -> bool {
    let mut nodes = moves.nodes.iter().zip(&moves.stages);
    nodes.all(|(node, stage)| !matches!(node, Node::Move(..)) || stage.is_some())
}

pub fn info(call: &Call) -> SourceResult<Record> {
    let view = view_of(call)?;
    let game = &view.game;
    let mut nodes = game.states.iter().flat_map(|state| &state.moves.nodes);
    let mut states = game.states.iter();
    let mut details = Details::default();
    details.line(format!("It has {}.", counted(game.states.len(), "state")));
    let info = Info {
        kind: Kind::ContinuousStates.name().into(),
        size: Size::Infinite,
        is_zero_sum: game.discounts.iter().all_equal() && nodes.all(pays_nothing_in_all),
        is_symmetric: None,
        has_perfect_recall: true,
        has_perfect_information: states.all(|state| has_perfect_information(&state.moves)),
        details,
    };
    Ok(info.into_record(call)?.with("states", game.states.len()))
}

/// The states, and the ways between them. Those that an equilibrium takes in the first round are heavy.
pub fn figure(
    cx: &Context,
    game: &ContinuousStates,
    found: Option<&Equilibrium>,
    style: &Style,
) -> SourceResult<Figure> {
    let count = game.states.len();
    require_legible(count, MOST_STATES_DRAWN, "states")?;
    let mut arcs = Vec::new();
    for (from, state) in game.states.iter().enumerate() {
        let chances = match found {
            Some(found) => chances_from(found, from, &cx.control)?,
            None => vec![Rational::ZERO; count + 1],
        };
        for to in followers(game, state) {
            let is_heavy = chances[to].is_positive();
            let text = match is_heavy && !chances[to].is_one() {
                true => style.readable(&chances[to]),
                false => String::new(),
            };
            arcs.push(picture::Arc {
                from,
                to,
                text,
                is_heavy,
            });
        }
    }
    let can_end = arcs.iter().any(|arc| arc.to == count);
    let nodes = (0..count + usize::from(can_end)).map(|node| follower_name(game, node));
    let start = match game.start[..] {
        [(state, _)] => Some(state),
        _ => None,
    };
    Ok(Figure::Graph(Graph {
        nodes: nodes.collect(),
        arcs,
        start,
    }))
}

/// In equilibrium, the probability of each state that may follow one, and last that of the end.
fn chances_from(
    found: &Equilibrium,
    state: usize,
    control: &Control,
) -> SourceResult<Vec<Rational>> {
    let game = found.game();
    let stage = found.paths.stage(game, state);
    let strategy = |_: usize, decision: usize, seen: &[Real]| {
        reply(&stage, &found.paths.0[state], decision, seen, control)
    };
    let mut chances = vec![Rational::ZERO; game.states.len()];
    for (next, probability) in Step::new(game, state, &strategy, control)?.successors {
        chances[next % game.states.len()] += probability;
    }
    chances.push(Rational::ONE - chances.iter().sum::<Rational>());
    Ok(chances)
}
