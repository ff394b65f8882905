//! Proves the order of two numbers that floats cannot tell apart, from how they were computed.
//!
//! Their difference is written as a sum of products of positive *atoms*, using only identities: √8 is 2√2, ln 6 is
//! ln 2 + ln 3, and exp(ln 2) is 2. What cancels there cancels exactly. Every function gives up with `None`.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use num_integer::Integer as _;

use super::ball::Ball;
use super::{Approximate, Expression, Operand, identity};
use crate::algebraic::Algebraic;
use crate::{Integer, Rational};

const MAX_TERMS: usize = 200;

/// The longest power of a rational, in bits, and the highest power of a sum, that is multiplied out.
const MAX_BITS: usize = 20_000;
const MAX_EXPANDED_POWER: i64 = 12;

/// Whole numbers are split into primes up to this one, and a rest.
const LARGEST_PRIME: u32 = 1_000;

/// A positive number.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Atom {
    /// Its exponent lies strictly between 0 and 1.
    Whole(Integer),
    /// Its exponent is below 1.
    Sum(Sum),
    Exp(Monomial),
    /// The size of the logarithm.
    Ln(Box<Atom>),
    /// The size of a number, by its identity and the bits of its ball.
    Opaque(u64, [u64; 2]),
}

/// Atoms with their exponents, none of which is 0.
type Monomial = BTreeMap<Atom, Rational>;

/// Monomials with their coefficients, none of which is 0.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Sum(BTreeMap<Monomial, Rational>);

pub fn compare(a: &Operand, b: &Operand) -> Option<Ordering> {
    Sum::of(a)?.minus(&Sum::of(b)?)?.sign()
}

fn accumulate<Key: Ord>(totals: &mut BTreeMap<Key, Rational>, key: Key, amount: Rational) {
    let total = totals.remove(&key).unwrap_or_default() + amount;
    if !total.is_zero() {
        totals.insert(key, total);
    }
}

fn whole_power(base: &Rational, exponent: &Rational) -> Option<Rational> {
    let times = exponent.to_i64()?;
    let bits = (base.bits() - 1).checked_mul(times.unsigned_abs().try_into().ok()?)?;
    (bits <= MAX_BITS).then(|| base.pow(times))
}

/// The size of a rational as a product of powers of whole numbers.
fn factored(number: &Rational) -> Option<Monomial> {
    if number.bits() > MAX_BITS {
        return None;
    }
    let mut factors = Monomial::new();
    for (mut rest, exponent) in [(number.abs().numerator(), 1), (number.denominator(), -1)] {
        for prime in (2..=LARGEST_PRIME).map(Integer::from) {
            if &prime * &prime > rest {
                break;
            }
            while rest.is_multiple_of(&prime) {
                rest /= &prime;
                accumulate(&mut factors, Atom::Whole(prime.clone()), exponent.into());
            }
        }
        if rest != Integer::ONE {
            accumulate(&mut factors, Atom::Whole(rest), exponent.into());
        }
    }
    Some(factors)
}

impl Sum {
    fn of(number: &Operand) -> Option<Sum> {
        let computed = match number {
            Operand::Rational(number) => return Some(Sum::constant(number.clone())),
            Operand::Algebraic(root) if root.polynomial().len() == 3 => {
                return Sum::of_quadratic(root);
            }
            Operand::Algebraic(root) => {
                return Sum::opaque(identity(&root.polynomial()), number.ball());
            }
            Operand::Approximate(Approximate::Computed(computed)) => computed,
            Operand::Approximate(_) => return Sum::opaque(0, number.ball()),
        };
        match &computed.expression {
            Expression::Sum(a, b) => Sum::of(a)?.plus(Sum::of(b)?),
            Expression::Difference(a, b) => Sum::of(a)?.minus(&Sum::of(b)?),
            Expression::Product(a, b) => Sum::of(a)?.times(&Sum::of(b)?),
            Expression::Quotient(a, b) => {
                Sum::of(a)?.times(&Sum::of(b)?.power(&Rational::from(-1))?)
            }
            Expression::Power(base, exponent) => {
                let exponent = Sum::of(exponent)?;
                match exponent.as_constant() {
                    Some(exponent) => Sum::of(base)?.power(&exponent),
                    None => Sum::of(base)?.ln()?.times(&exponent)?.exp(),
                }
            }
            Expression::Exp(a) => Sum::of(a)?.exp(),
            Expression::Ln(a) => Sum::of(a)?.ln(),
            Expression::Near(near) => Sum::opaque(identity(near), computed.ball),
            Expression::Opaque(identity) => Sum::opaque(*identity, computed.ball),
        }
    }

