//! All subgame-perfect equilibria, mixed ones too, as a complex of convex sets.
//!
//! Each subgame's equilibria are a list of cells, made from those of the subgames below it: in `one_move` above a single
//! move, and otherwise in `larger_piece`. The cells stay convex as long as the payoffs that decide something are affine
//! on them. Where they are not, only the corners go on, and the answer says so.

use super::PieceSolver;
use super::assembly::{Assembly, Point};
use super::cell::Cell;
use crate::set::{Completeness, Reason};
use crate::tree::answer::too_many;
use crate::tree::{Found, capacity};
use selten_game::tree::{Exit, Node, Piece, Tree};
use selten_math::{Control, Result};

/// Corners that several cells share are counted in each, so the search may meet this many times what can be listed.
const OVERLAP: usize = 4;

/// With `outcomes`, a subgame that no equilibrium reaches is played in one way only.
pub fn all(tree: &Tree, outcomes: bool, solver: PieceSolver, control: &Control) -> Result<Found> {
    tree.require_perfect_recall()?;
    let mut builder = CellBuilder {
        tree,
        outcomes,
        solver,
        control,
        assembly: Assembly::default(),
        completeness: Completeness::Complete,
        corners: 0,
    };
    let cells = tree.fold_subgames(control, |piece, exits| builder.cells(piece, exits))?;

    // Only the corners of the whole game's cells are written out as profiles.
    let mut found = Found {
        completeness: builder.completeness,
        ..Found::default()
    };
    for cell in cells {
        control.check()?;
        let first = found.profiles.len();
        for point in cell.shape.points() {
            found.profiles.push(builder.assembly.behaviour(tree, point));
        }
        found.sets.push((first..found.profiles.len()).collect());
    }
    Ok(found)
}

/// Makes the cells of one subgame after another.
pub(super) struct CellBuilder<'a> {
    pub tree: &'a Tree,
    pub outcomes: bool,
    pub solver: PieceSolver<'a>,
    pub control: &'a Control,
    pub assembly: Assembly,
    pub completeness: Completeness,
    /// In the cells of the present subgame so far.
    corners: usize,
}

impl CellBuilder<'_> {
    fn cells(&mut self, piece: &Piece, exits: Vec<Exit<Vec<Cell>>>) -> Result<Vec<Cell>> {
        let exits = Vec::from_iter(exits.into_iter().map(|exit| match exit {
            Exit::Leaf(payoffs) => vec![Cell::point(Point::leaf(payoffs))],
            Exit::Subgame(cells) => cells,
        }));
        self.corners = 0;
        match self.tree.node(piece.root) {
            _ if exits.iter().any(Vec::is_empty) => Ok(Vec::new()),
            Node::Decision { infoset, .. } if piece.is_one_move() => {
                self.above_one_move(piece, infoset, exits)
            }
            _ => self.above_larger_piece(piece, exits),
        }
    }

    /// An error once the present subgame has too many.
    pub fn count_corners(&mut self, more: usize) -> Result<()> {
        self.corners = self.corners.saturating_add(more);
        if self.corners > OVERLAP * capacity(self.tree) {
            return Err(too_many(capacity(self.tree)));
        }
        self.control.check()
    }

    /// The number of ways to pick a cell at each exit.
    pub fn combinations(&self, exits: &[Vec<Cell>]) -> Result<usize> {
        let mut corners: usize = 1;
        for cells in exits {
            corners =
                corners.saturating_mul(cells.iter().map(|cell| cell.shape.corners.len()).sum());
        }
        if corners > OVERLAP * capacity(self.tree) {
            return Err(too_many(capacity(self.tree)));
        }
        Ok(exits.iter().map(Vec::len).product())
    }

    /// Replaces each cell that fails a test by its corners, which leaves the answer incomplete.
    pub fn keep_whole_if(&mut self, cells: &mut Vec<Cell>, test: impl Fn(&Cell) -> bool) {
        for cell in std::mem::take(cells) {
            if test(&cell) {
                cells.push(cell);
            } else {
                cells.extend(cell.shape.points().cloned().map(Cell::point));
                self.completeness.note(Reason::SubgameContinuum);
            }
        }
    }
}
