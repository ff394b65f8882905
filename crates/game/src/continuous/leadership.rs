//! The game in which one player announces a strategy before anything else happens.

use super::{Continuous, Node, Seen, defer_chance};

impl Continuous {
    /// For a game in which nobody sees a move, and a leader whose moves are all continuous. The decisions keep their numbers.
    pub fn led_by(&self, leader: usize) -> Continuous {
        let announced = Vec::from_iter(self.decisions_of(leader));
        let mut decisions = self.decisions.clone();
        for decision in &mut decisions {
            if decision.player == leader {
                decision.seen.clear();
            } else {
                decision
                    .seen
                    .extend(announced.iter().copied().map(Seen::Number));
                decision.observed.extend(&announced);
            }
        }

        // The leader's moves come first, and are passed over where they stood.
        let is_announced =
            |node: &Node| matches!(node, Node::Move(own, _) if announced.contains(own));
        let mut places = Vec::new();
        let mut next = announced.len();
        for node in &self.nodes {
            places.push(next);
            next += usize::from(!is_announced(node));
        }
        let opening = announced.iter().zip(1..);
        let mut nodes = Vec::from_iter(opening.map(|(&own, child)| Node::Move(own, vec![child])));
        for node in self.nodes.iter().filter(|node| !is_announced(node)) {
            nodes.push(node.clone());
            for (branch, child) in node.children().into_iter().enumerate() {
                let parent = nodes.len() - 1;
                super::chance::link(&mut nodes, parent, branch, places[child]);
            }
        }
        Continuous::new(self.players.clone(), decisions, defer_chance(&nodes).0)
    }
}
