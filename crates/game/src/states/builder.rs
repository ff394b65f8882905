//! Builds a stochastic game from a tree for each state, by cutting each tree into stages.
//!
//! A stage is a subgame less the subgames inside it, in strategic form. So moves in turn become stages one after
//! another, and the game stays as small as its trees unless something is hidden. Chance alone makes no stage.

use super::{Infoset, StagesBuilder, States};
use crate::Label;
use crate::tree::{Node, Tree};
use selten_math::{Control, Error, Rational, Result};
use std::sync::Arc;

/// The most states that a game may have.
pub const MAX_STATES: usize = 5_000_000;
/// Marks a successor that is still the number of a state, whose first stage is not yet known.
const STATE: u32 = 1 << 31;

pub fn require_few_states(count: usize) -> Result<()> {
    if count > MAX_STATES {
        return Err(Error::Limit(format!(
            "this game has more than {MAX_STATES} states, which is the limit"
        )));
    }
    Ok(())
}

pub struct StatesBuilder {
    players: Vec<Label>,
    names: Vec<Label>,
    roots: Vec<u32>,
    sets: Vec<Infoset>,
    stages: StagesBuilder,
    hides_nothing: bool,
}

/// One state's tree while it is cut.
struct Cutting<'a> {
    tree: &'a Tree,
    /// By node: the stage that it begins.
    stages: Vec<Option<u32>>,
    /// By node: where a leaf leads.
    transitions: Vec<&'a [(usize, Rational)]>,
    /// By node, so that an action's branch is found at once.
    children: Vec<Vec<usize>>,
    /// By the tree's number of a set: the game's.
    sets: Vec<Option<usize>>,
}

impl<'a> Cutting<'a> {
    /// The subgames that begin at `roots` become the stages from `first` on.
    fn new(
        tree: &'a Tree,
        transitions: &'a [Vec<(usize, Rational)>],
        roots: &[usize],
        first: u32,
    ) -> Cutting<'a> {
        let nodes = 0..tree.node_count();
        let mut cutting = Cutting {
            tree,
            stages: vec![None; tree.node_count()],
            transitions: vec![&[]; tree.node_count()],
            children: nodes.map(|node| tree.children(node).collect()).collect(),
            sets: vec![None; tree.infoset_count()],
        };
        for ((leaf, _), next) in tree.leaves().zip(transitions) {
            cutting.transitions[leaf] = next;
        }
        for (&root, stage) in roots.iter().zip(first..) {
            cutting.stages[root] = Some(stage);
        }
        cutting
    }

    /// The last set and action of a player's own on the way from a stage's root to a node.
    fn earlier_choice(&self, root: usize, node: usize, player: usize) -> Option<(u32, u32)> {
        let tree = self.tree;
        let mut way = tree.ancestors(node).take_while(|&(above, _)| above >= root);
        way.find_map(|(above, action)| {
            let set = tree
                .infoset_at(above)
                .filter(|&set| tree.mover(set) == player)?;
            Some((self.sets[set]? as u32, action as u32))
        })
    }
}

/// The tree's root, and that of each subgame in which somebody moves outside the subgames within it.
fn stage_roots(tree: &Tree) -> Vec<usize> {
    let mut roots = tree.subgame_roots();
    let mut has_choice = vec![false; tree.node_count()];
    for node in (1..tree.node_count()).rev() {
        has_choice[node] |= tree.infoset_at(node).is_some();
        if has_choice[node]
            && roots.binary_search(&node).is_err()
            && let Some((parent, _)) = tree.parent(node)
        {
            has_choice[parent] = true;
        }
    }
    roots.retain(|&root| root == 0 || has_choice[root]);
    roots
}

/// Moves on to the next cell's plans, with the last player's changing fastest.
fn advance(plans: &mut [usize], sizes: &[usize]) {
    for (plan, size) in plans.iter_mut().zip(sizes).rev() {
        *plan = (*plan + 1) % size;
        if *plan > 0 {
            return;
        }
    }
}

/// What one cell pays and where it leads, with the nodes that are still to be followed.
struct Cell {
    payoffs: Vec<Rational>,
    successors: Vec<(u32, Rational)>,
    pending: Vec<(usize, Rational)>,
}

impl Cell {
    /// Follows each player's plan from a stage's root, down to leaves and to other stages.
    fn play(&mut self, cutting: &Cutting, root: usize, sets: &[Infoset], plans: &[usize]) {
        let tree = cutting.tree;
        self.payoffs.fill(Rational::ZERO);
        self.pending.push((root, Rational::ONE));
        while let Some((node, reach)) = self.pending.pop() {
            if node != root
                && let Some(stage) = cutting.stages[node]
            {
                self.successors.push((stage, reach));
                continue;
            }
            match tree.node(node) {
                Node::Leaf(paid) => {
                    for (total, paid) in self.payoffs.iter_mut().zip(paid) {
                        *total += &reach * paid;
                    }
                    for (state, odds) in cutting.transitions[node] {
                        self.successors.push((STATE | *state as u32, &reach * odds));
                    }
                }
                Node::Chance(lottery) => {
                    let reaches = lottery.probabilities.iter().map(|odds| odds * &reach);
                    self.pending.extend(tree.children(node).zip(reaches));
                }
                Node::Decision { player, infoset } => {
                    let set = &sets[cutting.sets[infoset].expect("the stage's sets were added")];
                    let child = cutting.children[node][set.action_in(plans[player])];
                    self.pending.push((child, reach));
                }
            }
        }
    }
}

