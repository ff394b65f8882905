//! Looking into values: `x[i]`, `x.field`, `x in xs` and `type(player)`.

use super::Context;
use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::runtime::value::{Index, Map, Sequence, Value};
use selten_game::Symbol;

#[inline]
pub fn index(base: &Value, index: &Value) -> SourceResult<Value> {
    match base {
        Value::List(items) | Value::Tuple(items) => item(items, index).cloned(),
        Value::Map(map) => entry(map, index).cloned(),
        Value::Instance(state) => item(&state.indexes, index).cloned(),
        Value::Text(family) => Ok(Value::Member(family.clone(), index.integer()?)),
        _ => bail!("{} cannot be indexed with `[ ]`", base.described()),
    }
}

#[inline]
fn item<'a>(items: &'a Sequence, index: &Value) -> SourceResult<&'a Value> {
    let number = match (&items.index, index) {
        (Index::Players(players), _) if !index.is_number() => {
            return Ok(&items[index.position_in(players, "a player")?]);
        }
        (Index::From(_), Value::Member(_, number)) => *number,
        _ => index.integer()?,
    };
    let first = items.first_index();
    let found = number
        .checked_sub(first)
        .and_then(|position| items.get(usize::try_from(position).ok()?));
    found.ok_or_else(|| match items.len() {
        0 => Diagnostic::new(format!("there is no item {number}: this is empty")),
        count => Diagnostic::new(format!(
            "there is no item {number}: they run from {first} to {}",
            first + (count as i64 - 1)
        )),
    })
}

pub fn entry<'a>(map: &'a Map, key: &Value) -> SourceResult<&'a Value> {
    key.require_comparable()?;
    if let Some(value) = map.get(key) {
        return Ok(value);
    }

    // A play of one move is a tuple of one, and a label from a file is only text.
    if let Some(value) = map.get(&Value::tuple([key])) {
        return Ok(value);
    }
    let text = key.to_string();
    if let Some(value) = map.get(&Value::text(&text)) {
        return Ok(value);
    }
    Err(Diagnostic::new(format!("this map has no key {}", key.brief())).suggest(&text, map.keys()))
}

#[inline]
pub fn contains(cx: &Context, collection: &Value, item: &Value) -> SourceResult<bool> {
    match collection {
        Value::List(items) | Value::Tuple(items) => item.is_among(collection, items),
        Value::Map(map) => item.require_comparable().map(|()| map.contains_key(item)),
        Value::Record(record) => record.contains(cx, item),
        _ => Err(collection.unexpected("a list, a map or a set of equilibria")),
    }
}

pub fn field(cx: &Context, base: &Value, name: &Symbol) -> SourceResult<Value> {
    if let Value::Record(record) = base {
        return record.get(cx, name.as_str());
    }
    if let Value::Tuple(actions) = base
        && let Index::Play(game) = &actions.index
    {
        return crate::runtime::rules::variable(cx, game, actions, name);
    }
    if let Value::Tuple(actions) = base
        && let Index::Variables(variables) = &actions.index
    {
        let found = variables.iter().rfind(|(known, _)| known == name);
        return found.map(|(_, value)| value.clone()).ok_or_else(|| {
            Diagnostic::new(format!(
                "the play {} has no variable `{name}`",
                base.brief()
            ))
            .suggest(name.as_str(), variables.iter().map(|(known, _)| known))
        });
    }
    let error = Diagnostic::new(format!("{} has no field `{name}`", base.described()));
    match base {
        Value::Map(_) => Err(error.help(format!("a map is read with `[{name}]`"))),
        _ => Err(error),
    }
}

pub fn type_of(types: &Value, player: &Value) -> SourceResult<Value> {
    if let Value::Map(types) = types
        && let Some(drawn) = types.get(player)
    {
        return Ok(drawn.clone());
    }
    let error = Diagnostic::new(format!("{player} has no type here"));
    Err(error.help(format!("draw one first: `types {player} ~ …`")))
}
