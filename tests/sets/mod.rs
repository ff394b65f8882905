//! Whole sets of equilibria and their refinements: worked exercises, and random games against the checker and theorems.

mod refinements;
mod survey;
mod varied;

use crate::common::{files_under, project};
use selten::math::Control;
use survey::{QUESTIONS, random_tree};

#[test]
fn every_exercise_has_its_known_answer() {
    let scripts = files_under(&project().join("tests/sets"), "game");
    assert!(scripts.len() > 6);
    for path in scripts {
        let ran = selten::Session::new().run_file(path);
        ran.unwrap_or_else(|error| panic!("{error}"));
    }
}

#[test]
fn a_complete_answer_holds_just_the_profiles_that_verify_accepts() {
    let mut counts = [0; 2];
    let mut curved = 0;
    for (seed, players, (name, question)) in itertools::iproduct!(0..40, 2..=3, QUESTIONS) {
        let tree = random_tree(seed, players);
        if !question.suits(players) || tree.move_count() > 10 {
            continue;
        }
        let set = question.solve(&tree, &Control::default()).unwrap();
        counts[usize::from(set.is_complete())] += 1;
        if set.is_complete() {
            curved += usize::from(!set.is_polyhedral());
            assert!(
                !set.corners.is_empty(),
                "{name} of {players} players, seed {seed}"
            );
            assert_eq!(
                question.disagreement(&tree, &set, 2),
                None,
                "{name} of {players} players, seed {seed}"
            );
        }
    }
    let [incomplete, complete] = counts;
    assert!(
        50 * incomplete < complete && curved > 0,
        "{counts:?}, {curved}"
    );
}

/// In these, an equation's slope vanishes together with its other part, where no equilibrium lies.
#[test]
fn solving_for_a_probability_adds_no_profile() {
    let (_, nash) = QUESTIONS[0];
    assert!(
        nash.solve(&random_tree(31, 3), &Control::default())
            .unwrap()
            .is_complete()
    );
}
