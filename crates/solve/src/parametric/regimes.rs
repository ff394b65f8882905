//! Cutting a parameter's range into the spans on which an answer keeps its form.
//!
//! A solver answers at one rational value, in formulas, and names the polynomials whose signs it relied on. The
//! answer then holds up to their nearest roots on either side, and the rest of the range is covered in the same way.
//! So breakpoints are derived, and no span is too narrow to be found.

use rustc_hash::FxHashMap;

use selten_math::algebraic::{rational_between, roots_between};
use selten_math::polynomial::{Polynomial, Quotient};
use selten_math::{Control, Error, Rational, Real, Result};

/// An interval of the parameter, or one value of it.
#[derive(Clone, Debug)]
pub struct Span {
    pub low: Real,
    pub high: Real,
    pub includes_low: bool,
    pub includes_high: bool,
}

impl Span {
    pub fn point(value: Real) -> Span {
        Span {
            low: value.clone(),
            high: value,
            includes_low: true,
            includes_high: true,
        }
    }

    pub fn is_point(&self) -> bool {
        self.low.compare(&self.high).is_eq()
    }

    pub fn contains(&self, value: &Real) -> bool {
        let below = self.low.compare(value);
        let above = value.compare(&self.high);
        (below.is_lt() || (below.is_eq() && self.includes_low))
            && (above.is_lt() || (above.is_eq() && self.includes_high))
    }

    /// `4 < harm ≤ 20`, or `harm = 4`.
    pub fn text(&self, parameter: &str, number: impl Fn(&Real) -> String) -> String {
        if self.is_point() {
            return format!("{parameter} = {}", number(&self.low));
        }
        let sign = |included| if included { '≤' } else { '<' };
        let low = number(&self.low);
        let high = number(&self.high);
        format!(
            "{low} {} {parameter} {} {high}",
            sign(self.includes_low),
            sign(self.includes_high)
        )
    }
}

#[derive(Clone, Debug)]
pub struct Regime<T> {
    pub span: Span,
    pub answer: T,
}

/// The inner values at which one of these consecutive regimes gives way to the next.
pub fn breakpoints<T>(regimes: &[Regime<T>]) -> Vec<Real> {
    let (Some(first), Some(last)) = (regimes.first(), regimes.last()) else {
        return Vec::new();
    };
    let mut ends: Vec<Real> = regimes
        .iter()
        .map(|regime| regime.span.high.clone())
        .collect();
    ends.retain(|end| first.span.low.compare(end).is_lt() && end.compare(&last.span.high).is_lt());
    ends.dedup_by(|a, b| a.compare(b).is_eq());
    ends
}

/// A parameter's range, which remembers the roots that it has found.
pub struct Sweep<'a> {
    from: Rational,
    to: Rational,
    roots: FxHashMap<Polynomial, Vec<Real>>,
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
            from,
            to,
            roots: FxHashMap::default(),
            control,
        })
    }

    pub fn from(&self) -> &Rational {
        &self.from
    }

    /// Those in the range, in order.
    pub fn roots(&mut self, polynomial: &Polynomial) -> Result<&[Real]> {
        if polynomial.degree() == 0 {
            return Ok(&[]);
        }
        if !self.roots.contains_key(polynomial) {
            let roots = roots_between(polynomial, &self.from, &self.to, self.control)?;
            self.roots.insert(polynomial.clone(), roots);
        }
        Ok(&self.roots[polynomial])
    }

    /// An error if any of the functions has a pole in the range.
    pub fn require_defined<'b>(
        &mut self,
        functions: impl IntoIterator<Item = &'b Quotient>,
    ) -> Result<()> {
        for function in functions {
            if let Some(pole) = self.roots(function.denominator())?.first() {
                let place = pole
                    .as_rational()
                    .map_or_else(|| format!("about {}", pole.to_f64()), Rational::to_string);
                return Err(Error::Invalid(format!(
                    "the game divides by zero at {place}; choose a range without it"
                )));
            }
        }
        Ok(())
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
            gaps.extend([(high.clone(), end), (start, low.clone())]);
            if low.compare(&high).is_lt() {
                regimes.push(Regime {
                    span: Span {
                        low,
                        high,
                        includes_low: false,
                        includes_high: false,
                    },
                    answer,
                });
            }
        }
        regimes.sort_by(|a, b| a.span.low.compare(&b.span.low));
        Ok(regimes)
    }
}

/// Joins open spans and the values around them into the fewest regimes.
///
/// `at` is told of a value and of the answers on either side, and gives the answer there, and whether each side's
/// formulas cover it. `same` compares the formulas of two spans.
pub fn assemble<T, U>(
    spans: Vec<Regime<T>>,
    mut at: impl FnMut(&Real, [Option<&T>; 2]) -> Result<(U, [bool; 2])>,
    mut finish: impl FnMut(&T) -> Result<U>,
    same: impl Fn(&U, &U) -> bool,
) -> Result<Vec<Regime<U>>> {
    let mut regimes: Vec<Regime<U>> = Vec::new();
    for next in 0..=spans.len() {
        let before = next.checked_sub(1).map(|place| &spans[place]);
        let after = spans.get(next);
        let Some(value) = after
            .map(|after| &after.span.low)
            .or(before.map(|before| &before.span.high))
        else {
            break;
        };
        let (answer, [left, right]) = at(
            value,
            [before, after].map(|side| side.map(|regime| &regime.answer)),
        )?;
        match regimes.last_mut() {
            Some(last) if left => last.span.includes_high = true,
            _ if right => {}
            _ => regimes.push(Regime {
                span: Span::point(value.clone()),
                answer,
            }),
        }
        let Some(after) = after else { break };
        let answer = finish(&after.answer)?;
        match regimes.last_mut() {
            Some(last) if left && right && same(&last.answer, &answer) => {
                last.span.high = after.span.high.clone();
                last.span.includes_high = false;
            }
            _ => regimes.push(Regime {
                span: Span {
                    includes_low: right && !left,
                    ..after.span.clone()
                },
                answer,
            }),
        }
    }
    Ok(regimes)
}
