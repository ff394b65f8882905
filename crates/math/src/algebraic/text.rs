//! An algebraic number as text: by radicals if a shift makes its polynomial linear or quadratic in a power of x.

use std::cmp::Ordering;
use std::fmt;

use num_integer::Integer as _;

use super::{Algebraic, sign_at};
use crate::polynomial::Polynomial;
use crate::{Integer, Rational, Real};

/// The decimal places that tell which root of its polynomial a number is.
const PLACES: usize = 9;
/// Squares of numbers below this are taken out of a square root.
const MAX_SQUARE_FACTOR: u32 = 1000;

impl Algebraic {
    /// `(sqrt(5) - 1)/2`, `1 - (1/2)^(1/99)`, or `root of x^5 - x - 1 near 1.167303978`.
    pub fn text(&self) -> String {
        self.text.get_or_init(|| self.written()).clone()
    }

    fn written(&self) -> String {
        let polynomial = Polynomial::from_integers(self.polynomial());
        if may_be_radical(self.polynomial()) {
            let x = Real::Algebraic(self.clone().into());
            let sign: Sign = &|p| sign_at(p, &x);
            if let Some(text) =
                radical(&polynomial, sign).or_else(|| reciprocal_radical(&polynomial, sign))
            {
                return text;
            }
        }
        format!(
            "root of {} near {}",
            polynomial.text("x"),
            self.to_decimal(PLACES)
        )
    }
}

impl fmt::Display for Algebraic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text())
    }
}

/// Centred, the polynomial of a radical of degree other than 2 or 4 lacks its third highest term, and that of a radical's reciprocal
/// its third lowest. This test is far quicker than centring long coefficients.
fn may_be_radical(polynomial: &[Integer]) -> bool {
    let degree = polynomial.len() - 1;
    if degree == 2 || degree == 4 {
        return true;
    }
    [[degree, degree - 1, degree - 2], [0, 1, 2]]
        .into_iter()
        .any(|powers| {
            let [a, b, c] = powers.map(|power| &polynomial[power]);
            a * c * (2 * degree) == b * b * (degree - 1)
        })
}

/// The sign of a polynomial at the number that is being written.
type Sign<'a> = &'a dyn Fn(&Polynomial) -> Ordering;

/// x^degree · p(1/x).
fn reversed(polynomial: &Polynomial) -> Polynomial {
    Polynomial::new(polynomial.coefficients().iter().rev().cloned().collect())
}

fn reciprocal_radical(polynomial: &Polynomial, sign: Sign) -> Option<String> {
    let is_negative = sign(&Polynomial::variable()).is_lt();
    let reciprocal = radical(&reversed(polynomial), &|p| {
        let found = sign(&reversed(p));
        if is_negative && p.degree() % 2 == 1 {
            found.reverse()
        } else {
            found
        }
    })?;
    Some(format!("1/({reciprocal})"))
}

fn radical(polynomial: &Polynomial, sign: Sign) -> Option<String> {
    // The centre is the mean of all the roots.
    let degree = polynomial.degree();
    let centre =
        -polynomial.coefficient(degree - 1) / (polynomial.leading() * Rational::from(degree));
    let offset = Polynomial::new(vec![-&centre, Rational::ONE]);
    let is_above = sign(&offset).is_gt();
    if degree == 2 {
        return Some(surd(polynomial, is_above));
    }

    // Around the centre, only multiples of some order may be left as powers.
    let centred = polynomial.compose(&Polynomial::new(vec![centre.clone(), Rational::ONE]));
    let mut order = 0usize;
    for (power, coefficient) in centred.coefficients().iter().enumerate() {
        if !coefficient.is_zero() {
            order = order.gcd(&power);
        }
    }

    // What |x - centre|^order is a root of.
    let mut inner: Vec<_> = centred
        .coefficients()
        .iter()
        .step_by(order)
        .cloned()
        .collect();
    let mut size = offset.pow(order);
    if !is_above && order % 2 == 1 {
        for odd in inner.iter_mut().skip(1).step_by(2) {
            *odd = -&*odd;
        }
        size = -size;
    }
    let radicand = match &inner[..] {
        [constant, slope] => (-constant / slope).to_string(),
        [_, b, a] => {
            let is_greater = sign(&(size + Polynomial::constant(b / (a + a)))).is_gt();
            surd(&Polynomial::new(inner.clone()), is_greater)
        }
        _ => return None,
    };
    let root = match order {
        2 => format!("sqrt({radicand})"),
        _ if radicand.bytes().all(|byte| byte.is_ascii_digit()) => {
            format!("{radicand}^(1/{order})")
        }
        _ => format!("({radicand})^(1/{order})"),
    };
    Some(sum(&centre, is_above, &root))
}

/// `number` plus or minus `root`, starting with a positive part if there is one.
fn sum(number: &Rational, is_added: bool, root: &str) -> String {
    match (number.sign(), is_added) {
        (Ordering::Equal, true) => root.to_string(),
        (Ordering::Equal, false) => format!("-{root}"),
        (Ordering::Less, true) => format!("{root} - {}", -number),
        (Ordering::Greater, true) => format!("{number} + {root}"),
        (_, false) => format!("{number} - {root}"),
    }
}

/// The greater or the lesser root of a quadratic.
fn surd(quadratic: &Polynomial, is_greater: bool) -> String {
    let whole = quadratic.primitive();
    let c = &whole[0];
    let b = &whole[1];
    let a = &whole[2];

    // The root of the discriminant is `multiple` times that of `radicand`.
    let mut radicand = b * b - a * c * 4u8;
    let mut multiple = Integer::ONE;
    let small = (2..MAX_SQUARE_FACTOR).map(Integer::from);
    let candidates = [a.gcd(b), a.clone()].into_iter().chain(small);
    for factor in candidates.filter(|factor| !factor.is_one()) {
        let square = &factor * &factor;
        while radicand.is_multiple_of(&square) {
            radicand /= &square;
            multiple *= &factor;
        }
    }

    // The fraction (−b ± root)/2a is put in lowest terms.
    let common = (a * 2u8).gcd(b).gcd(&multiple);
    let number = Rational::from(-b / &common);
    let multiple = multiple / &common;
    let divisor = a * 2u8 / common;
    let root = if multiple.is_one() {
        format!("sqrt({radicand})")
    } else {
        format!("{multiple}*sqrt({radicand})")
    };
    match sum(&number, is_greater, &root) {
        text if divisor.is_one() => text,
        text if number.is_zero() => format!("{text}/{divisor}"),
        text => format!("({text})/{divisor}"),
    }
}
