//! The records of the queries that many kinds of game answer. Each kind adds its cases in its own folder.

use crate::query::common::listing;
use crate::runtime::catalogue::{Area, Field, Query, QueryOption, Shape, Word};

pub const ONE: Word = Word::new("one", "just one, which is often much quicker to find");
pub const PURE: Word = Word::new("pure", "only those in which nobody mixes");
pub const SYMMETRIC: Word = Word::new("symmetric", "only those in which all play alike");
pub const UNDOMINATED: Word = Word::new(
    "undominated",
    "only those that use no weakly dominated strategy",
);
pub const OUTCOMES: Word = Word::new(
    "outcomes",
    "one entry for each path of play, however ties off it are broken",
);

/// The words of every query that lists equilibria.
pub const LISTING_WORDS: &[Word] = &[ONE, PURE, SYMMETRIC, UNDOMINATED, OUTCOMES];

pub const PROFILE: QueryOption =
    QueryOption::new("profile", Shape::Any, "a map from players to strategies");
pub const PLAYER: QueryOption =
    QueryOption::new("player", Shape::Label, "the player that it is about");
const PLAYERS: Field = Field::new("players", Shape::Any, "the players, in order");
pub const PAYOFFS: Field = Field::new("payoffs", Shape::Numbers, "by player");
pub const COSTS: Field = Field::new(
    "costs",
    Shape::Numbers,
    "by player, in a game written in costs",
);
pub const STRATEGIES: Field =
    Field::new("strategies", Shape::Profile, "a strategy for each player");

pub static AREA: Area = Area {
    queries: &[
        Query {
            name: "show",
            help: "The game's table, tree or states.",
            example: "show of matrix([[1, -1], [-1, 1]])",
            fields: &[PLAYERS],
            ..Query::BLANK
        },
        Query {
            name: "info",
            help: "The game's size and shape.",
            example: "info of matrix([[1, -1], [-1, 1]])",
            fields: &[
                PLAYERS,
                Field::new("nodes", Shape::Count, "the nodes of its tree, leaves too"),
                Field::new(
                    "infosets",
                    Shape::Count,
                    "the information sets of all players",
                ),
                Field::new(
                    "subgames",
                    Shape::Count,
                    "the subgames, the whole game among them",
                ),
                Field::new("zero_sum", Shape::Truth, "the payoffs always add up to 0"),
                Field::new("symmetric", Shape::Truth, "the players can swap places"),
                Field::new(
                    "perfect_recall",
                    Shape::Truth,
                    "nobody forgets what they saw or did",
                ),
                Field::new(
                    "perfect_information",
                    Shape::Truth,
                    "every information set is one node",
                ),
            ],
            ..Query::BLANK
        },
        Query {
            name: "expected",
            help: "What a profile pays, and how play goes under it.",
            example: "expected of matrix([[3, -1], [-2, 1]]) profile={Row: 1, Col: {1: 1/2, 2: 1/2}}",
            options: &[PROFILE.required()],
            fields: &[
                PAYOFFS,
                COSTS,
                Field::new(
                    "outcome",
                    Shape::Distribution,
                    "the distribution over plays",
                ),
                Field::new(
                    "error",
                    Shape::Number,
                    "with continuous types, how far a payoff may be off",
                ),
                Field::EXACT,
                Field::METHOD,
            ],
            ..Query::BLANK
        },
        Query {
            name: "best_response",
            help: "What a player does best to do against the others' strategies.",
            example: "best_response of matrix([[3, -1], [-2, 1]]) player=Row profile={Col: 2}",
            options: &[PLAYER.required(), PROFILE],
            fields: &[
                Field::new(
                    "actions",
                    Shape::List(&Shape::Any),
                    "all the best actions, where the player moves once",
                ),
                Field::new("strategy", Shape::Any, "one best strategy"),
                Field::new("payoff", Shape::Number, "what it pays"),
                Field::EXACT,
                Field::METHOD,
            ],
            ..Query::BLANK
        },
        Query {
            name: "verify",
            help: "Whether a profile is an equilibrium of the kind that its words name, and if not, who deviates.",
            example: "verify nash of matrix([[3, -1], [-2, 1]]) profile={Row: 1, Col: 1}",
            words: &[
                Word::new("nash", "a Nash equilibrium"),
                Word::new("equilibria", "the same as `nash`"),
            ],
            options: &[
                PROFILE.required(),
                QueryOption::new("epsilon", Shape::Number, "the gain that is still allowed"),
            ],
            fields: &[
                Field::new("holds", Shape::Truth, "whether it is one"),
                Field::new("player", Shape::Any, "if not, who gains most by deviating"),
                Field::new("deviation", Shape::Any, "what they would do"),
                Field::new(
                    "gain",
                    Shape::Number,
                    "what they would gain; 0 if nobody does",
                ),
                Field::EXACT,
                Field::METHOD,
            ],
            ..Query::BLANK
        },
        Query {
            name: "equilibria",
            help: "All Nash equilibria. A continuum is listed by its corners.",
            example: "equilibria of bimatrix([[2, 0], [0, 1]], [[1, 0], [0, 2]])",
            words: LISTING_WORDS,
            fields: listing::FIELDS,
            ..Query::BLANK
        },
        Query {
            name: "value",
            help: "The value of a two-player constant-sum game, and strategies that secure it.",
            example: "value of matrix([[3, -1], [-2, 1]])",
            fields: &[
                Field::new("value", Shape::Number, "the first player's payoff"),
                STRATEGIES,
                Field::EXACT,
                Field::METHOD,
            ],
            ..Query::BLANK
        },
        Query {
            name: "spe",
            help: "The subgame-perfect equilibria, with every way of breaking ties.",
            example: "game Entry {\n  players Entrant, Incumbent\n  Entrant chooses {\n    Out -> payoff 0, 2\n    In -> Incumbent chooses { Fight -> payoff -1, -1; Share -> payoff 1, 1 }\n  }\n}\nspe",
            words: LISTING_WORDS,
            fields: listing::FIELDS,
            ..Query::BLANK
        },
        Query {
            name: "bne",
            help: "The Bayes–Nash equilibria, with each type's interim payoff.",
            example: "game Guess {\n  players Ann, Bob\n  types Ann ~ {High: 2/3, Low: 1/3}\n  simultaneously { Ann chooses a in {Act, Wait}; Bob chooses b in {Act, Wait} }\n  payoff (if (a == Act) == (type(Ann) == High) then 1 else 0), (if a == b then 1 else 0)\n}\nbne",
            words: LISTING_WORDS,
            fields: listing::FIELDS,
            ..Query::BLANK
        },
    ],
    ..Area::EMPTY
};

pub const PERFECT: Word = Word::new(
    "perfect",
    "trembling-hand perfect; in a tree, with trembles at each information set",
);
