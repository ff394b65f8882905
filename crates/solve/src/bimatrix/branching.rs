//! The search for all extreme equilibria that branches on labels (Audet, Hansen, Jaumard and Savard, 2001).
//!
//! A node is a face of each player's best-response polytope. A label that is zero on neither is either zero on the
//! first, or positive there and zero on the second; a branch with an empty face ends. Once every label is zero on one
//! face, every pair of their vertices is an extreme equilibrium. The two branches share no point, so each is found
//! once, however degenerate the game is. For symmetric equilibria the second face is the mirror image of the first.

use std::sync::atomic::{AtomicUsize, Ordering};

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::enumeration::Collector;
use super::face::{Constraints, Face};
use selten_math::polytope::Bits;
use selten_math::{Control, Error, Result};

/// Unless work is unlimited, a search is refused if it is expected to touch more entries of tableaus than this: some hours.
const MAX_WORK: f64 = 5e11;
/// Games with fewer labels than this are searched on one thread, and without an estimate.
const SMALL: usize = 22;
/// The first this many branchings on a path may be shared among threads.
const SHARED_DEPTH: usize = 24;
const PROBES: u32 = 24;

/// `forced` has, by player, labels that are known to be zero in every equilibrium.
pub(super) fn branch(
    sides: &[Constraints; 2],
    forced: &[Bits],
    collector: &Collector,
    control: &Control,
) -> Result<()> {
    let polytope = &sides[0].polytope;
    let is_symmetric = collector.scope.is_symmetric;
    let branching = Branching {
        is_symmetric,
        labels: polytope.labels(),
        collector,
        nodes: AtomicUsize::new(0),
        control,
    };

    // Start from the whole polytopes, less what is known.
    let mut root = Node {
        faces: sides.each_ref().map(Face::whole),
        positive: Bits::default(),
    };
    for (side, labels) in forced.iter().enumerate() {
        let narrowed = branching.fixed(root, side, labels)?;
        root = narrowed
            .ok_or_else(|| Error::Failed("the optimal strategies did not pass the check".into()))?;
    }

    let cells = (polytope.own * polytope.other) as f64;
    if branching.labels >= 2 * SMALL
        && control.limits_work()
        && branching.is_hopeless(&root, cells)?
    {
        return Err(Error::Limit(format!(
            "finding all equilibria of this {} × {} game would take hours; `one` finds one and `pure` the pure ones, \
             and with `--unlimited` the search lists what it finds until it is stopped",
            collector.table.actions(0).len(),
            collector.table.actions(1).len(),
        )));
    }

    // A small game starts too deep to be shared among threads.
    let depth = if branching.labels < SMALL {
        SHARED_DEPTH
    } else {
        0
    };
    branching.explore(root, depth)
}

#[derive(Clone)]
struct Node<'a> {
    faces: [Face<'a>; 2],
    /// Labels that are positive at the first player's point. The points at which they are zero lie in other branches.
    positive: Bits,
}

impl Node<'_> {
    fn restore(&mut self, control: &Control) -> Result<bool> {
        let is_inhabited = self.faces[0].restore(control)? && self.faces[1].restore(control)?;
        Ok(is_inhabited && self.faces[0].zero.count_common(&self.positive) == 0)
    }
}

struct Branching<'a> {
    is_symmetric: bool,
    labels: usize,
    collector: &'a Collector<'a>,
    nodes: AtomicUsize,
    control: &'a Control,
}

impl<'a> Branching<'a> {
    fn explore(&self, root: Node<'a>, depth: usize) -> Result<()> {
        let mut open = vec![root];
        let mut steps = 0;
        while let Some(mut node) = open.pop() {
            if !node.restore(self.control)? {
                continue;
            }
            steps += 1;
            if steps % 64 == 0 {
                self.control.report(
                    "branches",
                    self.nodes.fetch_add(64, Ordering::Relaxed) as u64,
                    None,
                )?;
            }
            if self.is_leaf(&node) {
                self.collect(node)?;
                continue;
            }

            // A fork near the root goes to two threads. Any other waits on the stack, with its first branch on top.
            match self.branches(node)? {
                [Some(first), Some(second)] if depth < SHARED_DEPTH => {
                    self.control.check()?;
                    let (a, b) = rayon::join(
                        || self.explore(first, depth + 1),
                        || self.explore(second, depth + 1),
                    );
                    a.and(b)?;
                }
                branches => open.extend(branches.into_iter().rev().flatten()),
            }
        }
        Ok(())
    }

