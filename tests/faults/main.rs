//! Inputs on which an answer is easily wrong, a slip easily passes, or a run easily hangs.

#[path = "../common/mod.rs"]
mod common;

mod own_answers;
mod rounding;
mod scripts;
mod slips;
mod stops;
mod views;
