//! Where output goes: answers to standard output, and diagnostics and progress to standard error.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use clap::ColorChoice;
use indicatif::ProgressBar;
use selten::math::{Control, Progress};
use selten::{Error, Output, TextStyle, Timing};

use super::arguments::Arguments;

/// Work that lasts longer than this shows progress.
const PROGRESS_DELAY: Duration = Duration::from_secs(1);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// Clones share the progress line.
#[derive(Clone)]
pub struct Console {
    /// That of answers.
    pub style: TextStyle,
    pub is_quiet: bool,
    colours_errors: bool,
    is_json: bool,
    state: Arc<Mutex<State>>,
}

struct State {
    spinner: Option<ProgressBar>,
    /// When the work that has printed nothing yet began.
    since: Instant,
    /// Whether the last answer of this run had several lines, if there was one.
    was_long: Option<bool>,
}

impl Console {
    pub fn new(arguments: &Arguments) -> Console {
        let style = TextStyle {
            digits: arguments.digits.map(usize::from),
            in_full: arguments.all,
            colour: has_colour(arguments.color, io::stdout()),
        };
        let state = State {
            spinner: None,
            since: Instant::now(),
            was_long: None,
        };
        Console {
            style,
            is_quiet: arguments.quiet,
            colours_errors: has_colour(arguments.color, io::stderr()),
            is_json: arguments.json,
            state: Arc::new(Mutex::new(state)),
        }
    }

    pub fn print(&self, output: &Output) -> Result<(), Error> {
        if self.is_json {
            return self.write(&(output.json_text()? + "\n"));
        }

        // An answer of several lines is set off from its neighbours.
        let mut text = output.text(self.style)?;
        let is_long = text.trim_end().contains('\n');
        let was_long = self.state().was_long.replace(is_long);
        if was_long.is_some_and(|was_long| was_long || is_long) {
            text.insert(0, '\n');
        }
        self.write(&text)
    }

    /// Writes to standard output.
    pub fn write(&self, text: &str) -> Result<(), Error> {
        let mut output = io::stdout().lock();
        let written = self.without_progress(|| {
            output.write_all(text.as_bytes())?;
            output.flush()
        });
        unless_reader_left(written)
    }

    /// Writes to standard error. If that fails, there is nowhere left to say so.
    pub fn remark(&self, text: &str) {
        _ = self.without_progress(|| io::stderr().write_all(text.as_bytes()));
    }

    pub fn report(&self, error: &Error) {
        self.remark(&error.render(self.colours_errors));
    }

    pub fn report_timing(&self, timing: Timing) {
        let built = timing.built.as_secs_f64();
        let solved = timing.solved.as_secs_f64();
        self.remark(&format!("built in {built:.4} s, solved in {solved:.4} s\n"));
    }

    /// Does the work, and on a terminal shows its progress once it has lasted a while.
    pub fn watching<T>(&self, control: &Control, work: impl FnOnce() -> T) -> T {
        self.start_afresh();
        if self.is_quiet || !io::stderr().is_terminal() {
            return work();
        }
        let (done, finished) = mpsc::channel();
        let result = std::thread::scope(|scope| {
            // Without this thread the work is done all the same, and shows no progress.
            let watcher = std::thread::Builder::new();
            _ = watcher.spawn_scoped(scope, move || self.watch(control, &finished));
            let _dropped_when_done = done;
            work()
        });
        self.start_afresh();
        result
    }

    fn start_afresh(&self) {
        self.without_progress(|| ());
        self.state().was_long = None;
    }

    /// Takes the progress line away, and keeps it away while something else is written.
    fn without_progress<T>(&self, write: impl FnOnce() -> T) -> T {
        let mut state = self.state();
        if let Some(spinner) = state.spinner.take() {
            spinner.finish_and_clear();
        }
        let result = write();
        state.since = Instant::now();
        result
    }

    /// Shows progress until the other end of `finished` is dropped.
    fn watch(&self, control: &Control, finished: &Receiver<()>) {
        while finished.recv_timeout(PROGRESS_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            let count = control.progress().map_or("working".into(), progress_text);
            let mut state = self.state();
            let elapsed = state.since.elapsed();
            if elapsed >= PROGRESS_DELAY {
                let spinner = state.spinner.get_or_insert_with(ProgressBar::new_spinner);
                spinner.set_message(format!("{count}, {} s; Ctrl-C stops", elapsed.as_secs()));
                spinner.tick();
            }
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Whether a write to standard output failed. A reader such as `head` that has all it wants is no failure: the script goes
/// on unheard, so that it writes its files and ends with its own status.
pub fn unless_reader_left(written: io::Result<()>) -> Result<(), Error> {
    match written {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::wrong_call(format!(
            "cannot write the answer: {error}"
        ))),
        _ => Ok(()),
    }
}

fn has_colour(choice: ColorChoice, stream: impl IsTerminal) -> bool {
    match choice {
        ColorChoice::Always => true,
        ColorChoice::Never => false,
        ColorChoice::Auto => {
            let is_unwanted = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
            stream.is_terminal() && !is_unwanted
        }
    }
}

fn progress_text(Progress { unit, done, total }: Progress) -> String {
    match total {
        Some(total) => format!("{done} of {total} {unit}"),
        None => format!("{done} {unit}"),
    }
}
