use std::collections::BTreeSet;

use itertools::Itertools;
use selten_math::polytope::{Polyhedron, Shape};
use selten_math::{Control, Rational};

use crate::linear::{Dice, determinant, dot};

/// `rows · x ≤ rhs`, where the first `equations` hold with equality.
struct Constraints {
    dimension: usize,
    rows: Vec<Vec<Rational>>,
    rhs: Vec<Rational>,
    equations: usize,
}

impl Constraints {
    /// The origin meets every inequality. Half of the seeds give many ties.
    fn random(dice: &mut Dice, count: usize, equations: usize, seed: u64) -> Constraints {
        let dimension = dice.between(1, 4);
        let kind = if seed.is_multiple_of(2) { 0 } else { seed };
        Constraints {
            dimension,
            rows: dice.matrix(count, dimension, kind),
            rhs: dice.vector(count, kind).iter().map(Rational::abs).collect(),
            equations,
        }
    }

    fn slack(&self, row: usize, point: &[Rational]) -> Rational {
        &self.rhs[row] - dot(&self.rows[row], point)
    }

    fn hold_at(&self, point: &[Rational]) -> bool {
        (0..self.equations).all(|row| self.slack(row, point).is_zero())
            && (0..self.rows.len()).all(|row| !self.slack(row, point).is_negative())
    }

    /// The feasible solutions of the square subsystems, by Cramer's rule.
    fn vertices(&self) -> BTreeSet<Vec<Rational>> {
        let mut vertices = BTreeSet::new();
        for chosen in (0..self.rows.len()).combinations(self.dimension) {
            let square = Vec::from_iter(chosen.iter().map(|&row| self.rows[row].clone()));
            let denominator = determinant(&square);
            if denominator.is_zero() {
                continue;
            }
            let mut point = Vec::new();
            for axis in 0..self.dimension {
                let mut replaced = square.clone();
                for (entries, &row) in replaced.iter_mut().zip(&chosen) {
                    entries[axis] = self.rhs[row].clone();
                }
                point.push(determinant(&replaced) / &denominator);
            }
            if self.hold_at(&point) {
                vertices.insert(point);
            }
        }
        vertices
    }
}

#[test]
fn vertices_are_the_feasible_solutions_of_square_subsystems() {
    let mut seen = 0;
    for seed in 0..250 {
        let mut dice = Dice::new(seed);
        let count = dice.between(4, 8);
        let equations = dice.between(0, 1);
        let constraints = Constraints::random(&mut dice, count, equations, seed);
        let Constraints { rows, rhs, .. } = &constraints;
        let mut polyhedron = Polyhedron::new(constraints.dimension);
        for row in 0..equations {
            polyhedron.equal(&rows[row], &rhs[row]);
        }
        for row in equations..count {
            assert_eq!(polyhedron.at_most(&rows[row], &rhs[row]), row - equations);
        }

        let wanted = constraints.vertices();
        let corners = polyhedron.corners(&Control::default()).unwrap();
        let mut points = corners.vertices.iter().map(|vertex| &vertex.point);
        if !corners.lines.is_empty() {
            assert!(wanted.is_empty() && points.all(|point| constraints.hold_at(point)));
            continue;
        }
        assert!(points.eq(&wanted), "seed {seed}");
        for vertex in &corners.vertices {
            let tight =
                (equations..count).positions(|row| constraints.slack(row, &vertex.point).is_zero());
            assert!(vertex.tight.iter().eq(tight));
        }
        for ray in &corners.rays {
            assert!(rows.iter().all(|row| !dot(row, &ray.point).is_positive()));
        }
        seen += wanted.len();
    }
    assert!(seen > 400);
}

fn between(from: &[Rational], to: &[Rational], share: &Rational) -> Vec<Rational> {
    from.iter()
        .zip(to)
        .map(|(a, b)| a + (b - a) * share)
        .collect()
}

#[test]
fn a_cut_cube_has_the_vertices_of_its_inequalities() {
    let control = Control::default();
    for seed in 0..60 {
        let mut constraints = Constraints::random(&mut Dice::new(seed), 3, 0, seed);
        let mut cube = Shape::point(Vec::new());
        let side = Shape::simplex(vec![Rational::ONE, -Rational::ONE]);
        for _ in 0..constraints.dimension {
            cube = cube.times(&side, |point, end| {
                point.iter().chain([end]).cloned().collect()
            });
        }
        for row in 0..constraints.rows.len() {
            cube.cut(
                |point| constraints.slack(row, point),
                |from, to, share| between(from, to, share),
                &control,
            )
            .unwrap();
        }

        for (axis, end) in (0..constraints.dimension).cartesian_product([1, -1]) {
            let mut row = vec![Rational::ZERO; constraints.dimension];
            row[axis] = end.into();
            constraints.rows.push(row);
            constraints.rhs.push(Rational::ONE);
        }
        assert!(
            cube.points().sorted().eq(&constraints.vertices()),
            "seed {seed}"
        );
    }
}