impl StatesBuilder {
    /// A discount for each player.
    pub fn new(players: Vec<Label>, discounts: Vec<Rational>) -> Result<StatesBuilder> {
        if discounts.len() != players.len() {
            let players = players.len();
            let discounts = discounts.len();
            return Err(Error::Invalid(format!(
                "there are {discounts} discounts, and the players number {players}"
            )));
        }
        let stages = StagesBuilder::new(discounts)?;
        Ok(StatesBuilder {
            players,
            names: Vec::new(),
            roots: Vec::new(),
            sets: Vec::new(),
            stages,
            hides_nothing: true,
        })
    }

    /// Adds the next state. For each leaf, in order, `transitions` has the numbers of the states that may follow with
    /// their probabilities; the game ends with whatever probability they leave.
    pub fn state(
        &mut self,
        name: Label,
        tree: &Tree,
        transitions: &[Vec<(usize, Rational)>],
        control: &Control,
    ) -> Result<()> {
        require_few_states(self.names.len() + 1)?;
        tree.require_perfect_recall()?;
        self.hides_nothing &= tree.has_perfect_information();
        let roots = stage_roots(tree);
        let first = self.stages.count() as u32;
        let mut cutting = Cutting::new(tree, transitions, &roots, first);
        self.roots.push(first);
        self.names.push(name);
        for root in roots {
            self.stage(&mut cutting, root, control)?;
        }
        Ok(())
    }

    fn stage(&mut self, cutting: &mut Cutting, root: usize, control: &Control) -> Result<()> {
        let first_set = self.sets.len();
        self.add_sets(cutting, root);

        // A player's plan is a number whose digits are the actions at that player's sets.
        let mut sizes = vec![1usize; self.players.len()];
        for set in self.sets[first_set..].iter_mut().rev() {
            set.stride = sizes[set.player];
            sizes[set.player] = sizes[set.player].saturating_mul(set.actions.len());
        }
        self.stages.stage(root == 0, &sizes)?;

        // Each combination of plans is a cell.
        let mut plans = vec![0; sizes.len()];
        let mut cell = Cell {
            payoffs: vec![Rational::ZERO; sizes.len()],
            successors: Vec::new(),
            pending: Vec::new(),
        };
        for number in 0..sizes.iter().product() {
            if number % 256 == 0 {
                control.check()?;
            }
            cell.play(cutting, root, &self.sets, &plans);
            self.stages.cell(&cell.payoffs, cell.successors.drain(..))?;
            advance(&mut plans, &sizes);
        }
        Ok(())
    }

    /// Adds the sets of the stage that begins at `root`.
    fn add_sets(&mut self, cutting: &mut Cutting, root: usize) {
        let tree = cutting.tree;
        let mut node = root;
        while node < tree.subtree(root).end {
            if node != root && cutting.stages[node].is_some() {
                node = tree.subtree(node).end;
                continue;
            }
            if let Node::Decision { player, infoset } = tree.node(node)
                && cutting.sets[infoset].is_none()
            {
                cutting.sets[infoset] = Some(self.sets.len());
                self.sets.push(Infoset {
                    name: tree.infoset_name(infoset),
                    player,
                    actions: self.shared(tree.actions(infoset)),
                    stage: self.stages.count(),
                    stride: 1,
                    parent: cutting.earlier_choice(root, node, player),
                });
            }
            node += 1;
        }
    }

    /// States of a family mostly have the same actions, which are then kept once.
    fn shared(&self, actions: &[Label]) -> Arc<[Label]> {
        let mut recent = self.sets.iter().rev().take(2 * self.players.len());
        match recent.find(|set| *set.actions == *actions) {
            Some(set) => set.actions.clone(),
            None => Arc::from(actions),
        }
    }

    /// `start` is a distribution over the numbers of the states.
    pub fn finish(
        mut self,
        start: Vec<(usize, Rational)>,
        horizon: Option<usize>,
        control: &Control,
    ) -> Result<States> {
        // Every state's first stage is known by now.
        self.stages.renumber(|next| {
            if next & STATE == 0 {
                return next;
            }
            let state = (next & !STATE) as usize;
            self.roots.get(state).copied().unwrap_or(u32::MAX)
        });

        let are_states = start
            .iter()
            .all(|(state, odds)| *state < self.names.len() && !odds.is_negative());
        let total: Rational = start.iter().map(|(_, odds)| odds).sum();
        if !are_states || !total.is_one() {
            return Err(Error::Invalid(
                "the start is a distribution over the states".into(),
            ));
        }
        if horizon == Some(0) {
            return Err(Error::Invalid("a horizon is at least one round".into()));
        }
        let stationary = self.stages.finish()?;
        let unrolled = horizon
            .map(|rounds| stationary.unrolled(rounds, control))
            .transpose()?;
        Ok(States {
            players: self.players,
            names: self.names,
            roots: self.roots,
            sets: self.sets,
            start,
            stationary,
            unrolled,
            hides_nothing: self.hides_nothing,
        })
    }
}
