use selten_math::linear::{Cholesky, Lu, Scaled, null_space, rank, solve, solve_all, solve_unique};
use selten_math::{Control, Integer, Rational};

use crate::linear::{Dice, dot, times, transposed};

#[test]
fn a_system_has_a_solution_or_a_combination_of_rows_that_refutes_it() {
    let control = Control::default();
    for seed in 0..400 {
        let mut dice = Dice::new(seed);
        let rows = dice.between(1, 5);
        let columns = dice.between(1, 5);
        let matrix = dice.matrix(rows, columns, seed);
        let rhs = dice.vector(rows, seed);
        let rank = rank(&matrix, &control).unwrap();
        let left = null_space(&transposed(&matrix, columns), rows, &control).unwrap();
        assert_eq!(left.len(), rows - rank);
        let all = solve_all(&matrix, &rhs, columns, &control).unwrap();
        assert_eq!(
            all.is_some(),
            left.iter().all(|weights| dot(weights, &rhs).is_zero())
        );
        assert_eq!(
            solve(&matrix, &rhs, &control).unwrap().is_some(),
            all.is_some()
        );
        assert_eq!(
            solve_unique(&matrix, &rhs, &control).unwrap().is_some(),
            all.is_some() && rank == columns
        );
        if let Some(all) = all {
            assert_eq!(times(&matrix, &all.point), rhs);
            assert_eq!(all.directions.len(), columns - rank);
            assert!(
                all.directions
                    .iter()
                    .flat_map(|direction| times(&matrix, direction))
                    .all(|entry| entry.is_zero())
            );
        }
    }
}

#[test]
fn large_square_systems_are_solved_exactly() {
    for seed in 0..10 {
        let mut dice = Dice::new(seed);
        let mut matrix = dice.matrix(24, 24, seed);
        let rhs = dice.vector(24, seed);
        let solution = solve_unique(&matrix, &rhs, &Control::default())
            .unwrap()
            .unwrap();
        assert_eq!(times(&matrix, &solution), rhs);
        matrix[7] = matrix[2]
            .iter()
            .zip(&matrix[20])
            .map(|(a, b)| a - b)
            .collect();
        assert_eq!(
            solve_unique(&matrix, &rhs, &Control::default()).unwrap(),
            None
        );
    }
}

#[test]
fn float_factors_solve_a_system_and_its_transpose() {
    let floats = |values: &[Rational]| values.iter().map(Rational::to_f64).collect::<Vec<_>>();
    for size in [1, 2, 7, 40] {
        let mut dice = Dice::new(size as u64);
        let matrix = dice.matrix(size, size, 1);
        let wanted = dice.vector(size, 1);
        let lu = Lu::new(floats(&matrix.concat()), size).unwrap();
        let direct = lu.solve(&floats(&times(&matrix, &wanted)));
        let across = lu.solve_transposed(&floats(&times(&transposed(&matrix, size), &wanted)));
        for found in [direct, across] {
            assert!(
                found
                    .iter()
                    .zip(floats(&wanted))
                    .all(|(a, b)| (a - b).abs() < 1e-7)
            );
        }
    }
    assert_eq!(
        Lu::new(vec![0.0, 2.0, 3.0, 1.0], 2).unwrap().determinant(),
        -6.0
    );
    assert!(Lu::new(vec![1.0, 2.0, 2.0, 4.0], 2).is_none());
}

#[test]
fn float_factors_solve_systems_of_every_size() {
    for size in (1..30).chain([47, 48, 49, 130]) {
        let mut dice = Dice::new(size as u64);
        let mut floats = |count| {
            Vec::from_iter(
                dice.vector(count, 1)
                    .iter()
                    .map(|entry| entry.to_f64() / 999.0),
            )
        };
        let square = floats(size * size);
        let wanted = floats(size);
        let product = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let image =
            |matrix: &[f64]| Vec::from_iter(matrix.chunks(size).map(|row| product(row, &wanted)));
        let is_wanted =
            |found: &[f64]| found.iter().zip(&wanted).all(|(a, b)| (a - b).abs() < 1e-7);
        assert!(
            is_wanted(
                &Lu::new(square.clone(), size)
                    .unwrap()
                    .solve(&image(&square))
            ),
            "size {size}"
        );

        let row = |index: usize| &square[index * size..][..size];
        let entry = |cell: usize| {
            product(row(cell / size), row(cell % size)) + f64::from(cell / size == cell % size)
        };
        let definite = Vec::from_iter((0..size * size).map(entry));
        let mut factors = Cholesky::new(size);
        let fill =
            |row: usize, line: &mut [f64]| line.copy_from_slice(&definite[row * size..][..=row]);
        factors.factor(fill, &Control::default()).unwrap();
        let mut found = image(&definite);
        factors.solve(&mut found);
        assert!(is_wanted(&found), "size {size}");
    }
}

#[test]
fn long_fractions_are_reduced_as_each_would_be_alone() {
    let mut dice = Dice::new(0);
    let mut long = |factors| {
        dice.vector(factors, 4)
            .iter()
            .product::<Rational>()
            .abs()
            .numerator()
    };
    let shared = [long(1), long(2), long(3)];
    let denominator = long(60) * shared.iter().product::<Integer>() * &shared[0];
    let numerators =
        Vec::from_iter((0..50).map(|k| long(60) * shared[k % 3].pow(k % 4) * (k as i64 - 20)));
    let alone = Vec::from_iter(
        numerators
            .iter()
            .map(|own| Rational::new(own.clone(), denominator.clone())),
    );
    assert_eq!(
        selten_math::linear::dot(&alone[..9], &alone[17..26]),
        crate::linear::dot(&alone[..9], &alone[17..26])
    );
    assert_eq!(
        Scaled {
            numerators,
            denominator
        }
        .to_rationals(),
        alone
    );
}
