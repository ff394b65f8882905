//! A deviation that gains, along the path or in the subgames, or the proof that there is none.
//!
//! Along the path a player may change all their moves. In a subgame it is enough to change those of its first stage,
//! since the later ones have subgames of their own. Where there is no proof, points are tried for a counterexample.

use super::histories::{Histories, parents};
use super::plan::{Moves, Plan, joint_decisions};
use super::play::undefined;
use super::proof::{Counterexample, Proof, Prover};
use super::{Approach, Certainty, Effort, MAX_CASES, Profile, nearby};
use crate::{Rounded, Tolerance};
use selten_game::continuous::Stage;
use selten_math::algebraic::plus;
use selten_math::systems::{Existential, unless_too_hard};
use selten_math::{Rational, Real, Result};

/// The most cases of one proof in the check of a solver's answer.
const MAX_CHECKED_CASES: usize = 2_000;

#[derive(Clone, Debug)]
pub struct Deviation {
    /// The first at which it changes something.
    pub decision: usize,
    /// The continuous moves seen before it.
    pub after: Vec<Real>,
    pub action: Real,
    /// What the player does along with it, or later.
    pub further: Moves,
    /// If the gain is only a limit: how actions approach that one.
    pub approach: Option<Approach>,
    pub gain: Real,
    /// Other actions gain ever more.
    is_unbounded: bool,
    /// Nothing was rounded on the way to the gain's sign.
    pub is_exact: bool,
    /// It is too small to be told from rounding.
    pub is_rounding: bool,
}

impl Deviation {
    /// A real gain counts for more than any that rounding explains.
    fn outranks(&self, other: &Deviation) -> bool {
        let by_kind = other.is_rounding.cmp(&self.is_rounding);
        by_kind.then_with(|| self.gain.compare(&other.gain)).is_gt()
    }
}

/// Why a deviation that gains may have been missed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// The strategy at this decision is not made of formulas.
    NoFormula(usize),
    /// The algebra is past its limits.
    TooHard,
}

#[derive(Clone, Debug, Default)]
pub struct Finding {
    /// Of those that were found, the one that gains most.
    pub deviation: Option<Deviation>,
    pub doubt: Option<Doubt>,
    /// Some gain was bounded only up to rounding.
    pub is_rounded: bool,
}

struct Examiner<'a> {
    effort: Effort,
    /// A proof is of no more than this being gained.
    allowed: &'a Rational,
    finding: Finding,
}

impl<'a> Profile<'a> {
    /// Of the deviations that are found, the one that gains most.
    pub fn deviation(&self, effort: Effort) -> Result<Option<Deviation>> {
        Ok(self.examine(effort, &Rational::ZERO)?.deviation)
    }

    /// Unless it has a doubt, the finding has a deviation that gains more than is `allowed` if there is any.
    pub fn examine(&self, effort: Effort, allowed: &Rational) -> Result<Finding> {
        if !self.is_defined()? {
            return Err(undefined());
        }
        let game = self.game;
        let mut examiner = Examiner {
            effort,
            allowed,
            finding: Finding::default(),
        };
        let is_examined = |own: &usize| Some(game.decisions[*own].player) != self.onlooker;
        let stages = game
            .subgames()
            .filter(|own| own.1.decisions.iter().any(is_examined));
        match effort {
            Effort::Path => {
                let all = Vec::from_iter((0..game.decisions.len()).filter(is_examined));
                examiner.after_history(self, &joint_decisions(game, 0, &all))?;
            }
            Effort::CoarsePath => {
                let groups = stages.map(|(root, own)| joint_decisions(game, root, &own.decisions));
                examiner.after_history(self, &Vec::from_iter(groups.flatten()))?;
            }
            Effort::Subgames => {
                let parents = parents(game);
                for (root, stage) in stages {
                    examiner.in_subgame(self, root, stage, &parents)?;
                }
            }
        }
        Ok(examiner.finding)
    }
}

