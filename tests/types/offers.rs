//! Offers to players with continuous types, and chance that nobody sees: against textbook formulas, and against grids.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::common::{output, refused};

/// The buyer's type is drawn from `values`, and the prices are chosen in `prices`.
fn durable_good(values: &str, prices: &str, discount: &str) -> String {
    format!(
        "let d = {discount}
         game Coase {{
           players Seller, Buyer
           types Buyer ~ {values}
           Seller chooses first in {prices}
           Buyer chooses {{
             Buy -> payoff first, type(Buyer) - first
             Wait -> {{
               Seller chooses second in {prices}
               Buyer chooses {{ Buy -> payoff d * second, d * (type(Buyer) - second); Wait -> payoff 0, 0 }}
             }}
           }}
         }}\n"
    )
}

#[test]
fn two_periods_of_a_durable_good_are_as_sobel_and_takahashi_say() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for top in ["1", "7/3", "10^30"] {
        let discount = format!("{}/10", random.random_range(1..10));
        let game = durable_good(
            &format!("uniform(0, {top})"),
            &format!("interval(0, {top})"),
            &discount,
        );
        output(&format!(
            "{game}
             let found = pbe
             let only = found.equilibria[1]
             let cutoff = {top} * (2 - d) / (4 - 3 * d)
             assert found.complete and found.exact and found.count == 1
             assert only.play.first == cutoff * (2 - d) / 2 and only.play.second == cutoff / 2
             assert only.cutoffs[Buyer] == [cutoff / 2, cutoff]
             assert expect(only.beliefs[Seller][(only.play.first, Wait)]) == cutoff / 2
             assert only in found"
        ));
    }
}

#[test]
fn a_seller_who_commits_to_the_monopoly_price_is_not_believed() {
    let game = durable_good("uniform(0, 1)", "interval(0, 1)", "1/2");
    output(&format!(
        "{game}
         let buyer(seen) =
           if len(seen) == 2 then (if seen[1] >= seen[2] then Buy else Wait)
           else if seen[1] >= seen[4] then Buy else Wait
         let stubborn = {{Seller: seen => if seen == \"Start\" then 1/2 else 1, Buyer: buyer}}
         assert not (verify pbe profile=stubborn).holds and not (stubborn in (pbe))
         assert (expected profile=stubborn).payoffs == (1/4, 1/8)"
    ));
}

/// One offer, which the owner of a good takes or leaves.
fn lemons(values: &str, offers: &str, gain: &str) -> String {
    format!(
        "{{
           players Buyer, Owner
           types Owner ~ {values}
           Buyer chooses offer in {offers}
           Owner chooses {{ Accept -> payoff {gain} * type(Owner) + 1/2 - offer, offer; Reject -> payoff 0, type(Owner) }}
         }}"
    )
}

#[test]
fn finer_grids_of_lemons_come_nearer_to_the_continuous_answer() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
    for _ in 0..3 {
        let gain = format!("{}/10", random.random_range(5..15));
        let smooth = lemons("uniform(0, 1)", "interval(0, 2)", &gain);
        let grid = lemons(
            "uniform([(k - 1/2) / n for k in 1..n])",
            "[k / n for k in 0..n]",
            &gain,
        );
        output(&format!(
            "game Smooth {smooth}
             game Grid(n = 4) {grid}
             let exact = (pbe of Smooth).payoffs[1][Buyer]
             let accept(seen) = if seen[2] >= seen[1] then Accept else Reject
             let gap(n) = exact - (best_response of Grid(n = n) player=Buyer profile={{Owner: accept}}).payoff
             assert all([0 <= gap(n) and gap(n) <= 1 / n^2 for n in [4, 8, 16]])"
        ));
    }
}

#[test]
fn every_best_offer_is_listed_and_a_range_is_not_called_complete() {
    let posted = |payoff: &str| {
        format!(
            "game Posted {{
               players Seller, Buyer
               types Buyer ~ uniform(0, 1)
               Seller chooses p in interval(0, 1)
               Buyer chooses {{ Buy -> payoff {payoff}, type(Buyer) - p; Leave -> payoff 0, 0 }}
             }}\n"
        )
    };
    let twin_peaks = posted("-(p - 1/4)^2 * (p - 3/4)^2");
    output(&format!(
        "{twin_peaks}
         assert [e.play.p for e in (pbe pure).equilibria] == [1/4, 3/4, 1]
         assert (pbe pure).complete and not (pbe).complete"
    ));
    output(&format!(
        "{}assert not (pbe pure).complete and not (pbe pure).finite",
        posted("0")
    ));
}

#[test]
fn a_type_that_a_number_gives_away_is_refused_but_can_be_tested() {
    let game = "game School {
          players Worker, Market
          types Worker ~ uniform(1, 2)
          Worker chooses years in interval(0, 4)
          Market chooses wage in interval(0, 3)
          payoff wage - years * (3 - type(Worker)), -(wage - type(Worker))^2
        }
        let pooled(off) = {Worker: 0, Market: y => if y == 0 then 3/2 else off}\n";
    output(&format!(
        "{game}
         assert (verify pbe profile=pooled(1)).holds and (verify pbe profile=pooled(5/4)).holds
         assert (verify bne profile=pooled(1/2)).holds and not (verify pbe profile=pooled(1/2)).holds"
    ));
    refused(
        &format!("{game}pbe"),
        9,
        &["Market must infer a type from a continuous move"],
    );
}

#[test]
fn the_working_has_the_equation_of_the_cutoff() {
    let printed = output(&(durable_good("uniform(0, 1)", "interval(0, 1)", "1/2") + "explain pbe"));
    for step in [
        "so second = cutoff/2",
        "so cutoff = 4*first/3",
        "so first = 9/20",
    ] {
        assert!(printed.contains(step), "{printed}");
    }
}

#[test]
fn a_newsvendor_orders_the_critical_quantile() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(3);
    for _ in 0..4 {
        let cost = random.random_range(1..5);
        let price = cost + random.random_range(1..5);
        output(&format!(
            "game Stall {{
               players Vendor
               Vendor chooses stock in interval(0, 100)
               chance demand ~ uniform(20, 80)
               payoff Vendor = {price} * min(stock, demand) - {cost} * stock
             }}
             assert (equilibria).play.stock == 80 - 60 * {cost} / {price} and (equilibria).complete"
        ));
    }
}
