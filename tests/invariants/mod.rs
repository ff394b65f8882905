//! What no change of names, order, scale or threads may change.

mod counted;
mod finite;
mod reordered;
mod scaled;
mod views;

use std::collections::BTreeSet;
use std::process::Command;

/// An example's asserts hold whatever its games, players, actions and states are called.
#[test]
fn names_change_nothing() {
    let mut given = BTreeSet::from_iter(selten::Session::new().vocabulary().labels);
    given.insert("T");
    for (_, text) in crate::common::examples() {
        let is_letter = |character: char| character.is_alphanumeric() || character == '_';
        let renamed = |word: &str| match word.starts_with(char::is_uppercase)
            && !given.contains(word.trim_end_matches(|end| !is_letter(end)))
        {
            true => format!("Ω{word}"),
            false => word.into(),
        };
        let script: String = text
            .split_inclusive(|character| !is_letter(character))
            .map(renamed)
            .collect();
        crate::common::output(&script);
    }
}

#[test]
fn every_query_that_solves_something_is_asked() {
    let reordered = [
        finite::ANY_GAME,
        finite::TABLES,
        finite::COUNTS,
        reordered::SCRIPTS,
    ]
    .concat()
    .concat();
    let scaled = [
        finite::ANY_GAME,
        finite::TABLES,
        finite::COUNTS,
        scaled::SCRIPTS,
    ]
    .concat()
    .concat();
    for query in selten::Session::new()
        .vocabulary()
        .queries
        .iter()
        .filter(|query| !["show", "explain", "draw", "save"].contains(&query.name))
    {
        let call = format!("({}", query.name);
        assert!(
            reordered.contains(&call) && scaled.contains(&call),
            "no invariant covers `{}`",
            query.name
        );
    }
}

#[test]
fn threads_change_nothing() {
    for (path, _) in crate::common::examples() {
        let with = |threads| {
            Command::new(env!("CARGO_BIN_EXE_selten"))
                .args(["--json", "--threads", threads])
                .arg(&path)
                .output()
                .unwrap()
        };
        let one = with("1");
        let several = with("3");
        assert!(one.status.success() && one == several, "{path:?}");
    }
}
