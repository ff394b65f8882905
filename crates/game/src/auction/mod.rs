//! Sealed-bid auctions, the continuous distributions of their bidders' values, and the functions that users give them.
//!
//! This says who wins, who pays and what the good is worth. How to bid is the business of `solve`.

pub mod affiliated;
mod bidders;
mod closed_form;
mod common_value;
mod distribution;
mod function;
pub mod implicit_cdf;
mod integrals;
mod moments;
mod priority;
mod schedule;
mod segments;
mod tabulated;
mod terms;
mod validation;
mod win_chance;
mod worth;

pub use bidders::{Auction, Kind};
pub use closed_form::ClosedForm;
pub use common_value::{CommonValue, EfficientWinners};
pub use distribution::Distribution;
pub use function::{Function, short};
pub use moments::Moments;
pub use priority::{Pool, Priority};
pub use schedule::Schedule;
pub use segments::Segment;
pub use terms::{Award, Format, Terms};
pub use win_chance::{exact_win_chance, ln_win_chance, win_chance_by_lot};
pub use worth::{MAX_EQUATION_DEGREE, Worth, too_high};
