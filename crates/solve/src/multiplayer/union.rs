//! Joins the solutions on all supports into one answer: the maximal sets, their corners, and the connected pieces.

use super::{PolynomialGame, Swaps};
use crate::set::{Completeness, Components, Links, Piece, ProfileSet, Reason, Shape};
use itertools::Itertools;
use rayon::prelude::*;
use selten_math::lp::{Program, Relation};
use selten_math::polynomial::Multivariate;
use selten_math::systems::{Continuum, Decider, Point, Solutions, System};
use selten_math::{Control, Error, Rational, Real, Result};
use selten_verify::equilibrium::RealProfile;
use std::cmp::Reverse;

/// Approximate equilibria this close are the same.
const SAME: f64 = 1e-11;
/// The most cases that are examined to prove the components of a curved set.
const MAX_CASES: usize = 50_000;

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

/// The same from the closed conditions of the supports, which also proves the components of curved sets.
pub fn by_conditions(
    game: &PolynomialGame,
    faces: &[System],
    control: &Control,
) -> Result<ProfileSet<RealProfile>> {
    let mut points = ProfileSet::from(Decider::new(MAX_CASES, control).components(faces)?);
    points.span_linear_pieces();
    let mut found = points.try_map(|point| Corner::new(game, point, control))?;
    let order = (0..found.corners.len()).sorted_by_cached_key(|&place| found.corners[place].rank());
    found.select(&order.collect::<Vec<_>>());
    Ok(found.map(|corner| corner.profile).group_pieces())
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
        let mut bounds = vec![(1f64, 0f64); continuum.conditions.variables];
        for point in &continuum.points {
            for ((low, high), own) in bounds.iter_mut().zip(floats(point)) {
                *low = low.min(own);
                *high = high.max(own);
            }
        }

        // A curve may leave the box of its samples, in any action that it plays.
        if !continuum.convex {
            for side in bounds.iter_mut().filter(|side| side.1 != 0.0) {
                *side = (0.0, 1.0);
            }
        }
        Bounded { continuum, bounds }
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
        let middle = (!self.continuum.convex).then(|| centroid(points, self.bounds.len()));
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

        // The linear conditions of both must be feasible together.
        let mut program = Program::new();
        program.variables(self.bounds.len());
        for conditions in [self, other].map(|piece| &piece.continuum.conditions) {
            for polynomial in &conditions.zero {
                constrain_if_linear(&mut program, polynomial, Relation::Equal);
            }
            for polynomial in conditions.inequalities() {
                constrain_if_linear(&mut program, polynomial, Relation::AtLeast);
            }
        }
        Ok(program.feasible_point(control)?.is_some())
    }
}

/// Asks that the polynomial stand in this relation to zero.
fn constrain_if_linear(program: &mut Program, polynomial: &Multivariate, relation: Relation) {
    if polynomial.degree() != 1 {
        return;
    }
    let mut terms = Vec::new();
    for (monomial, coefficient) in polynomial.terms() {
        if let Some((variable, _)) = monomial.powers().next() {
            terms.push((variable, coefficient.clone()));
        }
    }
    let constant = polynomial.coefficient(&Default::default());
    program.constrain(terms, relation, -constant);
}

fn centroid(points: &[Point], variables: usize) -> Point {
    let corners: Vec<Vec<Rational>> = points.iter().map(Point::nearby).collect();
    let mut means = Vec::with_capacity(variables);
    for variable in 0..variables {
        let sum: Rational = corners.iter().map(|own| &own[variable]).sum();
        means.push(sum / Rational::from(corners.len()));
    }
    Point::rational(means)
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
        for point in &own.continuum.points {
            points.push((point.clone(), Some(number)));
        }
    }
    let (listed, members) = list(game, points, continua.len(), control)?;
    let components = connect(&continua, &listed, &members, control)?;

    // Each continuum becomes a piece, with its points as corners.
    let mut pieces = Vec::new();
    for (Bounded { continuum, .. }, corners) in continua.iter().zip(members) {
        let shape = if continuum.convex {
            Shape::Convex
        } else {
            Shape::Conditions(continuum.conditions.clone())
        };
        pieces.push(Piece { corners, shape });
    }
    pieces.sort_by(|a, b| a.corners.cmp(&b.corners));
    let corners = listed.into_iter().map(|corner| corner.profile).collect();
    let set = ProfileSet {
        pieces,
        ..ProfileSet::connected(corners, components)
    };
    Ok(set.group_pieces())
}

