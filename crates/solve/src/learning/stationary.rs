//! The stationary distribution of a Markov chain whose entries are all positive.

use selten_math::vector::{add_scaled, scale, sum, vectorized};

/// From this many states on, a few steps of the chain are tried first.
const STEPPED_FROM: usize = 24;
/// Steps end once they move the distribution by less than this in all.
const SETTLED: f64 = 1e-15;

/// The chain, row by row, is used up. `distribution` arrives as a guess.
pub(super) fn stationary(chain: &mut [f64], distribution: &mut [f64]) {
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
                if distribution.len() < STEPPED_FROM || !settles(chain, distribution) {
                    eliminate(chain, distribution);
                }
            },
        ),
    }
}

#[inline(always)]
fn shares<const STATES: usize>(weights: [f64; STATES]) -> [f64; STATES] {
    let share = weights[1..]
        .iter()
        .fold(weights[0], |total, weight| total + weight)
        .recip();
    weights.map(|weight| weight * share)
}

/// Runs the chain while each step at least halves the change, and says whether it came to rest.
#[inline(always)]
fn settles(chain: &[f64], distribution: &mut [f64]) -> bool {
    let mut next = vec![0.0; distribution.len()];
    let mut change = f64::INFINITY;
    loop {
        for (row, &share) in chain.chunks_exact(next.len()).zip(&*distribution) {
            add_scaled(&mut next, share, row);
        }
        let before = std::mem::take(&mut change);
        let share = sum(&next).recip();
        for (old, new) in distribution.iter_mut().zip(&mut next) {
            let new = std::mem::take(new) * share;
            change += (new - std::mem::replace(old, new)).abs();
        }
        if change <= SETTLED || change > before / 2.0 {
            return change <= SETTLED;
        }
    }
}

/// The elimination of Grassmann, Taksar and Heyman (1985) never subtracts, so it stays accurate when the chain almost
/// falls apart.
#[inline(always)]
fn eliminate(chain: &mut [f64], distribution: &mut [f64]) {
    let n = distribution.len();
    for last in (1..n).rev() {
        let (above, row) = chain.split_at_mut(last * n);
        let per_exit = 1.0 / sum(&row[..last]);
        for other in above.chunks_exact_mut(n) {
            other[last] *= per_exit;
            let through = other[last];
            add_scaled(&mut other[..last], through, &row[..last]);
        }
    }
    distribution[0] = 1.0;
    for state in 1..n {
        distribution[state] = (0..state)
            .map(|from| distribution[from] * chain[from * n + state])
            .sum();
    }
    scale(distribution, 1.0 / sum(distribution));
}
