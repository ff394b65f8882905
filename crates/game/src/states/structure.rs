//! Properties of a stochastic game that decide how it can be solved.

use super::Stages;
use selten_math::Rational;
use selten_math::markov::communicating_classes;
use std::collections::VecDeque;

impl Stages {
    /// Every stage that can follow this one, perhaps more than once.
    pub fn next_stages(&self, stage: usize) -> impl Iterator<Item = u32> + '_ {
        self.cells(stage)
            .flat_map(|cell| self.successors(cell))
            .map(|next| next.0)
    }

    /// The sets of stages that can lead to each other, each sorted, and each after all those that it can lead to.
    pub fn components(&self) -> Vec<Vec<usize>> {
        communicating_classes(self.count(), |stage| self.next_stages(stage))
    }

    /// Whether each stage leads only to later ones, as with a horizon.
    pub fn is_forward(&self) -> bool {
        (0..self.count()).all(|stage| self.next_stages(stage).all(|next| next as usize > stage))
    }

    /// A stage and a cell to which the players can keep coming back, with no chance that the game ends.
    pub fn endless_cell(&self) -> Option<(usize, usize)> {
        self.endless_cell_among(|_| true)
    }

    /// The same, if some player does not discount, and so has no sum for such play.
    pub fn undiscounted_cycle(&self) -> Option<(usize, usize)> {
        self.discounts
            .iter()
            .any(Rational::is_one)
            .then(|| self.endless_cell())?
    }

    /// By stage: a cell that may end the game, or lead to a stage that is nearer to its end. Only `is_allowed` cells are taken.
    pub fn ways_out(&self, is_allowed: impl Fn(usize) -> bool) -> Vec<Option<u32>> {
        let mut entrances = vec![Vec::new(); self.count()];
        let mut pending = VecDeque::new();
        for stage in 0..self.count() {
            for cell in self.cells(stage).filter(|&cell| is_allowed(cell)) {
                if !self.survival(cell).is_one() {
                    pending.push_back((stage, cell));
                }
                for &(next, _) in self.successors(cell) {
                    entrances[next as usize].push((stage, cell));
                }
            }
        }

        // Breadth first, back from the end.
        let mut ways = vec![None; self.count()];
        while let Some((stage, cell)) = pending.pop_front() {
            if ways[stage].is_none() {
                ways[stage] = Some(cell as u32);
                pending.extend(&entrances[stage]);
            }
        }
        ways
    }

    /// As [`Stages::endless_cell`], if only some cells may be played.
    pub fn endless_cell_among(&self, is_allowed: impl Fn(usize) -> bool) -> Option<(usize, usize)> {
        let is_safe = self.safe_cells(is_allowed);
        let first_safe: Vec<_> = (0..self.count())
            .map(|stage| self.cells(stage).find(|&cell| is_safe[cell]))
            .collect();

        // Safe cells lead only to stages that have one, so following them must come round.
        let mut stage = first_safe.iter().position(Option::is_some)?;
        let mut is_seen = vec![false; self.count()];
        while !is_seen[stage] {
            is_seen[stage] = true;
            stage = self.successors(first_safe[stage]?)[0].0 as usize;
        }
        Some((stage, first_safe[stage]?))
    }

    /// By cell: whether the players can keep the game going for ever after it.
    fn safe_cells(&self, is_allowed: impl Fn(usize) -> bool) -> Vec<bool> {
        let cells = 0..self.cell_count();
        let mut is_safe: Vec<_> = cells
            .map(|cell| is_allowed(cell) && self.survival(cell).is_one())
            .collect();
        let mut entrances = vec![Vec::new(); self.count()];
        let mut safe_counts = vec![0; self.count()];
        for (stage, count) in safe_counts.iter_mut().enumerate() {
            for cell in self.cells(stage).filter(|&cell| is_safe[cell]) {
                *count += 1;
                for &(next, _) in self.successors(cell) {
                    entrances[next as usize].push((stage, cell));
                }
            }
        }

        // A stage without a safe cell makes every cell that can lead to it unsafe.
        let mut unsafe_stages: Vec<_> = (0..self.count())
            .filter(|&stage| safe_counts[stage] == 0)
            .collect();
        while let Some(lost) = unsafe_stages.pop() {
            for &(stage, cell) in &entrances[lost] {
                if !std::mem::take(&mut is_safe[cell]) {
                    continue;
                }
                safe_counts[stage] -= 1;
                if safe_counts[stage] == 0 {
                    unsafe_stages.push(stage);
                }
            }
        }
        is_safe
    }

    /// The players who ever have a choice.
    pub fn movers(&self) -> Vec<usize> {
        (0..self.players())
            .filter(|&own| (0..self.count()).any(|stage| self.moves(stage, own).len() > 1))
            .collect()
    }

    /// The first player whose action alone decides what comes next, at every stage.
    pub fn controller(&self) -> Option<usize> {
        (0..self.players())
            .find(|&player| (0..self.count()).all(|stage| self.controls(player, stage)))
    }

    fn controls(&self, player: usize, stage: usize) -> bool {
        let first = self.cells(stage).start;
        let stride = self.stride(stage, player);
        self.cells(stage).all(|cell| {
            let alike = first + self.action_at(stage, cell, player) * stride;
            self.successors(cell) == self.successors(alike)
        })
    }

    /// Whether each payoff is a part for the state plus a part for the actions, and only the actions decide what comes next.
    pub fn is_separable(&self) -> bool {
        let sizes = self.sizes(0);
        (0..self.count()).all(|stage| {
            self.begins_state(stage) && self.sizes(stage) == sizes && self.is_shifted_first(stage)
        })
    }

    /// Whether a stage of the first one's shape is that stage, with a constant added to each player's payoffs.
    fn is_shifted_first(&self, stage: usize) -> bool {
        let start = self.cells(stage).start;
        for (cell, model) in self.cells(stage).zip(self.cells(0)) {
            if self.successors(cell) != self.successors(model) {
                return false;
            }
            for player in 0..self.players() {
                let [own, base, wanted, first] =
                    [cell, start, model, 0].map(|cell| &self.payoffs(cell)[player]);
                if own - base != wanted - first {
                    return false;
                }
            }
        }
        true
    }

    /// By stage, the sum of two players' values, if they discount alike and nothing that they do can change it.
    pub fn constant_sums(&self) -> Option<Vec<Rational>> {
        if self.players() != 2 || self.discount(0) != self.discount(1) {
            return None;
        }
        let mut sums = vec![Rational::ZERO; self.count()];
        if (0..self.cell_count()).all(|cell| self.total_payoff(cell).is_zero()) {
            return Some(sums);
        }

        // Where play can come back, only one sum for all stages is tried: that which some cell keeps up for ever.
        let is_forward = self.is_forward();
        if !is_forward {
            sums.fill((0..self.cell_count()).find_map(|cell| self.perpetual_sum(cell))?);
        }

        // Every cell of a stage must be worth the stage's sum.
        for stage in (0..self.count()).rev() {
            if is_forward {
                sums[stage] = self.total_worth(self.cells(stage).start, &sums);
            }
            if self
                .cells(stage)
                .any(|cell| self.total_worth(cell, &sums) != sums[stage])
            {
                return None;
            }
        }
        Some(sums)
    }

    fn total_payoff(&self, cell: usize) -> Rational {
        &self.payoffs(cell)[0] + &self.payoffs(cell)[1]
    }

    fn total_worth(&self, cell: usize, sums: &[Rational]) -> Rational {
        let later = self
            .weights(cell, 0)
            .map(|(next, weight)| weight * &sums[next]);
        later.sum::<Rational>() + self.total_payoff(cell)
    }

    /// What the two would get in all if a cell led back to itself. Nothing if it neither discounts nor ends.
    fn perpetual_sum(&self, cell: usize) -> Option<Rational> {
        let kept: Rational = self.weights(cell, 0).map(|(_, weight)| weight).sum();
        self.total_payoff(cell).checked_div(&(Rational::ONE - kept))
    }
}
