//! Equal bidders whose signals are drawn around a common draw (Milgrom and Weber, 1982; Krishna and Morgan, 1997).
//!
//! Let w(x) be the good's worth to a bidder with the signal x who ties for it, and G(y|x) the chance that x beats the
//! pivotal signal y. The second-price bid is w. In the other formats the bid rises at the rate (w − b) G'/G at the first
//! price, w G' if all pay, and w G'/(1 − G) in a war of attrition, each taken at y = x.

mod formulas;

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub(super) use formulas::closed_forms;

use super::solution::Schedules;
use selten_game::auction::affiliated::{CommonDraw, Weights};
use selten_game::auction::{Auction, Format, Schedule};
use selten_math::numeric::{Accuracy, Curve, Scalar, root};
use selten_math::{Control, Rational, Real, Result};

/// The error that is aimed at on each piece, and the least that is claimed, as shares of the spread of worth.
const TOLERANCE: f64 = 1e-11;
const LEAST_ERROR: f64 = 1e-9;

pub(super) struct Affiliated<'a> {
    auction: &'a Auction,
    draw: &'a Arc<CommonDraw>,
    control: &'a Control,
    /// Each step of Newton's method asks for the same weights again.
    known: RefCell<FxHashMap<u64, Weights>>,
}

impl<'a> Affiliated<'a> {
    /// Nothing if the signals are independent.
    pub fn new(auction: &'a Auction, control: &'a Control) -> Option<Affiliated<'a>> {
        Some(Affiliated {
            auction,
            draw: auction.draw.as_ref()?,
            control,
            known: RefCell::default(),
        })
    }

    fn diagonal(&self, signal: f64) -> Result<Weights> {
        if let Some(known) = self.known.borrow().get(&signal.to_bits()) {
            return Ok(*known);
        }
        let weights = self.draw.diagonal(signal, self.control)?;
        self.known.borrow_mut().insert(signal.to_bits(), weights);
        Ok(weights)
    }

    fn accuracy(&self) -> Accuracy<'_> {
        Accuracy {
            tolerance: TOLERANCE * self.draw.spread,
            control: self.control,
        }
    }

    /// In order, from this signal to the highest: those at which the weights on the diagonal may bend.
    fn breaks_from(&self, start: f64) -> Result<Vec<f64>> {
        self.draw.kinks(None, start, self.draw.range.range().1)
    }

    fn integral_from(&self, start: f64, rate: Scalar) -> Result<Curve> {
        Curve::integral(rate, &Ok, &self.breaks_from(start)?, self.accuracy())
    }

    /// The reserve that leaves this signal indifferent to taking part, if no lower one does.
    pub fn reserve_for(&self, signal: f64) -> Result<f64> {
        let weights = self.diagonal(signal)?;
        Ok(match self.auction.terms.format.losers_pay() {
            true => weights.given_own(weights.lead_worth),
            false => weights.lead_worth / weights.lead,
        })
    }

    /// The least signal that takes part, if any does.
    fn cutoff(&self) -> Result<Option<Real>> {
        let range = &self.draw.range;
        let (low, high) = range.range();
        let reserve = self.auction.terms.reserve.to_f64();
        let gain = |signal: f64| {
            let weights = self.diagonal(signal)?;
            match reserve {
                0.0 => Ok(weights.lead_worth / weights.lead),
                _ => Ok(self.reserve_for(signal)? - reserve),
            }
        };
        Ok(if gain(low)? >= -TOLERANCE * self.draw.spread {
            Some(range.low().clone().into())
        } else if gain(high)? < 0.0 {
            None
        } else {
            Some(root(&gain, low, high)?.into())
        })
    }

    pub fn schedules(&self) -> Result<Schedules> {
        let terms = &self.auction.terms;
        let range = &self.draw.range;
        let cutoff = self.cutoff()?;

        // The schedules outlive the query, and with it the query's deadline.
        let draw = self.draw.clone();
        let win = Schedule::new(range, &cutoff, LEAST_ERROR, move |signal| {
            let weights = draw.diagonal(signal, &Control::default())?;
            Ok(weights.given_own(weights.lead))
        });
        let is_truthful = terms.format == Format::SecondPrice && self.draw.is_private();
        let bid = match &cutoff {
            _ if is_truthful => Schedule::truthful(range),
            Some(cutoff) => self.bid(cutoff)?,
            None => win.clone(),
        };

        let draw = self.draw.clone();
        let start = cutoff.as_ref().map_or(0.0, Real::to_f64);
        let paid = (terms.clone(), bid.clone());
        let error = bid.error + LEAST_ERROR * draw.spread;
        let payment = Schedule::new(range, &cutoff, error, move |signal| {
            let (terms, bid) = &paid;
            let control = &Control::default();
            let signal = draw.inside(signal);
            let weights = draw.diagonal(signal, control)?;
            let share = terms
                .format
                .share_of_own_bid(weights.given_own(weights.lead), weights.trail / weights.own);
            let mut payment = share * (bid.inside)(signal)?;
            if terms.format.price_setter().is_some() {
                let reserve = terms.reserve.to_f64();
                payment += prices(&draw, &*bid.inside, reserve, [start, signal], control)?;
            }
            Ok(payment)
        });
        Ok(Schedules::new(bid, win, payment, terms))
    }

    fn bid(&self, cutoff: &Real) -> Result<Schedule> {
        let format = self.auction.terms.format;
        let reserve = self.auction.terms.reserve.to_f64();
        let start = cutoff.to_f64();
        let (_, high) = self.draw.range.range();
        let curve = match format {
            Format::FirstPrice => self.first_price(start)?,
            Format::AllPay => self.integral_from(start, &|signal| {
                let weights = self.diagonal(signal)?;
                Ok(weights.given_own(weights.tie_worth))
            })?,
            Format::Attrition => self.attrition(start)?,
            _ => {
                let margin = |signal| Ok(self.diagonal(signal)?.margin());
                Curve::fit(&margin, &self.breaks_from(start)?, self.accuracy())?
            }
        };

        let base = if format.losers_pay() { reserve } else { 0.0 };
        let is_unbounded = format == Format::Attrition && self.draw.has_top;
        let error = curve.error() + LEAST_ERROR * self.draw.spread;
        Ok(Schedule::new(
            &self.draw.range,
            &Some(cutoff.clone()),
            error,
            move |signal| match is_unbounded && signal >= high {
                true => Ok(f64::INFINITY),
                false => Ok((base + curve.at(signal)).max(reserve)),
            },
        ))
    }

    /// G'/G has a pole at the lowest signal, so the equation is solved in the logarithm of the distance from that.
    fn first_price(&self, start: f64) -> Result<Curve> {
        let (low, high) = self.draw.range.range();
        let weight = |signal: f64| Ok((signal - low).ln());
        let margin = |signal: f64| Ok(self.diagonal(low + weight(signal)?.exp())?.margin());
        let rate = |margin: f64, ln_distance: f64, bid: f64| {
            let signal = low + ln_distance.exp();
            let weights = self.diagonal(signal)?;
            Ok((margin - bid) * (self.draw.inside(signal) - low) * weights.tie / weights.lead)
        };
        if start == low {
            return Curve::solution_from_nothing(
                &margin,
                &rate,
                &weight,
                (low, high),
                self.accuracy(),
            );
        }
        let reserve = self.auction.terms.reserve.to_f64();
        Curve::solution(
            &margin,
            &rate,
            &weight,
            reserve,
            &self.breaks_from(start)?,
            self.accuracy(),
        )
    }

    /// G'/(1 − G) has a pole at the highest signal.
    fn attrition(&self, start: f64) -> Result<Curve> {
        let (_, high) = self.draw.range.range();
        let rate = |signal: f64| {
            let weights = self.diagonal(signal)?;
            Ok((high - signal) * weights.tie_worth * weights.unit / weights.trail)
        };
        let breaks = self
            .draw
            .kinks(None, start, self.draw.inside(high).max(start))?;
        Curve::integral(
            &rate,
            &|signal| Ok(-(high - signal).ln()),
            &breaks,
            self.accuracy(),
        )
    }

    /// With an estimate of its error.
    pub fn revenue(&self, schedules: &Schedules) -> Result<(f64, f64)> {
        let Some(start) = schedules.win.cutoff.as_ref().map(Real::to_f64) else {
            return Ok((0.0, 0.0));
        };
        let terms = &self.auction.terms;
        let sets_price = terms.format.price_setter().is_some();
        let (low, _) = self.draw.range.range();

        // A bid is paid by the one who makes it, or by those who beat it. Against rivals who stay out, winners pay the reserve.
        let takings = |signal: f64| {
            let weights = self.diagonal(signal)?;
            let mut share = terms
                .format
                .share_of_own_bid(weights.lead * weights.unit, weights.trail);
            let mut at_reserve = 0.0;
            if sets_price {
                share += weights.price * weights.unit;
                if start > low {
                    let unopposed = self.draw.weights(signal, start, self.control)?;
                    at_reserve = terms.reserve.to_f64() * unopposed.lead * unopposed.unit;
                }
            }
            Ok(share * (schedules.bid.inside)(self.draw.inside(signal))? + at_reserve)
        };
        let total = self.integral_from(start, &takings)?;
        let bidders = self.auction.bidders() as f64;
        let error = bidders * (total.error() + schedules.payment.error);
        Ok((bidders * total.end(), error))
    }

    /// Nothing unless it is shown that the highest signals should have the good.
    pub fn efficiency(&self, cutoff: &Option<Real>) -> Result<Option<Real>> {
        let (low, high) = self.draw.range.range();
        let start = cutoff.as_ref().map_or(high, Real::to_f64);
        if !self.draw.is_best_with_highest(self.control)? {
            return Ok(None);
        }
        if start == low {
            return Ok(Some(Rational::ONE.into()));
        }
        let surplus = self.integral_from(low, &|signal| {
            let weights = self.diagonal(signal)?;
            Ok(weights.lead_worth * weights.unit)
        })?;
        Ok(Some(
            (1.0 - surplus.at(start) / surplus.end().max(f64::MIN_POSITIVE)).into(),
        ))
    }
}

/// What a signal expects to pay at the prices that its rivals set, if signals from `start` on bid.
fn prices(
    draw: &CommonDraw,
    bid: Scalar,
    reserve: f64,
    [start, signal]: [f64; 2],
    control: &Control,
) -> Result<f64> {
    let rate = |pivotal: f64| {
        let weights = draw.weights(signal, draw.inside(pivotal), control)?;
        Ok(bid(pivotal)? * weights.given_own(weights.tie))
    };
    let accuracy = Accuracy {
        tolerance: TOLERANCE * draw.spread,
        control,
    };
    let breaks = draw.kinks(Some(signal), start, signal.max(start))?;
    let unopposed = draw.weights(signal, start, control)?;
    Ok(reserve * unopposed.given_own(unopposed.lead)
        + Curve::integral(&rate, &Ok, &breaks, accuracy)?.end())
}
