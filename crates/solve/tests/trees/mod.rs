//! Trees: building, Gambit's files, and the solvers against brute force.

mod index;
mod mediated;
mod random;
mod solvers;
mod structure;
