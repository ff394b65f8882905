//! Built-ins on lists, tuples and maps.

use super::numbers::choose;
use crate::bail;
use crate::diagnostic::SourceResult;
use crate::diagnostic::counted;
use crate::runtime::catalogue::{Area, Arguments, Builtin, Parameter, Shape};
use crate::runtime::eval::{Context, arithmetic};
use crate::runtime::value::{Comparer, Index, Sequence, Value};
use indexmap::IndexSet;
use itertools::{Either, Itertools};
use rustc_hash::FxBuildHasher;
use selten_math::Rational;
use std::cmp::Ordering;

const LIST: Shape = Shape::List(&Shape::Any);
const XS: Parameter = Parameter::new("xs", LIST);
const COLLECTION: Parameter = Parameter::new("xs", Shape::Any);
const ITEM: Parameter = Parameter::new("x", Shape::Any);
const BY: Parameter = Parameter::optional("by", Shape::Function);
const SEVERAL: &[Parameter] = &[Parameter {
    repeats: true,
    ..COLLECTION
}];

pub static AREA: Area = Area {
    builtins: &[
        Builtin {
            name: "len",
            parameters: &[COLLECTION],
            returns: Shape::Count,
            help: "How many items a list, a tuple or a map has.",
            example: "len(0..10) == 11",
            run: |_, given| match &given[0] {
                Value::Map(map) => Ok(map.len().into()),
                list => Ok(list.items()?.len().into()),
            },
        },
        Builtin {
            name: "sum",
            parameters: &[COLLECTION],
            returns: Shape::Any,
            help: "The sum of the items, or of a map's values.",
            example: "sum([1/2, 1/3]) == 5/6",
            run: |cx, given| arithmetic::sum(cx, contents(&given[0])?),
        },
        Builtin {
            name: "mean",
            parameters: &[COLLECTION],
            returns: Shape::Any,
            help: "The average of the items, or of a map's values.",
            example: "mean([1, 2]) == 3/2",
            run: mean,
        },
        Builtin {
            name: "product",
            parameters: &[COLLECTION],
            returns: Shape::Number,
            help: "The product of the items, or of a map's values.",
            example: "product(1..5) == 120",
            run: product,
        },
        Builtin {
            name: "min",
            parameters: SEVERAL,
            returns: Shape::Any,
            help: "The least item of a list, or the least of several arguments.",
            example: "min(3, 1/2) == 1/2 and min([4, 2]) == 2",
            run: |cx, given| extreme(cx, given, Ordering::Less),
        },
        Builtin {
            name: "max",
            parameters: SEVERAL,
            returns: Shape::Any,
            help: "The greatest item of a list, or the greatest of several arguments.",
            example: "max(3, 1/2) == 3 and max([4, 2]) == 4",
            run: |cx, given| extreme(cx, given, Ordering::Greater),
        },
        Builtin {
            name: "argmin",
            parameters: &[COLLECTION, BY],
            returns: Shape::Any,
            help: "The first index or key of the least value; with a function, the first item that minimises it.",
            example: "argmin([5, 2, 2]) == 2 and argmin(0..9, x => (x - 3)^2) == 3",
            run: |cx, given| place_of_extreme(cx, given, Ordering::Less),
        },
        Builtin {
            name: "argmax",
            parameters: &[COLLECTION, BY],
            returns: Shape::Any,
            help: "The first index or key of the greatest value; with a function, the first item that maximises it.",
            example: "argmax({Low: 1, High: 2}) == High",
            run: |cx, given| place_of_extreme(cx, given, Ordering::Greater),
        },
        Builtin {
            name: "sort",
            parameters: &[XS, BY],
            returns: LIST,
            help: "The items in rising order, or in that of a function of them. Ties keep their order.",
            example: "sort([3, 1, 2]) == [1, 2, 3] and sort([1, 2], x => -x) == [2, 1]",
            run: sort,
        },
        Builtin {
            name: "distinct",
            parameters: &[XS],
            returns: LIST,
            help: "The items without repeats, in the order in which they first come.",
            example: "distinct([2, 1, 2]) == [2, 1]",
            run: distinct,
        },
        Builtin {
            name: "all",
            parameters: &[XS],
            returns: Shape::Truth,
            help: "Whether every item is true. A comprehension stops at the first that is not.",
            example: "all([x > 0 for x in 1..3])",
            run: |_, given| Ok(Value::Truth(!holds_truth(&given[0], false)?)),
        },
        Builtin {
            name: "any",
            parameters: &[XS],
            returns: Shape::Truth,
            help: "Whether some item is true. A comprehension stops at the first that is.",
            example: "any([x > 2 for x in 1..3])",
            run: |_, given| Ok(Value::Truth(holds_truth(&given[0], true)?)),
        },
        Builtin {
            name: "count",
            parameters: &[COLLECTION, ITEM],
            returns: Shape::Count,
            help: "How often x occurs among the items.",
            example: "count([1, 2, 1], 1) == 2",
            run: count,
        },
        Builtin {
            name: "keys",
            parameters: &[Parameter::new("map", Shape::Map(&Shape::Any))],
            returns: LIST,
            help: "A map's keys, in its order.",
            example: "keys({Heads: 1/2, Tails: 1/2}) == [Heads, Tails]",
            run: |_, given| Ok(Value::list(given[0].entries()?.keys())),
        },
        Builtin {
            name: "index_of",
            parameters: &[XS, ITEM],
            returns: Shape::Count,
            help: "The index at which x first occurs.",
            example: "index_of({Low, High}, High) == 2",
            run: index_of,
        },
        Builtin {
            name: "zip",
            parameters: &[Parameter {
                repeats: true,
                ..XS
            }],
            returns: LIST,
            help: "The tuples of the first items, the second items and so on, of lists of one length.",
            example: "zip([1, 2], [3, 4]) == [(1, 3), (2, 4)]",
            run: zip,
        },
        Builtin {
            name: "transpose",
            parameters: &[Parameter::new("rows", LIST)],
            returns: LIST,
            help: "The columns of a list of rows.",
            example: "transpose([[1, 2], [3, 4]]) == [[1, 3], [2, 4]]",
            run: transpose,
        },
        Builtin {
            name: "enumerate",
            parameters: &[XS],
            returns: LIST,
            help: "A pair of its index and itself for each item.",
            example: "enumerate([5, 6]) == [(1, 5), (2, 6)]",
            run: enumerate,
        },
        Builtin {
            name: "reverse",
            parameters: &[XS],
            returns: LIST,
            help: "The items from the last to the first.",
            example: "reverse(1..3) == [3, 2, 1]",
            run: |cx, given| gathered(cx, given[0].items()?.iter().rev().cloned()),
        },
        Builtin {
            name: "subsets",
            parameters: &[XS, Parameter::optional("size", Shape::Count)],
            returns: LIST,
            help: "Every sublist, the shortest first; or those of one size.",
            example: "subsets([1, 2]) == [[], [1], [2], [1, 2]] and len(subsets(1..5, 2)) == 10",
            run: subsets,
        },
        Builtin {
            name: "permutations",
            parameters: &[XS, Parameter::optional("size", Shape::Count)],
            returns: LIST,
            help: "Every order of the items, or of that many of them.",
            example: "permutations([1, 2]) == [[1, 2], [2, 1]] and len(permutations(1..4, 2)) == 12",
            run: permutations,
        },
    ],
    ..Area::EMPTY
};

