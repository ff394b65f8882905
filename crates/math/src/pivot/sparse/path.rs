//! Lemke's path in stages, in revised form.
//!
//! Each stage takes up the conditions of some more pairs, with a covering vector of its own, from the solution of the
//! stages before. If it ends on a ray, that is at another solution of those stages, and the path goes back through them
//! from there. This is Lemke's path for a covering vector whose parts are of different orders of size, so it cannot cycle.
//! Van der Heyden, "A variable dimension algorithm for the linear complementarity problem", 1980.

use super::basis::Basis;
use super::{SparseLcp, Start};
use crate::linear::{Entries, Scalar, combine_like_terms};
use crate::{Control, Result};

pub(super) enum End {
    /// The basic variables.
    Basis(Vec<usize>),
    OutOfPivots,
    /// Rounding has led off the path.
    Lost,
}

/// How the path leaves a stage.
enum Exit {
    Forwards,
    Backwards,
    End(End),
}

pub(super) struct Path<'a, N> {
    basis: Basis<N>,
    /// By variable: the stage from which it may not be negative.
    bounded_from: Vec<usize>,
    /// The variables from this one on are artificial, one for each stage.
    artificial: usize,
    stage: usize,
    pivots: usize,
    most_pivots: usize,
    control: &'a Control,
}

impl<'a, N: Scalar> Path<'a, N> {
    pub fn follow(
        lcp: &SparseLcp,
        start: &Start,
        most_pivots: usize,
        control: &'a Control,
    ) -> Result<End> {
        let paired = 2 * lcp.pairs.len();
        let artificial = paired + lcp.free.len();
        let mut bounded_from = vec![0; artificial + start.stages.len()];
        bounded_from[paired..artificial].fill(usize::MAX);

        // An artificial variable's column undoes those of the variables that it covers.
        let mut coverings = Vec::new();
        for (number, stage) in start.stages.iter().enumerate() {
            let mut covering = Vec::new();
            for (pair, rate) in stage {
                let member = start.basic[*pair];
                bounded_from[2 * pair + member] = number;
                let column = lcp.pairs[*pair][member].iter();
                covering.extend(column.map(|(row, entry)| (*row, -(rate * entry))));
            }
            covering.sort_by_key(|(row, _)| *row);
            combine_like_terms(&mut covering);
            coverings.push(covering);
        }

        let chosen = start.basic.iter().enumerate();
        let chosen = chosen.map(|(pair, member)| 2 * pair + member);
        let basic = chosen.chain(paired..artificial).collect();
        let columns = lcp.columns().chain(&coverings);
        let rhs = lcp.rhs.iter().chain([&start.shift]);
        let Some(basis) = Basis::<N>::new(columns, rhs, basic, control)? else {
            return Ok(End::Lost);
        };
        let path = Path {
            basis,
            bounded_from,
            artificial,
            stage: 0,
            pivots: 0,
            most_pivots,
            control,
        };
        path.through_stages(start.stages.len())
    }

    fn through_stages(mut self, stages: usize) -> Result<End> {
        let mut is_forwards = true;
        while self.stage < stages {
            self.control.check()?;
            let exit = if is_forwards {
                self.take_up(self.stage + 1 == stages)?
            } else {
                self.complementary_pivots(self.artificial + self.stage, false)?
            };
            is_forwards = matches!(exit, Exit::Forwards);
            match exit {
                Exit::Forwards => self.stage += 1,
                Exit::Backwards if self.stage == 0 => return Ok(End::Lost),
                Exit::Backwards => self.stage -= 1,
                Exit::End(end) => return Ok(end),
            }
        }
        let basic = self.basis.basic().iter().copied();
        Ok(End::Basis(
            basic.filter(|&own| own < self.artificial).collect(),
        ))
    }

    /// Starts a stage. Its artificial variable enters where it is needed most, unless it is not needed.
    fn take_up(&mut self, is_last: bool) -> Result<Exit> {
        let artificial = self.artificial + self.stage;
        let rates = self.basis.rates(artificial);
        let rises = rates.iter().map(|(row, rate)| (*row, rate.negated()));
        let first = self.blocking_row(&rises.collect());
        let Some(row) = first.filter(|&row| self.basis.is_negative(row)) else {
            return Ok(Exit::Forwards);
        };
        let leaving = self.basis.pivot(row, artificial, &rates);
        self.complementary_pivots(leaving ^ 1, is_last)
    }

    /// Brings in a variable, and after it the complement of each that leaves.
    fn complementary_pivots(&mut self, mut entering: usize, is_last: bool) -> Result<Exit> {
        let artificial = self.artificial + self.stage;
        while self.pivots < self.most_pivots {
            self.pivots += 1;
            self.control.report("pivots", self.pivots as u64, None)?;

            // Fresh factors are shorter, and show whether the floats are still on the path.
            if self.basis.is_stale() && !(self.basis.factor(self.control)? && self.is_feasible()) {
                return Ok(Exit::End(End::Lost));
            }
            let rates = self.basis.rates(entering);
            let Some(row) = self.blocking_row(&rates) else {
                return Ok(self.leave_ray(entering, &rates));
            };
            let leaving = self.basis.pivot(row, entering, &rates);
            if leaving == artificial {
                return Ok(Exit::Forwards);
            }

            // The shift has done its work once it is all that keeps the last artificial variable from zero.
            let row = self.basis.row_of(artificial);
            if is_last && row.is_some_and(|row| self.basis.is_only_shifted(row)) {
                return Ok(Exit::Forwards);
            }
            entering = leaving ^ 1;
        }
        Ok(Exit::End(End::OutOfPivots))
    }

    /// Puts the variable that grows along a ray in the place of the artificial one, which solves the earlier stages.
    fn leave_ray(&mut self, entering: usize, rates: &Entries<N>) -> Exit {
        let Some(row) = self.basis.row_of(self.artificial + self.stage) else {
            return Exit::Backwards;
        };
        if rates.iter().all(|(other, _)| *other != row) {
            return Exit::End(End::Lost);
        }
        self.basis.pivot(row, entering, rates);
        Exit::Backwards
    }

    fn is_bounded(&self, row: usize) -> bool {
        self.bounded_from[self.basis.basic()[row]] <= self.stage
    }

    fn is_feasible(&self) -> bool {
        let mut rows = 0..self.basis.basic().len();
        !rows.any(|row| self.is_bounded(row) && self.basis.is_negative(row))
    }

    fn blocking_row(&self, rates: &Entries<N>) -> Option<usize> {
        self.basis.blocking_row(rates, |row| self.is_bounded(row))
    }
}
