//! The behaviour of a lone player who forgets, and may even pass one information set twice.

use crate::Checked;
use crate::equilibrium::{RealProfile, refuted};
use crate::table::are_probabilities;
use selten_game::tree::{Node, Tree};
use selten_math::{Rational, Real, Result};

/// The share of the range of the payoffs by which the rounding of an irrational behaviour may seem to gain.
const ROUNDING: f64 = 1e-9;

/// A probability for every move, and each player's payoff.
///
/// The check is that no small change gains, which every best behaviour passes (Piccione and Rubinstein, 1997). That none
/// is better elsewhere rests on the search, which compares all that pass.
pub fn check_stationary(
    tree: &Tree,
    player: usize,
    found: RealProfile,
) -> Result<Checked<RealProfile>> {
    let profile = found.point.nearby();
    let largest = tree
        .payoff_vectors()
        .flatten()
        .map(Rational::abs)
        .max()
        .unwrap_or_default();
    let is_rational = found.as_rational().is_some();
    let allowed = if is_rational {
        Rational::ZERO
    } else {
        largest * Rational::from_f64(ROUNDING).unwrap_or_default()
    };

    // By move: how fast the payoff rises with its probability.
    let mut slopes = vec![Rational::ZERO; tree.move_count()];
    for (node, reach) in tree.reached(&profile, 0) {
        if let Node::Decision { infoset, .. } = tree.node(node) {
            for (own, child) in tree.moves(infoset).zip(tree.children(node)) {
                slopes[own] += &reach * &tree.expected_payoffs(&profile, child)[player];
            }
        }
    }

    for infoset in 0..tree.infoset_count() {
        let moves = tree.moves(infoset);
        let mean: Rational = moves.clone().map(|own| &profile[own] * &slopes[own]).sum();
        if (is_rational && !are_probabilities(profile[moves.clone()].iter()))
            || slopes[moves].iter().any(|slope| slope - &mean > allowed)
        {
            return Err(refuted());
        }
    }
    let payoffs = tree.expected_payoffs(&profile, 0);
    let agrees = |(own, wanted): (&Real, &Rational)| match own.as_rational() {
        Some(own) => (own - wanted).abs() <= allowed,
        None => (own.to_f64() - wanted.to_f64()).abs() <= allowed.to_f64(),
    };
    if found.payoffs.len() != payoffs.len() || !found.payoffs.iter().zip(&payoffs).all(agrees) {
        return Err(refuted());
    }
    Ok(Checked::new(found))
}
