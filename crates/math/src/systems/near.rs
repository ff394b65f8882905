//! Turns an approximate solution into a proved one.
//!
//! Newton's method sharpens it, on as many equations as are independent there. If they leave some variables free, those
//! are set to simple rationals nearby. What is left is solved in a small box.

use super::case::Case;
use super::decompose::any_solution;
use super::interval::{Enclosure, Interval, middles, points};
use super::{Point, System};
use crate::algebraic::rational_between;
use crate::numeric::{Equations, Linearization, Newton};
use crate::{Control, Result};

const NEWTON: Newton = Newton {
    max_steps: 30,
    tolerance: 1e-15,
    rounding: 0.0,
    longest_step: 1.0,
    max_contraction: f64::INFINITY,
    least_pivot: Some(1e-7),
};
/// How far a free variable may move, at first and then if that fails.
const MOVES: [f64; 2] = [1e-2, 1e-6];
/// The radius of the box around a regular root.
const RADIUS: f64 = 1e-10;

impl System {
    /// A solution, close to the guess if there is one there. There may be one even if none is found.
    pub fn solve_near(&self, guess: &[f64], control: &Control) -> Result<Option<Point>> {
        let mut case = Case::new(self, vec![points(guess)]);
        if !case.simplify(control)? {
            return Ok(None);
        }
        let (guess, bound) = sharpen(&case.system, middles(&case.regions[0]), control)?;

        // If the equations determine every variable, the root is regular and very close.
        if bound.len() == guess.len() {
            case.regions = around(&guess, RADIUS);
            return any_solution(case, control);
        }

        // Otherwise the free variables become simple rationals.
        for distance in MOVES {
            let mut fixed = case.clone();
            fixed.regions = around(&guess, 10.0 * distance);
            for variable in (0..guess.len()).filter(|variable| !bound.contains(variable)) {
                let value = guess[variable];
                let reach = distance * value.min(1.0 - value);
                if let Some(simple) =
                    rational_between(&(value - reach).into(), &(value + reach).into())
                {
                    fixed = fixed.with_value(variable, simple);
                }
            }
            if let Some(point) = any_solution(fixed, control)? {
                return Ok(Some(point));
            }
        }

        // At a singular root, no variable may be free after all.
        case.regions = around(&guess, MOVES[0]);
        any_solution(case, control)
    }
}

/// The part of the unit cube near a point, as one box or none.
fn around(point: &[f64], radius: f64) -> Vec<Vec<Interval>> {
    let sides = point
        .iter()
        .map(|&value| Interval::point(value).widened(radius));
    let region: Option<Vec<_>> = sides
        .map(|side| side.intersection(Interval::UNIT))
        .collect();
    Vec::from_iter(region)
}

/// The equations of a system, in floats.
struct Floats(Vec<Enclosure>);

impl Equations for Floats {
    fn linearize(&mut self, point: &[f64]) -> Result<Linearization> {
        let here = points(point);
        let mut residual = Vec::new();
        let mut jacobian = Vec::new();
        for equation in &self.0 {
            residual.push(equation.value(&here).middle());
            jacobian.extend(middles(&equation.gradient(&here)));
        }
        Ok(Linearization { residual, jacobian })
    }
}

/// A better guess, and the variables that the equations determine there.
fn sharpen(system: &System, guess: Vec<f64>, control: &Control) -> Result<(Vec<f64>, Vec<usize>)> {
    let equations = system
        .zero
        .iter()
        .map(|own| Enclosure::new(own, system.variables));
    let found = NEWTON.solve(&mut Floats(equations.collect()), guess, control)?;
    let bound = match &found.factors {
        Some(factors) => (0..system.variables)
            .filter(|&variable| factors.determines(variable))
            .collect(),
        None => Vec::new(),
    };
    Ok((found.point, bound))
}
