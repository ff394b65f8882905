//! The pieces into which the range of a parameter is cut.

use selten_math::Real;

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

    /// Without its ends.
    pub fn open(low: Real, high: Real) -> Span {
        Span {
            low,
            high,
            includes_low: false,
            includes_high: false,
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

    /// Those of its ends that belong to it.
    pub fn included_ends(&self) -> Vec<Real> {
        let mut ends = Vec::new();
        if self.includes_low {
            ends.push(self.low.clone());
        }
        if self.includes_high && !self.is_point() {
            ends.push(self.high.clone());
        }
        ends
    }

    /// `4 < harm ≤ 20`, or `harm = 4`.
    pub fn text(&self, parameter: &str, number: impl Fn(&Real) -> String) -> String {
        if self.is_point() {
            return format!("{parameter} = {}", number(&self.low));
        }
        let low = number(&self.low);
        let high = number(&self.high);
        let above = if self.includes_low { '≤' } else { '<' };
        let below = if self.includes_high { '≤' } else { '<' };
        format!("{low} {above} {parameter} {below} {high}")
    }
}

/// A span, with the answer that holds throughout it.
#[derive(Clone, Debug)]
pub struct Regime<T> {
    pub span: Span,
    pub answer: T,
}
