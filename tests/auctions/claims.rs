//! What games with continuous actions or types call complete, finite, exact or a member.

use crate::common::{output, refused};

fn duel(moves: &str, payoffs: &str, rest: &str) -> String {
    format!("game G(k = 1) {{\n  players A, B\n  {moves}\n  payoff {payoffs}\n}}\n{rest}")
}

const AT_ONCE: &str =
    "simultaneously { A chooses x in interval(0, 1); B chooses y in interval(0, 1) }";
const IN_TURN: &str = "A chooses x in interval(0, 1); B chooses y in interval(0, 1)";
const ENTRY: &str = "A chooses x in interval(0, 1); B chooses act in {In, Out}";

#[test]
fn a_mover_who_can_mix_leaves_the_pure_outcomes_incomplete() {
    let open = "assert not (spe).complete and not (spe).finite and (spe pure).complete and (spe pure).finite";
    output(&duel(IN_TURN, "(x - 1/2)^2, -(y - x)^2", open));
    // B is indifferent only at x = 1, and A goes there if B is likely enough to come in.
    output(&duel(
        ENTRY,
        "(if act == In then 3 else 0) - x, (if act == In then x - 1 else 0)",
        open,
    ));
    // A goes there whatever B does.
    output(&duel(
        ENTRY,
        "x + (if act == In then 1 else 0), (if act == In then x - 1 else 0)",
        open,
    ));
    let varied = "spe vary=k from=1/4 to=3/4";
    refused(
        &duel(IN_TURN, "(x - k)^2, -(y - x)^2", varied),
        4,
        &["pure"],
    );
}

/// If B came in now and then at x = 1/2, A would rather go a little higher.
#[test]
fn a_tie_at_a_limit_quantity_leaves_the_outcome_unique() {
    let payoffs = "(if act == Out then 2 else 0) - x, (if act == In then 1/2 - x else 0)";
    output(&duel(
        ENTRY,
        payoffs,
        "assert (spe).complete and (spe).finite and (spe).payoffs == [(3/2, 0)]",
    ));
}

#[test]
fn a_continuum_is_never_called_finite() {
    output(&duel(
        IN_TURN,
        "x - y, -(y - x)^2",
        "assert not (spe pure).finite",
    ));
    output(&duel(
        AT_ONCE,
        "-(x - y)^2, -(y - x)^2",
        "assert not (equilibria one).finite",
    ));
}

#[test]
fn a_curve_is_not_spanned_by_corners() {
    let asserts = "let found = equilibria pure
        assert found.complete and not found.polyhedral and not found.finite
        assert {A: 1/4, B: 1/2} in found and {A: 1/2, B: 1/2} not in found";
    output(&duel(
        AT_ONCE,
        "x * y^2 - x^2 / 2, x * y - y^3 / 3",
        asserts,
    ));
}

/// Each is content wherever the other plays 1/2, and otherwise wants 0.
#[test]
fn lines_that_cross_are_one_component() {
    let asserts = "let found = equilibria pure\nassert found.complete and found.components == 1";
    output(&duel(
        AT_ONCE,
        "-(x - 1/2)^2 * (y - 1/2)^2, -(x - 1/2)^2 * (y - 1/2)^2",
        asserts,
    ));
}

#[test]
fn a_point_of_zero_slope_need_not_be_best() {
    // The slope is zero at 1/4, 1/2 and 3/4, and the middle is a trough.
    let asserts = "let found = equilibria pure
        assert found.complete and [e.play.x for e in found.equilibria] == [1/4, 3/4]";
    output(&duel(AT_ONCE, "-((x - 1/2)^2 - 1/16)^2, -y^2", asserts));
    output(&duel(
        AT_ONCE,
        "x^3 - x, y",
        "assert (equilibria pure).count == 2",
    ));
    let asserts = "assert (equilibria pure).complete and {A: 1/3, B: 1/3} in (equilibria pure)";
    output(&duel(AT_ONCE, "-(x - y)^4, -(y - 1/3)^2", asserts));
}

#[test]
fn a_reply_is_a_member_only_by_proof() {
    let with = |rest: &str| duel(IN_TURN, "y, -(y - x)^2", rest);
    output(&with(
        "assert (spe).equilibria[1] in (spe) and {A: 1, B: (spe).equilibria[1].strategies[B]} in (spe)",
    ));
    output(&with(
        "assert {A: 1, B: x => x} in (spe) and {A: 1, B: x => 1} not in (spe)",
    ));
    output(&with("assert {A: 1 - 1e-12, B: x => x} not in (spe)"));
    output(&with(
        "assert {A: 1, B: x => if 0.40 < x < 0.41 then 0 else x} not in (spe)",
    ));
}

#[test]
fn an_exact_gain_counts_however_small() {
    let moves = "A chooses act in {L, R}; B chooses y in interval(0, 1)";
    let asserts = "let wrong = {A: L, B: {L: 1/2, R: 1/2 + 1e-9}}
        assert wrong not in (spe) and not (verify spe profile=wrong).holds";
    output(&duel(
        moves,
        "(if act == L then 1 else 0), 1 - (y - 1/2)^2",
        asserts,
    ));
}

