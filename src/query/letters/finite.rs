//! Tables and trees in letters: their equilibria, and `value`.

use std::sync::Arc;

use itertools::Itertools;

use super::Letters;
use super::listed::{Entry, in_numbers};
use super::validity::{Validity, clause, finished};
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::query::common::profile::{Profile, profile_value};
use crate::query::parametric::symbolic::numbers_by_node;
use crate::runtime::call::Call;
use crate::runtime::eval::{Context, Kind};
use crate::runtime::value::{Page, Record, Value};
use selten_game::letters::{LetteredTree, whole};
use selten_math::Real;
use selten_math::local::{Conditions, Relation};
use selten_math::polynomial::Formula;
use selten_solve::letters::behaviour;

/// The most nodes of a tree in letters.
const MAX_NODES: usize = 50_000;

const HOW: &str = "The same actions are played, and the ties between them are solved as equations.";

fn tree(cx: &Context, letters: &Letters) -> SourceResult<Arc<LetteredTree>> {
    let tree = letters.game.tree(cx)?;
    if tree.node_count() > MAX_NODES {
        return Err(Diagnostic::limit(format!(
            "this game has more than {MAX_NODES} nodes, which is the limit with letters"
        )));
    }
    let numbers = numbers_by_node(cx, &letters.game, &letters.rules.game, Value::formula)?;
    Ok(Arc::new(LetteredTree { tree, numbers }))
}

pub fn entries(
    call: &Call,
    letters: &Letters,
    answer: &Record,
) -> SourceResult<Vec<Option<Entry>>> {
    let game = tree(&call.cx, letters)?;
    let conditions = letters.conditions();
    let listed = in_numbers(&call.cx, answer)?;
    listed
        .iter()
        .map(|own| entry(call, letters, &game, own, &conditions))
        .collect()
}

/// `known` has the `strategies` in numbers.
fn entry(
    call: &Call,
    letters: &Letters,
    game: &Arc<LetteredTree>,
    known: &Record,
    conditions: &Conditions,
) -> SourceResult<Option<Entry>> {
    let tree = &*game.tree;
    let given = Profile::read(&call.cx, tree, &known.get(&call.cx, "strategies")?)?;
    let mut numbers = Vec::from_iter(tree.pure_behaviour(|_| 0).into_iter().map(Real::from));
    for (infoset, place) in tree.places().into_iter().enumerate() {
        if let Some(mix) = given.real(tree.mover(infoset), place) {
            numbers[tree.moves(infoset)].clone_from_slice(mix);
        }
    }
    let is_perfect = call.query.name == "spe";
    let Some(found) = behaviour(game, &numbers, is_perfect, conditions, call.control())? else {
        return Ok(None);
    };

    let profile = found.answer.clone();
    let strategies = profile_value(tree, &|player, set| {
        let infoset = tree.infosets_of(player).nth(set);
        let mix = &profile[infoset.map_or(0..0, |own| tree.moves(own))];
        mix.iter().map(|odds| letters.value(odds)).collect()
    });
    let rows = rows(letters, game, &profile);
    let mut by_player = (0..tree.players().len()).map(|player| {
        let moves = tree.infosets_of(player).flat_map(|own| tree.moves(own));
        moves.map(|own| &profile[own]).counts()
    });
    let is_symmetric = by_player.all_equal();
    let letters = letters.clone();
    let game = game.clone();
    Ok(Some(Entry {
        rows,
        strategies,
        payoffs: found.payoffs.clone(),
        is_symmetric,
        outcome: Some(Arc::new(move |cx| outcome(cx, &letters, &game, &profile))),
        replies: None,
        validity: Validity::exactly(&found.conditions),
    }))
}

fn rows(letters: &Letters, game: &LetteredTree, profile: &[Formula]) -> Vec<[String; 2]> {
    let tree = &*game.tree;
    let mut rows = Vec::new();
    for (player, name) in tree.players().iter().enumerate() {
        let mut parts = tree.infosets_of(player).map(|infoset| {
            let mix = letters.mix_text(tree.actions(infoset), &profile[tree.moves(infoset)]);
            match tree.infosets_of(player).len() {
                1 => mix,
                _ => format!("{}: {mix}", tree.infoset_name(infoset)),
            }
        });
        rows.push([name.to_string(), parts.join("; ")]);
    }
    rows
}

/// The distribution over plays.
fn outcome(
    cx: &Context,
    letters: &Letters,
    game: &LetteredTree,
    profile: &[Formula],
) -> SourceResult<Value> {
    let is_by_player = letters.game.kind(cx)? == Kind::Table;
    let mut plays = Vec::new();
    let mut pending = vec![(0, whole(1))];
    while let Some((node, reach)) = pending.pop() {
        cx.tick()?;
        if !game.is_leaf(node) {
            let branches = game.tree.children(node).zip(game.odds(profile, node));
            pending.extend(
                branches
                    .filter(|own| !own.1.is_zero())
                    .map(|(child, odds)| (child, &reach * odds)),
            );
            continue;
        }
        let actions = Vec::from_iter(
            game.tree
                .play(node)
                .into_iter()
                .map(|step| Value::from(step.action)),
        );
        let variables = letters.rules.variables(cx, &actions, is_by_player)?;
        plays.push((letters.play(&actions, variables), letters.value(&reach)));
    }
    Ok(Value::map(plays.into_iter().rev()))
}

pub fn value(call: &Call) -> SourceResult<Record> {
    let letters = Letters::read(call)?;
    let answer = super::in_numbers(call)?.bare_answer()?;
    let game = tree(&call.cx, &letters).map_err(|error| letters.explain_refusal(error))?;

    // The game has a value only while its sum stays constant.
    let mut conditions = letters.conditions();
    let sums = game.tree.leaves().map(|(leaf, _)| {
        game.numbers[leaf]
            .iter()
            .fold(whole(0), |sum, own| sum + own)
    });
    for (first, second) in sums.tuple_windows() {
        conditions.require(&(first - second), Relation::Zero);
    }

    let name = call.game()?.name().to_string();
    let Some(found) = entry(call, &letters, &game, &answer, &conditions)? else {
        return Err(letters
            .no_formula(&format!("the value of {name}"))
            .at(call.span_of("letters")));
    };
    let record = Record::new()
        .with("value", letters.value(&found.payoffs[0]))
        .with("strategies", &found.strategies);
    let parts = vec![found.validity.clone()];
    let record = finished(record, &letters, answer, HOW, parts.clone());
    Ok(record.printed(move |cx, style| {
        let unit = if style.in_costs { "a cost of " } else { "" };
        let value = letters.payoff_text(&found.payoffs[0], style);
        let mut page = Page::new(format!(
            "The value of {name} to {} is {unit}{value} (exact)",
            found.rows[0][0]
        ));
        let header = ["player", "an optimal strategy"].map(String::from).into();
        page.table(header, found.rows.iter().map(|own| own.to_vec()));
        page.gap()
            .line(format!("These are {}.", clause(cx, &letters, &parts)?));
        Ok(page)
    }))
}
