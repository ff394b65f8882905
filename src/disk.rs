//! Where scripts and data are read, and results are written. A file is written whole or not at all, and a result never
//! takes the place of something that was read.

use std::fs::{File, Metadata};
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use rustc_hash::{FxHashMap, FxHashSet};
use tempfile::TempPath;

use crate::bail;
use crate::diagnostic::{Diagnostic, SourceResult, Status};

/// The largest file that is read, in bytes.
pub const MAX_FILE_BYTES: u64 = 500_000_000;

/// The files of one session. Clones share what is known of them.
#[derive(Clone, Debug, Default)]
pub struct Disk(Arc<Mutex<Ledger>>);

/// Every path in it is canonical.
#[derive(Debug, Default)]
struct Ledger {
    read: FxHashSet<PathBuf>,
    /// The same files by their identity, which a hard link shares.
    read_by_identity: FxHashMap<Identity, PathBuf>,
    /// How the session left each file that it wrote.
    written: FxHashMap<PathBuf, Stamp>,
}

/// A file's device, and its number there.
type Identity = (u64, u64);

/// What changes when somebody else writes a file.
#[derive(Debug, PartialEq, Eq)]
struct Stamp {
    identity: Option<Identity>,
    length: u64,
    modified: Option<SystemTime>,
}

impl Stamp {
    fn of(facts: &Metadata) -> Stamp {
        Stamp {
            identity: identity(facts),
            length: facts.len(),
            modified: facts.modified().ok(),
        }
    }
}

impl Disk {
    pub fn read(&self, path: &Path) -> SourceResult<Vec<u8>> {
        let name = path.display().to_string();
        let file = File::open(path).map_err(|cause| unreadable(&name, &cause.to_string()))?;
        require_readable_size(&name, file.metadata().map_or(0, |facts| facts.len()))?;
        self.note_read(path);
        read_all(&name, file)
    }

    pub fn read_standard_input(&self, name: &str) -> SourceResult<Vec<u8>> {
        // The shell may have put a file behind it.
        self.note_read(Path::new("/dev/stdin"));
        read_all(name, io::stdin().lock())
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
        if let Ok(facts) = path.metadata() {
            self.ledger()
                .written
                .insert(self.canonical(path), Stamp::of(&facts));
        }
        Ok(())
    }

    /// Writes a file anew even if it was read, as the formatter does.
    pub fn rewrite(
        &self,
        path: &Path,
        fill: impl FnOnce(&mut dyn Write) -> SourceResult<()>,
    ) -> SourceResult<()> {
        replace(&self.canonical(path), fill).map_err(|error| unwritable(path, error))
    }

