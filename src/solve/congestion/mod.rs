//! Solvers: congestion.
