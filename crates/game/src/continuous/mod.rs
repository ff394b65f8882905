//! A game with continuous actions or types, as a tree in which such a move has one branch and a variable.
//!
//! Nothing here solves it.

mod branches;
mod chance;
mod law;
mod leadership;
mod pieces;
mod subgames;

use std::cmp::Ordering;

pub use branches::{Signs, runs_of_signs};
pub use chance::defer_chance;
pub use law::Law;
pub use pieces::{Leaves, MAX_PIECES, Piece, branch};

use crate::Label;

use selten_math::Rational;
use selten_math::polynomial::{Formula, Multivariate};

/// The variable that stands for a varied parameter.
pub const PARAMETER: usize = 0;

/// The variable that stands for what is chosen at a decision.
pub fn variable(decision: usize) -> usize {
    decision + 1
}

#[derive(Clone, Debug, PartialEq)]
pub enum Range {
    /// It may have no top.
    Interval(Formula, Option<Formula>),
    Actions(Vec<Label>),
    /// Nobody chooses: it is the player's type, or else a move of chance, whose `player` means nothing.
    Draw {
        law: Law,
        is_type: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Seen {
    Label(Label),
    /// What was chosen at this continuous decision.
    Number(usize),
}

impl Seen {
    pub fn label(&self) -> Option<&Label> {
        match self {
            Seen::Label(label) => Some(label),
            Seen::Number(_) => None,
        }
    }

    pub fn number(&self) -> Option<usize> {
        match self {
            Seen::Number(decision) => Some(*decision),
            Seen::Label(_) => None,
        }
    }
}

/// An information set; or all of them, if they differ only in continuous values that were seen.
#[derive(Clone, Debug)]
pub struct Decision {
    pub player: usize,
    /// Of its variable in the rules.
    pub name: String,
    pub range: Range,
    pub seen: Vec<Seen>,
    /// The decisions of players whose results it has seen.
    pub observed: Vec<usize>,
    /// The signs that the rules have tested of the continuous values that it has seen.
    pub conditions: Vec<(Multivariate, Ordering)>,
    /// The other lists of continuous decisions that may stand in the places of [`Decision::numbers_seen`], as when each
    /// type of a sender has a move of its own. The range and the conditions are written in the first list.
    pub also_seen: Vec<Vec<usize>>,
}

impl Decision {
    /// The continuous decisions that it has seen, in order.
    pub fn numbers_seen(&self) -> impl Iterator<Item = usize> + '_ {
        self.seen.iter().filter_map(Seen::number)
    }

    /// The variable that stands in the place of one of its own, where it has seen the continuous decisions `actual`.
    pub fn variable_among(&self, actual: &[usize], own: usize) -> usize {
        let mut places = self.numbers_seen().zip(actual);
        let found = places.find(|(formal, _)| variable(*formal) == own);
        found.map_or(own, |(_, &seen)| variable(seen))
    }

    /// All that it has seen but the continuous values, in order.
    pub fn labels_seen(&self) -> impl Iterator<Item = &Label> {
        self.seen.iter().filter_map(Seen::label)
    }

    /// Whether one player makes both knowing the same, and so may change them together. Two types of a player may not.
    pub fn is_joint_with(&self, other: &Decision) -> bool {
        self.player == other.player
            && self.law().is_none()
            && other.law().is_none()
            && self.seen == other.seen
            && self.conditions == other.conditions
    }

    /// Whether its conditions hold, given the value of each variable that it has seen.
    pub fn is_met_after(&self, value: &dyn Fn(usize) -> Option<Rational>) -> bool {
        let mut conditions = self.conditions.iter();
        conditions.all(|(test, sign)| test.fix(value).leading().sign() == *sign)
    }

    pub fn actions(&self) -> Option<&[Label]> {
        if let Range::Actions(actions) = &self.range {
            Some(actions)
        } else {
            None
        }
    }

    /// What it is drawn from, if nobody chooses.
    pub fn law(&self) -> Option<&Law> {
        match &self.range {
            Range::Draw { law, .. } => Some(law),
            _ => None,
        }
    }

    /// The ends of its interval, if they are numbers.
    pub fn constant_interval(&self) -> Option<(Rational, Option<Rational>)> {
        let (low, high) = self.interval()?;
        let high = match high {
            Some(high) => Some(high.as_constant()?),
            None => None,
        };
        Some((low.as_constant()?, high))
    }

    pub fn interval(&self) -> Option<(&Formula, Option<&Formula>)> {
        if let Range::Interval(low, high) = &self.range {
            Some((low, high.as_ref()))
        } else {
            None
        }
    }
}

#[derive(Clone, Debug)]
pub enum Node {
    Leaf(Vec<Formula>),
    /// Each child with its probability.
    Chance(Vec<(Formula, usize)>),
    /// The decision, and a child for each action or one for a continuous move.
    Move(usize, Vec<usize>),
    /// The rules go on by the sign of a polynomial in the moves: negative, zero or positive.
    Test(Multivariate, [usize; 3]),
    /// The profiles that lead here are out of the game: a payoff is undefined, or there are none.
    Undefined,
}

/// What lies between the start of a subgame and the starts of those inside it.
#[derive(Clone, Debug, Default)]
pub struct Stage {
    pub decisions: Vec<usize>,
    /// The continuous decisions that came before.
    pub history: Vec<usize>,
    /// The variables of those decisions, and the parameter, as far as they matter in the subgame. They are in order.
    pub depends_on: Vec<usize>,
    /// No other subgame follows.
    pub is_last: bool,
}

#[derive(Clone, Debug)]
pub struct Continuous {
    pub players: Vec<Label>,
    pub decisions: Vec<Decision>,
    /// In depth-first order.
    pub nodes: Vec<Node>,
    /// By node, if a subgame starts there. A leaf starts none.
    pub stages: Vec<Option<Stage>>,
    is_simultaneous: bool,
}

impl Node {
    pub fn children(&self) -> Vec<usize> {
        match self {
            Node::Leaf(_) | Node::Undefined => Vec::new(),
            Node::Test(_, children) => children.to_vec(),
            Node::Chance(children) => children.iter().map(|child| child.1).collect(),
            Node::Move(_, children) => children.clone(),
        }
    }
}

impl Continuous {
    pub fn new(players: Vec<Label>, decisions: Vec<Decision>, nodes: Vec<Node>) -> Continuous {
        let ends = subgames::last_descendants(&nodes);
        let stages = subgames::stages(&decisions, &nodes, &ends);

        // To be called on only after some action is to see it.
        let mut is_simultaneous = decisions
            .iter()
            .all(|decision| decision.observed.is_empty());
        for (place, node) in nodes.iter().enumerate() {
            if let Node::Move(_, children) = node
                && children.len() > 1
                && is_simultaneous
            {
                is_simultaneous = stages[place + 1..=ends[place]].iter().all(Option::is_none);
            }
        }
        Continuous {
            players,
            decisions,
            nodes,
            stages,
            is_simultaneous,
        }
    }

