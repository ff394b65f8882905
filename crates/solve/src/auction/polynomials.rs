//! Equal bidders, neutral to risk, with a polynomial cdf: the integrals of `ranked` done in algebra.
//!
//! Every polynomial here is in the position from 0 to 1 along the support.

use std::collections::BTreeMap;

use selten_game::auction::{Auction, ClosedForm, CommonValue, Format, Moments};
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
    /// The integral of the margin against the chance. By the envelope theorem it is the payment, but for a constant.
    accrued: Polynomial,
    /// The chance times the worth of the good on winning.
    surplus: Polynomial,
    /// The worth of the good, win or lose.
    expected: Polynomial,
}

/// What holds from the cutoff up.
pub(super) struct ClosedForms {
    pub cutoff: Real,
    /// Nothing if the value itself is bid, which it is below the cutoff too.
    pub bid: Option<ClosedForm>,
    pub win: ClosedForm,
    pub payment: ClosedForm,
}

fn inexact(why: &str) -> Error {
    Error::Limit(why.into())
}

fn too_high(what: &str, limit: usize) -> Error {
    Error::Limit(format!(
        "{what} has a degree above {limit}, the limit for an exact answer"
    ))
}

fn unproved() -> Error {
    inexact(
        "the good's worth is not shown to rise with the signal, so only a search vouches for the bids",
    )
}

fn at(function: impl Into<Quotient>, x: &Real, control: &Control) -> Result<Real> {
    let found = value_at(&function.into(), x, control)?;
    found.ok_or_else(|| Error::Failed("a closed form has a pole".into()))
}

impl Polynomials {
    /// A `Limit` error says why there is no closed form.
    pub fn new(
        auction: &Auction,
        common: Option<&CommonValue>,
        control: &Control,
    ) -> Result<Polynomials> {
        let format = auction.terms.format;
        let Some(distribution) = auction.shared_distribution() else {
            return Err(inexact("the bidders are unequal"));
        };
        let (Some(cdf), Some(value)) =
            (distribution.polynomial(), distribution.value_by_position())
        else {
            return Err(inexact(
                "the cdf is not a polynomial with rational coefficients",
            ));
        };
        if auction.utility.is_some() && format != Format::SecondPrice {
            return Err(inexact("the bidders are not neutral to risk"));
        }
        if !auction.is_exact {
            return Err(inexact("the reserve is not rational"));
        }

        let chance = win_chance(auction, cdf)?;
        control.check()?;
        let density = chance.derivative();

        // A private value is its own margin. A common one is a sum over the powers of the bidder's own signal.
        let mut margin = Quotient::from(Rational::ZERO);
        let mut surplus = Polynomial::ZERO;
        let mut expected = Polynomial::ZERO;
        if let Some(common) = common {
            for (exponent, factor) in by_own_exponent(common, &value, cdf, control)? {
                let power = value.pow(exponent);
                let accrued = integral_against(&density, &factor);
                expected += &power.scaled(&accrued.at(&Rational::ONE));
                surplus += &(&power * accrued);
                margin += &(Quotient::from(power) * factor);
            }
        } else {
            margin = value.clone().into();
            surplus = &value * &chance;
            expected = value.clone();
        }

        Ok(Polynomials {
            format,
            bidders: auction.bidders().into(),
            is_private: common.is_none(),
            value,
            cdf: cdf.clone(),
            chance,
            accrued: integral_against(&density, &margin),
            margin,
            surplus,
            expected,
        })
    }

    /// The same, if the first-order conditions are sure to give an equilibrium: a higher signal must mean a higher worth,
    /// both against given rivals and on tying with one.
    pub fn proved(
        auction: &Auction,
        common: Option<&CommonValue>,
        control: &Control,
    ) -> Result<Polynomials> {
        let polynomials = Polynomials::new(auction, common, control)?;
        let Some(common) = common else {
            return Ok(polynomials);
        };

        // By the quotient rule, this is positive where the margin falls.
        let over = polynomials.margin.numerator();
        let under = polynomials.margin.denominator();
        let fall = over * under.derivative() - over.derivative() * under;
        let fall = Multivariate::from_polynomial(&fall, 0);
        let ever_falls =
            is_ever_positive(&fall, &|_| (Rational::ZERO, Some(Rational::ONE)), control)?;
        if ever_falls != Some(false) || !common.rises_with_own_signal(control)? {
            return Err(unproved());
        }
        Ok(polynomials)
    }

