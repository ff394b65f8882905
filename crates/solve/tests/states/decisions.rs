use selten_game::states::{Numbers, Stages, StagesBuilder};
use selten_math::{Control, Rational};
use selten_solve::states::{Method, Solution, best_response, optimal_policy};
use selten_verify::states::assess;

use crate::states::{PLAIN, Shape, distance, random, random_game, ratio, swept, written};

fn solve(game: &Stages, method: Option<Method>) -> Solution {
    optimal_policy(game, method, &Control::default()).unwrap()
}

/// Each stage has a cell for each list of successors, and only the last stage pays.
fn path(
    stages: usize,
    discount: Rational,
    cells: impl Fn(u32) -> Vec<Vec<(u32, Rational)>>,
) -> Stages {
    let mut builder = StagesBuilder::new(vec![discount]).unwrap();
    for stage in 0..stages {
        let cells = cells(stage as u32);
        builder.stage(true, &[cells.len()]).unwrap();
        for next in cells {
            builder
                .cell(&[i32::from(stage == stages - 1).into()], next)
                .unwrap();
        }
    }
    builder.finish().unwrap()
}

#[test]
fn a_machine_is_repaired() {
    let good = [(0, ratio(7, 10)), (1, ratio(3, 10))];
    let game = written(
        ratio(9, 10),
        &[
            (&[1], &[(&[10], &good)]),
            (
                &[2],
                &[
                    (&[4], &[(1, Rational::ONE)]),
                    (&[-5], &[(0, Rational::ONE)]),
                ],
            ),
        ],
    );
    assert_eq!(
        solve(&game, None).values,
        Numbers::Exact(vec![ratio(8650, 127), ratio(7150, 127)])
    );
    let running = assess(
        &game,
        &Numbers::Exact(game.pure_profile(&[0, 1])),
        &Control::default(),
    )
    .unwrap();
    assert_eq!(
        running.values,
        Numbers::Exact(vec![ratio(2080, 37), 40.into()])
    );
    let deviation = &running.deviations[0];
    assert_eq!(
        (
            deviation.stage,
            deviation.action,
            deviation.gain.as_rational()
        ),
        (1, 1, Some(&ratio(207, 37)))
    );
}

#[test]
fn both_methods_agree_with_plain_sweeps_within_their_bounds() {
    for seed in 0..120 {
        let shape = Shape {
            stages: 1 + seed % 9,
            players: 1,
            actions: 3,
            spread: [0, 1, 50][seed % 3],
            is_uneven: seed % 2 == 0,
            ..PLAIN
        };
        let mut game = random_game(
            shape,
            &[ratio(0, 1), ratio(1, 2), ratio(9, 10), ratio(19, 20)][seed / 2 % 4],
            &mut random(seed as u64),
        );
        if seed % 5 == 0 {
            game = game.unrolled(4, &Control::default()).unwrap();
        }
        let exact = solve(&game, None);
        let rough = solve(&game, Some(Method::ValueIteration));
        let values = exact.values.to_floats();
        assert!(
            exact.is_exact()
                && distance(&values, &swept(&game, &exact.profile.to_floats(), 0, true)) < 1e-9
        );
        assert!(
            distance(&values, &rough.values.to_floats()) <= rough.error.unwrap(),
            "seed {seed}"
        );
        assert!(
            rough.converged && rough.error.unwrap() < 1e-9,
            "seed {seed}: {:?}",
            rough.error
        );
    }
}

#[test]
fn a_walk_is_exact_where_floats_would_underflow() {
    let steps = |at: u32| {
        if at == 1200 {
            vec![vec![]]
        } else {
            [at.saturating_sub(1), at + 1]
                .map(|to| vec![(to, Rational::ONE)])
                .into()
        }
    };
    let found = solve(&path(1201, ratio(1, 2), steps), None);
    assert_eq!(found.values.rational_at(0), ratio(1, 2).pow(1200));
}

