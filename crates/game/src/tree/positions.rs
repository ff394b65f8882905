//! A game of perfect information in which equal positions are kept once, so that its tree may be astronomically large.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::intern::{Index, Interner, Store, hash};
use super::nodes::{CHANCE, LEAF};
use super::{BuildError, Lottery, MAX_NODES, Node, Tree, TreeBuilder};
use crate::Label;
use selten_math::{Control, Integer, Rational, Result};

/// What happens at a position, after its payment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position<'a> {
    End,
    Chance(&'a Lottery),
    Decision { player: usize, actions: &'a [Label] },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Head {
    /// A player, or [`CHANCE`], or [`LEAF`].
    mover: u32,
    /// A menu or a lottery.
    choice: u32,
    payment: u32,
}

/// Every move is seen by everyone. A position is numbered after those that follow it, and the root is the last.
#[derive(Clone, Debug, Default)]
pub struct Positions {
    store: Store,
    heads: Vec<Head>,
    /// Where each position's children end.
    ends: Vec<u32>,
    children: Vec<u32>,
}

/// The size of the tree. Each of its inner nodes starts a subgame.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TreeSize {
    pub nodes: Integer,
    pub infosets: Integer,
    pub subgames: Integer,
}

impl Positions {
    pub fn players(&self) -> &[Label] {
        &self.store.players
    }

    pub fn root(&self) -> usize {
        self.heads.len() - 1
    }

