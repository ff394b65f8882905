//! Solvers: parametric.
