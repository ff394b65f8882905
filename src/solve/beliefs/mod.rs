//! Solvers: beliefs.
