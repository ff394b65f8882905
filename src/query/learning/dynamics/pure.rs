//! Runs in which every player takes one action in each round.

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, SourceResult};
use crate::picture::Figure;
use crate::query::common::profile::Choices;
use crate::query::learning::figures::{self, Trajectory};
use crate::query::learning::replay::PureReplay;
use crate::query::learning::rounds::{self, Unit};
use crate::query::learning::{options, run};
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::value::{Sequence, Style, Value};
use selten_game::Table;
use selten_math::Control;
use selten_solve::learning::Run;

/// The rounds that are printed one by one, unless everything is asked for.
const ROUNDS_SHOWN: u64 = 20;

/// The action that `start=` gives each player, if any.
pub fn first_actions(call: &Call, choices: &dyn Choices) -> SourceResult<Vec<Option<usize>>> {
    let start = options::start(call, choices)?;
    if start.is_uniform {
        return Err(mixed_start(call));
    }
    let mut actions = vec![None; start.mixes.len()];
    for (action, mix) in actions.iter_mut().zip(&start.mixes) {
        if let Some(mix) = mix {
            let certain = mix.iter().position(|&probability| probability == 1.0);
            *action = Some(certain.ok_or_else(|| mixed_start(call))?);
        }
    }
    Ok(actions)
}

fn mixed_start(call: &Call) -> Diagnostic {
    let message = format!(
        "`{}` starts from an action for each player, not from a mix",
        call.text()
    );
    Diagnostic::new(message).at(call.span_of("start"))
}

/// A finished run of pure actions on a table.
pub struct PurePlay {
    pub table: Arc<Table>,
    pub run: Arc<Run>,
    replay: PureReplay,
    /// How many profiles it went through.
    pub length: u64,
}

impl PurePlay {
    /// Plays the run, and writes its file. Its first profile has the number `first`.
    pub fn new(
        call: &Call,
        table: Arc<Table>,
        first: u64,
        replay: PureReplay,
    ) -> SourceResult<PurePlay> {
        let unit = Unit::of_game(call)?;
        let run = rounds::with_file(call, (first, || file_header(&table, unit)), |rows| {
            let Some(rows) = rows else {
                return replay.play(None, call.control());
            };
            replay.play(
                Some(&mut |actions| rows(file_row(&table, actions, unit))),
                call.control(),
            )
        })?;
        Ok(PurePlay {
            table,
            length: run.rounds + 1 - first,
            run: Arc::new(run),
            replay,
        })
    }

    fn profiles(&self, count: u64, control: &Control) -> SourceResult<Vec<Vec<usize>>> {
        let size = self.table.players().len() + 1;
        Sequence::require_room(size.saturating_mul(count as usize))?;
        let mut profiles = Vec::new();
        self.replay
            .visit(count, control, |actions| profiles.push(actions.to_vec()))?;
        Ok(profiles)
    }

    /// The profiles that a page lists.
    pub fn shown(&self, style: &Style, control: &Control) -> SourceResult<Vec<Vec<usize>>> {
        let most = if style.in_full {
            u64::MAX
        } else {
            ROUNDS_SHOWN
        };
        self.profiles(self.length.min(most), control)
    }

    pub fn history(&self, cx: &Context) -> SourceResult<Value> {
        let profiles = self.profiles(self.length, &cx.control)?;
        let tuples = profiles
            .iter()
            .map(|actions| run::action_tuple(&self.table, actions));
        Ok(Value::list(tuples))
    }

    /// The trajectory of the average play.
    pub fn figure(&self, cx: &Context) -> SourceResult<Figure> {
        let mut trajectory = Trajectory::new(&self.table, self.length, "the average so far");
        let sizes = self.table.sizes();
        let mut counts: Vec<_> = sizes.iter().map(|&size| vec![0.0; size]).collect();
        self.replay.visit(self.length, &cx.control, |actions| {
            for (own, &action) in counts.iter_mut().zip(actions) {
                own[action] += 1.0;
            }
            trajectory.add(|| counts.iter().map(|own| frequencies(own)).collect());
        })?;
        figures::together(trajectory.figures(None))
    }
}

fn frequencies(counts: &[f64]) -> Vec<f64> {
    let total: f64 = counts.iter().sum();
    counts.iter().map(|count| count / total).collect()
}

fn file_header(table: &Table, unit: Unit) -> Vec<String> {
    let mut header = Vec::new();
    for player in table.players() {
        header.push(format!("{player} action"));
        header.push(format!("{player} {}", unit.name()));
    }
    header
}

fn file_row(table: &Table, actions: &[usize], unit: Unit) -> Vec<String> {
    let cell = table.cell(actions);
    let mut row = Vec::new();
    for (player, action) in run::action_names(table, actions).enumerate() {
        let payoff = table.payoffs(player)[cell].clone();
        let amount = if unit.is_negated() { -payoff } else { payoff };
        row.push(rounds::cell(action));
        row.push(rounds::cell(&amount.into()));
    }
    row
}
