//! A game tree, from left to right. Each leaf has a line of its own, so no two labels can meet.

use std::collections::BTreeMap;

use super::require_legible;
use super::scene::{Anchor, LINE_HEIGHT, Pen, Point, Scene, bow, widest};
use selten_math::Result;

/// The nodes in depth-first order.
pub struct Diagram {
    pub nodes: Vec<Fork>,
}

pub struct Fork {
    /// The mover, or a leaf's payoffs.
    pub text: String,
    pub is_chance: bool,
    /// Nodes with the same number are joined by a dashed line.
    pub infoset: Option<usize>,
    /// The mover's belief that play is here.
    pub belief: String,
    /// If the move is continuous, so that its one branch stands for many.
    pub fan: Option<Fan>,
    pub branches: Vec<Branch>,
}

/// Its arc is dashed if the next mover cannot tell its branches apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fan {
    Seen,
    Unseen,
}

impl Fan {
    /// It opens from `start`, and ends before `elbow`.
    fn draw(self, scene: &mut Scene, start: Point, elbow: f64) {
        let [top, bottom] = [-0.85, 0.85].map(|side| (elbow - 9.0, start.1 + side * LINE_HEIGHT));
        let arc = bow(top, bottom, 3.0);
        scene.area([&[start], &arc[..]].concat(), 0.9, None);
        scene.line([top, start, bottom], Pen::PLAIN);
        let pen = match self {
            Fan::Seen => Pen::PLAIN,
            Fan::Unseen => Pen::DASHED,
        };
        scene.line(arc, pen);
    }
}

impl Fork {
    /// Of its box.
    pub(super) fn half_width(&self) -> f64 {
        Scene::box_of((0.0, 0.0), &self.text).right
    }
}

pub struct Branch {
    pub child: usize,
    pub text: String,
    /// The mover takes it with positive probability.
    pub is_taken: bool,
    /// And play gets here.
    pub is_on_path: bool,
}

impl Branch {
    pub(super) fn pen(&self) -> Pen {
        match (self.is_on_path, self.is_taken) {
            (true, _) => Pen::HEAVY,
            (false, true) => Pen::HEAVY.in_grey(0.6),
            (false, false) => Pen::PLAIN,
        }
    }
}

/// The width of the slanting part of a branch, where information sets run.
const FAN: f64 = 44.0;

impl Diagram {
    pub const MAX_NODES: usize = 600;

    pub(super) fn scene(&self) -> Result<Scene> {
        require_legible(self.nodes.len(), Diagram::MAX_NODES, "nodes")?;
        let (places, elbows) = self.places();
        let mut scene = Scene::default();
        for (node, fork) in self.nodes.iter().enumerate() {
            for branch in &fork.branches {
                let (x, y) = places[branch.child];
                let elbow = elbows[branch.child];
                let child = &self.nodes[branch.child];
                let start = self.right_edge(node, &places);
                if let Some(fan) = fork.fan {
                    fan.draw(&mut scene, start, elbow);
                }
                scene.line([start, (elbow, y), (x, y)], branch.pen());
                scene.text(
                    (elbow + 3.0, y - 0.62 * LINE_HEIGHT),
                    &branch.text,
                    Anchor::Start,
                );
                scene.text(
                    (elbow + 3.0, y + 0.7 * LINE_HEIGHT),
                    &child.belief,
                    Anchor::Start,
                );
            }
        }
        self.join_infosets(&mut scene, &places);

        // The nodes come last, and hide the ends of the lines.
        for (fork, &(x, y)) in self.nodes.iter().zip(&places) {
            if fork.branches.is_empty() {
                scene.dot((x, y), 2.0, 0.0);
                scene.text((x + 7.0, y), &fork.text, Anchor::Start);
            } else {
                let pen = if fork.is_chance {
                    Pen::CHANCE
                } else {
                    Pen::PLAIN
                };
                scene.boxed((x, y), &fork.text, pen);
            }
        }
        Ok(scene)
    }

    /// Each node's place, and where the branch into it turns level.
    fn places(&self) -> (Vec<Point>, Vec<f64>) {
        // By depth: the widest label of a branch into it, and half its widest box.
        let mut depths = vec![0; self.nodes.len()];
        let mut labels = vec![0.0_f64; self.nodes.len() + 1];
        let mut half_boxes = labels.clone();
        for (node, fork) in self.nodes.iter().enumerate() {
            let depth = depths[node];
            if !fork.branches.is_empty() {
                half_boxes[depth] = half_boxes[depth].max(fork.half_width());
            }
            for branch in &fork.branches {
                let width = widest([&branch.text, &self.nodes[branch.child].belief]);
                depths[branch.child] = depth + 1;
                labels[depth + 1] = labels[depth + 1].max(width);
            }
        }

        // Each depth is a column: the slanting parts, the labels, and then the boxes.
        let mut elbows = Vec::new();
        let mut centres = Vec::new();
        let mut right = -FAN;
        for (label, half_box) in labels.into_iter().zip(half_boxes) {
            let elbow = right + FAN;
            right = elbow + label + 10.0 + 2.0 * half_box;
            elbows.push(elbow);
            centres.push(right - half_box);
        }

        // Leaves take the lines from the bottom up, and a node lies midway between its outer children.
        let mut places = vec![(0.0, 0.0); self.nodes.len()];
        let mut line = 0.0;
        for (node, fork) in self.nodes.iter().enumerate().rev() {
            let y = match (fork.branches.first(), fork.branches.last()) {
                (Some(first), Some(last)) => {
                    f64::midpoint(places[first.child].1, places[last.child].1)
                }
                _ => {
                    line -= 1.9 * LINE_HEIGHT;
                    line
                }
            };
            places[node] = (centres[depths[node]], y);
        }
        (
            places,
            depths.into_iter().map(|depth| elbows[depth]).collect(),
        )
    }

    /// The middle of the right side of a node's box.
    fn right_edge(&self, node: usize, places: &[Point]) -> Point {
        let bounds = Scene::box_of(places[node], &self.nodes[node].text);
        (bounds.right, places[node].1)
    }

    /// A dashed line goes straight to the next member, and bows out where other nodes lie between.
    fn join_infosets(&self, scene: &mut Scene, places: &[Point]) {
        let mut last: BTreeMap<usize, usize> = BTreeMap::new();
        for (node, fork) in self.nodes.iter().enumerate() {
            let Some(set) = fork.infoset else { continue };
            let Some(before) = last.insert(set, node) else {
                continue;
            };
            if (before + 1..node).any(|other| places[other].0 == places[node].0) {
                let from = self.right_edge(before, places);
                let to = self.right_edge(node, places);
                let bulge = FAN * (0.4 + 0.15 * (set % 4) as f64);
                scene.line(bow(from, to, bulge), Pen::DASHED);
            } else {
                scene.line([places[before], places[node]], Pen::DASHED);
            }
        }
    }
}
