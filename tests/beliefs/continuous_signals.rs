//! Signalling games with continuous moves, against the finite solver and the textbooks.

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::common::{output, refused};

const SPENCE: &str = "game Spence {
  players Worker, Market
  types Worker ~ {1: 1/2, 2: 1/2}
  Worker chooses years in interval(0, 4)
  Market chooses wage in interval(0, 3)
  payoff wage - years / type(Worker), -(wage - type(Worker))^2
}
let apart(e) = {Worker: {1: 0, 2: e}, Market: y => if y >= e then 2 else 1}
";

/// A last move that changes nothing sends a finite game to the continuous solver. Small payoffs make many ties.
#[test]
fn agrees_with_the_finite_solver_on_random_games() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(20);
    for round in 0..8 {
        let [types, signals, replies] = [2 + round / 6, 2 + round % 2, 2 + round / 2 % 2];
        let mut table = || {
            let mut row = |_| Vec::from_iter((0..replies).map(|_| random.random_range(0..5)));
            format!(
                "{:?}",
                Vec::from_iter((0..types).map(|_| Vec::from_iter((0..signals).map(&mut row))))
            )
        };
        let payoffs = format!(
            "payoff {}[type(S)][m][a], {}[type(S)][m][a]",
            table(),
            table()
        );
        let moves = format!(
            "players S, R; types S ~ uniform(1..{types}); S chooses m in 1..{signals}; R chooses a in 1..{replies}"
        );
        let mut script = format!(
            "game F {{ {moves}; {payoffs} }}\ngame C {{ {moves}; R chooses z in interval(0, 1); {payoffs} - z^2 }}\n"
        );
        for word in ["", "intuitive", "d1"] {
            script += &format!(
                "assert (pbe pure outcomes {word} of F).payoffs == (pbe pure {word} of C).payoffs
                let c = pbe {word} of C
                let f = pbe outcomes {word} of F
                assert not c.complete or c.finite == f.finite
                assert not (c.complete and f.finite) or c.payoffs == f.payoffs
                assert not f.finite or all([p in f.payoffs for p in c.payoffs])
                assert (verify pbe {word} of C profile=c.equilibria[1].strategies).holds\n"
            );
        }
        output(&script);
    }
}

/// On a grid, the ends of each range lie within a step of the exact ones.
#[test]
fn ranges_are_the_limits_of_finer_and_finer_grids() {
    for (cost, slow, able) in [("e", 7, 4), ("e^2", 9, 5), ("e + e^2 / 2", 8, 3)] {
        let game = |name: &str, years: &str, wages: &str| {
            format!(
                "game {name} {{ players W, M; types W ~ {{1: 1/2, 3: 1/2}}; W chooses e in {years}; M chooses w in {wages}
                payoff w - ({cost}) * (if type(W) == 1 then {slow} else {able}) / 5, -(w - type(W))^2 }}\n"
            )
        };
        let mut script = game("Exact", "interval(0, 4)", "interval(0, 4)");
        for steps in [4, 8, 16] {
            script += &game(
                &format!("Grid{steps}"),
                &format!("0..4 step 1/{steps}"),
                "1..3",
            );
            for (word, kind) in [
                ("", "Separating"),
                ("", "Pooling"),
                ("intuitive", "Separating"),
            ] {
                script += &format!(
                    "let exact = [x.strategies[W][3] for x in (pbe pure {word} of Exact).equilibria if x.kind == {kind}]
                    let grid = [expect(x.strategies[W][3]) for x in (pbe pure outcomes {word} of Grid{steps}).equilibria if x.kind == {kind}]
                    assert abs(min(exact) - min(grid)) <= 1/{steps} and abs(max(exact) - max(grid)) <= 1/{steps}\n"
                );
            }
        }
        output(&script);
    }
}

#[test]
fn hybrids_have_open_ends_and_the_textbook_odds() {
    let text = output(&format!("{SPENCE}pbe"));
    assert!(text.contains("(all of them, exact)"), "{text}");
    assert!(text.contains("Semi-separating, for 1/2 < x < 1."), "{text}");
    assert!(
        text.contains("type 1 with probability (1 - x)/x and type 2"),
        "{text}"
    );
    output(&format!(
        "{SPENCE}assert all([(verify pbe profile=e.strategies).holds for e in (pbe).equilibria])"
    ));
}

