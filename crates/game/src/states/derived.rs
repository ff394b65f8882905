//! Games that are made from a stochastic game: with a horizon, on some of its stages, or for one of its players.

use super::stages_builder::check_size;
use super::{Stages, StagesBuilder};
use selten_math::{Control, Rational, Result};

impl Stages {
    /// The game that ends after `rounds` states. Each round has a copy of every stage, in order.
    pub fn unrolled(&self, rounds: usize, control: &Control) -> Result<Stages> {
        check_size(self.entries().saturating_mul(rounds))?;
        let mut builder = StagesBuilder::new(self.discounts.clone())?;
        for round in 0..rounds {
            for stage in 0..self.count() {
                control.report("rounds", round as u64, Some(rounds as u64))?;
                builder.stage(self.begins_state(stage), &self.sizes(stage))?;
                for cell in self.cells(stage) {
                    builder.cell(self.payoffs(cell), self.successors_in(round, rounds, cell))?;
                }
            }
        }
        builder.finish()
    }

    /// Where a cell leads in one of so many rounds. A new state begins the next round, if there is one.
    fn successors_in(
        &self,
        round: usize,
        rounds: usize,
        cell: usize,
    ) -> impl Iterator<Item = (u32, Rational)> {
        self.successors(cell)
            .iter()
            .filter_map(move |(next, odds)| {
                let round = round + usize::from(self.begins_state(*next as usize));
                (round < rounds).then(|| ((round * self.count()) as u32 + next, odds.clone()))
            })
    }

    /// The game on these stages, in increasing order, in which leaving them pays the given values and ends.
    pub fn restricted(&self, members: &[usize], values: &[Rational]) -> Result<Stages> {
        let mut builder = StagesBuilder::new(self.discounts.clone())?;
        for &stage in members {
            builder.stage(self.begins_state(stage), &self.sizes(stage))?;
            for cell in self.cells(stage) {
                let mut payoffs = self.payoffs(cell).to_vec();
                for (player, payoff) in payoffs.iter_mut().enumerate() {
                    let weights = self.weights(cell, player);
                    let leaving = weights.filter(|(next, _)| members.binary_search(next).is_err());
                    let later = leaving
                        .map(|(next, weight)| weight * &values[next * self.players() + player]);
                    *payoff += later.sum::<Rational>();
                }
                let staying = self.successors(cell).iter().filter_map(|(next, odds)| {
                    let place = members.binary_search(&(*next as usize)).ok()?;
                    Some((place as u32, odds.clone()))
                });
                builder.cell(&payoffs, staying)?;
            }
        }
        builder.finish()
    }

    /// The same game with one other discount for all.
    pub fn discounted(&self, discount: &Rational) -> Result<Stages> {
        let mut builder = StagesBuilder::new(vec![discount.clone(); self.players()])?;
        for stage in 0..self.count() {
            builder.stage(self.begins_state(stage), &self.sizes(stage))?;
            for cell in self.cells(stage) {
                builder.cell(self.payoffs(cell), self.successors(cell).iter().cloned())?;
            }
        }
        builder.finish()
    }

    /// A decision process with only the cells that are kept, of which each stage has one.
    pub fn keeping(&self, is_kept: &[bool]) -> Result<Stages> {
        let mut builder = StagesBuilder::new(self.discounts.clone())?;
        for stage in 0..self.count() {
            let cells = self.cells(stage).filter(|&cell| is_kept[cell]);
            builder.stage(self.begins_state(stage), &[cells.clone().count()])?;
            for cell in cells {
                builder.cell(self.payoffs(cell), self.successors(cell).iter().cloned())?;
            }
        }
        builder.finish()
    }

    /// The decision process that one player faces while the others keep to a profile.
    pub fn against(
        &self,
        player: usize,
        profile: &[Rational],
        control: &Control,
    ) -> Result<Stages> {
        let mut builder = StagesBuilder::new(vec![self.discount(player).clone()])?;
        for stage in 0..self.count() {
            control.check()?;

            // Each action is a mixture of cells, by what the others play.
            let mut actions = vec![(Rational::ZERO, Vec::new()); self.moves(stage, player).len()];
            for (first, share) in self.played(stage, profile, Some(player)) {
                let cells = self.alternatives(stage, first, player);
                for ((payoff, successors), cell) in actions.iter_mut().zip(cells) {
                    *payoff += &share * &self.payoffs(cell)[player];
                    let own = self.successors(cell).iter();
                    successors.extend(own.map(|(next, odds)| (*next, odds * &share)));
                }
            }
            builder.stage(self.begins_state(stage), &[actions.len()])?;
            for (payoff, successors) in actions {
                builder.cell(&[payoff], successors)?;
            }
        }
        builder.finish()
    }
}
