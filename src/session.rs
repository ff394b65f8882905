//! The library's front door: run text, get values, and keep the definitions for the next text.

use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use crate::check::{self, Loader, Scope, Setting, Type};
use crate::diagnostic::{Diagnostic, SourceResult, Status};
use crate::runtime::catalogue::Catalogue;
use crate::runtime::eval::{self, Context, Game, Kind};
use crate::runtime::ir;
use crate::runtime::value::{Style, Value};
use crate::source::Source;
use crate::{builtins, query, report, syntax};
use selten_game::{Label, Symbol};

/// The checker and the evaluator recurse as deep as a script nests, so they run on a stack of this size.
pub const STACK_BYTES: usize = 128 << 20;

/// One or more independent errors. It displays as the command would print it, without colour.
#[derive(Clone)]
pub struct Error {
    pub diagnostics: Vec<Diagnostic>,
    /// The texts that they point at.
    sources: Vec<Arc<Source>>,
}

impl Error {
    pub fn render(&self, colour: bool) -> String {
        let mut reports = Vec::new();
        for diagnostic in &self.diagnostics {
            let source = self
                .sources
                .iter()
                .find(|source| diagnostic.span.is_some_and(|span| span.source == source.id));
            reports.push(report::render(diagnostic, source.map(Arc::as_ref), colour));
        }
        reports.join("\n")
    }

    /// Both, to be reported together.
    pub fn and(mut self, other: Error) -> Error {
        self.diagnostics.extend(other.diagnostics);
        self.sources.extend(other.sources);
        self
    }

