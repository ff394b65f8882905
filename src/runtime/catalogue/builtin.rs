//! The record of a built-in function.

use std::ops::Index;

use super::Shape;
use crate::diagnostic::SourceResult;
use crate::runtime::eval::Context;
use crate::runtime::value::Value;
use crate::source::Span;

pub struct Builtin {
    pub name: &'static str,
    pub parameters: &'static [Parameter],
    pub returns: Shape,
    pub help: &'static str,
    /// An expression that is true. A test runs it.
    pub example: &'static str,
    pub run: fn(&Context, &Arguments) -> SourceResult<Value>,
}

#[derive(Clone, Copy)]
pub struct Parameter {
    pub name: &'static str,
    pub shape: Shape,
    pub is_optional: bool,
    /// Further arguments may follow this one.
    pub repeats: bool,
    /// It is the path of a file that the built-in reads.
    pub is_file: bool,
}

impl Parameter {
    pub const fn new(name: &'static str, shape: Shape) -> Parameter {
        Parameter {
            name,
            shape,
            is_optional: false,
            repeats: false,
            is_file: false,
        }
    }

    pub const fn optional(name: &'static str, shape: Shape) -> Parameter {
        Parameter {
            is_optional: true,
            ..Parameter::new(name, shape)
        }
    }

    fn in_signature(&self) -> String {
        let name = self.name;
        if self.is_optional {
            format!("[{name}]")
        } else if self.repeats {
            format!("{name}, …")
        } else {
            name.into()
        }
    }
}

impl Builtin {
    pub fn reads_file(&self) -> bool {
        self.parameters.iter().any(|parameter| parameter.is_file)
    }

    pub fn accepts(&self, arguments: usize) -> bool {
        let required = self
            .parameters
            .iter()
            .filter(|parameter| !parameter.is_optional)
            .count();
        arguments >= required
            && (arguments <= self.parameters.len()
                || self.parameters.iter().any(|last| last.repeats))
    }

    /// `repeated(game, [discount])`.
    pub fn signature(&self) -> String {
        let parameters: Vec<String> = self
            .parameters
            .iter()
            .map(Parameter::in_signature)
            .collect();
        format!("{}({})", self.name, parameters.join(", "))
    }
}

/// The arguments in the order of the parameters. Indexing reads a required one.
pub struct Arguments<'a> {
    pub values: &'a [Option<Value>],
    /// The whole call, if it is written in the source.
    pub span: Option<Span>,
}

impl Arguments<'_> {
    pub fn get(&self, position: usize) -> Option<&Value> {
        self.values.get(position)?.as_ref()
    }
}

impl Index<usize> for Arguments<'_> {
    type Output = Value;
    fn index(&self, position: usize) -> &Value {
        self.get(position)
            .expect("the call was checked to have its required arguments")
    }
}
