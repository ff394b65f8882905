//! Every play of the rules, depth first and without recursion. An error on the way shows the play that led to it.

use std::fmt::Display;

use smallvec::{SmallVec, smallvec};

use super::{Audience, Event, Interpreter, Move, Moves, Play, Position};
use crate::bail;
use crate::diagnostic::{At, Diagnostic, SourceResult, Status};
use crate::runtime::value::{Map, Value};
use selten_game::Label;
use selten_math::discard;

/// The most moves in one play.
pub const MAX_PLAY_LENGTH: usize = 300_000;
/// The first play that gets this long is followed further on its own, which takes no memory.
const LOOK_AHEAD_FROM: usize = 20_000;

/// Hears of a tree's nodes in depth-first order. Simultaneous moves come as one node under another.
pub trait Visitor {
    /// A node starts. It may ask for its options in another order, as indexes.
    fn enter(&mut self, _one: &Move) -> SourceResult<Option<Vec<usize>>> {
        Ok(None)
    }

    /// Everything under the node has been visited.
    fn leave(&mut self, _one: &Move) -> SourceResult<()> {
        Ok(())
    }

    /// These moves have been made, and can now be seen.
    fn chosen(&mut self, _moves: &[Move], _indexes: &[usize]) -> SourceResult<()> {
        Ok(())
    }

    fn reveal(&mut self, _value: &Value, _audience: &Audience) -> SourceResult<()> {
        Ok(())
    }

    /// Whether what follows is known already, and need not be visited.
    fn knows(&mut self, _position: Position, _play: &mut Play) -> SourceResult<bool> {
        Ok(false)
    }

    /// The play is over, or goes on in another state.
    fn finish(&mut self, play: &Play, next: Option<&Map>) -> SourceResult<()>;
}

/// Moves whose options are being tried, like the wheels of a counter.
struct Fork {
    play: Play,
    moves: Moves,
    /// For each move: how many options have been finished, and which one is being tried.
    tried: SmallVec<[usize; 2]>,
    indexes: SmallVec<[usize; 2]>,
    /// The moves whose options the visitor wants in another order.
    orders: Vec<(usize, Vec<usize>)>,
}

pub fn walk(interpreter: &Interpreter, start: Play, visitor: &mut dyn Visitor) -> SourceResult<()> {
    let mut walk = Walk {
        interpreter,
        visitor,
        forks: Vec::new(),
        spare: Vec::new(),
        length: 0,
        has_looked_ahead: false,
        visited: 0,
    };
    let Err(error) = walk.run(start) else {
        return Ok(());
    };
    let moves = walk
        .forks
        .iter()
        .flat_map(|fork| fork.moves.iter().zip(&fork.indexes));
    let error = in_play(interpreter, error, moves);
    discard(walk.forks);
    Err(error)
}

/// The error, with the play that led to it: each move, and the index of what was chosen there.
pub(super) fn in_play<'a>(
    interpreter: &Interpreter,
    error: Diagnostic,
    moves: impl Iterator<Item = (&'a Move, &'a usize)>,
) -> Diagnostic {
    if error.status == Status::Stopped {
        return error;
    }
    let moves: Vec<_> = moves
        .map(|(one, &index)| (one.player, brief(one.option(index))))
        .collect();
    if moves.is_empty() {
        return error;
    }
    error.note(format!(
        "the play: {}",
        describe_play(interpreter.players(), &moves)
    ))
}

/// Written only when it is shown, since most of a long play is not.
fn brief(value: &Value) -> impl Display {
    std::fmt::from_fn(|out| out.write_str(&value.brief()))
}

/// `Ann chooses Left, chance draws Rain`; a long play is cut in the middle. `None` is chance.
pub fn describe_play<T: Display>(players: &[Label], moves: &[(Option<usize>, T)]) -> String {
    const ENDS: usize = 6;
    match moves.len() {
        0 => "no move has been made".into(),
        length if length <= 2 * ENDS + 1 => describe_moves(players, moves),
        length => {
            let start = describe_moves(players, &moves[..ENDS]);
            let end = describe_moves(players, &moves[length - ENDS..]);
            format!("{start}, … {} more moves …, {end}", length - 2 * ENDS)
        }
    }
}

fn describe_moves<T: Display>(players: &[Label], moves: &[(Option<usize>, T)]) -> String {
    let mut parts = Vec::new();
    for (player, action) in moves {
        parts.push(match player {
            Some(player) => format!("{} chooses {action}", players[*player]),
            None => format!("chance draws {action}"),
        });
    }
    parts.join(", ")
}

struct Walk<'a> {
    interpreter: &'a Interpreter<'a>,
    visitor: &'a mut dyn Visitor,
    forks: Vec<Fork>,
    /// Plays whose allocations can be used again.
    spare: Vec<Play>,
    /// The moves in the current play.
    length: usize,
    has_looked_ahead: bool,
    visited: u64,
}

