//! Mediators in trees, against linear programs that list every whole plan and every deviation.

use itertools::Itertools;
use selten_game::tree::Tree;
use selten_math::linear::dot;
use selten_math::lp::{Program, Relation};
use selten_math::{Control, Rational};
use selten_solve::tree::{best_bayes_correlated, best_extensive_correlated};

use super::random::{self, SMALL, Shape};

/// Every way to pick an action at each set.
fn whole_profiles(tree: &Tree) -> Vec<Vec<usize>> {
    let actions = (0..tree.infoset_count()).map(|infoset| 0..tree.actions(infoset).len());
    actions.multi_cartesian_product().collect()
}

fn weights(seed: u64, tree: &Tree) -> Vec<Rational> {
    let players = 0..tree.players().len() as u64;
    players
        .map(|own| Rational::from((seed + own) % 3) - Rational::ONE)
        .collect()
}

/// The best mixture of some choices, where no list of `gains`, by choice, may have a positive mean.
fn best_mixture(worths: Vec<Rational>, gains: Vec<Vec<Rational>>) -> Rational {
    let mut program = Program::new();
    let shares = program.variables(worths.len());
    program.constrain(
        shares.map(|share| (share, Rational::ONE)),
        Relation::Equal,
        Rational::ONE,
    );
    for gains in gains.into_iter().sorted().dedup() {
        program.constrain(
            gains.into_iter().enumerate(),
            Relation::AtMost,
            Rational::ZERO,
        );
    }
    let best = program.maximize(worths.into_iter().enumerate(), &Control::default());
    best.unwrap().certain().unwrap().value
}

/// What the mover gains by turning to their part of `other` when they reach the set.
fn gain_from(tree: &Tree, infoset: usize, drawn: &[usize], other: &[usize]) -> Rational {
    let player = tree.mover(infoset);
    let obeying = tree.pure_behaviour(|own| drawn[own]);
    let straying = tree.pure_behaviour(|own| {
        if tree.mover(own) == player {
            other[own]
        } else {
            drawn[own]
        }
    });
    let mut gain = Rational::ZERO;
    for (node, odds) in tree.reached(&obeying, 0) {
        if tree.infoset_at(node) == Some(infoset) {
            let paid = |profile| tree.expected_payoffs(profile, node).swap_remove(player);
            gain += odds * (paid(&straying) - paid(&obeying));
        }
    }
    gain
}

#[test]
fn the_best_extensive_correlation_is_that_of_whole_plans() {
    let control = &Control::default();
    let mut tried = 0;
    for seed in 0..150 {
        let players = 1 + seed as usize % 3;
        let tree = &random::tree(
            seed,
            Shape {
                players,
                payoffs: 6,
                ..SMALL
            },
        );
        let profiles = whole_profiles(tree);
        if profiles.len() > 32 {
            continue;
        }
        let mut gains = Vec::new();
        for (infoset, other) in (0..tree.infoset_count()).cartesian_product(&profiles) {
            for advised in 0..tree.actions(infoset).len() {
                let told = |drawn: &[usize]| Rational::from(usize::from(drawn[infoset] == advised));
                let by_draw = profiles
                    .iter()
                    .map(|drawn| told(drawn) * gain_from(tree, infoset, drawn, other));
                gains.push(by_draw.collect());
            }
        }
        let weights = weights(seed, tree);
        let worth = |drawn: &Vec<usize>| {
            dot(
                &weights,
                &tree.expected_payoffs(&tree.pure_behaviour(|own| drawn[own]), 0),
            )
        };
        let wanted = best_mixture(profiles.iter().map(worth).collect(), gains);

        let (table, plans) = tree.strategic_form(true, control).unwrap();
        let (_, found) =
            best_extensive_correlated(tree, &table, &plans, &weights, control).unwrap();
        assert_eq!(dot(&weights, &found.payoffs), wanted, "seed {seed}");
        tried += 1;
    }
    assert!(tried > 80, "{tried}");
}

/// The mediator draws a rule, which gives a play for each pair of types.
#[test]
fn the_best_bayes_correlation_is_that_of_whole_rules() {
    for seed in 0..20 {
        let tree = &random::bayesian(seed, false);
        let leaves = Vec::from_iter(tree.leaves());
        let prior = [1, 2, 2, 4].map(|weight| Rational::new(weight, 9));
        let paid = |types: usize, play: usize| leaves[4 * types + play].1;
        let rules = Vec::from_iter((0..4).map(|_| 0..4).multi_cartesian_product());

        // The first player's type and action are the higher bits.
        let mut gains = Vec::new();
        for (player, own_type, advised) in itertools::iproduct!(0..2, 0..2, 0..2) {
            let bit = 2 >> player;
            let gain = |rule: &Vec<usize>| {
                let told = (0..4).filter(|&types| {
                    types & bit == own_type * bit && rule[types] & bit == advised * bit
                });
                told.map(|types| {
                    &prior[types]
                        * (&paid(types, rule[types] ^ bit)[player]
                            - &paid(types, rule[types])[player])
                })
                .sum()
            };
            gains.push(rules.iter().map(gain).collect());
        }
        let weights = weights(seed, tree);
        let worth = |rule: &Vec<usize>| {
            (0..4)
                .map(|types| &prior[types] * dot(&weights, paid(types, rule[types])))
                .sum()
        };
        let wanted = best_mixture(rules.iter().map(worth).collect(), gains);

        let found =
            best_bayes_correlated(tree, &tree.worlds().unwrap(), &weights, &Control::default());
        assert_eq!(
            dot(&weights, &found.unwrap().payoffs),
            wanted,
            "seed {seed}"
        );
    }
}
