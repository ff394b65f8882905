//! Polynomial systems, games of three or more players, counts and congestion.

mod games;
mod logit;
mod nash;
mod systems;
