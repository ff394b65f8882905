//! Means over the unit cube of a function that jumps, in floats.
//!
//! In one or two dimensions, each line is cut where the function's signature changes, and the pieces are integrated by
//! the rule of Gauss and Kronrod. In more, the points of a Kronecker sequence are averaged under several shifts.

use std::f64::consts::TAU;
use std::hash::BuildHasher;

use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use selten_math::numeric::KRONROD;
use selten_math::{Control, Result};

const MAX_NESTED: usize = 2;
/// The faces of the cube are kept this far away, since a draw may have no value on them.
const INSET: f64 = 1e-13;
/// A piece that is shorter than this leaves no mark in the signature of its line.
const SLIVER: f64 = 1e-7;
const SHIFTS: usize = 8;
/// The error of a sample's mean is put at so many standard errors.
const STANDARD_ERRORS: f64 = 4.0;

/// How much work an integral is given.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// The error that is aimed at on a line, as a share of the payoffs' size.
    tolerance: f64,
    /// The most pieces of a line.
    pieces: usize,
    /// The points under each shift.
    points: usize,
    /// The most dimensions that are integrated line by line.
    pub(super) nested: usize,
}

impl Effort {
    /// For a number that is shown.
    pub const FINE: Effort = Effort {
        tolerance: 1e-10,
        pieces: 250,
        points: 16_384,
        nested: MAX_NESTED,
    };
    pub const FAIR: Effort = Effort {
        tolerance: 1e-8,
        pieces: 80,
        points: 1_024,
        nested: MAX_NESTED,
    };
    /// For one of the many trials of a search.
    pub const ROUGH: Effort = Effort {
        tolerance: 1e-6,
        pieces: 40,
        points: 64,
        nested: MAX_NESTED,
    };
    pub const GLANCE: Effort = Effort {
        points: 32,
        nested: 1,
        ..Effort::ROUGH
    };
}

/// Sums over some plays, each counted by its probability or density.
#[derive(Clone, Debug, Default)]
pub struct Sums {
    pub weight: f64,
    /// Of the plays whose payoffs are undefined.
    pub lost: f64,
    /// Of the moves that were out of their intervals.
    pub outside: f64,
    /// Of the greatest of the payoffs' sizes.
    pub size: f64,
    /// An estimate, for each of the payoffs.
    pub error: f64,
    pub payoffs: Vec<f64>,
    /// It stays the same as long as the sums change smoothly.
    pub signature: u64,
}

impl Sums {
    fn add(&mut self, other: &Sums, share: f64) {
        self.weight += share * other.weight;
        self.lost += share * other.lost;
        self.outside += share * other.outside;
        self.size += share * other.size;
        self.error += share * other.error;
        self.payoffs.resize(other.payoffs.len(), 0.0);
        for (sum, payoff) in self.payoffs.iter_mut().zip(&other.payoffs) {
            *sum += share * payoff;
        }
    }

    pub fn mark(&mut self, turn: i64) {
        self.signature = FxBuildHasher.hash_one((self.signature, turn, 1));
    }

    /// Between the weights, and the greatest between the payoffs.
    fn distances(&self, other: &Sums) -> (f64, f64) {
        let pairs = self.payoffs.iter().zip(&other.payoffs);
        let payoffs = pairs.map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
        ((self.weight - other.weight).abs(), payoffs)
    }

    /// Such distances, as a share of its own weight and size.
    fn share(&self, (weight, payoffs): (f64, f64)) -> f64 {
        weight / self.weight.max(f64::MIN_POSITIVE) + payoffs / self.size.max(f64::MIN_POSITIVE)
    }
}

pub type Integrand<'a> = &'a dyn Fn(&[f64]) -> Result<Sums>;

pub fn mean(f: Integrand, dimensions: usize, effort: Effort, control: &Control) -> Result<Sums> {
    match dimensions <= effort.nested {
        true => nested(f, [0.5; MAX_NESTED], 0..dimensions, effort, control),
        false => sampled(f, dimensions, effort, control),
    }
}

fn nested(
    f: Integrand,
    point: [f64; MAX_NESTED],
    mut axes: std::ops::Range<usize>,
    effort: Effort,
    control: &Control,
) -> Result<Sums> {
    let Some(axis) = axes.next() else {
        return f(&point);
    };
    control.check()?;
    let inner = |place: f64| {
        let mut point = point;
        point[axis] = place;
        nested(f, point, axes.clone(), effort, control)
    };
    let line = Line {
        f: &inner,
        effort,

        pieces: Vec::new(),
        gaps: Sums::default(),
    };
    line.integral()
}

/// A place on a line, and the function there.
type Probe = (f64, Sums);

struct Piece {
    ends: [Probe; 2],
    middle: Probe,
    area: Sums,
    /// Between the two rules.
    distances: (f64, f64),
}

struct Line<'a> {
    f: &'a dyn Fn(f64) -> Result<Sums>,
    effort: Effort,

    pieces: Vec<Piece>,
    /// Over the short intervals in which the signature changes.
    gaps: Sums,
}

