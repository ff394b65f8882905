//! Evaluates a query's game and options, and hands it to the catalogue.

use super::Context;
use super::expression::{Frame, force};
use crate::diagnostic::{At, Diagnostic, SourceResult};
use crate::runtime::call::{Call, no_game};
use crate::runtime::catalogue;
use crate::runtime::ir::{Candidate, Query, Subject};
use crate::runtime::value::Value;
use crate::source::Span;

/// The latest of these names that holds a game.
pub fn current_game(cx: &Context, latest: Option<&Candidate>) -> SourceResult<Option<Value>> {
    latest_value(cx, latest, |value| matches!(value, Value::Game(_)))
}

fn latest_value(
    cx: &Context,
    latest: Option<&Candidate>,
    is_wanted: fn(&Value) -> bool,
) -> SourceResult<Option<Value>> {
    for global in latest.into_iter().flat_map(Candidate::globals) {
        let value = force(cx, &global)?;
        if is_wanted(&value) {
            return Ok(Some(value));
        }
    }
    Ok(None)
}

/// What a query without `of` is about.
fn current_subject(cx: &Context, query: &Query, latest: Option<&Candidate>) -> SourceResult<Value> {
    let current = match query.record.subject {
        catalogue::Subject::Data => latest_value(cx, latest, Value::is_subject)?,
        _ => current_game(cx, latest)?,
    };
    current.ok_or_else(|| no_game(query.record))
}

impl Frame<'_> {
    pub(crate) fn query(&mut self, query: &Query, span: Span) -> SourceResult<Value> {
        let cx = self.cx.timed();
        let record = cx.timing(|| {
            let call = cx.building(|| self.prepare_call(&cx, query, span))?;
            call.answer()
                .map_err(|error| super::advice::about_subject(&cx, error, query, &call.subject))
        })?;
        if cx.control.is_stopped() && record.ready("complete") == Some(&Value::Truth(false)) {
            let mut stop = Diagnostic::from(selten_math::Error::Stopped);
            stop.message = "stopped before the search was complete".into();
            stop.partial = Some(cx.keep_partial_answer(record.into()));
            return Err(stop);
        }
        Ok(record.into())
    }

    fn prepare_call(&mut self, cx: &Context, query: &Query, span: Span) -> SourceResult<Call> {
        let inner = query
            .inner
            .as_deref()
            .map(|inner| self.prepare_call(cx, inner, span))
            .transpose()?;
        let subject = match (&inner, &query.subject) {
            (Some(inner), _) => inner.subject.clone(),
            (None, Subject::Given(subject)) => self.eval(subject)?,
            (None, Subject::Current(latest)) => {
                current_subject(cx, query, latest.as_deref()).at(span)?
            }
        };
        let options = query
            .options
            .iter()
            .map(|(name, value)| Ok((*name, self.eval(value)?, value.span)));
        let options = options.collect::<SourceResult<_>>()?;
        let mut call = Call::new(
            cx,
            query.record,
            subject,
            query.words.clone(),
            options,
            inner,
            span,
        );
        if let Subject::Given(subject) = &query.subject {
            call.subject_span = Some(subject.span);
        }
        Ok(call)
    }
}
