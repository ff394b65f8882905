//! Counts and shared positions give the answers of the plain table and the plain tree.

use crate::common::output;

/// Naming one member in a `let` keeps the family from being counted, and changes nothing else.
#[test]
fn a_family_is_counted_only_where_that_is_the_same_game() {
    for (menu, index, payment) in [
        ("[[1], [2]]", "[i]", "payoff P[i] = sum(q)[1]"),
        ("[(0, [1]), (1, [2])]", "[i]", "payoff P[i] = sum(q)[2][1]"),
        (
            "[[1], [2]]",
            "[i]",
            "payoff P[i] = count(q, q[i]) + max(q)[1]",
        ),
        ("1..2", "[1][i]", "payoff P[i] = sum(q)[1]"),
        ("1..2", "[i][1]", "payoff P[i] = sum(q)[1]"),
        (
            "1..2",
            "[i]",
            "payoff P[i] = 0; continue; payoff boss = max(q)",
        ),
        ("1..2", "[i]", "payoff \"P[2]\" = sum(q)"),
        (
            "1..3",
            "[i]",
            "payoff P[i] = q[i] * (7 - sum(q)) + sort(q)[2]",
        ),
    ] {
        let game = |name: &str, extra: &str| {
            format!(
                "game {name} {{ players P[1..3]; {extra}; simultaneously {{ P[i] chooses q{index} in {menu} }}; {payment} }}\n"
            )
        };
        output(&format!(
            "let boss = \"P\"[1]\n{}{}
             let listed(G) = [e.strategies for e in (equilibria pure of G).equilibria]
             assert listed(Quick) == listed(Plain) and (equilibria pure of Quick).payoffs == (equilibria pure of Plain).payoffs",
            game("Quick", "let one = 1"),
            game("Plain", "let one = P[1]"),
        ));
    }
}

/// A move that says who sees it keeps positions from being shared.
#[test]
fn positions_are_shared_only_where_nothing_tells_them_apart() {
    for (first, second, reading) in [
        ("{1: 0, 2: 0}", "{2: 0, 1: 0}", "argmax(held)"),
        ("[{1: 0, 2: 0}]", "[{2: 0, 1: 0}]", "keys(held[1])[1]"),
        ("made({1: 0, 2: 0})", "made({2: 0, 1: 0})", "held(0)"),
        ("[0, 5]", "from_zero", "held[1] + 1"),
        (
            "[(0, [1]), (0, [2])]",
            "[(0, [2]), (0, [1])]",
            "sum(held)[2][1]",
        ),
        ("[1, 2]", "[2, 1]", "sum(held)"),
    ] {
        let game = |name: &str, seen: &str| {
            format!(
                "game {name} {{
                   players A
                   for k in 0..1 {{ A chooses from_zero[k] in [5 * k] }}
                   stage Last(held) {{ A chooses z in 0..1; payoff A = z * ({reading}) }}
                   A chooses x in 1..2 {seen}
                   play Last(if x == 1 then {first} else {second})
                 }}\n"
            )
        };
        output(&format!(
            "let made(map) = x => argmax(map)\n{}{}assert (spe of Quick).payoffs == (spe of Plain).payoffs",
            game("Quick", ""),
            game("Plain", "seen by A"),
        ));
    }
}
