//! `show` and `info` of a table.

use itertools::Itertools;
use selten_math::Rational;

use super::{Subject, TABLE, abridged};
use crate::diagnostic::{SourceResult, counted, listed};
use crate::query::common::info::Info;
use crate::query::common::show::{self, Description};
use crate::query::presenting::table_figure;
use crate::runtime::call::Call;
use crate::runtime::catalogue::{Case, Field, Shape};
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style, Value};

/// How many columns, and how many tables of a game of many players, are printed before the rest is summarised.
const SCREEN_COLUMNS: usize = 13;
const SCREEN_TABLES: usize = 9;

pub(super) const SHOW: Case = Case::new("show", TABLE, show).fields(&[
    Field::new("actions", Shape::Any, "by player, in a table"),
    Field::new(
        "table",
        Shape::Map(&Shape::Numbers),
        "the payoffs of each tuple of actions, in a table",
    ),
]);

fn show(call: &Call) -> SourceResult<Record> {
    let subject = Subject::of(call)?;
    let record = show::record(call, subject.clone())?;
    let actions = subject.for_each_player(|player| Value::list(subject.table.actions(player)));
    Ok(subject
        .drawn(record, |subject, style| {
            table_figure(&subject.table, style, &[])
        })
        .with("actions", actions)
        .lazy("table", move |cx| payoffs_by_cell(cx, &subject)))
}

fn payoffs_by_cell(cx: &Context, subject: &Subject) -> SourceResult<Value> {
    let mut entries = Vec::new();
    for cell in 0..subject.table.cells() {
        cx.tick()?;
        let payoffs = subject.by_player(subject.table.payoffs_at(cell));
        entries.push((subject.cell_value(cell), payoffs));
    }
    Ok(Value::map(entries))
}

impl Description for Subject {
    fn summary(&self, _: &Context, style: &Style) -> SourceResult<String> {
        let unit = style.unit();
        let [first, second, ..] = &self.players[..] else {
            return Ok(format!("the {unit} of each action of {}", self.players[0]));
        };
        let order = if self.players.len() > 4 {
            "the players in order".into()
        } else {
            self.players.iter().join(", ")
        };
        Ok(format!(
            "{first} chooses the row and {second} the column; {unit}s are for {order}"
        ))
    }

    fn print(&self, _: &Context, style: &Style, page: &mut Page) -> SourceResult<()> {
        tabulate(page, self, style, &|cell| {
            style.payoffs(self.table.payoffs_at(cell))
        });
        Ok(())
    }
}

/// Adds a grid of the cells' texts for each choice of the players after the first two.
pub(super) fn tabulate(
    page: &mut Page,
    subject: &Subject,
    style: &Style,
    text: &dyn Fn(usize) -> String,
) {
    let Subject { table, players, .. } = subject;
    let row_names = table.actions(0);
    let column_names = if players.len() > 1 {
        table.actions(1)
    } else {
        &[]
    };
    let width = column_names.len().max(1);
    let grids = table.stride(0) / width;
    let (shown_columns, shown_grids) = if style.in_full {
        (width, grids)
    } else {
        (width.min(SCREEN_COLUMNS), grids.min(SCREEN_TABLES))
    };

    let mut header = Vec::from_iter(
        column_names
            .iter()
            .take(shown_columns)
            .map(ToString::to_string),
    );
    if !header.is_empty() {
        header.insert(0, String::new());
    }

    // The later players' actions change fastest, so the first cells are the corners of the grids.
    for corner in 0..shown_grids {
        if players.len() > 2 {
            let later = players.iter().zip(subject.actions_at(corner)).skip(2);
            let moves = later.map(|(who, action)| format!("{who} plays {action}"));
            page.gap()
                .line(format!("If {}:", listed(&moves.collect_vec(), "and")));
        }
        let mut rows = Vec::new();
        for (row, name) in row_names.iter().enumerate().take(style.rows()) {
            let mut cells = vec![name.to_string()];
            for column in 0..shown_columns {
                cells.push(text(corner + table.cell(&[row, column])));
            }
            rows.push(cells);
        }
        page.table(header.clone(), rows);
    }
    page.rest(style.rows(), row_names.len(), "rows")
        .rest(shown_columns, width, "columns")
        .rest(shown_grids, grids, "tables");
}

pub(super) fn info(call: &Call) -> SourceResult<Record> {
    let subject = Subject::of(call)?;
    let table = &subject.table;
    let sum = table.constant_sum();
    let is_zero_sum = sum == Some(Rational::ZERO);
    let mut info = Info::simultaneous(
        "a game in strategic form",
        table.sizes(),
        is_zero_sum,
        table.is_symmetric(),
    );
    info.details.add(move |_, style, page| {
        subject.tabulate(page, style, &[], |player| {
            let actions = subject.table.actions(player);
            vec![
                counted(actions.len(), "action"),
                abridged(style, actions.iter()),
            ]
        });
        let cells = counted(subject.table.cells(), "cell");
        page.gap()
            .line(match sum.as_ref().filter(|_| !is_zero_sum) {
                Some(sum) => format!(
                    "It has {cells}, and in each the {}s add up to {}.",
                    style.unit(),
                    style.payoff(sum)
                ),
                None => format!("It has {cells}."),
            });
        Ok(())
    });
    info.into_record(call)
}
