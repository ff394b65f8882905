//! The language and the command, as users meet them. The solvers are tested in their own crates.

mod acceptance;
mod auctions;
mod beliefs;
mod command;
mod common;
mod faults;
mod invariants;
mod language;
mod learning;
mod manual;
mod many;
mod presenting;
mod repeated;
mod states;
mod tables;
mod trees;
