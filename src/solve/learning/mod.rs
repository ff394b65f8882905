//! Solvers: learning.
