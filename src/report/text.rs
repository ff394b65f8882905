//! A value as the lines that are printed for it.

use std::borrow::Cow;
use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use crate::diagnostic::SourceResult;
use crate::runtime::eval::Context;
use crate::runtime::value::{Block, Page, Record, Style, Value};

/// A list of rows prints as a table once it is too long for a line, or has this many rows.
const LINE_WIDTH: usize = 100;
const TABLE_ROWS: usize = 5;

/// In a list of fields, a value with more items than this is cut short.
const FIELD_ITEMS: usize = 50;

/// Every line ends with a line end. With `colour`, headings are bold.
pub fn text(cx: &Context, value: &Value, style: &Style, colour: bool) -> SourceResult<String> {
    Ok(page_text(&page(cx, value, style)?, colour))
}

pub fn page_text(page: &Page, colour: bool) -> String {
    let mut text = String::new();
    let mut owes_gap = false;
    for block in &page.blocks {
        // Gaps in a row count once, and not at all at either end.
        if owes_gap && *block != Block::Gap {
            text.push('\n');
            owes_gap = false;
        }
        match block {
            Block::Gap => owes_gap = !text.is_empty(),
            Block::Heading(line) if colour => {
                _ = writeln!(text, "\x1b[1m{}\x1b[0m", printable(line))
            }
            Block::Heading(line) | Block::Line(line) => _ = writeln!(text, "{}", printable(line)),
            Block::Table { header, rows } => write_table(&mut text, header, rows),
        }
    }
    text
}

fn page(cx: &Context, value: &Value, style: &Style) -> SourceResult<Page> {
    if let Value::Record(record) = value {
        return record
            .page(cx, style)
            .unwrap_or_else(|| field_list(cx, record, style));
    }
    if let Value::List(items) = value {
        if items.iter().any(|item| matches!(item, Value::Record(_))) {
            return one_after_another(cx, items, style);
        }
        if are_rows(items) && (items.len() >= TABLE_ROWS || style.value(value).len() > LINE_WIDTH) {
            return Ok(as_table(items, style));
        }
    }
    let mut page = Page::default();
    page.line(style.value(value));
    Ok(page)
}

fn one_after_another(cx: &Context, items: &[Value], style: &Style) -> SourceResult<Page> {
    let mut all = Page::default();
    for item in items.iter().take(style.rows()) {
        all.append(page(cx, item, style)?).gap();
    }
    all.rest(style.rows(), items.len(), "");
    Ok(all)
}

/// Tuples or lists of one length, or maps with the same keys in the same order.
fn are_rows(items: &[Value]) -> bool {
    items.len() > 1 && items.iter().all(|row| are_alike(&items[0], row))
}

fn are_alike(first: &Value, row: &Value) -> bool {
    match (first, row) {
        (Value::Tuple(first), Value::Tuple(row)) | (Value::List(first), Value::List(row)) => {
            row.len() == first.len() && row.len() > 1
        }
        (Value::Map(first), Value::Map(row)) => !row.is_empty() && first.keys().eq(row.keys()),
        _ => false,
    }
}

fn as_table(rows: &[Value], style: &Style) -> Page {
    let header = match &rows[0] {
        Value::Map(first) => first.keys().map(|key| style.value(key)).collect(),
        _ => Vec::new(),
    };
    let mut page = Page::default();
    page.table(header, rows.iter().map(|row| cells(row, style)));
    page
}

fn cells(row: &Value, style: &Style) -> Vec<String> {
    match row {
        Value::Map(map) => map.values().map(|cell| style.value(cell)).collect(),
        Value::Tuple(items) | Value::List(items) => {
            items.iter().map(|cell| style.value(cell)).collect()
        }
        lone => vec![style.value(lone)],
    }
}

/// The page of a result that has none of its own.
fn field_list(cx: &Context, record: &Record, style: &Style) -> SourceResult<Page> {
    let mut rows = Vec::new();
    for name in record.names() {
        let value = record.get(cx, name)?;
        let is_whole = style.in_full || value.weight() <= FIELD_ITEMS;
        let text = if is_whole {
            style.value(&value)
        } else {
            value.brief()
        };
        rows.push(vec![name.to_string(), text]);
    }
    let mut page = match &record.origin {
        Some((query, game)) => Page::new(format!("{query} of {game}")),
        None => Page::default(),
    };
    page.table(vec![], rows);
    Ok(page)
}

fn write_table(text: &mut String, header: &[String], rows: &[Vec<String>]) {
    let mut widths: Vec<usize> = header.iter().map(|cell| cell.width()).collect();
    for row in rows {
        widths.resize(widths.len().max(row.len()), 0);
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.width().max(*width);
        }
    }

    if !header.is_empty() {
        write_row(text, header, &widths);
    }
    for row in rows {
        write_row(text, row, &widths);
    }
}

fn write_row(text: &mut String, row: &[String], widths: &[usize]) {
    for (cell, width) in row.iter().zip(widths) {
        text.push_str("  ");
        text.push_str(&printable(cell));
        text.extend(std::iter::repeat_n(' ', width - cell.width()));
    }
    text.truncate(text.trim_end_matches(' ').len());
    text.push('\n');
}

/// A label from a file must not steer the terminal.
fn printable(text: &str) -> Cow<'_, str> {
    if text.contains(is_control_code) {
        text.replace(is_control_code, " ").into()
    } else {
        text.into()
    }
}

fn is_control_code(character: char) -> bool {
    character.is_control() && character != '\n'
}
