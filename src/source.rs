//! The texts that were run, and places in them.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SourceId(u32);

/// A range of bytes in one source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub source: SourceId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The part that holds its first word.
    pub fn of_first(self, word: &str) -> Span {
        Span {
            end: self.start + word.len() as u32,
            ..self
        }
    }
    pub fn new(source: SourceId, range: Range<usize>) -> Span {
        Span {
            source,
            start: range.start as u32,
            end: range.end as u32,
        }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span {
            end: last.end,
            ..self
        }
    }

    pub fn contains(self, inner: Span) -> bool {
        inner.source == self.source && self.start <= inner.start && inner.end <= self.end
    }
}

#[derive(Debug)]
pub struct Source {
    pub id: SourceId,
    /// What diagnostics call it.
    pub name: String,
    pub path: Option<PathBuf>,
    /// Every line ends in `\n` alone.
    pub text: String,
}

impl Source {
    pub fn excerpt(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }

    /// The line and the column of a byte, both from 1.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        let line_start = before.rfind('\n').map_or(0, |end| end + 1);
        let line = before.matches('\n').count() + 1;
        let column = before[line_start..].chars().count() + 1;
        (line, column)
    }
}

/// The texts of a session. Clones share them.
///
/// A text lasts as long as its `Arc<Source>`, which a program, a definition, a function and an error each hold.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    index: Arc<Mutex<Index>>,
}

#[derive(Debug, Default)]
struct Index {
    by_id: FxHashMap<SourceId, Weak<Source>>,
    last_id: u32,
    held: Vec<Arc<Source>>,
}

impl Sources {
    pub fn add(&self, name: &str, path: Option<&Path>, text: String) -> Arc<Source> {
        let text = if text.contains('\r') {
            text.replace("\r\n", "\n").replace('\r', "\n")
        } else {
            text
        };
        let mut index = self.index();
        index.last_id = index.last_id.wrapping_add(1);
        let id = SourceId(index.last_id);
        let source = Arc::new(Source {
            id,
            name: name.into(),
            path: path.map(Path::to_path_buf),
            text,
        });

        // A full index drops what is gone, and makes as much room again as it still needs.
        if index.by_id.len() == index.by_id.capacity() {
            index.by_id.retain(|_, source| source.strong_count() > 0);
            let living = index.by_id.len();
            index.by_id.reserve(living);
        }
        index.by_id.insert(id, Arc::downgrade(&source));
        source
    }

    /// The text, unless nothing holds it any more.
    pub fn get(&self, id: SourceId) -> Option<Arc<Source>> {
        self.index().by_id.get(&id)?.upgrade()
    }

    /// How many texts something holds.
    #[cfg(test)]
    pub fn count(&self) -> usize {
        let index = self.index();
        let living = index
            .by_id
            .values()
            .filter(|source| source.strong_count() > 0);
        living.count()
    }

    /// Holds a text for a diagnostic that is on its way to the session, which then calls [`Sources::release`].
    pub fn hold(&self, source: Arc<Source>) {
        self.index().held.push(source);
    }

    pub fn release(&self) {
        self.index().held.clear();
    }

    pub fn excerpt(&self, span: Span) -> String {
        match self.get(span.source) {
            Some(source) => source.excerpt(span).into(),
            None => String::new(),
        }
    }

    /// A path that was written at `span`: it is relative to that script's folder.
    pub fn resolve(&self, span: Span, path: &str) -> PathBuf {
        if let Some(script) = self.get(span.source)
            && let Some(folder) = script.path.as_deref().and_then(Path::parent)
        {
            return folder.join(path);
        }
        path.into()
    }

    fn index(&self) -> MutexGuard<'_, Index> {
        self.index.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
