//! Ordinary games that are cut from a signalling game: what follows a message under some belief, and what one type faces.
//!
//! They keep its decisions' numbers, and have one more player. That onlooker is paid nothing, and makes the moves that
//! only stand for a signal, a belief or a probability.

use std::cmp::Ordering;

use super::Signalling;
use crate::continuous::{Continuous, Decision, Node, Range, defer_chance, variable};
use selten_math::Rational;
use selten_math::polynomial::{Formula, Multivariate};

/// A game that is being built. Each step goes on where the last one left off.
pub struct Draft<'a> {
    game: &'a Signalling,
    pub decisions: Vec<Decision>,
    nodes: Vec<Node>,
    /// Finite decisions, each with the onlooker's moves that give the probabilities of its actions.
    mixed: Vec<(usize, Vec<usize>)>,
}

impl<'a> Draft<'a> {
    pub fn new(game: &'a Signalling) -> Draft<'a> {
        Draft {
            game,
            decisions: game.tree.decisions.clone(),
            nodes: Vec::new(),
            mixed: Vec::new(),
        }
    }

    /// A new decision of the onlooker's, from 0 up to `high`.
    pub fn unknown(&mut self, high: Option<Formula>) -> usize {
        self.decisions.push(Decision {
            player: self.game.tree.players.len(),
            name: "a probability".into(),
            range: Range::Interval(Rational::ZERO.into(), high),
            seen: Vec::new(),
            observed: Vec::new(),
            conditions: Vec::new(),
            also_seen: Vec::new(),
        });
        self.decisions.len() - 1
    }

    /// Makes some continuous moves.
    pub fn choose(&mut self, decisions: &[usize]) {
        for &decision in decisions {
            let next = self.nodes.len() + 1;
            self.nodes.push(Node::Move(decision, vec![next]));
        }
    }

    /// Makes them the onlooker's.
    pub fn suppose(&mut self, decisions: &[usize]) {
        for &decision in decisions {
            self.decisions[decision].player = self.game.tree.players.len();
        }
        self.choose(decisions);
    }

    /// Leaves out of the game the plays in which a polynomial has another sign.
    fn require(&mut self, test: &Multivariate, sign: Ordering) {
        let place = self.nodes.len();
        let mut children = [place + 1, place + 2, place + 3];
        children.swap((sign as isize + 1) as usize, 2);
        let nodes = [
            Node::Test(test.clone(), children),
            Node::Undefined,
            Node::Undefined,
        ];
        self.nodes.extend(nodes);
    }

    /// One of several games follows, by the onlooker's choice. `build` makes each.
    pub fn either(&mut self, count: usize, mut build: impl FnMut(&mut Self, usize)) {
        let decision = self.unknown(None);
        let labels = (0..count).map(|own| Rational::from(own).into());
        self.decisions[decision].range = Range::Actions(labels.collect());
        let place = self.hold();
        let mut children = Vec::new();
        for branch in 0..count {
            children.push(self.nodes.len());
            build(self, branch);
        }
        self.nodes[place] = Node::Move(decision, children);
    }

    /// From here on, chance makes a finite decision. It gives the moves that are the odds of the actions.
    pub fn mix(&mut self, decision: usize) -> Vec<usize> {
        let count = self.decisions[decision].actions().map_or(0, <[_]>::len);
        let odds = Vec::from_iter((0..count).map(|_| self.unknown(Some(Rational::ONE.into()))));
        self.mixed.push((decision, odds.clone()));
        odds
    }

    /// Ends with all that follows a message, where the others have this belief, by type.
    pub fn reply(&mut self, message: usize, belief: &[Formula]) {
        let routes = &self.game.messages[message].routes;

        // A type that moves again must care what follows even where nobody believes in it. The belief then weighs the
        // others' payoffs, and all the types are equally likely.
        let is_in_payoffs = self.game.can_weigh_payoffs(message);
        let senders = Rational::from(routes.iter().flatten().count());
        let place = self.hold();
        let mut branches = Vec::new();
        for (route, believed) in routes.iter().zip(belief) {
            let (odds, weight) = match is_in_payoffs {
                true => (
                    senders.recip().into(),
                    believed * Formula::from(senders.clone()),
                ),
                false => (believed.clone(), Rational::ONE.into()),
            };
            for (chance, node) in route.iter().flat_map(|own| &own.nodes) {
                branches.push((
                    &odds * Formula::from(chance.clone()),
                    self.copy(*node, &weight),
                ));
            }
        }
        self.nodes[place] = Node::Chance(branches);
    }

    /// Ends with all that follows when one type sends a message.
    pub fn reply_to(&mut self, message: usize, sender: usize) {
        let place = self.hold();
        let mut branches = Vec::new();
        let route = &self.game.messages[message].routes[sender];
        for (chance, node) in route.iter().flat_map(|own| &own.nodes) {
            branches.push((
                chance.clone().into(),
                self.copy(*node, &Rational::ONE.into()),
            ));
        }
        self.nodes[place] = Node::Chance(branches);
    }

    pub fn finish(self) -> Continuous {
        let mut players = self.game.tree.players.clone();
        players.push(players[self.game.sender].clone());
        Continuous::new(players, self.decisions, defer_chance(&self.nodes).0)
    }

    /// The place of a node that is written after its children.
    fn hold(&mut self) -> usize {
        self.nodes.push(Node::Undefined);
        self.nodes.len() - 1
    }

    /// A subtree, in which the payoffs of all but the sender are multiplied by a weight.
    fn copy(&mut self, node: usize, weight: &Formula) -> usize {
        let start = self.nodes.len();
        let mut copy = self.game.tree.nodes[node].clone();
        if let Node::Move(decision, children) = &copy
            && let Some((_, odds)) = self.mixed.iter().find(|own| own.0 == *decision).cloned()
        {
            self.choose(&odds);
            let odds = odds.iter().map(|&own| Formula::variable(variable(own)));
            copy = Node::Chance(odds.zip(children.iter().copied()).collect());
        }

        let place = self.hold();
        let children: Vec<&mut usize> = match &mut copy {
            Node::Chance(branches) => branches.iter_mut().map(|own| &mut own.1).collect(),
            Node::Move(_, children) => children.iter_mut().collect(),
            Node::Test(_, children) => children.iter_mut().collect(),
            Node::Undefined => Vec::new(),
            Node::Leaf(payoffs) => {
                for (player, payoff) in payoffs.iter_mut().enumerate() {
                    if player != self.game.sender {
                        *payoff *= weight;
                    }
                }
                payoffs.push(Rational::ZERO.into());
                Vec::new()
            }
        };
        for child in children {
            *child = self.copy(*child, weight);
        }
        self.nodes[place] = copy;
        start
    }
}

impl Signalling {
    /// What follows a message under a belief, after each signal at which some polynomials have these signs.
    pub fn believing(
        &self,
        message: usize,
        belief: &[Formula],
        signs: &[(Multivariate, Ordering)],
    ) -> Continuous {
        let mut draft = Draft::new(self);
        draft.suppose(&self.messages[message].signals);
        for (test, sign) in signs {
            draft.require(test, *sign);
        }
        draft.reply(message, belief);
        let mut game = draft.finish();

        // The signal is given, so to have seen it is no reply to a move.
        let replies = &self.messages[message].replies;
        for decision in &mut game.decisions {
            decision.observed.retain(|own| replies.contains(own));
        }
        game
    }

    /// Whether the sender moves again after a message, while nobody else ever learns anything of the type.
    fn can_weigh_payoffs(&self, message: usize) -> bool {
        let message = &self.messages[message];
        let is_sender = |own: &usize| self.tree.decisions[*own].player == self.sender;
        message.replies.iter().any(is_sender)
            && message.routes.iter().flatten().all(|route| {
                let (after, _) = route.decisions_after(&self.tree, self.sender);
                let mut replies = message.replies.iter();
                replies.all(|own| is_sender(own) || after.contains(own))
            })
    }
}
