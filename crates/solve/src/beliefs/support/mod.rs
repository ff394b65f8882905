//! Finding beliefs that make a profile an equilibrium, or showing that there are none.
//!
//! `bayes` and `gains` say what a profile implies. From that, `perfect` finds beliefs that follow Bayes' rule, and
//! `trembles` consistent ones. None of them uses the checker's reasoning, so the checker's verdict on what they find
//! is a second opinion.

mod bayes;
mod coefficients;
mod gains;
mod perfect;
mod products;
mod requirement;
mod trembles;

pub use bayes::{Inference, inferences};
pub use gains::Implications;
use perfect::BeliefChooser;

use selten_game::tree::Tree;
use selten_math::{Control, Rational, Result};
use selten_verify::Tolerance;
use selten_verify::beliefs::{Belief, Concept, Fault, Flaw, unavoidable_fault};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// With the beliefs, by set.
    Holds(Vec<Belief>),
    Fails(Fault),
    /// The search for consistent beliefs at this set reached its limit.
    Undecided(usize),
}

impl Verdict {
    pub fn holds(&self) -> bool {
        matches!(self, Verdict::Holds(_))
    }
}

/// Whether some beliefs make the profile an equilibrium of a game with perfect recall.
pub fn support(
    tree: &Tree,
    profile: &[Rational],
    concept: Concept,
    control: &Control,
) -> Result<Verdict> {
    let given = vec![None; tree.infoset_count()];
    find_beliefs(tree, profile, given, concept, &Tolerance::EXACT, control)
}

/// The verdict on a user's profile, with beliefs `given` at some sets. The checker judges all that these decide, and
/// only the other beliefs are searched for.
pub fn verify(
    tree: &Tree,
    profile: &[Rational],
    given: Vec<Option<Belief>>,
    concept: Concept,
    tolerance: &Tolerance,
    control: &Control,
) -> Result<Verdict> {
    match unavoidable_fault(tree, profile, &given, concept, tolerance, control)? {
        Some(fault) => Ok(Verdict::Fails(fault)),
        None => find_beliefs(tree, profile, given, concept, tolerance, control),
    }
}

/// Completes the `given` beliefs so that no gain exceeds `tolerance`.
pub(super) fn find_beliefs(
    tree: &Tree,
    profile: &[Rational],
    given: Vec<Option<Belief>>,
    concept: Concept,
    tolerance: &Tolerance,
    control: &Control,
) -> Result<Verdict> {
    let implied = Implications::new(tree, profile, concept, control)?;
    let mut chooser = BeliefChooser {
        implied: &implied,
        beliefs: given,
        tolerance,
        control,
    };

    // Most profiles fail at a set where there is no choice, so those come first.
    let mut unsupported = chooser.fill_forced()?;
    let forced = chooser.beliefs.clone();
    if unsupported.is_none() {
        unsupported = chooser.choose_free()?;
    }
    if let Some(infoset) = unsupported {
        let flaw = Flaw::Beliefs;
        return Ok(Verdict::Fails(Fault { infoset, flaw }));
    }

    // Consistency ties the free beliefs together, so they are chosen anew.
    if concept == Concept::Sequential {
        return trembles::consistent_beliefs(&implied, &forced, tolerance, control);
    }
    let beliefs = chooser.beliefs.into_iter().flatten().collect();
    Ok(Verdict::Holds(beliefs))
}
