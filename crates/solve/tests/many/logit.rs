//! The logit branch, and all that is built on it. `SELTEN_LOGIT=1000` tries that many games of each kind.

use selten_game::counts::Counts;
use selten_game::states::{Stages, StagesBuilder};
use selten_game::tree::{Tree, TreeBuilder};
use selten_game::{Label, Table};
use selten_math::{Control, Rational};
use selten_solve::beliefs;
use selten_solve::multiplayer::counts::one_symmetric;
use selten_solve::multiplayer::quantal::{End, Trace, trace};
use selten_solve::multiplayer::{Tensors, by_player, one_equilibrium, ranges};
use selten_solve::states::{Method, markov_equilibrium};
use selten_verify::logit::Checker;

use crate::many::awkward::{KINDS, symmetric};
use crate::many::games::{action_values, floats, near, regret, table, volunteers};

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("SELTEN_LOGIT").map_or(10, |count| count.parse().unwrap())
}

fn go() -> Control {
    Control::default()
}

fn kinds(names: &[&str]) -> impl Iterator<Item = (String, Table)> {
    let chosen = KINDS
        .into_iter()
        .filter(move |(name, _)| names.contains(name));
    chosen.flat_map(|(name, make)| seeds().map(move |seed| (format!("{name} {seed}"), make(seed))))
}

/// Without a λ, to the limit.
fn follow(game: &Table, lambda: Option<i64>) -> Trace {
    let (tensors, scale) = Tensors::scaled_together(game, &go()).unwrap();
    let goal = lambda.map_or(f64::INFINITY, |lambda| {
        (Rational::from(lambda) * &scale).to_f64()
    });
    trace(&tensors, &mut Checker::new(game, scale), goal, &go()).unwrap()
}

/// Exactly: whether some action gains over one that is played by more than 10⁻⁹ of what they differ by on average.
fn is_nash(game: &Table, profile: &[f64]) -> bool {
    let exact: Vec<Rational> = profile
        .iter()
        .map(|&own| Rational::from_f64(own).unwrap())
        .collect();
    let mixes = by_player(&game.sizes(), &exact);
    let cells: Vec<(usize, Rational)> = game.product_distribution(&mixes).collect();
    for (player, mix) in mixes.iter().enumerate() {
        for played in (0..mix.len()).filter(|&action| mix[action].is_positive()) {
            for other in 0..mix.len() {
                let mut excess = Rational::ZERO;
                for (cell, chance) in cells
                    .iter()
                    .filter(|own| game.action_at(own.0, player) == played)
                {
                    let moved = cell + other * game.stride(player) - played * game.stride(player);
                    let gain = &game.payoffs(player)[moved] - &game.payoffs(player)[*cell];
                    excess += (&gain * Rational::from(1_000_000_000) - gain.abs()) * chance;
                }
                if excess.is_positive() {
                    return false;
                }
            }
        }
    }
    true
}

#[test]
fn every_limit_is_a_nash_equilibrium() {
    for (name, make) in KINDS {
        let mut unsettled = 0;
        for seed in seeds() {
            let game = make(seed);
            let found = follow(&game, None);
            unsettled += u64::from(found.end != End::Limit);
            // Only payoffs that differ by more than the digits of a float can hide the limit.
            assert!(
                if found.end == End::Lost {
                    name == "steep"
                } else {
                    is_nash(&game, &found.answer.profile)
                },
                "{name} {seed}"
            );
        }
        assert!(
            100 * unsettled <= seeds().end,
            "{unsettled} of the {name} games did not settle"
        );
    }
}

