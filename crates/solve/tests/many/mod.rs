//! Polynomial systems, games of three or more players, counts and congestion.

mod awkward;
mod congestion;
mod counts;
mod games;
mod logit;
mod nash;
mod potential;
