//! What `draw` shows of an auction.

use super::answer::{Answer, Quantity};
use super::kind_name;
use super::pages::{shown_range, type_noun};
use crate::diagnostic::SourceResult;
use crate::picture::{Curve, Figure, Plot};
use crate::runtime::eval::Context;
use crate::runtime::value::Style;
use selten_game::auction::{Auction, Priority};
use selten_math::numeric::Scalar;
use selten_solve::auction::{Reserve, revenue_at};

const CURVE_STEPS: u32 = 100;
/// Fewer, since the auction is solved at each.
const RESERVE_STEPS: u32 = 40;

fn curve(name: String, low: f64, high: f64, steps: u32, function: Scalar) -> SourceResult<Curve> {
    let mut points = Vec::new();
    for step in 0..=steps {
        let x = (low + (high - low) * f64::from(step) / f64::from(steps)).min(high);
        let y = function(x)?;
        points.extend(y.is_finite().then_some((x, y)));
    }
    Ok(Curve { name, points })
}

fn shown(auction: &Auction, kind: usize) -> [f64; 2] {
    shown_range(auction, kind).map(|end| end.to_f64())
}

/// A plot for each quantity, with a curve for each kind of bidder that takes part. An optimal auction has its
/// virtual values too.
pub fn schedules(answer: &Answer, quantities: &[Quantity], style: &Style) -> SourceResult<Figure> {
    let mut plots = Vec::new();
    for &quantity in quantities {
        let mut curves = Vec::new();
        for (kind, schedule) in answer.schedules(quantity).enumerate() {
            let Some(cutoff) = &schedule.cutoff else {
                continue;
            };
            let name = kind_name(answer.auction(), kind);
            let [low, high] = shown(answer.auction(), kind).map(|end| end.max(cutoff.to_f64()));
            curves.push(curve(name, low, high, CURVE_STEPS, &|value| {
                schedule.at_f64(value)
            })?);
        }
        plots.push(Figure::Plot(Plot {
            axes: [type_noun(answer.auction()).into(), quantity.noun().into()],
            curves,
            ..Plot::default()
        }));
    }
    if let Some(mechanism) = answer.equilibrium.mechanism() {
        plots.push(virtual_values(answer.auction(), &mechanism.by_kind, style)?);
    }
    Ok(Figure::Several(plots))
}

/// Those of each kind, ironed too if the `priorities` pool some values, with the reserves marked.
pub fn virtual_values(
    auction: &Auction,
    priorities: &[Priority],
    style: &Style,
) -> SourceResult<Figure> {
    let mut plot = Plot {
        axes: ["value".into(), "virtual value".into()],
        ..Plot::default()
    };
    for (index, kind) in auction.kinds.iter().enumerate() {
        let name = kind_name(auction, index);
        let distribution = &kind.distribution;
        let [low, high] = shown(auction, index);

        // Where the density vanishes they fall without bound, and are left out.
        let shown = |height: f64| {
            if height < low - 2.0 * (high - low) {
                f64::NAN
            } else {
                height
            }
        };
        plot.curves
            .push(curve(name.clone(), low, high, CURVE_STEPS, &|value| {
                distribution.virtual_value(value).map(shown)
            })?);
        let Some(priority) = priorities.get(index) else {
            continue;
        };
        for pool in &priority.pools {
            plot.curves.push(Curve {
                name: format!("{name}, ironed"),
                points: [&pool.low, &pool.high]
                    .map(|end| (end.to_f64(), pool.level))
                    .into(),
            });
        }
        plot.marks
            .push((style.number(&priority.reserve), priority.reserve.to_f64()));
    }
    Ok(Figure::Plot(plot))
}

/// The cdf of each kind, or the density of a signal around a common draw.
pub fn distributions(cx: &Context, auction: &Auction) -> SourceResult<Figure> {
    if let Some(draw) = &auction.draw {
        let [low, high] = shown(auction, 0);
        let density = |signal| Ok(draw.diagonal(signal, &cx.control)?.own);
        return Ok(Figure::Plot(Plot {
            axes: [type_noun(auction).into(), "density".into()],
            curves: vec![curve(String::new(), low, high, CURVE_STEPS, &density)?],
            ..Plot::default()
        }));
    }
    let mut curves = Vec::new();
    for (index, kind) in auction.kinds.iter().enumerate() {
        let name = kind_name(auction, index);
        let [low, high] = shown(auction, index);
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

/// The revenue by reserve, with the best one marked; and the virtual values, if that is where they pass zero.
pub fn reserve(
    cx: &Context,
    auction: &Auction,
    best: &Reserve,
    style: &Style,
) -> SourceResult<Figure> {
    let peak = (best.reserve.to_f64(), best.revenue.to_f64());
    let mut high = 1.5 * peak.0;
    for kind in 0..auction.kinds.len() {
        high = high.max(shown(auction, kind)[1]);
    }
    let revenue = curve(String::new(), 0.0, high, RESERVE_STEPS, &|reserve| {
        revenue_at(auction, reserve, &cx.control)
    })?;
    let by_reserve = Figure::Plot(Plot {
        axes: ["reserve".into(), "revenue".into()],
        curves: vec![revenue],
        points: vec![(style.number(&best.reserve), peak)],
        ..Plot::default()
    });
    if !best.is_by_virtual_values || auction.value.is_some() {
        return Ok(by_reserve);
    }
    Ok(Figure::Several(vec![
        by_reserve,
        virtual_values(auction, &[], style)?,
    ]))
}
