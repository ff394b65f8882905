//! Consistent beliefs, against trembles that are written out.

use rand::RngExt;
use selten_game::tree::Tree;
use selten_math::linear::normalised;
use selten_math::{Control, Rational};
use selten_solve::beliefs::{Concept, Verdict, support, verify};
use selten_verify::Tolerance;
use selten_verify::beliefs::{Belief, Flaw, fault};

use crate::beliefs::games::{Random, Shape, build, pay, q, random_tree, seeded};

/// The limit of Bayes' rule when each unused move has probability `size · ε^order`.
fn limit_beliefs(tree: &Tree, profile: &[Rational], trembles: &[(u32, Rational)]) -> Vec<Belief> {
    let term = |node: usize| {
        tree.ancestors(node)
            .fold((0, q(1, 1)), |(order, size), (above, action)| {
                match (&tree.odds(profile, above)[action], tree.infoset_at(above)) {
                    (odds, Some(set)) if odds.is_zero() => {
                        let tremble = &trembles[tree.moves(set).start + action];
                        (order + tremble.0, size * &tremble.1)
                    }
                    (odds, _) => (order, size * odds),
                }
            })
    };
    let belief = |set: usize| {
        let terms: Vec<(u32, Rational)> = tree.members(set).map(term).collect();
        let least = terms.iter().map(|term| term.0).min().unwrap();
        normalised(&Vec::from_iter(
            terms
                .into_iter()
                .map(|t| if t.0 == least { t.1 } else { q(0, 1) }),
        ))
        .unwrap()
    };
    (0..tree.infoset_count()).map(belief).collect()
}

fn random_trembles(random: &mut Random, tree: &Tree) -> Vec<(u32, Rational)> {
    let mut tremble = |_| {
        (
            random.random_range(2..4),
            q(random.random_range(1..7), random.random_range(1..7)),
        )
    };
    (0..tree.move_count()).map(&mut tremble).collect()
}

#[test]
fn the_limits_of_trembles_are_consistent_and_can_be_completed() {
    let control = &Control::default();
    let anything = &Tolerance::EXACT.allowing(Some(q(100, 1)));
    for seed in 0..300 {
        let random = &mut seeded(seed);
        let tree = &random_tree(random, 2 + seed as usize % 3, 5, 5);
        let actions: Vec<usize> = (0..tree.infoset_count())
            .map(|_| random.random_range(0..2))
            .collect();
        let profile = &tree.pure_behaviour(|set| actions[set]);
        let beliefs = limit_beliefs(tree, profile, &random_trembles(random, tree));
        assert_eq!(
            fault(
                tree,
                profile,
                &beliefs,
                Concept::Sequential,
                anything,
                control
            )
            .unwrap(),
            None,
            "seed {seed}"
        );
        let some: Vec<Option<Belief>> = beliefs
            .iter()
            .map(|b| random.random_bool(0.6).then(|| b.clone()))
            .collect();
        for concept in [Concept::Perfect, Concept::Sequential] {
            let verdict = verify(tree, profile, some.clone(), concept, anything, control).unwrap();
            let Verdict::Holds(all) = verdict else {
                panic!("seed {seed}: {verdict:?}")
            };
            assert!(
                some.iter()
                    .zip(&all)
                    .all(|(given, found)| given.as_ref().is_none_or(|given| given == found))
            );
            assert_eq!(
                fault(tree, profile, &all, concept, anything, control).unwrap(),
                None,
                "seed {seed}"
            );
        }
    }
}

/// Two players each stay out or enter by one of two doors. A third sees who entered, but not the doors.
fn two_entrants(mut replies: impl FnMut() -> Vec<i64>) -> Tree {
    let mut end =
        |first: usize, second: usize| match usize::from(first > 0) + 2 * usize::from(second > 0) {
            0 => pay(&[0, 0, 0]),
            seen => Shape::Move(
                2,
                seen,
                replies()
                    .into_iter()
                    .map(|payoff| pay(&[0, 0, payoff]))
                    .collect(),
            ),
        };
    let firsts =
        (0..3).map(|first| Shape::Move(1, 0, (0..3).map(|second| end(first, second)).collect()));
    build(3, &Shape::Move(0, 0, firsts.collect()))
}

#[test]
fn beliefs_about_two_entrants_must_be_independent() {
    let control = &Control::default();
    let zero = &Tolerance::EXACT;
    let tree = &two_entrants(|| vec![0]);
    let both = (0..tree.infoset_count())
        .find(|&set| tree.members(set).len() == 4)
        .unwrap();
    let verdict = |weights: [i64; 4], concept| {
        let mut given = vec![None; tree.infoset_count()];
        given[both] = normalised(&weights.map(Rational::from));
        verify(
            tree,
            &tree.pure_behaviour(|_| 0),
            given,
            concept,
            zero,
            control,
        )
        .unwrap()
    };
    assert!(
        verdict([1, 2, 3, 6], Concept::Sequential).holds()
            && verdict([0, 0, 3, 6], Concept::Sequential).holds()
    );
    for correlated in [[1, 2, 3, 5], [1, 0, 0, 1], [1, 1, 1, 0]] {
        assert!(verdict(correlated, Concept::Perfect).holds());
        assert!(
            matches!(verdict(correlated, Concept::Sequential), Verdict::Fails(f) if f.flaw == Flaw::Consistency)
        );
    }
}

#[test]
fn products_of_trembles_are_searched_through() {
    let control = &Control::default();
    let zero = &Tolerance::EXACT;
    let mut only_perfect = 0;
    for seed in 0..30 {
        let random = &mut seeded(seed);
        let range = 3 + seed as i64 % 9;
        let tree = &two_entrants(|| (0..3).map(|_| random.random_range(0..range)).collect());
        for replies in 0..27 {
            let reply = |set: usize| {
                if set < 2 {
                    0
                } else {
                    replies / 3usize.pow(set as u32 - 2) % 3
                }
            };
            let profile = &tree.pure_behaviour(reply);
            let sequential = |beliefs: &[Belief]| {
                fault(tree, profile, beliefs, Concept::Sequential, zero, control)
                    .unwrap()
                    .is_none()
            };
            match support(tree, profile, Concept::Sequential, control).unwrap() {
                Verdict::Holds(beliefs) => assert!(sequential(&beliefs), "seed {seed}"),
                Verdict::Undecided(_) => panic!("seed {seed}, replies {replies}: undecided"),
                Verdict::Fails(fault) if fault.flaw == Flaw::Consistency => {
                    only_perfect += 1;
                    assert!((0..40).all(|_| !sequential(&limit_beliefs(
                        tree,
                        profile,
                        &random_trembles(random, tree)
                    ))));
                }
                Verdict::Fails(_) => assert!(
                    !support(tree, profile, Concept::Perfect, control)
                        .unwrap()
                        .holds()
                ),
            }
        }
    }
    assert!(only_perfect > 0);
}
