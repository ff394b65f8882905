//! A run on a table as a result: its fields, and the parts of its page.

use std::sync::Arc;

use itertools::Itertools;

use super::chart::Chart;
use crate::query::common::profile::profile_value;
use crate::runtime::value::{Page, Record, Sequence, Style, Value};
use selten_game::{Label, Table};
use selten_math::{Rational, Real};
use selten_solve::learning::{Ending, Gap, Guarantee, Performance, Run};

/// The joint play is a grid up to this many actions each, and otherwise a list of this many tuples.
const GRID_ACTIONS: usize = 10;

pub fn ending_fields(record: Record, rounds: u64, ending: Ending) -> Record {
    let is_complete = !matches!(ending, Ending::Limit | Ending::Stopped);
    record
        .with("rounds", rounds)
        .with("converged", ending == Ending::Converged)
        .with("complete", is_complete)
}

pub fn fields(table: &Arc<Table>, run: &Arc<Run>, method: &str) -> Record {
    let players: Arc<[Label]> = table.players().into();
    let by_player = |field: fn(&Performance) -> Real| {
        Value::by_player(&players, run.standings.iter().map(field))
    };
    let profile = |mixes: &[Vec<Real>]| {
        profile_value(&**table, &|player, _| {
            mixes[player].iter().map(Value::from).collect()
        })
    };
    let cells = table.clone();
    let shares = run.clone();
    let record = Record::new()
        .with("external", by_player(|own| own.regrets.external.clone()))
        .with("internal", by_player(|own| own.regrets.internal.clone()))
        .with("swap", by_player(|own| own.regrets.swap.clone()))
        .with("bound", by_player(|own| own.bound.into()))
        .with("average", profile(&run.average))
        .with("final", profile(&run.last))
        .lazy("joint", move |cx| {
            Sequence::require_room(cells.cells() * (cells.players().len() + 1))?;
            let share = |(cell, share)| {
                cx.tick()
                    .map(|()| (actions(&cells, &cells.actions_at(cell)), share))
            };
            Ok(Value::map(
                shares
                    .joint
                    .iter()
                    .enumerate()
                    .map(share)
                    .collect::<Result<Vec<_>, _>>()?,
            ))
        })
        .with("payoffs", by_player(|own| own.payoff.clone()))
        .with("nash_gap", run.gap(Gap::Nash))
        .with("ce_gap", run.gap(Gap::Correlated))
        .with("cce_gap", run.gap(Gap::Coarse));
    ending_fields(record, run.rounds, run.ending)
        .with("exact", run.nash_gap.is_exact())
        .with("method", method)
}

/// A tuple with an action for each player.
pub fn actions(table: &Table, actions: &[usize]) -> Value {
    Value::tuple(
        actions
            .iter()
            .enumerate()
            .map(|(player, &action)| &table.actions(player)[action]),
    )
}

pub fn rounds_text(rounds: u64) -> String {
    crate::diagnostic::counted(rounds as usize, "round")
}

/// What a heading says of a run that did not simply play its rounds.
pub fn ending_note(ending: Ending, is_exact: bool) -> String {
    let accuracy = if is_exact { "exact" } else { "approximate" };
    match ending {
        Ending::Limit => {
            format!("({accuracy}; it has not converged, and without `T=` this is the limit)")
        }
        Ending::Stopped => format!("({accuracy}; it was stopped before its end)"),
        _ => format!("({accuracy})"),
    }
}

/// A number per round, as a total.
pub fn total(per_round: &Real, rounds: u64, style: &Style) -> String {
    match per_round.as_rational() {
        Some(exact) => style.number(exact * Rational::from(rounds)),
        None => Some(per_round.to_f64() * rounds as f64)
            .filter(|x| x.is_finite())
            .map_or("past 1e308".into(), |x| style.number(x)),
    }
}

/// Without the actions that are all but unused, and with the likeliest first if there are many.
pub fn mix_text(actions: &[Label], mix: &[Real], style: &Style) -> String {
    const MANY: usize = 6;
    const UNUSED: f64 = 5e-5;
    let mut used: Vec<_> = actions
        .iter()
        .zip(mix)
        .filter(|(_, odds)| style.in_full || odds.is_exact() || odds.to_f64() >= UNUSED)
        .collect();
    used.retain(|(_, odds)| odds.as_rational().is_none_or(|odds| !odds.is_zero()));
    let is_cut = used.len() > MANY && !style.in_full;
    if is_cut {
        used = used
            .into_iter()
            .k_largest_by(MANY / 2, |a, b| a.1.compare(b.1))
            .collect();
    }
    let (names, odds): (Vec<_>, Vec<_>) = used.into_iter().unzip();
    let text = Style {
        digits: style.digits.or((!mix[0].is_exact()).then_some(4)),
        ..*style
    }
    .mix(&names, odds);
    if is_cut || names.is_empty() {
        format!("{text} + … ({} actions)", actions.len())
    } else {
        text
    }
}

