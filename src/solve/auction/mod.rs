//! Solvers: auction.
