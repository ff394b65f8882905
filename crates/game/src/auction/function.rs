//! A function that a user wrote.

use std::fmt;
use std::sync::Arc;

use selten_math::piecewise::Piecewise;
use selten_math::polynomial::{Formula, Polynomial};
use selten_math::{Error, Result};

type Call = dyn Fn(&[f64]) -> Result<f64> + Send + Sync;

/// A formula in the variables 0, 1, … where it is one, and otherwise a rule that can only be called.
#[derive(Clone)]
pub struct Function {
    formula: Option<Arc<Formula>>,
    pieces: Option<Arc<Piecewise>>,
    call: Arc<Call>,
}

impl Function {
    pub fn new(call: impl Fn(&[f64]) -> Result<f64> + Send + Sync + 'static) -> Function {
        Function {
            formula: None,
            pieces: None,
            call: Arc::new(call),
        }
    }

    pub fn from_formula(formula: Formula) -> Function {
        let formula = Arc::new(formula);
        let shared = formula.clone();
        Function {
            formula: Some(formula),
            pieces: None,
            call: Arc::new(move |point| Ok(shared.at_f64(point))),
        }
    }

    pub fn formula(&self) -> Option<&Formula> {
        self.formula.as_deref()
    }

    /// Notes that it has these formulas, on regions that do not overlap.
    pub fn with_pieces(mut self, pieces: Piecewise) -> Function {
        self.pieces = Some(Arc::new(pieces));
        self
    }

    /// Its formulas, if it has one on each of some regions.
    pub fn pieces(&self) -> Option<Piecewise> {
        let whole = self.formula().cloned().map(Piecewise::from);
        whole.or_else(|| self.pieces.as_deref().cloned())
    }

    /// In its first argument, if it is one.
    pub fn polynomial(&self) -> Option<Polynomial> {
        self.formula()?.as_polynomial(0)
    }

    /// Always finite. `role` names the function if it has no value there.
    pub fn at(&self, point: &[f64], role: &str) -> Result<f64> {
        let reason = match (self.call)(point) {
            Ok(value) if value.is_finite() => return Ok(value),
            Ok(_) => String::new(),
            Err(Error::Invalid(why)) => format!(": {why}"),
            Err(other) => return Err(other),
        };
        let place: Vec<_> = point.iter().take(4).map(|&x| short(x)).collect();
        let place = place.join(", ");
        Err(Error::Invalid(format!(
            "the {role} has no value at {place}{reason}"
        )))
    }
}

/// Six significant digits, for a message.
pub fn short(x: f64) -> String {
    let rounded: f64 = format!("{x:.5e}").parse().unwrap_or(x);
    if x == 0.0 || (1e-4..1e12).contains(&x.abs()) {
        format!("{}", rounded + 0.0)
    } else {
        format!("{rounded:e}")
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Function")
            .field("formula", &self.formula)
            .finish_non_exhaustive()
    }
}
