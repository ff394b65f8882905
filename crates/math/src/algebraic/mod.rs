//! Real roots of polynomials, held exactly: finding them, comparing them, and printing them.
//!
//! A root is a [`Real`](super::Real), rational whenever it can be. No float decides anything here.

mod bracket;
mod cache;
mod evaluate;
mod number;
mod roots;
mod stretch;
mod text;

pub use cache::RootCache;
pub use evaluate::{plus, rational_between, sign_at, times, value_at};
pub use number::Algebraic;
pub use roots::{real_roots, roots_between};
pub use stretch::{Peak, Stretch};
