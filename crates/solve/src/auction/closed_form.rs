//! Equal bidders, neutral to risk, with a polynomial cdf: the integrals of `ranked` done in algebra.
//!
//! Every polynomial here is in the position from 0 to 1 along the support.

use std::collections::BTreeMap;

use super::schedule::ClosedForm;
use super::{Conduct, Schedule};
use selten_game::auction::{Auction, Format, Worth};
use selten_math::algebraic::{rational_between, roots_between, value_at};
use selten_math::polynomial::{Multivariate, Polynomial, Quotient};
use selten_math::systems::is_ever_positive;
use selten_math::{Control, Error, Rational, Real, Result};

/// The highest degree of the chance to win.
const MAX_DEGREE: usize = 4_000;
/// The same, if that chance is a plain power.
const MAX_POWER: usize = 100_000;
/// The highest degree of a common value, and of an equation for a cutoff or a reserve.
const MAX_EQUATION_DEGREE: usize = 32;

#[derive(Clone, Debug)]
pub(super) struct Polynomials {
    format: Format,
    bidders: Rational,
    is_private: bool,
    value: Polynomial,
    cdf: Polynomial,
    chance: Polynomial,
    /// The worth of the good to one who ties for it.
    margin: Quotient,
    /// The integral of the margin against the chance.
    accrued: Polynomial,
    /// The chance times the worth of the good on winning.
    stake: Polynomial,
    /// The worth of the good, win or lose.
    expected: Polynomial,
}

fn too_high(what: &str, limit: usize) -> Error {
    Error::Limit(format!(
        "{what} has a degree above {limit}, the limit for an exact answer"
    ))
}

fn unproved() -> Error {
    Error::Limit("the good's worth is not shown to rise with the signal, so only a search vouches for the bids".into())
}

fn at(function: impl Into<Quotient>, x: &Real, control: &Control) -> Result<Real> {
    value_at(&function.into(), x, control)?
        .ok_or_else(|| Error::Failed("a closed form has a pole".into()))
}

impl Polynomials {
    /// A `Limit` error says why there is no closed form.
    pub fn new(auction: &Auction, worth: Option<&Worth>, control: &Control) -> Result<Polynomials> {
        let missing = |why: &str| Error::Limit(why.into());
        let distribution = auction
            .shared_distribution()
            .ok_or_else(|| missing("the bidders are unequal"))?;
        let polynomials = distribution
            .polynomial()
            .cloned()
            .zip(distribution.value_by_position());
        let (cdf, value) = polynomials
            .ok_or_else(|| missing("the cdf is not a polynomial with rational coefficients"))?;
        let rivals = auction.bidders() - 1;
        let units = auction.terms.units;
        let format = auction.terms.format;
        if auction.utility.is_some() && format != Format::SecondPrice {
            return Err(missing("the bidders are not neutral to risk"));
        } else if !auction.is_exact {
            return Err(missing("the reserve is not rational"));
        }
        let is_power = units == 1
            && worth.is_none()
            && cdf.coefficients().iter().filter(|c| !c.is_zero()).count() == 1;
        let limit = if is_power { MAX_POWER } else { MAX_DEGREE };
        if cdf.degree() * rivals > limit {
            return Err(too_high("the chance to win", limit));
        }
        let chance = match units {
            _ if units > rivals => Polynomial::one(),
            1 => cdf.pow(rivals),
            _ => {
                let ways: Rational = (0..units)
                    .map(|k| Rational::new(rivals - k, k.max(1)))
                    .product();
                let powers = [
                    (cdf.clone(), rivals - units),
                    (Polynomial::one() - &cdf, units - 1),
                    (cdf.derivative(), 1),
                ];
                Polynomial::product_of_powers(&powers)
                    .scaled(&ways)
                    .integral(&Rational::ZERO)
            }
        };
        control.check()?;
        let density = chance.derivative();
        let against_chance = |f: &Quotient| {
            (&density * f.numerator())
                .div_rem(f.denominator())
                .0
                .integral(&Rational::ZERO)
        };
        let (margin, stake, expected) = match worth {
            None => (value.clone().into(), &value * &chance, value.clone()),
            Some(worth) => {
                let mut margin = Quotient::from(Rational::ZERO);
                let mut stake = Polynomial::ZERO;
                let mut expected = Polynomial::ZERO;
                for (exponent, factor) in by_own_exponent(worth, &value, &cdf, control)? {
                    let accrued = against_chance(&factor);
                    expected += &value.pow(exponent).scaled(&accrued.at(&Rational::ONE));
                    stake += &(value.pow(exponent) * accrued);
                    margin += &(Quotient::from(value.pow(exponent)) * factor);
                }
                (margin, stake, expected)
            }
        };
        let accrued = against_chance(&margin);
        let bidders = auction.bidders().into();
        Ok(Polynomials {
            format,
            bidders,
            is_private: worth.is_none(),
            value,
            cdf,
            chance,
            margin,
            accrued,
            stake,
            expected,
        })
    }

