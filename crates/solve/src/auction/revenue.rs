//! What the seller earns, added up from the payments that the equilibrium's own bids lead to.

use super::affiliated::Affiliated;
use super::solution::{Schedules, Solution};
use super::{Equilibrium, TOLERANCE};
use selten_math::numeric::{Accuracy, Curve, Scalar};
use selten_math::{Control, Real, Result};
use selten_verify::auction::require_agreement;

#[derive(Clone, Debug)]
pub struct Revenue {
    pub revenue: Real,
    /// The expected worth of what is sold, as a share of the most that it could be. With a common draw it may be unknown.
    pub efficiency: Option<Real>,
    /// An estimate of the error of the revenue, if it is not exact.
    pub error: f64,
    /// And of the efficiency, if it comes from a sample of signals.
    pub sampling_error: f64,
}

impl Equilibrium {
    pub fn revenue(&self, control: &Control) -> Result<Revenue> {
        let (integrated, error) = self.solution.revenue(control)?;
        let mut exact = self.totals.revenue.clone();
        if let Some(polynomials) = &self.totals.polynomials {
            exact = Some(polynomials.revenue(&self.auction().terms.reserve, control)?);
        }
        let revenue = exact.unwrap_or(integrated.into());
        require_agreement(self.auction(), revenue.to_f64(), integrated)?;
        let (efficiency, sampling_error) = match Affiliated::new(self.auction(), control) {
            Some(affiliated) => (affiliated.efficiency(&self.win(0).cutoff)?, 0.0),
            None => {
                let (efficiency, error) = self.efficiency(control)?;
                (Some(efficiency), error)
            }
        };
        Ok(Revenue {
            revenue,
            efficiency,
            error,
            sampling_error,
        })
    }
}

impl Solution {
    /// With an estimate of its error.
    pub fn revenue(&self, control: &Control) -> Result<(f64, f64)> {
        let auction = self.auction();
        if let Some(affiliated) = Affiliated::new(auction, control) {
            return affiliated.revenue(&self.by_kind[0]);
        }
        let mut revenue = 0.0;
        let mut error = 0.0;
        for (kind, Schedules { bid, payment, .. }) in self.by_kind.iter().enumerate() {
            let total = self.total(kind, &payment.cutoff, &*payment.inside, control)?;
            revenue += total.end();

            // Only winners pay an error in a bid; the other errors are each bidder's own.
            let mut payers = auction.kinds[kind].members.len();
            if bid.error >= payment.error + payment.distribution.error() {
                payers = payers.min(auction.terms.units);
            }
            error += total.error() + payment.error * payers as f64;
        }
        Ok((revenue, error))
    }

    /// The sum over the bidders of a kind of the mean of `amount` from the cutoff up.
    pub fn total(
        &self,
        kind: usize,
        cutoff: &Option<Real>,
        amount: Scalar,
        control: &Control,
    ) -> Result<Curve> {
        // There is no use in integrating much more finely than the payments are known.
        let payment = &self.by_kind[kind].payment;
        let tolerance = (TOLERANCE * self.ranked.scale()).max(payment.error / 16.0);

        let distribution = &payment.distribution;
        let count = self.auction().kinds[kind].members.len() as f64;
        let (_, high) = distribution.range();
        Curve::integral(
            &|value| Ok(count * amount(value)?),
            &|value| distribution.cdf(value),
            &[cutoff.as_ref().map_or(high, Real::to_f64), high],
            Accuracy { tolerance, control },
        )
    }
}
