//! Roots, maxima and slopes of a function of one variable.

use crate::Result;

/// A function of one float that can fail, as one that a user wrote can.
pub type Scalar<'a> = &'a dyn Fn(f64) -> Result<f64>;

/// Where `f` changes sign between `a` and `b`, to the last bit or so; if it does not, the end that is nearer to zero.
///
/// Inverse quadratic interpolation where it is safe, and bisection elsewhere (Chandrupatla, 1997).
pub fn root(f: Scalar, mut a: f64, mut b: f64) -> Result<f64> {
    let mut at_a = f(a)?;
    let mut at_b = f(b)?;
    let floor = (b - a).abs() * f64::EPSILON * f64::EPSILON;

    // The next point lies this share of the way from a to b. The first is the secant's, unless that is near an end.
    let mut step = at_a / (at_a - at_b);
    if !(0.01..0.99).contains(&step) {
        step = 0.5;
    }
    while at_a != 0.0 && at_b != 0.0 && (at_a < 0.0) != (at_b < 0.0) {
        let least =
            (f64::EPSILON * a.abs().max(b.abs()) + floor + f64::MIN_POSITIVE) / (b - a).abs();
        if least >= 0.5 {
            break;
        }
        let x = a + step.clamp(least, 1.0 - least) * (b - a);
        let at_x = f(x)?;

        // The new point becomes a, b stays on the other side of the root, and c is the point that was dropped.
        let mut c = a;
        let mut at_c = at_a;
        if (at_x < 0.0) != (at_a < 0.0) {
            c = b;
            at_c = at_b;
            b = a;
            at_b = at_a;
        }
        a = x;
        at_a = at_x;

        // The inverse parabola through the three is used only where it is monotone between a and b.
        let across = (a - b) / (c - b);
        let up = (at_a - at_b) / (at_c - at_b);
        step = if up * up < across && (1.0 - up).powi(2) < 1.0 - across {
            at_a / (at_b - at_a) * at_c / (at_b - at_c)
                + (c - a) / (b - a) * at_a / (at_c - at_a) * at_b / (at_c - at_b)
        } else {
            0.5
        };
    }
    Ok(if at_a.abs() <= at_b.abs() { a } else { b })
}

/// A place and the function's height there.
#[derive(Clone, Copy)]
struct Trial {
    x: f64,
    height: f64,
}

/// The step from `best` to the vertex of the parabola through the three.
fn step_to_vertex(best: Trial, second: Trial, third: Trial) -> f64 {
    let p = (best.x - second.x) * (best.height - third.height);
    let q = (best.x - third.x) * (best.height - second.height);
    ((best.x - third.x) * q - (best.x - second.x) * p) / (2.0 * (p - q))
}

/// A local maximum between `low` and `high`, as its place, to within `tolerance`, and its height.
///
/// Parabolas through the best three points, safeguarded by golden sections (Brent, 1973). The ends are not tried.
pub fn maximum(f: Scalar, mut low: f64, mut high: f64, tolerance: f64) -> Result<(f64, f64)> {
    const GOLDEN: f64 = 0.381_966_011_250_105;
    let least =
        tolerance / 2.0 + 2.0 * f64::EPSILON * low.abs().max(high.abs()) + f64::MIN_POSITIVE;
    let x = low + GOLDEN * (high - low);
    let mut best = Trial { x, height: f(x)? };
    let mut second = best;
    let mut third = best;
    let mut step = 0.0f64;
    let mut earlier_step = 0.0f64;
    while (best.x - low).max(high - best.x) > 2.0 * least {
        let wider_side = if best.x - low > high - best.x {
            low - best.x
        } else {
            high - best.x
        };
        let least_step = least.copysign(wider_side);

        // The parabola is trusted while its steps keep shrinking, and stay in the interval.
        let to_vertex = step_to_vertex(best, second, third);
        let vertex = best.x + to_vertex;
        if to_vertex.abs() < earlier_step.abs() / 2.0 && (low..high).contains(&vertex) {
            let is_inside = (low + 2.0 * least..high - 2.0 * least).contains(&vertex);
            earlier_step = step;
            step = if is_inside { to_vertex } else { least_step };
        } else {
            earlier_step = wider_side;
            step = GOLDEN * wider_side;
        }
        let x = best.x + if step.abs() < least { least_step } else { step };
        let trial = Trial { x, height: f(x)? };

        // Of the trial and the best so far, the lower becomes an end.
        let is_better = trial.height > best.height;
        match (is_better, x < best.x) {
            (true, true) => high = best.x,
            (true, false) => low = best.x,
            (false, true) => low = x,
            (false, false) => high = x,
        }
        if is_better {
            third = second;
            second = best;
            best = trial;
        } else if trial.height >= second.height || second.x == best.x {
            third = second;
            second = trial;
        } else if trial.height >= third.height || third.x == best.x || third.x == second.x {
            third = trial;
        }
    }
    Ok((best.x, best.height))
}

/// The slope at `x`, from values up to three steps away on either side; the error falls as the sixth power of the step.
pub fn derivative(f: Scalar, x: f64, step: f64) -> Result<f64> {
    let mut sum = 0.0;
    for (steps, weight) in [(1.0, 45.0), (2.0, -9.0), (3.0, 1.0)] {
        sum += weight * (f(x + steps * step)? - f(x - steps * step)?);
    }
    Ok(sum / (60.0 * step))
}
