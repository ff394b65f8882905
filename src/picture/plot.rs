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
        // The step is 1, 2 or 5 times a power of ten, and the ends are multiples of it.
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
        let first = (self.low / self.step).round();
        let steps = ((self.high - self.low) / self.step).round() as i32;
        let mut ticks = Vec::new();
        for count in 0..=steps {
            // Adding 0 takes the sign off a zero, and rounding takes the noise off the digits.
            let value = (first + f64::from(count)) * self.step + 0.0;
            let round: f64 = format!("{value:.12e}").parse().unwrap_or(value);
            let is_short = round == 0.0 || (1e-4..1e7).contains(&round.abs());
            let text = if is_short {
                round.to_string()
            } else {
                format!("{round:e}")
            };
            ticks.push((value, text));
        }
        ticks
    }
}

/// The two axes, whose corner is at the origin of the scene.
struct Frame {
    across: Axis,
    up: Axis,
    width: f64,
}

impl Frame {
    fn x(&self, value: f64) -> f64 {
        self.width * self.across.share(value)
    }

    fn y(&self, value: f64) -> f64 {
        -HEIGHT * self.up.share(value)
    }

    fn place(&self, (x, y): (f64, f64)) -> Point {
        (self.x(x), self.y(y))
    }

    fn draw(&self, scene: &mut Scene, [across, up]: &[String; 2]) {
        scene.line([(0.0, -HEIGHT), (0.0, 0.0), (self.width, 0.0)], Pen::PLAIN);
        for (value, text) in self.across.ticks() {
            let x = self.x(value);
            scene.line([(x, 0.0), (x, 4.0)], Pen::PLAIN);
            scene.text((x, LINE_HEIGHT), &text, Anchor::Middle);
        }
        for (value, text) in self.up.ticks() {
            let y = self.y(value);
            scene.line([(0.0, y), (-4.0, y)], Pen::PLAIN);
            scene.text((-7.0, y), &text, Anchor::End);
        }
        scene.text(
            (self.width / 2.0, 2.4 * LINE_HEIGHT),
            across,
            Anchor::Middle,
        );
        scene.text((-20.0, -HEIGHT - 1.9 * LINE_HEIGHT), up, Anchor::Start);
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
        let frame = self.frame()?;
        let mut scene = Scene::default();
        let mut legend = Legend {
            at: (frame.width + 24.0, -HEIGHT),
            names: Vec::new(),
        };

        // From the back to the front: regions, axes, curves, and what is marked.
        for region in &self.regions {
            let (number, key) = legend.enter(&mut scene, &region.name);
            let fill = 0.92 - 0.17 * (number % 4) as f64;
            let corners = region.corners.iter().map(|&at| frame.place(at));
            scene.area(corners.collect(), fill, Some(Pen::PLAIN));
            if let Some(key) = key {
                let sample = Bounds::around(key, 24.0, 10.0);
                scene.area(sample.corners(), fill, Some(Pen::PLAIN));
            }
        }
        frame.draw(&mut scene, &self.axes);

        // The curves' pens start again from the first.
        legend.names.clear();
        for curve in &self.curves {
            let points = thinned(curve.points.iter().map(|&at| frame.place(at)));
            legend.draw(&mut scene, &curve.name, points);
        }
        self.draw_marks(&mut scene, &frame);
        Ok(scene)
    }

    /// Axes that hold every finite point.
    fn frame(&self) -> Result<Frame> {
        let corners = self.regions.iter().flat_map(|region| &region.corners);
        let curves = self.curves.iter().flat_map(|curve| &curve.points);
        let dots = self.points.iter().map(|(_, at)| at);
        let all = corners
            .chain(curves)
            .chain(dots)
            .filter(|(x, y)| x.is_finite() && y.is_finite());
        let across = Axis::over(all.clone().map(|at| at.0))?;
        let up = Axis::over(all.map(|at| at.1))?;

        // Long numbers on the ticks widen the plot.
        let ticks = across.ticks();
        let pitch = widest(ticks.iter().map(|(_, text)| text)) + 8.0;
        let width = WIDTH.max(ticks.len() as f64 * pitch);
        Ok(Frame { across, up, width })
    }

    fn draw_marks(&self, scene: &mut Scene, frame: &Frame) {
        let mut labels = Vec::new();
        for (text, value) in &self.marks {
            let x = frame.x(*value);
            scene.line([(x, 0.0), (x, -HEIGHT)], Pen::DASHED.in_grey(0.5));
            labels.push((text, (x, -HEIGHT)));
        }
        for (text, at) in &self.points {
            scene.dot(frame.place(*at), 3.0, 0.0);
            labels.push((text, frame.place(*at)));
        }

        // Labels come last, so that each can keep clear of all the lines and dots.
        for (text, at) in labels {
            scene.label(&[at], text);
        }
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
        if let Some((x, y)) = key {
            scene.line([(x - 12.0, y), (x + 12.0, y)], pen);
        }
        match points[..] {
            [] => {}
            [lone] => scene.dot(lone, 2.0, pen.grey),
            _ => scene.line(points, pen),
        }
    }
}
