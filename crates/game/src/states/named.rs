//! A stochastic game with its names: the states, and the information sets within them.

use std::ops::Range;
use std::sync::Arc;

use super::{Numbers, Stages};
use crate::Label;
use selten_math::{Rational, Real};

/// An information set. Usually it is its player's only one at its stage, and the stage's actions are its own. Where
/// something is hidden a player may have several, and the stage's actions are then plans, with an action for each.
#[derive(Clone, Debug)]
pub struct Infoset {
    pub name: Label,
    pub player: usize,
    pub actions: Arc<[Label]>,
    /// In the first round.
    pub stage: usize,
    /// How far apart two plans are that differ by one in the action here.
    pub(super) stride: usize,
    /// The player's own set and action at this stage that lead here.
    pub(super) parent: Option<(u32, u32)>,
}

impl Infoset {
    /// The action that a plan takes here.
    pub fn action_in(&self, plan: usize) -> usize {
        plan / self.stride % self.actions.len()
    }
}

#[derive(Clone, Debug)]
pub struct States {
    pub(super) players: Vec<Label>,
    pub(super) names: Vec<Label>,
    /// By state: the stage that begins it. Its other stages follow that one.
    pub(super) roots: Vec<u32>,
    /// In the order of their stages.
    pub(super) sets: Vec<Infoset>,
    pub(super) start: Vec<(usize, Rational)>,
    pub(super) stationary: Stages,
    pub(super) unrolled: Option<Stages>,
    pub(super) hides_nothing: bool,
}

impl States {
    pub fn players(&self) -> &[Label] {
        &self.players
    }

    /// Of the states.
    pub fn names(&self) -> &[Label] {
        &self.names
    }

    /// The stage that begins a state, in the first round.
    pub fn root(&self, state: usize) -> usize {
        self.roots[state] as usize
    }

    /// The state that a stage of the first round is part of.
    pub fn state_of(&self, stage: usize) -> usize {
        self.roots.partition_point(|&root| root as usize <= stage) - 1
    }

    pub fn sets(&self) -> &[Infoset] {
        &self.sets
    }

    /// The numbers of the sets at a stage of the first round.
    pub fn sets_at(&self, stage: usize) -> Range<usize> {
        self.sets.partition_point(|set| set.stage < stage)
            ..self.sets.partition_point(|set| set.stage <= stage)
    }

    /// The states in which play may start, with their probabilities.
    pub fn start(&self) -> &[(usize, Rational)] {
        &self.start
    }

    /// The game to solve. With a horizon, each round has its own copy of every stage.
    pub fn stages(&self) -> &Stages {
        self.unrolled.as_ref().unwrap_or(&self.stationary)
    }

    /// The game as it is written, without its horizon.
    pub fn stationary(&self) -> &Stages {
        &self.stationary
    }

    pub fn horizon(&self) -> Option<usize> {
        self.unrolled
            .as_ref()
            .map(|unrolled| unrolled.count() / self.stationary.count())
    }

    /// Whether each move is made alone, knowing all that has happened in its state.
    pub fn has_perfect_information(&self) -> bool {
        self.hides_nothing
    }

    /// The copy of a stage in a round, which is counted from 0.
    pub fn in_round(&self, stage: usize, round: usize) -> usize {
        round * self.stationary.count() + stage
    }

    /// What each player expects at the start.
    pub fn expected_payoffs(&self, values: &Numbers) -> Vec<Real> {
        let players = self.players.len();
        let mut expected = vec![Rational::ZERO; players];
        for (state, odds) in &self.start {
            for (player, sum) in expected.iter_mut().enumerate() {
                *sum += odds * values.rational_at(self.root(*state) * players + player);
            }
        }
        expected
            .into_iter()
            .map(|sum| values.derived(sum))
            .collect()
    }

