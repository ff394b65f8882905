//! Whether a profile in floats is a logit equilibrium, or a Nash equilibrium, within rounding.
//!
//! Two actions are compared by what one pays more than the other, which is exact until it is weighted. Rounding is
//! measured against the *stake*: the expected size of that difference. So a profile passes only if a tiny relative change
//! of those differences would make it exact (Oettli and Prager, 1964), and no payoff that is out of play can hide a gain.

use std::ops::Range;

use selten_game::Table;
use selten_game::counts::{Counts, ranges};
use selten_math::vector::dot;
use selten_math::{Control, Rational, Result};

/// For each player of the game: the share of the stake that is put down to rounding, in a Nash and in a logit equilibrium.
const NASH_ROUNDING: f64 = 1e-12;
const LOGIT_ROUNDING: f64 = 1e-10;
/// The error that is allowed in the logarithm of the odds of two actions, beyond that.
const ODDS_ROUNDING: f64 = 1e-7;
/// The most by which probabilities may miss adding up to 1.
const SUM_ROUNDING: f64 = 1e-12;
/// For each player of the game: the share of its terms below which a sum has cancelled.
const CANCELLED: f64 = 1e-14;

/// A game as what each player may face. A profile is flat, with a block of probabilities for each kind of player.
pub trait Situations {
    fn player_count(&self) -> usize;

    /// The number of actions in each block.
    fn block_sizes(&self) -> Vec<usize>;

    /// The logarithm of the probability of each thing that the others may do.
    fn log_chances(&self, block: usize, logs: &[f64]) -> Vec<f64>;

    /// The probabilities themselves, which may underflow.
    fn chances(&self, block: usize, profile: &[f64]) -> Vec<f64> {
        let logs: Vec<f64> = profile.iter().map(|own| own.ln()).collect();
        self.log_chances(block, &logs)
            .into_iter()
            .map(f64::exp)
            .collect()
    }

    /// What the action pays in each of those situations.
    fn payoffs_of(&self, block: usize, action: usize) -> Vec<&Rational>;

    /// What a player of the block expects. A sum that cancels to within rounding is 0.
    fn expected_payoff(&self, block: usize, profile: &[f64]) -> f64 {
        let chances = self.chances(block, profile);
        let mix = &profile[ranges(&self.block_sizes()).swap_remove(block)];
        let mut sum = 0.0;
        let mut size = 0.0;
        for (action, own) in mix.iter().enumerate().filter(|own| *own.1 > 0.0) {
            for (chance, payoff) in chances
                .iter()
                .zip(self.payoffs_of(block, action))
                .filter(|own| *own.0 > 0.0)
            {
                let term = own * chance * payoff.to_f64();
                sum += term;
                size += term.abs();
            }
        }
        let is_noise = sum.abs() < CANCELLED * self.player_count() as f64 * size;
        if is_noise {
            0.0
        } else {
            sum / chances.iter().sum::<f64>()
        }
    }
}

impl Situations for Table {
    fn player_count(&self) -> usize {
        self.players().len()
    }

    fn block_sizes(&self) -> Vec<usize> {
        self.sizes()
    }

    fn log_chances(&self, block: usize, logs: &[f64]) -> Vec<f64> {
        over_profiles(self, block, logs, 0.0, |a, b| a + b)
    }

    fn chances(&self, block: usize, profile: &[f64]) -> Vec<f64> {
        over_profiles(self, block, profile, 1.0, |a, b| a * b)
    }

    fn payoffs_of(&self, block: usize, action: usize) -> Vec<&Rational> {
        let payoffs = self.payoffs(block).chunks_exact(self.stride(block));
        let mut own = Vec::with_capacity(self.cells() / self.actions(block).len());
        for run in payoffs.skip(action).step_by(self.actions(block).len()) {
            own.extend(run);
        }
        own
    }
}

/// For each profile of all but one player, in the order of the cells: the numbers of its actions, joined.
fn over_profiles(
    table: &Table,
    absent: usize,
    numbers: &[f64],
    none: f64,
    join: impl Fn(f64, f64) -> f64,
) -> Vec<f64> {
    let mut joined = vec![none];
    for (player, range) in ranges(&table.sizes()).into_iter().enumerate().rev() {
        if player != absent {
            let mut longer = Vec::with_capacity(joined.len() * range.len());
            for &own in &numbers[range] {
                longer.extend(joined.iter().map(|&later| join(own, later)));
            }
            joined = longer;
        }
    }
    joined
}

/// All play one mix.
impl Situations for Counts {
    fn player_count(&self) -> usize {
        self.others().players() + 1
    }

    fn block_sizes(&self) -> Vec<usize> {
        vec![self.actions().len()]
    }

    fn log_chances(&self, _: usize, logs: &[f64]) -> Vec<f64> {
        let others = self.others().players();
        // By action, by count: the logarithm of probability^count / count!.
        let mut terms = vec![vec![0.0]; logs.len()];
        let mut orders = 0.0;
        for count in 1..=others {
            orders += (count as f64).ln();
            for (own, log) in terms.iter_mut().zip(logs) {
                own.push(count as f64 * log - orders);
            }
        }
        let chance = |tally: Vec<usize>| {
            orders
                + tally
                    .iter()
                    .zip(&terms)
                    .map(|(&count, own)| own[count])
                    .sum::<f64>()
        };
        self.others().iter().map(chance).collect()
    }

