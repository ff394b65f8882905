//! The record of a query, and of each way to answer it.

use super::{Condition, Field, Shape};
use crate::diagnostic::SourceResult;
use crate::runtime::call::Call;
use crate::runtime::eval::Kind;
use crate::runtime::value::Record;

pub struct Query {
    pub name: &'static str,
    /// One sentence.
    pub help: &'static str,
    /// A whole script. A test runs it.
    pub example: &'static str,
    pub words: &'static [Word],
    pub options: &'static [QueryOption],
    pub fields: &'static [Field],
    pub subject: Subject,
}

impl Query {
    pub const BLANK: Query = Query {
        name: "",
        help: "",
        example: "",
        words: &[],
        options: &[],
        fields: &[],
        subject: Subject::Game,
    };

    /// Whether its bare name asks something of the current game. Only then does it hide a label of that name.
    pub fn stands_alone(&self) -> bool {
        self.subject != Subject::Data && !self.options.iter().any(|option| option.is_required)
    }
}

/// What a query is asked about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Game,
    /// A game, or an object such as `losses(…)`.
    GameOrData,
    /// An object such as `preferences(…)`, and never a game.
    Data,
    /// Another query, whose name is the first word; `is_optional` if the game alone will do.
    Query {
        is_optional: bool,
    },
}

#[derive(Clone, Copy)]
pub struct Word {
    pub name: &'static str,
    pub help: &'static str,
}

impl Word {
    pub const fn new(name: &'static str, help: &'static str) -> Word {
        Word { name, help }
    }
}

#[derive(Clone, Copy)]
pub struct QueryOption {
    pub name: &'static str,
    pub takes: Takes,
    pub is_required: bool,
    pub help: &'static str,
}

#[derive(Clone, Copy)]
pub enum Takes {
    Value(Shape),
    /// One of these words, or any value.
    Words(&'static [&'static str]),
    /// A bare name that is no variable, such as a game's parameter.
    Name,
    /// One such name or several, in which the numbers of the answer become functions.
    Names,
}

impl QueryOption {
    pub const fn new(name: &'static str, shape: Shape, help: &'static str) -> QueryOption {
        QueryOption {
            name,
            takes: Takes::Value(shape),
            is_required: false,
            help,
        }
    }

    pub const fn taking(name: &'static str, takes: Takes, help: &'static str) -> QueryOption {
        QueryOption {
            name,
            takes,
            is_required: false,
            help,
        }
    }

    pub const fn required(self) -> QueryOption {
        QueryOption {
            is_required: true,
            ..self
        }
    }
}

/// One way to answer a query.
///
/// It fits a call if the game is of one of its `kinds`, it honours every word, option and method that was asked for, and
/// its `conditions` hold. So no word is ever ignored. At most one case fits, whatever their order.
pub struct Case {
    pub query: &'static str,
    /// With none, the subject is data and not a game.
    pub kinds: &'static [Kind],
    /// The words and options of the query's record that it honours.
    pub honours: &'static [&'static str],
    /// What `method=` may name. Unless the record has that option itself, these make it known.
    pub methods: &'static [&'static str],
    /// Words, options and fields that only this case has. It honours them.
    pub more_words: &'static [Word],
    pub more_options: &'static [QueryOption],
    pub more_fields: &'static [Field],
    pub conditions: &'static [Condition],
    /// It works on a compact view of the game. The cases for the plain view fit only what no such case does.
    pub is_shortcut: bool,
    pub run: fn(&Call) -> SourceResult<Record>,
}

impl Case {
    pub const fn new(
        query: &'static str,
        kinds: &'static [Kind],
        run: fn(&Call) -> SourceResult<Record>,
    ) -> Case {
        Case {
            query,
            kinds,
            honours: &[],
            methods: &[],
            more_words: &[],
            more_options: &[],
            more_fields: &[],
            conditions: &[],
            is_shortcut: false,
            run,
        }
    }

    pub const fn honouring(self, honours: &'static [&'static str]) -> Case {
        Case { honours, ..self }
    }

    pub const fn methods(self, methods: &'static [&'static str]) -> Case {
        Case { methods, ..self }
    }

    pub const fn provided(self, conditions: &'static [Condition]) -> Case {
        Case { conditions, ..self }
    }

    pub const fn shortcut(self) -> Case {
        Case {
            is_shortcut: true,
            ..self
        }
    }

    pub const fn words(self, more_words: &'static [Word]) -> Case {
        Case { more_words, ..self }
    }

    pub const fn options(self, more_options: &'static [QueryOption]) -> Case {
        Case {
            more_options,
            ..self
        }
    }

    pub const fn fields(self, more_fields: &'static [Field]) -> Case {
        Case {
            more_fields,
            ..self
        }
    }

    /// Whether it is for this kind of game; or, without one, for data.
    pub fn serves(&self, kind: Option<Kind>) -> bool {
        match kind {
            Some(kind) => self.kinds.contains(&kind),
            None => self.kinds.is_empty(),
        }
    }

    pub fn takes(&self, name: &str) -> bool {
        self.honours.contains(&name)
            || self.more_words.iter().any(|word| word.name == name)
            || self.more_options.iter().any(|option| option.name == name)
    }
}
