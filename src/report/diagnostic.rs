//! A diagnostic with the lines of source that it is about.

use std::ops::Range;

use ariadne::{Color, Config, IndexType, Label, Report, ReportKind};

use crate::diagnostic::{Diagnostic, Status};
use crate::source::{Source, Span};

/// A line longer than this many bytes, such as a row of a huge table, is not shown.
const LONGEST_LINE: usize = 400;

/// `source` is the text in which its place lies.
pub fn render(diagnostic: &Diagnostic, source: Option<&Source>, colour: bool) -> String {
    let kind = if diagnostic.status == Status::Stopped {
        "interrupted"
    } else {
        "error"
    };
    let (Some(span), Some(source)) = (diagnostic.span, source) else {
        return plain(diagnostic, kind, None);
    };
    let mut labels: Vec<(Span, &str)> = diagnostic
        .labels
        .iter()
        .map(|(span, remark)| (*span, remark.as_str()))
        .collect();
    let is_covered = |(inner, _): &(Span, &str)| span.contains(*inner);
    if !labels.iter().any(is_covered) {
        labels.insert(0, (span, "here"));
    }
    labels.retain(|(other, _)| other.source == span.source && is_showable(source, *other));
    labels.sort_by_key(|(other, _)| other.start);
    if !is_showable(source, span) {
        let (line, column) = source.position(span.start as usize);
        return plain(
            diagnostic,
            kind,
            Some(format!("{}:{line}:{column}", source.name)),
        );
    }
    let place = |span: Span| (source.name.clone(), first_line(source, span));
    let config = Config::default()
        .with_color(colour)
        .with_index_type(IndexType::Byte);
    let mut report = Report::build(
        ReportKind::Custom(kind, if colour { Color::Red } else { Color::Primary }),
        place(span),
    );
    report = report.with_config(config).with_message(&diagnostic.message);
    for label @ (other, remark) in &labels {
        let colour = if is_covered(label) {
            Color::Red
        } else {
            Color::Blue
        };
        report.add_label(
            Label::new(place(*other))
                .with_message(remark)
                .with_color(colour),
        );
    }
    report.with_notes(&diagnostic.notes);
    report.with_helps(&diagnostic.help);
    // The space lets an error point just past the last character.
    let (cache, mut bytes) = (
        ariadne::sources([(source.name.clone(), format!("{} ", source.text))]),
        Vec::new(),
    );
    if report.finish().write(cache, &mut bytes).is_err() {
        return plain(diagnostic, kind, Some(source.name.clone()));
    }
    let text = String::from_utf8_lossy(&bytes);
    // Ariadne colours a custom kind whatever its configuration says.
    let text = if colour {
        &text[..]
    } else {
        &text.replacen("\x1b[39m", "", 1).replacen("\x1b[0m", "", 1)
    };
    text.lines()
        .flat_map(|line| [line.trim_end(), "\n"])
        .collect()
}

fn plain(diagnostic: &Diagnostic, kind: &str, place: Option<String>) -> String {
    let notes = diagnostic
        .notes
        .iter()
        .map(|note| format!("  Note: {note}\n"));
    let help = diagnostic
        .help
        .iter()
        .map(|help| format!("  Help: {help}\n"));
    let place = place.map(|place| format!("  at {place}\n"));
    [format!("{kind}: {}\n", diagnostic.message)]
        .into_iter()
        .chain(place)
        .chain(help)
        .chain(notes)
        .collect()
}

/// The part of the span on its first line, and at least one character.
fn first_line(source: &Source, span: Span) -> Range<usize> {
    let start = source.text.floor_char_boundary(span.start as usize);
    let line_end = source.text[start..]
        .find('\n')
        .map_or(source.text.len(), |length| start + length);
    let one_character = source.text[start..]
        .chars()
        .next()
        .map_or(1, char::len_utf8);
    start
        ..source
            .text
            .floor_char_boundary(span.end as usize)
            .min(line_end)
            .max(start + one_character)
}

fn is_showable(source: &Source, span: Span) -> bool {
    let (before, after) = source
        .text
        .split_at(source.text.floor_char_boundary(span.start as usize));
    before.rsplit('\n').next().map_or(0, str::len) + after.split('\n').next().map_or(0, str::len)
        <= LONGEST_LINE
}
