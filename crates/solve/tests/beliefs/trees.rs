//! Beliefs in general trees, against brute force and the inclusions between the concepts.

use rand::RngExt;
use selten_game::tree::Tree;
use selten_math::{Control, Rational};
use selten_solve::beliefs::{Concept, Request, Verdict, nash, one, solve, support};
use selten_verify::Tolerance;
use selten_verify::beliefs::fault;
use selten_verify::tree::{Concept as Plain, deviation};

use crate::beliefs::games::{Shape, build, grid, pay, random_tree, seeded};
use crate::beliefs::signalling::{in_a_component, in_hull};

const CONCEPTS: [Concept; 3] = [Concept::Weak, Concept::Perfect, Concept::Sequential];

/// Whether some beliefs support the profile under the concept of this rank. They must pass the checker under that
/// concept, and under every weaker one.
fn is_supported(tree: &Tree, profile: &[Rational], rank: usize, seed: u64) -> bool {
    let control = &Control::default();
    let beliefs = match support(tree, profile, CONCEPTS[rank], control).unwrap() {
        Verdict::Holds(beliefs) => beliefs,
        Verdict::Fails(_) => return false,
        Verdict::Undecided(_) => panic!("seed {seed} is undecided"),
    };
    for &weaker in &CONCEPTS[..=rank] {
        let found = fault(tree, profile, &beliefs, weaker, &Tolerance::EXACT, control);
        assert_eq!(found.unwrap(), None, "seed {seed}");
    }
    true
}

fn centroid(corners: &[&Vec<Rational>]) -> Vec<Rational> {
    let mut middle = Vec::new();
    for place in 0..corners[0].len() {
        let sum: Rational = corners.iter().map(|corner| &corner[place]).sum();
        middle.push(sum / Rational::from(corners.len()));
    }
    middle
}

#[test]
fn the_pure_search_misses_nothing_and_the_concepts_are_nested() {
    let control = &Control::default();
    let mut gaps = [0; 2];
    for seed in 0..400 {
        let tree = &random_tree(
            &mut seeded(seed),
            1 + seed as usize % 3,
            4,
            2 + seed as i64 % 5,
        );
        if tree.infoset_count() > 7 {
            continue;
        }
        let mut profiles = grid(tree, 1);
        for (rank, concept) in CONCEPTS.into_iter().enumerate() {
            let before = profiles.len();
            profiles.retain(|profile| is_supported(tree, profile, rank, seed));
            if rank > 0 {
                gaps[rank - 1] += before - profiles.len();
            }
            let request = Request {
                concept,
                pure: true,
                ..Request::default()
            };
            let listing = solve(tree, request, control).unwrap().0;
            assert!(listing.is_complete());
            assert_eq!(
                Vec::from_iter(
                    listing
                        .corners
                        .into_iter()
                        .map(|found| found.into_inner().assessment.profile)
                ),
                profiles,
                "seed {seed}"
            );
            let mut paths: Vec<_> = profiles
                .iter()
                .map(|profile| tree.outcome(profile))
                .collect();
            paths.sort();
            paths.dedup();
            let few = solve(
                tree,
                Request {
                    outcomes: true,
                    ..request
                },
                control,
            )
            .unwrap()
            .0;
            assert_eq!(few.corners.len(), paths.len(), "seed {seed}");
        }
    }
    assert!(
        gaps.iter().all(|&gap| gap > 0),
        "the concepts differ on some tree: {gaps:?}"
    );
}

