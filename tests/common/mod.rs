//! Scripts in, text out.

use std::path::{Path, PathBuf};

use selten::{MemoryHost, Session};

/// Runs a script, whose asserts must hold, and returns what it prints.
#[track_caller]
pub fn output(script: &str) -> String {
    let mut session = Session::new();
    let mut text = String::new();
    for value in session.run(script).unwrap() {
        text += &session.text(&value).unwrap();
    }
    text
}

/// Runs a script that must fail, and returns its diagnostics.
#[track_caller]
pub fn error(script: &str) -> String {
    match Session::new().run(script) {
        Ok(_) => panic!("this script should have failed:\n{script}"),
        Err(error) => error.to_string(),
    }
}

/// The script must fail on this line, with a message that has all these words.
#[track_caller]
pub fn refused(script: &str, line: usize, words: &[&str]) {
    let error = error(script);
    assert!(
        error.contains(&format!("<text>:{line}:")),
        "not on line {line}:\n{error}"
    );
    let message: String = error.lines().filter(|line| !quotes_source(line)).collect();
    for word in words {
        assert!(message.contains(word), "`{word}` is not named:\n{error}");
    }
}

fn quotes_source(line: &str) -> bool {
    line.trim_start()
        .starts_with(|first: char| first.is_ascii_digit())
}

/// A script as `selten fmt` leaves it, if it parses.
pub fn formatted(text: &str) -> Option<String> {
    let session = Session::new();
    session.format(&session.script("", text)).ok()
}

/// A session whose one file, which is in memory, has this name and text.
pub fn session_with_file(name: &str, text: &str) -> Session {
    let files = MemoryHost::default();
    files.insert(name, text);
    Session::with_host(files)
}

/// The text of a file in memory.
#[track_caller]
pub fn text_of(files: &MemoryHost, name: &str) -> String {
    String::from_utf8(files.get(name).unwrap().to_vec()).unwrap()
}

pub fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The files with this ending in a folder and below it, in order.
pub fn files_under(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(files_under(&path, ending));
        } else if path.extension().is_some_and(|own| own == ending) {
            files.push(path);
        }
    }
    files.sort();
    files
}

/// The path and the text of every script in `examples/`, in order.
pub fn examples() -> Vec<(PathBuf, String)> {
    let mut scripts = Vec::new();
    for path in files_under(&project().join("examples"), "game") {
        let text = std::fs::read_to_string(&path).unwrap();
        scripts.push((path, text));
    }
    scripts
}
