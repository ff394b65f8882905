//! Shapes at their places, in points, with y running down the page. Labels are put where they cover nothing.

use unicode_width::UnicodeWidthStr;

pub type Point = (f64, f64);

pub const FONT_SIZE: f64 = 11.0;
pub const LINE_HEIGHT: f64 = 14.0;

/// No font is measured, so this allows for a wide one.
pub fn text_width(text: &str) -> f64 {
    let capitals = text
        .chars()
        .filter(|letter| letter.is_uppercase() || "mw≈%&@".contains(*letter))
        .count();
    FONT_SIZE * (0.58 * text.width() as f64 + 0.2 * capitals as f64)
}

pub fn widest<'a>(texts: impl IntoIterator<Item = &'a String>) -> f64 {
    texts
        .into_iter()
        .map(|text| text_width(text))
        .fold(0.0, f64::max)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pen {
    pub width: f64,
    /// The lengths of ink and of space in turn; none for a solid line.
    pub dashes: &'static [f64],
    /// 0 is black and 1 is white.
    pub grey: f64,
}

impl Pen {
    pub const PLAIN: Pen = Pen {
        width: 0.8,
        dashes: &[],
        grey: 0.0,
    };
    pub const HEAVY: Pen = Pen {
        width: 2.4,
        ..Pen::PLAIN
    };
    pub const DASHED: Pen = Pen {
        dashes: &[3.0, 3.0],
        ..Pen::PLAIN
    };

    /// For the box of a move of chance.
    pub const CHANCE: Pen = Pen::PLAIN.in_grey(0.6);

    pub const fn in_grey(self, grey: f64) -> Pen {
        Pen { grey, ..self }
    }

    /// Curves are told apart by their dashes.
    pub fn for_curve(number: usize) -> Pen {
        const DASHES: [&[f64]; 5] = [
            &[],
            &[7.0, 4.0],
            &[1.5, 3.0],
            &[8.0, 3.0, 1.5, 3.0],
            &[3.0, 3.0],
        ];
        Pen {
            width: 1.6,
            dashes: DASHES[number % 5],
            grey: if (number / 5).is_multiple_of(2) {
                0.0
            } else {
                0.55
            },
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

/// Text is drawn last, and its `points[0]` is halfway up the letters.
pub struct Shape {
    pub points: Vec<Point>,
    pub kind: Kind,
}

pub enum Kind {
    Line(Pen),
    Area {
        fill: f64,
        outline: Option<Pen>,
    },
    Dot {
        radius: f64,
        fill: f64,
    },
    Text {
        text: String,
        anchor: Anchor,
        is_bold: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Bounds {
    pub fn around((x, y): Point, width: f64, height: f64) -> Bounds {
        Bounds {
            left: x - width / 2.0,
            top: y - height / 2.0,
            right: x + width / 2.0,
            bottom: y + height / 2.0,
        }
    }

    fn of_text((x, y): Point, text: &str, anchor: Anchor, is_bold: bool) -> Bounds {
        let width = text_width(text) * if is_bold { 1.1 } else { 1.0 };
        let shift = match anchor {
            Anchor::Start => width / 2.0,
            Anchor::Middle => 0.0,
            Anchor::End => -width / 2.0,
        };
        Bounds::around((x + shift, y), width, LINE_HEIGHT - 1.0)
    }

    fn union(self, other: Bounds) -> Bounds {
        let left = self.left.min(other.left);
        let top = self.top.min(other.top);
        Bounds {
            left,
            top,
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    fn meets(self, other: Bounds) -> bool {
        self.left < other.right
            && other.left < self.right
            && self.top < other.bottom
            && other.top < self.bottom
    }

    pub fn contains(self, point: Point) -> bool {
        self.meets(Bounds::around(point, 0.0, 0.0))
    }

    /// A segment crosses the box if their extents meet, and the box has corners on both sides of its line.
    fn is_crossed(self, from: Point, to: Point) -> bool {
        let corners = [
            (self.left, self.top),
            (self.right, self.top),
            (self.left, self.bottom),
            (self.right, self.bottom),
        ];
        let sides =
            corners.map(|(x, y)| (to.0 - from.0) * (y - from.1) > (to.1 - from.1) * (x - from.0));
        self.meets(Bounds::around(from, 0.0, 0.0).union(Bounds::around(to, 0.0, 0.0)))
            && sides.contains(&true)
            && sides.contains(&false)
    }

    pub fn corners(self) -> Vec<Point> {
        vec![
            (self.left, self.top),
            (self.right, self.top),
            (self.right, self.bottom),
            (self.left, self.bottom),
        ]
    }
}

impl Shape {
    fn bounds(&self) -> Option<Bounds> {
        match &self.kind {
            Kind::Text {
                text,
                anchor,
                is_bold,
            } => Some(Bounds::of_text(self.points[0], text, *anchor, *is_bold)),
            Kind::Dot { radius, .. } => {
                Some(Bounds::around(self.points[0], 2.0 * radius, 2.0 * radius))
            }
            _ => self
                .points
                .iter()
                .map(|&point| Bounds::around(point, 0.0, 0.0))
                .reduce(Bounds::union),
        }
    }

    /// How bad it is for a label to lie on this shape.
    fn hindrance(&self, label: Bounds) -> usize {
        match &self.kind {
            Kind::Text { .. } | Kind::Dot { .. } => {
                100 * usize::from(self.bounds().is_some_and(|own| own.meets(label)))
            }
            Kind::Line(_) | Kind::Area { .. } => {
                let mut segments = self.points.windows(2);
                usize::from(segments.any(|ends| label.is_crossed(ends[0], ends[1])))
            }
        }
    }

    fn is_text(&self) -> bool {
        matches!(self.kind, Kind::Text { .. })
    }
}

#[derive(Default)]
pub struct Scene {
    shapes: Vec<Shape>,
}

impl Scene {
    pub fn line(&mut self, points: impl Into<Vec<Point>>, pen: Pen) {
        self.shapes.push(Shape {
            points: points.into(),
            kind: Kind::Line(pen),
        });
    }

    pub fn area(&mut self, mut points: Vec<Point>, fill: f64, outline: Option<Pen>) {
        points.extend(points.first().copied());
        self.shapes.push(Shape {
            points,
            kind: Kind::Area { fill, outline },
        });
    }

    pub fn dot(&mut self, at: Point, radius: f64, fill: f64) {
        self.shapes.push(Shape {
            points: vec![at],
            kind: Kind::Dot { radius, fill },
        });
    }

    /// An arrowhead at `tip`, which points away from `from`.
    pub fn arrowhead(&mut self, from: Point, (x, y): Point) {
        let angle = (y - from.1).atan2(x - from.0);
        let barb = |turn: f64| {
            (
                x - 8.0 * (angle + turn).cos(),
                y - 8.0 * (angle + turn).sin(),
            )
        };
        self.area(vec![(x, y), barb(0.4), barb(-0.4)], 0.0, None);
    }

    pub fn text(&mut self, at: Point, text: &str, anchor: Anchor) {
        self.styled_text(at, text, anchor, false);
    }

    pub fn styled_text(&mut self, at: Point, text: &str, anchor: Anchor, is_bold: bool) {
        if !text.is_empty() {
            self.shapes.push(Shape {
                points: vec![at],
                kind: Kind::Text {
                    text: text.into(),
                    anchor,
                    is_bold,
                },
            });
        }
    }

    /// A label in a box, which hides the lines that end under it.
    pub fn boxed(&mut self, at: Point, text: &str, pen: Pen) {
        self.area(Scene::box_of(at, text).corners(), 1.0, Some(pen));
        self.text(at, text, Anchor::Middle);
    }

    pub fn box_of(at: Point, text: &str) -> Bounds {
        Bounds::around(at, text_width(text) + 10.0, LINE_HEIGHT + 4.0)
    }

    /// Puts a label beside one of `spots`, the first if possible, where it covers the least.
    pub fn label(&mut self, spots: &[Point], text: &str) {
        const SIDES: [Point; 8] = [
            (0.0, -1.0),
            (1.0, -1.0),
            (1.0, 0.0),
            (0.0, 1.0),
            (-1.0, 0.0),
            (-1.0, -1.0),
            (1.0, 1.0),
            (-1.0, 1.0),
        ];
        let half_width = text_width(text) / 2.0;
        let half_height = LINE_HEIGHT / 2.0;
        // Try each side of each spot, from near to far.
        let mut candidates = Vec::new();
        for gap in [4.0, 10.0, 24.0, 40.0] {
            for &(x, y) in spots {
                for (dx, dy) in SIDES {
                    let at = (x + dx * (half_width + gap), y + dy * (half_height + gap));
                    candidates.push(((x, y), gap, at));
                }
            }
        }
        let best = candidates
            .into_iter()
            .min_by_key(|&(_, gap, at)| 20 * self.hindrance(at, text) + gap as usize);
        let Some((spot, gap, at)) = best else {
            return;
        };

        // A label that is far from its spot gets a thin line to it.
        if gap > 10.0 {
            let near = (
                spot.0.clamp(at.0 - half_width, at.0 + half_width),
                spot.1.clamp(at.1 - half_height, at.1 + half_height),
            );
            self.line(
                [spot, near],
                Pen {
                    width: 0.4,
                    grey: 0.4,
                    dashes: &[],
                },
            );
        }
        self.text(at, text, Anchor::Middle);
    }

    fn hindrance(&self, at: Point, label: &str) -> usize {
        let bounds = Bounds::of_text(at, label, Anchor::Middle, false);
        self.shapes
            .iter()
            .map(|shape| shape.hindrance(bounds))
            .sum()
    }

    pub fn bounds(&self) -> Bounds {
        self.shapes
            .iter()
            .filter_map(Shape::bounds)
            .reduce(Bounds::union)
            .unwrap_or(Bounds::around((0.0, 0.0), 0.0, 0.0))
    }

    pub fn add_title(&mut self, title: &str) {
        let bounds = self.bounds();
        self.styled_text(
            (
                bounds.left.midpoint(bounds.right),
                bounds.top - 1.5 * LINE_HEIGHT,
            ),
            title,
            Anchor::Middle,
            true,
        );
    }

    pub fn above(mut self, lower: Scene) -> Scene {
        let upper = self.bounds();
        let own = lower.bounds();
        let dx = upper.left - own.left;
        let dy = upper.bottom - own.top
            + if self.shapes.is_empty() {
                0.0
            } else {
                2.0 * LINE_HEIGHT
            };
        for mut shape in lower.shapes {
            for (x, y) in &mut shape.points {
                *x += dx;
                *y += dy;
            }
            self.shapes.push(shape);
        }
        self
    }

    /// In the order in which they are painted.
    pub fn shapes(&self) -> impl Iterator<Item = &Shape> {
        let drawings = self.shapes.iter().filter(|shape| !shape.is_text());
        drawings.chain(self.shapes.iter().filter(|shape| shape.is_text()))
    }
}

/// Points along a curve from one point to another, whose middle lies `bulge` to the left of the straight way.
pub fn bow(from: Point, to: Point, bulge: f64) -> Vec<Point> {
    let dx = to.0 - from.0;
    let dy = to.1 - from.1;
    let length = dx.hypot(dy).max(1.0);
    let mut points = Vec::new();
    for step in 0..=40 {
        let t = f64::from(step) / 40.0;
        let aside = 4.0 * bulge * t * (1.0 - t) / length;
        points.push((from.0 + t * dx + aside * dy, from.1 + t * dy - aside * dx));
    }
    points
}
