//! From a guess at the optimal vertex to a proof: both solutions exactly, both feasible, and complementary.

use itertools::izip;

use super::Optimum;
use super::standard::Standard;
use crate::linear::{Equation, Scaled, solve_independent};
use crate::{Control, Integer, Rational, Result};

/// Programs with fewer terms than this are checked on one thread.
const SHARED_TERMS: usize = 2_000;

/// The variables that may differ from zero, and the rows that are tight. Both are sorted.
///
/// A simplex method gives equally many. More rows serve as well for the primal solution, and more columns for the dual.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Basis {
    pub rows: Vec<usize>,
    pub columns: Vec<usize>,
}

/// A value for each variable and a price for each row.
pub(super) struct Solutions {
    pub primal: Scaled,
    pub dual: Scaled,
}

/// Solutions with what they leave of each constraint, over their own denominators.
pub(super) struct Candidate {
    pub solutions: Solutions,
    pub slacks: Vec<Integer>,
    pub reduced_costs: Vec<Integer>,
}

/// Does the primal and the dual half of a job, side by side if the program is large.
fn both<T: Send>(
    program: &Standard,
    first: impl FnOnce() -> T + Send,
    second: impl FnOnce() -> T + Send,
) -> (T, T) {
    if program.terms() >= SHARED_TERMS {
        rayon::join(first, second)
    } else {
        (first(), second())
    }
}

impl Solutions {
    /// The solutions that these bases fix. Nothing is yet known of their signs.
    pub fn at(
        program: &Standard,
        primal: &Basis,
        dual: &Basis,
        control: &Control,
    ) -> Result<Solutions> {
        let zeros = Scaled {
            numerators: vec![Integer::ZERO; program.rows.len()],
            denominator: Integer::ONE,
        };
        Solutions::near(program, primal, dual, &zeros, control)
    }

    /// The same, where prices that the basis leaves open stay as `guessed`.
    pub fn near(
        program: &Standard,
        primal: &Basis,
        dual: &Basis,
        guessed: &Scaled,
        control: &Control,
    ) -> Result<Solutions> {
        let (primal, dual) = both(
            program,
            || solve_primal(program, primal, control),
            || solve_dual(program, dual, guessed, control),
        );
        Ok(Solutions {
            primal: primal?,
            dual: dual?,
        })
    }

    pub fn examine(self, program: &Standard, control: &Control) -> Result<Candidate> {
        let (slacks, costs) = both(
            program,
            || slacks(program, &self.primal, control),
            || reduced_costs(program, &self.dual, control),
        );
        Ok(Candidate {
            solutions: self,
            slacks: slacks?,
            reduced_costs: costs?,
        })
    }

    /// The same solutions, if they are optimal.
    pub fn proved(self, program: &Standard, control: &Control) -> Result<Option<Solutions>> {
        let candidate = self.examine(program, control)?;
        Ok(candidate.is_optimal(program).then_some(candidate.solutions))
    }

    /// In the terms in which the program was stated.
    pub fn optimum(self, program: &Standard) -> Optimum {
        let Solutions { primal, mut dual } = self;
        let objective = &program.objective;
        let value = Rational::new(
            objective.at(&primal.numerators),
            &primal.denominator * &objective.scale,
        );

        // The prices are those of the rows and the objective before they were made whole.
        for (price, row) in dual.numerators.iter_mut().zip(&program.rows) {
            *price *= &row.scale;
        }
        dual.denominator *= &objective.scale;
        let (primal, dual) = both(program, || primal.to_rationals(), || dual.to_rationals());
        Optimum {
            value,
            primal,
            dual,
        }
    }
}

impl Candidate {
    pub fn is_optimal(&self, program: &Standard) -> bool {
        let Solutions { primal, dual } = &self.solutions;
        let mut columns = izip!(&program.free, &primal.numerators, &self.reduced_costs);
        let mut rows = izip!(&program.rows, &dual.numerators, &self.slacks);
        columns.all(|(&is_free, value, cost)| is_complementary(is_free, value, cost))
            && rows.all(|(row, price, slack)| is_complementary(row.equation, price, slack))
    }
}

