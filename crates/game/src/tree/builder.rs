//! Building a tree in one depth-first pass, and deriving its information sets from what the players see.

use rustc_hash::FxHashMap;

use super::intern::{Index, Interner, NONE, hash};
use super::names::{NamesBuilder, START, parts};
use super::nodes::{CHANCE, Infoset, LEAF, Record};
use super::{Lottery, Step, Tree};
use crate::{Label, Table};
use selten_math::{Control, Error, Rational, Result};

/// The most nodes that a tree may have, leaves included.
pub const MAX_NODES: usize = 20_000_000;

/// The most payoffs that a tree may keep: one for each player, in each different outcome.
pub const MAX_TREE_PAYOFFS: usize = 4 * MAX_NODES;

/// Two places that look the same to a player and offer different actions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ActionMismatch {
    pub name: Label,
    pub earlier_play: Vec<Step>,
    pub earlier_actions: Vec<Label>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BuildError {
    #[error("this game's tree has more than {MAX_NODES} nodes, which is the limit")]
    TooLarge,
    #[error(
        "this game's different outcomes have more than {MAX_TREE_PAYOFFS} payoffs, which is the limit"
    )]
    TooManyPayoffs,
    #[error("the information set {} offers different actions in two places", .0.name)]
    ActionMismatch(Box<ActionMismatch>),
}

impl From<BuildError> for Error {
    fn from(error: BuildError) -> Error {
        match error {
            BuildError::TooLarge | BuildError::TooManyPayoffs => Error::Limit(error.to_string()),
            BuildError::ActionMismatch(_) => Error::Invalid(error.to_string()),
        }
    }
}

type Built<T> = std::result::Result<T, BuildError>;

/// A node whose children are still being added.
#[derive(Debug)]
struct Open {
    node: u32,
    action: u32,
    actions: u32,
    trail: usize,
}

/// What one player has seen on the way to the next node. Values become names only when the player moves.
#[derive(Clone, Debug, Default)]
struct Seen {
    values: Vec<Label>,
    names: Vec<u32>,
}

/// Takes the nodes in depth-first order: a node, then the whole subtree after each of its actions.
///
/// A node closes by itself after its last subtree, and what was observed in a branch is forgotten at its end.
#[derive(Debug)]
pub struct TreeBuilder {
    tree: Tree,
    interner: Interner,
    names: NamesBuilder,
    infosets: Index,
    open: Vec<Open>,
    seen: Vec<Seen>,
    /// Who made each observation on the way here.
    trail: Vec<u32>,
}

impl TreeBuilder {
    pub fn new(players: Vec<Label>) -> TreeBuilder {
        TreeBuilder {
            tree: Tree::default(),
            seen: vec![Seen::default(); players.len()],
            interner: Interner::new(players),
            names: NamesBuilder::default(),
            infosets: Index::default(),
            open: Vec::new(),
            trail: Vec::new(),
        }
    }

    pub fn node_count(&self) -> usize {
        self.tree.node_count()
    }

    /// How many moves lead to the next node.
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn is_finished(&self) -> bool {
        self.open.is_empty() && self.node_count() > 0
    }

    /// Shows a value to a player, for the next node and all below it. Nothing is seen otherwise, not even a player's
    /// own move.
    pub fn observe(&mut self, player: usize, value: Label) {
        self.seen[player].values.push(value);
        self.trail.push(player as u32);
    }

    pub fn observe_all(&mut self, value: &Label) {
        for player in 0..self.seen.len() {
            self.observe(player, value.clone());
        }
    }

    /// Ends a play, with all that each player was paid in it.
    pub fn leaf(&mut self, payoffs: &[Rational]) -> Built<()> {
        let content = LEAF | self.interner.payoffs(payoffs)?;
        self.push(content, 0)
    }

    pub fn chance(&mut self, lottery: &Lottery) -> Built<()> {
        let content = CHANCE | self.interner.lottery(lottery);
        self.push(content, lottery.outcomes.len())
    }

    /// A move among distinct actions, in the set of what the player has seen, or else in the set called `name`.
    ///
    /// If the set first listed the same actions in another order, the subtrees must come in that order, which is
    /// returned as indexes into `actions`.
    pub fn decision(
        &mut self,
        player: usize,
        actions: &[Label],
        name: Option<&Label>,
    ) -> Built<Option<Vec<usize>>> {
        let name = match name {
            Some(name) => parts(name)
                .iter()
                .fold(START, |name, value| self.names.extend(name, value)),
            None => self.name_of_seen(player),
        };
        let mut order = None;
        let infoset = match self.find_infoset(player as u32, name) {
            Some(infoset) => {
                order = self.reorder(infoset, actions)?;
                infoset
            }
            None => self.add_infoset(player as u32, name, actions),
        };
        self.push(infoset, actions.len())?;
        Ok(order)
    }

    /// The moves that lead to the next node.
    pub fn play(&self) -> Vec<Step> {
        self.open
            .iter()
            .map(|open| self.step(open.node as usize, open.action as usize))
            .collect()
    }

    /// Panics unless [`TreeBuilder::is_finished`].
    pub fn finish(mut self) -> Tree {
        assert!(self.is_finished(), "every action leads to a subtree");
        self.keep_names_apart();
        drop(self.infosets);
        let mut tree = Tree {
            store: self.interner.store,
            names: self.names.names,
            ..self.tree
        };
        tree.listed = vec![Vec::new(); tree.players().len()];
        for (number, infoset) in tree.infosets.iter().enumerate() {
            tree.listed[infoset.player as usize].push(number);
        }
        tree
    }

