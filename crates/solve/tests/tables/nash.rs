use std::collections::BTreeSet;
use std::time::Duration;

use selten_game::Table;
use selten_math::polytope::{Corner, Polyhedron};
use selten_math::{Control, Error, Rational};
use selten_solve::bimatrix::{all_equilibria, maximal_cliques, one_equilibrium};
use selten_solve::table::{pure_equilibria, strict_equilibria, strong_among};
use selten_verify::equilibrium::table::check_mixed;
use selten_verify::table::{best_deviation, expected};

use crate::tables::{
    KINDS, bimatrix, is_nash, midpoint, opposed, plain_payoff, random_table, table_of, with_action,
};

/// The corners of `{(x, v)}`: a strategy and a bound on what the other can get. Constraints are in the order of labels.
fn best_response_corners(table: &Table, player: usize) -> Vec<Corner> {
    let own = table.actions(player).len();
    let mut polyhedron = Polyhedron::new(own + 1);
    polyhedron.equal(
        &[vec![Rational::ONE; own], vec![Rational::ZERO]].concat(),
        &Rational::ONE,
    );
    for owner in 0..2 {
        for action in 0..table.actions(owner).len() {
            let paid = |own: usize| {
                table.payoffs(owner)[own * table.stride(player) + action * table.stride(owner)]
                    .clone()
            };
            if owner == player {
                polyhedron.non_negative(action);
            } else {
                polyhedron.at_most(
                    &(0..own)
                        .map(paid)
                        .chain([-Rational::ONE])
                        .collect::<Vec<_>>(),
                    &Rational::ZERO,
                );
            }
        }
    }
    polyhedron.vertices(&Control::default()).unwrap()
}

fn extreme_by_matching(table: &Table) -> BTreeSet<Vec<Vec<Rational>>> {
    let lefts = best_response_corners(table, 0);
    let rights = best_response_corners(table, 1);
    let pairs = lefts
        .iter()
        .flat_map(|left| rights.iter().map(move |right| [left, right]));
    let matched = pairs.filter(|[left, right]| {
        left.tight.union(&right.tight).len() == table.sizes().iter().sum::<usize>()
    });
    matched
        .map(|pair| {
            pair.map(|corner| corner.point[..corner.point.len() - 1].to_vec())
                .into()
        })
        .collect()
}

#[test]
fn the_search_finds_each_completely_labelled_pair_of_vertices_once() {
    let shapes = (0..40).map(|seed| table_of(&[[2, 25], [20, 3], [7, 7]][seed as usize % 3], seed));
    for table in (0..640).map(|seed| random_table(seed, 2, 5)).chain(shapes) {
        let found = all_equilibria(&table, &Control::default()).unwrap();
        let wanted = extreme_by_matching(&table);
        assert!(
            found.is_complete() && found.corners.len() == wanted.len(),
            "{table:?}"
        );
        assert_eq!(
            found
                .corners
                .iter()
                .map(|corner| corner.profile.clone())
                .collect::<BTreeSet<_>>(),
            wanted
        );
    }
}

#[test]
fn generic_games_have_an_odd_number_of_isolated_equilibria() {
    for seed in 0..12 {
        let found =
            all_equilibria(&table_of(&[11, 12], seed * KINDS + 3), &Control::default()).unwrap();
        assert!(found.corners.len() % 2 == 1 && found.is_finite());
    }
}

#[test]
fn a_profile_is_in_the_set_exactly_if_it_is_an_equilibrium() {
    let control = Control::default();
    let mut verdicts = [0, 0];
    for seed in 0..100 {
        let table = random_table(seed * KINDS + seed % 2, 2, 4);
        let found = all_equilibria(&table, &control).unwrap();
        for (a, b) in found
            .corners
            .iter()
            .zip(found.corners.iter().cycle().skip(1))
        {
            let profile = [0, 1].map(|player| midpoint(&a.profile[player], &b.profile[player]));
            let nash = is_nash(&table, &profile);
            assert_eq!(found.contains(&profile, &control).unwrap(), nash);
            verdicts[usize::from(nash)] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > 30));
}

