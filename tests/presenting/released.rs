//! The files in `released/` were written by `save` of version 0.1.0. They are never changed, and every version opens them whole.

use crate::common::project;
use crate::presenting::open;

#[track_caller]
fn holds(file: &str, tests: &[&str]) {
    let mut session = open(&project().join("tests/presenting/released").join(file));
    for test in tests {
        if let Err(error) = session.run(&format!("assert {test}")) {
            panic!("{file}: {error}");
        }
    }
}

#[test]
fn rules() {
    holds(
        "arguments.game",
        &[
            "(spe).payoffs == [(31,)]",
            "actions(Choice, A) == [\"Low\", High]",
        ],
    );
    holds("auction.game", &["(auction revenue).revenue == 8/15"]);
    holds(
        "repeated.game",
        &["(expected profile=(always(C), always(D))).costs == (50, 0)"],
    );
}

#[test]
fn a_table() {
    let mut tests = vec![r#"(info).players == [Ann, "Bob \"B\"", Zoë]"#.to_string()];
    for (ann, bob, paid) in [
        ("T", "L", "1/3, 2, 0"),
        ("T", r#""r \\ s""#, "-3, 4, 1"),
        ("-1", "L", "5, 6, 2"),
        ("-1", r#""r \\ s""#, "7, 10^30, 3"),
    ] {
        tests.push(format!(
            "(expected profile=({ann}, {bob}, \"in ∨ out\")).payoffs == ({paid})"
        ));
        tests.push(format!(
            "(expected profile=({ann}, {bob}, 2)).payoffs == ({paid} + 1)"
        ));
    }
    for file in ["table.nfg", "table.game"] {
        holds(file, &tests.iter().map(String::as_str).collect::<Vec<_>>());
    }
}

#[test]
fn a_tree() {
    let tests = [
        "(info).nodes == 11",
        "(value).value == 4/9",
        "(expected profile={Ann: {High: Bet, Low: Check}, Bob: Call}).payoffs == (2/3, -2/3)",
        "(expected profile={Ann: {High: Check, Low: Bet}, Bob: Fold}).payoffs == (2/3, -2/3)",
    ];
    holds("tree.efg", &tests);
    holds("tree.game", &tests);
}
