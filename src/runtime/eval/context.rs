//! What every evaluation has at hand: the catalogue, the handle that stops it, the sources, the files and the clock.

use std::borrow::Borrow;
use std::cell::Cell;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use crate::diagnostic::SourceResult;
use crate::files::Files;
use crate::runtime::catalogue::Catalogue;
use crate::runtime::value::Value;
use crate::source::{Source, Sources};
use selten_math::{Control, clock};

const TICKS_BETWEEN_CHECKS: usize = 64;

/// Where one query's time went.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// Into the game and the options.
    pub built: Duration,
    /// Into all the rest.
    pub solved: Duration,
}

#[derive(Clone)]
pub struct Context {
    pub catalogue: &'static Catalogue,
    pub control: Control,
    pub sources: Sources,
    pub files: Files,
    /// For each query.
    pub timeout: Option<Duration>,
    pub on_timing: Option<Arc<dyn Fn(Timing) + Send + Sync>>,
    /// What stopped searches had found. A diagnostic refers to one by its position.
    partial_answers: Arc<Mutex<Vec<Value>>>,
    /// The session owns it, since the value in it may hold a context.
    last_call: Weak<LastCall>,
}

/// The arguments and the result of the last costly call of a built-in.
#[derive(Default)]
pub struct LastCall(Mutex<Option<(Vec<Option<Value>>, Value)>>);

thread_local! {
    /// The work that has been done since the last check.
static TICKS: Cell<usize> = const { Cell::new(0) };
    /// The time that has gone into building games.
    static BUILDING: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

impl Context {
    pub fn new(catalogue: &'static Catalogue, files: Files, last_call: &Arc<LastCall>) -> Context {
        Context {
            catalogue,
            control: Control::default(),
            sources: Sources::default(),
            files,
            timeout: None,
            on_timing: None,
            partial_answers: Arc::default(),
            last_call: Arc::downgrade(last_call),
        }
    }

    /// The text of a file.
    pub fn read(&self, path: &Path) -> SourceResult<Arc<Source>> {
        self.files.read(path, &self.sources)
    }

    /// Keeps what a stopped search had found, and returns the number by which to take it.
    pub fn keep_partial_answer(&self, answer: Value) -> usize {
        let mut answers = locked(&self.partial_answers);
        answers.push(answer);
        answers.len() - 1
    }

    /// Takes one, and forgets the others.
    pub fn take_partial_answer(&self, number: Option<usize>) -> Option<Value> {
        let answers = std::mem::take(&mut *locked(&self.partial_answers));
        answers.into_iter().nth(number?)
    }

    /// What `make` gives, unless the last call of this had the same arguments.
    pub fn remembering(
        &self,
        arguments: &[Option<Value>],
        make: impl FnOnce() -> SourceResult<Value>,
    ) -> SourceResult<Value> {
        let Some(last_call) = self.last_call.upgrade() else {
            return make();
        };
        if let Some((known, made)) = &*locked(&last_call.0)
            && known == arguments
        {
            return Ok(made.clone());
        }
        let made = make()?;
        *locked(&last_call.0) = Some((arguments.to_vec(), made.clone()));
        Ok(made)
    }

    /// The same, with the timeout running from now.
    pub fn timed(&self) -> Context {
        let mut timed = self.clone();
        if let Some(timeout) = self.timeout {
            timed.control = self.control.with_timeout(timeout);
        }
        timed
    }

    /// The same, which nothing stops: for presenting what a stopped search had found.
    pub fn unstoppable(&self) -> Context {
        Context {
            control: Control::default(),
            timeout: None,
            ..self.clone()
        }
    }

    /// Cheap enough for every turn of a loop. Now and then it checks whether to stop.
    #[inline]
    pub fn tick(&self) -> SourceResult<()> {
        self.spend(1)
    }

    /// The same for a step that is worth this many turns.
    #[inline]
    pub fn spend(&self, turns: usize) -> SourceResult<()> {
        let ticks = TICKS.get() + turns;
        if ticks < TICKS_BETWEEN_CHECKS {
            TICKS.set(ticks);
            return Ok(());
        }
        TICKS.set(0);
        Ok(self.control.check()?)
    }

    /// Counts the work of making or reading a value, and hands it back.
    #[inline]
    pub fn paced<V: Borrow<Value>>(&self, value: V) -> SourceResult<V> {
        match value.borrow() {
            Value::Formula(_) | Value::Irrational(_) => self.spend(TICKS_BETWEEN_CHECKS)?,
            other => self.spend(other.weight())?,
        }
        Ok(value)
    }

    /// Counts the work as building a game, and not as solving it.
    pub fn building<T>(&self, work: impl FnOnce() -> T) -> T {
        let before = BUILDING.get();
        let start = clock::now();
        let result = work();
        BUILDING.set(before + start.elapsed());
        result
    }

    /// Runs a query, and reports where its time went.
    pub fn timing<T>(&self, query: impl FnOnce() -> SourceResult<T>) -> SourceResult<T> {
        let before = BUILDING.get();
        let start = clock::now();
        let result = query()?;
        if let Some(report) = &self.on_timing {
            let built = BUILDING.get() - before;
            let solved = start.elapsed().saturating_sub(built);
            report(Timing { built, solved });
        }
        Ok(result)
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
