//! What the seller earns, added up from the payments that the equilibrium's own bids lead to.

use super::{Equilibrium, TOLERANCE};
use selten_math::numeric::{Accuracy, Curve, Scalar};
use selten_math::{Control, Real, Result};

#[derive(Clone, Debug)]
pub struct Revenue {
    pub revenue: Real,
    /// The expected worth of what is sold, as a share of the most that it could be.
    pub efficiency: Real,
    /// An estimate of the error of the revenue, if it is not exact.
    pub error: f64,
    /// And of the efficiency, if it comes from a sample of signals.
    pub sampling_error: f64,
}

impl Equilibrium {
    pub fn revenue(&self, control: &Control) -> Result<Revenue> {
        let (integrated, error) = self.integrated_revenue(control)?;
        let mut revenue = Real::from(integrated);
        if let Some(polynomials) = &self.polynomials {
            revenue = polynomials.revenue(&self.auction().terms.reserve, control)?;
            self.agree(revenue.to_f64(), integrated)?;
        }
        let (efficiency, sampling_error) = self.efficiency(control)?;
        Ok(Revenue {
            revenue,
            efficiency,
            error,
            sampling_error,
        })
    }

    /// With an estimate of its error.
    pub(super) fn integrated_revenue(&self, control: &Control) -> Result<(f64, f64)> {
        let mut revenue = 0.0;
        let mut error = 0.0;
        for (kind, conduct) in self.conduct.iter().enumerate() {
            let payment = &conduct.payment;
            let total = self.total(kind, &payment.cutoff, &*payment.inside, control)?;
            // Only winners pay an error in a bid; the other errors are each bidder's own.
            let auction = self.auction();
            let is_in_the_bid = conduct.bid.error >= payment.error + payment.distribution.error();
            let payers = if is_in_the_bid {
                auction.terms.units
            } else {
                usize::MAX
            };
            revenue += total.end();
            error += total.error()
                + payment.error * payers.min(auction.kinds[kind].members.len()) as f64;
        }
        Ok((revenue, error))
    }

    /// The sum over the bidders of a kind of the mean of `amount` from the cutoff up.
    pub(super) fn total(
        &self,
        kind: usize,
        cutoff: &Option<Real>,
        amount: Scalar,
        control: &Control,
    ) -> Result<Curve> {
        let like = &self.conduct[kind].payment;
        let distribution = &like.distribution;
        let count = self.auction().kinds[kind].members.len() as f64;
        let high = distribution.range().1;
        let accuracy = Accuracy {
            tolerance: (TOLERANCE * self.ranked.scale()).max(like.error / 16.0),
            control,
        };
        let breaks = [cutoff.as_ref().map_or(high, Real::to_f64), high];
        Curve::integral(
            &|value| Ok(count * amount(value)?),
            &|value| distribution.cdf(value),
            &breaks,
            accuracy,
        )
    }
}
