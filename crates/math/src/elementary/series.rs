//! Taylor coefficients that are intervals, by the recurrences of Moore, *Interval Analysis* (1966), chapter 11.

use super::evaluate::Arithmetic;
use crate::polynomial::{Formula, Function};
use crate::systems::Interval;
use crate::{Rational, Result};

/// The first `N` coefficients, from the value on.
#[derive(Clone, Copy)]
struct Series<const N: usize>([Interval; N]);

impl Formula {
    /// Bounds on its first Taylor coefficients in one variable, around any point of a box. Those after the value have no
    /// bound unless it is smooth there.
    pub(super) fn taylor<const N: usize>(
        &self,
        region: &dyn Fn(usize) -> Interval,
        variable: usize,
    ) -> [Interval; N] {
        let series = self.evaluate(&|own| {
            let mut series = Series::<N>::level(region(own));
            if own == variable {
                series.0[1] = Interval::point(1.0);
            }
            series
        });
        series.map_or([Interval::WHOLE; N], |own| own.0)
    }
}

fn whole(number: usize) -> Interval {
    Interval::point(number as f64)
}

fn quotient(top: Interval, bottom: Interval) -> Interval {
    top.divided(bottom).unwrap_or(Interval::WHOLE)
}

impl<const N: usize> Series<N> {
    fn level(value: Interval) -> Self {
        let mut coefficients = [Interval::ZERO; N];
        coefficients[0] = value;
        Series(coefficients)
    }

    /// The coefficient `k` of a series whose slope is this one's slope times `factor`.
    fn chained(&self, factor: &Self, k: usize) -> Interval {
        let terms = (1..=k).map(|j| whole(j) * self.0[j] * factor.0[k - j]);
        quotient(terms.sum(), whole(k))
    }

    /// A function of it, from the function's value and the series of its derivative.
    fn by_slope(&self, value: Interval, slope: &Self) -> Self {
        let mut image = Self::level(value);
        for k in 1..N {
            image.0[k] = self.chained(slope, k);
        }
        image
    }

    /// The multiple of its exponential that has this value.
    fn exponential(&self, value: Interval) -> Self {
        let mut image = Self::level(value);
        for k in 1..N {
            image.0[k] = self.chained(&image, k);
        }
        image
    }
}

impl<const N: usize> Arithmetic for Series<N> {
    fn constant(value: &Rational) -> Self {
        Self::level(Interval::enclosing(value))
    }

    fn plus(&self, other: &Self) -> Result<Self> {
        Ok(Series(std::array::from_fn(|k| {
            [self.0[k], other.0[k]].into_iter().sum()
        })))
    }

    fn times(&self, other: &Self) -> Result<Self> {
        Ok(Series(std::array::from_fn(|k| {
            (0..=k).map(|j| self.0[j] * other.0[k - j]).sum()
        })))
    }

    fn over(&self, divisor: &Self) -> Result<Self> {
        let mut result = *self;
        for k in 0..N {
            let known: Interval = (0..k).map(|j| result.0[j] * divisor.0[k - j]).sum();
            let rest = [self.0[k], known * Interval::point(-1.0)].into_iter().sum();
            result.0[k] = quotient(rest, divisor.0[0]);
        }
        Ok(result)
    }

    fn under(&self, function: Function) -> Result<Self> {
        let value = self.0[0].under(function)?;
        if self.0[1..].iter().all(|own| *own == Interval::ZERO) {
            return Ok(Self::level(value));
        }
        Ok(match function {
            Function::Exp => self.exponential(value),
            Function::Ln => self.by_slope(value, &Self::level(whole(1)).over(self)?),
            Function::Root(degree) => {
                let logarithm = self.under(Function::Ln)?;
                logarithm
                    .over(&Self::level(whole(degree)))?
                    .exponential(value)
            }
            Function::NormalCdf => self.by_slope(value, &self.under(Function::NormalDensity)?),
            Function::NormalDensity => {
                let factor = Self::level(Interval::point(-0.5));
                self.times(self)?.times(&factor)?.exponential(value)
            }
        })
    }
}
