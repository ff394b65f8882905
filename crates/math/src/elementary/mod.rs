//! Formulas with roots, logarithms and exponentials: their values, signs, zeros and limits.
//!
//! All of it holds of rational formulas too. It is exact wherever algebra can decide, and says where floats did.

mod area;
mod cases;
mod eliminate;
mod evaluate;
mod limit;
mod peak;
mod point;
mod radicals;
mod series;
mod tail;
mod zeros;

pub use limit::{Limit, Signer};
pub use peak::Peak;
pub use point::Point;
pub use zeros::Zeros;
