//! The records that describe queries and built-ins, and the list of them all.
//!
//! The checker, the evaluator, `:help`, completion and the reference page read these records. Nothing here runs one.

mod builtin;
mod condition;
mod query;
mod shape;

use itertools::Itertools;

pub use builtin::{Arguments, Builtin, Parameter};
pub use condition::{Condition, Conversion, Instead, Lack, Names, Need};
pub use query::{Case, Query, QueryOption, Subject, Takes, Word};
pub use shape::{Field, Shape};

/// What one part of the language adds to the catalogue.
pub struct Area {
    pub queries: &'static [Query],
    pub cases: &'static [Case],
    pub builtins: &'static [Builtin],
    pub conversions: &'static [Conversion],
    /// Labels that its answers hold, which every script knows.
    pub labels: &'static [&'static str],
}

impl Area {
    pub const EMPTY: Area = Area {
        queries: &[],
        cases: &[],
        builtins: &[],
        conversions: &[],
        labels: &[],
    };
}

/// Every query and built-in of the language.
pub struct Catalogue {
    pub areas: &'static [&'static [&'static Area]],
}

impl Catalogue {
    fn areas(&self) -> impl Iterator<Item = &'static Area> + Clone + use<> {
        self.areas.iter().copied().flatten().copied()
    }

    pub fn queries(&self) -> impl Iterator<Item = &'static Query> + use<> {
        self.areas().flat_map(|area| area.queries)
    }

    pub fn query(&self, name: &str) -> Option<&'static Query> {
        self.queries().find(|query| query.name == name)
    }

    /// The ways to answer a query.
    pub fn cases(
        &self,
        query: &'static Query,
    ) -> impl Iterator<Item = &'static Case> + Clone + use<> {
        self.areas()
            .flat_map(|area| area.cases)
            .filter(|case| case.query == query.name)
    }

    /// A query's words, with those that its cases add.
    pub fn words(&self, query: &'static Query) -> impl Iterator<Item = &'static Word> + use<> {
        let added = self.cases(query).flat_map(|case| case.more_words);
        query.words.iter().chain(added).unique_by(|word| word.name)
    }

    pub fn options(
        &self,
        query: &'static Query,
    ) -> impl Iterator<Item = &'static QueryOption> + use<> {
        let added = self.cases(query).flat_map(|case| case.more_options);
        query
            .options
            .iter()
            .chain(added)
            .unique_by(|option| option.name)
    }

    pub fn fields(&self, query: &'static Query) -> impl Iterator<Item = &'static Field> + use<> {
        let added = self.cases(query).flat_map(|case| case.more_fields);
        query
            .fields
            .iter()
            .chain(added)
            .unique_by(|field| field.name)
    }

    /// The names that `method=` takes in any of a query's cases.
    pub fn methods(&self, query: &'static Query) -> Vec<&'static str> {
        self.cases(query)
            .flat_map(|case| case.methods)
            .copied()
            .unique()
            .collect()
    }

    pub fn builtins(&self) -> impl Iterator<Item = &'static Builtin> + use<> {
        self.areas().flat_map(|area| area.builtins)
    }

    /// The built-ins of this name. Several differ in how many arguments they take.
    pub fn overloads<'a>(&self, name: &'a str) -> impl Iterator<Item = &'static Builtin> + use<'a> {
        self.builtins().filter(move |builtin| builtin.name == name)
    }

    pub fn conversions(&self) -> impl Iterator<Item = &'static Conversion> + use<> {
        self.areas().flat_map(|area| area.conversions)
    }

    /// The labels that need no declaration.
    pub fn labels(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.areas().flat_map(|area| area.labels).copied()
    }
}
