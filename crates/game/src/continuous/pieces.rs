//! The tests in the rules cut the profiles into pieces. On each piece, every payoff is one formula.

use std::cmp::Ordering;

use super::{Continuous, Node};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::{Error, Rational, Result};

/// The most pieces that are listed.
pub const MAX_PIECES: usize = 2_000;

/// The leaves that a play may reach, each with its probability.
pub type Leaves = Vec<(Formula, usize)>;

/// The profiles at which some polynomials have these signs.
pub struct Piece {
    pub signs: Vec<(Multivariate, Ordering)>,
    pub leaves: Leaves,
}

/// The child of a [`Node::Test`] for a sign.
pub fn branch(children: &[usize; 3], sign: Ordering) -> usize {
    children[(sign as isize + 1) as usize]
}

impl Continuous {
    /// From a node on, given each finite decision's action and each test's sign. Nothing if the payoffs are undefined.
    pub fn leaves(
        &self,
        node: usize,
        action: &dyn Fn(usize) -> usize,
        sign: &mut dyn FnMut(&Multivariate) -> Result<Ordering>,
    ) -> Result<Option<Leaves>> {
        let mut leaves = Vec::new();
        let mut pending = vec![(Formula::from(Rational::ONE), node)];
        while let Some((reach, node)) = pending.pop() {
            match &self.nodes[node] {
                Node::Leaf(_) => leaves.push((reach, node)),
                Node::Undefined => return Ok(None),
                Node::Move(_, children) if children.len() == 1 => {
                    pending.push((reach, children[0]))
                }
                Node::Move(decision, children) => {
                    pending.push((reach, children[action(*decision)]))
                }
                Node::Test(test, children) => pending.push((reach, branch(children, sign(test)?))),
                Node::Chance(children) => {
                    pending.extend(children.iter().map(|(odds, child)| (&reach * odds, *child)));
                }
            }
        }
        Ok(Some(leaves))
    }

    /// What a player expects from these leaves.
    pub fn payoff(&self, leaves: &Leaves, player: usize) -> Formula {
        let mut total = Formula::from(Rational::ZERO);
        for (reach, leaf) in leaves {
            if let Node::Leaf(payoffs) = &self.nodes[*leaf] {
                total += &(reach * &payoffs[player]);
            }
        }
        total
    }

    /// By player.
    pub fn payoffs(&self, leaves: &Leaves) -> Vec<Formula> {
        let players = 0..self.players.len();
        players.map(|player| self.payoff(leaves, player)).collect()
    }

    /// Everyone's expected payoff from a node on, given each finite decision's action. Nothing if it depends on a test.
    pub fn expected(&self, node: usize, action: &dyn Fn(usize) -> usize) -> Option<Vec<Formula>> {
        let leaves = self.leaves(node, action, &mut |_| Err(Error::Stopped));
        Some(self.payoffs(&leaves.ok()??))
    }

    /// The pieces from a node on in which the payoffs are defined. Some may hold no profile.
    pub fn pieces(&self, node: usize, action: &dyn Fn(usize) -> usize) -> Result<Vec<Piece>> {
        let mut pieces = Vec::new();
        let mut pending = vec![Vec::new()];
        while let Some(mut signs) = pending.pop() {
            if pieces.len() == MAX_PIECES {
                return Err(Error::Limit(format!(
                    "the payoffs have more than {MAX_PIECES} pieces, which is the limit"
                )));
            }
            let leaves = self.leaves_of_piece(node, action, &mut signs, &mut pending)?;
            pieces.extend(leaves.map(|leaves| Piece { signs, leaves }));
        }
        Ok(pieces)
    }

    /// Adds to some `signs` until they make a piece. A test that is new is taken to be negative, and its other signs
    /// are left `pending`.
    pub(crate) fn leaves_of_piece(
        &self,
        node: usize,
        action: &dyn Fn(usize) -> usize,
        signs: &mut Vec<(Multivariate, Ordering)>,
        pending: &mut Vec<Vec<(Multivariate, Ordering)>>,
    ) -> Result<Option<Leaves>> {
        self.leaves(node, action, &mut |test| {
            if let Some((_, sign)) = signs.iter().find(|(known, _)| known == test) {
                return Ok(*sign);
            }
            for other in [Ordering::Greater, Ordering::Equal] {
                pending.push([&signs[..], &[(test.clone(), other)]].concat());
            }
            signs.push((test.clone(), Ordering::Less));
            Ok(Ordering::Less)
        })
    }

    /// Whether no payoff or probability has a root, a logarithm or an exponential.
    pub fn is_rational(&self) -> bool {
        self.nodes.iter().all(|node| match node {
            Node::Leaf(payoffs) => payoffs.iter().all(Formula::is_rational),
            Node::Chance(branches) => branches.iter().all(|(odds, _)| odds.is_rational()),
            _ => true,
        })
    }

    pub fn has_tests(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node, Node::Test(..)))
    }
}
