//! Proves by algebra that a formula is an equilibrium, where signals are drawn around a common draw.
//!
//! If signals and draw are affiliated, and the good's worth rises with them all, then the first-order condition suffices at
//! the first and the second price (Milgrom and Weber, 1982, theorems 6 and 14).

use super::proof::is_rising;
use selten_game::auction::affiliated::{CommonDraw, ExactWeights, State};
use selten_game::auction::{Auction, ClosedForm, Format};
use selten_game::continuous::Law;
use selten_math::algebraic::Stretch;
use selten_math::polynomial::{Formula, Quotient};
use selten_math::{Control, Rational, Real, Result};

/// For bids that every signal makes. A `Limit` error is no proof either.
pub(super) fn is_equilibrium(
    auction: &Auction,
    draw: &CommonDraw,
    form: &ClosedForm,
    control: &Control,
) -> Result<bool> {
    let stretches = draw.exact_weights(control)?;
    let is_end = |own: &Real| {
        stretches
            .iter()
            .any(|part| own.as_rational() == Some(&part.low))
    };
    let is_covered = auction.is_exact && auction.utility.is_none() && form.constants.is_empty();
    if !is_covered || !form.breaks.iter().all(is_end) || !is_monotone(auction, draw, control)? {
        return Ok(false);
    }

    let position = Formula::from_quotient(&form.position().into(), 0);
    let mut before = None;
    for stretch in &stretches {
        let bid = form
            .formula_around(&stretch.middle())
            .substitute(0, &position)?;
        let excess = &stretch.tie_worth - &bid * &stretch.tie;
        let is_stationary = match auction.terms.format {
            Format::SecondPrice => excess.is_zero(),
            Format::FirstPrice => {
                (bid.derivative(0) * &stretch.lead - excess).is_zero()
                    && starts_right(&bid, before.as_ref(), stretch)?
            }
            _ => false,
        };

        // By the theorems it never falls, so it rises unless it is constant.
        if !is_stationary || !bid.depends_on(0) || stretch.tie.is_zero() {
            return Ok(false);
        }
        before = Some(bid);
    }
    Ok(true)
}

/// Whether a first-price bid goes on from the one `before` it, or without one stays bounded at the lowest signal.
fn starts_right(bid: &Formula, before: Option<&Formula>, stretch: &ExactWeights) -> Result<bool> {
    let vanishes = |own: Formula| {
        own.fix(&|_| Some(stretch.low.clone()))
            .is_some_and(|own| own.is_zero())
    };
    if let Some(before) = before {
        return Ok(vanishes(bid - before));
    }

    // Any other solution differs from it by a multiple of this power of one over the distance.
    let distance = Formula::variable(0) - Formula::from(stretch.low.clone());
    let power = (&distance * &stretch.tie).checked_div(&stretch.lead)?;
    match power.as_constant().and_then(|own| own.to_i64()) {
        Some(power) if power > 0 => Ok(vanishes(bid * distance.pow(power)?)),
        _ => Ok(false),
    }
}

/// Whether the good's worth rises with everything and meets the reserve, and a higher draw makes higher signals likelier.
fn is_monotone(auction: &Auction, draw: &CommonDraw, control: &Control) -> Result<bool> {
    let last = auction.bidders();
    let reserve = Formula::from(auction.terms.reserve.clone());
    let states = &draw.prior.states;
    let mut claims = Vec::new();
    for State { value, signals, .. } in states {
        claims.extend([0, 1, last].map(|variable| value.derivative(variable)));
        claims.push(value - &reserve);
        if let Law::Uniform { low, high } = signals {
            claims.extend([low, high].map(|end| end.derivative(last)));
        }
    }
    for claim in &claims {
        if !draw.is_never_negative(claim, control)? {
            return Ok(false);
        }
    }

    // Of any two states, one is the higher.
    for (place, first) in states.iter().enumerate() {
        for second in &states[..place] {
            if !is_above(draw, first, second, control)? && !is_above(draw, second, first, control)?
            {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// Whether the good is worth as much in one state as in another, and the ratio of their densities never falls.
fn is_above(draw: &CommonDraw, higher: &State, lower: &State, control: &Control) -> Result<bool> {
    let segment = |state: &State| state.signals.as_fixed()?.segments()?.pop();
    let Some((above, below)) = segment(higher).zip(segment(lower)) else {
        return Ok(false);
    };
    let ratio = Quotient::new(above.cdf.derivative(), below.cdf.derivative());
    let overlap = Stretch {
        low: above.low.clone().into(),
        high: Some(below.high.clone().into()),
    };
    Ok(above.low >= below.low
        && above.high >= below.high
        && (ratio.as_constant().is_some_and(|own| own > Rational::ZERO)
            || is_rising(&ratio, &overlap, control)?)
        && draw.is_never_negative(&(&higher.value - &lower.value), control)?)
}
