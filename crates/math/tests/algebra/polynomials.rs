//! Polynomials in one variable and in several, against their values and against schoolbook algorithms.

use selten_math::polynomial::{Multivariate, Polynomial, Quotient, factors, integer};
use selten_math::{Integer, Rational};

use super::schoolbook::{self, value_of};
use crate::draw::{Draw, cases};

fn at(polynomial: &Polynomial, x: &Rational) -> Rational {
    schoolbook::value(polynomial.coefficients(), x)
}

#[test]
fn arithmetic_agrees_with_arithmetic_on_values() {
    for mut draw in cases(150) {
        let a = draw.polynomial(7);
        let b = draw.polynomial(3);
        let x = draw.rational();
        let at_a = at(&a, &x);
        let at_b = at(&b, &x);
        assert_eq!(a.at(&x), at_a);
        assert_eq!(a.sign_at(&x), at_a.sign());
        assert_eq!(at(&(&a - &b), &x), &at_a - &at_b);
        assert_eq!(at(&(&a * &b), &x), &at_a * &at_b);
        assert_eq!(at(&b.compose(&a), &x), at(&b, &at_a));

        let [m, n] = [draw.below(3), draw.below(5)];
        let product = Polynomial::product_of_powers(&[(a, m), (b, n)]);
        assert_eq!(at(&product, &x), at_a.pow(m as i64) * at_b.pow(n as i64));
    }
}

#[test]
fn a_long_sparse_polynomial_has_the_value_of_its_terms() {
    for mut draw in cases(20) {
        let mut coefficients = vec![Rational::ZERO; 200];
        for _ in 0..4 {
            let place = draw.below(200);
            coefficients[place] = draw.rational();
        }
        let x = draw.small();
        let wanted = schoolbook::value(&coefficients, &x);
        assert_eq!(Polynomial::new(coefficients).at(&x), wanted);
    }
}

#[test]
fn division_interpolation_and_integration_undo_their_opposites() {
    for mut draw in cases(100) {
        let a = draw.polynomial(6);
        let b = draw.polynomial(3);
        if !b.is_zero() {
            let (quotient, rest) = a.div_rem(&b);
            assert!(rest.is_zero() || rest.degree() < b.degree());
            assert_eq!(quotient * &b + rest, a);
        }
        let nodes = (-3..4).map(Rational::from);
        let points: Vec<_> = nodes.map(|x| (x.clone(), at(&a, &x))).collect();
        assert_eq!(Polynomial::through(&points), a);

        let from = draw.rational();
        assert_eq!(a.integral(&from).derivative(), a);
        assert!(at(&a.integral(&from), &from).is_zero());
    }
}

#[test]
fn the_greatest_common_divisor_is_euclids() {
    for mut draw in cases(150) {
        let common = draw.polynomial(2).pow(draw.below(3));
        let a = draw.polynomial(3) * &common;
        let b = draw.polynomial(3) * &common;
        let last = schoolbook::remainders(a.coefficients(), b.coefficients()).pop();
        assert_eq!(a.gcd(&b), Polynomial::new(last.unwrap()).monic());
    }
}

#[test]
fn the_resultant_is_sylvesters_determinant() {
    for mut draw in cases(150) {
        let a = draw.polynomial(4);
        let b = draw.polynomial(3);
        let wanted = if a.is_zero() || b.is_zero() {
            Rational::ZERO
        } else {
            schoolbook::resultant(a.coefficients(), b.coefficients())
        };
        assert_eq!(a.resultant(&b), wanted);
    }
}

/// A primitive polynomial that is irreducible by Eisenstein's criterion, moved sideways.
fn irreducible(draw: &mut Draw) -> Vec<Integer> {
    let prime = draw.one_of(&[2, 3, 5, 1_000_000_007]);
    let mut coefficients = vec![prime * draw.one_of(&[-1, 1, 7])];
    for _ in 0..draw.below(5) {
        coefficients.push(prime * draw.whole(-2, 2));
    }
    coefficients.push(draw.one_of(&[1, 1, 11, 13]));
    let moved = Polynomial::new(vec![draw.small(), Rational::ONE]);
    let polynomial = Polynomial::from_integers(&coefficients);
    polynomial.compose(&moved).primitive()
}

