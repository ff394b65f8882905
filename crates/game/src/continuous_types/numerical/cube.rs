//! Means over the unit cube of a function that jumps, in floats.
//!
//! In one or two dimensions, each line is cut where the function's signature changes, and the pieces are integrated by
//! the rule of Gauss and Kronrod. In more, the points of a Kronecker sequence are averaged under several shifts.

use std::hash::BuildHasher;

use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use selten_math::{Control, Result};

/// The most dimensions that are integrated line by line.
pub const MAX_NESTED: usize = 2;
/// The faces of the cube are kept this far away, since a draw may have no value on them.
const INSET: f64 = 1e-13;
/// A piece that is shorter than this leaves no mark in the signature of its line.
const SLIVER: f64 = 1e-7;
const SHIFTS: usize = 8;
/// The error of a sample's mean is put at so many standard errors.
const STANDARD_ERRORS: f64 = 4.0;

/// Each node of the 15-point rule on [−1, 1] that is not negative, its weight, and its weight in the 7-point rule.
const KRONROD: [(f64, f64, f64); 8] = [
    (0.0, 0.209_482_141_084_727_83, 0.417_959_183_673_469_4),
    (0.207_784_955_007_898_47, 0.204_432_940_075_298_9, 0.0),
    (
        0.405_845_151_377_397_2,
        0.190_350_578_064_785_4,
        0.381_830_050_505_118_9,
    ),
    (0.586_087_235_467_691_1, 0.169_004_726_639_267_9, 0.0),
    (
        0.741_531_185_599_394_4,
        0.140_653_259_715_525_92,
        0.279_705_391_489_276_7,
    ),
    (0.864_864_423_359_769_1, 0.104_790_010_322_250_18, 0.0),
    (
        0.949_107_912_342_758_5,
        0.063_092_092_629_978_55,
        0.129_484_966_168_869_7,
    ),
    (0.991_455_371_120_812_6, 0.022_935_322_010_529_225, 0.0),
];

/// How much work an integral is given.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// The error that is aimed at on a line, as a share of the payoffs' size.
    tolerance: f64,
    /// The most pieces of a line.
    pieces: usize,
    /// The points under each shift.
    points: usize,
}

impl Effort {
    /// For one of the many trials of a search.
    pub const ROUGH: Effort = Effort::new(1e-6, 40, 96);
    pub const FAIR: Effort = Effort::new(1e-8, 80, 2_048);
    /// For a number that is shown.
    pub const FINE: Effort = Effort::new(1e-10, 250, 16_384);

    const fn new(tolerance: f64, pieces: usize, points: usize) -> Effort {
        Effort {
            tolerance,
            pieces,
            points,
        }
    }
}

/// Sums over some plays, each counted by its probability or density.
#[derive(Clone, Debug, Default)]
pub struct Sums {
    pub weight: f64,
    /// Of the plays whose payoffs are undefined.
    pub lost: f64,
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
    match dimensions {
        ..=MAX_NESTED => nested(f, [0.5; MAX_NESTED], 0..dimensions, effort, control),
        _ => sampled(f, dimensions, effort, control),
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
        is_innermost: axes.is_empty(),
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
    is_innermost: bool,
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

    /// A short interval in which the first end's signature stops. On an outer line that is mostly a mere bend.
    fn change(&self, [mut before, mut after]: [Probe; 2]) -> Result<[Probe; 2]> {
        loop {
            let length = after.0 - before.0;
            let step = before.1.share(before.1.distances(&after.1));
            let is_bend = !self.is_innermost && length < 1e-3 && before.1.weight > 0.0;
            if length <= self.resolution() || (is_bend && length * step <= self.effort.tolerance) {
                return Ok([before, after]);
            }
            let middle = self.probe(before.0.midpoint(after.0))?;
            match middle.1.signature == before.1.signature {
                true => before = middle,
                false => after = middle,
            }
        }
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

/// The steps of a sequence that fills the cube evenly: the powers of the root of `x^(d+1) = x + 1`.
pub fn strides(dimensions: usize) -> Vec<f64> {
    let mut root: f64 = 2.0;
    for _ in 0..100 {
        root = (1.0 + root).powf(1.0 / (dimensions + 1) as f64);
    }
    (1..=dimensions).map(|k| root.powi(-(k as i32))).collect()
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
