//! The command: its arguments, the REPL, progress and Ctrl-C. The only user of rustyline, and of the terminal.
//!
//! Nothing here knows of any one query or kind of game.

mod arguments;
mod console;
mod gallery;
mod line_editor;
mod repl;
mod threads;

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::CommandFactory;
use selten::math::Control;
use selten::{Error, Script, Session};

use arguments::{Arguments, Command};
use console::Console;

/// The exit statuses that come from no [`Error`].
const DONE: u8 = 0;
const WRONG_CALL: u8 = 2;
const STOPPED: u8 = 3;

pub fn main() -> ExitCode {
    let arguments = match Arguments::of_process() {
        Ok(arguments) => arguments,
        Err(reply) => return ExitCode::from(print_reply(&reply)),
    };
    let console = Console::new(&arguments);
    let mut session = Session::new();
    let status = selten::on_large_stack(|| match prepare(&arguments, &console, &mut session) {
        Ok(()) => dispatch(&arguments, &console, &mut session),
        Err(error) => conclude(&console, Err(error)),
    });

    // Freeing a large game takes time, and the process is about to end.
    std::mem::forget(session);
    ExitCode::from(status)
}

/// Prints the help, the version or what is wrong with the call, and gives the exit status.
fn print_reply(reply: &clap::Error) -> u8 {
    match console::unless_reader_left(reply.print()) {
        Ok(()) if reply.use_stderr() => WRONG_CALL,
        Ok(()) => DONE,
        Err(error) => {
            // If this fails too, there is nowhere left to say so.
            _ = io::stderr().write_all(error.to_string().as_bytes());
            error.exit_code()
        }
    }
}

/// Applies the flags to the session and to the process.
fn prepare(arguments: &Arguments, console: &Console, session: &mut Session) -> Result<(), Error> {
    // This fails only where no thread can be started, which the next step reports.
    let control = session.control().clone();
    _ = ctrlc::set_handler(move || interrupt(&control));
    threads::start(arguments.threads.map(usize::from))?;

    session.set_timeout(arguments.timeout);
    if arguments.unlimited {
        session.lift_work_limits();
    }
    if arguments.time {
        let console = console.clone();
        session.on_timing(move |timing| console.report_timing(timing));
    }

    let mut settings = Vec::new();
    for (name, value) in &arguments.settings {
        settings.push((name.as_str(), value.as_str()));
    }
    session.set(&settings)
}

/// The first Ctrl-C stops the work, and the second the process.
fn interrupt(control: &Control) {
    if control.is_cancelled() {
        std::process::exit(STOPPED.into());
    }
    control.cancel();
}

/// Reports the error, if there is one, and gives the exit status.
fn conclude(console: &Console, result: Result<(), Error>) -> u8 {
    match result {
        Ok(()) => DONE,
        Err(error) => {
            console.report(&error);
            error.exit_code()
        }
    }
}

fn dispatch(arguments: &Arguments, console: &Console, session: &mut Session) -> u8 {
    let control = session.control().clone();
    if let Some(command) = &arguments.command {
        return console.watching(&control, || subcommand(command, console, session));
    }
    let is_bare = arguments.file.is_none() && arguments.texts.is_empty();
    let wants_repl = arguments.interactive || (is_bare && io::stdin().is_terminal());
    let mut result = console.watching(&control, || run(arguments, console, session, wants_repl));
    if wants_repl && result.is_ok() {
        result = repl::run(session, console, arguments.file.clone());
    }
    conclude(console, result)
}

fn subcommand(command: &Command, console: &Console, session: &Session) -> u8 {
    let written = match command {
        Command::Check { files } => {
            let worst = each_file(console, files, |file| check(session.clone(), file));
            if worst != DONE {
                return worst;
            }
            require_settings_used(session)
        }
        Command::Fmt { check: true, files } => {
            return each_file(console, files, |file| session.require_formatted(file));
        }
        Command::Fmt { files, .. } => {
            return each_file(console, files, |file| session.format_file(file));
        }
        Command::Examples { name: None } => console.write(&gallery::index()),
        Command::Examples { name: Some(name) } => {
            gallery::script(name).and_then(|text| console.write(text))
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Arguments::command(), "selten", &mut script);
            console.write(&String::from_utf8_lossy(&script))
        }
    };
    conclude(console, written)
}

/// Goes on after a file that fails, and gives the worst exit status.
fn each_file(
    console: &Console,
    files: &[PathBuf],
    work: impl Fn(&Path) -> Result<(), Error>,
) -> u8 {
    let mut worst = DONE;
    for file in files {
        worst = worst.max(conclude(console, work(file)));
    }
    worst
}

fn check(mut session: Session, file: &Path) -> Result<(), Error> {
    session.open(file)?;
    session.build_games(&file.display().to_string())
}

fn run(
    arguments: &Arguments,
    console: &Console,
    session: &mut Session,
    wants_repl: bool,
) -> Result<(), Error> {
    let only_defines = wants_repl || !arguments.texts.is_empty();
    let mut scripts = Vec::from_iter(main_script(
        session,
        arguments.file.as_deref(),
        only_defines,
    )?);
    for text in &arguments.texts {
        scripts.push(session.script("-e", text));
    }

    // Every text is checked before the first is run.
    let mut programs = Vec::new();
    for script in scripts {
        programs.push(session.compile(&script)?);
    }
    if arguments.file.is_some() || !wants_repl {
        require_settings_used(session)?;
    }

    for program in programs {
        session.execute(program, &mut |output| console.print(&output))?;
    }
    Ok(())
}

/// What the file, or else standard input, gives to run. With `only_defines`, a file's definitions are taken instead.
fn main_script(
    session: &mut Session,
    file: Option<&Path>,
    only_defines: bool,
) -> Result<Option<Script>, Error> {
    match file {
        Some(file) if only_defines => {
            session.open(file)?;
            Ok(None)
        }
        Some(file) if selten::is_game_file(file) => {
            session.open(file)?;
            Ok(Some(session.script("show", "show")))
        }
        Some(file) => session.read_script(file).map(Some),
        None if only_defines => Ok(None),
        None => {
            // The shell may have put a file behind it.
            session.protect("/dev/stdin");
            session.read_stream("<stdin>", io::stdin().lock()).map(Some)
        }
    }
}

fn require_settings_used(session: &Session) -> Result<(), Error> {
    if let Some(name) = session.unused_settings().first() {
        let message = format!("`--set {name}=…` matches no top-level `let` and no parameter");
        return Err(Error::wrong_call(message));
    }
    Ok(())
}
