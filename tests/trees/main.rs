//! Trees: building, Gambit's files, and the solvers against brute force.

#[path = "../common/mod.rs"]
mod common;
mod gambit;
mod queries;
mod random;
mod solvers;
mod structure;
