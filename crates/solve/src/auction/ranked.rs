//! Auctions that the highest signals win: equal bidders in any format, and private values at the second price.
//!
//! With G the chance to win and w the worth of the good to one who only just wins it, a first-price bid is the running
//! mean of w under G, an all-pay bid its integral, and a second-price bid w itself (Krishna, Auction Theory, 2 to 6).
//! In a war of attrition it is the integral of w against −ln(1 − G) (Krishna and Morgan, 1997).

use std::sync::Arc;

use super::risk::RiskAttitude;
use super::solution::Schedules;
use super::{TOLERANCE, third_price};
use selten_game::auction::{Auction, CommonValue, Distribution, Format, Schedule};
use selten_math::numeric::{Accuracy, Curve, ln_one_minus_exp, root};
use selten_math::{Control, Rational, Real, Result};

/// The bidders of one kind.
#[derive(Clone)]
pub(super) struct Ranked {
    pub auction: Arc<Auction>,
    pub common: Option<Arc<CommonValue>>,
    pub kind: usize,
    pub control: Control,
}

impl Ranked {
    /// Those of the first kind.
    pub fn new(auction: Auction, control: &Control) -> Result<Ranked> {
        let common = CommonValue::new(&auction, &auction.kinds[0].distribution, control)?;
        Ok(Ranked {
            auction: Arc::new(auction),
            common: common.map(Arc::new),
            kind: 0,
            control: control.clone(),
        })
    }

    pub fn of_kind(&self, kind: usize) -> Ranked {
        Ranked {
            kind,
            ..self.clone()
        }
    }

    pub fn with_control(&self, control: &Control) -> Ranked {
        Ranked {
            control: control.clone(),
            ..self.clone()
        }
    }

    pub fn distribution(&self) -> &Distribution {
        &self.auction.kinds[self.kind].distribution
    }

    /// The spread of what the good is worth.
    pub fn scale(&self) -> f64 {
        match (&self.common, &self.auction.draw) {
            (Some(common), _) => common.scale(),
            (_, Some(draw)) => draw.spread,
            _ => self.auction.scale(),
        }
    }

