//! What the good is worth to a bidder who knows their own signal and that of the pivotal rival: the one who would get
//! the last unit in their absence (Milgrom and Weber, "A theory of auctions and competitive bidding", 1982).

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{Auction, Distribution, Function};
use selten_math::numeric::{Accuracy, Curve, ln_one_minus_exp};
use selten_math::polynomial::Multivariate;
use selten_math::systems::is_ever_positive;
use selten_math::{Control, Error, Rational, Result};

/// The most signals, besides a bidder's own and the pivotal one, over which a value that is no polynomial is averaged.
const MAX_AVERAGED_SIGNALS: usize = 2;
const PROBES: usize = 64;
const TOLERANCE: f64 = 1e-12;

/// A term of a polynomial value: the exponents of the signals, those of the rivals as counts by exponent.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moments {
    pub own: usize,
    pub pivotal: usize,
    pub above: BTreeMap<usize, usize>,
    pub below: BTreeMap<usize, usize>,
}

/// Which signals value the good most.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keenest {
    /// And whether a bidder wants the good at all depends on their own signal alone.
    Highest,
    /// And everyone wants the good.
    Lowest,
    Unknown,
}

/// The expected common value. Every rival draws from one distribution.
#[derive(Clone, Debug)]
pub struct Worth {
    value: Function,
    distribution: Distribution,
    rivals: usize,
    units: usize,
    scale: f64,
    average: Average,
}

#[derive(Clone, Debug)]
enum Average {
    /// By exponent, the mean power of a signal below the pivotal one, and that of a signal above its negative.
    Polynomial {
        terms: Vec<(Moments, Rational)>,
        below: BTreeMap<usize, Curve>,
        above: BTreeMap<usize, Curve>,
    },
    /// Only so many of the rivals' signals matter, counted from the highest.
    Integral { depth: usize },
}

fn plays_favourites() -> Error {
    Error::Invalid(
        "a common value must treat the other bidders alike, but this one depends on their order"
            .into(),
    )
}

impl Worth {
    /// For rivals with this distribution. Nothing if values are private.
    pub fn new(
        auction: &Auction,
        distribution: &Distribution,
        control: &Control,
    ) -> Result<Option<Worth>> {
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
        let scale = Worth::spread(auction, distribution)?;
        let average = match value
            .formula()
            .and_then(|formula| formula.as_multivariate())
        {
            Some(polynomial) => by_moments(polynomial, distribution, rivals, units, control)?,
            None => Average::Integral {
                depth: depth(&value, distribution, rivals, units, scale)?,
            },
        };
        Ok(Some(Worth {
            value,
            distribution: distribution.clone(),
            rivals,
            units,
            scale,
            average,
        }))
    }

    /// The size of differences in worth, private or common, against which errors are judged.
    pub fn spread(auction: &Auction, distribution: &Distribution) -> Result<f64> {
        let Some(value) = &auction.value else {
            return Ok(auction.scale());
        };
        let at = |chance: f64| {
            value.at(
                &vec![distribution.quantile(chance.ln())?; auction.bidders()],
                "value",
            )
        };
        let least = at(0.001)?;
        let most = at(0.999)?;
        Ok(((most - least).abs() + 1e-3 * most.abs()).max(1e-120))
    }

    pub fn scale(&self) -> f64 {
        self.scale
    }

    /// Those of a polynomial value.
    pub fn terms(&self) -> Option<&[(Moments, Rational)]> {
        match &self.average {
            Average::Polynomial { terms, .. } => Some(terms),
            Average::Integral { .. } => None,
        }
    }

    fn polynomial(&self) -> Option<&Multivariate> {
        self.value.formula()?.as_multivariate()
    }

    /// False if that is not proved.
    fn is_never_negative(&self, polynomial: &Multivariate, control: &Control) -> Result<bool> {
        let range = |_| {
            (
                self.distribution.low().clone(),
                self.distribution.high().cloned(),
            )
        };
        Ok(is_ever_positive(&-polynomial, &range, control)? == Some(false))
    }

