//! Advice that names a game must run as printed.
//!
//! A game's name is for reading: `hint.efg` and `matrix(2×2)` are no expressions, and `G` may have been hidden since. So
//! whoever advises writes the name, and the evaluator, which knows how the user referred to the game, puts that in its place.

use super::Context;
use super::expression::force;
use crate::diagnostic::Diagnostic;
use crate::runtime::ir::{Candidate, Expr, Query, Subject};
use crate::runtime::value::Value;

/// A longer expression, such as a large matrix, is not repeated.
const LONGEST_EXPRESSION: usize = 1_000;

/// For the error of a query about this subject.
pub(crate) fn about_subject(
    cx: &Context,
    error: Diagnostic,
    query: &Query,
    subject: &Value,
) -> Diagnostic {
    match (&query.inner, &query.subject) {
        (Some(inner), _) => about_subject(cx, error, inner, subject),
        (None, Subject::Given(written)) => about_value(cx, error, written, subject),
        (None, Subject::Current(latest)) => match current_name(cx, latest.as_deref()) {
            Some(name) => reworded(error, subject, &name),
            None => error,
        },
    }
}

/// For the error of a built-in with these arguments.
#[cold]
pub(crate) fn about_arguments(
    cx: &Context,
    mut error: Diagnostic,
    written: &[Option<Expr>],
    values: &[Option<Value>],
) -> Diagnostic {
    for (written, value) in written.iter().flatten().zip(values.iter().flatten()) {
        error = about_value(cx, error, written, value);
    }
    error
}

fn about_value(cx: &Context, error: Diagnostic, written: &Expr, value: &Value) -> Diagnostic {
    match written.span.range().len() {
        ..=LONGEST_EXPRESSION => reworded(error, value, &cx.sources.excerpt(written.span)),
        _ => reworded(error, value, "…"),
    }
}

fn current_name(cx: &Context, latest: Option<&Candidate>) -> Option<String> {
    let current = latest?
        .globals()
        .find(|global| matches!(force(cx, global), Ok(Value::Game(_))))?;
    Some(current.name.to_string())
}

/// Advice has the game as the first argument of a call, as in `strategic(G)` and `repeated(G, rounds = 200)`.
fn reworded(mut error: Diagnostic, value: &Value, written: &str) -> Diagnostic {
    let Value::Game(game) = value else {
        return error;
    };
    let details = &mut *error;
    for advice in details.notes.iter_mut().chain(&mut details.help) {
        for end in [')', ','] {
            *advice = advice.replace(
                &format!("({}{end}", game.name()),
                &format!("({written}{end}"),
            );
        }
    }
    error
}
