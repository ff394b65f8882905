//! The bids around a common draw as formulas: at the second price, and at the first where G'/G is a whole multiple of one
//! over the distance from the lowest signal.

use crate::auction::exact::{ClosedForms, Exact, Totals, inexact, integral_from};
use selten_game::auction::affiliated::{CommonDraw, ExactWeights};
use selten_game::auction::{Auction, ClosedForm, Format};
use selten_math::polynomial::Formula;
use selten_math::{Control, Rational, Real, Result};

/// A `Limit` error says why there are none. `cutoff` is the least signal that takes part.
pub(in crate::auction) fn closed_forms(
    auction: &Auction,
    draw: &CommonDraw,
    cutoff: &Option<Real>,
    control: &Control,
) -> Result<Exact> {
    let format = auction.terms.format;
    let Some(cutoff @ Real::Rational(_)) = cutoff.clone() else {
        return Err(inexact("the reserve keeps some signals out"));
    };
    if format.losers_pay() {
        return Err(inexact(
            "with a common draw, algebra solves only the first and the second price",
        ));
    }
    let stretches = draw.exact_weights(control)?;
    if stretches.iter().any(|own| own.tie.is_zero()) {
        return Err(inexact("some signals never occur"));
    }
    let bids = match format {
        Format::FirstPrice => first_price(&stretches)?,
        _ => stretches
            .iter()
            .map(|own| own.tie_worth.checked_div(&own.tie))
            .collect::<Result<_>>()?,
    };

    let mut wins = Vec::new();
    let mut payments = Vec::new();
    let mut revenue = Some(Formula::from(Rational::ZERO));
    for (stretch, bid) in stretches.iter().zip(&bids) {
        control.check()?;
        let win = stretch.lead.checked_div(&stretch.own)?;
        payments.push(bid.checked_mul(&win)?);
        wins.push(win);
        let payers = if format == Format::FirstPrice {
            &stretch.lead
        } else {
            &stretch.price
        };
        let takings = integral_over(&bid.checked_mul(payers)?, stretch)?;
        revenue = revenue.zip(takings).map(|(sum, [_, whole])| sum + whole);
    }

    let form = |formulas: Vec<Formula>| {
        let starts = stretches.iter().map(|own| Real::from(own.low.clone()));
        ClosedForm::of_pieces(starts.zip(formulas).collect(), &[])
    };
    let revenue = revenue.and_then(|own| own.as_constant());
    let is_truthful = format == Format::SecondPrice && draw.is_private();
    Ok(Exact {
        totals: Totals {
            revenue: revenue.map(|own| (own * Rational::from(auction.bidders())).into()),
            ..Totals::default()
        },
        by_kind: vec![Some(ClosedForms {
            cutoff,
            bid: (!is_truthful).then(|| form(bids)),
            win: form(wins),
            payment: (format == Format::FirstPrice).then(|| form(payments)),
        })],
    })
}

/// From the start of a stretch up to the variable, and over all of it.
fn integral_over(function: &Formula, stretch: &ExactWeights) -> Result<Option<[Formula; 2]>> {
    let running = integral_from(function, &stretch.low, &stretch.middle())?;
    Ok(running.and_then(|running| {
        let whole = running.fix(&|_| Some(stretch.high.clone()))?;
        Some([running, whole])
    }))
}

/// By stretch. The bid is the mean of the margin under that power of the distance.
fn first_price(stretches: &[ExactWeights]) -> Result<Vec<Formula>> {
    let no_formula = || inexact("no formula is found for the integral that gives the bids");
    let distance = Formula::variable(0) - Formula::from(stretches[0].low.clone());
    let rate = |own: &ExactWeights| {
        (&distance * &own.tie)
            .checked_div(&own.lead)
            .ok()?
            .as_constant()?
            .to_i64()
    };
    let power =
        rate(&stretches[0]).filter(|&first| stretches.iter().all(|own| rate(own) == Some(first)));
    let measure = distance.pow(power.ok_or_else(no_formula)?)?;

    let mut bids = Vec::new();
    let mut total = Formula::from(Rational::ZERO);
    for stretch in stretches {
        let margin = stretch.tie_worth.checked_div(&stretch.tie)?;
        let [running, whole] =
            integral_over(&(margin * measure.derivative(0)), stretch)?.ok_or_else(no_formula)?;
        bids.push((&total + running).checked_div(&measure)?);
        total += &whole;
    }
    Ok(bids)
}
