//! Convex hulls of points, by linear programs.

use crate::lp::{Program, Relation};
use crate::{Control, Rational, Result};

/// Whether the point is a mixture of the `corners`.
pub fn in_hull(point: &[Rational], corners: &[&[Rational]], control: &Control) -> Result<bool> {
    if corners.len() < 2 {
        return Ok(corners.first() == Some(&point));
    }
    let mut program = Program::new();
    let weights = program.variables(corners.len());
    let total = weights.clone().map(|weight| (weight, Rational::ONE));
    program.constrain(total, Relation::Equal, Rational::ONE);
    for (axis, coordinate) in point.iter().enumerate() {
        let terms = weights
            .clone()
            .map(|weight| (weight, corners[weight][axis].clone()));
        program.constrain(terms, Relation::Equal, coordinate.clone());
    }
    Ok(program.feasible_point(control)?.is_some())
}

/// The points that are no mixture of the others, sorted.
pub fn extreme_points(points: Vec<Vec<Rational>>, control: &Control) -> Result<Vec<Vec<Rational>>> {
    let mut kept = Vec::new();
    let mut room = 16;
    for point in &points {
        control.check()?;
        if !in_hull(point, &kept, control)? {
            kept.push(point);
        }

        // Later points may swallow earlier ones. Pruning at each doubling keeps the programs small.
        if kept.len() > room {
            prune(&mut kept, control)?;
            room = room.max(2 * kept.len());
        }
    }
    prune(&mut kept, control)?;
    kept.sort();
    Ok(kept.into_iter().map(<[_]>::to_vec).collect())
}

/// Removes each point that is a mixture of the others.
fn prune(points: &mut Vec<&[Rational]>, control: &Control) -> Result<()> {
    for index in (0..points.len()).rev() {
        let point = points.swap_remove(index);
        if !in_hull(point, points, control)? {
            points.push(point);
        }
    }
    Ok(())
}
