//! Solvers: tree.
