//! Tables of other than two players, interchangeable families, and `qre`, `anarchy` and `potential` for any strategic game.
//!
//! Nothing here solves: it picks a solver and presents the answer. Congestion games share the parts that know only counts.

pub(super) mod anarchy;
pub(super) mod anonymous;
mod dominance;
pub(super) mod equilibria;
mod family;
pub(super) mod found;
pub(super) mod layout;
pub(super) mod potential;
pub(super) mod qre;
mod security;
mod show;
pub(super) mod strategic;
mod totals;
mod working;

use crate::query::common::needs::SYMMETRIC_TABLE;
use crate::query::common::records::PURE;
use crate::runtime::catalogue::Condition::{When, WordsNeed};
use crate::runtime::catalogue::{Area, Case, Condition, Field, Query, Shape};
use crate::runtime::eval::Kind;

const TABLE: &[Kind] = &[Kind::Table];
const LARGE_FAMILY: &[Condition] = &[When(family::is_large)];
const HUGE_FAMILY: &[Condition] = &[When(family::is_huge)];

const ANARCHY: Query = Query {
    name: "anarchy",
    help: "The prices of anarchy and stability: how far the totals of the equilibria are from the best total.",
    example: "anarchy of bimatrix([[6, 2], [7, 0]], [[6, 7], [2, 0]])",
    words: &[PURE],
    fields: &[
        Field::new(
            "ratio",
            Shape::Number,
            "the price of anarchy: the worst equilibrium against the optimum, at least 1",
        ),
        Field::new(
            "stability",
            Shape::Number,
            "the price of stability: the same for the best equilibrium",
        ),
        Field::new(
            "worst",
            Shape::Number,
            "the total payoff, or cost, of the worst equilibrium",
        ),
        Field::new("best", Shape::Number, "that of the best equilibrium"),
        Field::new("optimum", Shape::Number, "that of the best outcome"),
        Field::new(
            "complete",
            Shape::Truth,
            "true only if it is proved that no equilibrium was overlooked",
        ),
        Field::EXACT,
        Field::METHOD,
    ],
    ..Query::BLANK
};

const POTENTIAL: Query = Query {
    name: "potential",
    help: "The strongest kind of potential that the game has, or a cycle of improvements that rules out all.",
    example: "potential of bimatrix([[3, 0], [5, 1]], [[3, 5], [0, 1]])",
    fields: &[
        Field::new("kind", Shape::Label, "Exact, Ordinal, Generalized or None"),
        Field::new(
            "function",
            Shape::Any,
            "a map from action tuples, in the game's units; a function of a profile if they are too many",
        ),
        Field::new(
            "cycle",
            Shape::List(&Shape::Any),
            "if there is none: action tuples, each a gain for the one who moves",
        ),
        Field::EXACT,
        Field::METHOD,
    ],
    ..Query::BLANK
};

pub static AREA: Area = Area {
    queries: &[ANARCHY, POTENTIAL],
    cases: &[
        Case::new("equilibria", TABLE, equilibria::of_family)
            .honouring(&["one", "pure", "strict", "dominant", "symmetric", "outcomes"])
            .provided(&[When(family::is_family)])
            .shortcut(),
        Case::new("equilibria", TABLE, equilibria::of_table)
            .honouring(&["one", "symmetric", "undominated", "outcomes"])
            .provided(&[
                When(|call| Ok(call.players()?.len() != 2)),
                WordsNeed(&["symmetric"], &SYMMETRIC_TABLE),
            ]),
        Case::new("show", TABLE, show::show)
            .provided(LARGE_FAMILY)
            .shortcut(),
        Case::new("info", TABLE, anonymous::info)
            .provided(LARGE_FAMILY)
            .shortcut(),
        Case::new("expected", TABLE, anonymous::expected)
            .honouring(&["profile"])
            .provided(LARGE_FAMILY)
            .shortcut(),
        Case::new("best_response", TABLE, anonymous::best_response)
            .honouring(&["player", "profile"])
            .provided(LARGE_FAMILY)
            .shortcut(),
        Case::new("verify", TABLE, anonymous::verify)
            .honouring(anonymous::VERIFIED)
            .provided(LARGE_FAMILY)
            .shortcut(),
        Case::new("dominated", TABLE, dominance::answer)
            .honouring(&["weak", "pure"])
            .provided(HUGE_FAMILY)
            .shortcut(),
        Case::new("eliminate", TABLE, dominance::answer)
            .honouring(&["weak", "pure"])
            .provided(HUGE_FAMILY)
            .shortcut(),
        Case::new("rationalizable", TABLE, dominance::answer)
            .provided(HUGE_FAMILY)
            .shortcut(),
        Case::new("maxmin", TABLE, security::answer)
            .honouring(&["pure"])
            .provided(HUGE_FAMILY)
            .shortcut(),
        Case::new("minmax", TABLE, security::answer)
            .honouring(&["pure", "independent"])
            .provided(HUGE_FAMILY)
            .shortcut(),
        Case::new("anarchy", TABLE, anarchy::answer).honouring(&["pure"]),
        Case::new("potential", TABLE, potential::answer),
    ],
    labels: &["Exact", "Ordinal", "Generalized", "None"],
    ..Area::EMPTY
};
