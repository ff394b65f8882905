//! The cells of subgame-perfect equilibria above a single move.
//!
//! A product of the children's cells is cut where the mover's ranking of the actions changes, and each part is
//! multiplied by the mixtures of its best actions.

use indexmap::IndexSet;

use super::assembly::{Move, Point};
use super::cell::{Cell, Continuations, Range, combination, first_corners, spread};
use super::mixed::CellBuilder;
use crate::tree::answer::too_many;
use selten_game::tree::Piece;
use selten_math::polytope::{Bits, Shape};
use selten_math::{Control, Rational, Result};

/// The most corners that a set may have when it is cut.
const MAX_CUT_CORNERS: usize = 4_096;

/// A move, with one cell after each of its actions.
struct Decision<'a> {
    piece: &'a Piece<'a>,
    infoset: usize,
    mover: usize,
    cells: Vec<&'a Cell>,
    /// The actions that can be best somewhere in those cells.
    contenders: Vec<usize>,
}

/// The actions that can be best, given the range of each one's payoff.
fn contenders(ranges: impl Iterator<Item = Range>) -> Vec<usize> {
    let ranges: Vec<Range> = ranges.collect();
    let floor = ranges.iter().map(|range| &range.least).max();
    (0..ranges.len())
        .filter(|&action| Some(&ranges[action].most) >= floor)
        .collect()
}

/// How much more one action pays a player than another, at one corner.
fn lead(points: &[Point], action: usize, other: usize, player: usize) -> Rational {
    &points[action].payoffs[player] - &points[other].payoffs[player]
}

/// The sets of actions that tie on the faces of a polytope: the intersections of those at its corners.
fn ties_on_faces(at_corners: &[Bits], control: &Control) -> Result<IndexSet<Bits>> {
    let mut ties: IndexSet<Bits> = IndexSet::new();
    for corner in at_corners.iter().collect::<IndexSet<_>>() {
        control.check()?;
        for earlier in 0..ties.len() {
            ties.insert(ties[earlier].intersection(corner));
        }
        ties.insert(corner.clone());
    }
    Ok(ties)
}

impl Decision<'_> {
    /// The contenders that pay the mover just what this one does, at one corner.
    fn tied_with(&self, action: usize, points: &[Point]) -> Bits {
        let paid = &points[action].payoffs[self.mover];
        let contenders = self.contenders.iter().copied();
        contenders
            .filter(|&other| points[other].payoffs[self.mover] == *paid)
            .collect()
    }

    /// Bounds on a player's payoff in the cell that mixes the `best` actions over `part`, unless it is affine there.
    fn curved(
        &self,
        best: &[usize],
        part: &Continuations,
        shape: &Shape<Point>,
        player: usize,
    ) -> Option<Range> {
        let cells = best.iter().map(|&action| self.cells[action]);
        if shape.corners.len() > 1 && cells.clone().any(|cell| cell.curved[player].is_some()) {
            return Some(Range::over(cells, player));
        }

        // The payoff is bilinear in the mixture and the continuation, and affine if the actions' leads are constant.
        for &action in best {
            let first = lead(&part.corners[0].0, action, best[0], player);
            if part
                .points()
                .any(|points| lead(points, action, best[0], player) != first)
            {
                return Some(Range::at_corners(shape, player));
            }
        }
        None
    }
}

