//! The command: its arguments, the REPL, progress and Ctrl-C. The only user of rustyline, and of the terminal.
//!
//! Nothing here knows of any one query or kind of game.

mod arguments;
mod assistant;
mod console;
mod gallery;
mod repl;
mod tools;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory, Parser};

use crate::diagnostic::{Diagnostic, Status};
use crate::eval::files::is_gambit;
use crate::session::{STACK_BYTES, on_large_stack};
use crate::{Error, Session};
use arguments::{Arguments, Command};
use console::Console;

pub fn main() -> ExitCode {
    // A bare `--color` means `--color=always`, and takes no file for its value.
    let mut words: Vec<_> = std::env::args_os().collect();
    for position in 0..words.len() {
        if words[position] == "--color"
            && !words.get(position + 1).is_some_and(|when| ["auto", "always", "never"].map(Into::into).contains(when))
        {
            words[position] = "--color=always".into();
        }
    }
    let arguments = Arguments::parse_from(words);
    let (console, mut session) = (Console::new(&arguments), Session::new());
    let status = on_large_stack(|| match prepare(&arguments, &console, &mut session) {
        Ok(()) => dispatch(&arguments, &console, &mut session),
        Err(error) => status(&console, Err(error)),
    });
    // Freeing a large game takes time, and the process is about to end.
    std::mem::forget(session);
    ExitCode::from(status)
}

fn prepare(arguments: &Arguments, console: &Console, session: &mut Session) -> Result<(), Error> {
    let threads = rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.map_or(0, usize::from));
    // Without these two the defaults hold: rayon's own pool, and a Ctrl-C that ends the process.
    _ = threads.stack_size(STACK_BYTES / 8).build_global();
    let control = session.context.control.clone();
    _ = ctrlc::set_handler(move || if control.is_cancelled() { std::process::exit(3) } else { control.cancel() });
    session.context.timeout = arguments.timeout;
    if arguments.time {
        let console = console.clone();
        session.context.on_timing = Some(Arc::new(move |timing| console.report_timing(timing)));
    }
    session.set(&arguments.settings.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect::<Vec<_>>())
}

fn status(console: &Console, result: Result<(), Error>) -> u8 {
    result.inspect_err(|error| console.report(error)).map_or_else(|error| error.exit_code(), |()| 0)
}

fn dispatch(arguments: &Arguments, console: &Console, session: &mut Session) -> u8 {
    let control = session.context.control.clone();
    if let Some(command) = &arguments.command {
        return console.watching(&control, || subcommand(command, console, session));
    }
    let is_bare = arguments.file.is_none() && arguments.texts.is_empty();
    let wants_repl = arguments.interactive || (is_bare && std::io::stdin().is_terminal());
    let result = console.watching(&control, || run(arguments, console, session, wants_repl)).and_then(|()| {
        let ended = if wants_repl { repl::run(session, console, arguments.file.clone()) } else { Ok(()) };
        ended.map_err(|error| {
            session.error(Diagnostic::new(format!("cannot read the terminal: {error}")).with_status(Status::WrongCall))
        })
    });
    status(console, result)
}

fn subcommand(command: &Command, console: &Console, session: &Session) -> u8 {
    let each = |files: &[PathBuf], work: &dyn Fn(&Path) -> Result<(), Error>| {
        files.iter().map(|file| status(console, work(file))).max().unwrap_or(0)
    };
    let written = match command {
        Command::Check { files } => {
            let worst = each(files, &|file| tools::check(session.clone(), file));
            return if worst == 0 { status(console, require_settings_used(session)) } else { worst };
        }
        Command::Fmt { check, files } => return each(files, &|file| tools::format(session, file, *check)),
        Command::Examples { name: None } => console.page(&gallery::index()),
        Command::Examples { name: Some(name) } => gallery::script(name)
            .map_err(|error| error.with_status(Status::WrongCall))
            .and_then(|text| console.write(text)),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Arguments::command(), "selten", &mut script);
            console.write(&String::from_utf8_lossy(&script))
        }
    };
    status(console, written.map_err(|error| session.error(error)))
}

/// Checks every text before it runs the first.
fn run(arguments: &Arguments, console: &Console, session: &mut Session, wants_repl: bool) -> Result<(), Error> {
    let sources = session.context.sources.clone();
    let only_defines = wants_repl || !arguments.texts.is_empty();
    let script = match &arguments.file {
        Some(file) if only_defines || is_gambit(file) => {
            session.open(file)?;
            Ok((!only_defines).then(|| sources.add("show", None, "show".into())))
        }
        Some(file) => sources.read_file(file).map(Some),
        None if only_defines => Ok(None),
        None => sources.read("<stdin>", None, std::io::stdin().lock()).map(Some),
    };
    let script = script.map_err(|error| session.error(error))?;
    let texts = arguments.texts.iter().map(|text| sources.add("-e", None, text.clone()));
    let programs =
        script.into_iter().chain(texts).map(|source| session.compile(&source)).collect::<Result<Vec<_>, _>>()?;
    if arguments.file.is_some() || !wants_repl {
        require_settings_used(session)?;
    }
    let result =
        programs.iter().try_for_each(|program| session.execute(program, &mut |cx, value| console.print(cx, &value)));
    std::mem::forget(programs);
    result
}

fn require_settings_used(session: &Session) -> Result<(), Error> {
    session.unused_settings().first().map_or(Ok(()), |name| {
        let error = Diagnostic::new(format!("`--set {name}=…` matches no top-level `let` and no parameter"));
        Err(session.error(error.with_status(Status::WrongCall)))
    })
}
