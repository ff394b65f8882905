//! Solvers: states.
