use std::collections::BTreeSet;
use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use selten_game::repeated::{Automaton, Horizon, ProductAutomaton, Reach, Repeated};
use selten_game::{Label, Table};
use selten_math::plane::{contains, hull};
use selten_math::{Control, Rational};
use selten_solve::bimatrix::all_equilibria;
use selten_solve::repeated::{Folk, Schedule, Wanted, cycle, discount_ranges, perfect_payoffs};
use selten_solve::tree::{Keep, perfect};
use selten_verify::repeated::{nash_deviation, subgame_deviation};
use selten_verify::tree::{Concept, deviation};

fn go() -> Control {
    Control::default()
}

pub fn stage(rng: &mut Random, sizes: &[usize], range: i64) -> Arc<Table> {
    let cells: usize = sizes.iter().product();
    let payoffs = sizes
        .iter()
        .map(|_| {
            (0..cells)
                .map(|_| rng.random_range(0..range).into())
                .collect()
        })
        .collect();
    Arc::new(
        Table::new(
            Label::numbered(sizes.len()),
            sizes.iter().map(|&size| Label::numbered(size)).collect(),
            payoffs,
        )
        .unwrap(),
    )
}

fn dilemma([reward, sucker, temptation, punishment]: [i64; 4], shift: i64) -> Table {
    let matrix = |rows: [[i64; 2]; 2]| {
        rows.map(|row| row.map(|payoff| Rational::from(payoff + shift)).into())
            .into()
    };
    Table::bimatrix(
        matrix([[reward, sucker], [temptation, punishment]]),
        matrix([[reward, temptation], [sucker, punishment]]),
    )
    .unwrap()
}

fn automata(rng: &mut Random, stage: &Table, mixed: bool) -> Vec<Automaton> {
    let one = |size: usize| {
        let count = rng.random_range(1..4);
        let mut mix = || {
            let mut mix = vec![Rational::ZERO; size];
            let share = Rational::new(i32::from(mixed), 3);
            mix[rng.random_range(0..size)] += Rational::ONE - &share;
            mix[rng.random_range(0..size)] += share;
            mix
        };
        let mixes = (0..count).map(|_| mix()).collect();
        let next = (0..count)
            .map(|_| {
                (0..stage.cells())
                    .map(|_| rng.random_range(0..count))
                    .collect()
            })
            .collect();
        Automaton {
            states: Label::numbered(count as usize).into(),
            mixes,
            next,
        }
    };
    stage.sizes().into_iter().map(one).collect()
}

fn gains(game: &Repeated, automata: &[Automaton]) -> [Rational; 2] {
    let machine = ProductAutomaton::new(
        &game.stage,
        automata,
        game.horizon.rounds(),
        Reach::All,
        &go(),
    )
    .unwrap();
    let exact = &selten_verify::Tolerance::EXACT;
    let found = [
        nash_deviation(game, automata, exact, &go()),
        subgame_deviation(&machine, &game.horizon, exact, &go()),
    ];
    found.map(|found| found.unwrap().map_or(Rational::ZERO, |found| found.gain))
}

#[test]
fn a_finite_repetition_agrees_with_its_tree() {
    for seed in 0..60 {
        let rng = &mut Random::seed_from_u64(seed);
        let (sizes, rounds) = [
            (&[2, 2][..], 3),
            (&[3, 2], 2),
            (&[2, 1, 2], 2),
            (&[3], 3),
            (&[3, 3], 2),
        ][seed as usize % 5];
        let horizon =
            Horizon::new(Some(rounds), (seed % 2 == 0).then(|| Rational::new(2, 3))).unwrap();
        let game = Repeated {
            stage: stage(rng, sizes, 4),
            horizon,
        };
        let tree = game.to_tree(&go()).unwrap();
        let automata = automata(rng, &game.stage, seed % 3 == 0);
        let profile = game.behaviour(&tree, &automata);
        assert_eq!(Some(tree.node_count()), game.node_count());
        assert_eq!(
            game.expected(&automata, &go()).unwrap(),
            tree.expected_payoffs(&profile, 0)
        );
        let gain = |concept| {
            deviation(&tree, &profile, concept, &go())
                .unwrap()
                .map_or(Rational::ZERO, |found| found.gain)
        };
        let [nash, perfect] = gains(&game, &automata);
        assert_eq!(
            (nash, perfect.is_zero()),
            (gain(Concept::Nash), gain(Concept::SubgamePerfect).is_zero()),
            "seed {seed}"
        );

        let schedule = Schedule::new(&game, Vec::new(), Wanted::EachPath, &go()).unwrap();
        let unfolded = perfect::pure(&tree, Keep::Outcomes, &go())
            .unwrap()
            .profiles;
        let mut wanted: Vec<_> = unfolded
            .iter()
            .map(|profile| tree.expected_payoffs(profile, 0))
            .collect();
        wanted.sort();
        assert_eq!(
            schedule
                .checked(&game, &go())
                .unwrap()
                .corners
                .iter()
                .map(|start| start.payoffs.clone())
                .collect::<Vec<_>>(),
            wanted,
            "seed {seed}"
        );
    }
}

