//! Equilibrium bids, payments, revenue and the best reserve in sealed-bid auctions with continuous values.
//!
//! Every auction is solved in floats. Where a closed form exists it is found as well, by algebra alone, and is given only
//! if the checker proves it and the two agree. Floats alone are checked against deviations. Nothing here knows of the language.

mod affiliated;
mod efficiency;
mod equilibrium;
mod exact;
mod optimal;
mod polynomials;
mod power_law;
mod ranked;
mod ranking;
mod reserve;
mod revenue;
mod risk;
mod shortfall;
mod solution;
mod third_price;
mod unequal;

pub use equilibrium::{Equilibrium, equilibrium};
pub use optimal::optimal_mechanism;
pub use reserve::{Reserve, best_reserve, revenue_at};
pub use revenue::Revenue;
pub use solution::Method;

/// The error at which integration aims on each piece, as a share of the spread of values.
const TOLERANCE: f64 = 1e-12;