#[test]
fn large_processes_of_every_shape_meet_their_bounds_at_any_discount() {
    const SIZE: u32 = 6000;
    for discount in [ratio(9, 10), ratio(9999, 10_000)] {
        let ring = solve(
            &path(SIZE as usize, discount.clone(), |at| {
                [at, (at + 1) % SIZE]
                    .map(|to| vec![(to, Rational::ONE)])
                    .into()
            }),
            None,
        );
        let expected = |at: u32| {
            discount.to_f64().powi((SIZE - 1 - at) as i32) / (Rational::ONE - &discount).to_f64()
        };
        assert!(
            distance(
                &ring.values.to_floats(),
                &(0..SIZE).map(expected).collect::<Vec<_>>()
            ) < 1e-6
        );
        // Two halves that each mix fast, and seldom meet.
        let jumps = |at: u32| {
            let within = |step: u32| {
                (
                    at / 500 * 500 + (at * step + step * step) % 500,
                    ratio(333, 1000),
                )
            };
            vec![vec![
                within(7),
                within(11),
                within(13),
                ((at + 500) % 1000, ratio(1, 1000)),
            ]]
        };
        let halves = solve(&path(1000, discount.clone(), jumps), None);
        let mixing = solve(
            &random_game(
                Shape {
                    stages: 600,
                    players: 1,
                    ..PLAIN
                },
                &discount,
                &mut random(1),
            ),
            None,
        );
        for found in [ring, halves, mixing] {
            assert!(
                !found.is_exact()
                    && found.converged
                    && found.error.unwrap() < 1e-6
                    && found.iterations < 30,
                "{:?}",
                found.error
            );
        }
    }
}

#[test]
fn huge_payoffs_and_a_discount_a_hair_below_one_stay_exact() {
    let huge = Rational::from(10).pow(400);
    let discount = Rational::ONE - Rational::from(10).pow(-30);
    let mut builder = StagesBuilder::new(vec![discount]).unwrap();
    builder.stage(true, &[3]).unwrap();
    builder
        .cell(&[&huge * Rational::from(10).pow(29)], [])
        .unwrap();
    builder
        .cell(std::slice::from_ref(&huge), [(0, Rational::ONE)])
        .unwrap();
    builder
        .cell(&[&huge + Rational::ONE], [(0, Rational::ONE)])
        .unwrap();
    let found = solve(&builder.finish().unwrap(), None);
    assert_eq!(
        found.values,
        Numbers::Exact(vec![(huge + Rational::ONE) * Rational::from(10).pow(30)])
    );
}

#[test]
fn a_best_response_agrees_with_plain_sweeps() {
    for seed in 0..30 {
        let game = random_game(
            Shape {
                players: 3,
                stages: 4,
                is_uneven: true,
                ..PLAIN
            },
            &ratio(4, 5),
            &mut random(seed),
        );
        let sizes = (0..game.count()).flat_map(|stage| game.sizes(stage));
        let even = Numbers::Exact(
            sizes
                .flat_map(|size| vec![ratio(1, size as i64); size])
                .collect(),
        );
        for profile in [Numbers::Approximate(even.to_floats()), even] {
            let reply = best_response(&game, 1, &profile, &Control::default()).unwrap();
            assert!(
                distance(
                    &reply.values.to_floats(),
                    &swept(&game, &profile.to_floats(), 1, true)
                ) < 1e-9
            );
            assert_eq!(reply.is_exact(), profile.is_exact());
        }
    }
}

/// In the last iterations on so many states, only those with a close second choice are looked at again.
#[test]
fn a_large_process_agrees_with_plain_sweeps() {
    let shape = Shape {
        stages: 6000,
        players: 1,
        actions: 3,
        spread: 1000,
        ..PLAIN
    };
    let game = random_game(shape, &ratio(3, 4), &mut random(1));
    let found = solve(&game, None);
    assert!(
        distance(
            &found.values.to_floats(),
            &swept(&game, &found.profile.to_floats(), 0, true)
        ) < 1e-8
    );
    assert!(found.error.unwrap() < 1e-8);
}
