//! The REPL. A line that fails, or is stopped, changes nothing.

use std::path::{Path, PathBuf};

use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{ColorMode, CompletionType, Config, Editor};

use super::assistant::Assistant;
use super::console::Console;
use super::gallery;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::report::help;
use crate::runtime::eval;
use crate::runtime::value::{Page, Style, Value};
use crate::{Error, Session};

/// Each command, what follows it, and what it does.
pub const COMMANDS: &[[&str; 3]] = &[
    [
        ":help",
        "[TOPIC]",
        "this overview, or help on a query, a built-in or a step",
    ],
    [
        ":load",
        "FILE",
        "take the definitions of a .game file, or the game of a .nfg, .efg or .csv file",
    ],
    [":reload", "", "load the same files again"],
    [":games", "", "list the games that are defined"],
    [
        ":examples",
        "[NAME]",
        "list the gallery of classic games, or show one and take its definitions",
    ],
    [":all", "", "print the last answer whole"],
    [":quit", "", "leave; so does Ctrl-D"],
];

const HISTORY_LINES: usize = 5_000;

struct Repl<'a> {
    session: &'a mut Session,
    console: &'a Console,
    loaded: Vec<PathBuf>,
    last: Option<Value>,
}

pub fn run(
    session: &mut Session,
    console: &Console,
    loaded: Option<PathBuf>,
) -> Result<(), ReadlineError> {
    let colours = if console.colours_answers {
        ColorMode::Forced
    } else {
        ColorMode::Disabled
    };
    let config = Config::builder()
        .completion_type(CompletionType::List)
        .color_mode(colours)
        .max_history_size(HISTORY_LINES)?;
    let mut editor: Editor<Assistant, DefaultHistory> = Editor::with_config(config.build())?;
    let mut history = history_file();
    // There is none the first time.
    _ = history.as_ref().map(|file| editor.load_history(file));
    if !console.is_quiet {
        console.remark(concat!(
            "Selten ",
            env!("CARGO_PKG_VERSION"),
            ". Try :help or :examples. Tab completes; :quit leaves.\n"
        ));
    }
    let mut repl = Repl {
        session,
        console,
        loaded: loaded.into_iter().collect(),
        last: None,
    };
    loop {
        editor.set_helper(Some(Assistant::new(repl.session.clone())));
        let line = match editor.readline("selten> ") {
            Ok(line) => line,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(()),
            Err(ReadlineError::Io(error)) if error.kind() == std::io::ErrorKind::InvalidData => {
                console.remark("error: that line is not UTF-8 text\n");
                continue;
            }
            Err(error) => return Err(error),
        };
        editor.add_history_entry(line.trim_end())?;
        if let Some((file, Err(error))) = history
            .as_ref()
            .map(|file| (file, editor.append_history(file)))
        {
            console.remark(&format!(
                "warning: the history is not kept, since {} cannot be written: {error}\n",
                file.display()
            ));
            history = None;
        }
        if matches!(line.trim(), ":quit" | ":q" | ":exit") {
            return Ok(());
        }
        let control = repl.session.context.control.clone();
        control.reset();
        if let Err(error) = console.watching(&control, || repl.perform(line)) {
            console.report(&error);
        }
        control.reset();
    }
}

/// `SELTEN_HISTORY`, or a file in the user's state folder.
fn history_file() -> Option<PathBuf> {
    let variable = |name| {
        std::env::var_os(name)
            .filter(|value| !value.is_empty())
            .map(PathBuf::from)
    };
    let state =
        || variable("XDG_STATE_HOME").or_else(|| Some(std::env::home_dir()?.join(".local/state")));
    let file = variable("SELTEN_HISTORY").or_else(|| Some(state()?.join("selten/history")))?;
    // If this fails, so does the first write, which says why.
    _ = file.parent().map(std::fs::create_dir_all);
    Some(file)
}