#[test]
fn each_point_is_a_logit_response_to_itself() {
    for (name, game) in kinds(&["tied", "symmetric", "cyclic", "duplicated", "blotto"]) {
        // Many of these games fork at a whole λ.
        for lambda in [0, 2, 3, 4, 40] {
            let found = follow(&game, Some(lambda));
            assert_eq!(found.end, End::Goal, "{name} at {lambda}");
            let values = action_values(&game, &found.answer.profile);
            let weights: Vec<f64> = values
                .iter()
                .map(|own| (lambda as f64 * own).exp())
                .collect();
            for block in ranges(&game.sizes()) {
                let total: f64 = weights[block.clone()].iter().sum();
                let response: Vec<f64> = weights[block.clone()]
                    .iter()
                    .map(|own| own / total)
                    .collect();
                assert!(
                    near(&found.answer.profile[block], &response, 1e-8),
                    "{name} at {lambda}"
                );
            }
        }
    }
}

#[test]
fn the_checker_refuses_what_is_slightly_wrong() {
    let steep = table(&[2, 2], |player, at| {
        Rational::from([[10i64.pow(15), 0], [0, 1]][at[0]][at[1]] * [1, -1][player])
    });
    let checker = Checker::new(&steep, Rational::ONE);
    let share = 1.0 / (1e15 + 1.0);
    for (profile, holds) in [
        ([share, 1.0 - share, share, 1.0 - share], true),
        ([0.5, 0.5, 0.0, 1.0], false),
        ([1.01 * share, 1.0 - share, share, 1.0 - share], false),
    ] {
        let checked = checker.nash_equilibrium(profile.into(), &go()).unwrap();
        assert_eq!(checked.is_some(), holds, "{profile:?}");
    }

    let alone = table(&[2], |_, at| at[0].into());
    let mut checker = Checker::new(&alone, Rational::ONE);
    let worse = 1.0 / (1.0 + 1f64.exp());
    for (profile, lambda, holds) in [
        ([worse, 1.0 - worse], 1.0, true),
        ([worse, 1.0 - worse], 1.0001, false),
        ([2.0 * worse, 2.0 - 2.0 * worse], 1.0, false),
        ([worse, 1.0 - worse], 0.0, false),
    ] {
        let checked = checker.logit_point(profile.into(), lambda, &go()).unwrap();
        assert_eq!(checked.is_some(), holds, "{profile:?} at {lambda}");
    }
}

#[test]
fn an_answer_must_have_the_right_odds_between_actions_that_are_alike() {
    // Against the first action, the others win or lose a fortune. The third always pays 1/100,000 more than the second.
    let game = table(&[3, 2], |player, at| match (player, at[0]) {
        (1, _) | (0, 0) => Rational::ZERO,
        (_, action) => {
            Rational::from([1, -1][at[1]] * 1_000_000) + Rational::new(action - 1, 100_000)
        }
    });
    let e = 1f64.exp();
    for (weights, holds) in [([1.0, 1.0, e], true), ([1.0, 1.0, 1.0], false)] {
        let mut checker = Checker::new(&game, Rational::ONE);
        let total: f64 = weights.iter().sum();
        let profile = [&weights.map(|own| own / total)[..], &[0.5, 0.5]].concat();
        let point = checker.logit_point(profile, 1e5, &go()).unwrap().unwrap();
        let answer = checker.logit_equilibrium(&point, &go()).unwrap();
        assert_eq!(answer.is_some(), holds, "{weights:?}");
    }
}

/// Turocy (2005) proves this of 2×2 games.
#[test]
fn the_limit_is_risk_dominant() {
    let stag_hunt = table(&[2, 2], |player, at| {
        [[4, 0], [3, 3]][at[player]][at[1 - player]].into()
    });
    assert_eq!(
        follow(&stag_hunt, None).answer.profile,
        [0.0, 1.0, 0.0, 1.0]
    );
    let almost_even = table(&[2, 2], |_, at| {
        [[1_000_000_001, 0], [0, 1_000_000_000]][at[0]][at[1]].into()
    });
    assert_eq!(
        follow(&almost_even, None).answer.profile,
        [1.0, 0.0, 1.0, 0.0]
    );
}

