//! The size of a continuous game's payoffs, against which a gain is put down to rounding.

use selten_game::continuous::{Continuous, Node, variable};
use selten_math::Rational;
use selten_math::polynomial::{Formula, Multivariate};

/// Large draws raise the stakes to this share of the terms that they are in, which is still far above a float's error.
const SHARE_OF_LARGE: (i64, i64) = (1, 10_000);

/// The largest term of any payoff, where each number has the size 1, or its own if that is always less.
///
/// A wide interval says nothing of the actions that are taken, so only a draw counts for more than 1.
pub(crate) fn stakes(game: &Continuous) -> Rational {
    let mut small = Vec::new();
    let mut large = Vec::new();
    for (own, reach) in game.reach().into_iter().enumerate() {
        let size = Rational::from_f64(reach.magnitude()).filter(Rational::is_positive);
        let size = size.unwrap_or(Rational::ONE);
        let is_draw = game.draws().any(|draw| variable(draw) == own);
        let capped = size.clone().min(Rational::ONE);
        large.push(if is_draw { size } else { capped.clone() });
        small.push(capped);
    }

    let share = Rational::new(SHARE_OF_LARGE.0, SHARE_OF_LARGE.1);
    let mut largest = Rational::ZERO;
    for payoff in varying_payoffs(game) {
        largest = largest.max(size(&payoff, &small));
        largest = largest.max(size(&payoff, &large) * &share);
    }
    largest
}

/// A constant that a player is paid on every play is left out, so that it cannot hide a gain.
fn varying_payoffs(game: &Continuous) -> Vec<Formula> {
    let leaves = game.nodes.iter().filter_map(|node| match node {
        Node::Leaf(payoffs) => Some(payoffs),
        _ => None,
    });
    let first = leaves.clone().next().map_or(&[][..], Vec::as_slice);
    let mut varying = Vec::new();
    for (player, payoff) in first.iter().enumerate() {
        let common = payoff
            .fix(&|_| Some(Rational::ZERO))
            .filter(|own| own.as_constant().is_some());
        let common = common.unwrap_or(Rational::ZERO.into());
        varying.extend(leaves.clone().map(|payoffs| &payoffs[player] - &common));
    }
    varying
}

fn size(formula: &Formula, sizes: &[Rational]) -> Rational {
    largest_term(formula.numerator(), sizes) / largest_term(formula.denominator(), sizes)
}

/// A root, a logarithm or the like has the size 1.
fn largest_term(polynomial: &Multivariate, sizes: &[Rational]) -> Rational {
    let mut largest = Rational::ZERO;
    for (monomial, coefficient) in polynomial.terms() {
        let powers = monomial.powers();
        let factors =
            powers.filter_map(|(own, exponent)| Some(sizes.get(own)?.pow(exponent as i64)));
        largest = largest.max(factors.fold(coefficient.abs(), |term, factor| term * factor));
    }
    largest
}