    pub fn position(&self, position: usize) -> Position<'_> {
        let Head { mover, choice, .. } = self.heads[position];
        match mover {
            LEAF => Position::End,
            CHANCE => Position::Chance(&self.store.lotteries[choice as usize]),
            _ => Position::Decision {
                player: mover as usize,
                actions: &self.store.menus[choice as usize],
            },
        }
    }

    /// What each player is paid on arriving here. A play's payoffs are the sum of its payments.
    pub fn payment(&self, position: usize) -> &[Rational] {
        self.store.payoffs(self.heads[position].payment as usize)
    }

    /// In the order of the actions.
    pub fn children(&self, position: usize) -> impl ExactSizeIterator<Item = usize> + Clone + '_ {
        self.after(position).iter().map(|&child| child as usize)
    }

    pub fn child(&self, position: usize, action: usize) -> usize {
        self.after(position)[action] as usize
    }

    fn after(&self, position: usize) -> &[u32] {
        let start = position
            .checked_sub(1)
            .map_or(0, |before| self.ends[before]);
        &self.children[start as usize..self.ends[position] as usize]
    }

    /// Backward induction: the root's value, where `value` gives a position's from those of its children.
    /// A value is dropped after its last use.
    pub fn fold<T>(
        &self,
        control: &Control,
        mut value: impl FnMut(usize, &[&T]) -> Result<T>,
    ) -> Result<T> {
        let mut last_use = vec![0; self.heads.len()];
        for position in 0..self.heads.len() {
            for child in self.children(position) {
                last_use[child] = position as u32;
            }
        }
        let mut values = FxHashMap::default();
        let mut visit = |position: usize, values: &FxHashMap<usize, T>| {
            if position.is_multiple_of(256) {
                control.report("positions", position as u64, Some(self.heads.len() as u64))?;
            }
            let below: SmallVec<[&T; 16]> = self
                .children(position)
                .map(|child| &values[&child])
                .collect();
            value(position, &below)
        };
        for position in 0..self.root() {
            values.insert(position, visit(position, &values)?);
            for child in self.children(position) {
                if last_use[child] as usize == position {
                    values.remove(&child);
                }
            }
        }
        visit(self.root(), &values)
    }

    pub fn tree_size(&self, control: &Control) -> Result<TreeSize> {
        self.fold(control, |position, below: &[&TreeSize]| {
            let sum = |own: bool, count: fn(&TreeSize) -> &Integer| {
                below
                    .iter()
                    .fold(Integer::from(own), |total, size| total + count(size))
            };
            Ok(TreeSize {
                nodes: sum(true, |size| &size.nodes),
                infosets: sum(self.heads[position].mover < LEAF, |size| &size.infosets),
                subgames: sum(!below.is_empty() || position == self.root(), |size| {
                    &size.subgames
                }),
            })
        })
    }

    /// The sum of the payoffs, if it is the same in every play.
    pub fn constant_sum(&self, control: &Control) -> Result<Option<Rational>> {
        self.fold(control, |position, below: &[&Option<Rational>]| {
            let paid: Rational = self.payment(position).iter().sum();
            Ok(match below {
                [] => Some(paid),
                [first, rest @ ..] if rest.iter().all(|other| other == first) => {
                    first.as_ref().map(|later| later + paid)
                }
                _ => None,
            })
        })
    }

    /// The nodes of the tree, or as many as a `usize` holds.
    pub fn node_count(&self, control: &Control) -> Result<usize> {
        self.fold(control, |_, below: &[&usize]| {
            Ok(below
                .iter()
                .fold(1, |total: usize, &&size| total.saturating_add(size)))
        })
    }

    /// The whole tree. One that is too large is refused at once.
    pub fn to_tree(&self, control: &Control) -> Result<Tree> {
        if self.node_count(control)? > MAX_NODES {
            return Err(BuildError::TooLarge.into());
        }
        let mut builder = TreeBuilder::new(self.players().into());
        // A position, the action that leads to it, and how many of `totals` were there before it.
        let mut pending = vec![(self.root(), None::<&Label>, 0)];
        // The running sum after each payment on the way here.
        let mut totals: Vec<Vec<Rational>> = Vec::new();
        while let Some((position, action, paid)) = pending.pop() {
            if builder.node_count().is_multiple_of(4096) {
                control.report("nodes", builder.node_count() as u64, None)?;
            }
            if let Some(action) = action {
                builder.observe_all(action);
            }
            totals.truncate(paid);

            // Most games pay only at the end, and then there is nothing to add up.
            let payment = self.payment(position);
            let kind = self.position(position);
            if matches!(kind, Position::End) && totals.is_empty() {
                builder.leaf(payment)?;
                continue;
            }
            if !payment.iter().all(Rational::is_zero) {
                totals.push(match totals.last() {
                    Some(before) => added(before, payment),
                    None => payment.into(),
                });
            }

            let branches = match kind {
                Position::End => {
                    builder.leaf(&totals[totals.len() - 1])?;
                    continue;
                }
                Position::Chance(lottery) => {
                    builder.chance(lottery)?;
                    &lottery.outcomes
                }
                Position::Decision { player, actions } => {
                    builder.decision(player, actions, None)?;
                    actions
                }
            };
            for (&child, action) in self.after(position).iter().zip(branches).rev() {
                pending.push((child as usize, Some(action), totals.len()));
            }
        }
        Ok(builder.finish())
    }
}

impl Tree {
    /// A tree of perfect information with its equal subtrees shared.
    pub fn to_positions(&self, control: &Control) -> Result<Positions> {
        let mut builder = PositionsBuilder::new(self.players().into());
        // The positions of the later siblings of each node on the way here, the nearest last.
        let mut later: Vec<u32> = Vec::new();
        for node in (0..self.node_count()).rev() {
            if node % 4096 == 0 {
                control.check()?;
            }
            let first = later.len() - self.branches(node).len();
            let children: SmallVec<[u32; 16]> = later.drain(first..).rev().collect();
            later.push(match self.node(node) {
                Node::Leaf(payoffs) => builder.leaf(payoffs)?,
                Node::Chance(lottery) => builder.chance(lottery, &children)?,
                Node::Decision { player, infoset } => {
                    builder.decision(player, self.actions(infoset), &children)?
                }
            });
        }
        Ok(builder.finish(later[0]))
    }
}

