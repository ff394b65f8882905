//! No-regret learners, each with the bound on its regret, for gains in [0, 1].
//!
//! - Hedge (Freund and Schapire, 1997) weighs each action by the exponential of its total gain.
//! - Optimistic Hedge (Rakhlin and Sridharan, 2013) counts the last round twice, as its guess at the next.
//! - Regret matching (Hart and Mas-Colell, 2000) weighs each action by its positive regret.
//! - Blum and Mansour (2007) keep a Hedge for what to play in place of each action, and play a fixed point of them.
//! - Exp3 (Auer, Cesa-Bianchi, Freund and Schapire, 2002) sees only its own payoff, and estimates the losses from it.

use std::f64::consts::E;

use super::run::Guarantee;
use selten_math::markov::stationary;
use selten_math::vector::{self, softmax};
use selten_math::{Error, Result};

/// The most actions for [`Method::Swap`], whose rounds take time cubic in their number.
const MAX_SWAP_ACTIONS: usize = 500;
const OPTIMISTIC_RATE: f64 = 0.25;
/// Already at this rate a learner follows the leader; a larger one could only overflow.
const LARGEST_RATE: f64 = 1e100;
/// A bound on drawn actions may fail in one run of this many.
const RUNS_PER_FAILURE: f64 = 100.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Hedge,
    Optimistic,
    RegretMatching,
    Swap,
    Exp3,
}

impl Method {
    /// Whether the default rate depends on the number of rounds.
    pub fn needs_horizon(self) -> bool {
        matches!(self, Method::Hedge | Method::Swap | Method::Exp3)
    }

    /// The rate with the best bound, for `n` actions and so many rounds.
    fn default_rate(self, n: f64, rounds: f64) -> f64 {
        match self {
            Method::Hedge => (8.0 * n.ln() / rounds).sqrt(),
            Method::Optimistic => OPTIMISTIC_RATE,
            Method::RegretMatching => 0.0,
            Method::Swap => (8.0 * n * n.ln() / rounds).sqrt(),
            Method::Exp3 => (2.0 * n.ln() / (n * rounds)).sqrt(),
        }
    }

