//! What the answer of every run offers beside its plain fields.

use std::sync::Arc;

use crate::diagnostic::SourceResult;
use crate::picture::Figure;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style, Value};

/// A finished run. None of these is computed until it is asked for.
pub trait Answer: Send + Sync + Sized + 'static {
    fn page(&self, cx: &Context, style: &Style) -> SourceResult<Page>;

    /// What `explain` prints before the page.
    fn working(&self, cx: &Context, style: &Style) -> SourceResult<Page>;

    fn figure(&self, cx: &Context) -> SourceResult<Figure>;

    fn history(&self, cx: &Context) -> SourceResult<Value>;

    /// Adds all four to the run's `fields`.
    fn into_record(self, fields: Record) -> Record {
        let printed = Arc::new(self);
        let explained = printed.clone();
        let drawn = printed.clone();
        let replayed = printed.clone();
        fields
            .printed(move |cx, style| printed.page(cx, style))
            .explained(move |cx, style| explained.working(cx, style))
            .drawn(move |cx, _| drawn.figure(cx))
            .lazy("history", move |cx| replayed.history(cx))
            .on_request("history")
    }
}
