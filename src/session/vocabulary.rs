//! The words of the language, and the help on each.

use super::{Error, Session};
use crate::report::{help, page_text};
use crate::runtime::catalogue::{Catalogue, Query};
use crate::syntax::{INNER_WORDS, RESERVED, STATEMENT_WORDS, STEP_WORDS};

/// Every word that a script can use without defining it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Vocabulary {
    /// The words of statements, steps and expressions.
    pub keywords: Vec<&'static str>,
    pub queries: Vec<QueryEntry>,
    /// Several may have one name, and differ in how many arguments they take.
    pub builtins: Vec<BuiltinEntry>,
    /// The labels that answers hold.
    pub labels: Vec<&'static str>,
}

/// A query, and the names that go with it for any kind of game.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct QueryEntry {
    pub name: &'static str,
    /// A whole script.
    pub example: &'static str,
    pub words: Vec<&'static str>,
    pub options: Vec<&'static str>,
    /// Those of the options that must be given.
    pub required_options: Vec<&'static str>,
    /// What `method=` may name.
    pub methods: Vec<&'static str>,
    pub fields: Vec<&'static str>,
}

/// A built-in function.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BuiltinEntry {
    pub name: &'static str,
    /// An expression that is true. It is empty for one that needs a file.
    pub example: &'static str,
}

impl Session {
    /// The keywords, queries, built-ins and labels of the language.
    pub fn vocabulary(&self) -> Vocabulary {
        let catalogue = self.context.catalogue;
        let mut builtins = Vec::new();
        for builtin in catalogue.builtins() {
            builtins.push(BuiltinEntry {
                name: builtin.name,
                example: builtin.example,
            });
        }
        Vocabulary {
            keywords: keywords().collect(),
            queries: catalogue
                .queries()
                .map(|query| entry(catalogue, query))
                .collect(),
            builtins,
            labels: catalogue.labels().collect(),
        }
    }

    /// The names that [`Session::help`] knows.
    pub fn help_topics(&self) -> Vec<&'static str> {
        help::topics(self.context.catalogue)
    }

    /// Help on a query, a built-in or a step. With `colour`, headings are bold.
    pub fn help(&self, topic: &str, colour: bool) -> Result<String, Error> {
        match help::topic(self.context.catalogue, topic) {
            Ok(page) => Ok(page_text(&page, colour)),
            Err(error) => Err(self.error(error)),
        }
    }

    /// The queries and built-ins on one screen, with a row for each of the shell's own commands.
    pub fn overview(&self, commands: Vec<Vec<String>>, colour: bool) -> String {
        page_text(&help::overview(self.context.catalogue, commands), colour)
    }

    /// All the help as one page of Markdown, which is the manual's reference.
    pub fn reference(&self) -> String {
        help::reference(self.context.catalogue)
    }
}

pub(super) fn keywords() -> impl Iterator<Item = &'static str> {
    [RESERVED, STATEMENT_WORDS, STEP_WORDS, INNER_WORDS]
        .into_iter()
        .flatten()
        .copied()
}

fn entry(catalogue: &Catalogue, query: &'static Query) -> QueryEntry {
    let required = catalogue.options(query).filter(|option| option.is_required);
    QueryEntry {
        name: query.name,
        example: query.example,
        words: catalogue.words(query).map(|word| word.name).collect(),
        options: catalogue.options(query).map(|option| option.name).collect(),
        required_options: required.map(|option| option.name).collect(),
        methods: catalogue.methods(query),
        fields: catalogue.fields(query).map(|field| field.name).collect(),
    }
}
