//! Joins the solutions on all supports into one answer: the maximal sets, their corners, and the connected pieces.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::{PolynomialGame, Swaps};
use crate::set::{Completeness, Components, Links, Piece, ProfileSet, Reason, Shape};
use selten_math::lp::{Program, Relation};
use selten_math::polynomial::Multivariate;
use selten_math::systems::{Continuum, Point, Solutions};
use selten_math::{Control, Error, Rational, Real, Result};
use selten_verify::equilibrium::RealProfile;

/// Approximate equilibria this close are the same.
const SAME: f64 = 1e-11;

pub fn assemble(
    game: &PolynomialGame,
    found: Solutions,
    mut completeness: Completeness,
    swaps: Swaps,
    control: &Control,
) -> Result<ProfileSet<RealProfile>> {
    let joining = if completeness.is_stopped() {
        control.with_grace()
    } else {
        control.clone()
    };
    let set = match join(game, &found, swaps, &joining) {
        Err(Error::Stopped) => return Ok(isolated_points(game, found, &control.with_grace())),
        joined => joined?,
    };
    if set.pieces.iter().any(|piece| piece.conditions().is_some()) {
        completeness.note(Reason::Curved);
    }
    Ok(set.with_completeness(completeness))
}

/// As many of the isolated solutions as a stopped search has time for.
fn isolated_points(
    game: &PolynomialGame,
    found: Solutions,
    grace: &Control,
) -> ProfileSet<RealProfile> {
    let mut corners = Vec::new();
    for point in found.points {
        match grace.check().and_then(|()| game.equilibrium(point, grace)) {
            Ok(corner) => corners.push(corner),
            Err(_) => break,
        }
    }
    ProfileSet::isolated(corners).with_completeness(Reason::Stopped)
}

/// A continuum, with the box around its points, which holds it if it is convex.
struct Bounded<'a> {
    continuum: &'a Continuum,
    bounds: Vec<(f64, f64)>,
}

