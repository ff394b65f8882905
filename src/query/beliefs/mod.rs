//! Queries about beliefs: `pbe`, `sequential`, and `verify` for them. Also the mixed equilibria of trees in which three
//! or more players move.
//!
//! Nothing here searches: it reads the call, picks a solver and words the answer.

mod answer;
mod held;
mod hidden;
pub(super) mod many;
mod numbers;
mod phrases;
mod refined;
mod story;
mod verify;
mod working;

use super::common::records::{LISTING_WORDS, ONE, OUTCOMES, PURE, SYMMETRIC, UNDOMINATED};
use super::repeated::LAST_ROUND;
use super::tree::SYMMETRY;
use super::tree::equilibria::{has_small_pieces, has_two_movers};
use super::tree::profiles::tree_of;
use crate::diagnostic::SourceResult;
use crate::query::common::listing;
use crate::query::common::needs::PERFECT_RECALL;
use crate::runtime::call::Call;
use crate::runtime::catalogue::Condition::{Apart, Asks, Needs, When, WordsNeed};
use crate::runtime::catalogue::Instead::Asking;
use crate::runtime::catalogue::{
    Area, Case, Condition, Field, Lack, Need, Query, QueryOption, Shape, Word,
};
use crate::runtime::eval::Kind;
use crate::runtime::value::Record;
use answer::Answer;
use selten_solve::beliefs::signalling::{Criterion, Signalling};
use selten_solve::beliefs::{Concept, Request, solve};

pub(super) use story::{criterion_name, kind_name, type_name};

const WEAK: Word = Word::new("weak", "with Bayes' rule only on the path");
const INTUITIVE: Word = Word::new(
    "intuitive",
    "in a signalling game, only those that pass the intuitive criterion",
);
const D1: Word = Word::new(
    "d1",
    "in a signalling game, only those whose beliefs off the path pass D1",
);

const FINITE: &[Kind] = &[Kind::Table, Kind::Tree, Kind::Repeated];
const LISTING: &[&str] = &[
    "one",
    "pure",
    "symmetric",
    "undominated",
    "outcomes",
    "weak",
    "intuitive",
    "d1",
];
const OF_MANY: &[&str] = &["one", "symmetric", "undominated", "outcomes"];

pub(super) const CRITERIA: &[&str] = &["intuitive", "d1"];

pub(super) const ONE_CRITERION: Condition = Apart(
    &["intuitive"],
    &["d1"],
    "D1 removes all that the intuitive criterion does",
);
const MANY_MOVERS: &[Condition] = &[
    Needs(&PERFECT_RECALL),
    When(|call| Ok(!has_two_movers(call)?)),
    SYMMETRY,
];
const LISTABLE: &[Condition] = &[
    ONE_CRITERION,
    Apart(
        CRITERIA,
        &["symmetric", "undominated"],
        "a criterion refines all the equilibria of a signalling game",
    ),
    Needs(&LAST_ROUND),
    Needs(&PERFECT_RECALL),
    WordsNeed(CRITERIA, &SIGNALLING),
    SYMMETRY,
];

const SIGNALLING: Need = Need {
    what: "a signalling game",
    lack: |call| {
        let is_one = Signalling::recognise(&*tree_of(&call.cx, call.game()?)?).is_some();
        Ok(Lack::unless(is_one, call, "is not one")?.map(|lack| lack.note(SIGNALLING_SHAPE)))
    },
    instead: &[Asking("sequential"), Asking("pbe undominated")],
};

const EXAMPLE: &str = "game Dinner {\n  players Guest, Host\n  types Guest ~ {Tough: 9/10, Soft: 1/10}\n  Guest chooses meal in {Beer, Quiche}\n  Host chooses reply in {Duel, Retreat}\n  let tough = type(Guest) == Tough\n  payoff Guest = (if tough == (meal == Beer) then 1 else 0) + (if reply == Retreat then 2 else 0)\n  payoff Host = if tough == (reply == Retreat) then 1 else 0\n}\npbe";

