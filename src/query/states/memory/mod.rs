//! Strategies with memory in a game with states: `expected`, `best_response`, `verify` and `patience`.
//!
//! The automata are run together with the game, which makes them Markov strategies of a larger one.

pub(super) mod automata;
mod product;

use super::view::View;
use crate::diagnostic::SourceResult;
use crate::query::common::best_response::{Best, BestResponse};
use crate::query::common::expected::Expectation;
use crate::query::common::phrase::Phrase;
use crate::query::common::phrase::header;
use crate::query::common::profile::Profile;
use crate::query::common::verdict::{Deviation, Verdict};
use crate::query::repeated::{patience, working::temptations_page};
use crate::runtime::call::Call;
use crate::runtime::catalogue::Lack;
use crate::runtime::catalogue::Need;
use crate::runtime::value::Page;
use crate::runtime::value::Record;
use crate::runtime::value::Style;
use crate::runtime::value::Value;
use automata::Response;
use indexmap::IndexSet;
use itertools::Itertools;
use product::Product;
use rustc_hash::FxHashMap;
use selten_game::repeated::Reach;
use selten_game::states::Numbers;
use selten_math::Control;
use selten_solve::repeated::{DecisionProblem, discount_ranges_with_states, temptations};
use selten_solve::states::{self, Solution};
use selten_verify::states::{self as check, assess};
use std::sync::Arc;

pub const ONE_MOVE_A_ROUND: Need = Need {
    what: "states in which the players move at once, since an automaton takes one action in a round",
    lack: lack_of_rounds,
    instead: &[],
};

fn lack_of_rounds(call: &Call) -> SourceResult<Option<Lack>> {
    let view = View::of(call)?;
    let stages = view.stationary();
    let later = (0..stages.count()).find(|&stage| !stages.begins_state(stage));
    let mut sets = view.sets().iter().map(|set| (set.stage, set.player));
    let stage = later.or_else(|| sets.by_ref().duplicates().next().map(|(stage, _)| stage));
    Ok(stage.map(|stage| {
        Lack::new(format!(
            "in the state {}, a player moves after seeing something",
            view.names()[view.state_of(stage)]
        ))
    }))
}

/// Whether some strategy after `profile=` is an automaton.
pub fn is_asked_for(call: &Call) -> SourceResult<bool> {
    let Some(profile) = call.option("profile") else {
        return Ok(false);
    };
    let strategies = Profile::strategies(&call.cx, &call.players()?, profile).unwrap_or_default();
    Ok(automata::is_automaton(profile)
        || strategies
            .iter()
            .any(|(_, strategy)| automata::is_automaton(strategy)))
}

pub fn expected(call: &Call) -> SourceResult<Record> {
    let product = Arc::new(Product::read(call, Reach::Path, None)?);
    let values = assess(&product.game.stages, &product.profile(), call.control())?.values;
    let players = product.view.players.len();
    let payoffs = (0..players).map(|player| product.at_start(&values, player));

    let mut expectation = Expectation::new(call, payoffs, "policy_evaluation")?;
    expectation.is_exact = values.is_exact();
    let view = product.view.clone();
    expectation.terms = Some(Phrase::new(move |style| {
        format!("with {}", view.terms(style))
    }));
    Ok(product.worked(expectation.into_record(), values))
}

pub fn best_response(call: &Call) -> SourceResult<Record> {
    let player = call.player()?;
    let mut product = Product::read(call, Reach::All, Some(player))?;
    let policy = best_policy(call, &product, player)?;
    let payoff = product.worth(&policy);
    let strategy = Value::object(as_automaton(&product, player, &policy));

    // In the working, the player follows the response.
    let stages = &product.game.stages;
    let moves = (0..stages.count()).flat_map(|stage| stages.moves(stage, player));
    for (own, place) in moves.enumerate() {
        product.game.profile[place] = policy.profile.rational_at(own);
    }
    let values = assess(stages, &product.profile(), call.control())?.values;
    let product = Arc::new(product);

    let mut response = BestResponse::new(call, Best::Strategy, &payoff, "policy_iteration")?;
    response.is_exact = payoff.is_exact();
    let printed = product.clone();
    response.details.add(move |_, style, page| {
        print_response(page, &printed, player, style);
        Ok(())
    });
    Ok(product.worked(response.into_record(move || strategy.clone()), values))
}

fn best_policy(call: &Call, product: &Product, player: usize) -> SourceResult<Solution> {
    Ok(states::best_response(
        &product.game.stages,
        player,
        &product.profile(),
        call.control(),
    )?)
}

/// By stage: the action of a pure policy of one player.
fn actions_of(product: &Product, player: usize, policy: &Solution) -> Vec<usize> {
    let mut actions = Vec::new();
    let mut first = 0;
    for stage in 0..product.game.stages.count() {
        let size = product.game.stages.moves(stage, player).len();
        actions.push(
            (0..size)
                .position(|action| policy.profile.rational_at(first + action).is_one())
                .unwrap_or(0),
        );
        first += size;
    }
    actions
}