    /// The same actions as the other player's.
    fn mirrored(&self, labels: &Bits) -> Bits {
        labels
            .iter()
            .map(|label| (label + self.labels / 2) % self.labels)
            .collect()
    }

    fn fixed(&self, mut node: Node<'a>, side: usize, labels: &Bits) -> Result<Option<Node<'a>>> {
        let inhabited = if self.is_symmetric && side == 1 {
            node.faces[0].fix(&self.mirrored(labels), self.control)?
        } else {
            node.faces[side].fix(labels, self.control)?
        };
        Ok((inhabited && node.faces[0].zero.count_common(&node.positive) == 0).then_some(node))
    }

    /// The labels that are zero on one of the faces.
    fn covered(&self, node: &Node) -> Bits {
        let [first, second] = &node.faces;
        if self.is_symmetric {
            first.zero.union(&self.mirrored(&first.zero))
        } else {
            first.zero.union(&second.zero)
        }
    }

    fn is_leaf(&self, node: &Node) -> bool {
        self.covered(node).len() == self.labels
    }

    fn branches(&self, mut node: Node<'a>) -> Result<[Option<Node<'a>>; 2]> {
        // A label that is positive on the whole of one face must be zero on the other, with no fork.
        let covered = self.covered(&node);
        for side in 0..if self.is_symmetric { 1 } else { 2 } {
            let forced = node.faces[side].take_positive(&covered);
            if !forced.is_empty() {
                return Ok([self.fixed(node, 1 - side, &forced)?, None]);
            }
        }

        // The label that is furthest from being zero on either side changes both branches most.
        let mut values = vec![0.0; 2 * self.labels];
        let (first, second) = values.split_at_mut(self.labels);
        node.faces[0].sample(first);
        if self.is_symmetric {
            second.copy_from_slice(first);
            second.rotate_left(self.labels / 2);
        } else {
            node.faces[1].sample(second);
        }
        let distance = |&label: &usize| (first[label] + 1e-6) * (second[label] + 1e-6);
        let open = (0..self.labels).filter(|&label| !covered.contains(label));
        let label: Bits = open
            .max_by(|a, b| distance(a).total_cmp(&distance(b)))
            .into_iter()
            .collect();

        // It is zero on the first face, or else positive there and zero on the second.
        let zero = self.fixed(node.clone(), 0, &label)?;
        node.positive = node.positive.union(&label);
        let mut positive = self.fixed(node, 1, &label)?;

        // The second branch waits until the first is done.
        if zero.is_some()
            && let Some(waiting) = &mut positive
        {
            for face in &mut waiting.faces {
                face.shelve();
            }
        }
        Ok([zero, positive])
    }

    /// Records the equilibria of a leaf.
    fn collect(&self, leaf: Node<'a>) -> Result<()> {
        let [first, second] = leaf.faces;
        let mut lefts = first.vertices(self.control)?;
        if self.is_symmetric && lefts.len() > 1 {
            self.collector.record_hull(&lefts);
        }

        // A vertex at which a positive label is zero belongs to another branch.
        lefts.retain(|vertex| vertex.zero.count_common(&leaf.positive) == 0);
        if self.is_symmetric {
            for vertex in lefts.chunks(1) {
                self.collector.record(vertex, vertex)?;
            }
        } else if !lefts.is_empty() {
            self.collector
                .record(&lefts, &second.vertices(self.control)?)?;
        }
        Ok(())
    }

    /// Estimates the size of the search from random paths, each standing for all that it passed by (Knuth, 1975).
    fn is_hopeless(&self, root: &Node<'a>, cost_of_node: f64) -> Result<bool> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut work = 0.0;
        for _ in 0..PROBES {
            let mut next = Some(root.clone());
            let mut weight = cost_of_node / f64::from(PROBES);
            while let Some(mut node) = next.take().filter(|node| !self.is_leaf(node)) {
                self.control.check()?;
                work += weight;
                if work > MAX_WORK {
                    return Ok(true);
                }
                if !node.restore(self.control)? {
                    break;
                }
                let [first, second] = self.branches(node)?;
                let forks = first.is_some() && second.is_some();
                if forks {
                    weight *= 2.0;
                }
                let takes_second = forks && !random.random::<bool>();
                next = if takes_second {
                    second
                } else {
                    first.or(second)
                };
            }
        }
        Ok(false)
    }
}