impl Line<'_> {
    fn probe(&self, place: f64) -> Result<Probe> {
        Ok((place, (self.f)(place)?))
    }

    fn integral(mut self) -> Result<Sums> {
        self.cover([self.probe(INSET)?, self.probe(1.0 - INSET)?])?;
        let mut total = self.total();
        for _ in 0..self.effort.pieces {
            let shares = self.pieces.iter().map(|piece| total.share(piece.distances));
            if shares.clone().sum::<f64>() <= self.effort.tolerance || self.is_full() {
                break;
            }
            let worst = shares.position_max_by(f64::total_cmp).unwrap_or(0);
            let Piece {
                ends: [low, high],
                middle,
                ..
            } = self.pieces.swap_remove(worst);
            self.cover([low, middle.clone()])?;
            self.cover([middle, high])?;
            total = self.total();
        }

        self.pieces
            .sort_by(|a, b| a.middle.0.total_cmp(&b.middle.0));
        total.error += self
            .pieces
            .iter()
            .map(|piece| piece.distances.1)
            .sum::<f64>();
        total.error += 2.0 * INSET * total.size;
        self.pieces
            .retain(|piece| piece.ends[1].0 - piece.ends[0].0 > SLIVER);
        for signature in self
            .pieces
            .iter()
            .map(|piece| piece.middle.1.signature)
            .dedup()
        {
            total.mark(signature as i64);
        }
        Ok(total)
    }

    fn is_full(&self) -> bool {
        self.pieces.len() >= self.effort.pieces
    }

    fn total(&self) -> Sums {
        let mut total = self.gaps.clone();
        for piece in &self.pieces {
            total.add(&piece.area, 1.0);
        }
        total
    }

    /// With pieces on each of which only one signature is met.
    fn cover(&mut self, ends: [Probe; 2]) -> Result<()> {
        let mut pending = vec![ends];
        let mut cuts = 0;
        while let Some([low, high]) = pending.pop() {
            if high.0 - low.0 <= self.resolution() {
                self.add_gap(&low, &high);
                continue;
            }
            let is_cut =
                |probe: &Probe| probe.1.signature != low.1.signature && cuts < self.effort.pieces;
            let mut probes = Vec::new();
            for (node, ..) in nodes().filter(|_| !is_cut(&high)) {
                probes.push(self.probe(low.0.midpoint(high.0) + node * (high.0 - low.0) / 2.0)?);
                if probes.last().is_some_and(is_cut) {
                    break;
                }
            }
            let mut known = probes.last().into_iter().chain(Some(&high));
            match known.find(|own| is_cut(own)).cloned() {
                None => self.pieces.push(Piece::new([low, high], probes)),
                Some(other) => {
                    let [before, after] = self.change([low.clone(), other])?;
                    self.add_gap(&before, &after);
                    pending.extend([[after, high], [low, before]]);
                    cuts += 1;
                }
            }
        }
        Ok(())
    }

    fn resolution(&self) -> f64 {
        self.effort.tolerance / 100.0
    }

    /// A short interval in which the first end's signature stops.
    fn change(&self, [mut before, mut after]: [Probe; 2]) -> Result<[Probe; 2]> {
        while after.0 - before.0 > self.resolution() {
            let middle = self.probe(before.0.midpoint(after.0))?;
            match middle.1.signature == before.1.signature {
                true => before = middle,
                false => after = middle,
            }
        }
        Ok([before, after])
    }

    fn add_gap(&mut self, before: &Probe, after: &Probe) {
        let half = (after.0 - before.0) / 2.0;
        self.gaps.add(&before.1, half);
        self.gaps.add(&after.1, half);
        self.gaps.error += half * before.1.distances(&after.1).1;
    }
}

/// Of the 15-point rule, in order.
fn nodes() -> impl Iterator<Item = (f64, f64, f64)> {
    let below = KRONROD[1..].iter().rev().map(|own| (-own.0, own.1, own.2));
    below.chain(KRONROD)
}

impl Piece {
    fn new(ends: [Probe; 2], mut probes: Vec<Probe>) -> Piece {
        let radius = (ends[1].0 - ends[0].0) / 2.0;
        let mut area = Sums::default();
        let mut rough = Sums::default();
        for ((_, fine, coarse), probe) in nodes().zip(&probes) {
            area.add(&probe.1, radius * fine);
            rough.add(&probe.1, radius * coarse);
        }
        Piece {
            ends,
            middle: probes.swap_remove(KRONROD.len() - 1),
            distances: area.distances(&rough),
            area,
        }
    }
}

/// The steps of a sequence that fills the cube evenly: `2·cos(2πk/p)` for a prime p (Hua and Wang, 1981).
pub fn strides(dimensions: usize) -> Vec<f64> {
    let mut prime = 2 * dimensions + 3;
    while (2..prime).any(|own| prime.is_multiple_of(own)) {
        prime += 2;
    }
    let stride = |k: usize| 2.0 * (TAU * k as f64 / prime as f64).cos();
    (1..=dimensions)
        .map(|k| stride(k).rem_euclid(1.0))
        .collect()
}

fn sampled(f: Integrand, dimensions: usize, effort: Effort, control: &Control) -> Result<Sums> {
    let strides = strides(dimensions);
    let mut point = vec![0.0; dimensions];
    let mut total = Sums::default();
    let mut means = Vec::new();
    for shift in 0..SHIFTS {
        let mut mean = Sums::default();
        for step in 0..effort.points {
            control.check()?;
            for (axis, stride) in strides.iter().enumerate() {
                // Folding makes the function periodic, on which the sequence converges faster.
                let offset = 1e3 * ((1 + shift * dimensions + axis) as f64).sin().abs();
                let place = (offset + stride * step as f64).fract();
                point[axis] = (1.0 - (2.0 * place - 1.0).abs()).clamp(INSET, 1.0 - INSET);
            }
            mean.add(&f(&point)?, 1.0 / effort.points as f64);
        }
        total.add(&mean, 1.0 / SHIFTS as f64);
        means.push(mean);
    }

    // What matters is each payoff for its weight.
    let mut squares = 0.0;
    for mean in &means {
        let mut scaled = Sums::default();
        scaled.add(&total, mean.weight / total.weight.max(f64::MIN_POSITIVE));
        squares += mean.distances(&scaled).1.powi(2);
    }
    total.error = STANDARD_ERRORS * (squares / (SHIFTS * (SHIFTS - 1)) as f64).sqrt();
    Ok(total)
}