#[test]
fn infinite_horizons_are_limits_of_other_ones() {
    for seed in 0..60 {
        let rng = &mut Random::seed_from_u64(seed);
        let stage = stage(rng, &[2, 3], 9);
        let automata = automata(rng, &stage, seed % 2 == 0);
        let measures = |rounds: Option<usize>, discount: Option<Rational>| {
            let game = Repeated {
                stage: stage.clone(),
                horizon: Horizon::new(rounds, discount).unwrap(),
            };
            [
                game.expected(&automata, &go()).unwrap()[1].to_f64(),
                gains(&game, &automata)[0].to_f64(),
            ]
        };
        let tenth = Rational::new(1, 10);
        let patient = Rational::new(999_999_999, 1_000_000_000);
        let short = measures(Some(9), Some(tenth.clone()));
        let long = measures(None, Some(tenth));
        let average = measures(None, None);
        let sum = measures(None, Some(patient));
        assert!(
            (0..2)
                .all(|k| (short[k] - long[k]).abs() < 1e-7
                    && (average[k] - sum[k] / 1e9).abs() < 1e-5),
            "seed {seed}"
        );
    }
}

#[test]
fn the_ranges_of_patience_hold_exactly_the_discounts_that_pass_the_check() {
    let mut partial = 0;
    for seed in 0..150 {
        let rng = &mut Random::seed_from_u64(seed);
        let stage = stage(rng, &[2, 2], 4);
        let automata = automata(rng, &stage, seed % 8 == 0);
        let found = discount_ranges(&stage, &automata, &go()).unwrap();
        let mut verdicts = BTreeSet::new();
        for discount in (0..12).map(|k| Rational::new(k, 12)) {
            let holds = gains(
                &Repeated {
                    stage: stage.clone(),
                    horizon: Horizon::Discounted(discount.clone()),
                },
                &automata,
            )
            .map(|gain| gain.is_zero());
            let listed = [&found.nash, &found.perfect].map(|spans| {
                spans
                    .iter()
                    .any(|span| span.contains(&discount.clone().into()))
            });
            assert_eq!(listed, holds, "seed {seed} at {discount}");
            verdicts.insert(holds);
        }
        partial += usize::from(verdicts.len() > 1);
    }
    assert!(partial > 5, "{partial}");
}

#[test]
fn the_dilemmas_perfect_payoffs_only_shift() {
    for shift in [0, 1_000_000_000] {
        let found =
            |discount| perfect_payoffs(&dilemma([9, 1, 10, 3], shift), &discount, &go()).unwrap();
        let corner = |pair: [i64; 2]| {
            pair.map(|quarters| Rational::new(quarters, 4) + Rational::from(shift))
        };
        let patient = found(Rational::new(9, 10));
        assert_eq!(
            (patient.corners, patient.error),
            (
                [[12, 12], [39, 12], [36, 36], [12, 39]].map(corner).into(),
                None
            )
        );
        assert_eq!(found(Rational::ZERO).corners, [corner([12, 12])]);
    }
}

