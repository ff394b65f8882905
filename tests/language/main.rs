//! The language itself: scripts in, text out.

#[path = "../common/mod.rs"]
mod common;

mod csv;
mod errors;
mod format;
mod fuzz;
mod limits;
mod rules;
mod values;
