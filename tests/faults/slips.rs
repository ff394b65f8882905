//! A slip is an error, and never another game.

use crate::common::{output, refused};

fn in_a_game(steps: &str) -> String {
    format!(
        "game G {{ players A, P[1..2]; types A ~ {{Strong: 1/2, Weak: 1/2}}; A chooses x in {{Up, Down}}
           simultaneously {{ P[i] chooses y[i] in {{Left, Right}} }}
           {steps}
           payoff 0, 0, 0 }}
         info"
    )
}

#[test]
fn things_that_are_never_equal_are_not_compared() {
    for (test, word) in [
        ("A == Strong", "type(A)"),
        ("Up != A", "player"),
        ("P[1] == Left", "player"),
        ("A in {Strong, Weak}", "type(A)"),
        ("Left in P", "player"),
        ("x == y[1]", "never holds"),
        ("x == type(A)", "never holds"),
        ("x in y", "never holds"),
        ("x not in {Up, Left}", "Left"),
        ("Up == Left", "never holds"),
        ("(x, y[1]) == (Left, Up)", "never holds"),
        ("y == [Up, Up]", "never holds"),
        ("count(y, Up) > 0", "never holds"),
        ("x in 1..2", "never equal"),
        ("1 in y", "never equal"),
        ("x in {Left: 1, Right: 2}", "never holds"),
    ] {
        refused(&in_a_game(&format!("let test = {test}")), 3, &[word]);
    }
    output(&in_a_game(
        "let test = P[1] != P[2] and A not in P and y[1] == y[2] and Left in y and x in {Up}",
    ));
    output("let low = {Low, Mid}\nassert Low != Mid and \"High\" not in low");
}

#[test]
fn an_automaton_tests_only_for_actions() {
    let script = |test: &str| {
        format!(
            "game G {{ players A, B; payoffs {{ | L | R; U | 3, 3 | 0, 5; D | 5, 0 | 1, 1 }} }}
             strategy S(bad = \"Cheat\") {{ Nice: U -> if {test} then Mean else Nice; Mean: D -> Mean }}
             expected of repeated(G) profile={{A: S, B: L}}"
        )
    };
    for test in [
        "other == Mean",
        "bad != other",
        "other == D",
        "own == R",
        "other in {R, Mean}",
        "Mean in last",
        "last[B] == 2",
    ] {
        refused(&script(test), 2, &["no action"]);
    }
    for test in [
        "other == R",
        "other in {R, D}",
        "own == D",
        "R in last",
        "last == (U, R)",
        "count(last, D) > 0",
    ] {
        output(&script(test));
    }
}

#[test]
fn a_let_does_not_change_an_outer_name() {
    refused(
        "let total = 0\nfor k in 1..3 { let total = total + k }\ntotal",
        2,
        &["total", "sum("],
    );
    refused(
        &in_a_game("let cost = 0; if x == Up { let cost = 1 }"),
        3,
        &["cost"],
    );
    refused(
        &in_a_game("let t = 0; for k in 1..2 { let t = t + k; let t = 2 * t }"),
        3,
        &["`t`"],
    );
    refused(
        &in_a_game("let (a, b) = (0, 1); for k in 1..2 { let (a, b) = (b, a + b) }"),
        3,
        &["`a`", "`b`"],
    );
    output("let total = 0\nfor k in 1..3 { let total = total + k; total }");
    output(&in_a_game("let t = 0; let t = t + 1"));
}

#[test]
fn a_line_does_not_go_on_with_a_sign() {
    refused("let a = 1\n\t+ 2", 2, &["`+`"]);
    refused("for k in 1..2 {\n  let a = k\n    − 2\n}", 3, &["`−`"]);
    refused("let xs = {\n  10\n    - 3\n}", 3, &["`-`"]);
    refused(
        "game G { players A\n  payoff 10\n    - 3 }",
        3,
        &["line above"],
    );
    assert_eq!(
        output("1\n-2\nfor k in 1..1 { k\n                -k }\nlen({ 1,\n       -1 })"),
        "1\n-2\n1\n-1\n2\n"
    );
}

#[test]
fn a_number_has_no_leading_zero() {
    for script in ["007", "[1,000]", "[1, -02]", "[1/02]", "1,05.5", "0_1"]
        .map(|text| format!("let x = ({text})"))
    {
        refused(&script, 1, &["zero"]);
    }
    refused(
        "game G { players A, B; zero_sum; payoffs {\n | L | R\nT | 1,000 | 2,000\n} }",
        3,
        &["000"],
    );
    output(
        "assert 0.05 + 1e-02 + 0 == 0.06\ngame G { players A, B; payoffs { | 01 | 02; 007 | 0, 0 | 1, 1 } }\nshow",
    );
}

fn table(body: &str) -> String {
    format!("game G {{\n  players A, B\n  payoffs {{\n{body}\n  }}\n}}\n")
}

#[test]
fn a_table_may_be_pasted_with_tabs() {
    let typed = output(&(table("| L | Far right\nT | 3, 3 | 0, -5\nB | 1/2, 0 | 1, 1") + "show"));
    for body in [
        "\tL\tFar right\nT\t3,3\t0,-5\nB\t1/2,0\t1,1",
        "L\tFar right\nT\t3,3\t0,-5\nB\t0.5,0\t1,1\t",
        "\t\t\tL\tFar right\n\t\tT\t3,3\t0,-5  # a remark\twith a tab\n\n\t\tB\t1/2,0\t1,1",
        "A \\ B\tL\t\t\"Far right\"\nT\t\t(3,\t3)\t0,\t-5\nB\t\t1/2, 0\t1, 1",
        "\t| L\t| Far right\nT\t| 3, 3\t| 0, -5\nB\t| 1/2, 0\t| 1, 1",
    ] {
        assert_eq!(output(&(table(body) + "show")), typed, "{body}");
        let formatted = crate::common::formatted(&table(body)).unwrap();
        assert!(
            formatted.contains("T ") && formatted.contains("| 0, -5"),
            "{formatted}"
        );
        assert_eq!(output(&(formatted + "show")), typed, "{body}");
    }
    refused(&table("\tL\tR\nT\t\t1,1"), 5, &["1 cell", "2 columns"]);
    output("let costs = [1]\nfor c in costs {\n\tlet d\t= c\n}");
}

#[test]
fn a_table_loses_no_row() {
    refused(
        &table("| L\nT | 1, 1\n#2 | 0, 0"),
        6,
        &["comment", "\"#2\""],
    );
    refused(&table("\tL\nT\t1,1\n#2\t0,0"), 6, &["comment"]);
    refused(&table("L R\nT 1,1 0,0"), 5, &["`|`"]);
    refused(&table("|\nT |"), 5, &["`|`"]);
    output(&(table("| L\n\"#1\" | 1, 1\n# B | 0, 0\n#TODO") + "assert (info).nodes == 3"));
}
