//! Text to syntax tree, by the grammar in `grammar/game.pest`.
//!
//! Nothing here resolves a name, runs anything or opens a file.

pub mod ast;
mod brackets;
mod errors;
mod expression;
mod format;
mod margin;
mod node;
mod pasted;
mod statement;
mod step;
mod table;

use pest::Parser;

pub use brackets::quoted_length;
pub use expression::MAX_OPERATORS;
pub use format::format;

use crate::diagnostic::{Diagnostic, SourceResult};
use crate::source::Source;
use brackets::{Scanned, Unbalanced};
use node::{Children, Origin};

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/game.pest"]
struct Grammar;

pub const RESERVED: &[&str] = &[
    "if", "then", "else", "for", "in", "and", "or", "not", "let", "of", "true", "false",
];

/// The words that open a statement. They are not reserved.
pub const STATEMENT_WORDS: &[&str] = &["game", "strategy", "let", "assert", "import", "for"];

/// The words that open a step of a game. They are not reserved.
#[rustfmt::skip]
pub const STEP_WORDS: &[&str] = &[
    "players", "zero_sum", "chance", "simultaneously", "payoff", "payoffs", "cost", "costs", "stage", "play", "end",
    "continue", "reveal", "types", "prior", "discount", "horizon", "start", "state", "transition", "transitions",
    "resources", "network", "flow", "auction",
];

/// The words inside a step.
pub const INNER_WORDS: &[&str] = &[
    "chooses", "seen", "by", "nobody", "at", "infoset", "uses", "travels", "from", "to", "step",
];

/// The most syntax errors that are reported for one text.
const MAX_ERRORS: usize = 10;

pub fn parse(source: &Source) -> Result<Vec<ast::Statement>, Vec<Diagnostic>> {
    let Scanned { text, outer_lines } = scan(source).map_err(|error| vec![error])?;
    let mut statements = Vec::new();
    let mut errors = Vec::new();
    let mut offset = 0;
    while errors.len() < MAX_ERRORS {
        match parse_as(
            Rule::script,
            &text[offset..],
            Origin::new(source.id, offset),
        ) {
            Ok(nodes) => {
                for statement in statement::statements(nodes) {
                    statement
                        .map_or_else(|error| errors.push(error), |found| statements.push(found));
                }
                break;
            }
            Err(error) => {
                // Later statements are independent of this one, so their errors are worth reporting too.
                let failed = error.span.map_or(text.len(), |span| span.end as usize);
                errors.push(error);
                match outer_lines
                    .iter()
                    .find(|&&start| start > failed && opens_statement(&text, start))
                {
                    Some(&start) => offset = start,
                    None => break,
                }
            }
        }
    }
    errors.truncate(MAX_ERRORS);
    if errors.is_empty() {
        Ok(statements)
    } else {
        Err(errors)
    }
}

/// A text that is one expression or query.
pub fn parse_expression(source: &Source) -> SourceResult<ast::Expr> {
    let text = scan(source)?.text;
    expression::expression(parse_as(Rule::lone, &text, Origin::new(source.id, 0))?.required())
}

/// True if the text stops in the middle of a statement, so that the REPL should ask for another line.
pub fn is_unfinished(source: &Source) -> bool {
    match brackets::scan(source.id, &source.text) {
        Err(unbalanced) => matches!(unbalanced, Unbalanced::Open(_)),
        Ok(Scanned { text, .. }) => {
            let last_line = source.text.rsplit('\n').next().unwrap_or_default();
            let parses =
                |ending: &str| Grammar::parse(Rule::script, &format!("{text}\n{ending}")).is_ok();
            let endings = ["0", "else 0", "0 else 0", "then 0 else 0", "{}"];
            !last_line.trim().is_empty() && !parses("") && endings.into_iter().any(parses)
        }
    }
}

/// True if the text can stand as a label without quotes.
pub fn is_plain_name(text: &str) -> bool {
    Grammar::parse(Rule::name, text).is_ok_and(|pairs| pairs.as_str() == text)
}

/// The text as a label in quotes.
pub fn quoted(text: &str) -> String {
    format!(
        "\"{}\"",
        text.replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace('\n', " ")
    )
}

fn scan(source: &Source) -> SourceResult<Scanned> {
    brackets::scan(source.id, &source.text)
        .map_err(|(Unbalanced::Open(error) | Unbalanced::Wrong(error))| error)
}

fn opens_statement(text: &str, start: usize) -> bool {
    text[start..].starts_with(char::is_alphabetic) && !text[start..].starts_with("else")
}

fn parse_as(rule: Rule, text: &str, origin: Origin) -> SourceResult<Children<'_>> {
    match Grammar::parse(rule, text) {
        Ok(pairs) => Ok(Children::new(pairs, origin)),
        Err(error) => Err(errors::explain(&error, text, origin)),
    }
}