    /// The same, if the first-order conditions are sure to give an equilibrium: a higher signal must mean a higher worth,
    /// both against given rivals and on tying with one.
    pub fn proved(
        auction: &Auction,
        worth: Option<&Worth>,
        control: &Control,
    ) -> Result<Polynomials> {
        let polynomials = Polynomials::new(auction, worth, control)?;
        let Some(worth) = worth else {
            return Ok(polynomials);
        };
        let over = polynomials.margin.numerator();
        let under = polynomials.margin.denominator();
        let fall = Multivariate::from_polynomial(
            &(over * under.derivative() - over.derivative() * under),
            0,
        );
        let may_fall =
            is_ever_positive(&fall, &|_| (Rational::ZERO, Some(Rational::ONE)), control)?
                != Some(false);
        if may_fall || !worth.rises_with_own_signal(control)? {
            return Err(unproved());
        }
        Ok(polynomials)
    }

    /// It is an error if the bids would fall from the reserve, as they may where the others' signals are bad news.
    fn require_rising_start(&self, cutoff: &Real, reserve: &Real, control: &Control) -> Result<()> {
        let least = if self.format == Format::AllPay {
            &Rational::ZERO.into()
        } else {
            reserve
        };
        if !self.is_private
            && at(self.margin.clone(), cutoff, control)?
                .compare(least)
                .is_lt()
        {
            return Err(unproved());
        }
        Ok(())
    }

    /// What the least type that takes part pays, were it at each position.
    fn entry_payment(&self, reserve: &Rational) -> Polynomial {
        if self.format == Format::AllPay {
            reserve.clone().into()
        } else {
            self.chance.scaled(reserve)
        }
    }

    /// The position of the least type that takes part.
    fn cutoff(&self, reserve: &Rational, control: &Control) -> Result<Option<Real>> {
        let advantage =
            match self.is_private && (self.format != Format::AllPay || reserve.is_zero()) {
                true => &self.value - Polynomial::from(reserve.clone()),
                false => &self.stake - self.entry_payment(reserve),
            };
        let advantage = without_root_at_zero(&advantage);
        if !advantage.coefficient(0).is_negative() {
            return Ok(Some(Rational::ZERO.into()));
        }
        Ok(roots(
            &advantage,
            "the equation for the least value that bids",
            control,
        )?
        .into_iter()
        .next())
    }

