//! The language and the command, as users meet them. The solvers are tested in their own crates.

#![allow(
    clippy::disallowed_macros,
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "tests set up files and processes"
)]

mod acceptance;
mod actions;
mod auctions;
mod beliefs;
mod command;
mod common;
mod concepts;
mod faults;
mod invariants;
mod language;
mod layers;
mod learning;
mod library;
mod manual;
mod many;
mod presenting;
mod repeated;
mod sets;
mod states;
mod tables;
mod trees;
mod types;
