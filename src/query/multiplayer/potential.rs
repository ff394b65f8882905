//! `potential`: its kind and its values, or a cycle of improvements.

use std::sync::Arc;

use indexmap::IndexSet;

use super::strategic::StrategicGame;
use crate::diagnostic::SourceResult;
use crate::runtime::call::Call;
use crate::runtime::value::{Page, Record, Style, Value};
use selten_game::counts::{Anonymous, Counts};
use selten_math::Rational;
use selten_solve::multiplayer::potential::{self, Potential};

/// The function is a map if the game has at most this many profiles, and is printed in full up to the second number.
const MAX_MAPPED: usize = 200_000;
const SHOWN: usize = 32;

/// The potential at a pure profile, in the game's units.
type Function = Arc<dyn Fn(&[usize]) -> Rational + Send + Sync>;

/// The cell of a pure profile, or the rank of its tally.
type Numbering = Arc<dyn Fn(&[usize]) -> usize + Send + Sync>;

pub fn answer(call: &Call) -> SourceResult<Record> {
    let form = StrategicGame::of(call)?;
    let name = call.game()?.name().to_string();
    let (found, number): (_, Numbering) = match form.clone() {
        StrategicGame::Table(table) => (
            potential::of_table(&table, call.control())?,
            Arc::new(move |actions| table.cell(actions)),
        ),
        StrategicGame::Family(game) => {
            let everyone = game.everyone();
            (
                potential::of_counts(&game, call.control())?,
                Arc::new(move |actions| everyone.rank(&game.population().tally(actions))),
            )
        }
        StrategicGame::Congestion(game) => {
            let rosenthal = Arc::new(move |actions: &[usize]| {
                game.potential(&game.loads(&game.population().tally(actions)))
            });
            let formula = "Rosenthal's: for each resource, add up its costs at the loads 1, 2, … up to its load.";
            return Ok(
                with_function(form, name, "Exact", rosenthal, formula).with("method", "rosenthal")
            );
        }
    };
    let whole = |heights: Vec<usize>| heights.into_iter().map(Rational::from).collect();
    let (kind, values, source): (_, Vec<Rational>, _) = match found {
        Potential::Exact(values) => (
            "Exact",
            values,
            "It is 0 where all take their first action, and follows from there one move at a time.",
        ),
        Potential::Ordinal(heights) => (
            "Ordinal",
            whole(heights),
            "It counts the gains on the longest path to each profile on which no mover loses.",
        ),
        Potential::Generalized(heights) => (
            "Generalized",
            whole(heights),
            "It counts the moves on the longest path of gains to each profile.",
        ),
        Potential::None(cycle) => {
            let profiles = match &form {
                StrategicGame::Family(game) => unrolled(game, &cycle),
                StrategicGame::Table(table) => {
                    cycle.iter().map(|&cell| table.actions_at(cell)).collect()
                }
                StrategicGame::Congestion(_) => Vec::new(),
            };
            return with_cycle(call, form, profiles);
        }
    };
    let sign = Rational::from(if call.game()?.in_costs() { -1 } else { 1 });
    let function = Arc::new(move |actions: &[usize]| &values[number(actions)] * &sign);
    Ok(with_function(form, name, kind, function, source).with("method", "deviations"))
}

/// The first profiles, with the last player's action changing fastest.
fn profiles(form: &StrategicGame, count: usize) -> impl Iterator<Item = Vec<usize>> + '_ {
    let next = |actions: &Vec<usize>| {
        let mover =
            (0..actions.len()).rfind(|&player| actions[player] + 1 < form.actions(player).len())?;
        let mut next = actions.clone();
        next[mover] += 1;
        next[mover + 1..].fill(0);
        Some(next)
    };
    std::iter::successors(Some(vec![0; form.players().len()]), next).take(count)
}

