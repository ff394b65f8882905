//! The games, the checker and the solvers, against brute force, theorems and textbooks.

mod auctions;
mod beliefs;
mod learning;
mod many;
mod repeated;
mod states;
mod tables;
mod trees;
