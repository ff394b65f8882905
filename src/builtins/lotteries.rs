//! Built-ins on distributions: lotteries, attitudes to risk, and Bayes' rule.

use std::cmp::Ordering;
use std::slice::from_ref;

use super::integrals;
use crate::bail;
use crate::diagnostic::SourceResult;
use crate::runtime::catalogue::{Area, Arguments, Builtin, Parameter, Shape};
use crate::runtime::eval::arithmetic::{self, divide, is_negative, multiply, subtract};
use crate::runtime::eval::distribution::{collect, read};
use crate::runtime::eval::{Context, access};
use crate::runtime::ir::Operator;
use crate::runtime::value::{Map, Sequence, Value};
use selten_math::Rational;

const D: Parameter = Parameter::new("d", Shape::Distribution);
const U: Parameter = Parameter::new("u", Shape::Function);
const TEST: Parameter = Parameter::new("test", Shape::Function);
const DISTRIBUTION: Shape = Shape::Map(&Shape::Number);

pub static AREA: Area = Area {
    builtins: &[
        Builtin {
            name: "uniform",
            parameters: &[Parameter::new("xs", Shape::List(&Shape::Any))],
            returns: DISTRIBUTION,
            help: "The same probability for each item.",
            example: "uniform({Heads, Tails}) == {Heads: 1/2, Tails: 1/2}",
            run: uniform,
        },
        Builtin {
            name: "binomial",
            parameters: &[
                Parameter::new("n", Shape::Count),
                Parameter::new("p", Shape::Number),
            ],
            returns: DISTRIBUTION,
            help: "The number of successes in n independent tries, each with probability p.",
            example: "binomial(2, 1/2) == {0: 1/4, 1: 1/2, 2: 1/4}",
            run: binomial,
        },
        Builtin {
            name: "expect",
            parameters: &[
                D,
                Parameter {
                    is_optional: true,
                    ..U
                },
            ],
            returns: Shape::Any,
            help: "The expected outcome, or the expected value of a function of it. The distribution may be continuous.",
            example: "expect({0: 1/2, 100: 1/2}, sqrt) == 5",
            run: |cx, given| match given[0].downcast() {
                Some(continuous) => integrals::expectation(cx, continuous, given.get(1)),
                None => expectation(cx, &*read(cx, &given[0])?, given.get(1)),
            },
        },
        Builtin {
            name: "certainty_equivalent",
            parameters: &[D, U],
            returns: Shape::Number,
            help: "The sure amount whose utility is the lottery's expected utility.",
            example: "certainty_equivalent({0: 1/2, 100: 1/2}, sqrt) == 25",
            run: certainty_equivalent,
        },
        Builtin {
            name: "risk",
            parameters: &[D, U],
            returns: Shape::Label,
            help: "Averse, Neutral or Seeking: whether the lottery's mean is preferred to the lottery.",
            example: "risk({0: 1/2, 100: 1/2}, sqrt) == Averse",
            run: risk,
        },
        Builtin {
            name: "mix",
            parameters: &[
                Parameter::new("p", Shape::Number),
                Parameter { name: "a", ..D },
                Parameter { name: "b", ..D },
            ],
            returns: DISTRIBUTION,
            help: "The compound lottery: a with probability p, and otherwise b.",
            example: "mix(1/2, {0: 1/2, 100: 1/2}, 100) == {0: 1/4, 100: 3/4}",
            run: mix,
        },
        Builtin {
            name: "marginal",
            parameters: &[D, Parameter::new("f", Shape::Function)],
            returns: DISTRIBUTION,
            help: "The distribution of a function of the outcome.",
            example: "marginal(uniform(1..4), x => x % 2) == {1: 1/2, 0: 1/2}",
            run: marginal,
        },
        Builtin {
            name: "probability",
            parameters: &[D, TEST],
            returns: Shape::Number,
            help: "The probability that the outcome passes the test. The distribution may be continuous.",
            example: "probability(uniform(1..6), x => x > 4) == 1/3",
            run: |cx, given| match given[0].downcast() {
                Some(continuous) => integrals::probability(cx, continuous, &given[1]),
                None => arithmetic::sum(cx, passing(cx, given)?.iter().map(|(_, p)| p)),
            },
        },
        Builtin {
            name: "condition",
            parameters: &[D, TEST],
            returns: DISTRIBUTION,
            help: "The distribution given that the outcome passes the test.",
            example: "condition(uniform(1..3), x => x > 1) == {2: 1/2, 3: 1/2}",
            run: |cx, given| normalised(cx, passing(cx, given)?),
        },
        Builtin {
            name: "posterior",
            parameters: &[
                Parameter { name: "prior", ..D },
                Parameter::new("likelihood", Shape::Any),
            ],
            returns: DISTRIBUTION,
            help: "Bayes' rule. The likelihood, a function or a map, gives the chance of the evidence in each state.",
            example: "posterior({Ill: 0.01, Well: 0.99}, {Ill: 0.99, Well: 0.05})[Ill] == 1/6",
            run: posterior,
        },
    ],
    labels: &["Averse", "Neutral", "Seeking"],
    ..Area::EMPTY
};

