//! Paths in the triangle of the mixes of three actions.

use super::plot::{Legend, thinned};
use super::scene::{Anchor, LINE_HEIGHT, Pen, Point, Scene};

#[derive(Default)]
pub struct Simplex {
    pub actions: [String; 3],
    /// Each starts at a hollow dot and ends at a full one.
    pub paths: Vec<(String, Vec<[f64; 3]>)>,
    pub points: Vec<(String, [f64; 3])>,
}

const CORNERS: [Point; 3] = [(150.0, -260.0), (0.0, 0.0), (300.0, 0.0)];

fn place(mix: &[f64; 3]) -> Point {
    mix.iter()
        .zip(CORNERS)
        .fold((0.0, 0.0), |(x, y), (weight, corner)| {
            (x + weight * corner.0, y + weight * corner.1)
        })
}

impl Simplex {
    pub(super) fn scene(&self) -> Scene {
        let mut scene = Scene::default();
        let mut legend = Legend {
            at: (260.0, -240.0),
            names: Vec::new(),
        };
        scene.area(CORNERS.into(), 1.0, Some(Pen::PLAIN));
        for (action, (x, y)) in self.actions.iter().zip(CORNERS) {
            let outward = if y < 0.0 { -LINE_HEIGHT } else { LINE_HEIGHT };
            scene.text((x, y + outward), action, Anchor::Middle);
        }
        for (name, path) in &self.paths {
            legend.draw(&mut scene, name, thinned(path.iter().map(place)));
            if let (Some(start), Some(end)) = (path.first(), path.last()) {
                scene.dot(place(start), 3.0, 1.0);
                scene.dot(place(end), 3.0, 0.0);
            }
        }

        // Labels come last, so that each can keep clear of all the dots.
        for (_, mix) in &self.points {
            scene.dot(place(mix), 3.0, 0.6);
        }
        for (text, mix) in &self.points {
            scene.label(&[place(mix)], text);
        }
        scene
    }
}
