//! Approximate numbers that know how far rounding may have moved them, so that no test is decided by rounding.
//!
//! A number is a float with a radius, and remembers how it was computed. Two that lie further apart than their radii
//! are in the order of their floats. For the rest, `normal_form` tries to prove the order from the two expressions.

mod ball;
mod formula;
mod normal_form;
mod text;

use std::cmp::Ordering;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::Rational;
use super::algebraic::Algebraic;
use ball::Ball;

/// A longer expression is replaced by its hash, so that a number takes bounded memory.
const MAX_OPERATIONS: u32 = 96;

/// How far off, for its size, a numerical method's answer is taken to be: the last bits of the float.
const LAST_BITS: f64 = 16.0 * f64::EPSILON;

#[derive(Clone, Debug)]
pub enum Approximate {
    /// The answer of a numerical method.
    Estimate(f64),
    /// A point at which a numerical method tries a function, or something computed from one. Any point nearby would
    /// have served as well, so its float may decide a test.
    Sample(f64),
    Computed(Arc<Computed>),
}

#[derive(Debug)]
pub struct Computed {
    ball: Ball,
    operations: u32,
    expression: Expression,
}

#[derive(Debug, PartialEq, Hash)]
enum Expression {
    Sum(Operand, Operand),
    Difference(Operand, Operand),
    Product(Operand, Operand),
    Quotient(Operand, Operand),
    Power(Operand, Operand),
    Exp(Operand),
    Ln(Operand),
    Near(Operand),
    /// All that is known is that it equals any number with the same hash and the same ball.
    Opaque(u64),
}

/// Any real number, as an argument of approximate arithmetic. Results are not finite where floats are not.
#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    Rational(Rational),
    Algebraic(Arc<Algebraic>),
    Approximate(Approximate),
}

impl Approximate {
    /// A number that is known only to lie near this one, within a share of its size.
    pub fn within(near: Operand, share: f64) -> Approximate {
        Approximate::computed(
            Ball::relative(near.ball().middle, share),
            Expression::Near(near),
        )
    }

    /// The rational that was given to [`Approximate::within`].
    pub fn stands_for(&self) -> Option<&Rational> {
        let Approximate::Computed(computed) = self else {
            return None;
        };
        if let Expression::Near(Operand::Rational(number)) = &computed.expression {
            Some(number)
        } else {
            None
        }
    }

    #[inline]
    pub fn to_f64(&self) -> f64 {
        match self {
            Approximate::Estimate(value) | Approximate::Sample(value) => *value,
            Approximate::Computed(computed) => computed.ball.middle,
        }
    }

    /// The float, or 0 if all its digits are rounding.
    pub fn without_noise(&self) -> f64 {
        let ball = self.ball();
        if ball.sign().is_none() && ball.radius.is_finite() {
            0.0
        } else {
            ball.middle
        }
    }

    pub fn negated(&self) -> Approximate {
        match self {
            Approximate::Estimate(value) => Approximate::Estimate(-value),
            _ => Operand::Rational(Rational::from(-1)).times(Operand::Approximate(self.clone())),
        }
    }

    fn ball(&self) -> Ball {
        match self {
            Approximate::Estimate(value) => Ball::relative(*value, LAST_BITS),
            Approximate::Sample(value) => Ball::relative(*value, 0.0),
            Approximate::Computed(computed) => computed.ball,
        }
    }

    fn opaque(ball: Ball, identity: u64) -> Approximate {
        Approximate::Computed(Arc::new(Computed {
            ball,
            operations: 1,
            expression: Expression::Opaque(identity),
        }))
    }

    fn computed(ball: Ball, expression: Expression) -> Approximate {
        if expression.operands().any(Operand::is_sample) {
            return Approximate::Sample(ball.middle);
        }
        let operations = 1 + expression.operands().map(Operand::operations).sum::<u32>();
        if operations > MAX_OPERATIONS {
            return Approximate::opaque(ball, identity(&expression));
        }
        Approximate::Computed(Arc::new(Computed {
            ball,
            operations,
            expression,
        }))
    }
}

impl Expression {
    fn operands(&self) -> impl Iterator<Item = &Operand> {
        use Expression::*;
        let operands = match self {
            Sum(a, b) | Difference(a, b) | Product(a, b) | Quotient(a, b) | Power(a, b) => {
                [Some(a), Some(b)]
            }
            Exp(a) | Ln(a) | Near(a) => [Some(a), None],
            Opaque(_) => [None, None],
        };
        operands.into_iter().flatten()
    }
}

fn identity(of: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    of.hash(&mut hasher);
    hasher.finish()
}

impl Operand {
    pub fn plus(self, other: Operand) -> Approximate {
        Approximate::computed(self.ball().plus(other.ball()), Expression::Sum(self, other))
    }

    pub fn minus(self, other: Operand) -> Approximate {
        Approximate::computed(
            self.ball().plus(other.ball().negated()),
            Expression::Difference(self, other),
        )
    }

