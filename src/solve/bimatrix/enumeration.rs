//! All extreme equilibria, by branching on labels (Audet, Hansen, Jaumard and Savard, 2001).
//!
//! A node is a face of each player's best-response polytope. A label that is zero on neither is either zero on the
//! first, or positive there and zero on the second; a branch with an empty face ends. Once every label is zero on one
//! face, every pair of their vertices is an extreme equilibrium. The two branches share no point, so each is found
//! once, however degenerate the game is.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::face::{Face, Ground};
use super::polytope::Polytope;
use super::{Equilibria, Equilibrium};
use crate::game::Table;
use crate::math::polytope::Bits;
use crate::math::{Control, Error, Rational, Result};
use crate::solve::table::{Dominance, eliminate, pure_equilibria};

/// The most extreme equilibria that are listed.
pub const MAX_EQUILIBRIA: usize = 300_000;
/// Without a timeout, a search is refused if it is expected to touch more entries of tableaus than this: some hours.
const MAX_WORK: f64 = 1e13;
/// Games with fewer labels than this are searched on one thread, and without an estimate.
const SMALL: usize = 22;
/// The first this many branchings on a path may be shared among threads.
const SHARED_DEPTH: usize = 24;
const PROBES: u32 = 24;
/// How long a stopped search may take to put in order what it has.
const GRACE: Duration = Duration::from_millis(150);

/// Every extreme equilibrium of a two-player table. A search that is stopped gives what it had found.
pub fn all_equilibria(table: &Table, control: &Control) -> Result<Equilibria> {
    if table.players().len() != 2 {
        return Err(Error::Invalid("this method needs a game of two players".into()));
    }
    let pure = pure_equilibria(table, control)?;
    if pure.len() > MAX_EQUILIBRIA {
        return Err(too_many());
    }
    let found = Mutex::new(Vec::new());
    let outcome = search(table, &found, control);
    let mut corners = found.into_inner().unwrap_or_else(PoisonError::into_inner);
    match outcome {
        Ok(()) => Equilibria::spanned_by(corners, true, control),
        Err(Error::Stopped) => {
            // The search finds equilibria in no useful order, and the pure ones are known anyway.
            let grace = Control::default().with_timeout(GRACE);
            corners.retain(|corner| corner.support_size() > 2);
            for cell in pure {
                corners.push(Equilibrium::certified(table, table.pure_profile(cell), &grace)?);
            }
            Equilibria::spanned_by(corners, false, &grace)
        }
        Err(error) => Err(error),
    }
}

fn too_many() -> Error {
    Error::Limit(format!(
        "this game has more than {MAX_EQUILIBRIA} extreme equilibria, which is the limit; `one` or `pure` asks for fewer"
    ))
}

fn search(table: &Table, found: &Mutex<Vec<Equilibrium>>, control: &Control) -> Result<()> {
    let kept = eliminate(table, Dominance::QUICK, control)?.surviving;
    let reduced = table.restricted(&kept)?;
    let grounds = Polytope::both(&reduced).map(Ground::new);
    let labels = grounds[0].polytope.labels();
    let search = Search { table, kept: &kept, labels, found, nodes: AtomicUsize::new(0), control };
    let root = Node { faces: [Face::whole(&grounds[0]), Face::whole(&grounds[1])], positive: Bits::default() };
    if labels >= 2 * SMALL && search.is_hopeless(&root, reduced.cells() as f64)? {
        return Err(Error::Limit(format!(
            "finding all equilibria of this {} × {} game would take hours; `one` finds one and `pure` the pure ones, \
             and with `--timeout` the search lists what it finds in that time",
            table.actions(0).len(),
            table.actions(1).len(),
        )));
    }
    search.explore(root, if labels < SMALL { SHARED_DEPTH } else { 0 })
}

#[derive(Clone)]
struct Node<'a> {
    faces: [Face<'a>; 2],
    /// Labels that are positive at the first player's point. The points at which they are zero lie in other branches.
    positive: Bits,
}

