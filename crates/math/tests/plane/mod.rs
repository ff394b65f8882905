//! Convex polygons on a small grid, where many points coincide or lie in a line.

use itertools::Itertools;
use selten_math::Rational;
use selten_math::plane::{Point, clip, contains, hull};

use crate::draw::cases;

fn exact(point: [i64; 2]) -> Point<Rational> {
    point.map(Rational::from)
}

/// Whether no direction separates the point from the others.
fn is_among(point: [i64; 2], others: &[[i64; 2]]) -> bool {
    let mut directions = (-4..=4).cartesian_product(-4..=4);
    directions.all(|(a, b)| {
        others
            .iter()
            .any(|[x, y]| a * (x - point[0]) + b * (y - point[1]) >= 0)
    })
}

#[test]
fn a_hull_and_its_clipped_part_hold_what_no_line_separates() {
    for mut draw in cases(40) {
        let points: Vec<_> = (0..draw.below(7))
            .map(|_| [draw.whole(0, 4), draw.whole(0, 4)])
            .collect();
        let polygon = hull(points.iter().copied().map(exact).collect());
        let axis = draw.below(2);
        let floor = draw.whole(0, 4);
        let clipped = hull(clip(&polygon, axis, &floor.into()));
        for point in (0..=4).cartesian_product(0..=4).map(<[i64; 2]>::from) {
            let is_inside = is_among(point, &points);
            assert_eq!(
                contains(&polygon, &exact(point), &Rational::ZERO),
                is_inside
            );
            let is_kept = is_inside && point[axis] >= floor;
            assert_eq!(contains(&clipped, &exact(point), &Rational::ZERO), is_kept);

            let others: Vec<_> = points.iter().copied().filter(|&own| own != point).collect();
            assert_eq!(
                polygon.contains(&exact(point)),
                is_inside && !is_among(point, &others)
            );
        }
    }
}
