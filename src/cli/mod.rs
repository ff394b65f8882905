//! The command: its arguments, the REPL, progress and Ctrl-C. The only user of rustyline, and of the terminal.
//!
//! Nothing here knows of any one query or kind of game.

mod arguments;
mod assistant;
mod console;
mod gallery;
mod repl;
mod threads;
mod tools;

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory, Parser};

use crate::diagnostic::{Diagnostic, Status};
use crate::runtime::eval::files::is_loadable;
use crate::session::on_large_stack;
use crate::{Error, Session};
use arguments::{Arguments, Command};
use console::Console;

pub fn main() -> ExitCode {
    // A bare `--color` means `--color=always`, and takes no file for its value.
    let mut words: Vec<_> = std::env::args_os().collect();
    for position in 0..words.len() {
        if words[position] == "--color"
            && !words
                .get(position + 1)
                .is_some_and(|when| ["auto", "always", "never"].map(Into::into).contains(when))
        {
            words[position] = "--color=always".into();
        }
    }
    let arguments = match Arguments::try_parse_from(words) {
        Ok(arguments) => arguments,
        Err(reply) => return ExitCode::from(print_reply(&reply)),
    };
    let (console, mut session) = (Console::new(&arguments), Session::new());
    let status = on_large_stack(|| match prepare(&arguments, &console, &mut session) {
        Ok(()) => dispatch(&arguments, &console, &mut session),
        Err(error) => status(&console, Err(error)),
    });
    // Freeing a large game takes time, and the process is about to end.
    std::mem::forget(session);
    ExitCode::from(status)
}

/// Prints the help, the version or what is wrong with the call, and gives the exit status.
fn print_reply(reply: &clap::Error) -> u8 {
    match console::unless_reader_left(reply.print()) {
        Ok(()) if reply.use_stderr() => Status::WrongCall.exit_code(),
        Ok(()) => 0,
        Err(error) => {
            let error = Session::new().error(error);
            // If this fails too, there is nowhere left to say so.
            _ = std::io::stderr().write_all(error.to_string().as_bytes());
            error.exit_code()
        }
    }
}

fn prepare(arguments: &Arguments, console: &Console, session: &mut Session) -> Result<(), Error> {
    let control = session.context.control.clone();
    // This fails only where no thread can be started, which the next step reports.
    _ = ctrlc::set_handler(move || {
        if control.is_cancelled() {
            std::process::exit(3)
        } else {
            control.cancel()
        }
    });
    threads::start(arguments.threads.map(usize::from)).map_err(|error| session.error(error))?;
    session.context.timeout = arguments.timeout;
    if arguments.unlimited {
        session.context.control = session.context.control.unlimited();
    }
    if arguments.time {
        let console = console.clone();
        session.context.on_timing = Some(Arc::new(move |timing| console.report_timing(timing)));
    }
    session.set(
        &arguments
            .settings
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str()))
            .collect::<Vec<_>>(),
    )
}

fn status(console: &Console, result: Result<(), Error>) -> u8 {
    result
        .inspect_err(|error| console.report(error))
        .map_or_else(|error| error.exit_code(), |()| 0)
}

fn dispatch(arguments: &Arguments, console: &Console, session: &mut Session) -> u8 {
    let control = session.context.control.clone();
    if let Some(command) = &arguments.command {
        return console.watching(&control, || subcommand(command, console, session));
    }
    let is_bare = arguments.file.is_none() && arguments.texts.is_empty();
    let wants_repl = arguments.interactive || (is_bare && std::io::stdin().is_terminal());
    let result = console
        .watching(&control, || run(arguments, console, session, wants_repl))
        .and_then(|()| {
            let ended = if wants_repl {
                repl::run(session, console, arguments.file.clone())
            } else {
                Ok(())
            };
            ended.map_err(|error| {
                session.error(
                    Diagnostic::new(format!("cannot read the terminal: {error}"))
                        .with_status(Status::WrongCall),
                )
            })
        });
    status(console, result)
}

fn subcommand(command: &Command, console: &Console, session: &Session) -> u8 {
    let each = |files: &[PathBuf], work: &dyn Fn(&Path) -> Result<(), Error>| {
        files
            .iter()
            .map(|file| status(console, work(file)))
            .max()
            .unwrap_or(0)
    };
    let written = match command {
        Command::Check { files } => {
            let worst = each(files, &|file| tools::check(session.clone(), file));
            return if worst == 0 {
                status(console, require_settings_used(session))
            } else {
                worst
            };
        }
        Command::Fmt { check, files } => {
            return each(files, &|file| tools::format(session, file, *check));
        }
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
fn run(
    arguments: &Arguments,
    console: &Console,
    session: &mut Session,
    wants_repl: bool,
) -> Result<(), Error> {
    let sources = session.context.sources.clone();
    let only_defines = wants_repl || !arguments.texts.is_empty();
    let script = match &arguments.file {
        Some(file) if only_defines || is_loadable(file) => {
            session.open(file)?;
            Ok((!only_defines).then(|| sources.add("show", None, "show".into())))
        }
        Some(file) => sources.read_file(file).map(Some),
        None if only_defines => Ok(None),
        None => sources.read_standard_input().map(Some),
    };
    let script = script.map_err(|error| session.error(error))?;
    let texts = arguments
        .texts
        .iter()
        .map(|text| sources.add("-e", None, text.clone()));
    let programs = script
        .into_iter()
        .chain(texts)
        .map(|source| session.compile(&source))
        .collect::<Result<Vec<_>, _>>()?;
    if arguments.file.is_some() || !wants_repl {
        require_settings_used(session)?;
    }
    programs.into_iter().try_for_each(|program| {
        session.execute(program, &mut |cx, value| console.print(cx, &value))
    })
}

fn require_settings_used(session: &Session) -> Result<(), Error> {
    session.unused_settings().first().map_or(Ok(()), |name| {
        let error = Diagnostic::new(format!(
            "`--set {name}=…` matches no top-level `let` and no parameter"
        ));
        Err(session.error(error.with_status(Status::WrongCall)))
    })
}
