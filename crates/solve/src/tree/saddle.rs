//! Optimal plans of a constant-sum tree, by one linear program as large as the tree (Romanovskii, 1962; Koller,
//! Megiddo and von Stengel, 1994).
//!
//! The first player picks a plan, and a value for each of the other's sets that none of its actions can beat. The
//! other's plan is the dual solution.

use std::ops::Range;

use super::duel::{Duel, Rows, Side};
use selten_math::lp::{Program, Relation};
use selten_math::{Control, Rational, Result};

type Terms = Vec<(usize, Rational)>;

/// Adds variables that form a realization plan.
pub(super) fn plan_variables(program: &mut Program, side: &Side) -> Range<usize> {
    let plan = program.variables(side.count);
    program.constrain(
        [(plan.start, Rational::ONE)],
        Relation::Equal,
        Rational::ONE,
    );
    add_flows(program, side, plan.start);
    plan
}

pub(super) fn add_flows(program: &mut Program, side: &Side, first: usize) {
    for choice in &side.choices {
        let flow = choice
            .sequences
            .clone()
            .map(|sequence| (first + sequence, Rational::ONE));
        program.constrain(
            flow.chain([(first + choice.parent, -Rational::ONE)]),
            Relation::Equal,
            Rational::ZERO,
        );
    }
}

/// Adds a value for the whole game, which is returned, and for each set of `side`. Gives for each sequence what it
/// earns against the plan at `first`, with what follows it, less the value of its set; none may be positive.
pub(super) fn regrets(
    program: &mut Program,
    side: &Side,
    rows: &Rows,
    first: usize,
) -> (usize, Vec<Terms>) {
    let earned = |row: &Terms| {
        row.iter()
            .map(|(other, payoff)| (first + other, payoff.clone()))
            .collect()
    };
    let mut regrets = rows.iter().map(earned).collect::<Vec<Terms>>();
    let whole = program.free_variable();
    regrets[0].push((whole, -Rational::ONE));
    for choice in &side.choices {
        let value = program.free_variable();
        regrets[choice.parent].push((value, Rational::ONE));
        regrets[choice.sequences.clone()]
            .iter_mut()
            .for_each(|regret| regret.push((value, -Rational::ONE)));
    }
    (whole, regrets)
}

pub(super) fn solve(duel: &Duel, control: &Control) -> Result<[Vec<Rational>; 2]> {
    let mut program = Program::new();
    let plan = plan_variables(&mut program, &duel.sides[0]);
    let (value, regrets) = regrets(&mut program, &duel.sides[1], &duel.rows[1], plan.start);
    let rows: Vec<usize> = regrets
        .into_iter()
        .map(|regret| program.constrain(regret, Relation::AtMost, Rational::ZERO))
        .collect();
    let optimum = program
        .maximize([(value, -Rational::ONE)], control)?
        .certain()?;
    Ok([
        optimum.primal[plan].to_vec(),
        rows.into_iter()
            .map(|row| optimum.dual[row].clone())
            .collect(),
    ])
}
