//! All subgame-perfect equilibria, mixed ones too, as a complex of convex sets.
//!
//! Each subgame's equilibria are a list of cells. Above a single move, a product of the children's cells is cut where
//! the mover's ranking of the actions changes, and each part is multiplied by the mixtures of its best actions. Above
//! a larger piece, each choice of cells gives a game to solve. The cells stay convex as long as the payoffs that
//! decide something are affine on them. Where they are not, only the corners go on, and the answer says so.

use indexmap::IndexSet;
use rayon::prelude::*;

use super::PieceSolver;
use super::assembly::{Assembly, Move, Point, moves_of};
use super::cell::{Cell, Range, span};
use crate::set::{Completeness, Reason};
use crate::tree::answer::too_many;
use crate::tree::induction::digits;
use crate::tree::{Found, capacity, movers};
use selten_game::tree::{Exit, Node, Piece, PieceGame, Tree};
use selten_math::polytope::{Bits, Shape};
use selten_math::{Control, Error, Rational, Result};

/// The most corners that a set may have when it is cut.
const MAX_CUT_CORNERS: usize = 4_096;

/// Corners that several cells share are counted in each, so the search may meet this many times what can be listed.
const OVERLAP: usize = 4;

/// With `outcomes`, a subgame that no equilibrium reaches is played in one way only.
pub fn all(tree: &Tree, outcomes: bool, solver: PieceSolver, control: &Control) -> Result<Found> {
    tree.require_perfect_recall()?;
    let mut search = Search {
        tree,
        outcomes,
        solver,
        control,
        assembly: Assembly::default(),
        completeness: Completeness::Complete,
        corners: 0,
    };
    let cells = tree.fold_subgames(control, |piece, exits: Vec<Exit<Vec<Cell>>>| {
        let exits: Vec<Vec<Cell>> = (exits.into_iter())
            .map(|exit| match exit {
                Exit::Leaf(payoffs) => vec![Cell::point(Point {
                    part: None,
                    payoffs: payoffs.into(),
                })],
                Exit::Subgame(cells) => cells,
            })
            .collect();
        search.corners = 0;
        match tree.node(piece.root) {
            _ if exits.iter().any(Vec::is_empty) => Ok(Vec::new()),
            Node::Decision { player, infoset } if piece.is_one_move() => {
                search.decide(piece, (player, infoset), exits)
            }
            _ => search.play(piece, exits),
        }
    })?;
    let mut found = Found {
        completeness: search.completeness,
        ..Found::default()
    };
    for cell in cells {
        control.check()?;
        let first = found.profiles.len();
        found.profiles.extend(
            cell.shape
                .points()
                .map(|point| search.assembly.behaviour(tree, point)),
        );
        found.sets.push((first..found.profiles.len()).collect());
    }
    Ok(found)
}

struct Search<'a> {
    tree: &'a Tree,
    outcomes: bool,
    solver: PieceSolver<'a>,
    control: &'a Control,
    assembly: Assembly,
    completeness: Completeness,
    /// In the cells of the present subgame so far.
    corners: usize,
}

/// One point of each exit's subgame.
type Joint = Shape<Vec<Point>>;

fn combination(exits: &[Vec<Cell>], number: usize) -> Vec<&Cell> {
    let picks = digits(number as u64, exits.iter().map(|cells| cells.len() as u64));
    exits
        .iter()
        .zip(picks)
        .map(|(cells, pick)| &cells[pick as usize])
        .collect()
}

/// Lets the point of each of these exits range over its cell.
fn spread(joint: Joint, cells: &[&Cell], exits: impl IntoIterator<Item = usize>) -> Joint {
    exits
        .into_iter()
        .filter(|&exit| cells[exit].shape.corners.len() > 1)
        .fold(joint, |joint, exit| {
            joint.times(&cells[exit].shape, |points, point| {
                let mut points = points.clone();
                points[exit] = point.clone();
                points
            })
        })
}

fn firsts(cells: &[&Cell]) -> Joint {
    Shape::point(cells.iter().map(|cell| cell.first().clone()).collect())
}

