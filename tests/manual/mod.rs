//! Everything that the manual, the catalogue and the gallery show is run.
//!
//! `SELTEN_BLESS=1` writes the reference page and the manual's outputs anew.

use std::path::{Path, PathBuf};

use selten::Session;

fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Runs a text as a file in a scratch folder, where it may write.
fn printed(session: &mut Session, folder: &Path, script: &str) -> String {
    std::fs::write(folder.join("example.game"), script).unwrap();
    let values = session
        .run_file(folder.join("example.game"))
        .unwrap_or_else(|error| panic!("{error}"));
    let mut text = String::new();
    let mut was_long = None;
    for value in &values {
        session
            .json(value)
            .unwrap_or_else(|error| panic!("{error}"));
        let next = session
            .text(value)
            .unwrap_or_else(|error| panic!("{error}"));
        let is_long = next.trim_end().contains('\n');
        text += if was_long
            .replace(is_long)
            .is_some_and(|was_long| was_long || is_long)
        {
            "\n"
        } else {
            ""
        };
        text += &next;
    }
    text.replace(&format!("{}/", folder.display()), "")
}

fn alone(script: &str) -> String {
    printed(
        &mut Session::new(),
        tempfile::tempdir().unwrap().path(),
        script,
    )
}

fn require_current(path: &Path, wanted: &str) {
    if std::env::var_os("SELTEN_BLESS").is_some() {
        std::fs::write(path, wanted).unwrap();
    }
    let found = std::fs::read_to_string(path).unwrap();
    let difference = found
        .lines()
        .zip(wanted.lines())
        .find(|(found, wanted)| found != wanted);
    assert!(
        found == wanted,
        "{} is out of date: {difference:#?}",
        path.display()
    );
}

#[test]
fn every_example_runs_prints_and_is_formatted() {
    let examples = crate::common::examples();
    assert!(examples.len() >= 40);
    for (path, text) in &examples {
        assert_eq!(
            examples
                .iter()
                .filter(|(other, _)| other.file_name() == path.file_name())
                .count(),
            1,
            "{path:?} is not unique"
        );
        assert!(
            text.starts_with("# ") && text.contains("assert "),
            "{path:?} needs a comment and an assert"
        );
        assert!(!alone(text).is_empty(), "{path:?} prints nothing");
        require_current(
            path,
            &selten::syntax::format(&selten::source::Sources::default().add(
                "",
                None,
                text.clone(),
            ))
            .unwrap(),
        );
    }
}

#[test]
fn every_example_of_the_catalogue_runs() {
    for query in selten::CATALOGUE.queries() {
        assert!(!alone(query.example).is_empty(), "{}", query.name);
    }
    for builtin in selten::CATALOGUE
        .builtins()
        .filter(|builtin| !builtin.example.is_empty())
    {
        assert_eq!(alone(builtin.example), "true\n", "{}", builtin.name);
    }
}

#[test]
fn the_reference_is_the_catalogue() {
    require_current(
        &project().join("docs/reference.md"),
        &selten::report::help::reference(),
    );
}

/// A page's `game` blocks run in order in one session. An `output` block is what the one before it prints.
#[test]
fn the_manual_prints_what_it_says() {
    let pages = std::fs::read_dir(project().join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let pages: Vec<PathBuf> = pages
        .filter(|page| page.extension().is_some_and(|ending| ending == "md"))
        .collect();
    for page in pages.into_iter().chain([project().join("README.md")]) {
        let (mut session, folder, mut output) =
            (Session::new(), tempfile::tempdir().unwrap(), String::new());
        let text = std::fs::read_to_string(&page).unwrap();
        let part =
            |(number, part): (usize, &str)| match Some(part.split_once('\n').unwrap_or((part, "")))
                .filter(|_| number % 2 == 1)
            {
                Some(("game", script)) => {
                    output = printed(&mut session, folder.path(), script);
                    part.to_string()
                }
                Some(("output", _)) => format!("output\n{}", output.trim_end()),
                _ => part.to_string(),
            };
        require_current(
            &page,
            &text
                .split("\n```")
                .enumerate()
                .map(part)
                .collect::<Vec<_>>()
                .join("\n```"),
        );
    }
}

#[test]
fn the_editor_grammar_knows_every_word() {
    use selten::syntax::{INNER_WORDS, RESERVED, STATEMENT_WORDS, STEP_WORDS};
    let path = project().join("editors/selten.tmLanguage.json");
    let mut grammar: serde_json::Value =
        serde_json::from_str(&std::fs::read_to_string(&path).unwrap()).unwrap();
    let any_of = |mut words: Vec<&str>| {
        words.sort_unstable();
        words.dedup();
        serde_json::Value::from(format!("\\b({})\\b(?!')", words.join("|")))
    };
    grammar["repository"]["keyword"]["match"] =
        any_of([RESERVED, STATEMENT_WORDS, STEP_WORDS, INNER_WORDS].concat());
    grammar["repository"]["query"]["match"] = any_of(
        selten::CATALOGUE
            .queries()
            .map(|query| query.name)
            .collect(),
    );
    grammar["repository"]["builtin"]["match"] = any_of(
        selten::CATALOGUE
            .builtins()
            .map(|builtin| builtin.name)
            .collect(),
    );
    require_current(&path, &format!("{grammar:#}\n"));
}
