use rand::RngExt;
use selten_math::vector::{Matrix, softmax};

use crate::learning::{Random, assert_near, random};

fn filled(rows: usize, columns: usize, random: &mut Random) -> Matrix {
    let mut matrix = Matrix::zeros(rows, columns);
    (0..rows).for_each(|row| {
        matrix
            .row_mut(row)
            .fill_with(|| random.random_range(-1.0..1.0))
    });
    matrix
}

#[test]
fn softmax_agrees_with_the_library_exponential() {
    let mut scores: Vec<_> = (0..1001)
        .map(|step| 700.0 - f64::from(step) * 0.0987)
        .collect();
    let weights: Vec<_> = scores
        .iter()
        .map(|score| (score - 700.0f64).exp())
        .collect();
    let total = weights.iter().sum::<f64>();
    let mut found = vec![0.0; scores.len()];
    softmax(&mut scores, &mut found);
    let ratios: Vec<_> = found
        .iter()
        .zip(&weights)
        .map(|(found, weight)| found * total / weight)
        .collect();
    assert_near(&ratios, &[1.0; 1001], 4e-15);
}

#[test]
fn products_agree_with_plain_sums_in_every_shape() {
    let random = &mut random(1);
    for (rows, columns) in [
        (1, 1),
        (3, 3),
        (4, 12),
        (5, 17),
        (9, 2),
        (14, 31),
        (530, 501),
    ] {
        let matrix = filled(rows, columns, random);
        let left = filled(70, rows, random);
        let right = filled(70, columns, random);
        let x = left.row(0);
        let y = right.row(0);
        let by_row: Vec<f64> = (0..rows)
            .map(|i| (0..columns).map(|j| matrix.row(i)[j] * y[j]).sum())
            .collect();
        let by_column: Vec<f64> = (0..columns)
            .map(|j| (0..rows).map(|i| matrix.row(i)[j] * x[i]).sum())
            .collect();
        let mut alone = vec![9.0; rows];
        let mut product = vec![9.0; rows];
        let mut mixed = vec![9.0; columns];
        matrix.times(y, &mut alone);
        matrix.times_both(x, y, &mut product, &mut mixed);
        assert_near(
            &[alone, product, mixed].concat(),
            &[&by_row[..], &by_row, &by_column].concat(),
            1e-11,
        );
        let mut sum = Matrix::zeros(rows, columns);
        let terms = if rows < 100 { 67 } else { 1 };
        sum.add_outer_products(&left, &right, terms);
        for i in 0..rows {
            let entry = |j: usize| (0..terms).map(|t| left.row(t)[i] * right.row(t)[j]).sum();
            assert_near(
                sum.row(i),
                &(0..columns).map(entry).collect::<Vec<_>>(),
                1e-12,
            );
        }
    }
}
