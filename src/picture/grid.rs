//! A payoff table.

use super::require_legible;
use super::scene::{Anchor, Bounds, LINE_HEIGHT, Pen, Scene, widest};
use selten_math::Result;

pub struct Grid {
    /// The row player and the column player.
    pub players: [String; 2],
    pub rows: Vec<String>,
    pub columns: Vec<String>,
    /// Row by row.
    pub cells: Vec<String>,
    /// The cells that are shaded and in bold.
    pub marked: Vec<usize>,
    /// Under the table.
    pub caption: String,
}

impl Grid {
    pub const MAX_CELLS: usize = 900;

    pub(super) fn scene(&self) -> Result<Scene> {
        require_legible(self.cells.len(), Grid::MAX_CELLS, "cells")?;
        let width = 1.1 * widest(self.cells.iter().chain(&self.columns)) + 20.0;
        let height = 2.0 * LINE_HEIGHT;
        let centre = |row: usize, column: usize| {
            ((column as f64 + 0.5) * width, (row as f64 + 0.5) * height)
        };
        let mut scene = Scene::default();
        let columns = self.columns.len();
        for (cell, text) in self.cells.iter().enumerate() {
            let at = centre(cell / columns, cell % columns);
            let is_marked = self.marked.contains(&cell);
            scene.area(
                Bounds::around(at, width, height).corners(),
                if is_marked { 0.85 } else { 1.0 },
                Some(Pen::PLAIN),
            );
            scene.styled_text(at, text, Anchor::Middle, is_marked);
        }
        for (column, name) in self.columns.iter().enumerate() {
            scene.text(
                (centre(0, column).0, -0.8 * LINE_HEIGHT),
                name,
                Anchor::Middle,
            );
        }
        for (row, name) in self.rows.iter().enumerate() {
            scene.text((-8.0, centre(row, 0).1), name, Anchor::End);
        }
        let middle = columns as f64 * width / 2.0;
        let bottom = self.rows.len() as f64 * height;
        scene.styled_text(
            (-20.0 - widest(&self.rows), bottom / 2.0),
            &self.players[0],
            Anchor::End,
            true,
        );
        scene.styled_text(
            (middle, -2.1 * LINE_HEIGHT),
            &self.players[1],
            Anchor::Middle,
            true,
        );
        scene.text(
            (middle, bottom + LINE_HEIGHT),
            &self.caption,
            Anchor::Middle,
        );
        Ok(scene)
    }
}
