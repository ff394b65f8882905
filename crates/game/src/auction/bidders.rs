//! An auction among bidders whose values are drawn independently from continuous distributions.

use smallvec::SmallVec;

use super::{Distribution, Format, Function, Terms, short};
use crate::Label;
use selten_math::numeric::{ln_beta, ln_incomplete_beta, ln_one_minus_exp};
use selten_math::polynomial::Polynomial;
use selten_math::{Error, Rational, Result};

/// The most different distributions that bidders may have.
const MAX_KINDS: usize = 50;

/// The bidders who share a distribution.
#[derive(Clone, Debug)]
pub struct Kind {
    pub distribution: Distribution,
    pub members: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Auction {
    pub players: Vec<Label>,
    pub kinds: Vec<Kind>,
    pub terms: Terms,
    /// Of the gain in money. Bidders without one are neutral to risk.
    pub utility: Option<Function>,
    /// The good's worth to a bidder, from that bidder's signal and then the others'. Without one, values are private.
    pub value: Option<Function>,
    /// False if the reserve stands for a number that is not rational.
    pub is_exact: bool,
}

impl Auction {
    /// With private values and no aversion to risk.
    pub fn new(
        players: Vec<Label>,
        distributions: &[Distribution],
        terms: Terms,
    ) -> Result<Auction> {
        terms.validate()?;
        if players.is_empty() || players.len() != distributions.len() {
            return Err(Error::Invalid(
                "an auction needs at least one bidder, and a type for each".into(),
            ));
        }
        let mut kinds: Vec<Kind> = Vec::new();
        for (bidder, distribution) in distributions.iter().enumerate() {
            match kinds
                .iter()
                .rposition(|kind| kind.distribution == *distribution)
            {
                Some(kind) => kinds[kind].members.push(bidder),
                None if kinds.len() == MAX_KINDS => {
                    return Err(Error::Limit(format!(
                        "bidders may have at most {MAX_KINDS} different distributions"
                    )));
                }
                None => kinds.push(Kind {
                    distribution: distribution.clone(),
                    members: vec![bidder],
                }),
            }
        }
        Ok(Auction {
            players,
            kinds,
            terms,
            utility: None,
            value: None,
            is_exact: true,
        })
    }

    /// It is an error unless the utility rises with the gain. A linear one changes nothing.
    pub fn with_utility(mut self, utility: Function) -> Result<Auction> {
        // A winner may gain more than the width of any support, and in an all-pay auction a loser pays.
        let mut highest = f64::NEG_INFINITY;
        let mut least_price = f64::INFINITY;
        for Kind { distribution, .. } in &self.kinds {
            highest = highest.max(distribution.quantile(-1e-9)?);
            least_price = least_price.min(distribution.floor());
        }
        if self.terms.units >= self.bidders() || self.terms.format == Format::AllPay {
            least_price = self.terms.reserve.to_f64();
        }
        require_rising(&utility, 0.0, self.scale(), true)?;
        require_rising(&utility, 0.0, highest - least_price, false)?;
        if self.terms.format == Format::AllPay {
            require_rising(&utility, -highest, 0.0, false)?;
        }
        let is_linear = utility
            .formula()
            .and_then(|formula| formula.as_polynomial(0))
            .is_some_and(|p| p.degree() == 1);
        self.utility = (!is_linear).then_some(utility);
        Ok(self)
    }

    /// A value that is just the bidder's own signal changes nothing.
    pub fn with_value(mut self, value: Function) -> Auction {
        let is_private = value
            .formula()
            .and_then(|formula| formula.as_polynomial(0))
            .is_some_and(|p| p == Polynomial::variable());
        self.value = (!is_private).then_some(value);
        self
    }

    pub fn with_reserve(&self, reserve: Rational) -> Auction {
        Auction {
            terms: Terms {
                reserve,
                ..self.terms.clone()
            },
            ..self.clone()
        }
    }

    pub fn bidders(&self) -> usize {
        self.players.len()
    }

    /// The distribution, if all bidders have the same.
    pub fn shared_distribution(&self) -> Option<&Distribution> {
        (self.kinds.len() == 1).then(|| &self.kinds[0].distribution)
    }

