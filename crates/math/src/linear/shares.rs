//! Weights as shares of their sum.

use std::sync::Arc;

use crate::Rational;

/// The weights scaled to add up to 1, unless they add up to 0.
pub fn normalised(weights: &[Rational]) -> Option<Arc<[Rational]>> {
    let total: Rational = weights.iter().sum();
    (!total.is_zero()).then(|| weights.iter().map(|weight| weight / &total).collect())
}
