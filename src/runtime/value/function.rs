//! Functions as values. `eval` calls them.

use std::sync::Arc;

use super::Value;
use super::collection::Extent;
use crate::diagnostic::SourceResult;
use crate::runtime::catalogue::Builtin;
use crate::runtime::eval::Context;
use crate::runtime::ir;

type Body = dyn Fn(&Context, &[Value]) -> SourceResult<Value> + Send + Sync;

pub enum Function {
    Closure(Closure),
    Builtin(&'static Builtin),
    /// Part of an answer, such as a bid function.
    Native {
        text: String,
        arity: usize,
        body: Box<Body>,
    },
}

pub struct Closure {
    pub code: Arc<ir::Function>,
    pub captured: Vec<Value>,
    pub(super) extent: Extent,
}

impl Function {
    /// True for closures of one text over identical values.
    pub(super) fn is_same(&self, other: &Function) -> bool {
        match (self, other) {
            (Function::Closure(a), Function::Closure(b)) => {
                Arc::ptr_eq(&a.code, &b.code) && Value::are_identical(&a.captured, &b.captured)
            }
            _ => false,
        }
    }
}

impl Value {
    pub fn closure(code: Arc<ir::Function>, captured: Vec<Value>) -> Value {
        Value::Function(Arc::new(Function::Closure(Closure {
            code,
            extent: Extent::of(&captured),
            captured,
        })))
    }

    /// A function of `arity` arguments that prints as `text`.
    pub fn function(
        text: impl Into<String>,
        arity: usize,
        body: impl Fn(&Context, &[Value]) -> SourceResult<Value> + Send + Sync + 'static,
    ) -> Value {
        Value::Function(Arc::new(Function::Native {
            text: text.into(),
            arity,
            body: Box::new(body),
        }))
    }
}