    fn of_quadratic(root: &Algebraic) -> Option<Sum> {
        let [c, b, a] = root.polynomial() else {
            return None;
        };

        // The root lies a square root away from the parabola's vertex.
        let vertex = Rational::new(-b, a * 2);
        let squared_distance = &vertex * &vertex - Rational::new(c.clone(), a.clone());
        let distance = Sum::constant(squared_distance).power(&Rational::new(1, 2))?;
        distance
            .signed(root.compare_rational(&vertex))
            .plus(Sum::constant(vertex))
    }

    fn constant(number: Rational) -> Sum {
        let mut sum = Sum::default();
        accumulate(&mut sum.0, Monomial::new(), number);
        sum
    }

    fn atom(atom: Atom) -> Sum {
        Sum([([(atom, Rational::ONE)].into(), Rational::ONE)].into())
    }

    fn opaque(identity: u64, ball: Ball) -> Option<Sum> {
        let size = Atom::Opaque(
            identity,
            [ball.middle.abs().to_bits(), ball.radius.to_bits()],
        );
        Some(Sum::atom(size).signed(ball.sign()?))
    }

    /// One term, with the whole powers of its whole numbers and sums multiplied out.
    fn term(coefficient: Rational, monomial: Monomial) -> Option<Sum> {
        let mut factor = Sum::constant(coefficient);
        let mut kept = Monomial::new();
        for (atom, mut exponent) in monomial {
            let whole = exponent.floor();
            let power = match &atom {
                _ if whole.is_zero() => None,
                Atom::Whole(base) => {
                    Some(Sum::constant(whole_power(&base.clone().into(), &whole)?))
                }
                Atom::Sum(sum) if whole.is_positive() => Some(sum.expanded_power(&whole)?),
                _ => None,
            };
            if let Some(power) = power {
                factor = factor.times(&power)?;
                exponent -= whole;
            }
            accumulate(&mut kept, atom, exponent);
        }
        match factor.as_constant() {
            _ if kept.is_empty() => Some(factor),
            Some(coefficient) if !coefficient.is_zero() => Some(Sum([(kept, coefficient)].into())),
            _ => factor.times(&Sum([(kept, Rational::ONE)].into())),
        }
    }

    fn as_constant(&self) -> Option<Rational> {
        self.0
            .keys()
            .all(Monomial::is_empty)
            .then(|| self.0.values().sum())
    }

    fn scaled(&self, factor: &Rational) -> Sum {
        if factor.is_zero() {
            return Sum::default();
        }
        let mut scaled = self.clone();
        for coefficient in scaled.0.values_mut() {
            *coefficient *= factor;
        }
        scaled
    }

    fn signed(&self, sign: Ordering) -> Sum {
        self.scaled(&Rational::from(sign as i32))
    }

    fn plus(mut self, other: Sum) -> Option<Sum> {
        for (monomial, coefficient) in other.0 {
            accumulate(&mut self.0, monomial, coefficient);
        }
        (self.0.len() <= MAX_TERMS).then_some(self)
    }

    fn minus(self, other: &Sum) -> Option<Sum> {
        self.plus(other.signed(Ordering::Less))
    }

    fn times(&self, other: &Sum) -> Option<Sum> {
        let mut product = Sum::default();
        for (left, a) in &self.0 {
            for (right, b) in &other.0 {
                let mut monomial = left.clone();
                for (atom, exponent) in right {
                    accumulate(&mut monomial, atom.clone(), exponent.clone());
                }
                product = product.plus(Sum::term(a * b, monomial)?)?;
            }
        }
        Some(product)
    }

    fn expanded_power(&self, exponent: &Rational) -> Option<Sum> {
        let times = exponent
            .to_i64()
            .filter(|times| (0..=MAX_EXPANDED_POWER).contains(times))?;
        (0..times).try_fold(Sum::constant(Rational::ONE), |power, _| power.times(self))
    }

    /// The sum as a rational times a product of atoms. It is not 0.
    fn as_product(&self) -> Option<(Rational, Monomial)> {
        let (monomial, coefficient) = self.0.first_key_value()?;
        if self.0.len() == 1 {
            return Some((coefficient.clone(), monomial.clone()));
        }

        // Several terms become one atom, scaled so that it is positive and equal to its multiples' atoms.
        let sign = self.sign().filter(|sign| sign.is_ne())?;
        let scale = coefficient.abs() * Rational::from(sign as i32);
        let rest = Atom::Sum(self.scaled(&scale.recip()));
        Some((scale, [(rest, Rational::ONE)].into()))
    }

