//! Perfect Bayesian equilibria where offers are made to players with continuous types, by backward induction in formulas
//! (Sobel and Takahashi, "A multistage model of bargaining", 1983).
//!
//! Where a later mover must infer a type from a choice between two actions, the types split at an unknown cutoff. The
//! later strategies are then formulas in that cutoff, and when the induction comes to the choice, the indifference of
//! the cutoff type gives it as a formula in the offers before.

mod choice;
mod crossing;
mod cutoff;
mod peaks;
mod problem;

use rustc_hash::FxHashSet;
use selten_game::Label;
use selten_game::continuous::{Continuous, variable};
use selten_game::continuous_types::{Assignment, Case, Profile, Strategy, Walk};
use selten_math::piecewise::{Piece, Regions};
use selten_math::polynomial::Formula;
use selten_math::systems::System;
use selten_math::{Control, Error, Result};
use selten_verify::continuous_types::Concept;
use selten_verify::equilibrium::continuous_types::{TypesEquilibrium, check};

use crate::set::{Completeness, Components, EquilibriumSet, Reason};

/// The most ways of breaking ties and of ordering actions that are followed at once.
const MAX_BRANCHES: usize = 32;

/// One step of the induction, for the working.
#[derive(Clone, Debug)]
pub enum Step {
    /// A mover maximises.
    Choice {
        decision: usize,
        /// Each action, or the decision's variable, with what it pays times the chance of getting there.
        payoffs: Vec<(Formula, Vec<Piece>)>,
        best: Vec<Case>,
        /// What holds of all that the mover may have seen.
        domain: System,
    },
    /// The types split.
    Cutoff {
        decision: usize,
        /// The action of the types above the cutoff.
        high: usize,
        /// What the cutoff type gets by the low action and by the high one, on each region.
        payoffs: Vec<(System, [Formula; 2])>,
        solutions: Vec<Assignment>,
        domain: System,
    },
}

pub struct Solution {
    pub set: EquilibriumSet<TypesEquilibrium>,
    /// Those that led to the first equilibrium, from the last decision back.
    pub steps: Vec<Step>,
    /// Some mover's beliefs mattered.
    pub has_cutoffs: bool,
    /// Somebody is indifferent on the path, and might mix.
    pub may_mix: bool,
}

/// The variables of a decision's cutoff, and of the odds with which its mover mixes. The constants come before them.
pub fn unknowns(game: &Continuous, decision: usize) -> [usize; 2] {
    let first = game.spare_variable() + game.decisions.len();
    [first + 2 * decision, first + 2 * decision + 1]
}

/// A decision whose cutoff is not known yet.
#[derive(Clone, Debug)]
struct Split {
    decision: usize,
    /// The draw that it sees and a later mover does not.
    draw: usize,
    high: usize,
}

/// The induction, as far as it has come.
#[derive(Clone)]
struct Branch {
    profile: Profile,
    splits: Vec<Split>,
    /// The variables of the odds that are not known yet.
    mixes: Vec<usize>,
    steps: Vec<Step>,
    /// The last decision that was solved, and what its mover gets by the best action.
    value: Option<(usize, Vec<Piece>)>,
}

struct Solver<'a> {
    game: &'a Continuous,
    control: &'a Control,
    completeness: Completeness,
    has_continuum: bool,
    may_mix: bool,
    /// Why the last branch that was given up was.
    failure: Option<Error>,
}

pub fn solve(game: &Continuous, control: &Control) -> Result<Solution> {
    let mut solver = Solver {
        game,
        control,
        completeness: Completeness::Complete,
        has_continuum: false,
        may_mix: false,
        failure: None,
    };
    let mut branches = vec![Branch {
        profile: Profile::blank(game),
        splits: Vec::new(),
        mixes: Vec::new(),
        steps: Vec::new(),
        value: None,
    }];
    for decision in last_first(game)? {
        for branch in std::mem::take(&mut branches) {
            match branch.splits.iter().find(|own| own.decision == decision) {
                Some(split) => branches.extend(solver.solve_cutoff(&branch, split)?),
                None => branches.extend(solver.choose(branch, decision)?),
            }
        }
        if branches.len() > MAX_BRANCHES {
            branches.truncate(MAX_BRANCHES);
            solver.completeness.note(Reason::TooManyTies);
        }
    }
    solver.finish(branches)
}

