//! Beliefs in general trees, against brute force and the inclusions between the concepts.

use selten::math::{Control, Rational};
use selten::solve::beliefs::{Concept, Request, Verdict, solve, support};
use selten::solve::check::beliefs::fault;

use crate::games::{grid, random_tree, seeded};

const CONCEPTS: [Concept; 3] = [Concept::Weak, Concept::Perfect, Concept::Sequential];

#[test]
fn the_pure_search_misses_nothing_and_the_concepts_are_nested() {
    let control = &Control::default();
    let mut gaps = [0; 2];
    for seed in 0..400 {
        let tree = &random_tree(&mut seeded(seed), 1 + seed as usize % 3, 4, 2 + seed as i64 % 5);
        if tree.infoset_count() > 7 {
            continue;
        }
        let mut profiles = grid(tree, 1);
        for (rank, concept) in CONCEPTS.into_iter().enumerate() {
            let before = profiles.len();
            profiles.retain(|profile| match support(tree, profile, concept, control).unwrap() {
                Verdict::Holds(beliefs) => {
                    for weaker in &CONCEPTS[..=rank] {
                        assert_eq!(
                            fault(tree, profile, &beliefs, *weaker, &Rational::ZERO, control).unwrap(),
                            None,
                            "seed {seed}"
                        );
                    }
                    true
                }
                Verdict::Fails(_) => false,
                Verdict::Undecided(_) => panic!("seed {seed} is undecided"),
            });
            if rank > 0 {
                gaps[rank - 1] += before - profiles.len();
            }
            let request = Request { concept, pure: true, ..Request::default() };
            let listing = solve(tree, request, control).unwrap().0;
            assert!(listing.is_complete());
            assert_eq!(
                Vec::from_iter(listing.equilibria.into_iter().map(|found| found.profile)),
                profiles,
                "seed {seed}"
            );
            let mut paths: Vec<_> = profiles.iter().map(|profile| tree.outcome(profile)).collect();
            paths.sort();
            paths.dedup();
            let few = solve(tree, Request { outcomes: true, ..request }, control).unwrap().0;
            assert_eq!(few.equilibria.len(), paths.len(), "seed {seed}");
        }
    }
    assert!(gaps.iter().all(|&gap| gap > 0), "the concepts differ on some tree: {gaps:?}");
}
