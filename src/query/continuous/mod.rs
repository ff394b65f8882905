//! The queries on games with continuous actions or types.
//!
//! Nothing here searches.

mod automata;
mod beliefs;
mod commitment;
mod curves;
pub mod equilibria;
mod figures;
pub mod formulas;
pub mod members;
pub mod needs;
pub mod plays;
pub mod profiles;
mod repeated;
pub mod replies;
pub mod responses;
mod show;
pub mod signalling;
pub mod states;
mod varied;
mod welfare;
mod working;

use std::sync::Arc;

use self::needs::{FINITE_TYPES, NO_CONTINUOUS_SIGNALS, NO_SIGNALS, NO_THREATS, SIMULTANEOUS};
use super::common::needs::TWO_PLAYERS;
use super::parametric::{FIELDS, OPTIONS, VARIES};
use super::repeated::NO_LAST_ROUND;
use super::table::{ONE_OBJECTIVE, objective, selection};
use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::runtime::call::Call;
use crate::runtime::catalogue::Condition::{Asks, Needs, WordsNeed};
use crate::runtime::catalogue::{Area, Builtin, Case, Condition, Field, Parameter, Shape};
use crate::runtime::eval::Kind;
use crate::runtime::rules::continuous::{Interval, USE_A_GRID, View, view};
use crate::runtime::value::{Infinity, Value};
use selten_game::continuous::Continuous;
use selten_math::Error;

const CONTINUOUS: &[Kind] = &[Kind::Continuous];
const REPEATED: &[Kind] = &[Kind::RepeatedContinuous];
const WORDS: &[&str] = &["one", "pure", "symmetric", "outcomes"];

const OF_ACTIONS: Condition = Needs(&FINITE_TYPES);
const WITHOUT_BELIEFS: Condition = Needs(&NO_CONTINUOUS_SIGNALS);

const fn varying(query: &'static str, conditions: &'static [Condition]) -> Case {
    Case::new(query, CONTINUOUS, varied::run)
        .honouring(&["pure"])
        .options(OPTIONS)
        .fields(FIELDS)
        .provided(conditions)
}

pub static AREA: Area = Area {
    cases: &[
        varying("equilibria", &[VARIES, OF_ACTIONS, Needs(&SIMULTANEOUS)]),
        varying("spe", &[VARIES, OF_ACTIONS, WITHOUT_BELIEFS]),
        varying("bne", &[VARIES, OF_ACTIONS, Needs(&SIMULTANEOUS)]),
        Case::new("equilibria", CONTINUOUS, equilibria::run)
            .honouring(WORDS)
            .provided(&[OF_ACTIONS, WITHOUT_BELIEFS, Needs(&NO_THREATS)]),
        Case::new("spe", CONTINUOUS, equilibria::run)
            .honouring(WORDS)
            .provided(&[OF_ACTIONS, WITHOUT_BELIEFS]),
        Case::new("bne", CONTINUOUS, equilibria::run)
            .honouring(WORDS)
            .provided(&[OF_ACTIONS, Needs(&SIMULTANEOUS)]),
        Case::new("pbe", CONTINUOUS, equilibria::run)
            .honouring(WORDS)
            .provided(&[OF_ACTIONS, Needs(&NO_SIGNALS)]),
        Case::new("equilibria", CONTINUOUS, welfare::select)
            .honouring(WORDS)
            .options(objective::OPTIONS)
            .fields(selection::FIELDS)
            .provided(&[
                Asks(&["maximize", "minimize"]),
                ONE_OBJECTIVE,
                OF_ACTIONS,
                Needs(&SIMULTANEOUS),
            ]),
        Case::new("anarchy", CONTINUOUS, welfare::anarchy)
            .honouring(&["pure"])
            .provided(&[OF_ACTIONS, Needs(&SIMULTANEOUS)]),
        Case::new("commit", CONTINUOUS, commitment::commit)
            .honouring(&["player"])
            .fields(&[Field::new(
                "optimal",
                Shape::Truth,
                "with continuous actions: true only if no pure commitment is better",
            )])
            .provided(&[
                OF_ACTIONS,
                Needs(&TWO_PLAYERS),
                Needs(&SIMULTANEOUS),
                Needs(&commitment::CONTINUOUS_LEADER),
            ]),
        Case::new("best_response", CONTINUOUS, responses::best_response)
            .honouring(&["player", "profile"])
            .provided(&[OF_ACTIONS, WITHOUT_BELIEFS]),
        Case::new("expected", CONTINUOUS, responses::expected)
            .honouring(&["profile"])
            .provided(&[OF_ACTIONS, WITHOUT_BELIEFS]),
        Case::new("verify", CONTINUOUS, responses::verify)
            .honouring(&[
                "nash",
                "equilibria",
                "pure",
                "bne",
                "spe",
                "pbe",
                "beliefs",
                "profile",
                "epsilon",
            ])
            .provided(&[
                OF_ACTIONS,
                WITHOUT_BELIEFS,
                WordsNeed(&["pbe", "beliefs"], &NO_SIGNALS),
            ]),
        Case::new("expected", REPEATED, repeated::expected).honouring(&["profile"]),
        Case::new("verify", REPEATED, repeated::verify).honouring(&[
            "nash",
            "equilibria",
            "spe",
            "profile",
            "epsilon",
        ]),
        Case::new("patience", REPEATED, repeated::patience)
            .honouring(&["profile"])
            .provided(&[Needs(&NO_LAST_ROUND)]),
        Case::new("patience", CONTINUOUS, repeated::patience)
            .honouring(&["profile"])
            .provided(&[OF_ACTIONS, WITHOUT_BELIEFS]),
        Case::new("show", CONTINUOUS, show::show),
        Case::new("info", CONTINUOUS, show::info),
    ],
    builtins: &[Builtin {
        name: "interval",
        parameters: &[
            Parameter::new("low", Shape::Number),
            Parameter::new("high", Shape::Any),
        ],
        returns: Shape::Any,
        help: "A continuous action: any number from one end to the other. The top may be `inf`.",
        example: "game Monopoly { players Firm; Firm chooses q in interval(0, 12); payoff Firm = q * (12 - q) }\n(spe).equilibria[1].payoffs[Firm] == 36",
        run: |_, given| interval(&given[0], &given[1]),
    }],
    ..Area::EMPTY
};

fn interval(low: &Value, high: &Value) -> SourceResult<Value> {
    for end in [
        Some(low),
        high.downcast::<Infinity>().is_none().then_some(high),
    ]
    .into_iter()
    .flatten()
    {
        if !end.is_number() {
            return Err(end.unexpected("a number"));
        }
    }

    // An end that is a formula in earlier moves cannot be compared yet.
    if let Ok(from) = low.real()
        && let Ok(to) = high.real()
        && from.compare(&to).is_gt()
    {
        bail!("this interval is empty: {low} is above {high}");
    }
    Ok(Value::object(Interval(low.clone(), high.clone())))
}

fn with_actions(call: &Call) -> SourceResult<Arc<View>> {
    view(&call.cx, call.game()?)
}

/// A solver's complaint about the payoffs points at them.
fn blame(view: &View, error: Error) -> Diagnostic {
    match error {
        Error::Invalid(_) => Diagnostic::from(error).at(view.paid_at).help(USE_A_GRID),
        other => other.into(),
    }
}

/// The name of each variable, from the parameter on.
fn names<'a>(game: &'a Continuous, parameter: &'a str) -> Vec<&'a str> {
    std::iter::once(parameter)
        .chain(game.decisions.iter().map(|decision| decision.name.as_str()))
        .collect()
}
