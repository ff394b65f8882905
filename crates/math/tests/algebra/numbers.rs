//! Algebraic numbers, against Sturm's theorem, closed forms and brute force.

use selten_math::algebraic::{rational_between, real_roots, roots_between, sign_at, value_at};
use selten_math::polynomial::{Polynomial, Quotient};
use selten_math::{Control, Rational, Real};

use super::schoolbook;
use crate::draw::{assert_near, cases};

fn roots(polynomial: &Polynomial) -> Vec<Real> {
    real_roots(polynomial, &Control::default()).unwrap()
}

fn linear(root: &Rational) -> Polynomial {
    Polynomial::new(vec![-root, Rational::ONE])
}

#[test]
fn the_roots_are_as_many_as_sturm_counts_and_each_is_one() {
    let far = Rational::from(10).pow(200);
    for mut draw in cases(80) {
        let polynomial = draw.polynomial(4) * draw.polynomial(2).pow(2);
        let found = roots(&polynomial);
        let coefficients = polynomial.coefficients();
        if polynomial.is_zero() {
            assert!(found.is_empty());
            continue;
        }
        assert_eq!(
            found.len(),
            schoolbook::count_roots(coefficients, &-&far, &far)
        );
        assert!(found.is_sorted_by(|a, b| a.compare(b).is_lt()));
        for root in found {
            match root {
                Real::Rational(root) => assert!(schoolbook::value(coefficients, &root).is_zero()),
                Real::Algebraic(root) => {
                    let (low, high) = root.interval(400);
                    assert!(&high - &low < Rational::from(2).pow(-400));
                    assert_eq!(schoolbook::count_roots(coefficients, &low, &high), 1);
                    assert_eq!(root.to_f64(), low.to_f64());
                }
                Real::Approximate(_) => panic!("a root is exact"),
            }
        }
    }
}

#[test]
fn rational_roots_are_rational_and_count_at_the_ends_of_a_range() {
    for mut draw in cases(100) {
        let mut planted = draw.rationals(4);
        let mut polynomial = Polynomial::from_integers(&[1, 0, 1]);
        for root in &planted {
            polynomial *= &linear(root).pow(1 + draw.below(3));
        }
        let low = draw.one_of(&planted);
        let high = draw.one_of(&planted) + Rational::new(draw.whole(0, 1), 2);
        planted.retain(|root| low <= *root && *root <= high);
        planted.sort();
        planted.dedup();
        let found = roots_between(&polynomial, &low, &high, &Control::default()).unwrap();
        let found: Vec<_> = found
            .iter()
            .map(|root| root.as_rational().unwrap().clone())
            .collect();
        assert_eq!(found, planted);
    }
}

#[test]
fn square_roots_are_in_the_order_of_their_squares() {
    for mut draw in cases(100) {
        let squares = [draw.rational().abs(), draw.rational().abs()];
        // A factor without real roots gives equal numbers unequal polynomials.
        let [a, b] = squares.clone().map(|square| {
            let other = Polynomial::from_integers(&[draw.whole(1, 3), 1, 1]);
            let own = Polynomial::variable().pow(2) - Polynomial::constant(square);
            roots(&(own * other)).pop().unwrap()
        });
        let order = squares[0].cmp(&squares[1]);
        assert_eq!(a.compare(&b), order);
        assert_eq!(b.negated().compare(&a.negated()), order);
        let gap = Polynomial::variable().pow(2) - Polynomial::constant(squares[1].clone());
        assert_eq!(sign_at(&gap, &a), order);
        match rational_between(&a, &b) {
            Some(between) => assert!(squares[0] < between.pow(2) && between.pow(2) < squares[1]),
            None => assert!(order.is_ge()),
        }
    }
}

#[test]
fn no_rational_between_two_has_a_smaller_denominator() {
    for mut draw in cases(300) {
        let low = Rational::new(draw.whole(-30, 30), draw.whole(1, 12));
        let high = &low + Rational::new(1, draw.whole(1, 40));
        let least = (1..)
            .map(Rational::from)
            .find(|denominator| (&low * denominator).floor() + Rational::ONE < &high * denominator);
        let found = rational_between(&low.clone().into(), &high.clone().into()).unwrap();
        assert!(low < found && found < high);
        assert_eq!(Some(found.denominator().into()), least);
    }
}

