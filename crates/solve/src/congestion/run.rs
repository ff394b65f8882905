//! A run of best responses, kept as its moves.

use super::Dynamics;
use crate::learning::{Ending, Length};
use selten_game::congestion::Congestion;
use selten_math::{Control, Error, Rational, Result};

/// The most moves of a run.
const MAX_MOVES: u64 = 10_000_000;

pub struct Run {
    pub start: Vec<usize>,
    /// Who moved, and where to.
    pub moves: Vec<(usize, usize)>,
    pub last: Vec<usize>,
    pub ending: Ending,
}

impl Run {
    /// A move must gain more than `length.until`.
    pub fn new(
        game: &Congestion,
        start: Vec<usize>,
        length: Length,
        control: &Control,
    ) -> Result<Run> {
        let least = length
            .until
            .and_then(Rational::from_f64)
            .unwrap_or_default();
        let mut dynamics = Dynamics::new(game, start.clone());
        let mut moves = Vec::new();
        let ending = loop {
            // A run whose last move reaches an equilibrium has converged, so that is asked first.
            let (player, action) = match dynamics.next_move(&least, control) {
                Ok(Some(next)) => next,
                Ok(None) => break Ending::Converged,
                Err(Error::Stopped) => break Ending::Stopped,
                Err(other) => return Err(other),
            };
            let made = moves.len() as u64;
            if Some(made) == length.rounds {
                break Ending::Finished;
            }
            if made == MAX_MOVES {
                break Ending::Limit;
            }
            dynamics.make(player, action);
            moves.push((player, action));
        };
        Ok(Run {
            start,
            moves,
            last: dynamics.actions().to_vec(),
            ending,
        })
    }

    /// Shows `visit` the start, and the profile after each of the first so many moves with who made it.
    pub fn replay(
        &self,
        game: &Congestion,
        moves: usize,
        visit: &mut dyn FnMut(&Dynamics, Option<usize>) -> Result<()>,
    ) -> Result<()> {
        let mut dynamics = Dynamics::new(game, self.start.clone());
        visit(&dynamics, None)?;
        for &(player, action) in self.moves.iter().take(moves) {
            dynamics.make(player, action);
            visit(&dynamics, Some(player))?;
        }
        Ok(())
    }
}
