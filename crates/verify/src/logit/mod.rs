//! Whether a profile in floats is a logit equilibrium, or a Nash equilibrium, within rounding.
//!
//! Two actions are compared by what one pays more than the other, which is exact until it is weighted. Rounding is
//! measured against the *stake*: the expected size of that difference. So a profile passes only if a tiny relative change
//! of those differences would make it exact (Oettli and Prager, 1964), and no payoff that is out of play can hide a gain.

mod agents;
mod situations;

pub use agents::Agents;

use crate::Checked;
use selten_game::counts::ranges;
use selten_math::vector::dot;
use selten_math::{Control, Rational, Result};
use std::ops::Range;

pub use situations::Situations;

/// For each player of the game: the share of the stake that is put down to rounding, in a Nash and in a logit equilibrium.
const NASH_ROUNDING: f64 = 1e-12;
const LOGIT_ROUNDING: f64 = 1e-10;
/// The error that is allowed in the logarithm of the odds of two actions, beyond that.
const ODDS_ROUNDING: f64 = 1e-7;
/// The most by which probabilities may miss adding up to 1.
const SUM_ROUNDING: f64 = 1e-12;
/// Below this λ, rounding cannot hide a wrong ratio between two actions from the quick check.
const PAIRS_FROM: f64 = 1e4;

/// A logit equilibrium.
#[derive(Clone, Debug)]
pub struct LogitPoint {
    /// It multiplies payoffs that are measured in the checker's unit.
    pub scaled_lambda: f64,
    /// It multiplies the payoffs as they are written.
    pub lambda: f64,
    pub profile: Vec<f64>,
}

/// A logit or a Nash equilibrium that is given as an answer.
#[derive(Clone, Debug)]
pub struct Equilibrium {
    pub profile: Vec<f64>,
    /// By block; in a tree, by player.
    pub payoffs: Vec<f64>,
}

pub struct Checker<'a> {
    game: &'a dyn Situations,
    blocks: Vec<Range<usize>>,
    /// The payoff that λ multiplies as 1.
    unit: Rational,
    /// By block. They are kept from one profile to the next.
    differences: Vec<Option<Differences>>,
}

/// By action, by situation: what it pays more than the base.
struct Differences {
    base: usize,
    floats: Vec<f64>,
}

/// An action and a rival of it.
struct Pair {
    probability: f64,
    rival_probability: f64,
    /// What the action pays more, as a share of the stake.
    lead: f64,
    log_stake: f64,
}

