//! What a type expects from each bid, against the rivals' bid functions.

use super::rivals::{Rivals, Ties};
use super::{NEGLIGIBLE, unit_of_gain};
use selten_game::auction::{CommonValue, Format, ln_win_chance};
use selten_math::numeric::{Accuracy, Curve, Scalar};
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
    /// By group, if payoffs go by the pivotal rival: what beating each of that rival's signals costs at the rivals' prices.
    prices: Vec<Curve>,
}

impl<'a> Payoffs<'a> {
    pub fn new(rivals: Rivals<'a>) -> Result<Payoffs<'a>> {
        let auction = rivals.auction;
        let mut payoffs = Payoffs {
            reserve: auction.terms.reserve.to_f64(),
            spread: auction.spread_of_worth(&rivals.groups[0].distribution)?,
            negligible: NEGLIGIBLE * unit_of_gain(auction)?,
            common: Vec::new(),
            prices: Vec::new(),
            rivals,
        };
        if auction.is_independent_private() && !auction.terms.format.may_be_unbounded() {
            return Ok(payoffs);
        }
        for own in 0..payoffs.rivals.groups.len() {
            let group = payoffs.rival_group(own);
            payoffs.require_one_rising_bid(own)?;
            if auction.draw.is_some() {
                continue;
            }
            let rivals = &payoffs.rivals;
            let distribution = &rivals.groups[group].distribution;
            let common = CommonValue::new(auction, distribution, rivals.control)?;
            payoffs.common.extend(common);
            payoffs.prices.push(payoffs.prices(group)?);
        }
        Ok(payoffs)
    }

    /// Why payoffs go by the pivotal rival, as a clause.
    fn setting(&self) -> &'static str {
        match self.rivals.auction.value {
            _ if self.rivals.auction.draw.is_some() => "with a common draw",
            Some(_) => "with a common value",
            None => "with this format",
        }
    }

    /// If payoffs go by the pivotal rival, the one group of a bidder's rivals: their own, or the other of two.
    fn rival_group(&self, own: usize) -> usize {
        self.rivals.groups.len() - 1 - own
    }

    fn require_one_rising_bid(&self, own: usize) -> Result<()> {
        let rivals = &self.rivals;
        let auction = rivals.auction;
        let group = self.rival_group(own);
        let condition = if auction.utility.is_some() {
            "the bidders are neutral to risk"
        } else if auction.draw.is_some() && auction.terms.format == Format::ThirdPrice {
            "the format is not the third price"
        } else if rivals.count(own, group) + 1 != auction.bidders() {
            "each bidder's rivals all have one distribution and one bid function"
        } else if self.bids_fall(group) {
            "they rise with the signal, and these do not: there may be no monotone equilibrium"
        } else {
            return Ok(());
        };
        let setting = self.setting();
        Err(Error::Invalid(format!(
            "{setting}, bids are checked against deviations only if {condition}"
        )))
    }

    /// The chance that fewer than `units` of a group of rivals have a signal above this one.
    fn chance(&self, group: usize, signal: f64) -> Result<f64> {
        let auction = self.rivals.auction;
        let ln_below = self.rivals.groups[group].distribution.ln_cdf(signal)?;
        Ok(ln_win_chance(auction.terms.units, &[(auction.bidders() - 1, ln_below)]).exp())
    }

