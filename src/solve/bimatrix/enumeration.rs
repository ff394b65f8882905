//! All extreme equilibria, by branching on labels (Audet, Hansen, Jaumard and Savard, 2001).
//!
//! A node is a face of each player's best-response polytope. A label that is zero on neither is either zero on the
//! first, or positive there and zero on the second; a branch with an empty face ends. Once every label is zero on one
//! face, every pair of their vertices is an extreme equilibrium. The two branches share no point, so each is found
//! once, however degenerate the game is. For symmetric equilibria the second face is the mirror image of the first.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::exact_face::Vertex;
use super::face::{Face, Ground};
use super::polytope::Polytope;
use super::thin::{pair_vertices, thin_side};
use super::value::Optimum;
use super::{Equilibria, Equilibrium};
use crate::game::Table;
use crate::math::polytope::Bits;
use crate::math::{Control, Error, Rational, Result, discard};
use crate::solve::table::{Dominance, eliminate, pure_equilibria};

/// The most extreme equilibria that are listed.
pub const MAX_EQUILIBRIA: usize = 300_000;
/// Without a timeout, a search is refused if it is expected to touch more entries of tableaus than this: some hours.
const MAX_WORK: f64 = 5e11;
/// Games with fewer labels than this are searched on one thread, and without an estimate.
const SMALL: usize = 22;
/// The first this many branchings on a path may be shared among threads.
const SHARED_DEPTH: usize = 24;
const PROBES: u32 = 24;
/// A stopped search lists pure equilibria with at most this many probabilities in all, and as many of mixed ones.
const SALVAGED: usize = 60_000;

/// The equilibria that are sought: those that use only some actions, and perhaps only the symmetric ones.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scope {
    /// By player. Each action that is left out must be weakly dominated.
    pub kept: Vec<Vec<usize>>,
    /// Whether both must play alike. The kept actions then correspond in their order.
    pub is_symmetric: bool,
}

impl Scope {
    pub fn whole(table: &Table) -> Scope {
        Scope { kept: table.all_actions(), is_symmetric: false }
    }

    /// A strategy over the kept actions, with zeros for the rest.
    fn widened(&self, table: &Table, player: usize, strategy: &[Rational]) -> Vec<Rational> {
        let mut mix = vec![Rational::ZERO; table.actions(player).len()];
        self.kept[player].iter().zip(strategy).for_each(|(&action, probability)| mix[action] = probability.clone());
        mix
    }

    pub(super) fn certified(&self, table: &Table, profile: [&[Rational]; 2], control: &Control) -> Result<Equilibrium> {
        Equilibrium::certified(
            table,
            (0..2).map(|player| self.widened(table, player, profile[player])).collect(),
            control,
        )
    }
}

/// Every extreme equilibrium of a two-player table. A search that is stopped gives what it had found.
pub fn all_equilibria(table: &Table, control: &Control) -> Result<Equilibria> {
    equilibria_within(table, &Scope::whole(table), control)
}

pub fn equilibria_within(table: &Table, scope: &Scope, control: &Control) -> Result<Equilibria> {
    super::require_two_players(table)?;
    let reduced = table.restricted(&scope.kept)?;
    let mut pure = pure_equilibria(&reduced, control)?;
    pure.retain(|&cell| !scope.is_symmetric || reduced.action_at(cell, 0) == reduced.action_at(cell, 1));
    if pure.len() > MAX_EQUILIBRIA {
        return Err(too_many());
    }
    let found = Mutex::default();
    let outcome = search(table, &reduced, scope, &found, control);
    let Found { mut corners, hulls } = found.into_inner().unwrap_or_else(PoisonError::into_inner);
    let complete = outcome.is_ok();
    if outcome == Err(Error::Stopped) {
        // The search finds equilibria in no useful order, and the pure ones are known anyway.
        corners.retain(|corner| corner.support_size() > 2);
        let (most, grace) = (SALVAGED.div_ceil(table.sizes().iter().sum()), control.with_grace());
        discard(corners.split_off(most.min(corners.len())));
        let certified = |profile: Vec<Vec<_>>| scope.certified(table, [&profile[0], &profile[1]], &grace);
        for corner in pure.into_iter().take(most).map(|cell| certified(reduced.pure_profile(cell))) {
            match corner {
                Err(Error::Stopped) => break,
                corner => corners.push(corner?),
            }
        }
    } else {
        outcome?;
    }
    let control = &if complete { control.clone() } else { control.with_grace() };
    let all = Equilibria::spanned_by(corners, complete, control)?;
    if scope.is_symmetric { all.symmetric(&hulls, scope.kept.clone(), control) } else { Ok(all) }
}

