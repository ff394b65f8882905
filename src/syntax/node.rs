//! A view of pest's pairs that knows their place in the source and hides punctuation.

use std::iter::Peekable;
use std::ops::Range;

use pest::iterators::{Pair, Pairs};

use super::Rule;
use super::ast::Name;
use crate::diagnostic::SourceResult;
use crate::source::{SourceId, Span};
use selten_game::Symbol;

/// Where the parsed text lies in its source.
#[derive(Clone, Copy)]
pub struct Origin {
    source: SourceId,
    offset: usize,
    /// How many operators enclose this place.
    pub operators: usize,
}

impl Origin {
    pub fn new(source: SourceId, offset: usize) -> Origin {
        Origin {
            source,
            offset,
            operators: 0,
        }
    }

    pub fn span(self, range: Range<usize>) -> Span {
        Span::new(
            self.source,
            self.offset + range.start..self.offset + range.end,
        )
    }
}

#[derive(Clone)]
pub struct Node<'a> {
    pub pair: Pair<'a, Rule>,
    pub origin: Origin,
}

impl<'a> Node<'a> {
    pub fn rule(&self) -> Rule {
        self.pair.as_rule()
    }

    /// Without the space that pest takes in while it looks for more.
    pub fn text(&self) -> &'a str {
        self.pair.as_str().trim_end()
    }

    pub fn span(&self) -> Span {
        let start = self.pair.as_span().start();
        self.origin.span(start..start + self.text().len())
    }

    pub fn children(self) -> Children<'a> {
        Children::new(self.pair.into_inner(), self.origin)
    }

    /// Parses this token's own text by another rule.
    pub fn parse_again(&self, rule: Rule) -> SourceResult<Children<'a>> {
        super::parse_as(
            rule,
            self.text(),
            Origin {
                offset: self.span().start as usize,
                ..self.origin
            },
        )
    }

    /// A name, or a text in quotes.
    pub fn name(&self) -> Name {
        Name {
            text: unquoted(self.text()),
            span: self.span(),
        }
    }
}

pub fn unquoted(text: &str) -> Symbol {
    let Some(inner) = text
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
    else {
        return Symbol::new(text);
    };
    let mut plain = String::new();
    let mut characters = inner.chars().peekable();
    while let Some(character) = characters.next() {
        // Any other backslash stands for itself, as in a Windows path.
        let escaped = if character == '\\' {
            characters.next_if(|next| matches!(next, '"' | '\\'))
        } else {
            None
        };
        plain.push(escaped.unwrap_or(character));
    }
    Symbol::new(&plain)
}

pub struct Children<'a> {
    pairs: Peekable<Pairs<'a, Rule>>,
    origin: Origin,
}

impl<'a> Children<'a> {
    pub fn new(pairs: Pairs<'a, Rule>, origin: Origin) -> Children<'a> {
        Children {
            pairs: pairs.peekable(),
            origin,
        }
    }

    /// A child that the grammar guarantees.
    pub fn required(&mut self) -> Node<'a> {
        self.next().expect("the grammar requires this part")
    }

    /// The next child, if it is of this rule.
    pub fn optional(&mut self, rule: Rule) -> Option<Node<'a>> {
        self.skip_punctuation();
        self.pairs
            .next_if(|pair| pair.as_rule() == rule)
            .map(|pair| Node {
                pair,
                origin: self.origin,
            })
    }

    fn skip_punctuation(&mut self) {
        while self
            .pairs
            .next_if(|pair| is_punctuation(pair.as_rule()))
            .is_some()
        {}
    }
}

impl<'a> Iterator for Children<'a> {
    type Item = Node<'a>;

    fn next(&mut self) -> Option<Node<'a>> {
        self.skip_punctuation();
        self.pairs.next().map(|pair| Node {
            pair,
            origin: self.origin,
        })
    }
}

#[rustfmt::skip]
fn is_punctuation(rule: Rule) -> bool {
    use Rule::*;
    matches!(
        rule,
        EOI | equals | arrow | colon | tilde | open_brace | close_brace | close_paren | close_bracket | then_word
        | else_word | in_word | to_word | from_word | by_word | infoset_word | chooses_word | game_word | strategy_word
        | let_word | assert_word | import_word | for_word | if_word | of_word | players_word | chance_word | seen_word
        | at_word | simultaneously_word | payoff_word | payoffs_word | stage_word | play_word | reveal_word | types_word
        | prior_word | discount_word | horizon_word | start_word | state_word | transition_word | transitions_word
        | resources_word | network_word | uses_word | travels_word | flow_word | auction_word
    )
}
