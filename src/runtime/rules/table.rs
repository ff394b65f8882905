//! Rules in which everyone moves once and sees nothing, as a table.

use rayon::prelude::*;

use super::walk::in_play;
use super::{Event, Interpreter, Moves, Options, Play};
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
    let steps = || interpreter.rules.steps.iter().map(|step| &step.op);
    let is_plain = steps().filter(|op| matches!(op, Op::Moves(_))).count() == 1
        && !steps().any(|op| {
            matches!(
                op,
                Op::Types { .. }
                    | Op::Reveal { .. }
                    | Op::Play { .. }
                    | Op::Next { .. }
                    | Op::Declare(_)
            )
        });
    if !is_plain {
        return Ok(false);
    }
    let Some((_, moves)) = one_round(interpreter)? else {
        return Ok(false);
    };
    let is_joined_in_order =
        (0..moves[0].count()?).any(|action| moves[0].option(action).is_joined_by_sum());
    Ok(!(interpreter.rules.traits.sums_moves && is_joined_in_order))
}

/// `None` unless every play ends after one round.
pub fn from_one_round(interpreter: &Interpreter) -> SourceResult<Option<Table>> {
    let Some((opening, moves)) = one_round(interpreter)? else {
        return Ok(None);
    };
    let sizes = moves
        .iter()
        .map(super::Move::count)
        .collect::<SourceResult<Vec<_>>>()?;
    let round = Round {
        interpreter,
        opening,
        moves,
        sizes,
    };
    let mut first: Vec<Vec<Rational>> = vec![vec![Rational::ZERO]; round.sizes.len()];
    if !round.fill(0, first.iter_mut().map(Vec::as_mut_slice).collect())? {
        return Ok(None);
    }
    let cells = Table::count_cells(round.sizes.iter().copied()).at(round.moves[0].span)?;
    Table::count_cells([cells, round.sizes.len().div_ceil(4)]).at(round.moves[0].span)?;
    let mut payoffs = vec![vec![Rational::ZERO; cells]; round.sizes.len()];
    let mut chunks: Vec<Vec<&mut [Rational]>> =
        (0..cells.div_ceil(CHUNK)).map(|_| Vec::new()).collect();
    for own in &mut payoffs {
        chunks
            .iter_mut()
            .zip(own.chunks_mut(CHUNK))
            .for_each(|(chunk, part)| chunk.push(part));
    }
    let fill = |(number, chunk)| {
        Some(round.fill(number * CHUNK, chunk)).filter(|filled| !matches!(filled, Ok(true)))
    };
    // The first failure in the order of the cells, so that the number of threads changes nothing.
    let failure = match cells <= CHUNK {
        true => chunks.into_iter().enumerate().find_map(fill),
        false => chunks.into_par_iter().enumerate().find_map_first(fill),
    };
    if let Some(failure) = failure {
        return failure.map(|_| None);
    }
    let actions = round
        .moves
        .iter()
        .map(super::Move::labels)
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
        let mut actions = self.sizes.clone();
        let mut rest = first;
        for (action, size) in actions.iter_mut().zip(&self.sizes).rev() {
            *action = rest % size;
            rest = rest / size;
        }
        interpreter.cx.control.report("cells", first as u64, None)?;
        let mut play = Play::default();
        for cell in 0..payoffs[0].len() {
            interpreter.cx.tick()?;
            play.clone_from(&self.opening);
            let event = interpreter
                .choose(&mut play, &self.moves, &actions)
                .and_then(|()| interpreter.advance(&mut play));
            let Event::End = event
                .map_err(|error| in_play(interpreter, error, self.moves.iter().zip(&actions)))?
            else {
                return Ok(false);
            };
            for (own, amount) in payoffs.iter_mut().zip(play.payoffs()) {
                own[cell] = interpreter
                    .game
                    .to_rational(amount)
                    .at(interpreter.span())?;
            }
            for (action, size) in actions.iter_mut().zip(&self.sizes).rev() {
                *action = (*action + 1) % size;
                if *action != 0 {
                    break;
                }
            }
        }
        Ok(true)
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
    let leaves: _ = tree.leaves().count();
    if Table::count_cells(sizes.iter().copied()) != Ok(leaves)
        || tree
            .leaves()
            .any(|(leaf, _)| tree.ancestors(leaf).count() != players)
    {
        return Ok(None);
    }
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
        payoffs
            .iter_mut()
            .zip(paid)
            .for_each(|(own, payoff)| own[cell] = payoff.clone());
    }
    Ok(Some(Table::new(tree.players().to_vec(), actions, payoffs)?))
}
