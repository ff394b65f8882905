//! What the good is worth to a bidder who knows their own signal and that of the pivotal rival: the one who would get
//! the last unit in their absence (Milgrom and Weber, "A theory of auctions and competitive bidding", 1982).

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::moments::{Moments, PolynomialMean};
use super::{Auction, Distribution, Function};
use selten_math::numeric::{Accuracy, Curve, ln_one_minus_exp};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::is_ever_positive;
use selten_math::{Control, Error, Rational, Result};

/// How many of the rivals' signals, from the highest down, a value that is no polynomial may depend on.
const MAX_DEPTH: usize = 3;
const PROBES: usize = 64;
const TOLERANCE: f64 = 1e-12;

/// Which bidders value the good most.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EfficientWinners {
    /// And whether a bidder wants the good at all depends on their own signal alone.
    HighestSignals,
    /// And everyone wants the good.
    LowestSignals,
    Unknown,
}

/// The expected common value. Every rival draws from one distribution.
#[derive(Clone, Debug)]
pub struct CommonValue {
    value: Function,
    distribution: Distribution,
    rivals: usize,
    units: usize,
    scale: f64,
    mean: Mean,
}

#[derive(Clone, Debug)]
enum Mean {
    Polynomial(PolynomialMean),
    /// Only so many of the rivals' signals matter, counted from the highest.
    Integral {
        depth: usize,
    },
}

fn not_symmetric() -> Error {
    Error::Invalid(
        "a common value must treat the other bidders alike, but this one depends on their order"
            .into(),
    )
}

impl CommonValue {
    /// For rivals with this distribution. Nothing if values are private.
    pub fn new(
        auction: &Auction,
        distribution: &Distribution,
        control: &Control,
    ) -> Result<Option<CommonValue>> {
        let Some(value) = auction.value.clone() else {
            return Ok(None);
        };
        let rivals = auction.bidders() - 1;
        let units = auction.terms.units;
        if units > rivals {
            return Err(Error::Invalid(
                "with a common value there must be more bidders than units".into(),
            ));
        }

        let scale = auction.spread_of_worth(distribution)?;
        let mean = if let Some(polynomial) = multivariate(&value) {
            require_symmetry(&polynomial.clone().into(), rivals)?;
            Mean::Polynomial(PolynomialMean::new(
                polynomial,
                distribution,
                units,
                control,
            )?)
        } else {
            let depth = depth(&value, distribution, rivals, units, scale)?;
            Mean::Integral { depth }
        };
        Ok(Some(CommonValue {
            value,
            distribution: distribution.clone(),
            rivals,
            units,
            scale,
            mean,
        }))
    }

    /// See [`Auction::spread_of_worth`].
    pub fn scale(&self) -> f64 {
        self.scale
    }

    /// Those of a polynomial value.
    pub fn terms(&self) -> Option<&[(Moments, Rational)]> {
        match &self.mean {
            Mean::Polynomial(mean) => Some(&mean.terms),
            Mean::Integral { .. } => None,
        }
    }

    /// False if that is not proved.
    fn is_never_negative(&self, polynomial: &Multivariate, control: &Control) -> Result<bool> {
        let support = (
            self.distribution.low().clone(),
            self.distribution.high().cloned(),
        );
        let is_ever_negative = is_ever_positive(&-polynomial, &|_| support.clone(), control)?;
        Ok(is_ever_negative == Some(false))
    }

    /// False if that is not proved.
    pub fn rises_with_own_signal(&self, control: &Control) -> Result<bool> {
        match multivariate(&self.value) {
            Some(value) => self.is_never_negative(&value.derivative(0), control),
            None => Ok(false),
        }
    }

    /// As far as algebra proves it.
    pub fn efficient_winners(&self, control: &Control) -> Result<EfficientWinners> {
        let Some(value) = multivariate(&self.value) else {
            return Ok(EfficientWinners::Unknown);
        };

        // How much more than a rival a bidder values the good, for each unit by which their signal is higher.
        let rivals_value = value.renamed(&|k| if k < 2 { 1 - k } else { k });
        let lead = Multivariate::variable(0) - Multivariate::variable(1);
        let Some(premium) = (value - rivals_value).checked_div(&lead) else {
            return Ok(EfficientWinners::Unknown);
        };

        let is_wanted = self.is_never_negative(value, control)?;
        let is_private = value.variables() == [0];
        if (is_wanted || is_private) && self.is_never_negative(&premium, control)? {
            Ok(EfficientWinners::HighestSignals)
        } else if is_wanted && self.is_never_negative(&-premium, control)? {
            Ok(EfficientWinners::LowestSignals)
        } else {
            Ok(EfficientWinners::Unknown)
        }
    }

