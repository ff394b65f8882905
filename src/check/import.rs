//! Imports: each file is checked once, in a scope of its own.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Checker, Scope, Setting, check};
use crate::diagnostic::Diagnostic;
use crate::runtime::catalogue::Catalogue;
use crate::source::Sources;
use crate::syntax::ast::Name;

/// How long a chain of imports may be.
const MAX_IMPORT_DEPTH: usize = 100;

/// What the checker needs from outside a text: other files, and the command's `--set`s.
pub struct Loader {
    pub catalogue: &'static Catalogue,
    pub sources: Sources,
    pub settings: Arc<[Setting]>,
    /// A file that several others import is checked once.
    imported: FxHashMap<PathBuf, Scope>,
    open: Vec<PathBuf>,
}

impl Loader {
    pub fn new(
        catalogue: &'static Catalogue,
        sources: Sources,
        settings: Arc<[Setting]>,
    ) -> Loader {
        Loader {
            catalogue,
            sources,
            settings,
            imported: FxHashMap::default(),
            open: Vec::new(),
        }
    }

    /// A script's definitions. Nothing in it is run.
    pub fn import(&mut self, path: &Path) -> Result<Scope, Vec<Diagnostic>> {
        let identity = self.sources.disk.canonical(path);
        if let Some(scope) = self.imported.get(&identity) {
            return Ok(scope.clone());
        }
        if self.open.contains(&identity) {
            return Err(vec![Diagnostic::new(format!(
                "{} imports itself, directly or through others",
                path.display()
            ))]);
        }
        if self.open.len() >= MAX_IMPORT_DEPTH {
            return Err(vec![Diagnostic::limit(format!(
                "imports nest more than {MAX_IMPORT_DEPTH} deep, which is the limit"
            ))]);
        }
        let source = self.sources.read_file(path).map_err(|error| vec![error])?;
        let mut scope = Scope::default();
        self.open.push(identity.clone());
        let checked = check(&source, &mut scope, self);
        self.open.pop();
        checked.inspect_err(|_| self.sources.hold(source))?;
        self.imported.insert(identity, scope.clone());
        Ok(scope)
    }
}

impl Checker<'_> {
    /// False if it failed, so that the names it would have given are not reported as well.
    pub(super) fn import(&mut self, file: Name) -> bool {
        let path = self.loader.sources.resolve(file.span, file.text.as_str());
        if crate::runtime::eval::files::is_loadable(&path) {
            let error = Diagnostic::new("`import` takes a `.game` script").at(file.span);
            self.report(error.help(format!("write `let g = load(\"{}\")`", file.text)));
            return false;
        }
        let imported = self
            .loader
            .import(&path)
            .map(|scope| self.scope.include(&scope));
        for error in imported.as_ref().err().into_iter().flatten().cloned() {
            self.report(error.within_script().at(file.span));
        }
        imported.is_ok()
    }
}
