//! `regret` on a table, and what it shares with the replicator dynamics.

use super::answer::Answer;
use super::chart::Chart;
use super::figures::{self, Trajectory};
use super::methods::LEARNERS;
use super::modification;
use super::replay::Replay;
use super::rounds::{self, Columns, Unit};
use super::working::{self, Player};
use super::{options, pages, run};
use crate::diagnostic::SourceResult;
use crate::picture::Figure;
use crate::query::common::phrase::header;
use crate::query::common::profile::profile_value;
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style, Value};
use itertools::Itertools;
use selten_game::Table;
use selten_solve::learning::{Ending, Gap, Guarantee, Run, SelfPlay, SelfPlayRun, Turn, self_play};
use std::sync::Arc;

pub fn regret(call: &Call) -> SourceResult<Record> {
    let game = call.game()?;
    let table = game.table(&call.cx)?;
    let settings = SelfPlay {
        roles: LEARNERS.read_roles(call, &*table, "a table")?,
        length: options::definite_length(call)?,
        tuning: options::tuning(call)?,
        start: options::start(call, &*table)?,
        is_sampled: call.has("sampled"),
    };

    let replay = replay(table.clone(), settings.clone());
    let SelfPlayRun { run, gap, rates } =
        play(call, &table, &replay, |player| settings.draws(player))?;
    let run = Arc::new(run);

    let method = LEARNERS.common_name(&settings.roles);
    let fields = run::fields(&table, &run, method.word);
    let fields = Chart::new(&run.trace).add_field(fields);
    let against_rules = against_rules(call, &table, &replay, &run)?;
    let rounds = run.rounds;
    let answer = TableRegret {
        name: game.name().to_string(),
        play: MixedPlay { table, run, replay },
        settings,
        gap,
        rates,
    };
    let record = answer.into_record(fields);
    Ok(match against_rules {
        Some(regrets) => modification::add(record, Some(call.players()?), regrets, rounds),
        None => record,
    })
}

/// Nothing without `rules=`, or if the run was stopped.
fn against_rules(
    call: &Call,
    table: &Table,
    replay: &Replay<SelfPlayRun>,
    run: &Run,
) -> SourceResult<Option<Vec<modification::Regrets>>> {
    if run.ending == Ending::Stopped {
        return Ok(None);
    }
    call.read("rules", |given| {
        let rules = modification::read_by_player(&call.cx, given, table, run.rounds)?;
        let mut ranges = Vec::new();
        for player in 0..rules.len() {
            let ends = table.payoffs(player).iter().minmax().into_option();
            ranges.push(ends.map_or(0.0, |(low, high)| (high - low).to_f64()));
        }
        modification::of_run(replay, run.rounds, rules, &ranges, call.control())
    })
}

fn replay(table: Arc<Table>, settings: SelfPlay) -> Replay<SelfPlayRun> {
    Replay::new(move |observer, control| self_play(&table, &settings, observer, control))
}

struct TableRegret {
    name: String,
    play: MixedPlay<SelfPlayRun>,
    settings: SelfPlay,
    /// The one that these players close.
    gap: Gap,
    rates: Vec<Option<f64>>,
}

impl TableRegret {
    fn player_row(&self, player: usize, style: &Style) -> Vec<String> {
        let MixedPlay { table, run, .. } = &self.play;
        let method = LEARNERS.role_name(&self.settings.roles[player]).title;
        let method = match self.rates[player] {
            Some(rate) => format!("{method}, rate {}", style.number(rate)),
            None => method.into(),
        };
        vec![
            table.players()[player].to_string(),
            method,
            pages::mix_text(table.actions(player), &run.average[player], style),
            style.payoff(&run.performances[player].payoff),
        ]
    }

    /// The bounds on the gaps that follow from those on the regrets.
    fn gap_bounds(&self) -> Vec<(Gap, f64)> {
        let MixedPlay { table, run, .. } = &self.play;
        let mut largest = 0.0f64;
        let mut sum = 0.0;
        for performance in &run.performances {
            if performance.guarantee == Guarantee::Nothing {
                return Vec::new();
            }
            largest = largest.max(performance.bound);
            sum += performance.bound;
        }

        let mut bounds = vec![(Gap::Coarse, largest)];
        if self.gap == Gap::Correlated {
            bounds.push((Gap::Correlated, largest));
        }
        if table.players().len() == 2 && table.constant_sum().is_some() {
            bounds.push((Gap::Nash, sum));
        }
        bounds
    }
}

