//! What the seller earns, added up from the payments that the equilibrium's own bids lead to.

use super::equilibrium::is_ranked;
use super::ranked::Ranked;
use super::{Equilibrium, Schedule, TOLERANCE};
use crate::math::numeric::{Accuracy, Curve, Scalar};
use crate::math::{Control, Error, Rational, Real, Result};

#[derive(Clone, Debug)]
pub struct Revenue {
    pub revenue: Real,
    /// The expected worth of what is sold, as a share of the most that it could be.
    pub efficiency: Real,
    /// An estimate of the error of the revenue, if it is not exact.
    pub error: f64,
}

impl Equilibrium {
    pub fn revenue(&self, control: &Control) -> Result<Revenue> {
        let (integrated, error) = self.integrated_revenue(control)?;
        let reserve = &self.auction().terms.reserve;
        let (mut revenue, mut efficiency) = (Real::from(integrated), None);
        if let Some(polynomials) = &self.polynomials {
            revenue = polynomials.revenue(reserve, control)?;
            self.agree(revenue.to_f64(), integrated)?;
            efficiency = match polynomials.efficiency(reserve, control) {
                Err(Error::Limit(_)) => None,
                found => found?,
            };
        }
        let efficiency = efficiency.map_or_else(|| self.integrated_efficiency(control), Ok)?;
        Ok(Revenue { revenue, efficiency, error })
    }

    /// With an estimate of its error.
    pub(super) fn integrated_revenue(&self, control: &Control) -> Result<(f64, f64)> {
        let (mut revenue, mut error) = (0.0, 0.0);
        for (kind, conduct) in self.conduct.iter().enumerate() {
            let payment = &conduct.payment;
            let total = self.total(kind, payment, &payment.cutoff, &*payment.inside, control)?;
            // Only winners pay an error in a bid; the other errors are each bidder's own.
            let auction = self.auction();
            let payers = if conduct.bid.error >= payment.error { auction.terms.units } else { usize::MAX };
            revenue += total.end();
            error += total.error() + payment.error * payers.min(auction.kinds[kind].members.len()) as f64;
        }
        Ok((revenue, error))
    }

    /// The sum over the bidders of a kind of the mean of `amount` from the cutoff up.
    fn total(
        &self,
        kind: usize,
        like: &Schedule,
        cutoff: &Option<Real>,
        amount: Scalar,
        control: &Control,
    ) -> Result<Curve> {
        let (distribution, count) = (&like.distribution, self.auction().kinds[kind].members.len() as f64);
        let high = distribution.range().1;
        let accuracy = Accuracy { tolerance: (TOLERANCE * self.ranked.scale()).max(like.error / 16.0), control };
        let breaks = [cutoff.as_ref().map_or(high, Real::to_f64), high];
        Curve::integral(&|value| Ok(count * amount(value)?), &|value| distribution.cdf(value), &breaks, accuracy)
    }

    fn integrated_efficiency(&self, control: &Control) -> Result<Real> {
        let ranked = |kind| Ranked { kind, control: control.clone(), ..self.ranked.clone() };
        let ideals =
            (0..self.conduct.len()).map(|kind| ranked(kind).cutoff(&Rational::ZERO)).collect::<Result<Vec<_>>>()?;
        let place = |cutoff: &Option<Real>| cutoff.as_ref().map(Real::to_f64);
        let excludes_none =
            self.conduct.iter().zip(&ideals).all(|(conduct, ideal)| place(&conduct.win.cutoff) == place(ideal));
        if excludes_none && is_ranked(self.auction()) {
            return Ok(Rational::ONE.into());
        }
        let (mut actual, mut most) = (0.0, 0.0);
        for (kind, (conduct, ideal)) in self.conduct.iter().zip(&ideals).enumerate() {
            let (ranked, like) = (ranked(kind), &conduct.payment);
            let surplus = |cutoff: &Option<Real>, chance: Scalar| {
                let stake = |signal| Ok(chance(signal)? * ranked.worth_on_winning(signal, signal)?);
                self.total(kind, like, cutoff, &stake, control).map(|total| total.end())
            };
            actual += surplus(&conduct.win.cutoff, &*conduct.win.inside)?;
            most += surplus(ideal, &|signal| ranked.chance(signal))?;
        }
        Ok(if most > 0.0 { (actual / most).min(1.0) } else { f64::from(actual >= 0.0) }.into())
    }
}
