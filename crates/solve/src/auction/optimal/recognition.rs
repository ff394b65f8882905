//! The exact numbers for which the reserve and the pools of a priority stand, where the cdf is made of polynomials.
//!
//! Each is the end of a segment, or is where the virtual value passes a level.

use selten_game::auction::{MAX_EQUATION_DEGREE, Pool, Priority, Segment};
use selten_math::algebraic::{rational_between, value_at};
use selten_math::polynomial::{Formula, Multivariate, Polynomial};
use selten_math::systems::System;
use selten_math::{Control, Error, Rational, Real, Result};

/// How near a float is to what it stands for, and how far around it that is sought, as shares of the spread of values.
const NEAR: f64 = 1e-7;
const AROUND: f64 = 1e-3;
/// The highest degree of a cdf at the end of a pool.
const MAX_POOL_DEGREE: usize = 5;

struct Recogniser<'a> {
    segments: Vec<Segment>,
    scale: f64,
    control: &'a Control,
}

/// Nothing unless all that matters from the reserve up is found.
pub(super) fn exact(priority: &Priority, control: &Control) -> Result<Option<Priority>> {
    let Some(segments) = priority.distribution.segments() else {
        return Ok(None);
    };
    let recogniser = Recogniser {
        segments,
        scale: priority.distribution.scale(),
        control,
    };
    let Some(reserve) = recogniser.reserve(priority.reserve.to_f64())? else {
        return Ok(None);
    };
    let mut exact = Priority {
        reserve,
        ..priority.clone()
    };
    for pool in &mut exact.pools {
        match recogniser.pool(pool) {
            Ok(Some(found)) => *pool = found,
            // One that never wins need not be exact, but it ends at the reserve at the latest.
            Ok(None) | Err(Error::Limit(_)) if pool.level < 0.0 => {
                pool.high =
                    std::cmp::min_by(exact.reserve.clone(), pool.high.clone(), Real::compare);
            }
            Ok(None) | Err(Error::Limit(_)) => return Ok(None),
            Err(error) => return Err(error),
        }
    }
    Ok(Some(exact))
}

impl Recogniser<'_> {
    fn is_near(&self, exact: f64, float: f64) -> bool {
        (exact - float).abs() <= NEAR * self.scale
    }

    fn segment(&self, value: f64) -> &Segment {
        Segment::around(&self.segments, value).expect("a support has a segment")
    }

    /// The end of a segment that a value stands for, if any.
    fn corner(&self, value: f64) -> Option<Rational> {
        let segment = self.segment(value);
        let mut ends = [&segment.low, &segment.high].into_iter();
        ends.find(|end| self.is_near(end.to_f64(), value)).cloned()
    }

    fn reserve(&self, value: f64) -> Result<Option<Real>> {
        if let Some(corner) = self.corner(value) {
            return Ok(Some(corner.into()));
        }
        let segment = self.segment(value);
        let function = segment.virtual_value();
        let Some(function) = function.filter(|own| own.numerator().degree() <= MAX_EQUATION_DEGREE)
        else {
            return Ok(None);
        };
        let roots = segment
            .stretch()
            .roots(function.numerator(), self.control)?;
        Ok(roots
            .into_iter()
            .find(|root| self.is_near(root.to_f64(), value)))
    }

    /// A line that goes from a little below a value to a little above it, as its variable goes from 0 to 1.
    fn around(&self, value: f64) -> Option<Polynomial> {
        let at = |steps: f64| Real::from(value + steps * AROUND * self.scale);
        let low = rational_between(&at(-2.0), &at(-1.0))?;
        let high = rational_between(&at(1.0), &at(2.0))?;
        Some(Polynomial::new(vec![low.clone(), high - low]))
    }

    fn pool(&self, pool: &Pool) -> Result<Option<Pool>> {
        // Each end is a function of its variable: a constant at a corner, and otherwise a line.
        let floats = [pool.low.to_f64(), pool.high.to_f64()];
        let mut lines = Vec::new();
        let mut revenues = Vec::new();
        let mut chances = Vec::new();
        for (variable, float) in floats.into_iter().enumerate() {
            let cdf = &self.segment(float).cdf;
            let line = self
                .corner(float)
                .map(Polynomial::from)
                .or(self.around(float));
            let Some(line) = line.filter(|_| cdf.degree() <= MAX_POOL_DEGREE) else {
                return Ok(None);
            };
            let chance = Polynomial::one() - cdf.compose(&line);
            revenues.push(Multivariate::from_polynomial(&(&line * &chance), variable));
            chances.push(Multivariate::from_polynomial(&chance, variable));
            lines.push(line);
        }

        // At an end that is no corner, the bridge touches the revenue.
        let rise = &revenues[0] - &revenues[1];
        let level = Formula::from(rise).checked_div(&(&chances[0] - &chances[1]).into())?;
        let gap = Multivariate::from_polynomial(&lines[1], 1)
            - Multivariate::from_polynomial(&lines[0], 0);
        let mut system = System {
            variables: 2,
            ..System::default()
        };
        for variable in 0..2 {
            let own = Multivariate::variable(variable);
            let mut equation = own.clone();
            if lines[variable].degree() > 0 {
                let slope = &level * Formula::from(chances[variable].derivative(variable));
                equation = (Formula::from(revenues[variable].derivative(variable)) - slope)
                    .numerator()
                    .clone();
                while gap.degree() > 0
                    && !equation.is_zero()
                    && let Some(rest) = equation.checked_div(&gap)
                {
                    equation = rest;
                }
            }
            system.zero.push(equation);
            system.nonnegative.extend([Multivariate::one() - &own, own]);
        }

        for point in system.solve(self.control)?.points {
            let mut ends = Vec::new();
            for (line, coordinate) in lines.iter().zip(point.coordinates(self.control)?) {
                ends.extend(value_at(&line.clone().into(), &coordinate, self.control)?);
            }
            if let [low, high] = &ends[..]
                && self.is_near(low.to_f64(), floats[0])
                && self.is_near(high.to_f64(), floats[1])
            {
                return Ok(Some(Pool {
                    low: low.clone(),
                    high: high.clone(),
                    level: pool.level,
                }));
            }
        }
        Ok(None)
    }
}