impl Walk<'_> {
    fn run(&mut self, mut play: Play) -> SourceResult<()> {
        let interpreter = self.interpreter;
        loop {
            self.visited += 1;
            if self.visited.is_multiple_of(256) {
                interpreter.cx.control.report("nodes", self.visited, None)?;
            }

            // Go down to the next moves; or, at the end of a play, back to the last moves with an option left.
            match self.descend(&mut play)? {
                Some(moves) => {
                    let fresh = self.spare.pop().unwrap_or_default();
                    self.open(std::mem::replace(&mut play, fresh), moves)?;
                }
                None if self.backtrack()? => {}
                None => return Ok(()),
            }

            // Make those moves in a copy of the play that came to them.
            let fork = &self.forks[self.forks.len() - 1];
            play.clone_from(&fork.play);
            interpreter.choose(&mut play, &fork.moves, &fork.indexes)?;
            self.visitor.chosen(&fork.moves, &fork.indexes)?;
        }
    }

    /// Goes on to the next moves, if the play has any.
    fn descend(&mut self, play: &mut Play) -> SourceResult<Option<Moves>> {
        let interpreter = self.interpreter;
        for _ in 0..super::MAX_IDLE_STEPS / 10 {
            match interpreter.advance(play)? {
                Event::Moves(moves) => return Ok(Some(moves)),
                Event::Reveal {
                    value,
                    audience,
                    span,
                } => self.visitor.reveal(&value, &audience).at(span)?,
                Event::Position(position) => {
                    let span = play.last_move.unwrap_or(interpreter.span());
                    if self.visitor.knows(position, play).at(span)? {
                        return Ok(None);
                    }
                }
                Event::Transition { next, span } => {
                    self.visitor.finish(play, Some(&next)).at(span)?;
                    return Ok(None);
                }
                Event::End => {
                    self.visitor.finish(play, None).at(interpreter.span())?;
                    return Ok(None);
                }
                Event::Declare(_, span) => {
                    bail!(span => "this step describes the whole game, so no move can lead to it")
                }
            }
        }
        Err(Diagnostic::limit("these rules go on and on without a move")
            .at(interpreter.span())
            .help("does a stage play itself without end?"))
    }

    fn open(&mut self, play: Play, moves: Moves) -> SourceResult<()> {
        self.length += moves.len();
        let mut is_too_long = self.length > MAX_PLAY_LENGTH;
        if self.length > LOOK_AHEAD_FROM && !self.has_looked_ahead {
            self.has_looked_ahead = true;
            is_too_long = is_too_long || self.goes_past_limit(play.clone(), moves.clone())?;
        }
        if is_too_long {
            let message = format!(
                "a play of this game has more than {MAX_PLAY_LENGTH} moves, which is the limit"
            );
            let help = "do the rules ever end? A game without an end is written with `state` or `repeated`";
            return Err(Diagnostic::limit(message).at(moves[0].span).help(help));
        }

        let mut fork = Fork {
            play,
            tried: smallvec![0; moves.len()],
            indexes: smallvec![0; moves.len()],
            moves,
            orders: Vec::new(),
        };
        fork.enter_from(0, self.visitor)?;
        self.forks.push(fork);
        Ok(())
    }

    /// Whether play goes on past the limit if everyone keeps taking the option that led here.
    fn goes_past_limit(&self, mut play: Play, mut moves: Moves) -> SourceResult<bool> {
        let interpreter = self.interpreter;
        let mut length = self.length;
        let last_choice = self.forks.last().map_or(0, |fork| fork.indexes[0]);
        for _ in 0..4 * MAX_PLAY_LENGTH {
            interpreter.cx.tick()?;
            let mut indexes = Vec::with_capacity(moves.len());
            for one in &moves {
                indexes.push(last_choice.min(one.count().unwrap_or(1) - 1));
            }
            let chosen = interpreter.choose(&mut play, &moves, &indexes);
            moves = match chosen.and_then(|()| interpreter.advance(&mut play)) {
                Ok(Event::Moves(moves)) => moves,
                Ok(Event::Reveal { .. } | Event::Position(_)) => Vec::new(),
                // The walk itself reports a slip, when it gets there.
                _ => break,
            };
            length += moves.len();
            if length > MAX_PLAY_LENGTH {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Turns to the next option that has not been tried. False if there is none.
    fn backtrack(&mut self) -> SourceResult<bool> {
        while let Some(fork) = self.forks.last_mut() {
            for wheel in (0..fork.moves.len()).rev() {
                fork.tried[wheel] += 1;
                if fork.tried[wheel] < fork.moves[wheel].count()? {
                    fork.turn(wheel);
                    fork.enter_from(wheel + 1, self.visitor)?;
                    return Ok(true);
                }
                self.visitor
                    .leave(&fork.moves[wheel])
                    .at(fork.moves[wheel].span)?;
            }
            self.length -= fork.moves.len();
            self.spare.extend(self.forks.pop().map(|fork| fork.play));
        }
        Ok(false)
    }
}

impl Fork {
    /// Starts this move and the later ones at their first options.
    fn enter_from(&mut self, first: usize, visitor: &mut dyn Visitor) -> SourceResult<()> {
        self.orders.retain(|(wheel, _)| *wheel < first);
        for wheel in first..self.moves.len() {
            let one = &self.moves[wheel];
            // A continuous move has no options to try.
            one.count()?;
            if let Some(order) = visitor.enter(one).at(one.span)? {
                self.orders.push((wheel, order));
            }
            self.tried[wheel] = 0;
            self.turn(wheel);
        }
        Ok(())
    }

    fn turn(&mut self, wheel: usize) {
        let order = self.orders.iter().find(|(ordered, _)| *ordered == wheel);
        self.indexes[wheel] =
            order.map_or(self.tried[wheel], |(_, order)| order[self.tried[wheel]]);
    }
}
