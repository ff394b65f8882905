//! Whether a symmetric matrix of rationals is positive definite: it is if every pivot down its diagonal is positive.

use crate::{Control, Rational, Result};

pub fn is_positive_definite(matrix: Vec<Vec<Rational>>, control: &Control) -> Result<bool> {
    let size = matrix.len();
    Ok(schur_complement(matrix, size, control)?.is_some())
}

/// The quadratic form that is left of a symmetric matrix once its first `count` variables have been minimised over.
///
/// Nothing unless the form is positive definite in those variables.
pub fn schur_complement(
    mut matrix: Vec<Vec<Rational>>,
    count: usize,
    control: &Control,
) -> Result<Option<Vec<Vec<Rational>>>> {
    // Only the upper triangle is kept up to date.
    for step in 0..count {
        let leading = std::mem::take(&mut matrix[step]);
        if !leading[step].is_positive() {
            return Ok(None);
        }
        for (index, row) in matrix.iter_mut().enumerate().skip(step + 1) {
            control.check()?;
            let factor = &leading[index] / &leading[step];
            for (entry, above) in row[index..].iter_mut().zip(&leading[index..]) {
                *entry -= &factor * above;
            }
        }
    }

    let rest = count..matrix.len();
    let mut complement = Vec::new();
    for i in rest.clone() {
        let row = rest.clone().map(|j| matrix[i.min(j)][i.max(j)].clone());
        complement.push(row.collect());
    }
    Ok(Some(complement))
}