    /// It is an error if the bids would fall from the reserve, as they may where the others' signals are bad news.
    fn require_rising_start(&self, cutoff: &Real, reserve: &Real, control: &Control) -> Result<()> {
        if self.is_private {
            return Ok(());
        }
        let least = match self.format {
            Format::AllPay => &Rational::ZERO.into(),
            _ => reserve,
        };
        let margin = at(self.margin.clone(), cutoff, control)?;
        if margin.compare(least).is_lt() {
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
        // What entering gains. Where only winners pay for a private value, the chance to win cancels.
        let losers_pay = self.format == Format::AllPay && !reserve.is_zero();
        let gain = if self.is_private && !losers_pay {
            &self.value - Polynomial::from(reserve.clone())
        } else {
            &self.surplus - self.entry_payment(reserve)
        };

        // Everyone enters if it starts out as no loss, and otherwise those from its first root on.
        let gain = without_root_at_zero(&gain);
        if !gain.coefficient(0).is_negative() {
            return Ok(Some(Rational::ZERO.into()));
        }
        let roots = roots(&gain, "the equation for the least value that bids", control)?;
        Ok(roots.into_iter().next())
    }

    /// The same, or the top if nobody takes part.
    fn cutoff_or_top(&self, reserve: &Rational, control: &Control) -> Result<Real> {
        let cutoff = self.cutoff(reserve, control)?;
        Ok(cutoff.unwrap_or(Rational::ONE.into()))
    }

    /// Nothing if nobody bids.
    pub fn closed_forms(
        &self,
        reserve: &Rational,
        control: &Control,
    ) -> Result<Option<ClosedForms>> {
        let Some(position) = self.cutoff(reserve, control)? else {
            return Ok(None);
        };
        self.require_rising_start(&position, &reserve.clone().into(), control)?;

        // What the cutoff pays fixes the payment's constant, and the format says which bid leads to that payment.
        let value = &self.value;
        let constant = at(
            self.entry_payment(reserve) - &self.accrued,
            &position,
            control,
        )?;
        let payment = ClosedForm::shifted(value, &self.accrued, &constant, &Polynomial::one());
        let bid = match self.format {
            Format::FirstPrice => Some(ClosedForm::shifted(
                value,
                &self.accrued,
                &constant,
                &self.chance,
            )),
            Format::AllPay => Some(payment.clone()),
            Format::SecondPrice if self.is_private => None,
            Format::SecondPrice => Some(ClosedForm::new(value, self.margin.clone())),
        };
        Ok(Some(ClosedForms {
            cutoff: at(value.clone(), &position, control)?,
            bid,
            win: ClosedForm::new(value, self.chance.clone()),
            payment,
        }))
    }

    /// The sum over all bidders of the mean of `amount` on the types above each position.
    fn total_above(&self, amount: &Polynomial) -> Polynomial {
        (amount * self.cdf.derivative().scaled(&-&self.bidders)).integral(&Rational::ONE)
    }

    /// The revenue if the type at `cutoff` pays `entry` there.
    fn revenue_from(&self, cutoff: &Real, entry: &Polynomial, control: &Control) -> Result<Real> {
        // Everyone above the cutoff pays the constant. Putting a rational cutoff in at once keeps the degree down.
        let mut constant = entry - &self.accrued;
        if let Some(cutoff) = cutoff.as_rational() {
            constant = constant.at(cutoff).into();
        }
        let entrants = (Polynomial::one() - &self.cdf).scaled(&self.bidders);
        let revenue = self.total_above(&self.accrued) + constant * entrants;
        at(revenue, cutoff, control)
    }

    pub fn revenue(&self, reserve: &Rational, control: &Control) -> Result<Real> {
        let Some(cutoff) = self.cutoff(reserve, control)? else {
            return Ok(Rational::ZERO.into());
        };
        self.revenue_from(&cutoff, &self.entry_payment(reserve), control)
    }

    /// The worth of what is sold, as a share of that with a reserve of zero; nothing if it is beyond algebra.
    pub fn efficiency(&self, reserve: &Rational, control: &Control) -> Result<Option<Real>> {
        let actual = self.cutoff_or_top(reserve, control)?;
        let ideal = self.cutoff_or_top(&Rational::ZERO, control)?;
        if actual.compare(&ideal).is_eq() {
            return Ok(Some(Rational::ONE.into()));
        }
        let Some(ideal) = ideal.as_rational() else {
            return Ok(None);
        };
        let most = self.total_above(&self.surplus).at(ideal);
        self.surplus_as_share(reserve, &most, control)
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
        let cutoff = self.cutoff_or_top(reserve, control)?;
        let share = self.total_above(&self.surplus).scaled(&most.recip());
        at(share, &cutoff, control).map(Some)
    }

    /// The sum of what the good is worth to those who lose, if everyone takes part.
    pub fn worth_to_losers(&self) -> Rational {
        let on_losing = &self.expected - &self.surplus;
        self.total_above(&on_losing).at(&Rational::ZERO)
    }

    /// The reserve that earns most, and what it earns (Riley and Samuelson, "Optimal auctions", 1981).
    pub fn best_reserve(&self, control: &Control) -> Result<(Real, Real)> {
        // At each peak, the cutoff pays all that it wins. The first of the best is kept.
        let mut best: Option<(Real, Real)> = None;
        for cutoff in self.peaks(control)? {
            let revenue = self.revenue_from(&cutoff, &self.surplus, control)?;
            if best
                .as_ref()
                .is_none_or(|(_, most)| most.compare(&revenue).is_lt())
            {
                best = Some((cutoff, revenue));
            }
        }
        let Some((cutoff, revenue)) = best else {
            return Err(Error::Failed("the revenue has no maximum".into()));
        };

        // The reserve leaves that cutoff indifferent.
        let reserve = match self.format {
            Format::AllPay => self.surplus.clone().into(),
            _ if self.is_private => self.value.clone().into(),
            _ => Quotient::new(self.surplus.clone(), self.chance.clone()),
        };
        let reserve = at(reserve, &cutoff, control)?;
        if cutoff.compare(&Rational::ONE.into()).is_lt() {
            self.require_rising_start(&cutoff, &reserve, control)?;
        }
        Ok((reserve, revenue))
    }

    /// The cutoffs at which the revenue stops rising, the two ends included.
    fn peaks(&self, control: &Control) -> Result<Vec<Real>> {
        // A positive multiple of the slope of the revenue in the cutoff.
        let survival = Polynomial::one() - &self.cdf;
        let density = self.cdf.derivative();
        let slope = if self.is_private {
            self.value.derivative() * survival - &self.value * density
        } else {
            (&self.surplus - &self.accrued).derivative() * survival - &self.surplus * density
        };
        let slope = without_root_at_zero(&slope);

        // It keeps its sign between its roots.
        let mut turns = vec![Rational::ZERO.into()];
        turns.extend(roots(&slope, "the equation for the best reserve", control)?);
        turns.push(Rational::ONE.into());
        let mut peaks = Vec::new();
        let mut was_rising = true;
        for pair in turns.windows(2) {
            let Some(between) = rational_between(&pair[0], &pair[1]) else {
                continue;
            };
            let is_rising = slope.sign_at(&between).is_gt();
            if was_rising && !is_rising {
                peaks.push(pair[0].clone());
            }
            was_rising = is_rising;
        }
        if was_rising {
            peaks.push(Rational::ONE.into());
        }
        Ok(peaks)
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
    if units > rivals {
        return Ok(Polynomial::one());
    }
    if units == 1 {
        return Ok(cdf.pow(rivals));
    }

    // Integrate the density of the pivotal rival's signal, which is an order statistic.
    let ways: Rational = (0..units)
        .map(|k| Rational::new(rivals - k, k.max(1)))
        .product();
    let density = Polynomial::product_of_powers(&[
        (cdf.clone(), rivals - units),
        (Polynomial::one() - cdf, units - 1),
        (cdf.derivative(), 1),
    ]);
    Ok(density.scaled(&ways).integral(&Rational::ZERO))
}

/// From 0 up. The denominator of `mean` divides the `density` of the chance to win.
fn integral_against(density: &Polynomial, mean: &Quotient) -> Polynomial {
    let (product, _) = (density * mean.numerator()).div_rem(mean.denominator());
    product.integral(&Rational::ZERO)
}

fn without_root_at_zero(polynomial: &Polynomial) -> Polynomial {
    let coefficients = polynomial.coefficients().iter().skip_while(|c| c.is_zero());
    Polynomial::new(coefficients.cloned().collect())
}

fn roots(polynomial: &Polynomial, what: &str, control: &Control) -> Result<Vec<Real>> {
    if polynomial.degree() > MAX_EQUATION_DEGREE {
        return Err(too_high(what, MAX_EQUATION_DEGREE));
    }
    roots_between(polynomial, &Rational::ZERO, &Rational::ONE, control)
}

/// The common value as a polynomial in the bidder's own signal, whose coefficients depend on the pivotal one.
fn by_own_exponent(
    common: &CommonValue,
    value: &Polynomial,
    cdf: &Polynomial,
    control: &Control,
) -> Result<BTreeMap<usize, Quotient>> {
    let Some(terms) = common.terms() else {
        return Err(inexact(
            "the common value is not a polynomial with rational coefficients",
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
