//! Queries: multiplayer.

use crate::catalogue::Area;

pub static AREA: Area = Area::EMPTY;
