//! Polynomial systems, games of three or more players, counts and congestion.

mod awkward;
#[path = "../common/mod.rs"]
mod common;
mod congestion;
mod counts;
mod games;
mod logit;
mod nash;
mod potential;
mod scripts;
mod systems;