#[test]
fn a_symmetric_branch_stays_symmetric_through_its_bifurcations() {
    let watch = 0.5f64.sqrt();
    assert!(near(
        &follow(&volunteers(3), None).answer.profile,
        &[1.0 - watch, watch].repeat(3),
        1e-9
    ));
    for (name, game) in kinds(&["symmetric", "cyclic"]) {
        let mixes = by_player(&game.sizes(), &follow(&game, None).answer.profile);
        assert!(mixes.iter().all(|mix| near(mix, &mixes[0], 1e-5)), "{name}");
    }
}

#[test]
fn one_equilibrium_is_found_in_awkward_games() {
    for (name, game) in
        kinds(&KINDS.map(|kind| kind.0)).filter(|(_, game)| game.players().len() > 2)
    {
        let found = one_equilibrium(&game, &go()).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert!(is_nash(&game, &floats(&found.probabilities)), "{name}");
    }
}

#[test]
fn one_symmetric_equilibrium_is_found() {
    for seed in seeds() {
        let game = symmetric(seed);
        let counts = Counts::from_table(&game, &game.all_actions()).unwrap();
        let found = one_symmetric(&counts, &go()).unwrap_or_else(|error| panic!("{seed}: {error}"));
        let profile = floats(&found.probabilities).repeat(game.players().len());
        assert!(regret(&game, &profile) < 1e-12, "{seed}");
    }
}

/// The players move in turn, and see nothing.
fn as_tree(game: &Table) -> Tree {
    let mut builder = TreeBuilder::new(game.players().to_vec());
    for cell in 0..game.cells() {
        for (player, size) in game.sizes().into_iter().enumerate() {
            if cell % (game.stride(player) * size) == 0 {
                builder
                    .decision(player, game.actions(player), Some(&Label::text("Blind")))
                    .unwrap();
            }
        }
        builder.leaf(&game.payoffs_at(cell)).unwrap();
    }
    builder.finish()
}

#[test]
fn one_sequential_equilibrium_is_found_in_awkward_games() {
    for (name, game) in
        kinds(&KINDS.map(|kind| kind.0)).filter(|(_, game)| game.players().len() > 2)
    {
        let found =
            beliefs::one(&as_tree(&game), &go()).unwrap_or_else(|error| panic!("{name}: {error}"));
        let profile: Vec<f64> = found
            .assessment
            .profile
            .iter()
            .map(Rational::to_f64)
            .collect();
        // An approximate answer is held only to the rounding of the largest payoff.
        assert!(
            is_nash(&game, &profile) || (name.starts_with("steep") && !found.assessment.is_exact()),
            "{name}"
        );
    }
}

/// The second state pays double, and follows whenever all take the same action.
fn with_states(game: &Table) -> Stages {
    let mut builder = StagesBuilder::new(vec![Rational::new(9, 10); game.players().len()]).unwrap();
    for factor in [1, 2] {
        builder.stage(true, &game.sizes()).unwrap();
        for cell in 0..game.cells() {
            let payoffs: Vec<_> = game
                .payoffs_at(cell)
                .iter()
                .map(|own| own * Rational::from(factor))
                .collect();
            let agree = game
                .actions_at(cell)
                .windows(2)
                .all(|pair| pair[0] == pair[1]);
            builder
                .cell(&payoffs, [(u32::from(agree), Rational::ONE)])
                .unwrap();
        }
    }
    builder.finish().unwrap()
}

#[test]
fn one_markov_equilibrium_is_found_in_awkward_games() {
    for (name, game) in kinds(&["generic", "tied", "symmetric", "cyclic", "duplicated"]) {
        let found = markov_equilibrium(&with_states(&game), Some(Method::Homotopy), &go());
        let gain = found.unwrap_or_else(|error| panic!("{name}: {error}")).gain;
        assert!(gain < 1e-6, "{name}: {gain}");
    }
}