    /// Gives the schedules of `conduct` their formulas.
    pub fn complete(
        &self,
        conduct: &Conduct,
        reserve: &Rational,
        control: &Control,
    ) -> Result<Conduct> {
        let Some(position) = self.cutoff(reserve, control)? else {
            return Ok(conduct.clone());
        };
        self.require_rising_start(&position, &reserve.clone().into(), control)?;
        let constant = at(
            self.entry_payment(reserve) - &self.accrued,
            &position,
            control,
        )?;
        let paid_over = |divisor: &Polynomial| {
            ClosedForm::shifted(&self.value, &self.accrued, &constant, divisor)
        };
        let cutoff = Some(at(self.value.clone(), &position, control)?);
        let exact = |schedule: &Schedule, form| Schedule {
            cutoff: cutoff.clone(),
            closed_form: Some(form),
            ..schedule.clone()
        };
        let payment = paid_over(&Polynomial::one());
        let bid = match self.format {
            Format::FirstPrice => exact(&conduct.bid, paid_over(&self.chance)),
            Format::AllPay => exact(&conduct.bid, payment.clone()),
            Format::SecondPrice if self.is_private => conduct.bid.clone(),
            Format::SecondPrice => exact(
                &conduct.bid,
                ClosedForm::new(&self.value, self.margin.clone()),
            ),
        };
        let win = exact(
            &conduct.win,
            ClosedForm::new(&self.value, self.chance.clone()),
        );
        Ok(Conduct {
            bid,
            win,
            payment: exact(&conduct.payment, payment),
        })
    }

    /// The sum over all bidders of the mean of `amount` on the types above each position.
    fn total_above(&self, amount: &Polynomial) -> Polynomial {
        (amount * self.cdf.derivative().scaled(&-&self.bidders)).integral(&Rational::ONE)
    }

    /// The revenue if the type at `cutoff` pays `entry` there.
    fn revenue_from(&self, cutoff: &Real, entry: &Polynomial, control: &Control) -> Result<Real> {
        let constant = entry - &self.accrued;
        let constant = cutoff
            .as_rational()
            .map_or(constant.clone(), |cutoff| constant.at(cutoff).into());
        let takers = (Polynomial::one() - &self.cdf).scaled(&self.bidders);
        at(
            self.total_above(&self.accrued) + constant * takers,
            cutoff,
            control,
        )
    }

    pub fn revenue(&self, reserve: &Rational, control: &Control) -> Result<Real> {
        let Some(cutoff) = self.cutoff(reserve, control)? else {
            return Ok(Rational::ZERO.into());
        };
        self.revenue_from(&cutoff, &self.entry_payment(reserve), control)
    }

    /// The worth of what is sold, as a share of that with a reserve of zero; nothing if it is beyond algebra.
    pub fn efficiency(&self, reserve: &Rational, control: &Control) -> Result<Option<Real>> {
        let position = |reserve| {
            self.cutoff(reserve, control)
                .map(|cutoff| cutoff.unwrap_or(Rational::ONE.into()))
        };
        let actual: Real = position(reserve)?;
        let ideal: Real = position(&Rational::ZERO)?;
        if actual.compare(&ideal).is_eq() {
            return Ok(Some(Rational::ONE.into()));
        }
        let Some(ideal) = ideal.as_rational() else {
            return Ok(None);
        };
        self.surplus_as_share(reserve, &self.total_above(&self.stake).at(ideal), control)
    }

    /// The worth of what is sold, as a share of `most`; nothing unless that is positive.
    pub fn surplus_as_share(
        &self,
        reserve: &Rational,
        most: &Rational,
        control: &Control,
    ) -> Result<Option<Real>> {
        if !most.is_positive() {
            return Ok(None);
        }
        let cutoff = self
            .cutoff(reserve, control)?
            .unwrap_or(Rational::ONE.into());
        at(
            self.total_above(&self.stake).scaled(&most.recip()),
            &cutoff,
            control,
        )
        .map(Some)
    }

    /// The sum of what the good is worth to those who lose, if everyone takes part.
    pub fn worth_to_losers(&self) -> Rational {
        self.total_above(&(&self.expected - &self.stake))
            .at(&Rational::ZERO)
    }

