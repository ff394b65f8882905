//! Where output goes: answers to standard output, and diagnostics and progress to standard error.

use std::io::{ErrorKind, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use clap::ColorChoice;
use indicatif::ProgressBar;

use super::arguments::Arguments;
use crate::diagnostic::{Diagnostic, SourceResult, Status};
use crate::runtime::eval::{Context, Timing};
use crate::runtime::value::{Page, Style, Value};
use crate::{Error, report};
use selten_math::{Control, Progress};

/// Work that lasts longer than this shows progress.
const PATIENCE: Duration = Duration::from_secs(1);
const REFRESH: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub struct Console {
    pub style: Style,
    pub is_quiet: bool,
    pub colours_answers: bool,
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
        let colours = |is_terminal: bool| match arguments.color {
            ColorChoice::Auto => {
                is_terminal && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
            }
            choice => choice == ColorChoice::Always,
        };
        Console {
            style: Style {
                digits: arguments.digits.map(usize::from),
                in_full: arguments.all,
                ..Style::default()
            },
            is_quiet: arguments.quiet,
            colours_answers: colours(std::io::stdout().is_terminal()),
            colours_errors: colours(std::io::stderr().is_terminal()),
            is_json: arguments.json,
            state: Arc::new(Mutex::new(State {
                spinner: None,
                since: Instant::now(),
                was_long: None,
            })),
        }
    }

    /// Takes the progress line away, and keeps it away while something else is written.
    fn cleared<T>(&self, write: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        state.spinner.take().inspect(ProgressBar::finish_and_clear);
        let result = write(&mut state);
        state.since = Instant::now();
        result
    }

    pub fn print(&self, cx: &Context, value: &Value) -> SourceResult<()> {
        if self.is_json {
            return self.write(&(report::json_text(cx, value)? + "\n"));
        }
        let text = report::text(cx, value, &self.style, self.colours_answers)?;
        let is_long = text.trim_end().contains('\n');
        let needs_gap = self.cleared(|state| {
            state
                .was_long
                .replace(is_long)
                .is_some_and(|was_long| was_long || is_long)
        });
        self.write(&if needs_gap { format!("\n{text}") } else { text })
    }

    pub fn page(&self, page: &Page) -> SourceResult<()> {
        self.write(&report::page_text(page, self.colours_answers))
    }

    pub fn write(&self, text: &str) -> SourceResult<()> {
        let mut output = std::io::stdout().lock();
        unless_reader_left(self.cleared(|_| {
            output
                .write_all(text.as_bytes())
                .and_then(|()| output.flush())
        }))
    }

    /// Writes to standard error. If that fails, there is nowhere left to say so.
    pub fn remark(&self, text: &str) {
        self.cleared(|_| _ = std::io::stderr().write_all(text.as_bytes()));
    }

    pub fn report(&self, error: &Error) {
        self.remark(&error.render(self.colours_errors));
    }

    pub fn report_timing(&self, Timing { built, solved }: Timing) {
        self.remark(&format!(
            "built in {:.4} s, solved in {:.4} s\n",
            built.as_secs_f64(),
            solved.as_secs_f64()
        ));
    }

    /// Does the work, and on a terminal shows its progress once it has lasted a while.
    pub fn watching<T>(&self, control: &Control, work: impl FnOnce() -> T) -> T {
        self.cleared(|state| state.was_long = None);
        if self.is_quiet || !std::io::stderr().is_terminal() {
            return work();
        }
        let (done, finished) = mpsc::channel::<()>();
        let result = std::thread::scope(|scope| {
            // Without this thread the work is done all the same, and shows no progress.
            _ = std::thread::Builder::new().spawn_scoped(scope, move || {
                while finished.recv_timeout(REFRESH) == Err(RecvTimeoutError::Timeout) {
                    self.show_progress(control.progress());
                }
            });
            let _done = done;
            work()
        });
        self.cleared(|_| result)
    }

    fn show_progress(&self, progress: Option<Progress>) {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let elapsed = state.since.elapsed();
        if elapsed >= PATIENCE {
            let count = match progress {
                Some(Progress {
                    unit,
                    done,
                    total: Some(total),
                }) => format!("{done} of {total} {unit}"),
                Some(Progress {
                    unit,
                    done,
                    total: None,
                }) => format!("{done} {unit}"),
                None => "working".into(),
            };
            let spinner = state.spinner.get_or_insert_with(ProgressBar::new_spinner);
            spinner.set_message(format!("{count}, {} s; Ctrl-C stops", elapsed.as_secs()));
            spinner.tick();
        }
    }
}

/// Whether a write to standard output failed. A reader such as `head` that has all it wants is no failure: the script goes
/// on unheard, so that it writes its files and ends with its own status.
pub fn unless_reader_left(written: std::io::Result<()>) -> SourceResult<()> {
    match written {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Diagnostic::new(format!("cannot write the answer: {error}"))
                .with_status(Status::WrongCall))
        }
        _ => Ok(()),
    }
}
