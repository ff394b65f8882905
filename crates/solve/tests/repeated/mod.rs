//! Repeated games against textbook values, and against the unfolded tree.

mod folk;
mod solvers;
