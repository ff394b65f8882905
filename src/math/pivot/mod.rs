//! Pivoting over an ordered ring.
