//! Prediction by a vote of experts: halving (Barzdin and Freivalds, 1972) and weighted majority (Littlestone and
//! Warmuth, 1994).
//!
//! When the vote is wrong, at least half of the weight was wrong, so the weight shrinks with every mistake, while that
//! of the best expert shrinks only with its own.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::data::{Data, width};
use selten_math::{Control, Error, Rational, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Voting {
    /// Only experts who have never erred vote.
    Halving,
    /// The same, but when all have erred, all are forgiven.
    IteratedHalving,
    /// Each mistake halves an expert's weight.
    WeightedMajority,
}

impl Voting {
    /// The most mistakes of a vote among so many experts, of whom the best has made `fewest`.
    fn bound(self, experts: usize, fewest: u64) -> f64 {
        let halvings = (experts as f64).log2();
        let fewest = fewest as f64;
        match self {
            Voting::Halving => halvings,
            // Each time that all have erred, so has the best, and so may the vote one last time.
            Voting::IteratedHalving => (fewest + 1.0) * halvings + fewest,
            Voting::WeightedMajority => (fewest + halvings) / (4.0f64 / 3.0).log2(),
        }
    }
}

/// Each expert's forecast in each round, and what happened. Forecasts are numbers that stand for anything.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Advice {
    forecasts: Vec<Vec<usize>>,
    outcomes: Vec<usize>,
}

/// One round of voting, and the counts after it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vote {
    pub prediction: usize,
    pub outcome: usize,
    pub mistakes: u64,
    /// The mistakes of the best expert so far.
    pub best: u64,
    /// On the mistakes.
    pub bound: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Votes {
    pub rounds: Vec<Vote>,
    /// By expert.
    pub mistakes: Vec<u64>,
}

impl Advice {
    pub fn new(forecasts: Vec<Vec<usize>>, outcomes: Vec<usize>) -> Result<Advice> {
        width(&forecasts)?;
        if forecasts.len() != outcomes.len() {
            let rows = forecasts.len();
            let outcomes = outcomes.len();
            return Err(Error::Invalid(format!(
                "the advice has {rows} rows, and the outcomes number {outcomes}"
            )));
        }
        Ok(Advice {
            forecasts,
            outcomes,
        })
    }

    pub fn rounds(&self) -> usize {
        self.forecasts.len()
    }

    pub fn experts(&self) -> usize {
        self.forecasts[0].len()
    }

    /// Following an expert loses 1 when that expert is wrong.
    pub fn to_data(&self) -> Result<Data> {
        let mut rows = Vec::new();
        for (forecasts, outcome) in self.forecasts.iter().zip(&self.outcomes) {
            let losses = forecasts
                .iter()
                .map(|forecast| i32::from(forecast != outcome));
            rows.push(losses.map(|loss| Rational::from(-loss)).collect());
        }
        Data::new(rows)
    }

    /// A tie goes to the forecast of the first expert who is part of it.
    pub fn vote(&self, voting: Voting, control: &Control) -> Result<Votes> {
        let experts = self.experts();
        let mut errors = vec![0; experts];
        let mut is_trusted = vec![true; experts];
        let mut mistakes = 0;
        let mut rounds = Vec::new();
        for (forecasts, &outcome) in self.forecasts.iter().zip(&self.outcomes) {
            control.check()?;

            // All vote by their weights, or else the trusted ones vote as equals.
            let mut ballots = Vec::with_capacity(experts);
            for (expert, &forecast) in forecasts.iter().enumerate() {
                if voting == Voting::WeightedMajority {
                    ballots.push(Ballot {
                        forecast,
                        expert,
                        halvings: errors[expert],
                    });
                } else if is_trusted[expert] {
                    ballots.push(Ballot {
                        forecast,
                        expert,
                        halvings: 0,
                    });
                }
            }
            let prediction = majority(ballots);

            // Mark those who were wrong. If nobody is left to trust, all are forgiven.
            mistakes += u64::from(prediction != outcome);
            for (expert, &forecast) in forecasts.iter().enumerate() {
                if forecast != outcome {
                    errors[expert] += 1;
                    is_trusted[expert] = false;
                }
            }
            if !is_trusted.contains(&true) {
                if voting == Voting::Halving {
                    return Err(no_perfect_expert(rounds.len() + 1));
                }
                is_trusted.fill(true);
            }

            let best = *errors.iter().min().expect("there is an expert");
            rounds.push(Vote {
                prediction,
                outcome,
                mistakes,
                best,
                bound: voting.bound(experts, best),
            });
        }
        Ok(Votes {
            rounds,
            mistakes: errors,
        })
    }
}

fn no_perfect_expert(round: usize) -> Error {
    Error::Invalid(format!(
        "halving needs a perfect expert, and by round {round} each has made a mistake; \
         iterated_halving and weighted_majority need none"
    ))
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Ballot {
    forecast: usize,
    expert: usize,
    /// How often its weight was halved.
    halvings: u64,
}

/// The forecast with the most weight.
fn majority(mut ballots: Vec<Ballot>) -> usize {
    ballots.sort_unstable();
    let sides = ballots.chunk_by(|a, b| a.forecast == b.forecast);
    let winners = sides.max_by_key(|side| (total_weight(side), Reverse(side[0].expert)));
    winners.expect("somebody votes")[0].forecast
}

/// The sum of the weights as the places of its binary ones, highest first. That is exact however far apart they are.
fn total_weight(ballots: &[Ballot]) -> Vec<i64> {
    let mut ones = BTreeSet::new();
    for ballot in ballots {
        // Carry until a place is free.
        let mut place = -(ballot.halvings as i64);
        while ones.remove(&place) {
            place += 1;
        }
        ones.insert(place);
    }
    ones.into_iter().rev().collect()
}
