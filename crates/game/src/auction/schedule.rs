//! A bid, a payment or a chance to win, as a function of the bidder's value.

use std::fmt;
use std::sync::Arc;

use super::{ClosedForm, Distribution, Function, short};
use selten_math::polynomial::Polynomial;
use selten_math::{Control, Error, Rational, Real, Result};

#[derive(Clone)]
pub struct Schedule {
    /// Of the bidder's value.
    pub distribution: Distribution,
    /// The least value at which the bidder takes part, if any does.
    pub cutoff: Option<Real>,
    /// What it is below the cutoff.
    pub outside: Rational,
    /// What it is from the cutoff on, in floats. The highest value may bid an infinite amount.
    pub inside: Arc<dyn Fn(f64) -> Result<f64> + Send + Sync>,
    /// An estimate of the largest error of those floats.
    pub error: f64,
    /// The same exactly, if that is known.
    pub closed_form: Option<ClosedForm>,
}

impl Schedule {
    /// Zero below the cutoff.
    pub fn new(
        distribution: &Distribution,
        cutoff: &Option<Real>,
        error: f64,
        inside: impl Fn(f64) -> Result<f64> + Send + Sync + 'static,
    ) -> Schedule {
        Schedule {
            distribution: distribution.clone(),
            cutoff: cutoff.clone(),
            outside: Rational::ZERO,
            inside: Arc::new(inside),
            error,
            closed_form: None,
        }
    }

    /// The bid that is the value itself.
    pub fn truthful(distribution: &Distribution) -> Schedule {
        let everyone = Some(distribution.low().clone().into());
        let value = Polynomial::variable();
        Schedule {
            closed_form: Some(ClosedForm::new(&value, value.clone())),
            ..Schedule::new(distribution, &everyone, 0.0, Ok)
        }
    }

    /// The same function, now known exactly.
    pub fn with_closed_form(&self, cutoff: &Real, form: ClosedForm) -> Schedule {
        Schedule {
            cutoff: Some(cutoff.clone()),
            closed_form: Some(form),
            ..self.clone()
        }
    }

    pub fn is_exact(&self) -> bool {
        match &self.cutoff {
            Some(cutoff) => cutoff.is_exact() && self.closed_form.is_some(),
            None => true,
        }
    }

    /// Whether some values stay out.
    pub fn excludes_values(&self) -> bool {
        let low = Real::from(self.distribution.low().clone());
        self.cutoff
            .as_ref()
            .is_none_or(|cutoff| cutoff.compare(&low).is_gt())
    }

    pub fn at_f64(&self, value: f64) -> Result<f64> {
        match &self.cutoff {
            Some(cutoff) if value >= cutoff.to_f64() => (self.inside)(value),
            _ => Ok(self.outside.to_f64()),
        }
    }

    /// In floats alone.
    pub fn to_function(&self) -> Function {
        let cutoff = self.cutoff.as_ref().map(|cutoff| cutoff.to_f64().into());
        let schedule = Schedule {
            cutoff,
            closed_form: None,
            ..self.clone()
        };
        Function::new(move |value| schedule.at_f64(value[0]))
    }

    /// Exact if the schedule is and the value is rational. It is an error if no bidder can have this value.
    pub fn at(&self, value: &Real, control: &Control) -> Result<Real> {
        if !self.distribution.contains(value) {
            let shown = match value.as_rational() {
                Some(exact) => exact.to_string(),
                None => short(value.to_f64()),
            };
            let distribution = &self.distribution;
            return Err(Error::Invalid(format!(
                "no bidder has the value {shown}: values follow {distribution}"
            )));
        }
        if !self.includes(value) {
            return Ok(self.outside.clone().into());
        }
        if let (Some(form), Real::Rational(value)) = (&self.closed_form, value)
            && let Some(found) = form.at(value, control)?.filter(Real::is_exact)
        {
            return Ok(found);
        }
        let found = (self.inside)(value.to_f64())?;
        if found.is_infinite() {
            let top = short(value.to_f64());
            return Err(Error::Invalid(format!(
                "bids rise without bound as the value nears {top}"
            )));
        }
        Ok(found.into())
    }

    /// Whether a bidder with this value takes part.
    pub fn includes(&self, value: &Real) -> bool {
        self.cutoff
            .as_ref()
            .is_some_and(|cutoff| value.compare(cutoff).is_ge())
    }

    /// The formula in `v` from the cutoff on, such as `2v/3`, if there is one.
    pub fn formula(&self) -> Option<String> {
        let form = self.closed_form.as_ref()?;
        self.cutoff.is_some().then(|| form.text())
    }

    /// The same, if it has few enough terms and digits to be read.
    pub fn short_formula(&self) -> Option<String> {
        if self.closed_form.as_ref()?.is_short() {
            self.formula()
        } else {
            None
        }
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
