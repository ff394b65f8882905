//! Splitting the movers of a tree in two sides, so that what each player earns is linear in the other side's plan.
//!
//! One side is a single player. The other may be a line of short-run players, such as an entrant for each town (Selten,
//! 1978; Fudenberg and Levine, 1989): each knows all that those before knew and did, and is paid nothing that is still
//! open when the next one moves. They then have one realization plan between them, though each has a payoff of their own.

use super::{Lcp, Set, add_up};
use crate::tree::movers;
use selten_game::tree::{Node, Tree};
use selten_math::{Control, Rational, Result};

/// How play comes to a node.
#[derive(Clone)]
struct History {
    chance: Rational,
    /// By side: its last move, and whose that was.
    last: [Option<(usize, usize)>; 2],
    /// The last set of either side.
    passed: Option<usize>,
}

pub(super) fn split(tree: &Tree, control: &Control) -> Result<Option<Lcp>> {
    let movers = movers(tree);
    if movers.is_empty() {
        return against(tree, 0, control);
    }
    for long_run in movers {
        if let Some(lcp) = against(tree, long_run, control)? {
            return Ok(Some(lcp));
        }
    }
    Ok(None)
}

/// The problem in which one player is side 0, if all the others can be side 1.
fn against(tree: &Tree, long_run: usize, control: &Control) -> Result<Option<Lcp>> {
    let mut lcp = Lcp {
        sets: Vec::new(),
        earnings: vec![Vec::new(); tree.move_count()],
    };
    let start = History {
        chance: Rational::ONE,
        last: [None, None],
        passed: None,
    };

    // Nodes are met in order, so each set is first met after those before it.
    let mut pending = vec![(0, start)];
    while let Some((node, history)) = pending.pop() {
        if node % 256 == 0 {
            control.check()?;
        }
        let mut after = Vec::from_iter(tree.children(node).map(|child| (child, history.clone())));
        match tree.node(node) {
            Node::Leaf(payoffs) => {
                lcp.pay(0, &history, payoffs);
                lcp.pay(1, &history, payoffs);
            }
            Node::Chance(lottery) => {
                for ((_, next), odds) in after.iter_mut().zip(&lottery.probabilities) {
                    next.chance *= odds;
                }
            }
            Node::Decision { player, infoset } => {
                let side = usize::from(player != long_run);
                if !lcp.enter(tree, node, infoset, side, &history) {
                    return Ok(None);
                }
                for ((_, next), own) in after.iter_mut().zip(tree.moves(infoset)) {
                    next.last[side] = Some((own, player));
                    next.passed = Some(infoset);
                }
            }
        }
        pending.extend(after.into_iter().rev());
    }
    lcp.scale(tree, control)?;
    Ok(Some(lcp))
}

/// The payoffs of some play through a node, if all such plays pay this player the same.
fn settled(tree: &Tree, node: usize, player: usize) -> Option<&[Rational]> {
    let mut plays = tree
        .subtree(node)
        .filter_map(|below| match tree.node(below) {
            Node::Leaf(payoffs) => Some(payoffs),
            _ => None,
        });
    let first = plays.next()?;
    plays
        .all(|payoffs| payoffs[player] == first[player])
        .then_some(first)
}

impl Lcp {
    /// Credits a side's last move with what its player is paid.
    fn pay(&mut self, side: usize, history: &History, payoffs: &[Rational]) {
        if let Some((own, player)) = history.last[side] {
            let other = history.last[1 - side].map(|(other, _)| other);
            self.earnings[own].push((other, &history.chance * &payoffs[player]));
        }
    }

    /// Records a node of a set. False if the side has forgotten something, or an earlier player's payoff is still open.
    fn enter(
        &mut self,
        tree: &Tree,
        node: usize,
        infoset: usize,
        side: usize,
        history: &History,
    ) -> bool {
        let parent = history.last[side].map(|(own, _)| own);
        let mut earner = parent;
        if let Some((_, before)) = history.last[side]
            && before != tree.mover(infoset)
        {
            let Some(payoffs) = settled(tree, node, before) else {
                return false;
            };
            self.pay(side, history, payoffs);
            earner = None;
        }
        if infoset == self.sets.len() {
            self.sets.push(Set {
                moves: tree.moves(infoset),
                side,
                parent,
                earner,
                next: Vec::new(),
            });
        }
        if let Some(passed) = history.passed {
            self.sets[passed].next.push(infoset);
        }
        self.sets[infoset].parent == parent
    }

    /// Joins the plays that end with the same moves, and divides each player's earnings by the largest of them.
    fn scale(&mut self, tree: &Tree, control: &Control) -> Result<()> {
        let mut largest = vec![Rational::ZERO; tree.players().len()];
        for (infoset, set) in self.sets.iter().enumerate() {
            control.check()?;
            let largest = &mut largest[tree.mover(infoset)];
            for plays in &mut self.earnings[set.moves.clone()] {
                add_up(plays);
                let sizes = plays.iter().map(|(_, payoff)| payoff.abs());
                *largest = sizes.fold(largest.clone(), Rational::max);
            }
        }
        for (infoset, set) in self.sets.iter().enumerate() {
            control.check()?;
            for (_, payoff) in self.earnings[set.moves.clone()].iter_mut().flatten() {
                *payoff /= &largest[tree.mover(infoset)];
            }
        }
        Ok(())
    }
}
