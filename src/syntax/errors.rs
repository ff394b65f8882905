//! Turns the parser's failure, a place and the rules it tried there, into a message for users.

use itertools::Itertools;
use pest::error::{Error, ErrorVariant, InputLocation};

use super::node::Origin;
use super::{RESERVED, Rule, STATEMENT_WORDS, STEP_WORDS};
use crate::diagnostic::{Diagnostic, listed, nearest};

/// The text around the place where parsing failed.
struct Failure<'a> {
    /// The line up to that place.
    before: &'a str,
    /// The word or sign at that place; empty at the end of a line.
    found: &'a str,
    /// The line from that place on.
    rest: &'a str,
    tried: &'a [Rule],
}

pub fn explain(error: &Error<Rule>, text: &str, origin: Origin) -> Diagnostic {
    let (InputLocation::Pos(mut at) | InputLocation::Span((mut at, _))) = error.location;
    let ErrorVariant::ParsingError {
        positives: tried, ..
    } = &error.variant
    else {
        return Diagnostic::limit("this is nested too deeply to read").at(origin.span(at..at));
    };
    let first_on_line = text[..at].trim_end_matches(' ').ends_with('\n');
    let unfinished = tried
        .iter()
        .any(|rule| matches!(rule, Rule::then_word | Rule::else_word | Rule::block));
    let is_step = tried.contains(&Rule::close_brace) || tried.contains(&Rule::EOI);
    if text[at..].trim().is_empty() || (first_on_line && unfinished && !is_step) {
        // What is missing belongs after the last thing written, and not on a later line.
        at = text[..at].trim_end().len();
    }
    let rest = text[at..].split('\n').next().unwrap_or_default().trim_end();
    let failure = Failure {
        before: text[..at].rsplit('\n').next().unwrap_or_default(),
        found: token(rest),
        rest,
        tried,
    };
    let span = origin.span(at..at + failure.found.len());
    let expected = failure.expected();
    let diagnostic = Diagnostic::new(failure.message(&expected))
        .at(span)
        .label(span, format!("expected {expected}"));
    match failure.advice() {
        Some(advice) => diagnostic.help(advice),
        None => diagnostic,
    }
}

fn is_letter(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '\'')
}

/// The word or the sign with which a text starts.
fn token(text: &str) -> &str {
    const PAIRS: [&str; 9] = ["->", "=>", "==", "&&", "||", "**", "//", "..", ":="];
    if let Some(pair) = PAIRS.into_iter().find(|pair| text.starts_with(pair)) {
        return pair;
    }
    match text.find(|character| !is_letter(character)) {
        Some(0) => &text[..text.ceil_char_boundary(1)],
        Some(end) => &text[..end],
        None => text,
    }
}

/// Advice, if the word is close to one of these without being one.
fn misspelling(written: &str, words: &[&str]) -> Option<String> {
    if words.contains(&written) {
        return None;
    }
    let words: Vec<String> = words.iter().map(|word| word.to_string()).collect();
    Some(format!("did you mean `{}`?", nearest(written, &words)?))
}

