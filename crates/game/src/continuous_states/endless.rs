//! Whether play can go on for ever, which matters to a player who does not discount.

use super::{ContinuousStates, State};
use crate::continuous::Node;
use selten_math::Rational;
use selten_math::polynomial::Formula;

impl ContinuousStates {
    /// Whether somebody does not discount, and the players might keep the game from ending.
    pub fn may_be_endless(&self) -> bool {
        self.discounts.iter().any(Rational::is_one) && self.may_cycle(&|_| true)
    }

    /// Whether the player never gains by going on, and loses without bound by going on for ever.
    pub fn is_delay_costly(&self, player: usize) -> bool {
        let sign = |payoffs: &[Formula]| payoffs[player].as_constant().map(|own| own.sign());
        for state in &self.states {
            for &leaf in state.transitions.keys() {
                if let Node::Leaf(payoffs) = &state.moves.nodes[leaf]
                    && sign(payoffs).is_none_or(|sign| sign.is_gt())
                {
                    return false;
                }
            }
        }
        !self.may_cycle(&|payoffs| sign(payoffs).is_some_and(|sign| sign.is_eq()))
    }

    /// False only if no play stays for ever among the leaves whose payoffs pass the test.
    fn may_cycle(&self, is_allowed: &dyn Fn(&[Formula]) -> bool) -> bool {
        if self.horizon.is_some() {
            return false;
        }

        // States are struck out until play can stay among those that are left.
        let mut is_kept = vec![true; self.states.len()];
        loop {
            let mut has_struck = false;
            for (number, state) in self.states.iter().enumerate().rev() {
                if is_kept[number] && !state.may_stay(&is_kept, is_allowed) {
                    is_kept[number] = false;
                    has_struck = true;
                }
            }
            if !has_struck {
                return is_kept.contains(&true);
            }
        }
    }
}

impl State {
    /// Whether some moves may be sure to lead to a state that is kept.
    fn may_stay(&self, is_kept: &[bool], is_allowed: &dyn Fn(&[Formula]) -> bool) -> bool {
        // Children come after their parents, so going backwards finds them ready.
        let mut stays = vec![false; self.moves.nodes.len()];
        for (place, node) in self.moves.nodes.iter().enumerate().rev() {
            stays[place] = match node {
                Node::Leaf(payoffs) => is_allowed(payoffs) && self.may_lead_to(place, is_kept),
                Node::Chance(branches) => branches.iter().all(|(_, child)| stays[*child]),
                Node::Move(_, children) => children.iter().any(|&child| stays[child]),
                Node::Test(_, children) => children.iter().any(|&child| stays[child]),
                Node::Undefined => false,
            };
        }
        stays[0]
    }

    fn may_lead_to(&self, leaf: usize, is_kept: &[bool]) -> bool {
        let mut total = Formula::from(Rational::ZERO);
        for (next, probability) in self.transitions.get(&leaf).into_iter().flatten() {
            if is_kept[*next] {
                total += probability;
            }
        }
        total.as_constant().is_none_or(|total| total.is_one())
    }
}
