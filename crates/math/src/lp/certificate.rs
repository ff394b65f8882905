//! From a guess at the optimal vertex to a proof: both solutions exactly, both feasible, and complementary.

use super::Optimum;
use super::standard::Standard;
use crate::linear::{Equation, Scaled, solve_independent, sum_of_products};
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
        let x = self.primal;
        let mut y = self.dual;
        let value = sum_of_products(
            program
                .objective
                .terms()
                .map(|(variable, cost)| (cost, &x.numerators[variable])),
        );
        y.numerators
            .iter_mut()
            .zip(&program.rows)
            .for_each(|(price, row)| *price *= &row.scale);
        y.denominator *= &program.objective.scale;
        let (primal, dual) = both(program, || x.to_rationals(), || y.to_rationals());
        Optimum {
            value: Rational::new(value, &x.denominator * &program.objective.scale),
            primal,
            dual,
        }
    }
}

impl Candidate {
    pub fn is_optimal(&self, program: &Standard) -> bool {
        // Of a variable and its partner in the other program, one is zero, and the other is too or is not negative.
        let fits = |unsigned: bool, value: &Integer, slack: &Integer| {
            if unsigned { slack } else { value.min(slack) }.is_zero()
        };
        let x = &self.solutions.primal.numerators;
        let y = &self.solutions.dual.numerators;
        program
            .free
            .iter()
            .zip(x)
            .zip(&self.reduced_costs)
            .all(|((&free, value), cost)| fits(free, value, cost))
            && program
                .rows
                .iter()
                .zip(y)
                .zip(&self.slacks)
                .all(|((row, price), slack)| fits(row.equation, price, slack))
    }
}

/// Solves for the `chosen` of `count` unknowns.
fn solve_for(
    equations: Vec<Equation>,
    chosen: &[usize],
    count: usize,
    control: &Control,
) -> Result<Scaled> {
    let (
        Scaled {
            numerators: found,
            denominator,
        },
        _,
    ) = solve_independent(&equations, chosen.len(), control)?;
    let mut numerators = vec![Integer::ZERO; count];
    chosen
        .iter()
        .zip(found)
        .for_each(|(&index, value)| numerators[index] = value);
    Ok(Scaled {
        numerators,
        denominator,
    })
}

/// By variable, its place among the basis's columns.
fn places(program: &Standard, basis: &Basis) -> Vec<Option<usize>> {
    let mut places = vec![None; program.free.len()];
    basis
        .columns
        .iter()
        .enumerate()
        .for_each(|(place, &variable)| places[variable] = Some(place));
    places
}

fn solve_primal(program: &Standard, basis: &Basis, control: &Control) -> Result<Scaled> {
    let places = places(program, basis);
    let equation = |&row: &usize| {
        let terms = program.rows[row]
            .terms()
            .filter_map(|(variable, entry)| Some((places[variable]?, entry.clone())));
        Equation {
            terms: terms.collect(),
            rhs: program.rows[row].rhs.clone(),
        }
    };
    solve_for(
        basis.rows.iter().map(equation).collect(),
        &basis.columns,
        places.len(),
        control,
    )
}

/// Solves for the change from the `guessed` prices.
fn solve_dual(
    program: &Standard,
    basis: &Basis,
    guessed: &Scaled,
    control: &Control,
) -> Result<Scaled> {
    let places = places(program, basis);
    let excess = reduced_costs(program, guessed, control)?;
    let mut equations: Vec<_> = basis
        .columns
        .iter()
        .map(|&variable| Equation {
            terms: Vec::new(),
            rhs: -&excess[variable],
        })
        .collect();
    for (unknown, &row) in basis.rows.iter().enumerate() {
        let terms = program.rows[row]
            .terms()
            .filter_map(|(variable, entry)| Some((places[variable]?, entry)));
        terms.for_each(|(place, entry)| equations[place].terms.push((unknown, entry.clone())));
    }
    let mut prices = solve_for(equations, &basis.rows, program.rows.len(), control)?;
    prices
        .numerators
        .iter_mut()
        .zip(&guessed.numerators)
        .for_each(|(change, guess)| *change += guess * &prices.denominator);
    prices.denominator *= &guessed.denominator;
    Ok(prices)
}

fn slacks(program: &Standard, primal: &Scaled, control: &Control) -> Result<Vec<Integer>> {
    let slacks = program.rows.iter().map(|row| {
        control.check()?;
        let used = sum_of_products(
            row.terms()
                .map(|(variable, entry)| (entry, &primal.numerators[variable])),
        );
        Ok(&row.rhs * &primal.denominator - used)
    });
    slacks.collect()
}

fn reduced_costs(program: &Standard, dual: &Scaled, control: &Control) -> Result<Vec<Integer>> {
    let mut costs = vec![Integer::ZERO; program.free.len()];
    program
        .objective
        .terms()
        .for_each(|(variable, cost)| costs[variable] = -(cost * &dual.denominator));
    for (row, price) in program
        .rows
        .iter()
        .zip(&dual.numerators)
        .filter(|(_, price)| !price.is_zero())
    {
        control.check()?;
        row.terms()
            .for_each(|(variable, entry)| costs[variable] += entry * price);
    }
    Ok(costs)
}
