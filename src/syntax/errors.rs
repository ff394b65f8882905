//! Turns the parser's failure, a place and the rules it tried there, into a message for users.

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

fn token(text: &str) -> &str {
    let pair = ["->", "=>", "==", "&&", "||", "**", "//", "..", ":="]
        .into_iter()
        .find(|sign| text.starts_with(sign));
    let word = &text[..text
        .find(|character| !is_letter(character))
        .unwrap_or(text.len())];
    pair.unwrap_or(if word.is_empty() {
        &text[..text.ceil_char_boundary(1.min(text.len()))]
    } else {
        word
    })
}

impl Failure<'_> {
    fn tried(&self, rule: Rule) -> bool {
        self.tried.contains(&rule)
    }

    fn expected(&self) -> String {
        let wants_value = [Rule::expression, Rule::number]
            .into_iter()
            .any(|rule| self.tried(rule));
        let wants_step = self.tried(Rule::players_word) || self.tried(Rule::zero_sum);
        if wants_step || (wants_value && self.tried(Rule::EOI)) {
            return if wants_step {
                "a step of the game"
            } else {
                "a statement"
            }
            .into();
        }
        let mut wanted: Vec<&str> = Vec::new();
        for description in self
            .tried
            .iter()
            .filter_map(|&rule| describe(rule, wants_value))
        {
            if !wanted.contains(&description) {
                wanted.push(description);
            }
        }
        if wanted.is_empty() {
            let is_enclosed =
                self.before.matches(['(', '[']).count() > self.before.matches([')', ']']).count();
            wanted.extend(self.tried(Rule::add).then_some("an operator"));
            wanted.push(if is_enclosed {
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
        let opening = token(
            self.before
                .rsplit(['{', ';', '>'])
                .next()
                .unwrap_or_default()
                .trim_start(),
        );
        let last = self.before.trim_end().chars().last().unwrap_or(' ');
        let slip_for = |wrong: &str, words: &[&str]| {
            let words: Vec<String> = words.iter().map(|word| word.to_string()).collect();
            nearest(wrong, &words)
                .filter(|_| !words.iter().any(|word| word == wrong))
                .map(|word| format!("did you mean `{word}`?"))
        };
        let advice = match self.found {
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
            "/" if last == '/' => "a comment starts with `#`",
            "//" => "a comment starts with `#`",
            "*" if last == '*' => "a power is written `^`",
            "|" => {
                "a table goes inside `payoffs { }`, with a header line and a name at the start of each row"
            }
            "=" if opening == "let" => "compare with `==`",
            "=" if self.before.trim() == opening => {
                return Some(format!("define a name with `let {opening} = …`"));
            }
            "=" if self.tried(Rule::add) => "compare with `==`",
            found if found.starts_with('\'') => "text goes between double quotes, `\"`",
            found
                if RESERVED.contains(&found)
                    && (self.tried(Rule::name)
                        || self.tried(Rule::pattern)
                        || self.tried(Rule::head)) =>
            {
                return Some(format!(
                    "`{found}` is a reserved word; as a label it needs quotes, \"{found}\""
                ));
            }
            found
                if last.is_ascii_digit()
                    && self.before.ends_with(last)
                    && found.starts_with(is_letter) =>
            {
                return Some(format!("a product needs its sign: `{last} * {found}`"));
            }
            found if self.tried(Rule::chooses_word) && !STEP_WORDS.contains(&opening) => {
                let slip = slip_for(found, &["chooses", "uses", "travels"])
                    .or_else(|| slip_for(opening, STEP_WORDS));
                return slip.or(Some(
                    "a move is written `Ann chooses x in {Low, High}`".into(),
                ));
            }
            _ if opening == "game" && self.tried(Rule::equals) => {
                "every parameter needs a default, as in `game Name(n = 2)`"
            }
            _ if self.tried(Rule::else_word) && self.rest.is_empty() => {
                "an `if` that gives a value needs an `else`"
            }
            _ if self.tried(Rule::then_word) => "a value is chosen with `if … then … else …`",
            "then" => "in a game's rules, steps are chosen with `if … { … } else { … }`",
            _ if STEP_WORDS.contains(&opening) && self.tried(Rule::EOI) => {
                "a step belongs inside `game Name { … }`"
            }
            _ => {
                return slip_for(opening, STATEMENT_WORDS)
                    .filter(|_| self.before.trim_start().starts_with(opening));
            }
        };
        Some(advice.into())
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
