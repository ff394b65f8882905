//! What every evaluation has at hand: the handle that stops it, the sources, and the clock.

use std::borrow::Borrow;
use std::cell::Cell;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::diagnostic::SourceResult;
use crate::runtime::catalogue::Catalogue;
use crate::source::Sources;
use selten_math::Control;

use crate::runtime::value::Value;

const TICKS_BETWEEN_CHECKS: usize = 64;

/// Where one query's time went.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub built: Duration,
    pub solved: Duration,
}

#[derive(Clone)]
pub struct Context {
    pub catalogue: &'static Catalogue,
    pub control: Control,
    pub sources: Sources,
    /// For each query.
    pub timeout: Option<Duration>,
    pub on_timing: Option<Arc<dyn Fn(Timing) + Send + Sync>>,
    /// What stopped searches had found. A diagnostic refers to one by its position.
    partial_answers: Arc<Mutex<Vec<Value>>>,
}

thread_local! {
    static TICKS: Cell<usize> = const { Cell::new(0) };
    static BUILDING: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

impl Context {
    pub fn new(catalogue: &'static Catalogue) -> Context {
        Context {
            catalogue,
            control: Control::default(),
            sources: Sources::default(),
            timeout: None,
            on_timing: None,
            partial_answers: Arc::default(),
        }
    }

    /// Keeps what a stopped search had found, and returns the number by which to take it.
    pub(crate) fn keep_partial_answer(&self, answer: Value) -> usize {
        let mut answers = self
            .partial_answers
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        answers.push(answer);
        answers.len() - 1
    }

    /// Takes one, and forgets the others.
    pub fn take_partial_answer(&self, number: Option<usize>) -> Option<Value> {
        let mut answers = self
            .partial_answers
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        std::mem::take(&mut *answers).into_iter().nth(number?)
    }
    /// The same, with the timeout running from now.
    pub fn timed(&self) -> Context {
        let control = self.timeout.map_or_else(
            || self.control.clone(),
            |timeout| self.control.with_timeout(timeout),
        );
        Context {
            control,
            ..self.clone()
        }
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
    pub(crate) fn building<T>(&self, work: impl FnOnce() -> T) -> T {
        let (before, start) = (BUILDING.get(), Instant::now());
        let result = work();
        BUILDING.set(before + start.elapsed());
        result
    }

    pub(crate) fn timing<T>(&self, query: impl FnOnce() -> SourceResult<T>) -> SourceResult<T> {
        let (before, start) = (BUILDING.get(), Instant::now());
        let result = query()?;
        if let Some(report) = &self.on_timing {
            let built = BUILDING.get() - before;
            report(Timing {
                built,
                solved: start.elapsed().saturating_sub(built),
            });
        }
        Ok(result)
    }
}
