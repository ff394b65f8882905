//! Prediction by a vote of experts: halving (Barzdin and Freivalds, 1972) and weighted majority (Littlestone and
//! Warmuth, 1994).
//!
//! When the vote is wrong, at least half of the weight was wrong, so the weight shrinks with every mistake, while that
//! of the best expert shrinks only with its own.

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
            let (rows, outcomes) = (forecasts.len(), outcomes.len());
            return Err(Error::Invalid(format!(
                "the advice has {rows} rows, and the outcomes number {outcomes}"
            )));
        }
        Ok(Advice {
            forecasts,
            outcomes,
        })
    }

    /// Following an expert loses 1 when that expert is wrong.
    pub fn to_data(&self) -> Result<Data> {
        let gains = |(row, outcome): (&Vec<usize>, &usize)| {
            row.iter()
                .map(|forecast| Rational::from(-i32::from(forecast != outcome)))
                .collect()
        };
        Data::new(
            self.forecasts
                .iter()
                .zip(&self.outcomes)
                .map(gains)
                .collect(),
        )
    }

    /// A tie goes to the forecast of the first expert who is part of it.
    pub fn vote(&self, voting: Voting, control: &Control) -> Result<Votes> {
        let experts = self.forecasts[0].len();
        let (mut errors, mut is_trusted) = (vec![0; experts], vec![true; experts]);
        let (mut rounds, mut mistakes) = (Vec::new(), 0);
        for (row, &outcome) in self.forecasts.iter().zip(&self.outcomes) {
            control.check()?;
            let halvings = |expert: usize| match voting {
                Voting::WeightedMajority => Some(errors[expert]),
                _ => is_trusted[expert].then_some(0),
            };
            let prediction = heaviest(
                (0..experts).filter_map(|expert| Some((row[expert], expert, halvings(expert)?))),
            );
            mistakes += u64::from(prediction != outcome);
            for expert in (0..experts).filter(|&expert| row[expert] != outcome) {
                (errors[expert], is_trusted[expert]) = (errors[expert] + 1, false);
            }
            if !is_trusted.contains(&true) {
                if voting == Voting::Halving {
                    return Err(Error::Invalid(format!(
                        "halving needs a perfect expert, and by round {} each has made a mistake; \
                         iterated_halving and weighted_majority need none",
                        rounds.len() + 1
                    )));
                }
                is_trusted.fill(true);
            }
            let best = *errors.iter().min().expect("there is an expert");
            let (fewest, halves) = (best as f64, (experts as f64).log2());
            let bound = match voting {
                Voting::Halving => halves,
                // Each time that all have erred, so has the best, and so may the vote one last time.
                Voting::IteratedHalving => (fewest + 1.0) * halves + fewest,
                Voting::WeightedMajority => (fewest + halves) / (4.0f64 / 3.0).log2(),
            };
            rounds.push(Vote {
                prediction,
                outcome,
                mistakes,
                best,
                bound,
            });
        }
        Ok(Votes {
            rounds,
            mistakes: errors,
        })
    }
}

/// The forecast with the most weight, among ballots of a forecast, an expert and how often its weight was halved.
/// Weights are added as sets of binary digits, which is exact however far apart they are.
fn heaviest(ballots: impl Iterator<Item = (usize, usize, u64)>) -> usize {
    let mut ballots: Vec<_> = ballots.collect();
    ballots.sort_unstable();
    let weighed = ballots.chunk_by(|a, b| a.0 == b.0).map(|side| {
        let mut digits = BTreeSet::new();
        for &(_, _, halvings) in side {
            let mut digit = -(halvings as i64);
            while digits.remove(&digit) {
                digit += 1;
            }
            digits.insert(digit);
        }
        (
            digits.into_iter().rev().collect::<Vec<_>>(),
            std::cmp::Reverse(side[0].1),
            side[0].0,
        )
    });
    weighed.max().expect("somebody votes").2
}
