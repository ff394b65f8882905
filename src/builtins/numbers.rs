//! Built-ins on numbers.

use crate::bail;
use crate::diagnostic::SourceResult;
use crate::runtime::catalogue::Arguments;
use crate::runtime::catalogue::{Area, Builtin, Parameter, Shape};
use crate::runtime::eval::Context;
use crate::runtime::eval::arithmetic::{self, bounded, finite, floor, sign};
use crate::runtime::ir::Operator;
use crate::runtime::value::Value;
use selten_math::{Integer, Rational};
use std::cmp::Ordering;

const X: &[Parameter] = &[Parameter::new("x", Shape::Number)];

pub static AREA: Area = Area {
    builtins: &[
        Builtin {
            name: "abs",
            parameters: X,
            returns: Shape::Number,
            help: "The size of a number.",
            example: "abs(-2/3) == 2/3",
            run: |_, x| abs(&x[0]),
        },
        Builtin {
            name: "sign",
            parameters: X,
            returns: Shape::Number,
            help: "-1, 0 or 1.",
            example: "sign(-5) == -1",
            run: |_, x| Ok((sign(&x[0])? as i64).into()),
        },
        Builtin {
            name: "floor",
            parameters: X,
            returns: Shape::Number,
            help: "The greatest whole number that is at most x.",
            example: "floor(-7/2) == -4",
            run: |_, x| floor(&x[0]),
        },
        Builtin {
            name: "ceil",
            parameters: X,
            returns: Shape::Number,
            help: "The least whole number that is at least x.",
            example: "ceil(7/2) == 4",
            run: |_, x| arithmetic::negate(&floor(&arithmetic::negate(&x[0])?)?),
        },
        Builtin {
            name: "round",
            parameters: &[X[0], Parameter::optional("places", Shape::Count)],
            returns: Shape::Number,
            help: "The nearest whole number, or the nearest with so many decimal places. Halves go away from 0.",
            example: "round(-5/2) == -3 and round(2/3, 2) == 0.67",
            run: round,
        },
        Builtin {
            name: "sqrt",
            parameters: X,
            returns: Shape::Number,
            help: "The square root: exact if it is rational, and approximate otherwise.",
            example: "sqrt(4/9) == 2/3",
            run: |_, x| sqrt(&x[0]),
        },
        Builtin {
            name: "exp",
            parameters: X,
            returns: Shape::Number,
            help: "e to the power x, approximately.",
            example: "near(exp(1), 2.718281828, 1e-9)",
            run: |_, x| arithmetic::exp(&x[0]),
        },
        Builtin {
            name: "ln",
            parameters: X,
            returns: Shape::Number,
            help: "The natural logarithm, approximately.",
            example: "near(ln(exp(2)), 2, 1e-12)",
            run: |_, x| arithmetic::ln(&x[0]),
        },
        Builtin {
            name: "log2",
            parameters: X,
            returns: Shape::Number,
            help: "The logarithm to base 2, approximately.",
            example: "near(log2(8), 3, 1e-12)",
            run: |_, x| arithmetic::log2(&x[0]),
        },
        Builtin {
            name: "choose",
            parameters: &[
                Parameter::new("n", Shape::Count),
                Parameter::new("k", Shape::Count),
            ],
            returns: Shape::Count,
            help: "The number of ways to pick k of n things.",
            example: "choose(5, 2) == 10",
            run: |cx, given| {
                usize::try_from(given[1].integer()?)
                    .map_or(Ok(0usize.into()), |k| choose(cx, given[0].count()?, k))
            },
        },
        Builtin {
            name: "near",
            parameters: &[
                Parameter::new("a", Shape::Any),
                Parameter::new("b", Shape::Any),
                Parameter::new("tolerance", Shape::Number),
            ],
            returns: Shape::Truth,
            help: "Whether |a − b| ≤ tolerance, number by number through lists, tuples and maps.",
            example: "near((sqrt(2), 1), (1.414, 1), 1e-3)",
            run: |_, given| {
                given[0]
                    .is_near(&given[1], &given[2].real()?)
                    .map(Value::Truth)
            },
        },
    ],
    ..Area::EMPTY
};

fn abs(x: &Value) -> SourceResult<Value> {
    match sign(x) {
        Ok(Ordering::Less) => arithmetic::negate(x),
        Ok(_) => Ok(x.clone()),
        Err(_) if x.float()? < 0.0 => finite(arithmetic::negate(x)?.operand()?.or(x.operand()?)),
        Err(_) => finite(x.operand()?.or(arithmetic::negate(x)?.operand()?)),
    }
}

fn round(_: &Context, given: &Arguments) -> SourceResult<Value> {
    let places = given.get(1).map_or(Ok(0), Value::integer)?;
    let scale = arithmetic::apply(Operator::Power, &10usize.into(), &places.into())?;
    let size = arithmetic::multiply(&abs(&given[0])?, &scale)?;
    let steps = floor(&arithmetic::add(&size, &Rational::new(1, 2).into())?)?;
    let rounded = arithmetic::divide(&steps, &scale)?;
    if arithmetic::is_negative(&given[0]) {
        return arithmetic::negate(&rounded);
    }
    Ok(rounded)
}

fn sqrt(x: &Value) -> SourceResult<Value> {
    if !x.is_number() {
        return Err(x.unexpected("a number"));
    }
    if !matches!(x, Value::Formula(_)) && arithmetic::is_negative(x) {
        bail!("{} is negative, so it has no square root", x.brief());
    }
    arithmetic::apply(Operator::Power, x, &Rational::new(1, 2).into())
}

pub fn choose(cx: &Context, n: usize, k: usize) -> SourceResult<Value> {
    let mut ways = Integer::from(k <= n);
    for taken in 0..k.min(n.saturating_sub(k)) {
        cx.tick()?;
        ways = ways * (n - taken) / (taken + 1);
        if taken.is_multiple_of(64) {
            bounded(ways.clone().into())?;
        }
    }
    bounded(ways.into())
}
