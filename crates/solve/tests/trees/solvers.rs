//! The solvers against brute force on the strategic form.

use std::collections::BTreeSet;

use selten_game::tree::{Behaviour, SequenceForm, Tree};
use selten_math::lp::{Program, Relation};
use selten_math::polytope::{Corner, Polyhedron};
use selten_math::{Control, Rational};
use selten_solve::tree::{self, Admissibility, Found, Induction, Keep, perfect};
use selten_verify::tree::{Concept, best_response, deviation};

use crate::trees::random::{self, SMALL, Shape};
use selten_solve::set::EquilibriumSet;
use selten_verify::equilibrium::tree::BehaviourProfile;

fn go() -> Control {
    Control::default()
}

/// Every pure profile, with reduced or whole plans.
fn pure_profiles(game: &Tree, reduced: bool) -> Vec<Behaviour> {
    (0..game.players().len()).fold(vec![game.pure_behaviour(|_| 0)], |profiles, player| {
        let plans = game.plans(player, reduced, &go()).unwrap();
        let with = |mut profile: Behaviour, plan| {
            game.follow(player, plan, &mut profile);
            profile
        };
        profiles
            .iter()
            .flat_map(|profile| plans.iter().map(move |plan| with(profile.clone(), plan)))
            .collect()
    })
}

/// The most that one player gains from `root` on, by trying every plan.
fn gain(game: &Tree, profile: &Behaviour, root: usize) -> Rational {
    let paid = game.expected_payoffs(profile, root);
    let gains = (0..paid.len()).flat_map(|player| {
        let paid = &paid;
        game.plans(player, root == 0, &go())
            .unwrap()
            .into_iter()
            .map(move |plan| {
                let mut other = profile.clone();
                game.follow(player, &plan, &mut other);
                &game.expected_payoffs(&other, root)[player] - &paid[player]
            })
    });
    gains.max().unwrap()
}

fn holds(game: &Tree, profile: &Behaviour, concept: Concept) -> bool {
    deviation(game, profile, concept, &go()).unwrap().is_none()
}

fn outcomes<'a>(
    game: &Tree,
    profiles: impl IntoIterator<Item = &'a Behaviour>,
) -> Vec<Vec<(usize, Rational)>> {
    let mut all: Vec<_> = profiles
        .into_iter()
        .map(|profile| game.outcome(profile))
        .collect();
    all.sort();
    all
}

fn games(count: u64, shape: Shape) -> impl Iterator<Item = (u64, Tree)> {
    let game = move |seed| {
        random::tree(
            seed,
            Shape {
                hidden: [0, 30, 60, 100][seed as usize % 4],
                ..shape
            },
        )
    };
    (0..count)
        .map(move |seed| (seed, game(seed)))
        .filter(|(_, game)| game.move_count() <= 20)
}

#[test]
fn the_checker_finds_the_gain_that_brute_force_does() {
    for (seed, game) in games(
        150,
        Shape {
            players: 3,
            ..SMALL
        },
    )
    .chain(games(
        60,
        Shape {
            forgetful: 40,
            ..SMALL
        },
    )) {
        if (0..game.players().len()).any(|player| game.absent_minded_infoset(player).is_some()) {
            continue;
        }
        let profile = random::behaviour(seed, &game);
        let found = |concept| {
            deviation(&game, &profile, concept, &go())
                .unwrap()
                .map_or(Rational::ZERO, |d| d.gain)
        };
        assert_eq!(
            found(Concept::Nash),
            gain(&game, &profile, 0),
            "seed {seed}"
        );
        let reply = best_response(&game, &profile, 1, &go()).unwrap();
        let mut changed = profile.clone();
        game.follow(1, &reply.plan, &mut changed);
        assert_eq!(game.expected_payoffs(&changed, 0)[1], reply.payoff);
        if game.has_perfect_recall() {
            let worst = game
                .subgame_roots()
                .into_iter()
                .map(|root| gain(&game, &profile, root))
                .max();
            assert_eq!(Some(found(Concept::SubgamePerfect)), worst, "seed {seed}");
        }
    }
}