#[test]
fn a_complete_answer_has_every_equilibrium_on_a_grid() {
    let control = &Control::default();
    let mut complete = 0;
    for seed in 0..150 {
        let tree = &random_tree(
            &mut seeded(seed),
            2 + usize::from(seed % 4 == 0),
            3 + seed as usize % 2,
            3 + seed as i64 % 9,
        );
        if tree.infoset_count() > 4 {
            continue;
        }
        let mut profiles = grid(tree, 2);
        for concept in CONCEPTS {
            let listing = solve(
                tree,
                Request {
                    concept,
                    ..Request::default()
                },
                control,
            )
            .unwrap()
            .0;
            assert!(!listing.corners.is_empty(), "seed {seed}");
            profiles.retain(|profile| support(tree, profile, concept, control).unwrap().holds());
            let plain = if concept == Concept::Weak {
                Plain::Nash
            } else {
                Plain::SubgamePerfect
            };
            let rational = listing
                .corners
                .iter()
                .map(|one| &one.assessment)
                .filter(|one| one.irrational.is_none())
                .map(|one| &one.profile);
            assert!(
                profiles
                    .iter()
                    .chain(rational)
                    .all(|p| deviation(tree, p, plain, control).unwrap().is_none()),
                "seed {seed}"
            );
            for piece in &listing.pieces {
                let corners = piece
                    .corners
                    .iter()
                    .map(|&corner| &listing.corners[corner].assessment.profile);
                let middle = centroid(&Vec::from_iter(corners));
                assert!(
                    support(tree, &middle, concept, control).unwrap().holds(),
                    "seed {seed}, {concept:?}"
                );
            }
            if listing.is_complete() {
                complete += 1;
                let is_listed = profiles.iter().all(|own| in_a_component(&listing, own));
                assert!(is_listed, "seed {seed}, {concept:?}");
            }
        }
    }
    assert!(complete > 200, "{complete}");
}

#[test]
fn one_is_exact_for_two_players() {
    let control = &Control::default();
    for seed in 0..200 {
        let tree = &random_tree(
            &mut seeded(seed),
            2,
            4 + seed as usize % 3,
            [2, 5, 100, i64::MAX][seed as usize % 4],
        );
        let found = one(tree, control).unwrap().into_inner().assessment;
        assert!(found.irrational.is_none(), "seed {seed}");
        assert_eq!(
            deviation(tree, &found.profile, Plain::SubgamePerfect, control).unwrap(),
            None,
            "seed {seed}"
        );
        assert!(
            support(tree, &found.profile, Concept::Sequential, control)
                .unwrap()
                .holds(),
            "seed {seed}"
        );
    }
}

/// The first player may stay out, or else plays unseen. Each of three wants to match the next, or not to.
fn cycle(seed: u64) -> selten_game::tree::Tree {
    let random = &mut seeded(seed);
    let mut paid = |a: usize, b: usize, c: usize| {
        pay(&[a == b, b == c, c != a].map(|won| 10 * i64::from(won) + random.random_range(0..6)))
    };
    let mut after = |a| {
        Shape::Move(
            1,
            0,
            (0..2)
                .map(|b| Shape::Move(2, 0, (0..2).map(|c| paid(a, b, c)).collect()))
                .collect(),
        )
    };
    build(
        3,
        &Shape::Move(
            0,
            0,
            vec![after(0), after(1), pay(&[5 + seed as i64 % 5, 0, 0])],
        ),
    )
}

#[test]
fn one_is_exact_for_three_players_who_must_mix() {
    let control = &Control::default();
    let mut irrational = 0;
    let mut off_path = 0;
    for seed in 0..20 {
        let tree = &cycle(seed);
        let found = one(tree, control).unwrap().into_inner().assessment;
        assert!(found.is_exact(), "seed {seed}");
        let gain = deviation(tree, &found.profile, Plain::Nash, control)
            .unwrap()
            .map_or(0.0, |best| best.gain.to_f64());
        assert!(gain < 1e-12, "seed {seed}");
        irrational += usize::from(found.irrational.is_some());
        off_path += usize::from(found.profile[2].is_one());
    }
    assert!(
        irrational > 0 && off_path > 0,
        "{irrational} irrational, {off_path} off the path"
    );
}

#[test]
fn the_nash_equilibria_of_three_players_include_those_on_a_grid() {
    let control = &Control::default();
    for seed in 0..40 {
        let tree = &random_tree(&mut seeded(seed), 3, 4, 20);
        if tree.infoset_count() > 4 {
            continue;
        }
        let listing = nash::equilibria(tree, Request::default(), false, control).unwrap();
        let paid = Vec::from_iter(
            listing
                .corners
                .iter()
                .map(|one| tree.expected_payoffs(&one.assessment.profile, 0)),
        );
        for profile in grid(tree, 2)
            .iter()
            .filter(|p| deviation(tree, p, Plain::Nash, control).unwrap().is_none())
        {
            assert!(
                !listing.is_complete() || in_hull(&tree.expected_payoffs(profile, 0), &paid),
                "seed {seed}"
            );
        }
    }
}
