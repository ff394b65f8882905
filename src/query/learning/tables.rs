//! `regret` on a table.

use std::sync::Arc;

use itertools::Itertools;

use super::chart::Chart;
use super::options::{self, LEARNERS};
use super::rounds::{self, Columns, Replay};
use super::{figures, run, working};
use crate::diagnostic::SourceResult;
use crate::query::common::profile::profile_value;
use crate::runtime::call::Call;
use crate::runtime::value::{Page, Record, Value};
use selten_game::Table;
use selten_solve::learning::{
    Ending, Gap, Guarantee, Method, Role, Run, SelfPlay, Turn, self_play,
};

pub fn regret(call: &Call) -> SourceResult<Record> {
    let game = call.game()?;
    let table = call.game()?.table(&call.cx)?;
    let settings = SelfPlay {
        roles: options::roles(call, &*table, LEARNERS, "a table")?,
        length: options::definite_length(call)?,
        tuning: options::tuning(call)?,
        start: options::start(call, &*table)?,
        is_sampled: call.has("sampled"),
    };
    let played = table.clone();
    let asked = settings.clone();
    let replay: Replay<_> =
        Arc::new(move |observer, control| self_play(&played, &asked, observer, control));
    let draws = |player: usize| {
        settings.is_sampled || settings.roles[player] == Role::Learner(Method::Exp3)
    };
    let (run, gap, rates) = play(call, &table, &replay, draws)?;
    let run = Arc::new(run);
    let name = game.name().to_string();
    let (word, method) = options::common_names(LEARNERS, &settings.roles);
    let rules = settings.roles.iter().map(working::rule).unique().collect();
    let record = Chart::new(&run.trace).with_field(run::fields(&table, &run, word));
    let record = with_rounds(record, (&table, &run), replay, rules);
    Ok(record.printed(move |_, style| {
        let rounds = run::rounds_text(run.rounds);
        let note = run::ending_note(run.ending, false);
        let mut page = Page::new(format!("{name} after {rounds} of {method} {note}"));
        let row = |player: usize| {
            let rate = rates[player]
                .map(|rate| format!(", rate {}", style.number(rate)))
                .unwrap_or_default();
            vec![
                table.players()[player].to_string(),
                format!(
                    "{}{rate}",
                    options::names(LEARNERS, &settings.roles[player]).1
                ),
                run::mix_text(table.actions(player), &run.average[player], style),
                style.payoff(&run.standings[player].payoff),
            ]
        };
        page.table(
            ["", "method", "average play", style.unit()]
                .map(String::from)
                .into(),
            (0..rates.len()).map(row),
        );
        if let Some(until) = settings.length.until {
            let kind = match gap {
                Gap::Nash => "Nash",
                Gap::Correlated => "correlated",
                Gap::Coarse => "coarse correlated",
            };
            let verb = if run.ending == Ending::Converged {
                "has fallen"
            } else {
                "has not fallen"
            };
            page.gap()
                .line(format!("  The {kind} gap {verb} to {until}."));
        }
        run::print_measures(&mut page, style, &table, &run, &promises(&table, &run, gap));
        Ok(page)
    }))
}

/// The bounds on the gaps that follow from those on the regrets.
fn promises(table: &Table, run: &Run, gap: Gap) -> Vec<(Gap, f64)> {
    if run
        .standings
        .iter()
        .any(|own| own.guarantee == Guarantee::Nothing)
    {
        return Vec::new();
    }
    let bounds = || run.standings.iter().map(|own| own.bound);
    let largest = bounds().fold(0.0, f64::max);
    let is_zero_sum = table.players().len() == 2 && table.constant_sum().is_some();
    let more = [
        (gap == Gap::Correlated).then_some((gap, largest)),
        is_zero_sum.then(|| (Gap::Nash, bounds().sum())),
    ];
    more.into_iter()
        .flatten()
        .chain([(Gap::Coarse, largest)])
        .collect()
}

/// Plays a run of mixes on a table, and writes its file.
pub fn play<T>(
    call: &Call,
    table: &Table,
    replay: &Replay<T>,
    draws: impl Fn(usize) -> bool,
) -> SourceResult<T> {
    let own = |(player, name)| Columns {
        player: format!("{name} "),
        actions: table.actions(player).to_vec(),
        draws: draws(player),
    };
    let unit = if call.game()?.in_costs() {
        "cost"
    } else {
        "payoff"
    };
    rounds::play(
        call,
        replay,
        || table.players().iter().enumerate().map(own).collect(),
        unit,
    )
}

/// Adds what needs the rounds: the working, which opens with the `rules`, the picture, and `history`. There a round is
/// its actions if everybody drew one, and otherwise its profile.
pub fn with_rounds<T: 'static>(
    record: Record,
    (table, run): (&Arc<Table>, &Arc<Run>),
    replay: Replay<T>,
    rules: Vec<&'static str>,
) -> Record {
    let [explained, drawn] = [(); 2].map(|()| (table.clone(), run.clone(), replay.clone()));
    let (table, size) = (table.clone(), table.sizes().iter().sum());
    let record = record
        .explained(move |cx, style| {
            let (table, run, replay) = &explained;
            let players = table
                .players()
                .iter()
                .enumerate()
                .map(|(own, name)| (name.to_string(), table.actions(own).to_vec()));
            working::first_rounds(
                cx,
                style,
                &rules,
                (replay, run.rounds),
                &players.collect::<Vec<_>>(),
            )
        })
        .drawn(move |cx, _| {
            let (table, run, replay) = &drawn;
            let mut path = figures::Path::new(table, run.rounds, "the mix");
            if path.is_drawn() {
                let mixes = |turns: &[Turn]| turns.iter().map(|turn| turn.mix.to_vec()).collect();
                rounds::first(run.rounds, |keep| {
                    replay(
                        Some(&mut |turns: &[Turn]| {
                            path.add(|| mixes(turns));
                            keep(())
                        }),
                        &cx.control,
                    )
                    .map(drop)
                })?;
            }
            let regret = figures::regret(table.players(), &run.trace);
            figures::together(
                regret
                    .into_iter()
                    .chain(path.figures(&run.average))
                    .collect(),
            )
        });
    rounds::with_history(
        record,
        replay,
        (run.rounds, size),
        move |turns: &[Turn]| {
            Ok(
                match turns
                    .iter()
                    .map(|turn| turn.action)
                    .collect::<Option<Vec<_>>>()
                {
                    Some(actions) => run::actions(&table, &actions),
                    None => profile_value(&*table, &|player, _| {
                        turns[player].mix.iter().map(Value::from).collect()
                    }),
                },
            )
        },
    )
}