impl Examiner<'_> {
    fn search<'c>(&self, profile: &Profile<'c>) -> Existential<'c> {
        let most = match self.effort {
            Effort::CoarsePath => MAX_CHECKED_CASES,
            Effort::Path | Effort::Subgames => MAX_CASES,
        };
        Existential::new(most, profile.control)
    }

    fn record(&mut self, found: Deviation) {
        let best = &mut self.finding.deviation;
        if best.as_ref().is_none_or(|best| found.outranks(best)) {
            *best = Some(found);
        }
    }

    fn doubt(&mut self, doubt: Doubt) {
        self.finding.doubt.get_or_insert(doubt);
    }

    /// After every history of a subgame. One to which they make no difference is examined once.
    fn in_subgame(
        &mut self,
        profile: &Profile,
        root: usize,
        stage: &Stage,
        parents: &[Option<usize>],
    ) -> Result<()> {
        let groups = joint_decisions(profile.game, root, &stage.decisions);
        let all = profile.histories(root, parents, &self.search(profile));
        let Some(all) = unless_too_hard(all)? else {
            self.doubt(Doubt::TooHard);
            let grid = profile.grid(stage, &stage.history, &profile.history)?;
            return self.on_grid(profile, root, grid, &groups);
        };

        for histories in all {
            let subgame = profile.after(root, histories.sample.clone());
            if histories.varied.is_empty() {
                self.after_history(&subgame, &groups)?;
                continue;
            }
            for group in &groups {
                if self.prove(&subgame, &histories, group)? {
                    continue;
                }
                let grid = profile.grid(stage, &histories.varied, &histories.sample)?;
                self.on_grid(profile, root, grid, std::slice::from_ref(group))?;
            }
        }
        Ok(())
    }

    /// Looks for a counterexample where there is no proof. After so many histories, each search is coarse.
    fn on_grid(
        &mut self,
        profile: &Profile,
        root: usize,
        histories: Vec<Vec<Option<Real>>>,
        groups: &[Vec<usize>],
    ) -> Result<()> {
        let effort = std::mem::replace(&mut self.effort, Effort::CoarsePath);
        for history in histories {
            self.after_history(&profile.after(root, history), groups)?;
        }
        self.effort = effort;
        Ok(())
    }

    /// After the profile's own history. The decisions in a group are changed together.
    fn after_history(&mut self, profile: &Profile, groups: &[Vec<usize>]) -> Result<()> {
        if !profile.is_defined()? {
            return Ok(());
        }
        let actions = profile.actions()?;
        for group in groups {
            let reached = Vec::from_iter(group.iter().copied().filter(|&k| actions[k].is_some()));
            if group.len() > 1 && !reached.is_empty() && self.prove_after_history(profile, group)? {
                continue;
            }
            for decision in reached {
                let Some(found) = self.best_at(profile, decision, &actions)? else {
                    continue;
                };
                let is_allowed = found.gain.compare(&self.allowed.clone().into()).is_le();
                if found.is_unbounded && is_allowed {
                    self.prove_after_history(profile, &[decision])?;
                }
                self.record(found);
            }
        }
        Ok(())
    }

    fn prove_after_history(&mut self, profile: &Profile, group: &[usize]) -> Result<bool> {
        let Some(history) = Histories::only(&profile.history) else {
            self.doubt(Doubt::TooHard);
            return Ok(false);
        };
        self.prove(profile, &history, group)
    }

    /// Whether the question is settled, either way.
    fn prove(&mut self, profile: &Profile, histories: &Histories, group: &[usize]) -> Result<bool> {
        let prover = Prover {
            profile,
            histories,
            decisions: group,
            allowed: self.allowed,
            search: &self.search(profile),
        };
        match prover.run()? {
            Proof::NobodyGains => Ok(true),
            Proof::Counterexample(found) => {
                let subgame = profile.after(profile.root, found.history.clone());
                let found = self.improved(&subgame, group, found)?;
                self.record(found);
                Ok(true)
            }
            Proof::Open(doubt, place) => {
                self.doubt(doubt);
                if let Some((history, moves)) = place.filter(|_| self.effort != Effort::CoarsePath)
                {
                    profile.replay(&history, moves)?;
                    if !histories.varied.is_empty() {
                        let subgame = profile.after(profile.root, history);
                        self.after_history(&subgame, &[group.to_vec()])?;
                    }
                }
                Ok(false)
            }
        }
    }

    /// The best deviation after the history of a counterexample, or else that one.
    fn improved(
        &mut self,
        subgame: &Profile,
        group: &[usize],
        found: Counterexample,
    ) -> Result<Deviation> {
        let actions = subgame.actions()?;
        let mut best = (found.moves, found.gain);
        if let [only] = group {
            let better = self.best_at(subgame, *only, &actions)?;
            if let Some(better) = better.filter(|own| own.is_exact && !own.is_unbounded) {
                return Ok(better);
            }
        } else if let Some(Some(Plan::Best(payoff, moves))) =
            unless_too_hard(subgame.best_plan(group))?
        {
            let first = moves.first().map_or(group[0], |own| own.0);
            let current = subgame.respond(first, Effort::CoarsePath)?.current;
            best = (moves, plus(&payoff, &(-current).into(), subgame.control)?);
        }

        // The moves at the start that stay as they were are no part of the deviation.
        let (mut moves, gain) = best;
        let is_kept = |(decision, action): &(usize, Real)| {
            let taken = actions[*decision].as_ref();
            taken.is_some_and(|taken| taken.compare(action).is_eq())
        };
        let first = moves.iter().position(|own| !is_kept(own)).unwrap_or(0);
        let (decision, action) = moves.drain(..=first).next_back().ok_or_else(undefined)?;
        Ok(Deviation {
            decision,
            after: subgame.seen(decision, &actions),
            action,
            further: moves,
            approach: None,
            gain,
            is_unbounded: false,
            is_exact: true,
            is_rounding: false,
        })
    }

    /// The change at one decision that gains most, if any gains. `actions` are those that the strategies take.
    fn best_at(
        &mut self,
        profile: &Profile,
        decision: usize,
        actions: &[Option<Real>],
    ) -> Result<Option<Deviation>> {
        let response = profile.respond(decision, self.effort)?;
        if let Some(doubt) = response.doubt() {
            self.doubt(doubt);
        }
        let is_exact = response.certainty == Certainty::Exact;
        self.finding.is_rounded |= !is_exact;
        let gain = response.gain;
        if gain.compare(&Rational::ZERO.into()).is_le() {
            return Ok(None);
        }

        let rounded = Rounded::Payoffs.unless(is_exact);
        let mut at_stake = Vec::from_iter(response.trials.iter().map(|own| nearby(&own.payoff)));
        at_stake.push(response.current);
        if !is_exact && profile.is_rounded(actions) {
            let player = profile.game.decisions[decision].player;
            for action in [None, response.actions.first().cloned()] {
                at_stake.push(profile.stake(&profile.play(Some(decision), action)?, player));
            }
        }
        let tolerance = Tolerance::new(rounded, 1, |_| &at_stake);
        Ok(Some(Deviation {
            decision,
            after: profile.seen(decision, actions),
            action: response.actions[0].clone(),
            further: Vec::new(),
            approach: response.approach,
            is_unbounded: response.is_unbounded,
            is_exact,
            is_rounding: gain.compare(&tolerance.rounding(0).into()).is_le(),
            gain,
        }))
    }
}
