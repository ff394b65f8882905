//! The checker of formulas in a parameter, on candidates that are wrong somewhere in their span.

use selten_game::tree::ParametricTree;
use selten_math::algebraic::real_roots;
use selten_math::polynomial::{Polynomial, Quotient};
use selten_math::{Control, Real};
use selten_verify::parametric::{Belief, Candidate, Regime, Span, check_tree};

use crate::beliefs::games::{Signals, q};
use crate::beliefs::parametric::{bimatrix, polynomial, signalling};

fn closed(low: i64, high: i64) -> Span {
    Span {
        low: q(low, 1).into(),
        high: q(high, 1).into(),
        includes_low: true,
        includes_high: true,
    }
}

fn pure(probabilities: &[i64]) -> Vec<Quotient> {
    let numbers = probabilities.iter().map(|&own| polynomial(&[own]));
    numbers.collect()
}

fn regime(span: Span, profiles: &[&[Quotient]]) -> Regime<Vec<Candidate<Vec<Quotient>>>> {
    let mut answer = Vec::new();
    for (component, profile) in profiles.iter().enumerate() {
        let profile = profile.to_vec();
        answer.push(Candidate { profile, component });
    }
    Regime { span, answer }
}

fn passes(game: &ParametricTree, span: Span, profile: &[Quotient], beliefs: &[Belief]) -> bool {
    let regimes = vec![regime(span, &[profile])];
    check_tree(game, regimes, beliefs, &Control::default()).is_ok()
}

/// The first row pays this more than the second, and there is one column.
fn one_choice(lead: &[i64]) -> ParametricTree {
    let nothing = vec![polynomial(&[])];
    bimatrix(
        &[vec![polynomial(lead)], nothing.clone()],
        &[nothing.clone(), nothing],
    )
}

#[test]
fn a_gain_on_a_tiny_interval_is_found() {
    let first_row = pure(&[1, 0, 1]);
    // (1000x − 377)² is never negative, but a millionth less is, on an interval of the width 2/1,000,000.
    let touches = [377 * 377 * 1_000_000, -754_000_000_000, 1_000_000_000_000];
    assert!(passes(&one_choice(&touches), closed(0, 1), &first_row, &[]));
    let dips = [touches[0] - 1, touches[1], touches[2]];
    assert!(!passes(&one_choice(&dips), closed(0, 1), &first_row, &[]));
}

#[test]
fn probabilities_must_be_a_distribution_throughout() {
    let game = one_choice(&[]);
    let sliding = [polynomial(&[0, 1]), polynomial(&[1, -1]), polynomial(&[1])];
    assert!(passes(&game, closed(0, 1), &sliding, &[]));
    assert!(!passes(&game, closed(0, 2), &sliding, &[]));
    assert!(!passes(&game, closed(0, 1), &pure(&[1, 1, 1]), &[]));

    let inverse = polynomial(&[1]) / polynomial(&[0, 1]);
    let with_pole = [polynomial(&[1]) - &inverse, inverse, polynomial(&[1])];
    assert!(passes(&game, closed(1, 2), &with_pole, &[]));
    assert!(!passes(&game, closed(0, 2), &with_pole, &[]));
}

#[test]
fn a_regime_of_one_irrational_value_is_checked_there() {
    let control = Control::default();
    let game = one_choice(&[4, 0, -4, 0, 1]);
    for (square, holds) in [(2, true), (3, false)] {
        let roots = real_roots(&Polynomial::from_integers(&[-square, 0, 1]), &control);
        let root: Real = roots.unwrap().pop().unwrap();
        let mut below = closed(0, 2);
        (below.high, below.includes_high) = (root.clone(), false);
        let mut above = closed(0, 2);
        (above.low, above.includes_low) = (root.clone(), false);
        let regimes = vec![
            regime(below, &[]),
            regime(Span::point(root), &[&pure(&[0, 1, 1])]),
            regime(above, &[]),
        ];
        assert_eq!(check_tree(&game, regimes, &[], &control).is_ok(), holds);
    }
}

#[test]
fn the_regimes_must_cover_each_value_once() {
    for second in [closed(1, 2), closed(2, 3)] {
        let regimes = vec![regime(closed(0, 1), &[]), regime(second, &[])];
        assert!(check_tree(&one_choice(&[]), regimes, &[], &Control::default()).is_err());
    }
}

#[test]
fn a_reply_off_the_path_needs_a_belief_at_every_value() {
    // Only the second reply to the second signal pays anybody: the receiver gets x − 1 and 1 − x from the two types.
    let mut payoffs = vec![polynomial(&[]); 16];
    payoffs[7] = polynomial(&[-1, 1]);
    payoffs[15] = polynomial(&[1, -1]);
    let shape = Signals::new(vec![q(1, 2); 2], 2, 2, |_, _, _| [q(0, 1), q(0, 1)]);
    let even = [q(1, 2).into(), q(1, 2).into()];
    let game = signalling(shape.tree(), &even, &payoffs);

    // Both types send the first signal, and the receiver would give the second reply to the other.
    let tree = &game.tree;
    let unsent = tree.infosets_of(1).last().unwrap();
    let mut profile = pure(&[1, 0].repeat(4));
    profile[tree.moves(unsent)].reverse();
    let beliefs = [[1, 0], [0, 1], [2, -1]].map(|sure| Belief {
        infoset: unsent,
        probabilities: pure(&sure),
    });
    assert!(passes(&game, closed(0, 2), &profile, &beliefs[..2]));
    assert!(passes(&game, closed(1, 2), &profile, &beliefs[..1]));
    assert!(!passes(&game, closed(0, 2), &profile, &beliefs[..1]));
    assert!(!passes(&game, closed(1, 2), &profile, &beliefs[2..]));
    assert!(!passes(&game, closed(1, 2), &profile, &[]));

    // At x = 2 the type that justifies the reply cannot occur.
    let vanishing = [polynomial(&[2, -1]), polynomial(&[-1, 1])];
    let game = signalling(shape.tree(), &vanishing, &payoffs);
    assert!(!passes(&game, closed(1, 2), &profile, &beliefs[..2]));
}