    /// Nobody sees a player's move before making their own.
    pub fn is_simultaneous(&self) -> bool {
        self.is_simultaneous
    }

    /// Somebody sees a continuous move, so that their strategy is a function.
    pub fn observes_continuous_move(&self) -> bool {
        self.decisions
            .iter()
            .any(|decision| decision.numbers_seen().next().is_some())
    }

    /// Somebody sees a continuous move without knowing all that its mover knew.
    pub fn has_continuous_signals(&self) -> bool {
        self.decisions.iter().any(|own| !own.also_seen.is_empty())
    }

    /// The continuous decisions that a decision sees on one path of the tree, given which were made on that path.
    pub fn seen_on_path(&self, decision: usize, is_made: &dyn Fn(usize) -> bool) -> Vec<usize> {
        let own = &self.decisions[decision];
        let mut others = own.also_seen.iter();
        match others.find(|list| list.iter().all(|&earlier| is_made(earlier))) {
            Some(list) => list.clone(),
            None => own.numbers_seen().collect(),
        }
    }

    /// All the decisions are one player's.
    pub fn has_one_mover(&self) -> bool {
        let mut pairs = self.decisions.windows(2);
        pairs.all(|pair| pair[0].player == pair[1].player)
    }

    /// Somebody replies to a move although no subgame starts between the two.
    pub fn has_signals(&self) -> bool {
        self.subgames()
            .any(|(_, stage)| self.has_reply_among(&stage.decisions))
    }

    pub fn has_reply_among(&self, decisions: &[usize]) -> bool {
        let mut observed = decisions
            .iter()
            .flat_map(|&own| &self.decisions[own].observed);
        observed.any(|heard| decisions.contains(heard))
    }

    /// Chance's continuous moves count as types.
    pub fn has_continuous_types(&self) -> bool {
        self.draws().next().is_some()
    }

    /// The decisions that are drawn from continuous distributions.
    pub fn draws(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.decisions.len()).filter(|&own| self.decisions[own].law().is_some())
    }

    /// The first variable that stands for nothing in the game.
    pub fn spare_variable(&self) -> usize {
        variable(self.decisions.len())
    }

    /// Each with the node at which it starts.
    pub fn subgames(&self) -> impl Iterator<Item = (usize, &Stage)> {
        self.stages
            .iter()
            .enumerate()
            .filter_map(|(node, stage)| Some((node, stage.as_ref()?)))
    }

    /// Some decisions, in groups of those that are joint.
    pub fn joint_groups(&self, decisions: &[usize]) -> Vec<Vec<usize>> {
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for &decision in decisions {
            let own = &self.decisions[decision];
            let mut known = groups.iter_mut();
            match known.find(|group| own.is_joint_with(&self.decisions[group[0]])) {
                Some(group) => group.push(decision),
                None => groups.push(vec![decision]),
            }
        }
        groups
    }

    /// The decisions that a player makes.
    pub fn decisions_of(&self, player: usize) -> impl Iterator<Item = usize> + '_ {
        (0..self.decisions.len()).filter(move |&decision| {
            let own = &self.decisions[decision];
            own.player == player && own.law().is_none()
        })
    }
}
