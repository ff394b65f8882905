//! The worth of what is sold, as a share of the most that it could be: each unit with one of those who value it most, or
//! unsold if they do not want it.
//!
//! With private values those are the highest signals. With a common value they need not be. Where algebra shows that they
//! are the highest or the lowest, one integral gives the most. Otherwise the shortfall of giving the units to the
//! highest signals is integrated over all the signals, by a shifted Kronecker sequence if there are more than two
//! (Cranley and Patterson, "Randomization of number theoretic methods for multiple integration", 1976).

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::Equilibrium;
use super::closed_form::Polynomials;
use super::equilibrium::is_ranked;
use super::ranked::Ranked;
use selten_game::auction::{Auction, Function, Keenest, Terms, Worth};
use selten_math::numeric::{Accuracy, Curve, Scalar};
use selten_math::{Control, Error, Rational, Real, Result};

/// The errors that are aimed at, as shares of the spread of worth: with two bidders, and with more.
const PAIR_TOLERANCE: f64 = 1e-11;
const SAMPLE_TOLERANCE: f64 = 1e-6;
const SHIFTS: usize = 8;
/// The most signals that the value is shown in a first round of sampling, and in all.
const FIRST_WORK: usize = 1 << 15;
const MAX_WORK: usize = 1 << 21;

impl Equilibrium {
    /// With an estimate of the error of its sampling.
    pub(super) fn efficiency(&self, control: &Control) -> Result<(Real, f64)> {
        let ranked = Ranked {
            control: control.clone(),
            ..self.ranked.clone()
        };
        let keenest = match &ranked.worth {
            Some(worth) => worth.keenest(control)?,
            None => Keenest::Highest,
        };
        match self.exact_efficiency(keenest, control) {
            Ok(Some(efficiency)) => return Ok((efficiency, 0.0)),
            Ok(None) | Err(Error::Limit(_)) => {}
            Err(error) => return Err(error),
        }

        let everyone = Some(Real::from(ranked.distribution().low().clone()));
        let mut most = 0.0;
        let mut error = 0.0;
        match (keenest, &self.auction().value) {
            (Keenest::Lowest, _) => {
                let others = for_the_others(self.auction(), control)?;
                let top = ranked.distribution().range().1;
                most = self
                    .total(
                        0,
                        &everyone,
                        &|signal| ranked.worth_on_winning(signal, top),
                        control,
                    )?
                    .end()
                    - self.surplus(&others, &everyone, &|signal| others.chance(signal))?;
            }
            (Keenest::Unknown, Some(value)) => {
                (most, error) = shortfall(&ranked, value)?;
                most += self.surplus(&ranked, &everyone, &|signal| ranked.chance(signal))?;
            }
            _ => {
                let kinds = Vec::from_iter((0..self.conduct.len()).map(|kind| Ranked {
                    kind,
                    ..ranked.clone()
                }));
                let ideals = kinds
                    .iter()
                    .map(|own| own.cutoff(&Rational::ZERO))
                    .collect::<Result<Vec<_>>>()?;
                let place = |cutoff: &Option<Real>| cutoff.as_ref().map(Real::to_f64);
                let cutoffs = self
                    .conduct
                    .iter()
                    .map(|conduct| place(&conduct.win.cutoff));
                if is_ranked(self.auction()) && cutoffs.eq(ideals.iter().map(place)) {
                    return Ok((Rational::ONE.into(), 0.0));
                }
                for (own, ideal) in kinds.iter().zip(&ideals) {
                    most += self.surplus(own, ideal, &|signal| own.chance(signal))?;
                }
            }
        }

        let mut actual = 0.0;
        for (kind, conduct) in self.conduct.iter().enumerate() {
            actual += self.surplus(
                &Ranked {
                    kind,
                    ..ranked.clone()
                },
                &conduct.win.cutoff,
                &*conduct.win.inside,
            )?;
        }
        Ok(if most > 0.0 {
            ((actual / most).min(1.0).into(), error / most)
        } else {
            (f64::from(actual >= 0.0).into(), 0.0)
        })
    }

    fn exact_efficiency(&self, keenest: Keenest, control: &Control) -> Result<Option<Real>> {
        let Some(polynomials) = &self.polynomials else {
            return Ok(None);
        };
        let reserve = &self.auction().terms.reserve;
        match keenest {
            Keenest::Highest => polynomials.efficiency(reserve, control),
            Keenest::Lowest => {
                let others = for_the_others(self.auction(), control)?;
                let most = Polynomials::new(&others.auction, others.worth.as_deref(), control)?
                    .worth_to_losers();
                polynomials.surplus_as_share(reserve, &most, control)
            }
            Keenest::Unknown => Ok(None),
        }
    }