    /// By stage: whether play from the start can come there, while one player, if any, may leave the profile.
    pub fn reached(&self, profile: &[Rational], free: Option<usize>) -> Vec<bool> {
        let stages = self.stages();
        let mut is_reached = vec![false; self.stages().count()];
        let starts = self.start.iter().filter(|(_, odds)| !odds.is_zero());
        let mut pending: Vec<_> = starts.map(|&(state, _)| self.root(state)).collect();
        while let Some(stage) = pending.pop() {
            if std::mem::replace(&mut is_reached[stage], true) {
                continue;
            }
            for (cell, _) in stages.played(stage, profile, free) {
                let cells = match free {
                    Some(player) => stages.alternatives(stage, cell, player).collect(),
                    None => vec![cell],
                };
                for cell in cells {
                    pending.extend(
                        stages
                            .successors(cell)
                            .iter()
                            .map(|&(next, _)| next as usize),
                    );
                }
            }
        }
        is_reached
    }

    /// Whether a plan's own earlier actions lead to a set.
    fn leads_to(&self, set: &Infoset, plan: usize) -> bool {
        let mut earlier =
            std::iter::successors(set.parent, |&(above, _)| self.sets[above as usize].parent);
        earlier.all(|(above, action)| self.sets[above as usize].action_in(plan) == action as usize)
    }

    /// Where the plans that decide a set in a round stand in a profile.
    fn plans(&self, set: &Infoset, round: usize) -> Range<usize> {
        self.stages()
            .moves(self.in_round(set.stage, round), set.player)
    }

    /// A profile's mix at a set in a round.
    pub fn mix(&self, set: &Infoset, round: usize, profile: &Numbers) -> Vec<Real> {
        let plans = self.plans(set, round);
        if plans.len() == set.actions.len() {
            return plans.map(|number| profile.at(number)).collect();
        }

        // Only the plans that lead to the set count, if any that is used does (Kuhn, 1953).
        let mut used: Vec<_> = plans
            .map(|number| profile.rational_at(number))
            .enumerate()
            .collect();
        used.retain(|(_, odds)| !odds.is_zero());
        if used.iter().any(|&(plan, _)| self.leads_to(set, plan)) {
            used.retain(|&(plan, _)| self.leads_to(set, plan));
        }
        let mut mix = vec![Rational::ZERO; set.actions.len()];
        for (plan, odds) in used {
            mix[set.action_in(plan)] += odds;
        }
        let total: Rational = mix.iter().sum();
        mix.into_iter()
            .map(|weight| profile.derived(weight / &total))
            .collect()
    }

    /// The profile that has a given mix at each set in each round.
    pub fn profile<E>(
        &self,
        mut mix: impl FnMut(&Infoset, usize) -> Result<Vec<Rational>, E>,
    ) -> Result<Vec<Rational>, E> {
        let mut profile = vec![Rational::ONE; self.stages().move_count()];
        for set in &self.sets {
            for round in 0..self.horizon().unwrap_or(1) {
                // A plan's probability is the product of those of its actions.
                let mix = mix(set, round)?;
                for (plan, odds) in profile[self.plans(set, round)].iter_mut().enumerate() {
                    *odds *= &mix[set.action_in(plan)];
                }
            }
        }
        Ok(profile)
    }

    /// In a decision process, what each action at a set is worth in a round, if play then goes on as `values` says.
    /// Where the player has other sets at the stage, the best is done at those.
    pub fn action_values(&self, set: &Infoset, round: usize, values: &Numbers) -> Vec<Real> {
        let mut best = vec![None; set.actions.len()];
        let cells = self.stages().cells(self.in_round(set.stage, round));
        for (plan, cell) in cells.enumerate() {
            if self.leads_to(set, plan) {
                let worth = Some(self.stages().worth(cell, 0, |at| values.rational_at(at)));
                best[set.action_in(plan)] = worth.max(best[set.action_in(plan)].take());
            }
        }
        best.into_iter()
            .map(|worth| values.derived(worth.expect("some plan takes each action")))
            .collect()
    }

    /// Each set of a stage of the first round that a cell's plans lead to, with the action that they take there.
    pub fn choices(&self, stage: usize, cell: usize) -> impl Iterator<Item = (&Infoset, &Label)> {
        self.sets[self.sets_at(stage)]
            .iter()
            .filter_map(move |set| {
                let plan = self.stationary.action_at(stage, cell, set.player);
                self.leads_to(set, plan)
                    .then(|| (set, &set.actions[set.action_in(plan)]))
            })
    }
}