/// The items of a list or a tuple, or the values of a map.
fn contents(collection: &Value) -> SourceResult<impl Iterator<Item = &Value> + Clone> {
    let map = if let Value::Map(map) = collection {
        Some(map)
    } else {
        None
    };
    let items: &[Value] = if map.is_some() {
        &[]
    } else {
        collection.items()?
    };
    Ok(items
        .iter()
        .chain(map.into_iter().flat_map(|map| map.values())))
}

fn mean(cx: &Context, given: &Arguments) -> SourceResult<Value> {
    let items = contents(&given[0])?;
    let count = items.clone().count();
    if count == 0 {
        bail!("an empty list has no mean");
    }
    arithmetic::divide(&arithmetic::sum(cx, items)?, &count.into())
}

fn product(cx: &Context, given: &Arguments) -> SourceResult<Value> {
    let mut product = Value::from(Rational::ONE);
    for factor in contents(&given[0])? {
        product = cx.paced(arithmetic::multiply(&product, factor)?)?;
    }
    Ok(product)
}

/// Whether some item is this truth value. All must be truth values.
fn holds_truth(list: &Value, wanted: bool) -> SourceResult<bool> {
    let mut is_found = false;
    for item in list.items()?.iter() {
        is_found |= item.truth()? == wanted;
    }
    Ok(is_found)
}

