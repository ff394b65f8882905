//! Newton's method and the path follower.

use selten_math::numeric::{Equations, Homotopy, Linearization, Newton, Path};
use selten_math::{Control, Result};

use crate::draw::{assert_near, cases};

/// For each row, row · (x³ − planted³) = 0, with the cubes taken entry by entry.
struct Cubes {
    rows: Vec<Vec<f64>>,
    planted: Vec<f64>,
}

impl Equations for Cubes {
    fn linearize(&mut self, point: &[f64]) -> Result<Linearization> {
        let mut residual = vec![0.0; self.rows.len()];
        let mut jacobian = Vec::new();
        for (row, residual) in self.rows.iter().zip(&mut residual) {
            for (k, weight) in row.iter().enumerate() {
                *residual += weight * (point[k].powi(3) - self.planted[k].powi(3));
                jacobian.push(3.0 * weight * point[k].powi(2));
            }
        }
        Ok(Linearization { residual, jacobian })
    }
}

#[test]
fn newton_solves_as_many_equations_as_unknowns_or_more_or_fewer() {
    let control = Control::default();
    for mut draw in cases(60) {
        let size = 1 + draw.below(5);
        let planted: Vec<f64> = (0..size).map(|_| draw.float(1.0, 2.0)).collect();
        let guess: Vec<f64> = planted
            .iter()
            .map(|x| x + draw.float(-0.02, 0.02))
            .collect();
        let mut rows = Vec::new();
        for k in 0..size {
            rows.push(
                (0..size)
                    .map(|j| f64::from(j == k) + draw.float(-0.2, 0.2))
                    .collect(),
            );
        }
        let mut cubes = Cubes { rows, planted };
        let square = Newton::unguarded(8, 1e-12);
        let found = square.solve(&mut cubes, guess.clone(), &control).unwrap();
        assert!(found.has_converged);
        for (&own, &wanted) in found.point.iter().zip(&cubes.planted) {
            assert_near(own, wanted, 1e-14);
        }

        // Some equations go, and one comes twice.
        let rank = 1 + draw.below(size);
        cubes.rows.truncate(rank);
        cubes.rows.push(cubes.rows[0].clone());
        let any = Newton {
            least_pivot: Some(1e-7),
            ..square
        };
        let found = any.solve(&mut cubes, guess.clone(), &control).unwrap();
        assert!(found.has_converged);
        let residual = cubes.linearize(&found.point).unwrap().residual;
        assert!(residual.iter().all(|own| own.abs() < 1e-13));
        let factors = found.factors.unwrap();
        let free: Vec<_> = (0..size).filter(|&k| !factors.determines(k)).collect();
        assert_eq!(free.len(), size - rank);
        assert!(free.iter().all(|&k| found.point[k] == guess[k]));
    }
}

#[test]
fn newton_gives_up_before_a_singular_a_long_or_a_slow_step() {
    let plain = Newton::unguarded(100, 1e-12);
    let short = Newton {
        longest_step: 1.0,
        ..plain
    };
    let quick = Newton {
        max_contraction: 0.5,
        ..plain
    };
    for (newton, planted, guess, end) in [
        (plain, 1.0, 0.0, 0.0),
        (short, 1.0, 0.1, 0.1),
        (quick, 0.0, 3.0, 2.0),
    ] {
        let mut cubes = Cubes {
            rows: vec![vec![1.0]],
            planted: vec![planted],
        };
        let found = newton
            .solve(&mut cubes, vec![guess], &Control::default())
            .unwrap();
        assert!(!found.has_converged);
        assert_eq!(found.point, [end]);
    }
}

/// t = x³ − x, which turns back twice.
struct Cubic;

impl Homotopy for Cubic {
    fn evaluate(&self, point: &[f64], residual: &mut [f64], jacobian: &mut [f64]) {
        residual[0] = point[0].powi(3) - point[0] - point[1];
        jacobian.copy_from_slice(&[3.0 * point[0].powi(2) - 1.0, -1.0]);
    }
}

/// x³ = t·x, whose straight branch x = 0 forks at t = 0.
struct Pitchfork;

impl Homotopy for Pitchfork {
    fn evaluate(&self, point: &[f64], residual: &mut [f64], jacobian: &mut [f64]) {
        residual[0] = point[0].powi(3) - point[1] * point[0];
        jacobian.copy_from_slice(&[3.0 * point[0].powi(2) - point[1], -point[0]]);
    }
}

/// The unknown where the parameter first rises to `goal`.
fn follow(homotopy: &dyn Homotopy, start: [f64; 2], goal: f64) -> f64 {
    let control = Control::default();
    let mut path = Path::new(homotopy, start.to_vec(), &control).unwrap();
    loop {
        if let Some(point) = path.advance(goal, &control).unwrap() {
            assert_eq!(point[1], goal);
            return point[0];
        }
    }
}

#[test]
fn a_path_is_followed_up_to_its_folds_round_them_and_far_beyond() {
    let fold = -(1.0f64 / 3.0).sqrt();
    for mut draw in cases(30) {
        let before = fold - 10f64.powf(draw.float(-3.0, 0.0));
        let beyond = 1.2 * 10f64.powf(draw.one_of(&[1.0, 50.0]) * draw.float(0.0, 1.0));
        for x in [before, beyond] {
            assert_near(follow(&Cubic, [-2.0, -6.0], x.powi(3) - x) / x, 1.0, 1e-9);
        }
    }
}

#[test]
fn a_bifurcation_is_crossed_straight() {
    for mut draw in cases(10) {
        assert_near(
            follow(&Pitchfork, [0.0, draw.float(-3.0, -0.1)], 2.0),
            0.0,
            1e-12,
        );
    }
}
