//! The queries: a record for each, and cases that pick a solver and turn its answer into a value.
//!
//! Nothing here parses, searches or prints. Each folder serves one kind of game, and adds to the catalogue through its
//! `AREA`.

pub mod common;
pub mod presenting;

pub mod auction;
pub mod bayesian;
pub mod beliefs;
pub mod congestion;
pub mod contest;
pub mod continuous;
pub mod continuous_types;
pub mod learning;
pub mod letters;
pub mod mediated;
pub mod multiplayer;
pub mod parametric;
pub mod preferences;
pub mod reduced;
pub mod repeated;
pub mod states;
pub mod table;
pub mod tree;

use crate::runtime::catalogue::Area;

/// The order is that of the reference page.
pub static AREAS: &[&Area] = &[
    &common::records::AREA,
    &congestion::AREA,
    &multiplayer::qre::AREA,
    &multiplayer::AREA,
    &table::AREA,
    &tree::AREA,
    &bayesian::AREA,
    &mediated::AREA,
    &beliefs::AREA,
    &auction::AREA,
    &continuous::AREA,
    &continuous_types::AREA,
    &contest::AREA,
    &parametric::AREA,
    &states::AREA,
    &continuous::states::AREA,
    &continuous::signalling::AREA,
    &repeated::AREA,
    &learning::AREA,
    &letters::AREA,
    &reduced::AREA,
    &preferences::AREA,
    &presenting::AREA,
];
