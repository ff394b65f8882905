//! Utility, evolution, memory and the other concepts of a course: worked exercises, and random games.

mod random;
mod slips;

use crate::common::{files_under, project};

#[test]
fn every_exercise_has_its_known_answer() {
    let scripts = files_under(&project().join("tests/concepts"), "game");
    assert!(scripts.len() > 10);
    for path in scripts {
        let ran = selten::Session::new().run_file(path);
        ran.unwrap_or_else(|error| panic!("{error}"));
    }
}