impl Repl<'_> {
    fn perform(&mut self, line: String) -> Result<(), Error> {
        if line.trim_start().starts_with(':') {
            let (command, rest) = line
                .trim()
                .split_once(char::is_whitespace)
                .unwrap_or((line.trim(), ""));
            return self.command(command, rest.trim().trim_matches('"'));
        }
        let (source, mut last) = (self.session.context.sources.add("<repl>", None, line), None);
        let result = self.session.perform(&source, &mut |cx, value| {
            self.console.print(cx, last.insert(value))
        });
        self.last = last.or(self.last.take());
        result
    }

    fn command(&mut self, command: &str, argument: &str) -> Result<(), Error> {
        let page = match (command, argument) {
            (":help" | ":h" | ":?", "") => Ok(help::overview(COMMANDS)),
            (":help" | ":h" | ":?", topic) => help::topic(topic),
            (":load", "") => Err(Diagnostic::new("`:load` needs a file")),
            (":load", file) => return self.load(&[file.into()]),
            (":reload", _) if self.loaded.is_empty() => {
                Err(Diagnostic::new("no file has been loaded yet"))
            }
            (":reload", _) => return self.load(&self.loaded.clone()),
            (":games", _) => self.games(),
            (":examples", "") => Ok(gallery::index()),
            (":examples", name) => return self.example(name),
            (":all", _) => {
                return self
                    .print_whole()
                    .map_err(|error| self.session.error(error));
            }
            _ => Err(Diagnostic::new(format!("unknown command `{command}`"))
                .suggest(command, COMMANDS.iter().map(|[name, ..]| name))),
        };
        page.and_then(|page| self.console.page(&page))
            .map_err(|error| self.session.error(error))
    }

    fn load(&mut self, files: &[PathBuf]) -> Result<(), Error> {
        let mut session = self.session.clone();
        files.iter().try_for_each(|file| session.open(file))?;
        *self.session = session;
        self.loaded.retain(|known| !files.contains(known));
        self.loaded.extend_from_slice(files);
        self.announce(
            &files
                .iter()
                .map(|file| Path::display(file).to_string())
                .collect::<Vec<_>>()
                .join(", "),
        )
    }

    fn example(&mut self, name: &str) -> Result<(), Error> {
        let text = gallery::script(name).map_err(|error| self.session.error(error))?;
        self.session.adopt(&self.session.context.sources.add(
            &format!("{name}.game"),
            None,
            text.into(),
        ))?;
        self.console
            .write(&format!("{text}\n"))
            .map_err(|error| self.session.error(error))?;
        self.announce(name)
    }

    fn announce(&self, loaded: &str) -> Result<(), Error> {
        let current = self.current().map_err(|error| self.session.error(error))?;
        let current = current
            .map(|game| format!(" Queries are now about {game}."))
            .unwrap_or_default();
        self.console.remark(&format!("Loaded {loaded}.{current}\n"));
        Ok(())
    }

    fn current(&self) -> SourceResult<Option<Value>> {
        eval::current_game(
            &self.session.context,
            self.session.scope.candidates().map(|latest| &**latest),
        )
    }

    fn games(&self) -> SourceResult<Page> {
        let (current, games, mut page) = (self.current()?, self.session.games(), Page::default());
        let row = |(name, game): (_, Result<eval::Game, _>)| {
            let game = game.ok()?;
            let parameters: Vec<_> = game
                .parameters()
                .map(|(name, value)| format!("{name} = {}", value.brief()))
                .collect();
            let is_current = current
                .as_ref()
                .is_some_and(|current| current.game().is_ok_and(|current| current.is_same(&game)));
            Some(vec![
                format!("{name}"),
                parameters.join(", "),
                if is_current {
                    "(current)".into()
                } else {
                    String::new()
                },
            ])
        };
        if games.is_empty() {
            page.line("No game is defined yet.")
        } else {
            page.table(vec![], games.into_iter().filter_map(row))
        };
        Ok(page)
    }

    fn print_whole(&self) -> SourceResult<()> {
        let last = self
            .last
            .as_ref()
            .ok_or_else(|| Diagnostic::new("nothing has been printed yet"))?;
        let mut console = self.console.clone();
        console.style = Style {
            in_full: true,
            ..console.style
        };
        console.print(&self.session.context, last)
    }
}
