//! Guesses from `microlp`: the optimal vertex of a sparse program, and good values for binary variables.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use good_lp::{Expression, ProblemVariables, SolverModel, Variable, variable};
use itertools::Itertools;
use microlp::{SolveOptions, SolveOutcome};

use super::certificate::Basis;
use super::scaling::Scaling;
use super::standard::Standard;

use crate::{Control, Error, Result};

/// The solver is left alone for this long at a time.
const SLICE: Duration = Duration::from_millis(100);
/// Values below this are guessed to be zero.
const NOISE: f64 = 1e-10;

/// What the solver believes of a program.
pub(super) enum Guess {
    /// What seems to fix the primal solution, and the dual one.
    Optimal {
        primal: Basis,
        dual: Basis,
    },
    Infeasible,
    Unknown,
}

fn expression(terms: impl Iterator<Item = (usize, f64)>, variables: &[Variable]) -> Expression {
    let mut sum = Expression::default();
    for (index, factor) in terms {
        sum.add_mul(factor, variables[index]);
    }
    sum
}

fn problem(
    program: &Standard,
    scaling: &Scaling,
    binaries: &[usize],
    control: &Control,
) -> Result<microlp::Problem> {
    let mut kinds = Vec::with_capacity(program.free.len());
    for &is_free in &program.free {
        kinds.push(if is_free {
            variable()
        } else {
            variable().min(0)
        });
    }
    for &index in binaries {
        kinds[index] = variable().binary();
    }
    let mut unknowns = ProblemVariables::new();
    let variables: Vec<_> = kinds.into_iter().map(|kind| unknowns.add(kind)).collect();

    let objective = expression(scaling.costs(program).into_iter().enumerate(), &variables);
    let mut model = unknowns.maximise(objective).using(good_lp::microlp);
    for (row, rhs) in scaling.rhs(program).into_iter().enumerate() {
        control.check()?;
        let used = expression(scaling.terms(program, row), &variables);
        if program.rows[row].equation {
            model.add_constraint(used.eq(rhs));
        } else {
            model.add_constraint(used.leq(rhs));
        }
    }
    Ok(model.as_inner().clone())
}

/// Runs the solver until it ends, is stopped, or has searched `most_nodes` nodes.
fn run(
    program: &Standard,
    scaling: &Scaling,
    binaries: &[usize],
    most_nodes: u64,
    control: &Control,
) -> Result<std::result::Result<SolveOutcome, microlp::Error>> {
    let mut options = SolveOptions::default();
    options.time_limit = Some(SLICE);
    if binaries.is_empty() {
        // With a wider tolerance the answer keeps the solver's own perturbations, and is no vertex.
        options.tolerances.feasibility = NOISE;
    }
    let problem = Arc::new(problem(program, scaling, binaries, control)?);
    let mut outcome = unless_stopped(move || problem.solve_with(options.clone()), control)?;

    // The solver knows nothing of a stop, so it is resumed a slice at a time.
    loop {
        outcome = match outcome {
            Ok(so_far) if should_resume(&so_far, most_nodes, control) => {
                let mut options = so_far.last_resume_options();
                options.node_limit = Some(most_nodes - so_far.stats().nodes_solved);
                so_far.resume_with(options)
            }
            ended => return Ok(ended),
        };
    }
}

fn should_resume(so_far: &SolveOutcome, most_nodes: u64, control: &Control) -> bool {
    let stats = so_far.stats();
    !so_far.is_optimal()
        && stats.nodes_solved < most_nodes
        && control.report("pivots", stats.lp_iterations, None).is_ok()
}

/// The solver's preparation ignores its time limit, so it runs on a thread that a stop can leave behind.
/// Where no thread can be started it runs on this one.
#[allow(clippy::disallowed_methods, reason = "the thread is not required")]
fn unless_stopped<T: Send + 'static>(
    work: impl Fn() -> T + Clone + Send + 'static,
    control: &Control,
) -> Result<T> {
    let (sender, receiver) = mpsc::channel();
    let job = work.clone();
    let thread = std::thread::Builder::new().spawn(move || _ = sender.send(job()));
    if thread.is_err() {
        return Ok(work());
    }
    loop {
        match receiver.recv_timeout(SLICE / 4) {
            Ok(done) => return Ok(done),
            Err(RecvTimeoutError::Timeout) => control.check()?,
            Err(RecvTimeoutError::Disconnected) => {
                return Err(Error::Failed("the sparse solver failed".into()));
            }
        }
    }
}

pub(super) fn guess(program: &Standard, scaling: &Scaling, control: &Control) -> Result<Guess> {
    let outcome = run(program, scaling, &[], u64::MAX, control)?;
    control.check()?;
    let solution = match outcome {
        Ok(SolveOutcome::Solution(solution)) => solution,
        Err(microlp::Error::Infeasible) => return Ok(Guess::Infeasible),
        _ => return Ok(Guess::Unknown),
    };

    // The solver does not tell its basis, which is read from what is zero on either side.
    let values: Vec<f64> = solution.iter().map(|(_, value)| value).collect();
    let prices = solution.duals().unwrap_or_default();
    let mut slacks = scaling.rhs(program);
    let mut costs = scaling.costs(program);
    for (row, price) in prices.iter().enumerate() {
        for (variable, entry) in scaling.terms(program, row) {
            slacks[row] -= entry * values[variable];
            costs[variable] -= entry * price;
        }
    }
    Ok(Guess::Optimal {
        primal: Basis {
            rows: zeros(&slacks),
            columns: nonzeros(&values),
        },
        dual: Basis {
            rows: nonzeros(prices),
            columns: zeros(&costs),
        },
    })
}

fn zeros(values: &[f64]) -> Vec<usize> {
    values
        .iter()
        .positions(|value| value.abs() < NOISE)
        .collect()
}

fn nonzeros(values: &[f64]) -> Vec<usize> {
    values
        .iter()
        .positions(|value| value.abs() >= NOISE)
        .collect()
}

/// Values for the binary variables of a program. Nothing about them is proved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binaries {
    pub values: Vec<bool>,
    /// Whether the search, in floats, ran to its end.
    pub seems_optimal: bool,
}

pub(super) fn guess_binaries(
    program: &Standard,
    binaries: &[usize],
    most_nodes: u64,
    control: &Control,
) -> Option<Binaries> {
    let scaling = Scaling::of_rows(program);
    let Ok(Ok(outcome)) = run(program, &scaling, binaries, most_nodes, control) else {
        return None;
    };
    let values: Vec<f64> = outcome.solution()?.iter().map(|(_, value)| value).collect();
    Some(Binaries {
        values: binaries.iter().map(|&index| values[index] > 0.5).collect(),
        seems_optimal: outcome.is_optimal(),
    })
}
