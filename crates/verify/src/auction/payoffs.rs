//! What a type expects from each bid, against the rivals' bid functions.

use super::rivals::{Rivals, Ties};
use super::{NEGLIGIBLE, unit_of_gain};
use selten_game::auction::{CommonValue, Format, ln_win_chance};
use selten_math::numeric::{Accuracy, Curve};
use selten_math::{Error, Result};

/// What the payoffs of all the types share.
pub(super) struct Payoffs<'a> {
    pub rivals: Rivals<'a>,
    pub reserve: f64,
    /// Of what the good is worth, in money.
    pub spread: f64,
    /// A gain that cannot be told from rounding.
    pub negligible: f64,
    /// By group, if there is a common value: its mean against that group's rivals.
    common: Vec<CommonValue>,
}

impl<'a> Payoffs<'a> {
    pub fn new(rivals: Rivals<'a>) -> Result<Payoffs<'a>> {
        let auction = rivals.auction;
        let mut payoffs = Payoffs {
            reserve: auction.terms.reserve.to_f64(),
            spread: auction.spread_of_worth(&rivals.groups[0].distribution)?,
            negligible: NEGLIGIBLE * unit_of_gain(auction)?,
            common: Vec::new(),
            rivals,
        };
        if auction.value.is_some() {
            for own in 0..payoffs.rivals.groups.len() {
                let common = payoffs.common_value(own)?;
                payoffs.common.extend(common);
            }
        }
        Ok(payoffs)
    }

    /// Under a common value, the one group of a bidder's rivals: their own, or the other of two.
    fn rival_group(&self, own: usize) -> usize {
        self.rivals.groups.len() - 1 - own
    }

    fn common_value(&self, own: usize) -> Result<Option<CommonValue>> {
        let rivals = &self.rivals;
        let auction = rivals.auction;
        let group = self.rival_group(own);
        let condition = if auction.utility.is_some() {
            "the bidders are neutral to risk"
        } else if rivals.count(own, group) + 1 != auction.bidders() {
            "each bidder's rivals all have one distribution and one bid function"
        } else if self.bids_fall(group) {
            "they rise with the signal, and these do not: there may be no monotone equilibrium"
        } else {
            return CommonValue::new(auction, &rivals.groups[group].distribution, rivals.control);
        };
        Err(Error::Invalid(format!(
            "with a common value, bids are checked against deviations only if {condition}"
        )))
    }

    /// Whether a group's bids ever fall, above the reserve.
    fn bids_fall(&self, group: usize) -> bool {
        self.rivals.samples[group].windows(2).any(|pair| {
            let before = pair[0].bid.max(self.reserve);
            let after = pair[1].bid.max(self.reserve);
            after < before - NEGLIGIBLE * self.spread
        })
    }

    fn accuracy(&self) -> Accuracy<'_> {
        Accuracy {
            tolerance: self.negligible / 100.0,
            control: self.rivals.control,
        }
    }

    pub fn of_type(&self, own: usize, value: f64) -> Result<TypePayoffs<'_>> {
        let winnings = match self.common.get(own) {
            Some(common) => Some(self.winnings(own, value, common)?),
            None => None,
        };
        Ok(TypePayoffs {
            all: self,
            own,
            value,
            winnings,
        })
    }

    /// See [`TypePayoffs::winnings`].
    fn winnings(&self, own: usize, signal: f64, common: &CommonValue) -> Result<Curve> {
        let auction = self.rivals.auction;
        let group = &self.rivals.groups[self.rival_group(own)];
        let rivals = auction.bidders() - 1;
        let (low, high) = group.distribution.range();
        Curve::integral(
            &|pivotal| {
                let price = match auction.terms.format {
                    Format::SecondPrice => group.bid_at(pivotal)?.max(self.reserve),
                    Format::FirstPrice | Format::AllPay => 0.0,
                };
                Ok(common.at(signal, pivotal, self.rivals.control)? - price)
            },
            &|pivotal| {
                let ln_below = group.distribution.ln_cdf(pivotal)?;
                Ok(ln_win_chance(auction.terms.units, &[(rivals, ln_below)]).exp())
            },
            &[low, signal.clamp(low, high), high],
            self.accuracy(),
        )
    }
}

/// Those of a member of the group `own` who has this value or signal.
pub(super) struct TypePayoffs<'a> {
    all: &'a Payoffs<'a>,
    own: usize,
    value: f64,
    /// Under a common value: the expected worth of beating each pivotal signal, less the price if the rivals set it.
    winnings: Option<Curve>,
}