#[test]
fn pure_equilibria_are_those_of_the_reduced_strategic_form() {
    for players in 1..=3 {
        for (seed, game) in games(120, Shape { players, ..SMALL }) {
            let mut wanted = pure_profiles(&game, true);
            wanted.retain(|profile| holds(&game, profile, Concept::Nash));
            wanted.sort();
            let solve = |keep| tree::pure_equilibria(&game, keep, &go()).unwrap();
            let mut all = solve(Keep::All).profiles;
            all.sort();
            assert_eq!(all, wanted, "seed {seed}");
            let mut paths = outcomes(&game, &wanted);
            paths.dedup();
            assert_eq!(
                outcomes(&game, &solve(Keep::Outcomes).profiles),
                paths,
                "seed {seed}"
            );
            assert_eq!(
                solve(Keep::Outcomes)
                    .checked(&game, Concept::Nash, &go())
                    .unwrap()
                    .corners
                    .len(),
                paths.len()
            );
            assert_eq!(solve(Keep::One).profiles.len(), wanted.len().min(1));
        }
    }
}

#[test]
fn pure_subgame_perfect_equilibria_are_all_found() {
    for (seed, game) in games(
        200,
        Shape {
            payoffs: 3,
            ..SMALL
        },
    )
    .chain(games(
        60,
        Shape {
            players: 3,
            ..SMALL
        },
    )) {
        let mut wanted = pure_profiles(&game, false);
        wanted.retain(|profile| holds(&game, profile, Concept::SubgamePerfect));
        let mut paths = outcomes(&game, &wanted);
        paths.dedup();
        let solve = |keep| {
            let found = perfect::pure(&game, keep, &go()).unwrap();
            assert!(
                found
                    .profiles
                    .iter()
                    .all(|profile| wanted.contains(profile)),
                "seed {seed}"
            );
            found.profiles
        };
        assert_eq!(
            outcomes(&game, &solve(Keep::Outcomes)),
            paths,
            "seed {seed}"
        );
        assert_eq!(solve(Keep::One).len(), paths.len().min(1));
        let all = solve(Keep::All);
        assert_eq!(
            outcomes(&game, &all)
                .into_iter()
                .collect::<BTreeSet<_>>()
                .len(),
            paths.len()
        );
        if game.has_perfect_information() {
            assert_eq!(all.len(), wanted.len());
            let positions = game.to_positions(&go()).unwrap();
            let induction = Induction::new(&positions, true, &go()).unwrap();
            let profiles: Vec<_> = induction
                .each_path()
                .iter()
                .map(|play| induction.behaviour(&positions, &game, play, &go()).unwrap())
                .collect();
            assert!(profiles.iter().all(|profile| wanted.contains(profile)));
            assert_eq!(outcomes(&game, &profiles), paths, "seed {seed}");
            for (play, profile) in induction.each_path().iter().zip(&profiles) {
                let plays: Vec<_> = game
                    .outcome(profile)
                    .into_iter()
                    .map(|(leaf, odds)| (game.play(leaf), odds))
                    .collect();
                assert_eq!(induction.outcome(&positions, play, &go()).unwrap(), plays);
            }
        }
    }
}

