//! `dynamics` on a table.

use std::sync::Arc;

use super::rounds::{self, Replay};
use super::{figures, options, run, tables, working};
use crate::bail;
use crate::diagnostic::{At, SourceResult};
use crate::query::common::profile::{Choices, Profile};
use crate::runtime::call::Call;
use crate::runtime::value::{Page, Record, Sequence, Style, Value};
use selten_game::{Label, Table};
use selten_math::Control;
use selten_solve::learning::{self, Beliefs, Ending, PureObserver, Run};

/// The rounds that are printed one by one, unless everything is asked for.
const ROUNDS_SHOWN: u64 = 20;

type PureReplay = Arc<dyn Fn(PureObserver, &Control) -> selten_math::Result<Run> + Send + Sync>;

/// A run of pure actions. It has an entry for each round from `first` on.
struct Path {
    table: Arc<Table>,
    run: Arc<Run>,
    replay: PureReplay,
    first: u64,
}

impl Path {
    fn new(
        call: &Call,
        table: Arc<Table>,
        first: u64,
        replay: PureReplay,
    ) -> SourceResult<Arc<Path>> {
        let players = table.players();
        let in_costs = call.game()?.in_costs();
        let unit = if in_costs { "cost" } else { "payoff" };
        let header = || {
            players
                .iter()
                .flat_map(|player| [format!("{player} action"), format!("{player} {unit}")])
                .collect()
        };
        let run = rounds::with_file(call, (first, header), |rows| {
            let Some(rows) = rows else {
                return replay(None, call.control());
            };
            let mut observer = |actions: &[usize]| {
                let own = |(player, &action): (usize, &usize)| {
                    let payoff = &table.payoffs(player)[table.cell(actions)];
                    [
                        &table.actions(player)[action],
                        &if in_costs { -payoff } else { payoff.clone() }.into(),
                    ]
                    .map(rounds::cell)
                };
                rows(actions.iter().enumerate().flat_map(own).collect())
            };
            replay(Some(&mut observer), call.control())
        })?;
        Ok(Arc::new(Path {
            table,
            run: Arc::new(run),
            replay,
            first,
        }))
    }

    fn len(&self) -> u64 {
        self.run.rounds + 1 - self.first
    }

    fn entries(&self, count: u64, control: &Control) -> SourceResult<Vec<Vec<usize>>> {
        Sequence::require_room((count as usize).saturating_mul(self.table.players().len() + 1))?;
        rounds::first(count, |keep| {
            (self.replay)(
                Some(&mut |actions: &[usize]| keep(actions.to_vec())),
                control,
            )
            .map(drop)
        })
    }

    fn shown(&self, style: &Style) -> u64 {
        if style.in_full {
            self.len()
        } else {
            self.len().min(ROUNDS_SHOWN)
        }
    }

    fn record(self: &Arc<Path>, method: &str) -> Record {
        let path = self.clone();
        let history = move |cx: &crate::runtime::eval::Context| {
            Ok(Value::list(
                path.entries(path.len(), &cx.control)?
                    .iter()
                    .map(|actions| run::actions(&path.table, actions)),
            ))
        };
        let path = self.clone();
        run::fields(&self.table, &self.run, method)
            .lazy("history", history)
            .on_request("history")
            .drawn(move |cx, _| {
                let mut drawn = figures::Path::new(&path.table, path.len(), "the average so far");
                let mut total = 0.0;
                let mut counts: Vec<_> = path
                    .table
                    .sizes()
                    .into_iter()
                    .map(|size| vec![0.0; size])
                    .collect();
                let mut add = |actions: &[usize]| {
                    counts
                        .iter_mut()
                        .zip(actions)
                        .for_each(|(counts, &action)| counts[action] += 1.0);
                    total += 1.0;
                    drawn.add(|| {
                        counts
                            .iter()
                            .map(|own| own.iter().map(|count| count / total).collect())
                            .collect()
                    });
                };
                rounds::first(path.len(), |keep| {
                    (path.replay)(
                        Some(&mut |actions: &[usize]| {
                            add(actions);
                            keep(())
                        }),
                        &cx.control,
                    )
                    .map(drop)
                })?;
                figures::together(drawn.figures(&[]))
            })
    }

    fn action_names<'a>(&'a self, actions: &'a [usize]) -> impl Iterator<Item = String> + 'a {
        actions
            .iter()
            .enumerate()
            .map(|(player, &action)| self.table.actions(player)[action].to_string())
    }
}