fn with_function(
    form: StrategicGame,
    name: String,
    kind: &'static str,
    function: Function,
    source: &'static str,
) -> Record {
    let cells = (0..form.players().len()).fold(1usize, |cells, player| {
        cells.saturating_mul(form.actions(player).len())
    });
    let read = form.clone();
    let evaluate = function.clone();
    let record = Record::new()
        .with("kind", kind)
        .with("exact", true)
        .lazy("function", move |_| {
            if cells.saturating_mul(read.players().len()) <= 2 * MAX_MAPPED {
                return Ok(Value::map(
                    profiles(&read, cells)
                        .map(|actions| (read.tuple(&actions), evaluate(&actions))),
                ));
            }
            let form = read.clone();
            let function = evaluate.clone();
            Ok(Value::function(
                "profile => its potential",
                1,
                move |cx, given| Ok(function(&form.read_pure(cx, &given[0])?).into()),
            ))
        });
    let record = if cells > MAX_MAPPED / form.players().len() {
        record.on_request("function")
    } else {
        record
    };
    let meaning = move |style: &Style| match kind {
        "Exact" => format!(
            "A move changes it by as much as it changes the mover's {}.",
            style.unit()
        ),
        "Ordinal" => format!(
            "A move changes it in the same direction as the mover's {}.",
            style.unit()
        ),
        _ => format!(
            "It {} whenever a mover gains. Some notes call this ordinal.",
            if style.in_costs { "falls" } else { "rises" }
        ),
    };
    let record = record.explained(move |_, _| {
        let mut page = Page::new("How the potential is found");
        page.line(match kind {
            "Exact" => "Around every cycle of moves, the movers' gains add up to 0.",
            "Ordinal" => "Around some cycle of moves the movers' gains do not add up to 0, so none is exact. No cycle has a gain and no loss.",
            _ => "Some cycle of moves has a gain and no loss, so none is ordinal. No cycle has only gains.",
        });
        page.line(source);
        Ok(page)
    });
    record.printed(move |_, style| {
        let article = if kind == "Generalized" { "a" } else { "an" };
        let mut page = Page::new(format!(
            "{name} has {article} {} potential",
            kind.to_lowercase()
        ));
        page.line(meaning(style));
        if matches!(form, StrategicGame::Congestion(_)) {
            page.line(format!("It is {source}"));
        }
        if form.is_few() {
            let shown = cells.min(if style.in_full { MAX_MAPPED } else { SHOWN });
            let row = |actions: Vec<usize>| {
                vec![
                    form.pure_text(&actions, style),
                    style.number(function(&actions)),
                ]
            };
            page.gap()
                .table(
                    vec!["profile".into(), "potential".into()],
                    profiles(&form, shown).map(row),
                )
                .rest(shown, cells, "profiles");
        } else {
            page.line("`.function` gives its value at a profile.");
        }
        Ok(page)
    })
}

/// A cycle of tallies as one of profiles. It goes round as often as it takes for the players to be back in their places.
fn unrolled(game: &Counts, ranks: &[usize]) -> Vec<Vec<usize>> {
    let everyone = game.everyone();
    let population = game.population();
    let mut actions = population.assign(&everyone.tally(ranks[0]));
    let mut seen = IndexSet::new();
    for &next in ranks.iter().cycle().skip(1) {
        if let (first, false) = seen.insert_full(actions.clone()) {
            return seen.into_iter().skip(first).collect();
        }
        let now = population.tally(&actions);
        let next = everyone.tally(next);
        let mover = actions
            .iter()
            .position(|&action| now[action] > next[action])
            .unwrap_or(0);
        actions[mover] = (0..now.len())
            .find(|&action| now[action] < next[action])
            .unwrap_or(0);
    }
    Vec::new()
}

fn with_cycle(call: &Call, form: StrategicGame, cycle: Vec<Vec<usize>>) -> SourceResult<Record> {
    let name = call.game()?.name().to_string();
    let record = Record::new().with("kind", "None").with(
        "cycle",
        Value::list(cycle.iter().map(|actions| form.tuple(actions))),
    );
    let record = record.with("exact", true).with("method", "deviations").explained(|_, _| {
        let mut page = Page::new("Why there is no potential");
        page.line("A potential of any kind improves with each move that gains, and so could not come back to where it started.");
        Ok(page)
    });
    Ok(record.printed(move |cx, style| {
        let mut page = Page::new(format!(
            "{name} has no potential: each of these {} moves is a gain, and they go round",
            cycle.len()
        ));
        let row = |step: usize| {
            let from = &cycle[step];
            let to = &cycle[(step + 1) % cycle.len()];
            let mover = (0..from.len())
                .find(|&player| from[player] != to[player])
                .unwrap_or(0);
            let mixes: Vec<_> = from
                .iter()
                .enumerate()
                .map(|(player, &action)| form.pure(player, action))
                .collect();
            let (by_group, group_of) = form.action_values(&mixes, true, &cx.control)?;
            let group = &by_group[group_of[mover]];
            let change = format!(
                "{} to {}",
                style.payoff(&group.payoff),
                style.payoff(&group.values[to[mover]])
            );
            Ok(vec![
                form.pure_text(from, style),
                form.players()[mover].to_string(),
                form.actions(mover)[to[mover]].to_string(),
                change,
            ])
        };
        let shown = cycle.len().min(style.rows());
        let header = ["from", "mover", "switches to", style.unit()]
            .map(String::from)
            .into();
        page.table(
            header,
            (0..shown).map(row).collect::<SourceResult<Vec<_>>>()?,
        )
        .rest(shown, cycle.len(), "moves");
        Ok(page)
    }))
}