/// One step of the operator of Abreu, Pearce and Stacchetti, which keeps every corner of every cell's continuations.
/// `stationary` are the payoffs of the stage game's equilibria.
fn generated(
    stage: &Table,
    stationary: &[[f64; 2]],
    discount: f64,
    region: &[[f64; 2]],
) -> Vec<[f64; 2]> {
    let mut points = stationary.to_vec();
    for cell in 0..stage.cells() {
        let paid = [0, 1].map(|player| stage.payoffs(player)[cell].to_f64());
        let later = [0, 1].into_iter().fold(region.to_vec(), |later, player| {
            let start = cell - stage.action_at(cell, player) * stage.stride(player);
            let best = (0..stage.sizes()[player])
                .map(|k| &stage.payoffs(player)[start + k * stage.stride(player)])
                .max()
                .unwrap();
            let worst = region
                .iter()
                .map(|corner| corner[player])
                .fold(f64::MAX, f64::min);
            selten_math::plane::clip(
                &later,
                player,
                &(worst + (best.to_f64() - paid[player]) * (1.0 - discount) / discount - 1e-12),
            )
        });
        points.extend(
            later
                .iter()
                .map(|later| [0, 1].map(|p| (1.0 - discount) * paid[p] + discount * later[p])),
        );
    }
    // Rounding keeps the number of corners from growing without bound.
    hull(
        points
            .into_iter()
            .map(|point| point.map(|x| (x * 2e13).round() / 2e13))
            .collect(),
    )
}

#[test]
fn perfect_payoffs_are_the_limit_of_plain_self_generation() {
    let mut approximate = 0;
    for seed in 0..40 {
        let stage = stage(
            &mut Random::seed_from_u64(seed),
            &[3, 2 + seed as usize % 2],
            10,
        );
        let discount = Rational::new(3 + seed % 4, 10);
        let found = perfect_payoffs(&stage, &discount, &go()).unwrap();
        let ours: Vec<[f64; 2]> = found
            .corners
            .iter()
            .map(|corner| corner.each_ref().map(Rational::to_f64))
            .collect();
        let whole = hull(
            (0..stage.cells())
                .map(|cell| [0, 1].map(|player| stage.payoffs(player)[cell].to_f64()))
                .collect(),
        );
        let equilibria = all_equilibria(&stage, &go()).unwrap().corners;
        let stationary: Vec<_> = equilibria
            .iter()
            .map(|own| [0, 1].map(|p| own.payoffs[p].to_f64()))
            .collect();
        let theirs = (0..60).fold(whole, |region, _| {
            generated(&stage, &stationary, discount.to_f64(), &region)
        });
        let within = |inner: &[[f64; 2]], outer: &[[f64; 2]]| {
            inner.iter().all(|corner| contains(outer, corner, &1e-6))
        };
        assert!(
            within(&ours, &theirs) && within(&theirs, &ours),
            "seed {seed}: {ours:?} {theirs:?}"
        );
        approximate += usize::from(found.error.is_some());
    }
    assert!(approximate > 3 && approximate < 37);
}

#[test]
fn enforceable_corners_have_cycles_for_any_number_of_players() {
    for seed in 0..24 {
        let stage = stage(
            &mut Random::seed_from_u64(seed),
            &[2, 3, 2][..1 + seed as usize % 3],
            2 + seed as i64,
        );
        let folk = Folk::new(&stage, &go()).unwrap();
        assert!(!folk.enforceable.is_empty());
        assert!(
            folk.feasible
                .iter()
                .all(|corner| (0..stage.cells()).any(|cell| stage.payoffs_at(cell) == *corner))
        );
        for corner in &folk.enforceable {
            assert!(
                corner
                    .iter()
                    .zip(&folk.minmax)
                    .all(|(payoff, level)| payoff.to_f64() >= level.value.to_f64())
            );
            if let Some(exact) = corner
                .iter()
                .map(|payoff| payoff.as_rational().cloned())
                .collect::<Option<Vec<_>>>()
            {
                assert!(cycle(&stage, &exact, &go()).unwrap().is_some());
            }
        }
    }
    let target = |a: i32, b: i32| {
        cycle(
            &dilemma([3, 0, 5, 1], 0),
            &[Rational::new(a, 2), Rational::new(b, 2)],
            &go(),
        )
        .unwrap()
    };
    assert_eq!(
        (target(5, 5), target(8, 8)),
        (Some(vec![(1, 1.into()), (2, 1.into())]), None)
    );
}
