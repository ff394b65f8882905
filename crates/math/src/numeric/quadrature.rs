//! Integrals, by Gauss's rule on pieces that are halved where it errs most.

use super::Scalar;
use crate::{Control, Error, Result};

/// The five-point rule on [−1, 1]: each node that is not negative, with its weight.
const RULE: [(f64, f64); 3] = [
    (0.0, 128.0 / 225.0),
    (0.538_469_310_105_683_1, 0.478_628_670_499_366_47),
    (0.906_179_845_938_664, 0.236_926_885_056_189_08),
];
const FIRST_PIECES: usize = 7;
const MAX_PIECES: usize = 2_000;
/// As shares of the integral of the function's size: the error that is aimed at, and the most that is accepted.
const TOLERANCE: f64 = 1e-14;
const MAX_ERROR: f64 = 1e-8;

/// The five nodes of Gauss's rule on [−1, 1], in order, each with its weight.
pub fn gauss_nodes() -> [(f64, f64); 5] {
    let mirrored = |(node, weight): (f64, f64)| (-node, weight);
    [
        mirrored(RULE[2]),
        mirrored(RULE[1]),
        RULE[0],
        RULE[1],
        RULE[2],
    ]
}

struct Piece {
    low: f64,
    high: f64,
    area: f64,
    error: f64,
}

impl Piece {
    fn new(f: Scalar, low: f64, high: f64) -> Result<Piece> {
        let middle = low.midpoint(high);
        let area = gauss(f, low, middle)? + gauss(f, middle, high)?;
        let error = (area - gauss(f, low, high)?).abs();
        Ok(Piece {
            low,
            high,
            area,
            error,
        })
    }
}

fn gauss(f: Scalar, low: f64, high: f64) -> Result<f64> {
    let middle = low.midpoint(high);
    let radius = (high - low) / 2.0;
    let mut sum = RULE[0].1 * f(middle)?;
    for (node, weight) in &RULE[1..] {
        sum += weight * (f(middle - node * radius)? + f(middle + node * radius)?);
    }
    Ok(sum * radius)
}

/// The function is not asked at the ends, where it may have no bound. Errors are judged against `scale`, or against the
/// function's own size if that is greater.
pub fn integral(f: Scalar, (low, high): (f64, f64), scale: f64, control: &Control) -> Result<f64> {
    let end = |step: usize| low + (high - low) * step as f64 / FIRST_PIECES as f64;
    let mut pieces = Vec::new();
    for step in 0..FIRST_PIECES {
        pieces.push(Piece::new(f, end(step), end(step + 1))?);
    }
    loop {
        control.check()?;
        let size: f64 = pieces.iter().map(|piece| piece.area.abs()).sum();
        let error: f64 = pieces.iter().map(|piece| piece.error).sum();
        let is_last = pieces.len() == MAX_PIECES || !size.is_finite();
        let allowed = if is_last { MAX_ERROR } else { TOLERANCE };
        if size.is_finite() && error <= allowed * size.max(scale) {
            return Ok(pieces.iter().map(|piece| piece.area).sum());
        }
        if is_last {
            let reason = "this integral does not settle, and may have no finite value";
            return Err(Error::Failed(reason.into()));
        }

        let worst = (0..pieces.len()).max_by(|&a, &b| pieces[a].error.total_cmp(&pieces[b].error));
        let Piece { low, high, .. } = pieces.swap_remove(worst.unwrap_or(0));
        pieces.push(Piece::new(f, low, low.midpoint(high))?);
        pieces.push(Piece::new(f, low.midpoint(high), high)?);
    }
}
