//! Unfolds rules that hide nothing. A final `play` with the same arguments and captured values is unfolded once.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::vastness::{SAMPLED_FROM, refuse_vast_positions, refuse_vast_tree};
use super::{Interpreter, Move, Play, Position, Visitor, walk};
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::runtime::value::Map;
use selten_game::tree::{BuildError, MAX_NODES, Positions, PositionsBuilder};
use selten_math::{Rational, discard};

/// Positions are remembered for as long as one in this many has come up again, after as many free ones.
const PATIENCE: usize = 100;
const FREE_POSITIONS: usize = 400_000;

pub fn unfold(interpreter: &Interpreter) -> SourceResult<Positions> {
    let mut interpreter = Interpreter::new(interpreter.cx, interpreter.game)?;
    interpreter.reports_positions = true;
    let mut unfolder = Unfolder {
        interpreter: &interpreter,
        builder: PositionsBuilder::new(interpreter.players().to_vec()),
        known: IndexMap::default(),
        hits: 0,
        finished: 0,
        depth: 0,
        built: Vec::new(),
        waiting: Vec::new(),
        payoffs: Vec::new(),
    };
    let walked = walk(&interpreter, interpreter.start(), &mut unfolder);
    if unfolder.known.len() > SAMPLED_FROM {
        discard(unfolder.known);
    }
    walked.map(|()| unfolder.builder.finish(unfolder.built[0]))
}

struct Unfolder<'a> {
    interpreter: &'a Interpreter<'a>,
    builder: PositionsBuilder,
    /// `None` while it is being unfolded.
    known: IndexMap<Position, Option<u32>, FxBuildHasher>,
    hits: usize,
    finished: usize,
    /// How many nodes are open.
    depth: usize,
    /// The finished children of the open nodes.
    built: Vec<u32>,
    waiting: Vec<Waiting>,
    payoffs: Vec<Rational>,
}

/// A final `play` that is being unfolded.
struct Waiting {
    depth: usize,
    /// Its place among the known positions, if it is to be remembered.
    place: Option<usize>,
    /// The running payments before it, which are no part of the position.
    paid: Option<Vec<Rational>>,
}

impl Unfolder<'_> {
    fn is_remembering(&self) -> bool {
        let free = if self.hits == 0 && self.finished > SAMPLED_FROM {
            0
        } else {
            FREE_POSITIONS
        };
        self.known.len() < free + PATIENCE * self.hits
    }

    /// Takes the finished node at the current depth.
    fn complete(&mut self, mut node: u32) -> SourceResult<()> {
        self.finished += 1;
        if self.finished > MAX_NODES {
            return Err(BuildError::TooLarge.into());
        }
        // Nothing will be shared from here on, so the positions are as many as the tree's nodes.
        if self.hits == 0 && self.finished == SAMPLED_FROM + 1 {
            refuse_vast_tree(self.interpreter)?;
        } else if self.hits > 0 && self.finished == 3 * SAMPLED_FROM {
            refuse_vast_positions(self.interpreter)?;
        }
        while let Some(Waiting { place, paid, .. }) =
            self.waiting.pop_if(|waiting| waiting.depth == self.depth)
        {
            place
                .into_iter()
                .for_each(|place| self.known[place] = Some(node));
            if let Some(paid) = paid {
                node = self.builder.paying(&paid, node)?;
            }
        }
        self.built.push(node);
        Ok(())
    }
}

impl Visitor for Unfolder<'_> {
    fn enter(&mut self, _: &Move) -> SourceResult<Option<Vec<usize>>> {
        self.depth += 1;
        Ok(None)
    }

    fn leave(&mut self, one: &Move) -> SourceResult<()> {
        let first = self.built.len() - one.count()?;
        let node = match self.interpreter.lottery(one)? {
            Some(lottery) => self.builder.chance(&lottery, &self.built[first..])?,
            None => self.builder.decision(
                one.player.unwrap_or_default(),
                &one.labels()?,
                &self.built[first..],
            )?,
        };
        self.built.truncate(first);
        self.depth -= 1;
        self.complete(node)
    }

    fn knows(&mut self, position: Position, play: &mut Play) -> SourceResult<bool> {
        let settled = |amounts: Vec<_>| {
            amounts
                .iter()
                .map(|amount| self.interpreter.game.to_rational(amount))
                .collect()
        };
        let paid = play.take_payoffs().map(settled).transpose()?;
        let is_wanted = self.is_remembering();
        let known = if is_wanted || self.hits > 0 {
            self.known.get(&position).copied()
        } else {
            None
        };
        let place =
            (is_wanted && known.is_none()).then(|| self.known.insert_full(position, None).0);
        self.waiting.push(Waiting {
            depth: self.depth,
            place,
            paid,
        });
        match known {
            None => Ok(false),
            Some(Some(node)) => {
                self.hits += 1;
                self.complete(node).map(|()| true)
            }
            Some(None) => Err(Diagnostic::new(
                "these rules never end: a play comes back to a position that it has been in",
            )
            .help("give the stage a round to count; a game without an end is written with `state` or `repeated`")),
        }
    }

    fn finish(&mut self, play: &Play, _: Option<&Map>) -> SourceResult<()> {
        self.interpreter
            .to_rationals(play.payoffs(), &mut self.payoffs)?;
        let leaf = self.builder.leaf(&self.payoffs)?;
        self.complete(leaf)
    }
}
