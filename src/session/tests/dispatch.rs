//! Every query, with its words, options and methods, is asked of every game in `examples/`.
//!
//! The cases are replaced by ones that answer at once, so a call succeeds exactly if dispatch accepts it. Dispatch
//! itself asserts that no two cases fit.

#![allow(clippy::disallowed_methods, reason = "the examples are files")]

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::runtime::catalogue::{Area, Case, Catalogue, Subject};
use crate::runtime::value::Record;
use crate::session::{CATALOGUE, NamedGame, Problem, QueryEntry, Session};
use crate::stack::on_large_stack;

/// The ways in which `runtime::call::refusal` words a reason.
const REASONS: [&str; 5] = [
    " needs ",
    " does not fit ",
    " does not go with ",
    " cannot take ",
    " has no method ",
];

/// Their trees take long to build in a test.
const LARGE: [&str; 2] = ["tic_tac_toe.game", "liars_dice.game"];

fn catalogue_that_solves_nothing() -> &'static Catalogue {
    let mut areas: Vec<&'static Area> = Vec::new();
    for area in CATALOGUE.areas.iter().copied().flatten() {
        let cases = area.cases.iter().map(|case| Case {
            run: |_| Ok(Record::new()),
            ..*case
        });
        areas.push(Box::leak(Box::new(Area {
            cases: cases.collect_vec().leak(),
            ..**area
        })));
    }
    let areas: &'static [&'static Area] = areas.leak();
    Box::leak(Box::new(Catalogue {
        areas: vec![areas].leak(),
    }))
}

fn examples() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
    let mut paths = Vec::new();
    for topic in std::fs::read_dir(folder).unwrap() {
        for file in std::fs::read_dir(topic.unwrap().path())
            .into_iter()
            .flatten()
        {
            paths.push(file.unwrap().path());
        }
    }
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "game"));
    paths.retain(|path| !LARGE.iter().any(|name| path.ends_with(name)));
    paths.sort();
    paths
}

/// The calls of a query with `size` of its words, options and methods, besides the options that it requires.
fn calls(query: &QueryEntry, game: &NamedGame, player: &str, size: usize) -> Vec<String> {
    let mut extras: Vec<String> = query.words.iter().map(|word| word.to_string()).collect();
    let mut required = String::new();
    for &option in &query.options {
        match option {
            "method" => extras.extend(query.methods.iter().map(|name| format!("method={name}"))),
            "player" => required += &format!(" player={player}"),
            "vary" => extras.extend(
                game.parameters
                    .first()
                    .map(|(name, _)| format!("vary={name}")),
            ),
            _ if query.required_options.contains(&option) => {
                required += &format!(" {option}=anything")
            }
            _ => extras.push(format!("{option}=anything")),
        }
    }

    let mut calls = Vec::new();
    for chosen in extras.iter().combinations(size) {
        let (options, words): (Vec<&String>, Vec<&String>) =
            chosen.iter().partition(|extra| extra.contains('='));
        if options
            .iter()
            .filter(|option| option.starts_with("method="))
            .count()
            < 2
        {
            let words = words.iter().join(" ");
            let options = options.iter().join(" ");
            calls.push(format!(
                "{} {words} of {} {options}{required}",
                query.name, game.name
            ));
        }
    }
    calls
}

/// Whether dispatch accepts the call. If not, what is wrong with its refusal is added to `faults`.
fn is_accepted(session: &mut Session, call: &str, game: &str, faults: &mut Vec<String>) -> bool {
    let Err(error) = session.run(call) else {
        return true;
    };
    let problem = error.problems().remove(0);
    let is_limit = error.exit_code() == 3;
    let has_reason = REASONS
        .iter()
        .any(|reason| problem.message.contains(reason));
    if problem.place.is_none() || !(has_reason || is_limit) {
        faults.push(format!(
            "`{call}` is refused without a place or a reason: {}",
            problem.message
        ));
    }

    for advice in advised(&problem, game) {
        if !advice.contains(game) || session.run(&advice).is_err() {
            faults.push(format!("`{call}` advises `{advice}`, which does not serve"));
        }
    }
    false
}

/// The calls that a refusal suggests.
fn advised(problem: &Problem, game: &str) -> Vec<String> {
    let mut calls = Vec::new();
    for text in problem.notes.iter().chain(&problem.help) {
        if let Some(list) = text.strip_prefix("you can ask ") {
            calls.extend(quoted(list).map(String::from));
        } else if let Some(list) = text.strip_prefix("these queries do: ") {
            calls.extend(quoted(list).map(|query| format!("{query} of {game}")));
        }
    }
    calls
}

/// The parts between backquotes.
fn quoted(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

/// What has been asked so far, and what was wrong with it.
#[derive(Default)]
struct Survey {
    /// A query, a kind of game, and which of the calls with one word at most were accepted.
    patterns: HashSet<(&'static str, &'static str, Vec<bool>)>,
    faults: Vec<String>,
}

impl Survey {
    fn ask(&mut self, session: &mut Session, query: &QueryEntry, game: &NamedGame) {
        let players = game
            .game
            .0
            .game()
            .and_then(|game| game.players(&session.context));
        let player = players
            .unwrap()
            .first()
            .map_or("anything".into(), ToString::to_string);
        let mut pattern = Vec::new();
        for call in [0, 1]
            .map(|size| calls(query, game, &player, size))
            .concat()
        {
            pattern.push(is_accepted(session, &call, &game.name, &mut self.faults));
        }

        // Pairs are many, so one game stands for all of its kind that treat each word alike.
        let kind = session.kind(&game.game).unwrap().name();
        if self.patterns.insert((query.name, kind, pattern)) {
            for call in calls(query, game, &player, 2) {
                is_accepted(session, &call, &game.name, &mut self.faults);
            }
        }
    }

    fn ask_of_example(
        &mut self,
        path: &Path,
        queries: &[QueryEntry],
        catalogue: &'static Catalogue,
    ) {
        let mut session = Session::new();
        session.open(path).unwrap();
        let games: Vec<NamedGame> = session.games().into_iter().try_collect().unwrap();
        session.run("let anything = (x => x)(1)").unwrap();
        session.context.catalogue = catalogue;
        for (game, query) in games.iter().cartesian_product(queries) {
            self.ask(&mut session, query, game);
        }
    }

    fn has_answered(&self, query: &str) -> bool {
        let mut patterns = self.patterns.iter();
        patterns.any(|(name, _, accepted)| *name == query && accepted.contains(&true))
    }
}

#[test]
fn one_case_fits_a_call_or_its_refusal_advises_calls_that_one_fits() {
    let catalogue = catalogue_that_solves_nothing();
    let mut queries = Session::new().vocabulary().queries;
    // `explain` and `draw` pass their call on to another query.
    queries.retain(|entry| {
        !matches!(
            catalogue.query(entry.name).unwrap().subject,
            Subject::Query { .. }
        )
    });

    let mut survey = Survey::default();
    for path in examples() {
        on_large_stack(|| survey.ask_of_example(&path, &queries, catalogue));
    }
    assert!(survey.faults.is_empty(), "{}", survey.faults.join("\n"));
    for query in queries {
        let is_about_games = catalogue.query(query.name).unwrap().subject != Subject::Data;
        assert_eq!(
            survey.has_answered(query.name),
            is_about_games,
            "whether `{}` fits an example",
            query.name
        );
    }
}
