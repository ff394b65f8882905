//! The joint density of a bidder's signal and the pivotal rival's, and what the good is worth there, in floats.
//!
//! The pivotal rival is the one who would get the last unit in the bidder's absence.

use super::{CommonDraw, Ranked};
use crate::auction::win_chance::ln_power;
use crate::auction::{Distribution, short};
use crate::continuous::Law;
use selten_math::numeric::{integrals, ln_incomplete_beta, ln_one_minus_exp, root};
use selten_math::{Control, Error, Result};

/// The error of the coarser rule of integration, where the draw's density is smooth between its cuts and where it may not be.
/// On a smooth function the finer rule has about half as many digits again.
const SMOOTH_TOLERANCE: f64 = 5e-8;
const TOLERANCE: f64 = 1e-10;
/// How near to an end of the signals' range floats may go, as a share of its width or its size.
const MARGIN: f64 = 1e-11;

/// Each is a density in the bidder's own signal. All but the first two are multiples of `unit`, since they may underflow.
#[derive(Clone, Copy, Debug)]
pub struct Weights {
    pub own: f64,
    /// With the pivotal rival's signal above the given one.
    pub trail: f64,
    pub unit: f64,
    /// With that signal below it, and the same times the good's mean worth there.
    pub lead: f64,
    pub lead_worth: f64,
    /// With that signal at it, as a density in both; and the same times the good's mean worth there.
    pub tie: f64,
    pub tie_worth: f64,
    /// If the two signals are one: the density of the pivotal rival's, with the bidder's own above it.
    pub price: f64,
}

impl Weights {
    /// The worth of the good to one who ties for it.
    pub fn margin(&self) -> f64 {
        self.tie_worth / self.tie
    }

    /// One of the multiples of `unit`, given the bidder's own signal.
    pub fn given_own(&self, weight: f64) -> f64 {
        weight * self.unit / self.own
    }
}

impl Ranked {
    /// In order: the ends of a continuous draw's range, and the draws at which an end of the signals' range is one of these.
    pub(super) fn cuts(&self, draws: &Distribution, signals: &[f64]) -> Result<Vec<f64>> {
        let (low, high) = draws.range();
        let ranges = [low, high].map(|draw| self.given(draw).range());
        let mut cuts = vec![low, high];
        for &signal in signals {
            for side in [0, 1] {
                if (ranges[0][side] < signal) != (ranges[1][side] < signal) {
                    cuts.push(root(
                        &|draw| Ok(self.given(draw).range()[side] - signal),
                        low,
                        high,
                    )?);
                }
            }
        }
        cuts.sort_by(f64::total_cmp);
        cuts.dedup();
        Ok(cuts)
    }
}

/// The two signals, and the logarithm of [`Weights::unit`].
#[derive(Clone, Copy)]
struct Pair {
    own: f64,
    pivotal: f64,
    ln_unit: f64,
}

impl CommonDraw {
    /// The nearest signal that is far enough from the ends of their range for the weights to keep their digits.
    pub fn inside(&self, signal: f64) -> f64 {
        let (low, high) = self.range.range();
        let margin = |end: f64| MARGIN * (high - low).max(end.abs());
        signal.clamp(low + margin(low), high - margin(high))
    }

    /// Where the bidder and the pivotal rival have one signal.
    pub fn diagonal(&self, signal: f64, control: &Control) -> Result<Weights> {
        let inside = self.inside(signal);
        self.weights(inside, inside, control)
    }

    pub fn weights(&self, own: f64, pivotal: f64, control: &Control) -> Result<Weights> {
        let mut pair = Pair {
            own: self.inside(own),
            pivotal,
            ln_unit: 0.0,
        };
        let sums = match &self.prior.distribution {
            Some(draws) => self.integrated(draws, &mut pair, control)?,
            None => self.summed(&mut pair)?,
        };
        let [own, trail, lead, lead_worth, tie, tie_worth, price] = sums;
        if !(own > 0.0 && sums.iter().all(|sum| sum.is_finite())) {
            let signal = short(pair.own);
            return Err(Error::Invalid(format!(
                "the signal {signal} never occurs, or the good has no worth there"
            )));
        }
        Ok(Weights {
            own,
            trail,
            unit: pair.ln_unit.exp(),
            lead,
            lead_worth,
            tie,
            tie_worth,
            price,
        })
    }

    /// In order, from one signal to another: those at which the weights may bend, for one own signal or on the diagonal.
    pub fn kinks(&self, own: Option<f64>, low: f64, high: f64) -> Result<Vec<f64>> {
        let mut kinks = Vec::from_iter(own);
        for state in &self.states {
            let draws = match (&self.prior.distribution, &state.signals) {
                (Some(draws), Law::Uniform { .. } | Law::Normal { .. }) => {
                    state.cuts(draws, own.as_slice())?
                }
                _ => vec![0.0],
            };
            kinks.extend(draws.into_iter().flat_map(|draw| state.given(draw).range()));
        }
        let margin = 1e-9 * (high - low);
        kinks.retain(|&kink| low + margin < kink && kink < high - margin);
        kinks.sort_by(f64::total_cmp);
        kinks.dedup_by(|next, kept| *next - *kept < margin);
        Ok([&[low], &kinks[..], &[high]].concat())
    }

