//! Rounding decides no test: it is settled by proof, or refused.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use selten::Session;

use crate::common::{output, refused};

#[test]
fn identities_are_ties() {
    for (a, b) in [
        ("sqrt(3) * sqrt(3)", "3"),
        ("sqrt(2) * sqrt(8)", "4"),
        ("sqrt(2) + sqrt(3) + sqrt(5)", "sqrt(5) + sqrt(3) + sqrt(2)"),
        ("sqrt(18)", "sqrt(2) + sqrt(8)"),
        ("(2^(1/3))^3", "2"),
        ("(-2)^(1/3) * 4^(1/3)", "-2"),
        ("1 / (sqrt(2) - 1)", "sqrt(2) + 1"),
        ("sqrt(3 + 2 * sqrt(2))^2", "(1 + sqrt(2))^2"),
        ("sqrt(2) / (sqrt(2) + sqrt(2))", "1/2"),
        ("sqrt(1009^2 * 1013)", "1009 * sqrt(1013)"),
        ("ln(2) + ln(3)", "ln(6)"),
        ("ln(1)", "0"),
        ("exp(ln(10))", "10"),
        ("ln(exp(1/3))", "1/3"),
        ("exp(1) * exp(2)", "exp(3)"),
        ("log2(8)", "3"),
        ("ln(1000) / ln(10)", "3"),
        ("2^log2(5)", "5"),
        (
            "sum([sqrt(k) for k in 1..500])",
            "sum([sqrt(k) for k in 1..500])",
        ),
    ] {
        output(&format!(
            "let (a, b) = ({a}, {b})\nassert a <= b and a >= b and not a < b and sign(a - b) == 0 and argmax([b, a]) == 1"
        ));
    }
}

#[test]
fn what_floats_miss_is_still_in_order() {
    output(
        "assert sqrt(10^40 + 1) > 10^20 and exp(-1000) > 0 and 1 + exp(-50) > 1 and 1 / (1 + exp(-50)) < 1
         assert floor(sqrt(3) * sqrt(3)) == 3 and ceil(sqrt(2) * sqrt(2)) == 2 and floor(sqrt(10^20 - 1)) == 10^10 - 1
         assert floor(ln(1000) / ln(10)) == 3 and sqrt(3) * sqrt(3) % 3 <= 0
         assert sort([sqrt(3) * sqrt(3), 3, 2], x => -x)[2] == 3
         assert risk({0: 1/3, 7: 2/3}, x => ln(3) * x) == Neutral",
    );
}

/// Zero, by an identity that is not known.
const HIDDEN_ZERO: &str = "let zero = sqrt(5 + 2 * sqrt(6)) - sqrt(2) - sqrt(3)\n";

#[test]
fn what_cannot_be_settled_is_refused() {
    for test in [
        "zero < 0",
        "0 >= zero",
        "(zero, 1) < (0, 2)",
        "sign(zero)",
        "floor(zero)",
        "ceil(1 + zero)",
        "(1 + zero) % 1",
        "1 / zero",
        "ln(zero)",
        "argmax([0, zero])",
        "argmin(1..2, k => k * zero)",
        "max([(0, 1), (zero, 2)])",
        "sort([0, zero])",
        "sort(1..2, k => k * zero)",
        "floor(exp(50))",
    ] {
        refused(&format!("{HIDDEN_ZERO}{test}"), 2, &["rounding", "near"]);
    }
    refused("1 / (sqrt(2) * sqrt(2) - 2)", 1, &["zero"]);
}

#[test]
fn what_rounding_barely_moves_is_computed_and_stays_approximate() {
    let printed = output(&format!(
        "{HIDDEN_ZERO}assert argmax([0, zero, 1]) == 3 and near(sqrt(zero) + sqrt(-zero) + abs(zero), 0, 1e-7)
         max(1, 1 + zero); min([1 + zero, 1, 2])"
    ));
    assert_eq!(printed, "≈1\n≈1\n");
}

#[test]
fn a_settled_game_is_exact() {
    output(
        "game Team {
           players A, B
           simultaneously { A chooses x in 1..3; B chooses y in 1..3 }
           let prize = if sqrt(x) * sqrt(y) >= 3 then 4 else 0
           payoff prize - x + (if sqrt(x) > sqrt(y) then 1/2 else 0), prize - y
         }
         assert (equilibria pure).count == 2 and (equilibria pure).exact",
    );
}

/// Against whole numbers: √a + √b and √c are in the order of 4ab and (c − a − b)², if c is the largest.
#[test]
fn sums_of_roots_are_in_the_order_of_their_squares() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut session = Session::new();
    let mut ties = 0;
    for _ in 0..600 {
        let free: i128 = random.random_range(1..50);
        let size = [10, 10_000, 100_000_000][random.random_range(0..3)];
        let [x, y]: [i128; 2] = [(); 2].map(|()| random.random_range(1..size));
        let a = free * x * x;
        let b = free * y * y;
        let c = free * (x + y) * (x + y) + random.random_range(-1..=1);
        let expected = (4 * a * b).cmp(&(c - a - b).pow(2)) as i32;
        match session.eval(&format!("sign(sqrt({a}) + sqrt({b}) - sqrt({c}))")) {
            Ok(sign) => assert_eq!(sign.to_string(), expected.to_string(), "{a}, {b}, {c}"),
            Err(error) => assert!(size > 10_000 || expected == 0 && size > 10, "{error}"),
        }
        ties += usize::from(expected == 0);
    }
    assert!(ties > 100);
}
