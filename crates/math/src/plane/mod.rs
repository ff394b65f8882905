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

/// The vector from one point to another.
fn offset<T: Coordinate>(from: &Point<T>, to: &Point<T>) -> Point<T> {
    [
        to[0].clone() - from[0].clone(),
        to[1].clone() - from[1].clone(),
    ]
}

/// Twice the area of the triangle, positive if the way through its corners turns left.
fn turn<T: Coordinate>(a: &Point<T>, b: &Point<T>, c: &Point<T>) -> T {
    let [bx, by] = offset(a, b);
    let [cx, cy] = offset(a, c);
    bx * cy - by * cx
}

/// The dot product of the vectors from `origin` to two points.
fn dot<T: Coordinate>(origin: &Point<T>, a: &Point<T>, b: &Point<T>) -> T {
    let [ax, ay] = offset(origin, a);
    let [bx, by] = offset(origin, b);
    ax * bx + ay * by
}

/// The convex hull, by Andrew's monotone chain (1979).
pub fn hull<T: Coordinate>(mut points: Vec<Point<T>>) -> Vec<Point<T>> {
    points.sort_by(|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal));
    points.dedup();
    if points.len() < 3 {
        return points;
    }
    [half_hull(points.iter()), half_hull(points.iter().rev())].concat()
}

/// The chain through sorted points that only turns left, without its last point.
fn half_hull<'a, T: Coordinate + 'a>(points: impl Iterator<Item = &'a Point<T>>) -> Vec<Point<T>> {
    let mut chain: Vec<Point<T>> = Vec::new();
    for point in points {
        while matches!(&chain[..], [.., a, b] if turn(a, b, point) <= T::default()) {
            chain.pop();
        }
        chain.push(point.clone());
    }
    chain.pop();
    chain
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

        // A crossing is found from the lower end, so that rounding does not depend on the edge's direction.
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
    // The nearest point is an end, or else the foot of the perpendicular.
    for (end, other) in [(from, to), (to, from)] {
        if dot(end, point, other) <= T::default() {
            return dot(end, point, point);
        }
    }
    let area = turn(from, to, point);
    area.clone() * area / dot(from, to, to)
}

/// Whether the point is in the polygon, or no farther from it than `slack`.
pub fn contains<T: Coordinate>(polygon: &[Point<T>], point: &Point<T>, slack: &T) -> bool {
    (polygon.len() > 2 && edges(polygon).all(|(from, to)| turn(from, to, point) > T::default()))
        || edges(polygon).any(|edge| square_distance(point, edge) <= slack.clone() * slack.clone())
}
