//! What `draw` shows of an auction.

use super::answer::{Answer, Quantity};
use super::kind_name;
use super::pages::shown_high;
use crate::diagnostic::SourceResult;
use crate::picture::{Curve, Figure, Plot};
use crate::runtime::eval::Context;
use crate::runtime::value::Style;
use selten_game::auction::Auction;
use selten_math::numeric::Scalar;
use selten_solve::auction::{Reserve, revenue_at};

const CURVE_STEPS: u32 = 100;
/// Fewer, since the auction is solved at each.
const RESERVE_STEPS: u32 = 40;

fn curve(name: String, low: f64, high: f64, steps: u32, function: Scalar) -> SourceResult<Curve> {
    let mut points = Vec::new();
    for step in 0..=steps {
        let x = (low + (high - low) * f64::from(step) / f64::from(steps)).min(high);
        points.push((x, function(x)?));
    }
    Ok(Curve { name, points })
}

/// A plot for each quantity, with a curve for each kind of bidder that takes part.
pub fn schedules(answer: &Answer, quantities: &[Quantity]) -> SourceResult<Figure> {
    let mut plots = Vec::new();
    for &quantity in quantities {
        let mut curves = Vec::new();
        for (kind, schedule) in answer.schedules(quantity).enumerate() {
            let Some(cutoff) = &schedule.cutoff else {
                continue;
            };
            let name = kind_name(answer.auction(), kind);
            let low = cutoff.to_f64();
            let high = shown_high(&schedule.distribution).to_f64().max(low);
            curves.push(curve(name, low, high, CURVE_STEPS, &|value| {
                schedule.at_f64(value)
            })?);
        }
        plots.push(Figure::Plot(Plot {
            axes: ["value".into(), quantity.noun().into()],
            curves,
            ..Plot::default()
        }));
    }
    Ok(Figure::Several(plots))
}

pub fn distributions(auction: &Auction) -> SourceResult<Figure> {
    let mut curves = Vec::new();
    for (index, kind) in auction.kinds.iter().enumerate() {
        let name = kind_name(auction, index);
        let (low, _) = kind.distribution.range();
        let high = shown_high(&kind.distribution).to_f64();
        curves.push(curve(name, low, high, CURVE_STEPS, &|value| {
            kind.distribution.cdf(value)
        })?);
    }
    Ok(Figure::Plot(Plot {
        axes: ["value".into(), "cdf".into()],
        curves,
        ..Plot::default()
    }))
}

/// The revenue by reserve, with the best one marked.
pub fn reserve(
    cx: &Context,
    auction: &Auction,
    best: &Reserve,
    style: &Style,
) -> SourceResult<Figure> {
    let peak = (best.reserve.to_f64(), best.revenue.to_f64());
    let mut high = 1.5 * peak.0;
    for kind in &auction.kinds {
        high = high.max(shown_high(&kind.distribution).to_f64());
    }
    let revenue = curve(String::new(), 0.0, high, RESERVE_STEPS, &|reserve| {
        revenue_at(auction, reserve, &cx.control)
    })?;
    Ok(Figure::Plot(Plot {
        axes: ["reserve".into(), "revenue".into()],
        curves: vec![revenue],
        points: vec![(style.number(&best.reserve), peak)],
        ..Plot::default()
    }))
}
