//! From a solution in numbers to formulas in some letters.
//!
//! The solution shows which conditions bind: the supports, the ends, the ties. Those equations are then solved in letters.

mod auction;
mod behaviour;
mod discounts;
mod round;

pub use auction::sale;
pub use behaviour::{behaviour, family_mix, tying_mix};
pub use discounts::discounts;
pub use round::actions;
