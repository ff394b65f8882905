//! Curves, regions and points against two axes.

use super::scene::{Anchor, Bounds, LINE_HEIGHT, Pen, Point, Scene, widest};
use selten_math::{Error, Result};

#[derive(Default)]
pub struct Plot {
    /// The names of the horizontal axis and the vertical one.
    pub axes: [String; 2],
    /// The later lie on the earlier, and are darker.
    pub regions: Vec<Region>,
    /// Those with one name are pieces of one curve.
    pub curves: Vec<Curve>,
    /// Dots, with a label that may be empty.
    pub points: Vec<(String, (f64, f64))>,
    /// Vertical lines with a label, such as the breakpoints of a parameter.
    pub marks: Vec<(String, f64)>,
}

pub struct Curve {
    pub name: String,
    pub points: Vec<(f64, f64)>,
}

pub struct Region {
    pub name: String,
    /// In order around it.
    pub corners: Vec<(f64, f64)>,
}

const WIDTH: f64 = 340.0;
const HEIGHT: f64 = 240.0;

/// A range of values with round ticks.
struct Axis {
    low: f64,
    high: f64,
    step: f64,
}

impl Axis {
    fn over(values: impl Iterator<Item = f64>) -> Result<Axis> {
        let (low, high) = values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| {
            (low.min(value), high.max(value))
        });
        let spread = if high - low > 1e-12 * high.abs() {
            high - low
        } else {
            high.abs().max(1.0)
        };
        let power = 10f64.powf((spread / 5.0).log10().floor());
        let step = [1.0, 2.0, 5.0]
            .map(|digit| digit * power)
            .into_iter()
            .find(|step| spread / step <= 6.5)
            .unwrap_or(10.0 * power);
        let low = (low / step + 1e-9).floor() * step;
        let axis = Axis {
            low,
            high: ((high / step - 1e-9).ceil() * step).max(low + step),
            step,
        };
        let is_usable = (axis.high - axis.low).is_normal() && axis.high > axis.low;
        is_usable.then_some(axis).ok_or_else(|| {
            Error::Invalid(
                "there is nothing to draw, or its numbers are too large for a picture".into(),
            )
        })
    }

    /// From 0 to 1, with a little room at each end.
    fn share(&self, value: f64) -> f64 {
        0.03 + 0.94 * (value - self.low) / (self.high - self.low)
    }

    fn ticks(&self) -> Vec<(f64, String)> {
        let tick = |count: i32| {
            let value = ((self.low / self.step).round() + f64::from(count)) * self.step + 0.0;
            let round: f64 = format!("{value:.12e}").parse().unwrap_or(value);
            (
                value,
                if round == 0.0 || (1e-4..1e7).contains(&round.abs()) {
                    round.to_string()
                } else {
                    format!("{round:e}")
                },
            )
        };
        (0..=((self.high - self.low) / self.step).round() as i32)
            .map(tick)
            .collect()
    }
}

/// Drops the points that lie within a hair of the last one kept, so that a long run makes a small file.
pub(super) fn thinned(points: impl Iterator<Item = Point>) -> Vec<Point> {
    let mut kept: Vec<Point> = points
        .filter(|(x, y)| x.is_finite() && y.is_finite())
        .collect();
    kept.dedup_by(|a, b| (a.0 - b.0).hypot(a.1 - b.1) < 0.7);
    kept
}

