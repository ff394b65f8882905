//! The rules of an interchangeable family, played once for each tally and not for each profile.
//!
//! Nothing here decides whether a family is interchangeable: the checker does.

mod bayesian;
mod outline;
mod plays;

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

pub use self::bayesian::bayesian_view;
pub use self::outline::{Outline, outline};
pub use self::plays::plays;
use super::{Event, Interpreter, Moves, Play};
use crate::bail;
use crate::diagnostic::{At, Diagnostic, SourceResult, Status};
use crate::runtime::eval::{Context, Game};
use selten_game::Label;
use selten_game::counts::{Counts, Tallies};
use selten_math::Rational;

/// The most moves that are made in all: one by each player in each tally.
pub const MAX_MOVES: usize = 500_000_000;
/// About how many moves one thread makes at a time.
const CHUNK: usize = 1 << 16;

/// The game must be interchangeable.
pub fn view(cx: &Context, game: &Game) -> SourceResult<Arc<Counts>> {
    game.view(cx, || unfold(&Interpreter::new(cx, game)?))
}

fn unfold(interpreter: &Interpreter) -> SourceResult<Counts> {
    let round = Round::new(interpreter)?;
    let players = interpreter.players();
    let tallies = round.everyone.count();
    let step = CHUNK.div_ceil(players.len() + 32);
    let firsts: Vec<usize> = (0..tallies).step_by(step).collect();

    // In batches, so that an early error ends the work early and is the same on any number of threads.
    let mut payoffs = vec![Rational::ZERO; round.others.count() * round.actions.len()];
    for batch in firsts.chunks(32) {
        let batch: Vec<_> = batch
            .par_iter()
            .map(|&first| round.pay(first..tallies.min(first + step)))
            .collect();
        for paid in batch {
            for (place, payoff) in paid? {
                payoffs[place] = payoff;
            }
        }
    }
    Ok(Counts::new(players.to_vec(), round.actions, payoffs)?)
}

/// The one simultaneous move of the family.
struct Round<'a> {
    interpreter: &'a Interpreter<'a>,
    opening: Play,
    moves: Moves,
    actions: Vec<Label>,
    everyone: Tallies,
    /// The tallies of all players but one.
    others: Tallies,
}

impl<'a> Round<'a> {
    fn new(interpreter: &'a Interpreter) -> SourceResult<Round<'a>> {
        let mut opening = interpreter.start();
        let Event::Moves(moves) = interpreter.advance(&mut opening)? else {
            bail!("{} does not open with a move", interpreter.game.name())
        };
        let players = interpreter.players().len();
        let actions = moves[0].labels()?;
        let span = moves[0].span;
        let others = Counts::tallies_of_others(players, actions.len()).at(span)?;
        let Some(everyone) = Tallies::new(players, actions.len(), MAX_MOVES / players) else {
            let size = format!("{players} players with {} actions", actions.len());
            let message = format!(
                "even by counts, {size} make more than {MAX_MOVES} moves, which is the limit"
            );
            return Err(Diagnostic::limit(message).at(span));
        };
        Ok(Round {
            interpreter,
            opening,
            moves,
            actions,
            everyone,
            others,
        })
    }

    /// What those on each action get in the tallies of these ranks, and where that is stored.
    fn pay(&self, ranks: Range<usize>) -> SourceResult<Vec<(usize, Rational)>> {
        let Interpreter { cx, game, .. } = *self.interpreter;
        let mut interpreter = Interpreter::new(cx, game)?;
        let mut play = Play::default();
        let mut paid = Vec::new();
        for rank in ranks {
            cx.control
                .report("tallies", rank as u64, Some(self.everyone.count() as u64))?;

            // One profile stands for the tally, and in it the first player on each action for the others there.
            let tally = self.everyone.tally(rank);
            let mut chosen = Vec::with_capacity(self.moves.len());
            let mut firsts = Vec::new();
            for (action, &count) in tally.iter().enumerate() {
                if count > 0 {
                    firsts.push(chosen.len());
                    chosen.resize(chosen.len() + count, action);
                }
            }

            interpreter.only_paying = Some(firsts.clone());
            play.clone_from(&self.opening);
            let made = interpreter.choose(&mut play, &self.moves, &chosen);
            match made.and_then(|()| interpreter.advance(&mut play)) {
                Ok(Event::End) => {}
                Ok(_) => bail!("{} goes on after its family has moved", game.name()),
                Err(error) => return Err(in_tally(error, &tally, &self.actions)),
            }

            for player in firsts {
                let action = chosen[player];
                let place = self.others.rank_without(&tally, action) * self.actions.len() + action;
                let payoff = game
                    .to_rational(&play.payoffs()[player])
                    .at(interpreter.span())?;
                paid.push((place, payoff));
            }
        }
        Ok(paid)
    }
}

fn in_tally(error: Diagnostic, tally: &[usize], actions: &[Label]) -> Diagnostic {
    if error.status == Status::Stopped {
        return error;
    }
    let mut parts = Vec::new();
    for (count, action) in tally.iter().zip(actions) {
        match count {
            0 => {}
            1 => parts.push(format!("1 chooses {action}")),
            _ => parts.push(format!("{count} choose {action}")),
        }
    }
    error.note(format!("the play: {}", parts.join(", ")))
}