    pub fn times(self, other: Operand) -> Approximate {
        Approximate::computed(
            self.ball().times(other.ball()),
            Expression::Product(self, other),
        )
    }

    pub fn over(self, other: Operand) -> Approximate {
        Approximate::computed(
            self.ball().over(other.ball()),
            Expression::Quotient(self, other),
        )
    }

    pub fn power(self, exponent: Operand) -> Approximate {
        let ball = match &self {
            // The base may be past the range of floats although its root is not.
            Operand::Rational(base) if base.is_positive() && !base.to_f64().is_normal() => {
                Ball::ln_of(base).times(exponent.ball()).exp()
            }
            _ => self.ball().power(exponent.ball()),
        };
        Approximate::computed(ball, Expression::Power(self, exponent))
    }

    /// For a function whose values and slopes lie between −1 and 1.
    pub(crate) fn under_contraction(self, name: &str, function: fn(f64) -> f64) -> Approximate {
        let argument = self.ball();
        let ball = Ball {
            middle: function(argument.middle),
            radius: argument.radius + LAST_BITS,
        };
        Approximate::opaque(ball, identity(&(name, self)))
    }

    pub fn exp(self) -> Approximate {
        Approximate::computed(self.ball().exp(), Expression::Exp(self))
    }

    pub fn ln(self) -> Approximate {
        let ball = match &self {
            Operand::Rational(number) if number.is_positive() => Ball::ln_of(number),
            _ => self.ball().ln(),
        };
        Approximate::computed(ball, Expression::Ln(self))
    }

    pub fn log2(self) -> Approximate {
        let float = self.ball().middle;
        let natural = Operand::Approximate(self.ln());
        let of_two = Operand::Approximate(Operand::Rational(Rational::from(2)).ln());
        let mut ball = natural.ball().over(of_two.ball());

        // The library's own logarithm is whole at powers of two.
        if float.is_normal() {
            ball = ball.around(float.log2());
        }
        Approximate::computed(ball, Expression::Quotient(natural, of_two))
    }

    /// A number that is one of the two, for when they are too close to tell which. It has this one's float.
    pub fn or(self, other: Operand) -> Approximate {
        let own = self.ball();
        let radius = own.radius.max(other.ball().around(own.middle).radius);
        Approximate::opaque(Ball { radius, ..own }, identity(&(self, other)))
    }

    /// The order of the two numbers, unless only rounding could decide it.
    pub fn compare(&self, other: &Operand) -> Option<Ordering> {
        if self.is_sample() || other.is_sample() {
            return self.ball().middle.partial_cmp(&other.ball().middle);
        }
        if let Some(order) = self.ball().plus(other.ball().negated()).sign() {
            return Some(order);
        }
        if self == other {
            Some(Ordering::Equal)
        } else {
            normal_form::compare(self, other)
        }
    }

    /// The greatest whole number that is at most this one, unless only rounding could decide it.
    pub fn floor(&self) -> Option<Rational> {
        let nearest = Rational::from_f64(self.ball().middle.round())?;
        let below = &nearest - Rational::ONE;
        let above = &nearest + Rational::ONE;
        if self.compare_rational(&nearest)?.is_lt() {
            self.compare_rational(&below)?.is_ge().then_some(below)
        } else {
            (self.is_sample() || self.compare_rational(&above)?.is_lt()).then_some(nearest)
        }
    }

    fn compare_rational(&self, other: &Rational) -> Option<Ordering> {
        self.compare(&Operand::Rational(other.clone()))
    }

    fn ball(&self) -> Ball {
        match self {
            Operand::Rational(number) => Ball::of(number),
            Operand::Algebraic(number) => Ball::rounded(number.to_f64()),
            Operand::Approximate(number) => number.ball(),
        }
    }

    fn is_sample(&self) -> bool {
        matches!(self, Operand::Approximate(Approximate::Sample(_)))
    }

    fn operations(&self) -> u32 {
        if let Operand::Approximate(Approximate::Computed(computed)) = self {
            computed.operations
        } else {
            0
        }
    }
}

/// Two are equal if they were computed alike.
impl PartialEq for Approximate {
    fn eq(&self, other: &Approximate) -> bool {
        let is_computed_alike = match (self, other) {
            (Approximate::Computed(a), Approximate::Computed(b)) => {
                Arc::ptr_eq(a, b) || a.expression == b.expression
            }
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        };
        is_computed_alike && self.to_f64().to_bits() == other.to_f64().to_bits()
    }
}

impl Hash for Operand {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Operand::Rational(number) => number.hash(state),
            Operand::Algebraic(number) => {
                (number.polynomial(), number.to_f64().to_bits()).hash(state)
            }
            Operand::Approximate(Approximate::Computed(computed)) => {
                (&computed.expression, computed.ball.middle.to_bits()).hash(state)
            }
            Operand::Approximate(number) => number.to_f64().to_bits().hash(state),
        }
    }
}
