//! Repeated games against textbook values, and against the unfolded tree.

#[path = "../common/mod.rs"]
mod common;
mod folk;
mod queries;
mod solvers;
