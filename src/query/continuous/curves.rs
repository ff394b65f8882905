//! The best responses of two players who each make one continuous move, as curves.
//!
//! Each is found exactly at some values of the other move. Where two neighbours lie far apart, the gap between them is
//! halved until they are near, or until it is too small to see, and then the curve jumps.

use itertools::Itertools;

use crate::diagnostic::SourceResult;
use crate::picture::{Curve, Plot, Region};
use crate::runtime::eval::Context;
use selten_game::continuous::{Continuous, variable};
use selten_math::algebraic::rational_between;
use selten_math::{Error, Rational, Real};
use selten_verify::Checked;
use selten_verify::continuous::{Approach, Profile, nearby};
use selten_verify::equilibrium::continuous::ContinuousProfile;

const STEPS: usize = 96;
/// How often a gap is halved, and the most samples of one curve.
const MAX_HALVINGS: usize = 10;
const MAX_SAMPLES: usize = 1_500;
/// The share of the picture within which two points are joined.
const NEAR: f64 = 1.0 / 40.0;
/// How far the picture goes if an interval has no top, and no equilibrium gives a scale.
const WINDOW: usize = 10;

/// Nothing unless the game has just two continuous moves, of which the first has a fixed interval.
pub fn plot(
    cx: &Context,
    game: &Continuous,
    listed: &[Checked<ContinuousProfile>],
) -> SourceResult<Option<Plot>> {
    let is_plane = matches!(&game.decisions[..], [first, second]
        if first.constant_interval().is_some() && second.interval().is_some() && first.player != second.player);
    if !is_plane {
        return Ok(None);
    }
    let mut plot = Plot {
        axes: [0, 1].map(|k| game.decisions[k].name.clone()),
        ..Plot::default()
    };
    for equilibrium in listed {
        if let [Some(x), Some(y)] = &equilibrium.choices[..] {
            plot.points.push((String::new(), (x.to_f64(), y.to_f64())));
        }
    }

    // A leader has no move to react to.
    let windows = [0, 1].map(|decision| window(game, decision, listed));
    let first_to_react = usize::from(!game.is_simultaneous());
    for own in first_to_react..2 {
        let tracer = Tracer {
            cx,
            game,
            own,
            top: windows[own].1.to_f64(),
            reach: (&windows[own].1 - &windows[own].0).to_f64(),
        };
        tracer.draw(&tracer.samples(&windows[1 - own])?, &mut plot);
    }
    Ok(Some(plot))
}

/// The part of an interval that is shown. Without a fixed top, it goes well past the equilibria.
fn window(
    game: &Continuous,
    decision: usize,
    listed: &[Checked<ContinuousProfile>],
) -> (Rational, Rational) {
    let (low, high) = game.decisions[decision]
        .constant_interval()
        .unwrap_or_default();
    let taken = listed
        .iter()
        .filter_map(|own| own.choices[decision].as_ref());
    let way = taken
        .map(|own| nearby(own) - &low)
        .max()
        .filter(Rational::is_positive);
    let way = way.map_or(WINDOW.into(), |way| (way * Rational::from(3)).ceil());
    let high = high.unwrap_or_else(|| &low + way);
    (low, high)
}

/// The best responses to one value of the other move.
#[derive(Clone, Default)]
struct Sample {
    other: Rational,
    points: Vec<f64>,
    /// If none is best, the only point is the one that better and better ones approach.
    approach: Option<Approach>,
    /// Intervals of best responses.
    flats: Vec<(f64, f64)>,
}

struct Tracer<'a> {
    cx: &'a Context,
    game: &'a Continuous,
    /// The decision that responds.
    own: usize,
    /// Of its window: the upper end, and the length.
    top: f64,
    reach: f64,
}

