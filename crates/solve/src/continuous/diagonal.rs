//! The symmetric equilibria of a game of one stage: all the players' moves are swept together.

use itertools::Itertools;

use super::cells::{Moves, passing};
use super::joint::unless_too_hard;
use super::solver::{Outcome, Solver, Sought};
use selten_math::Result;
use selten_math::polynomial::Formula;

/// The most comparisons that the sweep may take.
const MAX_COMPARISONS: usize = 100_000;

impl Solver<'_> {
    /// Nothing unless those are sought, and the moves are all that there are, and the sweep has formulas.
    pub(super) fn on_diagonal(&mut self, moves: Moves) -> Result<Option<Vec<Outcome>>> {
        let game = self.game;
        let by_player = (0..game.players.len()).map(|player| game.decisions_of(player).collect());
        let by_player: Vec<Vec<usize>> = by_player.collect();
        if self.sought != Sought::Symmetric
            || moves.root > 0
            || moves.decisions.len() < game.decisions.len()
            || !by_player.iter().map(Vec::len).all_equal()
        {
            return Ok(None);
        }

        // Each move is that of the first player which has the same place among its player's.
        let mut values = moves.variables();
        for own in &by_player {
            for (&decision, &model) in own.iter().zip(&by_player[0]) {
                values[decision] = Formula::variable(self.spare(model));
            }
        }
        let test = |solver: &mut Solver, values: &[Formula]| {
            Ok(passing(
                solver.are_in_range(moves, values)? && solver.is_equilibrium(moves, values)?,
            ))
        };
        let had_rounded = std::mem::take(&mut self.scope.has_rounded);
        let cells = self.within(MAX_COMPARISONS, |solver| {
            solver.cells(moves, &values, &by_player[0], &test)
        });

        // An equation that floats have decided is left to the first-order conditions, which stay exact.
        let has_rounded = std::mem::replace(&mut self.scope.has_rounded, had_rounded);
        match unless_too_hard(cells)? {
            Some(cells) if !has_rounded => {
                self.is_symmetric = true;
                self.connect(moves, Vec::new(), cells).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn are_in_range(&mut self, moves: Moves, values: &[Formula]) -> Result<bool> {
        for (&decision, value) in moves.decisions.iter().zip(values) {
            let ends = self.range(decision, moves.history)?;
            if self.scope.compare(value, &ends.low)?.is_lt()
                || self.scope.compare_to_top(value, &ends)?.is_gt()
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
