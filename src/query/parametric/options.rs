//! What every query with `vary=` takes and gives.

use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::runtime::call::Call;
use crate::runtime::catalogue::{Field, QueryOption, Shape, Takes};
use crate::runtime::value::Value;
use selten_game::Symbol;
use selten_math::Rational;

pub const OPTIONS: &[QueryOption] = &[
    QueryOption::taking(
        "vary",
        Takes::Name,
        "a parameter of the game, for all of whose values it is solved at once",
    ),
    QueryOption::new("from", Shape::Number, "the least value of that parameter"),
    QueryOption::new("to", Shape::Number, "its greatest value"),
];

pub const FIELDS: &[Field] = &[
    Field::new(
        "breakpoints",
        Shape::List(&Shape::Number),
        "with `vary`: the inner values at which the equilibria change their form",
    ),
    Field::new(
        "regimes",
        Shape::List(&Shape::Record(REGIME)),
        "with `vary`: the spans between and at the breakpoints",
    ),
    Field::new(
        "at",
        Shape::Function,
        "with `vary`: the ordinary result at one value",
    ),
];

const REGIME: &[Field] = &[
    Field::new("from", Shape::Number, "its lower end"),
    Field::new("to", Shape::Number, "its upper end"),
    Field::new(
        "includes_from",
        Shape::Truth,
        "whether the lower end belongs to it",
    ),
    Field::new("includes_to", Shape::Truth, "whether the upper end does"),
    Field::new(
        "equilibria",
        Shape::Any,
        "as in an ordinary result, with a function of the parameter for each number that varies",
    ),
    Field::new("count", Shape::Count, "how many those are"),
    Field::new("payoffs", Shape::Any, "their distinct payoff tuples"),
    Field::new("finite", Shape::Truth, "false if there is a continuum"),
    Field::new(
        "components",
        Shape::Count,
        "how many connected pieces the whole set has",
    ),
];

/// What a call asks to vary.
#[derive(Clone)]
pub struct Range {
    pub parameter: Symbol,
    pub from: Rational,
    pub to: Rational,
}

impl Range {
    pub fn read(call: &Call) -> SourceResult<Range> {
        let game = call.game()?;
        let parameter = call.require("vary", Value::symbol)?;
        let known = Vec::from_iter(game.parameters().map(|(name, _)| name.clone()));
        if !known.contains(parameter) {
            let error = Diagnostic::new(format!("{} has no parameter {parameter}", game.name()))
                .at(call.span_of("vary"));
            return Err(match known.is_empty() {
                true => error.help(format!(
                    "give it one, as in `game Name({parameter} = 1) {{ … }}`"
                )),
                false => error.suggest(parameter.as_str(), known),
            });
        }
        let from = call.require("from", Value::rational)?.clone();
        let to = call.require("to", Value::rational)?.clone();
        if from >= to {
            bail!(call.span_of("to") => "`from` must be less than `to`, but they are {from} and {to}");
        }
        Ok(Range {
            parameter: parameter.clone(),
            from,
            to,
        })
    }
}