#[test]
fn convex_sets_are_the_maximal_cliques() {
    let cycle = [(0, 0), (0, 1), (1, 1), (1, 2), (2, 2), (2, 0), (3, 3)];
    assert_eq!(
        maximal_cliques(&cycle, &Control::default()).unwrap().len(),
        7
    );
    let flat = all_equilibria(
        &Table::matrix(vec![vec![Rational::ZERO; 30]; 30]).unwrap(),
        &Control::default(),
    )
    .unwrap();
    assert_eq!((flat.corners.len(), flat.pieces.len()), (900, 1));
    let tied = bimatrix(&[&[3, 3], &[2, 5], &[0, 6]], &[&[3, 3], &[2, 6], &[3, 1]]);
    let tied = all_equilibria(&tied, &Control::default()).unwrap();
    assert_eq!(
        (
            tied.corners.len(),
            tied.pieces.len(),
            tied.components.count()
        ),
        (3, 1, 2)
    );
}

#[test]
fn a_hopeless_search_is_refused_or_stopped() {
    let table = table_of(&[70, 70], 3);
    assert!(
        matches!(all_equilibria(&table, &Control::default()), Err(Error::Limit(message)) if message.contains("hours"))
    );
    let partial = all_equilibria(
        &table,
        &Control::default()
            .unlimited()
            .with_timeout(Duration::from_millis(50)),
    );
    assert!(partial.map_or_else(
        |error| error == Error::Stopped,
        |found| !found.is_complete()
    ));
}

#[test]
fn one_equilibrium_is_an_equilibrium() {
    let mut mixed = 0;
    for seed in 0..400 {
        let table = opposed(&random_table(seed, 2, 8));
        let found = one_equilibrium(&table, &Control::default()).unwrap();
        assert!(is_nash(&table, &found.profile));
        mixed += usize::from(found.support_size() > 2);
    }
    assert!(mixed > 100);
}

#[test]
fn pure_and_strict_equilibria_agree_with_their_definitions() {
    let control = Control::default();
    for seed in 0..240 {
        let table = random_table(
            seed,
            1 + seed as usize % 3,
            if seed % 3 == 1 { 12 } else { 3 },
        );
        let holds = |cell: usize, strict: bool| {
            table
                .actions_at(cell)
                .into_iter()
                .enumerate()
                .all(|(player, own)| {
                    let paid = |action| {
                        &table.payoffs(player)
                            [cell + action * table.stride(player) - own * table.stride(player)]
                    };
                    let others = (0..table.actions(player).len()).filter(|&action| action != own);
                    others
                        .map(paid)
                        .all(|other| other < paid(own) || !strict && other == paid(own))
                })
        };
        let cells = |strict| {
            (0..table.cells())
                .filter(|&cell| holds(cell, strict))
                .collect::<Vec<_>>()
        };
        assert_eq!(pure_equilibria(&table, &control).unwrap(), cells(false));
        assert_eq!(strict_equilibria(&table, &control).unwrap(), cells(true));
    }
}

#[test]
fn the_checker_agrees_with_sums_over_all_cells() {
    let control = Control::default();
    for seed in 0..120 {
        let table = random_table(seed, 1 + seed as usize % 3, 3);
        let ramp = |size: usize| {
            (1..=size)
                .map(|step| Rational::new(2 * step, size * (size + 1)))
                .collect()
        };
        let profile: Vec<Vec<Rational>> = table.sizes().into_iter().map(ramp).collect();
        let payoffs: Vec<_> = (0..profile.len())
            .map(|player| plain_payoff(&table, player, &profile))
            .collect();
        assert_eq!(expected(&table, &profile, &control).unwrap(), payoffs);
        let gain = |player, action| {
            plain_payoff(&table, player, &with_action(&profile, player, action)) - &payoffs[player]
        };
        let most = (0..profile.len())
            .flat_map(|player| (0..profile[player].len()).map(move |action| gain(player, action)))
            .max();
        let found = best_deviation(&table, &profile, &control).unwrap();
        assert_eq!(
            found.as_ref().map(|found| found.gain.clone()),
            most.filter(Rational::is_positive)
        );
        assert!(
            found
                .iter()
                .all(|found| gain(found.player, found.action) == found.gain)
        );
        assert_eq!(
            check_mixed(&table, profile.clone(), &control).is_ok(),
            found.is_none()
        );
    }
}

