//! How a linear program is stated and what comes back.

use std::ops::Range;

use super::route::{self, Answer};
use super::sparse::{self, Binaries};
use super::standard::Standard;
use crate::linear::combine_like_terms;
use crate::{Control, Error, Rational, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    AtMost,
    Equal,
    AtLeast,
}

/// Variables and sparse constraints, each numbered from 0 in the order of their making.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub(super) free: Vec<bool>,
    pub(super) constraints: Vec<Constraint>,
}

#[derive(Clone, Debug)]
pub(super) struct Constraint {
    /// Sorted by variable, without zeros.
    pub terms: Vec<(usize, Rational)>,
    pub relation: Relation,
    pub rhs: Rational,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Optimal(Optimum),
    Infeasible,
    Unbounded,
}

/// An optimal solution, with the dual values that prove it so. It is a vertex, unless a large program has symmetries.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Optimum {
    pub value: Rational,
    /// By variable.
    pub primal: Vec<Rational>,
    /// By constraint: the rate at which `value` rises with its right-hand side, so that `value = Σ dual · rhs`.
    pub dual: Vec<Rational>,
}

impl Outcome {
    pub fn optimum(self) -> Option<Optimum> {
        if let Outcome::Optimal(optimum) = self {
            Some(optimum)
        } else {
            None
        }
    }

    /// The optimum of a program that is known to be feasible and bounded.
    pub fn certain(self) -> Result<Optimum> {
        self.optimum().ok_or_else(|| {
            Error::Failed("a linear program that must have an optimum has none".into())
        })
    }
}

impl Program {
    pub fn new() -> Program {
        Program::default()
    }

    /// Adds non-negative variables.
    pub fn variables(&mut self, count: usize) -> Range<usize> {
        self.add(count, false)
    }

    /// Adds variables that may have any sign.
    pub fn free_variables(&mut self, count: usize) -> Range<usize> {
        self.add(count, true)
    }

    /// Adds a non-negative variable.
    pub fn variable(&mut self) -> usize {
        self.variables(1).start
    }

    pub fn free_variable(&mut self) -> usize {
        self.free_variables(1).start
    }

    fn add(&mut self, count: usize, free: bool) -> Range<usize> {
        let start = self.free.len();
        self.free.resize(start + count, free);
        start..start + count
    }

    /// Adds a constraint and returns its number. Terms in the same variable add up.
    pub fn constrain(
        &mut self,
        terms: impl IntoIterator<Item = (usize, Rational)>,
        relation: Relation,
        rhs: Rational,
    ) -> usize {
        self.constraints.push(Constraint {
            terms: sorted_terms(terms),
            relation,
            rhs,
        });
        self.constraints.len() - 1
    }

    pub fn maximize(
        &self,
        objective: impl IntoIterator<Item = (usize, Rational)>,
        control: &Control,
    ) -> Result<Outcome> {
        self.solve(&sorted_terms(objective), control)
    }

    pub fn minimize(
        &self,
        objective: impl IntoIterator<Item = (usize, Rational)>,
        control: &Control,
    ) -> Result<Outcome> {
        let negated = objective
            .into_iter()
            .map(|(variable, cost)| (variable, -cost));
        let mut outcome = self.maximize(negated, control)?;
        if let Outcome::Optimal(optimum) = &mut outcome {
            for value in optimum.dual.iter_mut().chain([&mut optimum.value]) {
                *value = -&*value;
            }
        }
        Ok(outcome)
    }

    /// Some point that meets every constraint, if there is one.
    pub fn feasible_point(&self, control: &Control) -> Result<Option<Vec<Rational>>> {
        let optimum = self.solve(&[], control)?.optimum();
        Ok(optimum.map(|optimum| optimum.primal))
    }

    /// Searches at most `most_nodes` nodes, in floats, for the best choice of 0 or 1 for each of `binaries`.
    ///
    /// A search that is stopped gives what it had.
    pub fn guess_binaries(
        &self,
        objective: Vec<(usize, Rational)>,
        binaries: &[usize],
        most_nodes: u64,
        control: &Control,
    ) -> Option<Binaries> {
        let program = Standard::new(self, &sorted_terms(objective), control).ok()?;
        sparse::guess_binaries(&program, binaries, most_nodes, control)
    }

    fn solve(&self, objective: &[(usize, Rational)], control: &Control) -> Result<Outcome> {
        let program = Standard::new(self, objective, control)?;
        Ok(match route::solve(&program, control)? {
            Answer::Optimal(solutions) => Outcome::Optimal(solutions.optimum(&program)),
            Answer::Infeasible => Outcome::Infeasible,
            Answer::Unbounded => Outcome::Unbounded,
        })
    }
}

/// By variable, with each at most once.
fn sorted_terms(terms: impl IntoIterator<Item = (usize, Rational)>) -> Vec<(usize, Rational)> {
    let mut terms = Vec::from_iter(terms);
    terms.sort_by_key(|&(variable, _)| variable);
    combine_like_terms(&mut terms);
    terms
}