/// The extreme equilibria of the reduced strategic form, from its two best-response polyhedra.
fn extreme_equilibria(game: &Tree) -> Vec<Behaviour> {
    let (table, plans) = game.strategic_form(true, &go()).unwrap();
    let sizes = table.sizes();
    let [rows, cols] = [0, 1].map(|own| {
        let mut polyhedron = Polyhedron::new(sizes[own] + 1);
        polyhedron.equal(
            &[vec![Rational::ONE; sizes[own]], vec![Rational::ZERO]].concat(),
            &Rational::ONE,
        );
        for (player, action) in [0, 1]
            .into_iter()
            .flat_map(|player| (0..sizes[player]).map(move |k| (player, k)))
        {
            let paid = |mine: usize| {
                table.payoffs(player)[mine * table.stride(own) + action * table.stride(player)]
                    .clone()
            };
            if player == own {
                polyhedron.non_negative(action);
            } else {
                polyhedron.at_most(
                    &(0..sizes[own])
                        .map(paid)
                        .chain([-Rational::ONE])
                        .collect::<Vec<_>>(),
                    &Rational::ZERO,
                );
            }
        }
        polyhedron.vertices(&go()).unwrap()
    });
    let pairs = rows.iter().flat_map(|x| cols.iter().map(move |y| (x, y)));
    let labelled = pairs.filter(|(x, y)| x.tight.union(&y.tight).len() == sizes[0] + sizes[1]);
    let behaviour = |(x, y): (&Corner, &Corner)| {
        let mut profile = game.uniform_behaviour();
        for (player, mix) in [x, y].into_iter().enumerate() {
            let mixture: Vec<_> = plans[player]
                .iter()
                .cloned()
                .zip(mix.point.clone())
                .collect();
            game.behave_as(player, &mixture, &mut profile).unwrap();
        }
        profile
    };
    labelled.map(behaviour).collect()
}

#[test]
fn mixed_equilibria_span_those_of_the_strategic_form() {
    let shapes = [
        SMALL,
        Shape {
            payoffs: 50,
            ..SMALL
        },
        Shape {
            zero_sum: true,
            ..SMALL
        },
        Shape {
            depth: 4,
            payoffs: 9,
            ..SMALL
        },
    ];
    for (seed, game) in shapes.into_iter().flat_map(|shape| games(70, shape)) {
        if game.plan_counts().iter().any(|&count| count > 9.0) {
            continue;
        }
        let found = tree::all_equilibria(&game, &go())
            .unwrap()
            .checked(&game, Concept::Nash, &go())
            .unwrap();
        let form = SequenceForm::new(&game, &go()).unwrap();
        let plans = |profile: &Behaviour| {
            [0, 1]
                .map(|player| form.plan(&game, player, profile))
                .concat()
        };
        let extreme: BTreeSet<_> = extreme_equilibria(&game).iter().map(plans).collect();
        assert!(
            extreme.iter().all(|point| is_listed(&found, point, plans)),
            "seed {seed}"
        );
        assert!(
            found
                .corners
                .iter()
                .all(|corner| extreme.contains(&plans(&corner.profile))),
            "seed {seed}"
        );
    }
}

#[test]
fn one_equilibrium_is_always_found() {
    for seed in 0..150 {
        let shape = Shape {
            depth: 3 + seed as usize % 3,
            zero_sum: seed % 5 == 0,
            players: 2 - usize::from(seed % 10 == 1),
            ..SMALL
        };
        let game = random::tree(seed, shape);
        assert!(
            holds(
                &game,
                &tree::one_equilibrium(&game, &go()).unwrap().profiles[0],
                Concept::Nash
            ),
            "seed {seed}"
        );
        assert!(holds(
            &game,
            &perfect::one(&game, &tree::one_equilibrium, &go())
                .unwrap()
                .0,
            Concept::SubgamePerfect
        ));
    }
}

/// Whether the point is a mixture of the corners of one listed set.
fn is_listed(
    found: &EquilibriumSet<BehaviourProfile>,
    point: &[Rational],
    coordinates: impl Fn(&Behaviour) -> Vec<Rational>,
) -> bool {
    let corners: Vec<_> = found
        .corners
        .iter()
        .map(|equilibrium| coordinates(&equilibrium.profile))
        .collect();
    let holds = |set: &Vec<usize>| {
        let mut program = Program::new();
        let weights = program.variables(set.len());
        program.constrain(
            weights.map(|weight| (weight, Rational::ONE)),
            Relation::Equal,
            Rational::ONE,
        );
        for (axis, value) in point.iter().enumerate() {
            program.constrain(
                set.iter().map(|&k| corners[k][axis].clone()).enumerate(),
                Relation::Equal,
                value.clone(),
            );
        }
        program.feasible_point(&go()).unwrap().is_some()
    };
    corners.iter().any(|corner| corner == point)
        || found.pieces.iter().map(|piece| &piece.corners).any(holds)
}

