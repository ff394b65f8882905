//! No module of the library imports one from a layer above its own. Between crates, the compiler sees to that.

use std::collections::BTreeSet;
use std::path::Path;

use crate::common::{files_under, project};

/// From the bottom up. A module may import those of earlier lines, and none of its own line.
const LAYERS: &[&[&str]] = &[
    &["prose", "stack"],
    &["formats", "picture"],
    &["host", "source"],
    &["diagnostic"],
    &["files", "syntax"],
    &["runtime"],
    &["check"],
    &["builtins", "query"],
    &["report"],
    &["session"],
];

/// The root of the library, and the command, which is a crate of its own.
const OUTSIDE: &[&str] = &["lib", "main", "cli"];

fn layer(module: &str) -> Option<usize> {
    // The crate's root hands out this macro of `diagnostic`.
    let module = if module == "bail" {
        "diagnostic"
    } else {
        module
    };
    LAYERS.iter().position(|layer| layer.contains(&module))
}

/// The items of the crate's root that a file names, if `depth` modules lie between it and the root.
fn imports(text: &str, depth: usize) -> BTreeSet<String> {
    let code: String = text
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"))
        .collect();
    let mut names = BTreeSet::new();
    for root in ["crate::".to_string(), "super::".repeat(depth)] {
        for path in code.split(&root).skip(1) {
            names.extend(first_names(path).into_iter().map(String::from));
        }
    }
    names
}

/// `a` of `a::b`; `a` and `c` of `{a::{b, x}, c}`.
fn first_names(path: &str) -> Vec<&str> {
    let Some(group) = path.strip_prefix('{') else {
        return vec![first_word(path)];
    };
    let mut names = vec![first_word(group)];
    let mut depth = 0;
    for (position, character) in group.char_indices() {
        match character {
            '}' if depth == 0 => break,
            '}' => depth -= 1,
            '{' => depth += 1,
            ',' if depth == 0 => names.push(first_word(&group[position + 1..])),
            _ => {}
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

fn first_word(text: &str) -> &str {
    let mut words = text
        .trim_start()
        .split(|sign: char| !sign.is_alphanumeric() && sign != '_');
    words.next().unwrap_or_default()
}

/// What a file at this path under `src/` imports although it may not.
fn violations(path: &Path, text: &str) -> Vec<String> {
    let module = first_word(path.to_str().unwrap());
    if OUTSIDE.contains(&module) {
        return Vec::new();
    }
    let own = layer(module).unwrap_or_else(|| panic!("`{module}` is in no layer"));
    let depth = path.components().count() - usize::from(path.ends_with("mod.rs"));

    // What the root makes public is in no layer, and lies above all.
    let mut names = imports(text, depth);
    names.retain(|name| name != module && layer(name).is_none_or(|other| other >= own));
    if module == "diagnostic" {
        names.remove("bail");
    }
    Vec::from_iter(names)
}

#[test]
fn imports_point_down() {
    let root = project().join("src");
    let mut found = Vec::new();
    for file in files_under(&root, "rs") {
        let path = file.strip_prefix(&root).unwrap();
        for name in violations(path, &std::fs::read_to_string(&file).unwrap()) {
            found.push(format!("{} imports `{name}`", path.display()));
        }
    }
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn an_import_that_points_up_is_seen_however_it_is_written() {
    for (path, text, name) in [
        ("check/call.rs", "use crate::query::table;", "query"),
        (
            "check/call.rs",
            "use crate::{\n  syntax::{a, b},\n  builtins,\n};",
            "builtins",
        ),
        ("check/mod.rs", "fn f() { super::report::text() }", "report"),
        ("check/call.rs", "use super::super::session;", "session"),
        ("diagnostic.rs", "struct D(crate::Value);", "Value"),
        ("formats/csv/mod.rs", "use crate::bail;", "bail"),
        ("picture/svg.rs", "use crate::formats::csv;", "formats"),
    ] {
        assert_eq!(violations(Path::new(path), text), [name]);
    }
}
