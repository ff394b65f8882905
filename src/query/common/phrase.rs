//! The pieces that answers' pages are made of. Those that a kind of game supplies are worded only when they are printed.

use selten_game::Label;
use selten_math::Integer;

use crate::diagnostic::{SourceResult, counted};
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

/// `3 nodes`, for a count that may be too long to write out.
pub fn big_count(count: &Integer, noun: &str, style: &Style) -> String {
    match usize::try_from(count) {
        Ok(count) => counted(count, noun),
        Err(_) => format!("{} {noun}s", style.number(count.clone())),
    }
}

/// The items with commas between them, cut short if they are many.
pub fn abridged<T: ToString>(style: &Style, items: impl ExactSizeIterator<Item = T>) -> String {
    const MOST: usize = 20;
    let count = items.len();
    let shown = if style.in_full || count <= MOST {
        count
    } else {
        MOST / 2
    };
    let mut texts = Vec::from_iter(items.take(shown).map(|item| item.to_string()));
    if shown < count {
        texts.push(format!("… ({count} in all)"));
    }
    texts.join(", ")
}

/// Some of the players: `Ann, Firm[1..4]`.
pub fn player_names(players: &[Label], members: &[usize]) -> String {
    const MOST_RUNS: usize = 4;
    let mut texts = Vec::new();
    for run in members.chunk_by(|&a, &b| is_next_in_family(&players[a], &players[b])) {
        if texts.len() == MOST_RUNS {
            texts.push(format!("… ({} in all)", members.len()));
            break;
        }
        texts.push(match (&players[run[0]], &players[run[run.len() - 1]]) {
            (Label::Member(family, first), Label::Member(_, last)) if first != last => {
                format!("{family}[{first}..{last}]")
            }
            (only, _) => only.to_string(),
        });
    }
    texts.join(", ")
}

fn is_next_in_family(player: &Label, next: &Label) -> bool {
    matches!((player, next), (Label::Member(f, i), Label::Member(g, j)) if f == g && i + 1 == *j)
}

/// The header of a table.
pub fn header<const N: usize>(titles: [&str; N]) -> Vec<String> {
    titles.map(String::from).into()
}
