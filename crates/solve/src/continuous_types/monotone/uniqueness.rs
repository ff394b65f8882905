//! A proof that a game with types has only one equilibrium.
//!
//! It has if in every state the marginal payoffs are strictly monotone in the actions (Ui, "Bayesian Nash equilibrium and
//! variational inequalities", 2016), or if each depends more on its own action than on all others, which makes the best
//! responses a contraction. Neither depends on who knows what.

use super::states::{State, states};
use crate::continuous::uniqueness::{is_dominant, is_monotone};
use selten_game::continuous::{Continuous, variable};
use selten_math::polynomial::Formula;
use selten_math::systems::Interval;
use selten_math::{Control, Rational, Result};

/// The slopes of the marginal payoffs of the moves in one state.
struct Slopes {
    moves: Vec<usize>,
    /// A slope that varies is taken at the middle of its range, and the diagonal pays for the rest.
    rows: Vec<Vec<Rational>>,
    /// Only the diagonal varies.
    has_fixed_rest: bool,
}

pub fn is_proved(game: &Continuous, control: &Control) -> Result<bool> {
    if game.has_tests() {
        return Ok(false);
    }
    let mut all = Vec::new();
    for state in states(game, control)? {
        match slopes(game, &state) {
            Some(slopes) => all.push(slopes),
            None => return Ok(false),
        }
    }

    // Moves that one player makes together need the first condition, which makes the payoff concave in them.
    let moves = Vec::from_iter(
        (0..game.decisions.len()).filter(|&own| game.decisions[own].law().is_none()),
    );
    let has_joint = game.joint_groups(&moves).len() < moves.len();
    if !has_joint && all.iter().all(|own| is_dominant(&own.rows)) {
        return Ok(true);
    }
    let mut holds = true;
    for Slopes { moves, rows, .. } in &all {
        holds = holds && is_monotone(rows, &vec![Rational::ONE; moves.len()], control)?;
    }
    match &all[..] {
        [only] if !holds && !has_joint && only.has_fixed_rest => {
            let weights = Vec::from_iter(only.rows.iter().enumerate().map(|(k, row)| -&row[k]));
            Ok(weights.iter().all(Rational::is_positive)
                && is_monotone(&only.rows, &weights, control)?)
        }
        _ => Ok(holds),
    }
}

/// Nothing if some slope has no bound.
fn slopes(game: &Continuous, state: &State) -> Option<Slopes> {
    let mut moves = state.decisions.clone();
    moves.retain(|&own| game.decisions[own].law().is_none());
    let mut rows = vec![vec![Rational::ZERO; moves.len()]; moves.len()];
    let mut has_fixed_rest = true;
    for (i, &own) in moves.iter().enumerate() {
        let marginal = state.payoffs[game.decisions[own].player].derivative(variable(own));
        for (j, &other) in moves.iter().enumerate() {
            let [low, high] = bounds(game, &marginal.derivative(variable(other)));
            if i == j {
                rows[i][i] += &high?;
                continue;
            }
            let (low, high) = low.zip(high)?;
            let radius = (&high - &low) / Rational::from(2_i64);
            rows[i][j] = low + &radius;
            rows[i][i] += &radius;
            rows[j][j] += &radius;
            has_fixed_rest &= radius.is_zero();
        }
    }
    Some(Slopes {
        moves,
        rows,
        has_fixed_rest,
    })
}

/// Over all types and actions.
fn bounds(game: &Continuous, formula: &Formula) -> [Option<Rational>; 2] {
    if let Some(constant) = formula.as_constant() {
        return [Some(constant.clone()), Some(constant)];
    }
    let found = formula.enclosure(&|own| range(game, own - 1));
    [found.low, found.high].map(Rational::from_f64)
}

fn range(game: &Continuous, decision: usize) -> Interval {
    let own = &game.decisions[decision];
    let [low, high] = match (own.law(), own.interval()) {
        (Some(law), _) => law.ends(),
        (_, Some((low, high))) => [Some(low.clone()), high.cloned()],
        _ => [None, None],
    };
    let around = |end: Option<Formula>| {
        end.map_or(Interval::WHOLE, |end| {
            end.enclosure(&|k| range(game, k - 1))
        })
    };
    Interval {
        low: around(low).low,
        high: around(high).high,
    }
}
