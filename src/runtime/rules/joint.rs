//! Several moves that one player makes at once. The finite ones become one move, whose actions are tuples.

use std::sync::Arc;

use itertools::Itertools;

use super::event::Target;
use super::{Interpreter, Move, Moves, Options};
use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::runtime::value::Value;

/// The most ways in which the finite moves of one player may combine.
const MAX_COMBINATIONS: usize = 1_000_000;

impl Interpreter<'_> {
    /// The moves come in the players' order. A player's finite ones take the place of the first.
    pub(super) fn join_by_player(&self, moves: Moves) -> SourceResult<Moves> {
        let mut joined = Vec::new();
        for own in moves.chunk_by(|a, b| a.player == b.player) {
            self.require_distinct_variables(own)?;
            let finite = Vec::from_iter(own.iter().filter(|one| is_finite(one)).cloned());
            let mut tuple = (!finite.is_empty()).then(|| join(finite)).transpose()?;
            for one in own {
                match is_finite(one) {
                    true => joined.extend(tuple.take()),
                    false => joined.push(one.clone()),
                }
            }
        }
        Ok(joined)
    }

    fn require_distinct_variables(&self, own: &[Move]) -> SourceResult<()> {
        for [first, second] in own.iter().array_combinations() {
            if let Target::Variable(slot, indexes) = &first.target
                && let Target::Variable(other_slot, other_indexes) = &second.target
                && slot == other_slot
                && indexes == other_indexes
            {
                let who = &self.players()[first.player.unwrap_or(0)];
                let error = Diagnostic::new(format!("{who} has two moves at once with one name"));
                return Err(error.at(second.span).label(first.span, "this is the other"));
            }
        }
        Ok(())
    }
}

fn is_finite(one: &Move) -> bool {
    matches!(one.options, Options::Actions(_))
}

fn join(mut parts: Vec<Move>) -> SourceResult<Move> {
    if parts.len() == 1 {
        return Ok(parts.remove(0));
    }
    let mut menus = Vec::new();
    let mut count: usize = 1;
    for part in &parts {
        if part.infoset.is_some() {
            bail!(part.span => "`at infoset` names the set of one move, and this player makes several at once");
        }
        count = count.saturating_mul(part.count()?);
        if count > MAX_COMBINATIONS {
            let message = format!(
                "this player's moves combine in more than {MAX_COMBINATIONS} ways, which is the limit"
            );
            return Err(Diagnostic::limit(message).at(part.span));
        }
        menus.push((0..part.count()?).map(|index| part.option(index).clone()));
    }
    let tuples = Value::list(
        menus
            .into_iter()
            .multi_cartesian_product()
            .map(Value::tuple),
    );
    let first = parts[0].clone();
    Ok(Move {
        options: Options::Actions(tuples.items()?.clone()),
        target: Target::Joint(Arc::from(parts)),
        ..first
    })
}
