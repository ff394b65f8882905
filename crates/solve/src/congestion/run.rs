//! A run of best responses, kept as its moves, and the averages and regrets over its profiles.
//!
//! Prices are added up once for each choice that is taken, and a player's share is read off when they move.

use rustc_hash::FxHashMap;

use super::Dynamics;
use crate::learning::{Ending, Length};
use selten_game::congestion::Congestion;
use selten_game::counts::Anonymous;
use selten_math::{Control, Error, Rational, Result};

/// The most moves of a run.
const MAX_MOVES: u64 = 10_000_000;

pub struct Run {
    pub start: Vec<usize>,
    /// Who moved, and where to.
    pub moves: Vec<(usize, usize)>,
    pub last: Vec<usize>,
    pub ending: Ending,
}

/// One player's averages over the start and the profile after each move.
pub struct Summary {
    pub mix: Vec<Rational>,
    pub payoff: Rational,
    pub external: Rational,
    pub internal: Rational,
    pub swap: Rational,
}

impl Run {
    /// A move must gain more than `length.until`.
    pub fn new(
        game: &Congestion,
        start: Vec<usize>,
        length: Length,
        control: &Control,
    ) -> Result<Run> {
        let least = length
            .until
            .and_then(Rational::from_f64)
            .unwrap_or_default();
        let mut dynamics = Dynamics::new(game, start.clone());
        let mut moves = Vec::new();
        let ending = loop {
            let (player, action) = match dynamics.next_move(&least, control) {
                Err(Error::Stopped) => break Ending::Stopped,
                Ok(None) => break Ending::Converged,
                _ if Some(moves.len() as u64) == length.rounds => break Ending::Finished,
                _ if moves.len() as u64 == MAX_MOVES => break Ending::Limit,
                Ok(Some(next)) => next,
                Err(other) => return Err(other),
            };
            dynamics.make(player, action);
            moves.push((player, action));
        };
        Ok(Run {
            start,
            moves,
            last: dynamics.actions().to_vec(),
            ending,
        })
    }

    /// Shows `visit` the start, and the profile after each move with who made it.
    pub fn replay(
        &self,
        game: &Congestion,
        moves: usize,
        visit: &mut dyn FnMut(&Dynamics, Option<usize>) -> Result<()>,
    ) -> Result<()> {
        let mut dynamics = Dynamics::new(game, self.start.clone());
        visit(&dynamics, None)?;
        self.moves
            .iter()
            .take(moves)
            .try_for_each(|&(player, action)| {
                dynamics.make(player, action);
                visit(&dynamics, Some(player))
            })
    }

    /// By player.
    pub fn summaries(&self, game: &Congestion, control: &Control) -> Result<Vec<Summary>> {
        let population = game.population();
        let mut dynamics = Dynamics::new(game, self.start.clone());
        let mut tally = population.tally(&self.start);
        // By place that has been taken: the sum over the rounds of each choice's price from there, and then of 1.
        let mut sums: FxHashMap<usize, Vec<Rational>> = FxHashMap::default();
        let mut spells: Vec<FxHashMap<usize, Vec<Rational>>> =
            vec![FxHashMap::default(); self.start.len()];
        let mut book =
            |sums: &FxHashMap<usize, Vec<Rational>>, player: usize, action: usize, sign: i32| {
                let own = spells[player]
                    .entry(action)
                    .or_insert_with(|| vec![Rational::ZERO; population.actions(player).len() + 1]);
                own.iter_mut()
                    .zip(
                        sums.get(&population.place(player, action))
                            .into_iter()
                            .flatten(),
                    )
                    .for_each(|(own, sum)| *own += sum * Rational::from(sign));
            };
        for next in self.moves.iter().map(Some).chain([None]) {
            for places in population.places() {
                control.check()?;
                for place in places.clone().filter(|&place| tally[place] > 0) {
                    let prices = dynamics
                        .prices_among(places.clone(), Some(place))
                        .into_iter()
                        .chain([Rational::ONE]);
                    let sum = sums
                        .entry(place)
                        .or_insert_with(|| vec![Rational::ZERO; places.len() + 1]);
                    sum.iter_mut()
                        .zip(prices)
                        .for_each(|(sum, price)| *sum += price);
                }
            }
            if let Some(&(player, action)) = next {
                let old = dynamics.actions()[player];
                book(&sums, player, old, 1);
                book(&sums, player, action, -1);
                tally[population.place(player, old)] -= 1;
                tally[population.place(player, action)] += 1;
                dynamics.make(player, action);
            }
        }
        self.last
            .iter()
            .enumerate()
            .for_each(|(player, &action)| book(&sums, player, action, 1));
        let rounds = Rational::from(self.moves.len() + 1);
        let summary = |(player, spells): (usize, &FxHashMap<usize, Vec<Rational>>)| {
            let choices = 0..population.actions(player).len();
            let saving = |taken: usize, other: usize| {
                (&spells[&taken][taken] - &spells[&taken][other]) / &rounds
            };
            let best = |&taken: &usize| {
                choices
                    .clone()
                    .map(|other| saving(taken, other))
                    .max()
                    .unwrap_or_default()
            };
            let throughout = |other: usize| {
                spells
                    .keys()
                    .map(|&taken| saving(taken, other))
                    .sum::<Rational>()
            };
            control.check().map(|()| Summary {
                mix: choices
                    .clone()
                    .map(|own| {
                        spells
                            .get(&own)
                            .map_or(Rational::ZERO, |sums| &sums[choices.end] / &rounds)
                    })
                    .collect(),
                payoff: -spells
                    .iter()
                    .map(|(&taken, sums)| &sums[taken])
                    .sum::<Rational>()
                    / &rounds,
                external: choices.clone().map(throughout).max().unwrap_or_default(),
                internal: spells.keys().map(best).max().unwrap_or_default(),
                swap: spells.keys().map(best).sum(),
            })
        };
        spells.iter().enumerate().map(summary).collect()
    }
}
