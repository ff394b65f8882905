//! Tells from a sample of plays that rules unfold past the limit on nodes, long before unfolding would.
//!
//! The samples are the same on every run. Each test refuses rules that are within the limit with a chance below 10⁻¹².

mod positions;
mod tree;

use rand::RngExt;
use rand_xoshiro::Xoshiro256PlusPlus;

pub(super) use positions::refuse_vast_positions;
pub(super) use tree::refuse_vast_tree;

use super::{Interpreter, Move, Play};
use crate::diagnostic::{SourceResult, Status};
use selten_game::tree::BuildError;

/// Unfolding asks once it has made this many nodes, so that small games pay nothing.
pub(super) const SAMPLED_FROM: usize = 20_000;

fn move_at_random(
    interpreter: &Interpreter,
    play: &mut Play,
    moves: &[Move],
    random: &mut Xoshiro256PlusPlus,
) -> SourceResult<()> {
    let indexes = moves
        .iter()
        .map(|one| Ok(random.random_range(0..one.count()?)))
        .collect::<SourceResult<Vec<_>>>()?;
    interpreter.choose(play, moves, &indexes)
}

fn refuse_if(is_vast: SourceResult<bool>) -> SourceResult<()> {
    match is_vast {
        Ok(true) => Err(BuildError::TooLarge.into()),
        Err(error) if error.status == Status::Stopped => Err(error),
        // Unfolding reports a slip in the rules, with the play that leads to it.
        _ => Ok(()),
    }
}
