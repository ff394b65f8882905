//! What the REPL does while a line is typed: it completes, highlights, and waits for an unfinished statement.

use std::borrow::Cow;

use itertools::Itertools;
use rustyline::completion::{Completer, FilenameCompleter};
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::validate::{ValidationContext, ValidationResult, Validator};

use super::{gallery, repl};
use crate::CATALOGUE;
use crate::Session;
use crate::check::Type;
use crate::report::help;
use crate::runtime::catalogue::{Query, Subject, Takes};
use crate::source::Sources;
use crate::syntax::{self, INNER_WORDS, RESERVED, STATEMENT_WORDS, STEP_WORDS};

pub struct Assistant {
    session: Session,
}

fn is_letter(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '\'')
}

fn keywords() -> impl Iterator<Item = &'static str> {
    [RESERVED, STATEMENT_WORDS, STEP_WORDS, INNER_WORDS]
        .into_iter()
        .flatten()
        .copied()
}

/// Where the text's last part starts, if `is_inside` says which characters outside brackets belong to it.
fn start_of_last(text: &str, is_inside: impl Fn(char) -> bool) -> usize {
    let mut depth = 0;
    for (at, character) in text.char_indices().rev() {
        match character {
            ')' | ']' | '}' => depth += 1,
            '(' | '[' | '{' if depth > 0 => depth -= 1,
            _ if depth == 0 && (matches!(character, '(' | '[' | '{') || !is_inside(character)) => {
                return at + character.len_utf8();
            }
            _ => {}
        }
    }
    0
}

impl Assistant {
    pub fn new(session: Session) -> Assistant {
        Assistant { session }
    }

    /// All that may follow `before`.
    fn candidates(&self, before: &str) -> Vec<String> {
        let strings = |names: &mut dyn Iterator<Item = &str>| names.map(String::from).collect();
        match before.trim() {
            ":" => return strings(&mut repl::COMMANDS.iter().map(|[name, ..]| &name[1..])),
            ":help" => return strings(&mut help::topics().map(|topic| topic as &str)),
            ":examples" => return strings(&mut gallery::all().map(|(_, name, _)| name as &str)),
            _ => {}
        }
        if let Some(base) = before.strip_suffix('.').filter(|base| !base.ends_with('.')) {
            return self.fields(
                &base[start_of_last(base, |character| is_letter(character) || character == '.')..],
            );
        }
        let phrase =
            &before[start_of_last(before, |character| !matches!(character, '\n' | ';' | ','))..];
        let words: Vec<&str> = phrase.split_whitespace().collect();
        let queries: Vec<&Query> = words
            .iter()
            .filter_map(|word| CATALOGUE.query(word))
            .collect();
        let Some(&query) = queries
            .iter()
            .find(|query| !matches!(query.subject, Subject::Query { .. }))
            .or(queries.first())
        else {
            return self.names().chain(keywords().map(String::from)).collect();
        };
        let options = || queries.iter().flat_map(|query| CATALOGUE.options(query));
        if let Some(option) = words.last().and_then(|last| last.strip_suffix('=')) {
            return match options()
                .find(|known| known.name == option)
                .map(|known| known.takes)
            {
                Some(Takes::Words(words)) => strings(&mut words.iter().copied()),
                None if option == "method" => strings(
                    &mut CATALOGUE
                        .methods(query)
                        .into_iter()
                        .map(|method| method as &str),
                ),
                _ => self.names().collect(),
            };
        }
        if !before.ends_with(' ')
            || words.last().is_some_and(|last| {
                *last == "of" || !last.ends_with(|end| is_letter(end) || ")]}\"".contains(end))
            })
        {
            return self.names().collect();
        }
        let inner = CATALOGUE
            .queries()
            .filter(|_| matches!(query.subject, Subject::Query { .. }))
            .map(|query| query.name);
        let words = CATALOGUE
            .words(query)
            .map(|word| word.name)
            .chain(inner)
            .chain(["of"])
            .map(String::from);
        let method = CATALOGUE.methods(query).first().map(|_| "method");
        words
            .chain(
                options()
                    .map(|option| option.name)
                    .chain(method)
                    .map(|name| format!("{name}=")),
            )
            .collect()
    }