#[test]
fn planted_irreducible_factors_are_found() {
    for mut draw in cases(40) {
        let mut planted: Vec<_> = (0..=draw.below(4))
            .map(|_| irreducible(&mut draw))
            .collect();
        let mut product = Polynomial::one();
        for factor in &planted {
            product *= &Polynomial::from_integers(factor).pow(1 + draw.below(2));
        }
        planted.sort();
        planted.dedup();
        let mut found = factors(&product.square_free().primitive());
        found.sort();
        assert_eq!(found, planted);
    }
}

#[test]
fn x_to_the_n_less_one_has_a_factor_for_each_divisor_of_n() {
    for n in 1..=24 {
        let polynomial = (Polynomial::variable().pow(n) - Polynomial::one()).primitive();
        let found = factors(&polynomial);
        assert_eq!(found.len(), (1..=n).filter(|d| n % d == 0).count(), "{n}");
        let product = found.into_iter().reduce(|a, b| integer::multiply(&a, &b));
        assert_eq!(product.unwrap(), polynomial);
    }
}

#[test]
fn equal_quotients_are_equal_values() {
    for mut draw in cases(100) {
        let [a, b, c, d] = [(); 4].map(|()| draw.polynomial(2));
        if b.is_zero() || c.is_zero() || d.is_zero() {
            continue;
        }
        let f = Quotient::new(a.clone(), b.clone());
        let g = Quotient::new(c.clone(), d);
        assert_eq!(Quotient::new(&a * &c, &b * &c), f);
        assert_eq!(&f + &g - &g, f);
        assert_eq!(&f * &g / &g, f);
        assert_eq!(
            (&f * &g).derivative(),
            f.derivative() * &g + &f * g.derivative()
        );
        let x = Rational::new(101, 7);
        assert_eq!(f.at(&x), Some(at(&a, &x) / at(&b, &x)));
    }
}

#[test]
fn operations_in_several_variables_agree_with_values() {
    for mut draw in cases(100) {
        let a = draw.multivariate(3, 4, 3);
        let b = draw.multivariate(3, 3, 1);
        let point = draw.rationals(3);
        let at_a = value_of(&a, &point);
        let at_b = value_of(&b, &point);
        assert_eq!(a.at(&point), at_a);
        assert_eq!(value_of(&(&a * &b - &b), &point), &at_a * &at_b - &at_b);
        assert_eq!(value_of(&b.pow(3), &point), at_b.pow(3));

        let [x, y, z] = [&point[0], &point[1], &point[2]].map(Rational::clone);
        let substituted = value_of(&a, &[x.clone(), at_b, z.clone()]);
        assert_eq!(value_of(&a.substitute(1, &b), &point), substituted);
        let renamed = a.renamed(&|variable| [2, 0, 2][variable]);
        assert_eq!(
            value_of(&renamed, &point),
            value_of(&a, &[z.clone(), x.clone(), z.clone()])
        );
        let fixed = a.fix(&|variable| (variable == 1).then(|| y.clone()));
        assert_eq!(value_of(&fixed, &[x, Rational::ONE, z]), at_a);

        let leibniz = a.derivative(0) * &b + &a * b.derivative(0);
        assert_eq!((&a * &b).derivative(0), leibniz);
    }
}

#[test]
fn a_planted_common_factor_in_several_variables_is_found() {
    for mut draw in cases(60) {
        let common = draw.multivariate(3, 3, 1).pow(1 + draw.below(2));
        let a = draw.multivariate(3, 2, 2);
        // Whatever divides both a and b divides 1.
        let b = &a * draw.multivariate(3, 2, 1) + Multivariate::one();
        assert_eq!((&a * &common).gcd(&(&b * &common)), common.monic());
        if common.degree() > 0 {
            assert_eq!((&a * &common).checked_div(&common), Some(a.clone()));
            assert_eq!(
                (a * &common + Multivariate::one()).checked_div(&common),
                None
            );
        }
    }
}
