//! A bid, a payment or a chance to win, as a function of the bidder's value.

use std::fmt;
use std::sync::Arc;

use selten_game::auction::{Distribution, Function, short};
use selten_math::algebraic::value_at;
use selten_math::polynomial::{Formula, Polynomial, Quotient};
use selten_math::{Control, Error, Rational, Real, Result};

/// A formula of higher degree is printed in the position along the support, where it has fewer terms.
const MAX_EXPANDED_DEGREE: usize = 6;
const MAX_READABLE_BITS: usize = 400;

/// `main(t) + multiple(t) · constant`, where t is the position along the support.
#[derive(Clone, Debug)]
pub(super) struct ClosedForm {
    /// The value at each position.
    pub value: Polynomial,
    pub main: Quotient,
    /// The multiple and the constant, if that is irrational.
    pub irrational: Option<(Quotient, Real)>,
}

#[derive(Clone)]
pub struct Schedule {
    pub(super) distribution: Distribution,
    /// The least value at which the bidder takes part, if any does.
    pub cutoff: Option<Real>,
    /// What it is below the cutoff.
    pub outside: Rational,
    /// An estimate of the largest error of the function in floats.
    pub error: f64,
    pub(super) inside: Arc<dyn Fn(f64) -> Result<f64> + Send + Sync>,
    pub(super) closed_form: Option<ClosedForm>,
}

impl Schedule {
    /// Zero below the cutoff.
    pub(super) fn new(
        distribution: &Distribution,
        cutoff: &Option<Real>,
        error: f64,
        inside: impl Fn(f64) -> Result<f64> + Send + Sync + 'static,
    ) -> Schedule {
        let distribution = distribution.clone();
        let cutoff = cutoff.clone();
        Schedule {
            distribution,
            cutoff,
            outside: Rational::ZERO,
            error,
            inside: Arc::new(inside),
            closed_form: None,
        }
    }

    pub fn distribution(&self) -> &Distribution {
        &self.distribution
    }

    pub fn is_exact(&self) -> bool {
        self.cutoff
            .as_ref()
            .is_none_or(|cutoff| cutoff.is_exact() && self.closed_form.is_some())
    }

    pub fn at_f64(&self, value: f64) -> Result<f64> {
        match &self.cutoff {
            Some(cutoff) if value >= cutoff.to_f64() => (self.inside)(value),
            _ => Ok(self.outside.to_f64()),
        }
    }

    pub fn to_function(&self) -> Function {
        let cutoff = self
            .cutoff
            .as_ref()
            .map(|cutoff| Real::from(cutoff.to_f64()));
        let schedule = Schedule {
            cutoff,
            closed_form: None,
            ..self.clone()
        };
        Function::new(move |value| schedule.at_f64(value[0]))
    }

    /// Exact if the schedule is and the value is rational. It is an error if no bidder can have this value.
    pub fn at(&self, value: &Real, control: &Control) -> Result<Real> {
        let compare = |end: &Rational| value.compare(&end.clone().into());
        if compare(self.distribution.low()).is_lt()
            || self
                .distribution
                .high()
                .is_some_and(|end| compare(end).is_gt())
        {
            let shown = value
                .as_rational()
                .map_or_else(|| short(value.to_f64()), Rational::to_string);
            return Err(Error::Invalid(format!(
                "no bidder has the value {shown}: values follow {}",
                self.distribution
            )));
        }
        if self
            .cutoff
            .as_ref()
            .is_none_or(|cutoff| value.compare(cutoff).is_lt())
        {
            return Ok(self.outside.clone().into());
        }
        match (&self.closed_form, value) {
            (Some(form), Real::Rational(value)) => form.at(value, control),
            _ => Ok((self.inside)(value.to_f64())?.into()),
        }
    }

    /// The formula, if it has few enough terms and digits to be read.
    pub fn short_formula(&self) -> Option<String> {
        let main = &self.closed_form.as_ref()?.main;
        let terms = [main.numerator(), main.denominator()]
            .into_iter()
            .flat_map(Polynomial::coefficients)
            .filter(|c| !c.is_zero());
        (terms.map(|c| 8 + c.bits()).sum::<usize>() <= MAX_READABLE_BITS)
            .then(|| self.formula())
            .flatten()
    }

    /// The formula in `v` from the cutoff on, such as `2v/3`, if there is one.
    pub fn formula(&self) -> Option<String> {
        let form = self
            .closed_form
            .as_ref()
            .filter(|_| self.cutoff.is_some())?;
        let position = Polynomial::new(vec![-form.value.coefficient(0), Rational::ONE])
            .scaled(&form.value.leading().recip());
        let degree = |q: &Quotient| q.numerator().degree().max(q.denominator().degree());
        let expands = degree(&form.main) <= MAX_EXPANDED_DEGREE;
        let written = |q: &Quotient| match expands {
            true => Quotient::from_coprime(
                q.numerator().compose(&position),
                q.denominator().compose(&position),
            ),
            false => q.clone(),
        };
        let mut formula = Formula::from_quotient(&written(&form.main), 0);
        let mut notes = Vec::new();
        if !expands && position != Polynomial::variable() {
            notes.push(format!("t = {}", position.text("v")));
        }
        let variable = if notes.is_empty() { "v" } else { "t" };
        if let Some((multiple, Real::Algebraic(constant))) = &form.irrational {
            formula += &(Formula::from_quotient(&written(multiple), 0) * Formula::variable(1));
            notes.push(format!("k = {constant}"));
        }
        let text = formula.text(&[variable, "k"]);
        Some(if notes.is_empty() {
            text
        } else {
            format!("{text}, where {}", notes.join(" and "))
        })
    }
}

impl ClosedForm {
    pub fn new(value: &Polynomial, main: impl Into<Quotient>) -> ClosedForm {
        ClosedForm {
            value: value.clone(),
            main: main.into(),
            irrational: None,
        }
    }

    /// `(numerator + constant) / denominator`.
    pub fn shifted(
        value: &Polynomial,
        numerator: &Polynomial,
        constant: &Real,
        denominator: &Polynomial,
    ) -> ClosedForm {
        let over = |numerator: Polynomial| Quotient::new(numerator, denominator.clone());
        match constant {
            Real::Rational(constant) => {
                ClosedForm::new(value, over(numerator + Polynomial::from(constant.clone())))
            }
            _ => ClosedForm {
                irrational: Some((over(Polynomial::one()), constant.clone())),
                ..ClosedForm::new(value, over(numerator.clone()))
            },
        }
    }

    pub fn at(&self, value: &Rational, control: &Control) -> Result<Real> {
        let position = (value - self.value.coefficient(0)) / self.value.leading();
        let undefined = || Error::Failed(format!("the formula has no value at {value}"));
        let main = self.main.at(&position).ok_or_else(undefined)?;
        let Some((multiple, constant)) = &self.irrational else {
            return Ok(main.into());
        };
        let line = Polynomial::new(vec![main, multiple.at(&position).ok_or_else(undefined)?]);
        value_at(&line.into(), constant, control)?.ok_or_else(undefined)
    }
}

impl fmt::Debug for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Schedule")
            .field("cutoff", &self.cutoff)
            .field("error", &self.error)
            .finish_non_exhaustive()
    }
}