impl<'a> Checker<'a> {
    pub fn new(game: &'a dyn Situations, unit: Rational) -> Checker<'a> {
        let blocks = ranges(&game.block_sizes());
        Checker {
            game,
            differences: blocks.iter().map(|_| None).collect(),
            blocks,
            unit,
        }
    }

    /// A point on the way, if it is a logit equilibrium at this λ, which is in the checker's unit.
    pub fn logit_point(
        &mut self,
        profile: Vec<f64>,
        scaled_lambda: f64,
        control: &Control,
    ) -> Result<Option<Checked<LogitPoint>>> {
        if !self.is_logit(&profile, scaled_lambda, control)? {
            return Ok(None);
        }
        let lambda = Rational::from_f64(scaled_lambda).unwrap_or_default() / &self.unit;
        Ok(Some(Checked::new(LogitPoint {
            scaled_lambda,
            lambda: lambda.to_f64().min(f64::MAX),
            profile,
        })))
    }

    /// The point as an answer. At a large λ, that takes a closer check.
    pub fn logit_equilibrium(
        &self,
        point: &Checked<LogitPoint>,
        control: &Control,
    ) -> Result<Option<Checked<Equilibrium>>> {
        let holds = point.scaled_lambda < PAIRS_FROM
            || self.is_logit_in_pairs(&point.profile, point.scaled_lambda, control)?;
        Ok(holds.then(|| self.with_payoffs(point.profile.clone())))
    }

    /// The profile, if no action pays more than one that is played.
    pub fn nash_equilibrium(
        &self,
        profile: Vec<f64>,
        control: &Control,
    ) -> Result<Option<Checked<Equilibrium>>> {
        let rounding = NASH_ROUNDING * self.game.player_count() as f64;
        let holds = self.all_pairs(&profile, control, |pair| {
            pair.lead <= rounding && (pair.probability == 0.0 || pair.lead >= -rounding)
        })?;
        Ok(holds.then(|| self.with_payoffs(profile)))
    }

    /// The logit response of each block to a profile, at a λ in the checker's unit. A block that is never reached keeps its mix.
    pub fn response(
        &mut self,
        profile: &[f64],
        lambda: f64,
        control: &Control,
    ) -> Result<Vec<f64>> {
        let mut response = profile.to_vec();
        for (block, range) in self.blocks.clone().into_iter().enumerate() {
            let chances = self.game.chances(block, profile);
            if chances.iter().all(|&chance| chance == 0.0) {
                continue;
            }
            let differences = self.differences(block, &profile[range.clone()], control)?;
            let leads = Vec::from_iter(
                differences
                    .floats
                    .chunks_exact(chances.len())
                    .map(|row| dot(&chances, row)),
            );
            let best = leads.iter().copied().fold(f64::MIN, f64::max);
            let weights = leads.iter().map(|lead| (lambda * (lead - best)).exp());
            let total: f64 = weights.clone().sum();
            for (odds, weight) in response[range].iter_mut().zip(weights) {
                *odds = weight / total;
            }
        }
        Ok(response)
    }

    /// For a profile that has passed.
    fn with_payoffs(&self, profile: Vec<f64>) -> Checked<Equilibrium> {
        Checked::new(Equilibrium {
            payoffs: self.game.expected_payoffs(&profile),
            profile,
        })
    }

    /// Whether the logarithm of the odds of each action against a likely one is λ times its lead over that one.
    fn is_logit(&mut self, profile: &[f64], lambda: f64, control: &Control) -> Result<bool> {
        if !self.is_profile(profile) {
            return Ok(false);
        }
        let logs: Vec<f64> = profile.iter().map(|own| own.ln()).collect();
        let rounding = LOGIT_ROUNDING * self.game.player_count() as f64;

        // What is less likely than this cannot move any odds by as much as rounding.
        let unfelt = if self.game.has_beliefs() {
            0.0
        } else {
            1e-20 / lambda.max(1.0)
        };
        let felt: Vec<f64> = profile
            .iter()
            .map(|&own| if own > unfelt { own } else { 0.0 })
            .collect();

        for (block, range) in self.blocks.clone().into_iter().enumerate() {
            let chances = self.game.chances(block, &felt);
            if chances.iter().all(|&chance| chance == 0.0) {
                continue;
            }
            let logs = &logs[range.clone()];
            let differences = self.differences(block, &profile[range], control)?;
            let rows = differences.floats.chunks_exact(chances.len());
            for (&log, row) in logs.iter().zip(rows) {
                // Most odds agree with no allowance, which saves finding the stake.
                let wanted = logs[differences.base] + lambda * dot(&chances, row);
                if !odds_agree(log, wanted, 0.0)
                    && !odds_agree(log, wanted, rounding * lambda * stake(&chances, row))
                {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// The same for every pair of actions on its own. That is slower, but sees a small difference between two actions
    /// that both differ hugely from the rest.
    fn is_logit_in_pairs(&self, profile: &[f64], lambda: f64, control: &Control) -> Result<bool> {
        let rounding = LOGIT_ROUNDING * self.game.player_count() as f64;
        let log_factor = lambda.ln() - log_size(&self.unit);
        self.all_pairs(profile, control, |pair| {
            let stake = (pair.log_stake + log_factor).exp().min(f64::MAX);
            let wanted = pair.rival_probability.ln() + pair.lead * stake;
            odds_agree(pair.probability.ln(), wanted, rounding * stake)
        })
    }

    fn is_profile(&self, profile: &[f64]) -> bool {
        let blocks = self.blocks.iter();
        let mut totals = blocks.map(|range| profile[range.clone()].iter().sum::<f64>());
        profile.iter().all(|&own| own >= 0.0)
            && totals.all(|total| (total - 1.0).abs() <= SUM_ROUNDING)
    }

    /// Whether this is a profile, and the test holds of each action against each rival that is played at least as often.
    fn all_pairs(
        &self,
        profile: &[f64],
        control: &Control,
        test: impl Fn(Pair) -> bool,
    ) -> Result<bool> {
        if !self.is_profile(profile) {
            return Ok(false);
        }
        let logs: Vec<f64> = profile.iter().map(|own| own.ln()).collect();
        for (block, range) in self.blocks.iter().enumerate() {
            let mix = &profile[range.clone()];

            // Only the situations that can arise count.
            let mut chances = self.game.log_chances(block, &logs);
            let mut payoffs: Vec<Vec<&Rational>> = Vec::new();
            for action in 0..mix.len() {
                let situations = self
                    .game
                    .payoffs_of(block, action)
                    .into_iter()
                    .zip(&chances);
                let possible = situations.filter(|(_, chance)| chance.is_finite());
                payoffs.push(possible.map(|(payoff, _)| payoff).collect());
            }
            chances.retain(|chance| chance.is_finite());
            if chances.is_empty() {
                continue;
            }

            for (action, rival) in ordered_pairs(mix) {
                control.check()?;
                let (lead, log_stake) = compare(&payoffs[action], &payoffs[rival], &chances);
                let pair = Pair {
                    probability: mix[action],
                    rival_probability: mix[rival],
                    lead,
                    log_stake,
                };
                if !test(pair) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// The differences from an action that is well played in this mix.
    fn differences(
        &mut self,
        block: usize,
        mix: &[f64],
        control: &Control,
    ) -> Result<&Differences> {
        let most = mix.iter().copied().fold(0.0, f64::max);
        let kept = self.differences[block]
            .take()
            .filter(|kept| mix[kept.base] >= most / 1e3);
        if let Some(kept) = kept {
            return Ok(self.differences[block].insert(kept));
        }
        // The subtraction is exact. So is the division, if the unit is too far from 1 for floats.
        let base = mix.iter().position(|&own| own == most).unwrap_or(0);
        let unit = Some(self.unit.to_f64()).filter(|unit| (1e-20..1e300).contains(unit));
        let bases = self.game.payoffs_of(block, base);
        let mut floats = Vec::with_capacity(bases.len() * mix.len());
        for action in 0..mix.len() {
            control.check()?;
            for (payoff, &from) in self.game.payoffs_of(block, action).into_iter().zip(&bases) {
                let difference = payoff - from;
                floats.push(match unit {
                    Some(unit) => difference.to_f64() / unit,
                    None => (difference / &self.unit).to_f64(),
                });
            }
        }
        Ok(self.differences[block].insert(Differences { base, floats }))
    }
}

/// Each action with each rival that is played, and at least as often. Two actions come together only once.
fn ordered_pairs(mix: &[f64]) -> impl Iterator<Item = (usize, usize)> {
    let rivals = (0..mix.len()).filter(|&rival| mix[rival].is_normal());
    itertools::iproduct!(0..mix.len(), rivals)
        .filter(|&(action, rival)| (mix[action], action) < (mix[rival], rival))
}

/// The expected size of a difference.
fn stake(chances: &[f64], differences: &[f64]) -> f64 {
    let terms = chances.iter().zip(differences);
    terms.map(|(chance, own)| chance * own.abs()).sum()
}

/// The lead and the stake of a [`Pair`]. Logarithms let chances and payoffs be of any size.
fn compare(payoffs: &[&Rational], rivals: &[&Rational], log_chances: &[f64]) -> (f64, f64) {
    let mut terms = Vec::with_capacity(payoffs.len());
    for ((&payoff, &rival), chance) in payoffs.iter().zip(rivals).zip(log_chances) {
        let difference = payoff - rival;
        if !difference.is_zero() {
            terms.push((chance + log_size(&difference), difference.is_positive()));
        }
    }
    // The terms are summed as shares of the largest.
    let largest = terms
        .iter()
        .map(|term| term.0)
        .fold(f64::NEG_INFINITY, f64::max);
    let mut lead = 0.0;
    let mut stake = 0.0;
    for (log, is_gain) in terms {
        let size = (log - largest).exp();
        lead += if is_gain { size } else { -size };
        stake += size;
    }
    let share = if stake > 0.0 { lead / stake } else { 0.0 };
    (share, largest + stake.ln())
}

/// Whether the logarithm of a probability is the wanted one. Those that underflow are all alike.
fn odds_agree(log: f64, wanted: f64, rounding: f64) -> bool {
    let underflow = f64::MIN_POSITIVE.ln();
    !wanted.is_nan()
        && (log.max(underflow) - wanted.max(underflow)).abs() <= ODDS_ROUNDING + rounding
}

/// The logarithm of the size of a number that is not zero, even beyond the range of floats.
fn log_size(number: &Rational) -> f64 {
    const SHIFT: i64 = 1000;
    let mut size = number.to_f64().abs();
    let mut shifts = 0;
    while !size.is_normal() {
        shifts += if size > 1.0 { 1 } else { -1 };
        size = (number / Rational::from(2).pow(shifts * SHIFT))
            .to_f64()
            .abs();
    }
    size.ln() + (shifts * SHIFT) as f64 * std::f64::consts::LN_2
}
