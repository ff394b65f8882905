//! Joins the solutions on all supports into one answer: the maximal sets, their corners, and the connected pieces.

use std::cmp::Reverse;

use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use super::{Doubt, Equilibria, Equilibrium, EquilibriumSet, PolynomialGame, Swaps};
use crate::set::number_distinct;
use selten_math::lp::{Program, Relation};
use selten_math::polynomial::Multivariate;
use selten_math::systems::{Continuum, Point, Solutions};
use selten_math::{Control, Error, Rational, Real, Result};

/// Approximate equilibria this close are the same.
const SAME: f64 = 1e-11;

pub fn assemble(
    game: &PolynomialGame,
    found: Solutions,
    doubt: Option<Doubt>,
    swaps: Swaps,
    control: &Control,
) -> Result<Equilibria> {
    let grace = || control.with_grace();
    let first = if doubt == Some(Doubt::Stopped) {
        grace()
    } else {
        control.clone()
    };
    match join(game, &found, swaps, &first) {
        Ok(joined) => {
            let curved = joined
                .sets
                .iter()
                .any(|set| set.curved.is_some())
                .then_some(Doubt::Curved);
            Ok(Equilibria {
                doubt: doubt.or(curved),
                ..joined
            })
        }
        Err(Error::Stopped) => {
            let control = grace();
            let convert = |point: &Point| {
                control
                    .check()
                    .and_then(|()| game.equilibrium(point.clone(), &control))
                    .ok()
            };
            let mut listed: Vec<Equilibrium> = found.points.iter().map_while(convert).collect();
            listed
                .iter_mut()
                .enumerate()
                .for_each(|(place, own)| own.component = place);
            Ok(Equilibria {
                components: listed.len(),
                listed,
                sets: Vec::new(),
                doubt: Some(Doubt::Stopped),
            })
        }
        Err(other) => Err(other),
    }
}

/// A continuum, with the box around its points, which holds it if it is convex.
struct Piece<'a> {
    continuum: &'a Continuum,
    bounds: Vec<(f64, f64)>,
}

impl<'a> Piece<'a> {
    fn new(continuum: &'a Continuum) -> Piece<'a> {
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
        Piece {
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
    fn covers(&self, other: &Piece, control: &Control) -> Result<bool> {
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
    fn crosses(&self, other: &Piece, control: &Control) -> Result<bool> {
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
) -> Result<Equilibria> {
    let pieces = maximal(&found.continua, control)?;
    let mut points: Vec<(Point, Option<usize>)> = Vec::new();
    'points: for point in &found.points {
        let near = floats(point);
        for piece in pieces.iter().filter(|piece| piece.continuum.convex) {
            if piece.holds(point, &near, control)? {
                continue 'points;
            }
        }
        control.check()?;
        points.push((
            if swaps == Swaps::Same {
                in_order(game, point)
            } else {
                point.clone()
            },
            None,
        ));
    }
    for (set, piece) in pieces.iter().enumerate() {
        points.extend(
            piece
                .continuum
                .points
                .iter()
                .map(|point| (point.clone(), Some(set))),
        );
    }
    let (listed, members) = list(game, points, pieces.len(), control)?;

    let mut links = UnionFind::new(listed.len());
    for (set, piece) in pieces.iter().enumerate() {
        members[set]
            .iter()
            .for_each(|&member| _ = links.union(member, members[set][0]));
        for (place, (own, near)) in listed.iter().enumerate() {
            if !links.equiv(place, members[set][0]) && piece.holds(&own.point, near, control)? {
                links.union(place, members[set][0]);
            }
        }
        control.check()?;
    }
    for (set, other) in (0..pieces.len()).flat_map(|set| (0..set).map(move |other| (set, other))) {
        if !links.equiv(members[set][0], members[other][0])
            && pieces[set].crosses(&pieces[other], control)?
        {
            links.union(members[set][0], members[other][0]);
        }
    }
    let (distinct, components) = number_distinct(links.into_labeling());
    let set = |(piece, members): (&Piece, Vec<usize>)| {
        let Continuum {
            conditions, convex, ..
        } = piece.continuum;
        EquilibriumSet {
            component: components[members[0]],
            members,
            curved: (!convex).then(|| conditions.clone()),
        }
    };
    let mut sets: Vec<EquilibriumSet> = pieces.iter().zip(members).map(set).collect();
    sets.sort_by(|a, b| (a.component, &a.members).cmp(&(b.component, &b.members)));
    let listed = listed
        .into_iter()
        .zip(&components)
        .map(|((own, _), &component)| Equilibrium { component, ..own });
    Ok(Equilibria {
        listed: listed.collect(),
        sets,
        components: distinct.len(),
        doubt: None,
    })
}

/// The continua that no other covers.
fn maximal<'a>(continua: &'a [Continuum], control: &Control) -> Result<Vec<Piece<'a>>> {
    let mut order: Vec<&Continuum> = continua.iter().collect();
    order.sort_by_key(|own| own.conditions.zero.len());
    let mut kept: Vec<Piece> = Vec::new();
    'pieces: for piece in order.into_iter().map(Piece::new) {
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

type Listed = Vec<(Equilibrium, Vec<f64>)>;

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
    let support = |own: &Equilibrium| -> (usize, Vec<bool>) {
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
