//! Files that are kept in memory, for a browser, a test, or a script that must not touch the disk.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Host, Metadata};

/// A [`Host`] whose files are in memory. Clones share them. Every folder exists, and the current one is the root.
///
/// ```
/// let files = selten::MemoryHost::default();
/// files.insert("pennies.csv", "1,-1\n-1,1\n");
/// let mut session = selten::Session::with_host(files.clone());
/// session.run(r#"save of matrix(load("pennies.csv")) file="pennies.nfg""#)?;
/// assert!(files.get("pennies.nfg").is_some_and(|saved| saved.starts_with(b"NFG")));
/// # Ok::<(), selten::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct MemoryHost(Arc<Mutex<BTreeMap<PathBuf, File>>>);

#[derive(Debug)]
struct File {
    content: Arc<[u8]>,
    /// How often it has been replaced.
    version: u128,
}

impl MemoryHost {
    /// Makes or replaces a file.
    pub fn insert(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.canonical(path.as_ref());
        let mut files = self.files();
        let version = files.get(&path).map_or(0, |earlier| earlier.version + 1);
        let content = content.as_ref().into();
        files.insert(path, File { content, version });
    }

    /// The content of a file.
    pub fn get(&self, path: impl AsRef<Path>) -> Option<Arc<[u8]>> {
        let path = self.canonical(path.as_ref());
        self.files().get(&path).map(|file| file.content.clone())
    }

    /// The paths of all files, in order.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.files().keys().cloned().collect()
    }

    fn files(&self) -> MutexGuard<'_, BTreeMap<PathBuf, File>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Host for MemoryHost {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        match self.get(path) {
            Some(content) => Ok(Box::new(Cursor::new(content))),
            None => Err(io::Error::new(
                io::ErrorKind::NotFound,
                "there is no such file",
            )),
        }
    }

    fn write(
        &self,
        path: &Path,
        fill: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut content = Vec::new();
        fill(&mut content)?;
        self.insert(path, content);
        Ok(())
    }

    fn metadata(&self, path: &Path) -> Option<Metadata> {
        let files = self.files();
        let file = files.get(&self.canonical(path))?;
        Some(Metadata {
            length: file.content.len() as u64,
            version: file.version,
            identity: None,
        })
    }

    fn canonical(&self, path: &Path) -> PathBuf {
        let mut canonical = PathBuf::new();
        for component in path.components() {
            match component {
                Component::Normal(name) => canonical.push(name),
                Component::ParentDir => _ = canonical.pop(),
                Component::Prefix(_) | Component::RootDir | Component::CurDir => {}
            }
        }
        canonical
    }
}