    /// The one spelling of a path, through any symbolic links. The file need not exist, if its folder does.
    pub fn canonical(&self, path: &Path) -> PathBuf {
        if let Ok(canonical) = path.canonicalize() {
            return canonical;
        }
        match (folder_of(path).canonicalize(), path.file_name()) {
            (Ok(folder), Some(name)) => folder.join(name),
            _ => path.into(),
        }
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note_read(&self, path: &Path) {
        let path = self.canonical(path);
        let mut ledger = self.ledger();
        if let Some(identity) = identity_at(&path) {
            ledger.read_by_identity.insert(identity, path.clone());
        }
        ledger.read.insert(path);
    }

    fn require_unread(&self, path: &Path) -> SourceResult<()> {
        let Ok(facts) = path.metadata() else {
            return Ok(());
        };
        let target = self.canonical(path);
        let ledger = self.ledger();
        if ledger.written.get(&target) == Some(&Stamp::of(&facts)) {
            return Ok(());
        }

        // A deleted file's number is used again, so the file that was read must still have it.
        let identity = identity(&facts);
        let other_name = identity.and_then(|identity| ledger.read_by_identity.get(&identity));
        if ledger.read.contains(&target)
            || other_name.is_some_and(|name| identity_at(name) == identity)
        {
            let error = Diagnostic::new(format!(
                "this would overwrite {}, which this run has read",
                path.display()
            ));
            return Err(error.help("give `file=` another name"));
        }
        Ok(())
    }
}

/// The folder in which a file stands, which is never the empty path.
pub fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

pub fn unreadable(name: &str, cause: &str) -> Diagnostic {
    Diagnostic::new(format!("cannot read {name}: {cause}")).with_status(Status::WrongCall)
}

fn unwritable(path: &Path, mut error: Diagnostic) -> Diagnostic {
    if !error.is_stop() {
        error.message = format!("cannot write {}: {}", path.display(), error.message);
    }
    error
}

impl From<io::Error> for Diagnostic {
    fn from(error: io::Error) -> Diagnostic {
        // Without the name of the temporary file, which means nothing to a user.
        Diagnostic::new(
            error
                .to_string()
                .split(" at path ")
                .next()
                .unwrap_or_default(),
        )
    }
}

fn read_all(name: &str, reader: impl Read) -> SourceResult<Vec<u8>> {
    let mut bytes = Vec::new();
    reader
        .take(MAX_FILE_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(|cause| unreadable(name, &cause.to_string()))?;
    require_readable_size(name, bytes.len() as u64)?;
    Ok(bytes)
}

fn require_readable_size(name: &str, bytes: u64) -> SourceResult<()> {
    if bytes > MAX_FILE_BYTES {
        return Err(Diagnostic::limit(format!(
            "{name} has more than {MAX_FILE_BYTES} bytes, which is the limit"
        )));
    }
    Ok(())
}

/// Fills a file that has no name, so that the system removes it however the process ends, and names it once it is whole.
fn replace(
    target: &Path,
    fill: impl FnOnce(&mut dyn Write) -> SourceResult<()>,
) -> SourceResult<()> {
    let earlier = target.metadata().ok();
    if earlier
        .as_ref()
        .is_some_and(|earlier| !earlier.is_file() || earlier.permissions().readonly())
    {
        bail!("it is read-only, or not an ordinary file");
    }
    let folder = folder_of(target);
    let mut writer = BufWriter::new(tempfile::tempfile_in(folder)?);
    fill(&mut writer)?;
    let mut nameless = writer
        .into_inner()
        .map_err(io::IntoInnerError::into_error)?;

    // Only a rename replaces a file in one step, so it first gets a name beside the target.
    let beside = linked(&nameless, folder).or_else(|_| copied(&mut nameless, folder))?;
    if let Some(earlier) = earlier {
        std::fs::set_permissions(&beside, earlier.permissions())?;
    }
    Ok(beside.persist(target).map_err(|failure| failure.error)?)
}

/// Gives a nameless file a name, as open(2) describes under `O_TMPFILE`.
#[cfg(target_os = "linux")]
fn linked(nameless: &File, folder: &Path) -> io::Result<TempPath> {
    use rustix::fs::{AtFlags, CWD, linkat};
    use std::os::fd::AsRawFd;

    nameless.sync_all()?;
    let open_file = format!("/proc/self/fd/{}", nameless.as_raw_fd());
    let link = |name: &Path| Ok(linkat(CWD, &open_file, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
    Ok(tempfile::Builder::new()
        .make_in(folder, link)?
        .into_temp_path())
}

#[cfg(not(target_os = "linux"))]
fn linked(_: &File, _: &Path) -> io::Result<TempPath> {
    Err(io::ErrorKind::Unsupported.into())
}

fn copied(nameless: &mut File, folder: &Path) -> io::Result<TempPath> {
    let mut copy = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
    nameless.rewind()?;
    io::copy(nameless, copy.as_file_mut())?;
    copy.as_file().sync_all()?;
    Ok(copy.into_temp_path())
}

fn identity_at(path: &Path) -> Option<Identity> {
    identity(&path.metadata().ok()?)
}

#[cfg(unix)]
fn identity(facts: &Metadata) -> Option<Identity> {
    use std::os::unix::fs::MetadataExt;
    Some((facts.dev(), facts.ino()))
}

/// Without it a hard link is not recognised. Replacing one leaves the file under its other names as it was.
#[cfg(not(unix))]
fn identity(_: &Metadata) -> Option<Identity> {
    None
}
