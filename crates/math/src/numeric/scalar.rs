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
    let mut step = Some(at_a / (at_a - at_b))
        .filter(|secant| (0.01..0.99).contains(secant))
        .unwrap_or(0.5);
    while at_a != 0.0 && at_b != 0.0 && (at_a < 0.0) != (at_b < 0.0) {
        let least =
            (f64::EPSILON * a.abs().max(b.abs()) + floor + f64::MIN_POSITIVE) / (b - a).abs();
        if least >= 0.5 {
            break;
        }
        let x = a + step.clamp(least, 1.0 - least) * (b - a);
        let at_x = f(x)?;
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

/// A local maximum between `low` and `high`, as its place, to within `tolerance`, and its height.
///
/// Parabolas through the best three points, safeguarded by golden sections (Brent, 1973). The ends are not tried.
pub fn maximum(f: Scalar, mut low: f64, mut high: f64, tolerance: f64) -> Result<(f64, f64)> {
    const GOLDEN: f64 = 0.381_966_011_250_105;
    let least =
        tolerance / 2.0 + 2.0 * f64::EPSILON * low.abs().max(high.abs()) + f64::MIN_POSITIVE;
    let first = low + GOLDEN * (high - low);
    let [mut best, mut second, mut third] = [(first, f(first)?); 3];
    let mut step = 0.0f64;
    let mut earlier = 0.0f64;
    while (best.0 - low).max(high - best.0) > 2.0 * least {
        let wider = if best.0 - low > high - best.0 {
            low - best.0
        } else {
            high - best.0
        };
        let p = (best.0 - second.0) * (best.1 - third.1);
        let q = (best.0 - third.0) * (best.1 - second.1);
        let vertex = ((best.0 - third.0) * q - (best.0 - second.0) * p) / (2.0 * (p - q));
        (step, earlier) = if vertex.abs() < earlier.abs() / 2.0
            && (low..high).contains(&(best.0 + vertex))
        {
            let is_inside = (low + 2.0 * least..high - 2.0 * least).contains(&(best.0 + vertex));
            (
                if is_inside {
                    vertex
                } else {
                    least.copysign(wider)
                },
                step,
            )
        } else {
            (GOLDEN * wider, wider)
        };
        let x = best.0
            + if step.abs() < least {
                least.copysign(wider)
            } else {
                step
            };
        let trial = (x, f(x)?);
        if trial.1 > best.1 {
            *(if x < best.0 { &mut high } else { &mut low }) = best.0;
            (best, second, third) = (trial, best, second);
        } else {
            *(if x < best.0 { &mut low } else { &mut high }) = x;
            if trial.1 >= second.1 || second.0 == best.0 {
                (second, third) = (trial, second);
            } else if trial.1 >= third.1 || third.0 == best.0 || third.0 == second.0 {
                third = trial;
            }
        }
    }
    Ok(best)
}

/// The slope at `x`, from values up to three steps away on either side; the error falls as the sixth power of the step.
pub fn derivative(f: Scalar, x: f64, step: f64) -> Result<f64> {
    let across = |steps: f64| -> Result<f64> { Ok(f(x + steps * step)? - f(x - steps * step)?) };
    Ok((45.0 * across(1.0)? - 9.0 * across(2.0)? + across(3.0)?) / (60.0 * step))
}