impl CellBuilder<'_> {
    pub(super) fn above_one_move(
        &mut self,
        piece: &Piece,
        infoset: usize,
        mut exits: Vec<Vec<Cell>>,
    ) -> Result<Vec<Cell>> {
        // Cutting needs the mover's payoffs to be affine, after the actions that compete at all.
        let mover = self.tree.mover(infoset);
        let ever_best = contenders(exits.iter().map(|cells| Range::over(cells, mover)));
        for (action, cells) in exits.iter_mut().enumerate() {
            let is_ever_best = ever_best.binary_search(&action).is_ok();
            if is_ever_best && ever_best.len() > 1 {
                self.keep_whole_if(cells, |cell| cell.curved[mover].is_none());
            } else if !is_ever_best && self.outcomes {
                *cells = vec![Cell::point(cells[0].first().clone())];
            }
        }

        // Only the contenders' cells are cut, so the others are multiplied in afterwards.
        let mut found = Vec::new();
        for number in 0..self.combinations(&exits)? {
            let cells = combination(&exits, number);
            let decision = Decision {
                piece,
                infoset,
                mover,
                contenders: contenders(cells.iter().map(|cell| cell.range(mover))),
                cells,
            };
            for (best, part) in self.cut_by_best_actions(&decision)? {
                let others =
                    (0..exits.len()).filter(|own| decision.contenders.binary_search(own).is_err());
                let part = spread(part, &decision.cells, others);
                self.count_corners(part.corners.len() * best.len())?;
                found.push(self.mixing(&decision, &best, &part));
            }
        }
        Ok(found)
    }

    /// Each set of actions that is the set of best ones somewhere, with the continuations at which all of them are best.
    fn cut_by_best_actions(
        &mut self,
        decision: &Decision,
    ) -> Result<Vec<(Vec<usize>, Continuations)>> {
        let Decision {
            cells,
            contenders,
            mover,
            ..
        } = decision;
        let whole = spread(first_corners(cells), cells, contenders.iter().copied());
        if contenders.len() == 1 || contenders.iter().all(|&own| cells[own].is_level(*mover)) {
            return Ok(vec![(contenders.clone(), whole)]);
        }

        let control = self.control;
        let mut parts = Vec::new();
        for &action in contenders {
            // Keep the part where this action is best.
            let mut part = whole.clone();
            for &other in contenders {
                if part.corners.len() > MAX_CUT_CORNERS {
                    return Err(too_many(MAX_CUT_CORNERS));
                }
                part.cut(
                    |points| lead(points, action, other, *mover),
                    |from, to, share| self.between(decision, from, to, share),
                    control,
                )?;
            }

            // Each tie is a face of that part, and is listed under its first action only.
            let at_corners =
                Vec::from_iter(part.points().map(|own| decision.tied_with(action, own)));
            for tie in ties_on_faces(&at_corners, control)? {
                if tie.iter().next() == Some(action) {
                    let face = part.face(|corner| tie.is_subset(&at_corners[corner]));
                    parts.push((tie.iter().collect(), face));
                }
            }
        }
        Ok(parts)
    }

    /// The continuation that lies this share of the way from one to another.
    fn between(
        &mut self,
        decision: &Decision,
        from: &[Point],
        to: &[Point],
        share: &Rational,
    ) -> Vec<Point> {
        let mut points = Vec::with_capacity(from.len());
        for (exit, cell) in decision.cells.iter().enumerate() {
            let mut point = self.assembly.blend(&from[exit], &to[exit], share);

            // Payoffs that are not affine must be worked out anew.
            if cell.curved.iter().any(Option::is_some) {
                let profile = self.assembly.behaviour(self.tree, &point);
                point.payoffs = self
                    .tree
                    .expected_payoffs(&profile, decision.piece.exits[exit]);
            }
            points.push(point);
        }
        points
    }

    /// The cell in which the mover mixes the `best` actions freely and play goes on anywhere in `part`.
    fn mixing(&mut self, decision: &Decision, best: &[usize], part: &Continuations) -> Cell {
        let first = self.tree.moves(decision.infoset).start;
        let shape = part.times(&Shape::simplex(best.into()), |points, &action| Point {
            part: self
                .assembly
                .join(vec![Move::certain(first + action)], points),
            payoffs: points[action].payoffs.clone(),
        });
        let players = 0..self.tree.players().len();
        Cell {
            curved: players
                .map(|player| decision.curved(best, part, &shape, player))
                .collect(),
            shape,
        }
    }
}
