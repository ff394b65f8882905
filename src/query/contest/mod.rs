//! The queries on contests in which everybody draws an action from one continuous distribution.
//!
//! Nothing here searches.

mod equilibria;
mod verify;
mod working;

use std::sync::Arc;

use crate::diagnostic::SourceResult;
use crate::query::common::profile::Profile;
use crate::runtime::call::Call;
use crate::runtime::catalogue::Condition::{self, Needs, When};
use crate::runtime::catalogue::{Area, Case};
use crate::runtime::catalogue::{Lack, Need};
use crate::runtime::eval::{Context, Kind};
use crate::runtime::rules::continuous::{USE_A_GRID, view};
use crate::runtime::value::Value;
use selten_game::Label;
use selten_game::auction::Distribution;
use selten_game::contest::Contest;

const CONTINUOUS: &[Kind] = &[Kind::Continuous];

const A_CONTEST: Need = Need {
    what: "a symmetric contest, for a profile of continuous distributions",
    lack: |call| {
        let fact = "does not pay everybody alike by their own action and its rank";
        let lack = Lack::unless(contest(call)?.is_some(), call, fact)?;
        Ok(lack.map(|lack| lack.note(USE_A_GRID)))
    },
    instead: &[],
};

const MIXED: &[Condition] = &[When(has_distribution), Needs(&A_CONTEST)];

pub static AREA: Area = Area {
    cases: &[
        Case::new("equilibria", CONTINUOUS, equilibria::run)
            .honouring(&["symmetric", "one"])
            .provided(&[When(equilibria::is_atomless)])
            .shortcut(),
        Case::new("expected", CONTINUOUS, verify::expected)
            .honouring(&["profile"])
            .provided(MIXED)
            .shortcut(),
        Case::new("verify", CONTINUOUS, verify::verify)
            .honouring(&["nash", "equilibria", "symmetric", "profile", "epsilon"])
            .provided(MIXED)
            .shortcut(),
    ],
    ..Area::EMPTY
};

/// The game as a contest, if it is one.
fn contest(call: &Call) -> SourceResult<Option<Arc<Contest>>> {
    let game = call.game()?;
    let found = game.view(&call.cx, || {
        let continuous = view(&call.cx, game)?;
        Ok(Contest::of(&continuous.game, call.control())?.map(Arc::new))
    })?;
    Ok(Option::clone(&found))
}

/// By player, the continuous distribution that a profile gives them, if it does.
fn distributions(
    cx: &Context,
    players: &[Label],
    profile: &Value,
) -> SourceResult<Vec<Option<Distribution>>> {
    let mut distributions = vec![None; players.len()];
    for (player, strategy) in Profile::strategies(cx, players, profile)? {
        distributions[player] = strategy.downcast().cloned();
    }
    Ok(distributions)
}

/// A profile that cannot be read has none, and is left to the case that says why.
fn has_distribution(call: &Call) -> SourceResult<bool> {
    let Some(profile) = call.option("profile") else {
        return Ok(false);
    };
    let given = distributions(&call.cx, &call.players()?, profile);
    Ok(given.is_ok_and(|given| given.iter().any(Option::is_some)))
}
