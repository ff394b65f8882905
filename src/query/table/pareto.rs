//! `pareto`: the efficient cells of a table.

use std::sync::Arc;

use itertools::Itertools;
use selten_solve::table::pareto_frontier;

use super::{Subject, accuracy, solved};
use crate::diagnostic::{SourceResult, counted};
use crate::runtime::call::Call;
use crate::runtime::catalogue::{Field, Query, Shape};
use crate::runtime::value::{Page, Record, Style, Value};

pub(super) const PARETO: Query = Query {
    name: "pareto",
    help: "The outcomes than which no other is as good for everyone and better for someone.",
    example: "pareto of bimatrix([[-1, -3], [0, -2]], [[-1, 0], [-3, -2]])",
    fields: &[
        Field::new(
            "outcomes",
            Shape::List(&Shape::Any),
            "the efficient tuples of actions, in the game's order",
        ),
        Field::EXACT,
        Field::METHOD,
    ],
    ..Query::BLANK
};

pub(super) fn pareto(call: &Call) -> SourceResult<Record> {
    let subject = Subject::of(call)?;
    let cells: Arc<[usize]> = pareto_frontier(&subject.table, call.control())?.into();
    let record = Record::new().lazy("outcomes", {
        let subject = subject.clone();
        let cells = cells.clone();
        move |_| {
            Ok(Value::list(
                cells.iter().map(|&cell| subject.cell_value(cell)),
            ))
        }
    });

    let explained = cells.clone();
    let record = subject.explained(record, move |working| {
        working.improvements(&explained);
        Ok(())
    });
    let drawn = cells.clone();
    let record = subject.drawn(record, move |subject, style| {
        let payoffs = drawn.iter().map(|&cell| subject.table.payoffs_at(cell));
        subject.region(style, None, &payoffs.unique().collect_vec())
    });
    Ok(solved(record, "sorting").printed(move |_, style| Ok(page(&subject, &cells, style))))
}

fn page(subject: &Subject, cells: &[usize], style: &Style) -> Page {
    let mut page = Page::new(format!(
        "{} has {} (among pure outcomes, {})",
        subject.name,
        counted(cells.len(), "Pareto-efficient outcome"),
        accuracy(style)
    ));

    let mut header = subject
        .players
        .iter()
        .map(ToString::to_string)
        .collect_vec();
    header.push(format!("{}s", style.unit()));
    let mut rows = Vec::new();
    for &cell in cells.iter().take(style.rows()) {
        let mut row = subject
            .actions_at(cell)
            .map(ToString::to_string)
            .collect_vec();
        row.push(style.payoffs(subject.table.payoffs_at(cell)));
        rows.push(row);
    }
    page.table(header, rows).rest(style.rows(), cells.len(), "");
    page
}