impl Plot {
    pub(super) fn scene(&self) -> Result<Scene> {
        let outlines = self
            .regions
            .iter()
            .map(|region| &region.corners)
            .chain(self.curves.iter().map(|curve| &curve.points));
        let all = outlines
            .flatten()
            .chain(self.points.iter().map(|(_, at)| at))
            .filter(|(x, y)| x.is_finite() && y.is_finite());
        let across = Axis::over(all.clone().map(|at| at.0))?;
        let up = Axis::over(all.map(|at| at.1))?;
        let x_ticks = across.ticks();
        let y_ticks = up.ticks();
        let width =
            WIDTH.max(x_ticks.len() as f64 * (widest(x_ticks.iter().map(|(_, text)| text)) + 8.0));
        let place = |&(x, y): &(f64, f64)| (width * across.share(x), -HEIGHT * up.share(y));
        let mut scene = Scene::default();
        let mut legend = Legend {
            at: (width + 24.0, -HEIGHT),
            names: Vec::new(),
        };
        for (number, region) in self.regions.iter().enumerate() {
            let fill = 0.92 - 0.17 * (number % 4) as f64;
            scene.area(
                region.corners.iter().map(place).collect(),
                fill,
                Some(Pen::PLAIN),
            );
            if let (_, Some(key)) = legend.enter(&mut scene, &region.name) {
                scene.area(
                    Bounds::around(key, 24.0, 10.0).corners(),
                    fill,
                    Some(Pen::PLAIN),
                );
            }
        }
        scene.line([(0.0, -HEIGHT), (0.0, 0.0), (width, 0.0)], Pen::PLAIN);
        for (value, text) in &x_ticks {
            let x = width * across.share(*value);
            scene.line([(x, 0.0), (x, 4.0)], Pen::PLAIN);
            scene.text((x, LINE_HEIGHT), text, Anchor::Middle);
        }
        for (value, text) in &y_ticks {
            let y = -HEIGHT * up.share(*value);
            scene.line([(0.0, y), (-4.0, y)], Pen::PLAIN);
            scene.text((-7.0, y), text, Anchor::End);
        }
        scene.text(
            (width / 2.0, 2.4 * LINE_HEIGHT),
            &self.axes[0],
            Anchor::Middle,
        );
        scene.text(
            (-20.0, -HEIGHT - 1.9 * LINE_HEIGHT),
            &self.axes[1],
            Anchor::Start,
        );
        legend.names.clear();
        for curve in &self.curves {
            legend.draw(
                &mut scene,
                &curve.name,
                thinned(curve.points.iter().map(place)),
            );
        }
        let marks: Vec<_> = self
            .marks
            .iter()
            .map(|(text, x)| (text, (width * across.share(*x), -HEIGHT)))
            .collect();
        marks.iter().for_each(|&(_, top)| {
            scene.line(
                [(top.0, 0.0), top],
                Pen {
                    grey: 0.5,
                    ..Pen::DASHED
                },
            )
        });
        self.points
            .iter()
            .for_each(|(_, at)| scene.dot(place(at), 3.0, 0.0));
        for (text, at) in marks
            .into_iter()
            .chain(self.points.iter().map(|(text, at)| (text, place(at))))
        {
            scene.label(&[at], text);
        }
        Ok(scene)
    }
}

/// The names of curves and regions, one under another.
pub(super) struct Legend {
    pub at: Point,
    pub names: Vec<String>,
}

impl Legend {
    /// The name's number, and if it is new, the place for its key.
    fn enter(&mut self, scene: &mut Scene, name: &str) -> (usize, Option<Point>) {
        if let Some(known) = self.names.iter().position(|known| known == name) {
            return (known, None);
        }
        self.names.push(name.into());
        let (x, y) = self.at;
        self.at.1 += if name.is_empty() {
            0.0
        } else {
            1.3 * LINE_HEIGHT
        };
        scene.text((x + 32.0, y), name, Anchor::Start);
        (
            self.names.len() - 1,
            (!name.is_empty()).then_some((x + 12.0, y)),
        )
    }

    pub fn draw(&mut self, scene: &mut Scene, name: &str, points: Vec<Point>) {
        let (number, key) = self.enter(scene, name);
        let pen = Pen::for_curve(number);
        key.inspect(|&(x, y)| scene.line([(x - 12.0, y), (x + 12.0, y)], pen));
        match points[..] {
            [] => {}
            [lone] => scene.dot(lone, 2.0, pen.grey),
            _ => scene.line(points, pen),
        }
    }
}
