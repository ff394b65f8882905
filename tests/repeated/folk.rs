use crate::common::output;

const MATCHING: &str = "game G(cost = 1) {
  players A, B, C
  simultaneously { A chooses a in 1..2; B chooses b in 1..2; C chooses c in 1..2 }
  payoff 0, 0, if a != b or b != c then 0 else if c == 1 then -1 else -cost
}\n";

/// Both take their first action with chance p, where p² = cost × (1 − p)².
#[test]
fn an_irrational_minmax_value_decides_targets_exactly() {
    output(&format!(
        "{MATCHING}assert (minmax independent).mixtures[C][A][1] == 1/2 and (minmax independent of G(cost = 4)).values[C] == -4/9
        assert (folk of G target=(0, 0, -1/4)).holds and not (folk of G target=(0, 0, -1/4 - 1/10^30)).holds
        let found = minmax independent of G(cost = 2)
        assert found.exact and near(found.values[C], 4 * sqrt(2) - 6, 1e-14)
        assert (folk of G(cost = 2) target=(0, 0, -0.343145750507619804)).holds
        let below = folk of G(cost = 2) target=(0, 0, -0.343145750507619805)
        assert below.decided and not below.holds and below.cycle == []"
    ));
}

#[test]
fn a_large_familys_independent_punishment_is_bounded() {
    output(
        "game Herd {
          players P[1..20]
          simultaneously { P[i] chooses side[i] in {L, R} }
          payoff P[i] = if count(side, side[i]) == 20 then -1 else 0
        }
        let found = minmax independent
        assert not found.exact and found.bounds[P[1]] == (-1/2, -1/2^19)
        game Volunteer {
          players P[1..20]
          simultaneously { P[i] chooses act[i] in {Help, Watch} }
          payoff P[i] = if act[i] == Help then 1 else if Help in act then 2 else 0
        }
        assert (minmax independent).exact and (minmax independent).values[P[1]] == 1",
    );
}

#[test]
fn the_perfect_payoffs_hold_the_stage_games_mixed_equilibria() {
    output(
        "let battle = bimatrix([[2, 0], [0, 1]], [[1, 0], [0, 2]])
        for discount in [0, 1/10] {
          assert sort((folk of repeated(battle, discount = discount)).spe) == [(2/3, 2/3), (1, 2), (2, 1)]
        }
        assert (folk of repeated(matrix([[3, -1], [-2, 1]]), discount = 999/1000)).spe == [(1/7, -1/7)]",
    );
}

#[test]
fn a_target_is_denied_only_with_a_proof_that_covers_mixed_actions() {
    let about = |target: &str| {
        output(&format!(
            "folk of repeated(bimatrix([[3, 0], [5, 1]], [[3, 5], [0, 1]]), discount = 1/5) target={target}"
        ))
    };
    assert!(about("(3, 3)").contains("no equilibrium gives the target"));
    assert!(
        about("(2, 2)").contains("is not settled") && !about("(2, 2)").contains("no equilibrium")
    );
    assert!(about("(1, 1)").contains("is among"));
}

#[test]
fn independent_punishments_read_like_a_textbooks() {
    insta::assert_snapshot!(output(&format!(
        "{MATCHING}explain minmax independent
        explain folk of repeated(G(cost = 2), discount = 1/2) target=(0, 0, -1/3)"
    )));
}