    fn payoffs_of(&self, _: usize, action: usize) -> Vec<&Rational> {
        (0..self.others().count())
            .map(|rank| &self.against(rank)[action])
            .collect()
    }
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

    /// Whether the logarithm of the odds of each action against a likely one is λ times its lead over that one.
    pub fn is_logit(&mut self, profile: &[f64], lambda: f64, control: &Control) -> Result<bool> {
        if !self.is_profile(profile) {
            return Ok(false);
        }
        let logs: Vec<f64> = profile.iter().map(|own| own.ln()).collect();
        let rounding = LOGIT_ROUNDING * self.game.player_count() as f64;
        // What is less likely than this cannot move any odds by as much as rounding.
        let unfelt = 1e-20 / lambda.max(1.0);
        let felt: Vec<f64> = profile
            .iter()
            .map(|&own| if own > unfelt { own } else { 0.0 })
            .collect();
        for (block, range) in self.blocks.clone().into_iter().enumerate() {
            let chances = self.game.chances(block, &felt);
            let logs = &logs[range.clone()];
            let differences = self.differences(block, &profile[range], control)?;
            for (log, row) in logs
                .iter()
                .zip(differences.floats.chunks_exact(chances.len()))
            {
                let wanted = logs[differences.base] + lambda * dot(&chances, row);
                let stake = || {
                    chances
                        .iter()
                        .zip(row)
                        .map(|(chance, own)| chance * own.abs())
                        .sum::<f64>()
                };
                if !odds_agree(*log, wanted, 0.0)
                    && !odds_agree(*log, wanted, rounding * lambda * stake())
                {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// The same for every pair of actions on its own. That is slower, but sees a small difference between two actions
    /// that both differ hugely from the rest.
    pub fn is_logit_in_pairs(
        &self,
        profile: &[f64],
        lambda: f64,
        control: &Control,
    ) -> Result<bool> {
        let rounding = LOGIT_ROUNDING * self.game.player_count() as f64;
        let log_factor = lambda.ln() - log_size(&self.unit);
        let holds = |pair: Pair| {
            let stake = (pair.log_stake + log_factor).exp().min(f64::MAX);
            odds_agree(
                pair.probability.ln(),
                pair.rival_probability.ln() + pair.lead * stake,
                rounding * stake,
            )
        };
        self.all_pairs(profile, &holds, control)
    }

    /// Whether no action pays more than one that is played.
    pub fn is_nash(&self, profile: &[f64], control: &Control) -> Result<bool> {
        let rounding = NASH_ROUNDING * self.game.player_count() as f64;
        let holds = |pair: Pair| {
            pair.lead <= rounding && (pair.probability == 0.0 || pair.lead >= -rounding)
        };
        self.all_pairs(profile, &holds, control)
    }

    fn is_profile(&self, profile: &[f64]) -> bool {
        let adds_up = |range: &Range<usize>| {
            (profile[range.clone()].iter().sum::<f64>() - 1.0).abs() <= SUM_ROUNDING
        };
        profile.iter().all(|&own| own >= 0.0) && self.blocks.iter().all(adds_up)
    }

    /// Whether this is a profile, and the test holds of each action against each rival that is played at least as often.
    fn all_pairs(
        &self,
        profile: &[f64],
        test: &dyn Fn(Pair) -> bool,
        control: &Control,
    ) -> Result<bool> {
        if !self.is_profile(profile) {
            return Ok(false);
        }
        let logs: Vec<f64> = profile.iter().map(|own| own.ln()).collect();
        for (block, range) in self.blocks.iter().enumerate() {
            let mix = &profile[range.clone()];
            let mut chances = self.game.log_chances(block, &logs);
            let mut payoffs: Vec<Vec<&Rational>> = Vec::new();
            for action in 0..mix.len() {
                let all = self
                    .game
                    .payoffs_of(block, action)
                    .into_iter()
                    .zip(&chances);
                payoffs.push(
                    all.filter(|(_, chance)| chance.is_finite())
                        .map(|(payoff, _)| payoff)
                        .collect(),
                );
            }
            chances.retain(|chance| chance.is_finite());
            for rival in (0..mix.len()).filter(|&rival| mix[rival].is_normal()) {
                for action in
                    (0..mix.len()).filter(|&action| (mix[action], action) < (mix[rival], rival))
                {
                    control.check()?;
                    let (lead, log_stake) = compare(&payoffs[action], &payoffs[rival], &chances);
                    if !test(Pair {
                        probability: mix[action],
                        rival_probability: mix[rival],
                        lead,
                        log_stake,
                    }) {
                        return Ok(false);
                    }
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
        let base = mix.iter().position(|&own| own == most).unwrap_or(0);
        let unit = Some(self.unit.to_f64()).filter(|unit| (1e-20..1e300).contains(unit));
        let bases = self.game.payoffs_of(block, base);
        let mut floats = Vec::with_capacity(bases.len() * mix.len());
        for action in 0..mix.len() {
            control.check()?;
            for (payoff, &from) in self.game.payoffs_of(block, action).into_iter().zip(&bases) {
                let difference = payoff - from;
                floats.push(unit.map_or_else(
                    || (&difference / &self.unit).to_f64(),
                    |unit| difference.to_f64() / unit,
                ));
            }
        }
        Ok(self.differences[block].insert(Differences { base, floats }))
    }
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
    (
        if stake > 0.0 { lead / stake } else { 0.0 },
        largest + stake.ln(),
    )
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
