//! The games, the checker and the solvers, against brute force, theorems and textbooks.

#![allow(
    clippy::disallowed_macros,
    clippy::disallowed_methods,
    reason = "tests read their settings from the environment, and print"
)]

mod auctions;
mod beliefs;
mod learning;
mod many;
mod repeated;
mod sets;
mod states;
mod tables;
mod trees;
