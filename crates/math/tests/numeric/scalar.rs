//! Roots, maxima, slopes and special functions.

use std::f64::consts::PI;

use selten_math::Rational;
use selten_math::numeric::{
    derivative, ln_beta, ln_incomplete_beta, ln_one_minus_exp, maximum, root,
};

use crate::draw::{assert_near, cases};

#[test]
fn a_planted_change_of_sign_is_found_to_the_last_bits() {
    // Simple, repeated, vertical, a jump, and one whose values are huge.
    let shapes: [fn(f64) -> f64; 5] = [
        |t| t,
        |t| t.powi(3),
        f64::cbrt,
        f64::signum,
        |t| 1e300 * t.exp_m1(),
    ];
    for mut draw in cases(300) {
        let shape = draw.one_of(&shapes);
        let size = draw.one_of(&[1.0, 1e-100, 1e100, -1.0]);
        let planted = size * draw.one_of(&[0.0, 1.0]) * draw.float(-1.0, 1.0);
        let low = planted - size * draw.float(0.01, 3.0);
        let high = planted + size * draw.float(0.01, 3.0);
        let found = root(&|x| Ok(shape((x - planted) / size)), low, high).unwrap();
        assert_near(found, planted, 1e-15 * planted.abs() + 1e-30 * size.abs());
    }
}

#[test]
fn without_a_change_of_sign_the_root_is_the_better_end() {
    assert_eq!(root(&|x| Ok(x * x + 1.0), -1.0, 2.0), Ok(-1.0));
    assert_eq!(root(&|x| Ok(x - 2.0), -1.0, 2.0), Ok(2.0));
    assert_eq!(root(&|x| Ok(x), 3.0, 3.0), Ok(3.0));
}

#[test]
fn a_planted_peak_is_found_even_at_a_kink_or_an_end() {
    let shapes: [fn(f64) -> f64; 4] = [
        |t| -t * t,
        |t| -t.abs(),
        |t| -t.powi(4),
        |t| t.min(-50.0 * t),
    ];
    for mut draw in cases(300) {
        let shape = draw.one_of(&shapes);
        let size = draw.one_of(&[1.0, 1e-30, 1e30]);
        let planted = size * draw.float(-1.5, 1.5);
        let f = &|x: f64| Ok(shape((x - planted) / size));
        let (place, height) = maximum(f, -size, size, 1e-8 * size).unwrap();
        assert_near(place, planted.clamp(-size, size), 2e-8 * size);
        assert_eq!(Ok(height), f(place));
    }
    assert_eq!(maximum(&|_| Ok(7.0), 0.0, 1.0, 1e-9).unwrap().1, 7.0);
}

#[test]
fn slopes_are_those_of_calculus() {
    for mut draw in cases(50) {
        let x = draw.float(-2.0, 2.0);
        assert_near(
            derivative(&|x| Ok(x.powi(6)), x, 0.5).unwrap(),
            6.0 * x.powi(5),
            1e-11,
        );
        assert_near(
            derivative(&|x| Ok(x.sin()), x, 1e-2).unwrap(),
            x.cos(),
            1e-12,
        );
    }
}

fn factorial(n: i64) -> Rational {
    (1..=n).map(Rational::from).product()
}

#[test]
fn the_beta_function_has_its_closed_forms() {
    for mut draw in cases(100) {
        let [a, b] = [(); 2].map(|()| draw.whole(1, 40));
        let exact = factorial(a - 1) * factorial(b - 1) / factorial(a + b - 1);
        assert_near(ln_beta(a as f64, b as f64), exact.to_f64().ln(), 1e-13);
        let share = draw.float(0.001, 0.999);
        assert_near(
            ln_beta(share, 1.0 - share),
            (PI / (PI * share).sin()).ln(),
            1e-12,
        );
        let far = 10f64.powf(draw.float(-12.0, 12.0));
        assert_near(ln_beta(far, 1.0), -far.ln(), 1e-12);
    }
}

#[test]
fn the_incomplete_beta_function_is_a_binomial_tail() {
    for mut draw in cases(100) {
        let [a, b] = [(); 2].map(|()| draw.whole(1, 15));
        let x = Rational::new(draw.whole(1, 99), draw.one_of(&[100, 100, 1_000_000_000]));
        let n = a + b - 1;
        let mut tail = Rational::ZERO;
        for k in a..=n {
            let ways = factorial(n) / factorial(k) / factorial(n - k);
            tail += ways * x.pow(k) * (Rational::ONE - &x).pow(n - k);
        }
        let [a, b] = [a as f64, b as f64];
        let found = ln_incomplete_beta(a, b, ln_beta(a, b), x.to_f64().ln());
        assert_near(found, tail.to_f64().ln(), 1e-12);
    }
    let whole = ln_beta(2.0, 1.0);
    assert_near(ln_incomplete_beta(2.0, 1.0, whole, -1e4), -2e4, 1e-9);
    assert_eq!(ln_incomplete_beta(2.0, 1.0, whole, 0.0), 0.0);
    assert_eq!(
        ln_incomplete_beta(2.0, 1.0, whole, f64::NEG_INFINITY),
        f64::NEG_INFINITY
    );
}

#[test]
fn the_complement_of_a_complement_keeps_its_digits() {
    for x in [-1e-200, -1e-9, -0.5, -std::f64::consts::LN_2, -3.0, -600.0] {
        assert_near(ln_one_minus_exp(ln_one_minus_exp(x)) / x, 1.0, 1e-12);
    }
}