    fn power(&self, exponent: &Rational) -> Option<Sum> {
        if self.0.is_empty() && exponent.is_positive() {
            return Some(Sum::default());
        }
        if let Some(power) = self.expanded_power(exponent) {
            return Some(power);
        }

        // Any other power is taken of each factor. An even root of a negative number is not real.
        let (coefficient, monomial) = self.as_product()?;
        if coefficient.is_negative() && exponent.denominator().is_even() {
            return None;
        }
        let sign = if coefficient.is_negative() && exponent.numerator().is_odd() {
            -1
        } else {
            1
        };
        let mut powers = Monomial::new();
        for (atom, own) in factored(&coefficient)?.into_iter().chain(monomial) {
            accumulate(&mut powers, atom, own * exponent);
        }
        Sum::term(sign.into(), powers)
    }

    fn exp(&self) -> Option<Sum> {
        let mut powers = Monomial::new();
        for (monomial, coefficient) in &self.0 {
            match monomial.first_key_value() {
                // exp(c · ln a) is a^c.
                Some((Atom::Ln(atom), exponent)) if monomial.len() == 1 && exponent.is_one() => {
                    let sign = Rational::from(atom.ball().ln().sign()? as i32);
                    accumulate(&mut powers, (**atom).clone(), coefficient * sign);
                }
                _ => accumulate(
                    &mut powers,
                    Atom::Exp(monomial.clone()),
                    coefficient.clone(),
                ),
            }
        }
        Sum::term(Rational::ONE, powers)
    }

    fn ln(&self) -> Option<Sum> {
        let (coefficient, monomial) = self
            .as_product()
            .filter(|(coefficient, _)| coefficient.is_positive())?;

        // The logarithm of a product is a sum, in which ln(exp a) is a.
        let mut total = Sum::default();
        for (atom, exponent) in factored(&coefficient)?.into_iter().chain(monomial) {
            let logarithm = match atom {
                Atom::Exp(monomial) => Sum::term(Rational::ONE, monomial)?,
                other => {
                    Sum::atom(Atom::Ln(other.clone().into())).signed(other.ball().ln().sign()?)
                }
            };
            total = total.plus(logarithm.scaled(&exponent))?;
        }
        Some(total)
    }

    fn sign(&self) -> Option<Ordering> {
        // Every atom is positive.
        let mut signs = self.0.values().map(Rational::sign);
        let first = signs.next().unwrap_or(Ordering::Equal);
        if signs.all(|sign| sign == first) {
            return Some(first);
        }

        // With the common terms gone, floats may be enough.
        if let Some(sign) = self.ball().sign() {
            return Some(sign);
        }

        // A sum in a denominator is multiplied away.
        let denominators = self
            .0
            .keys()
            .flatten()
            .filter(|(atom, exponent)| matches!(atom, Atom::Sum(_)) && exponent.is_negative());
        if let Some((denominator, _)) = denominators.max() {
            return self.times(&Sum::atom(denominator.clone()))?.sign();
        }

        // Two terms are in the order of their powers, of which one has no roots.
        let [(a, a_coefficient), (b, b_coefficient)] = self.0.iter().collect::<Vec<_>>()[..] else {
            return None;
        };
        let degree = Rational::from(Rational::common_denominator(a.values().chain(b.values())));
        if degree.is_one() {
            return None;
        }
        let left = Sum::term(a_coefficient.abs(), a.clone())?.power(&degree)?;
        let right = Sum::term(b_coefficient.abs(), b.clone())?.power(&degree)?;
        let order = left.minus(&right)?.sign()?;
        Some(if first.is_gt() {
            order
        } else {
            order.reverse()
        })
    }

    fn ball(&self) -> Ball {
        let terms = self
            .0
            .iter()
            .map(|(monomial, coefficient)| product(monomial).times(Ball::of(coefficient)));
        terms.fold(Ball::of(&Rational::ZERO), Ball::plus)
    }
}

fn product(monomial: &Monomial) -> Ball {
    let powers = monomial
        .iter()
        .map(|(atom, exponent)| atom.ball().power(Ball::of(exponent)));
    powers.fold(Ball::of(&Rational::ONE), Ball::times)
}

impl Atom {
    fn ball(&self) -> Ball {
        match self {
            Atom::Whole(number) => Ball::of(&number.clone().into()),
            Atom::Sum(sum) => sum.ball(),
            Atom::Exp(monomial) => product(monomial).exp(),
            Atom::Ln(atom) => {
                let logarithm = atom.ball().ln();
                Ball {
                    middle: logarithm.middle.abs(),
                    ..logarithm
                }
            }
            Atom::Opaque(_, [middle, radius]) => Ball {
                middle: f64::from_bits(*middle),
                radius: f64::from_bits(*radius),
            },
        }
    }
}