impl TypePayoffs<'_> {
    /// Of winning at this price, with a private value.
    fn utility(&self, price: f64) -> Result<f64> {
        // A bid that passes the value by rounding must not leave the utility's domain.
        let gain = self.value - price;
        let is_rounding = (-1e-11 * self.all.spread..0.0).contains(&gain);
        let gain = if is_rounding { 0.0 } else { gain };
        self.all.rivals.auction.net_utility(gain)
    }

    /// The payoff of a bid that beats the rivals' with these chances, and so wins with `chance`.
    pub fn given(&self, bid: f64, ln_beaten: &[f64], chance: f64) -> Result<f64> {
        let rivals = &self.all.rivals;
        let format = rivals.auction.terms.format;

        // Under a common value the rivals' bids rise, so the bid beats their signals up to a quantile.
        if let Some(winnings) = &self.winnings {
            let group = self.all.rival_group(self.own);
            let pivotal = rivals.groups[group]
                .distribution
                .quantile(ln_beaten[group])?;
            let paid = match format {
                Format::FirstPrice => bid * chance,
                Format::SecondPrice => 0.0,
                Format::AllPay => bid,
            };
            return Ok(winnings.at(pivotal) - paid);
        }

        // A utility is asked to rise only over gains, so a deviation is given no credit for a sure loss.
        if format == Format::FirstPrice && bid > self.value && chance > 0.0 {
            return Ok(-chance * self.utility(bid)?.abs());
        }

        // It is not asked about what cannot happen.
        let mut payoff = 0.0;
        if format == Format::AllPay && chance < 1.0 {
            payoff += (1.0 - chance) * rivals.auction.net_utility(-bid)?;
        }
        if chance > 0.0 {
            payoff += chance * self.utility(bid)?;
        }
        Ok(payoff)
    }

    /// The payoff of a bid, with ties drawn by lot.
    pub fn with_lots(&self, bid: f64) -> Result<f64> {
        if bid < self.all.reserve {
            return Ok(0.0);
        }
        let rivals = &self.all.rivals;
        let lost = rivals.ln_beaten(bid, Ties::Lost)?;
        let won = rivals.ln_beaten(bid, Ties::Won)?;
        let least = rivals.win_chance(self.own, &lost);
        let most = rivals.win_chance(self.own, &won);
        let by_lot = rivals.win_chance_by_lot(self.own, &lost, &won)?;
        if by_lot == most {
            return self.given(bid, &won, most);
        }

        // The lot mixes winning the ties with losing them. Among several rivals it also tells of their signals.
        let often_ties = most - least > 1e3 * NEGLIGIBLE;
        if self.winnings.is_some() && rivals.auction.bidders() > 2 && often_ties {
            return Err(Error::Invalid(
                "with a common value and more than two bidders, bids that often tie cannot be checked".into(),
            ));
        }
        let share = (by_lot - least) / (most - least);
        Ok(share * self.given(bid, &won, most)? + (1.0 - share) * self.given(bid, &lost, least)?)
    }

    /// What a bid loses against bidding the value. A bid sets only the prices at which it wins.
    pub fn loss_at_second_price(&self, bid: f64) -> Result<f64> {
        let rivals = &self.all.rivals;
        let reserve = self.all.reserve;

        // The prices between the two are missed, or taken at a loss.
        let from = bid.max(reserve);
        let to = self.value.max(reserve);
        let between = Curve::integral(
            &|price| self.utility(price),
            &|price| self.chance_winning_ties(price),
            &[from.min(to), from.max(to)],
            self.all.accuracy(),
        )?;
        let mut loss = if from < to {
            between.end()
        } else {
            -between.end()
        };

        // So are the sales at the reserve, if only one of the two meets it.
        if (bid < reserve) != (self.value < reserve) {
            loss += self.utility(reserve)?.abs() * self.chance_winning_ties(reserve)?;
        }

        // So far the bid has won all its ties.
        if bid >= reserve && bid != self.value {
            let lost = rivals.ln_beaten(bid, Ties::Lost)?;
            let won = rivals.ln_beaten(bid, Ties::Won)?;
            let by_lot = rivals.win_chance_by_lot(self.own, &lost, &won)?;
            loss += self.utility(bid)? * (rivals.win_chance(self.own, &won) - by_lot);
        }
        Ok(loss)
    }

    fn chance_winning_ties(&self, bid: f64) -> Result<f64> {
        let rivals = &self.all.rivals;
        Ok(rivals.win_chance(self.own, &rivals.ln_beaten(bid, Ties::Won)?))
    }
}