/// Doubling one player's payoffs changes no equilibrium, but hides that the sum is constant.
#[test]
fn a_constant_sum_changes_only_the_method() {
    let mut unique = 0;
    let mut several = 0;
    for seed in 0..64 {
        let base = table_of(&[6, 7], seed);
        let paid = |factor: i32| {
            Vec::from_iter(
                base.payoffs(0)
                    .chunks(7)
                    .map(|row| row.iter().map(|own| own * Rational::from(factor)).collect()),
            )
        };
        let [opposite, hidden] = [-1, -2].map(|factor| {
            all_equilibria(
                &Table::bimatrix(paid(1), paid(factor)).unwrap(),
                &Control::default(),
            )
            .unwrap()
        });
        assert!(
            opposite
                .corners
                .iter()
                .map(|corner| &corner.profile)
                .eq(hidden.corners.iter().map(|corner| &corner.profile)),
            "seed {seed}"
        );
        *if opposite.corners.len() == 1 {
            &mut unique
        } else {
            &mut several
        } += 1;
    }
    assert!(unique > 10 && several > 10);
}

#[test]
fn a_large_zero_sum_game_has_all_its_equilibria_at_once() {
    let rows = Vec::from_iter(
        table_of(&[50, 50], 3)
            .payoffs(0)
            .chunks(50)
            .map(<[_]>::to_vec),
    );
    let table = Table::bimatrix(
        rows.clone(),
        rows.iter()
            .map(|row| row.iter().map(|own| -own).collect())
            .collect(),
    )
    .unwrap();
    let found = all_equilibria(&table, &Control::default()).unwrap();
    assert!(
        found.is_complete()
            && found.corners.len() == 1
            && is_nash(&table, &found.corners[0].profile)
    );
}

/// Each column is best for a short range of beliefs, in order, so an equilibrium lies wherever the row player's
/// preference turns.
#[test]
fn a_thin_game_has_an_equilibrium_at_each_turn() {
    let columns = || 0..200i64;
    let row = |paid: &dyn Fn(i64) -> i64| {
        columns()
            .map(|column| Rational::from(paid(column)))
            .collect()
    };
    let first = vec![
        row(&|column| if column / 50 % 2 == 0 { -1 } else { 1 }),
        row(&|_| 0),
    ];
    let second = vec![
        row(&|column| -column.pow(2)),
        row(&|column| -(199 - column).pow(2)),
    ];
    let found = all_equilibria(
        &Table::bimatrix(first, second).unwrap(),
        &Control::default(),
    )
    .unwrap();
    let mixed = found
        .corners
        .iter()
        .map(|corner| corner.profile[1].iter().position(Rational::is_positive));
    assert_eq!(
        mixed.collect::<BTreeSet<_>>(),
        [49, 99, 149].map(Some).into()
    );
}

#[test]
fn strong_equilibria_agree_with_their_definition() {
    let control = Control::default();
    for seed in 0..160 {
        let table = random_table(seed, 1 + seed as usize % 3, 4);
        let blocks = |cell: usize, other: usize| {
            let moved = table
                .actions_at(cell)
                .into_iter()
                .zip(table.actions_at(other))
                .map(|(from, to)| from != to);
            moved.enumerate().all(|(player, moved)| {
                !moved || table.payoffs(player)[other] > table.payoffs(player)[cell]
            })
        };
        let strong = (0..table.cells())
            .filter(|&cell| (0..table.cells()).all(|other| other == cell || !blocks(cell, other)));
        let pure = pure_equilibria(&table, &control).unwrap();
        assert_eq!(
            strong_among(&table, pure, &control).unwrap(),
            strong.collect::<Vec<_>>()
        );
    }
}

/// Added actions that a mixture dominates change the method, and the size of the tableaus, but no equilibrium.
#[test]
fn many_dominated_actions_change_no_equilibrium() {
    for (seed, rows, added) in (0..24)
        .map(|seed| (seed, 2 + seed as usize % 3, 24))
        .chain([(3, 5, 420)])
    {
        let base = table_of(&[rows, 4], seed);
        let padded = |player: usize| {
            let line = |row: &[Rational]| {
                let blend = |k: i64| {
                    (&row[0] * Rational::from(k) + &row[1] * Rational::from(added + 1 - k))
                        / Rational::from(added + 1)
                };
                row.iter()
                    .cloned()
                    .chain((1..=added).map(|k| blend(k) - Rational::new(1, 1000)))
                    .collect()
            };
            base.payoffs(player).chunks(4).map(line).collect()
        };
        let profiles = |table: &Table| {
            let corners = all_equilibria(table, &Control::default())
                .unwrap()
                .corners
                .into_iter();
            Vec::from_iter(
                corners.map(|corner| (corner.profile[0].clone(), corner.profile[1][..4].to_vec())),
            )
        };
        assert_eq!(
            profiles(&Table::bimatrix(padded(0), padded(1)).unwrap()),
            profiles(&base),
            "seed {seed}"
        );
    }
}
