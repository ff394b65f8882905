//! The mixed equilibria of contests, against textbook formulas at random parameters.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::common::{output, refused};

/// `found` is the answer, and `drawn` the first player's strategy.
fn contest(players: u32, top: &str, payoff: &str, rest: &str) -> String {
    format!(
        "game G {{
           players P[1..{players}]
           simultaneously {{ P[i] chooses x[i] in interval(0, {top}) }}
           payoff P[i] = {payoff}
         }}
         let found = equilibria symmetric
         let drawn = found.equilibria[1].strategies[P[1]]
         {rest}"
    )
}

const HIGHEST: &str = "(if x[i] == max(x) then 1 / count(x, max(x)) else 0)";
const LOWEST: &str = "(if x[i] == min(x) then 1 / count(x, min(x)) else 0)";

#[test]
fn an_all_pay_auction_dissipates_its_prize() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..6 {
        let n = random.random_range(2..5);
        let k = random.random_range(1..4);
        let top = random.random_range(1..6);
        output(&contest(
            n,
            "inf",
            &format!("{top}^{k} * {HIGHEST} - x[i]^{k}"),
            &format!(
                "assert found.complete and found.exact and found.payoffs[1][1] == 0
                 assert {n} * expect(drawn, x => x^{k}) == {top}^{k}
                 assert expect(drawn) == {top} * {k} / ({k} + {n} - 1)
                 assert probability(drawn, x => x <= {top} / 2^({n} - 1)) == 1 / 2^{k}
                 assert found.equilibria[1] in found and (verify nash profile=found.equilibria[1]).exact"
            ),
        ));
    }
}

#[test]
fn sales_are_as_varian_says() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
    for _ in 0..6 {
        let n = random.random_range(2..5);
        let loyal = random.random_range(1..5);
        let informed = random.random_range(1..9);
        output(&contest(
            n,
            "2",
            &format!("if x[i] > 1 then 0 else x[i] * ({loyal} + {informed} * {LOWEST})"),
            &format!(
                "assert found.complete and found.payoffs[1][1] == {loyal}
                 assert probability(drawn, p => p < {loyal} / ({loyal} + {informed})) == 0
                 assert near(probability(drawn, p => p > 9/10)^({n} - 1), {loyal} / (9 * {informed}), 1e-9)"
            ),
        ));
    }
}

#[test]
fn costs_with_roots_are_exact_and_others_are_not() {
    let cost =
        |cost: &str, rest: &str| output(&contest(2, "1", &format!("{HIGHEST} - {cost}"), rest));
    cost(
        "sqrt(x[i])",
        "assert found.complete and expect(drawn) == 1/3",
    );
    cost(
        "(exp(x[i]) - 1)",
        "assert not found.exact and not found.complete and near(expect(drawn), 2 * ln(2) - 1, 1e-8)",
    );
    cost(
        "x[i] - max(0, x[i] - 1/2)",
        "assert not found.exact and near(probability(drawn, x => x < 5/8), 3/4, 1e-8)",
    );
}

#[test]
fn every_rank_may_have_a_prize() {
    output(&contest(
        3,
        "inf",
        "[0, 1, 3][1 + len([j for j in 1..3 if x[j] < x[i]])] - x[i]",
        "assert 3 * expect(drawn) == 4 and probability(drawn, x => x < 5/4) == 1/2",
    ));
}

/// If all who tie win, to bid the same is an equilibrium too.
#[test]
fn ties_decide_whether_it_is_the_only_one() {
    output(&contest(
        2,
        "1",
        "(if x[i] == max(x) then 1 else 0) - x[i]",
        "assert expect(drawn) == 1/2 and not found.complete",
    ));
}

#[test]
fn a_cap_that_binds_leaves_the_pure_equilibria() {
    let capped = contest(
        2,
        "1",
        &format!("2 * {HIGHEST} - x[i]"),
        "assert drawn == 1",
    );
    output(&capped);
}

#[test]
fn verify_takes_any_shared_distribution() {
    let all_pay = |rest: &str| contest(2, "1", &format!("{HIGHEST} - x[i]"), rest);
    output(&all_pay(
        "let low = verify nash profile=(uniform(0, 1/2), uniform(0, 1/2))
         assert low.gain == 1/4 and low.deviation == 1/2
         assert (expected profile=(power(2), power(2))).payoffs == (-1/6, -1/6)
         assert (uniform(0, 1), uniform(0, 1)) in found and not ((power(1/2), power(1/2)) in found)",
    ));
    refused(
        &all_pay("verify nash profile=(power(2), 0)"),
        8,
        &["every player"],
    );
    let wide = "verify nash profile=(uniform(0, 2), uniform(0, 2))";
    refused(&all_pay(wide), 8, &["outside"]);
}

#[test]
fn membership_is_not_decided_by_a_search() {
    // The war of attrition, against a rate that is wrong in the tenth digit.
    let payoff = "(if x[i] > x[3 - i] then 1 else if x[i] == x[3 - i] then 1/2 else 0) - min(x)";
    let attrition = |rest| contest(2, "inf", payoff, rest);
    output(&attrition(
        "assert (drawn, drawn) in found and not ((exponential(2), exponential(2)) in found)",
    ));
    let nearly = "let d = exponential(1 + 1/10^10); (d, d) in found";
    refused(&attrition(nearly), 8, &["cannot prove"]);
}
