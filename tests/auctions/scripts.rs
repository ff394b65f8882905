//! Auctions and continuous games, through the language.

use crate::common::{files_under, output, project, refused};

const SALE: &str = "game Sale(n = 2, least = 0, values = uniform(0, 1)) {
  players Bidder[1..n]
  types Bidder[i] ~ values
  auction first_price reserve=least
}\n";

fn duel(moves: &str, payoffs: &str, rest: &str) -> String {
    format!("game G(k = 1) {{\n  players A, B\n  {moves}\n  payoff {payoffs}\n}}\n{rest}")
}

const AT_ONCE: &str =
    "simultaneously { A chooses x in interval(0, 12); B chooses y in interval(0, 12) }";
const IN_TURN: &str = "A chooses x in interval(0, 12); B chooses y in interval(0, 12)";
const COURNOT: &str = "x * (12 - x - y), y * (12 - x - y)";

#[test]
fn a_bid_prints_as_a_formula_or_as_a_table() {
    assert!(
        output(&format!("{SALE}auction bid of Sale(least = 1/2)"))
            .contains("b(v) = (v^2 + 1/4)/(2v) for v ≥ 1/2")
    );
    let table = output(&format!(
        "{SALE}auction bid of Sale(values = exponential(1))"
    ));
    assert!(
        table.contains("to within") && table.contains("≈0.418023"),
        "{table}"
    );
}

#[test]
fn slips_in_an_auction_are_refused_where_they_stand() {
    refused(
        &format!("{SALE}auction bid of Sale(values = uniform([0, 1]))"),
        4,
        &["bids", "uniform(0, 1)"],
    );
    refused(
        &format!("{SALE}auction bid of Sale(values = cdf(v => 2 * v, 0, 1))"),
        6,
        &["from 0 to 1"],
    );
    refused(
        &format!("{SALE}(auction bid).bid(2)"),
        6,
        &["no bidder has the value 2"],
    );
    refused(
        &format!("{SALE}verify bne profile={{Bidder[1]: v => v}}"),
        6,
        &["Bidder[2]"],
    );
}

#[test]
fn finite_bids_split_ties_and_respect_the_reserve() {
    output(
        "game Grid(format = \"first_price\") {
           players Bidder[1..2]
           types Bidder[i] ~ {4: 1}
           auction format bids=0..3 reserve=1
         }
         let paid(game, a, b) = (expected of game profile={Bidder[1]: v => a, Bidder[2]: v => b}).payoffs
         assert paid(Grid, 2, 2) == (1, 1) and paid(Grid, 0, 0) == (0, 0)
         assert paid(Grid(format = \"second_price\"), 3, 0) == (3, 0)
         assert paid(Grid(format = \"all_pay\"), 3, 2) == (1, -2)",
    );
}

#[test]
fn a_test_of_a_parameter_and_a_signal_are_refused() {
    refused(
        &duel(
            AT_ONCE,
            "(if k > 1 then x else 0), y",
            "equilibria pure vary=k from=0 to=2",
        ),
        4,
        &["sweep"],
    );
    refused(
        &duel(
            &format!("types A ~ {{1: 1/2, 2: 1/2}}; {IN_TURN}"),
            COURNOT,
            "spe",
        ),
        6,
        &["beliefs", "`pbe`"],
    );
}

#[test]
fn a_reply_with_a_root_is_worked_back_from() {
    // B replies with y = sqrt(9 - x), so A's best is x = 6.
    let asserts = "assert (spe).exact and (spe).play.x == 6\nspe";
    let printed = output(&duel(IN_TURN, "x * y, 9 * y - y^3 / 3 - x * y", asserts));
    assert!(printed.contains("y = sqrt(9 - x)"), "{printed}");
}

#[test]
fn a_reply_without_a_formula_is_searched_through() {
    // B's reply has y^5 + y = 12 - x, so A's best has 6y^5 + 2y = 12.
    let asserts =
        "let y = (spe).play.y\nassert not (spe).exact and near(6 * y^5 + 2 * y, 12, 1e-4)";
    output(&duel(
        IN_TURN,
        "x * y, (12 - x) * y - y^6 / 6 - y^2 / 2",
        asserts,
    ));
}

#[test]
fn a_threat_is_a_nash_equilibrium_but_not_a_perfect_one() {
    let asserts = "let threat = {A: 4, B: x => if x <= 4 then 4 else 12}
        assert (verify nash profile=threat).holds and not (verify spe profile=threat).holds
        assert (verify spe profile=(spe).equilibria[1]).holds and (spe).equilibria[1].strategies[B](2) == 5";
    output(&duel(IN_TURN, COURNOT, asserts));
}

#[test]
fn cutoffs_come_with_their_corners_and_continua() {
    output(
        "game Gift(n = 2, costs = uniform(0, 2)) {
           players Donor[1..n]
           types Donor[i] ~ costs
           simultaneously { Donor[i] chooses act[i] in {Shirk, Give} }
           payoff Donor[i] = (if Give in act then 1 else 0) - (if act[i] == Give then type(Donor[i]) else 0)
         }
         let line = bne cutoff of Gift(costs = uniform(0, 1))
         assert not line.finite and (1/3, 2/3) in line and not ((1/3, 1/3) in line)
         assert [e.cutoffs for e in (bne cutoff of Gift(costs = uniform(1/4, 3/4))).equilibria] == [(1/4, 3/4), (1/2, 1/2), (3/4, 1/4)]
         let c = (bne cutoff of Gift(costs = exponential(1/2))).equilibria[1].cutoffs[1]
         assert near(c, exp(-c / 2), 1e-9)",
    );
}

#[test]
fn the_scripts_of_the_formats_hold() {
    for script in files_under(&project().join("tests/auctions"), "game") {
        output(&std::fs::read_to_string(script).unwrap());
    }
}

#[test]
fn a_format_refuses_what_it_cannot_mean() {
    let sale = |draws: &str, step: &str| {
        format!("game G {{\n  players B[1..3]\n  {draws}\n  auction {step}\n}}\nauction bid")
    };
    let private = "types B[i] ~ uniform(0, 1)";
    refused(&sale(private, "dutch units=2"), 4, &["one unit"]);
    refused(
        &sale(private, "optimal reserve=1/2"),
        4,
        &["sets a reserve"],
    );
    refused(
        &sale(private, "third_price units=2"),
        4,
        &["two more bidders"],
    );
    refused(
        &sale(private, "second_price value=type(B[1])"),
        4,
        &["alike"],
    );

    let field = |signals: &str| {
        format!("chance oil ~ uniform(0, 1) seen by nobody; types B[i] ~ {signals}")
    };
    let around = field("uniform(0, 2 * oil)");
    refused(&sale(&around, "optimal value=oil"), 4, &["independent"]);
    refused(
        &sale(&around, "all_pay value=oil"),
        4,
        &["no monotone equilibrium"],
    );
    refused(
        &sale(&field("uniform(oil, 1/2)"), "dutch"),
        4,
        &["no distribution"],
    );
    refused(
        &sale(&field("uniform(0, i * oil)"), "dutch"),
        3,
        &["one distribution"],
    );
    refused(
        &sale(&around.replace(" seen by nobody", ""), "dutch"),
        3,
        &["seen by nobody"],
    );
}
