//! The rounds of a run are never stored. Whatever needs them plays the run again.

use crate::diagnostic::SourceResult;
use crate::runtime::value::{Sequence, Value};
use selten_math::{Control, Error, Result};
use selten_solve::learning::{Observer, PureObserver, Run, Turn};

type Play<T> = dyn Fn(Observer, &Control) -> Result<T> + Send + Sync;
type PurePlay = dyn Fn(PureObserver, &Control) -> Result<Run> + Send + Sync;

/// A run of mixes, which can be played any number of times.
pub struct Replay<T>(Box<Play<T>>);

impl<T> Replay<T> {
    pub fn new(
        play: impl Fn(Observer, &Control) -> Result<T> + Send + Sync + 'static,
    ) -> Replay<T> {
        Replay(Box::new(play))
    }

    pub fn play(&self, observer: Observer, control: &Control) -> Result<T> {
        (self.0)(observer, control)
    }

    /// Shows the first so many rounds to `visit`.
    pub fn visit(
        &self,
        rounds: u64,
        control: &Control,
        mut visit: impl FnMut(&[Turn]),
    ) -> Result<()> {
        let mut countdown = Countdown(rounds);
        let ended = self.play(
            Some(&mut |turns| {
                visit(turns);
                countdown.tick()
            }),
            control,
        );
        countdown.finish(ended)
    }

    /// The field `history`, in which each round is a value of about `size` items.
    pub fn history(
        &self,
        rounds: u64,
        size: usize,
        control: &Control,
        value: impl Fn(&[Turn]) -> Value,
    ) -> SourceResult<Value> {
        Sequence::require_room(size.saturating_mul(rounds as usize))?;
        let mut history = Vec::new();
        self.visit(rounds, control, |turns| history.push(value(turns)))?;
        Ok(Value::list(history))
    }
}

/// A run of pure actions on a table, which can be played any number of times.
pub struct PureReplay(Box<PurePlay>);

impl PureReplay {
    pub fn new(
        play: impl Fn(PureObserver, &Control) -> Result<Run> + Send + Sync + 'static,
    ) -> PureReplay {
        PureReplay(Box::new(play))
    }

    pub fn play(&self, observer: PureObserver, control: &Control) -> Result<Run> {
        (self.0)(observer, control)
    }

    /// Shows the first so many profiles to `visit`.
    pub fn visit(
        &self,
        profiles: u64,
        control: &Control,
        mut visit: impl FnMut(&[usize]),
    ) -> Result<()> {
        let mut countdown = Countdown(profiles);
        let ended = self.play(
            Some(&mut |actions| {
                visit(actions);
                countdown.tick()
            }),
            control,
        );
        countdown.finish(ended)
    }
}

/// The rounds that are still wanted. Without it, the replay of a run that was stopped would go on past that point.
struct Countdown(u64);

impl Countdown {
    fn tick(&mut self) -> Result<()> {
        self.0 = self.0.saturating_sub(1);
        if self.0 == 0 {
            Err(Error::Stopped)
        } else {
            Ok(())
        }
    }

    /// How the replay ended matters only if that was too early.
    fn finish<T>(self, ended: Result<T>) -> Result<()> {
        if self.0 == 0 {
            return Ok(());
        }
        ended.and(Err(Error::Stopped))
    }
}
