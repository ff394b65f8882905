//! Pictures of strategies: each action against the type, and the intervals into which the types split.

use super::words::names_for;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::picture::{Curve, Figure, Plot, Region};
use crate::query::continuous::profiles::action_value;
use crate::runtime::value::Style;
use selten_game::continuous::Continuous;
use selten_game::continuous_types::{Profile, Run, Schedule};
use selten_math::Real;

const STEPS: usize = 64;
/// The most panels of one picture.
const MAX_PANELS: usize = 8;

/// A panel for each schedule that depends on a type. Those that look the same are drawn once.
pub fn strategies<'a>(
    game: &Continuous,
    listed: impl Iterator<Item = (&'a Profile, &'a [Schedule])>,
    style: &Style,
) -> SourceResult<Figure> {
    let mut panels = Vec::new();
    for (profile, schedules) in listed {
        let mut shared: Option<Plot> = None;
        for schedule in schedules {
            let Some(along) = schedule.variable else {
                continue;
            };
            let drawer = Drawer {
                game,
                profile,
                schedule,
                along,
            };
            match game.decisions[schedule.decision].actions() {
                Some(_) => panels.push(drawer.partition(style)),
                None => drawer.add_curves(shared.get_or_insert_default())?,
            }
        }
        panels.extend(shared);
    }
    if panels.is_empty() {
        return Err(Diagnostic::new(
            "there is nothing to draw, since no listed strategy depends on just one type",
        ));
    }
    panels.truncate(MAX_PANELS);
    Ok(Figure::Several(
        panels.into_iter().map(Figure::Plot).collect(),
    ))
}

struct Drawer<'a> {
    game: &'a Continuous,
    profile: &'a Profile,
    schedule: &'a Schedule,
    along: usize,
}

impl Drawer<'_> {
    /// The ends of a run. One that is missing lies a few deviations away, or a little past the last cutoff.
    fn ends(&self, run: &Run) -> (f64, f64) {
        let fixed = self.game.decisions[self.along - 1]
            .law()
            .and_then(|law| law.as_fixed());
        let quantile = |chance: f64| fixed?.quantile(chance.ln()).ok();
        let cutoffs = Vec::from_iter(self.schedule.cutoffs().map(Real::to_f64));
        let [first, last] =
            [cutoffs.first(), cutoffs.last()].map(|own| own.copied().unwrap_or(0.0));
        let mut bottom = quantile(0.005).unwrap_or(first - 1.0);
        let mut top = quantile(0.995).unwrap_or(last + 1.0);
        if !cutoffs.is_empty() {
            bottom = bottom.min(first - 0.1);
            top = top.max(last + 0.1);
        }
        (
            run.low.as_ref().map_or(bottom, Real::to_f64),
            run.high.as_ref().map_or(top, Real::to_f64),
        )
    }

    fn add_curves(&self, plot: &mut Plot) -> SourceResult<()> {
        let own = &self.game.decisions[self.schedule.decision];
        let variables = 0..self.game.spare_variable() + self.profile.constants.len();
        let mut point =
            Vec::from_iter(variables.map(|k| self.profile.constant_or_zero(k).to_f64()));
        plot.axes = [
            names_for(self.game, own.player).swap_remove(self.along),
            "action".into(),
        ];
        let name = format!("{}: {}", self.game.players[own.player], own.name);
        for run in &self.schedule.runs {
            let (low, high) = self.ends(run);
            for (action, _) in &run.actions {
                let points = (0..=STEPS).map(|step| {
                    point[self.along] = low + (high - low) * step as f64 / STEPS as f64;
                    (point[self.along], action.at_f64(&point))
                });
                plot.curves.push(Curve {
                    name: name.clone(),
                    points: points.collect(),
                });
            }
        }

        // A strategy without a formula is drawn over the whole support.
        let numerical = &self.profile.strategies[self.schedule.decision].numerical;
        if let Some((numerical, law)) = numerical
            .as_ref()
            .zip(self.game.decisions[self.along - 1].law())
        {
            let [low, high] = law.ends().map(|end| end?.as_constant().map(Real::from));
            let (low, high) = self.ends(&Run {
                low,
                high,
                actions: Vec::new(),
            });
            let mut points = Vec::new();
            for step in 0..=STEPS {
                let seen = low + (high - low) * step as f64 / STEPS as f64;
                points.push((seen, numerical.moves(&[seen])?[0].0));
            }
            plot.curves.push(Curve { name, points });
        }
        Ok(())
    }

    /// A band for each run, as high as the odds of its actions.
    fn partition(&self, style: &Style) -> Plot {
        let own = &self.game.decisions[self.schedule.decision];
        let mut plot = Plot {
            axes: [
                self.game.decisions[self.along - 1].name.clone(),
                "probability".into(),
            ],
            ..Plot::default()
        };
        for run in &self.schedule.runs {
            let (low, high) = self.ends(run);
            let mut floor = 0.0;
            for (action, odds) in &run.actions {
                let action = action_value(own, &action.as_constant().unwrap_or_default().into());
                let share = odds
                    .as_constant()
                    .map_or(1.0 / run.actions.len() as f64, |own| own.to_f64());
                let ceiling = floor + share;
                plot.regions.push(Region {
                    name: format!("{}: {action}", self.game.players[own.player]),
                    corners: vec![(low, floor), (high, floor), (high, ceiling), (low, ceiling)],
                });
                floor = ceiling;
            }
        }
        let cutoffs = self.schedule.cutoffs();
        plot.marks
            .extend(cutoffs.map(|own| (style.number(own), own.to_f64())));
        plot
    }
}
