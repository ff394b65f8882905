//! Built-ins on distributions: lotteries, attitudes to risk, and Bayes' rule.

use std::cmp::Ordering;
use std::slice::from_ref;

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
            run: |cx, given| match given[0].items()? {
                items if items.is_empty() => bail!("a distribution needs at least one outcome"),
                items => collect(
                    cx,
                    items
                        .iter()
                        .map(|item| Ok((item.clone(), Rational::new(1, items.len()).into()))),
                ),
            },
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
            help: "The expected outcome, or the expected value of a function of it.",
            example: "expect({0: 1/2, 100: 1/2}, sqrt) == 5",
            run: |cx, given| expectation(cx, &*read(cx, &given[0])?, given.get(1)),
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
            run: |cx, given| {
                let parts = [
                    (read(cx, &given[1])?, given[0].clone()),
                    (read(cx, &given[2])?, complement(&given[0])?),
                ];
                let weighted = parts.iter().flat_map(|(part, weight)| {
                    part.iter().map(move |(outcome, p)| (outcome, weight, p))
                });
                collect(
                    cx,
                    weighted
                        .map(|(outcome, weight, p)| Ok((outcome.clone(), multiply(weight, p)?))),
                )
            },
        },
        Builtin {
            name: "marginal",
            parameters: &[D, Parameter::new("f", Shape::Function)],
            returns: DISTRIBUTION,
            help: "The distribution of a function of the outcome.",
            example: "marginal(uniform(1..4), x => x % 2) == {1: 1/2, 0: 1/2}",
            run: |cx, given| {
                collect(
                    cx,
                    read(cx, &given[0])?.iter().map(|(outcome, p)| {
                        Ok((cx.call(&given[1], from_ref(outcome))?, p.clone()))
                    }),
                )
            },
        },
        Builtin {
            name: "probability",
            parameters: &[D, TEST],
            returns: Shape::Number,
            help: "The probability that the outcome passes the test.",
            example: "probability(uniform(1..6), x => x > 4) == 1/3",
            run: |cx, given| arithmetic::sum(cx, passing(cx, given)?.iter().map(|(_, p)| p)),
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

fn binomial(cx: &Context, given: &Arguments) -> SourceResult<Value> {
    let tries = given[0].count()?;
    let success = &given[1];
    let failure = complement(&given[1])?;
    // Each probability has about as many digits as there are tries.
    Sequence::require_room(tries.saturating_mul(tries) / 8)?;
    let power = |base, times: usize| arithmetic::apply(Operator::Power, base, &times.into());
    let mut ways = Rational::ONE;
    collect(
        cx,
        (0..=tries).map(|successes| {
            cx.control.check()?;
            let odds = multiply(
                &multiply(
                    &power(success, successes)?,
                    &power(&failure, tries - successes)?,
                )?,
                &(&ways).into(),
            )?;
            ways *= Rational::new(tries - successes, successes + 1);
            Ok((successes.into(), odds))
        }),
    )
}

fn expectation(cx: &Context, lottery: &Map, utility: Option<&Value>) -> SourceResult<Value> {
    let term = |(outcome, p): (&Value, &Value)| {
        cx.paced(multiply(
            p,
            &utility.map_or(Ok(outcome.clone()), |u| cx.call(u, from_ref(outcome)))?,
        )?)
    };
    arithmetic::sum(
        cx,
        &lottery
            .iter()
            .filter(|(_, p)| !is_zero(p))
            .map(term)
            .collect::<SourceResult<Vec<_>>>()?,
    )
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
    let utility = |x: &Value| cx.call(&given[1], from_ref(x));
    let target = expectation(cx, &lottery, Some(&given[1]))?;
    let outcomes: Vec<&Value> = lottery
        .iter()
        .filter(|(_, p)| !is_zero(p))
        .map(|(outcome, _)| outcome)
        .collect();
    let levels = outcomes
        .iter()
        .map(|outcome| utility(outcome))
        .collect::<SourceResult<Vec<_>>>()?;
    let order = Value::order(&levels, |a, b| cx.paced(a)?.compare_as_rounded(b))?;
    let worst = outcomes[order[0]];
    let best = outcomes[order[order.len() - 1]];
    let is_exactly =
        |x: &Value| utility(x).is_ok_and(|reached| reached.equals(&target).unwrap_or(false));
    let mean = expectation(cx, &lottery, None)?;
    if outcomes.len() == 1 || is_exactly(&mean) {
        return Ok(mean);
    }
    let mut below = worst.float()?;
    let mut above = best.float()?;
    while ![below, above].contains(&below.midpoint(above)) {
        let middle = below.midpoint(above);
        *(if utility(&Value::sample(middle))?
            .compare_as_rounded(&target)?
            .is_lt()
        {
            &mut below
        } else {
            &mut above
        }) = middle;
    }
    let range = utility(best)?.float()? - utility(worst)?.float()?;
    if (utility(&Value::sample(above))?.float()? - target.float()?).abs() > 1e-6 * range {
        bail!(
            "no sure amount has the lottery's expected utility, {}: the utility jumps past it",
            target.brief()
        );
    }
    let fraction = num_rational::Ratio::<i32>::approximate_float(above)
        .map(|near| Rational::new(*near.numer(), *near.denom()));
    let candidates = [Value::from(above).rounded().ok(), fraction];
    Ok(candidates
        .into_iter()
        .flatten()
        .map(Value::from)
        .find(is_exactly)
        .unwrap_or(above.into()))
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
    let joint = |(state, p): (&Value, &Value)| {
        let likelihood = match &given[1] {
            Value::Map(map) => access::entry(map, state)?.clone(),
            function => cx.call(function, from_ref(state))?,
        };
        if !matches!(likelihood, Value::Formula(_))
            && likelihood.real().map(|_| is_negative(&likelihood))?
        {
            bail!(
                "the likelihood in {} is {}, which is negative",
                state.brief(),
                likelihood.brief()
            );
        }
        Ok((state.clone(), cx.paced(multiply(p, &likelihood)?)?))
    };
    normalised(
        cx,
        read(cx, &given[0])?
            .iter()
            .map(joint)
            .collect::<SourceResult<_>>()?,
    )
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
