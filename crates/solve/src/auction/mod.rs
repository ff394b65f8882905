//! Equilibrium bids, payments, revenue and the best reserve in sealed-bid auctions with continuous values.
//!
//! Every auction is solved in floats and checked against deviations. Where a closed form exists it is found as well,
//! by algebra alone, and is given only if the two agree. Nothing here knows of the language.

mod bottom;
mod boundary;
mod caution;
mod closed_form;
mod course;
mod efficiency;
mod equilibrium;
mod inverse_bids;
mod ranked;
mod reserve;
mod revenue;
mod schedule;
mod unequal;

pub use equilibrium::{Conduct, Equilibrium, Method, equilibrium};
pub use reserve::{Reserve, best_reserve, revenue_at};
pub use revenue::Revenue;
pub use schedule::Schedule;

/// The error at which integration aims on each piece, as a share of the spread of values.
const TOLERANCE: f64 = 1e-12;
