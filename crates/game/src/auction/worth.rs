//! What the good is worth to equal bidders with a polynomial cdf, in algebra.
//!
//! Every function here is of the position from 0 to 1 along the support.

use std::collections::BTreeMap;

use super::{Auction, CommonValue, Moments, exact_win_chance};
use selten_math::polynomial::{Polynomial, Quotient};
use selten_math::{Control, Error, Rational, Result};

/// The highest degree of the chance to win.
const MAX_DEGREE: usize = 4_000;
/// The same, if that chance is a plain power.
const MAX_POWER: usize = 100_000;
/// The highest degree of a common value, and of an equation that is solved.
pub const MAX_EQUATION_DEGREE: usize = 32;

/// If the highest signals win.
#[derive(Clone, Debug)]
pub struct Worth {
    /// The signal itself.
    pub value: Polynomial,
    pub cdf: Polynomial,
    /// To win.
    pub chance: Polynomial,
    /// The worth of the good to one who ties for it.
    pub margin: Quotient,
    /// The chance times the worth of the good on winning.
    pub surplus: Polynomial,
    /// The worth of the good, win or lose.
    pub expected: Polynomial,
}

/// The `Limit` error that says why something has no exact answer.
pub fn too_high(what: &str, limit: usize) -> Error {
    Error::Limit(format!(
        "{what} has a degree above {limit}, the limit for an exact answer"
    ))
}

impl Worth {
    /// A `Limit` error says why algebra cannot give it.
    pub fn new(
        auction: &Auction,
        common: Option<&CommonValue>,
        control: &Control,
    ) -> Result<Worth> {
        let Some(distribution) = auction.shared_distribution() else {
            return Err(Error::Limit("the bidders are unequal".into()));
        };
        let (Some(cdf), Some(value)) =
            (distribution.polynomial(), distribution.value_by_position())
        else {
            return Err(Error::Limit(
                "the cdf is not a polynomial with rational coefficients".into(),
            ));
        };
        let chance = win_chance(auction, cdf)?;
        control.check()?;

        // A private value is its own margin.
        let mut worth = Worth {
            margin: value.clone().into(),
            surplus: &value * &chance,
            expected: value.clone(),
            cdf: cdf.clone(),
            chance,
            value,
        };
        let Some(common) = common else {
            return Ok(worth);
        };

        // A common one is a sum over the powers of the bidder's own signal.
        worth.margin = Quotient::default();
        worth.surplus = Polynomial::ZERO;
        worth.expected = Polynomial::ZERO;
        for (exponent, factor) in by_own_exponent(common, &worth.value, cdf, control)? {
            let power = worth.value.pow(exponent);
            let accrued = worth.accrued(&factor);
            worth.expected += &power.scaled(&accrued.at(&Rational::ONE));
            worth.surplus += &(&power * accrued);
            worth.margin += &(Quotient::from(power) * factor);
        }
        Ok(worth)
    }

    /// The integral of a mean against the chance, from 0 up. Its denominator divides the slope of that chance.
    pub fn accrued(&self, mean: &Quotient) -> Polynomial {
        let product = self.chance.derivative() * mean.numerator();
        product
            .div_rem(mean.denominator())
            .0
            .integral(&Rational::ZERO)
    }
}

/// The chance that fewer rivals than there are units have a higher signal.
fn win_chance(auction: &Auction, cdf: &Polynomial) -> Result<Polynomial> {
    let rivals = auction.bidders() - 1;
    let units = auction.terms.units;
    let terms = cdf.coefficients().iter().filter(|c| !c.is_zero()).count();
    let is_power = units == 1 && auction.value.is_none() && terms == 1;
    let limit = if is_power { MAX_POWER } else { MAX_DEGREE };
    if cdf.degree() * rivals > limit {
        return Err(too_high("the chance to win", limit));
    }
    Ok(exact_win_chance(units, &[(rivals, cdf.clone())]))
}

/// The common value as a polynomial in the bidder's own signal, whose coefficients depend on the pivotal one.
fn by_own_exponent(
    common: &CommonValue,
    value: &Polynomial,
    cdf: &Polynomial,
    control: &Control,
) -> Result<BTreeMap<usize, Quotient>> {
    let Some(terms) = common.terms() else {
        return Err(Error::Limit(
            "the common value is not a polynomial with rational coefficients".into(),
        ));
    };
    let mut factors = BTreeMap::new();
    for (moments, coefficient) in terms {
        control.check()?;
        if degree(moments) > MAX_EQUATION_DEGREE {
            return Err(too_high("the common value", MAX_EQUATION_DEGREE));
        }

        // Each other signal gives its mean power between the pivotal one and its end of the support.
        let mut term = Quotient::from(value.pow(moments.pivotal).scaled(coefficient));
        for (counts, end) in [
            (&moments.below, Rational::ZERO),
            (&moments.above, Rational::ONE),
        ] {
            for (&exponent, &count) in counts {
                let total = (value.pow(exponent) * cdf.derivative()).integral(&end);
                let mean = Quotient::new(total, cdf - Polynomial::from(end.clone()));
                term *= &Quotient::from_coprime(
                    mean.numerator().pow(count),
                    mean.denominator().pow(count),
                );
            }
        }
        let factor = factors.entry(moments.own);
        *factor.or_insert_with(|| Quotient::from(Rational::ZERO)) += &term;
    }
    Ok(factors)
}

fn degree(moments: &Moments) -> usize {
    let others = moments.below.iter().chain(&moments.above);
    let others: usize = others.map(|(exponent, count)| exponent * count).sum();
    moments.own + moments.pivotal + others
}
