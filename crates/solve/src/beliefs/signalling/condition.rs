//! Conditions on what the types get in equilibrium, and the parts of a region that meet them.
//!
//! All that matters off the path is whether some reply deters every type, and which types a criterion lets the
//! receiver believe in. Both are unions of polyhedra in the types' payoffs.

use std::sync::Arc;

use crate::beliefs::region::{Region, envelope};
use crate::beliefs::subsets::maximal;
use selten_math::linear::dot;
use selten_math::{Control, Rational, Result};

/// A weighted sum of some types' payoffs, plus a constant, is not negative.
#[derive(Debug)]
pub(super) struct Bound {
    weights: Vec<(usize, Rational)>,
    constant: Rational,
}

impl Bound {
    fn slack(&self, payoffs: &[Rational]) -> Rational {
        self.weights
            .iter()
            .map(|(sender, weight)| weight * &payoffs[*sender])
            .sum::<Rational>()
            + &self.constant
    }
}

#[derive(Clone, Debug)]
pub(super) enum Condition {
    Bound(Arc<Bound>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

/// Whether a type should do no better, or no worse, by deviating.
#[derive(Clone, Copy, Debug)]
pub(super) enum Side {
    Deterred,
    Tempted,
}

impl Side {
    fn sign(self) -> Rational {
        match self {
            Side::Deterred => Rational::ONE,
            Side::Tempted => -Rational::ONE,
        }
    }
}

/// A convex set of replies. Each point starts with the types' payoffs.
#[derive(Clone, Debug)]
pub(super) struct Piece {
    pub region: Region,
    /// The bounds that have cut it.
    pub bounds: Vec<Arc<Bound>>,
}

impl Piece {
    pub fn admits(&self, payoffs: &[Rational]) -> bool {
        self.bounds
            .iter()
            .all(|bound| !bound.slack(payoffs).is_negative())
    }

    /// Whether any of a region passes this piece's bounds.
    pub fn meets(&self, mut region: Region, control: &Control) -> Result<bool> {
        for bound in &self.bounds {
            region.cut(|point| bound.slack(&point[0]), control)?;
        }
        Ok(!region.is_empty())
    }
}

impl Condition {
    pub const ALWAYS: Condition = Condition::All(Vec::new());

    /// A deviation that pays a type `payoff` leaves it on this side.
    pub fn compare(sender: usize, side: Side, payoff: &Rational) -> Condition {
        Condition::Bound(Arc::new(Bound {
            weights: vec![(sender, side.sign())],
            constant: -(side.sign() * payoff),
        }))
    }

    /// Some mixture of `replies` leaves each of these types, given with its payoffs by reply, on its side.
    ///
    /// By the minimax theorem it is so if, for all weights on the types, one reply does it on average. It is enough
    /// to try the weights at the corners of the envelope.
    pub fn attainable(
        types: &[(usize, Side, &[Rational])],
        replies: &[usize],
        control: &Control,
    ) -> Result<Condition> {
        let row = |&reply: &usize| {
            types
                .iter()
                .map(|(_, side, payoffs)| -(side.sign() * &payoffs[reply]))
                .collect()
        };
        let rows: Vec<Vec<Rational>> = replies.iter().map(row).collect();
        let bounds = envelope(&rows, control)?
            .into_iter()
            .map(|(mix, greatest)| {
                let weighted = types
                    .iter()
                    .zip(mix.iter())
                    .filter(|(_, weight)| !weight.is_zero());
                let weights = weighted
                    .map(|((sender, side, _), weight)| (*sender, side.sign() * weight))
                    .collect();
                Condition::Bound(Arc::new(Bound {
                    weights,
                    constant: dot(&mix, &rows[greatest[0]]),
                }))
            });
        Ok(Condition::All(bounds.collect()))
    }

    pub fn holds(&self, payoffs: &[Rational]) -> bool {
        match self {
            Condition::Bound(bound) => !bound.slack(payoffs).is_negative(),
            Condition::All(parts) => parts.iter().all(|part| part.holds(payoffs)),
            Condition::Any(parts) => parts.iter().any(|part| part.holds(payoffs)),
        }
    }

    pub fn restrict_by_all<'a>(
        conditions: impl IntoIterator<Item = &'a Condition>,
        piece: Piece,
        control: &Control,
    ) -> Result<Vec<Piece>> {
        let whole = if piece.region.is_empty() {
            Vec::new()
        } else {
            vec![piece]
        };
        conditions.into_iter().try_fold(whole, |pieces, condition| {
            widest(
                pieces
                    .into_iter()
                    .map(|piece| condition.restrict(piece, control)),
            )
        })
    }

    /// The parts of a piece that meet the condition. None contains another.
    pub fn restrict(&self, mut piece: Piece, control: &Control) -> Result<Vec<Piece>> {
        let Some(first) = piece.region.corners().next() else {
            return Ok(Vec::new());
        };
        if piece.region.corners().all(|point| point[0] == first[0]) {
            return Ok(if self.holds(&first[0]) {
                vec![piece]
            } else {
                Vec::new()
            });
        }
        control.check()?;
        match self {
            Condition::Bound(bound) => {
                if piece
                    .region
                    .corners()
                    .any(|point| bound.slack(&point[0]).is_negative())
                {
                    piece.region.cut(|point| bound.slack(&point[0]), control)?;
                    piece.bounds.push(bound.clone());
                }
                Ok(if piece.region.is_empty() {
                    Vec::new()
                } else {
                    vec![piece]
                })
            }
            Condition::All(parts) => Condition::restrict_by_all(parts, piece, control),
            Condition::Any(parts) => widest(
                parts
                    .iter()
                    .map(|part| part.restrict(piece.clone(), control)),
            ),
        }
    }
}

/// Drops the parts of one region that lie inside others.
fn widest(parts: impl Iterator<Item = Result<Vec<Piece>>>) -> Result<Vec<Piece>> {
    let parts = parts.collect::<Result<Vec<_>>>()?.into_iter().flatten();
    Ok(maximal(parts, |a, b| {
        b.region.corners().all(|point| a.admits(&point[0]))
    }))
}
