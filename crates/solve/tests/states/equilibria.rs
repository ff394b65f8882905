use selten_game::states::{Numbers, Stages, StagesBuilder};
use selten_math::{Control, Rational};
use selten_solve::states::{Method, Solution, markov_equilibrium, pure_equilibria};

use crate::states::{PLAIN, Shape, distance, gain, random, random_game, ratio, written};

fn solve(game: &Stages, method: Option<Method>) -> Solution {
    markov_equilibrium(game, method, &Control::default()).unwrap()
}

fn to(stage: u32) -> [(u32, Rational); 1] {
    [(stage, Rational::ONE)]
}

#[test]
fn the_big_match_is_exact_at_any_discount() {
    for whole in [10, 10_000] {
        let open = [
            (&[1, 0][..], &to(0)[..]),
            (&[0, 1], &to(0)),
            (&[0, 1], &to(1)),
            (&[1, 0], &to(2)),
        ];
        let game = written(
            ratio(whole - 1, whole),
            &[
                (&[2, 2], &open),
                (&[1, 1], &[(&[0, 1], &to(1))]),
                (&[1, 1], &[(&[1, 0], &to(2))]),
            ],
        );
        let found = solve(&game, None);
        assert!(found.is_exact() && found.method == Method::Pollatschek && found.iterations < 40);
        assert_eq!(
            [found.values.rational_at(0), found.profile.rational_at(1)],
            [ratio(whole, 2), ratio(1, whole + 1)]
        );
    }
}

#[test]
fn an_irrational_value_is_within_its_bound() {
    let game = written(
        ratio(1, 2),
        &[(
            &[2, 2],
            &[
                (&[3, -3], &to(0)),
                (&[0, 0], &[]),
                (&[0, 0], &[]),
                (&[1, -1], &[]),
            ],
        )],
    );
    for method in [Method::Shapley, Method::Pollatschek] {
        let found = solve(&game, Some(method));
        let error = found.error.unwrap();
        assert!(
            !found.is_exact()
                && error < 1e-9
                && (found.values.at(0).to_f64() - (73f64.sqrt() - 7.0) / 2.0).abs() <= error
        );
    }
}

#[test]
fn the_safeguard_ends_van_der_wals_cycle() {
    let risky = [(0, ratio(1, 3)), (1, ratio(2, 3))];
    let live = [
        (&[3, -3][..], &to(0)[..]),
        (&[6, -6], &risky),
        (&[2, -2], &to(0)),
        (&[1, -1], &to(0)),
    ];
    let found = solve(
        &written(
            ratio(3, 4),
            &[(&[2, 2], &live), (&[1, 1], &[(&[0, 0], &to(1))])],
        ),
        None,
    );
    assert!(
        found.is_exact()
            && found.values.rational_at(0) == Rational::from(8)
            && found.iterations < 20
    );
}

#[test]
fn the_zero_sum_methods_agree() {
    for seed in 0..90 {
        let shape = Shape {
            stages: 1 + seed % 5,
            actions: 2 + seed % 2,
            spread: [1, 50][seed / 2 % 2],
            is_zero_sum: true,
            is_uneven: seed % 3 == 0,
            has_controller: seed % 7 == 0,
            ..PLAIN
        };
        let game = random_game(shape, &ratio(9, 10), &mut random(seed as u64));
        let [slow, fast, traced] = [Method::Shapley, Method::Pollatschek, Method::Homotopy]
            .map(|method| solve(&game, Some(method)));
        let values = fast.values.to_floats();
        let error = slow.error.unwrap() + fast.error.unwrap();
        assert!(
            distance(&slow.values.to_floats(), &values) <= error && error < 2e-9,
            "seed {seed}: {error}"
        );
        assert!(
            distance(&traced.values.to_floats(), &values) < 1e-5,
            "seed {seed}"
        );
        assert!(
            gain(&game, &fast.profile.to_floats()) < 1e-8
                && (fast.is_exact() || !shape.has_controller),
            "seed {seed}"
        );
    }
}

