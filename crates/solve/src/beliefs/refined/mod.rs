//! The refinements that ask an equilibrium to survive small mistakes.

mod proper;
mod trembles;

use super::{Candidates, Concept, Equilibrium, Request, support};
use crate::set::EquilibriumSet;
use selten_game::tree::Tree;
use selten_math::systems::Point;
use selten_math::{Control, Error, Rational, Result};
use selten_verify::equilibrium::tree::check_without_beliefs;
use selten_verify::tree::Concept as Plain;
use trembles::Trembles;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refinement {
    /// Every action that is played stays best against some trembles at every set, the mover's own too (Selten, 1975).
    Perfect,
    /// The same against the trembles of the others alone (van Damme, 1984).
    QuasiPerfect,
    /// In the strategic form of two players, with the worse mistakes far less likely (Myerson, 1978).
    Proper,
}

impl Refinement {
    /// What it implies that needs no beliefs.
    pub fn implied(self) -> Plain {
        match self {
            Refinement::Perfect | Refinement::QuasiPerfect => Plain::SubgamePerfect,
            Refinement::Proper => Plain::Nash,
        }
    }

    /// The request's concept and criterion do not count. Only the quasi-perfect ones come with beliefs.
    pub fn equilibria(
        self,
        tree: &Tree,
        request: Request,
        control: &Control,
    ) -> Result<EquilibriumSet<Equilibrium>> {
        tree.require_perfect_recall()?;
        let request = Request {
            concept: Concept::Sequential,
            criterion: None,
            ..request
        };
        let found = match self {
            Refinement::Proper => proper::equilibria(tree, request, control),
            _ => trembles::equilibria(tree, self, request, control),
        };
        let mut found = match found {
            Err(Error::Stopped) => Candidates::none(crate::set::Reason::Stopped),
            found => found?,
        };
        found.sort();
        found.narrow(tree, request);
        match self {
            Refinement::QuasiPerfect => found.certify(tree, Concept::Sequential, None, control),
            _ => found.checked(control, |one, control| {
                check_without_beliefs(tree, one, self.implied(), control)
            }),
        }
    }

    /// For a Nash equilibrium of a game with perfect recall. Fails with a limit if it cannot be decided.
    pub fn holds(self, tree: &Tree, profile: &[Rational], control: &Control) -> Result<bool> {
        if self == Refinement::Proper {
            return proper::holds(tree, profile, control);
        }
        let is_sequential = !matches!(
            support(tree, profile, Concept::Sequential, control)?,
            super::Verdict::Fails(_)
        );
        Ok(is_sequential
            && Trembles::new(tree, self, control)?.allow(&Point::rational(profile.to_vec()))?)
    }
}
