//! Assessments, and the checker that makes equilibria of them.

use std::sync::Arc;

use super::{Belief, Concept, Criterion, Refinement, fault};
use crate::{Checked, Rounded, Tolerance};
use selten_game::tree::{Behaviour, Tree};
use selten_math::linear::normalised;
use selten_math::systems::Point;
use selten_math::{Control, Error, Rational, Real, Result};

/// Strategies, and beliefs that are meant to support them.
#[derive(Clone, Debug)]
pub struct Assessment {
    /// Rounded, if there is `irrational`.
    pub profile: Behaviour,
    /// By set. A Nash equilibrium has none.
    pub beliefs: Vec<Belief>,
    pub irrational: Option<Arc<Irrational>>,
}

/// A profile that is not rational, or is known only roughly.
#[derive(Clone, Debug)]
pub struct Irrational {
    pub profile: Vec<Real>,
    /// A point whose first coordinates are the profile, at which other polynomials can be evaluated exactly.
    pub point: Option<Point>,
}

/// What [`Checker::check`] vouches for.
#[derive(Clone, Debug)]
pub struct Equilibrium {
    pub assessment: Assessment,
    /// By player. They are those of the rounded profile, if the true one is irrational.
    pub payoffs: Vec<Rational>,
}

impl Assessment {
    pub fn new(profile: Behaviour, beliefs: Vec<Belief>) -> Assessment {
        Assessment {
            profile,
            beliefs,
            irrational: None,
        }
    }

    /// The profile that a point starts with, without beliefs.
    pub fn at(tree: &Tree, point: &Point, control: &Control) -> Result<Assessment> {
        let mut exact = point.coordinates(control)?;
        exact.truncate(tree.move_count());
        Ok(Assessment::of(tree, exact, Some(point.clone())))
    }

    /// A profile without beliefs, and the point that starts with it if there is one.
    pub fn of(tree: &Tree, exact: Vec<Real>, point: Option<Point>) -> Assessment {
        let rational = exact.iter().map(|odds| odds.as_rational().cloned());
        if let Some(profile) = rational.collect() {
            return Assessment::new(profile, Vec::new());
        }

        // Rounding spoils the sum at each set, so each is scaled back to 1.
        let near: Vec<Rational> = exact.iter().map(rounded).collect();
        let mut profile = Vec::new();
        for infoset in 0..tree.infoset_count() {
            if let Some(mix) = normalised(&near[tree.moves(infoset)]) {
                profile.extend_from_slice(&mix);
            }
        }
        let irrational = Irrational {
            profile: exact,
            point,
        };
        Assessment {
            profile,
            beliefs: Vec::new(),
            irrational: Some(Arc::new(irrational)),
        }
    }

    pub fn is_exact(&self) -> bool {
        self.irrational
            .as_ref()
            .is_none_or(|irrational| irrational.profile.iter().all(Real::is_exact))
    }

    /// The gains that the rounding of the profile explains.
    pub fn tolerance(&self, tree: &Tree) -> Tolerance {
        let rounded = Rounded::Probabilities.unless(self.irrational.is_none());
        Tolerance::of_tree(rounded, tree)
    }

    /// Whether it is an equilibrium: for a search that has other candidates to try.
    pub fn passes(&self, tree: &Tree, concept: Concept, control: &Control) -> Result<bool> {
        Checker::new(tree, concept).accepts(self, control)
    }

    /// Whether each set has a distribution over its actions, and one over its nodes.
    fn is_well_formed(&self, tree: &Tree) -> bool {
        self.profile.len() == tree.move_count()
            && self.beliefs.len() == tree.infoset_count()
            && self.beliefs.iter().enumerate().all(|(infoset, belief)| {
                belief.len() == tree.members(infoset).len()
                    && is_distribution(belief)
                    && is_distribution(&self.profile[tree.moves(infoset)])
            })
    }
}

fn rounded(odds: &Real) -> Rational {
    match odds.as_rational() {
        Some(exact) => exact.clone(),
        None => Rational::from_f64(odds.to_f64()).unwrap_or_default(),
    }
}

fn is_distribution(odds: &[Rational]) -> bool {
    !odds.iter().any(Rational::is_negative) && odds.iter().sum::<Rational>().is_one()
}

/// Checks any number of assessments of one tree, which has perfect recall.
pub struct Checker<'a> {
    tree: &'a Tree,
    concept: Concept,
    refinement: Option<Refinement<'a>>,
}

impl<'a> Checker<'a> {
    pub fn new(tree: &'a Tree, concept: Concept) -> Checker<'a> {
        Checker {
            tree,
            concept,
            refinement: None,
        }
    }

    /// Also asks that a criterion is met, if there is one. The tree must then be a signalling game.
    pub fn refined(self, criterion: Option<Criterion>, control: &Control) -> Result<Checker<'a>> {
        let refinement = criterion
            .map(|criterion| Refinement::new(self.tree, criterion, control))
            .transpose()?;
        Ok(Checker { refinement, ..self })
    }

    /// The candidate with its payoffs, or an error unless it is an equilibrium.
    pub fn check(&self, candidate: Assessment, control: &Control) -> Result<Checked<Equilibrium>> {
        if !self.accepts(&candidate, control)? {
            return Err(Error::Failed(
                "an equilibrium that was found did not pass the check".into(),
            ));
        }
        Ok(Checked::new(Equilibrium {
            payoffs: self.tree.expected_payoffs(&candidate.profile, 0),
            assessment: candidate,
        }))
    }

    fn accepts(&self, candidate: &Assessment, control: &Control) -> Result<bool> {
        let tree = self.tree;
        if !candidate.is_well_formed(tree) {
            return Ok(false);
        }
        let profile = &candidate.profile;
        let beliefs = &candidate.beliefs;
        let tolerance = candidate.tolerance(tree);
        if fault(tree, profile, beliefs, self.concept, &tolerance, control)?.is_some() {
            return Ok(false);
        }
        let Some(refinement) = &self.refinement else {
            return Ok(true);
        };
        let violation = refinement.violation(profile, beliefs, &tolerance, control)?;
        Ok(violation.is_none())
    }
}
