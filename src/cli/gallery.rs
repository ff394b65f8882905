//! The scripts of `examples/`, which are part of the binary so that they go wherever it is installed.

use include_dir::{Dir, File, include_dir};
use selten::Error;

static EXAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/examples");

struct Example {
    /// Its folder.
    topic: &'static str,
    name: &'static str,
    text: &'static str,
}

impl Example {
    /// Nothing if the file is no script.
    fn of(file: &'static File) -> Option<Example> {
        let path = file.path();
        if path.extension()? != "game" {
            return None;
        }
        Some(Example {
            topic: path.parent()?.to_str()?,
            name: path.file_stem()?.to_str()?,
            text: file.contents_utf8()?,
        })
    }

    /// Its opening comment, up to the first stop or colon.
    fn title(&self) -> &'static str {
        let comment = self.text.trim_start_matches(['#', ' ']);
        comment
            .split(['.', ':', '\r', '\n'])
            .next()
            .unwrap_or_default()
    }
}

fn examples() -> impl Iterator<Item = Example> {
    EXAMPLES.dirs().flat_map(Dir::files).filter_map(Example::of)
}

pub fn names() -> Vec<&'static str> {
    examples().map(|example| example.name).collect()
}

/// A line for each script.
pub fn index() -> String {
    let mut rows = Vec::new();
    for example in examples() {
        rows.push(vec![
            example.topic.into(),
            example.name.into(),
            example.title().into(),
        ]);
    }
    selten::aligned(rows)
}

/// By its name, or by `topic/name`.
pub fn script(wanted: &str) -> Result<&'static str, Error> {
    let wanted = wanted.trim_end_matches(".game");
    for Example { topic, name, text } in examples() {
        if wanted == name || wanted.split_once('/') == Some((topic, name)) {
            return Ok(text);
        }
    }
    Err(Error::wrong_call(format!("there is no example `{wanted}`"))
        .help("`:examples` and `selten examples` list them")
        .suggest(wanted, names()))
}
