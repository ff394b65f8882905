//! The library's front door: run text, get values, and keep the definitions for the next text.
//!
//! All that a shell needs of the language is here, in types that show nothing of its inside.

mod completion;
mod error;
mod formatting;
mod games;
mod highlighting;
mod output;
mod script;
#[cfg(test)]
mod tests;
mod value;
mod vocabulary;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

pub use error::{Error, Place, Problem};
pub use games::{FiniteGame, NamedGame};
pub use highlighting::Token;
pub use output::{Output, Printer, TextStyle, aligned};
pub use script::{Program, Script};
pub use value::Value;
pub use vocabulary::{BuiltinEntry, QueryEntry, Vocabulary};

use crate::check::{Scope, Setting};
use crate::diagnostic::{Diagnostic, SourceResult, Status};
use crate::files::Files;
use crate::host::{DefaultHost, Host};
use crate::runtime::catalogue::Catalogue;
use crate::runtime::eval::{Context, LastCall, Timing};
use crate::source::Source;
use crate::stack::on_large_stack;
use crate::{builtins, query, runtime, syntax};
use selten_game::Symbol;
use selten_math::Control;

static CATALOGUE: Catalogue = Catalogue {
    areas: &[builtins::AREAS, query::AREAS],
};

/// Runs scripts, and keeps their definitions for the next.
///
/// A clone has the same definitions, and what it defines later is its own. It shares the host and the [`Control`].
#[derive(Clone)]
pub struct Session {
    context: Context,
    scope: Scope,
    settings: Arc<[Setting]>,
    /// The texts of their values.
    setting_sources: Vec<Arc<Source>>,
    /// The context refers to it.
    _last_call: Arc<LastCall>,
}

impl Default for Session {
    fn default() -> Session {
        Session::new()
    }
}

impl Session {
    /// Its files are the real ones. Where there is no file system, as in a browser, they are in memory.
    pub fn new() -> Session {
        Session::with_host(DefaultHost::default())
    }

    /// Its files are those of `host`.
    pub fn with_host(host: impl Host + 'static) -> Session {
        let last_call = Arc::default();
        Session {
            context: Context::new(&CATALOGUE, Files::new(host), &last_call),
            scope: Scope::default(),
            settings: Arc::default(),
            setting_sources: Vec::new(),
            _last_call: last_call,
        }
    }

    /// Runs a script, and returns the values that it prints. If it fails, it defines nothing.
    pub fn run(&mut self, text: &str) -> Result<Vec<Value>, Error> {
        let script = self.script("<text>", text);
        self.printed_values(&script)
    }

    /// The same for a file, whose paths are relative to it.
    pub fn run_file(&mut self, path: impl AsRef<Path>) -> Result<Vec<Value>, Error> {
        let script = self.read_script(path)?;
        self.printed_values(&script)
    }

    /// The last value that a script prints.
    pub fn eval(&mut self, text: &str) -> Result<Value, Error> {
        let last = self.run(text)?.pop();
        last.ok_or_else(|| Error::new("this text gives no value"))
    }

    /// A result's field.
    pub fn field(&self, result: &Value, name: &str) -> Result<Value, Error> {
        self.evaluate(|cx| match &result.0 {
            runtime::value::Value::Record(record) => record.get(cx, name).map(Value),
            other => Err(other.unexpected("a result")),
        })
    }

    /// The handle that stops the work, or watches its progress, from another thread.
    pub fn control(&self) -> &Control {
        &self.context.control
    }

    /// Stops any query that takes longer, and any statement without a query.
    pub fn set_timeout(&mut self, timeout: Option<Duration>) {
        self.context.timeout = timeout;
    }

    /// From now on no search is refused, or cut short, for the time that it would take.
    pub fn lift_work_limits(&mut self) {
        self.context.control = self.context.control.unlimited();
    }

    /// Calls `report` after each query, with where its time went.
    pub fn on_timing(&mut self, report: impl Fn(Timing) + Send + Sync + 'static) {
        self.context.on_timing = Some(Arc::new(report));
    }

    /// Replaces every top-level `let` and parameter default of each name, in all that is run from now on.
    pub fn set(&mut self, settings: &[(&str, &str)]) -> Result<(), Error> {
        let mut parsed = Vec::new();
        let mut sources = Vec::new();
        for &(name, text) in settings {
            let Script(source) = self.script(&format!("--set {name}"), text);
            let value = on_large_stack(|| syntax::parse_expression(&source));
            let value = value.map_err(|error| self.error(error.with_status(Status::WrongCall)))?;
            parsed.push(Setting {
                name: Symbol::new(name),
                value,
                is_used: false.into(),
            });
            sources.push(source);
        }
        self.settings = parsed.into();
        self.setting_sources = sources;
        Ok(())
    }

    /// The names in [`Session::set`] that nothing has matched so far.
    pub fn unused_settings(&self) -> Vec<&str> {
        let mut unused: Vec<&str> = self
            .settings
            .iter()
            .map(|setting| setting.name.as_str())
            .collect();

        // Of a name that is given twice, only one setting is ever matched.
        for setting in self.settings.iter() {
            if setting.is_used.load(Ordering::Relaxed) {
                unused.retain(|name| *name != setting.name.as_str());
            }
        }
        unused
    }

    fn printed_values(&mut self, script: &Script) -> Result<Vec<Value>, Error> {
        let mut values = Vec::new();
        self.perform(script, &mut |output| {
            values.push(output.into_value());
            Ok(())
        })?;
        Ok(values)
    }

    /// Does work that may run a script's code, within the timeout.
    fn evaluate<T>(&self, work: impl FnOnce(&Context) -> SourceResult<T>) -> Result<T, Error> {
        evaluate_in(&self.context.timed(), work)
    }

    fn error(&self, diagnostic: Diagnostic) -> Error {
        self.errors(vec![diagnostic])
    }

    fn errors(&self, diagnostics: Vec<Diagnostic>) -> Error {
        Error::pointing_into(&self.context.sources, diagnostics)
    }
}

fn evaluate_in<T>(
    cx: &Context,
    work: impl FnOnce(&Context) -> SourceResult<T>,
) -> Result<T, Error> {
    let result = on_large_stack(|| work(cx));
    result.map_err(|error| Error::pointing_into(&cx.sources, vec![error]))
}
