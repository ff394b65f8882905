//! Queries: learning.

use crate::catalogue::Area;

pub static AREA: Area = Area::EMPTY;