fn widest<'a>(cells: impl IntoIterator<Item = &'a Cell>, player: usize) -> Range {
    span(
        &cells
            .into_iter()
            .flat_map(|cell| <[Rational; 2]>::from(cell.range(player)))
            .collect::<Vec<_>>(),
    )
}

/// The actions that can be best, given the range of each one's payoff.
fn contenders(ranges: &[Range]) -> Vec<usize> {
    let floor = ranges.iter().map(|(low, _)| low).max();
    (0..ranges.len())
        .filter(|&action| Some(&ranges[action].1) >= floor)
        .collect()
}

impl Search<'_> {
    fn count_corners(&mut self, more: usize) -> Result<()> {
        self.corners = self.corners.saturating_add(more);
        if self.corners > OVERLAP * capacity(self.tree) {
            Err(too_many(capacity(self.tree)))
        } else {
            self.control.check()
        }
    }

    /// The number of ways to pick a cell at each exit.
    fn combinations(&self, exits: &[Vec<Cell>]) -> Result<usize> {
        let corners = exits
            .iter()
            .map(|cells| cells.iter().map(|cell| cell.shape.corners.len()).sum());
        if corners.fold(1, usize::saturating_mul) > OVERLAP * capacity(self.tree) {
            return Err(too_many(capacity(self.tree)));
        }
        Ok(exits.iter().map(Vec::len).product())
    }

    /// Replaces each cell that is not `fit` by its corners.
    fn shatter(&mut self, cells: &mut Vec<Cell>, fit: impl Fn(&Cell) -> bool) {
        for cell in std::mem::take(cells) {
            if fit(&cell) {
                cells.push(cell);
                continue;
            }
            cells.extend(cell.shape.points().cloned().map(Cell::point));
            self.completeness.note(Reason::SubgameContinuum);
        }
    }

    fn decide(
        &mut self,
        piece: &Piece,
        (player, infoset): (usize, usize),
        mut exits: Vec<Vec<Cell>>,
    ) -> Result<Vec<Cell>> {
        let ever = contenders(
            &exits
                .iter()
                .map(|cells| widest(cells, player))
                .collect::<Vec<_>>(),
        );
        for (action, cells) in exits.iter_mut().enumerate() {
            match ever.binary_search(&action) {
                Err(_) if self.outcomes => *cells = vec![Cell::point(cells[0].first().clone())],
                Ok(_) if ever.len() > 1 => {
                    self.shatter(cells, |cell| cell.curved[player].is_none())
                }
                _ => {}
            }
        }
        let mut found = Vec::new();
        for number in 0..self.combinations(&exits)? {
            let cells = combination(&exits, number);
            let rivals = contenders(
                &cells
                    .iter()
                    .map(|cell| cell.range(player))
                    .collect::<Vec<_>>(),
            );
            let joint = spread(firsts(&cells), &cells, rivals.iter().copied());
            for (best, part) in self.rank(piece, player, &cells, &rivals, joint)? {
                let part = spread(
                    part,
                    &cells,
                    (0..cells.len()).filter(|action| rivals.binary_search(action).is_err()),
                );
                self.count_corners(part.corners.len() * best.len())?;
                found.push(self.mix(infoset, &cells, &best, &part));
            }
        }
        Ok(found)
    }

    /// Each set of actions that is the set of best ones somewhere, with the part of `joint` where all of them are best.
    fn rank(
        &mut self,
        piece: &Piece,
        player: usize,
        cells: &[&Cell],
        rivals: &[usize],
        joint: Joint,
    ) -> Result<Vec<(Vec<usize>, Joint)>> {
        if rivals.len() == 1 || rivals.iter().all(|&action| cells[action].is_level(player)) {
            return Ok(vec![(rivals.into(), joint)]);
        }
        let mut parts = Vec::new();
        let control = self.control;
        for &first in rivals {
            let mut part = joint.clone();
            for &other in rivals {
                if part.corners.len() > MAX_CUT_CORNERS {
                    return Err(too_many(MAX_CUT_CORNERS));
                }
                let lead = |points: &Vec<Point>| {
                    &points[first].payoffs[player] - &points[other].payoffs[player]
                };
                part.cut(
                    lead,
                    |from, to, share| self.between(piece, cells, [from, to], share),
                    control,
                )?;
            }
            let best = |points: &Vec<Point>| -> Bits {
                rivals
                    .iter()
                    .copied()
                    .filter(|&k| points[k].payoffs[player] == points[first].payoffs[player])
                    .collect()
            };
            let at_corners: Vec<Bits> = part.points().map(best).collect();
            let mut ties: IndexSet<Bits> = IndexSet::new();
            for corner in at_corners.iter().collect::<IndexSet<_>>() {
                control.check()?;
                ties.extend(
                    ties.iter()
                        .map(|tie| tie.intersection(corner))
                        .chain([corner.clone()])
                        .collect::<Vec<_>>(),
                );
            }
            for tie in ties
                .into_iter()
                .filter(|tie| tie.iter().next() == Some(first))
            {
                parts.push((
                    tie.iter().collect(),
                    part.face(|corner| tie.is_subset(&at_corners[corner])),
                ));
            }
        }
        Ok(parts)
    }

    fn between(
        &mut self,
        piece: &Piece,
        cells: &[&Cell],
        [from, to]: [&Vec<Point>; 2],
        share: &Rational,
    ) -> Vec<Point> {
        let blend = |exit: usize| {
            let mut point = self.assembly.blend(&from[exit], &to[exit], share);
            if cells[exit].curved.iter().any(Option::is_some) {
                point.payoffs = self.tree.expected_payoffs(
                    &self.assembly.behaviour(self.tree, &point),
                    piece.exits[exit],
                );
            }
            point
        };
        (0..cells.len()).map(blend).collect()
    }

    /// The cell in which the mover mixes the `best` actions freely and play goes on anywhere in `part`.
    fn mix(&mut self, infoset: usize, cells: &[&Cell], best: &[usize], part: &Joint) -> Cell {
        let first = self.tree.moves(infoset).start;
        let shape = part.times(&Shape::simplex(best.into()), |points, &action| Point {
            part: self
                .assembly
                .join(vec![(first + action, Rational::ONE, Rational::ONE)], points),
            payoffs: points[action].payoffs.clone(),
        });
        let curved = |player: usize| {
            let gap = |points: &Vec<Point>, action: usize| {
                &points[action].payoffs[player] - &points[best[0]].payoffs[player]
            };
            let steady = |&action: &usize| {
                part.points()
                    .all(|points| gap(points, action) == gap(&part.corners[0].0, action))
            };
            if shape.corners.len() > 1
                && best
                    .iter()
                    .any(|&action| cells[action].curved[player].is_some())
            {
                return Some(widest(best.iter().map(|&action| cells[action]), player));
            }
            (!best.iter().all(steady))
                .then(|| span(shape.points().map(|point| &point.payoffs[player])))
        };
        Cell {
            curved: (0..self.tree.players().len()).map(curved).collect(),
            shape,
        }
    }

    /// The cells above a chance move, or above a piece of several moves.
    fn play(&mut self, piece: &Piece, mut exits: Vec<Vec<Cell>>) -> Result<Vec<Cell>> {
        let excerpt = |cells: &[&Cell]| {
            piece.to_game(
                &cells
                    .iter()
                    .map(|cell| vec![&cell.first().payoffs[..]])
                    .collect::<Vec<_>>(),
            )
        };
        let layout = excerpt(&combination(&exits, 0))?;
        let movers = movers(&layout.tree);
        for cells in &mut exits {
            self.shatter(cells, |cell| {
                movers.iter().all(|&player| cell.is_level(player))
            });
        }
        let count = self.combinations(&exits)?;
        let solver = self.solver;
        let control = self.control;
        let mut found = Vec::new();
        let solve = |number: usize| match movers.len() {
            0 => Ok(Found::isolated(vec![Vec::new()])),
            _ => solver(&excerpt(&combination(&exits, number))?.tree, control),
        };
        for start in (0..count).step_by(256) {
            let numbers = start..count.min(start + 256);
            let solved: Result<Vec<Found>> = if count > 16 {
                numbers.into_par_iter().map(solve).collect()
            } else {
                numbers.map(solve).collect()
            };
            for (
                Found {
                    profiles,
                    mut sets,
                    completeness,
                },
                number,
            ) in solved?.into_iter().zip(start..)
            {
                if completeness.is_stopped() {
                    return Err(Error::Stopped);
                }
                self.completeness.include(completeness);
                let cells = combination(&exits, number);
                let joint = spread(firsts(&cells), &cells, 0..cells.len());
                let joined: Bits = sets.iter().flatten().copied().collect();
                sets.extend(
                    (0..profiles.len())
                        .filter(|&corner| !joined.contains(corner))
                        .map(|corner| vec![corner]),
                );
                for set in sets.iter().filter(|set| !set.is_empty()) {
                    self.count_corners(set.len() * joint.corners.len())?;
                    let set: Vec<&[Rational]> =
                        set.iter().map(|&corner| &profiles[corner][..]).collect();
                    found.push(self.combine(piece, (&layout, &movers), &set, &cells, &joint)?);
                }
            }
        }
        Ok(found)
    }

    /// The cell in which the piece is played anywhere in `set`, and play goes on anywhere in `joint`.
    fn combine(
        &mut self,
        piece: &Piece,
        (layout, movers): (&PieceGame, &[usize]),
        set: &[&[Rational]],
        cells: &[&Cell],
        joint: &Joint,
    ) -> Result<Cell> {
        let tree = self.tree;
        let leaves = layout
            .tree
            .leaves()
            .map(|(leaf, _)| leaf)
            .collect::<Vec<_>>();
        let exits = |profile| {
            layout
                .tree
                .outcome(profile)
                .into_iter()
                .map(|(leaf, odds)| (leaves.partition_point(|&k| k < leaf), odds))
        };
        let corners: Vec<(Vec<Move>, Vec<_>)> = set
            .iter()
            .map(|profile| (moves_of(tree, layout, profile), exits(profile).collect()))
            .collect();
        let own = if piece.root == 0 {
            Shape {
                corners: corners
                    .into_iter()
                    .map(|corner| (corner, Bits::default()))
                    .collect(),
                planes: 0,
            }
        } else {
            let axes: IndexSet<usize> = corners
                .iter()
                .flat_map(|(moves, _)| moves)
                .map(|(number, ..)| *number)
                .collect();
            let weight = |moves: &[Move], axis: usize| {
                moves
                    .iter()
                    .find(|taken| taken.0 == axis)
                    .map_or(Rational::ZERO, |taken| taken.2.clone())
            };
            let plans: Vec<Vec<Rational>> = corners
                .iter()
                .map(|(moves, _)| axes.iter().map(|&axis| weight(moves, axis)).collect())
                .collect();
            Shape::hull(corners, &plans, self.control)?
        };
        let players = 0..tree.players().len();
        let shape = joint.times(&own, |points, (moves, exits)| {
            let mean = |player: usize| {
                exits
                    .iter()
                    .map(|(exit, odds)| &points[*exit].payoffs[player] * odds)
                    .sum()
            };
            Point {
                part: self.assembly.join(moves.clone(), points),
                payoffs: players.clone().map(mean).collect(),
            }
        });
        // In a convex set of two movers' equilibria, each one's payoff depends on the other's plan alone.
        let curved = |player: usize| {
            let level = cells.iter().all(|cell| cell.is_level(player));
            let range = if cells.iter().any(|cell| cell.curved[player].is_some())
                || (movers.len() > 2 && set.len() > 1)
            {
                widest(cells.iter().copied(), player)
            } else if set.len() == 1 || (level && (movers.len() == 1 || movers.contains(&player))) {
                return None;
            } else {
                span(shape.points().map(|point| &point.payoffs[player]))
            };
            (range.0 != range.1).then_some(range)
        };
        Ok(Cell {
            curved: players.clone().map(curved).collect(),
            shape,
        })
    }
}
