//! Perfect Bayesian and sequential equilibria, and answers for every value of a parameter.

#[path = "../common/mod.rs"]
mod common;
mod consistency;
mod games;
mod language;
mod parametric;
mod signalling;
mod trees;
