//! Perfect Bayesian and sequential equilibria, and answers for every value of a parameter.

mod consistency;
mod criteria;
mod games;
mod parametric;
mod signalling;
mod trees;
