//! The exact simplex method, from any basis (Dantzig, 1951; Lemke, 1954).
//!
//! Dual pivots reach a feasible basis and primal pivots an optimal one. After a run of pivots that gain nothing,
//! the least-index rule takes over until one does, so no basis comes twice (Bland, 1977).

use super::tableau::least;
use super::{Ring, Tableau};
use crate::{Control, Result};

/// How many pivots in a row may gain nothing before Bland's rule is used.
const PATIENCE: usize = 50;

/// The values that a variable may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    Free,
    NonNegative,
    /// The slack of an equation.
    Zero,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Optimal,
    Infeasible,
    Unbounded,
}

/// A tableau with a bound for each variable. An objective is a free slack: the row `−c · x + s = 0` makes `s = c · x`.
#[derive(Clone, Debug)]
pub struct Simplex<R> {
    tableau: Tableau<R>,
    bounds: Vec<Bound>,
    pivots: u64,
}

impl<R: Ring> Simplex<R> {
    /// `bounds` has an entry for each variable of the tableau, slacks included.
    pub fn new(tableau: Tableau<R>, bounds: Vec<Bound>) -> Simplex<R> {
        assert_eq!(
            bounds.len(),
            tableau.rows() + tableau.columns(),
            "each variable has a bound"
        );
        Simplex {
            tableau,
            bounds,
            pivots: 0,
        }
    }

    pub fn tableau(&self) -> &Tableau<R> {
        &self.tableau
    }

    /// Brings as many of `entering` into the basis as are independent, in place of variables among `leaving`.
    pub fn start_from(
        &mut self,
        entering: &[usize],
        leaving: &[usize],
        control: &Control,
    ) -> Result<()> {
        for &variable in entering {
            let Some(column) = self.tableau.column_of(variable) else {
                continue;
            };
            let mut rows = leaving
                .iter()
                .filter_map(|&variable| self.tableau.row_of(variable));
            if let Some(row) = rows.find(|&row| !self.tableau.entry(row, column).is_zero()) {
                self.pivot(row, column, control)?;
            }
        }
        Ok(())
    }

    /// Maximises the free slack of row `objective`.
    ///
    /// At the optimum, that row's entry in a variable's column is the rate at which the variable lowers the objective.
    pub fn maximize(&mut self, objective: usize, control: &Control) -> Result<Verdict> {
        self.settle(control)?;
        if !self.reach_feasibility(objective, control)? {
            return Ok(Verdict::Infeasible);
        }
        if self
            .columns(Bound::Free)
            .any(|column| !self.tableau.entry(objective, column).is_zero())
        {
            return Ok(Verdict::Unbounded);
        }
        let mut stalled = 0;
        loop {
            let tableau = &self.tableau;
            let cost = |column| tableau.entry(objective, column);
            let improving = self
                .columns(Bound::NonNegative)
                .filter(|&column| cost(column).signum().is_lt());
            let entering = if stalled < PATIENCE {
                least(improving, |a, b| {
                    R::cross(cost(a), &R::one(), cost(b), &R::one()).signum()
                })
                .pop()
            } else {
                improving.min_by_key(|&column| tableau.nonbasic()[column])
            };
            let Some(column) = entering else {
                return Ok(Verdict::Optimal);
            };
            let tied = tableau.blocking_rows(column, |row| {
                self.bounds[tableau.basic()[row]] == Bound::NonNegative
            });
            let Some(row) = tied.into_iter().min_by_key(|&row| tableau.basic()[row]) else {
                return Ok(Verdict::Unbounded);
            };
            stalled = if tableau.rhs(row).is_zero() {
                stalled + 1
            } else {
                0
            };
            self.pivot(row, column, control)?;
        }
    }

    fn rows(&self, bound: Bound) -> impl Iterator<Item = usize> {
        (0..self.tableau.rows())
            .filter(move |&row| self.bounds.get(self.tableau.basic()[row]) == Some(&bound))
    }

    fn columns(&self, bound: Bound) -> impl Iterator<Item = usize> {
        (0..self.tableau.columns())
            .filter(move |&column| self.bounds[self.tableau.nonbasic()[column]] == bound)
    }

    fn pivot(&mut self, row: usize, column: usize, control: &Control) -> Result<()> {
        self.pivots += 1;
        control.report("exact pivots", self.pivots, None)?;
        self.tableau.pivot(row, column, control)
    }

    /// Takes the slacks of equations out of the basis and free variables into it. Those that stay affect no bound.
    fn settle(&mut self, control: &Control) -> Result<()> {
        for row in self.rows(Bound::Zero).collect::<Vec<_>>() {
            let usable = |bound| {
                self.columns(bound)
                    .find(|&column| !self.tableau.entry(row, column).is_zero())
            };
            if let Some(column) = usable(Bound::Free).or_else(|| usable(Bound::NonNegative)) {
                self.pivot(row, column, control)?;
            }
        }
        for column in self.columns(Bound::Free).collect::<Vec<_>>() {
            let row = self
                .rows(Bound::NonNegative)
                .find(|&row| !self.tableau.entry(row, column).is_zero());
            if let Some(row) = row {
                self.pivot(row, column, control)?;
            }
        }
        Ok(())
    }

    fn reach_feasibility(&mut self, objective: usize, control: &Control) -> Result<bool> {
        if self
            .rows(Bound::Zero)
            .any(|row| !self.tableau.rhs(row).is_zero())
        {
            return Ok(false);
        }
        // Dual pivots need costs that are already optimal. The true ones serve where they are.
        let costs = (0..self.tableau.columns()).map(|column| self.tableau.entry(objective, column));
        let costs = costs.map(|cost| {
            if cost.signum().is_gt() {
                cost.clone()
            } else {
                R::one()
            }
        });
        let guide = self.tableau.push_row(costs.chain([R::zero()]).collect());
        let feasible = self.dual_pivots(guide, control)?;
        self.tableau.remove_row(guide);
        Ok(feasible)
    }

    fn dual_pivots(&mut self, guide: usize, control: &Control) -> Result<bool> {
        let mut stalled = 0;
        loop {
            let tableau = &self.tableau;
            let violated = self
                .rows(Bound::NonNegative)
                .filter(|&row| tableau.rhs(row).signum().is_lt());
            let leaving = if stalled < PATIENCE {
                let (value, scale) = (|row| tableau.rhs(row), |row| tableau.denominator(row));
                least(violated, |a, b| {
                    R::cross(value(a), scale(b), value(b), scale(a)).signum()
                })
                .pop()
            } else {
                violated.min_by_key(|&row| tableau.basic()[row])
            };
            let Some(row) = leaving else { return Ok(true) };
            let (cost, rate) = (
                |column| tableau.entry(guide, column),
                |column| tableau.entry(row, column),
            );
            let helping = self
                .columns(Bound::NonNegative)
                .filter(|&column| rate(column).signum().is_lt());
            let tied = least(helping, |a, b| {
                R::cross(cost(b), rate(a), cost(a), rate(b)).signum()
            });
            let Some(column) = tied
                .into_iter()
                .min_by_key(|&column| tableau.nonbasic()[column])
            else {
                return Ok(false);
            };
            stalled = if cost(column).is_zero() {
                stalled + 1
            } else {
                0
            };
            self.pivot(row, column, control)?;
        }
    }
}
