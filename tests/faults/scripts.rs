//! Runs the scripts of this folder. Each must run to its end, unless one of its comment lines says otherwise.
//!
//! | Line | Means |
//! |---|---|
//! | `# error on line N, naming: a, b`, `# error, naming: a, b` | it fails, with these words in the message |
//! | `# may be refused, naming: a, b` | it runs, or fails in that way |
//! | `# stops with: --timeout SECONDS` | it runs, or is stopped |
//! | `# prints: TEXT`, `# never prints: TEXT` | what it prints |

use std::path::Path;
use std::time::Duration;

use selten::Session;

#[test]
fn every_script_does_what_its_comments_say() {
    let mut count = 0;
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/faults")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|ending| ending == "game") {
            check(&path);
            count += 1;
        }
    }
    assert!(count > 10);
}

fn check(path: &Path) {
    let script = std::fs::read_to_string(path).unwrap();
    let said = |opening: &'static str| {
        script
            .lines()
            .filter_map(move |line| line.strip_prefix(opening))
    };
    let name = path.display();

    let mut session = Session::new();
    if said("# stops with: ").next().is_some() {
        session.set_timeout(Some(Duration::from_millis(100)));
        let status = session.run_file(path).err().map(|error| error.exit_code());
        return assert!(matches!(status, None | Some(3)), "{name}");
    }

    let result = session.run_file(path);
    if let Some(expectation) = said("# error").next() {
        let error = result.err().unwrap_or_else(|| panic!("{name} should fail"));
        return check_refusal(path, &error.to_string(), expectation);
    }
    if let (Some(expectation), Err(error)) = (said("# may be refused").next(), &result) {
        return check_refusal(path, &error.to_string(), expectation);
    }

    let values = result.unwrap_or_else(|error| panic!("{error}"));
    let printed: String = values
        .iter()
        .map(|value| session.text(value).unwrap())
        .collect();
    for text in said("# prints: ") {
        assert!(printed.contains(text), "{name} does not print {text}");
    }
    for text in said("# never prints: ") {
        assert!(!printed.contains(text), "{name} prints {text}");
    }
}

fn check_refusal(path: &Path, error: &str, expectation: &str) {
    let (place, words) = expectation.split_once(", naming: ").unwrap();
    if let Some(line) = place.strip_prefix(" on line ") {
        assert!(
            error.contains(&format!(".game:{line}:")),
            "not on line {line}:\n{error}"
        );
    }
    assert!(!error.contains("assertion failed"), "{error}");
    let is_source = |line: &&str| {
        line.trim_start()
            .starts_with(|first: char| first.is_ascii_digit())
    };
    let message: String = error.lines().filter(|line| !is_source(line)).collect();
    let message = message.replace(&path.display().to_string(), "");
    for word in words.split(", ") {
        assert!(message.contains(word), "`{word}` is not named:\n{error}");
    }
}
