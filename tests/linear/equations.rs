use selten::math::linear::{Lu, null_space, rank, solve, solve_all, solve_unique};
use selten::math::{Control, Rational};

use crate::{Dice, dot, times, transposed};

#[test]
fn a_system_has_a_solution_or_a_combination_of_rows_that_refutes_it() {
    let control = Control::default();
    for seed in 0..400 {
        let mut dice = Dice::new(seed);
        let (rows, columns) = (dice.between(1, 5), dice.between(1, 5));
        let (matrix, rhs) = (dice.matrix(rows, columns, seed), dice.vector(rows, seed));
        let rank = rank(&matrix, &control).unwrap();
        let left = null_space(&transposed(&matrix, columns), rows, &control).unwrap();
        assert_eq!(left.len(), rows - rank);
        let all = solve_all(&matrix, &rhs, columns, &control).unwrap();
        assert_eq!(all.is_some(), left.iter().all(|weights| dot(weights, &rhs).is_zero()));
        assert_eq!(solve(&matrix, &rhs, &control).unwrap().is_some(), all.is_some());
        assert_eq!(solve_unique(&matrix, &rhs, &control).unwrap().is_some(), all.is_some() && rank == columns);
        if let Some(all) = all {
            assert_eq!(times(&matrix, &all.point), rhs);
            assert_eq!(all.directions.len(), columns - rank);
            assert!(all.directions.iter().flat_map(|direction| times(&matrix, direction)).all(|entry| entry.is_zero()));
        }
    }
}

#[test]
fn large_square_systems_are_solved_exactly() {
    for seed in 0..10 {
        let mut dice = Dice::new(seed);
        let (mut matrix, rhs) = (dice.matrix(24, 24, seed), dice.vector(24, seed));
        let solution = solve_unique(&matrix, &rhs, &Control::default()).unwrap().unwrap();
        assert_eq!(times(&matrix, &solution), rhs);
        matrix[7] = matrix[2].iter().zip(&matrix[20]).map(|(a, b)| a - b).collect();
        assert_eq!(solve_unique(&matrix, &rhs, &Control::default()).unwrap(), None);
    }
}

#[test]
fn float_factors_solve_a_system_and_its_transpose() {
    let floats = |values: &[Rational]| values.iter().map(Rational::to_f64).collect::<Vec<_>>();
    for size in [1, 2, 7, 40] {
        let mut dice = Dice::new(size as u64);
        let (matrix, wanted) = (dice.matrix(size, size, 1), dice.vector(size, 1));
        let lu = Lu::new(floats(&matrix.concat()), size).unwrap();
        let direct = lu.solve(&floats(&times(&matrix, &wanted)));
        let across = lu.solve_transposed(&floats(&times(&transposed(&matrix, size), &wanted)));
        for found in [direct, across] {
            assert!(found.iter().zip(floats(&wanted)).all(|(a, b)| (a - b).abs() < 1e-7));
        }
    }
    assert_eq!(Lu::new(vec![0.0, 2.0, 3.0, 1.0], 2).unwrap().determinant(), -6.0);
    assert!(Lu::new(vec![1.0, 2.0, 2.0, 4.0], 2).is_none());
}
