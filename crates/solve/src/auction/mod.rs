//! Equilibrium bids, payments, revenue and the best reserve in sealed-bid auctions with continuous values.
//!
//! Every auction is solved in floats and checked against deviations. Where a closed form exists it is found as well,
//! by algebra alone, and is given only if the two agree. Nothing here knows of the language.

mod efficiency;
mod equilibrium;
mod polynomials;
mod ranked;
mod reserve;
mod revenue;
mod risk;
mod shortfall;
mod solution;
mod unequal;

pub use equilibrium::{Equilibrium, equilibrium};
pub use reserve::{Reserve, best_reserve, revenue_at};
pub use revenue::Revenue;
pub use solution::Method;

/// The error at which integration aims on each piece, as a share of the spread of values.
const TOLERANCE: f64 = 1e-12;
