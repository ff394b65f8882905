//! One pivot of a tableau in floats, in place.

use crate::vector::{add_scaled, scale};

/// Exchanges the variables of a row and a column, where row `i` says `basic[i] + Σ T[i][j] · nonbasic[j] = rhs[i]`.
///
/// Rows start `stride` cells apart, and their first `width` cells are in use. The right-hand side is one of those
/// columns, and an objective is one of the rows. Long rows gain from a call within
/// [`vectorized`](crate::vector::vectorized).
#[inline(always)]
pub fn pivot_floats(cells: &mut [f64], stride: usize, width: usize, row: usize, column: usize) {
    let (above, rest) = cells.split_at_mut(row * stride);
    let (leading, below) = rest.split_at_mut(stride);
    let leading = &mut leading[..width];

    // Solve the row for the entering variable.
    let inverse = leading[column].recip();
    scale(leading, inverse);
    leading[column] = inverse;

    // Substitute it in the other rows, where the leaving variable takes its column.
    for other in above
        .chunks_exact_mut(stride)
        .chain(below.chunks_exact_mut(stride))
    {
        let factor = other[column];
        if factor != 0.0 {
            add_scaled(&mut other[..width], -factor, leading);
            other[column] = -factor * inverse;
        }
    }
}
