//! A value as the lines that are printed for it.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use crate::diagnostic::SourceResult;
use crate::runtime::eval::Context;
use crate::runtime::value::{Block, Page, Record, Style, Value};

/// A list of rows prints as a table once it is too long for a line, or has this many rows.
const LINE_WIDTH: usize = 100;
const TABLE_ROWS: usize = 5;

/// Every line ends with a line end. With `colour`, headings are bold.
pub fn text(cx: &Context, value: &Value, style: &Style, colour: bool) -> SourceResult<String> {
    Ok(page_text(&page(cx, value, style)?, colour))
}

fn page(cx: &Context, value: &Value, style: &Style) -> SourceResult<Page> {
    let mut all = Page::default();
    match value {
        Value::Record(record) => {
            return record
                .page(cx, style)
                .unwrap_or_else(|| fields(cx, record, style));
        }
        Value::List(items) if items.iter().any(|item| matches!(item, Value::Record(_))) => {
            for item in items.iter().take(style.rows()) {
                all.append(page(cx, item, style)?).gap();
            }
            all.rest(style.rows(), items.len(), "");
        }
        Value::List(rows)
            if is_table(rows)
                && (rows.len() >= TABLE_ROWS || style.value(value).len() > LINE_WIDTH) =>
        {
            let header = rows[0].entries().map_or(vec![], |first| {
                first.keys().map(|key| style.value(key)).collect()
            });
            all.table(
                header,
                rows.iter()
                    .map(|row| cells(row).map(|cell| style.value(cell)).collect()),
            );
        }
        _ => _ = all.line(style.value(value)),
    }
    Ok(all)
}

/// Tuples or lists of one length, or maps with the same keys in the same order.
fn is_table(rows: &[Value]) -> bool {
    let alike = |row: &Value| match (&rows[0], row) {
        (Value::Tuple(first), Value::Tuple(row)) | (Value::List(first), Value::List(row)) => {
            row.len() == first.len() && row.len() > 1
        }
        (Value::Map(first), Value::Map(row)) => !row.is_empty() && first.keys().eq(row.keys()),
        _ => false,
    };
    rows.len() > 1 && rows.iter().all(alike)
}

fn cells(row: &Value) -> Box<dyn Iterator<Item = &Value> + '_> {
    match row {
        Value::Map(map) => Box::new(map.values()),
        Value::Tuple(items) | Value::List(items) => Box::new(items.iter()),
        lone => Box::new([lone].into_iter()),
    }
}

fn fields(cx: &Context, record: &Record, style: &Style) -> SourceResult<Page> {
    let mut page = record
        .origin
        .as_ref()
        .map_or_else(Page::default, |(query, game)| {
            Page::new(format!("{query} of {game}"))
        });
    let row = |name| {
        let value = record.get(cx, name)?;
        Ok(vec![
            name.to_string(),
            if style.in_full || value.weight() <= 50 {
                style.value(&value)
            } else {
                value.brief()
            },
        ])
    };
    page.table(
        vec![],
        record.names().map(row).collect::<SourceResult<Vec<_>>>()?,
    );
    Ok(page)
}

pub fn page_text(page: &Page, colour: bool) -> String {
    let (mut text, mut owes_gap) = (String::new(), false);
    for block in &page.blocks {
        if *block == Block::Gap {
            owes_gap = !text.is_empty();
            continue;
        }
        text.push_str(if std::mem::take(&mut owes_gap) {
            "\n"
        } else {
            ""
        });
        match block {
            Block::Heading(line) if colour => {
                _ = writeln!(text, "\x1b[1m{}\x1b[0m", printable(line))
            }
            Block::Heading(line) | Block::Line(line) => _ = writeln!(text, "{}", printable(line)),
            Block::Table { header, rows } => table(
                &mut text,
                Some(header)
                    .filter(|header| !header.is_empty())
                    .into_iter()
                    .chain(rows),
            ),
            Block::Gap => {}
        }
    }
    text
}

/// A label from a file must not steer the terminal.
fn printable(text: &str) -> std::borrow::Cow<'_, str> {
    let is_unsafe = |character: char| character.is_control() && character != '\n';
    if text.contains(is_unsafe) {
        text.replace(is_unsafe, " ").into()
    } else {
        text.into()
    }
}

fn table<'a>(text: &mut String, rows: impl Iterator<Item = &'a Vec<String>> + Clone) {
    let mut widths: Vec<usize> = Vec::new();
    for row in rows.clone() {
        widths.resize(widths.len().max(row.len()), 0);
        widths
            .iter_mut()
            .zip(row)
            .for_each(|(width, cell)| *width = cell.width().max(*width));
    }
    for row in rows {
        for (cell, width) in row.iter().zip(&widths) {
            text.extend(["  ", &printable(cell), &" ".repeat(width - cell.width())]);
        }
        text.truncate(text.trim_end_matches(' ').len());
        text.push('\n');
    }
}
