//! Trees: building, Gambit's files, and the solvers against brute force.

mod gambit;
mod random;
mod solvers;
mod structure;
