//! A session's rules for its files, on any host: what is read is text within a limit, and a result never takes the
//! place of something that was read.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Diagnostic, SourceResult, Status};
use crate::host::{Host, Metadata};
use crate::source::{Source, Sources};

/// The largest file that is read, in bytes.
const MAX_FILE_BYTES: u64 = 500_000_000;

/// The files of one session. Clones share what is known of them.
#[derive(Clone)]
pub struct Files(Arc<Shared>);

struct Shared {
    host: Box<dyn Host>,
    ledger: Mutex<Ledger>,
}

/// Every path in it is canonical.
#[derive(Default)]
struct Ledger {
    read: FxHashSet<PathBuf>,
    /// The same files by their identity, which a hard link shares.
    read_by_identity: FxHashMap<u128, PathBuf>,
    /// How the session left each file that it wrote.
    written: FxHashMap<PathBuf, Metadata>,
}

impl Files {
    pub fn new(host: impl Host + 'static) -> Files {
        Files(Arc::new(Shared {
            host: Box::new(host),
            ledger: Mutex::default(),
        }))
    }

    /// Reads a file, and adds its text to `sources`.
    pub fn read(&self, path: &Path, sources: &Sources) -> SourceResult<Arc<Source>> {
        let name = path.display().to_string();
        let file = self
            .host()
            .open(path)
            .map_err(|cause| unreadable(&name, cause))?;
        if let Some(metadata) = self.host().metadata(path) {
            require_readable_size(&name, metadata.length)?;
        }
        self.note_read(path);
        let text = read_text(&name, file)?;
        Ok(sources.add(&name, Some(path), text))
    }

    /// From now on no result replaces this file.
    pub fn note_read(&self, path: &Path) {
        let path = self.canonical(path);
        let identity = self.identity(&path);
        let mut ledger = self.ledger();
        if let Some(identity) = identity {
            ledger.read_by_identity.insert(identity, path.clone());
        }
        ledger.read.insert(path);
    }

    /// Writes a query's result. The file may be one that was read only if it holds what this session wrote.
    pub fn write(
        &self,
        path: &Path,
        fill: impl FnOnce(&mut dyn Write) -> SourceResult<()>,
    ) -> SourceResult<()> {
        self.require_unread(path)?;
        self.rewrite(path, |file| {
            fill(file)?;
            // Filling it may have run the user's functions, which may have read it.
            self.require_unread(path)
        })?;

        if let Some(metadata) = self.host().metadata(path) {
            let path = self.canonical(path);
            self.ledger().written.insert(path, metadata);
        }
        Ok(())
    }

    /// Writes a file anew even if it was read, as the formatter does.
    pub fn rewrite(
        &self,
        path: &Path,
        fill: impl FnOnce(&mut dyn Write) -> SourceResult<()>,
    ) -> SourceResult<()> {
        // A host passes on only an error's text, so the diagnostic waits here.
        let mut failure = None;
        let mut fill = Some(fill);
        let written = self.host().write(path, &mut |file| {
            let fill = fill
                .take()
                .ok_or_else(|| io::Error::other("it can be filled only once"))?;
            fill(file).map_err(|error| io::Error::other(failure.insert(error).message.clone()))
        });

        let mut error = match (failure, written) {
            (Some(failure), _) => failure,
            (None, Err(error)) => error.into(),
            (None, Ok(())) => return Ok(()),
        };
        if !error.is_stop() {
            error.message = format!("cannot write {}: {}", path.display(), error.message);
        }
        Err(error)
    }

    /// The one spelling of a path.
    pub fn canonical(&self, path: &Path) -> PathBuf {
        self.host().canonical(path)
    }

    fn require_unread(&self, path: &Path) -> SourceResult<()> {
        if self.is_input(path) {
            let message = format!(
                "this would overwrite {}, which this run has read",
                path.display()
            );
            return Err(Diagnostic::new(message).help("give `file=` another name"));
        }
        Ok(())
    }

    /// Whether the session has read this file, under any name, and it holds anything but what the session wrote.
    fn is_input(&self, path: &Path) -> bool {
        let Some(metadata) = self.host().metadata(path) else {
            return false;
        };
        let path = self.canonical(path);
        let ledger = self.ledger();
        if ledger.written.get(&path) == Some(&metadata) {
            return false;
        }
        if ledger.read.contains(&path) {
            return true;
        }

        // A deleted file's identity is used again, so the file that was read must still have it.
        let Some(identity) = metadata.identity else {
            return false;
        };
        let other_name = ledger.read_by_identity.get(&identity);
        other_name.is_some_and(|name| self.identity(name) == Some(identity))
    }

    fn identity(&self, path: &Path) -> Option<u128> {
        self.host().metadata(path)?.identity
    }

    fn host(&self) -> &dyn Host {
        &*self.0.host
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.0.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Takes UTF-8, or the UTF-16 that a byte-order mark announces.
pub fn read_text(name: &str, reader: impl Read) -> SourceResult<String> {
    let mut bytes = Vec::new();
    let read = reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes);
    let length = read.map_err(|cause| unreadable(name, cause))?;
    require_readable_size(name, length as u64)?;

    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed || text.contains('\0') {
        let error = unreadable(name, "it is not UTF-8 text");
        return Err(error.help("save it again with the encoding UTF-8"));
    }
    Ok(text.into_owned())
}

fn require_readable_size(name: &str, bytes: u64) -> SourceResult<()> {
    if bytes > MAX_FILE_BYTES {
        let message = format!("{name} has more than {MAX_FILE_BYTES} bytes, which is the limit");
        return Err(Diagnostic::limit(message));
    }
    Ok(())
}

fn unreadable(name: &str, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(format!("cannot read {name}: {cause}")).with_status(Status::WrongCall)
}

impl From<io::Error> for Diagnostic {
    fn from(error: io::Error) -> Diagnostic {
        Diagnostic::new(error.to_string())
    }
}
