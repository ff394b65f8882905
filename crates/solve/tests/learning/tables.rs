use rand::RngExt;
use selten_game::Table;
use selten_math::{Control, Error, Rational, Result};
use selten_solve::learning::{
    Ending, Gap, Guarantee, Length, Method, Role, Run, SelfPlay, Start, Tuning, Turn, self_play,
};

use crate::learning::{assert_near, certain, floats, gains, random, random_table, regrets, rows};

const METHODS: [Method; 5] = [
    Method::Hedge,
    Method::Optimistic,
    Method::RegretMatching,
    Method::Swap,
    Method::Exp3,
];

fn both(method: Method, rounds: u64) -> SelfPlay {
    SelfPlay {
        roles: vec![Role::Learner(method); 2],
        length: Length::rounds(rounds),
        ..SelfPlay::default()
    }
}

fn run(table: &Table, settings: &SelfPlay) -> Result<Run> {
    Ok(self_play(table, settings, None, &Control::default())?.run)
}

fn pennies() -> Table {
    Table::matrix(rows(&[[3, -1], [-2, 1]])).unwrap()
}

fn random_settings(table: &Table, seed: u64, random: &mut impl RngExt) -> SelfPlay {
    let mut roles = Vec::new();
    for size in table.sizes() {
        roles.push(match random.random_range(0..7) {
            5 => Role::BestResponder,
            6 => Role::Fixed(vec![1.0 / size as f64; size]),
            method => Role::Learner(METHODS[method]),
        });
    }
    let is_tuned = roles
        .iter()
        .any(|role| matches!(role, Role::Learner(method) if method.needs_horizon()));
    let rate =
        (is_tuned && seed % 4 == 1).then(|| [0.0, 0.05, 3.0, 1e300][random.random_range(0..4)]);
    SelfPlay {
        roles,
        length: Length::rounds(random.random_range(1..200)),
        tuning: Tuning {
            rate,
            gamma: None,
            doubling: is_tuned && seed.is_multiple_of(4),
        },
        start: Start {
            seed,
            ..Start::default()
        },
        is_sampled: seed.is_multiple_of(5),
    }
}

/// By round, by player: the mix that was played.
type History = Vec<Vec<Vec<f64>>>;

fn run_with_history(table: &Table, settings: &SelfPlay) -> (Run, History) {
    let mut history = History::new();
    let mut observer = |turns: &[Turn]| {
        let played = turns.iter().map(|turn| match turn.action {
            Some(action) => certain(action, turn.mix.len()),
            None => turn.mix.to_vec(),
        });
        history.push(played.collect());
        Ok(())
    };
    let played = self_play(table, settings, Some(&mut observer), &Control::default());
    (played.unwrap().run, history)
}

/// How often each cell was played.
fn joint_frequencies(table: &Table, history: &History) -> Vec<f64> {
    let mut frequencies = Vec::new();
    for cell in 0..table.cells() {
        let mut total = 0.0;
        for mixes in history {
            let played = mixes.iter().zip(table.actions_at(cell));
            total += played.map(|(mix, action)| mix[action]).product::<f64>();
        }
        frequencies.push(total / history.len() as f64);
    }
    frequencies
}

/// The most that a player gains by deviating from these mixes.
fn nash_gap(table: &Table, mixes: &[Vec<f64>]) -> f64 {
    let mut gap = 0.0f64;
    for (player, mix) in mixes.iter().enumerate() {
        let gains = gains(table, player, mixes);
        let earned: f64 = gains.iter().zip(mix).map(|(gain, odds)| gain * odds).sum();
        for gain in gains {
            gap = gap.max(gain - earned);
        }
    }
    gap
}