impl Tracer<'_> {
    fn sample(&self, other: Rational) -> SourceResult<Sample> {
        let strategy = |decision: usize, _: &[Real]| {
            let ends = self.game.decisions[decision].interval();
            let fixed = |k: usize| (k == variable(1 - decision)).then(|| other.clone());
            let low = ends.and_then(|(low, _)| low.fix(&fixed)?.as_constant());
            Ok(match decision == self.own {
                true => low.unwrap_or_default().into(),
                false => other.clone().into(),
            })
        };
        let mut sample = Sample {
            other: other.clone(),
            ..Sample::default()
        };
        let response =
            match Profile::new(self.game, &strategy, &self.cx.control).best_response(self.own) {
                // Every payoff is undefined.
                Err(Error::Invalid(_)) => return Ok(sample),
                response => response?,
            };
        if response.is_unbounded || response.approach == Some(Approach::Upwards) {
            return Ok(sample);
        }

        // Stretches that touch are one, and the points in them are not drawn again.
        let flats = response.flats.iter().map(|flat| {
            let low = flat.low.to_f64();
            (
                low,
                flat.high.as_ref().map_or(self.top.max(low), Real::to_f64),
            )
        });
        let flats = flats.coalesce(|a, b| {
            if a.1 == b.0 {
                Ok((a.0, b.1))
            } else {
                Err((a, b))
            }
        });
        sample.flats = flats.collect();
        sample.points = response.actions.iter().map(Real::to_f64).collect();
        let flats = &sample.flats;
        sample
            .points
            .retain(|x| !flats.iter().any(|(low, high)| (low..=high).contains(&x)));
        sample.approach = response.approach;
        Ok(sample)
    }

    /// In order.
    fn samples(&self, (low, high): &(Rational, Rational)) -> SourceResult<Vec<Sample>> {
        let step = (high - low) / Rational::from(STEPS);
        let least_gap = &step / Rational::from(1 << MAX_HALVINGS);
        let mut pending = Vec::new();
        for count in (0..=STEPS).rev() {
            pending.push(self.sample(low + &step * Rational::from(count))?);
        }
        let mut done = Vec::from_iter(pending.pop());
        while let (Some(last), Some(next)) = (done.last(), pending.pop()) {
            let gap = &next.other - &last.other;
            if self.are_joined(last, &next) || done.len() + pending.len() > MAX_SAMPLES {
                done.push(next);
            } else if gap > least_gap {
                let middle = self.sample(&last.other + gap / Rational::from(2))?;
                pending.extend([next, middle]);
            } else {
                // A whole interval may be best just where the curve jumps, and that is most likely at a short fraction.
                let inside =
                    rational_between(&last.other.clone().into(), &next.other.clone().into());
                done.extend(inside.map(|own| self.sample(own)).transpose()?);
                done.push(next);
            }
        }
        Ok(done)
    }

    fn are_joined(&self, first: &Sample, second: &Sample) -> bool {
        let is_near = |a: f64, b: f64| (a - b).abs() <= NEAR * self.reach.max(a - self.top);
        let mut points = first.points.iter().zip(&second.points);
        let mut flats = first.flats.iter().zip(&second.flats);
        first.approach == second.approach
            && first.points.len() == second.points.len()
            && first.flats.len() == second.flats.len()
            && points.all(|(&a, &b)| is_near(a, b))
            && flats.all(|(a, b)| is_near(a.0, b.0) && is_near(a.1, b.1))
    }

    fn draw(&self, samples: &[Sample], plot: &mut Plot) {
        let who = &self.game.players[self.game.decisions[self.own].player];
        let place = |sample: &Sample, own: f64| match self.own {
            0 => (own, sample.other.to_f64()),
            _ => (sample.other.to_f64(), own),
        };
        for run in samples.chunk_by(|a, b| self.are_joined(a, b)) {
            let name = match run[0].approach {
                None => format!("{who}'s best response"),
                Some(Approach::FromBelow) => format!("{who} goes just below this"),
                Some(_) => format!("{who} goes just above this"),
            };
            for branch in 0..run[0].points.len() {
                plot.curves.push(Curve {
                    name: name.clone(),
                    points: run
                        .iter()
                        .map(|own| place(own, own.points[branch]))
                        .collect(),
                });
            }
            for band in 0..run[0].flats.len() {
                let lower = run.iter().map(|own| place(own, own.flats[band].0));
                let upper = run.iter().rev().map(|own| place(own, own.flats[band].1));
                let corners = lower.chain(upper).collect();
                match run.len() {
                    1 => plot.curves.push(Curve {
                        name: name.clone(),
                        points: corners,
                    }),
                    _ => plot.regions.push(Region {
                        name: format!("all as good to {who}"),
                        corners,
                    }),
                }
            }
        }
    }
}
