//! The parts of an answer's page that a kind of game supplies. They are worded only when the page is printed.

use crate::diagnostic::SourceResult;
use crate::runtime::eval::Context;
use crate::runtime::value::{Page, Style};

/// Words with numbers in them, which depend on how numbers are shown.
pub struct Phrase(Box<dyn Fn(&Style) -> String + Send + Sync>);

impl Phrase {
    pub fn new(text: impl Fn(&Style) -> String + Send + Sync + 'static) -> Phrase {
        Phrase(Box::new(text))
    }

    pub fn text(&self, style: &Style) -> String {
        (self.0)(style)
    }
}

impl From<String> for Phrase {
    fn from(text: String) -> Phrase {
        Phrase::new(move |_| text.clone())
    }
}

impl From<&str> for Phrase {
    fn from(text: &str) -> Phrase {
        text.to_string().into()
    }
}

type Write = dyn Fn(&Context, &Style, &mut Page) -> SourceResult<()> + Send + Sync;

/// Lines and tables of one kind of game, which follow those that all kinds share.
#[derive(Default)]
pub struct Details(Vec<Box<Write>>);

impl Details {
    pub fn add(
        &mut self,
        write: impl Fn(&Context, &Style, &mut Page) -> SourceResult<()> + Send + Sync + 'static,
    ) {
        self.0.push(Box::new(write));
    }

    pub fn line(&mut self, text: impl Into<Phrase>) {
        let text = text.into();
        self.add(move |_, style, page| {
            page.line(text.text(style));
            Ok(())
        });
    }

    pub fn write(&self, cx: &Context, style: &Style, page: &mut Page) -> SourceResult<()> {
        for write in &self.0 {
            write(cx, style, page)?;
        }
        Ok(())
    }
}

/// `a Nash equilibrium`, `an ex post equilibrium`.
pub fn with_article(noun: &str) -> String {
    if noun.starts_with(['a', 'e', 'i', 'o', 'u']) {
        format!("an {noun}")
    } else {
        format!("a {noun}")
    }
}

/// What ends the heading of an answer that is not exact.
pub fn unless_exact(is_exact: bool) -> &'static str {
    if is_exact { "" } else { " (approximate)" }
}