    /// See the field.
    fn prices(&self, index: usize) -> Result<Curve> {
        let auction = self.rivals.auction;
        let group = &self.rivals.groups[index];
        let range = group.distribution.range();
        let price = |signal| Ok(group.bid_at(signal)?.max(self.reserve));
        let chance = |signal| self.chance(index, signal);
        let over_signals =
            |price: Scalar| Curve::integral(price, &chance, &[range.0, range.1], self.accuracy());

        // The third price is the highest bid among those who are below the pivotal rival.
        let below = (auction.bidders() - 1).saturating_sub(auction.terms.units) as f64;
        match auction.terms.format.price_setter() {
            None => over_signals(&|_| Ok(0.0)),
            Some(_) if !auction.is_contested() => {
                Curve::fit(&|_| Ok(self.reserve), &[range.0, range.1], self.accuracy())
            }
            Some(1) => over_signals(&price),
            Some(_) if below == 0.0 => over_signals(&|_| Ok(self.reserve)),
            Some(_) => {
                let ln_measure = |signal| Ok(below * group.distribution.ln_cdf(signal)?);
                let mean = Curve::running_mean(&price, &ln_measure, range, self.accuracy())?;
                over_signals(&|pivotal| Ok(mean.at(pivotal)))
            }
        }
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
            prices: self.affiliated_prices(own, value)?,
        })
    }

    /// See [`TypePayoffs::prices`].
    fn affiliated_prices(&self, own: usize, signal: f64) -> Result<Option<Curve>> {
        let auction = self.rivals.auction;
        let (Some(draw), Some(_)) = (&auction.draw, auction.terms.format.price_setter()) else {
            return Ok(None);
        };
        let group = &self.rivals.groups[self.rival_group(own)];
        let (low, high) = group.distribution.range();
        let chance = |pivotal: f64| {
            let weights = draw.weights(signal, pivotal, self.rivals.control)?;
            Ok(weights.given_own(weights.lead))
        };

        // The chance is costly and the bids may jump, so it is fitted first.
        let accuracy = Accuracy {
            tolerance: NEGLIGIBLE / 10.0,
            ..self.accuracy()
        };
        let chance = Curve::fit(
            &chance,
            &draw.kinks(Some(draw.inside(signal)), low, high)?,
            accuracy,
        )?;
        let price = |pivotal| Ok(group.bid_at(pivotal)?.max(self.reserve));
        Curve::integral(
            &price,
            &|pivotal| Ok(chance.at(pivotal)),
            chance.breaks(),
            self.accuracy(),
        )
        .map(Some)
    }

    /// See [`TypePayoffs::winnings`].
    fn winnings(&self, own: usize, signal: f64, common: &CommonValue) -> Result<Curve> {
        let group = self.rival_group(own);
        let (low, high) = self.rivals.groups[group].distribution.range();
        Curve::integral(
            &|pivotal| common.at(signal, pivotal, self.rivals.control),
            &|pivotal| self.chance(group, pivotal),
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
    /// Under a common value: the expected worth of beating each pivotal signal.
    winnings: Option<Curve>,
    /// Under a common draw, if the rivals set the price: what beating each pivotal signal is expected to cost.
    prices: Option<Curve>,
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

        // If the rivals' bids are known to rise, the bid beats their signals up to a quantile.
        let pivotal = || {
            let group = self.all.rival_group(self.own);
            rivals.groups[group].distribution.quantile(ln_beaten[group])
        };
        if let Some(draw) = &rivals.auction.draw {
            let pivotal = pivotal()?;
            let weights = draw.weights(self.value, pivotal, rivals.control)?;
            let share = format
                .share_of_own_bid(weights.given_own(weights.lead), weights.trail / weights.own);
            let prices = self.prices.as_ref().map_or(0.0, |own| own.at(pivotal));
            return Ok(weights.given_own(weights.lead_worth) - prices - bid * share);
        }
        if let Some(prices) = self.all.prices.get(self.own) {
            let pivotal = pivotal()?;
            let won = match &self.winnings {
                Some(winnings) => winnings.at(pivotal),
                None => self.value * chance,
            };
            let paid = prices.at(pivotal) + bid * format.share_of_own_bid(chance, 1.0 - chance);
            return Ok(won - paid);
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

        // The lot mixes winning the ties with losing them. Among several rivals it also tells of their signals,
        // and of the third price.
        let on_winning = self.given(bid, &won, most)?;
        let on_losing = self.given(bid, &lost, least)?;
        let often_ties = match rivals.auction.draw {
            Some(_) => (on_winning - on_losing).abs() > 100.0 * self.all.negligible,
            None => most - least > 1e3 * NEGLIGIBLE,
        };
        let is_telling = !rivals.auction.is_independent_private()
            || rivals.auction.terms.format == Format::ThirdPrice;
        if is_telling && rivals.auction.bidders() > 2 && often_ties {
            let setting = self.all.setting();
            return Err(Error::Invalid(format!(
                "{setting} and more than two bidders, bids that often tie cannot be checked"
            )));
        }
        let share = (by_lot - least) / (most - least);
        Ok(share * on_winning + (1.0 - share) * on_losing)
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
