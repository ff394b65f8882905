//! What the queries on continuous games need of them.

use selten_game::continuous::{Continuous, Decision};

use crate::diagnostic::SourceResult;
use crate::runtime::call::Call;
use crate::runtime::catalogue::Instead::Asking;
use crate::runtime::catalogue::{Lack, Need};
use crate::runtime::rules::continuous::{USE_A_GRID, view};

pub const FINITE_TYPES: Need = Need {
    what: "finitely many types",
    lack: |call| {
        let lack = Lack::unless(!has_continuous_types(call)?, call, "has continuous types")?;
        Ok(lack.map(|lack| lack.note("types that are drawn from a grid are finitely many")))
    },
    instead: &[Asking("bne cutoff")],
};

pub const CONTINUOUS_TYPES: Need = Need {
    what: "continuous types",
    lack: |call| Lack::unless(has_continuous_types(call)?, call, "has none"),
    instead: &[],
};

pub const SIMULTANEOUS: Need = Need {
    what: "continuous moves to be made at once",
    lack: |call| {
        let is_simultaneous = view(&call.cx, call.game()?)?.game.is_simultaneous();
        let lack = Lack::unless(
            is_simultaneous,
            call,
            "has a move that is made after another is seen",
        )?;
        Ok(lack.map(|lack| {
            lack.note("any threat then makes a Nash equilibrium, so they cannot be listed")
        }))
    },
    instead: &[Asking("spe")],
};

/// One continuous move is tried at a time.
pub const ONE_MOVE_IN_A_PLAY: Need = Need {
    what: "each player to move once in a play",
    lack: lack_of_single_moves,
    instead: &[Asking("verify spe")],
};

pub const ONE_MOVE_IN_A_SUBGAME: Need = Need {
    what: "a subgame to start between any two moves of one player",
    lack: lack_of_subgames,
    instead: &[],
};

pub fn has_continuous_types(call: &Call) -> SourceResult<bool> {
    Ok(view(&call.cx, call.game()?)?.game.has_continuous_types())
}

fn lack_of_single_moves(call: &Call) -> SourceResult<Option<Lack>> {
    if call.has("spe") {
        return Ok(None);
    }
    let game = &view(&call.cx, call.game()?)?.game;
    let responder = if call.has("player") {
        Some(call.player()?)
    } else {
        None
    };
    let mut tried = game
        .decisions
        .iter()
        .filter(|own| responder.is_none_or(|player| own.player == player));
    let second = tried.find(|own| earlier_own_moves(game, own).next().is_some());
    Ok(second.map(|own| Lack::new(format!("{} moves more than once", game.players[own.player]))))
}

fn lack_of_subgames(call: &Call) -> SourceResult<Option<Lack>> {
    Ok(second_move_in_a_stage(&view(&call.cx, call.game()?)?.game))
}

pub fn second_move_in_a_stage(game: &Continuous) -> Option<Lack> {
    for (_, stage) in game.subgames() {
        for &decision in &stage.decisions {
            let own = &game.decisions[decision];
            if earlier_own_moves(game, own).any(|earlier| stage.decisions.contains(&earlier)) {
                let who = &game.players[own.player];
                return Some(
                    Lack::new(format!("{who} moves twice before one does")).note(USE_A_GRID),
                );
            }
        }
    }
    None
}

fn earlier_own_moves<'a>(
    game: &'a Continuous,
    own: &'a Decision,
) -> impl Iterator<Item = usize> + 'a {
    own.observed
        .iter()
        .copied()
        .filter(|&heard| game.decisions[heard].player == own.player)
}
