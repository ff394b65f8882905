use selten_math::linear::{
    Cholesky, Lu, Scaled, is_positive_definite, null_space, rank, schur_complement, solve,
    solve_unique,
};
use selten_math::vector::Matrix;
use selten_math::{Control, Integer, Rational};

use crate::linear::{Dice, determinant, dot, times, transposed};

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
        let solution = solve(&matrix, &rhs, &control).unwrap();
        let is_refuted = left.iter().any(|weights| !dot(weights, &rhs).is_zero());
        assert_eq!(solution.is_none(), is_refuted);
        let unique = solve_unique(&matrix, &rhs, &control).unwrap();
        assert_eq!(unique.is_some(), !is_refuted && rank == columns);
        if let Some(point) = solution {
            assert_eq!(times(&matrix, &point), rhs);
        }

        let directions = null_space(&matrix, columns, &control).unwrap();
        assert_eq!(directions.len(), columns - rank);
        for direction in &directions {
            assert!(times(&matrix, direction).iter().all(Rational::is_zero));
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
    for size in (1..30).chain([63, 64, 65, 200]) {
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
fn a_spoilt_pivot_removes_its_unknown() {
    let size = 70;
    let mut factors = Cholesky::new(size);
    factors
        .factor(|_, line| line.fill(1.0), &Control::default())
        .unwrap();
    let mut found = vec![1.0; size];
    factors.solve(&mut found);
    assert_eq!(found[0], 1.0);
    assert!(found[1..].iter().all(|value| value.abs() < 1e-50));
}

#[test]
fn outer_products_add_up_entry_by_entry() {
    for seed in 0..40 {
        let mut dice = Dice::new(seed);
        let terms = dice.between(0, 150);
        let mut left = Matrix::zeros(terms + 1, dice.between(0, 20));
        let mut right = Matrix::zeros(terms + 1, dice.between(0, 40));
        for term in 0..=terms {
            for entry in left.row_mut(term).iter_mut().chain(right.row_mut(term)) {
                *entry = dice.number(1).to_f64();
            }
        }

        // Sums of small integers are exact in any order.
        let mut sum = Matrix::zeros(left.columns(), right.columns());
        sum.add_outer_products(&left, &right, terms);
        for row in 0..sum.rows() {
            for (column, &entry) in sum.row(row).iter().enumerate() {
                let products = (0..terms).map(|term| left.row(term)[row] * right.row(term)[column]);
                assert_eq!(entry, products.sum::<f64>());
            }
        }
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

/// The determinant of the first `count` rows and columns, with one more of each.
fn bordered_minor(matrix: &[Vec<Rational>], count: usize, row: usize, column: usize) -> Rational {
    let mut part = Vec::new();
    for i in (0..count).chain([row]) {
        let entries = (0..count).chain([column]).map(|j| matrix[i][j].clone());
        part.push(entries.collect());
    }
    determinant(&part)
}

#[test]
fn definiteness_and_schur_complements_follow_from_minors() {
    let control = Control::default();
    let mut definite = 0;
    for seed in 0..200 {
        let mut dice = Dice::new(seed);
        let size = dice.between(2, 4);
        let factor = dice.matrix(size, size, seed);
        let mut matrix: Vec<_> = factor.iter().map(|row| times(&factor, row)).collect();
        matrix[size - 1][size - 1] -= dice.number(seed).pow(2);

        // Sylvester's criterion.
        let leading: Vec<_> = (0..size)
            .map(|k| bordered_minor(&matrix, k, k, k))
            .collect();
        let is_definite = is_positive_definite(matrix.clone(), &control).unwrap();
        assert_eq!(is_definite, leading.iter().all(Rational::is_positive));
        definite += usize::from(is_definite);

        let count = dice.between(1, size - 1);
        let complement = schur_complement(matrix.clone(), count, &control).unwrap();
        assert_eq!(
            complement.is_some(),
            leading[..count].iter().all(Rational::is_positive)
        );
        for (i, row) in complement.iter().flatten().enumerate() {
            for (j, entry) in row.iter().enumerate() {
                let minor = bordered_minor(&matrix, count, count + i, count + j);
                assert_eq!(entry * &leading[count - 1], minor);
            }
        }
    }
    assert!((30..170).contains(&definite));
}
