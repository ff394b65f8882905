//! The language itself: scripts in, text out.

mod csv;
mod errors;
mod format;
mod fuzz;
mod limits;
mod results;
mod rules;
mod values;
