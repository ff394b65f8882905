//! Intervals of floats, rounded outwards, and polynomials evaluated on them (Moore, *Interval Analysis*, 1966).

use std::cmp::Ordering;
use std::iter::Sum;
use std::ops::{Add, Mul, Sub};

use crate::Rational;
use crate::polynomial::{Monomial, Multivariate};

/// The result of each operation holds every result of that operation on members.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub const ZERO: Interval = Interval::point(0.0);
    pub const UNIT: Interval = Interval {
        low: 0.0,
        high: 1.0,
    };
    pub const WHOLE: Interval = Interval {
        low: f64::NEG_INFINITY,
        high: f64::INFINITY,
    };

    pub const fn point(value: f64) -> Interval {
        Interval {
            low: value,
            high: value,
        }
    }

    /// From ends that were each rounded to the nearest float.
    fn outward(low: f64, high: f64) -> Interval {
        // An overflow may have left no number at all.
        if low <= high {
            Interval {
                low: low.next_down(),
                high: high.next_up(),
            }
        } else {
            Interval::WHOLE
        }
    }

    /// It holds a number of which this float is off by less than four units in the last place.
    pub fn around(value: f64) -> Interval {
        Interval::point(value).image(|own| own)
    }

    pub fn squared(self) -> Interval {
        let mut square = self * self;
        square.low = square.low.max(0.0);
        square
    }

    /// Of an interval without an end, the first is bounded, and the second starts about twice as far out.
    pub fn halves(self) -> [Interval; 2] {
        let middle = match (self.low.is_finite(), self.high.is_finite()) {
            (true, true) => self.middle(),
            (true, false) => self.low + self.low.abs() + 1.0,
            (false, true) => self.high - self.high.abs() - 1.0,
            (false, false) => 0.0,
        };
        let mut halves = [self; 2];
        halves[0].high = middle;
        halves[1].low = middle;
        halves
    }

    pub fn enclosing(value: &Rational) -> Interval {
        let nearest = value.to_f64();
        Interval::outward(nearest.next_down(), nearest.next_up())
    }

    /// The image under a rising function of the library, which is off by less than four units in the last place.
    pub fn image(self, function: impl Fn(f64) -> f64) -> Interval {
        let margin = |value: f64| 4.0 * f64::EPSILON * value.abs().min(f64::MAX);
        let low = function(self.low).min(f64::MAX);
        let high = function(self.high).max(f64::MIN);
        Interval::outward(low - margin(low), high + margin(high))
    }

    pub fn middle(self) -> f64 {
        self.low / 2.0 + self.high / 2.0
    }

    pub fn width(self) -> f64 {
        self.high - self.low
    }

    pub fn magnitude(self) -> f64 {
        self.low.abs().max(self.high.abs())
    }

    /// The sign that all members share, unless zero is one of them.
    pub fn sign(self) -> Option<Ordering> {
        if self.low > 0.0 {
            Some(Ordering::Greater)
        } else {
            (self.high < 0.0).then_some(Ordering::Less)
        }
    }

    pub fn widened(self, margin: f64) -> Interval {
        Interval::outward(self.low - margin, self.high + margin)
    }

    pub fn intersection(self, other: Interval) -> Option<Interval> {
        let common = Interval {
            low: self.low.max(other.low),
            high: self.high.min(other.high),
        };
        (common.low <= common.high).then_some(common)
    }

    pub fn is_inside(self, other: Interval) -> bool {
        other.low < self.low && self.high < other.high
    }

    /// There is no quotient if the divisor holds zero.
    pub fn divided(self, divisor: Interval) -> Option<Interval> {
        divisor
            .sign()
            .map(|_| self * Interval::outward(1.0 / divisor.high, 1.0 / divisor.low))
    }
}

impl Add for Interval {
    type Output = Interval;

    fn add(self, other: Interval) -> Interval {
        Interval::outward(self.low + other.low, self.high + other.high)
    }
}