/// The profile with a random mix at some of its information sets.
fn perturbed(game: &Tree, profile: &Behaviour, seed: u64, trial: usize) -> Behaviour {
    let mut profile = profile.clone();
    let other = random::behaviour(seed + trial as u64, game);
    for set in 0..game.infoset_count() {
        if (set + trial).is_multiple_of(3) || trial.is_multiple_of(4) {
            let moves = game.moves(set);
            profile[moves.clone()].clone_from_slice(&other[moves]);
        }
    }
    profile
}

#[test]
fn the_listed_sets_hold_exactly_the_equilibria_of_a_grid() {
    let mut inner = 0;
    let mut doubtful = 0;
    let shape = Shape {
        payoffs: 3,
        ..SMALL
    };
    for (seed, game) in games(260, shape).filter(|(_, game)| game.move_count() <= 13) {
        let form = SequenceForm::new(&game, &go()).unwrap();
        let plans = |profile: &Behaviour| {
            [0, 1]
                .map(|player| form.plan(&game, player, profile))
                .concat()
        };
        let nash = tree::all_equilibria(&game, &go())
            .unwrap()
            .checked(&game, Concept::Nash, &go())
            .unwrap();
        let perfect = perfect::all(&game, false, &tree::all_equilibria, &go()).unwrap();
        let perfect = perfect
            .checked(&game, Concept::SubgamePerfect, &go())
            .unwrap();
        doubtful += usize::from(!perfect.is_complete());
        for trial in 0..24 {
            // Near a known equilibrium, so that many of the points are equilibria too.
            let known = &perfect.corners[trial % perfect.corners.len()].profile;
            let profile = perturbed(&game, known, seed, trial);
            assert_eq!(
                is_listed(&nash, &plans(&profile), plans),
                holds(&game, &profile, Concept::Nash),
                "seed {seed}"
            );
            if game.has_perfect_information() && perfect.is_complete() {
                let is_perfect = holds(&game, &profile, Concept::SubgamePerfect);
                assert_eq!(
                    is_listed(&perfect, &profile, Clone::clone),
                    is_perfect,
                    "seed {seed}"
                );
                inner += usize::from(
                    is_perfect
                        && perfect
                            .corners
                            .iter()
                            .all(|corner| corner.profile != profile),
                );
            }
        }
        let by_outcome = perfect::all(&game, true, &tree::all_equilibria, &go())
            .unwrap()
            .by_outcome(&game);
        let every = Found::isolated(
            perfect
                .corners
                .iter()
                .map(|corner| corner.profile.clone())
                .collect(),
        )
        .by_outcome(&game);
        assert_eq!(
            outcomes(&game, &by_outcome.profiles),
            outcomes(&game, &every.profiles),
            "seed {seed}"
        );
    }
    assert!(inner > 20 && doubtful < 30, "{inner} {doubtful}");
}

