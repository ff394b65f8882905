//! Repeated games and their strategies as values, and a strategy tied to one player's seat in a stage game.
//!
//! Nothing here solves a game.

mod built_in;
mod seat;

pub use built_in::{BuiltIn, Tabled};
pub use seat::{Lines, Seat};

use crate::runtime::eval::{Derived, Game, Kind};
use selten_game::repeated::Repeated;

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
