//! The queries as a user writes them.

use crate::common::{error, output, refused};

const VOLUNTEER: &str = "game Volunteer(n = 3) {
  players Witness[1..n]
  simultaneously { Witness[i] chooses act[i] in {Help, Watch} }
  payoff Witness[i] = if act[i] == Help then 1 else if Help in act then 2 else 0
}
";

const MAJORITY: &str = "game Majority {
  players A, B, C
  simultaneously { A chooses a in {Yes, No}; B chooses b in {Yes, No}; C chooses c in {Yes, No} }
  let passes = if count([a, b, c], Yes) >= 2 then 1 else 0
  payoff passes, passes, 1 - passes
}
";

const LINKS: &str = "game Links(n = 2) {
  players Driver[1..n]
  network { Fast = S -> T: load; Slow = S -> T: 3/2 * load }
  Driver[i] travels from S to T
}
";

#[test]
fn printed_answers() {
    insta::assert_snapshot!(output(&format!(
        "{VOLUNTEER}explain equilibria symmetric\nequilibria pure of Volunteer(n = 7)\nanarchy pure\n{MAJORITY}equilibria\n\
         {LINKS}show\nequilibria\npotential\npotential of matrix([[1, -1], [-1, 1]])"
    )));
}

#[test]
fn a_large_family_answers_without_its_table() {
    output(&format!(
        "{VOLUNTEER}let Many = Volunteer(n = 60)
        let lone = {{Witness[i]: if i == 7 then Help else Watch for i in 1..60}}
        assert (equilibria pure).count == 60 and lone in (equilibria pure) and not (lone in (equilibria symmetric))
        assert (verify nash profile=lone).holds and (verify strict profile=lone).holds
        assert (expected profile=lone).payoffs[7] == 1 and (anarchy pure).ratio == 1
        assert (best_response player=Witness[1] profile=lone).actions == [Watch]
        assert (verify profile=(equilibria symmetric).equilibria[1]).holds
        assert (potential).function(lone) == 59 and (info).nodes == 2^61 - 1
        assert len(keys((dominated).actions[Witness[1]])) == 0"
    ));
    assert!(
        error(&format!("{VOLUNTEER}equilibria of Volunteer(n = 60)"))
            .contains("`equilibria symmetric`")
    );
}

#[test]
fn membership_covers_the_inside_of_a_continuum() {
    output(&format!(
        "{MAJORITY}let all = equilibria
        assert all.complete and not all.finite and all.components == 2
        assert {{A: Yes, B: Yes, C: {{Yes: 1/3, No: 2/3}}}} in all and not ({{A: No, B: No, C: Yes}} in all)
        assert (equilibria undominated).payoffs == [(1, 1, 0)]"
    ));
}

#[test]
fn a_curved_continuum_is_given_by_its_conditions() {
    output(
        "game Curve { players A, B, C
          simultaneously { A chooses a in {U, V}; B chooses b in {U, V}; C chooses c in {U, V} }
          payoff 0, 0, (if c == V then 1 else if a == U and b == U then 2 else 0) }
        let all = equilibria
        assert not all.finite and not all.polyhedral and all.complete and all.components == 1
        assert {A: {U: 5/7, V: 2/7}, B: {U: 7/10, V: 3/10}, C: {U: 1/9, V: 8/9}} in all",
    );
}

#[test]
fn a_cycle_in_a_family_brings_every_player_back() {
    output(
        "game Ring { players P[1..3]
          simultaneously { P[i] chooses x[i] in 0..2 }
          payoff P[i] = count(x, (x[i] + 2) % 3) - count(x, (x[i] + 1) % 3) }
        let cycle = (potential).cycle
        assert len(cycle) >= 4 and len(distinct(cycle)) == len(cycle)
        for k in 1..len(cycle) {
          let before = cycle[k]
          let after = cycle[k % len(cycle) + 1]
          let movers = [p for p in 1..3 if before[p] != after[p]]
          assert len(movers) == 1
          assert (expected profile=after).payoffs[movers[1]] > (expected profile=before).payoffs[movers[1]]
        }",
    );
}

#[test]
fn flows_with_falling_costs_ties_and_roots() {
    output(
        "game Bus { network { Car = S -> T: 1; Bus = S -> T: 2 - 2 * load }; flow 1 from S to T }
        assert (equilibria).count == 3 and (anarchy).worst == 1 and (anarchy).optimum == 0
        game Tied { network { S -> T: 1; S -> T: 1 }; flow 2 from S to T }
        assert not (equilibria).finite and (equilibria).count == 2
        game Root { network { Flat = S -> T: 1; Bent = S -> T: 2 * sqrt(load) }; flow 1 from S to T }
        assert near((equilibria).equilibria[1].loads[Bent], 1/4, 1e-9) and near((anarchy).ratio, 27/26, 1e-9)
        assert near((potential).function(Bent), 4/3, 1e-8)",
    );
}

#[test]
fn slips_are_refused() {
    let trip = |edges: &str, rest: &str| {
        format!("game G {{\nplayers D[1..2]\nnetwork {{ {edges} }}\n{rest}\n}}\nshow")
    };
    refused(
        &trip("T -> S: 1", "D[i] travels from S to T"),
        4,
        &["no path from S to T"],
    );
    refused(
        &trip("S -> T: 1 / (load - 2)", "D[i] travels from S to T"),
        3,
        &["S-T", "load of 2"],
    );
    refused(
        &trip("S -> T: 1", "D[1] travels from S to T"),
        1,
        &["D[2] has no choices"],
    );
    refused(&trip("S -> T: 1", "flow 1 from S to T"), 4, &["no players"]);
    refused(
        &trip("R = S -> T: 1", "D[i] uses { Both: [R, R] }"),
        4,
        &["twice"],
    );
    refused(
        "assert (anarchy of matrix([[1, -1], [-1, 1]])).ratio == 1",
        1,
        &["not positive", "`optimum`"],
    );
    refused(
        "anarchy pure of matrix([[1, -1], [-1, 1]])",
        1,
        &["no pure equilibrium"],
    );
    refused("qre of matrix([[1]]) lambda=-1", 1, &["negative"]);
    assert!(error(&format!("{MAJORITY}equilibria symmetric")).contains("needs a symmetric game"));
}

/// Only the others' sum modulo 3 matters, so 60 players have the levels of 4, whose table is built.
#[test]
fn security_levels_by_counts_are_those_of_the_table() {
    let game = |name: &str, players: usize, extra: &str| {
        format!(
            "game {name} {{
               players P[1..{players}]
               simultaneously {{ P[i] chooses x[i] in 0..1 }}
               payoff P[i] = (if x[i] == 1 then (sum(x) - 1) % 3 else 3 - 2 * (sum(x) % 3)) {extra}
             }}\n"
        )
    };
    output(&format!(
        "{}{}for pair in [[maxmin of G for G in [Many, Few]], [maxmin pure of G for G in [Many, Few]],
                          [minmax of G for G in [Many, Few]], [minmax pure of G for G in [Many, Few]]] {{
           assert pair[1].values[1] == pair[2].values[1] and pair[1].method == \"counts\" and pair[2].method != \"counts\"
         }}
         assert (maxmin of Many).strategies[P[60]] == (maxmin of Few).strategies[P[1]]
         assert all([len(others) == 59 for others in keys((minmax of Many).punishments[P[2]])])",
        game("Many", 60, ""),
        game("Few", 4, "+ 0 * i"),
    ));
}
