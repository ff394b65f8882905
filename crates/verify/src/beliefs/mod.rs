//! Whether strategies and beliefs together are an equilibrium, and if not, which condition fails and where.
//!
//! Nothing here searches for strategies or beliefs.

mod arrival;
mod assessment;
mod consistency;
mod criteria;
mod rationality;

use std::sync::Arc;

pub use arrival::Arrival;
pub use assessment::{Assessment, Checker, Equilibrium, Irrational};
pub use criteria::{Criterion, Refinement, Violation};
pub use rationality::ProfileAnalysis;

use crate::Tolerance;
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

/// The first condition that fails by more than `tolerance`. The game has perfect recall, and `beliefs` are by set.
pub fn fault(
    tree: &Tree,
    profile: &[Rational],
    beliefs: &[Belief],
    concept: Concept,
    tolerance: &Tolerance,
    control: &Control,
) -> Result<Option<Fault>> {
    let analysis = ProfileAnalysis::new(tree, profile, concept, control)?;

    // Bayes' rule, from the earliest set on.
    for arrival in analysis.arrivals.iter().flatten() {
        control.check()?;
        let infoset = arrival.infoset;
        let inherited = arrival.inherited(|earlier| Some(&beliefs[earlier]));
        if let Some(flaw) = arrival.flaw(&beliefs[infoset], inherited) {
            return Ok(Some(Fault { infoset, flaw }));
        }
    }

    // One sequence of trembles must give all the beliefs at once.
    if concept == Concept::Sequential
        && let Some(infoset) = consistency::first_inconsistent(&analysis, beliefs, control)?
    {
        let flaw = Flaw::Consistency;
        return Ok(Some(Fault { infoset, flaw }));
    }

    analysis.last_irrational(|infoset| Some(&beliefs[infoset]), tolerance, control)
}

/// The first condition that fails where the belief is `given`, or follows by Bayes' rule from the strategies and the
/// given beliefs. No choice of the other beliefs can mend it.
pub fn unavoidable_fault(
    tree: &Tree,
    profile: &[Rational],
    given: &[Option<Belief>],
    concept: Concept,
    tolerance: &Tolerance,
    control: &Control,
) -> Result<Option<Fault>> {
    let analysis = ProfileAnalysis::new(tree, profile, concept, control)?;

    // A set inherits only from earlier ones, so one pass finds every belief that is forced.
    let certain = Belief::from([Rational::ONE]);
    let mut known = given.to_vec();
    for (infoset, arrival) in analysis.arrivals.iter().enumerate() {
        control.check()?;
        let Some(arrival) = arrival else {
            known[infoset] = Some(certain.clone());
            continue;
        };
        let inherited = arrival.inherited(|earlier| known[earlier].as_ref());
        if known[infoset].is_none() {
            known[infoset] = arrival.forced().or_else(|| inherited.clone());
        }
        if let Some(belief) = &known[infoset]
            && let Some(flaw) = arrival.flaw(belief, inherited)
        {
            return Ok(Some(Fault { infoset, flaw }));
        }
    }

    analysis.last_irrational(|infoset| known[infoset].as_ref(), tolerance, control)
}
