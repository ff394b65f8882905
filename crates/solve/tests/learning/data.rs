use rand::RngExt;
use selten_math::{Control, Rational};
use selten_solve::learning::{Advice, Data, Learning, Method, Score, Start, Tuning, Turn, Voting};

use crate::learning::{assert_near, random, rows};

/// The score, and the last round's mix.
fn learn(gains: &[Vec<Rational>], method: Method, tuning: Tuning, seed: u64) -> (Score, Vec<f64>) {
    let start = Start {
        is_uniform: true,
        seed,
        ..Start::default()
    };
    let mut last = Vec::new();
    let mut observer = |turns: &[Turn]| {
        last = turns[0].mix.to_vec();
        Ok(())
    };
    let data = Data::new(gains.to_vec()).unwrap();
    let settings = Learning {
        method,
        tuning,
        start,
        is_sampled: false,
    };
    let score = data.learn(&settings, Some(&mut observer), &Control::default());
    (score.unwrap(), last)
}

#[test]
fn hedge_halves_the_weights_at_a_rate_of_ln_2() {
    let tuning = Tuning {
        rate: Some(2f64.ln()),
        ..Tuning::default()
    };
    let (score, _) = learn(
        &rows(&[[0, -1], [-1, 0], [0, -1]]),
        Method::Hedge,
        tuning,
        0,
    );
    assert_near(
        &[
            score.total.to_f64(),
            score.performance.regrets.external.to_f64(),
        ],
        &[-5.0 / 3.0, 2.0 / 9.0],
        1e-12,
    );
    assert_eq!(score.best, (0, Rational::from(-1)));
}

#[test]
fn bounds_hold_against_an_adversary_who_punishes_the_favourite() {
    const ROUNDS: usize = 60;
    for (method, doubling) in [
        (Method::Hedge, false),
        (Method::Hedge, true),
        (Method::Optimistic, false),
        (Method::RegretMatching, false),
        (Method::Swap, false),
        (Method::Swap, true),
    ] {
        for actions in 2..=4 {
            // A mix depends only on earlier rounds, so the adversary can find it with any row in this round's place.
            let favourite_loses = |mix: &[f64]| {
                let favourite = (0..actions)
                    .max_by(|&a, &b| mix[a].total_cmp(&mix[b]))
                    .unwrap();
                (0..actions)
                    .map(|action| Rational::from(-i32::from(action == favourite)))
                    .collect::<Vec<_>>()
            };
            let rate = (method == Method::Hedge && !doubling).then_some(0.4);
            let tuning = Tuning {
                rate,
                gamma: None,
                doubling,
            };
            let mut gains = Vec::new();
            for round in 0..ROUNDS {
                gains.push(favourite_loses(&vec![0.0; actions]));
                gains[round] = favourite_loses(&learn(&gains, method, tuning, 0).1);
            }
            let performance = learn(&gains, method, tuning, 0).0.performance;
            let regret = if method == Method::Swap {
                performance.regrets.swap
            } else {
                performance.regrets.external
            };
            assert!(
                0.0 < regret.to_f64()
                    && regret.to_f64() <= performance.bound
                    && performance.bound < 1.0,
                "{method:?}"
            );
        }
    }
}

#[test]
fn exp3_meets_its_bound_on_average() {
    let random = &mut random(2);
    let mut row = || {
        [0.7, 0.3, 0.4]
            .map(|odds| Rational::from(i32::from(random.random_bool(odds))))
            .to_vec()
    };
    let gains: Vec<_> = (0..2000).map(|_| row()).collect();
    let scores: Vec<_> = (0..10)
        .map(|seed| {
            learn(&gains, Method::Exp3, Tuning::default(), seed)
                .0
                .performance
        })
        .collect();
    let mean = scores
        .iter()
        .map(|performance| performance.regrets.external.to_f64())
        .sum::<f64>()
        / 10.0;
    assert!(mean <= scores[0].bound && scores[0].bound < 0.1);
}

#[test]
fn a_rotation_has_swap_regret_and_no_external_regret() {
    let data = Data::new(rows(&[[0, 1, -1], [-1, 0, 1], [1, -1, 0]])).unwrap();
    let played: Vec<_> = (0..3).map(|action| vec![(action, Rational::ONE)]).collect();
    let regrets = data
        .score(&played, &Control::default())
        .unwrap()
        .performance
        .regrets;
    let found = [regrets.external, regrets.internal, regrets.swap]
        .map(|regret| regret.as_rational().cloned().unwrap());
    assert_eq!(found, [Rational::ZERO, Rational::new(1, 3), Rational::ONE]);
    assert!(data.score(&played[1..], &Control::default()).is_err());
    assert!(
        Data::new(vec![vec![Rational::ONE; 2], vec![Rational::ONE]])
            .unwrap_err()
            .to_string()
            .contains("row 2")
    );
}

#[test]
fn votes_meet_their_mistake_bounds_when_the_outcome_defies_them() {
    for seed in 0..60 {
        let random = &mut random(seed);
        let voting = [
            Voting::Halving,
            Voting::IteratedHalving,
            Voting::WeightedMajority,
        ][seed as usize % 3];
        let experts = random.random_range(1..20);
        let kinds = random.random_range(2..4);
        let mut forecasts: Vec<Vec<usize>> = Vec::new();
        let mut outcomes = Vec::new();
        let vote = |forecasts: &Vec<_>, outcomes: &Vec<_>| {
            Advice::new(forecasts.clone(), outcomes.clone())
                .unwrap()
                .vote(voting, &Control::default())
        };
        for round in 0..25 {
            forecasts.push(
                (0..experts)
                    .map(|_| random.random_range(0..kinds))
                    .collect(),
            );
            outcomes.push(forecasts[round][experts - 1]);
            if voting != Voting::Halving {
                outcomes[round] =
                    (vote(&forecasts, &outcomes).unwrap().rounds[round].prediction + 1) % kinds;
            }
        }
        let votes = vote(&forecasts, &outcomes).unwrap();
        assert!(
            votes
                .rounds
                .iter()
                .all(|vote| vote.mistakes as f64 <= vote.bound + 1e-9),
            "seed {seed}"
        );
        assert!(voting == Voting::Halving || votes.rounds[24].mistakes == 25);
    }
}

#[test]
fn an_expert_with_two_thousand_mistakes_still_breaks_a_tie() {
    let mut forecasts = vec![vec![0, 0, 1]; 2000];
    let outcomes = vec![0; 2001];
    forecasts.push(vec![0, 1, 1]);
    let advice = Advice::new(forecasts, outcomes).unwrap();
    assert_eq!(
        advice
            .vote(Voting::WeightedMajority, &Control::default())
            .unwrap()
            .rounds[2000]
            .prediction,
        1
    );
    let fallible = Advice::new(vec![vec![0, 1], vec![0, 1]], vec![0, 1]).unwrap();
    assert!(
        fallible
            .vote(Voting::Halving, &Control::default())
            .unwrap_err()
            .to_string()
            .contains("round 2")
    );
}
