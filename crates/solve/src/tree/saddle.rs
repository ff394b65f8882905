//! Optimal plans of a constant-sum tree, by one linear program as large as the tree (Romanovskii, 1962; Koller,
//! Megiddo and von Stengel, 1994).
//!
//! The first player picks a plan, and a value for each of the other's sets that none of its actions can beat. The
//! other's plan is the dual solution.

use std::ops::Range;

use super::treeplex::Treeplex;
use super::two_player::{Rows, TwoPlayerForm};
use selten_math::lp::{Program, Relation};
use selten_math::{Control, Rational, Result};

/// A linear function of a program's variables.
pub(super) type Terms = Vec<(usize, Rational)>;

/// Adds variables that form a realization plan.
pub(super) fn plan_variables(program: &mut Program, side: &Treeplex) -> Range<usize> {
    let plan = program.variables(side.count);
    let empty_sequence = [(plan.start, Rational::ONE)];
    program.constrain(empty_sequence, Relation::Equal, Rational::ONE);
    add_flows(program, side, plan.start);
    plan
}

/// Makes the weights of each set's sequences add up to that of its parent. The variables start at `first`.
pub(super) fn add_flows(program: &mut Program, side: &Treeplex, first: usize) {
    for choice in &side.choices {
        let out = choice
            .sequences
            .clone()
            .map(|own| (first + own, Rational::ONE));
        let flow = out.chain([(first + choice.parent, -Rational::ONE)]);
        program.constrain(flow, Relation::Equal, Rational::ZERO);
    }
}

/// Adds a value for the whole game, which is returned, and for each set of `side`. Gives for each sequence what it
/// earns against the plan at `first`, with what follows it, less the value of its set; none may be positive.
pub(super) fn regrets(
    program: &mut Program,
    side: &Treeplex,
    rows: &Rows,
    first: usize,
) -> (usize, Vec<Terms>) {
    // What each sequence earns by itself.
    let mut regrets = rows.clone();
    for (other, _) in regrets.iter_mut().flatten() {
        *other += first;
    }

    // A set's value is earned by the sequence before it, and owed by each of its own.
    let whole = program.free_variable();
    regrets[0].push((whole, -Rational::ONE));
    for choice in &side.choices {
        let value = program.free_variable();
        regrets[choice.parent].push((value, Rational::ONE));
        for regret in &mut regrets[choice.sequences.clone()] {
            regret.push((value, -Rational::ONE));
        }
    }
    (whole, regrets)
}

pub(super) fn solve(game: &TwoPlayerForm, control: &Control) -> Result<[Vec<Rational>; 2]> {
    // The first side holds the second to as little as it can.
    let mut program = Program::new();
    let plan = plan_variables(&mut program, &game.sides[0]);
    let (value, regrets) = regrets(&mut program, &game.sides[1], &game.rows[1], plan.start);
    let mut rows = Vec::new();
    for regret in regrets {
        rows.push(program.constrain(regret, Relation::AtMost, Rational::ZERO));
    }
    let optimum = program
        .maximize([(value, -Rational::ONE)], control)?
        .certain()?;

    // The multiplier of a sequence's regret is its weight in the second side's plan.
    let second = rows.into_iter().map(|row| optimum.dual[row].clone());
    Ok([optimum.primal[plan].to_vec(), second.collect()])
}
