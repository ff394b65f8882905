//! The value of a matrix game as a linear program (von Neumann, 1928; Dantzig, 1951).
//!
//! With payoffs made positive, the minimiser's strategy over the value is the largest `y ≥ 0` with `A y ≤ 1`, and
//! the dual gives the maximiser's. The origin is feasible, so the simplex method needs no first phase.

use selten_math::linear::Scaled;
use selten_math::lp::{Program, Relation};
use selten_math::{Control, Rational, Result};

/// The value of a matrix game, and an optimal strategy for each side.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Saddle {
    pub value: Rational,
    /// The maximiser's.
    pub row: Vec<Rational>,
    pub column: Vec<Rational>,
}

/// `payoffs` holds the maximiser's payoffs row by row.
pub fn solve_matrix_game(
    payoffs: &[Rational],
    columns: usize,
    control: &Control,
) -> Result<Saddle> {
    let low = payoffs.iter().min().cloned().unwrap_or_default();
    let high = payoffs.iter().max().cloned().unwrap_or_default();
    // The margin is of the payoffs' own scale, so that floats still tell them apart.
    let margin = match &high - &low {
        range if range.is_zero() => Rational::ONE,
        range if range >= Rational::ONE => (range / Rational::from(8)).ceil(),
        range => range,
    };
    let shift = margin - low;

    let mut program = Program::new();
    let weights = program.variables(columns);
    for row in payoffs.chunks(columns) {
        control.check()?;
        let shifted = row.iter().map(|payoff| payoff + &shift);
        program.constrain(
            weights.clone().zip(shifted),
            Relation::AtMost,
            Rational::ONE,
        );
    }

    // The largest total is 1 over the value of the shifted game.
    let total = weights.map(|weight| (weight, Rational::ONE));
    let optimum = program.maximize(total, control)?.certain()?;
    Ok(Saddle {
        value: optimum.value.recip() - shift,
        row: shares(&optimum.dual),
        column: shares(&optimum.primal),
    })
}

fn shares(weights: &[Rational]) -> Vec<Rational> {
    Scaled::shares(Scaled::new(weights).numerators).to_rationals()
}