/// The action that `start=` gives each player, if any.
pub fn first_actions(call: &Call, choices: &dyn Choices) -> SourceResult<Vec<Option<usize>>> {
    let start = options::start(call, choices)?;
    let pure = |mix: &Option<Vec<f64>>| {
        mix.as_ref().map_or(Some(None), |mix| {
            mix.iter().position(|&odds| odds == 1.0).map(Some)
        })
    };
    match start.mixes.iter().map(pure).collect() {
        Some(actions) if !start.is_uniform => Ok(actions),
        _ => {
            bail!(call.span_of("start") => "`{}` starts from an action for each player, not from a mix", call.text())
        }
    }
}

pub fn best_response(call: &Call) -> SourceResult<Record> {
    let name = call.game()?.name().to_string();
    let table = call.game()?.table(&call.cx)?;
    let start: Vec<_> = first_actions(call, &*table)?
        .into_iter()
        .map(Option::unwrap_or_default)
        .collect();
    let played = table.clone();
    let length = options::length(call)?;
    let path = Path::new(
        call,
        table,
        0,
        Arc::new(move |observer, control| {
            learning::best_response_dynamics(&played, &start, length, observer, control)
        }),
    )?;
    let moves = path.clone();
    let record = path.record("best_response").explained(move |cx, style| {
        Ok(working::best_responses(
            style,
            &moves.table,
            &moves.entries(moves.shown(style), &cx.control)?,
        ))
    });
    Ok(record.printed(move |cx, style| {
        let table = &path.table;
        let moves = crate::diagnostic::counted(path.run.rounds as usize, "move");
        let outcome = match path.run.ending {
            Ending::Converged if path.run.nash_gap.is_exact() && length.until.is_none() => {
                format!("reach a Nash equilibrium after {moves}")
            }
            Ending::Converged => format!("come to rest after {moves}"),
            Ending::Cycle { first, period } => {
                format!(
                    "go round a cycle of {period} moves, from move {first} to move {}",
                    first + period
                )
            }
            _ => format!("are still moving after {moves}"),
        };
        let mut page = Page::new(format!(
            "Best responses in {name} {outcome} {}",
            run::ending_note(path.run.ending, !style.is_rounded)
        ));
        let entries = path.entries(path.shown(style), &cx.unstoppable().control)?;
        let row = |(number, actions): (usize, &Vec<usize>)| {
            let before = &entries[number.saturating_sub(1)];
            let mover = (0..actions.len())
                .find(|&own| actions[own] != before[own])
                .map(|own| table.players()[own].to_string());
            let payoffs = style
                .payoffs((0..actions.len()).map(|own| &table.payoffs(own)[table.cell(actions)]));
            [number.to_string(), mover.unwrap_or_default()]
                .into_iter()
                .chain(path.action_names(actions))
                .chain([payoffs])
                .collect()
        };
        let header = ["move".into(), "by".into()]
            .into_iter()
            .chain(table.players().iter().map(Label::to_string));
        page.table(
            header.chain([format!("{}s", style.unit())]).collect(),
            entries.iter().enumerate().map(row),
        );
        page.rest(entries.len(), path.len() as usize, "moves");
        Ok(page)
    }))
}

/// With two players, each has a map from the other's actions to counts; with more, a map from the others to those.
fn read_counts(call: &Call, table: &Table, counts: &Value) -> SourceResult<Beliefs> {
    let players = table.players();
    let mut beliefs = Beliefs::none(table);
    for (player, seen) in Profile::strategies(&call.cx, players, counts)? {
        let is_by_player = players.len() != 2
            || seen
                .entries()
                .is_ok_and(|map| map.values().any(|counts| !counts.is_number()));
        for (other, counts) in if is_by_player {
            Profile::strategies(&call.cx, players, &seen)?
        } else {
            vec![(1 - player, seen)]
        } {
            if other == player {
                bail!(
                    "{} counts the actions of the others, not their own",
                    players[player]
                );
            }
            for (action, count) in counts.entries()?.iter() {
                let what = format!(
                    "an action of {}, whose play {} has seen",
                    players[other], players[player]
                );
                beliefs.counts[player][other][action.position_in(table.actions(other), &what)?] =
                    count.rational()?.clone();
                if count.rational()?.is_negative() {
                    bail!("a count cannot be negative, and this one is {count}");
                }
            }
        }
    }
    Ok(beliefs)
}

