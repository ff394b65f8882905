//! The answer of `show`, for every kind of game.

use crate::diagnostic::SourceResult;
use crate::runtime::call::Call;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Record, Style, Value};

/// A game as text.
pub trait Description: Send + Sync + 'static {
    /// What follows the game's name in the heading: `a tree of 5 nodes`.
    fn summary(&self, cx: &Context, style: &Style) -> SourceResult<String>;

    /// Adds the game's table, tree or states.
    fn print(&self, cx: &Context, style: &Style, page: &mut Page) -> SourceResult<()>;
}

pub fn record(call: &Call, description: impl Description) -> SourceResult<Record> {
    let game = call.game()?.name().to_string();
    let record = Record::new().with("players", Value::list(call.players()?.iter()));
    Ok(record.printed(move |cx, style| {
        let mut page = Page::new(format!("{game}: {}", description.summary(cx, style)?));
        description.print(cx, style, &mut page)?;
        Ok(page)
    }))
}
