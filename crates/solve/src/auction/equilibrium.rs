//! An auction's solution once it has passed the checker, with closed forms where there are any.

use std::sync::Arc;

use super::polynomials::{ClosedForms, Polynomials};
use super::solution::{Method, Purpose, Solution};
use selten_game::auction::{Auction, Format, Schedule};
use selten_math::{Control, Error, Result};
use selten_verify::Checked;
use selten_verify::auction::{Bids, check_closed_form};

/// The equilibrium in which bids rise with values, and bidders of one kind bid alike.
#[derive(Clone)]
pub struct Equilibrium {
    pub bids: Checked<Bids>,
    /// Why there is no closed form.
    pub inexact_because: Option<String>,
    pub(super) solution: Solution,
    pub(super) polynomials: Option<Arc<Polynomials>>,
}

pub fn equilibrium(auction: &Auction, control: &Control) -> Result<Equilibrium> {
    let mut solution = Solution::new(auction, Purpose::Answer, control)?;
    let mut bids = solution.checked_bids(control)?;

    // Where algebra can do no more, the floats are the answer.
    let (polynomials, forms) = match by_algebra(&solution, control) {
        Ok(found) => found,
        Err(Error::Limit(why)) => {
            return Ok(Equilibrium {
                bids,
                inexact_because: Some(why),
                solution,
                polynomials: None,
            });
        }
        Err(error) => return Err(error),
    };

    // Algebra needs equal bidders, so there is one kind.
    solution.method = Method::ClosedForm;
    if let Some(ClosedForms {
        cutoff,
        bid,
        win,
        payment,
    }) = forms
    {
        if let Some(bid) = bid {
            bids = check_closed_form(auction, bids, &cutoff, &bid, control)?;
        }
        let schedules = &mut solution.by_kind[0];
        schedules.win = schedules.win.with_closed_form(&cutoff, win);
        schedules.payment = schedules.payment.with_closed_form(&cutoff, payment);
    }
    Ok(Equilibrium {
        bids,
        inexact_because: None,
        solution,
        polynomials: Some(polynomials.into()),
    })
}

/// There are no forms if nobody bids. A `Limit` error says why there is no exact answer.
fn by_algebra(
    solution: &Solution,
    control: &Control,
) -> Result<(Polynomials, Option<ClosedForms>)> {
    let auction = solution.auction();
    let polynomials = Polynomials::proved(auction, solution.ranked.common.as_deref(), control)?;
    let forms = polynomials.closed_forms(&auction.terms.reserve, control)?;
    Ok((polynomials, forms))
}

impl Equilibrium {
    pub fn auction(&self) -> &Auction {
        self.solution.auction()
    }

    pub fn method(&self) -> Method {
        self.solution.method
    }

    /// The bid of a bidder of this kind.
    pub fn bid(&self, kind: usize) -> &Schedule {
        &self.bids.by_kind[kind]
    }

    /// Their chance to win.
    pub fn win(&self, kind: usize) -> &Schedule {
        &self.solution.by_kind[kind].win
    }

    /// What they expect to pay.
    pub fn payment(&self, kind: usize) -> &Schedule {
        &self.solution.by_kind[kind].payment
    }

    /// Whether a range of signals makes one bid, so that the chance to win is not that of having a high signal.
    pub fn has_ties(&self) -> Result<bool> {
        const STEPS: u32 = 64;
        let auction = self.auction();
        let bid = self.bid(0);
        let distribution = &bid.distribution;
        let (Some(cutoff), Some(_)) = (&bid.cutoff, &auction.value) else {
            return Ok(false);
        };

        // All-pay bids are nearly level where a win is unlikely, so only bids that never leave the reserve count.
        if auction.terms.format == Format::AllPay {
            let (_, top) = distribution.range();
            return Ok(bid.at_f64(top)? == auction.terms.reserve.to_f64());
        }

        // Otherwise look for a level step, away from the tails.
        let low = cutoff.to_f64().max(distribution.quantile(-7.0)?);
        let width = distribution.quantile(-1e-3)? - low;
        let mut bids = Vec::new();
        for step in 0..=STEPS {
            bids.push(bid.at_f64(low + width * f64::from(step) / f64::from(STEPS))?);
        }
        let is_level = bids
            .windows(2)
            .any(|pair| pair[1] - pair[0] <= 8.0 * f64::EPSILON * pair[0].abs());
        Ok(width > 0.0 && is_level)
    }
}