    /// Seeing the one value `(a, b)` is not seeing `a` and then `b`. Where both happen, the first is `((a, b))`.
    fn keep_names_apart(&mut self) {
        let numbered = self.tree.infosets.iter().enumerate();
        let renamed: Vec<_> = numbered
            .filter_map(|(number, infoset)| Some((number, self.wrapped_name(infoset)?)))
            .collect();
        for (number, name) in renamed {
            self.tree.infosets[number].name = self.names.extend(START, &name);
        }
    }

    /// `((a, b))`, if the set has seen `(a, b)` and another of its player's has seen `a` and then `b`.
    fn wrapped_name(&self, infoset: &Infoset) -> Option<Label> {
        let value = self.names.names.lone(infoset.name)?;
        let parts = parts(value);
        if parts.len() == 1 {
            return None;
        }
        self.find_infoset(infoset.player, self.names.find(parts)?)?;
        Some(Label::Tuple([value.clone()].into()))
    }

    fn name_of_seen(&mut self, player: usize) -> u32 {
        let Seen { values, names } = &mut self.seen[player];
        let mut name = names.last().copied().unwrap_or(START);
        for value in &values[names.len()..] {
            name = self.names.extend(name, value);
            names.push(name);
        }
        name
    }

    fn find_infoset(&self, player: u32, name: u32) -> Option<u32> {
        let infosets = &self.tree.infosets;
        self.infosets.find(hash((player, name)), |id| {
            infosets[id].name == name && infosets[id].player == player
        })
    }

    fn add_infoset(&mut self, player: u32, name: u32, actions: &[Label]) -> u32 {
        let first_node = self.node_count() as u32;
        let first_move = self.tree.move_count as u32;
        let infosets = &mut self.tree.infosets;
        infosets.push(Infoset {
            player,
            name,
            menu: self.interner.menu(actions),
            first_node,
            first_move,
        });
        self.tree.move_count += actions.len();
        self.infosets
            .push(|id| hash((infosets[id].player, infosets[id].name)))
    }

    /// Where each of the set's actions stands among these, unless they are in the same order.
    fn reorder(&self, infoset: u32, actions: &[Label]) -> Built<Option<Vec<usize>>> {
        let infoset = &self.tree.infosets[infoset as usize];
        let listed = &*self.interner.store.menus[infoset.menu as usize];
        if listed == actions {
            return Ok(None);
        }
        let places: FxHashMap<&Label, usize> = actions.iter().zip(0..).collect();
        let order: Option<Vec<usize>> = listed
            .iter()
            .map(|action| places.get(action).copied())
            .collect();
        if order.is_some() && listed.len() == actions.len() {
            return Ok(order);
        }

        let above = self.tree.ancestors(infoset.first_node as usize);
        let mut earlier_play: Vec<Step> =
            above.map(|(node, index)| self.step(node, index)).collect();
        earlier_play.reverse();
        Err(BuildError::ActionMismatch(Box::new(ActionMismatch {
            name: Label::sequence(&self.names.names.sequence(infoset.name)),
            earlier_play,
            earlier_actions: listed.into(),
        })))
    }

    fn step(&self, node: usize, index: usize) -> Step {
        let store = &self.interner.store;
        let infoset = self
            .tree
            .infoset_at(node)
            .map(|infoset| &self.tree.infosets[infoset]);
        let action = match infoset {
            Some(infoset) => &store.menus[infoset.menu as usize][index],
            None => {
                &store.lotteries[(self.tree.records[node].content & !CHANCE) as usize].outcomes
                    [index]
            }
        };
        Step {
            player: infoset.map(|infoset| infoset.player as usize),
            index,
            action: action.clone(),
        }
    }

    fn push(&mut self, content: u32, actions: usize) -> Built<()> {
        assert!(!self.is_finished(), "the tree is already whole");
        if self.node_count() + actions >= MAX_NODES || self.tree.move_count >= MAX_NODES {
            return Err(BuildError::TooLarge);
        }
        let node = self.node_count() as u32;
        let (parent, action) = self
            .open
            .last()
            .map_or((NONE, 0), |open| (open.node, open.action));
        self.tree.records.push(Record {
            content,
            parent,
            action,
            end: node + 1,
        });
        if actions > 0 {
            self.open.push(Open {
                node,
                action: 0,
                actions: actions as u32,
                trail: self.trail.len(),
            });
            return Ok(());
        }
        // A leaf closes each node above it that is at its last action.
        while let Some(done) = self.open.pop_if(|open| open.action + 1 == open.actions) {
            self.tree.records[done.node as usize].end = node + 1;
        }
        // The next one up turns to its next action, and what was seen since it opened is forgotten.
        if let Some(open) = self.open.last_mut() {
            open.action += 1;
            for player in self.trail.drain(open.trail..) {
                let seen = &mut self.seen[player as usize];
                seen.values.pop();
                seen.names.truncate(seen.values.len());
            }
        }
        Ok(())
    }
}

impl Tree {
    /// The players move in order and see nothing, so set `p` is player `p`'s, and the leaves are the cells in order.
    pub fn from_table(table: &Table, control: &Control) -> Result<Tree> {
        let count = table.players().len();
        let mut builder = TreeBuilder::new(table.players().into());
        let mut payoffs = Vec::with_capacity(count);
        for cell in 0..table.cells() {
            if cell % 4096 == 0 {
                control.check()?;
            }
            for player in builder.depth()..count {
                builder.decision(player, table.actions(player), None)?;
            }
            payoffs.clear();
            payoffs.extend((0..count).map(|player| table.payoffs(player)[cell].clone()));
            builder.leaf(&payoffs)?;
        }
        Ok(builder.finish())
    }
}