#[test]
fn every_figure_agrees_with_the_rounds_and_every_bound_holds() {
    for seed in 0..150 {
        let random = &mut random(seed);
        let table = random_table(random);
        let sizes = table.sizes();
        let settings = random_settings(&table, seed, random);
        let (run, history) = run_with_history(&table, &settings);
        assert_eq!(
            (run.rounds, run.ending),
            (history.len() as u64, Ending::Finished)
        );
        assert_near(
            &floats(&run.joint),
            &joint_frequencies(&table, &history),
            1e-12,
        );
        let average: Vec<_> = run.average.iter().map(|mix| floats(mix)).collect();
        assert_near(
            &[run.nash_gap.to_f64()],
            &[nash_gap(&table, &average)],
            1e-9,
        );

        for (player, performance) in run.performances.iter().enumerate() {
            let rounds: Vec<_> = history
                .iter()
                .map(|all| (all[player].clone(), gains(&table, player, all)))
                .collect();
            let found = &performance.regrets;
            let found = floats(&[
                found.external.clone(),
                found.internal.clone(),
                found.swap.clone(),
            ]);
            assert_near(&found, &regrets(&rounds), 1e-9);
            assert!(
                found[0] <= found[2] + 1e-12 && found[2] <= sizes[player] as f64 * found[1] + 1e-12
            );
            let bounded = if settings.roles[player] == Role::Learner(Method::Swap) {
                found[2]
            } else {
                found[0]
            };
            assert!(
                performance.guarantee == Guarantee::OnAverage
                    || bounded <= performance.bound + 1e-9,
                "seed {seed}"
            );
            assert_near(
                &[run.trace.last().unwrap().regrets[player]],
                &[bounded],
                1e-9,
            );
        }
    }
}

#[test]
fn zero_sum_averages_approach_the_value() {
    for method in METHODS {
        let run = run(&pennies(), &both(method, 10_000)).unwrap();
        let regrets: f64 = run
            .performances
            .iter()
            .map(|performance| performance.regrets.external.to_f64())
            .sum();
        assert!(run.nash_gap.to_f64() <= regrets + 1e-12, "{method:?}");
        assert!(
            run.performances
                .iter()
                .all(|performance| performance.regrets.external.to_f64() <= performance.bound)
        );
        assert_near(
            &[
                run.performances[0].payoff.to_f64(),
                run.average[0][0].to_f64(),
            ],
            &[1.0 / 7.0, 3.0 / 7.0],
            0.06,
        );
    }
}

#[test]
fn only_swap_regret_gives_a_correlated_equilibrium_in_shapleys_game() {
    let row = [[0, 1, 0], [0, 0, 1], [1, 0, 0]];
    let col = [[0, 0, 1], [1, 0, 0], [0, 1, 0]];
    let table = Table::bimatrix(rows(&row), rows(&col)).unwrap();
    let [hedge, swap] =
        [Method::Hedge, Method::Swap].map(|method| run(&table, &both(method, 20_000)).unwrap());
    assert!(hedge.gap(Gap::Coarse).to_f64() < 0.01 && hedge.gap(Gap::Correlated).to_f64() > 0.1);
    assert!(swap.gap(Gap::Correlated).to_f64() < 0.01);
}

#[test]
fn the_scale_of_the_payoffs_changes_only_the_units() {
    let plain = run(&pennies(), &both(Method::Hedge, 500)).unwrap();
    let ten = Rational::from(10);
    for (factor, shift) in [
        (ten.pow(300), Rational::ZERO),
        (Rational::ONE, ten.pow(40)),
        (ten.pow(-400), ten.clone()),
    ] {
        let changed = rows(&[[3, -1], [-2, 1]])
            .into_iter()
            .map(|row| row.iter().map(|x| x * &factor + &shift).collect());
        let run = run(
            &Table::matrix(changed.collect()).unwrap(),
            &both(Method::Hedge, 500),
        )
        .unwrap();
        assert_near(&floats(&run.joint), &floats(&plain.joint), 1e-9);
        let expected = plain.performances[0].regrets.external.to_f64() * factor.to_f64();
        assert_near(
            &[run.performances[0].regrets.external.to_f64()],
            &[expected],
            expected * 1e-9,
        );
    }
    for method in METHODS {
        let run = run(
            &Table::matrix(rows(&[[5, 5], [5, 5]])).unwrap(),
            &both(method, 50),
        )
        .unwrap();
        let performance = &run.performances[0];
        assert_eq!(
            [
                performance.payoff.to_f64(),
                performance.bound,
                run.gap(Gap::Correlated).to_f64()
            ],
            [5.0, 0.0, 0.0]
        );
    }
}

#[test]
fn until_ends_the_run_at_the_gap() {
    let settings = SelfPlay {
        length: Length {
            rounds: None,
            until: Some(0.02),
        },
        ..both(Method::Hedge, 1)
    };
    let run = run(&pennies(), &settings).unwrap();
    assert!(run.ending == Ending::Converged && run.nash_gap.to_f64() <= 0.02 && run.rounds > 10);
}

