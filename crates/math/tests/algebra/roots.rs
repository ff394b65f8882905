use std::cmp::Ordering;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use selten_math::algebraic::{rational_between, real_roots, roots_between, sign_at, value_at};
use selten_math::polynomial::{Polynomial, Quotient};
use selten_math::{Control, Rational, Real};

fn polynomial(coefficients: &[i64]) -> Polynomial {
    Polynomial::from_integers(coefficients)
}

fn roots(polynomial: &Polynomial) -> Vec<Real> {
    real_roots(polynomial, &Control::default()).unwrap()
}

fn text(x: &Real) -> String {
    match x {
        Real::Algebraic(x) => x.text(),
        _ => x.as_rational().unwrap().to_string(),
    }
}

fn texts(polynomial: &Polynomial) -> Vec<String> {
    roots(polynomial).iter().map(text).collect()
}

#[test]
fn roots_print_as_radicals_where_they_can() {
    let golden =
        polynomial(&[-1, 1, 1]) * polynomial(&[-1, 3]).pow(2) * polynomial(&[1, 0, 0, 0, 1]);
    assert_eq!(
        texts(&golden),
        ["(-1 - sqrt(5))/2", "1/3", "(sqrt(5) - 1)/2"]
    );
    assert_eq!(
        texts(&polynomial(&[-8, 0, 9])),
        ["-2*sqrt(2)/3", "2*sqrt(2)/3"]
    );
    let half = Polynomial::constant(Rational::new(1, 2));
    assert_eq!(
        texts(&(polynomial(&[0, 1]).pow(99) - &half)),
        ["(1/2)^(1/99)"]
    );
    assert_eq!(
        texts(&(polynomial(&[1, -1]).pow(99) - &half)),
        ["1 - (1/2)^(1/99)"]
    );
    assert_eq!(
        texts(&polynomial(&[2, 0, -4, 0, 1]))[1],
        "-sqrt(2 - sqrt(2))"
    );
    assert_eq!(
        texts(&(polynomial(&[1, -1]).pow(3) - polynomial(&[0, 0, 0, 2]))),
        ["1/(1 + 2^(1/3))"]
    );
    assert_eq!(
        texts(&polynomial(&[-1, -1, 0, 0, 0, 1])),
        ["root of x^5 - x - 1 near 1.167303978"]
    );
}

#[test]
fn decimals_and_floats_are_correctly_rounded() {
    let Real::Algebraic(root) = &roots(&polynomial(&[-2, 0, 1]))[1] else {
        panic!("sqrt(2) is irrational")
    };
    assert_eq!(
        root.to_decimal(40),
        "1.4142135623730950488016887242096980785697"
    );
    assert_eq!(root.to_f64(), 2f64.sqrt());
    assert_eq!(root.negated().to_f64(), -(2f64.sqrt()));
}

#[test]
fn every_planted_root_is_found_once_and_in_order() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(3);
    for _ in 0..100 {
        let mut product = polynomial(&[3, 1, 1]);
        let mut planted = Vec::new();
        for _ in 0..3 {
            let a = random.random_range(-8..9);
            let b = random.random_range(1..5);
            let c = random.random_range(0..10);
            product *= &(polynomial(&[-a, b]) * polynomial(&[-c, 0, 1]));
            planted.extend([a as f64 / b as f64, (c as f64).sqrt(), -(c as f64).sqrt()]);
        }
        planted.sort_by(f64::total_cmp);
        planted.dedup();
        let found = roots(&product);
        assert_eq!(found.iter().map(Real::to_f64).collect::<Vec<_>>(), planted);
        assert!(
            found
                .iter()
                .all(|x| x.as_rational().is_some() == ((x.to_f64() * 12.0).fract() == 0.0))
        );
        assert!(found.iter().all(|x| sign_at(&product, x).is_eq()));
        let inside = roots_between(
            &product,
            &Rational::new(1, 3),
            &2.into(),
            &Control::default(),
        )
        .unwrap();
        assert_eq!(
            inside.len(),
            planted
                .iter()
                .filter(|x| (1.0 / 3.0..=2.0).contains(*x))
                .count()
        );
        for pair in found.windows(2) {
            let between = Real::from(rational_between(&pair[0], &pair[1]).unwrap());
            assert!(pair[0].compare(&between).is_lt() && between.compare(&pair[1]).is_lt());
        }
    }
}

#[test]
fn numbers_closer_than_any_float_are_told_apart() {
    let two = polynomial(&[-2, 0, 1]);
    let nearly = &two - Polynomial::constant(Rational::from(10).pow(-80));
    let x = roots(&two).remove(1);
    let y = roots(&nearly).remove(1);
    assert_eq!(x.compare(&y), Ordering::Less);
    assert_eq!(sign_at(&nearly, &x), Ordering::Less);
    assert_eq!(
        x.compare(&roots(&polynomial(&[-4, 0, 0, 0, 1]))[1]),
        Ordering::Equal
    );
    assert_eq!(roots(&(two * nearly)).len(), 4);
}

#[test]
fn a_rational_function_of_a_root_is_exact() {
    let x = roots(&(polynomial(&[-2, 0, 1]) * polynomial(&[-3, 0, 1]))).remove(2);
    let at = |top: &[i64], bottom: &[i64]| {
        let function = Quotient::new(polynomial(top), polynomial(bottom));
        value_at(&function, &x, &Control::default())
            .unwrap()
            .as_ref()
            .map(text)
    };
    assert_eq!(at(&[1], &[1, 1]).unwrap(), "sqrt(2) - 1");
    assert_eq!(at(&[0, 0, 3], &[-3, 0, 1]).unwrap(), "-6");
    assert_eq!(at(&[1], &[-2, 0, 1]), None);
}
