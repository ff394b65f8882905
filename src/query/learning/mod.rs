//! The queries `regret` and `dynamics`, and the data that one learner can be run against.
//!
//! Nothing here learns: it reads options, calls `solve::learning`, and presents the run.

mod answer;
mod chart;
mod data;
pub(super) mod dynamics;
mod evolve;
mod figures;
mod levels;
mod methods;
mod modification;
pub(super) mod options;
mod pages;
mod replay;
pub(super) mod rounds;
pub(super) mod run;
mod tables;
mod trees;
mod working;

use crate::diagnostic::SourceResult;
use crate::query::common::needs::PERFECT_RECALL;
use crate::query::common::needs::SYMMETRIC_TABLE;
use crate::query::common::records::{COSTS, PAYOFFS};
use crate::runtime::call::Call;
use crate::runtime::catalogue::Condition::{Asks, Needs, When, WordsNeed};
use crate::runtime::catalogue::{
    Area, Builtin, Case, Field, Parameter, Query, QueryOption, Shape, Subject, Takes, Word,
};
use crate::runtime::eval::Kind;

const METHODS: &[&str] = &[
    "hedge",
    "optimistic",
    "regret_matching",
    "swap",
    "exp3",
    "cfr",
    "cfr_plus",
    "dcfr",
    "halving",
    "iterated_halving",
    "weighted_majority",
    "best_response",
];

const ROUNDS: QueryOption = QueryOption::new("T", Shape::Count, "the number of rounds");
const UNTIL: QueryOption = QueryOption::new("until", Shape::Number, "the gap at which to stop");
const START: QueryOption = QueryOption::taking(
    "start",
    Takes::Words(&["uniform"]),
    "a profile to start from, or `uniform`",
);
const SEED: QueryOption = QueryOption::new(
    "seed",
    Shape::Count,
    "decides the nudge at the start and every draw",
);
const FILE: QueryOption =
    QueryOption::new("file", Shape::Label, "a `.csv` file to write the rounds to");

/// Against data the first ones are plain numbers, and so have no fixed shape.
const FIELDS: &[Field] = &[
    Field::new(
        "external",
        Shape::Any,
        "by player: the regret per round for not playing one action throughout",
    ),
    Field::new(
        "internal",
        Shape::Any,
        "by player: the regret per round for not replacing one action with another",
    ),
    Field::new(
        "swap",
        Shape::Any,
        "by player: the regret per round for not replacing each action with the best for it",
    ),
    Field::new(
        "against_rules",
        Shape::Any,
        "with `rules=`, by player: the largest regret per round for not following one of them",
    ),
    Field::new(
        "bound",
        Shape::Any,
        "by player: what the method guarantees, or the range of the payoffs if nothing",
    ),
    Field::new("average", Shape::Profile, "the average profile"),
    Field::new("final", Shape::Profile, "the last round's profile"),
    Field::new(
        "joint",
        Shape::Distribution,
        "the average distribution over action tuples",
    ),
    Field::new(
        "history",
        Shape::List(&Shape::Any),
        "each round's actions, or its profile where mixes are played",
    ),
    Field::new(
        "trace",
        Shape::List(&Shape::Any),
        "tuples of a round, the largest regret and its bound, as in the chart",
    ),
    PAYOFFS,
    COSTS,
    Field::new(
        "nash_gap",
        Shape::Number,
        "the most that one player gains by deviating from `average`",
    ),
    Field::new(
        "ce_gap",
        Shape::Number,
        "the most that one player gains by disobeying `joint`",
    ),
    Field::new(
        "cce_gap",
        Shape::Number,
        "the most that one player gains by ignoring `joint`",
    ),
    Field::new("rounds", Shape::Count, "how many rounds were played"),
    Field::new(
        "converged",
        Shape::Truth,
        "the run came to rest, or reached the gap after `until=`",
    ),
    Field::new(
        "complete",
        Shape::Truth,
        "false if the run was stopped, or reached a limit",
    ),
    Field::EXACT,
    Field::METHOD,
];

const DATA_FIELDS: &[Field] = &[
    Field::new(
        "total",
        Shape::Number,
        "against data: the learner's loss, or gain",
    ),
    Field::new(
        "best",
        Shape::Number,
        "against data: that of the best action, or the best expert's mistakes",
    ),
    Field::new(
        "mistakes",
        Shape::Count,
        "against advice: how often the vote was wrong",
    ),
];

const ROWS: Parameter = Parameter::new("rows", Shape::List(&Shape::Any));

/// What `regret` takes in a table, apart from `sampled`.
pub(super) const TABLE_OPTIONS: &[&str] = &[
    "doubling", "T", "method", "rate", "gamma", "start", "seed", "until", "file", "rules",
];

const SAMPLED: Word = Word::new(
    "sampled",
    "players draw an action, instead of playing their mix",
);

/// Whether the call asks for a learner, or a setting, that only tables have.
pub(super) fn needs_table(call: &Call) -> bool {
    methods::LEARNERS.is_named_in(call)
        || ["doubling", "rate", "gamma", "rules"]
            .iter()
            .any(|name| call.has(name))
}

fn is_tree(call: &Call) -> SourceResult<bool> {
    Ok(call.game()?.kind(&call.cx)? == Kind::Tree)
}