#[test]
fn nobody_gains_by_leaving_a_general_sum_equilibrium() {
    for seed in (0..150).filter(|seed| seed % 7 < 4) {
        let shape = Shape {
            stages: 1 + seed % 4,
            players: 2 + seed / 100,
            actions: 2 + seed / 4 % 2,
            spread: [1, 50, 50][seed % 3],
            is_uneven: seed % 5 == 0,
            has_controller: seed < 40,
            ..PLAIN
        };
        let mut game = random_game(shape, &ratio(4, 5), &mut random(seed as u64));
        if seed % 11 == 0 {
            game = game.unrolled(3, &Control::default()).unwrap();
        }
        for method in [None, Some(Method::Homotopy)] {
            let found = solve(&game, method);
            let gain = gain(&game, &found.profile.to_floats());
            assert!(gain < 1e-6, "seed {seed} by {method:?}: {gain}");
            assert!(
                found.is_exact() || method.is_some() || !shape.has_controller,
                "seed {seed}"
            );
        }
    }
}

#[test]
fn a_separable_game_is_solved_by_one_table() {
    let mut builder = StagesBuilder::new(vec![ratio(9, 10), ratio(1, 2)]).unwrap();
    for bonus in [0, 3, -2] {
        builder.stage(true, &[2, 2]).unwrap();
        for (next, payoffs) in [(0, [9, -3]), (1, [-7, 4]), (2, [-1, 8]), (1, [6, -5])] {
            builder
                .cell(
                    &payoffs.map(|payoff| Rational::from(payoff + bonus)),
                    to(next),
                )
                .unwrap();
        }
    }
    let game = builder.finish().unwrap();
    let found = solve(&game, None);
    assert!(game.controller().is_none() && found.method == Method::Separable && found.is_exact());
    assert!(gain(&game, &found.profile.to_floats()) < 1e-9);
}

#[test]
fn the_pure_search_agrees_with_trying_every_profile() {
    let mut total = 0;
    for seed in 0..90 {
        let shape = Shape {
            stages: 2 + seed % 2,
            spread: [1, 2, 50][seed % 3],
            is_uneven: seed % 4 == 0,
            ..PLAIN
        };
        let shape = Shape {
            players: if shape.stages == 2 { 1 + seed / 30 } else { 2 },
            ..shape
        };
        let game = random_game(
            shape,
            &[ratio(0, 1), ratio(1, 2), ratio(3, 4)][seed / 3 % 3],
            &mut random(seed as u64),
        );
        let profiles = (0..game.count()).fold(vec![vec![]], |all: Vec<Vec<u32>>, stage| {
            all.iter()
                .flat_map(|cells| {
                    game.cells(stage)
                        .map(move |cell| [&cells[..], &[cell as u32]].concat())
                })
                .collect()
        });
        let holds = |cells: &&Vec<u32>| gain(&game, &game.pure_profile(cells)) < 1e-9;
        let expected: Vec<_> = profiles
            .iter()
            .filter(holds)
            .map(|cells| Numbers::Exact(game.pure_profile(cells)))
            .collect();
        let found = pure_equilibria(&game, &Control::default()).unwrap();
        assert!(found.is_complete());
        assert_eq!(
            found
                .corners
                .into_iter()
                .map(|found| found.into_inner().profile)
                .collect::<Vec<_>>(),
            expected,
            "seed {seed}"
        );
        total += expected.len();
    }
    assert!(total > 100);
}

#[test]
fn pure_equilibria_are_sought_among_very_many_actions() {
    let actions = 1 << 16;
    let mut builder = StagesBuilder::new(vec![ratio(1, 2)]).unwrap();
    builder.stage(true, &[actions]).unwrap();
    for action in 0..actions {
        builder.cell(&[action.into()], []).unwrap();
    }
    let found = pure_equilibria(&builder.finish().unwrap(), &Control::default()).unwrap();
    assert!(found.is_complete() && found.corners.len() == 1);
}
