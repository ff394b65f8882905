//! Properties of a stochastic game that decide how it can be solved.

use super::Stages;
use selten_math::Rational;
use selten_math::markov::communicating_classes;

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
        let cells = self.cells(self.count() - 1).end;
        let goes_on = |cell: usize| {
            self.successors(cell)
                .iter()
                .map(|next| &next.1)
                .sum::<Rational>()
                .is_one()
        };
        let mut is_safe: Vec<_> = (0..cells).map(goes_on).collect();
        let mut entrances = vec![Vec::new(); self.count()];
        let mut safe_cells = vec![0; self.count()];
        for (stage, count) in safe_cells.iter_mut().enumerate() {
            for cell in self.cells(stage).filter(|&cell| is_safe[cell]) {
                *count += 1;
                self.successors(cell)
                    .iter()
                    .for_each(|next| entrances[next.0 as usize].push((stage, cell)));
            }
        }
        let mut doomed: Vec<_> = (0..self.count())
            .filter(|&stage| safe_cells[stage] == 0)
            .collect();
        while let Some(lost) = doomed.pop() {
            for &(stage, cell) in &entrances[lost] {
                if std::mem::take(&mut is_safe[cell]) {
                    safe_cells[stage] -= 1;
                    doomed.extend((safe_cells[stage] == 0).then_some(stage));
                }
            }
        }
        let safe_cell = |stage: usize| self.cells(stage).find(|&cell| is_safe[cell]);
        let mut stage = safe_cells.iter().position(|&count| count > 0)?;
        let mut is_seen = vec![false; self.count()];
        while !std::mem::replace(&mut is_seen[stage], true) {
            stage = self.successors(safe_cell(stage)?)[0].0 as usize;
        }
        Some((stage, safe_cell(stage)?))
    }

    /// The players who ever have a choice.
    pub fn movers(&self) -> Vec<usize> {
        (0..self.players())
            .filter(|&own| (0..self.count()).any(|stage| self.moves(stage, own).len() > 1))
            .collect()
    }

    /// The first player whose action alone decides what comes next, at every stage.
    pub fn controller(&self) -> Option<usize> {
        (0..self.players()).find(|&player| {
            (0..self.count()).all(|stage| {
                let cells = self.cells(stage);
                let stride = self.stride(stage, player);
                let alike =
                    |cell: usize| cells.start + self.action_at(stage, cell, player) * stride;
                cells
                    .clone()
                    .all(|cell| self.successors(cell) == self.successors(alike(cell)))
            })
        })
    }

    /// Whether each payoff is a part for the state plus a part for the actions, and only the actions decide what comes next.
    pub fn is_separable(&self) -> bool {
        let first = self.cells(0);
        let sizes = self.sizes(0);
        (0..self.count()).all(|stage| {
            let start = self.cells(stage).start;
            let fits = |(cell, model): (usize, usize)| {
                let lead = |cell: usize, from: usize, own: usize| {
                    &self.payoffs(cell)[own] - &self.payoffs(from)[own]
                };
                self.successors(cell) == self.successors(model)
                    && (0..self.players())
                        .all(|own| lead(cell, start, own) == lead(model, first.start, own))
            };
            self.begins_state(stage)
                && self.sizes(stage) == sizes
                && self.cells(stage).zip(first.clone()).all(fits)
        })
    }

    /// By stage, the sum of two players' values, if they discount alike and nothing that they do can change it.
    pub fn constant_sums(&self) -> Option<Vec<Rational>> {
        if self.players() != 2 {
            return None;
        }
        let paid = |cell: usize| &self.payoffs(cell)[0] + &self.payoffs(cell)[1];
        let cells = 0..self.cells(self.count() - 1).end;
        let mut sums = vec![Rational::ZERO; self.count()];
        if self.discount(0) != self.discount(1) {
            return None;
        } else if cells.clone().all(|cell| paid(cell).is_zero()) {
            return Some(sums);
        }
        let is_forward = self.is_forward();
        if !is_forward {
            let leak = |cell: usize| {
                Rational::ONE - self.weights(cell, 0).map(|next| next.1).sum::<Rational>()
            };
            sums.fill(
                cells
                    .clone()
                    .find_map(|cell| paid(cell).checked_div(&leak(cell)))?,
            );
        }
        for stage in (0..self.count()).rev() {
            let total = |cell| {
                self.weights(cell, 0)
                    .map(|(next, weight)| weight * &sums[next])
                    .sum::<Rational>()
                    + paid(cell)
            };
            let sum = if is_forward {
                total(self.cells(stage).start)
            } else {
                sums[stage].clone()
            };
            if !self.cells(stage).all(|cell| total(cell) == sum) {
                return None;
            }
            sums[stage] = sum;
        }
        Some(sums)
    }
}
