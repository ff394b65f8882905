//! The families of a solution, with the members that stand for them and the components that they make.

use super::Solution;
use super::members::{Ranged, corners, in_numbers, inner_point, is_member, is_same_outcome};
use super::packing::{Packer, Unpacker};
use crate::continuous::cells::Cell;
use crate::continuous::solver::Solver;
use crate::set::{Components, Links, Piece, Region, Shape};
use selten_game::signalling::Outcome;
use selten_math::{Error, Rational, Real, Result};
use selten_verify::continuous::nearby;

/// The most outcomes that are listed.
const MAX_LISTED: usize = 2_000;

impl Solution {
    /// Fills in the families, and how they are joined. It gives the outcomes that stand for them.
    pub(super) fn list(
        &mut self,
        solver: &mut Solver,
        cells: &[Cell],
        only_one: bool,
    ) -> Result<Vec<Outcome<Real>>> {
        let mut listed = Vec::<Outcome<Real>>::new();
        let mut limits = Vec::new();
        for cell in cells {
            let corners = corners(solver, cell)?;
            let is_closed = cell.spans.iter().all(|own| own.includes == [true; 2]);
            let is_hull = is_closed && (cell.spans.is_empty() || has_straight_path(solver, cell));
            let mut members = Vec::from_iter(
                corners
                    .iter()
                    .filter(|own| own.is_member)
                    .map(|own| own.outcome.clone()),
            );
            if !is_hull {
                let inside = inner_point(solver, cell)?;
                members.push(in_numbers(solver, &inside)?);
            }
            if only_one {
                members.truncate(1);
                let point = point_of(solver, &members[0])?;
                let family = Ranged::new(solver, &point, |own| Unpacker(own).outcome());
                self.families.push((family, vec![0]));
                self.set.components = Components::isolated(1);
                return Ok(members);
            }

            let mut places = Vec::new();
            for member in members {
                let known = listed.iter().position(|own| is_same_outcome(own, &member));
                places.push(known.unwrap_or(listed.len()));
                listed.extend(known.is_none().then_some(member));
            }
            if listed.len() > MAX_LISTED {
                return Err(Error::Limit(format!(
                    "this game has more than {MAX_LISTED} outcomes to list"
                )));
            }
            let family = Ranged::new(solver, cell, |values| Unpacker(values).outcome());
            let mut piece = Piece::convex(places);
            self.families.push((family.clone(), piece.corners.clone()));
            if !cell.spans.is_empty() {
                let region = Region {
                    choices: Vec::new(),
                    spans: family.spans,
                    constants: family.constants,
                };
                limits.extend(
                    corners
                        .into_iter()
                        .map(|own| (piece.corners[0], own.outcome)),
                );
                piece.shape = Shape::Region { region, is_hull };
                self.set.pieces.push(piece);
            }
        }

        // Two families are joined where a corner of one lies in the other.
        let mut links = Links::new(listed.len());
        for (cell, (_, places)) in cells.iter().zip(&self.families) {
            links.join_all(places);
            for (place, limit) in &limits {
                if !links.are_joined(*place, places[0]) && is_member(solver, limit, cell)? {
                    links.join(*place, places[0]);
                }
            }
        }
        self.set.components = links.components();
        Ok(listed)
    }
}

/// The cell of one outcome alone.
fn point_of(solver: &mut Solver, outcome: &Outcome<Real>) -> Result<Cell> {
    let mut packer = Packer::default();
    packer
        .outcome(&outcome.try_map(&mut |own| Ok::<_, Error>(solver.scope.constant(own.clone())))?);
    Ok(Cell {
        values: packer.0,
        spans: Vec::new(),
    })
}

/// Whether the signals and the replies of a family are linear in its unknowns, and so are its ranges.
fn has_straight_path(solver: &Solver, cell: &Cell) -> bool {
    let mut values = Vec::new();
    for sent in Unpacker(&cell.values).outcome().sent {
        values.extend(sent.signal.into_iter().chain(sent.odds));
        for reply in sent.replies {
            values.push(reply.probability);
            values.extend(reply.choices.into_iter().map(|own| own.1));
        }
    }
    let path = Cell {
        values,
        spans: cell.spans.clone(),
    };
    let without_constants = |k: usize| {
        solver.scope.values[k]
            .as_ref()
            .filter(|_| solver.scope.is_constant(k))
            .map(nearby)
    };
    let plain =
        path.try_map(&|own| Ok(own.fix(&without_constants).unwrap_or(Rational::ZERO.into())));
    plain.is_ok_and(|own| own.is_linear())
}
