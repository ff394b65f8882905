//! The built-ins that make continuous distributions.

use std::sync::Arc;

use crate::diagnostic::SourceResult;
use crate::query::continuous::replies::traced;
use crate::runtime::catalogue::{Arguments, Builtin, Parameter, Shape};
use crate::runtime::eval::Context;
use crate::runtime::rules::auction::function;
use crate::runtime::value::{Signs, Value};
use selten_game::auction::Distribution;
use selten_game::continuous::Law;
use selten_math::piecewise::Piecewise;
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::System;
use selten_verify::continuous::Rule;

const fn number(name: &'static str) -> Parameter {
    Parameter::new(name, Shape::Number)
}

macro_rules! two_bidders {
    ($values:literal, $test:literal) => {
        concat!(
            "game Sale { players Bidder[1..2]; types Bidder[i] ~ ",
            $values,
            "; auction first_price }\n",
            $test
        )
    };
}

pub const BUILTINS: &[Builtin] = &[
    Builtin {
        name: "uniform",
        parameters: &[number("low"), number("high")],
        returns: Shape::Any,
        help: "A continuous type, equally likely to lie anywhere from one number to another.",
        example: two_bidders!("uniform(10, 20)", "(auction bid).bid(14) == 12"),
        run: |_, given| uniform(&given[0], &given[1]),
    },
    Builtin {
        name: "normal",
        parameters: &[number("mean"), number("deviation")],
        returns: Shape::Any,
        help: "A continuous type from the normal distribution with this mean and this standard deviation.",
        example: "expect(normal(1, 2), x => x^2) == 5",
        run: |_, given| normal(&given[0], &given[1]),
    },
    Builtin {
        name: "power",
        parameters: &[number("k")],
        returns: Shape::Any,
        help: "A continuous type from 0 to 1, with the cdf v^k.",
        example: two_bidders!("power(2)", "(auction bid).bid(3/5) == 2/5"),
        run: |cx, given| remembered(cx, given, || Ok(Distribution::power(&given[0].real()?)?)),
    },
    Builtin {
        name: "exponential",
        parameters: &[number("rate")],
        returns: Shape::Any,
        help: "A continuous type from 0 up, with the cdf 1 - exp(-rate * v).",
        example: two_bidders!(
            "exponential(1)",
            "near((auction revenue).revenue, 1/2, 1e-9)"
        ),
        run: |_, given| exponential(&given[0]),
    },
    Builtin {
        name: "beta",
        parameters: &[number("a"), number("b")],
        returns: Shape::Any,
        help: "A continuous type from 0 to 1, with a density in proportion to v^(a - 1) * (1 - v)^(b - 1).",
        example: two_bidders!("beta(2, 2)", "(auction bid).bid(1) == 1/2"),
        run: |cx, given| {
            remembered(cx, given, || {
                Ok(Distribution::beta(&given[0].real()?, &given[1].real()?)?)
            })
        },
    },
    Builtin {
        name: "cdf",
        parameters: &[
            Parameter::new("f", Shape::Function),
            number("low"),
            number("high"),
        ],
        returns: Shape::Any,
        help: "A continuous type with this cdf, which rises from 0 at one number to 1 at another.",
        example: two_bidders!(
            "cdf(v => (v + v^2) / 2, 0, 1)",
            "(auction bid).bid(1) == 7/12"
        ),
        run: |cx, given| remembered(cx, given, || from_cdf(cx, &given[0], &given[1], &given[2])),
    },
];

/// Whether some parameter depends on an earlier move.
fn is_dependent(parameters: &[&Value]) -> bool {
    let mut parameters = parameters.iter();
    parameters.any(|own| matches!(own, Value::Formula(_)))
}

fn uniform(low: &Value, high: &Value) -> SourceResult<Value> {
    if is_dependent(&[low, high]) {
        return Ok(Value::object(Law::Uniform {
            low: low.exact_formula()?,
            high: high.exact_formula()?,
        }));
    }
    let distribution = Distribution::uniform(&low.real()?, &high.real()?)?;
    Ok(Value::object(distribution))
}

fn exponential(rate: &Value) -> SourceResult<Value> {
    if is_dependent(&[rate]) {
        let rate = rate.exact_formula()?;
        return Ok(Value::object(Law::Exponential { rate }));
    }
    Ok(Value::object(Distribution::exponential(&rate.real()?)?))
}

fn normal(mean: &Value, deviation: &Value) -> SourceResult<Value> {
    let variance = || SourceResult::Ok(deviation.exact_formula()?.pow(2)?);
    if !is_dependent(&[mean, deviation]) {
        let variance = variance().ok().and_then(|own| own.as_constant());
        let distribution = Distribution::normal(&mean.real()?, &deviation.real()?, variance)?;
        return Ok(Value::object(distribution));
    }
    if let Ok(deviation) = deviation.real() {
        Distribution::normal(&0.0.into(), &deviation, None)?;
    }
    Ok(Value::object(Law::Normal {
        mean: mean.exact_formula()?,
        variance: variance()?,
    }))
}

fn from_cdf(
    cx: &Context,
    written: &Value,
    low: &Value,
    high: &Value,
) -> SourceResult<Distribution> {
    let mut cdf = function(cx, written, 1, |value| value)?;
    if cdf.formula().is_none()
        && let (Ok(low), Ok(high)) = (low.rational(), high.rational())
    {
        let value = Multivariate::variable(0);
        let support = System {
            positive: vec![
                &value - Multivariate::from(low.clone()),
                Multivariate::from(high.clone()) - value,
            ],
            ..System::default()
        };
        if let Some(pieces) = formulas(cx, written, &support)? {
            cdf = cdf.with_pieces(pieces);
        }
    }
    Ok(Distribution::from_cdf(
        cdf,
        &low.real()?,
        &high.real()?,
        &cx.control,
    )?)
}

/// Those of a user's function of one number, if it has one everywhere on a region.
fn formulas(cx: &Context, function: &Value, region: &System) -> SourceResult<Option<Piecewise>> {
    let signs = Arc::<Signs>::default();
    let argument = [Value::symbolic(Formula::variable(0), Some(&signs))];
    let trace = |known: &[_]| {
        traced(&signs, known, || {
            cx.call(function, &argument)?.exact_formula()
        })
    };
    let mut pieces = Piecewise::default();
    for (part, formula) in Rule::unfold_on(region, &trace, &cx.control)?.leaves() {
        match formula {
            Some(formula) => pieces.push(part, formula.clone()),
            None => return Ok(None),
        }
    }
    Ok(Some(pieces))
}

/// A family's distribution is evaluated once for each member, and checking and tabulating it is not cheap, so the last
/// one is kept. The built-ins that come here differ in their numbers of arguments.
fn remembered(
    cx: &Context,
    given: &Arguments,
    make: impl FnOnce() -> SourceResult<Distribution>,
) -> SourceResult<Value> {
    cx.remembering(given.values, || make().map(Value::object))
}
