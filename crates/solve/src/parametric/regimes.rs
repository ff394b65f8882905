//! Cutting a parameter's range into the spans on which an answer keeps its form.
//!
//! A solver answers at one rational value, in formulas, and names the polynomials whose signs it relied on. The
//! answer then holds up to their nearest roots on either side, and the rest of the range is covered in the same way.
//! So breakpoints are derived, and no span is too narrow to be found.

use selten_math::algebraic::{RootCache, rational_between};
use selten_math::polynomial::Polynomial;
use selten_math::{Control, Error, Rational, Real, Result};
use selten_verify::Checked;
use selten_verify::parametric::{Regime, Span};

/// The inner values at which one of these consecutive regimes gives way to the next.
pub fn breakpoints<T>(regimes: &[Checked<Regime<T>>]) -> Vec<Real> {
    let (Some(first), Some(last)) = (regimes.first(), regimes.last()) else {
        return Vec::new();
    };
    let mut ends = Vec::from_iter(regimes.iter().map(|regime| regime.span.high.clone()));
    ends.retain(|end| first.span.low.compare(end).is_lt() && end.compare(&last.span.high).is_lt());
    ends.dedup_by(|a, b| a.compare(b).is_eq());
    ends
}

/// A parameter's range, which remembers the roots that it has found.
pub(crate) struct Sweep<'a> {
    pub from: Rational,
    pub to: Rational,
    cache: RootCache<'a>,
    control: &'a Control,
}

impl<'a> Sweep<'a> {
    pub fn new(from: Rational, to: Rational, control: &'a Control) -> Result<Sweep<'a>> {
        if from >= to {
            return Err(Error::Invalid(format!(
                "`from` must be less than `to`, but they are {from} and {to}"
            )));
        }
        Ok(Sweep {
            cache: RootCache::new(from.clone(), to.clone(), control),
            from,
            to,
            control,
        })
    }

    /// Those in the range, in order.
    pub fn roots(&mut self, polynomial: &Polynomial) -> Result<&[Real]> {
        self.cache.roots(polynomial)
    }

    /// An error if something that the game divides by has a root in the range.
    pub fn require_nonzero(&mut self, divisor: &Polynomial) -> Result<()> {
        self.require_nonzero_except(divisor, &[])
    }

    pub fn require_nonzero_except(
        &mut self,
        divisor: &Polynomial,
        allowed: &[Rational],
    ) -> Result<()> {
        let counts = |root: &&Real| {
            !root
                .as_rational()
                .is_some_and(|root| allowed.contains(root))
        };
        let Some(pole) = self.roots(divisor)?.iter().find(counts) else {
            return Ok(());
        };
        let place = match pole.as_rational() {
            Some(pole) => pole.to_string(),
            None => format!("about {}", pole.to_f64()),
        };
        Err(Error::Invalid(format!(
            "the game divides by zero at {place}; choose a range without it"
        )))
    }

    /// Open spans, in order, that leave out only their ends. `probe` gives the answer at a value, and the values at
    /// which it may stop holding; if the value itself is among them, the answer is not used.
    pub fn cover<T>(
        &mut self,
        mut probe: impl FnMut(&mut Sweep, &Rational) -> Result<(T, Vec<Real>)>,
    ) -> Result<Vec<Regime<T>>> {
        let mut gaps = vec![(Real::from(self.from.clone()), Real::from(self.to.clone()))];
        let mut regimes = Vec::new();
        while let Some((start, end)) = gaps.pop() {
            self.control
                .report("spans of the parameter", regimes.len() as u64, None)?;
            let Some(sample) = rational_between(&start, &end) else {
                continue;
            };
            let (answer, limits) = probe(self, &sample)?;

            // The answer holds up to the nearest limit on each side of the sample.
            let sample = Real::from(sample);
            let mut low = start.clone();
            let mut high = end.clone();
            for limit in limits {
                let side = limit.compare(&sample);
                if side.is_le() && limit.compare(&low).is_gt() {
                    low = limit.clone();
                }
                if side.is_ge() && limit.compare(&high).is_lt() {
                    high = limit;
                }
            }

            // What is left of the gap waits for its own samples.
            gaps.extend([(high.clone(), end), (start, low.clone())]);
            if low.compare(&high).is_lt() {
                let span = Span::open(low, high);
                regimes.push(Regime { span, answer });
            }
        }
        regimes.sort_by(|a, b| a.span.low.compare(&b.span.low));
        Ok(regimes)
    }
}

/// What holds at a value that ends an open span.
pub(crate) struct Transition<T> {
    /// Whether the formulas of the span below, and of the span above, give the answer here too.
    pub is_covered: [bool; 2],
    /// It is read only if neither does.
    pub answer: T,
}

/// Joins open spans and the values around them into the fewest regimes.
///
/// `at` is told of a value and of the answers on either side. `finish` gives the formulas of a span, and `same`
/// compares those of two.
pub(crate) fn assemble<T, U>(
    spans: Vec<Regime<T>>,
    mut at: impl FnMut(&Real, [Option<&T>; 2]) -> Result<Transition<U>>,
    mut finish: impl FnMut(&T) -> Result<U>,
    same: impl Fn(&U, &U) -> bool,
) -> Result<Vec<Regime<U>>> {
    let mut regimes: Vec<Regime<U>> = Vec::new();
    for next in 0..=spans.len() {
        let below = next.checked_sub(1).map(|place| &spans[place]);
        let above = spans.get(next);
        let value = match (below, above) {
            (_, Some(above)) => &above.span.low,
            (Some(below), None) => &below.span.high,
            (None, None) => break,
        };

        // The value joins the span below it if it can, or else the one above, or else stands alone.
        let sides = [below, above].map(|side| Some(&side?.answer));
        let Transition { is_covered, answer } = at(value, sides)?;
        let [joins_below, joins_above] = is_covered;
        match regimes.last_mut() {
            Some(last) if joins_below => last.span.includes_high = true,
            _ if joins_above => {}
            _ => {
                let span = Span::point(value.clone());
                regimes.push(Regime { span, answer });
            }
        }

        // The span above goes on with the last regime if nothing changed at the value.
        let Some(above) = above else { break };
        let answer = finish(&above.answer)?;
        match regimes.last_mut() {
            Some(last) if joins_below && joins_above && same(&last.answer, &answer) => {
                last.span.high = above.span.high.clone();
                last.span.includes_high = false;
            }
            _ => {
                let mut span = above.span.clone();
                span.includes_low = joins_above && !joins_below;
                regimes.push(Regime { span, answer });
            }
        }
    }
    Ok(regimes)
}
