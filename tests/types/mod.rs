//! Continuous types: worked exercises, and each solver against something that shares no code with it.

mod cutoffs;
mod integration;
mod monotone;
mod offers;

use crate::common::{files_under, project};

#[test]
fn every_exercise_has_its_known_answer() {
    let scripts = files_under(&project().join("tests/types"), "game");
    assert!(scripts.len() > 1);
    for path in scripts {
        let ran = selten::Session::new().run_file(path);
        ran.unwrap_or_else(|error| panic!("{error}"));
    }
}
