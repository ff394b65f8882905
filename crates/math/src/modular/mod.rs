//! Arithmetic modulo a prime, and the way back from residues to fractions.
//!
//! Exact algebra runs here wherever rationals would grow long on the way to a short answer.

mod prime;
mod reconstruction;

pub use prime::{Prime, wide_dot, wide_product};
pub use reconstruction::{ChineseRemainders, Fraction, reconstruct};
