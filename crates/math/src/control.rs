//! The handle through which a long loop is stopped and reports how far it is.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::clock::{self, Instant};
use super::{Error, Result};

/// Two of these in a row still end within a fifth of a second.
const GRACE: Duration = Duration::from_millis(60);

/// How far a computation has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// What is being counted, such as `"pivots"`.
    pub unit: &'static str,
    pub done: u64,
    pub total: Option<u64>,
}

/// Clones share their state, so another thread can cancel or watch. The default never stops.
#[derive(Clone, Debug, Default)]
pub struct Control {
    shared: Arc<Shared>,
    deadline: Option<Instant>,
    is_unlimited: bool,
}

#[derive(Debug, Default)]
struct Shared {
    cancelled: AtomicBool,
    progress: Mutex<Option<Progress>>,
    /// That of a sweep over many games, which says more than that of any one of them.
    sweep: Mutex<Option<Progress>>,
}

impl Control {
    /// The same handle, which also stops after `timeout`, or at its own deadline if that is sooner.
    pub fn with_timeout(&self, timeout: Duration) -> Control {
        let deadline = [self.deadline, clock::now().checked_add(timeout)]
            .into_iter()
            .flatten()
            .min();
        Control {
            deadline,
            ..self.clone()
        }
    }

    /// The handle for putting in order what a search has found: this one, or if it has stopped, one that lasts a moment.
    pub fn with_grace(&self) -> Control {
        if self.is_stopped() {
            Control::default().with_timeout(GRACE)
        } else {
            self.clone()
        }
    }

    /// The same handle, under which no search is refused or cut short for the time that it would take.
    pub fn unlimited(&self) -> Control {
        Control {
            is_unlimited: true,
            ..self.clone()
        }
    }

    /// Limits on memory hold either way.
    pub fn limits_work(&self) -> bool {
        !self.is_unlimited
    }

    pub fn cancel(&self) {
        self.shared.cancelled.store(true, Ordering::Relaxed);
    }

    /// Makes the handle ready for new work.
    pub fn reset(&self) {
        self.shared.cancelled.store(false, Ordering::Relaxed);
        *lock(&self.shared.progress) = None;
    }

    pub fn is_cancelled(&self) -> bool {
        self.shared.cancelled.load(Ordering::Relaxed)
    }

    pub fn is_stopped(&self) -> bool {
        self.is_cancelled()
            || self
                .deadline
                .is_some_and(|deadline| clock::now() >= deadline)
    }

    /// A long loop calls this, or [`Control::report`], at least every few hundredths of a second.
    pub fn check(&self) -> Result<()> {
        if self.is_stopped() {
            Err(Error::Stopped)
        } else {
            Ok(())
        }
    }

    /// Records progress, and checks whether to stop.
    pub fn report(&self, unit: &'static str, done: u64, total: Option<u64>) -> Result<()> {
        if let Ok(mut progress) = self.shared.progress.try_lock() {
            *progress = Some(Progress { unit, done, total });
        }
        self.check()
    }

    pub fn report_sweep(&self, done: u64, total: u64) {
        let progress = (done < total).then_some(Progress {
            unit: "games",
            done,
            total: Some(total),
        });
        *lock(&self.shared.sweep) = progress;
    }

    pub fn progress(&self) -> Option<Progress> {
        let sweep = *lock(&self.shared.sweep);
        sweep.or_else(|| *lock(&self.shared.progress))
    }
}

fn lock(progress: &Mutex<Option<Progress>>) -> MutexGuard<'_, Option<Progress>> {
    progress.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Frees something large on another thread, if there is one, so that a stop or a refusal need not wait for that.
pub fn discard(large: impl Send + 'static) {
    // Where there are no threads, rayon's pool is the calling thread, and a spawned job may never run.
    let is_alone = rayon::current_num_threads() == 1 && rayon::current_thread_index().is_some();
    if is_alone {
        drop(large);
    } else {
        rayon::spawn(move || drop(large));
    }
}