/// The three regrets and the bound, per round and in total.
pub fn print_regrets(
    page: &mut Page,
    style: &Style,
    names: &[String],
    standings: &[Performance],
    rounds: u64,
) {
    let has_bounds = standings
        .iter()
        .any(|own| own.guarantee != Guarantee::Nothing);
    let row = |(name, own): (&String, &Performance), is_total: bool| {
        let number = |number: &Real| {
            if is_total {
                total(number, rounds, style)
            } else {
                style.number(number)
            }
        };
        let bound = if own.guarantee == Guarantee::Nothing {
            "none".into()
        } else {
            number(&own.bound.into())
        };
        let regrets = [
            &own.regrets.external,
            &own.regrets.internal,
            &own.regrets.swap,
        ]
        .map(number);
        let name = [
            name.as_str(),
            if is_total { "in total" } else { "per round" },
        ]
        .iter()
        .filter(|part| !part.is_empty())
        .join(", ");
        [name]
            .into_iter()
            .chain(regrets)
            .chain(has_bounds.then_some(bound))
            .collect()
    };
    let header = ["regret", "external", "internal", "swap"]
        .into_iter()
        .chain(has_bounds.then_some("bound"));
    let rows = [false, true]
        .into_iter()
        .flat_map(|is_total| names.iter().zip(standings).map(move |own| (own, is_total)));
    page.gap().table(
        header.map(String::from).collect(),
        rows.map(|(own, is_total)| row(own, is_total)),
    );
    if standings
        .iter()
        .any(|own| own.guarantee == Guarantee::OnAverage)
    {
        page.line("  Exp3's bound holds on average over runs.");
    }
    if standings
        .iter()
        .any(|own| own.guarantee == Guarantee::AlmostAlways)
    {
        page.line("  With drawn actions, a bound holds in at least 99 runs of 100.");
    }
}

/// The regrets, the gaps beside what the theory `promises` of them, the joint play and the chart.
pub fn print_measures(
    page: &mut Page,
    style: &Style,
    table: &Table,
    run: &Run,
    promises: &[(Gap, f64)],
) {
    let names: Vec<_> = table.players().iter().map(Label::to_string).collect();
    print_regrets(page, style, &names, &run.standings, run.rounds.max(1));
    let gaps = [
        (Gap::Nash, "Nash, for the average profile"),
        (Gap::Correlated, "correlated, for the joint play"),
        (Gap::Coarse, "coarse correlated, for the joint play"),
    ];
    let row = |(kind, name): (Gap, &str)| {
        let promise = promises
            .iter()
            .find(|promise| promise.0 == kind && promise.1.is_finite())
            .map(|promise| style.number(promise.1));
        [name.into(), style.number(run.gap(kind))]
            .into_iter()
            .chain(promise)
            .collect()
    };
    let header = ["equilibrium", "gap"]
        .into_iter()
        .chain((!promises.is_empty()).then_some("bound"));
    page.gap()
        .table(header.map(String::from).collect(), gaps.map(row));
    print_joint(page, style, table, &run.joint);
    Chart::new(&run.trace).print(page, "the largest regret per round");
}

fn print_joint(page: &mut Page, style: &Style, table: &Table, joint: &[Real]) {
    let style = Style {
        digits: style.digits.or((!joint[0].is_exact()).then_some(4)),
        ..*style
    };
    match table.sizes()[..] {
        [rows, columns] if style.in_full || rows.max(columns) <= GRID_ACTIONS => {
            let header = ["joint play".into()]
                .into_iter()
                .chain(table.actions(1).iter().map(Label::to_string));
            let row = |(action, shares): (&Label, &[Real])| {
                [action.to_string()]
                    .into_iter()
                    .chain(shares.iter().map(|share| style.number(share)))
                    .collect()
            };
            page.gap().table(
                header.collect(),
                table.actions(0).iter().zip(joint.chunks(columns)).map(row),
            );
        }
        _ => {
            let used = || {
                joint
                    .iter()
                    .enumerate()
                    .filter(|(_, share)| share.to_f64() > 0.0)
            };
            let count = used().count();
            let shown = if style.in_full {
                joint.len()
            } else {
                GRID_ACTIONS
            };
            let likeliest =
                used().k_smallest_by(shown, |a, b| b.1.compare(a.1).then(a.0.cmp(&b.0)));
            let row = |(cell, share)| {
                vec![
                    style.value(&actions(table, &table.actions_at(cell))),
                    style.number(share),
                ]
            };
            page.gap()
                .table(
                    vec!["joint play".into(), "share".into()],
                    likeliest.map(row),
                )
                .rest(shown, count, "");
        }
    }
}
