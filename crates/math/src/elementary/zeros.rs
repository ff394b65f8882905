//! The zeros of any formula in one variable, by interval branch and bound (Moore, *Interval Analysis*, 1966).
//!
//! An interval is dropped once the formula's bounds on it leave out zero, and is halved otherwise.

use super::Point;
use super::point::enclosing;
use crate::algebraic::rational_between;
use crate::polynomial::Formula;
use crate::systems::Interval;
use crate::{Real, Result};

/// The most intervals that are tried.
const MAX_INTERVALS: usize = 20_000;
/// An interval is not halved once it is this short for the size of its members, or of the whole range.
const RESOLUTION: f64 = 1e-14;
/// Undecided intervals that lie this near, by the same measure, hold one zero.
const NEARNESS: f64 = 1e-9;
/// Past this, a range without a top is not halved.
const FAR: f64 = 1e30;

pub struct Zeros {
    /// In order, and none at an end. Each zero of the formula is within a billionth of one of these or of an end.
    pub points: Vec<Real>,
    /// If not, that promise is not kept.
    pub is_proved: bool,
    /// The whole range was gone through, unless it has no top.
    pub is_finished: bool,
    /// No interval was left undecided, not even at an end.
    pub is_empty: bool,
}

impl Point<'_> {
    /// Between two values of a variable, where the formula is smooth. The other variables have their values here.
    pub fn zeros(
        &self,
        formula: &Formula,
        variable: usize,
        (low, high): (&Real, Option<&Real>),
    ) -> Result<Zeros> {
        let formula = without_exponential_factors(formula);
        let others = Vec::from_iter(
            formula
                .variables()
                .into_iter()
                .map(|k| match k == variable {
                    true => (k, None),
                    false => (k, Some(enclosing(&(self.values)(k)))),
                }),
        );
        let bounds = |part: Interval| {
            formula.enclosure(&|k| {
                let known = others.iter().find(|own| own.0 == k);
                known.and_then(|own| own.1).unwrap_or(part)
            })
        };
        let whole = Interval {
            low: low.to_f64(),
            high: high.map_or(f64::INFINITY, Real::to_f64),
        };
        let unit = whole.width().min(1.0);
        let scale = |x: f64| x.abs().max(unit);

        // The lowest interval comes first, so that those which are left come in order and join their neighbours.
        let mut clusters = Vec::<Interval>::new();
        let mut is_proved = true;
        let mut pending = vec![whole];
        for _ in 0..MAX_INTERVALS {
            self.control.check()?;
            let Some(part) = pending.pop() else { break };
            if bounds(part).sign().is_some() {
                continue;
            }
            if part.low > FAR && part.high.is_infinite() {
                is_proved = false;
            } else if part.width() > RESOLUTION * scale(part.low) {
                let middle = part.middle().min(part.low + 4.0 * scale(part.low));
                pending.push(Interval {
                    low: middle,
                    ..part
                });
                pending.push(Interval {
                    high: middle,
                    ..part
                });
            } else if let Some(last) = clusters.last_mut()
                && part.low - last.high <= NEARNESS * scale(part.low)
            {
                last.high = part.high;
            } else {
                clusters.push(part);
            }
        }

        is_proved &= pending.is_empty();
        is_proved &= clusters
            .iter()
            .all(|own| own.width() <= NEARNESS * scale(own.low));
        let is_inside = |x: &f64| (x - whole.low).min(whole.high - x) > NEARNESS * scale(*x);
        let mut points = Vec::new();
        for middle in clusters.iter().map(|own| own.middle()).filter(is_inside) {
            let exact = self.zero_near(&formula, variable, middle, NEARNESS * scale(middle))?;
            points.push(exact.unwrap_or(middle.into()));
        }
        Ok(Zeros {
            points,
            is_proved,
            is_finished: pending.is_empty(),
            is_empty: clusters.is_empty(),
        })
    }

    /// The shortest fraction within a radius of a float, if the formula is proved to be zero there.
    fn zero_near(
        &self,
        formula: &Formula,
        variable: usize,
        middle: f64,
        radius: f64,
    ) -> Result<Option<Real>> {
        let Some(near) = rational_between(&(middle - radius).into(), &(middle + radius).into())
        else {
            return Ok(None);
        };
        let Some(there) = formula.fix(&|k| (k == variable).then(|| near.clone())) else {
            return Ok(None);
        };
        Ok(self
            .sign(&there)?
            .filter(|sign| sign.is_eq())
            .map(|_| near.into()))
    }
}

/// What stands above the line, without factors that are never zero but that floats would round to it.
fn without_exponential_factors(formula: &Formula) -> Formula {
    let [top, _] = formula.parts();
    let (mut rest, common) = top.without_common_atoms();
    for atom in common {
        if !atom.function.is_always_positive() {
            rest *= &atom.argument.apply(atom.function).expect("it is an atom");
        }
    }
    rest
}
