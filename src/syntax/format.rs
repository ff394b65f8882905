//! The formatter. It changes spaces and empty lines alone, so comments and the author's line breaks stay.

use std::collections::BTreeSet;
use std::ops::Range;

use pest::Parser;
use pest::iterators::Pair;
use unicode_width::UnicodeWidthStr;

use super::{Grammar, Rule};
use crate::diagnostic::Diagnostic;
use crate::source::Source;

const INDENT: usize = 2;

/// Only a script that parses is formatted.
pub fn format(source: &Source) -> Result<String, Vec<Diagnostic>> {
    super::parse(source)?;
    let code = super::scan(source).map_err(|error| vec![error])?.text;

    // The grammar knows what a sign is: a minus, say, between two terms or before one.
    let mut marks = Marks::default();
    for pair in Grammar::parse(Rule::script, &code).into_iter().flatten() {
        marks.note(pair, 0);
    }

    // Each line is spaced on its own, and then lined up with its neighbours.
    let mut lines = lines(&source.text, &code, &marks);
    indent(&mut lines);
    for rows in lines.chunk_by_mut(|a, b| a.table.is_some() && a.table == b.table) {
        align_table(rows);
    }
    for branches in
        lines.chunk_by_mut(|a, b| a.arrow.is_some() && b.arrow.is_some() && a.indent == b.indent)
    {
        align_arrows(branches);
    }
    Ok(joined(&lines))
}

/// With at most one empty line in a row, and none at either end.
fn joined(lines: &[Line]) -> String {
    let mut text = String::new();
    for line in lines {
        if !line.code.is_empty() || !line.comment.is_empty() {
            text += &" ".repeat(line.indent);
            text += &line.code;
            if !line.code.is_empty() && !line.comment.is_empty() {
                text += "  ";
            }
            text += line.comment;
            text.push('\n');
        } else if !text.is_empty() && !text.ends_with("\n\n") {
            text.push('\n');
        }
    }
    if text.is_empty() {
        return text;
    }
    text.trim_end().to_string() + "\n"
}

/// What the parser knows of places in the text, in bytes.
#[derive(Default)]
struct Marks {
    /// Where a space belongs, and where none does.
    spaced: BTreeSet<usize>,
    joined: BTreeSet<usize>,
    /// Headings, which are labels to the letter. By their starts.
    verbatim: std::collections::BTreeMap<usize, usize>,
    /// The start of each branch or edge, with that of its arrow.
    arrows: std::collections::BTreeMap<usize, usize>,
    /// The inside of each table.
    tables: Vec<Range<usize>>,
}

impl Marks {
    fn table_around(&self, line: Range<usize>) -> Option<usize> {
        let begun = self
            .tables
            .partition_point(|table| table.start <= line.start);
        begun
            .checked_sub(1)
            .filter(|&table| line.end <= self.tables[table].end)
    }
    /// `offset` is where the text that was parsed starts.
    fn note(&mut self, pair: Pair<Rule>, offset: usize) {
        use Rule::*;
        let parent = pair.as_rule();
        let whole = pair.as_span();
        // A row that passed as one token of numbers may hold operators after all.
        if parent == numeric_cells
            && pair
                .as_str()
                .contains(|sign: char| sign.is_alphabetic() || "+*".contains(sign))
        {
            let parts = Grammar::parse(only_cells, pair.as_str().trim_end());
            for part in parts.into_iter().flatten() {
                self.note(part, whole.start());
            }
        }
        if parent == table {
            self.tables.push(whole.start() + 1..whole.end() - 1);
        }
        for inner in pair.into_inner() {
            let from = offset + inner.as_span().start();
            let until = from + inner.as_str().trim_end().len();
            match (parent, inner.as_rule()) {
                (option, equals) | (_, range) => self.joined.extend([from, until]),
                (_, negate | affirm) => self.joined.extend([until]),
                (_, heading) => self.verbatim.extend([(from, until)]),
                (
                    _,
                    add | subtract | multiply | remainder | comparison | tilde | equals | arrow
                    | open_brace,
                ) => self.spaced.extend([from, until]),
                (braces, close_brace) => self.joined.extend([offset + whole.start() + 1, from]),
                (_, close_brace) => self.spaced.extend([from]),
                (lambda, name | names) => self.spaced.extend([until]),
                (lambda, expression) => self.spaced.extend([from]),
                _ => {}
            }
            if (parent, inner.as_rule()) == (branch, arrow) {
                self.arrows.insert(whole.start(), from);
            }
            self.note(inner, offset);
        }
    }
}

