//! Runs of pure actions, whose averages and regrets are known exactly.

use std::collections::BTreeMap;

use super::check::exact_gap;
use super::regrets::Hindsight;
use super::run::{Ending, Gap, Guarantee, Performance, Run};
use selten_game::Table;
use selten_math::{Control, Error, Rational, Real, Result};

/// What each of a player's actions earns against the others' actions in one cell.
pub(super) fn action_payoffs(
    table: &Table,
    player: usize,
    cell: usize,
) -> impl ExactSizeIterator<Item = &Rational> {
    let stride = table.stride(player);
    let first = cell - table.action_at(cell, player) * stride;
    let payoffs = table.payoffs(player)[first..].iter().step_by(stride);
    payoffs.take(table.actions(player).len())
}

/// The first of the largest, and its position.
pub(super) fn first_best<'a>(
    values: impl IntoIterator<Item = &'a Rational>,
) -> (usize, &'a Rational) {
    let mut values = values.into_iter().enumerate();
    let mut best = values.next().expect("a player has an action");
    for (position, value) in values {
        if value > best.1 {
            best = (position, value);
        }
    }
    best
}

/// The best payoff less the worst.
pub(super) fn range(payoffs: &[Rational]) -> Rational {
    let (_, best) = first_best(payoffs);
    best - payoffs.iter().min().unwrap_or(best)
}

/// Refuses a start that is not an action for each player.
pub(super) fn check_actions(table: &Table, actions: &[usize]) -> Result<()> {
    let sizes = table.sizes();
    let are_known = actions
        .iter()
        .zip(&sizes)
        .all(|(action, size)| action < size);
    if actions.len() == sizes.len() && are_known {
        return Ok(());
    }
    Err(Error::Invalid(
        "the start needs one action for each player".into(),
    ))
}

/// How a player fared by a rule that promises nothing, among these payoffs.
pub(super) fn performance(hindsight: &Hindsight, rounds: u64, payoffs: &[Rational]) -> Performance {
    let (payoff, regrets) = hindsight.per_round(rounds);
    Performance {
        payoff: payoff.into(),
        regrets,
        bound: range(payoffs).to_f64().min(f64::MAX),
        guarantee: Guarantee::Nothing,
    }
}

pub(super) fn reals(mix: Vec<Rational>) -> Vec<Real> {
    mix.into_iter().map(Real::from).collect()
}

/// How often each cell was played.
pub(super) struct Visits<'a> {
    table: &'a Table,
    counts: BTreeMap<usize, u64>,
    total: u64,
    last: usize,
}

impl<'a> Visits<'a> {
    pub fn new(table: &'a Table) -> Visits<'a> {
        Visits {
            table,
            counts: BTreeMap::new(),
            total: 0,
            last: 0,
        }
    }

    pub fn add(&mut self, cell: usize) {
        *self.counts.entry(cell).or_default() += 1;
        self.total += 1;
        self.last = cell;
    }

    fn share(&self, count: u64) -> Rational {
        Rational::new(count, self.total)
    }

    /// By player: the share of the visits in which they took each action.
    pub fn average(&self) -> Vec<Vec<Rational>> {
        let mut average = Vec::new();
        for (player, size) in self.table.sizes().into_iter().enumerate() {
            let mut counts = vec![0; size];
            for (&cell, count) in &self.counts {
                counts[self.table.action_at(cell, player)] += count;
            }
            average.push(counts.into_iter().map(|count| self.share(count)).collect());
        }
        average
    }

    fn performance(&self, player: usize, control: &Control) -> Result<Performance> {
        let mut hindsight = Hindsight::default();
        for (&cell, &count) in &self.counts {
            control.check()?;
            let action = self.table.action_at(cell, player);
            hindsight.add(
                action,
                &count.into(),
                action_payoffs(self.table, player, cell),
            );
        }
        Ok(performance(
            &hindsight,
            self.total,
            self.table.payoffs(player),
        ))
    }

    pub fn into_run(self, rounds: u64, ending: Ending, control: &Control) -> Result<Run> {
        let table = self.table;
        let grace = control.with_grace();
        let control = if ending == Ending::Stopped {
            &grace
        } else {
            control
        };
        let mut performances = Vec::new();
        for player in 0..table.players().len() {
            performances.push(self.performance(player, control)?);
        }

        // The checker takes only the cells that were played, and the run has them all.
        let mut played = Vec::new();
        let mut joint = vec![Real::from(Rational::ZERO); table.cells()];
        for (&cell, &count) in &self.counts {
            played.push((cell, self.share(count)));
            joint[cell] = self.share(count).into();
        }

        let average = self.average();
        Ok(Run {
            rounds,
            ending,
            performances,
            nash_gap: exact_gap(Gap::Nash, table, &average, &played, control)?.into(),
            ce_gap: exact_gap(Gap::Correlated, table, &average, &played, control)?.into(),
            cce_gap: exact_gap(Gap::Coarse, table, &average, &played, control)?.into(),
            average: average.into_iter().map(reals).collect(),
            last: table
                .pure_profile(self.last)
                .into_iter()
                .map(reals)
                .collect(),
            joint,
            trace: Vec::new(),
        })
    }
}
