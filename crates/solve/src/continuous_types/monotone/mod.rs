//! Equilibria of simultaneous games in which a continuous action depends on a continuous type.
//!
//! There are three methods: undetermined coefficients for affine strategies, a fixed point for payoffs without jumps,
//! and a differential equation for sealed bids. Each proposes, and the checker decides.

mod bids;
mod coefficients;
mod equations;
mod fixed_point;
mod linear;
mod states;
mod uniqueness;

pub use bids::{BidEquation, Boundary};

use crate::set::{Completeness, EquilibriumSet, Reason};
use selten_game::continuous::{Continuous, variable};
use selten_game::continuous_types::sealed_bid::SealedBid;
use selten_game::continuous_types::{Profile, schedules};
use selten_math::elementary::Point;
use selten_math::polynomial::Formula;
use selten_math::systems::unless_too_hard;
use selten_math::{Control, Error, Real, Result};
use selten_verify::Checked;
use selten_verify::continuous_types::Concept;
use selten_verify::equilibrium::continuous_types::{NumericalEquilibrium, TypesEquilibrium, check};

/// With more bidders, the sealed-bid method spares the search for other affine equilibria.
const MAX_UNEQUAL_BIDDERS: usize = 2;

#[derive(Clone, Copy, Debug, Default)]
pub struct Sought {
    pub is_linear: bool,
    pub is_symmetric: bool,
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

/// Each equilibrium with its working. There are numerical ones only if none has a formula.
#[derive(Default)]
pub struct Solution {
    pub formulas: Vec<(Checked<TypesEquilibrium>, Working)>,
    pub numerical: Vec<(Checked<NumericalEquilibrium>, Working)>,
    pub completeness: Completeness,
    /// It is proved that the game has just one equilibrium, of any kind.
    pub is_unique: bool,
    /// Some that are listed stand for a continuum.
    pub has_continuum: bool,
}

/// A set of some equilibria of a solution, and their workings.
pub fn listed<T>(
    found: Vec<(Checked<T>, Working)>,
    completeness: Completeness,
) -> (EquilibriumSet<T>, Vec<Working>) {
    let (corners, workings) = found.into_iter().unzip();
    let set = EquilibriumSet::isolated(corners).with_completeness(completeness);
    (set, workings)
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
    if sought.is_symmetric {
        solution.keep_symmetric(game, &control.with_grace())?;
    }
    if sought.is_linear {
        let is_linear = |found: &TypesEquilibrium| is_affine(game, &found.profile);
        solution.formulas.retain(|own| is_linear(&own.0));
    }
    if sought.is_linear || !solution.formulas.is_empty() {
        solution.numerical.clear();
    }
    Ok(solution)
}

impl Solution {
    fn is_empty(&self) -> bool {
        self.formulas.is_empty() && self.numerical.is_empty()
    }

