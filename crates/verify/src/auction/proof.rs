//! Proves by algebra that a formula is an equilibrium.
//!
//! Let all the rivals bid by one rising function. A bid in its range is then that of some signal z, and what it earns is a
//! function of z. If the slope of that is zero where z is the bidder's own signal, and rises with that signal, then no other
//! z earns more. It is left to show that the lowest bid is no higher than it need be, and that the right signals stay out.

use std::cmp::Ordering;

use super::affiliated;
use selten_game::auction::{Auction, ClosedForm, CommonValue, Format, Schedule, Worth};
use selten_math::algebraic::{Stretch, value_at};
use selten_math::elementary::Point;
use selten_math::polynomial::{Formula, Polynomial, Quotient};
use selten_math::{Control, Error, Rational, Real, Result};

/// Whether this bid is best whatever the others do: the private value itself, where a bid only says at which prices to win.
pub fn is_dominant(auction: &Auction, bid: &Schedule) -> bool {
    let is_truthful = |form: &ClosedForm| form.formulas == [formula(&form.value)];
    matches!(auction.terms.format, Format::SecondPrice | Format::Optimal)
        && auction.has_private_values()
        && !bid.excludes_values()
        && bid.closed_form.as_ref().is_some_and(is_truthful)
}

/// Whether it is proved that nobody gains by another bid, if all bid so from the cutoff up and stay out below it.
pub fn is_symmetric_equilibrium(
    auction: &Auction,
    cutoff: &Real,
    bid: &ClosedForm,
    control: &Control,
) -> Result<bool> {
    let verdict = match &auction.draw {
        Some(draw) if cutoff.as_rational() != Some(draw.range.low()) => Ok(false),
        Some(draw) => affiliated::is_equilibrium(auction, draw, bid, control),
        None => Proof::new(auction, cutoff, bid, control).and_then(|proof| match proof {
            Some(proof) => proof.holds(),
            None => Ok(false),
        }),
    };
    match verdict {
        Err(Error::Limit(_)) => Ok(false),
        verdict => verdict,
    }
}

/// The same for independent signals, with a reserve that is a formula in the bid's constants in place of the auction's own.
pub(super) fn is_equilibrium_with_reserve(
    auction: &Auction,
    reserve: &Formula,
    cutoff: &Real,
    bid: &ClosedForm,
    control: &Control,
) -> Result<bool> {
    let Some(mut proof) = Proof::new(auction, cutoff, bid, control)? else {
        return Ok(false);
    };
    proof.reserve = reserve.clone();
    Ok(auction.draw.is_none() && proof.holds()?)
}

fn formula(polynomial: &Polynomial) -> Formula {
    Formula::from_quotient(&polynomial.clone().into(), 0)
}

/// Whether a function has no pole on a stretch, and rises all along it.
pub(super) fn is_rising(function: &Quotient, stretch: &Stretch, control: &Control) -> Result<bool> {
    Ok(function.as_constant().is_none()
        && stretch.roots(function.denominator(), control)?.is_empty()
        && !stretch
            .signs(&function.derivative(), control)?
            .contains(&Ordering::Less))
}

/// Every formula is in the position along the support.
struct Proof<'a> {
    auction: &'a Auction,
    bid: &'a Formula,
    constants: &'a [Real],
    /// The position of the cutoff.
    start: Real,
    cdf: Formula,
    chance: Formula,
    /// The worth of the good to one who ties for it.
    margin: Formula,
    /// Under a common value, the chance times the worth on winning.
    surplus: Option<Formula>,
    reserve: Formula,
    /// The power of the gain that the utility is.
    elasticity: Formula,
    control: &'a Control,
}