fn too_many() -> Error {
    Error::Limit(format!(
        "this game has more than {MAX_EQUILIBRIA} extreme equilibria, which is the limit; `one` or `pure` asks for fewer"
    ))
}

#[derive(Default)]
struct Found {
    corners: Vec<Equilibrium>,
    /// In a symmetric search, the first player's strategies at the vertices of each leaf that has several.
    hulls: Vec<Vec<Vec<Rational>>>,
}

/// `scoped` is the table with only the scope's actions.
fn search(table: &Table, scoped: &Table, scope: &Scope, found: &Mutex<Found>, control: &Control) -> Result<()> {
    let surviving = eliminate(scoped, Dominance::QUICK, control)?.surviving;
    let reduced = scoped.restricted(&surviving)?;
    let kept = surviving.iter().zip(&scope.kept).map(|(own, all)| own.iter().map(|&place| all[place]).collect());
    let scope = Scope { kept: kept.collect(), is_symmetric: scope.is_symmetric };
    let known = (reduced.sizes().iter().sum::<usize>() >= SMALL / 2 && reduced.constant_sum().is_some())
        .then(|| Optimum::new(&reduced, control))
        .transpose()?;
    if let Some(only) = known.as_ref().filter(|known| known.is_unique) {
        let only = scope.certified(table, [&only.profile[0], &only.profile[1]], control)?;
        found.lock().unwrap_or_else(PoisonError::into_inner).corners.push(only);
        return Ok(());
    }
    let grounds = Polytope::both(&reduced).map(Ground::new);
    let labels = grounds[0].polytope.labels();
    let search = Search { table, scope, labels, found, nodes: AtomicUsize::new(0), control };
    if let Some(side) = thin_side(&grounds).filter(|_| known.is_none()) {
        return pair_vertices(&grounds, side, |[lefts, rights]| search.record(lefts, rights), control);
    }
    let mut root = Node { faces: [Face::whole(&grounds[0]), Face::whole(&grounds[1])], positive: Bits::default() };
    for (side, labels) in known.iter().flat_map(|known| known.forced.iter().enumerate()) {
        let narrowed = search.fixed(root, side, labels)?;
        root = narrowed.ok_or_else(|| Error::Failed("the optimal strategies did not pass the check".into()))?;
    }
    if labels >= 2 * SMALL && !control.has_deadline() && search.is_hopeless(&root, reduced.cells() as f64)? {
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

impl Node<'_> {
    fn restore(&mut self, control: &Control) -> Result<bool> {
        Ok(self.faces[0].restore(control)? && self.faces[1].restore(control)?)
    }
}

struct Search<'a> {
    table: &'a Table,
    scope: Scope,
    labels: usize,
    found: &'a Mutex<Found>,
    nodes: AtomicUsize,
    control: &'a Control,
}

impl<'a> Search<'a> {
    fn explore(&self, root: Node<'a>, depth: usize) -> Result<()> {
        let mut open = vec![root];
        let mut steps = 0;
        while let Some(mut node) = open.pop() {
            if !node.restore(self.control)? {
                continue;
            }
            steps += 1;
            if steps % 64 == 0 {
                self.control.report("branches", self.nodes.fetch_add(64, Ordering::Relaxed) as u64, None)?;
            }
            if self.is_leaf(&node) {
                self.collect(node)?;
                continue;
            }
            match self.branches(node)? {
                [Some(first), Some(second)] if depth < SHARED_DEPTH => {
                    self.control.check()?;
                    let (a, b) = rayon::join(|| self.explore(first, depth + 1), || self.explore(second, depth + 1));
                    a.and(b)?;
                }
                branches => open.extend(branches.into_iter().rev().flatten()),
            }
        }
        Ok(())
    }

    fn found(&self) -> MutexGuard<'_, Found> {
        self.found.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The same actions as the other player's.
    fn mirrored(&self, labels: &Bits) -> Bits {
        labels.iter().map(|label| (label + self.labels / 2) % self.labels).collect()
    }