impl Answer for TableRegret {
    fn page(&self, _: &Context, style: &Style) -> SourceResult<Page> {
        let MixedPlay { table, run, .. } = &self.play;
        let rounds = pages::rounds_text(run.rounds);
        let method = LEARNERS.common_name(&self.settings.roles).title;
        let note = run::ending_note(run.ending, false);
        let mut page = Page::new(format!("{} after {rounds} of {method} {note}", self.name));

        let header = header(["", "method", "average play", style.unit()]);
        let players = 0..table.players().len();
        page.table(header, players.map(|player| self.player_row(player, style)));

        if let Some(until) = self.settings.length.until {
            let kind = match self.gap {
                Gap::Nash => "Nash",
                Gap::Correlated => "correlated",
                Gap::Coarse => "coarse correlated",
            };
            let verb = match run.ending {
                Ending::Converged => "has fallen",
                _ => "has not fallen",
            };
            page.gap();
            page.line(format!("  The {kind} gap {verb} to {until}."));
        }
        pages::print_measures(&mut page, style, table, run, &self.gap_bounds());
        Ok(page)
    }

    fn working(&self, cx: &Context, style: &Style) -> SourceResult<Page> {
        let rules = self.settings.roles.iter().map(working::rule).unique();
        self.play.working(cx, style, &rules.collect_vec())
    }

    fn figure(&self, cx: &Context) -> SourceResult<Figure> {
        self.play.figure(cx)
    }

    fn history(&self, cx: &Context) -> SourceResult<Value> {
        self.play.history(cx)
    }
}

/// Plays a run of mixes on a table, and writes its file.
pub fn play<T>(
    call: &Call,
    table: &Table,
    replay: &Replay<T>,
    draws: impl Fn(usize) -> bool,
) -> SourceResult<T> {
    rounds::play(call, replay, Unit::of_game(call)?, || {
        let mut columns = Vec::new();
        for (player, name) in table.players().iter().enumerate() {
            columns.push(Columns {
                prefix: format!("{name} "),
                actions: table.actions(player).to_vec(),
                draws: draws(player),
            });
        }
        columns
    })
}

/// A finished run of mixes on a table.
pub struct MixedPlay<T> {
    pub table: Arc<Table>,
    pub run: Arc<Run>,
    pub replay: Replay<T>,
}

impl<T> MixedPlay<T> {
    /// It opens with the `rules`.
    pub fn working(&self, cx: &Context, style: &Style, rules: &[&str]) -> SourceResult<Page> {
        let mut players = Vec::new();
        for (player, name) in self.table.players().iter().enumerate() {
            players.push(Player {
                name: name.to_string(),
                actions: self.table.actions(player),
            });
        }
        working::first_rounds(cx, style, rules, &self.replay, self.run.rounds, &players)
    }

    pub fn figure(&self, cx: &Context) -> SourceResult<Figure> {
        let MixedPlay { table, run, replay } = self;
        let mut trajectory = Trajectory::new(table, run.rounds, "the mix");
        if trajectory.is_drawn() {
            replay.visit(run.rounds, &cx.control, |turns| {
                trajectory.add(|| turns.iter().map(|turn| turn.mix.to_vec()).collect());
            })?;
        }
        let regret = figures::regret(table.players(), &run.trace);
        let paths = trajectory.figures(Some(&run.average));
        figures::together(regret.into_iter().chain(paths))
    }

    pub fn history(&self, cx: &Context) -> SourceResult<Value> {
        let size = self.table.sizes().iter().sum();
        self.replay
            .history(self.run.rounds, size, &cx.control, |turns| {
                self.round_value(turns)
            })
    }

    /// The round's actions if everybody drew one, and otherwise its profile.
    fn round_value(&self, turns: &[Turn]) -> Value {
        let drawn: Option<Vec<_>> = turns.iter().map(|turn| turn.action).collect();
        match drawn {
            Some(actions) => run::action_tuple(&self.table, &actions),
            None => profile_value(&*self.table, &|player, _| {
                turns[player].mix.iter().map(Value::from).collect()
            }),
        }
    }
}
