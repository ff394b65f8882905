//! The queries on games with states and continuous moves.
//!
//! Nothing here searches.

mod equilibria;
mod pages;
mod policy;
mod profiles;
mod show;
mod strategies;
mod verify;

use std::sync::Arc;

use crate::diagnostic::SourceResult;
use crate::query::common::needs::ONE_PLAYER;
use crate::runtime::call::Call;
use crate::runtime::catalogue::Condition::{Asks, Needs};
use crate::runtime::catalogue::{Area, Case};
use crate::runtime::eval::Kind;
use crate::runtime::rules::states::continuous::{View, view};
use crate::runtime::value::Value;
use selten_game::continuous_states::ContinuousStates;

const STATES: &[Kind] = &[Kind::ContinuousStates];

pub static AREA: Area = Area {
    cases: &[
        Case::new("mpe", STATES, equilibria::run).honouring(&["one", "pure"]),
        Case::new("policy", STATES, policy::run).provided(&[Needs(&ONE_PLAYER)]),
        Case::new("expected", STATES, verify::expected).honouring(&["profile"]),
        Case::new("verify", STATES, verify::verify)
            .honouring(&["nash", "equilibria", "profile"])
            .provided(&[Asks(&["nash", "equilibria"])]),
        Case::new("verify", STATES, verify::verify)
            .honouring(&["mpe", "spe", "profile", "epsilon"])
            .provided(&[Asks(&["mpe", "spe"])]),
        Case::new("show", STATES, show::show),
        Case::new("info", STATES, show::info),
    ],
    ..Area::EMPTY
};

fn view_of(call: &Call) -> SourceResult<Arc<View>> {
    view(&call.cx, call.game()?)
}

/// One value, or with a horizon a list of them by round.
fn by_round(
    game: &ContinuousStates,
    state: usize,
    value: impl Fn(usize) -> SourceResult<Value>,
) -> SourceResult<Value> {
    let Some(rounds) = game.horizon else {
        return value(state);
    };
    let values = (0..rounds).map(|round| value(game.position(state, round)));
    Ok(Value::list(values.collect::<SourceResult<Vec<_>>>()?))
}

/// `Worn`, or `Worn, round 3`.
fn position_text(game: &ContinuousStates, position: usize) -> String {
    let name = &game.state(position).name;
    match game.horizon {
        Some(_) => format!("{name}, round {}", game.round(position) + 1),
        None => name.to_string(),
    }
}
