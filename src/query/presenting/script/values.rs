//! Values as expressions that give them again. What no expression gives is refused.

use std::sync::Arc;

use super::rules::{self, function_name};
use super::{Draft, Id, Script, binding, checked};
use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::runtime::eval::{self, Game};
use crate::runtime::rules::continuous::Interval;
use crate::runtime::value::{Function, Index, Sequence, Value};
use crate::syntax::{self, is_plain_name};
use selten_game::Symbol;

/// Past this many, the labels in data stand in quotes alone.
const MOST_LABELS_DECLARED: usize = 200;

/// Whether its items are read by their positions from 1, and in no other way.
fn is_plain(items: &Sequence) -> bool {
    matches!(items.index, Index::From(1))
}

fn has_label(value: &Value) -> bool {
    match value {
        Value::Tuple(items) | Value::List(items) => items.iter().any(has_label),
        Value::Map(map) => map
            .iter()
            .any(|(key, value)| has_label(key) || has_label(value)),
        _ => value.is_label(),
    }
}

/// An approximate number of this size.
pub fn approximate(size: &impl std::fmt::Display) -> String {
    format!("exp(0) * ({size})")
}

/// A label in quotes, so that it needs no declaring.
pub fn quoted(label: &str) -> SourceResult<String> {
    if label.contains(['\n', '\r']) {
        bail!("the label {label:?} has a line break");
    }
    Ok(syntax::quoted(label))
}

impl Script<'_> {
    /// A value in place of a parameter's default. The parameters before it could hide a name there, so it has none
    /// but that of a definition of its own.
    pub(super) fn argument(&mut self, parameter: Symbol, value: &Value) -> SourceResult<Draft> {
        let expression = self.expression(value)?;
        if value.is_literal() || matches!(expression.0[..], [super::Piece::Name(_)]) {
            return Ok(expression);
        }
        let mut draft = Draft::default();
        draft.name(self.define(&format!("given_{parameter}"), expression));
        Ok(draft)
    }

    /// The statement that defines a value as `id`.
    pub(super) fn data(&mut self, value: &Value, id: Id) -> SourceResult<Draft> {
        let expression = self.expression(value)?;
        if !has_label(value) {
            return Ok(binding(id, expression));
        }

        // The rules may test it against labels that it does not hold, which the checker refuses of a bare literal.
        let mut draft = Draft::default();
        draft.text("(x => x)(").append(expression).text(")");
        Ok(binding(id, draft))
    }

    pub(super) fn expression(&mut self, value: &Value) -> SourceResult<Draft> {
        let mut draft = Draft::default();
        self.write(value, &mut draft)?;
        Ok(draft)
    }

    /// With commas between them.
    pub(super) fn expressions(&mut self, values: &[Value]) -> SourceResult<Draft> {
        let mut draft = Draft::default();
        self.write_all(values, &mut draft)?;
        Ok(draft)
    }

    pub(super) fn note_label(&mut self, label: Symbol) {
        if !self.labels.contains(&label) && is_plain_name(label.as_str()) {
            self.labels.insert(label);
        }
    }

    fn write(&mut self, value: &Value, draft: &mut Draft) -> SourceResult<()> {
        self.cx.tick()?;
        match value {
            Value::Truth(truth) => draft.text(&truth.to_string()),
            Value::Number(number) => draft.text(&number.to_string()),
            Value::Approximate(_) | Value::Irrational(_) => {
                draft.text(&value.operand()?.expression())
            }
            Value::Text(label) => {
                // Queries about the saved game can then name it without quotes. No built-in starts with a capital.
                if label.as_str().starts_with(char::is_uppercase)
                    && self.labels.len() < MOST_LABELS_DECLARED
                {
                    self.note_label(label.clone());
                }
                draft.text(&quoted(label.as_str())?)
            }
            Value::Member(family, index) => {
                draft.text(&format!("{}[{index}]", quoted(family.as_str())?))
            }
            Value::Instance(instance) => {
                self.write_all(
                    &instance.indexes,
                    draft.text(&format!("{}(", instance.family)),
                )?;
                draft.text(")")
            }
            Value::List(items) if is_plain(items) => {
                self.write_all(items, draft.text("["))?;
                draft.text("]")
            }
            Value::Tuple(parts) if is_plain(parts) && !parts.is_empty() => {
                self.write_all(parts, draft.text("("))?;
                draft.text(if parts.len() == 1 { ",)" } else { ")" })
            }
            Value::Tuple(_) | Value::List(_) => {
                bail!(
                    "{} is read by player or by variable, and a written one would not be",
                    value.described()
                )
            }
            Value::Map(map) if map.is_empty() => draft.text("{k: k for k in []}"),
            Value::Map(map) => {
                for (position, (key, value)) in map.iter().enumerate() {
                    self.write(key, draft.text(if position == 0 { "{" } else { ", " }))?;
                    self.write(value, draft.text(": "))?;
                }
                draft.text("}")
            }
            Value::Function(function) if let Function::Builtin(builtin) = &**function => {
                draft.text(builtin.name)
            }
            Value::Function(function) => draft.name(self.function_definition(function)?),
            Value::Game(game) => draft.name(self.game_definition(game)?),
            Value::Object(_) if let Some(Interval(low, high)) = value.downcast() => {
                self.write_all(&[low.clone(), high.clone()], draft.text("interval("))?;
                draft.text(")")
            }
            Value::Object(object) if self.gives_again(&object.text()) => draft.text(&object.text()),
            Value::Object(_) | Value::Formula(_) | Value::Record(_) => {
                return Err(unwritable(value));
            }
        };
        Ok(())
    }

    fn write_all(&mut self, values: &[Value], draft: &mut Draft) -> SourceResult<()> {
        for (position, value) in values.iter().enumerate() {
            self.write(value, draft.text(if position == 0 { "" } else { ", " }))?;
        }
        Ok(())
    }

    /// A function is written once, however often it comes.
    fn function_definition(&mut self, function: &Arc<Function>) -> SourceResult<Id> {
        if let Some((_, id)) = self.functions.get(&Arc::as_ptr(function)) {
            return Ok(*id);
        }
        let Function::Closure(closure) = &**function else {
            return Err(unwritable(&Value::Function(function.clone())));
        };
        let id = self.open(
            function_name(&closure.code.origin).unwrap_or("function"),
            false,
        );
        let draft = self.closure(closure, id)?;
        self.close(id, draft);
        self.functions
            .insert(Arc::as_ptr(function), (function.clone(), id));
        Ok(id)
    }

    /// So is a game.
    fn game_definition(&mut self, game: &Game) -> SourceResult<Id> {
        if let Some((_, id)) = self.games.iter().find(|(known, _)| known.is_same(game)) {
            return Ok(*id);
        }
        let id = self.open(&rules::preferred_name(game), false);
        let draft = self.game(game, id)?;
        self.close(id, draft);
        self.games.push((game.clone(), id));
        Ok(id)
    }

    /// Whether this text, with none of the user's names, is an expression whose value prints as the text. A rounded
    /// number prints with `≈`, and a part that is left out as `…`, so neither passes.
    fn gives_again(&self, text: &str) -> bool {
        let Ok(scope) = checked(self.cx, &format!("let again = {text}")) else {
            return false;
        };
        let value = scope
            .globals()
            .next()
            .and_then(|(global, ..)| eval::define(self.cx, global).ok());
        value.is_some_and(|value| value.to_string() == text)
    }
}

fn unwritable(value: &Value) -> Diagnostic {
    Diagnostic::new(format!(
        "no expression is known to give {} again",
        value.described()
    ))
}
