//! The records that describe queries and built-ins, and the list of them all.
//!
//! The checker, the evaluator, `:help`, completion and the reference page read these records. Nothing here runs one.

mod builtin;
mod query;
mod shape;

pub use builtin::{Arguments, Builtin, Parameter};
pub use query::{Case, Query, QueryOption, Subject, Takes, Word};
pub use shape::{Field, Shape};

/// What one part of the language adds to the catalogue.
pub struct Area {
    pub queries: &'static [Query],
    pub cases: &'static [Case],
    pub builtins: &'static [Builtin],
    /// Labels that its answers hold, which every script knows.
    pub labels: &'static [&'static str],
}

impl Area {
    pub const EMPTY: Area = Area { queries: &[], cases: &[], builtins: &[], labels: &[] };
}

fn areas() -> impl Iterator<Item = &'static Area> {
    crate::eval::builtins::AREAS.iter().chain(crate::query::AREAS).copied()
}

pub fn queries() -> impl Iterator<Item = &'static Query> {
    areas().flat_map(|area| area.queries)
}

pub fn query(name: &str) -> Option<&'static Query> {
    queries().find(|query| query.name == name)
}

/// The ways to answer a query, in the order in which they are tried.
pub fn cases(query: &'static Query) -> impl Iterator<Item = &'static Case> {
    areas().flat_map(|area| area.cases).filter(|case| case.query == query.name)
}

pub fn builtins() -> impl Iterator<Item = &'static Builtin> {
    areas().flat_map(|area| area.builtins)
}

/// The built-ins of this name. Several differ in how many arguments they take.
pub fn overloads(name: &str) -> impl Iterator<Item = &'static Builtin> {
    builtins().filter(move |builtin| builtin.name == name)
}

/// The labels that need no declaration.
pub fn labels() -> impl Iterator<Item = &'static str> {
    areas().flat_map(|area| area.labels).copied()
}
