//! A Bayesian game by counts in floats, for what each action is worth against one strategy of all the others.

use itertools::Itertools;

use crate::multiplayer::averages::{Tally, in_floats};
use crate::multiplayer::logit::Values;
use selten_game::counts::{BayesianCounts, State};
use selten_math::{Control, Rational, Result};

pub struct Averages<'a> {
    game: &'a BayesianCounts,
    sizes: Vec<usize>,
    /// By state.
    tallies: Vec<Vec<Tally>>,
    /// By state, by draw, by action, by tally: what it gains over the first action, given the set and over the scale.
    leads: Vec<Vec<Vec<Vec<f64>>>>,
}

impl<'a> Averages<'a> {
    pub fn new(game: &'a BayesianCounts, control: &Control) -> Result<Averages<'a>> {
        let [least, greatest] = game.payoff_range();
        let scale = greatest - least;
        let reach = game.reach();
        let mut tallies = Vec::new();
        let mut leads = Vec::new();
        for state in game.states() {
            let mut by_draw = Vec::new();
            for draw in &state.draws {
                control.check()?;
                let chance = &state.probability * &draw.probability;
                let weight = chance.checked_div(&(&reach[draw.set] * &scale));
                let weight = weight.unwrap_or_default();
                let by_action = draw.payoffs.iter().map(|payoffs| {
                    let pairs = payoffs.iter().zip(&draw.payoffs[0][..]);
                    let leads = pairs.map(|(own, first)| ((own - first) * &weight).to_f64());
                    leads.collect()
                });
                by_draw.push(by_action.collect());
            }
            leads.push(by_draw);
            tallies.push(in_floats(&state.others, control)?);
        }
        Ok(Averages {
            game,
            sizes: game.sizes(),
            tallies,
            leads,
        })
    }

    /// For each place of each of the state's draws: its category, and the probability that a player takes it.
    fn shares(&self, state: &State, strategy: &[f64]) -> Vec<(usize, usize, f64)> {
        let mut shares = Vec::new();
        for draw in &state.draws {
            let chance = draw.probability.to_f64();
            for (place, &category) in self.game.places()[draw.set].clone().zip(&draw.categories) {
                shares.push((place, category, chance * strategy[place]));
            }
        }

        // They are scaled to add up to 1, since a power as high as the number of players would magnify any excess.
        let total: f64 = shares.iter().map(|share| share.2).sum();
        for share in &mut shares {
            share.2 /= total;
        }
        shares
    }

    /// By set: what the strategy pays there against itself, times the probability of the set.
    pub fn worth(&self, strategy: &[f64]) -> Vec<f64> {
        let mut worth = vec![0.0; self.sizes.len()];
        for (state, tallies) in self.game.states().iter().zip(&self.tallies) {
            let categories = by_category(state, &self.shares(state, strategy));
            let weights = weights(tallies, &categories);
            for draw in &state.draws {
                let chance = (&state.probability * &draw.probability).to_f64();
                let mix = &strategy[self.game.places()[draw.set].clone()];
                for (odds, payoffs) in mix.iter().zip(&draw.payoffs) {
                    let terms = payoffs.iter().map(Rational::to_f64).zip(&weights);
                    let mean: f64 = terms.map(|(payoff, weight)| payoff * weight).sum();
                    worth[draw.set] += chance * odds * mean;
                }
            }
        }
        worth
    }
}

fn by_category(state: &State, shares: &[(usize, usize, f64)]) -> Vec<f64> {
    let mut categories = vec![0.0; state.others.actions()];
    for &(_, category, share) in shares {
        categories[category] += share;
    }
    categories
}

/// The probability of each tally.
fn weights(tallies: &[Tally], categories: &[f64]) -> Vec<f64> {
    let logs = categories.iter().map(|odds| odds.ln()).collect_vec();
    let weights = tallies.iter().map(|own| own.log_probability(&logs).exp());
    weights.collect()
}

/// The mean of a function of the tally, and its derivatives by the logarithms of the categories' probabilities.
fn mean(values: &[f64], tallies: &[Tally], weights: &[f64], categories: usize) -> (f64, Vec<f64>) {
    let mut mean = 0.0;
    let mut slopes = vec![0.0; categories];
    for ((tally, weight), value) in tallies.iter().zip(weights).zip(values) {
        mean += weight * value;
        for &(category, count) in &tally.counts {
            slopes[category] += weight * value * count;
        }
    }
    (mean, slopes)
}

impl Values for Averages<'_> {
    fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    fn evaluate(&self, logs: &[f64], _: f64, values: &mut [f64], jacobian: &mut [f64]) {
        let strategy = logs.iter().map(|log| log.exp()).collect_vec();
        for (number, state) in self.game.states().iter().enumerate() {
            let tallies = &self.tallies[number];
            let shares = self.shares(state, &strategy);
            let categories = by_category(state, &shares);
            let weights = weights(tallies, &categories);
            let others = state.others.players() as f64;
            for (&(place, ..), leads) in shares.iter().zip(self.leads[number].iter().flatten()) {
                let (value, slopes) = mean(leads, tallies, &weights, categories.len());

                // Each place has its share of its category, and of the scaling.
                values[place] += value;
                for &(other, category, share) in shares.iter().filter(|share| share.2 > 0.0) {
                    let slope = slopes[category] / categories[category] - others * value;
                    jacobian[place * logs.len() + other] += share * slope;
                }
            }
        }
    }
}
