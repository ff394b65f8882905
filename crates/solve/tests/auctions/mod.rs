//! Auctions with continuous values.

mod affiliated;
mod checker;
mod closed_forms;
mod continuous;
mod formula_checker;
mod optimal;
mod piecewise;
mod proofs;
mod random;
mod refusals;
mod simulation;
mod unequal;

use selten_game::Label;
use selten_game::auction::{Auction, Distribution, Format, Function, Terms};
use selten_math::polynomial::{Formula, Polynomial};
use selten_math::{Control, Rational, Real};
use selten_solve::auction::{Equilibrium, equilibrium};

/// Those that take every option.
const CLASSIC: [Format; 3] = [Format::FirstPrice, Format::SecondPrice, Format::AllPay];

fn rational(text: &str) -> Rational {
    text.parse().unwrap()
}

fn real(text: &str) -> Real {
    rational(text).into()
}

fn uniform(low: &str, high: &str) -> Distribution {
    Distribution::uniform(&real(low), &real(high)).unwrap()
}

fn power(k: &str) -> Distribution {
    Distribution::power(&real(k)).unwrap()
}

fn beta(a: &str, b: &str) -> Distribution {
    Distribution::beta(&real(a), &real(b)).unwrap()
}

fn exponential(rate: &str) -> Distribution {
    Distribution::exponential(&real(rate)).unwrap()
}

fn rule(f: impl Fn(f64) -> f64 + Send + Sync + 'static) -> Function {
    Function::new(move |x| Ok(f(x[0])))
}

fn polynomial(coefficients: &[&str]) -> Function {
    let polynomial = Polynomial::new(coefficients.iter().map(|c| rational(c)).collect());
    Function::from_formula(Formula::from_quotient(&polynomial.into(), 0))
}

fn cdf(function: Function) -> Distribution {
    Distribution::from_cdf(function, &real("0"), &real("1"), &Control::default()).unwrap()
}

fn sum_of_signals(bidders: usize) -> Function {
    Function::from_formula(
        (1..bidders).fold(Formula::variable(0), |sum, k| sum + Formula::variable(k)),
    )
}

fn among(distributions: &[Distribution], format: Format, reserve: &str, units: usize) -> Auction {
    let terms = Terms {
        format,
        reserve: rational(reserve),
        units,
    };
    Auction::new(Label::numbered(distributions.len()), distributions, terms).unwrap()
}

fn sale(bidders: usize, distribution: Distribution, format: Format, reserve: &str) -> Auction {
    among(&vec![distribution; bidders], format, reserve, 1)
}

#[track_caller]
fn solve(auction: &Auction) -> Equilibrium {
    equilibrium(auction, &Control::default()).unwrap()
}

#[track_caller]
fn assert_near(found: f64, wanted: f64, tolerance: f64) {
    assert!(
        (found - wanted).abs() <= tolerance,
        "found {found}, wanted {wanted}"
    );
}
