use crate::common::{output, refused};

fn paid(rules: &str, profile: &str) -> String {
    output(&format!(
        "game G {{\n{rules}\n}}\n(expected profile={profile}).payoffs"
    ))
    .trim()
    .into()
}

#[test]
fn every_way_of_writing_a_table_is_the_same_game() {
    for table in [
        "| L | R\nT | 1, 2 | 3, 4\nB | 5, 6 | 7, 8",
        "L | R\nT | (1, 2) | (3, 4)\nB | (5, 6) | (7, 8)",
        "| A \\ B | L | R |\n|:--|:-:|--:|\n| **T** | 1, 2 | 3, 4 |\n| **B** | 5, 6 | 7, 8 |",
        "\t|\tL\t|\tR  # columns\n\nT\u{a0}| 1, 2 | 1 + 2, 8/2\nB | 5, 6 | (7, 8)",
        "| L | R; T | 1, 2 | 6-3, 4; B | 5, 6 | 7, 8",
    ] {
        assert_eq!(
            paid(
                &format!("players Ann, Bob\npayoffs {{\n{table}\n}}"),
                "{Ann: T, Bob: R}"
            ),
            "(3, 4)",
            "{table}"
        );
    }
}

#[test]
fn a_table_may_name_its_movers() {
    assert_eq!(
        paid(
            "players A, B\npayoffs B, A { | L | R; T | 1, 2 | 3, 4 }",
            "{A: R, B: T}"
        ),
        "(4, 3)"
    );
    assert_eq!(
        paid(
            "players A, B\nzero_sum\ncosts { | Don't go | 1/2; T | 1 | 3 }",
            "{A: T, B: 1/2}"
        ),
        "(-3, 3)"
    );
    refused(
        "game G { players A, B, C\npayoffs { | L | R\nT | 1, 2, 3 | 3, 4 } }",
        3,
        &["2 payoffs", "3"],
    );
}

#[test]
fn zero_sum_pays_once() {
    for payment in [
        "payoff 2",
        "payoff B = -2",
        "payoff 2, -2",
        "payoff A = 2; payoff B = -2",
        "cost B = 2",
    ] {
        assert_eq!(
            paid(
                &format!("players A, B; zero_sum; A chooses x in [1]; {payment}"),
                "{A: 1}"
            ),
            "(2, -2)",
            "{payment}"
        );
    }
    refused(
        "game G { players A, B; zero_sum; payoff A = 2\npayoff B = 2 }\ninfo",
        2,
        &["zero_sum"],
    );
}

#[test]
fn payments_add_up_only_when_asked() {
    assert_eq!(
        paid(
            "players A; for k in 1..3 { A chooses x[k] in [k]; payoff x[k]; continue }; payoff sum(x)",
            "{}"
        ),
        "(12)"
    );
    refused(
        "game G { players A\npayoff 1\npayoff 2 }\ninfo",
        2,
        &["continue"],
    );
}

#[test]
fn a_family_keeps_its_own_indexes() {
    let rules = "players P[0..2]\nsimultaneously { P[i] chooses q[i] in [10 * i] }\npayoff P[i] = q[(i + 1) % 3] + i";
    assert_eq!(paid(rules, "{}"), "(10, 21, 2)");
    assert_eq!(
        paid(
            "players P[1..2]\nfor k in [2, 1] { P[k] chooses x[k] in [k] }\npayoff x[1], len(x)",
            "{}"
        ),
        "(1, 2)"
    );
}

#[test]
fn a_top_level_name_is_not_taken_for_every_member() {
    refused(
        "let leader = 2\ngame G { players P[1..2]; payoff P[leader] = 1 }",
        2,
        &["(leader)"],
    );
    output(
        "let i = 2\ngame G { players P[1..2]; payoff P[i] = i }\nassert (expected profile={}).payoffs == (1, 2)",
    );
}

#[test]
fn a_stage_returns_to_its_caller() {
    let rules = "players A
        play Down(3)
        stage Down(k) { if k > 0 { play Down(k - 1); payoff k; continue } }
        A chooses x in [0]";
    assert_eq!(paid(rules, "{A: 0}"), "(6)");
    refused(
        "game G { players A\nplay S\nlet late = 1\nstage S { payoff late } }",
        2,
        &["late"],
    );
}

#[test]
fn equal_positions_are_shared_across_running_payments() {
    output(
        "game Bank { players A; stage Round(k) { A chooses x in 1..2; payoff x * 2^k; if k < 60 { continue; play Round(k + 1) } }; play Round(1) }
         assert (info).nodes == 2^61 - 1",
    );
}

#[test]
fn a_list_that_is_used_as_a_set_has_no_order() {
    let game = |payoff: &str| {
        format!(
            "game Pick(n = 12) {{
           players A
           stage Turn(held) {{
             A chooses x in [k for k in 1..n if k not in held]
             let now = held + [x]
             if len(now) == n {{ payoff {payoff} }} else {{ play Turn(now) }}
           }}
           play Turn([])
         }}\n"
        )
    };
    output(&(game("sum(now)") + "assert (info).nodes == sum([product(k + 1..12) for k in 0..12])"));
    for payoff in [
        "now[1]",
        "index_of(now, 1)",
        "[k for k in now][1]",
        "sort(now, k => 0)[1]",
        "(() => now[1])()",
    ] {
        let last = "{Start: 4, 4: 3, (4, 3): 2}";
        output(
            &(game(payoff)
                + &format!(
                    "assert (spe pure outcomes of Pick(n = 4)).count == 6 and (expected of Pick(n = 4) profile={{A: {last}}}).payoffs[A] == 4"
                )),
        );
    }
}

#[test]
fn endless_rules_show_their_play() {
    refused(
        "game G { players A\nstage S { A chooses { Stop -> payoff 0; Go -> play S } }\nplay S }\ninfo",
        2,
        &["never end", "A chooses Go"],
    );
}

#[test]
fn a_reveal_shows_the_value_and_not_the_move() {
    output(
        "game G { players A, B; A chooses x in 1..4 seen by nobody; reveal x % 2 to B; B chooses y in 1..2; payoff x, y }
         assert (info).infosets == 3
         let outcome = (expected profile={A: uniform(1..4), B: {1: 2, 0: 1}}).outcome
         assert probability(outcome, p => p.x == 3 and p.y == 2) == 1/4",
    );
}

#[test]
fn approximate_payoffs_promise_nothing() {
    let script = "let found = equilibria of matrix([[sqrt(2), 0], [0, 1]])
        assert not found.exact and not found.complete and found.count == 1
        found.equilibria[1].strategies[Row][1]";
    assert!(output(script).starts_with("≈0.41421356"));
}
