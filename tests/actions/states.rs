//! Continuous moves in games with states, against textbook formulas at random parameters and against grids.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::common::{output, refused};

/// Alternating offers, in which `rejected` are the steps after a rejection.
fn offers(declarations: &str, rejected: &str, rest: &str) -> String {
    format!(
        "game G {{
           players Ann, Bob
           {declarations}
           state Turn(me in [Ann, Bob]) {{
             let you = if me == Ann then Bob else Ann
             me chooses x in interval(0, 1)
             you chooses {{
               Accept -> {{ payoff me = x; payoff you = 1 - x; end }}
               Reject -> {{ {rejected} }}
             }}
           }}
         }}
         {rest}"
    )
}

/// Pairs of different fractions strictly between 0 and 1.
fn shares(seed: u64) -> Vec<(String, String)> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut share = |bottom: u32| format!("({}/{bottom})", random.random_range(1..bottom));
    (0..5).map(|_| (share(19), share(23))).collect()
}

#[test]
fn alternating_offers_split_as_rubinstein_says() {
    for (a, b) in shares(1) {
        let asserts = format!(
            "let found = mpe
             let x = (1 - {b}) / (1 - {a} * {b})
             assert found.payoffs == [(x, 1 - x)] and found.complete and found.exact
             let only = found.equilibria[1]
             assert only.strategies[Ann](Turn(Ann)) == x and only in found
             assert only.strategies[Bob]((Turn(Ann), (1 + x) / 2)) == Reject
             assert (expected profile=only).values == only.values"
        );
        output(&offers(
            &format!("discount {a}, {b}"),
            "transition Turn(you)",
            &asserts,
        ));
    }
}

#[test]
fn a_random_proposer_expects_their_chance_of_proposing() {
    for (p, discount) in shares(2) {
        let draw = format!("{{Turn(Ann): {p}, Turn(Bob): 1 - {p}}}");
        output(&offers(
            &format!("discount {discount}; start {draw}"),
            &format!("transition {draw}"),
            &format!("assert (mpe).payoffs == [({p}, 1 - {p})] and (mpe).complete"),
        ));
    }
}

#[test]
fn a_risk_of_breakdown_works_as_a_discount() {
    for (risk, _) in shares(3) {
        output(&offers(
            "",
            &format!("transition {{end: {risk}, Turn(you): 1 - {risk}}}"),
            &format!("assert (mpe).payoffs[1][Ann] == 1 / (2 - {risk}) and (mpe).complete"),
        ));
    }
}

#[test]
fn whoever_has_the_lower_cost_of_delay_wins() {
    for (a, b) in shares(4) {
        output(&offers(
            "",
            &format!("payoff -{a}, -{b}; transition Turn(you)"),
            &format!(
                "let x = if {a} < {b} then 1 else {b}
                 assert (mpe).payoffs == [(x, 1 - x)] and not (mpe).complete"
            ),
        ));
    }
    let equal = "payoff -1/5, -1/5; transition Turn(you)";
    output(&offers("", equal, "assert not (mpe).finite"));
}

#[test]
fn a_horizon_is_solved_from_its_last_round() {
    let asserts = "assert (mpe).payoffs == [(3/4, 1/4)]
                   assert (mpe).equilibria[1].strategies[Ann](Turn(Ann)) == [3/4, 1/2, 1]";
    output(&offers(
        "discount 1/2; horizon 3",
        "transition Turn(you)",
        asserts,
    ));
}

#[test]
fn verify_finds_the_threat_that_is_not_credible() {
    let asserts = "let stubborn(me) = {Turn(me): 1/2, Turn(if me == Ann then Bob else Ann): x => if x <= 1/2 then Accept else Reject}
                   let halves = {Ann: stubborn(Ann), Bob: stubborn(Bob)}
                   assert (expected profile=halves).payoffs == (1/2, 1/2)
                   assert (verify mpe profile=halves).deviation == Accept and not (halves in (mpe))
                   assert (verify mpe profile=(mpe).equilibria[1]).holds";
    output(&offers("discount 1/2", "transition Turn(you)", asserts));
}

/// A grid of efforts can only do worse, and by no more than the square of its step allows.
#[test]
fn a_policy_is_the_limit_of_those_on_grids() {
    for (loss, discount) in shares(5) {
        output(&format!(
            "game Search(efforts = interval(0, 1)) {{
               players Worker
               discount {discount}
               state Idle {{ Worker chooses e in efforts; payoff -e^2; transition {{Work: e, Idle: 1 - e}} }}
               state Work {{ payoff 1; transition {{Idle: {loss}, Work: 1 - {loss}}} }}
             }}
             let best = policy
             let coarse = policy of Search(efforts = 0..1 step 1/100)
             assert best.exact and near(best.values[Idle], coarse.values[Idle], 1/1000)
             assert best.values[Idle] >= coarse.values[Idle] and near(best.policy[Idle], coarse.policy[Idle], 1/100)"
        ));
    }
}

#[test]
fn a_transition_that_can_go_wrong_is_refused_where_it_stands() {
    let game = |transition: &str| {
        format!(
            "game G {{\n players A\n discount 1/2\n state S {{\n A chooses x in interval(0, 2)\n transition {transition}\n }}\n}}\npolicy"
        )
    };
    refused(&game("{S: x, end: 1 - x}"), 6, &["negative"]);
    refused(&game("{S: x^2, end: 1 - x^2}"), 6, &["negative"]);
    refused(&game("{S: x, end: x}"), 6, &["add up to 1"]);
}
