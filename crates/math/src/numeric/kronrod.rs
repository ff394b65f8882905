//! Several integrals that share their evaluations, by Gauss's seven-point rule and Kronrod's extension of it.

use crate::{Control, Error, Result};

/// Each node on [−1, 1] that is not negative, with its weights in Kronrod's rule and in Gauss's.
pub const KRONROD: [(f64, f64, f64); 8] = [
    (0.0, 0.209_482_141_084_727_83, 0.417_959_183_673_469_4),
    (0.207_784_955_007_898_47, 0.204_432_940_075_298_89, 0.0),
    (
        0.405_845_151_377_397_2,
        0.190_350_578_064_785_42,
        0.381_830_050_505_118_9,
    ),
    (0.586_087_235_467_691_1, 0.169_004_726_639_267_9, 0.0),
    (
        0.741_531_185_599_394_5,
        0.140_653_259_715_525_92,
        0.279_705_391_489_276_64,
    ),
    (0.864_864_423_359_769_1, 0.104_790_010_322_250_19, 0.0),
    (
        0.949_107_912_342_758_5,
        0.063_092_092_629_978_56,
        0.129_484_966_168_869_7,
    ),
    (0.991_455_371_120_812_6, 0.022_935_322_010_529_224, 0.0),
];
const MAX_PIECES: usize = 300;
/// The most error that is accepted once the pieces are used up.
const MAX_ERROR: f64 = 1e-6;

type Integrands<'a, const N: usize> = &'a dyn Fn(f64) -> Result<[f64; N]>;

struct Piece<const N: usize> {
    low: f64,
    high: f64,
    areas: [f64; N],
    /// The integrals of the functions' sizes.
    sizes: [f64; N],
    errors: [f64; N],
}

impl<const N: usize> Piece<N> {
    fn new(f: Integrands<N>, low: f64, high: f64) -> Result<Piece<N>> {
        let mut piece = Piece {
            low,
            high,
            areas: [0.0; N],
            sizes: [0.0; N],
            errors: [0.0; N],
        };
        let radius = (high - low) / 2.0;
        for (node, fine, coarse) in KRONROD {
            for side in &[1.0, -1.0][..if node == 0.0 { 1 } else { 2 }] {
                for (k, value) in f(low.midpoint(high) + side * node * radius)?
                    .into_iter()
                    .enumerate()
                {
                    piece.areas[k] += fine * radius * value;
                    piece.sizes[k] += fine * radius * value.abs();
                    piece.errors[k] += (fine - coarse) * radius * value;
                }
            }
        }
        Ok(piece)
    }
}

/// Over some intervals, whose ends are not asked. The coarser rule may err by this share of the integral of each size.
pub fn integrals<const N: usize>(
    f: Integrands<N>,
    intervals: &[(f64, f64)],
    tolerance: f64,
    control: &Control,
) -> Result<[f64; N]> {
    let mut pieces = Vec::new();
    for &(low, high) in intervals {
        pieces.push(Piece::new(f, low, high)?);
    }
    loop {
        control.check()?;
        let total = |part: fn(&Piece<N>) -> &[f64; N]| -> [f64; N] {
            std::array::from_fn(|k| pieces.iter().map(|piece| part(piece)[k]).sum())
        };

        // The piece with the largest share of error in any of the integrals is halved.
        let sizes = total(|piece| &piece.sizes);
        let mut worst = (0, 0.0);
        for (place, piece) in pieces.iter().enumerate() {
            for (error, size) in piece.errors.iter().zip(sizes) {
                let share = error.abs() / size.max(1e-280);
                if share > worst.1 {
                    worst = (place, share);
                }
            }
        }
        let is_last = pieces.len() >= MAX_PIECES;
        let is_finite = sizes.iter().all(|size| size.is_finite());
        if is_finite && worst.1 <= if is_last { MAX_ERROR } else { tolerance } {
            return Ok(total(|piece| &piece.areas));
        }
        if is_last || !is_finite {
            return Err(Error::Failed("an integral does not settle".into()));
        }
        let Piece { low, high, .. } = pieces.swap_remove(worst.0);
        pieces.push(Piece::new(f, low, low.midpoint(high))?);
        pieces.push(Piece::new(f, low.midpoint(high), high)?);
    }
}
