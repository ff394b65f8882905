//! An auction's solution once it has passed the checker, with closed forms where there are any.

use super::exact::{Totals, by_algebra};
use super::solution::{Method, Purpose, Schedules, Solution};
use selten_game::auction::{Auction, Schedule};
use selten_math::{Control, Error, Result};
use selten_verify::Checked;
use selten_verify::auction::{Bids, Mechanism, check_bids, check_reports};

/// The equilibrium in which bids rise with values, and bidders of one kind bid alike.
#[derive(Clone)]
pub struct Equilibrium {
    pub bids: Checked<Bids>,
    /// Why whatever has no closed form has none.
    pub inexact_because: String,
    pub(super) solution: Solution,
    pub(super) totals: Totals,
}

pub fn equilibrium(auction: &Auction, control: &Control) -> Result<Equilibrium> {
    // Where algebra can do no more, the floats are the answer.
    let solution = Solution::new(auction, Purpose::Answer, control)?;
    match with_closed_forms(solution.clone(), control) {
        Err(Error::Limit(why)) => Ok(Equilibrium {
            bids: checked_bids(&solution, control)?,
            inexact_because: why,
            solution,
            totals: Totals::default(),
        }),
        found => found,
    }
}

/// A `Limit` error says why there are none.
fn with_closed_forms(mut solution: Solution, control: &Control) -> Result<Equilibrium> {
    let exact = by_algebra(&solution, control)?;
    solution.method = Method::ClosedForm;

    for (Schedules { bid, win, payment }, forms) in solution.by_kind.iter_mut().zip(exact.by_kind) {
        let Some(forms) = forms else {
            continue;
        };
        if let Some(form) = forms.bid {
            *bid = bid.with_closed_form(&forms.cutoff, form);
        }
        *win = win.with_closed_form(&forms.cutoff, forms.win);
        if let Some(form) = forms.payment {
            *payment = payment.with_closed_form(&forms.cutoff, form);
        }
    }
    Ok(Equilibrium {
        bids: checked_bids(&solution, control)?,
        inexact_because: "it takes an integral that algebra does not give".into(),
        solution,
        totals: exact.totals,
    })
}

pub(super) fn checked_bids(solution: &Solution, control: &Control) -> Result<Checked<Bids>> {
    if let Some(mechanism) = &solution.mechanism {
        return Ok(check_reports(mechanism));
    }
    let bids = solution.by_kind.iter().map(|own| own.bid.clone());
    check_bids(solution.auction(), bids.collect(), control)
}

impl Equilibrium {
    /// That of an optimal auction.
    pub fn mechanism(&self) -> Option<&Mechanism> {
        self.solution.mechanism.as_deref()
    }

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
        let (Some(cutoff), false) = (&bid.cutoff, auction.has_private_values()) else {
            return Ok(false);
        };

        // All-pay bids are nearly level where a win is unlikely, so only bids that never leave the reserve count.
        if auction.terms.format.losers_pay() {
            let (_, top) = distribution.range();
            return Ok(bid.at_f64(top)? == auction.terms.reserve.to_f64());
        }

        // Otherwise look for a level step, away from the tails.
        let [low, high] = match &auction.draw {
            Some(draw) => draw.likely.each_ref().map(|end| end.to_f64()),
            None => [distribution.quantile(-7.0)?, distribution.quantile(-1e-3)?],
        };
        let low = cutoff.to_f64().max(low);
        let width = high - low;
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
