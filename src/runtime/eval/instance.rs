//! A game or a strategy with values for its parameters.

use std::sync::Arc;

use super::Context;
use super::expression::{Frame, UNSET};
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
            let value = given
                .clone()
                .map_or_else(|| Frame::new(cx, &mut slots).eval(&parameter.default), Ok)?;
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
        let Definition {
            name: whose,
            parameters,
            ..
        } = &*self.definition;
        let mut given = self.given.clone();
        let names = || parameters.iter().map(|parameter| parameter.name.clone());
        for (order, (name, value)) in arguments.iter().enumerate() {
            let place = name
                .clone()
                .map_or(Some(order), |name| names().position(|known| known == name))
                .and_then(|place| given.get_mut(place));
            *place.ok_or_else(|| match name {
                Some(name) => Diagnostic::new(format!("{whose} has no parameter `{name}`"))
                    .suggest(name.as_str(), names()),
                None => Diagnostic::new(format!(
                    "{whose} has only {}",
                    counted(parameters.len(), "parameter")
                )),
            })? = Some(value.clone());
        }
        Instance::with_given(cx, &self.definition, given)
    }

    pub fn parameters(&self) -> impl Iterator<Item = (Symbol, &Value)> {
        self.definition
            .parameters
            .iter()
            .map(|parameter| (parameter.name.clone(), &self.slots[parameter.slot]))
    }

    /// `Hawk`, or `Hawk(c = 6)`.
    pub fn name(&self) -> String {
        let shown = |value: &Value| {
            Some(value.brief())
                .filter(|text| text.len() <= 40)
                .unwrap_or("…".into())
        };
        let given = self
            .parameters()
            .zip(&self.given)
            .filter(|(_, given)| given.is_some());
        let arguments: Vec<_> = given
            .map(|((name, value), _)| format!("{name} = {}", shown(value)))
            .collect();
        let name = self.definition.name.clone();
        if arguments.is_empty() {
            name.to_string()
        } else {
            format!("{name}({})", arguments.join(", "))
        }
    }
}
