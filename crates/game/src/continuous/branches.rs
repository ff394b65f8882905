//! The branches of a test, with those after which the game goes on alike taken as one: `x ≤ 3` and `x > 3`.

use std::cmp::Ordering::{self, Equal, Greater, Less};

pub use selten_math::piecewise::Signs;

use super::{Continuous, Node, branch};

/// The most nodes that are compared to see whether two branches are alike.
const MAX_COMPARED: usize = 50;

/// The three signs in order, with zero joined to the sides that are alike.
pub fn runs_of_signs(is_alike: impl Fn(Ordering, Ordering) -> bool) -> Vec<Signs> {
    match (is_alike(Less, Equal), is_alike(Equal, Greater)) {
        (true, true) => vec![Less..=Greater],
        (true, false) => vec![Less..=Equal, Greater..=Greater],
        (false, true) => vec![Less..=Less, Equal..=Greater],
        (false, false) => vec![Less..=Less, Equal..=Equal, Greater..=Greater],
    }
}

impl Continuous {
    /// Of a [`Node::Test`], each with one of its children.
    pub fn branches(&self, children: &[usize; 3]) -> Vec<(Signs, usize)> {
        let child = |sign: Ordering| branch(children, sign);
        let runs = runs_of_signs(|a, b| self.are_alike(child(a), child(b))).into_iter();
        runs.map(|signs| (signs.clone(), child(*signs.start())))
            .collect()
    }

    fn are_alike(&self, first: usize, second: usize) -> bool {
        let mut pending = vec![(first, second)];
        for _ in 0..MAX_COMPARED {
            let Some((first, second)) = pending.pop() else {
                return true;
            };
            let is_alike = match (&self.nodes[first], &self.nodes[second]) {
                (Node::Undefined, Node::Undefined) => true,
                (Node::Leaf(a), Node::Leaf(b)) => a == b,
                (Node::Test(a, _), Node::Test(b, _)) => a == b,
                (Node::Move(a, _), Node::Move(b, _)) => a == b,
                _ => false,
            };
            if !is_alike {
                return false;
            }
            let children = self.nodes[first].children().into_iter();
            pending.extend(children.zip(self.nodes[second].children()));
        }
        false
    }
}
