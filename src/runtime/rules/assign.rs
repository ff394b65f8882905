//! Keeping a move in an indexed variable, as in `A chooses x[k]`.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::diagnostic::SourceResult;
use crate::runtime::eval::access;
use crate::runtime::eval::expression::UNSET;
use crate::runtime::value::{Index, Map, Sequence, Value};

/// `x[i][j] = value`. Consecutive whole numbers index a list, and anything else a map.
pub(super) fn assign(place: &mut Value, indexes: &[Value], value: &Value) -> SourceResult<()> {
    let Some((index, deeper)) = indexes.split_first() else {
        *place = value.clone();
        return Ok(());
    };
    index.require_comparable()?;
    let mut item = value.clone();
    if !deeper.is_empty() {
        item = access::index(place, index).unwrap_or(UNSET);
        assign(&mut item, deeper, value)?;
    }

    // The common case is the next index of a list, which grows in place.
    if let (Value::List(list), Value::Number(number)) = (&mut *place, index)
        && let Some(number) = number.to_i64()
    {
        if list.is_empty() {
            *list = Arc::new(Sequence::new(vec![item], Index::From(number)));
            return Ok(());
        }
        if list.first_index().checked_add(list.len() as i64) == Some(number) {
            Arc::make_mut(list).push(item);
            return Ok(());
        }
    }

    // Any other goes through a map, which becomes a list once its keys have no gap.
    insert(place, index.clone(), item);
    if let Some(list) = as_list(place) {
        *place = list;
    }
    Ok(())
}

/// Sets an entry, and makes the place a map if it is not one.
pub(super) fn insert(place: &mut Value, key: Value, value: Value) {
    if !matches!(place, Value::Map(_)) {
        let mut entries = IndexMap::default();
        if let Value::List(list) | Value::Tuple(list) = place {
            let keys = (list.first_index()..).map(Value::from);
            entries.extend(keys.zip(list.iter().cloned()));
        }
        *place = Value::Map(Arc::new(Map::new(entries)));
    }
    if let Value::Map(map) = place {
        Arc::make_mut(map).insert(key, value);
    }
}

/// A map whose keys are consecutive whole numbers, as a list.
fn as_list(map: &Value) -> Option<Value> {
    let map = map.entries().ok()?;
    let first = map.keys().map(|key| key.integer().ok()).min()??;
    let mut items = Vec::new();
    for offset in 0..map.len() as i64 {
        let key = Value::from(first.checked_add(offset)?);
        items.push(map.get(&key)?.clone());
    }
    Some(Value::List(Arc::new(Sequence::new(
        items,
        Index::From(first),
    ))))
}
