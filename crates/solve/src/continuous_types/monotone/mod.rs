//! Equilibria of simultaneous games in which a continuous action depends on a continuous type.
//!
//! There are three methods: undetermined coefficients for affine strategies, a fixed point for payoffs without jumps,
//! and a differential equation for sealed bids. Each proposes, and the checker decides.

mod bids;
mod classes;
mod coefficients;
mod equations;
mod fixed_point;
mod linear;
mod states;
mod uniqueness;

pub use bids::{BidEquation, Boundary};

use self::classes::{are_alike, fingerprint, is_affine, is_near};
use crate::set::{Completeness, EquilibriumSet, Reason};
use selten_game::continuous::Continuous;
use selten_game::continuous_types::sealed_bid::SealedBid;
use selten_game::continuous_types::{Profile, Strategy};

use selten_math::polynomial::Formula;
use selten_math::systems::unless_too_hard;
use selten_math::{Control, Error, Real, Result};
use selten_verify::Checked;
use selten_verify::continuous_types::Concept;
use selten_verify::equilibrium::continuous_types::{TypesEquilibrium, check};

#[derive(Clone, Copy, Debug, Default)]
pub struct Sought {
    pub is_linear: bool,
    pub is_symmetric: bool,
    pub is_pure: bool,
}

impl Sought {
    pub fn admits(&self, game: &Continuous, profile: &Profile, control: &Control) -> Result<bool> {
        Ok((!self.is_linear || is_affine(game, profile))
            && (!self.is_pure || profile.strategies.iter().all(Strategy::is_pure))
            && (!self.is_symmetric || are_alike(game, &fingerprint(game, profile, control)?)))
    }
}

/// What an unknown of a [`Derivation`] stands for.
#[derive(Clone, Debug)]
pub enum Unknown {
    /// Of the variable in a decision's strategy, or else its constant term.
    Coefficient {
        decision: usize,
        of: Option<usize>,
    },
    Odds {
        decision: usize,
        action: usize,
    },
    /// A type at which a decision's strategy changes.
    Cutoff {
        decision: usize,
    },
    /// The mean of a product of one player's type and action.
    Moment(Formula),
}

/// How an equilibrium follows from finitely many equations. The unknowns are the variables from the spare one on.
#[derive(Clone, Debug, Default)]
pub struct Derivation {
    pub unknowns: Vec<Unknown>,
    /// For decisions in an interval: the slope of the expected payoff, and the form of the strategy.
    pub marginals: Vec<(usize, Formula)>,
    pub forms: Vec<(usize, Formula)>,
    /// Each is zero.
    pub equations: Vec<Formula>,
    pub values: Vec<Real>,
}

#[derive(Clone, Debug)]
pub enum Working {
    Coefficients(Derivation),
    Moments(Derivation),
    Bids(Box<BidEquation>),
    Iteration,
}

/// Each equilibrium with its working.
#[derive(Default)]
pub struct Solution {
    pub found: Vec<(Checked<TypesEquilibrium>, Working)>,
    pub completeness: Completeness,
    /// It is proved that the game has just one equilibrium, of any kind.
    pub is_unique: bool,
    /// Some that are listed stand for a continuum.
    pub has_continuum: bool,
}

/// Whether the game is of the kind that is solved here.
pub fn fits(game: &Continuous) -> bool {
    let mut chosen = game.decisions.iter().filter(|own| own.interval().is_some());
    chosen.any(|own| own.numbers_seen().next().is_some()) && game.is_at_once()
}

pub fn equilibria(game: &Continuous, sought: Sought, control: &Control) -> Result<Solution> {
    let mut solution = Solution::default();
    match solution.search(game, sought, control) {
        Err(Error::Stopped) if !solution.is_empty() => solution.completeness.note(Reason::Stopped),
        searched => searched?,
    }
    let control = control.with_grace();
    for (found, working) in std::mem::take(&mut solution.found) {
        if sought.admits(game, &found.profile, &control)? {
            solution.found.push((found, working));
        }
    }
    Ok(solution)
}

impl Solution {
    /// With the workings of its corners.
    pub fn into_set(self) -> (EquilibriumSet<TypesEquilibrium>, Vec<Working>) {
        let (corners, workings) = self.found.into_iter().unzip();
        let mut set = EquilibriumSet::isolated(corners).with_completeness(self.completeness);
        set.hides_continuum = self.has_continuum;
        (set, workings)
    }

    fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    fn search(&mut self, game: &Continuous, sought: Sought, control: &Control) -> Result<()> {
        if let Some(view) = SealedBid::new(game, control) {
            unless_too_hard(bids::search(&view, !sought.is_linear, self))?;
            if !self.is_empty() && (sought.is_symmetric || view.players() > 2) {
                self.completeness.note(Reason::MonotoneBidsSought);
                return Ok(());
            }
        }

        self.is_unique = unless_too_hard(uniqueness::is_proved(game, control))? == Some(true);
        let mut of_linear = linear::search(game, self, control)?;

        // Where there is only one equilibrium, and it is curved or cut off, none is affine.
        let is_settled = !self.is_empty() && (self.is_unique || game.has_tests());
        let may_help =
            !sought.is_linear || (!of_linear.is_complete() && (self.is_unique || game.has_tests()));
        if may_help && !is_settled {
            for smooth in states::smooth_versions(game) {
                unless_too_hard(fixed_point::search(game, &smooth, self, control))?;
            }
        }

        let has_formulas =
            |own: &(Checked<TypesEquilibrium>, Working)| !matches!(own.1, Working::Iteration);
        if self.is_unique
            && self
                .found
                .iter()
                .any(|own| !sought.is_linear || has_formulas(own))
        {
            return Ok(());
        }
        let is_refused = self.is_empty() && matches!(of_linear.reason(), Some(Reason::Refused(_)));
        if !(sought.is_linear || self.has_continuum || is_refused) {
            of_linear = Reason::MonotoneSought.into();
        }
        self.completeness.include(of_linear);
        Ok(())
    }

    /// Lists a profile if it is new and passes the check. It is a limit if that cannot be decided.
    fn consider(
        &mut self,
        game: &Continuous,
        profile: Profile,
        working: impl FnOnce() -> Working,
        control: &Control,
    ) -> Result<bool> {
        let own = fingerprint(game, &profile, control)?;
        for (known, _) in &self.found {
            if is_near(&own, &fingerprint(game, &known.profile, control)?) {
                return Ok(true);
            }
        }
        match check(game, profile, Concept::Nash, control) {
            Ok(Some(found)) => self.found.push((found, working())),

            // The second is a strategy that leaves its interval.
            Ok(None) | Err(Error::Invalid(_)) => return Ok(false),
            Err(error) => return Err(error),
        }
        Ok(true)
    }
}
