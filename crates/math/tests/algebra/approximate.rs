//! Approximate numbers are put in order only where that order is true.

use std::cmp::Ordering;

use selten_math::Rational;
use selten_math::approximate::{Approximate, Operand};

use crate::draw::{Draw, cases};

fn exact(number: &Rational) -> Operand {
    Operand::Rational(number.clone())
}

fn own(number: Approximate) -> Operand {
    Operand::Approximate(number)
}

/// An expression that takes detours through roots and logarithms, and its value.
fn disguised(draw: &mut Draw, depth: usize) -> (Operand, Rational) {
    if depth == 0 {
        let value = draw.rational();
        return (exact(&value), value);
    }
    let (a, x) = disguised(draw, depth - 1);
    let (b, y) = disguised(draw, depth - 1);
    let half = exact(&Rational::new(1, 2));
    let (expression, value) = match draw.below(6) {
        0 if x.is_positive() => (own(a.ln()).exp(), x),
        1 => (own(a.clone().times(a)).power(half), x.abs()),
        2 if !y.is_zero() => (a.over(b), x / y),
        3 => (a.times(b), x * y),
        4 => (a.minus(b), x - y),
        _ => (a.plus(b), x + y),
    };
    (own(expression), value)
}

#[test]
fn an_order_that_is_given_is_the_true_one() {
    let mut decided = 0;
    for mut draw in cases(300) {
        let (expression, value) = disguised(&mut draw, 3);
        let offset =
            Rational::from(10).pow(draw.one_of(&[0, -15, -60])) * Rational::from(draw.whole(-1, 1));
        if let Some(order) = exact(&(&value + &offset)).compare(&expression) {
            assert_eq!(order, offset.sign(), "{}", expression.expression());
            decided += 1;
        }
        assert!(
            expression
                .floor()
                .is_none_or(|floor| floor == value.floor())
        );
    }
    assert!(decided > 250, "{decided}");
}

#[test]
fn the_laws_of_roots_and_logarithms_are_proved() {
    for mut draw in cases(50) {
        let [a, b] = [(); 2].map(|()| Rational::new(draw.whole(1, 50), draw.whole(1, 50)));
        let product = &a * &b;
        let sum = own(exact(&a).ln()).plus(own(exact(&b).ln()));
        assert_eq!(
            own(sum).compare(&own(exact(&product).ln())),
            Some(Ordering::Equal)
        );

        let exponent = exact(&Rational::new(draw.whole(-3, 3), draw.whole(2, 5)));
        let [x, y, xy] = [a, b, product].map(|base| own(exact(&base).power(exponent.clone())));
        assert_eq!(own(x.times(y)).compare(&xy), Some(Ordering::Equal));
    }
}
