//! `regret` on a tree, Bayesian games included.

use std::sync::Arc;

use itertools::Itertools;

use super::chart::Chart;
use super::options::{self, LEARNERS, Methods};
use super::rounds::{self, Columns, Replay};
use super::{figures, run, working};
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::query::common::profile::{Choices, profile_value};
use crate::runtime::call::Call;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::Label;
use selten_game::tree::Tree;
use selten_math::Real;
use selten_solve::learning::{
    Cfr, Ending, Guarantee, Role, TreePlay, TreeRun, TreeStanding, Turn, cfr,
};

const METHODS: Methods<Cfr> = &[
    (Cfr::Discounted, "dcfr", "discounted CFR"),
    (Cfr::Plain, "cfr", "CFR"),
    (Cfr::Plus, "cfr_plus", "CFR+"),
];
/// The average strategies are printed for at most this many sets, unless everything is asked for.
const SETS_SHOWN: usize = 16;

fn names_one_of<M: Copy>(call: &Call, methods: Methods<M>) -> bool {
    let is_one = |word: &Value| options::named(methods, word).is_some();
    call.option("method").is_some_and(|given| {
        is_one(given) || given.entries().is_ok_and(|map| map.values().any(is_one))
    })
}

pub fn is_asked_for(call: &Call) -> bool {
    names_one_of(call, METHODS)
}

/// The numbers of a player's moves, in the order in which they are shown.
fn moves(tree: &Tree, player: usize) -> impl Iterator<Item = usize> + '_ {
    tree.infosets_of(player).flat_map(|set| tree.moves(set))
}

/// A probability for every move, with one player's filled in.
fn by_move(tree: &Tree, player: usize, strategy: &[f64], all: &mut Vec<f64>) {
    all.resize(tree.move_count(), 0.0);
    moves(tree, player)
        .zip(strategy)
        .for_each(|(number, &odds)| all[number] = odds);
}

fn profile(tree: &Tree, odds: &[f64]) -> SourceResult<Value> {
    tree.require_names()?;
    let sets: Vec<Vec<_>> = (0..tree.players().len())
        .map(|player| tree.infosets_of(player).collect())
        .collect();
    Ok(profile_value(tree, &|player, set| {
        odds[tree.moves(sets[player][set])]
            .iter()
            .map(Value::from)
            .collect()
    }))
}

fn settings(call: &Call, tree: &Tree) -> SourceResult<TreePlay> {
    let name = call.game()?.name();
    if names_one_of(call, LEARNERS) && !is_asked_for(call) {
        let error = Diagnostic::new(format!(
            "this method is for tables, and {name} is a game tree"
        ))
        .at(call.span_of("method"));
        return Err(error.help(format!(
            "use cfr, cfr_plus or dcfr, or ask `regret of strategic({name})`"
        )));
    }
    let mut roles = options::roles(call, tree, METHODS, "a tree")?;
    let mut starts = options::start(call, tree)?.mixes;
    for (player, (role, start)) in roles.iter_mut().zip(&mut starts).enumerate() {
        for strategy in start.iter_mut().chain(if let Role::Fixed(fixed) = role {
            Some(fixed)
        } else {
            None
        }) {
            by_move(tree, player, &std::mem::take(strategy), strategy);
        }
    }
    Ok(TreePlay {
        roles,
        starts,
        length: options::definite_length(call)?,
    })
}

