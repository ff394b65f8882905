//! Help on queries, built-ins and steps: for `:help`, and as the reference page of the manual.

use std::fmt::Write;

use itertools::Itertools;

use crate::CATALOGUE;
use crate::diagnostic::{Diagnostic, SourceResult};
use crate::runtime::catalogue::{Builtin, Query, Takes};
use crate::runtime::value::Page;

/// The words that it is found by, its form, and what it does.
const FORMS: &[[&str; 3]] = &[
    [
        "game",
        "game Name(a = 1) { STEPS }",
        "defines a game; every parameter has a default",
    ],
    [
        "let",
        "let x = 1/3; let f(x) = x^2",
        "names a value or a function",
    ],
    [
        "assert",
        "assert TEST",
        "stops the script unless the test holds, and shows both sides",
    ],
    [
        "import",
        "import \"file.game\"",
        "takes a file's definitions, and skips its asserts and printing",
    ],
    ["for", "for k in xs { … }", "repeats statements or steps"],
    [
        "strategy",
        "strategy Name { State: action -> next }",
        "an automaton for a repeated game; the last moves are `own`, `other` and `last[Player]`",
    ],
    [
        "players",
        "players Ann, Bob; players Firm[1..n]",
        "the first step of a game",
    ],
    [
        "chooses",
        "Ann chooses x in {Low, High}",
        "a move, kept in `x`; `interval(a, b)` makes it continuous",
    ],
    [
        "chooses",
        "Ann chooses { In -> STEP; Out -> STEP }",
        "a move with a branch for each action",
    ],
    [
        "chance",
        "chance c ~ DISTRIBUTION",
        "a chance move; or with branches, `chance { Rain: 1/3 -> STEP; … }`",
    ],
    [
        "simultaneously",
        "simultaneously { MOVES }",
        "plain moves that are seen only afterwards; `Firm[i]` means every member",
    ],
    [
        "payoff cost",
        "payoff 3, -1; payoff Ann = e",
        "what the players get; `cost` has the same forms",
    ],
    [
        "payoffs costs table",
        "payoffs { TABLE }",
        "two players move at once; rows of cells between `|`, under a header",
    ],
    [
        "zero_sum",
        "zero_sum",
        "a lone number pays the first player, and the other loses it",
    ],
    [
        "if",
        "if TEST { STEPS } else { STEPS }",
        "chooses steps; `if … then … else …` chooses a value",
    ],
    [
        "stage play",
        "stage Name(args) { STEPS }; play Name(args)",
        "a named piece of the rules, which may be recursive, and its use",
    ],
    [
        "end continue",
        "end; continue",
        "the game stops here; what was paid so far is a running payment",
    ],
    [
        "seen",
        "MOVE seen by Ann; MOVE seen by nobody",
        "who sees a move; without this, everyone does",
    ],
    [
        "reveal",
        "reveal VALUE to Bob",
        "shows a value, and not the moves behind it",
    ],
    [
        "infoset",
        "Ann chooses at infoset NAME …",
        "moves with the same name are one information set",
    ],
    [
        "types type",
        "types Ann ~ DISTRIBUTION",
        "a chance move that only Ann sees; its value is `type(Ann)`",
    ],
    [
        "prior",
        "prior { TABLE }",
        "two players' correlated types, the first player's as rows",
    ],
    [
        "state",
        "state Name(k in 0..9) { STEPS }",
        "a state, or a family of them, in a stochastic game",
    ],
    [
        "transition transitions",
        "transition STATE_OR_DISTRIBUTION",
        "where play goes on; `transitions { TABLE }` says it by cell",
    ],
    [
        "discount horizon start",
        "discount 9/10; horizon 10; start STATE",
        "how the states' payoffs add up, and where play starts",
    ],
    [
        "resources uses",
        "resources { A: load }; Job[i] uses { Fast: [A] }",
        "a congestion game",
    ],
    [
        "network travels flow",
        "network { S -> T: load }; Driver[i] travels from S to T",
        "a congestion game on a graph; `flow 1 from S to T` is a continuum",
    ],
    [
        "auction",
        "auction first_price reserve=0",
        "an auction: `first_price`, `second_price` or `all_pay`; also `units=`, `utility=`, `value=`, `bids=`",
    ],
];

pub fn topics() -> impl Iterator<Item = &'static str> {
    let records = CATALOGUE
        .queries()
        .map(|query| query.name)
        .chain(CATALOGUE.builtins().map(|builtin| builtin.name));
    records
        .chain(FORMS.iter().flat_map(|[words, ..]| words.split(' ')))
        .chain(["steps"])
}

fn row(cells: &[&str]) -> Vec<String> {
    cells.iter().map(|cell| cell.to_string()).collect()
}