impl<'a> Bounded<'a> {
    fn new(continuum: &'a Continuum) -> Bounded<'a> {
        let points: Vec<Vec<f64>> = continuum.points.iter().map(floats).collect();
        let side = |k: usize| {
            points.iter().fold((1f64, 0f64), |side, own| {
                (side.0.min(own[k]), side.1.max(own[k]))
            })
        };
        let widened = |side: (f64, f64)| {
            if continuum.convex || side.1 == 0.0 {
                side
            } else {
                (0.0, 1.0)
            }
        };
        Bounded {
            continuum,
            bounds: (0..continuum.conditions.variables)
                .map(side)
                .map(widened)
                .collect(),
        }
    }

    fn holds(&self, point: &Point, near: &[f64], control: &Control) -> Result<bool> {
        let boxed = self
            .bounds
            .iter()
            .zip(near)
            .all(|(side, own)| side.0 - SAME <= *own && *own <= side.1 + SAME);
        Ok(boxed && point.touches(&self.continuum.conditions, control)? != Some(false))
    }

    /// Whether the other is a polytope within this piece. If this is curved, the corners and the middle are taken as enough.
    fn covers(&self, other: &Bounded, control: &Control) -> Result<bool> {
        let points = &other.continuum.points;
        let boxed = self
            .bounds
            .iter()
            .zip(&other.bounds)
            .all(|(own, other)| own.0 <= other.0 && other.1 <= own.1);
        if !(boxed && other.continuum.convex) {
            return Ok(false);
        }
        let middle = (!self.continuum.convex).then(|| {
            let corners: Vec<Vec<Rational>> = points.iter().map(Point::nearby).collect();
            let mean = |k: usize| {
                corners.iter().map(|own| &own[k]).sum::<Rational>() / Rational::from(corners.len())
            };
            Point::rational((0..self.bounds.len()).map(mean).collect())
        });
        for point in points.iter().chain(&middle) {
            if !self.holds(point, &floats(point), control)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether two polytopes have a point in common.
    fn crosses(&self, other: &Bounded, control: &Control) -> Result<bool> {
        let overlap = self
            .bounds
            .iter()
            .zip(&other.bounds)
            .all(|(own, other)| own.0 <= other.1 && other.0 <= own.1);
        if !(overlap && self.continuum.convex && other.continuum.convex) {
            return Ok(false);
        }
        let mut program = Program::new();
        program.variables(self.bounds.len());
        for conditions in [self, other].map(|piece| &piece.continuum.conditions) {
            let equations = conditions.zero.iter().map(|own| (own, Relation::Equal));
            let all = equations.chain(
                conditions
                    .inequalities()
                    .map(|own| (own, Relation::AtLeast)),
            );
            for (polynomial, relation) in all.filter(|own| own.0.degree() == 1) {
                let terms = polynomial
                    .terms()
                    .iter()
                    .filter_map(|term| Some((term.0.powers().next()?.0, term.1.clone())));
                program.constrain(
                    terms,
                    relation,
                    -polynomial.coefficient(&Default::default()),
                );
            }
        }
        Ok(program.feasible_point(control)?.is_some())
    }
}

fn floats(point: &Point) -> Vec<f64> {
    point.nearby().iter().map(Rational::to_f64).collect()
}

fn join(
    game: &PolynomialGame,
    found: &Solutions,
    swaps: Swaps,
    control: &Control,
) -> Result<ProfileSet<RealProfile>> {
    let continua = maximal(&found.continua, control)?;

    // The points to list: those that no polytope holds, and those of each continuum, with its number.
    let mut points: Vec<(Point, Option<usize>)> = Vec::new();
    'points: for point in &found.points {
        let near = floats(point);
        for polytope in continua.iter().filter(|own| own.continuum.convex) {
            if polytope.holds(point, &near, control)? {
                continue 'points;
            }
        }
        control.check()?;
        match swaps {
            Swaps::Same => points.push((in_order(game, point), None)),
            Swaps::Distinct => points.push((point.clone(), None)),
        }
    }
    for (number, own) in continua.iter().enumerate() {
        points.extend(
            own.continuum
                .points
                .iter()
                .map(|point| (point.clone(), Some(number))),
        );
    }
    let (listed, members) = list(game, points, continua.len(), control)?;
    let components = connect(&continua, &listed, &members, control)?;

    let mut pieces = Vec::new();
    for (Bounded { continuum, .. }, corners) in continua.iter().zip(members) {
        let shape = if continuum.convex {
            Shape::Convex
        } else {
            Shape::Curved(continuum.conditions.clone())
        };
        pieces.push(Piece { corners, shape });
    }
    pieces.sort_by(|a, b| a.corners.cmp(&b.corners));
    let corners = listed.into_iter().map(|(corner, _)| corner).collect();
    let set = ProfileSet {
        pieces,
        ..ProfileSet::connected(corners, components)
    };
    Ok(set.group_pieces())
}

/// `members` are the places of each continuum's own points among those `listed`.
fn connect(
    continua: &[Bounded],
    listed: &Listed,
    members: &[Vec<usize>],
    control: &Control,
) -> Result<Components> {
    // A continuum joins its own points, and any other that lies on it.
    let mut links = Links::new(listed.len());
    for (continuum, own) in continua.iter().zip(members) {
        links.join_all(own);
        for (place, (corner, near)) in listed.iter().enumerate() {
            if !links.are_joined(place, own[0]) && continuum.holds(&corner.point, near, control)? {
                links.join(place, own[0]);
            }
        }
        control.check()?;
    }

    // Two polytopes may also cross where neither has a corner.
    for (later, continuum) in continua.iter().enumerate() {
        for (earlier, other) in continua[..later].iter().enumerate() {
            if !links.are_joined(members[later][0], members[earlier][0])
                && continuum.crosses(other, control)?
            {
                links.join(members[later][0], members[earlier][0]);
            }
        }
    }
    Ok(links.components())
}

/// The continua that no other covers.
fn maximal<'a>(continua: &'a [Continuum], control: &Control) -> Result<Vec<Bounded<'a>>> {
    let mut order: Vec<&Continuum> = continua.iter().collect();
    order.sort_by_key(|own| own.conditions.zero.len());
    let mut kept: Vec<Bounded> = Vec::new();
    'pieces: for piece in order.into_iter().map(Bounded::new) {
        control.check()?;
        for old in &kept {
            if old.covers(&piece, control)? {
                continue 'pieces;
            }
        }
        let covered = kept.iter().map(|old| piece.covers(old, control));
        let mut covered = covered.collect::<Result<Vec<bool>>>()?.into_iter();
        kept.retain(|_| covered.next() == Some(false));
        kept.push(piece);
    }
    Ok(kept)
}

