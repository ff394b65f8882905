//! Sealed-bid auctions, the continuous distributions of their bidders' values, and the functions that users give them.
//!
//! This says who wins, who pays and what the good is worth. How to bid is the business of `solve`.

mod bidders;
mod distribution;
mod function;
mod tabulated;
mod terms;
mod worth;

pub use bidders::{Auction, Kind, ln_win_chance};
pub use distribution::Distribution;
pub use function::{Function, short};
pub use terms::{Award, Format, Terms};
pub use worth::{Keenest, Moments, Worth};
