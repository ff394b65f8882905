//! Whether strategies and beliefs together are an equilibrium, and if not, which condition fails and where.
//!
//! Nothing here searches for strategies or beliefs.

mod arrival;
mod assessment;
mod consistency;
mod criteria;
mod rationality;

use std::sync::Arc;

pub use arrival::{Arrival, Link, Slip, last_common_node};
pub use assessment::{Assessment, Checker, Equilibrium, Irrational};
pub use criteria::{Criterion, Refinement, Violation};
pub use rationality::{Continuation, ProfileAnalysis};

use selten_game::tree::Tree;
use selten_math::{Control, Rational, Result};

/// A distribution over the nodes of one information set, in their order.
pub type Belief = Arc<[Rational]>;

/// What is asked of beliefs. Each concept asks all that those before it do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Concept {
    /// Bayes' rule on the path.
    Weak,
    /// Bayes' rule from every node, and from the last beliefs held on the way; see [`Arrival`].
    #[default]
    Perfect,
    /// Beliefs are the limit of those that some trembles give (Kreps and Wilson, 1982).
    Sequential,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub infoset: usize,
    pub flaw: Flaw,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// No belief that is allowed there makes the strategy optimal.
    Beliefs,
    /// With this belief, the mover gains by starting with another action, or by changing a later one.
    Rationality {
        belief: Belief,
        action: usize,
        gain: Rational,
    },
    /// With the belief that Bayes' rule gives.
    BayesOnPath(Belief),
    /// With that belief, if the rule leaves only one.
    BayesOffPath(Option<Belief>),
    /// No trembles give the belief there together with those at the sets before.
    Consistency,
}

/// The weights scaled to add up to 1, unless all are 0.
pub fn normalised(weights: &[Rational]) -> Option<Belief> {
    let total: Rational = weights.iter().sum();
    (!total.is_zero()).then(|| weights.iter().map(|weight| weight / &total).collect())
}

/// The first condition that fails by more than `tolerance`. The game has perfect recall, and `beliefs` are by set.
pub fn fault(
    tree: &Tree,
    profile: &[Rational],
    beliefs: &[Belief],
    concept: Concept,
    tolerance: &super::Tolerance,
    control: &Control,
) -> Result<Option<Fault>> {
    let outlook = ProfileAnalysis::new(tree, profile, concept, control)?;
    for arrival in outlook.arrivals.iter().flatten() {
        control.check()?;
        let inherited = arrival
            .link
            .as_ref()
            .and_then(|link| normalised(&link.carry(&beliefs[link.from])));
        if let Some(flaw) = arrival.flaw(&beliefs[arrival.infoset], inherited) {
            return Ok(Some(Fault {
                infoset: arrival.infoset,
                flaw,
            }));
        }
    }
    if concept == Concept::Sequential
        && let Some(infoset) = consistency::first_inconsistent(&outlook, beliefs, control)?
    {
        return Ok(Some(Fault {
            infoset,
            flaw: Flaw::Consistency,
        }));
    }
    for infoset in (0..tree.infoset_count()).rev() {
        control.check()?;
        if let Some(flaw) = outlook.irrationality(infoset, &beliefs[infoset], tolerance) {
            return Ok(Some(Fault { infoset, flaw }));
        }
    }
    Ok(None)
}
