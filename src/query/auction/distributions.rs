//! The built-ins that make continuous distributions.

use crate::diagnostic::SourceResult;
use crate::runtime::catalogue::{Arguments, Builtin, Parameter, Shape};
use crate::runtime::eval::Context;
use crate::runtime::rules::auction::function;
use crate::runtime::value::Value;
use selten_game::auction::Distribution;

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
        run: |_, given| {
            let distribution = Distribution::uniform(&given[0].real()?, &given[1].real()?)?;
            Ok(Value::object(distribution))
        },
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
        run: |_, given| Ok(Value::object(Distribution::exponential(&given[0].real()?)?)),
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
        run: |cx, given| {
            remembered(cx, given, || {
                let cdf = function(cx, &given[0], 1, |value| value)?;
                let low = given[1].real()?;
                let high = given[2].real()?;
                Ok(Distribution::from_cdf(cdf, &low, &high, &cx.control)?)
            })
        },
    },
];

/// A family's distribution is evaluated once for each member, and checking and tabulating it is not cheap, so the last
/// one is kept. The built-ins that come here differ in their numbers of arguments.
fn remembered(
    cx: &Context,
    given: &Arguments,
    make: impl FnOnce() -> SourceResult<Distribution>,
) -> SourceResult<Value> {
    cx.remembering(given.values, || make().map(Value::object))
}
