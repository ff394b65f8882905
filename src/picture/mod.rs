//! Pictures: what a figure shows, how it is laid out, and its text as SVG or LaTeX.
//!
//! A figure holds finished labels and plain floats. Nothing here knows of the language, solves anything or opens a
//! file. Pictures use black, white and grey alone, so that they survive a printer.

mod graph;
mod grid;
mod latex;
mod latex_text;
mod plot;
mod scene;
mod signalling;
mod simplex;
mod svg;
mod tree;

pub use graph::{Arc, Graph};
pub use grid::Grid;
pub use plot::{Curve, Plot, Region};
pub use simplex::Simplex;
pub use tree::{Branch, Diagram, Fan, Fork};

use scene::Scene;
use selten_math::{Error, Result};

pub enum Figure {
    Grid(Grid),
    Tree(Diagram),
    Plot(Plot),
    Simplex(Simplex),
    Graph(Graph),
    /// One under another.
    Several(Vec<Figure>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Svg,
    Latex,
}

impl Figure {
    pub fn write(&self, title: &str, format: Format) -> Result<String> {
        let mut scene = self.scene()?;
        scene.add_title(title);
        Ok(match format {
            Format::Svg => svg::write(&scene, title),
            Format::Latex => latex::write(&scene),
        })
    }

    fn scene(&self) -> Result<Scene> {
        match self {
            Figure::Grid(grid) => grid.scene(),
            Figure::Tree(diagram) => signalling::scene(diagram).map_or_else(|| diagram.scene(), Ok),
            Figure::Plot(plot) => plot.scene(),
            Figure::Simplex(simplex) => Ok(simplex.scene()),
            Figure::Graph(graph) => graph.scene(),
            Figure::Several(figures) => figures.iter().try_fold(Scene::default(), |all, figure| {
                Ok(all.above(figure.scene()?))
            }),
        }
    }
}

/// Fails if there are more `things`, such as `"leaves"`, than a picture can show.
pub fn require_legible(count: usize, most: usize, things: &str) -> Result<()> {
    if count <= most {
        return Ok(());
    }
    Err(Error::Limit(format!(
        "this picture would have {count} {things}, and more than {most} cannot be read"
    )))
}