    pub fn exit_code(&self) -> u8 {
        self.diagnostics
            .iter()
            .map(|diagnostic| diagnostic.status.exit_code())
            .min()
            .unwrap_or(1)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// A text that has been checked, and can be run.
pub struct Program {
    units: Vec<ir::Unit>,
    /// An error points into it.
    source: Arc<Source>,
}

/// Takes each printed value, with the context in which to read its fields.
pub type Printer<'a> = dyn FnMut(&Context, Value) -> SourceResult<()> + Send + 'a;

pub static CATALOGUE: Catalogue = Catalogue {
    areas: &[builtins::AREAS, query::AREAS],
};

#[derive(Clone)]
pub struct Session {
    /// Holds the timeout, and the handle that cancels from another thread.
    pub context: Context,
    pub scope: Scope,
    settings: Arc<[Setting]>,
    /// The texts of their values.
    setting_sources: Vec<Arc<Source>>,
}

impl Default for Session {
    fn default() -> Session {
        Session::new()
    }
}

impl Session {
    pub fn new() -> Session {
        Session {
            context: Context::new(&CATALOGUE),
            scope: Scope::default(),
            settings: Arc::default(),
            setting_sources: Vec::new(),
        }
    }

    /// Runs a script, and returns the values that it prints. If it fails, it defines nothing.
    pub fn run(&mut self, text: &str) -> Result<Vec<Value>, Error> {
        let source = self.context.sources.add("<text>", None, text.into());
        self.collect(&source)
    }

    /// The same for a file, whose paths are relative to it.
    pub fn run_file(&mut self, path: impl AsRef<Path>) -> Result<Vec<Value>, Error> {
        let source = self
            .context
            .sources
            .read_file(path.as_ref())
            .map_err(|error| self.error(error))?;
        self.collect(&source)
    }

    /// The last value that a script prints.
    pub fn eval(&mut self, text: &str) -> Result<Value, Error> {
        self.run(text)?
            .pop()
            .ok_or_else(|| self.error(Diagnostic::new("this text gives no value")))
    }

    /// A result's field.
    pub fn field(&self, result: &Value, name: &str) -> Result<Value, Error> {
        let Value::Record(record) = result else {
            return Err(self.error(result.unexpected("a result")));
        };
        record
            .get(&self.context, name)
            .map_err(|error| self.error(error))
    }

    /// A value as the command prints it.
    pub fn text(&self, value: &Value) -> Result<String, Error> {
        report::text(&self.context, value, &Style::default(), false)
            .map_err(|error| self.error(error))
    }

    /// A value as `--json` writes it.
    pub fn json(&self, value: &Value) -> Result<serde_json::Value, Error> {
        report::json(&self.context, value).map_err(|error| self.error(error))
    }

    /// Gives a game from Rust a name, and makes it the current one. Its labels become known.
    pub fn define(&mut self, name: &str, game: Game) -> Result<(), Error> {
        let labels = labels(&self.context, &game).map_err(|error| self.error(error))?;
        labels
            .into_iter()
            .for_each(|label| self.scope.declare_label(label));
        self.scope.define_game(name, game);
        Ok(())
    }

    /// Replaces every top-level `let` and parameter default of each name, in all that is run from now on.
    pub fn set(&mut self, settings: &[(&str, &str)]) -> Result<(), Error> {
        let mut parsed = Vec::new();
        let mut sources = Vec::new();
        for (name, text) in settings {
            let source = self
                .context
                .sources
                .add(&format!("--set {name}"), None, text.to_string());
            let value = syntax::parse_expression(&source);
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
    pub fn unused_settings(&self) -> Vec<Symbol> {
        let is_used = |name| {
            self.settings
                .iter()
                .any(|setting| setting.name == name && setting.is_used.load(Ordering::Relaxed))
        };
        self.settings
            .iter()
            .map(|setting| setting.name)
            .filter(|&name| !is_used(name))
            .collect()
    }

    /// Takes a script as `import` would, or the game in another kind of file. Its last game becomes the current one.
    pub fn open(&mut self, path: &Path) -> Result<(), Error> {
        if eval::files::is_loadable(path) {
            let game = eval::files::game(&self.context, path).map_err(|error| self.error(error))?;
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            let is_free = syntax::is_plain_name(&stem)
                && CATALOGUE.query(&stem).is_none()
                && CATALOGUE.overloads(&stem).next().is_none();
            return self.define(if is_free { &stem } else { "loaded" }, game);
        }
        let mut loader = self.loader();
        let scope = on_large_stack(|| loader.import(path)).map_err(|errors| self.errors(errors))?;
        self.scope.adopt(&scope);
        Ok(())
    }

    /// Takes a script's definitions, as [`Session::open`] does a file's.
    pub fn adopt(&mut self, source: &Arc<Source>) -> Result<(), Error> {
        let mut apart = Session {
            scope: Scope::default(),
            ..self.clone()
        };
        apart
            .compile(source)
            .map(|_| self.scope.adopt(&apart.scope))
    }

    /// Checks a text and takes on its definitions. Nothing is run.
    pub fn compile(&mut self, source: &Arc<Source>) -> Result<Program, Error> {
        let mut loader = self.loader();
        on_large_stack(|| check::check(source, &mut self.scope, &mut loader))
            .map(|units| Program {
                units,
                source: source.clone(),
            })
            .map_err(|errors| self.errors(errors))
    }

    /// What a stopped search had found is printed too, before the error is returned.
    pub fn execute(&self, program: Program, print: &mut Printer) -> Result<(), Error> {
        let cx = &self.context;
        let Program {
            units,
            source: _kept_for_errors,
        } = program;
        let result = on_large_stack(|| {
            // Each statement is dropped once it has run, and with it any name that only it could still read.
            units
                .into_iter()
                .try_for_each(|unit| eval::run(cx, &unit, &mut |value| print(&cx.timed(), value)))
        });
        result.map_err(|mut error| {
            if let Some(partial) = cx.take_partial_answer(error.partial) {
                // The stop is what must be reported, whatever happens to this.
                _ = print(&cx.unstoppable(), partial);
            }
            if let (Status::Stopped, false, Some(timeout)) =
                (error.status, cx.control.is_cancelled(), cx.timeout)
            {
                error = error.note(format!("the timeout is {} s", timeout.as_secs_f64()));
            }
            self.error(error)
        })
    }

    /// Checks and runs a text. If that fails, the session is as it was.
    pub fn perform(&mut self, source: &Arc<Source>, print: &mut Printer) -> Result<(), Error> {
        let before = self.scope.clone();
        self.compile(source)
            .and_then(|program| self.execute(program, print))
            .inspect_err(|_| self.scope = before)
    }

    /// The games that have a name. One that needs a solver to come about is left out until it has been used.
    pub fn games(&self) -> Vec<(Symbol, Result<Game, Error>)> {
        let game = |(global, found, asks): (&Arc<ir::Global>, &Type, bool)| {
            let may_be = global.value.get().is_some()
                || (!asks && matches!(found, Type::Game(_) | Type::Dynamic));
            match may_be.then(|| on_large_stack(|| eval::define(&self.context, global)))? {
                Ok(Value::Game(game)) => Some((global.name, Ok(game))),
                Ok(_) => None,
                Err(error) => Some((global.name, Err(self.error(error)))),
            }
        };
        self.scope.globals().filter_map(game).collect()
    }

    pub fn error(&self, diagnostic: Diagnostic) -> Error {
        self.errors(vec![diagnostic])
    }

    pub fn errors(&self, diagnostics: Vec<Diagnostic>) -> Error {
        let places = diagnostics.iter().filter_map(|diagnostic| diagnostic.span);
        let sources = places
            .filter_map(|span| self.context.sources.get(span.source))
            .collect();
        self.context.sources.release();
        Error {
            diagnostics,
            sources,
        }
    }

    fn loader(&self) -> Loader {
        Loader::new(
            &CATALOGUE,
            self.context.sources.clone(),
            self.settings.clone(),
        )
    }

    fn collect(&mut self, source: &Arc<Source>) -> Result<Vec<Value>, Error> {
        let mut values = Vec::new();
        self.perform(source, &mut |_, value| {
            values.push(value);
            Ok(())
        })?;
        Ok(values)
    }
}

/// Runs the work on a stack of [`STACK_BYTES`], unless this thread's is about as large or no thread can be started.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    if stacker::remaining_stack().is_some_and(|left| left > STACK_BYTES / 2) {
        return work();
    }
    let mut work = Some(work);
    let mut run = || work.take().expect("the work is done once")();
    let ended = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, &mut run);
        thread.map(|thread| thread.join())
    });
    match ended {
        Ok(Ok(result)) => result,
        Ok(Err(panic)) => std::panic::resume_unwind(panic),
        Err(_) => run(),
    }
}

/// The names of a finite game's players, actions and sets.
fn labels(cx: &Context, game: &Game) -> SourceResult<Vec<Symbol>> {
    let mut labels = game.players(cx)?.to_vec();
    match game.kind(cx)? {
        Kind::Table => {
            let table = game.table(cx)?;
            labels.extend(
                (0..table.players().len())
                    .flat_map(|player| table.actions(player))
                    .cloned(),
            );
        }
        Kind::Tree => {
            let tree = game.tree(cx)?;
            labels.extend((0..tree.infoset_count()).flat_map(|set| {
                tree.actions(set)
                    .iter()
                    .cloned()
                    .chain([tree.infoset_name(set)])
            }));
            labels.extend(
                tree.lotteries()
                    .iter()
                    .flat_map(|lottery| &lottery.outcomes)
                    .cloned(),
            );
        }
        _ => {}
    }
    Ok(labels
        .into_iter()
        .filter_map(|label| {
            if let Label::Text(text) = label {
                Some(text)
            } else {
                None
            }
        })
        .collect())
}
