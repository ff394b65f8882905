//! What the queries on continuous games need of them.

use crate::diagnostic::SourceResult;
use crate::runtime::call::Call;
use crate::runtime::catalogue::Instead::Asking;
use crate::runtime::catalogue::{Lack, Need};
use crate::runtime::eval::Kind;
use crate::runtime::rules::continuous::{USE_A_GRID, view};

pub const FINITE_TYPES: Need = Need {
    what: "finitely many types",
    lack: |call| {
        let lack = Lack::unless(!has_continuous_types(call)?, call, "has continuous types")?;
        Ok(lack.map(|lack| lack.note("types that are drawn from a grid are finitely many")))
    },
    instead: &[Asking("pbe"), Asking("bne")],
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

/// A player who moves alone has nobody to threaten.
pub const NO_THREATS: Need = Need {
    lack: |call| match view(&call.cx, call.game()?)?.game.has_one_mover() {
        true => Ok(None),
        false => (SIMULTANEOUS.lack)(call),
    },
    ..SIMULTANEOUS
};

pub const NO_SIGNALS: Need = Need {
    what: "whoever replies in a continuous game to know all that the earlier mover knew",
    lack: |call| {
        let has_signals = view(&call.cx, call.game()?)?.game.has_signals();
        let lack = Lack::unless(!has_signals, call, "has a reply by somebody who knows less")?;
        Ok(lack.map(|lack| lack.note(USE_A_GRID)))
    },
    instead: &[],
};

pub const NO_CONTINUOUS_SIGNALS: Need = Need {
    what: "whoever sees a continuous move to know all that its mover knew",
    lack: |call| {
        let game = call.game()?;
        let has_signals = game.kind(&call.cx)? == Kind::Continuous
            && view(&call.cx, game)?.game.has_continuous_signals();
        Lack::unless(!has_signals, call, "has a signal, which takes beliefs")
    },
    instead: &[Asking("pbe")],
};

pub fn has_continuous_types(call: &Call) -> SourceResult<bool> {
    Ok(view(&call.cx, call.game()?)?.game.has_continuous_types())
}
