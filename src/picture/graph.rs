//! A directed graph with labels: a network, a game's states or an automaton.

use std::collections::{BTreeMap, VecDeque};
use std::f64::consts::TAU;

use super::require_legible;
use super::scene::{Pen, Point, Scene, bow, widest};
use selten_math::Result;

const MAX_DRAWN_NODES: usize = 40;
const MAX_DRAWN_ARCS: usize = 150;

/// It is laid out from left to right, by the distance from the first node.
#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<String>,
    pub arcs: Vec<Arc>,
    /// The node that an arrow from nowhere points at.
    pub start: Option<usize>,
}

pub struct Arc {
    pub from: usize,
    pub to: usize,
    pub text: String,
    pub is_heavy: bool,
}

impl Graph {
    pub(super) fn scene(&self) -> Result<Scene> {
        require_legible(self.nodes.len(), MAX_DRAWN_NODES, "nodes")?;
        require_legible(self.arcs.len(), MAX_DRAWN_ARCS, "arrows")?;
        let places = self.places();
        let mut scene = Scene::default();
        let boxes: Vec<_> = places
            .iter()
            .zip(&self.nodes)
            .map(|(&at, text)| Scene::box_of(at, text))
            .collect();
        let mut drawn = BTreeMap::new();
        let mut spots = Vec::new();
        for arc in &self.arcs {
            let earlier = *drawn
                .entry((arc.from, arc.to))
                .and_modify(|count| *count += 1.0)
                .or_insert(0.0);
            let from = places[arc.from];
            let to = places[arc.to];
            let is_blocked = |path: &[Point]| {
                (0..boxes.len()).any(|node| {
                    node != arc.from
                        && node != arc.to
                        && path.iter().any(|&at| boxes[node].contains(at))
                })
            };
            let has_twin = self
                .arcs
                .iter()
                .any(|other| (other.to, other.from) == (arc.from, arc.to));
            let least = 34.0 * earlier + if has_twin { 16.0 } else { 0.0 };
            let mut bows = [0.0, 45.0, 80.0, 120.0]
                .into_iter()
                .map(|more| bow(from, to, least + more));
            let path = if arc.from == arc.to {
                ring(from, earlier)
            } else {
                bows.find(|path| !is_blocked(path))
                    .unwrap_or_else(|| bow(from, to, least))
            };
            let outside = path
                .iter()
                .rposition(|&at| !boxes[arc.to].contains(at))
                .unwrap_or(1)
                .max(1);
            scene.line(
                path.clone(),
                if arc.is_heavy { Pen::HEAVY } else { Pen::PLAIN },
            );
            scene.arrowhead(path[outside - 1], path[outside]);
            spots.push([20, 16, 24, 12, 28].map(|step| path[step]));
        }
        if let Some(start) = self.start {
            let tip = (boxes[start].left, places[start].1);
            scene.line([(tip.0 - 28.0, tip.1), tip], Pen::PLAIN);
            scene.arrowhead((tip.0 - 28.0, tip.1), tip);
        }
        places
            .iter()
            .zip(&self.nodes)
            .for_each(|(&at, text)| scene.boxed(at, text, Pen::PLAIN));
        self.arcs
            .iter()
            .zip(spots)
            .for_each(|(arc, spots)| scene.label(&spots, &arc.text));
        Ok(scene)
    }

    fn places(&self) -> Vec<Point> {
        let mut ranks = vec![None; self.nodes.len()];
        for root in self.start.into_iter().chain(0..self.nodes.len()) {
            let mut queue = VecDeque::from([(root, 0)]);
            while let Some((node, rank)) = queue.pop_front() {
                if ranks[node].is_none() {
                    ranks[node] = Some(rank);
                    queue.extend(
                        self.arcs
                            .iter()
                            .filter(|arc| arc.from == node)
                            .map(|arc| (arc.to, rank + 1)),
                    );
                }
            }
        }
        let pitch = widest(&self.nodes) + widest(self.arcs.iter().map(|arc| &arc.text)) + 80.0;
        let place = |node: usize| {
            let fellows = |nodes: &[Option<i32>]| {
                nodes.iter().filter(|rank| **rank == ranks[node]).count() as f64
            };
            (
                pitch * f64::from(ranks[node].unwrap_or(0)),
                150.0 * (fellows(&ranks[..node]) - (fellows(&ranks) - 1.0) / 2.0),
            )
        };
        (0..self.nodes.len()).map(place).collect()
    }
}

/// A loop on a node: above it, then below it, then larger ones.
fn ring((x, y): Point, earlier: f64) -> Vec<Point> {
    let radius = 17.0 + 14.0 * (earlier / 2.0).floor();
    let side = if earlier % 2.0 == 0.0 { -1.0 } else { 1.0 };
    let at = |step: i32| (f64::from(step) * TAU / 40.0).sin_cos();
    (0..=40)
        .map(at)
        .map(|(sin, cos)| (x - radius * sin, y + side * 1.2 * radius * (1.0 - cos)))
        .collect()
}
