//! Several moves that are chosen together, against textbook formulas and fine grids at random parameters.

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::common::{output, refused};

/// A polynomial of degree two in x and y, which need not be concave.
struct Quadratic([i32; 6]);

impl Quadratic {
    fn random(random: &mut Xoshiro256PlusPlus) -> Quadratic {
        Quadratic(std::array::from_fn(|_| random.random_range(-5..=5)))
    }

    fn text(&self) -> String {
        let terms = self.0.iter().zip(["1", "x", "y", "x^2", "x * y", "y^2"]);
        terms
            .map(|(factor, term)| format!("({factor}) * {term}"))
            .join(" + ")
    }

    fn at(&self, (x, y): (f64, f64)) -> f64 {
        let terms = self.0.iter().zip([1.0, x, y, x * x, x * y, y * y]);
        terms.map(|(&factor, term)| f64::from(factor) * term).sum()
    }
}

/// The greatest value on a grid of the unit square, whose inner points miss the borders between pieces.
fn on_a_grid(function: impl Fn((f64, f64)) -> f64) -> f64 {
    let steps = (0..=401).map(|step| f64::from(step) / 401.0);
    let points = steps.clone().cartesian_product(steps);
    points.map(function).fold(f64::MIN, f64::max)
}

fn is_near(number: &str, on_grid: f64) -> String {
    format!(
        "assert {number} > {:.4} and {number} < {:.4}",
        on_grid - 0.001,
        on_grid + 0.1
    )
}

#[test]
fn a_menu_distorts_all_but_the_top_type() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..6 {
        let low = random.random_range(1..8);
        let high = low + random.random_range(1..4);
        let tenths = random.random_range(1..10);
        output(&format!(
            "let odds = {tenths} / 10
             game Menu {{
               players Seller, Buyer
               types Buyer ~ {{{low}: 1 - odds, {high}: odds}}
               for k in 1..2 {{ Seller chooses q[k] in interval(0, inf); Seller chooses p[k] in interval(0, inf) }}
               Buyer chooses k in 0..2
               if k == 0 {{ payoff 0, 0 }} else {{ payoff p[k] - q[k]^2 / 2, type(Buyer) * q[k] - p[k] }}
             }}
             let small = max(0, {low} - odds / (1 - odds) * ({high} - {low}))
             let profit = (1 - odds) * small^2 / 2 + odds * {high}^2 / 2
             let found = pbe pure outcomes
             assert found.payoffs == [(profit, odds * ({high} - {low}) * small)]
             assert found.exact and found.complete == (small > 0)"
        ));
    }
}

#[test]
fn a_leader_of_two_moves_gets_what_a_grid_finds() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
    for _ in 0..25 {
        let [taken, left, gain] = std::array::from_fn(|_| Quadratic::random(&mut random));
        let best = on_a_grid(|at| {
            if gain.at(at) > 0.37 {
                taken.at(at)
            } else {
                left.at(at)
            }
        });
        output(&format!(
            "game G {{
               players A, B
               A chooses x in interval(0, 1); A chooses y in interval(0, 1)
               B chooses {{ Take -> payoff {}, {}; Leave -> payoff {}, 37/100 }}
             }}
             let paid = (spe pure).payoffs[1][1]
             {}",
            taken.text(),
            gain.text(),
            left.text(),
            is_near("paid", best)
        ));
    }
}

#[test]
fn the_optimum_is_that_of_a_grid() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(3);
    for _ in 0..15 {
        let [inside, outside, test] = std::array::from_fn(|_| Quadratic::random(&mut random));
        let best = on_a_grid(|at| {
            if test.at(at) > 0.37 {
                inside.at(at)
            } else {
                outside.at(at)
            }
        });
        output(&format!(
            "game G {{
               players A, B, Town
               simultaneously {{ A chooses x in interval(0, 1); B chooses y in interval(0, 1) }}
               payoff x, y, (if {} > 37/100 then {} else {}) - x - y
             }}
             let best = (anarchy pure).optimum
             {}",
            test.text(),
            inside.text(),
            outside.text(),
            is_near("best", best)
        ));
    }
}

/// B's action is dominant, so the equilibria are A's best pairs, and not all that are best move by move.
#[test]
fn a_deviation_changes_both_moves() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(4);
    for _ in 0..25 {
        let payoff = Quadratic::random(&mut random);
        output(&format!(
            "game G {{
               players A, B
               simultaneously {{ A chooses x in interval(0, 1); A chooses y in interval(0, 1); B chooses z in interval(0, 1) }}
               payoff z * ({}), z
             }}
             let found = equilibria pure
             assert found.complete and len(found.payoffs) == 1
             {}",
            payoff.text(),
            is_near("found.payoffs[1][1]", on_a_grid(|at| payoff.at(at)))
        ));
    }
}

#[test]
fn two_moves_at_once_need_two_names() {
    let script = "game G {\n players F[1..2]\n simultaneously { F[i] chooses q[i] in 0..1; F[1] chooses q[1] in 0..1 }\n payoff 0, 0\n}\nshow";
    refused(script, 3, &["two moves at once"]);
}

#[test]
fn the_number_of_moves_tells_nobody_what_is_hidden() {
    let script = "game G {
        players A, B
        types B ~ {1: 1/2, 2: 1/2}
        if type(B) == 1 { simultaneously { A chooses x in interval(0, 1); A chooses y in interval(0, 1) } } else { A chooses x in interval(0, 1) }
        payoff 0, 0
      }
      bne";
    refused(script, 4, &["look the same"]);
}

#[test]
fn what_has_no_optimum_or_no_commitment_says_so() {
    let game = "game G {\n players A, B\n simultaneously { A chooses x in interval(0, inf); B chooses y in interval(0, inf) }\n payoff 2 * y - x, 2 * x - y\n}\n";
    refused(&format!("{game}anarchy pure"), 6, &["no bound"]);
    let game = game.replace("2 * y - x", "x");
    refused(
        &format!("{game}commit player=A"),
        6,
        &["no best commitment"],
    );
    let game = game.replace("y in interval(0, inf)", "y in 0..1");
    refused(&format!("{game}commit player=B"), 6, &["finite move"]);
}
