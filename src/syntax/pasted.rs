//! What the pass before the grammar does inside a table: tabs from a spreadsheet become `|`, and a row that would be
//! lost as a comment is refused.

use std::ops::Range;

use pest::Parser;

use super::{Grammar, Rule, quoted_length};
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::source::{SourceId, Span};

/// How many bytes before its brace a table's step may start.
const LONGEST_OPENING: usize = 200;

/// `inside` is what lies between two braces, and `code` is `text` with its comments blanked so far.
pub fn mend_table(
    source: SourceId,
    text: &str,
    code: &mut [u8],
    inside: Range<usize>,
) -> SourceResult<()> {
    if !opens_table(&code[..inside.start - 1]) {
        return Ok(());
    }
    let has_bars = code[inside.clone()].contains(&b'|');
    let mut lines = Vec::new();
    let mut start = inside.start;
    for line in text[inside].split('\n') {
        refuse_lost_row(source, line, start, if has_bars { '|' } else { '\t' })?;
        if !code[start..][..line.len()].trim_ascii().is_empty() {
            lines.push(start..start + line.len());
        }
        start += line.len() + 1;
    }
    if has_bars {
        return Ok(());
    }

    // Tabs at the start of a line are indentation, except for one more in the header, which follows the empty corner.
    let margins: Vec<usize> = lines
        .iter()
        .take(2)
        .map(|line| margin(&code[line.clone()]).len())
        .collect();
    let tabs: Vec<usize> = lines
        .iter()
        .take(2)
        .map(|line| count_tabs(margin(&code[line.clone()])))
        .collect();
    for line in &lines {
        separate_cells(&mut code[line.clone()]);
    }
    if matches!(tabs[..], [header, row] if header > row) {
        code[lines[0].start + margins[0] - 1] = b'|';
    }
    Ok(())
}

/// Whether the code before a brace ends in a step that takes a table.
fn opens_table(before: &[u8]) -> bool {
    let recent = before[before.len().saturating_sub(LONGEST_OPENING)..].trim_ascii_end();
    let recent = String::from_utf8_lossy(recent);
    let line = recent
        .rsplit(['\n', '{', ';', '>', '→'])
        .next()
        .unwrap_or_default();
    let steps = [0]
        .into_iter()
        .chain(line.match_indices(',').map(|(comma, _)| comma + 1));
    let mut steps = steps.map(|start| line[start..].trim_start());
    steps.any(|step| {
        step.starts_with(['p', 'c', 't']) && Grammar::parse(Rule::table_opening, step).is_ok()
    })
}

fn refuse_lost_row(
    source: SourceId,
    line: &str,
    start: usize,
    separator: char,
) -> SourceResult<()> {
    let row = line.trim_start_matches([' ', '\t', '|']);
    let is_lost = row
        .strip_prefix('#')
        .is_some_and(|rest| !rest.starts_with([' ', '\t']) && rest.trim_end().contains(separator));
    if !is_lost {
        return Ok(());
    }
    let heading = row.split(separator).next().unwrap_or_default().trim_end();
    let at = start + line.len() - row.len();
    Err(Diagnostic::new("this row starts with `#`, so it would be left out as a comment")
        .at(Span::new(source, at..at + heading.len()))
        .help(format!("for a heading write \"{heading}\", in quotes; for a comment, put a space after the `#`")))
}

fn margin(line: &[u8]) -> &[u8] {
    &line[..line.len() - line.trim_ascii_start().len()]
}

fn count_tabs(text: &[u8]) -> usize {
    text.iter().filter(|&&byte| byte == b'\t').count()
}

/// Makes a `|` of the first tab between any two cells.
fn separate_cells(line: &mut [u8]) {
    let end = line.trim_ascii_end().len();
    let mut at = margin(line).len();
    let mut depth = 0;
    let mut is_after_separator = false;
    while at < end {
        match line[at] {
            b'"' => {
                at += str::from_utf8(&line[at..])
                    .ok()
                    .and_then(quoted_length)
                    .map_or(0, |length| length - 1)
            }
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth -= 1,
            b'\t' if depth == 0 && !is_after_separator => line[at] = b'|',
            _ => {}
        }
        if !line[at].is_ascii_whitespace() {
            is_after_separator = matches!(line[at], b'|' | b',');
        }
        at += 1;
    }
}
