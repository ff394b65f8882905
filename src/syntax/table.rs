//! Tables, plain or in Markdown's form.

use std::sync::Arc;

use super::Rule;
use super::ast::{Cells, Expr, Head, NumericCells, Table};
use super::expression::{expressions, plain_numbers, tuple};
use super::node::{Children, Node};
use super::step::head;
use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult, counted};
use crate::source::Span;

pub fn table(node: Node) -> SourceResult<Table> {
    let span = node.span();
    let mut parts = node.children();
    let header = parts.next();
    let lines: Vec<Node> = parts.filter(|line| line.rule() == Rule::row).collect();
    let (Some(header), false) = (header, lines.is_empty()) else {
        let error = Diagnostic::new("a table needs a header and at least one row").at(span);
        return Err(error.help(
            "write the columns' names, `| L | R`, and under them rows such as `T | 1, 1 | 0, 0`",
        ));
    };
    let has_outer_bars = lines[0].text().starts_with('|');
    let spans: Vec<Span> = lines.iter().map(Node::span).collect();
    let rows = lines
        .into_iter()
        .map(row)
        .collect::<SourceResult<Vec<_>>>()?;
    if rows.iter().all(|(_, cells)| width(cells) == 0) {
        let error = Diagnostic::new("the rows of this table have no cells").at(spans[0]);
        return Err(error.help("put `|` or a tab before each cell, as in `T | 1, 1 | 0, 0`"));
    }
    // The first row says how many columns the header must have, if its corner leaves a doubt.
    let header_span = header.span();
    let columns = columns(header, has_outer_bars, width(&rows[0].1))?;
    for ((head, cells), span) in rows.iter().zip(spans) {
        if width(cells) == columns.len() {
            continue;
        }
        let found = counted(width(cells), "cell");
        let wanted = counted(columns.len(), "column");
        let error = Diagnostic::new(format!(
            "the row {} has {found}, but the table has {wanted}",
            head.label
        ));
        let error = error.at(span).label(span, found).label(header_span, wanted);
        return Err(error.help("cells are separated by `|`, and the payoffs in a cell by `,`"));
    }
    Ok(Table { columns, rows })
}

fn width(cells: &Cells<Expr>) -> usize {
    match cells {
        Cells::Numbers(row) => row.places.len(),
        Cells::Expressions(cells) => cells.len(),
    }
}

fn columns(header: Node, has_outer_bars: bool, row_width: usize) -> SourceResult<Vec<Head>> {
    let span = header.span();
    // The fields between the bars, without the empty ones outside a Markdown table.
    let mut fields: Vec<Option<Node>> = vec![None];
    for part in header.children() {
        match part.rule() {
            Rule::bar => fields.push(None),
            _ => *fields.last_mut().expect("there is a first field") = Some(part),
        }
    }
    fields.pop_if(|last| last.is_none());
    if has_outer_bars && fields.first().is_some_and(Option::is_none) {
        fields.remove(0);
    }
    // The corner is empty or a caption such as `Ann \ Bob`. It may be left out, if the columns then fit the rows.
    if fields
        .first()
        .is_some_and(|corner| corner.is_none() || fields.len() != row_width)
    {
        fields.remove(0);
    }
    let mut heads = Vec::with_capacity(fields.len());
    for field in fields {
        let Some(field) = field else {
            bail!(span => "a column of this table has no name");
        };
        heads.push(head(field)?);
    }
    Ok(heads)
}

fn row(node: Node) -> SourceResult<(Head, Cells<Expr>)> {
    let mut parts = node.children();
    parts.optional(Rule::bar);
    let head = head(parts.required())?;
    let Some(token) = parts.optional(Rule::numeric_cells) else {
        return Ok((head, expression_cells(parts)?));
    };
    match numeric_cells(token.text(), token.span().start) {
        Some(cells) => Ok((head, Cells::Numbers(Arc::new(cells)))),
        None => Ok((
            head,
            expression_cells(token.parse_again(Rule::only_cells)?)?,
        )),
    }
}

fn expression_cells(parts: Children) -> SourceResult<Cells<Expr>> {
    let mut nodes: Vec<Node> = parts.collect();
    nodes.pop_if(|last| last.text() == "|");
    let mut cells = Vec::with_capacity(nodes.len());
    for node in nodes {
        let span = node.span();
        let Some(cell) = tuple(expressions(node.children())?) else {
            bail!(span => "the cell after this `|` is empty");
        };
        cells.push(cell);
    }
    Ok(Cells::Expressions(cells))
}

/// A row of plain numbers, read without the grammar. `None` if it holds anything else, or cells of unequal widths.
fn numeric_cells(text: &str, start: u32) -> Option<NumericCells> {
    let text = text.strip_suffix('|').unwrap_or(text);
    let count = |wanted: u8| text.bytes().filter(|&byte| byte == wanted).count();
    let mut numbers = Vec::with_capacity(count(b'|') + count(b','));
    let mut places = Vec::with_capacity(count(b'|'));
    let mut at = start + 1;
    let mut width = None;
    for field in text.get(1..)?.split('|') {
        let cell = field.trim_ascii();
        let before = numbers.len();
        let inside = cell
            .strip_prefix('(')
            .and_then(|rest| rest.strip_suffix(')'));
        plain_numbers(inside.unwrap_or(cell), &mut numbers)?;
        if *width.get_or_insert(numbers.len()) != numbers.len() - before {
            return None;
        }
        let end = at + field.trim_ascii_end().len() as u32;
        places.push((end - cell.len() as u32, end));
        at += field.len() as u32 + 1;
    }
    Some(NumericCells { numbers, places })
}
