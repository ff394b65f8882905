//! Unfolds rules that hide nothing. A final `play` with the same arguments and captured values is unfolded once.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::size::{SIZED_FROM, require_few_nodes};
use super::{Interpreter, Move, Play, Position, Visitor, walk};
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::runtime::value::{Map, items_held};
use selten_game::tree::{BuildError, MAX_NODES, Positions, PositionsBuilder};
use selten_math::{Rational, discard};

/// Past the free ones, positions are remembered for as long as one in this many has come up again.
const POSITIONS_PER_HIT: usize = 100;
const FREE_POSITIONS: usize = 400_000;
/// If no position has come up again after this many nodes, none is remembered any more.
const NODES_TO_FIRST_HIT: usize = 20_000;
/// The bound on the memory of the remembered positions. Later ones are unfolded each time that they come up.
const MAX_ITEMS_REMEMBERED: usize = 50_000_000;
/// The room of an entry among the known positions, in items.
const ITEMS_PER_ENTRY: usize = 3;

pub fn unfold(interpreter: &Interpreter) -> SourceResult<Positions> {
    let mut interpreter = Interpreter::new(interpreter.cx, interpreter.game)?;
    interpreter.reports_positions = true;
    let mut unfolder = Unfolder {
        interpreter: &interpreter,
        builder: PositionsBuilder::new(interpreter.players().to_vec()),
        known: IndexMap::default(),
        items_known: 0,
        items_held_before: items_held(),
        hits: 0,
        finished: 0,
        depth: 0,
        built: Vec::new(),
        waiting: Vec::new(),
        payoffs: Vec::new(),
    };
    let walked = walk(&interpreter, interpreter.start(), &mut unfolder);
    if unfolder.known.len() > SIZED_FROM {
        discard(unfolder.known);
    }
    walked?;
    Ok(unfolder.builder.finish(unfolder.built[0]))
}

struct Unfolder<'a> {
    interpreter: &'a Interpreter<'a>,
    builder: PositionsBuilder,
    /// `None` while it is being unfolded.
    known: IndexMap<Position, Option<u32>, FxBuildHasher>,
    /// The room of `known`, apart from the collections inside its positions, which [`items_held`] counts.
    items_known: usize,
    items_held_before: isize,
    /// How often a known position has come up again.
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
        if self.hits == 0 && self.finished > NODES_TO_FIRST_HIT {
            return false;
        }
        let items_inside = items_held().wrapping_sub(self.items_held_before);
        self.known.len() < FREE_POSITIONS + POSITIONS_PER_HIT * self.hits
            && self.items_known.saturating_add_signed(items_inside) < MAX_ITEMS_REMEMBERED
    }

    /// Returns its place among the known positions.
    fn remember(&mut self, position: Position) -> usize {
        self.items_known += ITEMS_PER_ENTRY + position.values.len();
        self.known.insert_full(position, None).0
    }

    /// Takes the finished node at the current depth.
    fn complete(&mut self, mut node: u32) -> SourceResult<()> {
        self.finished += 1;
        if self.finished > MAX_NODES {
            return Err(BuildError::TooLarge.into());
        }
        if self.finished == SIZED_FROM {
            require_few_nodes(self.interpreter)?;
        }

        // Each `play` that led straight here is this node, after whatever was paid on the way.
        while let Some(waiting) = self.waiting.pop_if(|waiting| waiting.depth == self.depth) {
            if let Some(place) = waiting.place {
                self.known[place] = Some(node);
            }
            if let Some(paid) = waiting.paid {
                node = self.builder.paying(&paid, node)?;
            }
        }
        self.built.push(node);
        Ok(())
    }

    /// What the play has paid so far, which it then forgets.
    fn take_payments(&self, play: &mut Play) -> SourceResult<Option<Vec<Rational>>> {
        let Some(amounts) = play.take_payoffs() else {
            return Ok(None);
        };
        let mut paid = Vec::with_capacity(amounts.len());
        self.interpreter.to_rationals(&amounts, &mut paid)?;
        Ok(Some(paid))
    }
}

impl Visitor for Unfolder<'_> {
    fn enter(&mut self, _: &Move) -> SourceResult<Option<Vec<usize>>> {
        self.depth += 1;
        Ok(None)
    }

    fn leave(&mut self, one: &Move) -> SourceResult<()> {
        let first = self.built.len() - one.count()?;
        let children = &self.built[first..];
        let node = match self.interpreter.lottery(one)? {
            Some(lottery) => self.builder.chance(&lottery, children)?,
            None => {
                let player = one.player.unwrap_or_default();
                self.builder.decision(player, &one.labels()?, children)?
            }
        };
        self.built.truncate(first);
        self.depth -= 1;
        self.complete(node)
    }

    fn knows(&mut self, position: Position, play: &mut Play) -> SourceResult<bool> {
        let paid = self.take_payments(play)?;

        // Where nothing has ever come up again, even looking is not worth its time.
        let is_remembering = self.is_remembering();
        let known = if is_remembering || self.hits > 0 {
            self.known.get(&position).copied()
        } else {
            None
        };
        let place = (is_remembering && known.is_none()).then(|| self.remember(position));
        self.waiting.push(Waiting {
            depth: self.depth,
            place,
            paid,
        });

        match known {
            None => Ok(false),
            Some(Some(node)) => {
                self.hits += 1;
                self.complete(node)?;
                Ok(true)
            }
            Some(None) => Err(endless_play()),
        }
    }

    fn finish(&mut self, play: &Play, _: Option<&Map>) -> SourceResult<()> {
        self.interpreter
            .to_rationals(play.payoffs(), &mut self.payoffs)?;
        let leaf = self.builder.leaf(&self.payoffs)?;
        self.complete(leaf)
    }
}

fn endless_play() -> Diagnostic {
    let message = "these rules never end: a play comes back to a position that it has been in";
    let help = "give the stage a round to count; a game without an end is written with `state` or `repeated`";
    Diagnostic::new(message).help(help)
}
