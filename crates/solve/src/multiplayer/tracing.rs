//! The logit equilibrium at one λ that is reached from a given profile, by the tracing procedure (Harsanyi, 1975).
//!
//! At first each player expects the others to play that profile. The weight then shifts, little by little, to what they
//! really play. A logit equilibrium leads to itself, whether it is stable or not.

use super::branch::{Branch, unless_lost};
use super::logit::{Logit, Values, require_few_actions};
use selten_math::{Control, Result};
use selten_verify::Checked;
use selten_verify::logit::{Checker, Equilibrium};

/// No move of the profile counts as less likely than this, so that every information set has beliefs.
const TREMBLE: f64 = 1e-30;

/// What each action is worth beyond what was expected of it at first.
struct Surprises<'a> {
    values: &'a dyn Values,
    expected: Vec<f64>,
}

impl Values for Surprises<'_> {
    fn sizes(&self) -> &[usize] {
        self.values.sizes()
    }

    fn evaluate(&self, logs: &[f64], negligible: f64, values: &mut [f64], jacobian: &mut [f64]) {
        self.values.evaluate(logs, negligible, values, jacobian);

        // A block's values may be counted from any level, and only their differences are used.
        for (value, expected) in values.iter_mut().zip(&self.expected) {
            *value -= expected;
        }
    }
}

/// Nothing if floats give out on the way.
pub fn reached_from(
    values: &dyn Values,
    checker: &mut Checker,
    start: &[f64],
    lambda: f64,
    control: &Control,
) -> Result<Option<Checked<Equilibrium>>> {
    require_few_actions(start.len())?;
    let logs = Vec::from_iter(start.iter().map(|own| own.max(TREMBLE).ln()));
    let mut expected = vec![0.0; logs.len()];
    values.evaluate(
        &logs,
        f64::MIN,
        &mut expected,
        &mut vec![0.0; logs.len().pow(2)],
    );

    // The branch's own parameter runs up to λ, and is λ times the weight of real play.
    let scores = Vec::from_iter(expected.iter().map(|value| lambda * value));
    let surprises = Surprises { values, expected };
    let mut logit = Logit::new(&surprises)?;
    let first = logit.start_from(&scores);
    let Some(mut branch) = unless_lost(Branch::new(&logit, first, control))? else {
        return Ok(None);
    };
    let mut landed = (lambda == 0.0).then(|| branch.probabilities());
    while landed.is_none() {
        let Some(step) = unless_lost(branch.advance(lambda, control))? else {
            return Ok(None);
        };
        landed = step;
    }

    match checker.logit_point(landed.unwrap_or_default(), lambda, control)? {
        Some(point) => checker.logit_equilibrium(&point, control),
        None => Ok(None),
    }
}
