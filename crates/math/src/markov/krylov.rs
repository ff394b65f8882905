//! BiCGSTAB (van der Vorst, 1992), which soon learns the few slow modes of a chain whose parts each mix fast.

use super::{Rows, in_pieces};
use crate::vector::{add_scaled, dot, max, min};
use crate::{Control, Result};

/// The running residual drifts from the true one, so the caller starts afresh after this much progress.
const REDUCTION: f64 = 1e-8;

/// Writes (I − W) · values.
fn apply(chain: &Rows, values: &[f64], image: &mut [f64]) {
    in_pieces(image, |first, image| {
        for (entry, row) in image.iter_mut().zip(first..) {
            *entry = values[row] - chain.weighted_sum(row, values);
        }
    });
}

fn size_of(values: &[f64]) -> f64 {
    max(values).max(-min(values))
}

/// The chain's values for these rewards, if it finds them in `budget` operations for each entry.
pub(super) fn solve(
    chain: &Rows,
    rewards: &[f64],
    goal: f64,
    budget: usize,
    control: &Control,
) -> Result<Option<Vec<f64>>> {
    let goal = (goal / 2.0).max(REDUCTION * size_of(rewards));

    // A shadow with no pattern, since one with the chain's own symmetries can make the method break down.
    let shadow: Vec<_> = (1..=rewards.len())
        .map(|index| (index as f64 * std::f64::consts::GOLDEN_RATIO).fract())
        .collect();
    let mut residual = rewards.to_vec();
    let mut direction = rewards.to_vec();
    let [mut values, mut image, mut second] = [(); 3].map(|()| vec![0.0; rewards.len()]);
    let mut rho = dot(&shadow, &residual);
    for _ in 0..2 * budget {
        control.check()?;

        // A step of biconjugate gradients makes the residual orthogonal to the shadow.
        apply(chain, &direction, &mut image);
        let alpha = rho / dot(&shadow, &image);
        if !alpha.is_finite() {
            break;
        }
        add_scaled(&mut values, alpha, &direction);
        add_scaled(&mut residual, -alpha, &image);
        if size_of(&residual) <= goal {
            return Ok(Some(values));
        }

        // A step along the residual then makes it as short as it can.
        apply(chain, &residual, &mut second);
        let omega = dot(&second, &residual) / dot(&second, &second);
        add_scaled(&mut values, omega, &residual);
        add_scaled(&mut residual, -omega, &second);
        let previous = std::mem::replace(&mut rho, dot(&shadow, &residual));
        let beta = rho / previous * alpha / omega;
        for ((direction, residual), image) in direction.iter_mut().zip(&residual).zip(&image) {
            *direction = residual + beta * (*direction - omega * image);
        }
    }
    Ok(None)
}