/// The players' decisions, each before those that lead to it.
fn last_first(game: &Continuous) -> Result<Vec<usize>> {
    let mut left = Vec::from_iter(
        (0..game.decisions.len()).filter(|&own| game.decisions[own].law().is_none()),
    );
    let earlier = Vec::from_iter((0..game.decisions.len()).map(|own| game.paths_to(own).concat()));
    let mut order = Vec::new();
    while !left.is_empty() {
        let is_last = |own: usize| {
            left.iter()
                .all(|&other| earlier[other].iter().all(|step| step.0 != own))
        };
        let Some(place) = left.iter().rposition(|&own| is_last(own)) else {
            return Err(Error::Limit(
                "the moves of this game come in no fixed order".into(),
            ));
        };
        order.push(left.remove(place));
    }
    Ok(order)
}

impl Solver<'_> {
    fn finish(mut self, branches: Vec<Branch>) -> Result<Solution> {
        let mut corners = Vec::new();
        let mut outcomes = Vec::new();
        let mut steps = Vec::new();
        let mut has_cutoffs = false;
        for branch in branches {
            let profile = self.without_joint_moves(branch.profile)?;
            let outcome = self.outcome(&profile)?;
            if outcomes.contains(&outcome) {
                continue;
            }
            let Some(checked) = check(self.game, profile, Concept::PerfectBayesian, self.control)?
            else {
                self.completeness.note(Reason::CutoffsSought);
                continue;
            };
            has_cutoffs |= branch
                .steps
                .iter()
                .any(|own| matches!(own, Step::Cutoff { .. }));
            if corners.is_empty() {
                steps = branch.steps;
            }
            corners.push(checked);
            outcomes.push(outcome);
        }
        if let Some(failure) = self.failure.filter(|_| corners.is_empty()) {
            return Err(failure);
        }

        // The two ends of one range are connected.
        let components = match (self.has_continuum, corners.len()) {
            (true, 2) => Components::labelled([0, 0]),
            (_, count) => Components::isolated(count),
        };
        let mut set =
            EquilibriumSet::connected(corners, components).with_completeness(self.completeness);
        set.hides_continuum = self.has_continuum;
        Ok(Solution {
            set,
            steps,
            has_cutoffs,
            may_mix: self.may_mix,
        })
    }

    /// Of moves that are made at once, each was found after any values of those before it.
    fn without_joint_moves(&self, mut profile: Profile) -> Result<Profile> {
        let regions = Regions::new(self.control);
        for decision in
            (0..self.game.decisions.len()).filter(|&own| self.game.decisions[own].law().is_none())
        {
            for earlier in self.game.information(decision).joint {
                let values = profile.strategies[earlier].assignments(variable(earlier));
                profile.strategies[decision] =
                    profile.strategies[decision].composed(&values, &regions)?;
            }
        }
        Ok(profile)
    }

    /// What tells outcomes apart: the plays, each with its region, its odds and its moves.
    fn outcome(&self, profile: &Profile) -> Result<FxHashSet<(System, Formula, Vec<Formula>)>> {
        let profile = profile.rounded()?;
        let walk = Walk::new(self.game, self.control);
        let mut outcome = FxHashSet::default();
        for play in walk.plays(&|own| walk.following(&profile, own))? {
            let moves = play.moves.into_iter().map(|made| made.value);
            outcome.insert((
                walk.regions.reduced(&play.region)?,
                play.odds,
                moves.collect(),
            ));
        }
        Ok(outcome)
    }

    /// Puts a strategy in, in as few cases as are found.
    fn settle(&self, branch: &mut Branch, decision: usize, strategy: &Strategy) -> Result<()> {
        let mut domain = self.game.seen_domain(decision)?;
        for split in &branch.splits {
            domain = problem::with_cutoff(domain, self.game, split)?;
        }
        branch.profile.strategies[decision] =
            strategy.merged(&domain, &Regions::new(self.control))?;
        Ok(())
    }

    fn name(&self, decision: usize) -> &Label {
        &self.game.players[self.game.decisions[decision].player]
    }
}
