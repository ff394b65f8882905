//! The REPL. A line that fails, or is stopped, changes nothing.

use std::path::PathBuf;

use rustyline::error::ReadlineError;
use selten::{Error, NamedGame, Session, Value};

use super::console::Console;
use super::gallery;
use super::line_editor::LineEditor;

pub struct Command {
    pub name: &'static str,
    /// What follows the name.
    argument: &'static str,
    help: &'static str,
}

pub const COMMANDS: &[Command] = &[
    Command {
        name: ":help",
        argument: "[TOPIC]",
        help: "this overview, or help on a query, a built-in or a step",
    },
    Command {
        name: ":load",
        argument: "FILE",
        help: "take the definitions of a .game file, or the game of a .nfg, .efg or .csv file",
    },
    Command {
        name: ":reload",
        argument: "",
        help: "load the same files again",
    },
    Command {
        name: ":games",
        argument: "",
        help: "list the games that are defined",
    },
    Command {
        name: ":examples",
        argument: "[NAME]",
        help: "list the gallery of classic games, or show one and take its definitions",
    },
    Command {
        name: ":all",
        argument: "",
        help: "print the last answer whole",
    },
    Command {
        name: ":quit",
        argument: "",
        help: "leave; so does Ctrl-D",
    },
];

const BANNER: &str = concat!(
    "Selten ",
    env!("CARGO_PKG_VERSION"),
    ". Try :help or :examples. Tab completes; :quit leaves.\n"
);

struct Repl<'a> {
    session: &'a mut Session,
    console: &'a Console,
    /// The files for `:reload`, the latest last.
    loaded: Vec<PathBuf>,
    /// The answer for `:all`.
    last: Option<Value>,
}

/// `loaded` is the file that the session has taken already.
pub fn run(session: &mut Session, console: &Console, loaded: Option<PathBuf>) -> Result<(), Error> {
    let mut editor = LineEditor::new(console).map_err(unreadable)?;
    if !console.is_quiet {
        console.remark(BANNER);
    }
    let control = session.control().clone();
    let mut repl = Repl {
        session,
        console,
        loaded: Vec::from_iter(loaded),
        last: None,
    };

    while let Some(line) = editor.read(repl.session).map_err(unreadable)? {
        if matches!(line.trim(), ":quit" | ":q" | ":exit") {
            break;
        }

        // A Ctrl-C stops only the line during which it comes.
        control.reset();
        if let Err(error) = console.watching(&control, || repl.perform(line)) {
            console.report(&error);
        }
        control.reset();
    }
    Ok(())
}

fn unreadable(error: ReadlineError) -> Error {
    Error::wrong_call(format!("cannot read the terminal: {error}"))
}

impl Repl<'_> {
    fn perform(&mut self, line: String) -> Result<(), Error> {
        let trimmed = line.trim();
        if trimmed.starts_with(':') {
            let (command, argument) = trimmed
                .split_once(char::is_whitespace)
                .unwrap_or((trimmed, ""));
            return self.command(command, argument.trim().trim_matches('"'));
        }
        let script = self.session.script("<repl>", line);
        self.session.perform(&script, &mut |output| {
            self.last = Some(output.value().clone());
            self.console.print(&output)
        })
    }

    fn command(&mut self, command: &str, argument: &str) -> Result<(), Error> {
        match (command, argument) {
            (":help" | ":h" | ":?", topic) => self.help(topic),
            (":load", "") => Err(Error::new("`:load` needs a file")),
            (":load", file) => self.load(&[file.into()]),
            (":reload", _) if self.loaded.is_empty() => {
                Err(Error::new("no file has been loaded yet"))
            }
            (":reload", _) => self.load(&self.loaded.clone()),
            (":games", _) => self.list_games(),
            (":examples", "") => self.console.write(&gallery::index()),
            (":examples", name) => self.example(name),
            (":all", _) => self.print_whole(),
            _ => {
                let error = Error::new(format!("unknown command `{command}`"));
                Err(error.suggest(command, COMMANDS.iter().map(|known| known.name)))
            }
        }
    }

    fn help(&self, topic: &str) -> Result<(), Error> {
        let colour = self.console.style.colour;
        if !topic.is_empty() {
            return self.console.write(&self.session.help(topic, colour)?);
        }
        let mut rows = Vec::new();
        for command in COMMANDS {
            let form = format!("{} {}", command.name, command.argument);
            rows.push(vec![form, command.help.into()]);
        }
        self.console.write(&self.session.overview(rows, colour))
    }

    /// Takes all the files, or none.
    fn load(&mut self, files: &[PathBuf]) -> Result<(), Error> {
        let mut session = self.session.clone();
        let mut names = Vec::new();
        for file in files {
            session.open(file)?;
            names.push(file.display().to_string());
        }
        *self.session = session;
        self.loaded.retain(|known| !files.contains(known));
        self.loaded.extend_from_slice(files);
        self.announce(&names.join(", "))
    }

    fn example(&mut self, name: &str) -> Result<(), Error> {
        let text = gallery::script(name)?;
        let script = self.session.script(&format!("{name}.game"), text);
        self.session.adopt(&script)?;
        self.console.write(&format!("{text}\n"))?;
        self.announce(name)
    }

    fn announce(&self, loaded: &str) -> Result<(), Error> {
        let remark = match self.session.current_game()? {
            Some(game) => format!("Loaded {loaded}. Queries are now about {game}.\n"),
            None => format!("Loaded {loaded}.\n"),
        };
        self.console.remark(&remark);
        Ok(())
    }

    fn list_games(&self) -> Result<(), Error> {
        let current = self.session.current_game()?;
        let games = self.session.games();
        if games.is_empty() {
            return self.console.write("No game is defined yet.\n");
        }
        let rows = games
            .into_iter()
            .flatten()
            .map(|game| game_row(game, current.as_ref()));
        self.console.write(&selten::aligned(rows))
    }

    fn print_whole(&self) -> Result<(), Error> {
        let Some(last) = &self.last else {
            return Err(Error::new("nothing has been printed yet"));
        };
        let mut console = self.console.clone();
        console.style.in_full = true;
        console.print(&self.session.output(last))
    }
}

fn game_row(named: NamedGame, current: Option<&Value>) -> Vec<String> {
    let mut parameters = Vec::new();
    for (name, value) in &named.parameters {
        parameters.push(format!("{name} = {}", value.brief()));
    }
    let mark = if current == Some(&named.game) {
        "(current)"
    } else {
        ""
    };
    vec![named.name, parameters.join(", "), mark.into()]
}