    fn names(&self) -> impl Iterator<Item = String> {
        let scope = &self.session.scope;
        let own = scope
            .globals()
            .map(|(global, ..)| global.name)
            .chain(scope.labels())
            .map(|name| name.as_str());
        let given = CATALOGUE
            .queries()
            .map(|query| query.name)
            .chain(CATALOGUE.builtins().map(|builtin| builtin.name));
        own.filter(|name| syntax::is_plain_name(name))
            .chain(given)
            .chain(CATALOGUE.labels())
            .map(String::from)
    }

    /// The checker knows them, so nothing is run.
    fn fields(&self, base: &str) -> Vec<String> {
        let mut session = self.session.clone();
        let is_checked = session
            .compile(
                &session
                    .context
                    .sources
                    .add("", None, format!("let completing' = {base}")),
            )
            .is_ok();
        match session.scope.globals().last() {
            Some((_, Type::Record(fields), _)) if is_checked => {
                fields.iter().map(|field| field.name.into()).collect()
            }
            _ => vec![],
        }
    }
}

impl Completer for Assistant {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &rustyline::Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let typed = &line[..cursor];
        if typed.trim_start().starts_with(":load ") || !typed.matches('"').count().is_multiple_of(2)
        {
            let (start, paths) = FilenameCompleter::new().complete_path(line, cursor)?;
            return Ok((
                start,
                paths.into_iter().map(|path| path.replacement).collect(),
            ));
        }
        let (before, word) = typed.split_at(typed.trim_end_matches(is_letter).len());
        if word.is_empty()
            && (before.trim().is_empty()
                || before
                    .rsplit('\n')
                    .next()
                    .is_some_and(|last| last.trim().is_empty() || last.contains('|')))
        {
            // A tab at the start of a line, or in a table, is spacing.
            return Ok((cursor, vec!["  ".into()]));
        }
        Ok((
            before.len(),
            self.candidates(before)
                .into_iter()
                .filter(|name| name.starts_with(word))
                .sorted()
                .dedup()
                .collect(),
        ))
    }
}

impl Highlighter for Assistant {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        let (mut painted, mut rest) = (String::new(), line);
        while let Some(first) = rest.chars().next() {
            let until = |ends: &dyn Fn(char) -> bool| rest.find(ends).unwrap_or(rest.len());
            let (length, colour) = match first {
                '#' => (until(&|character| character == '\n'), "2"),
                '"' => (syntax::quoted_length(rest).unwrap_or(1), "32"),
                '0'..='9' => (until(&|character| !is_letter(character)), "36"),
                _ if !is_letter(first) => (first.len_utf8(), ""),
                _ => match &rest[..until(&|character| !is_letter(character))] {
                    word if keywords().any(|keyword| keyword == word) => (word.len(), "35"),
                    word if CATALOGUE.query(word).is_some() => (word.len(), "1;34"),
                    word => (
                        word.len(),
                        if CATALOGUE.overloads(word).next().is_some() {
                            "34"
                        } else {
                            ""
                        },
                    ),
                },
            };
            let token = &rest[..length];
            painted += &if colour.is_empty() {
                token.into()
            } else {
                format!("\x1b[{colour}m{token}\x1b[0m")
            };
            rest = &rest[length..];
        }
        painted.into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}

impl Validator for Assistant {
    fn validate(&self, typed: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        let is_unfinished = !typed.input().starts_with(':')
            && syntax::is_unfinished(&Sources::default().add("", None, typed.input().into()));
        Ok(if is_unfinished {
            ValidationResult::Incomplete
        } else {
            ValidationResult::Valid(None)
        })
    }
}

impl rustyline::hint::Hinter for Assistant {
    type Hint = String;
}

impl rustyline::Helper for Assistant {}
