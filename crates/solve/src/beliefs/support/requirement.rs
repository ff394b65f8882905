//! What sequential rationality at a set off the path requires of the trembles.
//!
//! Nodes behind the same surprises form a class, within which the strategies fix the odds. So the trembles decide
//! only the shares of the classes, and the shares that suit the set's strategy form a polytope.

use indexmap::{IndexMap, IndexSet};

use super::{Implications, Inference};
use crate::beliefs::region::Region;
use crate::beliefs::subsets::{is_subset, maximal};
use selten_math::linear::dot;
use selten_math::{Control, Rational, Result};
use selten_verify::Tolerance;
use selten_verify::beliefs::Belief;

/// What some sets with the same classes require.
pub(super) struct Requirement {
    /// The first of those sets.
    pub infoset: usize,
    /// For each class, the numbers of its trembles, without those that all have.
    pub classes: Vec<Vec<usize>>,
    /// Linear forms in the classes' shares that must not be positive.
    pub limits: Vec<Vec<Rational>>,
}

impl Requirement {
    /// A tremble's number is its place among `surprises`. A `fixed` belief is required as it is.
    pub fn new(
        implied: &Implications,
        inference: &Inference,
        surprises: &IndexSet<usize>,
        fixed: Option<&Belief>,
        tolerance: &Tolerance,
    ) -> Requirement {
        let mut places: IndexMap<Vec<usize>, Vec<usize>> = IndexMap::new();
        for (place, path) in inference.surprises.iter().enumerate() {
            let Some(path) = path else { continue };
            let mut class = Vec::from_iter(path.iter().filter_map(|s| surprises.get_index_of(s)));
            class.sort_unstable();
            places.entry(class).or_default().push(place);
        }

        // A class with all the trembles of another, and more, never gets a share.
        let mut classes = maximal(places.keys().cloned(), |a, b| is_subset(a, b));
        classes.sort();
        let weights: Vec<Vec<Rational>> = classes
            .iter()
            .map(|class| inference.weights_of(&places[class]))
            .collect();

        // Trembles that all classes have cancel.
        let mut common = classes[0].clone();
        common.retain(|tremble| classes.iter().all(|class| class.contains(tremble)));
        for class in &mut classes {
            class.retain(|tremble| !common.contains(tremble));
        }

        // Turn the constraints on the belief into constraints on the shares, and keep those that can fail.
        let forms = match fixed {
            Some(belief) => shortfalls(belief),
            None => excess_gains(implied, inference.infoset, tolerance),
        };
        let mut limits = Vec::new();
        for form in forms {
            let limit: Vec<Rational> = weights.iter().map(|class| dot(class, &form)).collect();
            if limit.iter().any(Rational::is_positive) {
                limits.push(limit);
            }
        }
        Requirement {
            infoset: inference.infoset,
            classes,
            limits,
        }
    }

    /// The shares of the classes that meet every limit.
    pub fn shares(&self, control: &Control) -> Result<Region> {
        let mut shares = Region::simplex(self.classes.len());
        for limit in &self.limits {
            shares.cut(|point| -dot(&point[0], limit), control)?;
        }
        Ok(shares)
    }
}

/// For each node, a form in the weights: how far it falls short of its share. If none does, none has more.
fn shortfalls(belief: &[Rational]) -> Vec<Vec<Rational>> {
    let mut forms = Vec::new();
    for (place, share) in belief.iter().enumerate() {
        let mut form = vec![share.clone(); belief.len()];
        form[place] -= Rational::ONE;
        forms.push(form);
    }
    forms
}

/// For each action, a form in the weights: what it gains beyond the tolerance.
fn excess_gains(
    implied: &Implications,
    infoset: usize,
    tolerance: &Tolerance,
) -> Vec<Vec<Rational>> {
    let allowed = tolerance.allowed(implied.tree.mover(infoset));
    let mut forms = implied.one_shot_gains(infoset);
    for gain in forms.iter_mut().flatten() {
        *gain -= &allowed;
    }
    forms
}
