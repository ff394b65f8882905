//! A game tree, from left to right. Each leaf has a line of its own, so no two labels can meet.

use std::collections::BTreeMap;

use super::require_legible;
use super::scene::{Anchor, LINE_HEIGHT, Pen, Point, Scene, bow, text_width};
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
    pub branches: Vec<Branch>,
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
            (false, true) => Pen {
                grey: 0.6,
                ..Pen::HEAVY
            },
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
                let start = (
                    Scene::box_of(places[node], &fork.text).right,
                    places[node].1,
                );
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
        for (fork, &(x, y)) in self.nodes.iter().zip(&places) {
            if fork.branches.is_empty() {
                scene.dot((x, y), 2.0, 0.0);
                scene.text((x + 7.0, y), &fork.text, Anchor::Start);
            } else {
                scene.boxed(
                    (x, y),
                    &fork.text,
                    if fork.is_chance {
                        Pen {
                            grey: 0.6,
                            ..Pen::PLAIN
                        }
                    } else {
                        Pen::PLAIN
                    },
                );
            }
        }
        Ok(scene)
    }

    /// Each node's place, and where the branch into it turns level.
    fn places(&self) -> (Vec<Point>, Vec<f64>) {
        let mut depths = vec![0; self.nodes.len()];
        // By depth: the widest label of a branch into it, and half its widest box.
        let mut columns: Vec<(f64, f64)> = vec![(0.0, 0.0); self.nodes.len() + 1];
        for (node, fork) in self
            .nodes
            .iter()
            .enumerate()
            .filter(|(_, fork)| !fork.branches.is_empty())
        {
            let depth = depths[node];
            columns[depth].1 = columns[depth]
                .1
                .max(Scene::box_of((0.0, 0.0), &fork.text).right);
            for branch in &fork.branches {
                depths[branch.child] = depth + 1;
                columns[depth + 1].0 = columns[depth + 1]
                    .0
                    .max(text_width(&branch.text))
                    .max(text_width(&self.nodes[branch.child].belief));
            }
        }
        let mut right = -FAN;
        let column = |&(label, half_box): &(f64, f64)| {
            let elbow = right + FAN;
            right = elbow + label + 10.0 + 2.0 * half_box;
            (elbow, right - half_box)
        };
        let columns: Vec<(f64, f64)> = columns.iter().map(column).collect();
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
            places[node] = (columns[depths[node]].1, y);
        }
        (
            places,
            depths.into_iter().map(|depth| columns[depth].0).collect(),
        )
    }

    /// A dashed line goes straight to the next member, and bows out where other nodes lie between.
    fn join_infosets(&self, scene: &mut Scene, places: &[Point]) {
        let mut last: BTreeMap<usize, usize> = BTreeMap::new();
        for (node, set) in self
            .nodes
            .iter()
            .enumerate()
            .filter_map(|(node, fork)| Some((node, fork.infoset?)))
        {
            let Some(before) = last.insert(set, node) else {
                continue;
            };
            let from = places[before];
            let to = places[node];
            let between = (before + 1..node)
                .filter(|&other| places[other].0 == to.0)
                .count();
            let edge = |node: usize| {
                (
                    Scene::box_of(places[node], &self.nodes[node].text).right,
                    places[node].1,
                )
            };
            match between {
                0 => scene.line([from, to], Pen::DASHED),
                _ => scene.line(
                    bow(
                        edge(before),
                        edge(node),
                        FAN * (0.4 + 0.15 * (set % 4) as f64),
                    ),
                    Pen::DASHED,
                ),
            }
        }
    }
}
