//! One player of a run on a tree: their strategy, their regrets, and their sums over the rounds.

use super::quad::Quad;
use super::treeplex::Treeplex;
use super::{Cfr, TreePerformance, TreePlay};
use crate::learning::mix::check_mix;
use crate::learning::run::{Guarantee, Turn};
use crate::learning::settings::Role;
use selten_game::tree::Tree;
use selten_math::{Result, vector};

pub struct Player {
    /// Their number in the tree.
    index: usize,
    treeplex: Treeplex,
    role: Role<Cfr, ()>,
    /// Whose weights the average has.
    method: Cfr,
    has_bound: bool,
    behaviour: Vec<Quad>,
    /// The behaviour in the last round that was kept.
    played: Vec<Quad>,
    regrets: Vec<Quad>,
    /// Room for the values of the sequences.
    values: Vec<Quad>,
    /// That of the last round.
    payoff: f64,
    /// Weighted sums over the rounds.
    all_plans: Vec<Quad>,
    all_values: Vec<Quad>,
    all_payoffs: f64,
    all_weights: f64,
}

impl Player {
    pub fn new(
        tree: &Tree,
        settings: &TreePlay,
        index: usize,
        treeplex: Treeplex,
    ) -> Result<Player> {
        let roles = &settings.roles;
        let mut start = settings.starts.get(index).and_then(Option::as_ref);
        let (role, has_bound) = match &roles[index] {
            Role::Learner(method) => (Role::Learner(*method), true),
            Role::BestResponder => {
                // A later best responder would change what this one answered.
                let is_last = !roles[index + 1..].contains(&Role::BestResponder);
                (Role::BestResponder, is_last)
            }
            Role::Fixed(strategy) => {
                start = Some(strategy);
                (Role::Fixed(()), false)
            }
        };

        let mut behaviour = treeplex.uniform();
        if let Some(start) = start {
            for set in tree.infosets_of(index) {
                let mix = start.get(tree.moves(set)).unwrap_or_default();
                check_mix(mix, tree.moves(set).len())?;
            }
            for &(number, slot) in &treeplex.moves {
                behaviour.as_flattened_mut()[slot] = start[number];
            }
        }

        // One who does not learn weighs the rounds as the first learner does.
        let method = role.method().or(roles.iter().find_map(Role::method));
        Ok(Player {
            index,
            role,
            method: method.unwrap_or(Cfr::Plain),
            has_bound,
            played: behaviour.clone(),
            behaviour,
            regrets: treeplex.zeros(),
            values: treeplex.zeros(),
            payoff: 0.0,
            all_plans: treeplex.zeros(),
            all_values: treeplex.zeros(),
            all_payoffs: 0.0,
            all_weights: 0.0,
            treeplex,
        })
    }

    pub fn is_best_responder(&self) -> bool {
        self.role == Role::BestResponder
    }

    /// Operations in a round.
    pub fn work(&self) -> usize {
        self.treeplex.work()
    }

    /// Plays round `t` against the others' plans, and updates this player's. If `is_kept`, it will be reported.
    pub fn play(&mut self, plans: &mut [Vec<Quad>], t: f64, is_kept: bool) {
        self.treeplex.values(self.index, plans, &mut self.values);
        let plan = &mut plans[self.index];
        vector::vectorized(
            #[inline(always)]
            || self.update(plan, t, is_kept),
        );
    }

    #[inline(always)]
    fn update(&mut self, plan: &mut [Quad], t: f64, is_kept: bool) {
        let treeplex = &self.treeplex;
        let weight = self.method.weight(t);
        add_scaled(&mut self.all_values, weight, &self.values);

        // A best responder chooses before the round is counted.
        if self.is_best_responder() {
            self.payoff = treeplex.best_payoff(&mut self.values);
            treeplex.choose_best(&self.values, &mut self.behaviour);
            treeplex.realize(&self.behaviour, plan);
        }
        add_scaled(&mut self.all_plans, weight, plan);
        if is_kept {
            self.played.copy_from_slice(&self.behaviour);
        }

        // A learner chooses after it, for the next round.
        match self.role {
            Role::Learner(method) => {
                self.payoff = treeplex.match_regrets(
                    &mut self.values,
                    &mut self.regrets,
                    &mut self.behaviour,
                    method.discounts(t),
                );
                treeplex.realize(&self.behaviour, plan);
            }
            Role::Fixed(()) => self.payoff = dot(&self.values, plan),
            Role::BestResponder => {}
        }
        self.all_payoffs += weight * self.payoff;
        self.all_weights += weight;
    }

