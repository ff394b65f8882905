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
        let terms = self
            .weights
            .iter()
            .map(|(sender, weight)| weight * &payoffs[*sender]);
        terms.sum::<Rational>() + &self.constant
    }

    fn holds(&self, payoffs: &[Rational]) -> bool {
        !self.slack(payoffs).is_negative()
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

/// The side on which a reply to a signal should leave one type.
pub(super) struct Incentive<'a> {
    pub sender: usize,
    pub side: Side,
    /// The type's, by reply.
    pub payoffs: &'a [Rational],
}

/// A convex set of replies. Each point starts with the types' payoffs.
#[derive(Clone, Debug)]
pub(super) struct ReplySet {
    pub region: Region,
    /// The bounds that have cut it.
    pub bounds: Vec<Arc<Bound>>,
}

impl ReplySet {
    pub fn admits(&self, payoffs: &[Rational]) -> bool {
        self.bounds.iter().all(|bound| bound.holds(payoffs))
    }

    /// Whether any of a region passes this set's bounds.
    pub fn meets(&self, mut region: Region, control: &Control) -> Result<bool> {
        for bound in &self.bounds {
            region.cut(|point| bound.slack(&point[0]), control)?;
        }
        Ok(!region.is_empty())
    }

    /// The types' payoffs, if there are replies and they all pay the same.
    pub fn fixed_payoffs(&self) -> Option<&[Rational]> {
        let mut payoffs = self.region.corners().map(|point| &point[0]);
        let first = payoffs.next()?;
        payoffs.all(|other| other == first).then_some(first)
    }

    /// A list of this set alone, or of nothing if it is empty.
    fn unless_empty(self) -> Vec<ReplySet> {
        if self.region.is_empty() {
            Vec::new()
        } else {
            vec![self]
        }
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

    /// Some mixture of `replies` gives all these incentives at once.
    ///
    /// By the minimax theorem it is so if, for all weights on the types, one reply does it on average. It is enough
    /// to try the weights at the corners of the envelope.
    pub fn attainable(
        incentives: &[Incentive],
        replies: &[usize],
        control: &Control,
    ) -> Result<Condition> {
        let mut rows: Vec<Vec<Rational>> = Vec::new();
        for &reply in replies {
            let row = incentives
                .iter()
                .map(|own| -(own.side.sign() * &own.payoffs[reply]));
            rows.push(row.collect());
        }

        let mut bounds = Vec::new();
        for (mix, greatest) in envelope(&rows, control)? {
            let mut weights = Vec::new();
            for (own, weight) in incentives.iter().zip(mix.iter()) {
                if !weight.is_zero() {
                    weights.push((own.sender, own.side.sign() * weight));
                }
            }
            let constant = dot(&mix, &rows[greatest[0]]);
            bounds.push(Condition::Bound(Arc::new(Bound { weights, constant })));
        }
        Ok(Condition::All(bounds))
    }

    pub fn holds(&self, payoffs: &[Rational]) -> bool {
        match self {
            Condition::Bound(bound) => bound.holds(payoffs),
            Condition::All(parts) => parts.iter().all(|part| part.holds(payoffs)),
            Condition::Any(parts) => parts.iter().any(|part| part.holds(payoffs)),
        }
    }

    /// The parts of a set that meet all the conditions. None contains another.
    pub fn restrict_by_all<'a>(
        conditions: impl IntoIterator<Item = &'a Condition>,
        set: ReplySet,
        control: &Control,
    ) -> Result<Vec<ReplySet>> {
        let mut parts = set.unless_empty();
        for condition in conditions {
            let mut smaller = Vec::new();
            for part in parts {
                smaller.extend(condition.restrict(part, control)?);
            }
            parts = widest(smaller);
        }
        Ok(parts)
    }

    /// The parts of a set that meet the condition. None contains another.
    pub fn restrict(&self, mut set: ReplySet, control: &Control) -> Result<Vec<ReplySet>> {
        // Most often the payoffs are the same throughout, and nothing needs cutting.
        if set.region.is_empty() {
            return Ok(Vec::new());
        }
        if let Some(payoffs) = set.fixed_payoffs() {
            return Ok(Vec::from_iter(self.holds(payoffs).then_some(set)));
        }

        control.check()?;
        match self {
            Condition::Bound(bound) => {
                if !set.region.corners().all(|point| bound.holds(&point[0])) {
                    set.region.cut(|point| bound.slack(&point[0]), control)?;
                    set.bounds.push(bound.clone());
                }
                Ok(set.unless_empty())
            }
            Condition::All(conditions) => Condition::restrict_by_all(conditions, set, control),
            Condition::Any(conditions) => {
                let mut parts = Vec::new();
                for condition in conditions {
                    parts.extend(condition.restrict(set.clone(), control)?);
                }
                Ok(widest(parts))
            }
        }
    }
}

/// Drops the parts of one region that lie inside others.
fn widest(parts: Vec<ReplySet>) -> Vec<ReplySet> {
    maximal(parts, |outer, inner| {
        inner.region.corners().all(|point| outer.admits(&point[0]))
    })
}
