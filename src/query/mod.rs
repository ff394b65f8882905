//! The queries: a record for each, and cases that pick a solver and turn its answer into a value.
//!
//! Nothing here parses, searches or prints. Each folder serves one kind of game, and adds to the catalogue through its
//! `AREA`.

mod call;
mod dispatch;
pub mod listing;
mod mixtures;
pub mod presenting;
mod profile;
pub mod shared;
mod units;

pub mod auction;
pub mod beliefs;
pub mod congestion;
pub mod continuous;
pub mod learning;
pub mod multiplayer;
pub mod parametric;
pub mod repeated;
pub mod states;
pub mod table;
pub mod tree;

pub use call::{Call, rounded};
pub use dispatch::no_game;
pub use profile::{Choices, Profile, is_same_but_for_rounding, profile_value, strategy_value};

use crate::catalogue::Area;

/// Cases are tried in this order, so the more special come first.
pub static AREAS: &[&Area] = &[
    &shared::AREA,
    &congestion::AREA,
    &multiplayer::AREA,
    &table::AREA,
    &tree::AREA,
    &beliefs::AREA,
    &auction::AREA,
    &continuous::AREA,
    &parametric::AREA,
    &states::AREA,
    &repeated::AREA,
    &learning::AREA,
    &presenting::AREA,
];
