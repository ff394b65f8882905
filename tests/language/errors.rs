use crate::common::{error, refused};

/// The first line of each script says where it must fail, and with which words.
#[test]
fn every_common_slip_is_refused() {
    for entry in
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/language/slips")).unwrap()
    {
        let path = entry.unwrap().path();
        let script = std::fs::read_to_string(&path).unwrap();
        let (line, words) = script
            .lines()
            .next()
            .unwrap()
            .strip_prefix("# error on line ")
            .unwrap()
            .split_once(", naming: ")
            .unwrap();
        refused(
            &script,
            line.parse().unwrap(),
            &words.split(", ").collect::<Vec<_>>(),
        );
        insta::assert_snapshot!(path.file_stem().unwrap().to_str().unwrap(), error(&script));
    }
}

#[test]
fn syntax_errors_name_their_cause() {
    for (script, words) in [
        ("x = 3", "let x"),
        ("2x", "2 * x"),
        ("assert 1 = 1", "=="),
        ("true && false", "and"),
        ("2 ** 3", "^"),
        ("1 // half", "#"),
        ("let s = “a”", "curly"),
        ("let s = \"a", "closing"),
        ("[1, 2)", "]"),
        ("1)", "closes nothing"),
        ("if true then 1", "else"),
        ("game G(n) { players A }", "default"),
        ("game G { players A; A choses x in 1..2 }", "chooses"),
        ("game G { playrs A }", "players"),
        ("players A, B", "inside `game"),
        ("let in = 2", "reserved"),
    ] {
        refused(script, 1, &[words]);
    }
}

#[test]
fn independent_errors_come_together() {
    assert_eq!(
        error("let a = (1 +)\nlet b = 2\nlet c = [1 2]")
            .matches("error:")
            .count(),
        2
    );
    assert_eq!(
        error("let a = nope\nlet b = a + 1\nlet c = true + 1\nsqrt(1, 2)")
            .matches("error:")
            .count(),
        3
    );
}

#[test]
fn names_and_options_are_checked_before_anything_runs() {
    let game = "1/0\ngame G(cost = 1) { players A; A chooses x in 1..2; payoff x }\n";
    for (line, word) in [
        ("equilibria puer", "pure"),
        ("equilibria G", "of G"),
        ("verify nash profil={A: 1}", "profile"),
        ("G(cots = 2)", "cost"),
        ("(equilibria).equilibria[1].payofs", "payoffs"),
        ("equilibria of 3", "game"),
        ("1 + equilibria", "(equilibria)"),
    ] {
        refused(&format!("{game}{line}"), 3, &[word]);
    }
    refused("equilibria", 1, &["no game"]);
}

#[test]
fn a_failed_assert_shows_the_part_that_failed() {
    refused("let x = 2\nassert x > 1 and 0 < x + 5 < 6", 2, &["7", "6"]);
    refused("assert near(sqrt(2), 1.5, 0.01)", 1, &["1.41", "3/2"]);
    refused("for k in 1..5 {\n assert k != 4 }", 2, &["reached 4"]);
}
