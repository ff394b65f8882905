//! The exact simplex method, from any basis (Dantzig, 1951; Lemke, 1954).
//!
//! Dual pivots reach a feasible basis and primal pivots an optimal one. After a run of pivots that gain nothing,
//! the least-index rule takes over until one does, so no basis comes twice (Bland, 1977).

use super::tableau::least;
use super::{Ring, Tableau};
use crate::{Control, Result};

/// How many pivots in a row may gain nothing before Bland's rule is used.
const MAX_DEGENERATE_PIVOTS: usize = 50;

/// The values that a variable may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    Free,
    NonNegative,
    /// The slack of an equation.
    Zero,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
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
        let variables = tableau.rows() + tableau.columns();
        assert_eq!(bounds.len(), variables, "each variable has a bound");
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
            if let Some(row) = rows.find(|&row| self.can_pivot(row, column)) {
                self.pivot(row, column, control)?;
            }
        }
        Ok(())
    }

    /// Maximises the free slack of row `objective`.
    ///
    /// At the optimum, that row's entry in a variable's column is the rate at which the variable lowers the objective.
    pub fn maximize(&mut self, objective: usize, control: &Control) -> Result<Status> {
        self.crash(control)?;
        if !self.reach_feasibility(objective, control)? {
            return Ok(Status::Infeasible);
        }

        // Nothing blocks a free variable that is still outside the basis.
        if self
            .columns(Bound::Free)
            .any(|column| self.can_pivot(objective, column))
        {
            return Ok(Status::Unbounded);
        }
        self.primal_pivots(objective, control)
    }

    fn rows(&self, bound: Bound) -> impl Iterator<Item = usize> {
        (0..self.tableau.rows()).filter(move |&row| self.is_bounded_by(row, bound))
    }

    /// A row that was added to the tableau has no bound.
    fn is_bounded_by(&self, row: usize, bound: Bound) -> bool {
        self.bounds.get(self.tableau.basic()[row]) == Some(&bound)
    }

    fn columns(&self, bound: Bound) -> impl Iterator<Item = usize> {
        let variables = self.tableau.nonbasic();
        (0..variables.len()).filter(move |&column| self.bounds[variables[column]] == bound)
    }

    fn can_pivot(&self, row: usize, column: usize) -> bool {
        !self.tableau.entry(row, column).is_zero()
    }

    fn pivot(&mut self, row: usize, column: usize, control: &Control) -> Result<()> {
        self.pivots += 1;
        control.report("exact pivots", self.pivots, None)?;
        self.tableau.pivot(row, column, control)
    }

    /// Takes the slacks of equations out of the basis and free variables into it. Those that stay affect no bound.
    fn crash(&mut self, control: &Control) -> Result<()> {
        for row in Vec::from_iter(self.rows(Bound::Zero)) {
            let column = self
                .columns(Bound::Free)
                .chain(self.columns(Bound::NonNegative))
                .find(|&column| self.can_pivot(row, column));
            if let Some(column) = column {
                self.pivot(row, column, control)?;
            }
        }
        for column in Vec::from_iter(self.columns(Bound::Free)) {
            let row = self
                .rows(Bound::NonNegative)
                .find(|&row| self.can_pivot(row, column));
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
        let mut costs = self.tableau.entries(objective).to_vec();
        for cost in costs.iter_mut().filter(|cost| cost.signum().is_le()) {
            *cost = R::one();
        }
        costs.push(R::zero());

        let cost_row = self.tableau.push_row(costs);
        let is_feasible = self.dual_pivots(cost_row, control)?;
        self.tableau.remove_row(cost_row);
        Ok(is_feasible)
    }

    /// Pivots until no bound is violated. False if a row cannot be mended.
    fn dual_pivots(&mut self, cost_row: usize, control: &Control) -> Result<bool> {
        let mut degenerate = 0;
        loop {
            let tableau = &self.tableau;
            let violated = self
                .rows(Bound::NonNegative)
                .filter(|&row| tableau.rhs(row).signum().is_lt());
            let leaving = if degenerate < MAX_DEGENERATE_PIVOTS {
                tableau.lowest_row(violated)
            } else {
                tableau.least_index_row(violated)
            };
            let Some(row) = leaving else { return Ok(true) };

            let helping = self
                .columns(Bound::NonNegative)
                .filter(|&column| tableau.entry(row, column).signum().is_lt());
            let Some(column) = tableau.dual_ratio_test(cost_row, row, helping) else {
                return Ok(false);
            };
            let gains = !tableau.entry(cost_row, column).is_zero();
            degenerate = if gains { 0 } else { degenerate + 1 };
            self.pivot(row, column, control)?;
        }
    }

    fn primal_pivots(&mut self, objective: usize, control: &Control) -> Result<Status> {
        let one = R::one();
        let mut degenerate = 0;
        loop {
            let tableau = &self.tableau;
            let costs = tableau.entries(objective);
            let improving = self
                .columns(Bound::NonNegative)
                .filter(|&column| costs[column].signum().is_lt());
            let entering = if degenerate < MAX_DEGENERATE_PIVOTS {
                least(improving, |a, b| {
                    R::compare_products(&costs[a], &one, &costs[b], &one)
                })
                .pop()
            } else {
                improving.min_by_key(|&column| tableau.nonbasic()[column])
            };
            let Some(column) = entering else {
                return Ok(Status::Optimal);
            };

            let tied =
                tableau.blocking_rows(column, |row| self.is_bounded_by(row, Bound::NonNegative));
            let Some(row) = tableau.least_index_row(tied) else {
                return Ok(Status::Unbounded);
            };
            let gains = !tableau.rhs(row).is_zero();
            degenerate = if gains { 0 } else { degenerate + 1 };
            self.pivot(row, column, control)?;
        }
    }
}
