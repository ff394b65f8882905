//! Scripts in, answers and errors out.

use crate::common::{output, refused};

const DILEMMA: &str = "game Dilemma {
  players Row, Col
  payoffs {
      | C    | D
    C | 3, 3 | 0, 5
    D | 5, 0 | 1, 1
  }
}
let both(s) = (s, s)\n";

#[test]
fn answers_read_like_a_textbooks() {
    insta::assert_snapshot!(output(&format!(
        "{DILEMMA}explain patience profile=both(grim(C, D))
        verify spe of repeated(Dilemma, discount = 9/10) profile=both(tit_for_tat(C))
        verify nash of repeated(Dilemma, rounds = 50) profile=both(grim(C, D))
        explain folk target=(2, 5/2)
        spe of repeated(Dilemma, rounds = 200)
        tournament of repeated(Dilemma, rounds = 10) strategies=[always(D), grim(C, D), {{C: 1/2, D: 1/2}}]"
    )));
}

#[test]
fn found_strategies_can_be_played_again() {
    output(&format!(
        "{DILEMMA}let long = repeated(Dilemma, rounds = 40)
        let best = best_response player=Row profile={{Col: grim(C, D)}}
        assert best.payoff == 39 * 3 + 5
        assert (expected profile=(best.strategy, grim(C, D))).payoffs[Row] == best.payoff
        assert (verify spe profile=(spe).equilibria[1]).holds and both(D) in (spe) and not (both(grim(C, D)) in (spe))
        let short = repeated(Dilemma, rounds = 2)
        assert (spe).equilibria[1].strategies[Col][(C, C)][D] == 1 and (spe).equilibria[1] in (spe)
        assert (info).nodes == 31 and (info).subgames == 5 and (equilibria).payoffs == [(2, 2)]"
    ));
}

#[test]
fn an_equilibrium_may_hold_at_one_discount_only() {
    output(
        "let even = bimatrix([[2, 0], [3, 1]], [[2, 3], [0, 1]])
        let found = patience profile=(tit_for_tat(1), tit_for_tat(1))
        assert found.spe_ranges == [(1/2, 1/2)] and found.nash_ranges == [(1/2, 1)]",
    );
}

#[test]
fn a_constant_sum_games_value_adds_up_over_the_rounds() {
    output(
        "let stage = matrix([[3, -1], [-2, 1]])
        let games = [repeated(stage), repeated(stage, discount = 1/2), repeated(stage, rounds = 70), repeated(stage, 1/2, 2)]
        assert [(value of g).value for g in games] == [1/7, 2/7, 10, 3/14]
        assert all([(verify spe of g profile=(value of g)).holds for g in games])",
    );
}

#[test]
fn among_three_players_a_strategy_must_say_whose_move_it_means() {
    let script = |test: &str| {
        format!(
            "game Club {{
              players P[1..3]
              simultaneously {{ P[i] chooses a[i] in {{C, D}} }}
              payoff P[i] = 2 * count(a, C) - (if a[i] == C then 3 else 0)
            }}
            strategy S {{
              Nice: C -> if {test} then Angry else Nice
              Angry: D -> Angry
            }}
            assert (patience profile=(S, S, S)).spe == 1/4"
        )
    };
    output(&script("D in last"));
    refused(&script("other == D"), 7, &["`other`", "last["]);
}

#[test]
fn slips_are_refused() {
    let slips: [(&str, &[&str]); 9] = [
        ("repeated(Dilemma, discount = 1)", &["never ends", "rounds"]),
        ("repeated(Dilemma, discount = 3/2)", &["between 0 and 1"]),
        ("repeated(Dilemma, rounds = 0)", &["at least one round"]),
        ("spe of repeated(Dilemma)", &["folk"]),
        (
            "patience of repeated(Dilemma, rounds = 3) profile=both(C)",
            &["last round"],
        ),
        (
            "patience of matrix([[1, 2], [3, 4]]) profile=(grim(1, 2, expect = 3), 1)",
            &["expect", "Col"],
        ),
        (
            "patience of matrix([[1, 2, 3]]) profile=both(tit_for_tat(1))",
            &["cannot play 2"],
        ),
        ("tournament strategies=[C]", &["rounds = 200"]),
        ("folk target=(1, 2, 3)", &["2 players"]),
    ];
    for (slip, words) in slips {
        refused(&format!("{DILEMMA}{slip}"), 10, words);
    }
    let count = "strategy Count {\n At(k in 1..2): C -> At(k + 1)\n}\npatience profile=both(Count)";
    refused(&format!("{DILEMMA}{count}"), 11, &["At(3)", "not a state"]);
}