fn added(a: &[Rational], b: &[Rational]) -> Vec<Rational> {
    a.iter().zip(b).map(|(a, b)| a + b).collect()
}

/// Takes each position after those that follow it, and returns its number. Equal positions get one number.
#[derive(Debug)]
pub struct PositionsBuilder {
    positions: Positions,
    interner: Interner,
    index: Index,
    unpaid: u32,
}

type Built = std::result::Result<u32, BuildError>;

impl PositionsBuilder {
    pub fn new(players: Vec<Label>) -> PositionsBuilder {
        let nothing = vec![Rational::ZERO; players.len()];
        let mut interner = Interner::new(players);
        let unpaid = interner
            .payoffs(&nothing)
            .expect("one outcome is within the limit");
        PositionsBuilder {
            positions: Positions::default(),
            interner,
            index: Index::default(),
            unpaid,
        }
    }

    pub fn leaf(&mut self, payoffs: &[Rational]) -> Built {
        let payment = self.interner.payoffs(payoffs)?;
        self.add(
            Head {
                mover: LEAF,
                choice: 0,
                payment,
            },
            &[],
        )
    }

    pub fn chance(&mut self, lottery: &Lottery, children: &[u32]) -> Built {
        assert_eq!(
            lottery.outcomes.len(),
            children.len(),
            "each outcome leads somewhere"
        );
        let choice = self.interner.lottery(lottery);
        self.add(
            Head {
                mover: CHANCE,
                choice,
                payment: self.unpaid,
            },
            children,
        )
    }

    pub fn decision(&mut self, player: usize, actions: &[Label], children: &[u32]) -> Built {
        assert_eq!(actions.len(), children.len(), "each action leads somewhere");
        let choice = self.interner.menu(actions);
        self.add(
            Head {
                mover: player as u32,
                choice,
                payment: self.unpaid,
            },
            children,
        )
    }

    /// The position that pays this and goes on as `next`.
    pub fn paying(&mut self, payoffs: &[Rational], next: u32) -> Built {
        let head = self.positions.heads[next as usize];
        let payment = added(self.interner.store.payoffs(head.payment as usize), payoffs);
        let payment = self.interner.payoffs(&payment)?;
        let children = self.positions.after(next as usize).to_vec();
        self.add(Head { payment, ..head }, &children)
    }

    fn add(&mut self, head: Head, children: &[u32]) -> Built {
        let all = &mut self.positions;
        let known = self.index.find(hash((head, children)), |id| {
            all.heads[id] == head && all.after(id) == children
        });
        if let Some(known) = known {
            return Ok(known);
        }
        if all.heads.len().max(all.children.len() + children.len()) >= MAX_NODES {
            return Err(BuildError::TooLarge);
        }
        all.heads.push(head);
        all.children.extend_from_slice(children);
        all.ends.push(all.children.len() as u32);
        Ok(self.index.push(|id| hash((all.heads[id], all.after(id)))))
    }

    /// Keeps the positions that can follow `root`.
    pub fn finish(self, root: u32) -> Positions {
        let all = self.positions;
        let count = root as usize + 1;
        drop(self.index);
        let mut kept = Positions {
            store: self.interner.store,
            ..Positions::default()
        };
        // Children come before their parents, so one pass back from the root finds all that it reaches.
        let mut reached = vec![false; count];
        reached[count - 1] = true;
        for position in (0..count).rev() {
            if reached[position] {
                for child in all.children(position) {
                    reached[child] = true;
                }
            }
        }
        // Those are numbered anew, in the same order.
        let mut renumbered = vec![0; count];
        for position in (0..count).filter(|&position| reached[position]) {
            renumbered[position] = kept.heads.len() as u32;
            kept.heads.push(all.heads[position]);
            kept.children
                .extend(all.children(position).map(|child| renumbered[child]));
            kept.ends.push(kept.children.len() as u32);
        }
        kept
    }
}