#[test]
fn a_stopped_run_keeps_what_it_had() {
    let control = Control::default();
    control.cancel();
    let late = Control::default().with_timeout(std::time::Duration::from_millis(300));
    let run = self_play(&pennies(), &both(Method::Hedge, 1 << 39), None, &late)
        .unwrap()
        .run;
    assert!(run.ending == Ending::Stopped && run.rounds < 1 << 39);
    assert_near(&[floats(&run.joint).iter().sum()], &[1.0], 1e-9);
    assert_eq!(
        self_play(&pennies(), &both(Method::Hedge, 5), None, &control).unwrap_err(),
        Error::Stopped
    );
}

#[test]
fn a_run_is_the_same_on_any_number_of_threads() {
    let random = &mut random(3);
    let matrix = (0..256)
        .map(|_| {
            (0..256)
                .map(|_| random.random_range(0..1000).into())
                .collect()
        })
        .collect();
    let table = Table::matrix(matrix).unwrap();
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        floats(
            &pool
                .install(|| run(&table, &both(Method::Hedge, 12)))
                .unwrap()
                .joint,
        )
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn settings_that_make_no_sense_are_refused() {
    let tuned = |method, tuning| SelfPlay {
        tuning,
        ..both(method, 10)
    };
    let pure = Start {
        mixes: vec![Some(vec![1.0, 0.0])],
        ..Start::default()
    };
    for (settings, words) in [
        (both(Method::Hedge, 0), "at least one round"),
        (
            tuned(
                Method::Hedge,
                Tuning {
                    rate: Some(-1.0),
                    ..Tuning::default()
                },
            ),
            "negative",
        ),
        (
            tuned(
                Method::Exp3,
                Tuning {
                    gamma: Some(2.0),
                    ..Tuning::default()
                },
            ),
            "probability",
        ),
        (
            tuned(
                Method::Hedge,
                Tuning {
                    gamma: Some(0.5),
                    ..Tuning::default()
                },
            ),
            "exp3",
        ),
        (
            tuned(
                Method::RegretMatching,
                Tuning {
                    doubling: true,
                    ..Tuning::default()
                },
            ),
            "doubling",
        ),
        (
            SelfPlay {
                start: pure,
                ..both(Method::Hedge, 10)
            },
            "probability 0",
        ),
    ] {
        let message = run(&pennies(), &settings).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

/// Each size has its own way to the fixed point, and the high rate makes the chain nearly fall apart.
#[test]
fn swap_plays_a_fixed_point_of_its_advice() {
    for (size, rate) in [
        (2, 1.0),
        (3, 1.0),
        (3, 60.0),
        (5, 1.0),
        (40, 1.0),
        (40, 400.0),
    ] {
        let random = &mut random(size as u64);
        let entries = (0..size).map(|_| {
            (0..size)
                .map(|_| Rational::from(random.random_range(0..100)))
                .collect()
        });
        let table = Table::matrix(entries.collect()).unwrap();
        let tuning = Tuning {
            rate: Some(rate),
            ..Tuning::default()
        };
        let start = Start {
            is_uniform: true,
            ..Start::default()
        };
        let mut totals = vec![vec![0.0f64; size]; size];
        let mut history = Vec::new();
        let mut observer = |turns: &[Turn]| {
            let Turn {
                mix, gains: scaled, ..
            } = &turns[0];
            let mut advised = vec![0.0; size];
            for (totals, share) in totals.iter_mut().zip(*mix) {
                let best = totals.iter().copied().fold(0.0, f64::max);
                let weights: Vec<f64> = totals
                    .iter()
                    .map(|total| (rate * (total - best)).exp())
                    .collect();
                advised
                    .iter_mut()
                    .zip(&weights)
                    .for_each(|(sum, own)| *sum += share * own / weights.iter().sum::<f64>());
                totals
                    .iter_mut()
                    .zip(*scaled)
                    .for_each(|(total, gain)| *total += share * gain);
            }
            assert_near(&advised, mix, 1e-10);
            history.push((
                mix.to_vec(),
                gains(&table, 0, &[mix.to_vec(), turns[1].mix.to_vec()]),
            ));
            Ok(())
        };
        let settings = SelfPlay {
            tuning,
            start,
            ..both(Method::Swap, 20)
        };
        let run = self_play(&table, &settings, Some(&mut observer), &Control::default())
            .unwrap()
            .run;
        assert_near(
            &[run.performances[0].regrets.swap.to_f64()],
            &[regrets(&history)[2]],
            1e-9,
        );
    }
}