/// The automaton that keeps track of what the others' remember.
fn as_automaton(product: &Product, player: usize, policy: &Solution) -> Response {
    let game = &product.game;
    let mut memories = IndexSet::new();
    let numbers = Vec::from_iter(
        game.situations
            .iter()
            .map(|situation| memories.insert_full(&situation.memories).0),
    );
    let mut response = Response {
        view: product.view.clone(),
        player,
        actions: FxHashMap::default(),
        next: FxHashMap::default(),
        memories: memories.len(),
    };
    for (stage, action) in actions_of(product, player, policy).into_iter().enumerate() {
        let original = game.situations[stage].stage;
        response.actions.insert((numbers[stage], original), action);
        for (cell, own) in product
            .view
            .stages()
            .cells(original)
            .zip(game.stages.cells(stage))
        {
            if let Some((next, _)) = game.stages.successors(own).first() {
                response
                    .next
                    .insert((numbers[stage], cell), numbers[*next as usize]);
            }
        }
    }
    response
}

fn print_response(page: &mut Page, product: &Product, player: usize, style: &Style) {
    let stages = &product.game.stages;
    let moving = (0..stages.count()).filter(|&stage| !product.actions(stage, player).is_empty());
    let rows = moving.clone().take(style.rows()).map(|stage| {
        let mix = &product.game.profile[stages.moves(stage, player)];
        vec![
            product.place(stage),
            style.mix(product.actions(stage, player), mix),
        ]
    });
    page.table(header(["state", "action"]), rows)
        .rest(style.rows(), moving.count(), "states");
}

pub fn verify(call: &Call) -> SourceResult<Record> {
    let product = Arc::new(Product::read(call, Reach::All, None)?);
    let found = assess(&product.game.stages, &product.profile(), call.control())?;
    let is_perfect = call.has("spe");
    let deviations = if is_perfect {
        found.deviations
    } else {
        best_responses(call, &product, &found.values)?
    };

    let is_exact = found.values.is_exact() && deviations.iter().all(|own| own.gain.is_exact());
    let tolerance = super::verify::tolerance(call, &product.view, is_exact)?;
    let (noun, scope, then) = if is_perfect {
        (
            "subgame-perfect equilibrium",
            "after any history",
            "once, and then following the strategy",
        )
    } else {
        (
            "Nash equilibrium",
            "for any number of rounds",
            "and responding best from then on",
        )
    };
    let mut verdict = Verdict::new(call, noun, "deviations", &tolerance)?;
    verdict.is_exact = is_exact;
    verdict.assurance = format!("Nobody gains by deviating, {scope}.").into();

    if let Some(check::Deviation {
        stage,
        player,
        action,
        gain,
    }) = tolerance.worst(deviations)
    {
        let action = &product.actions(stage, player)[action];
        let history = product.history(stage);
        let when = if history.is_empty() {
            "In the first round".into()
        } else {
            format!("After {}", product.history_text(stage))
        };
        let history = history
            .iter()
            .map(|(state, actions)| Value::tuple([state, actions]));
        let deviation = Deviation::new(player, action, gain, format!("playing {action} {then}"));
        verdict.weigh(
            deviation
                .at(format!("{when}, in {}", product.place(stage)))
                .with("history", Value::list(history)),
        );
    }
    Ok(product.worked(verdict.into_record(), found.values))
}

/// What each player's best response gains from the start, with a place on the path at which it leaves the profile.
fn best_responses(
    call: &Call,
    product: &Product,
    values: &Numbers,
) -> SourceResult<Vec<check::Deviation>> {
    let players = product.view.players.len();
    let mut deviations = Vec::new();
    for player in 0..players {
        let policy = best_policy(call, product, player)?;
        let gain =
            super::verify::difference(&product.worth(&policy), &product.at_start(values, player));
        if let Some((stage, action)) =
            departure(product, player, &actions_of(product, player, &policy))
        {
            deviations.push(check::Deviation {
                stage,
                player,
                action,
                gain,
            });
        }
    }
    Ok(deviations)
}

/// The first stage on the path at which these actions are not the automaton's.
fn departure(product: &Product, player: usize, actions: &[usize]) -> Option<(usize, usize)> {
    let game = &product.game;
    let mut path = IndexSet::<usize>::from_iter(0..game.start.len());
    for place in 0.. {
        let stage = *path.get_index(place)?;
        if !game.profile[game.stages.moves(stage, player)][actions[stage]].is_one() {
            return Some((stage, actions[stage]));
        }
        for (cell, _) in game.stages.played(stage, &game.profile, None) {
            path.extend(
                game.stages
                    .successors(cell)
                    .iter()
                    .map(|(next, _)| *next as usize),
            );
        }
    }
    None
}

pub fn patience(call: &Call) -> SourceResult<Record> {
    let product = Arc::new(Product::read(call, Reach::All, None)?);
    let found = discount_ranges_with_states(&product.game, call.control())?;
    let drawn = product.clone();
    Ok(
        patience::record(call, found, "the roots of each deviation's gain")?
            .drawn(move |_, style| drawn.figure(style))
            .explained(move |cx, style| thresholds(&product, style, &cx.control)),
    )
}

fn thresholds(product: &Product, style: &Style, control: &Control) -> SourceResult<Page> {
    let game = &product.game;
    let mut deviations = temptations(&DecisionProblem::of_product(game, control)?, control)?;
    deviations.retain(|found| {
        !game.profile[game.stages.moves(found.state, found.player)][found.action].is_one()
    });
    Ok(temptations_page(&deviations, style, |found| {
        [
            format!(
                "{}, in {}",
                product.history_text(found.state),
                product.state(found.state)
            ),
            product.view.players[found.player].to_string(),
            product.actions(found.state, found.player)[found.action].to_string(),
        ]
    }))
}
