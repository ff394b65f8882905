//! The queries about games with states: `policy` and `mpe`, and their cases of the shared ones.
//!
//! Nothing here solves a game: it reads profiles, calls `solve::states` and the checker, and presents the answer.

mod average;
mod equilibria;
mod figure;
mod memory;
mod play;
mod policy;
mod profiles;
mod show;
mod verify;
mod view;
mod working;

use crate::query::common::listing;
use crate::query::common::needs::{ONE_PLAYER, lack_of_players};
use crate::query::common::records::SYMMETRIC;
use crate::query::common::records::{COSTS, ONE, PAYOFFS, PROFILE, PURE, STRATEGIES};
use crate::runtime::catalogue::Condition::{self, When};
use crate::runtime::catalogue::Condition::{Asks, Needs, WordsNeed};
use crate::runtime::catalogue::Instead::Asking;
use crate::runtime::catalogue::{Area, Case, Field, Lack, Need, Query, Shape, Word};
use crate::runtime::eval::Kind;

const STATES: &[Kind] = &[Kind::States];
const VALUES: Field = Field::new(
    "values",
    Shape::Map(&Shape::Numbers),
    "by state and player, in a game with states",
);
const ACCURACY: &[Field] = &[
    VALUES,
    Field::new(
        "error",
        Shape::Any,
        "with states: a proved bound on the error of every value",
    ),
    Field::new(
        "iterations",
        Shape::Count,
        "with states: the steps that the method took",
    ),
];
const POLICY: Field = Field::new(
    "policy",
    Shape::Map(&Shape::Any),
    "by state: the action, or with a horizon a list of them by round",
);
const WORTHS: Field = Field::new(
    "values",
    Shape::Map(&Shape::Number),
    "by state: the discounted sum of the payoffs from there on",
);
const Q: Field = Field::new(
    "q",
    Shape::Map(&Shape::Map(&Shape::Number)),
    "by state and action: the value of taking it once",
);

const ZERO_SUM: Need = Need {
    what: "two players, one discount and a constant sum",
    lack: |call| {
        let is_zero_sum = view::View::of(call)?.stages().constant_sums().is_some();
        match lack_of_players(call, 2)? {
            None => Lack::unless(is_zero_sum, call, "has no such sum"),
            lack => Ok(lack),
        }
    },
    instead: &[Asking("policy"), Asking("mpe")],
};

const AN_END: Need = Need {
    what: "a discount below 1, a horizon, or play that is sure to `end`",
    lack: |call| {
        let view = view::View::of(call)?;
        let cycle = view.stages().undiscounted_cycle();
        Ok(cycle
            .map(|(stage, cell)| Lack::new(view.cycle_text(stage, cell)).note(view::NO_DISCOUNT)))
    },
    instead: &[Asking("policy"), Asking("policy average")],
};

const NO_HORIZON: Need = Need {
    what: "a game without a horizon",
    lack: |call| Lack::unless(view::View::of(call)?.horizon().is_none(), call, "has one"),
    instead: &[],
};

const SYMMETRIC_STATES: Need = Need {
    what: "players who can change places",
    lack: |call| {
        let lack = Lack::unless(
            view::View::of(call)?.symmetry(call)?.is_some(),
            call,
            "treats its players differently",
        )?;
        Ok(lack.map(|lack| lack.note("each state needs a mirror image, in which the players have each other's actions, in the same order, and payoffs")))
    },
    instead: &[],
};

const MARKOV_STRATEGIES: Need = Need {
    what: "strategies that depend on the state alone",
    lack: |call| Ok(memory::is_asked_for(call)?.then(|| Lack::new("this profile has an automaton"))),
    instead: &[Asking("verify spe"), Asking("expected")],
};

const ENDS: Condition = Needs(&AN_END);
const MARKOV: Condition = When(|call| Ok(!memory::is_asked_for(call)?));
const SYMMETRY: Condition = WordsNeed(&["symmetric"], &SYMMETRIC_STATES);
const WITH_MEMORY: &[Condition] = &[
    When(memory::is_asked_for),
    Needs(&memory::ONE_MOVE_A_ROUND),
    ENDS,
];