/// `members` are the places of each continuum's own points among those `listed`.
fn connect(
    continua: &[Bounded],
    listed: &[Corner],
    members: &[Vec<usize>],
    control: &Control,
) -> Result<Components> {
    // A continuum joins its own points, and any other that lies on it.
    let mut links = Links::new(listed.len());
    for (continuum, own) in continua.iter().zip(members) {
        links.join_all(own);
        for (place, Corner { profile, near }) in listed.iter().enumerate() {
            if !links.are_joined(place, own[0]) && continuum.holds(&profile.point, near, control)? {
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
    // Those with the fewest equations come first, as the likeliest to cover others.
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

        // The new one replaces those that it covers.
        let mut uncovered = Vec::with_capacity(kept.len() + 1);
        for old in kept {
            if !piece.covers(&old, control)? {
                uncovered.push(old);
            }
        }
        kept = uncovered;
        kept.push(piece);
    }
    Ok(kept)
}

/// The same profile, with the mixes of like players in falling order.
fn in_order(game: &PolynomialGame, point: &Point) -> Point {
    let near = point.nearby();
    let mut sources = game.ranges().to_vec();

    // An insertion sort along each chain of twins.
    for mut block in 0..sources.len() {
        while let Some(twin) = game.twins[block]
            .filter(|&twin| near[sources[twin].clone()] < near[sources[block].clone()])
        {
            sources.swap(block, twin);
            block = twin;
        }
    }
    let variables: Vec<_> = sources
        .into_iter()
        .flatten()
        .map(Multivariate::variable)
        .collect();
    point.image(&variables)
}

/// An equilibrium to list.
struct Corner {
    profile: RealProfile,
    /// Its probabilities in floats.
    near: Vec<f64>,
}

impl Corner {
    fn new(game: &PolynomialGame, point: Point, control: &Control) -> Result<Corner> {
        control.check()?;
        let profile = game.equilibrium(point, control)?;
        let near = profile.probabilities.iter().map(Real::to_f64).collect();
        Ok(Corner { profile, near })
    }

    /// How many actions are played, and which are not. Supports are listed in this order.
    fn support(&self) -> (usize, Vec<bool>) {
        let mut unplayed = Vec::with_capacity(self.near.len());
        for probability in &self.profile.probabilities {
            unplayed.push(probability.as_rational().is_some_and(Rational::is_zero));
        }
        let played = unplayed.iter().filter(|&&unplayed| !unplayed).count();
        (played, unplayed)
    }

    /// They go by support, and then by falling probabilities.
    fn rank(&self) -> impl Ord + use<> {
        let bits = Vec::from_iter(self.near.iter().map(|own| own.to_bits()));
        (self.support(), Reverse(bits))
    }

    /// Exact probabilities must be equal, and approximate ones close.
    fn is_same(&self, other: &Corner) -> bool {
        let mut pairs = self
            .profile
            .probabilities
            .iter()
            .zip(&other.profile.probabilities);
        pairs.all(|(a, b)| {
            (a.to_f64() - b.to_f64()).abs() < SAME
                && (!a.is_exact() || !b.is_exact() || a.compare(b).is_eq())
        })
    }
}

/// The distinct points in their order, and the places of each set's points among them.
fn list(
    game: &PolynomialGame,
    points: Vec<(Point, Option<usize>)>,
    sets: usize,
    control: &Control,
) -> Result<(Vec<Corner>, Vec<Vec<usize>>)> {
    let mut all: Vec<(Corner, Option<usize>)> = points
        .into_par_iter()
        .map(|(point, set)| Ok((Corner::new(game, point, control)?, set)))
        .collect::<Result<_>>()?;

    all.sort_by_cached_key(|(corner, _)| corner.rank());

    let mut listed: Vec<Corner> = Vec::new();
    let mut members: Vec<Vec<usize>> = vec![Vec::new(); sets];
    for (corner, set) in all {
        control.check()?;

        // Only the latest, which have the same support, can be the same point.
        let support = corner.support();
        let known = (0..listed.len())
            .rev()
            .take_while(|&place| listed[place].support() == support)
            .find(|&place| listed[place].is_same(&corner));
        if let Some(set) = set {
            members[set].push(known.unwrap_or(listed.len()));
            members[set].sort_unstable();
            members[set].dedup();
        }

        // Of two forms of one point, an exact one is kept.
        match known {
            Some(place) if listed[place].profile.is_exact() => {}
            Some(place) => listed[place] = corner,
            None => listed.push(corner),
        }
    }
    Ok((listed, members))
}