    fn has_rate(self) -> bool {
        self != Method::RegretMatching
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tuning {
    /// By default, the one with the best bound.
    pub rate: Option<f64>,
    /// The share of Exp3's play that is uniform.
    pub gamma: Option<f64>,
    /// Start afresh after 1, 2, 4, … rounds, each time with the rate for that many.
    pub doubling: bool,
}

impl Tuning {
    /// Refuses settings that are out of range, or that none of these methods would use.
    pub(super) fn check(&self, methods: &[Method]) -> Result<()> {
        let is_negative = self.rate.is_some_and(|rate| rate.is_nan() || rate < 0.0);
        let is_probability = self.gamma.is_none_or(|gamma| (0.0..=1.0).contains(&gamma));
        let complaint = if is_negative {
            "the rate cannot be negative"
        } else if !is_probability {
            "gamma is a probability, from 0 to 1"
        } else if self.rate.is_some() && !methods.iter().any(|method| method.has_rate()) {
            "`rate` is for hedge, optimistic, swap and exp3, and nobody here uses one of them"
        } else if self.gamma.is_some() && !methods.contains(&Method::Exp3) {
            "`gamma` is for exp3, and nobody here uses it"
        } else if self.doubling && !methods.iter().any(|method| method.needs_horizon()) {
            "`doubling` is for hedge, swap and exp3, whose rates depend on T, and nobody here uses one of them"
        } else if self.doubling && self.rate.is_some() {
            "`doubling` chooses the rate itself, so it cannot go with `rate`"
        } else {
            return Ok(());
        };
        Err(Error::Invalid(complaint.into()))
    }
}

pub(super) struct Learner {
    pub method: Method,
    tuning: Tuning,
    start: Vec<f64>,
    /// What it plays next.
    pub mix: Vec<f64>,
    /// Logarithms of weights, or regrets; for `Swap`, a row for each action.
    scores: Vec<f64>,
    /// For `Swap`, what each action is replaced with; for `Optimistic`, the last gains.
    memory: Vec<f64>,
    rate: f64,
    gamma: f64,
    /// The rounds that the rate is tuned to, and those played since it was.
    horizon: u64,
    played: u64,
    /// The sum of the squared spreads of the errors in `Optimistic`'s guesses.
    variation: f64,
    /// The bound on the rounds before the last fresh start.
    earlier_bound: f64,
}

impl Learner {
    pub fn new(method: Method, tuning: Tuning, start: Vec<f64>, horizon: u64) -> Result<Learner> {
        if method == Method::Swap && start.len() > MAX_SWAP_ACTIONS {
            return Err(Error::Limit(format!(
                "the method swap takes at most {MAX_SWAP_ACTIONS} actions"
            )));
        }
        if method != Method::RegretMatching && start.contains(&0.0) {
            return Err(Error::Invalid(
                "this method multiplies weights, so it would never play an action that starts at probability 0".into(),
            ));
        }
        let tuning = Tuning {
            doubling: tuning.doubling && method.needs_horizon(),
            ..tuning
        };
        let mut learner = Learner {
            method,
            tuning,
            mix: start.clone(),
            start,
            scores: Vec::new(),
            memory: Vec::new(),
            rate: 0.0,
            gamma: 0.0,
            horizon: 0,
            played: 0,
            variation: 0.0,
            earlier_bound: 0.0,
        };
        learner.restart(if tuning.doubling { 1 } else { horizon });
        Ok(learner)
    }

    /// Forgets all that it has learned, and tunes itself to so many rounds.
    fn restart(&mut self, horizon: u64) {
        let actions = self.start.len();
        let n = actions as f64;
        let rounds = horizon as f64;
        let default_rate = self.method.default_rate(n, rounds);
        self.rate = self.tuning.rate.unwrap_or(default_rate).min(LARGEST_RATE);
        self.horizon = horizon;
        self.played = 0;

        self.mix.copy_from_slice(&self.start);
        self.scores = self.start.iter().map(|weight| weight.ln()).collect();
        match self.method {
            Method::Hedge => {}
            Method::Optimistic => self.memory = vec![0.0; actions],
            Method::RegretMatching => self.scores.fill(0.0),
            Method::Swap => {
                self.scores = self.scores.repeat(actions);
                self.memory = vec![0.0; actions * actions];
            }
            Method::Exp3 => {
                let default_gamma = (n * n.ln() / ((E - 1.0) * rounds)).sqrt().min(1.0);
                self.gamma = self.tuning.gamma.unwrap_or(default_gamma);
                self.explore();
            }
        }
    }

    /// The rate in use, for the methods that have one.
    pub fn rate(&self) -> Option<f64> {
        self.method.has_rate().then_some(self.rate)
    }

    /// Roughly how many operations a round takes.
    pub fn work(&self) -> usize {
        if self.method == Method::Swap {
            self.mix.len().pow(3) + 16 * self.scores.len()
        } else {
            16 * self.mix.len()
        }
    }

    /// Takes in what each action earned. `Exp3` looks only at the action that it drew.
    pub fn learn(&mut self, gains: &[f64], drawn: Option<usize>) {
        self.played += 1;
        if self.tuning.doubling && self.played == self.horizon {
            self.earlier_bound = self.bound(false);
            self.restart(2 * self.horizon);
            return;
        }
        match self.method {
            Method::Hedge => self.hedge(gains),
            Method::Optimistic => self.optimistic_hedge(gains),
            Method::RegretMatching => self.regret_matching(gains),
            Method::Swap => self.blum_mansour(gains),
            Method::Exp3 => self.exp3(gains, drawn.expect("a bandit always draws its action")),
        }
    }

    fn hedge(&mut self, gains: &[f64]) {
        vector::add_scaled(&mut self.scores, self.rate, gains);
        softmax(&mut self.scores, &mut self.mix);
    }

    fn optimistic_hedge(&mut self, gains: &[f64]) {
        // The last gains were the guess at these, and the bound grows with its errors.
        let errors = &mut self.memory;
        for (guess, gain) in errors.iter_mut().zip(gains) {
            *guess = gain - *guess;
        }
        self.variation += (vector::max(errors) - vector::min(errors)).powi(2);

        // Correct the old guess, and count these gains again as the new one.
        vector::add_scaled(errors, 1.0, gains);
        vector::add_scaled(&mut self.scores, self.rate, errors);
        self.memory.copy_from_slice(gains);
        softmax(&mut self.scores, &mut self.mix);
    }

    fn regret_matching(&mut self, gains: &[f64]) {
        let earned = vector::dot(&self.mix, gains);
        for ((regret, weight), gain) in self.scores.iter_mut().zip(&mut self.mix).zip(gains) {
            *regret += gain - earned;
            *weight = vector::larger(*regret, 0.0);
        }

        // With no positive regret, any mix keeps the bound.
        let total = vector::sum(&self.mix);
        if total.is_normal() {
            vector::scale(&mut self.mix, 1.0 / total);
        } else {
            self.mix.copy_from_slice(&self.start);
        }
    }

    fn blum_mansour(&mut self, gains: &[f64]) {
        // With the size known, the loops of a small game unroll.
        match gains.len() {
            2 => self.credit_each_hedge(&gains[..2]),
            3 => self.credit_each_hedge(&gains[..3]),
            _ => self.credit_each_hedge(gains),
        }

        // The Hedges' mixes are the rows of a Markov chain.
        vector::softmax_rows(&mut self.scores, &mut self.memory, gains.len());
        stationary(&mut self.memory, &mut self.mix);
    }

    /// Each action's Hedge sees the gains in proportion to how much that action was played.
    #[inline(always)]
    fn credit_each_hedge(&mut self, gains: &[f64]) {
        let hedges = self.scores.chunks_exact_mut(gains.len());
        for (scores, probability) in hedges.zip(&self.mix[..gains.len()]) {
            vector::add_scaled(scores, self.rate * probability, gains);
        }
    }

    fn exp3(&mut self, gains: &[f64], action: usize) {
        // Divided by its probability, the loss that was seen is an unbiased estimate.
        let loss = 1.0 - gains[action];
        let probability = self.mix[action].max(vector::LEAST_WEIGHT);
        self.scores[action] -= self.rate * loss / probability;
        softmax(&mut self.scores, &mut self.mix);
        self.explore();
    }

    /// Makes the share `gamma` of the mix uniform.
    fn explore(&mut self) {
        let floor = self.gamma / self.mix.len() as f64;
        for probability in &mut self.mix {
            *probability = (1.0 - self.gamma) * *probability + floor;
        }
    }

    pub fn guarantee(&self, is_sampled: bool) -> Guarantee {
        match (self.method, is_sampled) {
            (Method::Exp3, _) => Guarantee::OnAverage,
            (_, true) => Guarantee::AlmostAlways,
            (_, false) => Guarantee::Always,
        }
    }

    /// On the total regret so far.
    pub fn bound(&self, is_sampled: bool) -> f64 {
        let n = self.mix.len() as f64;
        let rounds = self.played as f64;
        if n == 1.0 {
            return 0.0;
        }

        // Since the last fresh start. The first term is the price of having started with little on the best action.
        let prior = -vector::min(&self.start).ln() / self.rate;
        let bound = match self.method {
            Method::Hedge => prior + self.rate * rounds / 8.0,
            Method::Optimistic => prior + self.rate * self.variation / 8.0,
            Method::RegretMatching => (n * rounds).sqrt(),
            Method::Swap => n * prior + self.rate * rounds / 8.0,
            Method::Exp3 => prior + (self.rate * n / 2.0 + self.gamma) * rounds,
        };

        // Drawn actions stray from the mixes, over the whole run. Exp3's bound is on the mean, which does not.
        let earlier_rounds = if self.tuning.doubling {
            self.horizon - 1
        } else {
            0
        };
        let all_rounds = earlier_rounds + self.played;
        let sampling_error = if !is_sampled || self.method == Method::Exp3 {
            0.0
        } else if self.method == Method::Swap {
            2.0 * azuma_hoeffding(n * n.ln(), all_rounds)
        } else {
            azuma_hoeffding(0.0, all_rounds)
        };
        self.earlier_bound + bound.min(rounds) + sampling_error
    }
}

/// How far any of e^`log_sums` sums of draws, each within a range of 1, strays above its mean.
pub(super) fn azuma_hoeffding(log_sums: f64, rounds: u64) -> f64 {
    (rounds as f64 * (log_sums + RUNS_PER_FAILURE.ln()) / 2.0).sqrt()
}
