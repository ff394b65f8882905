//! A diagnostic with the lines of source that it is about.

use std::fmt::Write;
use std::ops::Range;

use ariadne::{Color, Config, IndexType, Label, Report, ReportKind};

use crate::diagnostic::{Diagnostic, Status};
use crate::source::{Source, Span};

/// A line longer than this many bytes, such as a row of a huge table, is not shown.
const LONGEST_LINE: usize = 400;

/// `source` is the text in which its place lies.
pub fn render(diagnostic: &Diagnostic, source: Option<&Source>, colour: bool) -> String {
    let (Some(span), Some(source)) = (diagnostic.span, source) else {
        return without_lines(diagnostic, None);
    };
    if !is_showable(source, span) {
        let (line, column) = source.position(span.start as usize);
        let place = format!("{}:{line}:{column}", source.name);
        return without_lines(diagnostic, Some(&place));
    }

    // The space lets an error point just past the last character.
    let cache = ariadne::sources([(source.name.clone(), format!("{} ", source.text))]);
    let mut bytes = Vec::new();
    if report(diagnostic, source, span, colour)
        .write(cache, &mut bytes)
        .is_err()
    {
        return without_lines(diagnostic, Some(&source.name));
    }

    // Ariadne colours a custom kind whatever its configuration says.
    let mut text = String::from_utf8_lossy(&bytes).into_owned();
    if !colour {
        text = text.replacen("\x1b[39m", "", 1).replacen("\x1b[0m", "", 1);
    }
    text.lines()
        .flat_map(|line| [line.trim_end(), "\n"])
        .collect()
}

fn report(
    diagnostic: &Diagnostic,
    source: &Source,
    span: Span,
    colour: bool,
) -> Report<'static, (String, Range<usize>)> {
    let kind_colour = if colour { Color::Red } else { Color::Primary };
    let kind = ReportKind::Custom(kind(diagnostic), kind_colour);
    let config = Config::default()
        .with_color(colour)
        .with_index_type(IndexType::Byte);
    let mut report = Report::build(kind, (source.name.clone(), first_line(source, span)))
        .with_config(config)
        .with_message(&diagnostic.message);

    for (place, remark) in remarks(diagnostic, source, span) {
        let is_main = span.contains(place);
        let label = Label::new((source.name.clone(), first_line(source, place)))
            .with_message(remark)
            .with_color(if is_main { Color::Red } else { Color::Blue });
        report.add_label(label);
    }
    report.with_notes(&diagnostic.notes);
    report.with_helps(&diagnostic.help);
    report.finish()
}

/// Those that can be shown, in the order of the text. The main place always has one.
fn remarks<'a>(diagnostic: &'a Diagnostic, source: &Source, span: Span) -> Vec<(Span, &'a str)> {
    let mut remarks = Vec::new();
    if !diagnostic
        .labels
        .iter()
        .any(|(place, _)| span.contains(*place))
    {
        remarks.push((span, "here"));
    }
    for (place, remark) in &diagnostic.labels {
        if place.source == span.source && is_showable(source, *place) {
            remarks.push((*place, remark.as_str()));
        }
    }
    remarks.sort_by_key(|(place, _)| place.start);
    remarks
}

fn without_lines(diagnostic: &Diagnostic, place: Option<&str>) -> String {
    let mut text = format!("{}: {}\n", kind(diagnostic), diagnostic.message);
    if let Some(place) = place {
        _ = writeln!(text, "  at {place}");
    }
    if let Some(help) = &diagnostic.help {
        _ = writeln!(text, "  Help: {help}");
    }
    for note in &diagnostic.notes {
        _ = writeln!(text, "  Note: {note}");
    }
    text
}

fn kind(diagnostic: &Diagnostic) -> &'static str {
    match diagnostic.status {
        Status::Stopped => "interrupted",
        _ => "error",
    }
}

/// The part of the span on its first line, and at least one character.
fn first_line(source: &Source, span: Span) -> Range<usize> {
    let start = source.text.floor_char_boundary(span.start as usize);
    let end = source.text.floor_char_boundary(span.end as usize);
    let rest = &source.text[start..];
    let line_end = start + rest.find('\n').unwrap_or(rest.len());
    let first_end = start + rest.chars().next().map_or(1, char::len_utf8);
    start..end.min(line_end).max(first_end)
}

fn is_showable(source: &Source, span: Span) -> bool {
    let start = source.text.floor_char_boundary(span.start as usize);
    let (before, after) = source.text.split_at(start);
    let head = before.rsplit('\n').next().unwrap_or_default();
    let tail = after.split('\n').next().unwrap_or_default();
    head.len() + tail.len() <= LONGEST_LINE
}
