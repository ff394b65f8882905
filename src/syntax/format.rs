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
    let mut marks = Marks::default();
    Grammar::parse(Rule::script, &code)
        .into_iter()
        .flatten()
        .for_each(|pair| marks.note(pair, 0));
    let mut lines = lines(&source.text, &code, &marks);
    indent(&mut lines);
    for group in lines.chunk_by_mut(|a, b| a.table.is_some() && a.table == b.table) {
        align_table(group);
    }
    for group in
        lines.chunk_by_mut(|a, b| a.arrow.is_some() && b.arrow.is_some() && a.indent == b.indent)
    {
        align_arrows(group);
    }
    let mut text = String::new();
    for Line {
        indent,
        code,
        comment,
        ..
    } in &lines
    {
        if !code.is_empty() || !comment.is_empty() {
            text.extend([
                " ".repeat(*indent).as_str(),
                code,
                if code.is_empty() || comment.is_empty() {
                    ""
                } else {
                    "  "
                },
                comment,
                "\n",
            ]);
        } else if !text.is_empty() && !text.ends_with("\n\n") {
            text.push('\n');
        }
    }
    Ok(if text.is_empty() {
        text
    } else {
        text.trim_end().to_string() + "\n"
    })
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
    /// `offset` is where the text that was parsed starts.
    fn note(&mut self, pair: Pair<Rule>, offset: usize) {
        use Rule::*;
        let parent = pair.as_rule();
        let whole = pair.as_span();
        if parent == numeric_cells
            && pair
                .as_str()
                .contains(|sign: char| sign.is_alphabetic() || "+*".contains(sign))
        {
            Grammar::parse(only_cells, pair.as_str().trim_end())
                .into_iter()
                .flatten()
                .for_each(|part| self.note(part, whole.start()));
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

fn lines<'a>(text: &'a str, code: &str, marks: &Marks) -> Vec<Line<'a>> {
    let mut start = 0;
    let line = |whole: &'a str| {
        let range = start..start + code[start..start + whole.len()].trim_end().len();
        start += whole.len() + 1;
        let table = marks
            .tables
            .partition_point(|table| table.start <= range.start)
            .checked_sub(1)
            .filter(|&table| range.end <= marks.tables[table].end);
        let line = respaced(code, range.clone(), marks);
        Line {
            comment: whole[range.len()..].trim(),
            table: table.filter(|_| !code[range].contains(';')),
            ..line
        }
    };
    text.split('\n').map(line).collect()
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
        line.code.push_str(if is_spaced { " " } else { "" });
        arrow = if before.is_none() {
            marks.arrows.get(&at).copied()
        } else {
            arrow
        };
        line.arrow = line
            .arrow
            .or((arrow == Some(at)).then_some(line.code.len()));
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
    let mut open: Vec<(char, usize)> = Vec::new();
    let mut previous: &str = "";
    for line in lines {
        let word =
            |text: Option<&str>, words: &[&str]| text.is_some_and(|word| words.contains(&word));
        let continues = previous.ends_with(['=', '+', '-', '*', '/', '^', '<', '>', '~', ':'])
            || word(
                previous.rsplit(' ').next(),
                &["and", "or", "then", "else", "in"],
            )
            || (word(line.code.split(' ').next(), &["then", "else"]) && !previous.ends_with('}'));
        line.indent = match open.last() {
            Some(&(_, outer)) if line.code.starts_with([')', ']', '}']) => outer,
            Some(&('(' | '[', outer)) => outer + INDENT,
            innermost => {
                innermost.map_or(0, |(_, outer)| outer + INDENT)
                    + if continues && line.table.is_none() {
                        INDENT
                    } else {
                        0
                    }
            }
        };
        for bracket in line.brackets.chars() {
            if "([{".contains(bracket) {
                open.push((bracket, line.indent))
            } else {
                _ = open.pop()
            }
        }
        previous = if line.code.is_empty() {
            previous
        } else {
            &line.code
        };
    }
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
    let cells = rows
        .iter()
        .flatten()
        .skip(1)
        .flat_map(|row| row.iter().enumerate());
    let signed: BTreeSet<usize> = cells
        .filter(|(column, cell)| *column > 0 && cell.starts_with('-'))
        .map(|(column, _)| column)
        .collect();
    for (column, cell) in rows
        .iter_mut()
        .flatten()
        .skip(1)
        .flat_map(|row| row.iter_mut().enumerate())
    {
        if signed.contains(&column) && cell.starts_with(|first: char| first.is_ascii_digit()) {
            cell.insert(0, ' ');
        }
    }
}

fn align_table(lines: &mut [Line]) {
    let is_rule = |line: &Line| {
        line.code.contains('-') && line.code.chars().all(|sign| "|-:+ ".contains(sign))
    };
    let cells = |line: &Line| {
        let starts = [0].into_iter().chain(line.bars.iter().map(|bar| bar + 1));
        starts
            .zip(line.bars.iter().copied().chain([line.code.len()]))
            .map(|(start, end)| line.code[start..end].trim().to_string())
            .collect()
    };
    let mut rows: Vec<Option<Vec<String>>> = lines
        .iter()
        .map(|line| {
            (line.table.is_some() && !line.code.is_empty() && !is_rule(line)).then(|| cells(line))
        })
        .collect();
    align_signs(&mut rows);
    let mut widths: Vec<usize> = Vec::new();
    for row in rows.iter().flatten() {
        widths.resize(widths.len().max(row.len()), 0);
        widths
            .iter_mut()
            .zip(row)
            .for_each(|(width, cell)| *width = cell.width().max(*width));
    }
    let laid_out = |cells: Vec<String>, bar: &str| {
        let line = cells.join(bar);
        // With outer bars there is nothing before the first.
        line[usize::from(widths.first() == Some(&0) && cells.len() > 1)..]
            .trim_end()
            .to_string()
    };
    for (line, row) in lines.iter_mut().zip(rows) {
        if let Some(row) = row {
            line.code = laid_out(
                row.iter()
                    .zip(&widths)
                    .map(|(cell, &width)| padded(cell, width))
                    .collect(),
                " | ",
            );
        } else if line.table.is_some() && is_rule(line) && widths.len() > 1 {
            let rule = laid_out(
                widths.iter().map(|&width| "-".repeat(width)).collect(),
                "-|-",
            );
            line.code = if widths.last() == Some(&0) {
                rule[..rule.len() - 1].into()
            } else {
                rule
            };
        }
    }
}
