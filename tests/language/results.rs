//! `show`, `info`, `expected`, `best_response` and `verify` answer alike for every kind of game.

use crate::common::output;

/// A game named G, in which `player` gains `gain` by leaving `unstable`.
struct Case {
    game: &'static str,
    equilibrium: &'static str,
    unstable: &'static str,
    player: &'static str,
    gain: &'static str,
}

const TABLE: Case = Case {
    game: "game G { players A, B; simultaneously { A chooses a in 0..1; B chooses b in 0..1 }; payoff 2 * a, b }",
    equilibrium: "{A: 1, B: 1}",
    unstable: "{A: 0, B: 1}",
    player: "A",
    gain: "2",
};

const TREE: Case = Case {
    game: "game G { players A, B; A chooses a in 0..1; B chooses b in 0..1; payoff 2 * a, b }",
    equilibrium: "{A: 1, B: {0: 1, 1: 1}}",
    unstable: "{A: 0, B: {0: 1, 1: 1}}",
    ..TABLE
};

const FAMILY: Case = Case {
    game: "game G { players P[1..20]; simultaneously { P[i] chooses x[i] in 0..1 }; payoff P[i] = x[i] + sum(x) }",
    equilibrium: "{P[i]: 1 for i in 1..20}",
    unstable: "{P[i]: (if i == 3 then 0 else 1) for i in 1..20}",
    player: "P[3]",
    gain: "2",
};

const CONGESTION: Case = Case {
    game: "game G { players P[1..2]; resources { L: load; R: 2 * load - 1 }; P[i] uses [L, R] }",
    equilibrium: "{P[1]: L, P[2]: R}",
    unstable: "{P[1]: R, P[2]: R}",
    player: "P[1]",
    gain: "2",
};

const CONTINUOUS: Case = Case {
    game: "game G { players A, B; simultaneously { A chooses a in interval(0, 1); B chooses b in interval(0, 1) }; payoff 2 * a, b }",
    ..TABLE
};

const STATES: Case = Case {
    game: "game G { players A; discount 1/2; state S { A chooses a in 0..1; payoff a; transition S } }",
    equilibrium: "{A: {S: 1}}",
    unstable: "{A: {S: 0}}",
    ..TABLE
};

const REPEATED: Case = Case {
    game: "let G = repeated(bimatrix([[0, 0], [1, 1]], [[0, 1], [0, 1]]), discount = 1/2)",
    equilibrium: "{Row: always(2), Col: always(2)}",
    unstable: "{Row: always(1), Col: always(2)}",
    player: "Row",
    gain: "2",
};

/// It has no `best_response`.
const TRAFFIC: Case = Case {
    game: "game G { network { Wide = S -> T: 3; Narrow = S -> T: load }; flow 1 from S to T }",
    equilibrium: "{Narrow: 1}",
    unstable: "{Wide: 1}",
    player: "\"S to T\"",
    gain: "3",
};

/// It has no `best_response` and no `expected`.
const AUCTION: Case = Case {
    game: "game G { players P[1..2]; types P[i] ~ uniform(0, 1); auction first_price }",
    equilibrium: "{P[i]: v => v / 2 for i in 1..2}",
    unstable: "{P[i]: v => v for i in 1..2}",
    player: "P[1]",
    gain: "1/4",
};

const WITH_RESPONSES: [Case; 7] = [
    TABLE, TREE, FAMILY, CONGESTION, CONTINUOUS, STATES, REPEATED,
];

impl Case {
    /// Asks a question whose answer, `r`, must make the claim true. Returns what it prints.
    #[track_caller]
    fn ask(&self, question: &str, claim: &str) -> String {
        output(&format!(
            "{}\nlet r = {question}\nassert {claim}\nr",
            self.game
        ))
    }

    fn assert_verdicts(&self, concept: &str) {
        let Case {
            equilibrium,
            unstable,
            player,
            gain,
            ..
        } = self;
        let is_told = "(r.exact or r.method == \"search\") and r.method != \"\"";
        let text = self.ask(
            &format!("verify {concept} of G profile={equilibrium}"),
            &format!("r.holds and r.gain == 0 and {is_told}"),
        );
        assert!(text.starts_with("This profile is a "), "{text}");

        let deviates = format!(
            "r.player == {player} and abs(r.gain - {gain}) < 1e-6 and len([r.deviation]) == 1 and {is_told}"
        );
        let text = self.ask(
            &format!("verify {concept} of G profile={unstable}"),
            &format!("not r.holds and {deviates}"),
        );
        assert!(text.starts_with("This profile is not a "), "{text}");
        let verb = if self.game.contains("load") {
            " saves "
        } else {
            " gains "
        };
        assert!(text.contains(verb), "{text}");

        // A gain that is allowed is told all the same.
        let text = self.ask(
            &format!("verify {concept} of G profile={unstable} epsilon=5"),
            &format!("r.holds and {deviates}"),
        );
        assert!(text.contains(", within 5") && text.contains(verb), "{text}");
    }
}

#[test]
fn verify_names_the_player_the_deviation_and_the_gain() {
    for case in WITH_RESPONSES.iter().chain(&[TRAFFIC, AUCTION]) {
        case.assert_verdicts("nash");
    }
    TREE.assert_verdicts("pbe");
}

#[test]
fn expected_gives_payoffs() {
    for case in WITH_RESPONSES.iter().chain(&[TRAFFIC]) {
        let Case {
            equilibrium,
            unstable,
            player,
            ..
        } = case;
        let before = format!("(expected of G profile={unstable}).payoffs[{player}]");
        let text = case.ask(
            &format!("expected of G profile={equilibrium}"),
            &format!("r.payoffs[{player}] > {before} and r.exact and r.method != \"\""),
        );
        assert!(text.starts_with("Expected "), "{text}");
    }
}

#[test]
fn a_best_response_pays_what_the_deviation_gains() {
    for case in WITH_RESPONSES {
        let Case {
            unstable,
            player,
            gain,
            ..
        } = case;
        let before = format!("(expected of G profile={unstable}).payoffs[{player}]");
        let text = case.ask(
            &format!("best_response of G player={player} profile={unstable}"),
            &format!("r.payoff == {before} + {gain} and len([r.strategy]) == 1 and r.exact and r.method != \"\""),
        );
        assert!(
            text.starts_with(&format!("{player}'s best response in ")),
            "{text}"
        );
    }
}

#[test]
fn show_and_info_name_the_players() {
    for case in WITH_RESPONSES.iter().chain(&[TRAFFIC, AUCTION]) {
        let text = case.ask(
            "info of G",
            "r.perfect_recall and not r.zero_sum and r.perfect_information in [true, false]",
        );
        assert!(text.contains("It is not zero-sum"), "{text}");
        let text = case.ask("show of G", "r.players == (info of G).players");
        assert!(text.lines().next().unwrap().contains(": "), "{text}");
    }
}

#[test]
fn actions_that_only_rounding_tells_apart_tie() {
    output(
        "let g = bimatrix([[sqrt(2) * 3, 0], [sqrt(18) + 1e-11, 0]], [[1, 0], [1, 0]])
        assert (best_response of g player=Row profile={Col: 1}).actions == [1, 2]
        assert not (verify strict of g profile={Row: 2, Col: 1}).holds",
    );
}

#[test]
fn rounded_traffic_is_held_to_the_rounded_rule() {
    output(
        "game G { network { Wide = S -> T: sqrt(2); Narrow = S -> T: 3 * sqrt(2) * load }; flow 1 from S to T }
        assert (verify of G profile={Wide: 2/3, Narrow: 1/3}).holds",
    );
}
