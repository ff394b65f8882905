//! Auctions that the highest signals win: equal bidders in any format, and private values at the second price.
//!
//! With G the chance to win and w the worth of the good to one who only just wins it, a first-price bid is the running
//! mean of w under G, an all-pay bid its integral, and a second-price bid w itself (Krishna, Auction Theory, 2 to 6).

use std::sync::Arc;

use super::caution::Caution;
use super::schedule::ClosedForm;
use super::{Conduct, Schedule, TOLERANCE};
use selten_game::auction::{Auction, Distribution, Format, Worth};
use selten_math::numeric::{Accuracy, Curve, root};
use selten_math::polynomial::Polynomial;
use selten_math::{Control, Rational, Real, Result};

/// The bidders of one kind.
#[derive(Clone)]
pub(super) struct Ranked {
    pub auction: Arc<Auction>,
    pub worth: Option<Arc<Worth>>,
    pub kind: usize,
    pub control: Control,
}

impl Ranked {
    pub fn distribution(&self) -> &Distribution {
        &self.auction.kinds[self.kind].distribution
    }

    pub fn scale(&self) -> f64 {
        self.worth
            .as_ref()
            .map_or(self.auction.scale(), |worth| worth.scale())
    }

    /// `share` of the usual tolerance.
    fn accuracy(&self, share: f64) -> Accuracy<'_> {
        Accuracy {
            tolerance: TOLERANCE * self.scale() * share,
            control: &self.control,
        }
    }

    pub fn ln_chance(&self, signal: f64) -> Result<f64> {
        self.auction.ln_chance_to_lead(self.kind, signal)
    }

    pub fn chance(&self, signal: f64) -> Result<f64> {
        Ok(self.ln_chance(signal)?.exp())
    }

    /// The worth of the good to one who ties for it.
    fn worth_at_the_margin(&self, signal: f64) -> Result<f64> {
        self.worth
            .as_ref()
            .map_or(Ok(signal), |worth| worth.at(signal, signal, &self.control))
    }

    /// The worth of the good to one with the signal `own`, who wins it against signals up to `beaten`.
    pub fn worth_on_winning(&self, own: f64, beaten: f64) -> Result<f64> {
        let Some(worth) = &self.worth else {
            return Ok(own);
        };
        let ln_all = self.ln_chance(beaten)?;
        let base = worth.at(own, beaten, &self.control)?;
        if !ln_all.is_finite() {
            return Ok(base);
        }
        let shortfall = |pivotal: f64| Ok(worth.at(own, pivotal, &self.control)? - base);
        let weight = |pivotal: f64| Ok((self.ln_chance(pivotal)? - ln_all).exp());
        Ok(base
            + Curve::integral(
                &shortfall,
                &weight,
                &[self.distribution().range().0, beaten],
                self.accuracy(1.0),
            )?
            .end())
    }

    /// The least signal at which bidding this reserve is worth it.
    pub fn cutoff(&self, reserve: &Rational) -> Result<Option<Real>> {
        let distribution = self.distribution();
        let auction = &*self.auction;
        let pays_to_lose = auction.terms.format == Format::AllPay && reserve.is_positive();
        if self.worth.is_none() && !pays_to_lose {
            let is_reached = distribution.high().is_none_or(|high| reserve <= high);
            return Ok(is_reached.then(|| reserve.max(distribution.low()).clone().into()));
        }
        let price = reserve.to_f64();
        let advantage = |signal: f64| {
            let gain = self.worth_on_winning(signal, signal)? - price;
            let chance = if pays_to_lose {
                self.chance(signal)?
            } else {
                return Ok(gain);
            };
            let on_losing = if chance < 1.0 {
                auction.satisfaction(-price)?
            } else {
                0.0
            };
            Ok(chance * auction.satisfaction(gain)? + (1.0 - chance) * on_losing)
        };
        let (low, high) = distribution.range();
        if advantage(low)? >= -TOLERANCE * self.scale() * f64::from(!pays_to_lose) {
            return Ok(Some(distribution.low().clone().into()));
        }
        Ok(if advantage(high)? < 0.0 {
            None
        } else {
            Some(root(&advantage, low, high)?.into())
        })
    }

    pub fn conduct(&self) -> Result<Conduct> {
        let distribution = self.distribution();
        let terms = &self.auction.terms;
        let cutoff = self.cutoff(&terms.reserve)?;
        let reserve = terms.reserve.to_f64();
        let high = distribution.range().1;
        let range = (cutoff.as_ref().map_or(high, Real::to_f64), high);
        // Revenue adds up the errors of all the bidders' payments.
        let fine = self.accuracy(1.0 / self.auction.bidders() as f64);
        let ranked = self.clone();
        let win = Schedule::new(distribution, &cutoff, 0.0, move |signal| {
            ranked.chance(signal)
        });
        let along = |curve: Curve, start: f64, floor: f64| {
            Schedule::new(distribution, &cutoff, curve.error(), move |signal| {
                Ok((start + curve.at(signal)).max(floor))
            })
        };
        let (bid, payment) = match terms.format {
            _ if cutoff.is_none() && !self.bids_own_value() => (win.clone(), win.clone()),
            Format::FirstPrice => {
                let bid = along(self.first_price(range)?, 0.0, reserve);
                (bid.clone(), Conduct::pay_as_bid(&bid, &win))
            }
            Format::AllPay => {
                let bid = along(self.all_pay(range, fine)?, reserve, reserve);
                (bid.clone(), bid)
            }
            Format::SecondPrice => {
                let bid = self.second_price(&cutoff);
                let mut breaks: Vec<_> = self
                    .auction
                    .kinds
                    .iter()
                    .flat_map(|k| <[f64; 2]>::from(k.distribution.range()))
                    .collect();
                let least = if self.worth.is_some() {
                    range.0
                } else {
                    reserve.min(high)
                };
                breaks
                    .iter_mut()
                    .for_each(|end| *end = end.clamp(least, high));
                breaks.sort_by(f64::total_cmp);
                let prices =
                    Curve::integral(&*bid.inside, &|signal| self.chance(signal), &breaks, fine)?;
                (
                    bid,
                    along(prices, reserve * self.chance(breaks[0])?, f64::NEG_INFINITY),
                )
            }
        };
        Ok(Conduct::new(bid, win, payment, terms))
    }

    fn bids_own_value(&self) -> bool {
        self.auction.terms.format == Format::SecondPrice && self.worth.is_none()
    }

    fn first_price(&self, range: (f64, f64)) -> Result<Curve> {
        let caution = Caution::new(&self.auction)?;
        let accuracy = self.accuracy(1.0);
        let worth = |signal| self.worth_at_the_margin(signal);
        let weight = |signal| self.ln_chance(signal);
        let rate = |worth: f64, _, bid: f64| caution.fear(worth - bid);
        if weight(range.0)?.is_finite() {
            Curve::solution(
                &worth,
                &rate,
                &weight,
                self.auction.terms.reserve.to_f64(),
                &[range.0, range.1],
                accuracy,
            )
        } else {
            Curve::solution_from_nothing(&worth, &rate, &weight, range, accuracy)
        }
    }

    /// What is bid over the reserve.
    fn all_pay(&self, range: (f64, f64), accuracy: Accuracy) -> Result<Curve> {
        let worth = |signal| self.worth_at_the_margin(signal);
        let weight = |signal| self.chance(signal);
        if self.auction.utility.is_none() {
            return Curve::integral(&worth, &weight, &[range.0, range.1], accuracy);
        }
        let caution = Caution::new(&self.auction)?;
        let reserve = self.auction.terms.reserve.to_f64();
        let rate = |value, chance, extra: f64| caution.all_pay_rate(value, chance, reserve + extra);
        Curve::solution(
            &worth,
            &rate,
            &weight,
            0.0,
            &[range.0, range.1],
            self.accuracy(1.0),
        )
    }

    fn second_price(&self, cutoff: &Option<Real>) -> Schedule {
        let distribution = self.distribution();
        if self.bids_own_value() {
            let closed_form = Some(ClosedForm::new(
                &Polynomial::variable(),
                Polynomial::variable(),
            ));
            return Schedule {
                closed_form,
                ..Schedule::new(
                    distribution,
                    &Some(distribution.low().clone().into()),
                    0.0,
                    Ok,
                )
            };
        }
        // The schedule outlives the query, and with it the query's deadline.
        let ranked = Ranked {
            control: Control::default(),
            ..self.clone()
        };
        let reserve = self.auction.terms.reserve.to_f64();
        let bid = move |signal| Ok(ranked.worth_at_the_margin(signal)?.max(reserve));
        Schedule::new(distribution, cutoff, 10.0 * TOLERANCE * self.scale(), bid)
    }
}
