//! Refuses at once the rules whose moves multiply past the limit on nodes, whatever is chosen in them.
//!
//! One play is followed, with a note of the variables that depend on a choice. Until a step reads one of those to decide
//! where to go or what to offer, every play has the same moves, so their product counts nodes that certainly exist.
//! Other rules are refused when unfolding has counted its way to the limit.

use super::walk::MAX_PLAY_LENGTH;
use super::{Event, Interpreter};
use crate::diagnostic::{SourceResult, Status};
use crate::runtime::ir::{Expr, ExprKind, Op, Pattern, Rules, Target};
use selten_game::tree::{BuildError, MAX_NODES};

/// Unfolding asks once it has made this many nodes, so that small games pay nothing.
pub(super) const SIZED_FROM: usize = 20_000;

pub(super) fn require_few_nodes(interpreter: &Interpreter) -> SourceResult<()> {
    match certain_nodes(interpreter) {
        Ok(nodes) if nodes > MAX_NODES => Err(BuildError::TooLarge.into()),
        Err(error) if error.status == Status::Stopped => Err(error),
        // Unfolding reports a slip in the rules, with the play that leads to it.
        _ => Ok(()),
    }
}

/// The nodes of the moves that every play opens with, counted until they pass the limit.
fn certain_nodes(interpreter: &Interpreter) -> SourceResult<usize> {
    let rules = interpreter.rules;
    let mut play = interpreter.start();
    let mut chosen = Chosen(vec![false; play.slots.len()]);
    let mut plays: usize = 1;
    let mut nodes: usize = 1;
    for _ in 0..MAX_PLAY_LENGTH {
        if nodes > MAX_NODES || !chosen.follow(rules, &rules.steps[play.next].op) {
            break;
        }
        match interpreter.step(&mut play)? {
            None | Some(Event::Reveal { .. }) => {}
            Some(Event::Moves(moves)) => {
                for one in &moves {
                    plays = plays.saturating_mul(one.count()?);
                    nodes = nodes.saturating_add(plays);
                }
                interpreter.choose(&mut play, &moves, &vec![0; moves.len()])?;
            }
            // The play is over, or what follows may be shared with other plays.
            Some(_) => break,
        }
    }
    Ok(nodes)
}

/// By slot: whether its value may depend on a move.
struct Chosen(Vec<bool>);

impl Chosen {
    /// Notes what the step writes. False if the plays may part ways at it, or be offered different moves.
    fn follow(&mut self, rules: &Rules, op: &Op) -> bool {
        match op {
            Op::JumpUnless(test, _) => !self.is_read_by(test),
            Op::Next { items, .. } => !self.0[*items],
            Op::Let(pattern, value) => {
                if self.is_read_by(value) {
                    self.mark(pattern);
                }
                true
            }
            Op::Play { stage, arguments } => {
                for (argument, &slot) in arguments.iter().zip(&rules.stages[*stage].parameters) {
                    self.0[slot] |= self.is_read_by(argument);
                }
                true
            }
            Op::Moves(moves) => {
                if moves.iter().any(|one| self.is_read_by(&one.options)) {
                    return false;
                }
                for one in moves {
                    match one.target {
                        Target::Variable { slot, .. } => self.0[slot] = true,
                        Target::Branches(_) => return false,
                    }
                }
                true
            }
            Op::Types { distribution, .. } => {
                let is_fixed = !self.is_read_by(distribution);
                self.0[rules.types] = true;
                is_fixed
            }
            Op::Jump(_)
            | Op::Return
            | Op::TableMoves { .. }
            | Op::Reveal { .. }
            | Op::Pay { .. }
            | Op::PayTable { .. }
            | Op::Continue
            | Op::ZeroSum => true,
            Op::End | Op::Players(_) | Op::Transition(_) | Op::Transitions(_) | Op::Declare(_) => {
                false
            }
        }
    }

    fn is_read_by(&self, expr: &Expr) -> bool {
        match expr.kind {
            ExprKind::Local(slot) => self.0[slot],
            _ => expr.parts().into_iter().any(|part| self.is_read_by(part)),
        }
    }

    fn mark(&mut self, pattern: &Pattern) {
        match pattern {
            Pattern::Slot(slot) => self.0[*slot] = true,
            Pattern::Tuple(parts, _) => {
                for part in parts {
                    self.mark(part);
                }
            }
        }
    }
}
