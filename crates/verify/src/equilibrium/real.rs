//! Mixed profiles whose probabilities may be irrational, or known only roughly.

use super::refuted;
use crate::Checked;
use selten_math::systems::Point;
use selten_math::{Rational, Real, Result};

/// How far a solver's number may be from the checker's own at the rounded profile, as a share of its scale.
pub(super) const AGREEMENT: f64 = 1e-6;

/// A flat profile, block by block. A block is the mix of a player, or of a class of like players.
#[derive(Clone, Debug)]
pub struct RealProfile {
    pub probabilities: Vec<Real>,
    /// By block. The checker works them out if the profile is rational, and otherwise compares them with its own.
    pub payoffs: Vec<Real>,
    /// The probabilities together, so that other polynomials in them can be evaluated exactly.
    pub point: Point,
}

impl RealProfile {
    /// A candidate whose payoffs are left to the checker.
    pub fn rational(probabilities: Vec<Rational>) -> RealProfile {
        RealProfile {
            probabilities: probabilities.iter().cloned().map(Real::from).collect(),
            payoffs: Vec::new(),
            point: Point::rational(probabilities),
        }
    }

    pub fn is_exact(&self) -> bool {
        self.probabilities
            .iter()
            .chain(&self.payoffs)
            .all(Real::is_exact)
    }

    pub fn as_rational(&self) -> Option<Vec<Rational>> {
        self.probabilities
            .iter()
            .map(|odds| odds.as_rational().cloned())
            .collect()
    }

    /// The last step in the check of a rational profile.
    pub(super) fn paying(mut self, payoffs: Vec<Rational>) -> Checked<RealProfile> {
        self.payoffs = payoffs.into_iter().map(Real::from).collect();
        Checked::new(self)
    }

    /// Fails unless the block's payoff is close to what the checker `found`, in a game with payoffs of this `scale`.
    pub(super) fn require_payoff(
        &self,
        block: usize,
        found: &Rational,
        scale: &Rational,
    ) -> Result<()> {
        let claimed = self.payoffs.get(block).ok_or_else(refuted)?;
        let gap = (claimed.to_f64() - found.to_f64()).abs();
        if gap > AGREEMENT * scale.to_f64() + f64::MIN_POSITIVE {
            return Err(refuted());
        }
        Ok(())
    }
}
