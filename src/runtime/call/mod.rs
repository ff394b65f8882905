//! One query as it was asked, with its game and its options evaluated.

mod dispatch;
mod refusal;
mod units;

pub use refusal::no_game;

use crate::bail;
use crate::diagnostic::{At, Diagnostic, SourceResult};
use crate::runtime::catalogue::Query;
use crate::runtime::eval::{Context, Game};
use crate::runtime::value::Value;
use crate::source::Span;
use selten_game::Label;
use selten_math::{Control, Rational};
use selten_verify::{Rounded, Tolerance};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

#[derive(Clone)]
pub struct Call {
    /// Its timeout is running. What is computed later, such as a lazy field, uses the context that it is given then.
    pub cx: Context,
    pub query: &'static Query,
    /// The game, or the data.
    pub subject: Value,
    pub span: Span,
    /// Where the game is named after `of`, if it is.
    pub subject_span: Option<Span>,
    /// The query that this one is about.
    pub inner: Option<Box<Call>>,
    words: Vec<(&'static str, Span)>,
    options: Vec<(&'static str, Value, Span)>,
    has_rounded_input: Arc<AtomicBool>,
}

/// What was rounded in a game and a profile of it.
pub fn rounded(game: &Game, is_profile_rational: bool) -> Rounded {
    if game.is_rounded() {
        Rounded::Payoffs
    } else {
        Rounded::Probabilities.unless(is_profile_rational)
    }
}

impl Call {
    pub fn new(
        cx: &Context,
        query: &'static Query,
        subject: Value,
        words: Vec<(&'static str, Span)>,
        options: Vec<(&'static str, Value, Span)>,
        inner: Option<Call>,
        span: Span,
    ) -> Call {
        Call {
            cx: cx.clone(),
            query,
            subject,
            span,
            subject_span: None,
            inner: inner.map(Box::new),
            words,
            options,
            has_rounded_input: Arc::default(),
        }
    }

    /// The same question about another game, without some words or options.
    pub fn again(&self, cx: &Context, game: Game, without: &[&str]) -> Call {
        let words = self
            .words
            .iter()
            .filter(|(word, _)| !without.contains(word))
            .copied()
            .collect();
        let options = self
            .options
            .iter()
            .filter(|(name, ..)| !without.contains(name))
            .cloned()
            .collect();
        Call::new(cx, self.query, game.into(), words, options, None, self.span)
    }

    /// This very call, with another form of its game. What is rounded in reading its options counts for both.
    pub fn about(&self, game: Game) -> Call {
        Call {
            subject: game.into(),
            ..self.clone()
        }
    }

    /// Replaces the value of an option that was given.
    pub fn set(&mut self, name: &str, value: Value) {
        if let Some(option) = self.options.iter_mut().find(|option| option.0 == name) {
            option.1 = value;
        }
    }

    pub fn control(&self) -> &Control {
        &self.cx.control
    }

    pub fn game(&self) -> SourceResult<&Game> {
        self.subject.game()
    }

    pub fn players(&self) -> SourceResult<Arc<[Label]>> {
        self.game()?.players(&self.cx)
    }

    /// Whether this word, or this option, was given.
    pub fn has(&self, name: &str) -> bool {
        self.words().any(|word| word == name) || self.option(name).is_some()
    }

    pub fn words(&self) -> impl Iterator<Item = &'static str> + '_ {
        self.words.iter().map(|(word, _)| *word)
    }

    /// The words, and the names of the options.
    fn names(&self) -> impl Iterator<Item = &'static str> + '_ {
        self.words()
            .chain(self.options.iter().map(|(name, ..)| *name))
    }

    /// The query and its words: `equilibria pure`.
    pub fn text(&self) -> String {
        let own = [self.query.name]
            .into_iter()
            .chain(self.words())
            .map(String::from);
        own.chain(self.inner.iter().map(|inner| inner.text()))
            .collect::<Vec<_>>()
            .join(" ")
    }

    pub fn option(&self, name: &str) -> Option<&Value> {
        self.options
            .iter()
            .find(|(given, ..)| *given == name)
            .map(|(_, value, _)| value)
    }

    /// Where a word or an option's value stands; or the whole query, if it was not given.
    pub fn span_of(&self, name: &str) -> Span {
        let mut places = self
            .words
            .iter()
            .copied()
            .chain(self.options.iter().map(|(name, _, span)| (*name, *span)));
        places
            .find(|(given, _)| *given == name)
            .map_or(self.span, |(_, span)| span)
    }

    /// An option, if it was given. An error in reading it points at it.
    pub fn read<'a, T>(
        &'a self,
        name: &str,
        read: impl FnOnce(&'a Value) -> SourceResult<T>,
    ) -> SourceResult<Option<T>> {
        self.option(name)
            .map(read)
            .transpose()
            .at(self.span_of(name))
    }

    /// An option that this case cannot do without.
    pub fn require<'a, T>(
        &'a self,
        name: &str,
        read: impl FnOnce(&'a Value) -> SourceResult<T>,
    ) -> SourceResult<T> {
        self.read(name, read)?
            .ok_or_else(|| Diagnostic::new(format!("`{}` needs `{name}=` here", self.text())))
    }

    /// The word after `method=`.
    pub fn method(&self) -> Option<&str> {
        if let Some(Value::Text(method)) = self.option("method") {
            Some(method.as_str())
        } else {
            None
        }
    }

    /// The player after `player=`.
    pub fn player(&self) -> SourceResult<usize> {
        let players = self.players()?;
        let what = format!("a player of {}", self.game()?.name());
        self.require("player", |player| player.position_in(&players, &what))
    }

    /// The path after `file=`, which is relative to the script.
    pub fn file(&self) -> SourceResult<Option<PathBuf>> {
        self.read("file", |name| {
            Ok(self.cx.sources.resolve(self.span, name.symbol()?.as_str()))
        })
    }

    /// What counts as a gain, given `epsilon=` and what has been rounded in reading the game and the options so far.
    pub fn tolerance(&self, of_game: impl FnOnce(Rounded) -> Tolerance) -> SourceResult<Tolerance> {
        let is_rational = !self.has_rounded_input.load(Ordering::Relaxed);
        Ok(of_game(rounded(self.game()?, is_rational)).allowing(self.epsilon()?))
    }

    pub fn epsilon(&self) -> SourceResult<Option<Rational>> {
        self.read("epsilon", |value| match value.rounded()? {
            allowed if allowed.is_negative() => {
                bail!("`epsilon` is the gain that is allowed, so it cannot be negative")
            }
            allowed => Ok(allowed),
        })
    }

    /// A numeric option as a rational. If it has to be rounded, the answer becomes approximate.
    pub fn number(&self, name: &str) -> SourceResult<Option<Rational>> {
        self.read(name, |value| {
            if value.rational().is_err() {
                self.note_rounding();
            }
            value.rounded()
        })
    }

    /// The same for one that lies from 0 to 1.
    pub fn share(&self, name: &str) -> SourceResult<Option<Rational>> {
        let share = self.number(name)?;
        if let Some(share) = &share
            && (share.is_negative() || *share > Rational::ONE)
        {
            bail!(self.span_of(name) => "`{name}` lies from 0 to 1, and this is {share}");
        }
        Ok(share)
    }

    /// Says that an option was rounded, so that every quantity in the answer is shown as approximate.
    pub fn note_rounding(&self) {
        self.has_rounded_input.store(true, Ordering::Relaxed);
    }
}
