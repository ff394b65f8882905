//! From the points and cells of equilibria of one stage to its outcomes: the corners of each cell, and what touches what.

use std::sync::Arc;

use itertools::Itertools;

use super::cells::{Cell, Moves, passing};
use super::piecewise::Point;
use super::solver::{Outcome, Solver};
use super::stretches::Ends;
use crate::set::{Links, Reason, Shape};
use selten_math::polynomial::Formula;
use selten_math::{Error, Result};

/// A cell that is more than a point.
struct Continuum {
    cell: Cell,
    /// The places of the listed points that lie in it or on its edge. There is at least one.
    members: Vec<usize>,
    is_hull: bool,
}

impl Solver<'_> {
    /// With its payoffs, unless those are undefined.
    pub(super) fn point(&mut self, moves: Moves, values: Vec<Formula>) -> Result<Option<Point>> {
        let payoffs = self.payoffs_at(moves.root, &moves.at(&values))?;
        Ok(payoffs.map(|payoffs| (values, payoffs)))
    }

    /// `found` and `cells` are all equilibria, and may overlap.
    pub(super) fn connect(
        &mut self,
        moves: Moves,
        found: Vec<Point>,
        cells: Vec<Cell>,
    ) -> Result<Vec<Outcome>> {
        let mut points = Vec::new();
        for point in found {
            self.place_of(point, &mut points)?;
        }
        let mut continua = Vec::<Continuum>::new();
        for cell in cells {
            if cell.spans.is_empty() {
                self.list(moves, cell.values, &mut points)?;
            } else if continua.iter().all(|known| known.cell != cell) {
                continua.push(self.continuum(moves, cell, &mut points)?);
            }
        }

        let mut outcomes = Vec::from_iter(points.iter().map(|point| self.outcome(moves, point)));
        if continua.is_empty() {
            return Ok(outcomes);
        }
        let mut links = Links::new(points.len());
        if moves.root == 0 {
            match self.link(moves, &points, &continua, &mut links) {
                Err(Error::Invalid(_)) if self.scope.free.is_empty() => {
                    self.doubt = Some(Reason::Curved)
                }
                linked => linked?,
            }
        }
        let components = links.components();
        for (place, outcome) in outcomes.iter_mut().enumerate() {
            outcome.piece = Some(components.of(place));
        }
        for Continuum {
            cell,
            members,
            is_hull,
        } in continua
        {
            let region = self.region(moves.decisions, &cell)?;
            let shape = Arc::new(Shape::Region { region, is_hull });
            for member in members {
                outcomes[member].shapes.push(shape.clone());
            }
        }
        Ok(outcomes)
    }

    fn outcome(&self, moves: Moves, (values, payoffs): &Point) -> Outcome {
        let mut history = moves.at(values);
        let stage = self.game.stages[moves.root].iter();
        let decisions = stage.flat_map(|stage| &stage.decisions);
        Outcome {
            choices: decisions
                .filter_map(|&own| Some((own, history[own].take()?)))
                .collect(),
            payoffs: payoffs.clone(),
            ..Outcome::default()
        }
    }

    /// A point that is new is added.
    fn place_of(&mut self, point: Point, points: &mut Vec<Point>) -> Result<usize> {
        for (place, known) in points.iter().enumerate() {
            if self.scope.are_equal(&known.0, &point.0)? {
                return Ok(place);
            }
        }
        points.push(point);
        Ok(points.len() - 1)
    }

    fn list(
        &mut self,
        moves: Moves,
        values: Vec<Formula>,
        points: &mut Vec<Point>,
    ) -> Result<Option<usize>> {
        let point = self.point(moves, values)?;
        point.map(|point| self.place_of(point, points)).transpose()
    }

    /// Lists the corners of a cell that are equilibria, and one from its inside unless it is their hull.
    fn continuum(
        &mut self,
        moves: Moves,
        cell: Cell,
        points: &mut Vec<Point>,
    ) -> Result<Continuum> {
        let mut is_hull = cell.is_linear();

        let mut members = Vec::new();
        let mut pending = vec![cell.clone()];
        while let Some(face) = pending.pop() {
            if let Some(span) = face.spans.first() {
                for end in [span.high.as_ref(), Some(&span.low)] {
                    let edge = end.and_then(|end| face.slice(self.spare(span.decision), end));
                    is_hull &= edge.is_some();
                    pending.extend(edge);
                }
            } else if self.is_equilibrium(moves, &face.values)? {
                members.extend(self.list(moves, face.values, points)?);
            } else {
                is_hull = false;
            }
        }

        if !is_hull {
            let mut middle = cell.clone();
            while let Some(span) = middle.spans.first() {
                let ends = Ends {
                    low: span.low.clone(),
                    high: span.high.clone(),
                };
                let slice = middle.slice(self.spare(span.decision), &ends.middle());
                middle = slice.ok_or_else(super::scope::too_curved)?;
            }
            members.extend(self.list(moves, middle.values, points)?);
        }
        Ok(Continuum {
            cell,
            members,
            is_hull,
        })
    }

    /// Two sets are connected if one meets the other or its edge.
    fn link(
        &mut self,
        moves: Moves,
        points: &[Point],
        continua: &[Continuum],
        links: &mut Links,
    ) -> Result<()> {
        for continuum in continua {
            links.join_all(&continuum.members);
            for (place, (values, _)) in points.iter().enumerate() {
                let member = continuum.members[0];
                if !links.are_joined(place, member)
                    && self.lies_in(moves, values, &continuum.cell, true)?
                {
                    links.join(place, member);
                }
            }
        }
        for (first, second) in continua.iter().cartesian_product(continua) {
            if links.are_joined(first.members[0], second.members[0]) {
                continue;
            }
            let free = Vec::from_iter(first.cell.spans.iter().map(|span| span.decision));
            let shared = self.cells(moves, &first.cell.values, &free, &|solver, values| {
                let is_own = solver.lies_in(moves, values, &first.cell, false)?;
                Ok(passing(
                    is_own && solver.lies_in(moves, values, &second.cell, true)?,
                ))
            })?;
            if !shared.is_empty() {
                links.join(first.members[0], second.members[0]);
            }
        }
        Ok(())
    }
}
