//! Rules in which everyone moves once and sees nothing, as a table.

use rayon::prelude::*;

use super::walk::in_play;
use super::{Event, Interpreter, Move, Moves, Options, Play};
use crate::diagnostic::{At, SourceResult};
use crate::runtime::ir::Op;
use selten_game::Table;
use selten_game::tree::{Node, Tree};
use selten_math::Rational;

/// How many cells one thread fills at a time.
const CHUNK: usize = 4096;

/// The opening moves, if they are one finite move by every player, and the rules have no other.
fn one_round(interpreter: &Interpreter) -> SourceResult<Option<(Play, Moves)>> {
    let mut play = interpreter.start();
    let Event::Moves(moves) = interpreter.advance(&mut play)? else {
        return Ok(None);
    };
    let is_finite = moves
        .iter()
        .all(|one| matches!(one.options, Options::Actions(_)));
    Ok((is_finite && moves.len() == interpreter.players().len()).then_some((play, moves)))
}

/// Whether rules whose text tells no member of their family apart are one round, in which no move does either.
pub fn is_anonymous_round(interpreter: &Interpreter) -> SourceResult<bool> {
    let mut move_steps = 0;
    for step in &interpreter.rules.steps {
        match step.op {
            Op::Moves(_) => move_steps += 1,
            Op::Types { .. }
            | Op::Reveal { .. }
            | Op::Play { .. }
            | Op::Next { .. }
            | Op::Declare(_) => return Ok(false),
            _ => {}
        }
    }
    if move_steps != 1 {
        return Ok(false);
    }
    let Some((_, moves)) = one_round(interpreter)? else {
        return Ok(false);
    };

    // A sum of lists joins them in the order of the members.
    let is_joined_in_order =
        (0..moves[0].count()?).any(|action| moves[0].option(action).is_joined_by_sum());
    Ok(!(interpreter.rules.traits.sums_moves && is_joined_in_order))
}

/// `None` unless every play ends after one round.
pub fn from_one_round(interpreter: &Interpreter) -> SourceResult<Option<Table>> {
    let Some((opening, moves)) = one_round(interpreter)? else {
        return Ok(None);
    };
    let players = moves.len();
    let span = moves[0].span;
    let round = Round {
        interpreter,
        opening,
        sizes: moves.iter().map(Move::count).collect::<SourceResult<_>>()?,
        moves,
    };

    // The first cell alone mostly shows a game that goes on, before the limit on cells could refuse it.
    let mut first = vec![Rational::ZERO; players];
    if !round.fill(0, first.chunks_mut(1).collect())? {
        return Ok(None);
    }

    // With more than four players a cell counts several times, for the room of its payoffs.
    let cells = Table::count_cells(round.sizes.iter().copied()).at(span)?;
    Table::count_cells([cells, players.div_ceil(4)]).at(span)?;
    let mut payoffs = vec![vec![Rational::ZERO; cells]; players];
    if !round.fill_all(&mut payoffs)? {
        return Ok(None);
    }
    let actions = round
        .moves
        .iter()
        .map(Move::labels)
        .collect::<SourceResult<_>>()?;
    Ok(Some(Table::new(
        interpreter.players().to_vec(),
        actions,
        payoffs,
    )?))
}

struct Round<'a> {
    interpreter: &'a Interpreter<'a>,
    opening: Play,
    moves: Moves,
    sizes: Vec<usize>,
}

impl Round<'_> {
    /// Fills each player's payoffs from cell `first` on. False if some play goes on.
    fn fill(&self, first: usize, mut payoffs: Vec<&mut [Rational]>) -> SourceResult<bool> {
        let interpreter = self.interpreter;
        interpreter.cx.control.report("cells", first as u64, None)?;

        // The actions are the digits of the cell's number, the last player's lowest.
        let mut actions = self.sizes.clone();
        let mut rest = first;
        for (action, size) in actions.iter_mut().zip(&self.sizes).rev() {
            *action = rest % size;
            rest /= size;
        }

        let mut play = Play::default();
        for cell in 0..payoffs[0].len() {
            interpreter.cx.tick()?;
            play.clone_from(&self.opening);
            let chosen = interpreter.choose(&mut play, &self.moves, &actions);
            match chosen.and_then(|()| interpreter.advance(&mut play)) {
                Ok(Event::End) => {}
                Ok(_) => return Ok(false),
                Err(error) => {
                    return Err(in_play(interpreter, error, self.moves.iter().zip(&actions)));
                }
            }
            for (own, amount) in payoffs.iter_mut().zip(play.payoffs()) {
                own[cell] = interpreter
                    .game
                    .to_rational(amount)
                    .at(interpreter.span())?;
            }

            // Count on to the next cell.
            for (action, size) in actions.iter_mut().zip(&self.sizes).rev() {
                *action = (*action + 1) % size;
                if *action != 0 {
                    break;
                }
            }
        }
        Ok(true)
    }

    /// The same for every cell, on all cores.
    fn fill_all(&self, payoffs: &mut [Vec<Rational>]) -> SourceResult<bool> {
        let mut chunks: Vec<Vec<&mut [Rational]>> = Vec::new();
        chunks.resize_with(payoffs[0].len().div_ceil(CHUNK), Vec::new);
        for own in payoffs {
            for (chunk, part) in chunks.iter_mut().zip(own.chunks_mut(CHUNK)) {
                chunk.push(part);
            }
        }
        if chunks.len() == 1 {
            return self.fill(0, chunks.remove(0));
        }

        // The first failure in the order of the cells, so that the number of threads changes nothing.
        chunks
            .into_par_iter()
            .enumerate()
            .map(|(number, chunk)| self.fill(number * CHUNK, chunk))
            .find_first(|filled| !matches!(filled, Ok(true)))
            .unwrap_or(Ok(true))
    }
}

/// The tree as a table, if chance does not move and each player has one information set, which every play meets.
pub fn from_tree(tree: &Tree) -> SourceResult<Option<Table>> {
    let players = tree.players().len();
    if !tree.lotteries().is_empty()
        || (0..players).any(|player| tree.infosets_of(player).len() != 1)
        || !tree.has_perfect_recall()
    {
        return Ok(None);
    }
    let actions: Vec<Vec<_>> = (0..players)
        .flat_map(|player| tree.infosets_of(player))
        .map(|set| tree.actions(set).to_vec())
        .collect();
    let sizes: Vec<usize> = actions.iter().map(Vec::len).collect();
    let leaves = tree.leaves().count();
    if Table::count_cells(sizes.iter().copied()) != Ok(leaves)
        || tree
            .leaves()
            .any(|(leaf, _)| tree.ancestors(leaf).count() != players)
    {
        return Ok(None);
    }
    // Players may move in any order, so a leaf's cell is read from the moves above it.
    let mut payoffs = vec![vec![Rational::ZERO; leaves]; players];
    let mut chosen = vec![0; players];
    for (leaf, paid) in tree.leaves() {
        for (node, action) in tree.ancestors(leaf) {
            if let Node::Decision { player, .. } = tree.node(node) {
                chosen[player] = action;
            }
        }
        let cell = chosen
            .iter()
            .zip(&sizes)
            .fold(0, |cell, (action, size)| cell * size + action);
        for (own, payoff) in payoffs.iter_mut().zip(paid) {
            own[cell] = payoff.clone();
        }
    }
    Ok(Some(Table::new(tree.players().to_vec(), actions, payoffs)?))
}
