//! The outside world of a session: where its files are.
//!
//! A host only stores files. The rules about them, such as that a result never replaces what was read, are the
//! session's, and so hold on every host.

#[cfg(not(target_os = "unknown"))]
mod disk;
mod memory;

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

#[cfg(not(target_os = "unknown"))]
pub use disk::DiskHost;
pub use memory::MemoryHost;

/// The real files, wherever there is a file system.
#[cfg(not(target_os = "unknown"))]
pub type DefaultHost = DiskHost;
#[cfg(target_os = "unknown")]
pub type DefaultHost = MemoryHost;

/// The files that a [`Session`](crate::Session) reads and writes. It touches none in any other way.
pub trait Host: Send + Sync {
    /// The content of a file.
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>>;

    /// Makes or replaces a file, whole or not at all: if `fill` fails, an earlier file stays as it was.
    ///
    /// `fill` may run a script's functions, which may call this host in turn.
    fn write(
        &self,
        path: &Path,
        fill: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()>;

    /// Nothing if there is no such file.
    fn metadata(&self, path: &Path) -> Option<Metadata>;

    /// The one spelling of a path. It need not lead to a file.
    fn canonical(&self, path: &Path) -> PathBuf;
}

/// What a [`Host`] knows of a file without reading it. It differs once anybody has written the file again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Metadata {
    /// In bytes.
    pub length: u64,
    /// Any number that changes with each write, such as its time.
    pub version: u128,
    /// The same under all the names of a file, on a host where one file can have several canonical paths.
    pub identity: Option<u128>,
}

/// The folder in which a file stands, which is never the empty path.
pub fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    }
}
