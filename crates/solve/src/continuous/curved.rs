//! Points of the unit cube at which each coordinate is at an end that its marginal pushes against, or its marginal is
//! zero, by Newton's method on the projected equations (Qi and Sun, "A nonsmooth version of Newton's method", 1993).

use selten_math::numeric::{Equations, Linearization, Newton, max_norm};
use selten_math::{Control, Result};

const STARTS: usize = 40;
/// How many rounds of short steps prepare a last start, if no other has led anywhere.
const GLIDES: usize = 40;
const NEWTON: Newton = Newton::unguarded(60, 1e-13);
/// The step of a finite difference.
const NUDGE: f64 = 1e-7;

type Marginals<'a> = &'a mut dyn FnMut(&[f64]) -> Result<Vec<f64>>;

/// The distinct solutions that are reached from points on the diagonal and scattered over the cube.
///
/// `has_top` says of each coordinate whether it is a share of a bounded range. If not, 1 stands for infinity.
pub fn numerically(
    has_top: &[bool],
    marginals: Marginals,
    control: &Control,
) -> Result<Vec<Vec<f64>>> {
    let size = has_top.len();
    let mut equations = Projected(marginals);
    let mut found: Vec<Vec<f64>> = Vec::new();
    let starts = STARTS.min(2 + 400 / size);
    for start in 0..=starts {
        let mut guess = Vec::from_iter((0..size).map(|k| scattered(start % starts, k, has_top[k])));
        if start == starts && found.is_empty() {
            equations.glide(&mut guess, control)?;
        }
        let end = NEWTON.solve(&mut equations, guess, control)?;
        if (0..size).any(|k| !has_top[k] && end.point[k] > 1.0 - NUDGE) {
            continue;
        }
        if end.has_converged && !found.iter().any(|known| are_close(known, &end.point)) {
            found.push(end.point);
        }
    }
    Ok(found)
}

/// A coordinate of a starting point. Every other one lies on the diagonal, and without a top those go through all sizes.
fn scattered(start: usize, coordinate: usize, has_top: bool) -> f64 {
    if !has_top && start.is_multiple_of(2) {
        let size = 8f64.powi((start as i32 + 2) / 4);
        let odds = if start.is_multiple_of(4) { size } else { 1.0 };
        return odds / (1.0 + size);
    }
    let aside = start % 2 * (coordinate + 1) * (coordinate + start);
    (0.5 + start as f64 * 0.309_017 + aside as f64 * 0.414_214).fract()
}

fn are_close(a: &[f64], b: &[f64]) -> bool {
    a.iter().zip(b).all(|(a, b)| (a - b).abs() < 1e-6)
}

/// The equations that a step along the marginals, projected on the cube, goes nowhere.
struct Projected<'a>(Marginals<'a>);

impl Projected<'_> {
    /// Short steps along the marginals, which stay inside the cube. They are slow, but start from anywhere.
    fn glide(&mut self, point: &mut [f64], control: &Control) -> Result<()> {
        let size = point.len();
        for _ in 0..GLIDES {
            let jacobian = self.differences(point)?.jacobian;
            for _ in 0..size {
                control.check()?;
                let marginals = self.0(point)?;
                for ((own, marginal), row) in
                    point.iter_mut().zip(marginals).zip(jacobian.chunks(size))
                {
                    let aim = *own + marginal / steepness(row);
                    *own = aim.max(*own * 0.9).min(*own * 0.9 + 0.1);
                }
            }
        }
        Ok(())
    }

    /// The marginals and their slopes.
    fn differences(&mut self, point: &[f64]) -> Result<Linearization> {
        let size = point.len();
        let residual = self.0(point)?;
        let mut jacobian = vec![0.0; size * size];

        // Differences are taken towards the middle, so that they stay in the cube.
        for column in 0..size {
            let mut moved = point.to_vec();
            let nudge = NUDGE.copysign(0.5 - point[column]);
            moved[column] += nudge;
            for (row, there) in self.0(&moved)?.iter().enumerate() {
                jacobian[row * size + column] = (there - residual[row]) / nudge;
            }
        }

        Ok(Linearization { residual, jacobian })
    }
}

fn steepness(slopes: &[f64]) -> f64 {
    let total: f64 = slopes.iter().map(|slope| slope.abs()).sum();
    total.max(f64::MIN_POSITIVE)
}

impl Equations for Projected<'_> {
    fn linearize(&mut self, point: &[f64]) -> Result<Linearization> {
        let size = point.len();
        let Linearization {
            mut residual,
            mut jacobian,
        } = self.differences(point)?;

        // A coordinate that its marginal would push out of the cube belongs at that end.
        for (k, row) in jacobian.chunks_mut(size).enumerate() {
            let aim = point[k] + residual[k] / steepness(row);
            if aim <= 0.0 || aim >= 1.0 {
                row.fill(0.0);
                row[k] = 1.0;
                residual[k] = point[k] - aim.clamp(0.0, 1.0);
            }
        }
        Ok(Linearization { residual, jacobian })
    }

    fn norm(&self, error: &[f64]) -> f64 {
        match error.iter().all(|own| own.is_finite()) {
            true => max_norm(error),
            false => f64::NAN,
        }
    }

    fn subtract(&self, point: &mut [f64], error: &[f64]) {
        for (own, error) in point.iter_mut().zip(error) {
            *own = (*own - error).clamp(0.0, 1.0);
        }
    }
}
