//! Which parts of a text stand out. The text need not parse, since it may be half typed.

use std::ops::Range;

use super::Session;
use super::vocabulary::keywords;
use crate::syntax;

/// What a part of a text is, for choosing its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Comment,
    /// A label in quotes.
    Quoted,
    Number,
    Keyword,
    Query,
    Builtin,
}

impl Session {
    /// The parts of a text that have a colour, in order, by their bytes.
    pub fn highlight(&self, text: &str) -> Vec<(Range<usize>, Token)> {
        let mut tokens = Vec::new();
        let mut start = 0;
        while let Some(first) = text[start..].chars().next() {
            let rest = &text[start..];
            let (length, token) = match first {
                '#' => (rest.find('\n').unwrap_or(rest.len()), Some(Token::Comment)),
                '"' => (
                    syntax::quoted_length(rest).unwrap_or(1),
                    Some(Token::Quoted),
                ),
                '0'..='9' => (first_word(rest).len(), Some(Token::Number)),
                _ if is_in_word(first) => {
                    let word = first_word(rest);
                    (word.len(), self.token_of(word))
                }
                _ => (first.len_utf8(), None),
            };
            if let Some(token) = token {
                tokens.push((start..start + length, token));
            }
            start += length;
        }
        tokens
    }

    fn token_of(&self, word: &str) -> Option<Token> {
        let catalogue = self.context.catalogue;
        if keywords().any(|keyword| keyword == word) {
            Some(Token::Keyword)
        } else if catalogue.query(word).is_some() {
            Some(Token::Query)
        } else if catalogue.overloads(word).next().is_some() {
            Some(Token::Builtin)
        } else {
            None
        }
    }
}

pub(super) fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '\'')
}

fn first_word(text: &str) -> &str {
    let end = text.find(|character| !is_in_word(character));
    &text[..end.unwrap_or(text.len())]
}
