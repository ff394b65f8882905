use selten_math::pivot::{BatchedTableau, Ring, Tableau, lemke, pivot_floats};
use selten_math::polynomial::Polynomial;
use selten_math::{Control, Integer, Rational};

use crate::linear::{Dice, determinant, dot};

/// What one of these rows of a tableau leaves of its right-hand side, which comes last.
fn slack(row: &[Rational], values: &[Rational]) -> Rational {
    &row[values.len()] - dot(row, values)
}

#[test]
fn exact_pivots_keep_every_solution() {
    for seed in 0..200 {
        let mut dice = Dice::new(seed);
        let rows = dice.between(1, 6);
        let columns = dice.between(1, 6);
        let matrix = dice.matrix(rows, columns + 1, [0, 1, 4][seed as usize % 3]);
        let mut values = dice.vector(columns, 1);
        values.extend(Vec::from_iter(matrix.iter().map(|row| slack(row, &values))));

        let integers = matrix
            .iter()
            .map(|row| row.iter().map(Rational::numerator).collect());
        let mut tableau = Tableau::new(integers.collect(), columns);
        for _ in 0..12 {
            let row = dice.between(0, rows - 1);
            let column = dice.between(0, columns - 1);
            if !tableau.entry(row, column).is_zero() {
                tableau.pivot(row, column, &Control::default()).unwrap();
            }
        }

        for (row, &basic) in tableau.basic().iter().enumerate() {
            assert!(*tableau.denominator(row) > Integer::ZERO);
            let mut sum = tableau.denominator(row) * values[basic].numerator();
            for (entry, &variable) in tableau.entries(row).iter().zip(tableau.nonbasic()) {
                sum += entry * values[variable].numerator();
            }
            assert_eq!(sum, *tableau.rhs(row), "seed {seed}");
        }
    }
}

/// Up to its sign. Each row ends in a right-hand side.
fn eliminated_determinant<R: Ring>(rows: Vec<Vec<R>>) -> R {
    let size = rows.len();
    let mut tableau = Tableau::new(rows, size);
    for column in (0..size).rev() {
        let Some(row) = (0..tableau.rows()).find(|&row| !tableau.entry(row, column).is_zero())
        else {
            return R::zero();
        };
        tableau.eliminate(row, column, &Control::default()).unwrap();
        tableau.remove_row(row);
    }
    tableau.determinant().clone()
}

#[test]
fn elimination_over_polynomials_ends_in_the_determinant() {
    for seed in 0..100 {
        let mut dice = Dice::new(seed);
        let size = dice.between(1, 4);
        let mut rows = Vec::new();
        for _ in 0..size {
            let entries = dice
                .matrix(size + 1, 2, seed)
                .into_iter()
                .map(Polynomial::new);
            rows.push(Vec::from_iter(entries));
        }

        // Squares of this degree are equal if they agree at so many points.
        let found = eliminated_determinant(rows.clone());
        for x in (0..=2 * size).map(Rational::from) {
            let mut matrix = Vec::new();
            for row in &rows {
                matrix.push(row[..size].iter().map(|entry| entry.at(&x)).collect());
            }
            assert_eq!(
                found.at(&x).abs(),
                determinant(&matrix).abs(),
                "seed {seed}"
            );
        }
    }
}

fn floats(dice: &mut Dice, count: usize) -> Vec<f64> {
    (0..count)
        .map(|_| dice.number(1).to_f64() / 999.0)
        .collect()
}

fn float_dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[test]
fn float_pivots_keep_every_solution() {
    let control = Control::default();
    for seed in 0..20 {
        let mut dice = Dice::new(seed);
        let rows = dice.between(1, 70);
        let columns = dice.between(3, 40);
        let stride = columns + dice.between(0, 2);
        let mut cells = floats(&mut dice, rows * stride);
        let mut batched = BatchedTableau::new(
            rows,
            columns,
            |row, line| line.copy_from_slice(&cells[row * stride..][..columns]),
            &control,
        )
        .unwrap();

        // The values of a solution whose right-hand side is zero follow their variables about.
        let mut nonbasic = floats(&mut dice, columns);
        let mut basic = Vec::from_iter(cells.chunks(stride).map(|row| -float_dot(row, &nonbasic)));
        for _ in 0..80 {
            let row = dice.between(0, rows - 1);
            let entries = batched.row(row);
            let column = (0..columns)
                .max_by(|&a, &b| entries[a].abs().total_cmp(&entries[b].abs()))
                .unwrap();
            pivot_floats(&mut cells, stride, columns, row, column);
            batched.pivot(row, column, &entries, &batched.column(column));
            if batched.is_due() {
                batched.apply(&control).unwrap();
            }
            std::mem::swap(&mut basic[row], &mut nonbasic[column]);
        }

        for (row, value) in basic.iter().enumerate() {
            assert!((value + float_dot(&cells[row * stride..], &nonbasic)).abs() < 1e-7);
            assert!((value + float_dot(&batched.row(row), &nonbasic)).abs() < 1e-7);
        }
    }
}

#[test]
fn lemke_solves_every_problem_with_a_positive_matrix() {
    for seed in 0..600 {
        let mut dice = Dice::new(seed);
        let size = dice.between(1, 7);
        let spread = [1, 2, 1 << 40][seed as usize % 3];
        let mut draw = |shift: i64| -> Vec<Integer> {
            (0..size)
                .map(|_| Integer::from(dice.between(0, spread) as i64 + shift))
                .collect()
        };
        let m: Vec<_> = (0..size).map(|_| draw(1)).collect();
        let q = draw(-(spread as i64 + 1) / 2);
        let found = lemke(&m, &q, &vec![Integer::ONE; size], &Control::default())
            .unwrap()
            .unwrap();
        assert!(found.denominator > Integer::ZERO);
        for i in 0..size {
            let moved: Integer = m[i].iter().zip(&found.z).map(|(a, z)| a * z).sum();
            assert_eq!(found.w[i], &q[i] * &found.denominator + moved);
            assert_eq!((&found.w[i]).min(&found.z[i]), &Integer::ZERO);
        }
    }
}

#[test]
fn lemke_ends_on_a_ray_where_there_is_no_solution() {
    let found = lemke(
        &[vec![Integer::NEG_ONE]],
        &[Integer::NEG_ONE],
        &[Integer::ONE],
        &Control::default(),
    );
    assert!(found.unwrap().is_none());
}
