//! What the strategies of a profile do at floats.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::Quadrature;
use super::cube::Sums;
use super::signs::nearly_holds;
use crate::continuous::variable;
use crate::continuous_types::{Case, Moves};
use selten_math::Result;

/// A numerical strategy is taken to be level where its action is a multiple of one over this.
const ROUND: f64 = 3_628_800.0;
/// The most answers of numerical strategies that are kept.
const MAX_ANSWERS: usize = 20_000;

pub struct Strategies<'a> {
    quadrature: &'a Quadrature<'a>,
    /// By decision and the bits of the numbers seen. The lines of an integral share most of their points.
    answers: FxHashMap<(usize, Vec<u64>), Moves>,
}

impl<'a> Strategies<'a> {
    pub fn new(quadrature: &'a Quadrature<'a>) -> Strategies<'a> {
        Strategies {
            quadrature,
            answers: FxHashMap::default(),
        }
    }

    /// The cases that apply leave their mark on `sums`. Where the profile says nothing, the first action or the lowest is taken.
    pub fn moves(&mut self, decision: usize, point: &[f64], sums: &mut Sums) -> Result<Moves> {
        let own = &self.quadrature.game.decisions[decision];
        let strategy = &self.quadrature.profile.strategies[decision];
        let played = |case: &Case| (case.action.at_f64(point), case.odds.at_f64(point));
        let mut moves = Moves::new();
        for (place, case) in strategy.cases.iter().enumerate() {
            if nearly_holds(&case.region, point, false) {
                sums.mark(place as i64);
                moves.push(played(case));
            }
        }
        if strategy
            .gaps
            .iter()
            .any(|gap| nearly_holds(gap, point, moves.is_empty()))
        {
            return self.numerical_moves(decision, point, sums);
        }
        let mut cases = strategy.cases.iter();
        if moves.is_empty()
            && let Some(touching) = cases.find(|case| nearly_holds(&case.region, point, true))
        {
            let alike = strategy
                .cases
                .iter()
                .filter(|case| case.region == touching.region);
            moves.extend(alike.map(played));
        }
        if moves.is_empty() {
            moves.push((own.ends_at(point).map_or(0.0, |ends| ends.0), 1.0));
        }
        Ok(moves)
    }

    fn numerical_moves(
        &mut self,
        decision: usize,
        point: &[f64],
        sums: &mut Sums,
    ) -> Result<Moves> {
        let game = self.quadrature.game;
        let own = &game.decisions[decision];
        let Some(numerical) = &self.quadrature.profile.strategies[decision].numerical else {
            return Err(game.no_formula(decision));
        };
        let seen = Vec::from_iter(own.numbers_seen().map(|earlier| point[variable(earlier)]));
        let key = (decision, seen.iter().map(|own| own.to_bits()).collect());
        if self.answers.len() >= MAX_ANSWERS {
            self.answers.clear();
        }
        let moves = match self.answers.entry(key) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => new.insert(numerical.moves(&seen)?).clone(),
        };
        for (action, _) in &moves {
            let steps = action * ROUND;
            let is_level = (steps - steps.round()).abs() <= 4.0 * f64::EPSILON * steps.abs();
            sums.mark(if is_level {
                steps.round() as i64
            } else {
                i64::MIN
            });
        }
        Ok(moves)
    }
}
