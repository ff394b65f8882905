//! Imports: each file is checked once, in a scope of its own.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Checker, Scope, Setting, check};
use crate::diagnostic::Diagnostic;
use crate::files::Files;
use crate::runtime::catalogue::Catalogue;
use crate::runtime::eval::Context;
use crate::runtime::eval::files::is_game_file;
use crate::source::Sources;
use crate::syntax::ast::Name;

/// How long a chain of imports may be.
const MAX_IMPORT_DEPTH: usize = 100;

/// What the checker needs from outside a text: other files, and the command's `--set`s.
pub struct Loader {
    pub catalogue: &'static Catalogue,
    pub sources: Sources,
    pub settings: Arc<[Setting]>,
    files: Files,
    /// By canonical path. A file that several others import is checked once.
    imported: FxHashMap<PathBuf, Scope>,
    /// The files that are being checked, each for the one before it.
    open: Vec<PathBuf>,
}

impl Loader {
    pub fn new(cx: &Context, settings: Arc<[Setting]>) -> Loader {
        Loader {
            catalogue: cx.catalogue,
            sources: cx.sources.clone(),
            settings,
            files: cx.files.clone(),
            imported: FxHashMap::default(),
            open: Vec::new(),
        }
    }

    /// A script's definitions. Nothing in it is run.
    pub fn import(&mut self, path: &Path) -> Result<Scope, Vec<Diagnostic>> {
        let canonical = self.files.canonical(path);
        if let Some(scope) = self.imported.get(&canonical) {
            return Ok(scope.clone());
        }
        if self.open.contains(&canonical) {
            let message = format!(
                "{} imports itself, directly or through others",
                path.display()
            );
            return Err(vec![Diagnostic::new(message)]);
        }
        if self.open.len() >= MAX_IMPORT_DEPTH {
            let message =
                format!("imports nest more than {MAX_IMPORT_DEPTH} deep, which is the limit");
            return Err(vec![Diagnostic::limit(message)]);
        }

        let source = self
            .files
            .read(path, &self.sources)
            .map_err(|error| vec![error])?;
        let mut scope = Scope::default();
        self.open.push(canonical.clone());
        let checked = check(&source, &mut scope, self);
        self.open.pop();
        if let Err(errors) = checked {
            // They point into the text, which nothing else holds.
            self.sources.hold(source);
            return Err(errors);
        }
        self.imported.insert(canonical, scope.clone());
        Ok(scope)
    }
}

impl Checker<'_> {
    /// False if it failed, so that the names it would have given are not reported as well.
    pub(super) fn import(&mut self, file: &Name) -> bool {
        let path = self.loader.sources.resolve(file.span, file.text.as_str());
        if is_game_file(&path) {
            let error = Diagnostic::new("`import` takes a `.game` script").at(file.span);
            self.report(error.help(format!("write `let g = load(\"{}\")`", file.text)));
            return false;
        }
        match self.loader.import(&path) {
            Ok(scope) => {
                self.scope.include(&scope);
                true
            }
            Err(errors) => {
                for error in errors {
                    self.report(error.within_script().at(file.span));
                }
                false
            }
        }
    }
}