impl Sub for Interval {
    type Output = Interval;

    fn sub(self, other: Interval) -> Interval {
        Interval::outward(self.low - other.high, self.high - other.low)
    }
}

impl Mul for Interval {
    type Output = Interval;

    fn mul(self, other: Interval) -> Interval {
        // An exact zero stays one, which also keeps slow subnormal numbers away.
        if self == Interval::ZERO || other == Interval::ZERO {
            return Interval::ZERO;
        }
        let a = self.low * other.low;
        let b = self.low * other.high;
        let c = self.high * other.low;
        let d = self.high * other.high;
        Interval::outward(a.min(b).min(c.min(d)), a.max(b).max(c.max(d)))
    }
}

impl Sum for Interval {
    fn sum<I: Iterator<Item = Interval>>(parts: I) -> Interval {
        parts
            .filter(|&part| part != Interval::ZERO)
            .reduce(Add::add)
            .unwrap_or(Interval::ZERO)
    }
}

/// A positive multiple of a polynomial, scaled to fit floats and ready to be evaluated on boxes.
#[derive(Clone, Debug)]
pub struct Enclosure {
    value: Vec<(Monomial, Interval)>,
    slopes: Vec<Vec<(Monomial, Interval)>>,
}

impl Enclosure {
    pub fn new(polynomial: &Multivariate, variables: usize) -> Enclosure {
        let sizes = polynomial.terms().iter().map(|term| term.1.abs());
        let largest = sizes.max().unwrap_or(Rational::ONE);
        let slopes = (0..variables).map(|k| enclosed_terms(&polynomial.derivative(k), &largest));
        Enclosure {
            value: enclosed_terms(polynomial, &largest),
            slopes: slopes.collect(),
        }
    }

    /// What one evaluation of the value and the gradient costs.
    pub fn terms(&self) -> usize {
        self.value.len() + self.slopes.iter().map(Vec::len).sum::<usize>()
    }

    pub fn value(&self, region: &[Interval]) -> Interval {
        evaluate(&self.value, region)
    }

    pub fn gradient(&self, region: &[Interval]) -> Vec<Interval> {
        self.slopes
            .iter()
            .map(|slope| evaluate(slope, region))
            .collect()
    }
}

fn enclosed_terms(polynomial: &Multivariate, unit: &Rational) -> Vec<(Monomial, Interval)> {
    let terms = polynomial.terms().iter();
    terms
        .map(|(monomial, own)| (monomial.clone(), Interval::enclosing(&(own / unit))))
        .collect()
}

fn evaluate(terms: &[(Monomial, Interval)], region: &[Interval]) -> Interval {
    terms
        .iter()
        .map(|(monomial, coefficient)| evaluate_term(monomial, *coefficient, region))
        .sum()
}

fn evaluate_term(monomial: &Monomial, coefficient: Interval, region: &[Interval]) -> Interval {
    let mut product = coefficient;
    for (variable, exponent) in monomial.powers() {
        for _ in 0..exponent {
            product = product * region[variable];
        }
    }
    product
}

pub fn middles(region: &[Interval]) -> Vec<f64> {
    region.iter().map(|side| side.middle()).collect()
}

pub fn points(values: &[f64]) -> Vec<Interval> {
    values.iter().map(|&value| Interval::point(value)).collect()
}

/// The length of a box's longest side.
pub fn diameter(region: &[Interval]) -> f64 {
    region.iter().map(|side| side.width()).fold(0.0, f64::max)
}

pub fn is_inside(inner: &[Interval], outer: &[Interval]) -> bool {
    inner
        .iter()
        .zip(outer)
        .all(|(inner, outer)| inner.is_inside(*outer))
}

pub fn overlap(a: &[Interval], b: &[Interval]) -> bool {
    a.iter().zip(b).all(|(a, b)| a.intersection(*b).is_some())
}
