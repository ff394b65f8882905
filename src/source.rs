//! The texts that were run, and places in them.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::diagnostic::{Diagnostic, Outcome, Status};

/// The largest file that is read, in bytes.
pub const MAX_FILE_BYTES: u64 = 500_000_000;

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
    pub fn new(source: SourceId, range: Range<usize>) -> Span {
        Span { source, start: range.start as u32, end: range.end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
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
    /// The line and the column of a byte, both from 1.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        let line_start = before.rfind('\n').map_or(0, |end| end + 1);
        (before.matches('\n').count() + 1, before[line_start..].chars().count() + 1)
    }
}

/// Every text of a session. Clones share the list.
#[derive(Clone, Debug, Default)]
pub struct Sources(Arc<Mutex<Vec<Arc<Source>>>>);

impl Sources {
    pub fn add(&self, name: &str, path: Option<&Path>, text: String) -> Arc<Source> {
        let text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text };
        let mut sources = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let id = SourceId(sources.len() as u32);
        let source = Arc::new(Source { id, name: name.into(), path: path.map(Path::to_path_buf), text });
        sources.push(source.clone());
        source
    }

    pub fn read_file(&self, path: &Path) -> Outcome<Arc<Source>> {
        let name = path.display().to_string();
        let file = std::fs::File::open(path).map_err(|cause| unreadable(&name, &cause.to_string()))?;
        require_readable_size(&name, file.metadata().map_or(0, |facts| facts.len()))?;
        self.read(&name, Some(path), file)
    }

    /// Reads UTF-8, or the UTF-16 that a byte-order mark announces.
    pub fn read(&self, name: &str, path: Option<&Path>, reader: impl std::io::Read) -> Outcome<Arc<Source>> {
        let mut bytes = Vec::new();
        std::io::Read::read_to_end(&mut reader.take(MAX_FILE_BYTES + 1), &mut bytes)
            .map_err(|cause| unreadable(name, &cause.to_string()))?;
        require_readable_size(name, bytes.len() as u64)?;
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        if malformed || text.contains('\0') {
            return Err(unreadable(name, "it is not UTF-8 text").help("save it again with the encoding UTF-8"));
        }
        Ok(self.add(name, path, text.into_owned()))
    }

    pub fn get(&self, id: SourceId) -> Arc<Source> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)[id.0 as usize].clone()
    }

    pub fn excerpt(&self, span: Span) -> String {
        self.get(span.source).text.get(span.range()).unwrap_or_default().into()
    }

    /// A path that was written at `span`: it is relative to that script's folder.
    pub fn resolve(&self, span: Span, path: &str) -> PathBuf {
        let source = self.get(span.source);
        source.path.as_deref().and_then(Path::parent).map_or_else(|| path.into(), |folder| folder.join(path))
    }
}

fn require_readable_size(name: &str, bytes: u64) -> Outcome<()> {
    if bytes > MAX_FILE_BYTES {
        return Err(Diagnostic::limit(format!("{name} has more than {MAX_FILE_BYTES} bytes, which is the limit")));
    }
    Ok(())
}

fn unreadable(name: &str, cause: &str) -> Diagnostic {
    Diagnostic::new(format!("cannot read {name}: {cause}")).with_status(Status::WrongCall)
}
