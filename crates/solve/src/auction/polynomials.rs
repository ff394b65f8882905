//! Equal bidders, neutral to risk, with a polynomial cdf: the integrals of `ranked` done in algebra.
//!
//! Every polynomial here is in the position from 0 to 1 along the support.

use super::exact::{ClosedForms, inexact, integral_from};
use selten_game::auction::{
    Auction, ClosedForm, CommonValue, Format, MAX_EQUATION_DEGREE, Schedule, Worth, too_high,
};
use selten_math::algebraic::{rational_between, roots_between, value_at};
use selten_math::polynomial::{Formula, Multivariate, Polynomial, Quotient};
use selten_math::systems::is_ever_positive;
use selten_math::{Control, Error, Rational, Real, Result};

#[derive(Clone, Debug)]
pub(super) struct Polynomials {
    format: Format,
    bidders: Rational,
    units: Rational,
    is_private: bool,
    /// These six are those of [`Worth`].
    value: Polynomial,
    cdf: Polynomial,
    chance: Polynomial,
    margin: Quotient,
    surplus: Polynomial,
    expected: Polynomial,
    /// The integral of the margin against the chance. By the envelope theorem it is the payment, but for a constant.
    accrued: Polynomial,
}

/// The reserve that earns most.
pub(super) struct BestReserve {
    pub reserve: Real,
    pub revenue: Real,
    /// The position of the least type that takes part.
    pub cutoff: Real,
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
        if auction.utility.is_some() && format != Format::SecondPrice {
            return Err(inexact("the bidders are not neutral to risk"));
        }
        let worth = Worth::new(auction, common, control)?;
        Ok(Polynomials {
            format,
            bidders: auction.bidders().into(),
            units: auction.terms.units.into(),
            is_private: common.is_none(),
            accrued: worth.accrued(&worth.margin),
            value: worth.value,
            cdf: worth.cdf,
            chance: worth.chance,
            margin: worth.margin,
            surplus: worth.surplus,
            expected: worth.expected,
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
        let least = match self.format.losers_pay() {
            true => &Rational::ZERO.into(),
            false => reserve,
        };
        let margin = at(self.margin.clone(), cutoff, control)?;
        if margin.compare(least).is_lt() {
            return Err(unproved());
        }
        Ok(())
    }

    /// What the least type that takes part pays, were it at each position.
    fn entry_payment(&self, reserve: &Rational) -> Polynomial {
        if self.format.losers_pay() {
            reserve.clone().into()
        } else {
            self.chance.scaled(reserve)
        }
    }

    /// The position of the least type that takes part.
    fn cutoff(&self, reserve: &Rational, control: &Control) -> Result<Option<Real>> {
        // What entering gains. Where only winners pay for a private value, the chance to win cancels.
        let losers_pay = self.format.losers_pay() && !reserve.is_zero();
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
            Format::Attrition => self.attrition(reserve, &position)?,
            Format::ThirdPrice => Some(ClosedForm::new(value, self.third_price())),
            Format::Optimal => None,
            Format::SecondPrice if self.is_private => None,
            Format::SecondPrice => Some(ClosedForm::new(value, self.margin.clone())),
        };
        Ok(Some(ClosedForms {
            cutoff: at(value.clone(), &position, control)?,
            bid,
            win: ClosedForm::new(value, self.chance.clone()),
            payment: Some(payment),
        }))
    }

    /// The margin, and its slope times H/H', where H is the cdf of the highest among the other losers.
    fn third_price(&self) -> Quotient {
        let other_losers = &self.bidders - &self.units - Rational::ONE;
        let spacing = Quotient::new(
            self.cdf.clone(),
            self.cdf.derivative().scaled(&other_losers),
        );
        &self.margin + self.margin.derivative() * spacing
    }

    /// The bid rises by the payment's rise over the chance to lose. Nothing unless logarithms give that integral.
    fn attrition(&self, reserve: &Rational, start: &Real) -> Result<Option<ClosedForm>> {
        let mut bid = Formula::from(reserve.clone());
        if self.units < self.bidders {
            let (Some(start), true) = (
                start.as_rational(),
                self.chance.degree() <= MAX_EQUATION_DEGREE,
            ) else {
                return Ok(None);
            };
            let rate = Quotient::new(self.accrued.derivative(), Polynomial::one() - &self.chance);
            let rate = Formula::from_quotient(&rate, 0);
            let Some(total) = integral_from(&rate, start, start)? else {
                return Ok(None);
            };
            bid += &total;
        }
        Ok(Some(ClosedForm::of_formula(&self.value, bid)))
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
    pub fn best_reserve(&self, control: &Control) -> Result<BestReserve> {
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

        let reserve = at(self.reserve_by_cutoff(), &cutoff, control)?;
        if cutoff.compare(&Rational::ONE.into()).is_lt() {
            self.require_rising_start(&cutoff, &reserve, control)?;
        }
        Ok(BestReserve {
            reserve,
            revenue,
            cutoff,
        })
    }

    /// The reserve that leaves the type at each position indifferent to taking part.
    fn reserve_by_cutoff(&self) -> Quotient {
        match self.format {
            Format::AllPay | Format::Attrition => self.surplus.clone().into(),
            _ if self.is_private => self.value.clone().into(),
            _ => Quotient::new(self.surplus.clone(), self.chance.clone()),
        }
    }

    /// The floats of a bid with its closed form, and the reserve, both in a constant that is the position of the cutoff.
    pub fn bid_from(
        &self,
        cutoff: &Real,
        floats: &Schedule,
        control: &Control,
    ) -> Result<Option<(Schedule, Formula)>> {
        let formula =
            |own: &Polynomial, variable| Formula::from_quotient(&own.clone().into(), variable);
        let payment = || formula(&self.accrued, 0) + formula(&(&self.surplus - &self.accrued), 1);
        let bid = match self.format {
            _ if self.chance.degree() > MAX_EQUATION_DEGREE => return Ok(None),
            Format::FirstPrice => payment() / formula(&self.chance, 0),
            Format::AllPay => payment(),
            Format::ThirdPrice => Formula::from_quotient(&self.third_price(), 0),
            Format::SecondPrice if !self.is_private => Formula::from_quotient(&self.margin, 0),
            _ => return Ok(None),
        };
        let form = ClosedForm {
            constants: vec![cutoff.clone()],
            ..ClosedForm::of_formula(&self.value, bid)
        };
        let bid = floats.with_closed_form(&at(self.value.clone(), cutoff, control)?, form);
        Ok(Some((
            bid,
            Formula::from_quotient(&self.reserve_by_cutoff(), 1),
        )))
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