#[derive(Default)]
struct Line<'a> {
    indent: usize,
    code: String,
    comment: &'a str,
    /// Its brackets, outside quotes.
    brackets: String,
    /// The table that it is a whole row of, and where in `code` its bars are.
    table: Option<usize>,
    bars: Vec<usize>,
    /// If it opens with a branch: where in `code` the arrow is.
    arrow: Option<usize>,
}

impl Line<'_> {
    /// Whether it is the line of dashes under the header of a Markdown table.
    fn is_rule(&self) -> bool {
        self.table.is_some()
            && self.code.contains('-')
            && self.code.chars().all(|sign| "|-:+ ".contains(sign))
    }

    /// `None` unless it is a row of a table.
    fn cells(&self) -> Option<Vec<String>> {
        if self.table.is_none() || self.code.is_empty() || self.is_rule() {
            return None;
        }
        let mut cells = Vec::new();
        let mut start = 0;
        for &end in self.bars.iter().chain([&self.code.len()]) {
            cells.push(self.code[start..end].trim().to_string());
            start = end + 1;
        }
        Some(cells)
    }
}

/// `code` is `text` with its comments blanked out.
fn lines<'a>(text: &'a str, code: &str, marks: &Marks) -> Vec<Line<'a>> {
    let mut lines = Vec::new();
    let mut start = 0;
    for whole in text.split('\n') {
        let written = code[start..start + whole.len()].trim_end();
        let range = start..start + written.len();
        let mut line = respaced(code, range.clone(), marks);
        line.comment = whole[written.len()..].trim();
        if !written.contains(';') {
            line.table = marks.table_around(range);
        }
        lines.push(line);
        start += whole.len() + 1;
    }
    lines
}

fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}')
}

fn respaced<'a>(code: &str, range: Range<usize>, marks: &Marks) -> Line<'a> {
    let mut line = Line::default();
    let mut at = range.start;
    let mut last_end = range.start;
    let mut arrow = None;
    while let Some(skipped) = code[at..range.end].find(|character| !is_space(character)) {
        at += skipped;
        let rest = &code[at..range.end];
        let before = line.code.chars().next_back();
        let next = rest.chars().next().unwrap_or(' ');
        // A heading and a quoted text are copied whole, and anything else a character at a time.
        let length = match marks.verbatim.get(&at) {
            Some(end) => end - at,
            None if next == '"' => super::brackets::quoted_length(rest).unwrap_or(rest.len()),
            None => next.len_utf8(),
        };
        let is_marked =
            |places: &BTreeSet<usize>| places.contains(&at) || places.contains(&last_end);
        let is_spaced = match before {
            None => false,
            Some(_) if matches!(next, ',' | ';' | ')' | ']') => false,
            Some('(' | '[') => false,
            Some('|') => true,
            Some(_) if next == '|' => true,
            Some(_) if is_marked(&marks.joined) => false,
            Some(',' | ';' | ':') => true,
            Some(_) => next != ':' && (skipped > 0 || is_marked(&marks.spaced)),
        };
        if is_spaced {
            line.code.push(' ');
        }

        // Note where the signs land that later passes line up or count.
        if before.is_none() {
            arrow = marks.arrows.get(&at).copied();
        }
        if arrow == Some(at) {
            line.arrow = Some(line.code.len());
        }
        match &rest[..length] {
            "|" => line.bars.push(line.code.len()),
            bracket @ ("(" | ")" | "[" | "]" | "{" | "}") => line.brackets.push_str(bracket),
            _ => {}
        }
        line.code.push_str(&rest[..length]);
        at += length;
        last_end = at;
    }
    line
}