    fn plan_of(&self, behaviour: &[Quad]) -> Vec<Quad> {
        let mut plan = self.treeplex.zeros();
        self.treeplex.realize(behaviour, &mut plan);
        plan
    }

    pub fn plan(&self) -> Vec<Quad> {
        self.plan_of(&self.behaviour)
    }

    pub fn average_plan(&self) -> Vec<Quad> {
        self.plan_of(&self.average())
    }

    fn average(&self) -> Vec<Quad> {
        let mut average = self.played.clone();
        self.treeplex.behave_as(&self.all_plans, &mut average);
        average
    }

    /// The last behaviour that was kept: the mixes of all the player's sets, one after another.
    pub fn last_mixes(&self) -> Vec<f64> {
        let moves = self.treeplex.moves.iter();
        moves
            .map(|&(_, slot)| probability(&self.played, slot))
            .collect()
    }

    /// Fills in this player's moves in the average profile and in the last one.
    pub fn write_strategies(&self, average: &mut [f64], last: &mut [f64]) {
        let behaviour = self.average();
        for &(number, slot) in &self.treeplex.moves {
            average[number] = probability(&behaviour, slot);
            last[number] = probability(&self.played, slot);
        }
    }

    /// Per round, in the game's units.
    pub fn external_regret(&mut self) -> f64 {
        self.values.copy_from_slice(&self.all_values);
        let total = self.treeplex.best_payoff(&mut self.values) - self.all_payoffs;
        self.treeplex.scale.difference(total / self.all_weights)
    }

    /// Per round, in the game's units.
    pub fn bound(&self, rounds: u64) -> Option<f64> {
        if !self.has_bound {
            return None;
        }
        if self.is_best_responder() {
            return Some(0.0);
        }
        let total = self.treeplex.bound_factor * self.method.bound(rounds as f64);
        Some(self.treeplex.scale.difference(total / self.all_weights))
    }

    pub fn turn<'a>(&mut self, mix: &'a [f64], rounds: u64) -> Turn<'a> {
        Turn {
            mix,
            action: None,
            gains: &[],
            payoff: self
                .treeplex
                .scale
                .payoff(self.payoff + self.treeplex.offset),
            regret: self.external_regret(),
            bound: self.bound(rounds),
        }
    }

    /// `plans` are those of the average profile.
    pub fn performance(&mut self, plans: &[Vec<Quad>], rounds: u64) -> TreePerformance {
        let external = self.external_regret();
        let treeplex = &self.treeplex;
        let (bound, guarantee) = match self.bound(rounds) {
            Some(bound) => (bound, Guarantee::Always),
            None => (treeplex.scale.difference(1.0), Guarantee::Nothing),
        };

        treeplex.values(self.index, plans, &mut self.values);
        let payoff = dot(&self.values, &plans[self.index]);
        let best = treeplex.best_payoff(&mut self.values);
        TreePerformance {
            payoff: treeplex.scale.payoff(payoff + treeplex.offset),
            gain: treeplex.scale.difference(best - payoff),
            external,
            bound,
            guarantee,
        }
    }
}

/// Rounding may have left it a little above 1.
fn probability(behaviour: &[Quad], slot: usize) -> f64 {
    behaviour.as_flattened()[slot].min(1.0)
}

#[inline(always)]
fn add_scaled(sum: &mut [Quad], weight: f64, values: &[Quad]) {
    vector::add_scaled(sum.as_flattened_mut(), weight, values.as_flattened());
}

#[inline(always)]
fn dot(values: &[Quad], plan: &[Quad]) -> f64 {
    vector::dot(values.as_flattened(), plan.as_flattened())
}
