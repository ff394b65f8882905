//! Builds a stochastic game from a tree for each state, by cutting each tree into stages.
//!
//! A stage is a subgame less the subgames inside it, in strategic form. So moves in turn become stages one after
//! another, and the game stays as small as its trees unless something is hidden. Chance alone makes no stage.

use std::sync::Arc;

use super::{Infoset, StagesBuilder, States};
use crate::Label;
use crate::tree::{Node, Tree};
use selten_math::{Control, Error, Rational, Result};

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
        let mut cutting = Cutting {
            tree,
            stages: vec![None; tree.node_count()],
            transitions: vec![&[]; tree.node_count()],
            children: (0..tree.node_count())
                .map(|node| tree.children(node).collect())
                .collect(),
            sets: vec![None; tree.infoset_count()],
        };
        tree.leaves()
            .zip(transitions)
            .for_each(|((leaf, _), next)| cutting.transitions[leaf] = next);
        let mut roots = tree.subgame_roots();
        let mut has_choice = vec![false; tree.node_count()];
        for node in (1..tree.node_count()).rev() {
            has_choice[node] |= tree.infoset_at(node).is_some();
            if has_choice[node] && roots.binary_search(&node).is_err() {
                tree.parent(node)
                    .inspect(|&(parent, _)| has_choice[parent] = true);
            }
        }
        roots.retain(|&root| root == 0 || has_choice[root]);
        roots
            .iter()
            .zip(self.stages.count() as u32..)
            .for_each(|(&root, stage)| cutting.stages[root] = Some(stage));
        self.roots.push(self.stages.count() as u32);
        self.names.push(name);
        roots
            .into_iter()
            .try_for_each(|root| self.stage(&mut cutting, root, control))
    }

    fn stage(&mut self, cutting: &mut Cutting, root: usize, control: &Control) -> Result<()> {
        let tree = cutting.tree;
        let first_set = self.sets.len();
        self.add_sets(cutting, root);
        let mut sizes = vec![1usize; self.players.len()];
        for set in self.sets[first_set..].iter_mut().rev() {
            set.stride = sizes[set.player];
            sizes[set.player] = sizes[set.player].saturating_mul(set.actions.len());
        }
        self.stages.stage(root == 0, &sizes)?;
        let mut plans = vec![0; sizes.len()];
        let mut pending = Vec::new();
        let mut successors = Vec::new();
        let mut payoffs = vec![Rational::ZERO; sizes.len()];
        for cell in 0..sizes.iter().product() {
            if cell % 256 == 0 {
                control.check()?;
            }
            pending.push((root, Rational::ONE));
            payoffs.fill(Rational::ZERO);
            while let Some((node, reach)) = pending.pop() {
                match (
                    cutting.stages[node].filter(|_| node != root),
                    tree.node(node),
                ) {
                    (Some(stage), _) => successors.push((stage, reach)),
                    (None, Node::Leaf(paid)) => {
                        payoffs
                            .iter_mut()
                            .zip(paid)
                            .for_each(|(total, paid)| *total += &reach * paid);
                        let next = cutting.transitions[node].iter();
                        successors.extend(
                            next.map(|(state, odds)| (STATE | *state as u32, &reach * odds)),
                        );
                    }
                    (None, Node::Chance(lottery)) => {
                        pending.extend(
                            tree.children(node)
                                .zip(lottery.probabilities.iter().map(|odds| odds * &reach)),
                        );
                    }
                    (None, Node::Decision { player, infoset }) => {
                        let set =
                            &self.sets[cutting.sets[infoset].expect("the stage's sets were added")];
                        pending.push((cutting.children[node][set.action_in(plans[player])], reach));
                    }
                }
            }
            self.stages.cell(&payoffs, successors.drain(..))?;
            for (plan, size) in plans.iter_mut().zip(&sizes).rev() {
                *plan = (*plan + 1) % size;
                if *plan > 0 {
                    break;
                }
            }
        }
        Ok(())
    }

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
                let mut above = tree.ancestors(node).take_while(|&(above, _)| above >= root);
                let parent = above.find_map(|(above, action)| {
                    let earlier = tree
                        .infoset_at(above)
                        .filter(|&earlier| tree.mover(earlier) == player)?;
                    Some((cutting.sets[earlier]? as u32, action as u32))
                });
                // States of a family mostly have the same actions, which are then kept once.
                let mut recent = self.sets.iter().rev().take(2 * self.players.len());
                let shared = recent
                    .find(|set| *set.actions == *tree.actions(infoset))
                    .map(|set| set.actions.clone());
                let actions = shared.unwrap_or_else(|| Arc::from(tree.actions(infoset)));
                let name = tree.infoset_name(infoset);
                let stage = self.stages.count();
                cutting.sets[infoset] = Some(self.sets.len());
                self.sets.push(Infoset {
                    name,
                    player,
                    actions,
                    stage,
                    stride: 1,
                    parent,
                });
            }
            node += 1;
        }
    }

    /// `start` is a distribution over the numbers of the states.
    pub fn finish(
        mut self,
        start: Vec<(usize, Rational)>,
        horizon: Option<usize>,
        control: &Control,
    ) -> Result<States> {
        let root = |state: u32| self.roots.get(state as usize).copied().unwrap_or(u32::MAX);
        self.stages.renumber(|next| {
            if next & STATE == 0 {
                next
            } else {
                root(next & !STATE)
            }
        });
        let is_state =
            |(state, odds): &(usize, Rational)| *state < self.names.len() && !odds.is_negative();
        if !start.iter().all(is_state)
            || !start
                .iter()
                .map(|(_, odds)| odds)
                .sum::<Rational>()
                .is_one()
        {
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
        let StatesBuilder {
            players,
            names,
            roots,
            sets,
            hides_nothing,
            ..
        } = self;
        let game = States {
            players,
            names,
            roots,
            sets,
            start,
            stationary,
            unrolled,
            hides_nothing,
        };
        let is_undiscounted =
            (0..game.players.len()).any(|player| game.stationary.discount(player).is_one());
        if let Some((stage, cell)) = (is_undiscounted && horizon.is_none())
            .then(|| game.stationary.endless_cell())
            .flatten()
        {
            let chosen = |(set, action): (&Infoset, &Label)| {
                format!("{} chooses {action}", game.players[set.player])
            };
            let choices: Vec<_> = game.choices(stage, cell).map(chosen).collect();
            let how = if choices.is_empty() {
                String::new()
            } else {
                format!(" when {}", choices.join(" and "))
            };
            return Err(Error::Invalid(format!(
                "a discount of 1 needs a horizon or play that is sure to `end`, but play can come back to the state {} \
                 for ever{how}",
                game.names[game.state_of(stage)]
            )));
        }
        Ok(game)
    }
}
