//! Convex polygons, in exact numbers or in floats.
//!
//! Nothing here knows of games. A polygon is its corners, anticlockwise from the least; it may be a segment, a point
//! or empty.

use std::cmp::Ordering;
use std::ops::{Add, Div, Mul, Sub};

/// An exact number or a float.
pub trait Coordinate:
    Clone
    + Default
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
{
}

impl Coordinate for f64 {}
impl Coordinate for crate::Rational {}

pub type Point<T> = [T; 2];

/// Twice the area of the triangle, positive if the way through its corners turns left.
fn turn<T: Coordinate>(a: &Point<T>, b: &Point<T>, c: &Point<T>) -> T {
    let from_a = |point: &Point<T>, axis: usize| point[axis].clone() - a[axis].clone();
    from_a(b, 0) * from_a(c, 1) - from_a(b, 1) * from_a(c, 0)
}

/// The convex hull, by Andrew's monotone chain (1979).
pub fn hull<T: Coordinate>(mut points: Vec<Point<T>>) -> Vec<Point<T>> {
    points.sort_by(|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal));
    points.dedup();
    if points.len() < 3 {
        return points;
    }
    let half = |points: &mut dyn Iterator<Item = &Point<T>>| {
        let mut chain: Vec<Point<T>> = Vec::new();
        for point in points {
            while matches!(&chain[..], [.., a, b] if turn(a, b, point) <= T::default()) {
                chain.pop();
            }
            chain.push(point.clone());
        }
        chain.pop();
        chain
    };
    [half(&mut points.iter()), half(&mut points.iter().rev())].concat()
}

/// Each corner with the next.
pub fn edges<T>(polygon: &[Point<T>]) -> impl Iterator<Item = (&Point<T>, &Point<T>)> {
    polygon.iter().zip(polygon.iter().cycle().skip(1))
}

/// The outline of the part in which one coordinate is at least `floor`. A corner may come twice.
pub fn clip<T: Coordinate>(polygon: &[Point<T>], axis: usize, floor: &T) -> Vec<Point<T>> {
    let mut kept = Vec::new();
    for (from, to) in edges(polygon) {
        if from[axis] >= *floor {
            kept.push(from.clone());
        }
        let (low, high) = if from[axis] < to[axis] {
            (from, to)
        } else {
            (to, from)
        };
        if low[axis] < *floor && *floor < high[axis] {
            let share =
                (floor.clone() - low[axis].clone()) / (high[axis].clone() - low[axis].clone());
            let mut crossing = [floor.clone(), floor.clone()];
            crossing[1 - axis] =
                low[1 - axis].clone() + share * (high[1 - axis].clone() - low[1 - axis].clone());
            kept.push(crossing);
        }
    }
    kept
}

/// The square of the distance from a point to a segment.
pub fn square_distance<T: Coordinate>(point: &Point<T>, (from, to): (&Point<T>, &Point<T>)) -> T {
    let product = |origin: &Point<T>, a: &Point<T>, b: &Point<T>| {
        let term = |axis: usize| {
            (a[axis].clone() - origin[axis].clone()) * (b[axis].clone() - origin[axis].clone())
        };
        term(0) + term(1)
    };
    match [(from, to), (to, from)]
        .into_iter()
        .find(|(end, other)| product(end, point, other) <= T::default())
    {
        Some((end, _)) => product(end, point, point),
        None => turn(from, to, point) * turn(from, to, point) / product(from, to, to),
    }
}

/// Whether the point is in the polygon, or no farther from it than `slack`.
pub fn contains<T: Coordinate>(polygon: &[Point<T>], point: &Point<T>, slack: &T) -> bool {
    (polygon.len() > 2 && edges(polygon).all(|(from, to)| turn(from, to, point) > T::default()))
        || edges(polygon).any(|edge| square_distance(point, edge) <= slack.clone() * slack.clone())
}
