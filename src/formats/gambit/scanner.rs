//! Reading a file one grammar rule at a time, with errors in a user's words.

use std::ops::Range;

use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};
use pest::iterators::{Pair, Pairs};
use rayon::prelude::*;

use super::labels::{distinct, unquote};
use crate::formats::FormatError;
use selten_game::Label;
use selten_math::{Error, ParseNumberError, Rational};

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/gambit.pest"]
struct Grammar;

pub(super) type Read<T> = Result<T, FormatError>;

/// How much text is parsed at once where records are many.
const WINDOW: usize = 1 << 14;
const MOST_STRETCHES: usize = 64;

fn is_gap(c: char) -> bool {
    c.is_whitespace() || c == ','
}

/// The words of a list of numbers.
pub(super) fn words(list: &str) -> impl Iterator<Item = &str> {
    list.split(is_gap).filter(|word| !word.is_empty())
}

/// The text of the next token if it is of this kind.
pub(super) fn optional<'a>(parts: &mut Pairs<'a, Rule>, rule: Rule) -> Option<Pair<'a, Rule>> {
    parts
        .peek()
        .filter(|part| part.as_rule() == rule)
        .and_then(|_| parts.next())
}

/// The next token of a kind that the grammar guarantees.
pub(super) fn required<'a>(parts: &mut Pairs<'a, Rule>, rule: Rule) -> Pair<'a, Rule> {
    parts
        .find(|part| part.as_rule() == rule)
        .expect("the grammar requires this token")
}

