//! The rules of an interchangeable family, played once for each tally and not for each profile.
//!
//! Nothing here decides whether a family is interchangeable: the checker does.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Event, Interpreter, Play};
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
    game.view(cx, || {
        let interpreter = Interpreter::new(cx, game)?;
        let mut opening = interpreter.start();
        let Event::Moves(moves) = interpreter.advance(&mut opening)? else {
            bail!("{} does not open with a move", game.name())
        };
        let players = interpreter.players();
        let actions = moves[0].labels()?;
        let span = moves[0].span;
        let others = Counts::tallies_of_others(players.len(), actions.len()).at(span)?;
        let everyone = Tallies::new(players.len(), actions.len(), MAX_MOVES / players.len())
            .ok_or_else(|| {
                let size = format!("{} players with {} actions", players.len(), actions.len());
                Diagnostic::limit(format!(
                    "even by counts, {size} make more than {MAX_MOVES} moves, which is the limit"
                ))
                .at(span)
            })?;
        // What those on each action get in these tallies, and where that is stored.
        let pay = |ranks: std::ops::Range<usize>| -> SourceResult<Vec<(usize, Rational)>> {
            let mut interpreter = Interpreter::new(cx, game)?;
            let mut play = Play::default();
            let mut paid = Vec::new();
            for tally in ranks.map(|rank| everyone.tally(rank)) {
                cx.control.report(
                    "tallies",
                    everyone.rank(&tally) as u64,
                    Some(everyone.count() as u64),
                )?;
                let chosen: Vec<usize> = (0..tally.len())
                    .flat_map(|action| std::iter::repeat_n(action, tally[action]))
                    .collect();
                let firsts: Vec<usize> = (0..chosen.len())
                    .filter(|&own| own == 0 || chosen[own - 1] != chosen[own])
                    .collect();
                interpreter.only_paying = Some(firsts.clone());
                play.clone_from(&opening);
                let ended = interpreter
                    .choose(&mut play, &moves, &chosen)
                    .and_then(|()| interpreter.advance(&mut play));
                let Event::End = ended.map_err(|error| in_tally(error, &tally, &actions))? else {
                    bail!("{} goes on after its family has moved", game.name())
                };
                for (player, action) in firsts.into_iter().map(|player| (player, chosen[player])) {
                    let payoff = game
                        .to_rational(&play.payoffs()[player])
                        .at(interpreter.span())?;
                    paid.push((
                        others.rank_without(&tally, action) * actions.len() + action,
                        payoff,
                    ));
                }
            }
            Ok(paid)
        };
        let mut payoffs = vec![Rational::ZERO; others.count() * actions.len()];
        let step = CHUNK.div_ceil(players.len() + 32);
        let chunks: Vec<_> = (0..everyone.count())
            .step_by(step)
            .map(|first| first..everyone.count().min(first + step))
            .collect();
        // In batches, so that an early error ends the work early and is the same on any number of threads.
        for batch in chunks.chunks(32) {
            for paid in batch.par_iter().cloned().map(pay).collect::<Vec<_>>() {
                paid?
                    .into_iter()
                    .for_each(|(place, payoff)| payoffs[place] = payoff);
            }
        }
        Ok(Counts::new(players.to_vec(), actions, payoffs)?)
    })
}

fn in_tally(error: Diagnostic, tally: &[usize], actions: &[Label]) -> Diagnostic {
    let taken = tally.iter().zip(actions).filter(|own| *own.0 > 0);
    let parts: Vec<String> = taken
        .map(|(count, action)| {
            format!(
                "{count} {} {action}",
                if *count == 1 { "chooses" } else { "choose" }
            )
        })
        .collect();
    if error.status == Status::Stopped {
        error
    } else {
        error.note(format!("the play: {}", parts.join(", ")))
    }
}
