//! The checker of cutoffs, on candidates that are wrong.

use selten_game::continuous::TwoActionGame;
use selten_math::algebraic::real_roots;
use selten_math::polynomial::Multivariate;
use selten_verify::cutoff::{Checker, CutoffStrategy};

use super::*;

const GIVE: usize = 0;

/// One gift is worth 1 to both, and a giver bears this function of their type.
fn public_good(types: Distribution, cost: &[&str]) -> Checker {
    let cost = Polynomial::new(cost.iter().map(|c| rational(c)).collect());
    let mut payoffs = Vec::new();
    for profile in 0..4 {
        let good = Multivariate::from(Rational::from(usize::from(profile != 3)));
        payoffs.push(Vec::from_iter((0..2).map(|player| {
            match (profile >> player) & 1 {
                GIVE => &good - Multivariate::from_polynomial(&cost, player),
                _ => good.clone(),
            }
        })));
    }
    let game = TwoActionGame {
        players: Label::numbered(2),
        distributions: vec![types; 2],
        actions: vec![[Label::text("Give"), Label::text("Shirk")]; 2],
        payoffs,
    };
    Checker::new(game, &Control::default()).unwrap()
}

fn strategies(cutoffs: [Real; 2], low_action: usize) -> Vec<CutoffStrategy> {
    let strategies = cutoffs.map(|cutoff| CutoffStrategy { cutoff, low_action });
    strategies.into()
}

/// The first player's payoff, if the cutoffs pass.
fn payoff(checker: &Checker, cutoffs: [Real; 2], claimed: Real) -> Option<Real> {
    let claimed = [claimed.clone(), claimed];
    let checked = checker.check(strategies(cutoffs, GIVE), &claimed, &Control::default());
    Some(checked.ok()?.payoffs[0].clone())
}

#[test]
fn rational_cutoffs_are_checked_exactly_and_get_the_checkers_payoffs() {
    let checker = public_good(uniform("0", "2"), &["0", "1"]);
    let paid = payoff(&checker, ["2/3", "2/3"].map(real), real("100")).unwrap();
    assert_eq!(paid.as_rational(), Some(&rational("4/9")));
    let near_miss = ["2/3", "2000000000000000000001/3000000000000000000000"].map(real);
    assert!(payoff(&checker, near_miss, real("4/9")).is_none());
}

#[test]
fn indifference_at_the_cutoff_is_not_enough() {
    let control = Control::default();
    // Each is indifferent at 1/2, but the wrong types give.
    let checker = public_good(uniform("0", "1"), &["0", "1"]);
    for (low_action, holds) in [(GIVE, true), (1 - GIVE, false)] {
        let halves = strategies(["1/2", "1/2"].map(real), low_action);
        assert_eq!(checker.is_equilibrium(&halves, &control).unwrap(), holds);
    }

    // The cost is 1/2 + (t − 1/2)(t − 7/10)(t − 4/5), so only types between 7/10 and 4/5 want to change.
    let checker = public_good(uniform("0", "1"), &["11/50", "131/100", "-2", "1"]);
    let halves = strategies(["1/2", "1/2"].map(real), GIVE);
    let deviations = checker.deviations(&halves, &control).unwrap();
    assert_eq!(deviations.len(), 2);
    for deviation in deviations {
        assert!((0.7..0.8).contains(&deviation.own_type.to_f64()));
        assert_eq!(deviation.action, GIVE);
    }
}

#[test]
fn floats_pass_within_rounding_only() {
    // The cutoff c is exp(−c), the omega constant.
    let checker = public_good(exponential("1"), &["0", "1"]);
    for (cutoff, holds) in [(0.567_143_290_409_783_8, true), (0.567_143_3, false)] {
        let paid = payoff(&checker, [cutoff; 2].map(Real::from), 0.0.into());
        assert_eq!(paid.is_some(), holds);
    }

    // The float of 1/10 is above the lowest type, and still stands for it.
    let checker = public_good(uniform("1/10", "3/10"), &["0", "1"]);
    assert!(payoff(&checker, [0.1, 0.3].map(Real::from), 0.0.into()).is_some());
}

#[test]
fn exact_payoffs_at_irrational_cutoffs_must_agree() {
    // With the cdf t² the cutoff c solves c = 1 − c², and each player expects 1 − c² − 2c³/3.
    let checker = public_good(power("2"), &["0", "1"]);
    let roots = real_roots(&Polynomial::from_integers(&[-1, 1, 1]), &Control::default());
    let cutoff = roots.unwrap().pop().unwrap();
    let c = cutoff.to_f64();
    let expected = Rational::from_f64(1.0 - c * c - 2.0 * c.powi(3) / 3.0).unwrap();
    let cutoffs = [cutoff.clone(), cutoff];
    assert!(payoff(&checker, cutoffs.clone(), expected.into()).is_some());
    assert!(payoff(&checker, cutoffs, real("1/2")).is_none());
}
