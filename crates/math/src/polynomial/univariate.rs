//! Dense polynomials in one variable, with rational coefficients.

use std::cmp::Ordering;
use std::ops::{Add, Mul, Neg};

use super::integer;
use crate::{Integer, Rational};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Polynomial {
    /// Lowest first, with no zero at the top.
    coefficients: Vec<Rational>,
}

impl Polynomial {
    pub const ZERO: Polynomial = Polynomial {
        coefficients: Vec::new(),
    };

    /// From the coefficients, lowest first.
    pub fn new(mut coefficients: Vec<Rational>) -> Polynomial {
        while coefficients.last().is_some_and(Rational::is_zero) {
            coefficients.pop();
        }
        Polynomial { coefficients }
    }

    pub fn from_integers<T: Clone + Into<Rational>>(coefficients: &[T]) -> Polynomial {
        Polynomial::new(coefficients.iter().cloned().map(Into::into).collect())
    }

    pub fn constant(value: Rational) -> Polynomial {
        Polynomial::new(vec![value])
    }

    pub fn one() -> Polynomial {
        Polynomial::constant(Rational::ONE)
    }

    pub fn variable() -> Polynomial {
        Polynomial::new(vec![Rational::ZERO, Rational::ONE])
    }

    pub fn coefficients(&self) -> &[Rational] {
        &self.coefficients
    }

    pub fn coefficient(&self, power: usize) -> Rational {
        self.coefficients.get(power).cloned().unwrap_or_default()
    }

    pub fn leading(&self) -> Rational {
        self.coefficient(self.degree())
    }

    /// 0 for every constant, zero included.
    pub fn degree(&self) -> usize {
        self.coefficients.len().saturating_sub(1)
    }

    pub fn is_zero(&self) -> bool {
        self.coefficients.is_empty()
    }

    pub fn as_constant(&self) -> Option<Rational> {
        (self.degree() == 0).then(|| self.coefficient(0))
    }

    /// Integer coefficients, and the positive number by which they are to be divided.
    fn cleared(&self) -> (Vec<Integer>, Integer) {
        let scale = Rational::common_denominator(&self.coefficients);
        let mut whole = vec![Integer::ZERO; self.coefficients.len()];
        for (whole, own) in whole.iter_mut().zip(&self.coefficients) {
            if !own.is_zero() {
                *whole = own.numerator() * (&scale / own.denominator());
            }
        }
        (whole, scale)
    }

    fn from_cleared(whole: Vec<Integer>, scale: &Integer) -> Polynomial {
        let mut coefficients = vec![Rational::ZERO; whole.len()];
        for (own, whole) in coefficients.iter_mut().zip(whole) {
            if !whole.is_zero() {
                *own = Rational::new(whole, scale.clone());
            }
        }
        Polynomial::new(coefficients)
    }

    /// The multiple whose coefficients are coprime integers, the leading one positive.
    pub fn primitive(&self) -> Vec<Integer> {
        integer::primitive(self.cleared().0)
    }

    pub fn scaled(&self, factor: &Rational) -> Polynomial {
        Polynomial::new(self.coefficients.iter().map(|c| c * factor).collect())
    }

    pub fn monic(&self) -> Polynomial {
        if self.is_zero() {
            Polynomial::ZERO
        } else {
            self.scaled(&self.leading().recip())
        }
    }

    pub fn at(&self, x: &Rational) -> Rational {
        const SHORT: usize = 4;
        if self.degree() <= SHORT {
            let highest_first = self.coefficients.iter().rev();
            return highest_first.fold(Rational::ZERO, |value, c| value * x + c);
        }

        // A long sum is taken in integers, and reduced once.
        let (coefficients, scale) = self.cleared();
        let value = integer::scaled_value(&coefficients, &x.numerator(), &x.denominator());
        Rational::new(value, scale * x.denominator().pow(self.degree()))
    }

    pub fn at_f64(&self, x: f64) -> f64 {
        self.coefficients
            .iter()
            .rev()
            .fold(0.0, |value, c| value * x + c.to_f64())
    }

    pub fn sign_at(&self, x: &Rational) -> Ordering {
        integer::sign_at(&self.cleared().0, x)
    }

    /// The caller bounds the size of the result.
    pub fn pow(&self, exponent: usize) -> Polynomial {
        Polynomial::product_of_powers(&[(self.clone(), exponent)])
    }

    /// Far quicker than multiplying the powers out.
    pub fn product_of_powers(powers: &[(Polynomial, usize)]) -> Polynomial {
        let mut bases = Vec::new();
        let mut scale = Integer::ONE;
        for (base, exponent) in powers {
            let (coefficients, divisor) = base.cleared();
            bases.push((coefficients, *exponent));
            scale *= divisor.pow(*exponent);
        }
        Polynomial::from_cleared(integer::product_of_powers(&bases), &scale)
    }

