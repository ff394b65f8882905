//! Guesses from `microlp`: the optimal vertex of a sparse program, and good values for binary variables.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use good_lp::{Expression, ProblemVariables, SolverModel, variable};
use microlp::{SolveOptions, SolveOutcome};

use super::certificate::Basis;
use super::floats::Scaling;
use super::standard::Standard;
use crate::pivot::Status;
use crate::{Control, Error, Result};

/// The solver is left alone for this long at a time.
const SLICE: Duration = Duration::from_millis(100);
/// Values below this are guessed to be zero.
const NOISE: f64 = 1e-10;

/// What seems to fix the primal solution and the dual one, or else what the solver believes of the program.
pub(super) type Guess = std::result::Result<[Basis; 2], Status>;

/// Runs the solver until it ends, is stopped, or has searched `most_nodes` nodes.
fn run(
    program: &Standard,
    scaling: &Scaling,
    binaries: &[usize],
    most_nodes: u64,
    control: &Control,
) -> Result<std::result::Result<SolveOutcome, microlp::Error>> {
    let mut kinds: Vec<_> = program
        .free
        .iter()
        .map(|&free| if free { variable() } else { variable().min(0) })
        .collect();
    binaries
        .iter()
        .for_each(|&index| kinds[index] = variable().binary());
    let mut unknowns = ProblemVariables::new();
    let variables: Vec<_> = kinds.into_iter().map(|kind| unknowns.add(kind)).collect();
    let sum = |terms: &mut dyn Iterator<Item = (usize, f64)>| {
        let mut sum = Expression::default();
        terms.for_each(|(index, factor)| sum.add_mul(factor, variables[index]));
        sum
    };
    let mut model = unknowns
        .maximise(sum(&mut scaling.costs(program).into_iter().enumerate()))
        .using(good_lp::microlp);
    for (index, rhs) in scaling.rhs(program).into_iter().enumerate() {
        control.check()?;
        let used = sum(&mut scaling.terms(program, index));
        model.add_constraint(if program.rows[index].equation {
            used.eq(rhs)
        } else {
            used.leq(rhs)
        });
    }
    let mut options = SolveOptions::default();
    options.time_limit = Some(SLICE);
    if binaries.is_empty() {
        // With a wider tolerance the answer keeps the solver's own perturbations, and is no vertex.
        options.tolerances.feasibility = NOISE;
    }
    let problem = Arc::new(model.as_inner().clone());
    let mut outcome = unless_stopped(move || problem.solve_with(options.clone()), control)?;
    let goes_on = |so_far: &SolveOutcome| {
        !so_far.is_optimal()
            && so_far.stats().nodes_solved < most_nodes
            && control
                .report("pivots", so_far.stats().lp_iterations, None)
                .is_ok()
    };
    loop {
        outcome = match outcome {
            Ok(so_far) if goes_on(&so_far) => {
                let mut options = so_far.last_resume_options();
                options.node_limit = Some(most_nodes - so_far.stats().nodes_solved);
                so_far.resume_with(options)
            }
            ended => return Ok(ended),
        };
    }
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
        Err(microlp::Error::Infeasible) => return Ok(Err(Status::Infeasible)),
        _ => return Ok(Err(Status::Unbounded)),
    };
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
    let places = |values: &[f64], zero: bool| {
        (0..values.len())
            .filter(|&index| (values[index].abs() < NOISE) == zero)
            .collect()
    };
    Ok(Ok([
        Basis {
            rows: places(&slacks, true),
            columns: places(&values, false),
        },
        Basis {
            rows: places(prices, false),
            columns: places(&costs, true),
        },
    ]))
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
    let outcome = run(
        program,
        &Scaling::of_rows(program),
        binaries,
        most_nodes,
        control,
    )
    .ok()?
    .ok()?;
    let values: Vec<f64> = outcome.solution()?.iter().map(|(_, value)| value).collect();
    Some(Binaries {
        values: binaries.iter().map(|&index| values[index] > 0.5).collect(),
        seems_optimal: outcome.is_optimal(),
    })
}
