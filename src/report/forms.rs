//! The forms of statements and steps, as the help lists them.

pub struct Form {
    /// The words by which it is found, with spaces between them.
    pub topics: &'static str,
    pub syntax: &'static str,
    pub help: &'static str,
}

pub const FORMS: &[Form] = &[
    Form {
        topics: "game",
        syntax: "game Name(a = 1) { STEPS }",
        help: "defines a game; every parameter has a default",
    },
    Form {
        topics: "let",
        syntax: "let x = 1/3; let f(x) = x^2",
        help: "names a value or a function",
    },
    Form {
        topics: "assert",
        syntax: "assert TEST",
        help: "stops the script unless the test holds, and shows both sides",
    },
    Form {
        topics: "import",
        syntax: "import \"file.game\"",
        help: "takes a file's definitions, and skips its asserts and printing",
    },
    Form {
        topics: "for",
        syntax: "for k in xs { … }",
        help: "repeats statements or steps",
    },
    Form {
        topics: "strategy",
        syntax: "strategy Name { State: action -> next }",
        help: "an automaton for a repeated game; the last moves are `own`, `other` and `last[Player]`",
    },
    Form {
        topics: "players",
        syntax: "players Ann, Bob; players Firm[1..n]",
        help: "the first step of a game",
    },
    Form {
        topics: "chooses",
        syntax: "Ann chooses x in {Low, High}",
        help: "a move, kept in `x`; `interval(a, b)` makes it continuous",
    },
    Form {
        topics: "chooses",
        syntax: "Ann chooses { In -> STEP; Out -> STEP }",
        help: "a move with a branch for each action",
    },
    Form {
        topics: "chance",
        syntax: "chance c ~ DISTRIBUTION",
        help: "a chance move; or with branches, `chance { Rain: 1/3 -> STEP; … }`",
    },
    Form {
        topics: "simultaneously",
        syntax: "simultaneously { MOVES }",
        help: "plain moves that are seen only afterwards; `Firm[i]` means every member",
    },
    Form {
        topics: "payoff cost",
        syntax: "payoff 3, -1; payoff Ann = e",
        help: "what the players get; `cost` has the same forms",
    },
    Form {
        topics: "payoffs costs table",
        syntax: "payoffs { TABLE }",
        help: "two players move at once; rows of cells between `|`, under a header",
    },
    Form {
        topics: "zero_sum",
        syntax: "zero_sum",
        help: "a lone number pays the first player, and the other loses it",
    },
    Form {
        topics: "if",
        syntax: "if TEST { STEPS } else { STEPS }",
        help: "chooses steps; `if … then … else …` chooses a value",
    },
    Form {
        topics: "stage play",
        syntax: "stage Name(args) { STEPS }; play Name(args)",
        help: "a named piece of the rules, which may be recursive, and its use",
    },
    Form {
        topics: "end continue",
        syntax: "end; continue",
        help: "the game stops here; what was paid so far is a running payment",
    },
    Form {
        topics: "seen",
        syntax: "MOVE seen by Ann; MOVE seen by nobody",
        help: "who sees a move; without this, everyone does",
    },
    Form {
        topics: "reveal",
        syntax: "reveal VALUE to Bob",
        help: "shows a value, and not the moves behind it",
    },
    Form {
        topics: "infoset",
        syntax: "Ann chooses at infoset NAME …",
        help: "moves with the same name are one information set",
    },
    Form {
        topics: "types type",
        syntax: "types Ann ~ DISTRIBUTION",
        help: "a chance move that only Ann sees; its value is `type(Ann)`",
    },
    Form {
        topics: "prior",
        syntax: "prior { TABLE }",
        help: "two players' correlated types, the first player's as rows",
    },
    Form {
        topics: "state",
        syntax: "state Name(k in 0..9) { STEPS }",
        help: "a state, or a family of them, in a stochastic game",
    },
    Form {
        topics: "transition transitions",
        syntax: "transition STATE_OR_DISTRIBUTION",
        help: "where play goes on; `transitions { TABLE }` says it by cell",
    },
    Form {
        topics: "discount horizon start",
        syntax: "discount 9/10; horizon 10; start STATE",
        help: "how the states' payoffs add up, and where play starts",
    },
    Form {
        topics: "resources uses",
        syntax: "resources { A: load }; Job[i] uses { Fast: [A] }",
        help: "a congestion game",
    },
    Form {
        topics: "network travels flow",
        syntax: "network { S -> T: load }; Driver[i] travels from S to T",
        help: "a congestion game on a graph; `flow 1 from S to T` is a continuum",
    },
    Form {
        topics: "auction",
        syntax: "auction first_price reserve=0",
        help: "an auction: `first_price`, `second_price`, `third_price`, `dutch`, `all_pay`, `attrition` or `optimal`; also `units=`, `utility=`, `value=`, `bids=`",
    },
];
