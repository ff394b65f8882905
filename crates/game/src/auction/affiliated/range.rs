//! Where the signals lie, over all values of the draw.

use super::{DRAW, Prior, Ranked};
use crate::auction::{Distribution, short};
use crate::continuous::Law;
use selten_math::numeric::{integrals, root};
use selten_math::{Control, Error, Rational, Real, Result};

/// At how many steps of a continuous draw the signals' distribution is tried.
const STEPS: u32 = 64;
/// The chances of the tails that are left out of the range at its two ends, and of those that are not likely.
const REMOTE: [f64; 2] = [1e-18, 1e-13];
const UNLIKELY: f64 = 1e-4;
/// The most that the range may be wider than its likely part.
const MAX_STRETCH: f64 = 1e3;

pub(super) struct Extent {
    pub range: Distribution,
    pub likely: [Rational; 2],
    pub has_top: bool,
}

struct Signals<'a> {
    prior: &'a Prior,
    states: &'a [Ranked],
    control: &'a Control,
}

impl Extent {
    pub fn new(prior: &Prior, states: &[Ranked], control: &Control) -> Result<Extent> {
        let signals = Signals {
            prior,
            states,
            control,
        };
        let outer = match &prior.distribution {
            Some(distribution) => signals.continuous_hull(distribution)?,
            None => signals.finite_hull()?,
        };

        // Where there is no bound, a round number far out in the tail takes its place.
        let bounds = [signals.bound(0, outer[0]), signals.bound(1, outer[1])];
        let mut likely = outer;
        let mut remote = outer;
        for side in (0..2).filter(|&side| bounds[side].is_none()) {
            likely[side] = signals.quantile(side, UNLIKELY, outer)?;
            remote[side] = signals.quantile(side, REMOTE[side], outer)?;
        }
        let width = likely[1] - likely[0];
        if !(width > 0.0 && remote[1] - remote[0] <= MAX_STRETCH * width) {
            return Err(Error::Limit(
                "the signals' tails are too heavy to integrate".into(),
            ));
        }
        let step = Rational::from(10).pow((width / 3.0).log10().floor() as i64);
        let rounded = |ends: [f64; 2], side: usize| {
            let steps = Rational::from_f64(ends[side]).unwrap_or_default() / &step;
            let round = if side == 0 {
                steps.floor()
            } else {
                steps.ceil()
            };
            let within = (round * &step).min(Rational::from_f64(outer[1]).unwrap_or_default());
            let within = within.max(Rational::from_f64(outer[0]).unwrap_or_default());
            bounds[side].clone().unwrap_or(within)
        };

        let names = Vec::from_iter(
            prior
                .states
                .iter()
                .map(|state| state.signals.text(&["draw"; 256])),
        );
        let name = match &names[..] {
            [first, _, _, _, ..] => format!("{first} or the like"),
            few => few.join(" or "),
        };
        let [low, high] = [0, 1].map(|side| Real::from(rounded(remote, side)));
        Ok(Extent {
            range: Distribution::stand_in(name, &low, &high)?,
            likely: [0, 1].map(|side| rounded(likely, side)),
            has_top: bounds[1].is_some(),
        })
    }
}

impl Signals<'_> {
    /// It is an error unless the supports overlap.
    fn finite_hull(&self) -> Result<[f64; 2]> {
        let mut ranges = Vec::from_iter(self.states.iter().map(|state| state.given(0.0).range()));
        ranges.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let mut hull = ranges[0];
        for [low, high] in ranges {
            if low >= hull[1] {
                let place = short(low);
                return Err(Error::Invalid(format!(
                    "the signals' supports must overlap, but those below {place} and those above it never occur together"
                )));
            }
            hull[1] = hull[1].max(high);
        }
        Ok(hull)
    }

    /// It is an error unless the signals have a distribution at every draw, whose ends each move one way.
    fn continuous_hull(&self, distribution: &Distribution) -> Result<[f64; 2]> {
        let (low, high) = distribution.range();
        let mut ranges = Vec::new();
        for step in 0..=STEPS {
            let draw = low + (high - low) * f64::from(step) / f64::from(STEPS);
            let range = self.states[0].given(draw).range();
            let is_end = step == 0 || step == STEPS;
            if !(range[0] < range[1] || (is_end && range[0] == range[1])) {
                let draw = short(draw);
                return Err(Error::Invalid(format!(
                    "the signals have no distribution where the common draw is {draw}"
                )));
            }
            ranges.push(range);
        }
        let is_monotone = |side: usize| {
            ranges.is_sorted_by(|a, b| a[side] <= b[side])
                || ranges.is_sorted_by(|a, b| a[side] >= b[side])
        };
        if !is_monotone(0) || !is_monotone(1) {
            return Err(Error::Invalid(
                "each end of the signals' range must move one way as the common draw rises".into(),
            ));
        }
        let [first, last] = [ranges[0], ranges[STEPS as usize]];
        Ok([first[0].min(last[0]), first[1].max(last[1])])
    }

    /// The end of the hull on one side, as a rational, if it bounds the signals in truth and not just in floats.
    fn bound(&self, side: usize, end: f64) -> Option<Rational> {
        let mut draws = vec![Rational::ZERO];
        if let Some(distribution) = &self.prior.distribution {
            let ends = Law::Fixed(distribution.clone())
                .ends()
                .into_iter()
                .flatten();
            draws = ends.filter_map(|end| end.as_constant()).collect();
        }
        let mut bound = None;
        for state in self.states {
            let formula = state.signals.ends()[side].clone()?;
            let mut found = Vec::from_iter(formula.as_constant());
            for draw in &draws {
                let float = || Rational::from_f64(formula.at_f64(&[draw.to_f64(); DRAW + 1]));
                found.extend(formula.at(&vec![draw.clone(); DRAW + 1]).or_else(float));
            }
            let is_end = |own: &Rational| (own.to_f64() - end).abs() <= 1e-14 * end.abs().max(1.0);
            bound = bound.or(found.into_iter().find(is_end));
        }
        bound
    }

    /// The chance of a signal below this one, or on side 1 above it.
    fn tail(&self, side: usize, signal: f64) -> Result<f64> {
        let given = |state: &Ranked, draw: f64| -> Result<f64> {
            let ln_below = state.given(draw).ln_cdf(signal)?;
            Ok(if side == 0 {
                ln_below.exp()
            } else {
                -ln_below.exp_m1()
            })
        };
        let Some(distribution) = &self.prior.distribution else {
            return self
                .states
                .iter()
                .map(|state| Ok(state.chance * given(state, 0.0)?))
                .sum();
        };
        let state = &self.states[0];
        let cuts = state.cuts(distribution, &[signal])?;
        let intervals = Vec::from_iter(cuts.windows(2).map(|ends| (ends[0], ends[1])));
        let integrand = |draw| Ok([distribution.density(draw)? * given(state, draw)?]);
        Ok(integrals(&integrand, &intervals, 1e-5, self.control)?[0])
    }

    fn quantile(&self, side: usize, chance: f64, hull: [f64; 2]) -> Result<f64> {
        // A hull that is vast is searched in logarithms.
        let excess = |x: f64| Ok((self.tail(side, x.sinh())?.max(1e-300) / chance).ln());
        Ok(root(&excess, hull[0].asinh(), hull[1].asinh())?.sinh())
    }
}