impl<'a> Proof<'a> {
    /// Nothing unless a higher signal means a higher worth against given rivals, and all is known in formulas.
    fn new(
        auction: &'a Auction,
        cutoff: &Real,
        form: &'a ClosedForm,
        control: &'a Control,
    ) -> Result<Option<Proof<'a>>> {
        let (Some(distribution), Some(elasticity), [bid]) = (
            auction.shared_distribution(),
            auction.elasticity(),
            &form.formulas[..],
        ) else {
            return Ok(None);
        };
        let is_neutral = auction.utility.is_none();
        let is_private = auction.value.is_none();
        let is_covered = auction.is_exact
            && cutoff.is_exact()
            && distribution.contains(cutoff)
            && distribution.value_by_position().as_ref() == Some(&form.value)
            && (is_neutral || (is_private && auction.terms.format == Format::FirstPrice));
        let start = value_at(&form.position().into(), cutoff, control)?;
        let Some(start) = start.filter(|_| is_covered) else {
            return Ok(None);
        };

        let (cdf, chance, margin, surplus) = if distribution.polynomial().is_some() {
            let common = CommonValue::new(auction, distribution, control)?;
            if let Some(common) = &common
                && !common.rises_with_own_signal(control)?
            {
                return Ok(None);
            }
            let worth = Worth::new(auction, common.as_ref(), control)?;
            let margin = Formula::from_quotient(&worth.margin, 0);
            let surplus = common.map(|_| formula(&worth.surplus));
            (formula(&worth.cdf), formula(&worth.chance), margin, surplus)
        } else if let Some(exponent) = distribution.exponent()
            && is_private
            && auction.terms.units == 1
        {
            let cdf = Formula::variable(0).power(&exponent)?;
            let chance = cdf.pow(auction.bidders() as i64 - 1)?;
            (cdf, chance, formula(&form.value), None)
        } else {
            return Ok(None);
        };
        Ok(Some(Proof {
            auction,
            bid,
            constants: &form.constants,
            start,
            cdf,
            chance,
            margin,
            surplus,
            reserve: auction.terms.reserve.clone().into(),
            elasticity: elasticity.into(),
            control,
        }))
    }

    fn holds(&self) -> Result<bool> {
        Ok(self.is_stationary() && self.starts_right()? && self.rises()? && self.is_entered()?)
    }

    /// Whether bidding as a slightly different signal would changes the payment by just what it changes the winnings.
    fn is_stationary(&self) -> bool {
        let Proof {
            bid,
            chance,
            margin,
            elasticity,
            ..
        } = self;
        let one = Formula::from(Rational::ONE);
        let density = chance.derivative(0);
        match self.auction.terms.format {
            Format::FirstPrice if self.auction.utility.is_none() => {
                (*bid * chance).derivative(0) == margin * density
            }
            Format::FirstPrice => {
                (elasticity * bid.derivative(0) * chance - (margin - *bid) * density).is_zero()
            }
            Format::SecondPrice => *bid == margin,
            Format::AllPay => (bid.derivative(0) - margin * density).is_zero(),
            Format::Attrition => (bid.derivative(0) * (one - chance) - margin * density).is_zero(),

            // One who ties pays the mean bid of the highest among the other losers, and that must be the margin.
            Format::ThirdPrice => {
                let losers = self
                    .auction
                    .bidders()
                    .saturating_sub(self.auction.terms.units);
                let others = Formula::from(Rational::from(losers.saturating_sub(1)));
                let premium = (*bid - margin) * others * self.cdf.derivative(0);
                losers > 1 && (premium - margin.derivative(0) * &self.cdf).is_zero()
            }
            Format::Optimal => false,
        }
    }

    /// Whether the lowest bid is accepted, and no lower one would win as much for less.
    fn starts_right(&self) -> Result<bool> {
        let over_reserve = self.sign_at_start(&(self.bid - &self.reserve))?;
        let is_accepted = over_reserve.is_some_and(Ordering::is_ge);
        let is_reserve = over_reserve == Some(Ordering::Equal);
        let can_win = !self.is_zero_at_start(&self.chance)?;
        Ok(match self.auction.terms.format {
            Format::FirstPrice if can_win => is_reserve,
            Format::FirstPrice => {
                is_accepted && self.is_zero_at_start(&(self.bid - &self.margin))?
            }
            Format::SecondPrice => is_accepted,
            Format::ThirdPrice if can_win => {
                is_accepted && self.is_zero_at_start(&(&self.margin - &self.reserve))?
            }
            Format::ThirdPrice => {
                is_accepted && self.is_zero_at_start(&(self.bid - &self.margin))?
            }
            Format::AllPay | Format::Attrition => is_reserve,
            Format::Optimal => false,
        })
    }

    /// Whether the bid rises. Except at the third price, its differential equation shows that if the margin rises.
    fn rises(&self) -> Result<bool> {
        let format = self.auction.terms.format;
        let stretch = Stretch {
            low: self.start.clone(),
            high: Some(Rational::ONE.into()),
        };
        let rises = |function: &Formula| match function.as_quotient(0) {
            Some(function) => is_rising(&function, &stretch, self.control),
            None => Ok(false),
        };

        // Bids may tie if everyone wins, or if the good is worth the same whatever the signals are.
        let worth = self.auction.value.as_ref().and_then(|own| own.formula());
        if !self.auction.is_contested() {
            return Ok(!self.bid.depends_on(0));
        }
        if worth.is_some_and(|own| own.as_constant().is_some_and(|c| !c.is_negative())) {
            return Ok(true);
        }
        let lead = match format {
            Format::ThirdPrice => return rises(self.bid),
            Format::FirstPrice | Format::SecondPrice | Format::Optimal => &self.margin - self.bid,
            Format::AllPay | Format::Attrition => self.margin.clone(),
        };
        Ok(rises(&self.margin)? && self.sign_at_start(&lead)?.is_some_and(Ordering::is_ge))
    }

    /// Whether the cutoff is indifferent to taking part, or is the lowest signal and does not lose by it.
    fn is_entered(&self) -> Result<bool> {
        let losers_pay = self.auction.terms.format.losers_pay() && !self.reserve.is_zero();
        let gain = match &self.surplus {
            None if losers_pay => &self.margin * &self.chance - &self.reserve,
            None => &self.margin - &self.reserve,
            Some(surplus) if losers_pay => surplus - &self.reserve,
            Some(surplus) => surplus - &self.reserve * &self.chance,
        };
        let is_lowest = self.start.as_rational().is_some_and(Rational::is_zero);
        let sign = self.sign_at_start(&gain)?;
        Ok(sign.is_some_and(|sign| sign.is_eq() || (is_lowest && sign.is_gt())))
    }

    fn is_zero_at_start(&self, function: &Formula) -> Result<bool> {
        Ok(self.sign_at_start(function)? == Some(Ordering::Equal))
    }

    /// Nothing if it has no value there, or algebra cannot tell.
    fn sign_at_start(&self, function: &Formula) -> Result<Option<Ordering>> {
        let at_start = |function: &Formula| match function.as_quotient(0) {
            Some(function) => value_at(&function, &self.start, self.control),
            None => Ok(None),
        };
        let zero = Real::from(Rational::ZERO);
        if function.as_quotient(0).is_some() {
            return Ok(at_start(function)?.map(|value| value.compare(&zero)));
        }

        // The one constant may be the start itself.
        if let [constant] = self.constants
            && constant.compare(&self.start).is_eq()
            && let Some(value) = at_start(&function.substitute(1, &Formula::variable(0))?)?
        {
            return Ok(Some(value.compare(&zero)));
        }

        // A formula that is linear in its one constant is zero at one value of that, which needs no elimination.
        if let [constant] = self.constants
            && let [rest, slope] = &function.numerator().coefficients_in(1)[..]
            && let Some(root) = at_start(&Formula::new(&-rest, slope))?
            && let Some(rate) = at_start(&function.derivative(1))?
        {
            let side = constant.compare(&root) as i8 * rate.compare(&zero) as i8;
            return Ok(Some(side.cmp(&0)));
        }
        let values = |k: usize| match k {
            0 => self.start.clone(),
            _ => self.constants[k - 1].clone(),
        };
        let point = Point {
            values: &values,
            control: self.control,
        };
        point.sign(function)
    }
}
