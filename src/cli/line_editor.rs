//! Reading the REPL's lines: with history, completion and colours, and waiting for an unfinished statement.

use std::borrow::Cow;
use std::fmt::Write;
use std::io::ErrorKind;
use std::path::PathBuf;

use rustyline::completion::{Completer, FilenameCompleter};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::history::DefaultHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{ColorMode, CompletionType, Config, Editor};
use selten::{Session, Token};

use super::console::Console;
use super::gallery;
use super::repl::COMMANDS;

const HISTORY_LINES: usize = 5_000;

pub struct LineEditor<'a> {
    editor: Editor<Assistant, DefaultHistory>,
    console: &'a Console,
    /// The file in which the lines are kept.
    history: Option<PathBuf>,
}

impl<'a> LineEditor<'a> {
    pub fn new(console: &'a Console) -> rustyline::Result<LineEditor<'a>> {
        let colours = if console.style.colour {
            ColorMode::Forced
        } else {
            ColorMode::Disabled
        };
        let config = Config::builder()
            .completion_type(CompletionType::List)
            .color_mode(colours)
            .max_history_size(HISTORY_LINES)?;
        let mut editor = Editor::with_config(config.build())?;

        let history = history_file();
        if let Some(file) = &history {
            // If the folder cannot be made, the first write says why. The first time, there is nothing to load.
            _ = file.parent().map(std::fs::create_dir_all);
            _ = editor.load_history(file);
        }
        Ok(LineEditor {
            editor,
            console,
            history,
        })
    }

    /// The next whole statement or command, or nothing at the end of the input. Tab completes the session's names.
    pub fn read(&mut self, session: &Session) -> rustyline::Result<Option<String>> {
        let session = session.clone();
        self.editor.set_helper(Some(Assistant { session }));
        loop {
            match self.editor.readline("selten> ") {
                Ok(line) => {
                    self.remember(&line)?;
                    return Ok(Some(line));
                }
                Err(ReadlineError::Eof) => return Ok(None),
                Err(ReadlineError::Interrupted) => {}
                Err(ReadlineError::Io(error)) if error.kind() == ErrorKind::InvalidData => {
                    self.console.remark("error: that line is not UTF-8 text\n");
                }
                Err(error) => return Err(error),
            }
        }
    }

    fn remember(&mut self, line: &str) -> rustyline::Result<()> {
        self.editor.add_history_entry(line.trim_end())?;
        if let Some(file) = &self.history
            && let Err(error) = self.editor.append_history(file)
        {
            let file = file.display();
            self.console.remark(&format!(
                "warning: the history is not kept, since {file} cannot be written: {error}\n"
            ));
            self.history = None;
        }
        Ok(())
    }
}

/// `SELTEN_HISTORY`, or a file in the user's state folder.
fn history_file() -> Option<PathBuf> {
    if let Some(file) = path_variable("SELTEN_HISTORY") {
        return Some(file);
    }
    let state = match path_variable("XDG_STATE_HOME") {
        Some(folder) => folder,
        None => std::env::home_dir()?.join(".local/state"),
    };
    Some(state.join("selten/history"))
}

fn path_variable(name: &str) -> Option<PathBuf> {
    let value = std::env::var_os(name).filter(|value| !value.is_empty());
    value.map(PathBuf::from)
}

/// Answers rustyline's questions about the line that is being typed.
struct Assistant {
    session: Session,
}

impl Assistant {
    /// What may follow a command's colon or its name. Nothing if `before` is neither.
    fn command_words(&self, before: &str) -> Option<Vec<&'static str>> {
        match before.trim() {
            ":" => Some(COMMANDS.iter().map(|command| &command.name[1..]).collect()),
            ":help" => Some(self.session.help_topics()),
            ":examples" => Some(gallery::names()),
            _ => None,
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
        let is_in_quotes = !typed.matches('"').count().is_multiple_of(2);
        if is_in_quotes || typed.trim_start().starts_with(":load ") {
            let (start, paths) = FilenameCompleter::new().complete_path(line, cursor)?;
            let paths = paths.into_iter().map(|path| path.replacement);
            return Ok((start, paths.collect()));
        }

        // A tab at the start of a line, or in a table, is spacing.
        let (start, candidates) = self.session.complete(typed);
        let (before, word) = typed.split_at(start);
        let last_line = before.rsplit('\n').next().unwrap_or_default();
        if word.is_empty() && (last_line.trim().is_empty() || last_line.contains('|')) {
            return Ok((cursor, vec!["  ".into()]));
        }

        let Some(mut words) = self.command_words(before) else {
            return Ok((start, candidates));
        };
        words.retain(|known| known.starts_with(word));
        words.sort_unstable();
        words.dedup();
        Ok((start, words.into_iter().map(String::from).collect()))
    }
}

impl Highlighter for Assistant {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        let mut painted = String::new();
        let mut done = 0;
        for (range, token) in self.session.highlight(line) {
            painted.push_str(&line[done..range.start]);
            done = range.end;
            _ = write!(
                painted,
                "\x1b[{}m{}\x1b[0m",
                escape_code(token),
                &line[range]
            );
        }
        painted.push_str(&line[done..]);
        painted.into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}

fn escape_code(token: Token) -> &'static str {
    match token {
        Token::Comment => "2",
        Token::Quoted => "32",
        Token::Number => "36",
        Token::Keyword => "35",
        Token::Query => "1;34",
        Token::Builtin => "34",
    }
}

impl Validator for Assistant {
    fn validate(&self, typed: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        let text = typed.input();
        if !text.starts_with(':') && self.session.script("", text).is_unfinished() {
            return Ok(ValidationResult::Incomplete);
        }
        Ok(ValidationResult::Valid(None))
    }
}

impl rustyline::hint::Hinter for Assistant {
    type Hint = String;
}

impl rustyline::Helper for Assistant {}
