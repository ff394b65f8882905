//! The faces in which two realization plans lie, and the ties that hold each plan in its place there.

use super::{Plans, Sequences};
use crate::tree::treeplex::Treeplex;
use crate::tree::two_player::{TwoPlayerForm, earnings};
use selten_math::linear::{determinant_sign, dot, solve_unique};
use selten_math::{Control, Rational, Result};

/// The plans that use only the sequences that one plan does.
struct Face {
    /// A pure one of them.
    vertex: Vec<Rational>,
    /// A basis of the ways to move within it.
    directions: Vec<Vec<Rational>>,
}

impl Face {
    fn of(side: &Treeplex, plan: &[Rational]) -> Face {
        let used = support(plan);
        let firsts = side.first_alive(&used);

        // From a sequence on, a pure plan takes the first used action at each set.
        let onwards = |start: usize| {
            let mut weights = vec![Rational::ZERO; side.count];
            weights[start] = Rational::ONE;
            for (choice, &first) in side.choices.iter().zip(&firsts) {
                if weights[choice.parent].is_one() {
                    weights[first] = Rational::ONE;
                }
            }
            weights
        };

        // Each other used action takes weight from the first at its set.
        let mut directions = Vec::new();
        for (choice, &first) in side.choices.iter().zip(&firsts) {
            for other in choice.among(&used).skip(1) {
                let pairs = onwards(other).into_iter().zip(onwards(first));
                directions.push(pairs.map(|(more, less)| more - less).collect());
            }
        }
        Face {
            vertex: onwards(0),
            directions,
        }
    }
}

fn support(plan: &[Rational]) -> Vec<bool> {
    plan.iter().map(Rational::is_positive).collect()
}

fn faces(game: &TwoPlayerForm, plans: &Plans) -> [Face; 2] {
    [0, 1].map(|side| Face::of(&game.sides[side], &plans[side]))
}

/// What each of a side's directions gains against a vector over the other's sequences.
fn gains(game: &TwoPlayerForm, side: usize, own: &Face, against: &[Rational]) -> Vec<Rational> {
    let earned = earnings(&game.rows[side], against);
    let directions = own.directions.iter();
    directions.map(|step| dot(step, &earned)).collect()
}

/// By the other's direction, by the side's own: how the first changes what the second gains.
fn slopes(game: &TwoPlayerForm, side: usize, faces: &[Face; 2]) -> Vec<Vec<Rational>> {
    let others = faces[1 - side].directions.iter();
    others
        .map(|step| gains(game, side, &faces[side], step))
        .collect()
}

/// The index of an equilibrium among the `alive` sequences, if it is regular: it uses every best response, and its ties
/// fix its probabilities.
pub fn regular_index(
    game: &TwoPlayerForm,
    plans: &Plans,
    alive: &Sequences,
    control: &Control,
) -> Result<Option<i64>> {
    control.check()?;
    for side in 0..2 {
        if game.best_sequences(side, &plans[1 - side], &alive[side]) != support(&plans[side]) {
            return Ok(None);
        }
    }
    let faces = faces(game, plans);
    let dimension = faces[0].directions.len();
    if dimension != faces[1].directions.len() {
        return Ok(None);
    }

    // The Jacobian of the losses has zeros on its diagonal, and the two matrices of slopes beside it.
    let mut index = if dimension.is_multiple_of(2) { 1 } else { -1 };
    for side in 0..2 {
        index *= determinant_sign(&slopes(game, side, &faces), control)? as i64;
    }
    Ok((index != 0).then_some(index))
}

/// The one point in the span of the plans' faces at which all the sequences of each tie, if there is just one.
pub fn indifferent(
    game: &TwoPlayerForm,
    plans: &Plans,
    control: &Control,
) -> Result<Option<Plans>> {
    let faces = faces(game, plans);
    let mut point = [0, 1].map(|side| faces[side].vertex.clone());
    for side in 0..2 {
        // The other moves from their vertex until this side gains nothing in any direction.
        let other = &faces[1 - side];
        let slopes = slopes(game, side, &faces);
        let mut equations = Vec::new();
        let mut constants = Vec::new();
        for (own, gain) in gains(game, side, &faces[side], &other.vertex)
            .iter()
            .enumerate()
        {
            equations.push(slopes.iter().map(|row| row[own].clone()).collect());
            constants.push(-gain);
        }
        let Some(lengths) = solve_unique(&equations, &constants, control)? else {
            return Ok(None);
        };
        for (length, direction) in lengths.iter().zip(&other.directions) {
            for (weight, step) in point[1 - side].iter_mut().zip(direction) {
                *weight += length * step;
            }
        }
    }
    Ok(Some(point))
}