#[test]
fn membership_follows_the_word_symmetric() {
    let asserts = "assert {A: 1, B: 0} in (equilibria pure) and {A: 1, B: 0} not in (equilibria pure symmetric)
        assert {A: 1/2, B: 1/2} in (equilibria pure symmetric)";
    output(&duel(
        AT_ONCE,
        "x * (3 - 2 * x - 4 * y) + x^2, y * (3 - 2 * y - 4 * x) + y^2",
        asserts,
    ));
}

#[test]
fn being_called_on_is_seeing_a_move() {
    let script = "game G {
          players A, B
          A chooses act in {In, Out} seen by A
          if act == Out { payoff 0, 2 } else {
            B chooses y in interval(0, 1); payoff 1 - 2 * y, -y^2
          }
        }
        equilibria";
    refused(script, 8, &["threat"]);
}

#[test]
fn a_best_response_pays_for_the_plays_that_pass_it_by() {
    output(
        "game G {
           players A
           chance coin ~ {Heads: 1/2, Tails: 1/2}
           if coin == Tails { payoff A = 0 } else {
             A chooses x in interval(0, 2); payoff A = x * (2 - x)
           }
         }
         assert (best_response player=A).payoff == 1/2",
    );
}

#[test]
fn two_moves_without_a_subgame_between_are_not_verified_one_at_a_time() {
    let script = "game G {
          players A, B
          B chooses y in interval(0, 1) seen by B
          A chooses first in {L, R}
          A chooses second in {L, R}
          payoff (if first == R and second == R then 2 else if first == L then 1 else 0), -y^2
        }
        assert (verify spe profile={A: seen => L, B: 0}).deviation == (R, R)";
    output(script);
}

fn gift(players: usize, costs: &str, payoff: &str, rest: &str) -> String {
    format!(
        "game Gift {{
           players D[1..{players}]
           types D[i] ~ {costs}
           simultaneously {{ D[i] chooses act[i] in {{Give, Shirk}} }}
           payoff D[i] = {payoff}
         }}\n{rest}"
    )
}

const GIFT: &str = "(if Give in act then 1 else 0) - (if act[i] == Give then type(D[i]) else 0)";

#[test]
fn cutoffs_are_members_only_if_they_are_equilibria() {
    let asserts = "assert (2/3, 2/3) in (bne cutoff) and (2/3, 2/3 + 1e-12) not in (bne cutoff)";
    output(&gift(2, "uniform(0, 2)", GIFT, asserts));
    output(&gift(
        2,
        "exponential(1)",
        &format!("10^12 + {GIFT}"),
        "assert (1/2, 1/2) not in (bne cutoff)",
    ));
    // A cutoff past the end of the support is the same strategy as one at the end.
    output(&gift(
        2,
        "uniform(1/4, 3/4)",
        GIFT,
        "assert (-5, 5) in (bne cutoff)",
    ));
}

#[test]
fn verify_names_the_type_that_gains_most_by_leaving_a_cutoff() {
    let script = "assert (verify bne profile=(2/3, 2/3)).holds
        assert (verify bne profile=(1/3, 2/3) epsilon=1/3).holds
        let found = verify bne profile=(1/3, 2/3)
        assert (found.holds, found.player, found.deviation, found.gain) == (false, D[1], Give, 1/3)
        found";
    let printed = output(&gift(2, "uniform(0, 2)", GIFT, script));
    assert!(printed.contains("With a type near 1/3"), "{printed}");

    let script = "let found = verify bne profile=(bne cutoff).equilibria[1]
        assert found.holds and not found.exact";
    output(&gift(3, "exponential(1)", GIFT, script));
}

#[test]
fn cutoffs_in_floats_reach_the_top_of_the_support() {
    // In floats, 1/5 + (9/10 − 1/5) is less than 9/10.
    let payoff = "if act[i] == Give then 1 - type(D[i]) else 0";
    let printed = output(&gift(5, "uniform(1/5, 9/10)", payoff, "bne cutoff"));
    assert!(printed.contains("always Give"), "{printed}");
}

#[test]
fn a_curve_of_cutoffs_is_not_spanned_by_corners() {
    // Cutoffs c and d are an equilibrium wherever c² + d² = 1.
    let payoff = "(if Give in act then 1 else 0) - (if act[i] == Give then type(D[i])^2 else 0)";
    let asserts = "let found = bne cutoff\nassert not found.complete and not found.finite and (3/5, 4/5) in found";
    output(&gift(2, "power(2)", payoff, asserts));
}

#[test]
fn that_higher_types_lean_one_way_is_proved() {
    let with = |cost: &str, rest: &str| {
        gift(
            2,
            "uniform(0, 1)",
            &format!("(if act[i] == Give then 1/2 - ({cost}) else 0)"),
            rest,
        )
    };
    output(&with("type(D[i])^3", "assert (bne).complete"));
    let bent = "(type(D[i]) - 1/32)^3 - type(D[i]) / 10^6";
    output(&with(
        bent,
        "assert (bne).count == 1 and not (bne).complete",
    ));
}