fn count(_: &Context, given: &Arguments) -> SourceResult<Value> {
    let wanted = &given[1];
    let mut count = 0;
    for item in contents(&given[0])? {
        count += usize::from(item.equals(wanted)?);
    }
    Ok(count.into())
}

fn index_of(_: &Context, given: &Arguments) -> SourceResult<Value> {
    let list = &given[0];
    let wanted = &given[1];
    let items = list.items()?;
    wanted.require_comparable()?;
    list.require_comparable()?;
    match items.iter().position(|item| item == wanted) {
        Some(position) => Ok((items.first_index() + position as i64).into()),
        None => bail!("{} is not in {}", wanted.brief(), list.brief()),
    }
}

/// The position and the value of the first that no other beats.
fn first_extreme<'a>(
    cx: &Context,
    mut values: impl Iterator<Item = &'a Value>,
    wanted: Ordering,
    compare: Comparer,
) -> SourceResult<(usize, &'a Value)> {
    let Some(first) = values.next() else {
        bail!("an empty list has no least or greatest item")
    };
    let mut best = (0, first);
    for (position, value) in (1..).zip(values) {
        if compare(cx.paced(value)?, best.1)? == wanted {
            best = (position, value);
        }
    }
    Ok(best)
}

/// The same where rounding does not decide it. Near ties among those that are beaten do no harm.
fn proved_extreme<'a>(
    cx: &Context,
    values: impl Iterator<Item = &'a Value> + Clone,
    wanted: Ordering,
) -> SourceResult<(usize, &'a Value)> {
    if let Ok(best) = first_extreme(cx, values.clone(), wanted, Value::compare) {
        return Ok(best);
    }

    // Some comparison failed. Only those with the rivals of the one that leads in floats need to hold.
    let (_, leader) = first_extreme(cx, values.clone(), wanted, Value::compare_as_rounded)?;
    let rivals: Vec<(usize, &Value)> = values
        .enumerate()
        .filter(|(_, value)| !surely_beats(leader, value, wanted))
        .collect();
    let contenders = rivals.iter().map(|(_, value)| *value);
    let (best, _) = first_extreme(cx, contenders, wanted, Value::compare)?;
    Ok(rivals[best])
}

fn surely_beats(leader: &Value, other: &Value, wanted: Ordering) -> bool {
    leader.compare(other).is_ok_and(|order| order == wanted)
}

fn extreme(cx: &Context, given: &Arguments, wanted: Ordering) -> SourceResult<Value> {
    let values = match given.values.len() {
        1 => Either::Left(contents(&given[0])?),
        _ => Either::Right(given.values.iter().flatten()),
    };
    let error = match proved_extreme(cx, values.clone(), wanted) {
        Ok((_, best)) => return Ok(best.clone()),
        Err(error) => error,
    };

    // Of numbers too close to tell apart either will do, and the result is approximate.
    let (_, leader) = first_extreme(cx, values.clone(), wanted, Value::compare_as_rounded)?;
    if !leader.is_number() {
        return Err(error);
    }
    let mut best = leader.clone();
    for rival in values.filter(|value| !surely_beats(leader, value, wanted)) {
        best = arithmetic::finite(best.operand()?.or(rival.operand()?))?;
    }
    Ok(best)
}

fn distinct(cx: &Context, given: &Arguments) -> SourceResult<Value> {
    given[0].require_comparable()?;
    let mut seen = IndexSet::with_hasher(FxBuildHasher);
    for item in given[0].items()?.iter() {
        seen.insert(cx.paced(item)?);
    }
    Ok(Value::list(seen))
}

/// The list of these values, which may be very many.
fn gathered(cx: &Context, values: impl Iterator<Item = Value>) -> SourceResult<Value> {
    let mut list = Sequence::new(Vec::new(), Index::From(1));
    let mut weight = 0;
    for value in values {
        weight += value.weight();
        Sequence::require_room(weight)?;
        list.push(cx.paced(value)?);
    }
    Value::List(list.into()).within_limits()
}

fn ranks(cx: &Context, items: &[Value], by: &Value) -> SourceResult<Vec<Value>> {
    items
        .iter()
        .map(|item| cx.call(by, std::slice::from_ref(item)))
        .collect()
}