pub fn overview(commands: &[[&str; 3]]) -> Page {
    let mut page = Page::new(
        "Write a game as its rules, then ask a query: NAME WORD… [of GAME] [option=value …]",
    );
    let mut section = |title: &str, names: &mut dyn Iterator<Item = &str>| {
        page.line(title)
            .table(
                vec![],
                names
                    .unique()
                    .chunks(7)
                    .into_iter()
                    .map(|names| names.map(String::from).collect()),
            )
            .gap();
    };
    section("Queries", &mut CATALOGUE.queries().map(|query| query.name));
    section(
        "Built-ins",
        &mut CATALOGUE.builtins().map(|builtin| builtin.name),
    );
    page.line("Commands").table(
        vec![],
        commands
            .iter()
            .map(|[name, argument, help]| row(&[&format!("{name} {argument}"), help])),
    );
    page.gap()
        .line("`:help steps` lists what a game's rules can say.");
    page
}

pub fn topic(name: &str) -> SourceResult<Page> {
    let mut page = Page::default();
    if let Some(query) = CATALOGUE.query(name) {
        page.append(Page::new(format!("{}: {}", query.name, query.help)));
        for (title, rows) in parts(query)
            .into_iter()
            .filter(|(_, rows)| !rows.is_empty())
        {
            page.line(title)
                .table(vec![], rows.into_iter().map(Vec::from))
                .gap();
        }
        page.line("Example")
            .table(vec![], query.example.lines().map(|line| row(&[line])))
            .gap();
    }
    for builtin in CATALOGUE.overloads(name) {
        page.append(Page::new(format!(
            "{}: {}",
            builtin.signature(),
            builtin.help
        )))
        .table(vec![], builtin.example.lines().map(|line| row(&[line])))
        .gap();
    }
    let forms: Vec<_> = FORMS
        .iter()
        .filter(|[words, ..]| name == "steps" || words.split(' ').contains(&name))
        .map(|form| row(&form[1..]))
        .collect();
    if forms.is_empty() && page.blocks.is_empty() {
        return Err(Diagnostic::new(format!("there is no help on `{name}`"))
            .help("`:help` lists the topics")
            .suggest(name, topics()));
    }
    page.table(vec![], forms);
    Ok(page)
}

/// A query's words, options and fields, each with its help.
fn parts(query: &'static Query) -> [(&'static str, Vec<[String; 2]>); 3] {
    let option = |option: &crate::runtime::catalogue::QueryOption| {
        let words = if let Takes::Words(words) = option.takes {
            format!(" ({})", words.join(", "))
        } else {
            String::new()
        };
        [
            format!("{}=", option.name),
            format!(
                "{}{words}{}",
                option.help,
                if option.is_required { "; required" } else { "" }
            ),
        ]
    };
    let methods = Some(CATALOGUE.methods(query)).filter(|methods| {
        !methods.is_empty()
            && CATALOGUE
                .options(query)
                .all(|option| option.name != "method")
    });
    let methods = methods.map(|methods| {
        [
            "method=".into(),
            format!("forces an algorithm ({})", methods.join(", ")),
        ]
    });
    [
        (
            "Words",
            CATALOGUE
                .words(query)
                .map(|word| [word.name.into(), word.help.into()])
                .collect(),
        ),
        (
            "Options",
            CATALOGUE
                .options(query)
                .map(option)
                .chain(methods)
                .collect(),
        ),
        (
            "Fields",
            CATALOGUE
                .fields(query)
                .map(|field| [field.name.into(), field.help.into()])
                .collect(),
        ),
    ]
}

/// The text of `docs/reference.md`.
pub fn reference() -> String {
    let cell = |text: &str| text.replace('|', "\\|");
    let mut text = String::from(
        "# Reference\n\nThis page is generated from the catalogue, which `:help` reads too. Do not edit it: see [the architecture](architecture.md).\n\n",
    );
    text.push_str("## Statements and steps\n\n| Form | Meaning |\n|---|---|\n");
    FORMS
        .iter()
        .for_each(|[_, form, help]| _ = writeln!(text, "| `{}` | {} |", cell(form), cell(help)));
    text.push_str("\n## Queries\n");
    for query in CATALOGUE.queries() {
        let kinds = CATALOGUE
            .cases(query)
            .flat_map(|case| case.kinds)
            .map(|kind| kind.name())
            .unique()
            .join("; ");
        _ = write!(
            text,
            "\n### {}\n\n{}\n\nIt fits {kinds}.\n\n```\n{}\n```\n",
            query.name, query.help, query.example
        );
        for (title, rows) in parts(query)
            .into_iter()
            .filter(|(_, rows)| !rows.is_empty())
        {
            _ = writeln!(text, "\n| {title} | |\n|---|---|");
            rows.iter()
                .for_each(|[name, help]| _ = writeln!(text, "| `{name}` | {} |", cell(help)));
        }
    }
    text.push_str("\n## Built-ins\n\n| Call | Gives | Example |\n|---|---|---|\n");
    for builtin @ Builtin { help, example, .. } in CATALOGUE.builtins() {
        let example = if example.is_empty() {
            String::new()
        } else {
            format!("`{}`", cell(&example.replace('\n', "; ")))
        };
        _ = writeln!(
            text,
            "| `{}` | {} | {example} |",
            builtin.signature(),
            cell(help)
        );
    }
    text
}