enum Step<'a> {
    /// Every label is zero on one of the faces.
    Leaf(Node<'a>),
    Branches([Option<Node<'a>>; 2]),
}

struct Search<'a> {
    table: &'a Table,
    kept: &'a [Vec<usize>],
    labels: usize,
    found: &'a Mutex<Vec<Equilibrium>>,
    nodes: AtomicUsize,
    control: &'a Control,
}

impl<'a> Search<'a> {
    fn explore(&self, root: Node<'a>, depth: usize) -> Result<()> {
        let mut open = vec![root];
        let mut steps = 0;
        while let Some(node) = open.pop() {
            steps += 1;
            if steps % 64 == 0 {
                self.control.report("branches", self.nodes.fetch_add(64, Ordering::Relaxed) as u64, None)?;
            }
            match self.step(node)? {
                Step::Leaf(node) => self.collect(node)?,
                Step::Branches([Some(first), Some(second)]) if depth < SHARED_DEPTH => {
                    self.control.check()?;
                    let (a, b) = rayon::join(|| self.explore(first, depth + 1), || self.explore(second, depth + 1));
                    a.and(b)?;
                }
                Step::Branches(branches) => open.extend(branches.into_iter().rev().flatten()),
            }
        }
        Ok(())
    }

    fn fixed(&self, mut node: Node<'a>, side: usize, labels: &Bits) -> Result<Option<Node<'a>>> {
        let inhabited = node.faces[side].fix(labels, self.control)?;
        Ok((inhabited && node.faces[0].zero.count_common(&node.positive) == 0).then_some(node))
    }

    fn step(&self, mut node: Node<'a>) -> Result<Step<'a>> {
        let covered = node.faces[0].zero.union(&node.faces[1].zero);
        if covered.len() == self.labels {
            return Ok(Step::Leaf(node));
        }
        for side in 0..2 {
            let forced = node.faces[side].take_positive(&covered);
            if !forced.is_empty() {
                return Ok(Step::Branches([self.fixed(node, 1 - side, &forced)?, None]));
            }
        }
        // The label that is furthest from being zero on either side changes both branches most.
        let mut values = vec![0.0; 2 * self.labels];
        let (first, second) = values.split_at_mut(self.labels);
        node.faces[0].sample(first);
        node.faces[1].sample(second);
        let distance = |&label: &usize| (first[label] + 1e-6) * (second[label] + 1e-6);
        let open = (0..self.labels).filter(|&label| !covered.contains(label));
        let label: Bits = open.max_by(|a, b| distance(a).total_cmp(&distance(b))).into_iter().collect();
        let zero = self.fixed(node.clone(), 0, &label)?;
        node.positive = node.positive.union(&label);
        Ok(Step::Branches([zero, self.fixed(node, 1, &label)?]))
    }

    fn collect(&self, Node { faces: [first, second], positive }: Node<'a>) -> Result<()> {
        let mut lefts = first.vertices(self.control)?;
        lefts.retain(|vertex| vertex.zero.count_common(&positive) == 0);
        let rights = if lefts.is_empty() { Vec::new() } else { second.vertices(self.control)? };
        if lefts.len() * rights.len() > MAX_EQUILIBRIA {
            return Err(too_many());
        }
        for (left, right) in lefts.iter().flat_map(|left| rights.iter().map(move |right| (left, right))) {
            let profile = vec![self.widened(0, &left.strategy), self.widened(1, &right.strategy)];
            let corner = Equilibrium::certified(self.table, profile, self.control)?;
            let mut found = self.found.lock().unwrap_or_else(PoisonError::into_inner);
            if found.len() == MAX_EQUILIBRIA {
                return Err(too_many());
            }
            found.push(corner);
        }
        Ok(())
    }

    /// The strategy with zeros for the actions that were eliminated.
    fn widened(&self, player: usize, strategy: &[Rational]) -> Vec<Rational> {
        let mut mix = vec![Rational::ZERO; self.table.actions(player).len()];
        self.kept[player].iter().zip(strategy).for_each(|(&action, probability)| mix[action] = probability.clone());
        mix
    }

    /// Estimates the size of the search from random paths, each standing for all that it passed by (Knuth, 1975).
    fn is_hopeless(&self, root: &Node<'a>, cost_of_node: f64) -> Result<bool> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut work = 0.0;
        for _ in 0..PROBES {
            let (mut next, mut weight) = (Some(root.clone()), cost_of_node / f64::from(PROBES));
            while let Some(node) = next.take() {
                self.control.check()?;
                work += weight;
                if work > MAX_WORK {
                    return Ok(true);
                }
                next = match self.step(node)? {
                    Step::Leaf(_) => None,
                    Step::Branches([Some(first), Some(second)]) => {
                        weight *= 2.0;
                        Some(if random.random() { first } else { second })
                    }
                    Step::Branches([first, second]) => first.or(second),
                };
            }
        }
        Ok(false)
    }
}