    fn search(&mut self, game: &Continuous, sought: Sought, control: &Control) -> Result<()> {
        if let Some(view) = SealedBid::new(game, control) {
            unless_too_hard(bids::search(&view, !sought.is_linear, self))?;
            let is_large = view.players() > MAX_UNEQUAL_BIDDERS;
            if !self.is_empty() && (sought.is_symmetric || is_large) {
                self.completeness.note(Reason::MonotoneBidsSought);
                return Ok(());
            }
        }

        self.is_unique = unless_too_hard(uniqueness::is_proved(game, control))? == Some(true);
        let mut of_linear = linear::search(game, self, control)?;
        if self.formulas.is_empty() || !(self.is_unique || game.has_tests()) {
            // Where the one equilibrium is found to be curved or cut off, none is affine.
            let needs_more = match sought.is_linear {
                true => !of_linear.is_complete() && (self.is_unique || game.has_tests()),
                false => true,
            };
            for smooth in states::smooth_versions(game).iter().filter(|_| needs_more) {
                unless_too_hard(fixed_point::search(game, smooth, self, control))?;
            }
        }

        if self.is_unique && !self.is_empty() && (!sought.is_linear || !self.formulas.is_empty()) {
            return Ok(());
        }
        if !sought.is_linear && !self.has_continuum {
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
        for (known, _) in &self.formulas {
            if is_near(&own, &fingerprint(game, &known.profile, control)?) {
                return Ok(true);
            }
        }
        match check(game, profile, Concept::Nash, control) {
            Ok(Some(found)) => self.formulas.push((found, working())),

            // The second is a strategy that leaves its interval.
            Ok(None) | Err(Error::Invalid(_)) => return Ok(false),
            Err(error) => return Err(error),
        }
        Ok(true)
    }

    fn keep_symmetric(&mut self, game: &Continuous, control: &Control) -> Result<()> {
        for (found, working) in std::mem::take(&mut self.formulas) {
            if is_symmetric(game, &found.profile, control)? {
                self.formulas.push((found, working));
            }
        }
        for (found, working) in std::mem::take(&mut self.numerical) {
            if are_alike(game, &fixed_point::samples(game, &found.strategies)?) {
                self.numerical.push((found, working));
            }
        }
        if self.has_continuum {
            self.completeness = Reason::SymmetryAtCorners.into();
        }
        Ok(())
    }
}

/// Whether each action in an interval has one affine formula. Where the rules test the actions, it may level off.
pub fn is_affine(game: &Continuous, profile: &Profile) -> bool {
    let decisions = game.decisions.iter().zip(&profile.strategies);
    let mut in_intervals = decisions.filter(|own| own.0.interval().is_some());
    in_intervals.all(|(own, strategy)| {
        let seen = Vec::from_iter(own.numbers_seen().map(variable));
        let varies = |formula: &Formula| seen.iter().any(|&k| formula.depends_on(k));
        let mut actions = Vec::from_iter(strategy.cases.iter().map(|case| &case.action));
        actions.retain(|action| varies(action) || !game.has_tests());
        actions.dedup();
        let is_straight = |action: &Formula| !seen.iter().any(|&k| varies(&action.derivative(k)));
        actions.len() <= 1 && actions.into_iter().all(is_straight)
    })
}

/// Whether all players act alike at like types.
pub fn is_symmetric(game: &Continuous, profile: &Profile, control: &Control) -> Result<bool> {
    Ok(are_alike(game, &fingerprint(game, profile, control)?))
}

fn are_alike(game: &Continuous, by_decision: &[Vec<f64>]) -> bool {
    let of = |player: usize| {
        Vec::from_iter(
            game.decisions_of(player)
                .map(|own| by_decision[own].clone()),
        )
    };
    (1..game.players.len()).all(|player| is_near(&of(0), &of(player)))
}

fn is_near(first: &[Vec<f64>], second: &[Vec<f64>]) -> bool {
    let [first, second] = [first, second].map(<[Vec<f64>]>::concat);
    let size = selten_math::numeric::max_norm(&first);
    let mut pairs = first.iter().zip(&second);
    first.len() == second.len() && pairs.all(|(a, b)| (a - b).abs() <= 1e-9 * size)
}

/// By decision, numbers that tell strategies apart: where its formulas change, and their values at some points.
fn fingerprint(game: &Continuous, profile: &Profile, control: &Control) -> Result<Vec<Vec<f64>>> {
    let mut prints = vec![Vec::new(); game.decisions.len()];
    for schedule in schedules(game, profile, control)? {
        let own = &game.decisions[schedule.decision];
        let print = &mut prints[schedule.decision];
        print.extend(schedule.cutoffs().map(Real::to_f64));
        let mut actions = Vec::from_iter(schedule.runs.iter().flat_map(|run| run.actions.clone()));
        if actions.is_empty() {
            let cases = profile.strategies[schedule.decision].cases.iter();
            actions.extend(cases.map(|case| (case.action.clone(), case.odds.clone())));
        }
        for (action, odds) in &actions {
            for base in [0.3, 0.7, 1.9] {
                let value = |k: usize| match own.numbers_seen().position(|seen| variable(seen) == k)
                {
                    Some(place) => f64::powi(base, place as i32 + 1).into(),
                    None => profile.constant_or_zero(k),
                };
                let point = Point {
                    values: &value,
                    control,
                };
                let number = point.value(&(action + odds))?;
                print.push(number.map_or(0.0, |own| own.to_f64()));
            }
        }
    }
    Ok(prints)
}
