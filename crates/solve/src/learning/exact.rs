//! Regrets and averages of play that is known exactly.

use std::collections::BTreeMap;

use super::run::{Checkpoint, Ending, Guarantee, Performance, Regrets, Run};
use selten_game::Table;
use selten_math::{Control, Rational, Real, Result};

/// For each action that a player took, what every action would have earned on those occasions.
#[derive(Default)]
pub(super) struct Hindsight(BTreeMap<usize, Vec<Rational>>);

impl Hindsight {
    pub fn add<'a>(
        &mut self,
        action: usize,
        weight: &Rational,
        gains: impl ExactSizeIterator<Item = &'a Rational>,
    ) {
        let totals = self
            .0
            .entry(action)
            .or_insert_with(|| vec![Rational::ZERO; gains.len()]);
        totals
            .iter_mut()
            .zip(gains)
            .for_each(|(total, gain)| *total += weight * gain);
    }

    /// The payoff and the regrets per round.
    pub fn score(&self, rounds: u64) -> (Rational, Regrets) {
        let mut throughout = Vec::new();
        let (mut earned, mut internal, mut swap) = (Rational::ZERO, Rational::ZERO, Rational::ZERO);
        for (&action, instead) in &self.0 {
            throughout.resize(instead.len(), Rational::ZERO);
            throughout
                .iter_mut()
                .zip(instead)
                .for_each(|(total, gain)| *total += gain);
            let regret = instead.iter().max().expect("the action is among them") - &instead[action];
            earned += &instead[action];
            swap += &regret;
            internal = internal.max(regret);
        }
        let external = throughout.into_iter().max().unwrap_or_default() - &earned;
        let rounds = Rational::from(rounds);
        let [external, internal, swap] =
            [external, internal, swap].map(|total| (total / &rounds).into());
        (
            earned / rounds,
            Regrets {
                external,
                internal,
                swap,
            },
        )
    }
}

/// What each of a player's actions earns against the others' actions in one cell.
pub(super) fn replies(
    table: &Table,
    player: usize,
    cell: usize,
) -> impl ExactSizeIterator<Item = &Rational> {
    let stride = table.stride(player);
    let first = cell - table.action_at(cell, player) * stride;
    table.payoffs(player)[first..]
        .iter()
        .step_by(stride)
        .take(table.actions(player).len())
}

/// The first of the largest.
pub(super) fn first_best<'a>(
    values: impl IntoIterator<Item = &'a Rational>,
) -> (usize, &'a Rational) {
    let best = values
        .into_iter()
        .enumerate()
        .reduce(|best, next| if next.1 > best.1 { next } else { best });
    best.expect("a player has an action")
}

/// What each of a player's actions earns against independent weights on the others' actions.
pub(super) fn weighted_gains(
    table: &Table,
    player: usize,
    weights: &[Vec<Rational>],
) -> Vec<Rational> {
    let mut profiles = vec![(0, Rational::ONE)];
    for (other, weights) in weights
        .iter()
        .enumerate()
        .filter(|&(other, _)| other != player)
    {
        let used = || {
            weights
                .iter()
                .enumerate()
                .filter(|(_, weight)| !weight.is_zero())
        };
        let extended = profiles.iter().flat_map(|(cell, product)| {
            used().map(move |(action, weight)| {
                (cell + action * table.stride(other), product * weight)
            })
        });
        profiles = extended.collect();
    }
    let mut gains = vec![Rational::ZERO; table.actions(player).len()];
    for (cell, weight) in profiles {
        gains
            .iter_mut()
            .zip(replies(table, player, cell))
            .for_each(|(gain, payoff)| *gain += &weight * payoff);
    }
    gains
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
        (self.total, self.last) = (self.total + 1, cell);
    }

    fn average(&self) -> Vec<Vec<Rational>> {
        let mut counts: Vec<_> = self
            .table
            .sizes()
            .into_iter()
            .map(|size| vec![0; size])
            .collect();
        for (&cell, count) in &self.counts {
            counts
                .iter_mut()
                .enumerate()
                .for_each(|(player, own)| own[self.table.action_at(cell, player)] += count);
        }
        counts
            .into_iter()
            .map(|own| {
                own.into_iter()
                    .map(|count| Rational::new(count, self.total))
                    .collect()
            })
            .collect()
    }

    /// What each player gains by leaving the average profile.
    pub fn nash_gaps(&self, control: &Control) -> Result<Vec<Rational>> {
        let average = self.average();
        let gap = |player: usize| {
            control.check()?;
            let gains = weighted_gains(self.table, player, &average);
            Ok(first_best(&gains).1
                - gains
                    .iter()
                    .zip(&average[player])
                    .map(|(a, b)| a * b)
                    .sum::<Rational>())
        };
        (0..average.len()).map(gap).collect()
    }

    fn score(&self, player: usize, control: &Control) -> Result<(Rational, Regrets)> {
        let mut hindsight = Hindsight::default();
        for (&cell, &count) in &self.counts {
            control.check()?;
            hindsight.add(
                self.table.action_at(cell, player),
                &count.into(),
                replies(self.table, player, cell),
            );
        }
        Ok(hindsight.score(self.total))
    }

    pub fn into_run(
        self,
        rounds: u64,
        ending: Ending,
        trace: Vec<Checkpoint>,
        control: &Control,
    ) -> Result<Run> {
        let grace = control.with_grace();
        let (table, control) = (
            self.table,
            if ending == Ending::Stopped {
                &grace
            } else {
                control
            },
        );
        let standing = |player: usize| {
            let (payoff, regrets) = self.score(player, control)?;
            let bound = range(table, player).to_f64().min(f64::MAX);
            Ok(Performance {
                payoff: payoff.into(),
                regrets,
                bound,
                guarantee: Guarantee::Nothing,
            })
        };
        let share = |cell| {
            self.counts
                .get(&cell)
                .map_or(Rational::ZERO, |&count| Rational::new(count, self.total))
        };
        let certain = |(size, action): (usize, usize)| {
            (0..size)
                .map(|other| Rational::from(u32::from(other == action)).into())
                .collect()
        };
        Ok(Run {
            rounds,
            ending,
            standings: (0..table.players().len())
                .map(standing)
                .collect::<Result<_>>()?,
            average: self
                .average()
                .into_iter()
                .map(|mix| mix.into_iter().map(Real::from).collect())
                .collect(),
            last: table
                .sizes()
                .into_iter()
                .zip(table.actions_at(self.last))
                .map(certain)
                .collect(),
            joint: (0..table.cells()).map(|cell| share(cell).into()).collect(),
            nash_gap: self
                .nash_gaps(control)?
                .into_iter()
                .max()
                .unwrap_or_default()
                .into(),
            trace,
        })
    }
}

/// A player's best payoff less the worst.
pub(super) fn range(table: &Table, player: usize) -> Rational {
    let own = table.payoffs(player);
    first_best(own).1 - own.iter().min().expect("a table has a cell")
}

/// Each player's action is one of those that the player has.
pub(super) fn check_actions(table: &Table, actions: &[usize]) -> Result<()> {
    let sizes = table.sizes();
    if actions.len() == sizes.len()
        && actions
            .iter()
            .zip(&sizes)
            .all(|(action, size)| action < size)
    {
        return Ok(());
    }
    Err(selten_math::Error::Invalid(
        "the start needs one action for each player".into(),
    ))
}
