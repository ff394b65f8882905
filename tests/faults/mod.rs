//! Inputs on which an answer is easily wrong, a slip easily passes, or a run easily hangs.

mod own_answers;
mod rounding;
mod scripts;
mod slips;
mod stops;
mod views;
