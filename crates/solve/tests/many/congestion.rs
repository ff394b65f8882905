//! Congestion games against their own tables, and flows against theorems.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use selten_game::Label;
use selten_game::congestion::{Congestion, Demand, Latency, Traffic, simple_paths};
use selten_game::counts::{Anonymous, Class, Population};
use selten_math::polynomial::Polynomial;
use selten_math::{Control, Rational};
use selten_solve::congestion::{
    Run, best_tally, by_dominance, pure_equilibria, symmetric_equilibria, wardrop,
};
use selten_solve::learning::{Length, best_response_dynamics};
use selten_solve::multiplayer::{Swaps, all_equilibria};
use selten_solve::table;

use crate::many::counts::agrees_with_table;
use crate::many::games::{floats, regret};

/// Costs rise, fall or wander by turns, with many ties.
fn random_game(seed: u64) -> Congestion {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let sizes: &[usize] = [&[1][..], &[5], &[2, 2], &[1, 1, 1], &[3, 1]][seed as usize % 5];
    let players = sizes.iter().sum();
    let mut next = 0..;
    let class = |&size: &usize| Class {
        members: next.by_ref().take(size).collect(),
        actions: Label::numbered(random.random_range(1..=3)),
    };
    let population =
        Population::new(Label::numbered(players), sizes.iter().map(class).collect()).unwrap();
    let choices: Vec<Vec<usize>> = population
        .tally(&[])
        .iter()
        .map(|_| (0..4).filter(|_| random.random()).collect())
        .collect();
    let costs = |capacity: usize| {
        let mut costs: Vec<Rational> = (0..capacity)
            .map(|_| Rational::new(random.random_range(-1..9), 2))
            .collect();
        match seed / 5 % 3 {
            0 => costs.sort(),
            1 => costs.sort_by(|a, b| b.cmp(a)),
            _ => {}
        }
        costs
    };
    let costs = Congestion::capacities(&population, &choices, 4)
        .into_iter()
        .map(costs)
        .collect();
    Congestion::new(population, Label::numbered(4), costs, choices).unwrap()
}

#[test]
fn equilibria_and_optima_are_those_of_the_table() {
    let control = Control::default();
    for game in (0..150).map(random_game) {
        let table = game.table(&control).unwrap();
        let population = game.population();
        for (strict, cells) in [
            (false, table::pure_equilibria(&table, &control)),
            (true, table::strict_equilibria(&table, &control)),
        ] {
            let mut tallies: Vec<_> = cells
                .unwrap()
                .into_iter()
                .map(|cell| population.tally(&table.actions_at(cell)))
                .collect();
            tallies.sort_by(|a, b| b.cmp(a));
            tallies.dedup();
            let found = pure_equilibria(&game, strict, &control).unwrap().corners;
            assert_eq!(
                Vec::from_iter(found.iter().map(|own| own.tally.to_vec())),
                tallies
            );
        }
        let best = (0..table.cells())
            .map(|cell| table.payoffs_at(cell).iter().sum::<Rational>())
            .max();
        assert_eq!(
            Some(game.welfare(&best_tally(&game, &control).unwrap())),
            best
        );
        if by_dominance(&game, &control).unwrap().is_some() {
            assert_eq!(
                all_equilibria(&table, Swaps::Distinct, &control)
                    .unwrap()
                    .corners
                    .len(),
                1
            );
        }
        agrees_with_table(&game);
    }
}

#[test]
fn best_responses_run_as_they_do_in_the_table() {
    let control = Control::default();
    for game in (0..60).map(random_game) {
        let table = game.table(&control).unwrap();
        let start = vec![0; game.population().players().len()];
        let theirs =
            best_response_dynamics(&table, &start, Length::default(), None, &control).unwrap();
        let ours = Run::new(&game, start, Length::default(), &control).unwrap();
        assert_eq!(
            (ours.moves.len() as u64, ours.ending),
            (theirs.rounds, theirs.ending)
        );
        for (ours, theirs) in ours
            .summaries(&game, &control)
            .unwrap()
            .iter()
            .zip(&theirs.performances)
        {
            let numbers = [
                &theirs.payoff,
                &theirs.regrets.external,
                &theirs.regrets.internal,
                &theirs.regrets.swap,
            ];
            assert_eq!(
                [&ours.payoff, &ours.external, &ours.internal, &ours.swap].map(Some),
                numbers.map(|own| own.as_rational())
            );
        }
    }
}

#[test]
fn symmetric_equilibria_hold_in_the_table() {
    let control = Control::default();
    for game in (0..30).map(random_game) {
        let found = symmetric_equilibria(&game, &control).unwrap();
        let population = game.population();
        assert!(!found.corners.is_empty());
        for mixes in found.corners.iter().map(|own| floats(&own.probabilities)) {
            let own = |player: usize| {
                mixes[population.places()[population.class_of(player)].clone()].to_vec()
            };
            let profile: Vec<f64> = (0..population.players().len()).flat_map(own).collect();
            assert!(regret(&game.table(&control).unwrap(), &profile) < 1e-9);
        }
    }
}

#[test]
fn a_complete_graph_has_a_path_for_each_order_of_each_subset() {
    let edges: Vec<_> = (0..6)
        .flat_map(|from| (0..6).map(move |to| (from, to)))
        .collect();
    assert_eq!(
        simple_paths(&edges, 0, 5, &Control::default())
            .unwrap()
            .len(),
        1 + 4 + 12 + 24 + 24
    );
}

/// Roughgarden (2003) bounds the price of anarchy by 4/3 for linear costs, and by 1.6258 for quadratic ones.
#[test]
fn flows_on_a_grid_respect_the_bounds_on_anarchy() {
    let control = Control::default();
    let edges: Vec<_> = (0..9)
        .flat_map(|at| {
            [
                (at % 3 < 2).then_some((at, at + 1)),
                (at < 6).then_some((at, at + 3)),
            ]
        })
        .flatten()
        .collect();
    for seed in [0, 2, 4, 6, 8, 10, 1] {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let degree = 1 + seed as usize % 2;
        let latency = |_| {
            Latency::Polynomial(Polynomial::new(
                (0..=degree)
                    .map(|_| random.random_range(0..5).into())
                    .collect(),
            ))
        };
        let demand = |from: usize| {
            let paths = simple_paths(&edges, from, 8, &control).unwrap();
            Demand {
                name: "trip".into(),
                amount: Rational::new(3, from + 2),
                paths: Label::numbered(paths.len())
                    .into_iter()
                    .zip(paths)
                    .collect(),
            }
        };
        let traffic = Traffic {
            resources: Label::numbered(12),
            latencies: edges.iter().map(latency).collect(),
            demands: [0, 1].map(demand).into(),
        };
        let found = wardrop::equilibria(&traffic, true, &control).unwrap().set;
        let (optimum, doubt) = wardrop::optimum(&traffic, &control).unwrap();
        assert!(doubt.is_none() && (degree > 1 || (found.is_complete() && optimum.is_exact())));
        for ratio in found
            .corners
            .iter()
            .map(|own| own.total.to_f64() / optimum.total.to_f64())
        {
            assert!(
                (1.0 - 1e-12..=[4.0 / 3.0, 1.6258][degree - 1]).contains(&ratio),
                "{seed} {ratio}"
            );
        }
    }
}