    /// False if that is not proved.
    pub fn rises_with_own_signal(&self, control: &Control) -> Result<bool> {
        self.polynomial().map_or(Ok(false), |value| {
            self.is_never_negative(&value.derivative(0), control)
        })
    }

    /// As far as algebra proves it.
    pub fn keenest(&self, control: &Control) -> Result<Keenest> {
        let Some(value) = self.polynomial() else {
            return Ok(Keenest::Unknown);
        };
        // How much more than a rival a bidder values the good, for each unit by which their signal is higher.
        let rivals_value = value.renamed(&|k| if k < 2 { 1 - k } else { k });
        let lead = Multivariate::variable(0) - Multivariate::variable(1);
        let Some(premium) = (value - rivals_value).checked_div(&lead) else {
            return Ok(Keenest::Unknown);
        };
        let is_wanted = self.is_never_negative(value, control)?;
        Ok(
            if (is_wanted || value.variables() == [0])
                && self.is_never_negative(&premium, control)?
            {
                Keenest::Highest
            } else if is_wanted && self.is_never_negative(&-premium, control)? {
                Keenest::Lowest
            } else {
                Keenest::Unknown
            },
        )
    }

    pub fn at(&self, own: f64, pivotal: f64, control: &Control) -> Result<f64> {
        match &self.average {
            Average::Polynomial {
                terms,
                below,
                above,
            } => {
                let product =
                    |counts: &BTreeMap<usize, usize>, means: &BTreeMap<usize, Curve>, x: f64| {
                        counts
                            .iter()
                            .map(|(exponent, &count)| means[exponent].at(x).powi(count as i32))
                            .product::<f64>()
                    };
                let term = |(moments, coefficient): &(Moments, Rational)| {
                    let known = own.powi(moments.own as i32) * pivotal.powi(moments.pivotal as i32);
                    coefficient.to_f64()
                        * known
                        * product(&moments.below, below, pivotal)
                        * product(&moments.above, above, -pivotal)
                };
                Ok(terms.iter().map(term).sum())
            }
            Average::Integral { depth } => {
                let mut signals = vec![pivotal; self.rivals + 1];
                signals[0] = own;
                let ranks: Vec<usize> = (1..self.units)
                    .rev()
                    .chain(self.units + 1..=*depth)
                    .collect();
                self.average_over(&ranks, &signals, control)
            }
        }
    }

    /// The mean value over the signals of these ranks, each drawn as the nearest to the one before it.
    fn average_over(&self, ranks: &[usize], signals: &[f64], control: &Control) -> Result<f64> {
        let Some((&rank, later)) = ranks.split_first() else {
            return self.value.at(signals, "value");
        };
        let (low, high) = self.distribution.range();
        let is_above = rank < self.units;
        let (edge, draws) = if is_above {
            (signals[rank + 1], rank)
        } else {
            (signals[rank - 1], self.rivals + 1 - rank)
        };
        let ln_beyond = |x: f64| {
            self.distribution
                .ln_cdf(x)
                .map(|ln| if is_above { ln_one_minus_exp(ln) } else { ln })
        };
        let with = |x: f64| {
            let mut signals = signals.to_vec();
            if is_above {
                &mut signals[1..=rank]
            } else {
                &mut signals[rank..]
            }
            .fill(x);
            self.average_over(later, &signals, control)
        };
        let ln_all = ln_beyond(edge)?;
        if !ln_all.is_finite() {
            return with(edge);
        }
        let weight = |x: f64| {
            Ok((draws as f64 * (ln_beyond(x)? - ln_all)).exp() * if is_above { -1.0 } else { 1.0 })
        };
        let (from, to) = if is_above {
            (edge, high.max(edge))
        } else {
            (low, edge)
        };
        let accuracy = Accuracy {
            tolerance: TOLERANCE * self.scale,
            control,
        };
        // Measured from the value at the edge, a narrow range makes a small integral, whatever its rounding.
        let base = with(edge)?;
        let breaks = [from, signals[0].clamp(from, to), to];
        Ok(base + Curve::integral(&|x| Ok(with(x)? - base), &weight, &breaks, accuracy)?.end())
    }
}