    /// The worth of what the bidders of one kind win, from the cutoff up.
    fn surplus(&self, ranked: &Ranked, cutoff: &Option<Real>, chance: Scalar) -> Result<f64> {
        let stake = |signal| Ok(chance(signal)? * ranked.worth_on_winning(signal, signal)?);
        Ok(self
            .total(ranked.kind, cutoff, &stake, &ranked.control)?
            .end())
    }
}

/// The sale in which all win but the lowest signals, of which there is one for each unit of this sale.
fn for_the_others(auction: &Auction, control: &Control) -> Result<Ranked> {
    let terms = Terms {
        units: auction.bidders() - auction.terms.units,
        ..auction.terms.clone()
    };
    let auction = Auction {
        terms,
        ..auction.clone()
    };
    let worth = Worth::new(&auction, &auction.kinds[0].distribution, control)?.map(Arc::new);
    Ok(Ranked {
        auction: Arc::new(auction),
        worth,
        kind: 0,
        control: control.clone(),
    })
}

/// What is lost by giving the units to the first of these signals.
fn shortfall_at(value: &Function, units: usize, signals: &mut [f64]) -> Result<f64> {
    let mut values = Vec::new();
    for bidder in 0..signals.len() {
        signals.swap(0, bidder);
        values.push(value.at(signals, "value")?);
        signals.swap(0, bidder);
    }
    let given: f64 = values[..units].iter().sum();
    values.sort_by(|a, b| b.total_cmp(a));
    Ok(values[..units]
        .iter()
        .map(|value| value.max(0.0))
        .sum::<f64>()
        - given)
}

/// What is lost on average by giving the units to the highest signals, and an estimate of its error.
fn shortfall(ranked: &Ranked, value: &Function) -> Result<(f64, f64)> {
    let distribution = ranked.distribution();
    let control = &ranked.control;
    let bidders = ranked.auction.bidders();
    if bidders == 2 {
        let (low, high) = distribution.range();
        let cdf = |signal: f64| distribution.cdf(signal);
        let accuracy = |share: f64| Accuracy {
            tolerance: share * PAIR_TOLERANCE * ranked.scale(),
            control,
        };
        let below = |first: f64| {
            let lost = |second: f64| shortfall_at(value, 1, &mut [first, second]);
            Ok(Curve::integral(&lost, &cdf, &[low, first], accuracy(0.1))?.end())
        };
        return Ok((
            2.0 * Curve::integral(&below, &cdf, &[low, high], accuracy(1.0))?.end(),
            0.0,
        ));
    }

    let primes = (2u32..).filter(|&k| (2..=k.isqrt()).all(|divisor| k % divisor != 0));
    let strides = Vec::from_iter(
        primes
            .take(bidders)
            .map(|prime| f64::from(prime).sqrt().fract()),
    );
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut points =
        [(); SHIFTS].map(|()| Vec::<f64>::from_iter((0..bidders).map(|_| random.random())));
    let mut sums = [0.0; SHIFTS];
    let work = SHIFTS * bidders * bidders;
    let mut count = 0;
    loop {
        let more = count.max(FIRST_WORK.div_ceil(work));
        for (point, sum) in points.iter_mut().zip(&mut sums) {
            for _ in 0..more {
                control.check()?;
                // Each signal is the highest of those that are left, and the fold makes the integrand periodic.
                let mut signals = Vec::new();
                let mut ln_rank = 0.0;
                for (k, (place, stride)) in point.iter_mut().zip(&strides).enumerate() {
                    *place = (*place + stride).fract();
                    ln_rank += (2.0 * *place - 1.0).abs().ln() / (bidders - k) as f64;
                    signals.push(distribution.quantile(ln_rank)?);
                }
                *sum += shortfall_at(value, ranked.auction.terms.units, &mut signals)?;
            }
        }
        count += more;
        let mean = sums.iter().sum::<f64>() / (SHIFTS * count) as f64;
        let squares: f64 = sums
            .iter()
            .map(|sum| (sum / count as f64 - mean).powi(2))
            .sum();
        let error = 4.0 * (squares / (SHIFTS * (SHIFTS - 1)) as f64).sqrt();
        // A polynomial that comes here is likely to lose something somewhere, however rarely, and it is cheap to ask.
        let is_settled = error <= SAMPLE_TOLERANCE * ranked.scale() && value.formula().is_none();
        if is_settled || 2 * count * work > MAX_WORK {
            return Ok((mean, error));
        }
    }
}
