//! `verify` and `in` accept what the solvers list, and nothing that is far from it.

use std::time::Duration;

use selten::Session;

use crate::common::{examples, output};

/// A query that lists equilibria, and the words with which `verify` asks the same.
const QUERIES: &[(&str, &str)] = &[
    ("equilibria", "nash"),
    ("equilibria one", "nash"),
    ("equilibria pure", "nash"),
    ("equilibria symmetric", "nash"),
    ("equilibria ess", "ess"),
    ("equilibria perfect", "perfect"),
    ("spe", "spe"),
    ("bne", "bne"),
    ("pbe", "pbe"),
    ("sequential", "sequential"),
    ("mpe", "mpe"),
    ("mpe", "nash"),
    ("mpe pure", "mpe"),
];

/// How many equilibria it checked. A query that does not fit the game, or takes long, lists none.
fn check_listed(session: &mut Session, game: &str) -> usize {
    let mut checked = 0;
    for (query, words) in QUERIES {
        session.set_timeout(Some(Duration::from_millis(400)));
        let Ok(count) = session.eval(&format!(
            "let found = {query} of {game}\nlen(found.equilibria)"
        )) else {
            continue;
        };
        session.set_timeout(None);

        for entry in 1..=count.to_string().parse::<usize>().unwrap().min(12) {
            let profile = format!("found.equilibria[{entry}]");

            // With continuous types, `verify` works the beliefs out.
            let has_cutoffs = session.eval(&format!("{profile}.cutoffs")).is_ok();
            let beliefs = if matches!(*words, "pbe" | "sequential") && !has_cutoffs {
                format!("beliefs={profile}.beliefs")
            } else {
                "".into()
            };
            let script = format!(
                "assert (verify {words} of {game} profile={profile} {beliefs}).holds\nassert {profile} in found"
            );
            session
                .run(&script)
                .unwrap_or_else(|error| panic!("{query} of {game}: {error}"));
            checked += 1;
        }
    }
    checked
}

#[test]
fn every_listed_equilibrium_of_every_example_passes_verify() {
    let mut checked = 0;
    // Their trees take long to build in a test, and other tests check their equilibria.
    let is_large = |path: &std::path::Path| {
        ["tic_tac_toe.game", "liars_dice.game"]
            .iter()
            .any(|name| path.ends_with(name))
    };
    for (path, _) in examples().into_iter().filter(|(path, _)| !is_large(path)) {
        let mut session = Session::new();
        session.open(&path).unwrap();
        for game in session.games() {
            checked += check_listed(&mut session, &game.unwrap().name);
        }
    }
    assert!(checked > 300, "{checked}");
}

#[test]
fn irrational_equilibria_pass_at_any_scale_and_in_any_view() {
    for (scale, offset) in [
        ("1", "0"),
        ("10^-15", "0"),
        ("10^15", "0"),
        ("1", "10^6"),
        ("sqrt(2)", "0"),
    ] {
        let pay = format!(
            "payoff P[i] = {offset} + {scale} * (if a[i] == Help then 1 else if Help in a then 2 else 0)"
        );
        let script = format!(
            "game Table(n = 3) {{ players P[1..n]; simultaneously {{ P[i] chooses a[i] in {{Help, Wait}} }}; {pay} }}
             game Tree {{ players P[1..3]; for k in 1..3 {{ P[k] chooses a[k] in {{Help, Wait}} seen by nobody }}
               chance coin ~ uniform(1..2); {pay} }}
             let Counts = Table(n = 12)"
        );
        let mut session = Session::new();
        session.run(&script).unwrap();
        for game in ["Table", "Tree", "Counts"] {
            assert!(check_listed(&mut session, game) > 0, "{game}");
            let near_miss = format!(
                "let p = sqrt(2) / 2 + 1/10
                 assert not (verify nash of {game} profile={{who: {{Help: 1 - p, Wait: p}} for who in (info of {game}).players}}).holds"
            );
            session
                .run(&near_miss)
                .unwrap_or_else(|error| panic!("{scale}, {offset}: {error}"));
        }
    }
}

#[test]
fn one_players_large_payoffs_do_not_hide_anothers_gain() {
    output(
        "let p = 1 / sqrt(2)
         game G {
           players A, B
           simultaneously { A chooses a in 1..2; B chooses b in 1..2 }
           chance coin ~ uniform(1..2)
           payoff if b == 1 then 10^15 else 0, b
         }
         let profile = {A: {1: p, 2: 1 - p}, B: 1}
         assert (verify nash profile=profile).player == B and (verify spe profile=profile).gain > 0.99
         assert not (verify pbe profile=profile).holds
         assert not (verify nash of bimatrix([[10^15, 0], [10^15, 0]], [[1, 2], [1, 2]]) profile={Row: profile[A], Col: 1}).holds",
    );
}

#[test]
fn answers_about_a_rounded_game_pass() {
    let mut session = Session::new();
    session
        .run("let G = bimatrix([[0, sqrt(7)], [sqrt(2), 1]], [[0, sqrt(2)], [sqrt(7), 1]])")
        .unwrap();
    assert!(check_listed(&mut session, "G") > 10);
    output(
        "assert (verify nash of matrix([[sqrt(3), 0], [0, sqrt(3)], [sqrt(3) / 2, sqrt(3) / 2]]) profile={Row: 3, Col: uniform(1..2)}).holds",
    );
}

#[test]
fn a_nash_equilibrium_is_printed_without_the_moves_that_its_own_plans_rule_out() {
    let printed = output(
        "game G {
           players A, B, C
           A chooses { Out -> payoff 2, 0, 0; In -> {
             simultaneously { A chooses a in {Left, Right}; B chooses b in {X, Y}; C chooses c in {U, V} }
             payoff (if a == Left then 1 else 0), 0, 0
           } }
         }
         equilibria",
    );
    assert!(
        printed.contains("Start: Out") && !printed.contains("Left") && !printed.contains("Right"),
        "{printed}"
    );
}
