//! Closed forms that rest on powers: a utility that is a power of the gain, and a cdf that is a power of the value.
//!
//! At the first price, a bidder whose utility is the gain to the power α maximises the gain times G^(1/α). So they bid as a
//! neutral bidder would whose chance to win was that (Krishna, Auction Theory, 4.1).

use super::exact::{ClosedForms, Exact, Totals, integral_from};
use selten_game::auction::{Auction, ClosedForm, Distribution, Format, exact_win_chance};
use selten_math::polynomial::{Formula, Polynomial, Quotient};
use selten_math::{Rational, Real, Result};

/// The highest degree of G^(1/α), unless that is a plain power.
const MAX_DEGREE: usize = 64;

/// For private values. Nothing if neither power helps.
pub(super) fn closed_forms(auction: &Auction) -> Result<Option<Exact>> {
    let terms = &auction.terms;
    let elasticity = match terms.format {
        Format::FirstPrice => auction.elasticity(),
        Format::SecondPrice => Some(Rational::ONE),
        _ => auction.utility.is_none().then_some(Rational::ONE),
    };
    let Some((distribution, elasticity)) = auction.shared_distribution().zip(elasticity) else {
        return Ok(None);
    };
    let Some(value) = distribution
        .value_by_position()
        .filter(|_| auction.is_contested())
    else {
        return Ok(None);
    };

    let is_open = terms.reserve <= *distribution.low();
    if let Some(exponent) = distribution.exponent()
        && terms.units == 1
        && is_open
        && (terms.reserve.is_zero() || !terms.format.losers_pay())
    {
        return without_reserve(auction, &value, &exponent, &elasticity).map(Some);
    }
    match elasticity.recip().to_i64() {
        Some(power) if power > 1 => with_whole_power(auction, distribution, &value, power as usize),
        _ => Ok(None),
    }
}

/// One unit, and the cdf t^`exponent` in the position t.
fn without_reserve(
    auction: &Auction,
    value: &Polynomial,
    exponent: &Rational,
    elasticity: &Rational,
) -> Result<Exact> {
    // A first-price bid goes a fixed share of the way from the lowest value up. The other formats pay what it does.
    let bidders = Rational::from(auction.bidders());
    let low = value.coefficient(0);
    let rivalry = exponent * (&bidders - Rational::ONE);
    let slope = value.leading() * &rivalry / (&rivalry + elasticity);
    let line =
        |slope: Rational| Formula::from(low.clone()) + Formula::variable(0) * Formula::from(slope);
    let chance = Formula::variable(0)
        .power(exponent)?
        .pow(auction.bidders() as i64 - 1)?;
    let payment = line(slope.clone()) * &chance;
    let bid = match auction.terms.format {
        Format::FirstPrice => Some(line(slope.clone())),
        Format::AllPay => Some(payment.clone()),
        Format::ThirdPrice => Some(line(
            value.leading() * (Rational::ONE + (&rivalry - exponent).recip()),
        )),
        Format::SecondPrice | Format::Attrition | Format::Optimal => None,
    };

    let all = exponent * bidders;
    let mean_highest = &all / (&all + Rational::ONE);
    let form = |formula| ClosedForm::of_formula(value, formula);
    Ok(Exact {
        totals: Totals {
            revenue: Some((&low + slope * mean_highest).into()),
            ..Totals::default()
        },
        by_kind: vec![Some(ClosedForms {
            cutoff: low.into(),
            bid: bid.map(form),
            win: form(chance),
            payment: Some(form(payment)),
        })],
    })
}

/// The first price with a polynomial cdf, where 1/α is this whole `power`.
fn with_whole_power(
    auction: &Auction,
    distribution: &Distribution,
    value: &Polynomial,
    power: usize,
) -> Result<Option<Exact>> {
    let rivals = auction.bidders() - 1;
    let cutoff = distribution.low().max(&auction.terms.reserve);
    let start = (cutoff - distribution.low()) / value.leading();
    let cdf = distribution.polynomial().filter(|cdf| {
        (cdf.degree() * rivals).saturating_mul(power) <= MAX_DEGREE && start < Rational::ONE
    });
    let Some(cdf) = cdf else {
        return Ok(None);
    };

    let chance = exact_win_chance(auction.terms.units, &[(rivals, cdf.clone())]);
    let felt = chance.pow(power);
    let shading = Quotient::new(felt.scaled(&value.leading()).integral(&start), felt);
    let bid = Quotient::from(value.clone()) - shading;
    let payment = &bid * Quotient::from(chance.clone());

    // The revenue is rational unless its integral takes a logarithm.
    let density = cdf.derivative().scaled(&auction.bidders().into());
    let takings = Formula::from_quotient(&(&payment * Quotient::from(density)), 0);
    let total = integral_from(&takings, &start, &Rational::ONE)?;
    let revenue = total.and_then(|total| total.at(&[Rational::ONE]));
    Ok(Some(Exact {
        totals: Totals {
            revenue: revenue.map(Real::from),
            ..Totals::default()
        },
        by_kind: vec![Some(ClosedForms {
            cutoff: cutoff.clone().into(),
            bid: Some(ClosedForm::new(value, bid)),
            win: ClosedForm::new(value, chance),
            payment: Some(ClosedForm::new(value, payment)),
        })],
    }))
}