fn place_of_extreme(cx: &Context, given: &Arguments, wanted: Ordering) -> SourceResult<Value> {
    if let Some(by) = given.get(1) {
        let items = given[0].items()?;
        return Ok(items[proved_extreme(cx, ranks(cx, items, by)?.iter(), wanted)?.0].clone());
    }
    let (position, _) = proved_extreme(cx, contents(&given[0])?, wanted)?;
    Ok(match &given[0] {
        Value::Map(map) => map.keys()[position].clone(),
        other => match &other.items()?.index {
            Index::From(first) => (first + position as i64).into(),
            _ => (position + 1).into(),
        },
    })
}

fn sort(cx: &Context, given: &Arguments) -> SourceResult<Value> {
    let items = given[0].items()?;
    let ranks = given.get(1).map(|by| ranks(cx, items, by)).transpose()?;
    // Approximate numbers that are too close to tell apart read the same in either order.
    let is_order_unseen = ranks.is_none()
        && items
            .iter()
            .all(|item| matches!(item, Value::Approximate(_)));
    let compare: Comparer = if is_order_unseen {
        Value::compare_as_rounded
    } else {
        Value::compare
    };
    let order = Value::order(ranks.as_deref().unwrap_or(items), |a, b| {
        compare(cx.paced(a)?, b)
    })?;
    gathered(
        cx,
        order.into_iter().map(|position| items[position].clone()),
    )
}

fn zip(cx: &Context, given: &Arguments) -> SourceResult<Value> {
    let lists = given
        .values
        .iter()
        .flatten()
        .map(Value::items)
        .collect::<SourceResult<Vec<_>>>()?;
    if let Some(odd) = lists.iter().find(|list| list.len() != lists[0].len()) {
        bail!(
            "`zip` needs lists of one length, but these have {} and {} items",
            lists[0].len(),
            odd.len()
        );
    }
    Sequence::require_room(lists.len().saturating_mul(lists[0].len()))?;
    gathered(
        cx,
        (0..lists[0].len()).map(|position| Value::tuple(lists.iter().map(|list| &list[position]))),
    )
}

fn transpose(cx: &Context, given: &Arguments) -> SourceResult<Value> {
    let rows = given[0].items()?.iter().map(Value::items);
    let rows = rows.collect::<SourceResult<Vec<_>>>()?;
    let width = rows.first().map_or(0, |row| row.len());
    if let Some(odd) = rows.iter().position(|row| row.len() != width) {
        let length = counted(rows[odd].len(), "item");
        bail!("row {} has {length}, but row 1 has {width}", odd + 1);
    }
    let columns = (0..width).map(|column| Value::list(rows.iter().map(|row| &row[column])));
    gathered(cx, columns)
}

fn enumerate(cx: &Context, given: &Arguments) -> SourceResult<Value> {
    let items = given[0].items()?;
    let indexed = (items.first_index()..).zip(items.iter());
    gathered(
        cx,
        indexed.map(|(index, item)| Value::tuple([index.into(), item.clone()])),
    )
}

fn subsets(cx: &Context, given: &Arguments) -> SourceResult<Value> {
    let items = given[0].items()?;
    let sizes = match given.get(1).map(Value::count).transpose()? {
        Some(size) => size..=size.min(items.len()),
        None => 0..=items.len(),
    };

    // They are counted before any is made.
    let mut weight = 0usize;
    for size in sizes.clone() {
        let subsets = choose(cx, items.len(), size)?.count().unwrap_or(usize::MAX);
        weight = weight.saturating_add(subsets.saturating_mul(size));
        Sequence::require_room(weight)?;
    }
    let subsets = sizes.flat_map(|size| items.iter().combinations(size));
    gathered(cx, subsets.map(Value::list))
}

fn permutations(cx: &Context, given: &Arguments) -> SourceResult<Value> {
    let items = given[0].items()?;
    let size = given.get(1).map_or(Ok(items.len()), Value::count)?;
    if size > items.len() {
        return Ok(Value::list([false; 0]));
    }
    Sequence::require_room(
        (items.len() - size + 1..=items.len()).fold(size, usize::saturating_mul),
    )?;
    gathered(cx, items.iter().permutations(size).map(Value::list))
}
