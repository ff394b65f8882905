use crate::common::{output, refused};

const CHICKEN: &str = "game Chicken {\n players Row, Col\n payoffs {\n | Swerve | Dare\n Swerve | 6, 6 | 2, 7\n Dare | 7, 2 | 0, 0\n }\n}\n";
const TIED: &str = "game Tied {\n players Row, Col\n payoffs {\n | L | R\n T | 3, 3 | 3, 3\n M | 2, 2 | 5, 6\n B | 0, 3 | 6, 1\n }\n}\n";
const FIRMS: &str = "game Firms {\n players A, B, C\n simultaneously { A chooses a in 0..1; B chooses b in 0..1; C chooses c in 0..1 }\n cost a + 2 * (1 - a * b), b + 2 * (1 - b * c), c + 3 * (1 - a * c)\n}\n";

fn answers(game: &str, queries: &[&str]) -> String {
    queries
        .iter()
        .map(|query| format!("> {query}\n{}\n", output(&format!("{game}{query}"))))
        .collect()
}

#[test]
fn answers_read_well() {
    let two = [
        "show",
        "info",
        "equilibria",
        "equilibria ess",
        "maxmin",
        "minmax pure",
        "correlated",
        "correlated coarse corners",
        "pareto",
        "commit player=Col",
        "equilibria maximize=sum",
        "verify correlated profile=(Dare, Dare)",
    ];
    insta::assert_snapshot!("chicken", answers(CHICKEN, &two));
    let tied = [
        "equilibria",
        "equilibria perfect",
        "eliminate weak",
        "verify strict profile={Row: T, Col: L}",
    ];
    insta::assert_snapshot!("tied", answers(TIED, &tied));
    let three = [
        "show",
        "equilibria pure",
        "equilibria strong",
        "minmax",
        "correlated",
        "rationalizable",
    ];
    insta::assert_snapshot!("firms", answers(FIRMS, &three));
}

#[test]
fn the_working_uses_the_games_own_numbers() {
    let two = [
        "explain equilibria",
        "explain correlated",
        "explain maxmin",
        "explain commit player=Row",
        "explain pareto",
        "explain verify nash profile={Row: Dare, Col: {Swerve: 1/2, Dare: 1/2}}",
        "explain equilibria maximize=sum method=milp",
    ];
    insta::assert_snapshot!(
        "working",
        answers(CHICKEN, &two)
            + &answers(
                "",
                &[
                    "explain eliminate of bimatrix([[3, 0], [0, 3], [1, 1]], [[1, 0], [3, 2], [0, 5]])"
                ]
            )
    );
}

#[test]
fn payoffs_that_floats_cannot_tell_apart_are_told_apart() {
    output(
        "let tiny = 1e-30
         assert (equilibria of bimatrix([[1 + tiny, 0], [1, 0]], [[1, 0], [1, 0]])).payoffs == [(1 + tiny, 1)]
         assert (value of matrix([[1 + tiny, 1], [1, 1 + 2 * tiny]])).value == 1 + 2 * tiny / 3
         let identity(n) = [[if i == j then 1e-400 else 0 for j in 1..n] for i in 1..n]
         assert (equilibria of bimatrix(identity(8), identity(8))).count == 255
         assert (value of matrix(identity(20))).value == 1e-400 / 20",
    );
}

#[test]
fn each_listed_equilibrium_is_verified_under_its_own_word_and_no_other_is() {
    for game in [CHICKEN, TIED] {
        for word in [
            "pure",
            "strict",
            "stable",
            "strong",
            "dominant",
            "undominated",
            "perfect",
        ] {
            output(&format!(
                "{game}assert all([(verify {word} profile=e).holds == (e in (equilibria {word})) for e in (equilibria).equilibria])"
            ));
        }
    }
    output(&format!(
        "{CHICKEN}assert [(verify ess profile=e).holds for e in (equilibria).equilibria] == [false, false, true]"
    ));
}

#[test]
fn actions_correspond_by_name_in_a_symmetric_game() {
    output(
        "game Swapped {\n players Row, Col\n payoffs {\n | Dare | Swerve\n Swerve | 2, 7 | 6, 6\n Dare | 0, 0 | 7, 2\n }\n}
         assert (info).symmetric and (equilibria symmetric).payoffs == [(14/3, 14/3)] and (equilibria ess).count == 1
         assert (equilibria one symmetric).equilibria[1].strategies[Col][Dare] == 1/3",
    );
}

#[test]
fn a_lone_player_is_a_game_too() {
    output(
        "game Alone { players Ann; Ann chooses x in 1..3; payoff Ann = min(x, 2) }
         show
         assert (equilibria pure).count == 2 and (maxmin).values[Ann] == 2 and (minmax).values[Ann] == 2
         assert (best_response player=Ann).actions == [2, 3] and (eliminate).actions[Ann] == [2, 3]
         assert len((correlated corners).corners) == 2",
    );
}

#[test]
fn slips_are_refused_with_their_cause() {
    let line = CHICKEN.lines().count() + 1;
    let refuse = |query: &str, words: &[&str]| refused(&format!("{CHICKEN}{query}"), line, words);
    refuse(
        "value",
        &["needs a constant-sum game", "maxmin", "(Swerve, Dare)"],
    );
    refuse("correlated maximize=u => u[Row] * u[Col]", &["not linear"]);
    refuse("equilibria maximize=min", &["not linear"]);
    refuse(
        "correlated maximize=sum minimize=sum",
        &["does not go with"],
    );
    refuse(
        "verify correlated profile={Dare: 1}",
        &["not a tuple of 2 actions"],
    );
    refuse(
        "verify nash profile={Row: Dare}",
        &["does not say what Col does"],
    );
    refuse(
        "verify nash profile=(Dare, Dare) epsilon=-1",
        &["cannot be negative"],
    );
    refuse(
        "equilibria ess of matrix([[1, 2]])",
        &["needs a symmetric game"],
    );
    refused(
        &format!("{FIRMS}commit player=A"),
        FIRMS.lines().count() + 1,
        &["needs two players"],
    );
}
