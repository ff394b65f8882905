use selten_math::{Control, Rational};
use selten_solve::bimatrix::{all_equilibria, commit, one_equilibrium};
use selten_solve::table::{best_correlated, correlated_corners, pareto_frontier};
use selten_verify::table::disobediences;

use crate::tables::{opposed, random_table, table_of};

fn total(payoffs: &[Rational]) -> Rational {
    payoffs.iter().sum()
}

#[test]
fn nash_lies_within_correlated_which_lies_within_coarse() {
    let control = Control::default();
    let mut gaps = [0, 0];
    for seed in 0..160 {
        let table = if seed < 80 {
            random_table(seed, 2, 4)
        } else {
            table_of(&[4, 4], seed)
        };
        let nash = all_equilibria(&table, &control).unwrap().corners;
        for equilibrium in &nash {
            let distribution: Vec<_> = table.product_distribution(&equilibrium.profile).collect();
            assert_eq!(
                selten_verify::Tolerance::EXACT
                    .worst(disobediences(&table, &distribution, false, &control).unwrap()),
                None
            );
        }
        // The lowest total shows the differences more often than the highest.
        let [fine, coarse] = [false, true].map(|coarse| {
            best_correlated(&table, coarse, &[(-1).into(), (-1).into()], &control).unwrap()
        });
        assert_eq!(
            selten_verify::Tolerance::EXACT
                .worst(disobediences(&table, &fine.distribution, true, &control).unwrap()),
            None
        );
        let lows = [
            nash.iter()
                .map(|found| total(&found.payoffs))
                .min()
                .unwrap(),
            total(&fine.payoffs),
            total(&coarse.payoffs),
        ];
        for step in 0..2 {
            assert!(lows[step] >= lows[step + 1]);
            gaps[step] += usize::from(lows[step] > lows[step + 1]);
        }
    }
    assert!(gaps.iter().all(|&count| count > 3), "{gaps:?}");
}

#[test]
fn the_best_distribution_is_as_good_as_the_best_corner() {
    for seed in 0..120 {
        let table = if seed % 5 == 0 {
            random_table(seed, 3, 2)
        } else {
            random_table(seed, 2, 3)
        };
        let coarse = seed % 3 == 0;
        let best = best_correlated(
            &table,
            coarse,
            &vec![Rational::ONE; table.players().len()],
            &Control::default(),
        )
        .unwrap();
        let corners = correlated_corners(&table, coarse, &Control::default()).unwrap();
        assert_eq!(
            corners.iter().map(|corner| total(&corner.payoffs)).max(),
            Some(total(&best.payoffs))
        );
    }
}

#[test]
fn a_large_game_of_opposed_interests_has_a_best_distribution() {
    let table = opposed(&table_of(&[18, 18], 3));
    let control = Control::default();
    let best = best_correlated(&table, false, &[Rational::ONE, Rational::ONE], &control).unwrap();
    let nash = one_equilibrium(&table, &control).unwrap();
    assert!(best.distribution.len() > 18 && total(&best.payoffs) >= total(&nash.payoffs));
}

/// Commitment pays at least as much as any correlated equilibrium (von Stengel and Zamir, 2010).
#[test]
fn a_leader_does_at_least_as_well_as_with_any_advice() {
    let control = Control::default();
    let mut better = 0;
    for seed in 0..160 {
        let table = random_table(seed, 2, 6);
        let leader = seed as usize / 8 % 2;
        let led = commit(&table, leader, &control).unwrap().payoffs[leader].clone();
        let weights = [0, 1].map(|player| Rational::from(u32::from(player == leader)));
        let advised = best_correlated(&table, false, &weights, &control)
            .unwrap()
            .payoffs[leader]
            .clone();
        assert!(led >= advised);
        better += usize::from(led > advised);
    }
    assert!(better > 20);
}

#[test]
fn the_frontier_is_what_nothing_improves_on() {
    for seed in 0..160 {
        let table = random_table(seed, 1 + seed as usize % 3, 4);
        let improves =
            |a: Vec<Rational>, b: Vec<Rational>| a != b && a.iter().zip(&b).all(|(a, b)| a >= b);
        let efficient = |&cell: &usize| {
            !(0..table.cells())
                .any(|other| improves(table.payoffs_at(other), table.payoffs_at(cell)))
        };
        assert_eq!(
            pareto_frontier(&table, &Control::default()).unwrap(),
            (0..table.cells()).filter(efficient).collect::<Vec<_>>()
        );
    }
}
