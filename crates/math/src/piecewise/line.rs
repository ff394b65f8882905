//! Regions in one variable, as points and open intervals in order.

use itertools::Itertools;

use super::no_polynomial;
use crate::algebraic::Stretch;
use crate::elementary::Point;
use crate::polynomial::{Formula, Multivariate};
use crate::systems::System;
use crate::{Rational, Real, Result};

/// An open interval, which may lack either end, or a point.
#[derive(Clone, Debug)]
pub struct Segment {
    pub low: Option<Real>,
    pub high: Option<Real>,
    pub is_point: bool,
    /// One of its members.
    pub sample: Real,
}

impl Segment {
    /// The whole line, cut at the roots of the conditions of some regions. The `others` give the other variables' values.
    pub fn along<'r>(
        variable: usize,
        regions: impl IntoIterator<Item = &'r System>,
        others: &Point,
    ) -> Result<Vec<Segment>> {
        let mut cuts = Vec::new();
        for side in regions.into_iter().flat_map(System::sides).unique() {
            cuts.extend(roots(side, variable, others)?);
        }
        cuts.sort_by(Real::compare);
        cuts.dedup_by(|a, b| a.compare(b).is_eq());

        let mut segments = Vec::new();
        let mut low = None;
        for cut in cuts {
            segments.push(Segment::open(low, Some(cut.clone())));
            segments.push(Segment {
                low: Some(cut.clone()),
                high: Some(cut.clone()),
                is_point: true,
                sample: cut.clone(),
            });
            low = Some(cut);
        }
        segments.push(Segment::open(low, None));
        Ok(segments)
    }

    fn open(low: Option<Real>, high: Option<Real>) -> Segment {
        let above = |low: Real, high: Option<Real>| Stretch { low, high }.inner_point();
        let sample = match (&low, &high) {
            (Some(low), _) => above(low.clone(), high.clone()),
            (None, Some(high)) => above(high.negated(), None).map(|own| -own),
            (None, None) => Some(Rational::ZERO),
        };
        Segment {
            low,
            high,
            is_point: false,
            sample: sample.unwrap_or_default().into(),
        }
    }

    /// For one of the regions by which it was cut.
    pub fn lies_in(&self, region: &System, variable: usize, others: &Point) -> Result<bool> {
        region.contains(&Point {
            values: &|own| match own == variable {
                true => self.sample.clone(),
                false => (others.values)(own),
            },
            control: others.control,
        })
    }
}

/// Some numbers among which are the real roots.
fn roots(side: &Multivariate, variable: usize, others: &Point) -> Result<Vec<Real>> {
    match &side.coefficients_in(variable)[..] {
        [_] => Ok(Vec::new()),
        [rest, slope] => Ok(Vec::from_iter(others.value(&Formula::new(&-rest, slope))?)),
        _ => others.roots(side, variable)?.ok_or_else(no_polynomial),
    }
}
