//! Families of interchangeable players, and when a game is taken as one, by counts.

use selten_game::Label;

use crate::diagnostic::SourceResult;
use crate::runtime::call::Call;
use crate::runtime::rules::{Event, Interpreter};
use crate::runtime::value::Value;

/// A family with more action profiles than this never has its table built, unless a query needs that.
const SMALL_TABLE: usize = 256;
/// Up to this many, dominance is asked of the table, which has the fuller working.
const QUICK_TABLE: usize = 100_000;

/// Whether the game is three or more interchangeable players.
pub fn is_family(call: &Call) -> SourceResult<bool> {
    Ok(call.game()?.is_interchangeable(&call.cx)? && call.players()?.len() > 2)
}

pub fn is_large(call: &Call) -> SourceResult<bool> {
    has_more_profiles(call, SMALL_TABLE)
}

pub fn is_huge(call: &Call) -> SourceResult<bool> {
    has_more_profiles(call, QUICK_TABLE)
}

fn has_more_profiles(call: &Call, profiles: usize) -> SourceResult<bool> {
    if !is_family(call)? {
        return Ok(false);
    }
    let interpreter = Interpreter::new(&call.cx, call.game()?)?;
    let Event::Moves(moves) = interpreter.advance(&mut interpreter.start())? else {
        return Ok(false);
    };
    Ok(moves[0].count()?.saturating_pow(moves.len() as u32) > profiles)
}

/// A map that gives each player the same value.
pub fn for_each_player(players: &[Label], value: Value) -> Value {
    Value::map(players.iter().map(|player| (player, value.clone())))
}
