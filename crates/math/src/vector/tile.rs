//! The inner loop of every product of matrices: a block of sums that stays in registers (Goto and van de Geijn, 2008).

use std::array::from_fn;

use pulp::Simd;

/// The most rows of a tile, and vectors in a row. With one more, the sums would no longer fit the registers.
pub const TILE: usize = 3;

/// A sum of outer products, of `ROWS` rows of `VECTORS` vectors each.
pub struct Tile<S: Simd, const ROWS: usize, const VECTORS: usize> {
    simd: S,
    sums: [[S::f64s; VECTORS]; ROWS],
}

impl<S: Simd, const ROWS: usize, const VECTORS: usize> Tile<S, ROWS, VECTORS> {
    #[inline(always)]
    pub fn zeros(simd: S) -> Self {
        let sums = [[simd.splat_f64s(0.0); VECTORS]; ROWS];
        Tile { simd, sums }
    }

    /// `left` has an entry for each row, and `right` one for each column.
    #[inline(always)]
    pub fn add_outer_product(&mut self, left: &[f64], right: &[f64]) {
        let (right, _) = S::as_simd_f64s(right);
        let right: [S::f64s; VECTORS] = from_fn(|vector| right[vector]);
        for (sums, &factor) in self.sums.iter_mut().zip(left) {
            let factor = self.simd.splat_f64s(factor);
            for (sum, &right) in sums.iter_mut().zip(&right) {
                *sum = self.simd.mul_add_e_f64s(factor, right, *sum);
            }
        }
    }

    #[inline(always)]
    pub fn add_row_to(&self, row: usize, target: &mut [f64]) {
        let (target, _) = S::as_mut_simd_f64s(target);
        for (target, sum) in target.iter_mut().zip(self.sums[row]) {
            *target = self.simd.add_f64s(*target, sum);
        }
    }

    #[inline(always)]
    pub fn subtract_row_from(&self, row: usize, target: &mut [f64]) {
        let (target, _) = S::as_mut_simd_f64s(target);
        for (target, sum) in target.iter_mut().zip(self.sums[row]) {
            *target = self.simd.sub_f64s(*target, sum);
        }
    }
}