fn is_zero(number: &Value) -> bool {
    number
        .compare(&Rational::ZERO.into())
        .is_ok_and(Ordering::is_eq)
}

/// 1 − p, for a probability p.
fn complement(p: &Value) -> SourceResult<Value> {
    let rest = subtract(&Rational::ONE.into(), p)?;
    if is_negative(p) || is_negative(&rest) {
        bail!(
            "a probability lies between 0 and 1, but this is {}",
            p.brief()
        );
    }
    Ok(rest)
}

fn uniform(cx: &Context, given: &Arguments) -> SourceResult<Value> {
    let items = given[0].items()?;
    if items.is_empty() {
        bail!("a distribution needs at least one outcome");
    }
    let share = Value::from(Rational::new(1, items.len()));
    collect(
        cx,
        items.iter().map(|item| Ok((item.clone(), share.clone()))),
    )
}

fn binomial(cx: &Context, given: &Arguments) -> SourceResult<Value> {
    let tries = given[0].count()?;
    let success = &given[1];
    let failure = complement(&given[1])?;
    // Each probability has about as many digits as there are tries.
    Sequence::require_room(tries.saturating_mul(tries) / 8)?;

    let mut ways = Rational::ONE;
    let weighted = (0..=tries).map(|successes| {
        cx.control.check()?;
        let failures = tries - successes;
        let one_way = multiply(&power(success, successes)?, &power(&failure, failures)?)?;
        let probability = multiply(&one_way, &(&ways).into())?;
        ways *= Rational::new(failures, successes + 1);
        Ok((successes.into(), probability))
    });
    collect(cx, weighted)
}

fn power(base: &Value, exponent: usize) -> SourceResult<Value> {
    arithmetic::apply(Operator::Power, base, &exponent.into())
}

fn mix(cx: &Context, given: &Arguments) -> SourceResult<Value> {
    let first = read(cx, &given[1])?;
    let second = read(cx, &given[2])?;
    let rest = complement(&given[0])?;
    collect(cx, scaled(&first, &given[0]).chain(scaled(&second, &rest)))
}

fn scaled(lottery: &Map, weight: &Value) -> impl Iterator<Item = SourceResult<(Value, Value)>> {
    lottery
        .iter()
        .map(|(outcome, p)| Ok((outcome.clone(), multiply(weight, p)?)))
}

fn marginal(cx: &Context, given: &Arguments) -> SourceResult<Value> {
    let lottery = read(cx, &given[0])?;
    let mapped = lottery.iter().map(|(outcome, p)| {
        let image = cx.call(&given[1], from_ref(outcome))?;
        Ok((image, p.clone()))
    });
    collect(cx, mapped)
}

fn expectation(cx: &Context, lottery: &Map, utility: Option<&Value>) -> SourceResult<Value> {
    let mut terms = Vec::with_capacity(lottery.len());
    for (outcome, p) in lottery.iter() {
        // The utility need not be defined at an outcome that has no chance.
        if is_zero(p) {
            continue;
        }
        let worth = match utility {
            Some(utility) => cx.call(utility, from_ref(outcome))?,
            None => outcome.clone(),
        };
        terms.push(cx.paced(multiply(p, &worth)?)?);
    }
    arithmetic::sum(cx, &terms)
}

fn risk(cx: &Context, given: &Arguments) -> SourceResult<Value> {
    let lottery = read(cx, &given[0])?;
    let sure = cx.call(&given[1], &[expectation(cx, &lottery, None)?])?;
    let risky = expectation(cx, &lottery, Some(&given[1]))?;
    Ok(Value::text(match sure.compare(&risky)? {
        Ordering::Greater => "Averse",
        Ordering::Less => "Seeking",
        Ordering::Equal => "Neutral",
    }))
}