#[test]
fn commitment_and_dominance_agree_with_the_strategic_form() {
    for (seed, game) in games(
        90,
        Shape {
            payoffs: 6,
            ..SMALL
        },
    ) {
        let (table, plans) = game.strategic_form(true, &go()).unwrap();
        let leader = seed as usize / 4 % 2;
        let sizes = table.sizes();
        let follower = 1 - leader;
        let paid = |player: usize, lead: usize, reply: usize| {
            &table.payoffs(player)[lead * table.stride(leader) + reply * table.stride(follower)]
        };
        let inducing = |reply: usize| {
            let mut program = Program::new();
            let mix = program.variables(sizes[leader]);
            for other in 0..sizes[follower] {
                let lead = mix
                    .clone()
                    .map(|k| (k, paid(follower, k, reply) - paid(follower, k, other)));
                program.constrain(lead, Relation::AtLeast, Rational::ZERO);
            }
            (program, mix)
        };
        let best = (0..sizes[follower]).filter_map(|reply| {
            let (mut program, mix) = inducing(reply);
            program.constrain(
                mix.clone().map(|k| (k, Rational::ONE)),
                Relation::Equal,
                Rational::ONE,
            );
            program
                .maximize(mix.map(|k| (k, paid(leader, k, reply).clone())), &go())
                .unwrap()
                .optimum()
        });
        let committed = tree::commitment(&game, leader, &go()).unwrap();
        assert_eq!(
            Some(game.expected_payoffs(&committed, 0).swap_remove(leader)),
            best.map(|o| o.value).max(),
            "seed {seed}"
        );

        let mut judge = Admissibility::new(&game, &go()).unwrap();
        for (reply, plan) in plans[follower].iter().enumerate().filter(|_| follower == 0) {
            let (mut program, mix) = inducing(reply);
            for k in mix {
                program.constrain([(k, Rational::ONE)], Relation::AtLeast, Rational::ONE);
            }
            let mut profile = committed.clone();
            game.follow(0, plan, &mut profile);
            let dominated = judge
                .dominated_plan(&profile, &go())
                .unwrap()
                .is_some_and(|(player, _)| player == 0);
            assert_eq!(
                dominated,
                program.feasible_point(&go()).unwrap().is_none(),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn behaviour_survives_the_trip_through_whole_plans() {
    for (seed, game) in games(60, SMALL) {
        let profile = random::behaviour(seed, &game);
        let mixture = game.mixture(0, &profile, &go()).unwrap();
        let mut back = profile.clone();
        game.follow(0, &mixture[0].0, &mut back);
        game.behave_as(0, &mixture, &mut back).unwrap();
        assert_eq!(back, profile);
    }
}

#[test]
fn nim_is_solved_by_positions() {
    for (stones, value) in [(21, 1), (200, -1), (10_001, 1)] {
        let induction = Induction::new(&crate::trees::structure::nim(stones), true, &go()).unwrap();
        let payoffs: Vec<_> = induction
            .each_payoff()
            .iter()
            .map(|play| play.payoffs[0].clone())
            .collect();
        assert_eq!(
            (payoffs, induction.path_count()),
            (vec![value.into()], (stones == 21).then_some(243))
        );
    }
}

#[test]
fn ex_post_and_symmetric_sets_hold_exactly_the_equilibria_of_a_grid() {
    let mut members = [0, 0];
    for seed in 0..40 {
        let game = random::bayesian(seed, seed % 2 == 0);
        let mirrored = seed % 2 == 0;
        assert_eq!(game.is_symmetric(&go()).unwrap(), mirrored);
        let (found, concept) = match mirrored {
            true => (tree::symmetric_equilibria(&game, &go()), Concept::BayesNash),
            false => (tree::ex_post_equilibria(&game, &go()), Concept::ExPost),
        };
        let found = found.unwrap().checked(&game, concept, &go()).unwrap();
        for point in 0..if mirrored { 9 } else { 81 } {
            let mut profile = game.uniform_behaviour();
            for (place, infoset) in game.infosets_of(0).chain(game.infosets_of(1)).enumerate() {
                let share = Rational::new(
                    point / 3_u32.pow(place as u32 % if mirrored { 2 } else { 4 }) % 3,
                    2,
                );
                profile[game.moves(infoset)].clone_from_slice(&[Rational::ONE - &share, share]);
            }
            assert_eq!(
                is_listed(&found, &profile, Clone::clone),
                holds(&game, &profile, concept),
                "seed {seed}"
            );
            members[usize::from(mirrored)] += usize::from(holds(&game, &profile, concept));
        }
    }
    assert!(members.iter().all(|&count| count > 5), "{members:?}");
}