#[test]
fn a_function_of_a_root_has_the_value_of_floats_and_its_inverse_leads_back() {
    let control = Control::default();
    for mut draw in cases(40) {
        let coefficients = [(); 4].map(|()| draw.whole(-5, 5));
        let [a, b, c, d] = [(); 4].map(|()| draw.whole(-3, 3));
        if a * d == b * c {
            continue;
        }
        let [there, back] = [[b, a, d, c], [-b, d, a, -c]].map(|own| {
            Quotient::new(
                Polynomial::from_integers(&own[..2]),
                Polynomial::from_integers(&own[2..]),
            )
        });
        for root in roots(&Polynomial::from_integers(&coefficients)) {
            let x = root.to_f64();
            let bottom = c as f64 * x + d as f64;
            let Some(image) = value_at(&there, &root, &control).unwrap() else {
                assert_near(bottom, 0.0, 1e-15);
                continue;
            };
            assert_near(image.to_f64(), (a as f64 * x + b as f64) / bottom, 1e-10);
            let again = value_at(&back, &image, &control).unwrap().unwrap();
            assert!(again.is_exact() && again.compare(&root).is_eq());
        }
    }
}

/// Reads a radical in floats.
struct Reader<'a>(&'a str);

impl Reader<'_> {
    fn takes(&mut self, word: &str) -> bool {
        let rest = self.0.strip_prefix(word);
        self.0 = rest.unwrap_or(self.0);
        rest.is_some()
    }

    fn sum(&mut self) -> f64 {
        let mut sum = if self.takes("-") {
            -self.product()
        } else {
            self.product()
        };
        loop {
            if self.takes(" + ") {
                sum += self.product();
            } else if self.takes(" - ") {
                sum -= self.product();
            } else {
                return sum;
            }
        }
    }

    fn product(&mut self) -> f64 {
        let mut product = self.power();
        loop {
            if self.takes("*") {
                product *= self.power();
            } else if self.takes("/") {
                product /= self.power();
            } else {
                return product;
            }
        }
    }

    fn power(&mut self) -> f64 {
        let base = self.atom();
        if self.takes("^") {
            base.powf(self.atom())
        } else {
            base
        }
    }

    fn atom(&mut self) -> f64 {
        if self.takes("sqrt") {
            return self.atom().sqrt();
        }
        if self.takes("(") {
            let inside = self.sum();
            assert!(self.takes(")"));
            return inside;
        }
        let length = self.0.bytes().take_while(u8::is_ascii_digit).count();
        let (digits, rest) = self.0.split_at(length);
        self.0 = rest;
        digits.parse().unwrap()
    }
}

#[test]
fn a_radical_has_the_value_of_its_number() {
    let mut radicals = 0;
    for mut draw in cases(150) {
        // A line or a parabola in a power of x less a centre, or the same in 1/x.
        let outer = Polynomial::new(vec![draw.small(), draw.small(), draw.whole(0, 1).into()]);
        let inner = linear(&draw.small()).pow(1 + draw.below(4));
        let mut coefficients = outer.compose(&inner).coefficients().to_vec();
        if draw.below(2) == 0 {
            coefficients.reverse();
        }
        for root in roots(&Polynomial::new(coefficients)) {
            let Real::Algebraic(root) = root else {
                continue;
            };
            let text = root.text();
            if let Some((_, near)) = text.split_once(" near ") {
                assert_near(near.parse().unwrap(), root.to_f64(), 1e-9);
                continue;
            }
            let mut reader = Reader(&text);
            let wanted = root.to_f64();
            assert!(
                (reader.sum() / wanted - 1.0).abs() < 1e-9,
                "{text} is not {wanted}"
            );
            assert_eq!(reader.0, "");
            radicals += 1;
        }
    }
    assert!(radicals > 100);
}
