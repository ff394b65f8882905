//! A directed graph with labels: a network, a game's states or an automaton.

use std::collections::VecDeque;
use std::f64::consts::TAU;

use super::require_legible;
use super::scene::{Bounds, Pen, Point, Scene, bow, widest};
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
        let nodes = places.iter().zip(&self.nodes);
        let boxes: Vec<_> = nodes
            .clone()
            .map(|(&at, text)| Scene::box_of(at, text))
            .collect();

        // An arrow runs from centre to centre, with its head where it enters the box.
        let mut scene = Scene::default();
        let mut spots = Vec::new();
        for (number, arc) in self.arcs.iter().enumerate() {
            let path = self.path(number, &places, &boxes);
            let outside = path.iter().rposition(|&at| !boxes[arc.to].contains(at));
            let tip = outside.unwrap_or(1).max(1);
            let pen = if arc.is_heavy { Pen::HEAVY } else { Pen::PLAIN };
            scene.line(path.clone(), pen);
            scene.arrowhead(path[tip - 1], path[tip]);
            spots.push([20, 16, 24, 12, 28].map(|step| path[step]));
        }
        if let Some(start) = self.start {
            let tip = (boxes[start].left, places[start].1);
            scene.line([(tip.0 - 28.0, tip.1), tip], Pen::PLAIN);
            scene.arrowhead((tip.0 - 28.0, tip.1), tip);
        }

        // The boxes hide the ends of the arrows, and the labels keep clear of both.
        for (&at, text) in nodes {
            scene.boxed(at, text, Pen::PLAIN);
        }
        for (arc, spots) in self.arcs.iter().zip(spots) {
            scene.label(&spots, &arc.text);
        }
        Ok(scene)
    }

    /// It bows out to keep clear of the other arcs between its ends, and of the other nodes.
    fn path(&self, number: usize, places: &[Point], boxes: &[Bounds]) -> Vec<Point> {
        let Arc { from, to, .. } = self.arcs[number];
        let earlier = self.arcs[..number]
            .iter()
            .filter(|other| other.from == from && other.to == to)
            .count() as f64;
        if from == to {
            return ring(places[from], earlier);
        }
        let has_reverse = self
            .arcs
            .iter()
            .any(|other| other.from == to && other.to == from);
        let least = 34.0 * earlier + if has_reverse { 16.0 } else { 0.0 };
        for more in [0.0, 45.0, 80.0, 120.0] {
            let path = bow(places[from], places[to], least + more);
            let mut others = (0..boxes.len()).filter(|&node| node != from && node != to);
            if !others.any(|node| path.iter().any(|&at| boxes[node].contains(at))) {
                return path;
            }
        }
        bow(places[from], places[to], least)
    }

    /// Each node's distance from the start, or else from the first node that reaches it.
    fn ranks(&self) -> Vec<i32> {
        let mut ranks = vec![None; self.nodes.len()];
        for root in self.start.into_iter().chain(0..self.nodes.len()) {
            let mut queue = VecDeque::from([(root, 0)]);
            while let Some((node, rank)) = queue.pop_front() {
                if ranks[node].is_none() {
                    ranks[node] = Some(rank);
                    let leaving = self.arcs.iter().filter(|arc| arc.from == node);
                    queue.extend(leaving.map(|arc| (arc.to, rank + 1)));
                }
            }
        }
        ranks.into_iter().flatten().collect()
    }

    /// The nodes of one rank make a column, with its middle on the axis.
    fn places(&self) -> Vec<Point> {
        let ranks = self.ranks();
        let pitch = widest(&self.nodes) + widest(self.arcs.iter().map(|arc| &arc.text)) + 80.0;
        let mut places = Vec::new();
        for (node, rank) in ranks.iter().enumerate() {
            let above = ranks[..node].iter().filter(|other| *other == rank).count() as f64;
            let all = ranks.iter().filter(|other| *other == rank).count() as f64;
            places.push((
                pitch * f64::from(*rank),
                150.0 * (above - (all - 1.0) / 2.0),
            ));
        }
        places
    }
}

/// A loop on a node: above it, then below it, then larger ones.
fn ring((x, y): Point, earlier: f64) -> Vec<Point> {
    let radius = 17.0 + 14.0 * (earlier / 2.0).floor();
    let side = if earlier % 2.0 == 0.0 { -1.0 } else { 1.0 };
    (0..=40)
        .map(|step| (f64::from(step) * TAU / 40.0).sin_cos())
        .map(|(sin, cos)| (x - radius * sin, y + side * 1.2 * radius * (1.0 - cos)))
        .collect()
}
