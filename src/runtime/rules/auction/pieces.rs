//! A user's function of one number as formulas. It is run on a variable, and each test that it makes cuts the range.

use std::sync::Arc;

use crate::diagnostic::{SourceResult, Status};
use crate::runtime::eval::Context;
use crate::runtime::value::{Obstacle, Signs, Value};
use selten_math::algebraic::Stretch;
use selten_math::polynomial::Formula;

/// The most times that a function is run on a formula.
const MAX_RUNS: usize = 10_000;

/// In order, the stretches on which a function keeps one formula. Nothing if somewhere it has none.
pub fn pieces<T>(
    cx: &Context,
    function: &Value,
    support: &Stretch,
    read: impl Fn(Value) -> SourceResult<Option<T>>,
) -> SourceResult<Option<Vec<(Stretch, T)>>> {
    let signs = Arc::new(Signs::default());
    let outcome = [Value::symbolic(Formula::variable(0), Some(&signs))];
    let mut pieces = Vec::new();
    let mut pending = vec![(support.clone(), Vec::new())];
    for _ in 0..MAX_RUNS {
        cx.control.check()?;
        let Some((stretch, known)) = pending.pop() else {
            return Ok(Some(pieces));
        };
        let test = match signs.assuming(&known, || cx.call(function, &outcome)) {
            (_, Some(Obstacle::Question(test))) => test,
            (Ok(value), None) => {
                let Some(formula) = read(value)? else { break };
                pieces.push((stretch, formula));
                continue;
            }
            (Err(error), _) if !matches!(error.status, Status::Symbolic | Status::Limit) => {
                return Err(error);
            }
            _ => break,
        };

        // Between its roots, the test has one sign.
        let Some(polynomial) = test.as_polynomial(0) else {
            break;
        };
        let parts = stretch.cut_at(&stretch.roots(&polynomial, &cx.control)?);
        for part in parts.into_iter().rev() {
            if let Some(point) = part.inner_point() {
                let answer = (test.clone(), polynomial.sign_at(&point));
                pending.push((part, [&known[..], &[answer]].concat()));
            }
        }
    }
    Ok(None)
}