pub static AREA: Area = Area {
    queries: &[
        Query {
            name: "policy",
            help: "The optimal policy of a Markov decision process and its values, or with `profile=` those of a given policy.",
            example: "game Machine {\n  players Owner\n  discount 9/10\n  state Good { payoff 10; transition {Good: 0.7, Worn: 0.3} }\n  state Worn {\n    Owner chooses {\n      Run    -> { payoff 4; transition Worn }\n      Repair -> { payoff -5; transition Good }\n    }\n  }\n}\npolicy",
            words: &[Word::new("average", "for the payoff per round in the long run, with nothing discounted")],
options: &[PROFILE], fields: &[ POLICY, WORTHS, Q,
Field::new("gain", Shape::Map(&Shape::Number), "with `average`: by state, the payoff per round in the long run"),
Field::new("bias", Shape::Map(&Shape::Number), "with `average`: by state, what is earned beyond the gain, but for a constant"),
                Field::new(
                    "by_round",
                    Shape::List(&Shape::Record(&[POLICY, WORTHS, Q])),
                    "with a horizon: those three in each round",
                ),
                STRATEGIES,
                PAYOFFS,
                COSTS,
                ACCURACY[1],
                ACCURACY[2],
                Field::EXACT,
                Field::METHOD,
            ],
            ..Query::BLANK
        },
        Query {
            name: "mpe",
            help: "One Markov perfect equilibrium of a game with states, or with `pure` all the pure ones.",
            example: "game Standoff {\n  players Ann, Bob\n  discount 1/2\n  state Turn(me in [Ann, Bob]) {\n    me chooses {\n      Take -> { payoff me = 1; end }\n      Pass -> transition Turn(if me == Ann then Bob else Ann)\n    }\n  }\n}\nmpe",
            words: &[ONE, PURE, SYMMETRIC],
            fields: listing::FIELDS,
            ..Query::BLANK
        },
    ],
    cases: &[
        Case::new("show", STATES, show::show),
        Case::new("info", STATES, show::info).fields(&[
            Field::new("states", Shape::Count, "how many states a game with states has"),
            Field::new("single_controller", Shape::Truth, "one player's actions alone decide the next state"),
            Field::new(
                "separable",
                Shape::Truth,
                "payoffs are the state's part plus the actions', and only actions decide the next state",
            ),
        ]),
        Case::new("policy", STATES, policy::optimal)
            .methods(&["policy_iteration", "value_iteration"])
            .provided(&[Needs(&ONE_PLAYER)]),
        Case::new("policy", STATES, policy::given).honouring(&["profile"]).provided(&[Needs(&ONE_PLAYER), Asks(&["profile"]), Needs(&MARKOV_STRATEGIES)]),
Case::new("policy", STATES, average::average).honouring(&["average", "profile"])
    .provided(&[Asks(&["average"]), Needs(&ONE_PLAYER), Needs(&NO_HORIZON), Needs(&MARKOV_STRATEGIES)]),
Case::new("mpe", STATES, equilibria::pure).honouring(&["pure", "symmetric"]).provided(&[Asks(&["pure"]), ENDS, SYMMETRY]),
Case::new("mpe", STATES, equilibria::one).honouring(&["one"]).methods(&["shapley", "pollatschek", "homotopy"]).fields(ACCURACY.split_at(1).1)
    .provided(&[ENDS, WordsNeed(&["shapley", "pollatschek"], &ZERO_SUM)]),
Case::new("mpe", STATES, equilibria::one).honouring(&["one", "symmetric"]).provided(&[Asks(&["symmetric"]), ENDS, SYMMETRY]),
Case::new("value", STATES, equilibria::value).methods(&["shapley", "pollatschek"]).provided(&[ENDS, Needs(&ZERO_SUM)]).fields(ACCURACY),
Case::new("expected", STATES, play::expected).honouring(&["profile"]).fields(&[VALUES]).provided(&[MARKOV]),
Case::new("best_response", STATES, play::best_response).honouring(&["player", "profile"]).provided(&[MARKOV, ENDS]),
Case::new("verify", STATES, verify::nash).honouring(&["nash", "equilibria", "profile", "epsilon"]).provided(&[Asks(&["nash", "equilibria"]), MARKOV, ENDS]),
Case::new("verify", STATES, verify::markov_perfect).honouring(&["spe", "symmetric", "profile", "epsilon"]).words(&[Word::new("mpe", "a Markov perfect equilibrium")])
    .provided(&[Asks(&["mpe", "spe"]), WordsNeed(&["mpe", "symmetric"], &MARKOV_STRATEGIES), MARKOV, ENDS, SYMMETRY]),
Case::new("expected", STATES, memory::expected).honouring(&["profile"]).provided(WITH_MEMORY),
Case::new("best_response", STATES, memory::best_response).honouring(&["player", "profile"]).provided(WITH_MEMORY),
Case::new("verify", STATES, memory::verify).honouring(&["nash", "equilibria", "spe", "profile", "epsilon"]).provided(WITH_MEMORY),
Case::new("patience", STATES, memory::patience).honouring(&["profile"]).provided(&[Needs(&memory::ONE_MOVE_A_ROUND)]),
],
labels: &[memory::automata::NO_MOVE],
    ..Area::EMPTY
};
