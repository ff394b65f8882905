//! Solvers: repeated.
