//! What the queries on repeated games need of them.

use super::game::rules;
use crate::diagnostic::SourceResult;
use crate::query::common::needs::{TWO_PLAYERS_WHO_MOVE, lack_of_players, lack_of_symmetry};
use crate::runtime::call::Call;
use crate::runtime::catalogue::Instead::Asking;
use crate::runtime::catalogue::{Conversion, Lack, Need};
use crate::runtime::eval::{Game, Kind};
use crate::runtime::rules::repeated::{Repetition, horizon};
use selten_game::repeated::{Horizon, Repeated};

/// Any game that is not repeated has one.
pub const LAST_ROUND: Need = Need {
    what: "a last round",
    lack: |call| {
        Lack::unless(
            has_last_round(call)? != Some(false),
            call,
            "goes on for ever",
        )
    },
    instead: &[Asking("folk"), Asking("verify spe")],
};

pub const NO_LAST_ROUND: Need = Need {
    what: "play that never ends",
    lack: |call| {
        Lack::unless(
            has_last_round(call)? != Some(true),
            call,
            "has a last round",
        )
    },
    instead: &[Asking("verify spe"), Asking("spe")],
};

pub const REPETITION: Need = Need {
    what: "a repeated game, to know how long its matches are",
    lack: |call| Lack::unless(has_last_round(call)?.is_some(), call, "is one round"),
    instead: &[],
};

pub const TWO_LIKE_SEATS: Need = Need {
    what: "a symmetric game of two players",
    lack: |call| match lack_of_players(call, 2)? {
        None => lack_of_symmetry(call, rules(call)?.stage.is_symmetric()),
        lack => Ok(lack),
    },
    instead: &[],
};

/// All the mixed Nash equilibria are found in sequence form.
pub const TWO_PLAYERS_OR_FEWER_EQUILIBRIA: Need = Need {
    lack: |call| {
        let is_found = call.has("pure") || call.has("one") || call.players()?.len() == 1;
        if is_found {
            Ok(None)
        } else {
            lack_of_players(call, 2)
        }
    },
    ..TWO_PLAYERS_WHO_MOVE
};

pub const TWO_HUNDRED_ROUNDS: Conversion = Conversion {
    text: "repeated({}, rounds = 200)",
    convert: for_a_tournament,
};

fn for_a_tournament(call: &Call) -> SourceResult<Option<Game>> {
    let game = call.game()?;
    if call.query.name != "tournament" || game.kind(&call.cx)? != Kind::Table {
        return Ok(None);
    }
    let horizon = Horizon::Finite {
        rounds: 200,
        discount: 1.into(),
    };
    let rules = Repeated {
        stage: game.table(&call.cx)?,
        horizon,
    };
    Ok(Some(Game::derive(
        game.name(),
        Repetition {
            base: game.clone(),
            rules,
        },
    )))
}

/// Nothing if the game is not repeated.
fn has_last_round(call: &Call) -> SourceResult<Option<bool>> {
    Ok(horizon(call.game()?).map(|horizon| horizon.rounds().is_some()))
}