    pub fn kind_of(&self, bidder: usize) -> usize {
        self.kinds
            .iter()
            .position(|kind| kind.members.binary_search(&bidder).is_ok())
            .unwrap_or(0)
    }

    /// The size of differences between signals, against which errors are judged.
    pub fn scale(&self) -> f64 {
        self.kinds
            .iter()
            .map(|kind| kind.distribution.scale())
            .fold(0.0, f64::max)
    }

    /// The utility of a gain, less that of none.
    pub fn satisfaction(&self, gain: f64) -> Result<f64> {
        self.utility.as_ref().map_or(Ok(gain), |u| {
            Ok(u.at(&[gain], "utility")? - u.at(&[0.0], "utility")?)
        })
    }

    /// The logarithm of the chance that a bidder of this kind with this signal has one of the winning signals.
    pub fn ln_chance_to_lead(&self, own: usize, signal: f64) -> Result<f64> {
        let rivals = |(k, kind): (usize, &Kind)| {
            Ok((
                kind.members.len() - usize::from(k == own),
                kind.distribution.ln_cdf(signal)?,
            ))
        };
        let rivals = self
            .kinds
            .iter()
            .enumerate()
            .map(rivals)
            .collect::<Result<SmallVec<[_; 4]>>>()?;
        Ok(ln_win_chance(self.terms.units, &rivals))
    }
}

/// It is an error if a utility falls between two gains. Unless it must rise `at_once`, it may be level or have no value.
fn require_rising(utility: &Function, low: f64, high: f64, at_once: bool) -> Result<()> {
    const STEPS: u32 = 64;
    let mut before: Option<(f64, f64)> = None;
    for step in (0..=STEPS).filter(|_| low < high) {
        let gain = low + (high - low) * f64::from(step) / f64::from(STEPS);
        let level = match utility.at(&[gain], "utility") {
            Err(Error::Invalid(_)) if !at_once => continue,
            level => level?,
        };
        if let Some((place, earlier)) = before
            && (level < earlier || (at_once && step == 1 && level == earlier))
        {
            let place = short(place);
            return Err(Error::Invalid(format!(
                "a utility must rise with the gain, but this one does not just after {place}"
            )));
        }
        before = Some((gain, level));
    }
    Ok(())
}

/// The logarithm of the chance that fewer than `units` rivals are ahead. They come in groups: how many, and the
/// logarithm of each one's chance to be behind.
pub fn ln_win_chance(units: usize, rivals: &[(usize, f64)]) -> f64 {
    let groups = || {
        rivals
            .iter()
            .filter(|&&(count, ln_behind)| count > 0 && ln_behind < 0.0)
    };
    let total: usize = groups().map(|group| group.0).sum();
    match groups().next() {
        _ if total < units => 0.0,
        _ if units == 1 => groups()
            .map(|&(count, ln_behind)| count as f64 * ln_behind)
            .sum(),
        Some(&(count, ln_behind)) if count == total => {
            let a = (count + 1 - units) as f64;
            let b = units as f64;
            ln_incomplete_beta(a, b, ln_beta(a, b), ln_behind)
        }
        _ => {
            let mut ahead = vec![1.0];
            for &(count, ln_behind) in groups() {
                let mut sums = vec![0.0; units.min(ahead.len() + count)];
                let mut ln_ways = 0.0;
                for k in 0..=count.min(units - 1) {
                    let times =
                        |times: usize, ln: f64| if times == 0 { 0.0 } else { times as f64 * ln };
                    let chance = (ln_ways
                        + times(k, ln_one_minus_exp(ln_behind))
                        + times(count - k, ln_behind))
                    .exp();
                    sums[k..]
                        .iter_mut()
                        .zip(&ahead)
                        .for_each(|(sum, earlier)| *sum += earlier * chance);
                    ln_ways += ((count - k) as f64 / (k + 1) as f64).ln();
                }
                ahead = sums;
            }
            ahead.iter().sum::<f64>().ln().min(0.0)
        }
    }
}