pub(super) struct Scanner<'a> {
    text: &'a str,
    rest: &'a str,
    /// How many stretches of outcomes to read next. It grows while they prove plain.
    stretches: usize,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(text: &'a str) -> Scanner<'a> {
        Scanner {
            text,
            rest: text,
            stretches: 1,
        }
    }

    /// What is still to be read, from its first word on.
    pub(super) fn rest(&self) -> &'a str {
        self.rest.trim_start_matches(is_gap)
    }

    pub(super) fn skip(&mut self, prefix: char) -> bool {
        self.rest()
            .strip_prefix(prefix)
            .inspect(|rest| self.rest = rest)
            .is_some()
    }

    /// The parts of the next record.
    pub(super) fn take(&mut self, rule: Rule) -> Read<Pairs<'a, Rule>> {
        let input = self.rest();
        let record = required(
            &mut Grammar::parse(rule, input).map_err(|error| self.unexpected(input, error))?,
            rule,
        );
        self.rest = &self.rest()[record.as_span().end()..];
        Ok(record.into_inner())
    }

    /// The payoffs of the plain outcomes that come next, or of as many as some stretches of text hold. The stretches are
    /// read side by side. Each is cut after a brace, and counts only if the one before it was read to its end.
    pub(super) fn take_outcomes(&mut self, players: usize) -> Read<Vec<Rational>> {
        let mut rest = self.rest;
        let stretches = std::iter::from_fn(|| {
            let stretch;
            (stretch, rest) =
                rest.split_at(rest[..rest.floor_char_boundary(WINDOW)].rfind('}')? + 1);
            Some(stretch)
        });
        let stretches: Vec<&str> = stretches.take(self.stretches).collect();
        let read = |stretch: &&str| {
            let mut parsed = Grammar::parse(Rule::outcomes, stretch)
                .map_err(|error| self.unexpected(stretch, error))?;
            let outcomes = required(&mut parsed, Rule::outcomes);
            let mut payoffs = Vec::new();
            let length = outcomes.as_span().end();
            outcomes
                .into_inner()
                .try_for_each(|list| self.payoffs(list.as_str(), players, &mut payoffs))?;
            Ok((length, payoffs))
        };
        let found: Vec<Read<_>> = if stretches.len() > 1 {
            stretches.par_iter().map(read).collect()
        } else {
            stretches.iter().map(read).collect()
        };
        let mut all = Vec::new();
        self.stretches = MOST_STRETCHES.min(2 * self.stretches);
        for (stretch, found) in stretches.iter().zip(found) {
            let (length, mut payoffs) = found?;
            all.append(&mut payoffs);
            self.rest = &self.rest[length..];
            if length < stretch.len() {
                self.stretches = 1;
                break;
            }
        }
        Ok(all)
    }

    fn unexpected(&self, input: &str, error: pest::error::Error<Rule>) -> FormatError {
        let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
        let rest = input[at..].trim_start_matches(is_gap);
        let ErrorVariant::ParsingError { positives, .. } = error.variant else {
            return self.error(rest, error.variant.message());
        };
        let mut wanted: Vec<&str> = positives.into_iter().map(describe).collect();
        wanted.sort_unstable();
        wanted.dedup();
        let wanted = wanted.join(" or ");
        match words(rest).next() {
            None => self.cut_off(&format!("{wanted} should come next")),
            Some(word) if word.starts_with('"') && Grammar::parse(Rule::text, rest).is_err() => {
                self.error(word, "this text has no closing quote")
            }
            Some(word) => self.error(word, format!("expected {wanted} here")),
        }
    }

    /// The title and the players.
    pub(super) fn preamble(
        &self,
        header: &mut Pairs<'a, Rule>,
        version: &str,
    ) -> Read<(String, Vec<Label>)> {
        let written = required(header, Rule::version).as_str();
        if written != version {
            return Err(self.error(
                written,
                format!("only version {version} of this format is known"),
            ));
        }
        let title = unquote(required(header, Rule::text).as_str()).into_owned();
        Ok((
            title,
            self.labels(required(header, Rule::labels), "a game needs a player")?,
        ))
    }

    /// The texts of a list, kept apart. There must be one.
    pub(super) fn labels(&self, list: Pair<'a, Rule>, if_empty: &str) -> Read<Vec<Label>> {
        let place = list.as_str();
        let labels = distinct(
            list.into_inner()
                .filter(|part| part.as_rule() == Rule::text)
                .map(|text| text.as_str()),
        );
        if labels.is_empty() {
            Err(self.error(place, if_empty))
        } else {
            Ok(labels)
        }
    }

    #[inline]
    pub(super) fn number(&self, word: &str) -> Read<Rational> {
        word.parse().map_err(|error: ParseNumberError| FormatError {
            is_limit: error == ParseNumberError::TooLong,
            ..self.error(word, error.to_string())
        })
    }

    pub(super) fn count(&self, word: &str) -> Read<usize> {
        word.parse()
            .map_err(|_| self.error(word, "expected a whole number of ordinary size here"))
    }

    /// Adds one payoff for each player to `payoffs`.
    pub(super) fn payoffs(
        &self,
        list: &str,
        players: usize,
        payoffs: &mut Vec<Rational>,
    ) -> Read<()> {
        let before = payoffs.len();
        for word in words(list) {
            payoffs.push(self.number(word)?);
        }
        let found = payoffs.len() - before;
        if found == players {
            return Ok(());
        }
        Err(self.error(
            list.trim(),
            format!("an outcome needs a payoff for each player: {players}, not {found}"),
        ))
    }

    /// `part` is a slice of the file's text.
    fn range(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr().addr() - self.text.as_ptr().addr();
        start..start + part.len()
    }

    pub(super) fn error(&self, part: &str, message: impl Into<String>) -> FormatError {
        FormatError {
            range: self.range(part),
            message: message.into(),
            help: None,
            is_limit: false,
        }
    }

    pub(super) fn refusal(&self, part: &str, error: Error) -> FormatError {
        FormatError {
            range: self.range(part),
            ..error.into()
        }
    }

    pub(super) fn cut_off(&self, missing: &str) -> FormatError {
        let text = self.text.trim_end();
        let last = &text[text.floor_char_boundary(text.len().saturating_sub(1))..];
        let help = Some("the file may have been cut off when it was saved or copied".into());
        FormatError {
            help,
            ..self.error(last, format!("the file ends too soon: {missing}"))
        }
    }
}

fn describe(rule: Rule) -> &'static str {
    match rule {
        Rule::nfg | Rule::nfg_header => "`NFG`, the first word of a Gambit table,",
        Rule::efg | Rule::efg_header => "`EFG`, the first word of a Gambit tree,",
        Rule::version => "the format's version",
        Rule::precision => "`R` or `D`",
        Rule::text => "a text in quotes",
        Rule::count => "a whole number",
        Rule::number | Rule::numbers => "a number",
        Rule::close => "`}`",
        Rule::kind | Rule::node => "a node, which starts with `c`, `p` or `t`,",
        Rule::outcome_or_end => "`{` or `}`",
        _ => "`{`",
    }
}
