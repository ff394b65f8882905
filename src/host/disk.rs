//! The real files. One is written whole or not at all, however the process ends.

#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "this is the library's one door to the file system"
)]

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use tempfile::TempPath;

use super::{Host, Metadata, folder_of};

/// The [`Host`] whose files are those of the file system.
#[derive(Clone, Copy, Debug, Default)]
pub struct DiskHost;

impl Host for DiskHost {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        Ok(Box::new(File::open(path)?))
    }

    fn write(
        &self,
        path: &Path,
        fill: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        replace(&self.canonical(path), fill).map_err(without_temporary_name)
    }

    fn metadata(&self, path: &Path) -> Option<Metadata> {
        let metadata = path.metadata().ok()?;
        let modified = metadata.modified().unwrap_or(UNIX_EPOCH);
        let since_epoch = modified.duration_since(UNIX_EPOCH).unwrap_or_default();
        Some(Metadata {
            length: metadata.len(),
            version: since_epoch.as_nanos(),
            identity: identity(&metadata),
        })
    }

    /// It leads through any symbolic links, if the file or its folder exists.
    fn canonical(&self, path: &Path) -> PathBuf {
        if let Ok(canonical) = path.canonicalize() {
            return canonical;
        }
        match (folder_of(path).canonicalize(), path.file_name()) {
            (Ok(folder), Some(name)) => folder.join(name),
            _ => path.into(),
        }
    }
}

fn replace(
    target: &Path,
    fill: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let earlier = target.metadata().ok();
    if let Some(earlier) = &earlier
        && (!earlier.is_file() || earlier.permissions().readonly())
    {
        return Err(io::Error::other("it is read-only, or not an ordinary file"));
    }

    // The file has no name while it is filled, so that the system removes it however the process ends.
    let folder = folder_of(target);
    let mut writer = BufWriter::new(tempfile::tempfile_in(folder)?);
    fill(&mut writer)?;
    let mut nameless = writer.into_inner()?;

    // Only a rename replaces a file in one step, so it first gets a name beside the target.
    let beside = link(&nameless, folder).or_else(|_| copy(&mut nameless, folder))?;
    if let Some(earlier) = earlier {
        fs::set_permissions(&beside, earlier.permissions())?;
    }
    beside.persist(target).map_err(|failure| failure.error)
}

/// Gives a nameless file a name, as open(2) describes under `O_TMPFILE`.
#[cfg(target_os = "linux")]
fn link(nameless: &File, folder: &Path) -> io::Result<TempPath> {
    use rustix::fs::{AtFlags, CWD, linkat};
    use std::os::fd::AsRawFd;

    nameless.sync_all()?;
    let open_file = format!("/proc/self/fd/{}", nameless.as_raw_fd());
    let named = tempfile::Builder::new().make_in(folder, |name| {
        Ok(linkat(CWD, &open_file, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    })?;
    Ok(named.into_temp_path())
}

#[cfg(not(target_os = "linux"))]
fn link(_: &File, _: &Path) -> io::Result<TempPath> {
    Err(io::ErrorKind::Unsupported.into())
}

fn copy(nameless: &mut File, folder: &Path) -> io::Result<TempPath> {
    let mut copy = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
    nameless.rewind()?;
    io::copy(nameless, copy.as_file_mut())?;
    copy.as_file().sync_all()?;
    Ok(copy.into_temp_path())
}

/// `tempfile` adds that name to its errors, and it means nothing to a user.
fn without_temporary_name(error: io::Error) -> io::Error {
    match error.to_string().split_once(" at path ") {
        Some((cause, _)) => io::Error::new(error.kind(), cause),
        None => error,
    }
}

/// A file's device, and its number there. A hard link has the same.
#[cfg(unix)]
fn identity(metadata: &fs::Metadata) -> Option<u128> {
    use std::os::unix::fs::MetadataExt;
    Some(u128::from(metadata.dev()) << 64 | u128::from(metadata.ino()))
}

/// Without it a hard link is not recognised. Replacing one leaves the file under its other names as it was.
#[cfg(not(unix))]
fn identity(_: &fs::Metadata) -> Option<u128> {
    None
}
