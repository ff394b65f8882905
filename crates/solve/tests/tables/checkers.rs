//! The makers of checked answers accept the right candidate, and refuse each kind of wrong one.

use selten_game::Table;
use selten_math::{Control, Rational};
use selten_verify::equilibrium::commitment::check_commitment;
use selten_verify::equilibrium::correlated::check_correlated;
use selten_verify::equilibrium::security::{
    PureMaxmin, PureMinmax, Security, check_pure_maxmin, check_pure_minmax, check_security,
};

use crate::tables::bimatrix;

fn over(denominator: i64, numerators: &[i64]) -> Vec<Rational> {
    numerators
        .iter()
        .map(|&own| Rational::new(own, denominator))
        .collect()
}

fn on_cells(denominator: i64, numerators: &[i64]) -> Vec<(usize, Rational)> {
    over(denominator, numerators)
        .into_iter()
        .enumerate()
        .collect()
}

fn is_correlated(table: &Table, distribution: Vec<(usize, Rational)>, coarse: bool) -> bool {
    check_correlated(table, distribution, coarse, &Control::default()).is_ok()
}

#[test]
fn advice_must_be_a_distribution_that_is_obeyed() {
    let chicken = bimatrix(&[&[6, 2], &[7, 0]], &[&[6, 7], &[2, 0]]);
    let found = check_correlated(
        &chicken,
        on_cells(3, &[1, 1, 1]),
        false,
        &Control::default(),
    );
    assert_eq!(found.unwrap().payoffs, over(1, &[5, 5]));
    for coarse in [false, true] {
        assert!(!is_correlated(&chicken, on_cells(1, &[1]), coarse));
        assert!(!is_correlated(&chicken, on_cells(4, &[1, 1, 1]), coarse));
        assert!(!is_correlated(
            &chicken,
            on_cells(1, &[0, 1, 1, -1]),
            coarse
        ));
    }

    // In rock, paper, scissors, advice to tie is safe only until it is heard.
    let cycle = bimatrix(
        &[&[0, -1, 1], &[1, 0, -1], &[-1, 1, 0]],
        &[&[0, 1, -1], &[-1, 0, 1], &[1, -1, 0]],
    );
    let ties = on_cells(3, &[1, 0, 0, 0, 1, 0, 0, 0, 1]);
    assert!(is_correlated(&cycle, ties.clone(), true));
    assert!(!is_correlated(&cycle, ties, false));
}

/// The row player's mixed value is 2, the pure maxmin 0 and the pure minmax 3.
fn battle() -> Table {
    bimatrix(&[&[6, 0], &[0, 3]], &[&[3, 0], &[0, 6]])
}

fn is_security(value: i64, strategy: &[i64], punishment: &[i64]) -> bool {
    let candidate = Security {
        value: value.into(),
        strategy: over(3, strategy),
        punishment: on_cells(3, punishment),
    };
    check_security(&battle(), 0, candidate, &Control::default()).is_ok()
}

#[test]
fn a_security_level_is_bounded_from_both_sides_by_distributions() {
    assert!(is_security(2, &[1, 2], &[1, 2]));
    assert!(!is_security(1, &[1, 2], &[1, 2]));
    assert!(!is_security(2, &[2, 1], &[1, 2]));
    assert!(!is_security(2, &[1, 2], &[2, 1]));
    // The bounds meet in these, but the weights are not probabilities.
    assert!(!is_security(4, &[2, 4], &[2, 4]));
    assert!(!is_security(2, &[1, 3], &[1, 2]));
    assert!(!is_security(2, &[1, 2], &[1, 1]));
}

#[test]
fn only_the_true_pure_levels_pass() {
    // The rows' worst payoffs are 1 and 2, and the columns' best 5 and 4.
    let table = bimatrix(&[&[5, 1], &[2, 4]], &[&[0, 0], &[0, 0]]);
    for level in 0..7i64 {
        for choice in 0..4 {
            let maxmin = PureMaxmin {
                value: level.into(),
                action: choice,
            };
            let passes = check_pure_maxmin(&table, 0, maxmin).is_ok();
            assert_eq!(passes, level == 2 && choice == 1);

            let minmax = PureMinmax {
                value: level.into(),
                cell: choice,
            };
            let passes = check_pure_minmax(&table, 0, minmax).is_ok();
            assert_eq!(passes, level == 4 && choice == 1);
        }
    }
}

#[test]
fn the_follower_takes_the_best_response_that_the_leader_likes_most() {
    let table = bimatrix(&[&[2, 4], &[1, 3]], &[&[1, 0], &[0, 1]]);
    let control = Control::default();
    let found = check_commitment(&table, 0, over(2, &[1, 1]), 1, &control);
    assert_eq!(found.unwrap().payoffs, over(2, &[7, 1]));

    // A tie broken against the leader, a reply that is not best, and three mixes that are no strategy.
    let wrong: [(&[i64], usize); 5] = [
        (&[1, 1], 0),
        (&[2, 0], 1),
        (&[2, 2], 1),
        (&[-1, 3], 1),
        (&[2], 0),
    ];
    for (mix, reply) in wrong {
        assert!(check_commitment(&table, 0, over(2, mix), reply, &control).is_err());
    }
}