    pub fn at(&self, own: f64, pivotal: f64, control: &Control) -> Result<f64> {
        let depth = match &self.mean {
            Mean::Polynomial(mean) => return Ok(mean.at(own, pivotal)),
            Mean::Integral { depth } => *depth,
        };

        // The bidder's own signal comes first, and then the rivals' by rank. Those are averaged from the pivotal one out.
        let mut signals = vec![pivotal; self.rivals + 1];
        signals[0] = own;
        let above = (1..self.units).rev();
        let ranks: Vec<usize> = above.chain(self.units + 1..=depth).collect();
        self.mean_over(&ranks, &signals, control)
    }

    /// The mean value over the signals of these ranks, each drawn as the nearest to the one before it.
    fn mean_over(&self, ranks: &[usize], signals: &[f64], control: &Control) -> Result<f64> {
        let Some((&rank, later)) = ranks.split_first() else {
            return self.value.at(signals, "value");
        };

        // This signal and those further out lie beyond an edge, which is the signal of the neighbouring rank.
        let is_above = rank < self.units;
        let (edge, beyond) = if is_above {
            (signals[rank + 1], 1..rank + 1)
        } else {
            (signals[rank - 1], rank..signals.len())
        };
        let mean_at = |signal: f64| {
            let mut signals = signals.to_vec();
            signals[beyond.clone()].fill(signal);
            self.mean_over(later, &signals, control)
        };
        let base = mean_at(edge)?;
        let ln_all = self.ln_beyond(edge, is_above)?;
        if !ln_all.is_finite() {
            return Ok(base);
        }

        // Measured from the value at the edge, a narrow range makes a small integral, whatever its rounding.
        let (low, high) = self.distribution.range();
        let (from, to) = if is_above {
            (edge, high.max(edge))
        } else {
            (low, edge)
        };
        let sign = if is_above { -1.0 } else { 1.0 };
        let draws = beyond.len() as f64;
        let difference = Curve::integral(
            &|x| Ok(mean_at(x)? - base),
            &|x| Ok((draws * (self.ln_beyond(x, is_above)? - ln_all)).exp() * sign),
            &[from, signals[0].clamp(from, to), to],
            Accuracy {
                tolerance: TOLERANCE * self.scale,
                control,
            },
        )?;
        Ok(base + difference.end())
    }

    /// The logarithm of the chance of a signal above this one, or below it.
    fn ln_beyond(&self, signal: f64, is_above: bool) -> Result<f64> {
        let ln_below = self.distribution.ln_cdf(signal)?;
        Ok(if is_above {
            ln_one_minus_exp(ln_below)
        } else {
            ln_below
        })
    }
}

fn multivariate(value: &Function) -> Option<&Multivariate> {
    value.formula()?.as_multivariate()
}

/// A rotation and a swap generate all the orders of the rivals.
pub(super) fn require_symmetry(value: &Formula, rivals: usize) -> Result<()> {
    let rotated = value.renamed(&|k| {
        if k == 0 || k > rivals {
            k
        } else {
            k % rivals + 1
        }
    });
    let swapped = value.renamed(&|k| match k {
        1 | 2 if rivals > 1 => 3 - k,
        _ => k,
    });
    if rotated != *value || swapped != *value {
        return Err(not_symmetric());
    }
    Ok(())
}

/// The lowest rank among the rivals' signals that the value depends on at seeded random signals, or the pivotal one.
fn depth(
    value: &Function,
    distribution: &Distribution,
    rivals: usize,
    units: usize,
    scale: f64,
) -> Result<usize> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut depth = units;
    for probe in 0..PROBES {
        // A low signal may matter only where all are low, or all are high.
        let width = 0.5f64.powi(probe as i32 / 2 % 8) * random.random_range(0.5..1.0);
        let floor = if probe % 2 == 0 { 0.0 } else { 1.0 - width };
        let mut signals = Vec::new();
        for _ in 0..=rivals {
            let chance = floor + width * random.random::<f64>();
            signals.push(distribution.quantile(chance.ln())?);
        }

        // Putting the rivals in order must change nothing.
        let worth = value.at(&signals, "value")?;
        signals[1..].sort_by(|a, b| b.total_cmp(a));
        if (value.at(&signals, "value")? - worth).abs() > TOLERANCE * scale {
            return Err(not_symmetric());
        }

        // Go deeper for as long as levelling the signals below the depth changes the value.
        while depth < rivals {
            let mut levelled = signals.clone();
            levelled[depth..].fill(signals[depth]);
            if (value.at(&levelled, "value")? - worth).abs() <= TOLERANCE * scale {
                break;
            }
            depth += 1;
            if depth > MAX_DEPTH {
                break;
            }
        }
        if depth > MAX_DEPTH {
            return Err(Error::Limit(format!(
                "a common value that is not a polynomial may depend on only the {MAX_DEPTH} highest of the others' signals, with at most that many units"
            )));
        }
    }
    Ok(depth)
}
