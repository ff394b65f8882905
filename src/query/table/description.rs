//! `show` and `info`.

use itertools::Itertools;

use super::{Subject, TABLE};
use crate::diagnostic::{SourceResult, counted, listed};
use crate::query::presenting::table_figure;
use crate::runtime::call::Call;
use crate::runtime::catalogue::{Case, Field, Shape};
use crate::runtime::value::{Page, Record, Style, Value};

/// How many columns, and how many tables of a game of many players, are printed before the rest is summarised.
const SCREEN_COLUMNS: usize = 13;
const SCREEN_TABLES: usize = 9;

pub(super) const SHOW: Case = Case::new("show", TABLE, show).fields(&[
    Field::new("players", Shape::Any, "the players, in order"),
    Field::new("actions", Shape::Any, "by player, in a table"),
    Field::new(
        "table",
        Shape::Map(&Shape::Numbers),
        "the payoffs of each tuple of actions, in a table",
    ),
]);

fn show(call: &Call) -> SourceResult<Record> {
    let subject = Subject::of(call)?;
    let printed = Subject::of(call)?;
    Ok(subject
        .drawn(Record::new(), |subject, style| {
            table_figure(&subject.table, style, &[])
        })
        .with("players", Value::list(subject.players.iter()))
        .with(
            "actions",
            subject.for_each_player(|player| Value::list(subject.table.actions(player))),
        )
        .lazy("table", move |cx| {
            let entry = |cell| {
                cx.tick().map(|()| {
                    (
                        subject.cell_value(cell),
                        subject.by_player(subject.table.payoffs_at(cell)),
                    )
                })
            };
            (0..subject.table.cells())
                .map(entry)
                .collect::<SourceResult<Vec<_>>>()
                .map(Value::map)
        })
        .printed(move |_, style| Ok(page(&printed, style))))
}

fn page(subject: &Subject, style: &Style) -> Page {
    let Subject {
        name,
        table,
        players,
    } = subject;
    let unit = style.unit();
    let mut page = Page::new(match &players[..] {
        [first, second, ..] => {
            let order = if players.len() > 4 {
                "the players in order".into()
            } else {
                players.iter().join(", ")
            };
            format!(
                "{name}: {first} chooses the row and {second} the column; {unit}s are for {order}"
            )
        }
        _ => format!("{name}: the {unit} of each action of {}", players[0]),
    });
    tabulate(&mut page, subject, style, &|cell| {
        style.payoffs(table.payoffs_at(cell))
    });
    page
}

/// Adds a grid of the cells' texts for each choice of the players after the first two.
pub(super) fn tabulate(
    page: &mut Page,
    subject: &Subject,
    style: &Style,
    text: &dyn Fn(usize) -> String,
) {
    let Subject { table, players, .. } = subject;
    let cut = |count: usize, most| {
        if style.in_full {
            count
        } else {
            count.min(most)
        }
    };
    let height = table.actions(0).len();
    let names = if players.len() > 1 {
        table.actions(1)
    } else {
        &[]
    };
    let width = names.len().max(1);
    let count = table.stride(0) / names.len().max(1);
    let rows = cut(height, style.rows());
    let columns = cut(width, SCREEN_COLUMNS);
    let tables = cut(count, SCREEN_TABLES);
    for start in 0..tables {
        if players.len() > 2 {
            let moves = players
                .iter()
                .zip(subject.actions_at(start))
                .skip(2)
                .map(|(who, action)| format!("{who} plays {action}"));
            page.gap()
                .line(format!("If {}:", listed(&moves.collect::<Vec<_>>(), "and")));
        }
        let header = names
            .first()
            .map(|_| String::new())
            .into_iter()
            .chain(names.iter().take(columns).map(ToString::to_string));
        let row = |row: usize| {
            let cells = (0..columns).map(|column| text(start + table.cell(&[row, column])));
            [table.actions(0)[row].to_string()]
                .into_iter()
                .chain(cells)
                .collect()
        };
        page.table(header.collect(), (0..rows).map(row));
    }
    page.rest(rows, height, "rows")
        .rest(columns, width, "columns")
        .rest(tables, count, "tables");
}

pub(super) fn info(call: &Call) -> SourceResult<Record> {
    let subject = Subject::of(call)?;
    let table = &subject.table;
    let sizes = subject.table.sizes();
    // As a tree, the players move in order and see nothing, so a node stands alone only if no one had a choice before.
    let nodes = sizes.iter().rev().fold(1, |below, size| 1 + size * below);
    let subgames = 1 + sizes[..sizes.len() - 1]
        .iter()
        .take_while(|&&size| size == 1)
        .count();
    let total = table.constant_sum();
    let symmetric = table.is_symmetric();
    let record = Record::new()
        .with("players", Value::list(subject.players.iter()))
        .with("nodes", nodes)
        .with("infosets", sizes.len())
        .with("subgames", subgames)
        .with(
            "zero_sum",
            total.as_ref().is_some_and(|total| total.is_zero()),
        )
        .with("symmetric", symmetric)
        .with("perfect_recall", true)
        .with("perfect_information", subgames == sizes.len());
    Ok(record.printed(move |_, style| {
        let players = counted(sizes.len(), "player");
        let mut page = Page::new(format!(
            "{} is a game in strategic form with {players}",
            subject.name
        ));
        let actions = |player: usize| {
            vec![
                counted(sizes[player], "action"),
                super::abridged(style, subject.table.actions(player).iter()),
            ]
        };
        subject.tabulate(&mut page, style, &[], actions);
        let sum = match &total {
            Some(total) if total.is_zero() => "zero-sum".into(),
            Some(total) => format!(
                "constant-sum (the {}s add up to {})",
                style.unit(),
                style.payoff(total)
            ),
            None => "not constant-sum".into(),
        };
        let symmetric = if symmetric {
            "symmetric"
        } else {
            "not symmetric"
        };
        page.gap().line(format!(
            "It has {}. It is {sum}, and {symmetric}.",
            counted(subject.table.cells(), "cell")
        ));
        Ok(page)
    }))
}
