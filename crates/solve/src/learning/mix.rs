//! Mixed strategies in floats.

use rand::RngExt;

use selten_math::vector::{self, LEAST_WEIGHT};
use selten_math::{Error, Real, Result};

pub(super) type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// Refuses what is not a probability for each of so many actions.
pub(super) fn check_mix(mix: &[f64], actions: usize) -> Result<()> {
    let is_non_negative = mix.iter().all(|&probability| probability >= 0.0);
    if mix.len() == actions && is_non_negative && (vector::sum(mix) - 1.0).abs() < 1e-9 {
        return Ok(());
    }
    Err(Error::Invalid(format!(
        "a mix here is {actions} probabilities that add up to 1"
    )))
}

/// Draws an action.
pub(super) fn sample(mix: &[f64], random: &mut Random) -> usize {
    let mut left: f64 = random.random();
    for (action, probability) in mix.iter().enumerate() {
        left -= probability;
        if left < 0.0 {
            return action;
        }
    }

    // Rounding has left the sum a little short of 1.
    let last_used = mix.iter().rposition(|&probability| probability > 0.0);
    last_used.expect("a mix has some weight")
}

pub(super) fn make_pure(mix: &mut [f64], action: usize) {
    mix.fill(0.0);
    mix[action] = 1.0;
}

/// The distribution over tuples of independent draws, with the last changing fastest.
pub(super) fn independent<'a>(
    mixes: impl DoubleEndedIterator<Item = &'a Vec<f64>>,
    product: &mut [f64],
) {
    let mut mixes = mixes.rev();
    let last = mixes.next().map_or(&[1.0][..], Vec::as_slice);
    let mut filled = last.len();
    product[..filled].copy_from_slice(last);
    for mix in mixes {
        // Each action gets a multiple of the product so far. The first action's goes last, since it overwrites that.
        let (done, rest) = product.split_at_mut(filled);
        for (block, probability) in rest.chunks_exact_mut(filled).zip(&mix[1..]) {
            for (entry, weight) in block.iter_mut().zip(&*done) {
                *entry = probability * weight;
            }
        }
        vector::scale(done, mix[0]);
        filled *= mix.len();
    }
}

/// A mix as it is reported: never above 1, and 0 where a weight was kept only from underflowing.
pub(super) fn reported(mix: &[f64]) -> Vec<Real> {
    let mut probabilities = Vec::with_capacity(mix.len());
    for &weight in mix {
        let probability = if weight < LEAST_WEIGHT {
            0.0
        } else {
            weight.min(1.0)
        };
        probabilities.push(probability.into());
    }
    probabilities
}