    /// `self(inner(x))`.
    pub fn compose(&self, inner: &Polynomial) -> Polynomial {
        let mut value = Polynomial::ZERO;
        for coefficient in self.coefficients.iter().rev() {
            value = value * inner + Polynomial::constant(coefficient.clone());
        }
        value
    }

    pub fn derivative(&self) -> Polynomial {
        let terms = self.coefficients.iter().enumerate().skip(1);
        Polynomial::new(terms.map(|(k, c)| c * Rational::from(k)).collect())
    }

    /// The antiderivative that is zero at `from`.
    pub fn integral(&self, from: &Rational) -> Polynomial {
        let mut raised = vec![Rational::ZERO];
        for (k, coefficient) in self.coefficients.iter().enumerate() {
            raised.push(coefficient / Rational::from(k + 1));
        }
        let integral = Polynomial::new(raised);
        if from.is_zero() {
            integral
        } else {
            &integral - Polynomial::constant(integral.at(from))
        }
    }

    /// The quotient and the remainder. Panics if the divisor is zero.
    pub fn div_rem(&self, divisor: &Polynomial) -> (Polynomial, Polynomial) {
        let degree = divisor.degree();
        let inverse = divisor.leading().recip();
        let lower: Vec<_> = divisor.coefficients[..degree]
            .iter()
            .enumerate()
            .filter(|(_, d)| !d.is_zero())
            .collect();

        // Long division, which skips the divisor's zeros.
        let mut rest = self.coefficients.clone();
        let mut quotient = vec![Rational::ZERO; rest.len().saturating_sub(degree)];
        for k in (0..quotient.len()).rev() {
            quotient[k] = rest.pop().unwrap_or_default() * &inverse;
            for &(j, d) in &lower {
                rest[k + j] -= &quotient[k] * d;
            }
        }
        (Polynomial::new(quotient), Polynomial::new(rest))
    }

    /// Monic, or zero if both are zero.
    pub fn gcd(&self, other: &Polynomial) -> Polynomial {
        if self.is_zero() || other.is_zero() {
            return (self + other).monic();
        }
        if self.degree() == 0 || other.degree() == 0 {
            return Polynomial::one();
        }
        Polynomial::from_integers(&integer::gcd(&self.primitive(), &other.primitive())).monic()
    }

    /// The monic polynomial with the same roots, each once.
    pub fn square_free(&self) -> Polynomial {
        if self.is_zero() {
            Polynomial::ZERO
        } else {
            self.div_rem(&self.gcd(&self.derivative())).0.monic()
        }
    }

    /// Zero exactly when the two share a complex root, or one of them is zero.
    pub fn resultant(&self, other: &Polynomial) -> Rational {
        let mut a = self.clone();
        let mut b = other.clone();
        let mut product = Rational::ONE;
        while !a.is_zero() && !b.is_zero() {
            // Making b monic takes out a power of its leading coefficient.
            product *= b.leading().pow(a.degree() as i64);
            if b.degree() == 0 {
                return product;
            }

            // The two change places, which may change the sign, and one is reduced by the other, which changes nothing.
            if a.degree() * b.degree() % 2 == 1 {
                product = -product;
            }
            let monic = b.monic();
            b = a.div_rem(&monic).1;
            a = monic;
        }
        Rational::ZERO
    }

    /// The polynomial of least degree through these points. Panics if two have the same first coordinate.
    pub fn through(points: &[(Rational, Rational)]) -> Polynomial {
        let mut result = Polynomial::ZERO;
        let mut vanishing = Polynomial::one();
        for (x, y) in points {
            // Newton's form: each correction is zero at the points before it.
            result += &vanishing.scaled(&((y - result.at(x)) / vanishing.at(x)));
            vanishing *= &Polynomial::new(vec![-x, Rational::ONE]);
        }
        result
    }
}

impl From<Rational> for Polynomial {
    fn from(value: Rational) -> Polynomial {
        Polynomial::constant(value)
    }
}

impl Add for &Polynomial {
    type Output = Polynomial;
    fn add(self, other: &Polynomial) -> Polynomial {
        let length = self.coefficients.len().max(other.coefficients.len());
        Polynomial::new(
            (0..length)
                .map(|k| self.coefficient(k) + other.coefficient(k))
                .collect(),
        )
    }
}

impl Neg for &Polynomial {
    type Output = Polynomial;
    fn neg(self) -> Polynomial {
        Polynomial {
            coefficients: self.coefficients.iter().map(Neg::neg).collect(),
        }
    }
}

impl Mul for &Polynomial {
    type Output = Polynomial;
    fn mul(self, other: &Polynomial) -> Polynomial {
        match (self.as_constant(), other.as_constant()) {
            (Some(factor), _) => other.scaled(&factor),
            (_, Some(factor)) => self.scaled(&factor),
            _ => {
                let (a, a_scale) = self.cleared();
                let (b, b_scale) = other.cleared();
                Polynomial::from_cleared(integer::multiply(&a, &b), &a_scale.mul(b_scale))
            }
        }
    }
}

ring!(Polynomial);
