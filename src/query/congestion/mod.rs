//! Queries: congestion.

use crate::catalogue::Area;

pub static AREA: Area = Area::EMPTY;