/// Bisects between the outcomes of least and greatest utility. It is exact if a simple fraction has just that utility.
fn certainty_equivalent(cx: &Context, given: &Arguments) -> SourceResult<Value> {
    let lottery = read(cx, &given[0])?;
    let utility = Utility {
        cx,
        function: &given[1],
    };
    let target = expectation(cx, &lottery, Some(utility.function))?;

    let mut outcomes = Vec::new();
    let mut levels = Vec::new();
    for (outcome, p) in lottery.iter() {
        if !is_zero(p) {
            outcomes.push(outcome);
            levels.push(utility.of(outcome)?);
        }
    }
    let order = Value::order(&levels, |a, b| cx.paced(a)?.compare_as_rounded(b))?;
    let worst = order[0];
    let best = order[order.len() - 1];

    // A sure lottery, or a neutral attitude to risk, needs no search.
    let mean = expectation(cx, &lottery, None)?;
    if outcomes.len() == 1 || utility.is_exactly(&mean, &target) {
        return Ok(mean);
    }

    let amount = utility.bisect(outcomes[worst].float()?, outcomes[best].float()?, &target)?;
    let range = levels[best].float()? - levels[worst].float()?;
    let miss = utility.of(&Value::sample(amount))?.float()? - target.float()?;
    if miss.abs() > 1e-6 * range {
        let target = target.brief();
        bail!(
            "no sure amount has the lottery's expected utility, {target}: the utility jumps past it"
        );
    }

    // The float may stand for a short decimal or a simple fraction.
    let decimal = Value::from(amount).rounded().ok();
    let fraction = num_rational::Ratio::<i32>::approximate_float(amount)
        .map(|near| Rational::new(*near.numer(), *near.denom()));
    let mut candidates = decimal.into_iter().chain(fraction).map(Value::from);
    let exact = candidates.find(|candidate| utility.is_exactly(candidate, &target));
    Ok(exact.unwrap_or(amount.into()))
}

struct Utility<'a> {
    cx: &'a Context,
    function: &'a Value,
}

impl Utility<'_> {
    fn of(&self, amount: &Value) -> SourceResult<Value> {
        self.cx.call(self.function, from_ref(amount))
    }

    fn is_exactly(&self, amount: &Value, level: &Value) -> bool {
        let is_equal = self.of(amount).and_then(|reached| reached.equals(level));
        is_equal.unwrap_or(false)
    }

    /// The float at which the utility reaches the level, between one amount that is worse and one that is not.
    fn bisect(&self, mut below: f64, mut above: f64, level: &Value) -> SourceResult<f64> {
        loop {
            let middle = below.midpoint(above);
            if middle == below || middle == above {
                return Ok(above);
            }
            let reached = self.of(&Value::sample(middle))?;
            if reached.compare_as_rounded(level)?.is_lt() {
                below = middle;
            } else {
                above = middle;
            }
        }
    }
}

/// The outcomes of the first argument that pass the second, with their probabilities.
fn passing(cx: &Context, given: &Arguments) -> SourceResult<Vec<(Value, Value)>> {
    let mut kept = Vec::new();
    for (outcome, p) in read(cx, &given[0])?.iter() {
        if cx.call(&given[1], from_ref(outcome))?.truth()? {
            kept.push((outcome.clone(), p.clone()));
        }
    }
    Ok(kept)
}

fn posterior(cx: &Context, given: &Arguments) -> SourceResult<Value> {
    let mut joint = Vec::new();
    for (state, p) in read(cx, &given[0])?.iter() {
        let likelihood = match &given[1] {
            Value::Map(map) => access::entry(map, state)?.clone(),
            function => cx.call(function, from_ref(state))?,
        };
        if !likelihood.is_number() {
            return Err(likelihood.unexpected("a number"));
        }
        if is_negative(&likelihood) {
            bail!(
                "the likelihood in {} is {}, which is negative",
                state.brief(),
                likelihood.brief()
            );
        }
        joint.push((state.clone(), cx.paced(multiply(p, &likelihood)?)?));
    }
    normalised(cx, joint)
}

fn normalised(cx: &Context, weighted: Vec<(Value, Value)>) -> SourceResult<Value> {
    let total = arithmetic::sum(cx, weighted.iter().map(|(_, weight)| weight))?;
    if is_zero(&total) {
        bail!("what this conditions on has probability zero, so Bayes' rule does not apply");
    }
    collect(
        cx,
        weighted
            .into_iter()
            .map(|(outcome, weight)| Ok((outcome, divide(&weight, &total)?))),
    )
}
