//! What algebra finds of an auction, and the choice among the ways to find it.

use std::sync::Arc;

use super::polynomials::Polynomials;
use super::solution::Solution;
use super::{affiliated, power_law, ranking};
use selten_game::auction::{ClosedForm, Format};
use selten_math::polynomial::Formula;
use selten_math::{Control, Error, Rational, Real, Result};

/// What holds for one kind of bidder from the cutoff up.
pub(super) struct ClosedForms {
    pub cutoff: Real,
    /// Nothing if it has no formula, or if the value itself is bid, which it is below the cutoff too.
    pub bid: Option<ClosedForm>,
    pub win: ClosedForm,
    pub payment: Option<ClosedForm>,
}

/// What is known of the sale as a whole.
#[derive(Clone, Default)]
pub(super) struct Totals {
    pub revenue: Option<Real>,
    pub efficiency: Option<Real>,
    /// They give both when asked, which at a high degree takes time.
    pub polynomials: Option<Arc<Polynomials>>,
}

pub(super) struct Exact {
    /// Nothing for a kind that never bids.
    pub by_kind: Vec<Option<ClosedForms>>,
    pub totals: Totals,
}

pub(super) fn inexact(why: &str) -> Error {
    Error::Limit(why.into())
}

/// The integral in the variable 0 from `start` up, of a function with no pole between that and `inside`, or near that.
pub(super) fn integral_from(
    function: &Formula,
    start: &Rational,
    inside: &Rational,
) -> Result<Option<Formula>> {
    let sign = |own: &Formula| Ok(own.at(std::slice::from_ref(inside)).map(|own| own.sign()));
    let total = function.antiderivative(0, &sign)?;
    Ok(total.and_then(|total| Some(&total - total.fix(&|_| Some(start.clone()))?)))
}

/// A `Limit` error says why there is no exact answer.
pub(super) fn by_algebra(solution: &Solution, control: &Control) -> Result<Exact> {
    let auction = solution.auction();
    if !auction.is_exact {
        return Err(inexact("the reserve is not rational"));
    }
    if let Some(draw) = &auction.draw {
        return affiliated::closed_forms(auction, draw, &solution.by_kind[0].win.cutoff, control);
    }
    if let Some(mechanism) = &solution.mechanism {
        return ranking::optimal(auction, mechanism, control);
    }

    // Equal bidders with a polynomial cdf are the usual case, and its obstacle is the one that is told.
    let why = match Polynomials::proved(auction, solution.ranked.common.as_deref(), control) {
        Ok(polynomials) => {
            return Ok(Exact {
                by_kind: vec![polynomials.closed_forms(&auction.terms.reserve, control)?],
                totals: Totals {
                    polynomials: Some(polynomials.into()),
                    ..Totals::default()
                },
            });
        }
        Err(Error::Limit(why)) => why,
        Err(error) => return Err(error),
    };
    if auction.value.is_some() {
        return Err(Error::Limit(why));
    }
    let mut found = power_law::closed_forms(auction);
    if matches!(found, Ok(None)) && auction.terms.format == Format::SecondPrice {
        found = ranking::second_price(auction, control);
    }
    match found {
        Ok(None) | Err(Error::Limit(_)) => Err(Error::Limit(why)),
        Ok(Some(exact)) => Ok(exact),
        Err(error) => Err(error),
    }
}
