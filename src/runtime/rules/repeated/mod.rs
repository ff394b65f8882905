//! Repeated games and their strategies as values, and a strategy tied to one player's seat in a stage game.
//!
//! Nothing here solves a game.

mod built_in;
mod seat;

pub use built_in::{BuiltIn, Tabled};
pub use seat::{Lines, Seat};

use crate::runtime::eval::{Derived, Game, Kind};
use selten_game::repeated::{Horizon, Repeated};

/// The value of `repeated(…)`.
pub struct Repetition {
    pub base: Game,
    pub rules: Repeated,
}

impl Derived for Repetition {
    fn kind(&self) -> Kind {
        Kind::Repeated
    }

    fn base(&self) -> &Game {
        &self.base
    }
}

/// The same for a stage game with continuous actions. Only a profile of automata makes a table of it.
pub struct ContinuousRepetition {
    pub base: Game,
    pub horizon: Horizon,
}

impl Derived for ContinuousRepetition {
    fn kind(&self) -> Kind {
        Kind::RepeatedContinuous
    }

    fn base(&self) -> &Game {
        &self.base
    }
}

/// That of a repeated game of either kind.
pub fn horizon(game: &Game) -> Option<&Horizon> {
    let of_table = game.derived::<Repetition>().map(|own| &own.rules.horizon);
    of_table.or(game
        .derived::<ContinuousRepetition>()
        .map(|own| &own.horizon))
}
