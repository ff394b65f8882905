use std::time::Duration;

use selten_game::Table;
use selten_math::{Control, Error, Integer, Rational, Real};
use selten_solve::multiplayer::{Swaps, all_equilibria, one_equilibrium};
use selten_solve::set::{Completeness, EquilibriumSet, Piece, Reason};
use selten_verify::equilibrium::RealProfile;

use crate::many::games::{floats, near, random, regret, table, volunteers};

fn all(game: &Table) -> EquilibriumSet<RealProfile> {
    let found = all_equilibria(game, Swaps::Distinct, &Control::default()).unwrap();
    assert!(
        found
            .corners
            .iter()
            .all(|own| regret(game, &floats(&own.probabilities)) < 1e-7)
    );
    found
}

fn lists(found: &EquilibriumSet<RealProfile>, profile: &[f64]) -> bool {
    found
        .corners
        .iter()
        .any(|own| near(&floats(&own.probabilities), profile, 1e-9))
}

/// The game of McKelvey and McLennan (1997) with the most equilibria that a regular 2×2×2 game can have.
#[test]
fn nine_equilibria() {
    let cells = [
        ([0, 0, 0], [9, 8, 12]),
        ([1, 1, 0], [9, 8, 2]),
        ([0, 1, 1], [3, 4, 6]),
        ([1, 0, 1], [3, 4, 6]),
    ];
    let game = table(&[2, 2, 2], |player, at| {
        cells
            .iter()
            .find(|own| own.0 == at)
            .map_or(0, |own| own.1[player])
            .into()
    });
    let found = all(&game);
    assert!(found.corners.len() == 9 && found.components.count() == 9 && found.is_complete());
    assert!(
        found
            .corners
            .iter()
            .flat_map(|own| &own.probabilities)
            .all(|own| own.as_rational().is_some())
    );
    assert!(lists(&found, &[0.4, 0.6, 0.5, 0.5, 1.0 / 3.0, 2.0 / 3.0]));
}

#[test]
fn every_group_of_volunteers_has_one_equilibrium() {
    for count in 3..=6 {
        let found = all(&volunteers(count));
        assert!(
            found.corners.len() == (1 << count) - 1
                && found.pieces.is_empty()
                && found.is_complete()
        );
        let Real::Algebraic(watch) = &found.corners[found.corners.len() - 1].probabilities[1]
        else {
            panic!()
        };
        assert!(
            (watch.to_f64().powi(count as i32 - 1) - 0.5).abs() < 1e-14
                && watch.polynomial().len() == count
        );
        let up_to_swaps =
            all_equilibria(&volunteers(count), Swaps::Same, &Control::default()).unwrap();
        assert_eq!(up_to_swaps.corners.len(), count);
    }
}

#[test]
fn generic_games_have_an_odd_number_among_them_the_one_found_by_logit() {
    let shapes: [(&[usize], u64); 6] = [
        (&[2, 2, 2], 40),
        (&[3, 3, 3], 12),
        (&[2, 2, 2, 2], 10),
        (&[6, 2, 3], 5),
        (&[4], 2),
        (&[3, 1, 4], 4),
    ];
    for (sizes, seed) in shapes
        .into_iter()
        .flat_map(|(sizes, count)| (0..count).map(move |seed| (sizes, seed)))
    {
        let game = random(sizes, 100_000, seed);
        let found = all(&game);
        assert!(
            found.corners.len() % 2 == 1 && found.pieces.is_empty() && found.is_complete(),
            "{sizes:?} {seed}"
        );
        assert!(
            found.corners.iter().all(|own| own.is_exact()),
            "{sizes:?} {seed}"
        );
        assert!(lists(
            &found,
            &floats(
                &one_equilibrium(&game, &Control::default())
                    .unwrap()
                    .probabilities
            )
        ));
    }
}