/// A line stands one step in from the line that opened its innermost bracket, and one more if it continues another.
fn indent(lines: &mut [Line]) {
    // Each open bracket, with the indent of its line.
    let mut open: Vec<(char, usize)> = Vec::new();
    let mut previous: &str = "";
    for line in lines {
        let is_continued = line.table.is_none() && continues(previous, &line.code);
        let extra = if is_continued { INDENT } else { 0 };
        line.indent = match open.last() {
            Some(&(_, outer)) if line.code.starts_with([')', ']', '}']) => outer,
            Some(&('(' | '[', outer)) => outer + INDENT,
            Some(&(_, outer)) => outer + INDENT + extra,
            None => extra,
        };
        for bracket in line.brackets.chars() {
            if "([{".contains(bracket) {
                open.push((bracket, line.indent));
            } else {
                open.pop();
            }
        }
        if !line.code.is_empty() {
            previous = &line.code;
        }
    }
}

fn continues(previous: &str, line: &str) -> bool {
    let last_word = previous.rsplit(' ').next();
    let first_word = line.split(' ').next();
    previous.ends_with(['=', '+', '-', '*', '/', '^', '<', '>', '~', ':'])
        || matches!(last_word, Some("and" | "or" | "then" | "else" | "in"))
        || (matches!(first_word, Some("then" | "else")) && !previous.ends_with('}'))
}

fn padded(text: &str, width: usize) -> String {
    text.to_string() + &" ".repeat(width.saturating_sub(text.width()))
}

fn align_arrows(lines: &mut [Line]) {
    let width = lines
        .iter()
        .filter_map(|line| Some(line.code[..line.arrow?].width()))
        .max()
        .unwrap_or(0);
    for line in lines {
        if let Some((head, rest)) = line.arrow.map(|arrow| line.code.split_at(arrow)) {
            line.code = padded(head, width) + rest;
        }
    }
}

/// In a column with a negative number, the other numbers leave room for its sign.
fn align_signs(rows: &mut [Option<Vec<String>>]) {
    // The header and the rows' names are labels.
    let mut signed = BTreeSet::new();
    for row in rows.iter().flatten().skip(1) {
        signed.extend((1..row.len()).filter(|&column| row[column].starts_with('-')));
    }
    for row in rows.iter_mut().flatten().skip(1) {
        for (column, cell) in row.iter_mut().enumerate() {
            if signed.contains(&column) && cell.starts_with(|first: char| first.is_ascii_digit()) {
                cell.insert(0, ' ');
            }
        }
    }
}

fn align_table(lines: &mut [Line]) {
    let mut rows: Vec<Option<Vec<String>>> = lines.iter().map(Line::cells).collect();
    align_signs(&mut rows);

    let mut widths: Vec<usize> = Vec::new();
    for row in rows.iter().flatten() {
        widths.resize(widths.len().max(row.len()), 0);
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.width().max(*width);
        }
    }

    for (line, row) in lines.iter_mut().zip(rows) {
        if let Some(row) = row {
            let cells = row
                .iter()
                .zip(&widths)
                .map(|(cell, &width)| padded(cell, width));
            line.code = table_line(cells.collect(), " | ", &widths);
        } else if line.is_rule() && widths.len() > 1 {
            let dashes = widths.iter().map(|&width| "-".repeat(width));
            line.code = table_line(dashes.collect(), "-|-", &widths);
            if widths.last() == Some(&0) {
                line.code.pop();
            }
        }
    }
}

fn table_line(cells: Vec<String>, bar: &str, widths: &[usize]) -> String {
    // With outer bars there is nothing before the first.
    let has_outer_bars = widths.first() == Some(&0) && cells.len() > 1;
    let line = cells.join(bar);
    line[usize::from(has_outer_bars)..].trim_end().to_string()
}
