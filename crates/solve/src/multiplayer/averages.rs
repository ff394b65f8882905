//! A game by counts in floats, for what each action is worth against a common mix.

use std::cell::RefCell;

use super::logit::{Values, better_base};
use super::tensor::{MAX_EXACT_PAYOFFS, share_of};
use selten_game::counts::{Counts, Tallies};
use selten_math::{Control, Rational, Result};
use selten_verify::counts::{AnonymousGame, Group};

pub struct Averages<'a> {
    game: &'a Counts,
    sizes: [usize; 1],
    tallies: Vec<Tally>,
    leads: RefCell<Leads>,
    /// The most that changing from the first action changes a payoff, or 1 if it never does.
    pub scale: Rational,
}

/// How many of the others take each action.
pub(super) struct Tally {
    /// The logarithm of its number of arrangements.
    log_ways: f64,
    /// The actions that are taken, with their counts.
    pub counts: Vec<(usize, f64)>,
}

impl Tally {
    pub fn log_probability(&self, logs: &[f64]) -> f64 {
        let powers = self
            .counts
            .iter()
            .map(|&(action, count)| count * logs[action]);
        self.log_ways + powers.sum::<f64>()
    }
}

/// By rank.
pub(super) fn in_floats(others: &Tallies, control: &Control) -> Result<Vec<Tally>> {
    // Multinomial coefficients would overflow, so they and the factorials are kept as logarithms.
    let mut factorials = vec![0.0];
    for count in 1..=others.players() {
        factorials.push(factorials[count - 1] + (count as f64).ln());
    }
    let mut tallies = Vec::with_capacity(others.count());
    for tally in others.iter() {
        control.check()?;
        let log_ways = factorials[others.players()]
            - tally.iter().map(|&count| factorials[count]).sum::<f64>();
        let taken = tally
            .into_iter()
            .enumerate()
            .filter(|&(_, count)| count > 0);
        let counts = taken
            .map(|(action, count)| (action, count as f64))
            .collect();
        tallies.push(Tally { log_ways, counts });
    }
    Ok(tallies)
}

/// By tally, by action: the payoff less that of the base action, over the scale.
struct Leads {
    base: usize,
    floats: Vec<f64>,
}

impl Leads {
    fn new(game: &Counts, base: usize, scale: &Rational) -> Leads {
        Leads {
            base,
            floats: exact_leads(game, base).map(share_of(scale)).collect(),
        }
    }
}

fn exact_leads(game: &Counts, base: usize) -> impl Iterator<Item = Rational> {
    let rows = (0..game.others().count()).map(|rank| game.against(rank));
    rows.flat_map(move |row| row.iter().map(move |payoff| payoff - &row[base]))
}

impl<'a> Averages<'a> {
    pub fn new(game: &'a Counts, control: &Control) -> Result<Averages<'a>> {
        let spread = exact_leads(game, 0).map(|lead| lead.abs()).max();
        let scale = spread
            .filter(Rational::is_positive)
            .unwrap_or(Rational::ONE);

        let tallies = in_floats(game.others(), control)?;
        let leads = RefCell::new(Leads::new(game, 0, &scale));
        Ok(Averages {
            game,
            sizes: [game.actions().len()],
            tallies,
            leads,
            scale,
        })
    }

    /// Whether the second of two actions is the better, however little is at stake.
    pub(super) fn second_leads(&self, logs: &[f64]) -> bool {
        let leads = self.leads.borrow();
        let leads = leads.floats.chunks_exact(2).map(|pair| pair[1] - pair[0]);
        let weights = self.tallies.iter().map(|tally| tally.log_probability(logs));
        let terms = weights.zip(leads).filter(|&(_, lead)| lead != 0.0);

        // Weights are taken relative to the likeliest tally that matters, so that they cannot all underflow.
        let likeliest = terms
            .clone()
            .map(|(weight, _)| weight)
            .fold(f64::MIN, f64::max);
        let mean: f64 = terms
            .map(|(weight, lead)| (weight - likeliest).exp() * lead)
            .sum();
        mean > 0.0
    }
}

impl Values for Averages<'_> {
    fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    fn evaluate(&self, logs: &[f64], negligible: f64, values: &mut [f64], jacobian: &mut [f64]) {
        let actions = logs.len();
        let mut leads = self.leads.borrow_mut();
        if let Some(base) = better_base(logs, leads.base) {
            *leads = Leads::new(self.game, base, &self.scale);
        }

        // The mix is first scaled to add up to 1, since a power as high as the number of players would magnify any excess.
        let total = logs.iter().map(|log| log.exp()).sum::<f64>().ln();
        let logs: Vec<f64> = logs.iter().map(|log| log - total).collect();
        for (tally, row) in self.tallies.iter().zip(leads.floats.chunks_exact(actions)) {
            let log_weight = tally.log_probability(&logs);
            if log_weight <= negligible || log_weight.is_nan() {
                continue;
            }
            let weight = log_weight.exp();
            for (action, lead) in row.iter().enumerate() {
                values[action] += weight * lead;
                for &(other, count) in &tally.counts {
                    jacobian[action * actions + other] += weight * lead * count;
                }
            }
        }

        // That scaling has derivatives of its own.
        let others = self.game.others().players() as f64;
        for (row, value) in jacobian.chunks_exact_mut(actions).zip(values) {
            for (slope, log) in row.iter_mut().zip(&logs) {
                *slope -= others * log.exp() * *value;
            }
        }
    }

    fn exact(&self, mix: &[Rational]) -> Option<Vec<Rational>> {
        let others = self.game.others();
        if others.count() * others.players().pow(2) > MAX_EXACT_PAYOFFS {
            return None;
        }
        let group = Group {
            class: 0,
            size: others.players(),
            mix: mix.to_vec(),
        };
        if !mix.iter().any(Rational::is_positive) {
            return None;
        }
        let payoffs = self
            .game
            .values(0, &[group], true, &Control::default())
            .ok()?;
        Some(
            payoffs
                .into_iter()
                .map(|payoff| payoff / &self.scale)
                .collect(),
        )
    }
}