pub static AREA: Area = Area {
    queries: &[
        Query {
            name: "regret",
            help: "A run of no-regret learning: in a game, or by one learner against data.",
            example: "regret of matrix([[3, -1], [-2, 1]]) T=1000",
            words: &[
                SAMPLED,
                Word::new(
                    "doubling",
                    "learners start afresh after 1, 2, 4, … rounds, and so need not know T",
                ),
            ],
            options: &[
                ROUNDS,
                QueryOption::taking(
                    "method",
                    Takes::Words(METHODS),
                    "a learner; or by player, a learner, `best_response` or a strategy",
                ),
                QueryOption::new(
                    "rate",
                    Shape::Number,
                    "the learning rate, for payoffs scaled to [0, 1]",
                ),
                QueryOption::new(
                    "gamma",
                    Shape::Number,
                    "the share of exp3's play that explores",
                ),
                START,
                SEED,
                UNTIL,
                FILE,
                QueryOption::new(
                    "played",
                    Shape::List(&Shape::Any),
                    "against data: an action or a mix for each round, to be scored",
                ),
                QueryOption::new(
                    "rules",
                    Shape::Any,
                    "modification rules, each a function of the action, or of the round and the action; in a game, also a list for each player",
                ),
            ],
            fields: FIELDS,
            subject: Subject::GameOrData,
        },
        Query {
            name: "dynamics",
            help: "Where simple ways of adapting lead: best responses, fictitious play or the replicator dynamics.",
            example: "dynamics fictitious of matrix([[1, -1], [-1, 1]]) T=7",
            words: &[
                Word::new(
                    "best_response",
                    "the players take turns to switch to a best reply",
                ),
                Word::new(
                    "fictitious",
                    "all best respond to how often the others have played each action",
                ),
                Word::new(
                    "replicator",
                    "each action's share grows by how much it beats the mean",
                ),
                Word::new(
                    "symmetric",
                    "with `replicator`: all players come from one population",
                ),
            ],
            options: &[
                ROUNDS,
                START,
                QueryOption::new(
                    "counts",
                    Shape::Any,
                    "for `fictitious`: how often each player has seen each action",
                ),
                QueryOption::new(
                    "rate",
                    Shape::Number,
                    "for `replicator`: the length of a step",
                ),
                SEED,
                UNTIL,
                FILE,
            ],
            fields: FIELDS,
            ..Query::BLANK
        },
        levels::LEVEL_K,
        evolve::EVOLVE,
    ],
    cases: &[
        Case::new("regret", &[Kind::Table], tables::regret)
            .honouring(TABLE_OPTIONS)
            .words(&[SAMPLED])
            .provided(&[When(|call| Ok(!methods::TREE_LEARNERS.is_named_in(call)))]),
        Case::new("regret", &[Kind::Table, Kind::Tree], trees::regret)
            .honouring(&["T", "method", "start", "seed", "until", "file"])
            .provided(&[
                When(|call| {
                    Ok(methods::TREE_LEARNERS.is_named_in(call)
                        || (is_tree(call)? && !needs_table(call)))
                }),
                Needs(&PERFECT_RECALL),
            ]),
        Case::new("regret", &[], data::score)
            .honouring(&["played", "rules"])
            .provided(&[Asks(&["played"])]),
        Case::new("regret", &[], data::vote)
            .honouring(&["method", "file"])
            .provided(&[When(data::is_vote)]),
        Case::new("regret", &[], data::learn)
            .honouring(&[
                "sampled", "doubling", "T", "method", "rate", "gamma", "start", "seed", "file",
                "rules",
            ])
            .fields(DATA_FIELDS)
            .provided(&[When(|call| Ok(!data::is_vote(call)?))]),
        Case::new("dynamics", &[Kind::Table], dynamics::best_response)
            .honouring(&["best_response", "T", "start", "until", "file"])
            .provided(&[Asks(&["best_response"])]),
        Case::new("dynamics", &[Kind::Table], dynamics::fictitious)
            .honouring(&["fictitious", "T", "start", "counts", "until", "file"])
            .provided(&[Asks(&["fictitious"])]),
        Case::new("dynamics", &[Kind::Table], dynamics::replicator)
            .honouring(&[
                "replicator",
                "symmetric",
                "T",
                "start",
                "rate",
                "seed",
                "until",
                "file",
            ])
            .provided(&[
                Asks(&["replicator"]),
                WordsNeed(&["symmetric"], &SYMMETRIC_TABLE),
            ]),
        Case::new("level_k", &[Kind::Table], levels::level_k)
            .honouring(&["levels", "start", "tau"]),
        Case::new("evolve", &[Kind::Table], evolve::evolve)
            .honouring(&["population", "selection"])
            .provided(&[Needs(&SYMMETRIC_TABLE)]),
    ],
    builtins: &[
        Builtin {
            name: "losses",
            parameters: &[ROWS],
            returns: Shape::Any,
            help: "Data for `regret`: a row for each round, with each action's loss.",
            example: "(regret of losses([[0, 1], [1, 0], [0, 1]])).best == 1",
            run: |_, arguments| data::numbers(&arguments[0], true),
        },
        Builtin {
            name: "gains",
            parameters: &[ROWS],
            returns: Shape::Any,
            help: "Data for `regret`: a row for each round, with each action's gain.",
            example: "(regret of gains([[0, 1], [1, 0], [0, 1]])).best == 2",
            run: |_, arguments| data::numbers(&arguments[0], false),
        },
        Builtin {
            name: "advice",
            parameters: &[ROWS, Parameter::new("outcomes", Shape::List(&Shape::Any))],
            returns: Shape::Any,
            help: "Data for `regret`: a row for each round with each expert's forecast, and what happened in each round.",
            example: "(regret of advice([[0, 0, 1], [0, 0, 1]], [1, 1]) method=halving).mistakes == 1",
            run: |_, arguments| data::advice(&arguments[0], &arguments[1]),
        },
    ],
    ..Area::EMPTY
};
