//! Distributions: maps from outcomes to probabilities that add up to 1.

use std::sync::Arc;

use indexmap::IndexMap;

use super::{Context, arithmetic};
use crate::bail;
use crate::diagnostic::SourceResult;
use crate::runtime::value::{Map, Value};
use selten_math::Rational;

/// How far from 1 approximate probabilities may add up.
const SLACK: f64 = 1e-9;

/// The value as a checked distribution. A lone outcome stands for certainty.
pub fn read(cx: &Context, value: &Value) -> SourceResult<Arc<Map>> {
    let map = match value {
        Value::Map(map) => map,
        Value::List(_) => {
            return Err(value
                .unexpected("a distribution")
                .help("`uniform(xs)` gives each item the same probability"));
        }
        Value::Function(_) | Value::Game(_) | Value::Record(_) | Value::Object(_) => {
            return Err(value.unexpected("a distribution over finitely many outcomes"));
        }
        lone => {
            return Ok(Arc::new(Map::new(
                [(lone.clone(), Rational::ONE.into())].into_iter().collect(),
            )));
        }
    };
    for (outcome, probability) in map.iter() {
        match probability {
            Value::Formula(_) => {}
            _ if !probability.is_number() => {
                bail!(
                    "the probability of {} is {}, not a number",
                    outcome.brief(),
                    probability.described()
                )
            }
            _ if arithmetic::is_negative(probability) => {
                bail!(
                    "the probability of {} is {}, which is negative",
                    outcome.brief(),
                    probability.brief()
                )
            }
            _ => {}
        }
    }
    match arithmetic::sum(cx, map.values())? {
        Value::Number(total) if total.is_one() => Ok(map.clone()),
        Value::Approximate(total) if (total.to_f64() - 1.0).abs() <= SLACK => Ok(map.clone()),
        Value::Formula(total) if total.signs.is_some() => {
            bail!("these probabilities do not add up to 1 at every action")
        }
        Value::Formula(_) => {
            bail!("these probabilities do not always add up to 1")
        }
        total => bail!("these probabilities add up to {}, not 1", total.brief()),
    }
}

/// The distribution of these weighted outcomes. One that comes twice adds up.
pub fn collect(
    cx: &Context,
    weighted: impl IntoIterator<Item = SourceResult<(Value, Value)>>,
) -> SourceResult<Value> {
    let mut entries: IndexMap<Value, Value, _> = IndexMap::default();
    for pair in weighted {
        let (outcome, weight) = pair?;
        outcome.require_comparable()?;
        let total = entries.entry(outcome).or_insert(Rational::ZERO.into());
        *total = cx.paced(arithmetic::add(total, &weight)?)?;
    }
    Value::Map(Arc::new(Map::new(entries))).within_limits()
}

/// Checked probabilities as rationals. Any that are not are rounded, and all are scaled to add up to exactly 1.
pub fn rounded<'a>(
    probabilities: impl Iterator<Item = &'a Value> + Clone,
) -> SourceResult<Vec<Rational>> {
    let rationals = probabilities
        .clone()
        .map(Value::rounded)
        .collect::<SourceResult<Vec<_>>>()?;
    if probabilities
        .into_iter()
        .all(|probability| matches!(probability, Value::Number(_)))
    {
        return Ok(rationals);
    }
    let total: Rational = rationals.iter().sum();
    Ok(rationals
        .iter()
        .map(|probability| probability / &total)
        .collect())
}
