//! Monotone strategies against best responses on a grid, the `auction` query, and revenue equivalence.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::common::output;

const GRID: usize = 400;

/// The mean action of each of some firms with uniform costs, by damped best responses of a grid of types.
fn mean_actions(level: f64, slopes: &[Vec<f64>], tops: &[f64]) -> Vec<f64> {
    let mut means = vec![0.0; tops.len()];
    for _ in 0..300 {
        for own in 0..tops.len() {
            let pressure: f64 = slopes[own].iter().zip(&means).map(|(a, b)| a * b).sum();
            let costs = (0..GRID).map(|step| tops[own] * (step as f64 + 0.5) / GRID as f64);
            let actions = costs.map(|cost| ((level - pressure - cost) / 2.0).clamp(0.0, 3.0));
            means[own] = (means[own] + actions.sum::<f64>() / GRID as f64) / 2.0;
        }
    }
    means
}

#[test]
fn random_quadratic_games_agree_with_best_responses_on_a_grid() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(20);
    for _ in 0..12 {
        let level = random.random_range(1..9);
        let tops = [0; 2].map(|_| random.random_range(1..9));
        let [first, second] = [0; 2].map(|_| random.random_range(-3..4));
        let slopes = [
            vec![0.0, f64::from(first) / 2.0],
            vec![f64::from(second) / 2.0, 0.0],
        ];
        let means = mean_actions(level.into(), &slopes, &tops.map(f64::from));
        let cost = f64::from(tops[0]) / 4.0;
        let wanted = ((f64::from(level) - slopes[0][1] * means[1] - cost) / 2.0).clamp(0.0, 3.0);
        output(&format!(
            "game Random {{
               players A, B
               types A ~ uniform(0, {0})
               types B ~ uniform(0, {1})
               simultaneously {{ A chooses x in interval(0, 3); B chooses y in interval(0, 3) }}
               payoff x * ({level} - x - ({first}) * y / 2 - type(A)), y * ({level} - y - ({second}) * x / 2 - type(B))
             }}
             let found = bne
             assert found.complete and near(found.equilibria[1].strategies[A]({0} / 4), {wanted:.9}, 1e-4)",
            tops[0], tops[1]
        ));
    }
}

fn by_its_rules(bidders: usize, values: &str, paid: &str) -> String {
    format!(
        "game Rules {{
           players B[1..{bidders}]
           types B[i] ~ {values}
           simultaneously {{ B[i] chooses b[i] in interval(0, inf) }}
           let share(i) = if b[i] == max(b) then 1 / count(b, max(b)) else 0
           payoff B[i] = share(i) * type(B[i]) - ({paid})
         }}
         let found = (bne symmetric).equilibria[1]\n"
    )
}

#[test]
fn first_price_rules_agree_with_the_auction_query() {
    for (bidders, values, value) in [
        (2, "uniform(1000000, 3000000)", "2000000"),
        (3, "beta(2, 2)", "1/2"),
        (2, "beta(3/2, 5/2)", "1/3"),
        (4, "exponential(2)", "1"),
        (3, "normal(10, 1)", "11"),
    ] {
        let rules = by_its_rules(bidders, values, "share(i) * b[i]");
        output(&format!(
            "{rules}
             game Format {{ players B[1..{bidders}]; types B[i] ~ {values}; auction first_price }}
             assert near(found.strategies[B[1]]({value}), (auction).bids[B[1]]({value}), 1e-7 * {value})"
        ));
    }
}

#[test]
fn any_mix_of_payment_rules_leaves_the_bidders_what_revenue_equivalence_says() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(21);
    for _ in 0..8 {
        let bidders = random.random_range(2..4);
        let power = random.random_range(1..3);
        let [own, second, always] = [0; 3].map(|_| random.random_range(0..3));
        let paid = format!(
            "share(i) * (({own} + 1) * b[i] + {second} * sort(b)[{bidders} - 1]) + {always} * b[i]"
        );
        let rivals = power * (bidders - 1);

        // The type v gets the integral of its chance to win, v^rivals.
        let wanted = format!("{power} / (({rivals} + 1) * ({rivals} + 1 + {power}))");
        let rules = by_its_rules(bidders, &format!("power({power})"), &paid);
        output(&format!(
            "{rules} assert near(found.payoffs[B[1]], {wanted}, 1e-7)"
        ));
    }
}

#[test]
fn a_contest_without_a_formula_meets_its_first_order_condition() {
    output(
        "game Tullock {
           players P[1..2]
           types P[i] ~ uniform(1, 2)
           simultaneously { P[i] chooses x[i] in interval(0, 2) }
           payoff P[i] = type(P[i]) * x[i] / sum(x) - x[i]
         }
         let found = bne
         let effort = found.equilibria[1].strategies[P[1]]
         let rivals = [effort(1 + (k - 1/2) / 200) for k in 1..200]
         assert not found.exact and not found.complete
         for v in [1, 3/2, 2] {
           assert near(sum([v * y / (effort(v) + y)^2 for y in rivals]) / 200, 1, 1e-5)
         }",
    );
}

#[test]
fn the_working_has_the_differential_equation_and_its_boundary_condition() {
    let rules = by_its_rules(2, "uniform(0, 1)", "share(i) * b[i]");
    let working = output(&format!("{rules} explain bne symmetric"));
    assert!(working.contains("b′ = f · ((t - b)/F)"), "{working}");
    assert!(working.contains("where F = 0"), "{working}");
}
