//! Solvers: bimatrix.
