//! Turns an approximate solution into a proved one.
//!
//! Newton's method sharpens it, on as many equations as are independent there. If they leave some variables free, those
//! are set to simple rationals nearby. What is left is solved in a small box.

use super::case::Case;
use super::decompose::any_solution;
use super::floats::{length, regular_part};
use super::interval::{Enclosure, Interval, middles, points};
use super::{Point, System};
use crate::math::algebraic::rational_between;
use crate::math::linear::Lu;
use crate::math::{Control, Result};

/// The most steps of Newton's method.
const MAX_ITERATIONS: usize = 30;
/// A pivot of the Jacobian below this is taken for zero.
const LEAST_PIVOT: f64 = 1e-7;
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
        let around = |radius: f64| {
            let side = |&value: &f64| Interval::point(value).widened(radius).intersection(Interval::UNIT);
            guess.iter().map(side).collect::<Option<Vec<_>>>().into_iter().collect()
        };
        if bound.len() == guess.len() {
            case.regions = around(RADIUS);
            return any_solution(case, control);
        }
        for distance in MOVES {
            let mut fixed = case.clone();
            fixed.regions = around(10.0 * distance);
            for (variable, &value) in guess.iter().enumerate().filter(|own| !bound.contains(&own.0)) {
                let reach = distance * value.min(1.0 - value);
                let simple = rational_between(&(value - reach).into(), &(value + reach).into());
                fixed = simple.into_iter().fold(fixed, |fixed, simple| fixed.with_value(variable, simple));
            }
            if let Some(point) = any_solution(fixed, control)? {
                return Ok(Some(point));
            }
        }
        case.regions = around(MOVES[0]);
        any_solution(case, control)
    }
}

/// A better guess, and the variables that the equations determine there.
fn sharpen(system: &System, mut guess: Vec<f64>, control: &Control) -> Result<(Vec<f64>, Vec<usize>)> {
    let equations: Vec<Enclosure> = system.zero.iter().map(|own| Enclosure::new(own, system.variables)).collect();
    let mut bound = Vec::new();
    for _ in 0..MAX_ITERATIONS {
        control.check()?;
        let here = points(&guess);
        let jacobian: Vec<Vec<f64>> = equations.iter().map(|own| middles(&own.gradient(&here))).collect();
        let largest = jacobian.iter().flatten().fold(0f64, |most, entry| most.max(entry.abs()));
        let rows;
        (rows, bound) = regular_part(jacobian.clone(), LEAST_PIVOT * largest.min(1.0));
        let square = rows.iter().flat_map(|&row| bound.iter().map(move |&column| (row, column)));
        let Some(factors) = Lu::new(square.map(|(row, column)| jacobian[row][column]).collect(), rows.len()) else {
            break;
        };
        let change = factors.solve(&rows.iter().map(|&row| equations[row].value(&here).middle()).collect::<Vec<_>>());
        if !(1e-15..1.0).contains(&length(&change)) {
            break;
        }
        bound.iter().zip(&change).for_each(|(&variable, by)| guess[variable] -= by);
    }
    Ok((guess, bound))
}