/// Whether a variable and its slack in the other program are both feasible, with a product of zero.
fn is_complementary(is_free: bool, value: &Integer, slack: &Integer) -> bool {
    if is_free {
        slack.is_zero()
    } else {
        value.min(slack).is_zero()
    }
}

/// Solves for the `chosen` of `count` unknowns. The others are zero.
fn solve_for(
    equations: &[Equation],
    chosen: &[usize],
    count: usize,
    control: &Control,
) -> Result<Scaled> {
    let (found, _) = solve_independent(equations, chosen.len(), control)?;
    let mut numerators = vec![Integer::ZERO; count];
    for (&index, value) in chosen.iter().zip(found.numerators) {
        numerators[index] = value;
    }
    Ok(Scaled {
        numerators,
        denominator: found.denominator,
    })
}

/// By variable, its place among the basis's columns.
fn places(program: &Standard, basis: &Basis) -> Vec<Option<usize>> {
    let mut places = vec![None; program.free.len()];
    for (place, &variable) in basis.columns.iter().enumerate() {
        places[variable] = Some(place);
    }
    places
}

/// The values of the basic variables that leave the tight rows no slack.
fn solve_primal(program: &Standard, basis: &Basis, control: &Control) -> Result<Scaled> {
    let places = places(program, basis);
    let mut equations = Vec::with_capacity(basis.rows.len());
    for row in basis.rows.iter().map(|&row| &program.rows[row]) {
        let terms = row
            .terms()
            .filter_map(|(variable, entry)| Some((places[variable]?, entry.clone())));
        equations.push(Equation {
            terms: terms.collect(),
            rhs: row.rhs.clone(),
        });
    }
    solve_for(&equations, &basis.columns, places.len(), control)
}

/// The prices of the tight rows that leave the basic variables no reduced cost.
fn solve_dual(
    program: &Standard,
    basis: &Basis,
    guessed: &Scaled,
    control: &Control,
) -> Result<Scaled> {
    // The unknowns are the changes from the guessed prices.
    let excess = reduced_costs(program, guessed, control)?;
    let mut equations = Vec::with_capacity(basis.columns.len());
    for &variable in &basis.columns {
        equations.push(Equation {
            terms: Vec::new(),
            rhs: -&excess[variable],
        });
    }

    // Each tight row is a column here.
    let places = places(program, basis);
    for (unknown, &row) in basis.rows.iter().enumerate() {
        for (variable, entry) in program.rows[row].terms() {
            if let Some(place) = places[variable] {
                equations[place].terms.push((unknown, entry.clone()));
            }
        }
    }

    let mut prices = solve_for(&equations, &basis.rows, program.rows.len(), control)?;
    for (change, guess) in prices.numerators.iter_mut().zip(&guessed.numerators) {
        *change += guess * &prices.denominator;
    }
    prices.denominator *= &guessed.denominator;
    Ok(prices)
}

fn slacks(program: &Standard, primal: &Scaled, control: &Control) -> Result<Vec<Integer>> {
    let mut slacks = Vec::with_capacity(program.rows.len());
    for row in &program.rows {
        control.check()?;
        slacks.push(&row.rhs * &primal.denominator - row.at(&primal.numerators));
    }
    Ok(slacks)
}

fn reduced_costs(program: &Standard, dual: &Scaled, control: &Control) -> Result<Vec<Integer>> {
    let mut costs = vec![Integer::ZERO; program.free.len()];
    for (variable, cost) in program.objective.terms() {
        costs[variable] = -(cost * &dual.denominator);
    }
    for (row, price) in program.rows.iter().zip(&dual.numerators) {
        if price.is_zero() {
            continue;
        }
        control.check()?;
        for (variable, entry) in row.terms() {
            costs[variable] += entry * price;
        }
    }
    Ok(costs)
}