pub fn fictitious(call: &Call) -> SourceResult<Record> {
    let name = call.game()?.name().to_string();
    let table = call.game()?.table(&call.cx)?;
    let beliefs = call
        .read("counts", |counts| read_counts(call, &table, counts))?
        .unwrap_or_else(|| Beliefs::none(&table));
    let played = table.clone();
    let counts = beliefs.clone();
    let start = first_actions(call, &*table)?;
    let length = options::length(call)?;
    let path = Path::new(
        call,
        table,
        1,
        Arc::new(move |observer, control| {
            learning::fictitious_play(&played, counts.clone(), &start, length, observer, control)
        }),
    )?;
    let plays = path.clone();
    let counts = beliefs.clone();
    let record = path.record("fictitious").explained(move |cx, style| {
        Ok(working::fictitious(
            style,
            &plays.table,
            counts.clone(),
            &plays.entries(plays.shown(style), &cx.control)?,
        ))
    });
    Ok(record.printed(move |cx, style| {
        let table = &path.table;
        let run = &path.run;
        let mut beliefs = beliefs.clone();
        let players = table.players();
        let rounds = run::rounds_text(run.rounds);
        let outcome = if run.ending == Ending::Converged {
            "has converged after"
        } else {
            "after"
        };
        let mut page = Page::new(format!(
            "Fictitious play in {name} {outcome} {rounds} {}",
            run::ending_note(run.ending, !style.is_rounded)
        ));
        let has_counts =
            players.len() == 2 && (style.in_full || table.sizes().iter().sum::<usize>() <= 12);
        let viewers = 0..if has_counts { 2 } else { 0 };
        let entries = path.entries(path.shown(style), &cx.unstoppable().control)?;
        let row = |(actions, round): (&Vec<usize>, u64)| {
            let seen: Vec<_> = viewers
                .clone()
                .map(|own| format!("({})", style.numbers(&beliefs.counts[own][1 - own])))
                .collect();
            beliefs.observe(actions);
            [round.to_string()]
                .into_iter()
                .chain(seen)
                .chain(path.action_names(actions))
                .collect()
        };
        let header = ["round".into()].into_iter().chain(
            viewers
                .clone()
                .map(|own| format!("{} has seen", players[own])),
        );
        page.table(
            header
                .chain(players.iter().map(|player| format!("{player} plays")))
                .collect(),
            entries.iter().zip(1..).map(row),
        );
        page.rest(entries.len(), path.len() as usize, "rounds");
        print_profiles(&mut page, style, table, run, false);
        Ok(page)
    }))
}

pub fn replicator(call: &Call) -> SourceResult<Record> {
    let name = call.game()?.name().to_string();
    let table = call.game()?.table(&call.cx)?;
    let played = table.clone();
    let start = options::start(call, &*table)?;
    let length = options::length(call)?;
    let rate = options::tuning(call)?.rate;
    let replay: Replay<_> = Arc::new(move |observer, control| {
        learning::replicator(&played, &start, rate, length, observer, control)
    });
    let run = Arc::new(tables::play(call, &table, &replay, |_| false).at(call.span_of("rate"))?);
    let record = tables::with_rounds(
        run::fields(&table, &run, "replicator"),
        (&table, &run),
        replay,
        vec![working::REPLICATOR],
    );
    Ok(record.printed(move |_, style| {
        let outcome = match run.ending {
            Ending::Converged => "are at rest after".into(),
            Ending::Cycle { period, .. } => {
                format!("go round a closed orbit every {period} rounds or so, after")
            }
            _ => "after".into(),
        };
        let rounds = run::rounds_text(run.rounds);
        let note = run::ending_note(run.ending, false);
        let mut page = Page::new(format!(
            "The replicator dynamics of {name} {outcome} {rounds} {note}"
        ));
        print_profiles(&mut page, style, &table, &run, true);
        Ok(page)
    }))
}

fn print_profiles(page: &mut Page, style: &Style, table: &Table, run: &Run, has_final: bool) {
    let row = |(player, name): (usize, &Label)| {
        let mixes = has_final
            .then_some(&run.last)
            .into_iter()
            .chain([&run.average]);
        let mixes =
            mixes.map(|profile| run::mix_text(table.actions(player), &profile[player], style));
        [name.to_string()]
            .into_iter()
            .chain(mixes)
            .chain([style.payoff(&run.standings[player].payoff)])
            .collect()
    };
    let header = [""]
        .into_iter()
        .chain(has_final.then_some("final play"))
        .chain(["average play"])
        .map(String::from);
    page.gap().table(
        header
            .chain([format!("average {}", style.unit())])
            .collect(),
        table.players().iter().enumerate().map(row),
    );
    run::print_measures(page, style, table, run, &[]);
}
