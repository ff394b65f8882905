//! A game with continuous actions or types, as a tree in which such a move has one branch and a variable.
//!
//! Nothing here solves it.

mod subgames;
mod two_actions;

pub use two_actions::TwoActionGame;

use crate::Label;
use crate::auction::Distribution;
use selten_math::Rational;
use selten_math::polynomial::Formula;

/// The variable that stands for a varied parameter.
pub const PARAMETER: usize = 0;

/// The variable that stands for what is chosen at a decision.
pub fn variable(decision: usize) -> usize {
    decision + 1
}

#[derive(Clone, Debug, PartialEq)]
pub enum Range {
    Interval(Formula, Formula),
    Actions(Vec<Label>),
    /// Nobody chooses: it is the player's type.
    Type(Distribution),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Seen {
    Label(Label),
    /// What was chosen at this continuous decision.
    Number(usize),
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
}

impl Decision {
    /// The continuous decisions that it has seen, in order.
    pub fn numbers_seen(&self) -> impl Iterator<Item = usize> + '_ {
        self.seen.iter().filter_map(|seen| {
            if let Seen::Number(decision) = seen {
                Some(*decision)
            } else {
                None
            }
        })
    }

    pub fn actions(&self) -> Option<&[Label]> {
        if let Range::Actions(actions) = &self.range {
            Some(actions)
        } else {
            None
        }
    }

    /// The ends of its interval, if they are numbers.
    pub fn constant_interval(&self) -> Option<(Rational, Rational)> {
        let (low, high) = self.interval()?;
        low.as_constant().zip(high.as_constant())
    }

    pub fn interval(&self) -> Option<(&Formula, &Formula)> {
        if let Range::Interval(low, high) = &self.range {
            Some((low, high))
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
}

/// What lies between the start of a subgame and the starts of those inside it.
#[derive(Clone, Debug, Default)]
pub struct Stage {
    pub decisions: Vec<usize>,
    /// The continuous decisions that came before.
    pub history: Vec<usize>,
    /// Only leaves follow.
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
    fn children(&self) -> Vec<usize> {
        match self {
            Node::Leaf(_) => Vec::new(),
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

    pub fn has_continuous_types(&self) -> bool {
        self.decisions
            .iter()
            .any(|decision| matches!(decision.range, Range::Type(_)))
    }

    /// Each with the node at which it starts.
    pub fn subgames(&self) -> impl Iterator<Item = (usize, &Stage)> {
        self.stages
            .iter()
            .enumerate()
            .filter_map(|(node, stage)| Some((node, stage.as_ref()?)))
    }

    /// The decisions that a player makes.
    pub fn decisions_of(&self, player: usize) -> impl Iterator<Item = usize> + '_ {
        (0..self.decisions.len()).filter(move |&decision| {
            let own = &self.decisions[decision];
            own.player == player && !matches!(own.range, Range::Type(_))
        })
    }

    /// Everyone's expected payoff from a node on, if each finite decision takes the action that `action` gives.
    pub fn expected(&self, node: usize, action: &dyn Fn(usize) -> usize) -> Vec<Formula> {
        match &self.nodes[node] {
            Node::Leaf(payoffs) => payoffs.clone(),
            Node::Move(_, children) if children.len() == 1 => self.expected(children[0], action),
            Node::Move(decision, children) => self.expected(children[action(*decision)], action),
            Node::Chance(children) => {
                let mut total = vec![Formula::constant(Rational::ZERO); self.players.len()];
                for (odds, child) in children {
                    for (sum, own) in total.iter_mut().zip(self.expected(*child, action)) {
                        *sum += &(odds * own);
                    }
                }
                total
            }
        }
    }
}