    /// `share` of the usual tolerance.
    fn accuracy(&self, share: f64) -> Accuracy<'_> {
        Accuracy {
            tolerance: TOLERANCE * self.scale() * share,
            control: &self.control,
        }
    }

    /// For payments, since the revenue adds up the errors of all the bidders'.
    fn payment_accuracy(&self) -> Accuracy<'_> {
        self.accuracy(1.0 / self.auction.bidders() as f64)
    }

    fn ln_chance(&self, signal: f64) -> Result<f64> {
        self.auction.ln_chance_to_lead(self.kind, signal)
    }

    /// G.
    pub fn chance(&self, signal: f64) -> Result<f64> {
        Ok(self.ln_chance(signal)?.exp())
    }

    /// w: the worth of the good to one who ties for it.
    pub fn worth_at_the_margin(&self, signal: f64) -> Result<f64> {
        match &self.common {
            Some(common) => common.at(signal, signal, &self.control),
            None => Ok(signal),
        }
    }

    /// The worth of the good to one with the signal `own`, who wins it against signals up to `beaten`.
    pub fn worth_on_winning(&self, own: f64, beaten: f64) -> Result<f64> {
        let Some(common) = &self.common else {
            return Ok(own);
        };
        let ln_all = self.ln_chance(beaten)?;
        let base = common.at(own, beaten, &self.control)?;
        if !ln_all.is_finite() {
            return Ok(base);
        }

        // Average over the pivotal signals, as a difference from the highest of them.
        let (low, _) = self.distribution().range();
        let difference = Curve::integral(
            &|pivotal| Ok(common.at(own, pivotal, &self.control)? - base),
            &|pivotal| Ok((self.ln_chance(pivotal)? - ln_all).exp()),
            &[low, beaten],
            self.accuracy(1.0),
        )?;
        Ok(base + difference.end())
    }

    /// The least signal at which bidding this reserve is worth it.
    pub fn cutoff(&self, reserve: &Rational) -> Result<Option<Real>> {
        let distribution = self.distribution();
        let losers_pay = self.auction.terms.format.losers_pay() && reserve.is_positive();
        if self.common.is_none() && !losers_pay {
            return Ok(least_value_from(reserve, distribution));
        }

        // Everyone enters, or nobody does, or some signal between is indifferent.
        let price = reserve.to_f64();
        let (low, high) = distribution.range();
        let rounding = if losers_pay {
            0.0
        } else {
            TOLERANCE * self.scale()
        };
        if self.gain_by_entering(low, price, losers_pay)? >= -rounding {
            return Ok(Some(distribution.low().clone().into()));
        }
        if self.gain_by_entering(high, price, losers_pay)? < 0.0 {
            return Ok(None);
        }
        let cutoff = root(
            &|signal| self.gain_by_entering(signal, price, losers_pay),
            low,
            high,
        )?;
        Ok(Some(cutoff.into()))
    }

    /// It has the sign of what a signal expects from bidding `price`, if no lower signal bids.
    fn gain_by_entering(&self, signal: f64, price: f64, losers_pay: bool) -> Result<f64> {
        let gain = self.worth_on_winning(signal, signal)? - price;
        if !losers_pay {
            return Ok(gain);
        }
        let chance = self.chance(signal)?;
        let on_losing = if chance < 1.0 {
            self.auction.net_utility(-price)?
        } else {
            0.0
        };
        Ok(chance * self.auction.net_utility(gain)? + (1.0 - chance) * on_losing)
    }

    pub fn schedules(&self) -> Result<Schedules> {
        let terms = &self.auction.terms;
        let reserve = terms.reserve.to_f64();
        let cutoff = self.cutoff(&terms.reserve)?;
        let ranked = self.clone();
        let win = Schedule::new(self.distribution(), &cutoff, 0.0, move |signal| {
            ranked.chance(signal)
        });

        // If nobody bids, all three are at their outside values throughout.
        if cutoff.is_none() && !self.bids_own_value() {
            return Ok(Schedules::new(win.clone(), win.clone(), win, terms));
        }

        let (_, high) = self.distribution().range();
        let low = cutoff.as_ref().map_or(high, Real::to_f64);
        Ok(match terms.format {
            Format::FirstPrice => {
                let bid = self.along(self.first_price(low, high)?, &cutoff, 0.0, reserve);
                Schedules::pay_as_bid(bid, win, terms)
            }
            Format::AllPay | Format::Attrition => {
                let payment = self.along(self.all_pay(low, high)?, &cutoff, reserve, reserve);
                let bid = match terms.format == Format::Attrition && self.auction.is_contested() {
                    true => self.attrition(low, &cutoff)?,
                    false => payment.clone(),
                };
                Schedules::new(bid, win, payment, terms)
            }
            Format::SecondPrice | Format::ThirdPrice => {
                let mut bid = self.second_price(&cutoff);
                let payment = self.second_price_payment(&bid, &cutoff)?;
                if let (Format::ThirdPrice, Some(cutoff)) = (terms.format, &cutoff) {
                    bid = third_price::bid(self, cutoff)?;
                }
                Schedules::new(bid, win, payment, terms)
            }
            Format::Optimal => unreachable!("an optimal auction is not won by the highest signals"),
        })
    }

    /// `start` plus the curve, and at least `floor`.
    fn along(&self, curve: Curve, cutoff: &Option<Real>, start: f64, floor: f64) -> Schedule {
        Schedule::new(self.distribution(), cutoff, curve.error(), move |signal| {
            Ok((start + curve.at(signal)).max(floor))
        })
    }

    fn bids_own_value(&self) -> bool {
        self.auction.terms.format == Format::SecondPrice && self.common.is_none()
    }

    /// The bid grows with ln G at the rate of the fear of ruin. It starts at the reserve, if that can win.
    fn first_price(&self, low: f64, high: f64) -> Result<Curve> {
        let risk = RiskAttitude::new(&self.auction)?;
        let accuracy = self.accuracy(1.0);
        let worth = |signal| self.worth_at_the_margin(signal);
        let rate = |worth: f64, _, bid: f64| risk.fear_of_ruin(worth - bid);
        let weight = |signal| self.ln_chance(signal);
        if self.ln_chance(low)?.is_finite() {
            let reserve = self.auction.terms.reserve.to_f64();
            Curve::solution(&worth, &rate, &weight, reserve, &[low, high], accuracy)
        } else {
            Curve::solution_from_nothing(&worth, &rate, &weight, (low, high), accuracy)
        }
    }

    /// What is bid over the reserve.
    fn all_pay(&self, low: f64, high: f64) -> Result<Curve> {
        if self.auction.utility.is_none() {
            return Curve::integral(
                &|signal| self.worth_at_the_margin(signal),
                &|signal| self.chance(signal),
                &[low, high],
                self.payment_accuracy(),
            );
        }
        let risk = RiskAttitude::new(&self.auction)?;
        let reserve = self.auction.terms.reserve.to_f64();
        Curve::solution(
            &|signal| self.worth_at_the_margin(signal),
            &|value, chance, extra| risk.all_pay_rate(value, chance, reserve + extra),
            &|signal| self.chance(signal),
            0.0,
            &[low, high],
            self.accuracy(1.0),
        )
    }

    /// The highest value is sure to win, and so never gives up.
    fn attrition(&self, low: f64, cutoff: &Option<Real>) -> Result<Schedule> {
        let distribution = self.distribution();
        let mut top = distribution.below_top()?;
        while self.ln_chance(top)? > -1e-280 && top > low {
            top -= distribution.range().1 - top;
        }
        let curve = Curve::integral(
            &|signal| self.worth_at_the_margin(signal),
            &|signal| Ok(-ln_one_minus_exp(self.ln_chance(signal)?)),
            &[low, top.max(low)],
            self.accuracy(1.0),
        )?;
        let reserve = self.auction.terms.reserve.to_f64();
        let high = distribution.high().map_or(f64::INFINITY, Rational::to_f64);
        Ok(Schedule::new(
            distribution,
            cutoff,
            curve.error(),
            move |signal| {
                let is_sure = signal >= high && low < high;
                Ok(if is_sure {
                    f64::INFINITY
                } else {
                    reserve + curve.at(signal).max(0.0)
                })
            },
        ))
    }

    fn second_price(&self, cutoff: &Option<Real>) -> Schedule {
        let distribution = self.distribution();
        if self.bids_own_value() {
            return Schedule::truthful(distribution);
        }

        // The schedule outlives the query, and with it the query's deadline.
        let ranked = self.with_control(&Control::default());
        let reserve = self.auction.terms.reserve.to_f64();
        let error = 10.0 * TOLERANCE * self.scale();
        Schedule::new(distribution, cutoff, error, move |signal| {
            Ok(ranked.worth_at_the_margin(signal)?.max(reserve))
        })
    }

    /// The reserve against the rivals who stay out, and the pivotal rival's bid against the others.
    fn second_price_payment(&self, bid: &Schedule, cutoff: &Option<Real>) -> Result<Schedule> {
        let reserve = self.auction.terms.reserve.to_f64();
        let (_, high) = self.distribution().range();
        let least = match self.common {
            Some(_) => cutoff.as_ref().map_or(high, Real::to_f64),
            None => reserve.min(high),
        };

        // G has a kink wherever a support ends.
        let mut breaks = Vec::new();
        for kind in &self.auction.kinds {
            let (start, end) = kind.distribution.range();
            breaks.extend([start.clamp(least, high), end.clamp(least, high)]);
        }
        breaks.sort_by(f64::total_cmp);

        let prices = Curve::integral(
            &*bid.inside,
            &|signal| self.chance(signal),
            &breaks,
            self.payment_accuracy(),
        )?;
        let at_reserve = reserve * self.chance(breaks[0])?;
        Ok(self.along(prices, cutoff, at_reserve, f64::NEG_INFINITY))
    }
}

/// The least value in the support that meets the reserve, if any does.
pub(super) fn least_value_from(reserve: &Rational, distribution: &Distribution) -> Option<Real> {
    let is_met = distribution.high().is_none_or(|high| reserve <= high);
    is_met.then(|| reserve.max(distribution.low()).clone().into())
}
