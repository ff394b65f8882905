//! The built-in functions of the core language. Each is one record, with its help and an example.
//!
//! Those that belong to one kind of game stand with that kind's queries.

mod files;
mod games;
mod integrals;
mod lists;
mod lotteries;
mod numbers;

use crate::runtime::catalogue::Area;

pub static AREAS: &[&Area] = &[
    &numbers::AREA,
    &lists::AREA,
    &lotteries::AREA,
    &games::AREA,
    &files::AREA,
];
