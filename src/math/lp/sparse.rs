//! A guess at the optimal vertex of a sparse program, from the revised simplex method of `microlp`.

use std::time::Duration;

use good_lp::{Expression, ProblemVariables, SolverModel, variable};
use microlp::{SolveOptions, SolveOutcome};

use super::certificate::Basis;
use super::floats::Scaling;
use super::standard::Standard;
use crate::math::pivot::Verdict;
use crate::math::{Control, Result};

/// The solver is left alone for this long at a time.
const SLICE: Duration = Duration::from_millis(100);
/// Values below this are guessed to be zero.
const NOISE: f64 = 1e-10;

/// What seems to fix the primal solution and the dual one, or else what the solver believes of the program.
pub(super) type Guess = std::result::Result<[Basis; 2], Verdict>;

pub(super) fn guess(program: &Standard, scaling: &Scaling, control: &Control) -> Result<Guess> {
    let (rhs, mut costs) = (scaling.rhs(program), scaling.costs(program));
    let mut unknowns = ProblemVariables::new();
    let variables: Vec<_> =
        program.free.iter().map(|&free| unknowns.add(if free { variable() } else { variable().min(0) })).collect();
    let sum = |terms: &mut dyn Iterator<Item = (usize, f64)>| {
        let mut sum = Expression::default();
        terms.for_each(|(index, factor)| sum.add_mul(factor, variables[index]));
        sum
    };
    let mut model = unknowns.maximise(sum(&mut costs.iter().copied().enumerate())).using(good_lp::microlp);
    for (index, row) in program.rows.iter().enumerate() {
        let used = sum(&mut scaling.terms(program, index));
        model.add_constraint(if row.equation { used.eq(rhs[index]) } else { used.leq(rhs[index]) });
    }
    let mut options = SolveOptions::default();
    options.time_limit = Some(SLICE);
    options.tolerances.feasibility = NOISE;
    let mut outcome = model.as_inner().solve_with(options);
    let solution = loop {
        match outcome {
            Ok(SolveOutcome::Solution(solution)) if solution.status() == microlp::SolutionStatus::Optimal => {
                break solution;
            }
            Ok(unfinished) => {
                control.report("pivots", unfinished.stats().lp_iterations, None)?;
                outcome = unfinished.resume();
            }
            Err(microlp::Error::Infeasible) => return Ok(Err(Verdict::Infeasible)),
            Err(_) => return Ok(Err(Verdict::Unbounded)),
        }
    };

    let values: Vec<f64> = solution.iter().map(|(_, value)| value).collect();
    let (prices, mut slacks) = (solution.duals().unwrap_or_default(), rhs);
    for (row, price) in prices.iter().enumerate() {
        for (variable, entry) in scaling.terms(program, row) {
            slacks[row] -= entry * values[variable];
            costs[variable] -= entry * price;
        }
    }
    let places =
        |values: &[f64], zero: bool| (0..values.len()).filter(|&index| (values[index].abs() < NOISE) == zero).collect();
    Ok(Ok([
        Basis { rows: places(&slacks, true), columns: places(&values, false) },
        Basis { rows: places(prices, false), columns: places(&costs, true) },
    ]))
}
