//! A game or a strategy with values for its parameters.

use std::sync::Arc;

use super::Context;
use super::expression::{Frame, UNSET};
use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult, counted};
use crate::runtime::ir::Definition;
use crate::runtime::value::Value;
use selten_game::Symbol;

pub struct Instance<Body> {
    pub definition: Arc<Definition<Body>>,
    /// By parameter: the value that replaces its default.
    pub given: Vec<Option<Value>>,
    /// Every slot, with the parameters filled in.
    pub slots: Vec<Value>,
}

impl<Body> Instance<Body> {
    pub fn new(cx: &Context, definition: &Arc<Definition<Body>>) -> SourceResult<Instance<Body>> {
        Instance::with_given(cx, definition, vec![None; definition.parameters.len()])
    }

    /// Defaults are computed afresh, because one may depend on an earlier parameter.
    fn with_given(
        cx: &Context,
        definition: &Arc<Definition<Body>>,
        given: Vec<Option<Value>>,
    ) -> SourceResult<Instance<Body>> {
        let mut slots = vec![UNSET; definition.slots];
        for (parameter, given) in definition.parameters.iter().zip(&given) {
            let value = match given {
                Some(value) => value.clone(),
                None => Frame::new(cx, &mut slots).eval(&parameter.default)?,
            };
            slots[parameter.slot] = value;
        }
        Ok(Instance {
            definition: definition.clone(),
            given,
            slots,
        })
    }

    pub fn with_arguments(
        &self,
        cx: &Context,
        arguments: &[(Option<Symbol>, Value)],
    ) -> SourceResult<Instance<Body>> {
        let mut given = self.given.clone();
        for (order, (name, value)) in arguments.iter().enumerate() {
            given[self.place(order, name.as_ref())?] = Some(value.clone());
        }
        Instance::with_given(cx, &self.definition, given)
    }

    /// The parameter that an argument fills: by its name if it has one, or else by its order.
    fn place(&self, order: usize, name: Option<&Symbol>) -> SourceResult<usize> {
        let whose = &self.definition.name;
        let parameters = &self.definition.parameters;
        let Some(name) = name else {
            if order >= parameters.len() {
                bail!(
                    "{whose} has only {}",
                    counted(parameters.len(), "parameter")
                );
            }
            return Ok(order);
        };
        let names = parameters.iter().map(|parameter| &parameter.name);
        names
            .clone()
            .position(|known| known == name)
            .ok_or_else(|| {
                Diagnostic::new(format!("{whose} has no parameter `{name}`"))
                    .suggest(name.as_str(), names)
            })
    }

    pub fn parameters(&self) -> impl Iterator<Item = (&Symbol, &Value)> {
        self.definition
            .parameters
            .iter()
            .map(|parameter| (&parameter.name, &self.slots[parameter.slot]))
    }

    /// `Hawk`, or `Hawk(c = 6)`.
    pub fn name(&self) -> String {
        let mut arguments = Vec::new();
        for ((name, value), given) in self.parameters().zip(&self.given) {
            if given.is_some() {
                let text = value.brief();
                let shown = if text.len() <= 40 { &text } else { "…" };
                arguments.push(format!("{name} = {shown}"));
            }
        }
        let name = &self.definition.name;
        if arguments.is_empty() {
            name.to_string()
        } else {
            format!("{name}({})", arguments.join(", "))
        }
    }
}
