//! The stationary distribution of a Markov chain whose entries are all positive.

use super::dense;
use crate::vector::{add_scaled, scale, sum, vectorized};

/// From this many states on, a few steps of the chain are tried first.
const STEPPED_FROM: usize = 24;
/// Steps end once they move the distribution by less than this in all.
const CONVERGED: f64 = 1e-15;

/// The chain, row by row, is used up. `distribution` arrives as a guess.
#[inline]
pub fn stationary(chain: &mut [f64], distribution: &mut [f64]) {
    match (&*chain, &mut *distribution) {
        // Each state weighs as much as the spanning trees that lead to it (Kirchhoff, 1847).
        (&[_, ab, ba, _], [a, b]) => [*a, *b] = shares([ba, ab]),
        (&[_, ab, ac, ba, _, bc, ca, cb, _], [a, b, c]) => {
            [*a, *b, *c] = shares([
                (ba + bc) * ca + cb * ba,
                (ab + ac) * cb + ca * ab,
                (ab + ac) * bc + ba * ac,
            ]);
        }
        _ => vectorized(
            #[inline(always)]
            || {
                if distribution.len() < STEPPED_FROM || !power_iteration(chain, distribution) {
                    by_elimination(chain, distribution);
                }
            },
        ),
    }
}

#[inline(always)]
fn shares<const STATES: usize>(weights: [f64; STATES]) -> [f64; STATES] {
    let mut total = weights[0];
    for weight in &weights[1..] {
        total += weight;
    }
    let share = total.recip();
    weights.map(|weight| weight * share)
}

/// Runs the chain while each step at least halves the change, and says whether it converged.
#[inline(always)]
fn power_iteration(chain: &[f64], distribution: &mut [f64]) -> bool {
    let mut next = vec![0.0; distribution.len()];
    let mut change = f64::INFINITY;
    loop {
        for (row, &share) in chain.chunks_exact(next.len()).zip(&*distribution) {
            add_scaled(&mut next, share, row);
        }

        // Rounding must not change the total.
        let share = sum(&next).recip();
        let before = std::mem::take(&mut change);
        for (old, new) in distribution.iter_mut().zip(&mut next) {
            let new = std::mem::take(new) * share;
            change += (new - *old).abs();
            *old = new;
        }
        if change <= CONVERGED || change > before / 2.0 {
            return change <= CONVERGED;
        }
    }
}

#[inline(always)]
fn by_elimination(chain: &mut [f64], distribution: &mut [f64]) {
    let size = distribution.len();
    for rows in dense::panels(size) {
        dense::eliminate(chain, size, rows);
    }

    // The states come back in turn, each with what flows into it from those before.
    distribution[0] = 1.0;
    for state in 1..size {
        distribution[state] = (0..state)
            .map(|from| distribution[from] * chain[from * size + state])
            .sum();
    }
    scale(distribution, 1.0 / sum(distribution));
}