/// The same profile, with the mixes of like players in falling order.
fn in_order(game: &PolynomialGame, point: &Point) -> Point {
    let near = point.nearby();
    let mut sources = game.ranges().to_vec();
    for mut block in 0..sources.len() {
        while let Some(twin) = game.twins[block]
            .filter(|&twin| near[sources[twin].clone()] < near[sources[block].clone()])
        {
            sources.swap(block, twin);
            block = twin;
        }
    }
    point.image(
        &sources
            .into_iter()
            .flatten()
            .map(Multivariate::variable)
            .collect::<Vec<_>>(),
    )
}

type Listed = Vec<(RealProfile, Vec<f64>)>;

/// The distinct points in their order, each also in floats, and the places of each set's points among them.
fn list(
    game: &PolynomialGame,
    points: Vec<(Point, Option<usize>)>,
    sets: usize,
    control: &Control,
) -> Result<(Listed, Vec<Vec<usize>>)> {
    let convert = |(point, set): (Point, Option<usize>)| {
        control.check()?;
        let equilibrium = game.equilibrium(point, control)?;
        let near: Vec<f64> = equilibrium.probabilities.iter().map(Real::to_f64).collect();
        Ok((equilibrium, near, set))
    };
    let mut all: Vec<_> = points.into_par_iter().map(convert).collect::<Result<_>>()?;
    let support = |own: &RealProfile| -> (usize, Vec<bool>) {
        let unplayed: Vec<bool> = own
            .probabilities
            .iter()
            .map(|own| own.as_rational().is_some_and(Rational::is_zero))
            .collect();
        (
            unplayed.iter().filter(|&&unplayed| !unplayed).count(),
            unplayed,
        )
    };
    all.sort_by_cached_key(|(own, near, _)| {
        (
            support(own),
            Reverse(near.iter().map(|own| own.to_bits()).collect::<Vec<_>>()),
        )
    });
    let same = |a: &Real, b: &Real| {
        (a.to_f64() - b.to_f64()).abs() < SAME
            && (!a.is_exact() || !b.is_exact() || a.compare(b).is_eq())
    };
    let mut listed: Listed = Vec::new();
    let mut members: _ = vec![Vec::new(); sets];
    for (equilibrium, near, set) in all {
        control.check()?;
        let own = support(&equilibrium);
        let mut alike = (0..listed.len())
            .rev()
            .take_while(|&place| support(&listed[place].0) == own);
        let known = alike.find(|&place| {
            listed[place]
                .0
                .probabilities
                .iter()
                .zip(&equilibrium.probabilities)
                .all(|(a, b)| same(a, b))
        });
        if let Some(members) = set.map(|set| &mut members[set]) {
            members.push(known.unwrap_or(listed.len()));
            members.sort_unstable();
            members.dedup();
        }
        match known {
            Some(place) if listed[place].0.is_exact() => {}
            Some(place) => listed[place] = (equilibrium, near),
            None => listed.push((equilibrium, near)),
        }
    }
    Ok((listed, members))
}