    fn summed(&self, pair: &mut Pair) -> Result<[f64; 7]> {
        let mut possible = Vec::new();
        for state in &self.states {
            if state.given(0.0).density(pair.own)? > 0.0 {
                possible.push((state, 0.0));
            }
        }
        pair.ln_unit = self.ln_unit(&possible, pair)?;
        let mut sums = [0.0; 7];
        for (state, _) in possible {
            for (sum, term) in sums.iter_mut().zip(self.terms(state, 0.0, *pair)?) {
                *sum += state.chance * term;
            }
        }
        Ok(sums)
    }

    fn integrated(
        &self,
        draws: &Distribution,
        pair: &mut Pair,
        control: &Control,
    ) -> Result<[f64; 7]> {
        // Only the draws at which the bidder's own signal can occur count.
        let state = &self.states[0];
        let signals = [pair.own, pair.pivotal];
        let mut intervals = Vec::new();
        let mut probes = Vec::new();
        let mut width = 0.0;
        let mut size = pair.own.abs();
        for ends in state
            .cuts(draws, &signals[..1 + usize::from(pair.own != pair.pivotal)])?
            .windows(2)
        {
            let [low, high] = state.given(ends[0].midpoint(ends[1])).range();
            if low < pair.own && pair.own < high {
                intervals.push((ends[0], ends[1]));
                probes.extend([(state, ends[0]), (state, ends[1])]);
                width += ends[1] - ends[0];
                size = size.max(ends[0].abs());
            }
        }
        pair.ln_unit = self.ln_unit(&probes, pair)?;

        // Rounding blurs a stretch of draws that is narrow for its place.
        let is_smooth =
            draws.polynomial().is_some() || draws.as_normal().is_some() || draws.rate().is_some();
        let tolerance = if is_smooth {
            SMOOTH_TOLERANCE
        } else {
            TOLERANCE
        };
        let tolerance = tolerance.max(1e3 * f64::EPSILON * size / width);

        // Off the diagonal a weight matters only beside the first, so a share of that is added to spare the small ones' digits.
        let padding = if pair.own == pair.pivotal { 0.0 } else { 1e-3 };
        let integrand = |draw: f64| {
            let density = draws.density(draw)?;
            let terms = self.terms(state, draw, *pair)?;
            Ok(terms.map(|term| density * (term + padding * terms[0])))
        };
        let sums = integrals(&integrand, &intervals, tolerance, control)?;
        Ok(sums.map(|sum| sum - padding * sums[0] / (1.0 + padding)))
    }

    /// Of the greatest chance, in some states at some draws, that the pivotal signal is below the given one. Only the
    /// diagonal needs it.
    fn ln_unit(&self, probes: &[(&Ranked, f64)], pair: &Pair) -> Result<f64> {
        if pair.own != pair.pivotal {
            return Ok(0.0);
        }
        let mut ln_below = f64::NEG_INFINITY;
        for (state, draw) in probes {
            ln_below = ln_below.max(state.given(*draw).ln_cdf(pair.pivotal)?);
        }
        let ln_unit = self.ln_lead(ln_below);
        Ok(if ln_unit.is_finite() { ln_unit } else { 0.0 })
    }

    /// Of the chance to beat the pivotal rival, from that of the chance to beat each.
    fn ln_lead(&self, ln_below: f64) -> f64 {
        let losers = (self.bidders - self.units) as f64;
        match self.units {
            1 => losers * ln_below,
            _ if ln_below >= 0.0 => 0.0,
            units => ln_incomplete_beta(losers, units as f64, self.ln_beta, ln_below),
        }
    }

    /// The weights at one draw, in the order of their fields.
    fn terms(&self, state: &Ranked, draw: f64, pair: Pair) -> Result<[f64; 7]> {
        let Pair {
            own,
            pivotal,
            ln_unit,
        } = pair;
        let rivals = self.bidders - 1;
        let units = self.units;
        let signals = state.given(draw);
        let density = signals.density(own)?;
        let ln_below = signals.ln_cdf(pivotal)?;
        let ln_lead = self.ln_lead(ln_below);
        let lead = (ln_lead - ln_unit).exp();

        // The pivotal signal is an order statistic.
        let mut tie = rivals as f64 * signals.density(pivotal)?;
        let mut ln_tie = ln_power(ln_below, rivals - units) - ln_unit;
        if units > 1 {
            ln_tie += ln_power(ln_one_minus_exp(ln_below), units - 1);
            ln_tie -= self.ln_beta + (rivals as f64).ln();
        }
        if tie > 0.0 {
            tie *= ln_tie.min(700.0).exp();
        }

        let [above, below] = if state.reads_others {
            signals.means_around(pivotal)?
        } else {
            [0.0; 2]
        };
        let point = [own, pivotal, above, below, draw];
        let on_tie = state.on_tie.at_f64(&point);
        let mut lead_worth = lead * on_tie;
        if state.reads_others {
            lead_worth = 0.0;
            let mut ways = 1.0;
            for (ahead, value) in state.on_lead.iter().enumerate() {
                let ln_chance = ln_power(ln_one_minus_exp(ln_below), ahead)
                    + ln_power(ln_below, rivals - ahead);
                lead_worth += ways * (ln_chance - ln_unit).exp() * value.at_f64(&point);
                ways *= (rivals - ahead) as f64 / (ahead + 1) as f64;
            }
        }

        let [own, trail, lead, lead_worth, tied, tie_worth] =
            [1.0, -ln_lead.exp_m1(), lead, lead_worth, tie, tie * on_tie].map(|own| density * own);
        let price = if pair.own == pivotal {
            -ln_below.exp_m1() * tie
        } else {
            0.0
        };
        Ok([own, trail, lead, lead_worth, tied, tie_worth, price])
    }
}
