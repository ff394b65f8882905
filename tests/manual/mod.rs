//! Everything that the manual, the catalogue and the gallery show is run.
//!
//! `SELTEN_BLESS=1` writes the reference page and the manual's outputs anew.

use std::collections::BTreeSet;
use std::path::Path;

use selten::{MemoryHost, Session};

use crate::common::{examples, files_under, formatted, project};

/// A session whose files are in memory, so that a script may write.
fn scratch_session() -> Session {
    Session::with_host(MemoryHost::default())
}

/// What the command would print. Each value must also be fit for JSON.
fn printed(session: &mut Session, script: &str) -> String {
    let mut text = String::new();
    let mut was_long = false;
    for value in session.run(script).unwrap() {
        session.json(&value).unwrap();
        let next = session.text(&value).unwrap();
        let is_long = next.trim_end().contains('\n');
        if !text.is_empty() && (was_long || is_long) {
            text.push('\n');
        }
        text += &next;
        was_long = is_long;
    }
    text
}

fn printed_alone(script: &str) -> String {
    printed(&mut scratch_session(), script)
}

fn require_current(path: &Path, wanted: &str) {
    if std::env::var_os("SELTEN_BLESS").is_some() {
        std::fs::write(path, wanted).unwrap();
    }
    let found = std::fs::read_to_string(path).unwrap();
    let mut lines = found.lines().zip(wanted.lines());
    let difference = lines.find(|(found, wanted)| found != wanted);
    assert!(
        found == wanted,
        "{} is out of date: {difference:#?}",
        path.display()
    );
}

#[test]
fn every_example_runs_prints_and_is_formatted() {
    let examples = examples();
    assert!(examples.len() >= 40);
    let mut names = BTreeSet::new();
    for (path, text) in &examples {
        assert!(names.insert(path.file_name()), "{path:?} is not unique");
        assert!(text.starts_with("# "), "{path:?} needs a comment");
        assert!(text.contains("assert "), "{path:?} needs an assert");
        assert!(!printed_alone(text).is_empty(), "{path:?} prints nothing");
        require_current(path, &formatted(text).unwrap());
    }
}

#[test]
fn every_example_of_the_catalogue_runs() {
    let vocabulary = Session::new().vocabulary();
    for query in vocabulary.queries {
        assert!(!printed_alone(query.example).is_empty(), "{}", query.name);
    }
    for builtin in vocabulary.builtins {
        if !builtin.example.is_empty() {
            assert_eq!(printed_alone(builtin.example), "true\n", "{}", builtin.name);
        }
    }
}

#[test]
fn the_reference_is_the_catalogue() {
    let page = project().join("docs/reference.md");
    require_current(&page, &Session::new().reference());
}

#[test]
fn the_manual_prints_what_it_says() {
    let mut pages = files_under(&project().join("docs"), "md");
    pages.push(project().join("README.md"));
    for page in pages {
        let text = std::fs::read_to_string(&page).unwrap();
        require_current(&page, &with_true_outputs(&text));
    }
}

/// A page's `game` blocks run in order in one session. An `output` block is what the one before it prints.
fn with_true_outputs(page: &str) -> String {
    const FENCE: &str = "\n```";
    let mut session = scratch_session();
    let mut output = String::new();
    let mut parts: Vec<String> = page.split(FENCE).map(String::from).collect();

    // Every second part is a block, and starts with its language.
    for block in parts.iter_mut().skip(1).step_by(2) {
        match block.split_once('\n').unwrap_or((block, "")) {
            ("game", script) => output = printed(&mut session, script),
            ("output", _) => *block = format!("output\n{}", output.trim_end()),
            _ => {}
        }
    }
    parts.join(FENCE)
}

#[test]
fn the_editor_grammar_knows_every_word() {
    let path = project().join("editors/selten.tmLanguage.json");
    let text = std::fs::read_to_string(&path).unwrap();
    let mut grammar: serde_json::Value = serde_json::from_str(&text).unwrap();
    let vocabulary = Session::new().vocabulary();
    let rules = &mut grammar["repository"];
    rules["keyword"]["match"] = any_of(vocabulary.keywords);
    rules["query"]["match"] = any_of(vocabulary.queries.iter().map(|query| query.name));
    rules["builtin"]["match"] = any_of(vocabulary.builtins.iter().map(|builtin| builtin.name));
    require_current(&path, &format!("{grammar:#}\n"));
}

/// The regular expression for these words.
fn any_of(words: impl IntoIterator<Item = &'static str>) -> serde_json::Value {
    let words = Vec::from_iter(BTreeSet::from_iter(words));
    format!("\\b({})\\b(?!')", words.join("|")).into()
}
