use rand::RngExt;
use selten_game::Label;
use selten_game::tree::{Lottery, Node, Tree, TreeBuilder};
use selten_math::{Control, Rational};
use selten_solve::learning::{Cfr, Ending, Length, Role, TreePlay, TreeRun, cfr};

use crate::learning::{Random, assert_near, random};

const METHODS: [Cfr; 3] = [Cfr::Plain, Cfr::Plus, Cfr::Discounted];

fn uniform(count: usize) -> Lottery {
    Lottery {
        outcomes: Label::numbered(count),
        probabilities: vec![Rational::new(1, count); count],
        types_of: Vec::new(),
    }
}

fn kuhn() -> Tree {
    fn betting(builder: &mut TreeBuilder, bets: &str, win: i32) {
        let payoff = match bets {
            "00" => win,
            "11" | "011" => 2 * win,
            "10" => 1,
            "010" => -1,
            _ => {
                builder
                    .decision(bets.len() % 2, &Label::numbered(2), None)
                    .unwrap();
                return ["0", "1"].into_iter().for_each(|bet| {
                    builder.observe_all(&bet.into());
                    betting(builder, &format!("{bets}{bet}"), win);
                });
            }
        };
        builder.leaf(&[payoff.into(), (-payoff).into()]).unwrap();
    }
    let mut builder = TreeBuilder::new(Label::numbered(2));
    builder.chance(&uniform(6)).unwrap();
    for (a, b) in [(1, 2), (1, 3), (2, 1), (2, 3), (3, 1), (3, 2)] {
        builder.observe(0, Rational::from(a).into());
        builder.observe(1, Rational::from(b).into());
        betting(&mut builder, "", if a > b { 1 } else { -1 });
    }
    builder.finish()
}

/// Each level has one mover, or chance, and is seen by some of the others. A play may end early.
fn random_tree(random: &mut Random) -> Tree {
    fn grow(
        builder: &mut TreeBuilder,
        levels: &[(usize, usize, Vec<bool>)],
        players: usize,
        random: &mut Random,
    ) {
        let Some(((mover, width, is_seen), deeper)) =
            levels.split_first().filter(|_| random.random_bool(0.9))
        else {
            let payoffs: Vec<_> = (0..players)
                .map(|_| Rational::from(random.random_range(-3..8)))
                .collect();
            return builder.leaf(&payoffs).unwrap();
        };
        if *mover < players {
            builder
                .decision(*mover, &Label::numbered(*width), None)
                .unwrap();
        } else {
            builder.chance(&uniform(*width)).unwrap();
        }
        for branch in Label::numbered(*width) {
            let viewers = (0..players).filter(|&player| player == *mover || is_seen[player]);
            viewers.for_each(|player| builder.observe(player, branch.clone()));
            grow(builder, deeper, players, random);
        }
    }
    let players = random.random_range(1..=3);
    let mut level = || {
        let is_seen = (0..players).map(|_| random.random()).collect();
        (
            random.random_range(0..=players),
            random.random_range(1..=3),
            is_seen,
        )
    };
    let levels: Vec<_> = (0..4).map(|_| level()).collect();
    let mut builder = TreeBuilder::new(Label::numbered(players));
    grow(&mut builder, &levels, players, random);
    builder.finish()
}

fn payoff(tree: &Tree, profile: &[f64], player: usize, node: usize) -> f64 {
    let odds: Vec<_> = match tree.node(node) {
        Node::Leaf(payoffs) => return payoffs[player].to_f64(),
        Node::Chance(lottery) => lottery.probabilities.iter().map(Rational::to_f64).collect(),
        Node::Decision { infoset, .. } => profile[tree.moves(infoset)].to_vec(),
    };
    tree.children(node)
        .zip(odds)
        .map(|(child, odds)| odds * payoff(tree, profile, player, child))
        .sum()
}

/// By trying every pure strategy at these sets.
fn best_payoff(tree: &Tree, profile: &mut [f64], player: usize, sets: &[usize]) -> f64 {
    let Some((&set, rest)) = sets.split_first() else {
        return payoff(tree, profile, player, 0);
    };
    let choose = |number: usize| {
        profile[tree.moves(set)].fill(0.0);
        profile[number] = 1.0;
        best_payoff(tree, profile, player, rest)
    };
    tree.moves(set).map(choose).fold(f64::MIN, f64::max)
}

fn run(tree: &Tree, roles: Vec<Role<Cfr>>, length: Length) -> TreeRun {
    cfr(
        tree,
        &TreePlay {
            roles,
            starts: Vec::new(),
            length,
        },
        None,
        &Control::default(),
    )
    .unwrap()
}

#[test]
fn each_method_finds_the_value_of_kuhn_poker() {
    for (method, gap) in METHODS.into_iter().zip([3e-3, 3e-4, 3e-4]) {
        let run = run(
            &kuhn(),
            vec![Role::Learner(method); 2],
            Length::rounds(1000),
        );
        assert!(
            0.0 < run.nash_gap() && run.nash_gap() < gap,
            "{method:?} left {}",
            run.nash_gap()
        );
        assert_near(&[run.performances[0].payoff], &[-1.0 / 18.0], gap);
    }
    let run = run(
        &kuhn(),
        vec![Role::Learner(Cfr::Plus), Role::BestResponder],
        Length {
            rounds: None,
            until: Some(0.01),
        },
    );
    assert!(run.ending == Ending::Converged && run.nash_gap() <= 0.01);
}

#[test]
fn gains_agree_with_brute_force_and_regrets_keep_their_bounds() {
    for seed in 0..200 {
        let random = &mut random(seed);
        let tree = random_tree(random);
        let even: Vec<_> = tree
            .uniform_behaviour()
            .iter()
            .map(Rational::to_f64)
            .collect();
        let role = |_| match random.random_range(0..5) {
            3 => Role::BestResponder,
            4 => Role::Fixed(even.clone()),
            method => Role::Learner(METHODS[method]),
        };
        let roles: Vec<_> = tree.players().iter().map(role).collect();
        let run = run(
            &tree,
            roles.clone(),
            Length::rounds([1, 2, 3, 150][seed as usize % 4]),
        );
        for (player, performance) in run.performances.iter().enumerate() {
            let sets: Vec<_> = tree.infosets_of(player).collect();
            assert_near(
                &[performance.payoff],
                &[payoff(&tree, &run.average, player, 0)],
                1e-12,
            );
            if sets.len() <= 6 {
                let best = best_payoff(&tree, &mut run.average.clone(), player, &sets);
                assert_near(&[performance.gain], &[best - performance.payoff], 1e-12);
            }
            let holds =
                |regret: f64, bound: Option<f64>| bound.is_none_or(|bound| regret <= bound + 1e-12);
            assert!(
                run.trace
                    .iter()
                    .all(|point| holds(point.regrets[player], point.bounds[player])),
                "seed {seed}"
            );
            if let Role::Fixed(strategy) = &roles[player] {
                for &set in &sets {
                    assert_near(
                        &run.average[tree.moves(set)],
                        &strategy[tree.moves(set)],
                        1e-12,
                    );
                }
            }
        }
    }
}
