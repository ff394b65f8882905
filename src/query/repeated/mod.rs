//! Queries on repeated games: automata in play, patience, the folk theorem, tournaments and finite repetitions.
//!
//! Nothing here searches. A finite repetition is also a tree, and what needs that tree is left to `query::tree`.

mod builtins;
mod finite;
mod folk;
pub(crate) mod game;
mod needs;
pub(crate) mod patience;
pub(super) mod play;
mod stage;
mod tournament;
pub(super) mod verify;
pub(crate) mod working;

use self::needs::{REPETITION, TWO_LIKE_SEATS, TWO_PLAYERS_OR_FEWER_EQUILIBRIA};
use super::common::records::PROFILE;
use super::table::punishment::BOUNDS;
use super::tree::SYMMETRY;
use super::tree::{LISTING, SPE};
use crate::query::common::needs::CONSTANT_SUM;
use crate::runtime::catalogue::Condition::Needs;
use crate::runtime::catalogue::{Area, Case, Field, Query, QueryOption, Shape};
use crate::runtime::eval::Kind;

pub(super) use needs::{LAST_ROUND, NO_LAST_ROUND};

const REPEATED: &[Kind] = &[Kind::Repeated];
const ANY_REPETITION: &[Kind] = &[Kind::Repeated, Kind::RepeatedContinuous];
const STAGE_OR_REPEATED: &[Kind] = &[Kind::Table, Kind::Repeated];
const CORNERS: Shape = Shape::List(&Shape::Numbers);

pub static AREA: Area = Area {
    queries: &[
        Query {
            name: "patience",
            help: "The discounts at which automata are an equilibrium of a game that is repeated for ever, or of one with states.",
            example: "patience of bimatrix([[3, 0], [5, 1]], [[3, 5], [0, 1]]) profile={Row: grim(1, 2), Col: grim(1, 2)}",
            options: &[PROFILE.required()],
            fields: &[
                Field::new(
                    "nash",
                    Shape::Any,
                    "the least discount at which they are a Nash equilibrium, or Never",
                ),
                Field::new(
                    "spe",
                    Shape::Any,
                    "the least at which they are subgame perfect, or Never",
                ),
                Field::new(
                    "nash_ranges",
                    CORNERS,
                    "all those discounts, as pairs of ends; 1 itself is left out",
                ),
                Field::new("spe_ranges", CORNERS, "the same for subgame perfection"),
                Field::EXACT,
                Field::METHOD,
            ],
            ..Query::BLANK
        },
        Query {
            name: "folk",
            help: "The payoffs per round that repetition can sustain.",
            example: "folk of bimatrix([[3, 0], [5, 1]], [[3, 5], [0, 1]]) target=(2, 5/2)",
            options: &[QueryOption::new(
                "target",
                Shape::Numbers,
                "payoffs per round to sustain, by player",
            )],
            fields: &[
                Field::new(
                    "minmax",
                    Shape::Numbers,
                    "by player: what the others, each mixing on their own, can hold them to",
                ),
                Field::new(
                    "punishments",
                    Shape::Profile,
                    "by player: the others' joint actions that do it",
                ),
                BOUNDS,
                Field::new(
                    "feasible",
                    CORNERS,
                    "the corners of the payoffs that some play averages",
                ),
                Field::new(
                    "enforceable",
                    CORNERS,
                    "the corners of those that give each player the minmax value or more",
                ),
                Field::new(
                    "holds",
                    Shape::Truth,
                    "whether the target is proved to be enforceable",
                ),
                Field::new(
                    "decided",
                    Shape::Truth,
                    "false if the bounds on the minmax values leave that open",
                ),
                Field::new(
                    "cycle",
                    Shape::List(&Shape::Any),
                    "action tuples whose average is the target, if it holds",
                ),
                Field::new(
                    "spe",
                    CORNERS,
                    "given a discount, the corners of two players' subgame-perfect payoffs in pure actions and the stage game's equilibria",
                ),
                Field::EXACT,
                Field::METHOD,
            ],
            ..Query::BLANK
        },
        Query {
            name: "tournament",
            help: "A round robin of automata in a symmetric repeated game. Each also meets itself.",
            example: "tournament of repeated(bimatrix([[3, 0], [5, 1]], [[3, 5], [0, 1]]), rounds = 200) strategies=[tit_for_tat(1), always(2)]",
            options: &[
                QueryOption::new("strategies", Shape::List(&Shape::Any), "the entrants").required(),
                QueryOption::new(
                    "noise",
                    Shape::Number,
                    "the chance that an action is replaced by another; all see what is really played",
                ),
            ],
            fields: &[
                Field::new(
                    "scores",
                    Shape::List(&Shape::Number),
                    "each entrant's total payoff, in the list's order",
                ),
                Field::new(
                    "matches",
                    Shape::List(&Shape::List(&Shape::Number)),
                    "what each gets against each",
                ),
                Field::EXACT,
                Field::METHOD,
            ],
            ..Query::BLANK
        },
    ],
    cases: &[
        Case::new("show", ANY_REPETITION, stage::show),
        Case::new("info", REPEATED, stage::info),
        Case::new("expected", REPEATED, play::expected).honouring(&["profile"]),
        Case::new("best_response", REPEATED, play::best_response).honouring(&["player", "profile"]),
        Case::new("verify", REPEATED, verify::verify)
            .honouring(&["nash", "equilibria", "profile", "epsilon"])
            .words(&[SPE])
            .fields(&[Field::new(
                "history",
                Shape::List(&Shape::Any),
                "in a repeated game, the rounds before they would do it",
            )]),
        Case::new("spe", REPEATED, finite::subgame_perfect)
            .honouring(LISTING)
            .provided(&[Needs(&LAST_ROUND), SYMMETRY]),
        Case::new("equilibria", REPEATED, finite::nash)
            .honouring(LISTING)
            .provided(&[
                Needs(&LAST_ROUND),
                SYMMETRY,
                Needs(&TWO_PLAYERS_OR_FEWER_EQUILIBRIA),
            ]),
        Case::new("value", REPEATED, stage::value).provided(&[Needs(&CONSTANT_SUM)]),
        Case::new("patience", STAGE_OR_REPEATED, patience::patience)
            .honouring(&["profile"])
            .provided(&[Needs(&NO_LAST_ROUND)]),
        Case::new("folk", STAGE_OR_REPEATED, folk::folk)
            .honouring(&["target"])
            .provided(&[Needs(&NO_LAST_ROUND)]),
        Case::new("tournament", STAGE_OR_REPEATED, tournament::tournament)
            .honouring(&["strategies", "noise"])
            .provided(&[Needs(&TWO_LIKE_SEATS), Needs(&REPETITION)]),
    ],
    builtins: builtins::BUILTINS,
    conversions: &[needs::TWO_HUNDRED_ROUNDS],
    labels: &["Never"],
};
