//! The built-ins that go between a tree and its whole plans.

use super::profiles::tree_of;
use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::query::common::profile::{Choices, Profile, strategy_value};
use crate::runtime::catalogue::{Arguments, Builtin, Parameter, Shape};
use crate::runtime::eval::{Context, Game, Kind, distribution};
use crate::runtime::value::Value;
use selten_game::tree::{Plan, Tree};
use selten_math::{Rational, Real};

const GAME: Parameter = Parameter::new("game", Shape::Game);
const PLAYER: Parameter = Parameter::new("player", Shape::Label);

pub const BUILTINS: &[Builtin] = &[
    Builtin {
        name: "strategic",
        parameters: &[GAME, Parameter::optional("reduced", Shape::Truth)],
        returns: Shape::Game,
        help: "A tree's strategic form, whose actions are whole plans. Reduced plans leave out the sets that they rule out.",
        example: "len(actions(strategic(repeated(matrix([[1, 0], [0, 1]]), rounds = 2), reduced = true), Row)) == 8",
        run: strategic,
    },
    Builtin {
        name: "behavioural",
        parameters: &[GAME, PLAYER, Parameter::new("plans", Shape::Any)],
        returns: Shape::Any,
        help: "The behaviour strategy that acts like a distribution over a player's whole plans.",
        example: "behavioural(matrix([[1], [0]]), Row, {{Start: 1}: 1/3, {Start: 2}: 2/3})[2] == 2/3",
        run: behavioural,
    },
    Builtin {
        name: "mixed",
        parameters: &[GAME, PLAYER, Parameter::new("strategy", Shape::Any)],
        returns: Shape::Any,
        help: "The distribution over whole plans that acts like a player's behaviour strategy.",
        example: "len(mixed(repeated(matrix([[1], [0]]), rounds = 2), Row, seen => uniform(1..2))) == 8",
        run: mixed,
    },
];

fn strategic(cx: &Context, given: &Arguments) -> SourceResult<Value> {
    let game = given[0].game()?;
    let reduced = given.get(1).map(Value::truth).transpose()? == Some(true);
    if game.kind(cx)? == Kind::Table {
        return Ok(given[0].clone());
    }
    let tree = tree_of(cx, game)?;
    tree.require_names()?;
    let table = tree.strategic_form(reduced, &cx.control).map_err(|error| {
        Diagnostic::from(error).help("`equilibria`, `value` and `spe` work on the tree itself")
    })?;
    let name = format!(
        "strategic({}{})",
        game.name(),
        if reduced { ", reduced = true" } else { "" }
    );
    Ok(Game::from_table(name, table.0, Some(game)).into())
}

fn player_of(cx: &Context, given: &Arguments) -> SourceResult<(std::sync::Arc<Tree>, usize)> {
    let game = given[0].game()?;
    let tree = tree_of(cx, given[0].game()?)?;
    tree.require_names()?;
    Ok((
        tree.clone(),
        given[1].position_in(tree.players(), &format!("a player of {}", game.name()))?,
    ))
}

/// The probabilities as rationals, and whether they were so already.
fn settled(numbers: &[Value]) -> SourceResult<(Vec<Rational>, bool)> {
    Ok((
        distribution::rounded(numbers.iter())?,
        numbers
            .iter()
            .all(|number| matches!(number, Value::Number(_))),
    ))
}

fn probability(number: &Rational, is_exact: bool) -> Value {
    if is_exact {
        number.into()
    } else {
        number.to_f64().into()
    }
}

/// The action that a mix takes for sure. `written` is the plan of which it is a part.
fn sure_action(mix: &[Real], written: &Value) -> SourceResult<usize> {
    for (action, odds) in mix.iter().enumerate() {
        if odds.as_rational().is_some_and(Rational::is_one) {
            return Ok(action);
        }
    }
    bail!(
        "a plan takes one action at each set, but {} mixes",
        written.brief()
    )
}

fn read_plan(cx: &Context, tree: &Tree, player: usize, written: &Value) -> SourceResult<Plan> {
    let mixes = Profile::read_strategy(cx, tree, player, written)?.into_iter();
    let plan: Plan = mixes
        .map(|mix| mix.map(|mix| sure_action(&mix, written)).transpose())
        .collect::<SourceResult<_>>()?;
    let needed = tree.reduced(
        player,
        &plan.iter().map(|action| action.or(Some(0))).collect(),
        &tree.places(),
    );
    match tree
        .infosets_of(player)
        .zip(plan.iter().zip(needed))
        .find(|(_, (given, needed))| given.is_none() && needed.is_some())
    {
        Some((infoset, _)) => {
            bail!(
                "the plan {} does not say what to do at {}",
                written.brief(),
                tree.infoset_name(infoset)
            )
        }
        None => Ok(plan),
    }
}

fn behavioural(cx: &Context, given: &Arguments) -> SourceResult<Value> {
    let (tree, player) = player_of(cx, given)?;
    let weighted = distribution::read(cx, &given[2])?;
    let (odds, is_exact) = settled(&weighted.values().cloned().collect::<Vec<_>>())?;
    let plans = weighted
        .keys()
        .map(|plan| read_plan(cx, &tree, player, plan))
        .collect::<SourceResult<Vec<_>>>()?;
    let mut profile = vec![Rational::ZERO; tree.move_count()];
    let infosets = Vec::from_iter(tree.infosets_of(player));
    tree.behave_as(
        player,
        &plans.into_iter().zip(odds).collect::<Vec<_>>(),
        &mut profile,
    )?;
    Ok(strategy_value(&*tree, player, &|set| {
        profile[tree.moves(infosets[set])]
            .iter()
            .map(|odds| probability(odds, is_exact))
            .collect()
    }))
}

fn mixed(cx: &Context, given: &Arguments) -> SourceResult<Value> {
    let (tree, player) = player_of(cx, given)?;
    let strategy = Profile::read(cx, &*tree, &Value::map([(&given[1], &given[2])]))?;
    let mut profile = vec![Rational::ZERO; tree.move_count()];
    for (set, infoset) in tree.infosets_of(player).enumerate() {
        profile[tree.moves(infoset)].clone_from_slice(&strategy.require(&*tree, player, set)?);
    }
    let mixture = tree.mixture(player, &profile, &cx.control)?;
    Value::map(mixture.iter().map(|(plan, odds)| {
        (
            tree.plan_label(player, plan),
            probability(odds, strategy.is_rational()),
        )
    }))
    .within_limits()
}