    /// The reserve that earns most, and what it earns (Riley and Samuelson, "Optimal auctions", 1981).
    pub fn best_reserve(&self, control: &Control) -> Result<(Real, Real)> {
        let survival = Polynomial::one() - &self.cdf;
        let density = self.cdf.derivative();
        // A positive multiple of the slope of the revenue in the cutoff.
        let slope = without_root_at_zero(&match self.is_private {
            true => self.value.derivative() * survival - &self.value * density,
            false => (&self.stake - &self.accrued).derivative() * survival - &self.stake * density,
        });
        let turns = roots(&slope, "the equation for the best reserve", control)?;
        let turns = [
            vec![Rational::ZERO.into()],
            turns,
            vec![Rational::ONE.into()],
        ]
        .concat();
        let mut best: Option<(&Real, Real)> = None;
        let mut was_rising: _ = true;
        for (k, turn) in turns.iter().enumerate() {
            let is_rising = match turns.get(k + 1).map(|next| rational_between(turn, next)) {
                Some(None) => continue,
                after => after.flatten().is_some_and(|x| slope.sign_at(&x).is_gt()),
            };
            if was_rising && !is_rising {
                let revenue = self.revenue_from(turn, &self.stake, control)?;
                best = best
                    .filter(|best| best.1.compare(&revenue).is_ge())
                    .or(Some((turn, revenue)));
            }
            was_rising = is_rising;
        }
        let (cutoff, revenue) =
            best.ok_or_else(|| Error::Failed("the revenue has no maximum".into()))?;
        let reserve = match self.format {
            Format::AllPay => self.stake.clone().into(),
            _ if self.is_private => self.value.clone().into(),
            _ => Quotient::new(self.stake.clone(), self.chance.clone()),
        };
        let reserve = at(reserve, cutoff, control)?;
        if cutoff.compare(&Rational::ONE.into()).is_lt() {
            self.require_rising_start(cutoff, &reserve, control)?;
        }
        Ok((reserve, revenue))
    }
}

fn without_root_at_zero(polynomial: &Polynomial) -> Polynomial {
    Polynomial::new(
        polynomial
            .coefficients()
            .iter()
            .skip_while(|c| c.is_zero())
            .cloned()
            .collect(),
    )
}

fn roots(polynomial: &Polynomial, what: &str, control: &Control) -> Result<Vec<Real>> {
    if polynomial.degree() > MAX_EQUATION_DEGREE {
        return Err(too_high(what, MAX_EQUATION_DEGREE));
    }
    roots_between(polynomial, &Rational::ZERO, &Rational::ONE, control)
}

/// The common value as a polynomial in the bidder's own signal, whose coefficients depend on the pivotal one.
fn by_own_exponent(
    worth: &Worth,
    value: &Polynomial,
    cdf: &Polynomial,
    control: &Control,
) -> Result<BTreeMap<usize, Quotient>> {
    let not_polynomial =
        || Error::Limit("the common value is not a polynomial with rational coefficients".into());
    let mut factors = BTreeMap::new();
    for (moments, coefficient) in worth.terms().ok_or_else(not_polynomial)? {
        control.check()?;
        let sides = [
            (&moments.below, Rational::ZERO),
            (&moments.above, Rational::ONE),
        ];
        let degree: usize = sides
            .iter()
            .flat_map(|side| side.0)
            .map(|(exponent, count)| exponent * count)
            .sum();
        if degree + moments.own + moments.pivotal > MAX_EQUATION_DEGREE {
            return Err(too_high("the common value", MAX_EQUATION_DEGREE));
        }
        let mut term = Quotient::from(value.pow(moments.pivotal).scaled(coefficient));
        for (counts, end) in &sides {
            for (&exponent, &count) in *counts {
                let mean = Quotient::new(
                    (value.pow(exponent) * cdf.derivative()).integral(end),
                    cdf - Polynomial::from(end.clone()),
                );
                term *= &Quotient::from_coprime(
                    mean.numerator().pow(count),
                    mean.denominator().pow(count),
                );
            }
        }
        *factors
            .entry(moments.own)
            .or_insert_with(|| Quotient::from(Rational::ZERO)) += &term;
    }
    Ok(factors)
}