#[test]
fn textbook_models_have_their_least_cost_signals() {
    let bid = |own: &str, other: &str| {
        format!(
            "(t - {own}) * (if {own} > {other} then 1 else if {own} == {other} then 1/2 else 0)"
        )
    };
    let bidding = format!(
        "simultaneously {{ R chooses a in interval(0, 3); Rival chooses b in interval(0, 3) }}; payoff max(a, b) - e / t, {}, {}",
        bid("a", "b"),
        bid("b", "a")
    );
    let models = [
        // Study is productive, and the slow study as they would if they were known.
        (
            "R",
            "R chooses w in interval(0, inf); payoff w - e^2 / (2 * t), -(w - t * (1 + e))^2",
            "1",
            "2 + sqrt(5)",
        ),
        // Two firms bid for the worker.
        ("R, Rival", &bidding, "0", "1"),
        // Money is burned on advertising, which only repeat sales repay.
        (
            "R",
            "R chooses buy in 0..1; payoff buy * (6 * t - 2) - e, buy * (3 * t - 5)",
            "0",
            "4",
        ),
        // A central bank keeps inflation low to be believed, and then moves again.
        (
            "R",
            "R chooses x in interval(0, 4); S chooses p in interval(0, 4); payoff t * (e + p - x) - (e^2 + p^2) / 2, -(p - x)^2",
            "0",
            "2",
        ),
    ];
    for (receivers, rest, low, high) in models {
        output(&format!(
            "game G {{ players S, {receivers}; types S ~ {{1: 1/2, 2: 1/2}}; let t = type(S); S chooses e in interval(0, 20); {rest} }}
            let found = pbe pure d1
            assert found.complete and found.count == 1
            let signals = sort([play.e for play in keys(found.equilibria[1].outcome)])
            assert signals[1] == {low} and near(signals[2], {high}, 1e-12)"
        ));
    }
}

#[test]
fn cheap_talk_separates_only_with_a_small_bias() {
    output(
        "game Talk(b = 0) {
          players S, R
          types S ~ {0: 1/2, 1: 1/2}
          S chooses m in {Low, High}
          R chooses a in interval(0, 1)
          payoff -(a - type(S) - b)^2, -(a - type(S))^2
        }
        let kinds(b) = sort(distinct([e.kind for e in (pbe pure of Talk(b = b)).equilibria]))
        assert kinds(1/2) == [Pooling, Separating] and kinds(51/100) == [Pooling]",
    );
}

#[test]
fn verify_names_the_condition_that_fails() {
    let cases = [
        ("pbe profile=apart(1/2)", "Rationality"),
        (
            "pbe profile={Worker: {1: 0, 2: 1}, Market: y => if y == 22/7 then 0 else if y >= 1 then 2 else 1}",
            "Beliefs",
        ),
        ("pbe profile=apart(1) beliefs={Market: 1}", "BayesOnPath"),
        (
            "pbe profile=apart(1) beliefs={Market: {3: 1}}",
            "Rationality",
        ),
        (
            "pbe profile=apart(1) beliefs={Market: y => if y == 1 then 2 else 1}",
            "Rationality",
        ),
        ("intuitive profile=apart(101/100)", "Criterion"),
        ("d1 profile=apart(3/2)", "Criterion"),
    ];
    let asserts = cases
        .iter()
        .map(|(call, condition)| format!("assert (verify {call}).condition == {condition}"));
    output(&format!(
        "{SPENCE}{}
        assert (verify d1 profile=apart(1) beliefs={{Market: y => if y >= 1 then 2 else 1}}).holds
        assert (verify pbe profile={{Worker: {{1: 0, 2: 1}}, Market: y => min(2, 1 + y^2)}}).holds
        assert (verify nash profile={{Worker: {{1: 0, 2: 1}}, Market: y => if y == 0 then 1 else if y == 1 then 2 else 0}}).holds
        assert (verify nash profile=apart(3)).gain == 1/2
        assert (expected profile=apart(1)).payoffs == (5/4, 0)
        assert (best_response player=Worker profile=apart(1/2)).payoff == 13/8
        assert (best_response player=Market profile={{Worker: {{1: 1, 2: 1}}}}).payoff == -1/4",
        asserts.format("\n")
    ));
}

#[test]
fn other_games_and_bad_profiles_are_refused() {
    refused(&format!("{SPENCE}spe"), 9, &["beliefs", "pbe"]);
    refused(
        &format!("{SPENCE}verify pbe profile=apart(5)"),
        9,
        &["cannot choose 5"],
    );
    refused(
        &format!("{SPENCE}verify pbe profile=apart(1) beliefs={{Market: 7}}"),
        9,
        &["no type of Worker"],
    );
    let opening = "game G { players S, R; types S ~ {1: 1/2, 2: 1/2}";
    let misfits = [
        (
            "S chooses x in interval(0, type(S)); R chooses a in 0..1",
            "different intervals",
        ),
        (
            "S chooses x in interval(0, 1); R chooses b in 0..1; S chooses y in interval(0, 1); R chooses a in 0..1",
            "second signal",
        ),
        (
            "R chooses b in 0..1; S chooses x in interval(0, 1); R chooses a in 0..1",
            "does not open",
        ),
    ];
    for (moves, words) in misfits {
        refused(
            &format!("{opening}; {moves}; payoff x * a, a * type(S) }}\npbe"),
            2,
            &[words],
        );
    }
}
