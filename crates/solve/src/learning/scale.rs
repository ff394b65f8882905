//! Payoffs on any scale, brought into [0, 1] and back.

use selten_math::{Error, Rational, Result};

/// On [0, 1], a difference this small is what rounding leaves of a tie.
const ROUNDING: f64 = 1e-14;

/// The shift is exact, so payoffs that differ only in their twentieth digit stay apart.
#[derive(Clone, Debug)]
pub(super) struct Scale {
    low: Rational,
    range: Rational,
    /// The same two in floats.
    origin: f64,
    unit: f64,
}

impl Scale {
    pub fn of<'a>(payoffs: impl IntoIterator<Item = &'a Rational>) -> Result<Scale> {
        let mut payoffs = payoffs.into_iter();
        let zero = Rational::ZERO;
        let mut low = payoffs.next().unwrap_or(&zero);
        let mut high = low;
        for payoff in payoffs {
            low = low.min(payoff);
            high = high.max(payoff);
        }
        let range = high - low;
        let origin = low.to_f64();
        let unit = range.to_f64();
        if !(origin + unit).is_finite() {
            return Err(Error::Limit(
                "learning is done in floats, and these payoffs span more than 1e308".into(),
            ));
        }
        Ok(Scale {
            low: low.clone(),
            range,
            origin,
            unit,
        })
    }

    pub fn range(&self) -> &Rational {
        &self.range
    }

    /// The payoff on [0, 1].
    #[inline]
    pub fn normalize(&self, payoff: &Rational) -> f64 {
        let above = payoff - &self.low;
        if self.unit.is_normal() {
            return above.to_f64() / self.unit;
        }

        // The range is 0, or too small for a float.
        let share = above.checked_div(&self.range);
        share.map_or(0.0, |share| share.to_f64())
    }

    /// A payoff on [0, 1], in the game's units.
    pub fn payoff(&self, scaled: f64) -> f64 {
        self.origin + scaled.clamp(0.0, 1.0) * self.unit
    }

    /// A difference of payoffs on [0, 1], in the game's units.
    pub fn difference(&self, scaled: f64) -> f64 {
        if scaled.abs() < ROUNDING || self.unit == 0.0 {
            0.0
        } else {
            scaled.clamp(-1.0, 1.0) * self.unit
        }
    }
}
