//! `expect` and `probability` of a continuous distribution.
//!
//! The user's function is run on a formula. Each test that it makes cuts the support, and each piece is then integrated as a
//! whole. A function that takes no formula is tried at floats.

use crate::diagnostic::SourceResult;
use crate::runtime::eval::Context;
use crate::runtime::rules::auction::{function, pieces};
use crate::runtime::value::Value;
use selten_game::auction::Distribution;
use selten_math::algebraic::{Stretch, plus};
use selten_math::polynomial::{Polynomial, Quotient};
use selten_math::{Rational, Real};

/// A test that takes no formula is tried at so many quantiles, and halved between those at which it changes.
const SCAN_STEPS: usize = 4_096;
const HALVINGS: usize = 44;

pub fn expectation(
    cx: &Context,
    distribution: &Distribution,
    utility: Option<&Value>,
) -> SourceResult<Value> {
    let support = distribution.support();
    let Some(utility) = utility else {
        let identity = Quotient::from(Polynomial::variable());
        return Ok(distribution
            .integral(&identity, &support, &cx.control)?
            .into());
    };
    let read = |value: Value| Ok(value.formula().ok().and_then(|own| own.as_quotient(0)));
    if let Some(pieces) = pieces(cx, utility, &support, read)? {
        return total(cx, distribution, pieces);
    }
    let utility = function(cx, utility, 1, |value| value)?;
    let at = |x: f64| utility.at(&[x], "function");
    Ok(distribution
        .integral_in_floats(&at, &support, 0.0, &cx.control)?
        .into())
}

pub fn probability(cx: &Context, distribution: &Distribution, test: &Value) -> SourceResult<Value> {
    let read = |value: Value| Ok(Some(Rational::from(usize::from(value.truth()?)).into()));
    match pieces(cx, test, &distribution.support(), read)? {
        Some(pieces) => total(cx, distribution, pieces),
        None => scanned(cx, distribution, test).map(Value::from),
    }
}

/// Of pieces that are in order.
fn total(
    cx: &Context,
    distribution: &Distribution,
    mut pieces: Vec<(Stretch, Quotient)>,
) -> SourceResult<Value> {
    pieces.dedup_by(|(stretch, formula), (earlier, same)| {
        if formula == same {
            earlier.high = stretch.high.take();
        }
        formula == same
    });
    let mut sum = Real::from(Rational::ZERO);
    for (stretch, formula) in &pieces {
        let term = distribution.integral(formula, stretch, &cx.control)?;
        sum = plus(&sum, &term, &cx.control)?;
    }
    Ok(sum.into())
}

/// The share of the quantiles that pass a test.
fn scanned(cx: &Context, distribution: &Distribution, test: &Value) -> SourceResult<f64> {
    let passes = |chance: f64| {
        cx.tick()?;
        let outcome = distribution.quantile(chance.clamp(1e-15, 1.0 - 1e-15).ln())?;
        cx.call(test, &[Value::sample(outcome)])?.truth()
    };
    let mut share = 0.0;
    let mut passed = passes(0.0)?;
    for step in 0..SCAN_STEPS {
        let [start, end] = [step, step + 1].map(|own| own as f64 / SCAN_STEPS as f64);
        let passes_next = passes(end)?;
        let mut change = [start, end];
        for _ in (0..HALVINGS).filter(|_| passes_next != passed) {
            let middle = change[0].midpoint(change[1]);
            change[usize::from(passes(middle)? != passed)] = middle;
        }
        if passed {
            share += change[1] - start;
        }
        if passes_next {
            share += end - change[1];
        }
        passed = passes_next;
    }
    Ok(share)
}