impl Failure<'_> {
    fn tried(&self, rule: Rule) -> bool {
        self.tried.contains(&rule)
    }

    fn expected(&self) -> String {
        let wants_value = self.tried(Rule::expression) || self.tried(Rule::number);
        if self.tried(Rule::players_word) || self.tried(Rule::zero_sum) {
            return "a step of the game".into();
        }
        if wants_value && self.tried(Rule::EOI) {
            return "a statement".into();
        }
        let descriptions = self
            .tried
            .iter()
            .filter_map(|&rule| describe(rule, wants_value));
        let mut wanted: Vec<&str> = descriptions.unique().collect();

        // If only operators were tried, what was written so far is whole.
        if wanted.is_empty() {
            if self.tried(Rule::add) {
                wanted.push("an operator");
            }
            let opened = self.before.matches(['(', '[']).count();
            let closed = self.before.matches([')', ']']).count();
            wanted.push(if opened > closed {
                "a comma"
            } else {
                "the end of the line"
            });
        }
        listed(&wanted, "or")
    }

    fn message(&self, expected: &str) -> String {
        match self.found {
            "=" if !self.tried(Rule::expression) => "`=` cannot stand here".into(),
            "" => format!("expected {expected}, but the line ends here"),
            found if found.chars().all(char::is_control) => {
                format!("expected {expected}, but found {found:?}")
            }
            found => format!("expected {expected}, but found `{found}`"),
        }
    }

    fn advice(&self) -> Option<String> {
        match self.advice_on_sign() {
            Some(advice) => Some(advice.into()),
            None => self.advice_on_words(),
        }
    }

    /// The first word of the statement or the step in which parsing failed.
    fn opening(&self) -> &str {
        let step = self.before.rsplit(['{', ';', '>']).next();
        token(step.unwrap_or_default().trim_start())
    }

    /// The last character before the place, apart from spaces.
    fn last(&self) -> char {
        self.before.trim_end().chars().last().unwrap_or(' ')
    }

    /// For the signs of other languages, and those of a word processor.
    fn advice_on_sign(&self) -> Option<&'static str> {
        Some(match self.found {
            "“" | "”" | "„" | "‘" | "’" => {
                "these are a word processor's curly quotes; text goes between plain ones, `\"`"
            }
            "–" | "—" => "this is a word processor's dash; write a minus sign, `-`",
            "+" | "-" | "−" | "*" if self.before.trim().is_empty() => {
                "to go on from the line above, end that line with this sign"
            }
            "&&" | "&" => "write `and`",
            "||" => "write `or`",
            "!" => "write `not`",
            "/" if self.last() == '/' => "a comment starts with `#`",
            "//" => "a comment starts with `#`",
            "*" if self.last() == '*' => "a power is written `^`",
            "|" => {
                "a table goes inside `payoffs { }`, with a header line and a name at the start of each row"
            }
            found if found.starts_with('\'') => "text goes between double quotes, `\"`",
            _ => return None,
        })
    }

    fn advice_on_words(&self) -> Option<String> {
        let opening = self.opening();
        let last = self.last();
        let wants_name =
            self.tried(Rule::name) || self.tried(Rule::pattern) || self.tried(Rule::head);
        let follows_digit = last.is_ascii_digit() && self.before.ends_with(last);
        Some(match self.found {
            "=" if opening == "let" => "compare with `==`".into(),
            "=" if self.before.trim() == opening => {
                format!("define a name with `let {opening} = …`")
            }
            "=" if self.tried(Rule::add) => "compare with `==`".into(),
            found if wants_name && RESERVED.contains(&found) => {
                format!("`{found}` is a reserved word; as a label it needs quotes, \"{found}\"")
            }
            found if follows_digit && found.starts_with(is_letter) => {
                format!("a product needs its sign: `{last} * {found}`")
            }
            found if self.tried(Rule::chooses_word) && !STEP_WORDS.contains(&opening) => {
                misspelling(found, &["chooses", "uses", "travels"])
                    .or_else(|| misspelling(opening, STEP_WORDS))
                    .unwrap_or("a move is written `Ann chooses x in {Low, High}`".into())
            }
            _ if opening == "game" && self.tried(Rule::equals) => {
                "every parameter needs a default, as in `game Name(n = 2)`".into()
            }
            _ if self.tried(Rule::else_word) && self.rest.is_empty() => {
                "an `if` that gives a value needs an `else`".into()
            }
            _ if self.tried(Rule::then_word) => {
                "a value is chosen with `if … then … else …`".into()
            }
            "then" => "in a game's rules, steps are chosen with `if … { … } else { … }`".into(),
            _ if STEP_WORDS.contains(&opening) && self.tried(Rule::EOI) => {
                "a step belongs inside `game Name { … }`".into()
            }
            _ if self.before.trim_start().starts_with(opening) => {
                misspelling(opening, STATEMENT_WORDS)?
            }
            _ => return None,
        })
    }
}

fn describe(rule: Rule, wants_value: bool) -> Option<&'static str> {
    Some(match rule {
        Rule::expression | Rule::number | Rule::argument | Rule::entry => "a value",
        Rule::name | Rule::pattern | Rule::player | Rule::variable | Rule::parameter
            if !wants_value =>
        {
            "a name"
        }
        Rule::mover if !wants_value => "a player",
        Rule::head | Rule::branch | Rule::heading | Rule::edge | Rule::resource | Rule::line => {
            "a label"
        }
        Rule::equals => "`=`",
        Rule::arrow => "`->`",
        Rule::colon => "`:`",
        Rule::tilde => "`~`",
        Rule::comma => "`,`",
        Rule::cell | Rule::bar => "`|`",
        Rule::open_brace | Rule::block | Rule::branches | Rule::table => "`{`",
        Rule::close_brace => "`}`",
        Rule::close_paren => "`)`",
        Rule::close_bracket => "`]`",
        Rule::then_word => "`then`",
        Rule::else_word => "`else`",
        Rule::in_word => "`in`",
        Rule::to_word => "`to`",
        Rule::from_word => "`from`",
        Rule::by_word => "`by`",
        Rule::infoset_word => "`infoset`",
        Rule::chooses_word => "`chooses`",
        _ => return None,
    })
}