#[test]
fn with_ties_every_equilibrium_on_a_grid_is_accounted_for() {
    for seed in 0..120 {
        let game = random(&[2, 2, 2], 2 + seed as i64 % 2, seed);
        let found = all(&game);
        assert!(
            matches!(found.completeness.reason(), None | Some(Reason::Curved)),
            "{seed}"
        );
        for index in 0..7 * 7 * 7 {
            let mixes = [index % 7, index / 7 % 7, index / 49].map(|own| f64::from(own) / 6.0);
            let profile: Vec<f64> = mixes.iter().flat_map(|&own| [own, 1.0 - own]).collect();
            let within = |set: &Piece| match set.conditions() {
                Some(conditions) => {
                    conditions
                        .zero
                        .iter()
                        .all(|own| own.at_f64(&profile).abs() < 1e-9)
                        && conditions
                            .inequalities()
                            .all(|own| own.at_f64(&profile) > -1e-9)
                }
                None => {
                    let corner =
                        |&member: &usize| found.corners[member].point.as_rational().unwrap();
                    let third = |values: &[Rational]| {
                        values
                            .iter()
                            .map(|own| own / Rational::from(3))
                            .collect::<Vec<_>>()
                    };
                    let corners: Vec<_> = set
                        .corners
                        .iter()
                        .map(|member| third(&corner(member)))
                        .collect();
                    let exact: Vec<_> = profile
                        .iter()
                        .map(|own| Rational::new((own * 6.0).round() as i64, 6))
                        .collect();
                    let corners: Vec<&[Rational]> = corners.iter().map(Vec::as_slice).collect();
                    selten_solve::bimatrix::in_hull(&third(&exact), &corners, &Control::default())
                        .unwrap()
                }
            };
            let claimed = lists(&found, &profile) || found.pieces.iter().any(within);
            assert_eq!(
                claimed,
                regret(&game, &profile) < 1e-9,
                "{seed} {profile:?}"
            );
        }
    }
}

#[test]
fn a_game_without_payoffs_is_one_set() {
    let found = all(&table(&[2, 3, 2], |_, _| 0.into()));
    assert!(
        found.corners.len() == 12
            && found.pieces.len() == 1
            && found.components.count() == 1
            && found.is_complete()
    );
}

#[test]
fn huge_scales_and_shifts_change_nothing() {
    let huge = Rational::from(Integer::from(10).pow(400));
    for seed in 0..6 {
        let game = random(&[2, 3, 2], 1000, seed);
        let stretched = table(&[2, 3, 2], |player, at| {
            game.payoffs(player)[game.cell(at)].clone() * huge.pow(player as i64 - 1) + &huge
        });
        let found = all_equilibria(&stretched, Swaps::Distinct, &Control::default()).unwrap();
        let plain = all(&game);
        assert!(found.is_complete() && found.corners.len() == plain.corners.len());
        assert!(
            found
                .corners
                .iter()
                .all(|own| lists(&plain, &floats(&own.probabilities)))
        );
        assert!(lists(
            &plain,
            &floats(
                &one_equilibrium(&stretched, &Control::default())
                    .unwrap()
                    .probabilities
            )
        ));
    }
}

#[test]
fn one_equilibrium_of_large_and_of_tied_games() {
    let shapes: [(&[usize], i64); 4] = [
        (&[8, 8, 8], 1000),
        (&[2; 7], 1000),
        (&[3, 3, 3], 4),
        (&[2, 2, 2, 2], 5),
    ];
    for (sizes, below) in shapes {
        let lacks_pure = |game: &Table| {
            selten_solve::table::pure_equilibria(game, &Control::default())
                .unwrap()
                .is_empty()
        };
        for game in (0..)
            .map(|seed| random(sizes, below, seed))
            .filter(lacks_pure)
            .take(4)
        {
            let found = one_equilibrium(&game, &Control::default()).unwrap();
            assert!(regret(&game, &floats(&found.probabilities)) < 1e-9);
            assert!(found.is_exact() || below == 1000);
        }
    }
}

#[test]
fn a_long_search_is_refused_unless_work_is_unlimited() {
    let game = random(&[9, 9, 9], 1000, 0);
    let refusal = all_equilibria(&game, Swaps::Distinct, &Control::default());
    assert!(matches!(refusal, Err(Error::Limit(message)) if message.contains("`one`")));
    let found = all_equilibria(
        &game,
        Swaps::Distinct,
        &Control::default()
            .unlimited()
            .with_timeout(Duration::from_millis(500)),
    );
    assert!(matches!(
        found,
        Err(Error::Stopped)
            | Ok(EquilibriumSet {
                completeness: Completeness::Incomplete(Reason::Stopped),
                ..
            })
    ));
}