    fn fixed(&self, mut node: Node<'a>, side: usize, labels: &Bits) -> Result<Option<Node<'a>>> {
        let inhabited = match self.scope.is_symmetric && side == 1 {
            true => node.faces[0].fix(&self.mirrored(labels), self.control)?,
            false => node.faces[side].fix(labels, self.control)?,
        };
        Ok((inhabited && node.faces[0].zero.count_common(&node.positive) == 0).then_some(node))
    }

    /// The labels that are zero on one of the faces.
    fn covered(&self, node: &Node) -> Bits {
        match self.scope.is_symmetric {
            true => node.faces[0].zero.union(&self.mirrored(&node.faces[0].zero)),
            false => node.faces[0].zero.union(&node.faces[1].zero),
        }
    }

    fn is_leaf(&self, node: &Node) -> bool {
        self.covered(node).len() == self.labels
    }

    fn branches(&self, mut node: Node<'a>) -> Result<[Option<Node<'a>>; 2]> {
        let covered = self.covered(&node);
        for side in 0..if self.scope.is_symmetric { 1 } else { 2 } {
            let forced = node.faces[side].take_positive(&covered);
            if !forced.is_empty() {
                return Ok([self.fixed(node, 1 - side, &forced)?, None]);
            }
        }
        // The label that is furthest from being zero on either side changes both branches most.
        let mut values = vec![0.0; 2 * self.labels];
        let (first, second) = values.split_at_mut(self.labels);
        node.faces[0].sample(first);
        if self.scope.is_symmetric {
            second.copy_from_slice(first);
            second.rotate_left(self.labels / 2);
        } else {
            node.faces[1].sample(second);
        }
        let distance = |&label: &usize| (first[label] + 1e-6) * (second[label] + 1e-6);
        let open = (0..self.labels).filter(|&label| !covered.contains(label));
        let label: Bits = open.max_by(|a, b| distance(a).total_cmp(&distance(b))).into_iter().collect();
        let zero = self.fixed(node.clone(), 0, &label)?;
        node.positive = node.positive.union(&label);
        let mut positive = self.fixed(node, 1, &label)?;
        if zero.is_some() {
            positive.iter_mut().flat_map(|node| &mut node.faces).for_each(Face::shelve);
        }
        Ok([zero, positive])
    }

    fn collect(&self, Node { faces: [first, second], positive }: Node<'a>) -> Result<()> {
        let mut lefts = first.vertices(self.control)?;
        if self.scope.is_symmetric && lefts.len() > 1 {
            self.found()
                .hulls
                .push(lefts.iter().map(|vertex| self.scope.widened(self.table, 0, &vertex.strategy)).collect());
        }
        lefts.retain(|vertex| vertex.zero.count_common(&positive) == 0);
        if self.scope.is_symmetric {
            return lefts.chunks(1).try_for_each(|own| self.record(own, own));
        }
        if lefts.is_empty() { Ok(()) } else { self.record(&lefts, &second.vertices(self.control)?) }
    }

    /// Any of the first player's vertices goes with any of the second's.
    fn record(&self, lefts: &[Vertex], rights: &[Vertex]) -> Result<()> {
        if lefts.len() * rights.len() > MAX_EQUILIBRIA {
            return Err(too_many());
        }
        for left in lefts {
            for right in rights {
                let corner = self.scope.certified(self.table, [&left.strategy, &right.strategy], self.control)?;
                let corners = &mut self.found().corners;
                if corners.len() == MAX_EQUILIBRIA {
                    return Err(too_many());
                }
                corners.push(corner);
            }
        }
        Ok(())
    }

    /// Estimates the size of the search from random paths, each standing for all that it passed by (Knuth, 1975).
    fn is_hopeless(&self, root: &Node<'a>, cost_of_node: f64) -> Result<bool> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut work = 0.0;
        for _ in 0..PROBES {
            let (mut next, mut weight) = (Some(root.clone()), cost_of_node / f64::from(PROBES));
            while let Some(mut node) = next.take().filter(|node| !self.is_leaf(node)) {
                self.control.check()?;
                work += weight;
                if work > MAX_WORK {
                    return Ok(true);
                }
                if !node.restore(self.control)? {
                    break;
                }
                next = match self.branches(node)? {
                    [Some(first), Some(second)] => {
                        weight *= 2.0;
                        Some(if random.random() { first } else { second })
                    }
                    [first, second] => first.or(second),
                };
            }
        }
        Ok(false)
    }
}
