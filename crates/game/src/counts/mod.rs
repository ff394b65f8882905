//! Games among interchangeable players, stored by how many take each action and not by who takes it.
//!
//! A *tally* is such a list of numbers. Nothing here solves a game.

mod bayesian;
mod population;
mod tallies;

pub use bayesian::{BayesianCounts, Draw, InformationSet, State};
pub use population::{Class, Population, ranges};
pub use tallies::{Tallies, multinomial};

use super::{Label, Table};
use selten_math::{Control, Error, Rational, Result};

/// The most payoffs that are stored: one for each action and each tally of the other players.
pub const MAX_PAYOFFS: usize = 20_000_000;

/// A symmetric game.
#[derive(Clone, Debug)]
pub struct Counts {
    population: Population,
    others: Tallies,
    /// By the rank of the others' tally, by own action.
    payoffs: Vec<Rational>,
}

impl Counts {
    /// The tallies of all players but one, if the game is within [`MAX_PAYOFFS`].
    pub fn tallies_of_others(players: usize, actions: usize) -> Result<Tallies> {
        if players == 0 || actions == 0 {
            return Err(Error::Invalid(
                "a game needs a player, and each player needs an action".into(),
            ));
        }
        Tallies::new(players - 1, actions, MAX_PAYOFFS / actions).ok_or_else(|| {
            Error::Limit(format!(
                "even by counts, {players} players with {actions} actions need more than {MAX_PAYOFFS} payoffs, which is the limit"
            ))
        })
    }

    /// The payoffs go by the rank of the others' tally, and then by own action.
    pub fn new(players: Vec<Label>, actions: Vec<Label>, payoffs: Vec<Rational>) -> Result<Counts> {
        let others = Counts::tallies_of_others(players.len(), actions.len())?;
        if payoffs.len() != others.count() * actions.len() {
            return Err(Error::Invalid(
                "each action needs a payoff against each tally of the others".into(),
            ));
        }
        let class = Class {
            members: (0..players.len()).collect(),
            actions,
        };
        Ok(Counts {
            population: Population::new(players, vec![class])?,
            others,
            payoffs,
        })
    }

    /// A symmetric table, given the action of each player that corresponds to each of the first player's.
    pub fn from_table(table: &Table, matching: &[Vec<usize>]) -> Result<Counts> {
        let players = table.players();
        let actions = table.actions(0);
        let mut payoffs = Vec::new();
        for tally in Counts::tallies_of_others(players.len(), actions.len())?.iter() {
            // Any cell with this tally will do: the others take the actions in order.
            let others = tally
                .iter()
                .enumerate()
                .flat_map(|(action, &count)| std::iter::repeat_n(action, count));
            let cell: usize = (1..)
                .zip(others)
                .map(|(player, action)| matching[player][action] * table.stride(player))
                .sum();
            payoffs.extend(
                (0..actions.len())
                    .map(|action| table.payoffs(0)[cell + action * table.stride(0)].clone()),
            );
        }
        Counts::new(players.to_vec(), actions.to_vec(), payoffs)
    }

    /// The game with only these actions.
    pub fn restricted(&self, kept: &[usize], control: &Control) -> Result<Counts> {
        let players = self.population.players();
        let mut payoffs = Vec::new();
        for tally in Counts::tallies_of_others(players.len(), kept.len())?.iter() {
            control.check()?;
            let mut whole = vec![0; self.actions().len()];
            for (&action, count) in kept.iter().zip(tally) {
                whole[action] = count;
            }
            let against = self.against(self.others.rank(&whole));
            payoffs.extend(kept.iter().map(|&action| against[action].clone()));
        }
        Counts::new(
            players.to_vec(),
            kept.iter()
                .map(|&action| self.actions()[action].clone())
                .collect(),
            payoffs,
        )
    }

    /// The game of one player against all the others together, whose actions are the ranks of their tallies.
    pub fn against_all(&self) -> Result<Table> {
        let mut rows = Vec::new();
        for action in 0..self.actions().len() {
            let ranks = 0..self.others.count();
            rows.push(
                ranks
                    .map(|rank| self.against(rank)[action].clone())
                    .collect(),
            );
        }
        Table::matrix(rows)
    }

    pub fn actions(&self) -> &[Label] {
        &self.population.classes()[0].actions
    }

    /// The tallies of all players but one.
    pub fn others(&self) -> &Tallies {
        &self.others
    }

    /// The tallies of all players.
    pub fn everyone(&self) -> Tallies {
        let tallies = Tallies::new(
            self.population.players().len(),
            self.actions().len(),
            usize::MAX,
        );
        tallies.expect("there are no more of them than payoffs")
    }

    /// What each action pays against the others' tally of this rank.
    pub fn against(&self, rank: usize) -> &[Rational] {
        &self.payoffs[rank * self.actions().len()..][..self.actions().len()]
    }
}

/// A game in which a payoff depends only on one's own class and action, and on how many of each class take each action.
pub trait Anonymous: Send + Sync {
    fn population(&self) -> &Population;

    /// What those get who take the action at this place of the tally. Somebody does.
    fn payoff(&self, tally: &[usize], place: usize) -> Rational;

    /// The sum of all payoffs.
    fn welfare(&self, tally: &[usize]) -> Rational {
        let taken = (0..tally.len()).filter(|&place| tally[place] > 0);
        taken
            .map(|place| self.payoff(tally, place) * Rational::from(tally[place]))
            .sum()
    }

    fn table(&self, control: &Control) -> Result<Table> {
        let population = self.population();
        let players = 0..population.players().len();
        let cells = Table::count_cells(
            players
                .clone()
                .map(|player| population.actions(player).len()),
        )?;
        // With more than four players a cell counts several times, for the room of its payoffs.
        Table::count_cells([cells, players.len().div_ceil(4)])?;
        let mut payoffs = vec![Vec::with_capacity(cells); players.len()];
        let mut actions = vec![0; players.len()];
        for cell in 0..cells {
            control.report("cells", cell as u64, Some(cells as u64))?;
            let tally = population.tally(&actions);
            for (player, own) in payoffs.iter_mut().enumerate() {
                own.push(self.payoff(&tally, population.place(player, actions[player])));
            }
            // Count on to the next cell.
            for (player, action) in actions.iter_mut().enumerate().rev() {
                *action = (*action + 1) % population.actions(player).len();
                if *action > 0 {
                    break;
                }
            }
        }
        Table::new(
            population.players().to_vec(),
            players
                .map(|player| population.actions(player).to_vec())
                .collect(),
            payoffs,
        )
    }
}

impl Anonymous for Counts {
    fn population(&self) -> &Population {
        &self.population
    }

    fn payoff(&self, tally: &[usize], place: usize) -> Rational {
        self.against(self.others.rank_without(tally, place))[place].clone()
    }
}

/// The first value and its forward differences, without the zeros at the end. Nothing unless the values are those of a
/// polynomial of at most this degree.
pub fn differences(
    mut values: Vec<Rational>,
    max_degree: usize,
    control: &Control,
) -> Result<Option<Vec<Rational>>> {
    for order in 0..values.len() {
        if values[order..].iter().all(Rational::is_zero) {
            values.truncate(order);
            break;
        }
        if order > max_degree {
            return Ok(None);
        }
        if values.len() > 64 {
            control.check()?;
        }
        for place in (order + 1..values.len()).rev() {
            values[place] = &values[place] - &values[place - 1];
        }
    }
    Ok(Some(values))
}
