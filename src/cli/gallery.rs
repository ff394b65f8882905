//! The scripts of `examples/`, which are part of the binary so that they go wherever it is installed.

use include_dir::{Dir, include_dir};

use crate::diagnostic::{Diagnostic, SourceResult};
use crate::runtime::value::Page;

static EXAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/examples");

/// Each script's topic, name and text.
pub fn all() -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    let files = EXAMPLES.dirs().flat_map(Dir::files).filter(|file| {
        file.path()
            .extension()
            .is_some_and(|ending| ending == "game")
    });
    files.filter_map(|file| {
        Some((
            file.path().parent()?.to_str()?,
            file.path().file_stem()?.to_str()?,
            file.contents_utf8()?,
        ))
    })
}

pub fn index() -> Page {
    let row = |(topic, name, text): (&str, &str, &str)| {
        let opening = text
            .lines()
            .next()
            .unwrap_or_default()
            .trim_start_matches(['#', ' ']);
        let sentence = opening
            .split_inclusive(['.', ':'])
            .next()
            .unwrap_or_default()
            .trim_end_matches([':', '.']);
        vec![topic.into(), name.into(), sentence.into()]
    };
    let mut page = Page::default();
    page.table(vec![], all().map(row));
    page
}

/// By its name, or by `topic/name`.
pub fn script(wanted: &str) -> SourceResult<&'static str> {
    let wanted = wanted.trim_end_matches(".game");
    let found = all()
        .find(|(topic, name, _)| *name == wanted || wanted.split_once('/') == Some((topic, name)));
    let unknown = || {
        Diagnostic::new(format!("there is no example `{wanted}`"))
            .help("`:examples` and `selten examples` list them")
    };
    found
        .map(|(.., text)| text)
        .ok_or_else(|| unknown().suggest(wanted, all().map(|(_, name, _)| name)))
}
