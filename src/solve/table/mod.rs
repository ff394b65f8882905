//! Solvers: table.