pub fn regret(call: &Call) -> SourceResult<Record> {
    let game = call.game()?;
    let tree = call.game()?.tree(&call.cx)?;
    let settings = settings(call, &tree)?;
    let names = tree.require_names();
    if call.has("file") {
        names.clone()?;
    }
    let played = tree.clone();
    let asked = settings.clone();
    let replay: Replay<_> =
        Arc::new(move |observer, control| cfr(&played, &asked, observer, control));
    let columns = |(player, name): (usize, &Label)| {
        let (tree, sets) = (&tree, tree.infosets_of(player));
        let at = |set| {
            tree.actions(set)
                .iter()
                .map(move |action| Label::text(&format!("{action} | {}", tree.infoset_name(set))))
        };
        Columns {
            player: format!("{name} "),
            actions: sets.flat_map(at).collect(),
            draws: false,
        }
    };
    let unit = if game.in_costs() { "cost" } else { "payoff" };
    let run = Arc::new(rounds::play(
        call,
        &replay,
        || tree.players().iter().enumerate().map(columns).collect(),
        unit,
    )?);
    let players: Arc<[Label]> = tree.players().into();
    let by_player = |field: fn(&TreeStanding) -> f64| {
        Value::by_player(&players, run.standings.iter().map(field))
    };
    let lazily = |field: fn(&TreeRun) -> &[f64]| {
        let tree = tree.clone();
        let run = run.clone();
        move |_: &_| profile(&tree, field(&run))
    };
    let record = Record::new()
        .with("external", by_player(|own| own.external))
        .with("bound", by_player(|own| own.bound))
        .lazy("average", lazily(|run| &run.average))
        .lazy("final", lazily(|run| &run.last))
        .with("payoffs", by_player(|own| own.payoff))
        .with("nash_gap", run.nash_gap());
    let record = if names.is_ok() {
        record
    } else {
        record.on_request("average").on_request("final")
    };
    let record = run::ending_fields(record, run.rounds, run.ending).with("exact", false);
    let record = Chart::new(&run.trace)
        .with_field(record.with("method", options::common_names(METHODS, &settings.roles).0));
    let rules: Vec<_> = settings
        .roles
        .iter()
        .map(working::tree_rule)
        .unique()
        .collect();
    let explained = (tree.clone(), replay.clone(), run.rounds);
    let drawn = run.clone();
    let record = record.drawn(move |_, _| {
        figures::together(
            figures::regret(&players, &drawn.trace)
                .into_iter()
                .collect(),
        )
    });
    let record = record.explained(move |cx, style| {
        let (tree, replay, rounds) = &explained;
        let first_set = |(player, name): (usize, &Label)| match tree.infosets_of(player).next() {
            Some(set) => (
                format!("{name} at {}", tree.infoset_name(set)),
                tree.actions(set).to_vec(),
            ),
            None => (name.to_string(), Vec::new()),
        };
        working::first_rounds(
            cx,
            style,
            &rules,
            (replay, *rounds),
            &tree
                .players()
                .iter()
                .enumerate()
                .map(first_set)
                .collect::<Vec<_>>(),
        )
    });
    let shown = tree.clone();
    let name = game.name().to_string();
    let record = rounds::with_history(
        record,
        replay,
        (run.rounds, tree.move_count()),
        move |turns: &[Turn]| {
            let mut odds = Vec::new();
            turns
                .iter()
                .enumerate()
                .for_each(|(player, turn)| by_move(&tree, player, turn.mix, &mut odds));
            profile(&tree, &odds)
        },
    );
    Ok(record.printed(move |_, style| {
        if style.in_full {
            names.clone()?;
        }
        Ok(page(&name, &shown, &settings, &run, style))
    }))
}

fn page(name: &str, tree: &Tree, settings: &TreePlay, run: &TreeRun, style: &Style) -> Page {
    let method = options::common_names(METHODS, &settings.roles).1;
    let note = run::ending_note(run.ending, false);
    let mut page = Page::new(format!(
        "{name} after {} of {method} {note}",
        run::rounds_text(run.rounds)
    ));
    let row = |(player, own): (usize, &TreeStanding)| {
        vec![
            tree.players()[player].to_string(),
            options::names(METHODS, &settings.roles[player]).1.into(),
            style.payoff(own.payoff),
            style.number(own.gain),
            style.number(own.external),
            run::total(&own.external.into(), run.rounds, style),
            if own.guarantee == Guarantee::Nothing {
                "none".into()
            } else {
                style.number(own.bound)
            },
        ]
    };
    let header = [
        "",
        "method",
        style.unit(),
        "best response gains",
        "regret per round",
        "in total",
        "bound per round",
    ];
    page.table(
        header.map(String::from).into(),
        run.standings.iter().enumerate().map(row),
    )
    .gap();
    let reached = settings.length.until.map(|until| match run.ending {
        Ending::Converged => format!(", which is within {until}"),
        _ => format!(", which is not yet within {until}"),
    });
    page.line(format!(
        "  The Nash gap of the average profile is {}{}.",
        style.number(run.nash_gap()),
        reached.unwrap_or_default()
    ));
    if settings
        .roles
        .iter()
        .any(|role| matches!(role, Role::Learner(Cfr::Plus | Cfr::Discounted)))
    {
        page.line("  Later rounds weigh more, in the average and in the regret.");
    }
    let count = tree.infoset_count();
    if style.in_full || count <= SETS_SHOWN {
        let row = |set: usize| {
            let mix: Vec<Real> = run.average[tree.moves(set)]
                .iter()
                .map(|&odds| odds.into())
                .collect();
            let place =
                [&tree.players()[tree.mover(set)], &tree.infoset_name(set)].map(Label::to_string);
            place
                .into_iter()
                .chain([run::mix_text(tree.actions(set), &mix, style)])
                .collect()
        };
        let sets = (0..tree.players().len()).flat_map(|player| tree.infosets_of(player));
        page.gap().table(
            ["", "at", "average play"].map(String::from).into(),
            sets.map(row),
        );
    } else {
        page.line(format!(
            "  The field `average` has the play at all {count} information sets."
        ));
    }
    Chart::new(&run.trace).print(&mut page, "the largest regret per round");
    page
}
