//! Perfect Bayesian and sequential equilibria, and answers for every value of a parameter.

mod agreement;
mod consistency;
mod criteria;
mod games;
mod large;
mod parametric;
mod parametric_checker;
mod signalling;
mod trees;