fn by_moments(
    value: &Multivariate,
    distribution: &Distribution,
    rivals: usize,
    units: usize,
    control: &Control,
) -> Result<Average> {
    let rotated = value.renamed(&|k| if k == 0 { 0 } else { k % rivals + 1 });
    let swapped = value.renamed(&|k| {
        if rivals > 1 && (k == 1 || k == 2) {
            3 - k
        } else {
            k
        }
    });
    if rotated != *value || swapped != *value {
        return Err(plays_favourites());
    }
    let mut terms: BTreeMap<Moments, Rational> = BTreeMap::new();
    for (monomial, coefficient) in value.terms() {
        let mut moments = Moments::default();
        for (rank, exponent) in monomial.powers() {
            match rank {
                0 => moments.own = exponent,
                _ if rank == units => moments.pivotal = exponent,
                _ if rank < units => *moments.above.entry(exponent).or_default() += 1,
                _ => *moments.below.entry(exponent).or_default() += 1,
            }
        }
        *terms.entry(moments).or_default() += coefficient;
    }
    let (low, high) = distribution.range();
    let size = distribution.quantile(-1e-3)?.abs().max(low.abs());
    let mut below = BTreeMap::new();
    let mut above = BTreeMap::new();
    for moments in terms.keys() {
        let accuracy = |k: usize| Accuracy {
            tolerance: TOLERANCE / 10.0 * size.powi(k as i32),
            control,
        };
        for &k in moments.below.keys() {
            if let Entry::Vacant(entry) = below.entry(k) {
                entry.insert(Curve::running_mean(
                    &|x| Ok(x.powi(k as i32)),
                    &|x| distribution.ln_cdf(x),
                    (low, high),
                    accuracy(k),
                )?);
            }
        }
        for &k in moments.above.keys() {
            if let Entry::Vacant(entry) = above.entry(k) {
                let ln_above = |x: f64| Ok(ln_one_minus_exp(distribution.ln_cdf(-x)?));
                // A tail without end is followed twice as far, so that its start is forgotten by the end of the range.
                let from = if distribution.high().is_some() {
                    -high
                } else {
                    -2.0 * high
                };
                entry.insert(Curve::running_mean(
                    &|x| Ok((-x).powi(k as i32)),
                    &ln_above,
                    (from, -low),
                    accuracy(k),
                )?);
            }
        }
    }
    Ok(Average::Polynomial {
        terms: terms.into_iter().collect(),
        below,
        above,
    })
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
        let draw = |_| distribution.quantile((floor + width * random.random::<f64>()).ln());
        let mut signals = (0..=rivals).map(draw).collect::<Result<Vec<_>>>()?;
        let unsorted = value.at(&signals, "value")?;
        signals[1..].sort_by(|a, b| b.total_cmp(a));
        let differs = |signals: &[f64]| {
            value
                .at(signals, "value")
                .map(|found| (found - unsorted).abs() > TOLERANCE * scale)
        };
        if differs(&signals)? {
            return Err(plays_favourites());
        }
        while depth < rivals
            && differs(&[&signals[..depth], &vec![signals[depth]; rivals + 1 - depth]].concat())?
        {
            depth += 1;
            if depth > MAX_AVERAGED_SIGNALS + 1 {
                break;
            }
        }
        if depth > MAX_AVERAGED_SIGNALS + 1 {
            return Err(Error::Limit(format!(
                "a common value that is not a polynomial may depend on only the {} highest of the others' signals, with at most that many units",
                MAX_AVERAGED_SIGNALS + 1
            )));
        }
    }
    Ok(depth)
}