pub static AREA: Area = Area {
    queries: &[
        Query {
            name: "pbe",
            help: "The perfect Bayesian equilibria, with beliefs on and off the path.",
            example: EXAMPLE,
            words: &[ONE, PURE, SYMMETRIC, UNDOMINATED, OUTCOMES, WEAK, INTUITIVE, D1],
            fields: listing::FIELDS,
            ..Query::BLANK
        },
        Query {
            name: "sequential",
            help: "The sequential equilibria, whose beliefs are the limits of those that trembles give.",
            example: "game Niche {\n  players Entrant, Incumbent\n  Entrant chooses seen by nobody {\n    Out -> payoff 0, 2\n    Low -> Incumbent chooses { Fight -> payoff -1, -1; Share -> payoff 3, 0 }\n    High -> Incumbent chooses { Fight -> payoff -1, 1; Share -> payoff 2, 0 }\n  }\n}\nsequential",
            words: LISTING_WORDS,
            fields: listing::FIELDS,
            ..Query::BLANK
        },
    ],
    cases: &[
        Case::new("pbe", FINITE, run).honouring(LISTING).provided(LISTABLE),
        Case::new("sequential", FINITE, run).honouring(LISTING).provided(LISTABLE),
        Case::new("verify", FINITE, verify::run)
            .honouring(&["profile", "epsilon"])
            .words(&[
                Word::new("pbe", "a perfect Bayesian equilibrium"),
                Word::new("sequential", "a sequential equilibrium"),
                WEAK,
                INTUITIVE,
                D1,
            ])
            .options(&[QueryOption::new(
                "beliefs",
                Shape::Any,
                "by player and set; any that will do are found for the rest",
            )])
            .fields(&[
                Field::new(
                    "condition",
                    Shape::Label,
                    "what fails: Beliefs, Rationality, BayesOnPath, BayesOffPath, Consistency or Criterion",
                ),
                Field::new("infoset", Shape::Any, "the information set at which it fails"),
                Field::new("beliefs", Shape::Profile, "beliefs that support it, by player and set"),
            ])
            .provided(&[
                Asks(&["pbe", "sequential", "weak", "intuitive", "d1"]),
                ONE_CRITERION,
                Apart(&["sequential"], &["weak"], "a sequential equilibrium follows Bayes' rule off the path too"),
                Apart(&["sequential"], &["pbe"], "every sequential equilibrium is perfect Bayesian"),
                Needs(&LAST_ROUND),
                Needs(&PERFECT_RECALL),
                WordsNeed(CRITERIA, &SIGNALLING),
            ]),
        refined::EQUILIBRIA,
        refined::SEQUENTIAL,
        refined::VERIFY,
        Case::new("equilibria", &[Kind::Tree], many::run).honouring(OF_MANY).provided(MANY_MOVERS),
        Case::new("bne", &[Kind::Table, Kind::Tree], many::run).honouring(OF_MANY).provided(MANY_MOVERS),
        Case::new("spe", &[Kind::Table, Kind::Tree], many::run)
            .honouring(OF_MANY)
            .provided(&[Needs(&PERFECT_RECALL), When(|call| Ok(!has_small_pieces(call)?)), SYMMETRY]),
    ], labels: &[
        "Separating",
        "Pooling",
        "SemiSeparating",
        "Beliefs",
        "Rationality",
        "BayesOnPath",
        "BayesOffPath",
        "Consistency",
        "Criterion",
    ],
    ..Area::EMPTY
};

pub(super) fn criterion(call: &Call) -> Option<Criterion> {
    if call.has("d1") {
        Some(Criterion::D1)
    } else {
        call.has("intuitive").then_some(Criterion::Intuitive)
    }
}

/// What stands before the noun of an equilibrium that passes a criterion.
pub(super) fn adjective(criterion: Option<Criterion>) -> &'static str {
    match criterion {
        Some(Criterion::Intuitive) => "intuitive ",
        Some(Criterion::D1) => "D1 ",
        None => "",
    }
}

fn request(call: &Call) -> Request {
    let concept = if call.query.name == "sequential" || call.has("sequential") {
        Concept::Sequential
    } else if call.has("weak") {
        Concept::Weak
    } else {
        Concept::Perfect
    };
    Request {
        concept,
        criterion: criterion(call),
        pure: call.has("pure"),
        symmetric: call.has("symmetric"),
        undominated: call.has("undominated"),
        outcomes: call.has("outcomes"),
        one: call.has("one"),
    }
}

pub(super) fn noun(concept: Concept) -> &'static str {
    match concept {
        Concept::Weak => "weak perfect Bayesian equilibrium",
        Concept::Perfect => "perfect Bayesian equilibrium",
        Concept::Sequential => "sequential equilibrium",
    }
}

/// What a game must be like to be a signalling game.
const SIGNALLING_SHAPE: &str = "in a signalling game chance draws a type, a sender who sees it moves once, and a receiver who sees only that move replies once";

fn run(call: &Call) -> SourceResult<Record> {
    let request = request(call);
    let tree = tree_of(&call.cx, call.game()?)?;

    let found = solve(&tree, request, call.control())?;
    let method = match () {
        _ if found.1.is_some() => "signalling",
        _ if request.pure => "search",
        _ if request.one => "trembles",
        _ => "subgames",
    };
    let words = [
        ("symmetric", "symmetric"),
        ("undominated", "undominated"),
        ("pure", "pure"),
        ("intuitive", "intuitive"),
        ("d1", "D1"),
    ];
    let adjectives = words
        .into_iter()
        .filter(|(word, _)| call.has(word))
        .map(|(_, adjective)| adjective);
    let noun = Vec::from_iter(adjectives.chain([noun(request.concept)])).join(" ");
    let noun = if request.outcomes {
        noun.replace("equilibrium", "outcome")
    } else {
        noun
    };
    Answer::new(call, request, None, found)?.record(call, noun, method)
}
