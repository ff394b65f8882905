//! Scripts in, text out.

use std::path::PathBuf;

use selten::Session;

/// Runs a script, whose asserts must hold, and returns what it prints.
#[track_caller]
pub fn output(script: &str) -> String {
    let mut session = Session::new();
    let values = session
        .run(script)
        .unwrap_or_else(|error| panic!("{error}"));
    values
        .iter()
        .map(|value| {
            session
                .text(value)
                .unwrap_or_else(|error| panic!("{error}"))
        })
        .collect()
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
    let is_source = |text: &&str| {
        text.trim_start()
            .starts_with(|first: char| first.is_ascii_digit())
    };
    let message: String = error.lines().filter(|text| !is_source(text)).collect();
    for word in words {
        assert!(message.contains(word), "`{word}` is not named:\n{error}");
    }
}

/// The path and the text of every script in `examples/`, in order.
pub fn examples() -> Vec<(PathBuf, String)> {
    let entries = |folder: PathBuf| {
        std::fs::read_dir(folder)
            .into_iter()
            .flatten()
            .map(|entry| entry.unwrap().path())
    };
    let files = entries(concat!(env!("CARGO_MANIFEST_DIR"), "/examples").into()).flat_map(entries);
    let scripts = files.filter(|path| path.extension().is_some_and(|ending| ending == "game"));
    let mut scripts: Vec<_> = scripts
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
        .collect();
    scripts.sort();
    scripts
}
