//! Help on queries, built-ins and steps: for `:help`, and as the reference page of the manual.

use std::fmt::Write;

use itertools::Itertools;

use super::forms::FORMS;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::runtime::catalogue::{Catalogue, Query, QueryOption, Takes};
use crate::runtime::value::Page;

/// How many names stand in a row of the overview.
const NAMES_IN_A_ROW: usize = 7;

const REFERENCE_OPENING: &str = "# Reference\n\n\
This page is generated from the catalogue, which `:help` reads too. \
Do not edit it: see [the architecture](architecture.md).\n\n";

/// A query's words, its options or its fields.
struct Section {
    title: &'static str,
    /// Each name with its help.
    rows: Vec<[String; 2]>,
}

/// The names that [`topic`] knows.
pub fn topics(catalogue: &Catalogue) -> Vec<&'static str> {
    let mut topics: Vec<&str> = catalogue.queries().map(|query| query.name).collect();
    topics.extend(catalogue.builtins().map(|builtin| builtin.name));
    topics.extend(FORMS.iter().flat_map(|form| form.topics.split(' ')));
    topics.push("steps");
    topics
}

pub fn overview(catalogue: &Catalogue, commands: Vec<Vec<String>>) -> Page {
    let mut page = Page::new(
        "Write a game as its rules, then ask a query: NAME WORD… [of GAME] [option=value …]",
    );
    let queries = catalogue.queries().map(|query| query.name);
    page.line("Queries").table(vec![], in_rows(queries)).gap();
    let builtins = catalogue.builtins().map(|builtin| builtin.name);
    page.line("Built-ins")
        .table(vec![], in_rows(builtins))
        .gap();
    page.line("Commands").table(vec![], commands).gap();
    page.line("`:help steps` lists what a game's rules can say.");
    page
}

/// All that has this name: a query, built-ins, and the forms of steps.
pub fn topic(catalogue: &Catalogue, name: &str) -> SourceResult<Page> {
    let mut page = Page::default();
    if let Some(query) = catalogue.query(name) {
        page.append(Page::new(format!("{}: {}", query.name, query.help)));
        for Section { title, rows } in sections(catalogue, query) {
            page.line(title);
            page.table(vec![], rows.into_iter().map(Vec::from)).gap();
        }
        page.line("Example");
        page.table(vec![], as_column(query.example)).gap();
    }

    for builtin in catalogue.overloads(name) {
        let heading = format!("{}: {}", builtin.signature(), builtin.help);
        page.append(Page::new(heading));
        page.table(vec![], as_column(builtin.example)).gap();
    }

    let mut forms = Vec::new();
    for form in FORMS {
        if name == "steps" || form.topics.split(' ').contains(&name) {
            forms.push(vec![form.syntax.into(), form.help.into()]);
        }
    }
    if forms.is_empty() && page.blocks.is_empty() {
        return Err(Diagnostic::new(format!("there is no help on `{name}`"))
            .help("`:help` lists the topics")
            .suggest(name, topics(catalogue)));
    }
    page.table(vec![], forms);
    Ok(page)
}

/// The text of `docs/reference.md`.
pub fn reference(catalogue: &Catalogue) -> String {
    let mut text = String::from(REFERENCE_OPENING);
    text.push_str("## Statements and steps\n\n| Form | Meaning |\n|---|---|\n");
    for form in FORMS {
        _ = writeln!(text, "| `{}` | {} |", cell(form.syntax), cell(form.help));
    }

    text.push_str("\n## Queries\n");
    for query in catalogue.queries() {
        write_query(&mut text, catalogue, query);
    }

    text.push_str("\n## Built-ins\n\n| Call | Gives | Example |\n|---|---|---|\n");
    for builtin in catalogue.builtins() {
        let example = match builtin.example {
            "" => String::new(),
            example => format!("`{}`", cell(&example.replace('\n', "; "))),
        };
        let signature = builtin.signature();
        _ = writeln!(
            text,
            "| `{signature}` | {} | {example} |",
            cell(builtin.help)
        );
    }
    text
}

fn write_query(text: &mut String, catalogue: &Catalogue, query: &'static Query) {
    let kinds = catalogue.cases(query).flat_map(|case| case.kinds);
    let kinds = kinds.map(|kind| kind.name()).unique().join("; ");
    _ = writeln!(text, "\n### {}\n\n{}\n", query.name, query.help);
    _ = writeln!(text, "It fits {kinds}.\n\n```\n{}\n```", query.example);
    for Section { title, rows } in sections(catalogue, query) {
        _ = writeln!(text, "\n| {title} | |\n|---|---|");
        for [name, help] in rows {
            _ = writeln!(text, "| `{name}` | {} |", cell(&help));
        }
    }
}

/// Those that are not empty.
fn sections(catalogue: &Catalogue, query: &'static Query) -> Vec<Section> {
    let words = catalogue
        .words(query)
        .map(|word| [word.name.into(), word.help.into()]);
    let fields = catalogue
        .fields(query)
        .map(|field| [field.name.into(), field.help.into()]);

    // A case's methods make `method=` known, even if no record lists it.
    let mut options: Vec<[String; 2]> = catalogue.options(query).map(option_row).collect();
    let methods = catalogue.methods(query);
    if !methods.is_empty()
        && catalogue
            .options(query)
            .all(|option| option.name != "method")
    {
        let help = format!("forces an algorithm ({})", methods.join(", "));
        options.push(["method=".into(), help]);
    }

    let mut sections = vec![
        Section {
            title: "Words",
            rows: words.collect(),
        },
        Section {
            title: "Options",
            rows: options,
        },
        Section {
            title: "Fields",
            rows: fields.collect(),
        },
    ];
    sections.retain(|section| !section.rows.is_empty());
    sections
}

fn option_row(option: &QueryOption) -> [String; 2] {
    let mut help = option.help.to_string();
    if let Takes::Words(words) = option.takes {
        _ = write!(help, " ({})", words.join(", "));
    }
    if option.is_required {
        help.push_str("; required");
    }
    [format!("{}=", option.name), help]
}

/// Each name once.
fn in_rows(names: impl Iterator<Item = &'static str>) -> Vec<Vec<String>> {
    let names: Vec<String> = names.unique().map(String::from).collect();
    names.chunks(NAMES_IN_A_ROW).map(Vec::from).collect()
}

fn as_column(text: &str) -> impl Iterator<Item = Vec<String>> {
    text.lines().map(|line| vec![line.into()])
}

/// A text in a table of Markdown.
fn cell(text: &str) -> String {
    text.replace('|', "\\|")
}
