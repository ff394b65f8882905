//! An auction among bidders whose values are drawn from continuous distributions: independently, or around a common draw.

use std::sync::Arc;

use smallvec::SmallVec;

use super::affiliated::{CommonDraw, Prior};
use super::validation::{Rise, require_rising_utility};
use super::{Distribution, Function, Terms, ln_win_chance};
use crate::Label;

use selten_math::polynomial::{Formula, Polynomial};
use selten_math::{Control, Error, Rational, Result};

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
    /// What the signals are drawn around. It then says what the good is worth, and the one kind's distribution only
    /// marks their range.
    pub draw: Option<Arc<CommonDraw>>,
    /// False if the reserve stands for a number that is not rational.
    pub is_exact: bool,
    /// It is held by a falling clock, which changes nothing but its name.
    pub is_dutch: bool,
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
            let same = kinds
                .iter()
                .rposition(|kind| kind.distribution == *distribution);
            match same {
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
            draw: None,
            is_exact: true,
            is_dutch: false,
        })
    }

    /// Among equal bidders, whose signals are independent given a draw that nobody sees.
    pub fn around(
        players: Vec<Label>,
        prior: Prior,
        terms: Terms,
        control: &Control,
    ) -> Result<Auction> {
        terms.validate()?;
        let draw = CommonDraw::new(prior, players.len(), terms.units, control)?;
        let ranges = vec![draw.range.clone(); players.len()];
        Ok(Auction {
            draw: Some(draw.into()),
            ..Auction::new(players, &ranges, terms)?
        })
    }

    /// Whether the good is worth each bidder's own signal to them.
    pub fn has_private_values(&self) -> bool {
        self.value.is_none() && self.draw.as_ref().is_none_or(|draw| draw.is_private())
    }

    /// Whether that is so, and the values are independent.
    pub fn is_independent_private(&self) -> bool {
        self.value.is_none() && self.draw.is_none()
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
        if self.terms.units >= self.bidders() || self.terms.format.losers_pay() {
            least_price = self.terms.reserve.to_f64();
        }
        require_rising_utility(&utility, 0.0, self.scale(), Rise::AtOnce)?;
        require_rising_utility(&utility, 0.0, highest - least_price, Rise::WhereDefined)?;
        if self.terms.format.losers_pay() {
            require_rising_utility(&utility, -highest, 0.0, Rise::WhereDefined)?;
        }

        let is_linear = utility.polynomial().is_some_and(|p| p.degree() == 1);
        self.utility = (!is_linear).then_some(utility);
        Ok(self)
    }

    /// A value that is just the bidder's own signal changes nothing.
    pub fn with_value(mut self, value: Function) -> Auction {
        let is_private = value.polynomial() == Some(Polynomial::variable());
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

    /// Whether there are too few units for everyone.
    pub fn is_contested(&self) -> bool {
        self.terms.units < self.bidders()
    }

    /// How many of a kind are rivals of a bidder of the kind `own`.
    pub fn rivals(&self, own: usize, kind: usize) -> usize {
        self.kinds[kind].members.len() - usize::from(kind == own)
    }

    /// The power of the gain that the utility is, but for its origin and its unit: 1 less the relative aversion to risk.
    pub fn elasticity(&self) -> Option<Rational> {
        let Some(utility) = &self.utility else {
            return Some(Rational::ONE);
        };
        let pieces = utility.pieces()?.pieces;
        let [on_gains] = &pieces[..] else {
            return None;
        };
        let origin = on_gains.value.at(&[Rational::ZERO])?;
        if utility.at(&[0.0], "utility").ok()? != origin.to_f64() {
            return None;
        }
        let net = &on_gains.value - Formula::from(origin);
        let elasticity = (net.derivative(0) * Formula::variable(0)).checked_div(&net);
        elasticity.ok()?.as_constant().filter(Rational::is_positive)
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

    /// The size of differences in what the good is worth, privately or in common, when signals have this distribution.
    pub fn spread_of_worth(&self, distribution: &Distribution) -> Result<f64> {
        let Some(value) = &self.value else {
            return Ok(self.draw.as_ref().map_or(self.scale(), |draw| draw.spread));
        };
        let low_signals = vec![distribution.quantile(0.001f64.ln())?; self.bidders()];
        let least = value.at(&low_signals, "value")?;
        let high_signals = vec![distribution.quantile(0.999f64.ln())?; self.bidders()];
        let most = value.at(&high_signals, "value")?;
        Ok(((most - least).abs() + 1e-3 * most.abs()).max(1e-120))
    }

    /// The utility of a gain, less that of none.
    pub fn net_utility(&self, gain: f64) -> Result<f64> {
        let Some(utility) = &self.utility else {
            return Ok(gain);
        };
        Ok(utility.at(&[gain], "utility")? - utility.at(&[0.0], "utility")?)
    }

    /// The logarithm of the chance that a bidder of this kind with this signal has one of the winning signals.
    pub fn ln_chance_to_lead(&self, own: usize, signal: f64) -> Result<f64> {
        let mut rivals = SmallVec::<[_; 4]>::new();
        for (index, kind) in self.kinds.iter().enumerate() {
            rivals.push((self.rivals(own, index), kind.distribution.ln_cdf(signal)?));
        }
        Ok(ln_win_chance(self.terms.units, &rivals))
    }
}
