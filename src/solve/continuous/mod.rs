//! Solvers: continuous.
