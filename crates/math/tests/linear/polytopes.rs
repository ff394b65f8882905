use std::collections::BTreeSet;

use selten_math::linear::solve_unique;
use selten_math::polytope::Polyhedron;
use selten_math::{Control, Rational};

use crate::linear::{Dice, dot};

#[test]
fn vertices_are_the_feasible_solutions_of_square_subsystems() {
    let control = Control::default();
    let mut seen = 0;
    for seed in 0..250 {
        let mut dice = Dice::new(seed);
        let dimension = dice.between(1, 4);
        let count = dice.between(4, 8);
        let equations = dice.between(0, 1);
        let kind = if seed % 2 == 0 { 0 } else { seed };
        let rows = dice.matrix(count, dimension, kind);
        let rhs: Vec<Rational> = dice.vector(count, kind).iter().map(Rational::abs).collect();
        let mut polyhedron = Polyhedron::new(dimension);
        (0..equations).for_each(|i| polyhedron.equal(&rows[i], &rhs[i]));
        (equations..count)
            .for_each(|i| assert_eq!(polyhedron.at_most(&rows[i], &rhs[i]), i - equations));

        let slack = |i: usize, point: &[Rational]| &rhs[i] - dot(&rows[i], point);
        let inside = |point: &Vec<Rational>| {
            (0..count).all(|i| {
                if i < equations {
                    slack(i, point).is_zero()
                } else {
                    !slack(i, point).is_negative()
                }
            })
        };
        let subsets = (0u32..1 << count).filter(|subset| subset.count_ones() as usize == dimension);
        let solutions = subsets.filter_map(|subset| {
            let chosen = (0..count).filter(|i| subset >> i & 1 == 1);
            let (a, b): (Vec<_>, Vec<_>) =
                chosen.map(|i| (rows[i].clone(), rhs[i].clone())).unzip();
            solve_unique(&a, &b, &control).unwrap()
        });
        let wanted: BTreeSet<_> = solutions.filter(inside).collect();

        let corners = polyhedron.corners(&control).unwrap();
        if !corners.lines.is_empty() {
            assert!(
                wanted.is_empty() && corners.vertices.iter().all(|vertex| inside(&vertex.point))
            );
            continue;
        }
        assert!(
            corners
                .vertices
                .iter()
                .map(|vertex| &vertex.point)
                .eq(&wanted),
            "seed {seed}"
        );
        for vertex in &corners.vertices {
            let tight = (equations..count).filter(|&i| slack(i, &vertex.point).is_zero());
            assert!(vertex.tight.iter().eq(tight.map(|i| i - equations)));
        }
        assert!(
            corners
                .rays
                .iter()
                .all(|ray| rows.iter().all(|row| !dot(row, &ray.point).is_positive()))
        );
        seen += wanted.len();
    }
    assert!(seen > 500);
}
