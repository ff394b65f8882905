//! Continuous actions with tests, quotients and no top: worked exercises, and what the answers say.

mod contests;
mod joint;
mod letters;
mod proofs;
mod states;

use crate::common::{files_under, output, project, refused};

fn duel(moves: &str, payoffs: &str, rest: &str) -> String {
    format!("game G {{\n  players A, B\n  {moves}\n  payoff {payoffs}\n}}\n{rest}")
}

const AT_ONCE: &str =
    "simultaneously { A chooses x in interval(0, 1); B chooses y in interval(0, inf) }";

#[test]
fn every_exercise_has_its_known_answer() {
    let scripts = files_under(&project().join("tests/actions"), "game");
    assert!(scripts.len() > 6);
    for path in scripts {
        let ran = selten::Session::new().run_file(path);
        ran.unwrap_or_else(|error| panic!("{error}"));
    }
}

#[test]
fn a_reply_is_printed_in_all_the_moves_before_it() {
    let printed = output(
        "game Line {
           players A, B, C
           A chooses x in interval(0, 16); B chooses y in interval(0, 16); C chooses z in interval(0, 16)
           payoff x * (16 - x - y - z), y * (16 - x - y - z), z * (16 - x - y - z)
         }
         spe",
    );
    assert!(
        printed.contains("z = 8 - x/2 - y/2") && !printed.contains("z = 4 - y/2"),
        "{printed}"
    );
}

#[test]
fn the_tie_on_which_an_equilibrium_rests_is_printed() {
    let moves = "A chooses x in interval(0, 1); B chooses act in {Take, Leave}";
    let payoffs = "(if act == Take then x else 0), (if act == Take then 3/4 - x else 0)";
    let printed = output(&duel(moves, payoffs, "spe"));
    assert!(
        printed.contains("for 0 ≤ x ≤ 3/4") && printed.contains("for 3/4 < x ≤ 1"),
        "{printed}"
    );
}

#[test]
fn a_payoff_without_bound_has_no_best_response() {
    let asserts =
        "assert (equilibria pure).count == 0 and not (verify nash profile={A: 1, B: 10^9}).holds";
    output(&duel(AT_ONCE, "x, y", asserts));
    refused(
        &duel(AT_ONCE, "x, y", "best_response player=B profile={A: 1}"),
        6,
        &["no bound"],
    );
    output(&duel(
        AT_ONCE,
        "1 / x, -y",
        "assert (equilibria pure).count == 0 and (equilibria pure).complete",
    ));
}

#[test]
fn undefined_profiles_are_out_of_the_game() {
    let printed = output(&duel(AT_ONCE, "x / x - x, -y", "equilibria pure"));
    assert!(
        printed.contains("has no pure") && printed.contains("is undefined"),
        "{printed}"
    );
    let nowhere = duel("A chooses x in interval(0, 0)", "1 / x, 0", "spe");
    refused(&nowhere, 1, &["every profile"]);
}

#[test]
fn what_has_no_formula_is_refused_where_it_stands() {
    let causes = [
        ("floor(x)", "plain number"),
        ("x % 2", "plain number"),
        ("max(exp(x), 2 * x)", "changes sign"),
    ];
    for (payoff, cause) in causes {
        refused(
            &duel(AT_ONCE, &format!("{payoff}, -y"), "equilibria"),
            4,
            &[cause, "grid"],
        );
    }
}

/// The rules test x only if B's type is high, which A must not learn from it.
#[test]
fn a_test_tells_nobody_what_is_hidden() {
    let moves = "types B ~ {1: 1/2, 2: 1/2}; A chooses x in interval(0, 1); \
                 let top = if type(B) == 2 then max(x, 1/2) else 1; A chooses y in interval(0, 1)";
    refused(&duel(moves, "top * y, 0", "spe"), 3, &["beliefs"]);
}
