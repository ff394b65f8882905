//! The queries as users write them.

use crate::common::{output, refused};

const BEER: &str = "game BeerQuiche(strong = 9/10) {
  players Sender, Receiver
  types Sender ~ {Strong: strong, Weak: 1 - strong}
  Sender chooses meal in {Beer, Quiche}
  Receiver chooses reply in {Duel, Retreat}
  let tough = type(Sender) == Strong
  payoff Sender = (if tough == (meal == Beer) then 1 else 0) + (if reply == Retreat then 2 else 0)
  payoff Receiver = if tough == (reply == Retreat) then 1 else 0
}
let pool(meal, beer, quiche) = {Sender: {Strong: meal, Weak: meal}, Receiver: {Beer: beer, Quiche: quiche}}
";

/// The entrant does not know the market, so entering says nothing of it.
const BLIND: &str = "game Blind {
  players Entrant, Incumbent
  chance market ~ {Big: 1/2, Small: 1/2} seen by nobody
  Entrant chooses {
    Out -> payoff 2, 10
    In -> Incumbent chooses {
      Fight -> payoff 0, 5
      Share -> payoff 5, if market == Big then 2 else 10
    }
  }
}
let scared = {Entrant: Out, Incumbent: Fight}
";

#[test]
fn a_signalling_game_is_told_family_by_family() {
    insta::assert_snapshot!(output(&format!(
        "{BEER}pbe d1\nexplain pbe of BeerQuiche(strong = 1/5)"
    )));
}

#[test]
fn verify_d1_tests_given_beliefs_and_finds_only_those_that_pass() {
    output(&format!(
        "{BEER}let beer = pool(Beer, Retreat, Duel)
         let doubtful = {{Receiver: {{Quiche: {{Strong: 1/3, Weak: 2/3}}}}}}
         assert (verify intuitive profile=beer beliefs=doubtful).holds
         assert (verify d1 profile=beer beliefs=doubtful).condition == Criterion
         assert (verify d1 profile=beer).beliefs[Receiver][Quiche][Weak] == 1"
    ));
}

#[test]
fn verify_names_the_condition_that_fails() {
    let condition = |query: &str| output(&format!("{BEER}(verify {query}).condition"));
    let believing =
        |signal: &str| format!("beliefs={{Receiver: {{{signal}: {{Strong: 3/5, Weak: 2/5}}}}}}");
    assert_eq!(
        condition("pbe profile=pool(Beer, Retreat, Retreat)"),
        "Rationality\n"
    );
    assert_eq!(
        condition(&format!(
            "pbe profile=pool(Beer, Retreat, Duel) {}",
            believing("Quiche")
        )),
        "Rationality\n"
    );
    assert_eq!(
        condition(&format!(
            "pbe profile=pool(Beer, Retreat, Duel) {}",
            believing("Beer")
        )),
        "BayesOnPath\n"
    );
    assert_eq!(
        condition("intuitive profile=pool(Quiche, Duel, Retreat)"),
        "Criterion\n"
    );
    output(
        "game Hidden {
           players Ann, Bob
           Ann chooses {
             Out -> payoff 2, 0
             In -> { Ann chooses a in {L, R} seen by nobody
                     Bob chooses b in {U, D, Never}
                     payoff 0, if b == Never then -1 else if (a == L) == (b == U) then 1 else 0 }
           }
         }
         let stay(reply) = {Ann: {Start: Out, In: L}, Bob: reply}
         assert (verify pbe weak profile=stay(D) beliefs={Bob: R}).holds
         assert (verify pbe profile=stay(D) beliefs={Bob: R}).condition == BayesOffPath
         assert (verify pbe weak profile=stay(Never)).condition == Beliefs
         assert (verify pbe profile=stay(D) epsilon=1).holds and (verify pbe profile=stay(D)).gain == 1",
    );
}

#[test]
fn verify_names_the_largest_gain_that_epsilon_allows() {
    output(
        "game Relay(early = 1, late = 1) {
           players Ann, Bob
           Ann chooses {
             Stop -> payoff early, 0
             Pass -> Bob chooses { Keep -> payoff 0, late; Drop -> payoff 0, 0 }
           }
         }
         let lazy = {Ann: Pass, Bob: Drop}
         let first = verify pbe of Relay(early = 3, late = 1) profile=lazy epsilon=5
         assert first.holds and first.gain == 3 and first.player == Ann and first.deviation == Stop
         let second = verify sequential of Relay(early = 1, late = 3) profile=lazy epsilon=5
         assert second.holds and second.gain == 3 and second.player == Bob",
    );
}

#[test]
fn only_sequential_forbids_signalling_what_one_does_not_know() {
    let asserts = "assert scared in (pbe) and not (scared in (sequential)) and (sequential).complete and (pbe).complete
                   assert (sequential).payoffs == [(5, 6)] and (pbe).payoffs == [(2, 10), (5, 6)]";
    insta::assert_snapshot!(output(&format!(
        "{BLIND}{asserts}\npbe\nverify sequential profile=scared"
    )));
}

#[test]
fn tables_and_bayesian_games_have_beliefs_too() {
    output(
        "let battle = pbe of bimatrix([[2, 0], [0, 1]], [[1, 0], [0, 2]])
         assert battle.count == 3 and battle.equilibria[3].beliefs[Col][Start] == {1: 2/3, 2: 1/3}
         game Investors {
           players Ann, Bob
           prior {
                  | High | Low
             High | 0.4  | 0.1
             Low  | 0.1  | 0.4
           }
           let gain = if type(Ann) == High and type(Bob) == High then 3 else -1
           payoffs {
                    | Invest     | Wait
             Invest | gain, gain | -2, 0
             Wait   | 0, -2      | 0, 0
           }
         }
         assert (pbe).payoffs == (bne).payoffs and (sequential symmetric).count == (bne symmetric).count
         assert (pbe).equilibria[1].beliefs[Ann][High] == {High: 4/5, Low: 1/5}",
    );
}

#[test]
fn a_type_that_never_occurs_is_never_believed_in() {
    output(&format!(
        "{BEER}assert (pbe of BeerQuiche(strong = 1)).count == 1\nassert (pbe vary=strong from=0 to=1).breakpoints == [1/2]"
    ));
}

#[test]
fn an_irrational_bayesian_equilibrium_is_exact() {
    output(
        "game Jury(n = 3) {
           players Juror[1..n]
           chance truth ~ uniform({Guilty, Innocent}) seen by nobody
           let damning = if truth == Guilty then 4/5 else 1/5
           types Juror[i] ~ {Sure: damning, Doubt: 1 - damning}
           simultaneously { Juror[i] chooses vote[i] in {Convict, Acquit} }
           let jailed = not (Acquit in vote)
           payoff Juror[i] = if jailed and truth == Innocent then -9/10 else if not jailed and truth == Guilty then -1/10 else 0
         }
         let jury = bne symmetric of Jury(n = 5)
         let mixed = [e for e in jury.equilibria if near(e.strategies[Juror[1]][Doubt][Convict], 0.176235223, 1e-8)]
         assert jury.exact and jury.complete and len(mixed) == 1 and mixed[1] in jury
         let interim = mixed[1].interim[Juror[2]]
         assert near((interim[Sure] + interim[Doubt]) / 2, mixed[1].payoffs[2], 1e-12)",
    );
}

#[test]
fn regimes_print_as_formulas_and_an_irrational_breakpoint_is_solved_exactly() {
    let script = "game Root(x = 1) {
                    players Row, Col
                    payoffs {
                        | L      | R
                      T | x^2, 0 | 0, 1
                      B | 2, x   | 1, 0
                    }
                  }
                  let all = equilibria vary=x from=1 to=2
                  assert all.at(all.breakpoints[1]).exact and not all.at(all.breakpoints[1]).finite
                  explain equilibria vary=x from=1 to=2";
    insta::assert_snapshot!(output(script));
}

#[test]
fn slips_are_refused() {
    let beliefs = |given: &str| {
        format!("{BEER}verify pbe profile=pool(Beer, Retreat, Duel) beliefs={{Receiver: {given}}}")
    };
    refused(
        &beliefs("{Quiche: {Strong: 1/2, Weak: 1/3}}"),
        11,
        &["5/6", "Receiver at Quiche"],
    );
    refused(&beliefs("{Quiche: Duel}"), 11, &["Duel", "Strong"]);
    refused(&beliefs("{Duel: Weak}"), 11, &["information set", "Quiche"]);
    refused(
        &format!(
            "{BEER}verify pbe profile={{Sender: {{Strong: Beer, Weak: Beer}}, Receiver: {{Beer: Duel}}}}"
        ),
        11,
        &["Quiche"],
    );
    refused(&format!("{BEER}pbe intuitive d1"), 11, &["d1"]);
    refused(
        &format!("{BLIND}pbe intuitive"),
        13,
        &["signalling game", "sequential"],
    );
    let forgetful = "game Driver {\n players Ann\n Ann chooses at infoset X {\n Exit -> payoff 0
                     On -> Ann chooses at infoset X { Exit -> payoff 4; On -> payoff 1 } } }\n";
    refused(
        &format!("{forgetful}sequential"),
        6,
        &["perfect recall", "strategic"],
    );

    refused(
        &format!("{BEER}pbe vary=weak from=0 to=1"),
        11,
        &["no parameter weak", "strong"],
    );
    refused(
        &format!("{BEER}pbe vary=strong from=1 to=0"),
        11,
        &["less than"],
    );
    refused(
        &format!("{BEER}pbe vary=strong from=0 to=2"),
        11,
        &["negative"],
    );
    refused(
        &format!("{BEER}equilibria strict vary=strong from=0 to=1"),
        11,
        &["`strict` needs a table"],
    );
    let table = |cell: &str| {
        format!(
            "game G(x = 1) {{\n players A, B\n payoffs {{\n | L\n T | {cell}, 0\n }}\n}}\nequilibria vary=x from=0 to=3"
        )
    };
    refused(&table("(if x > 1 then 1 else 0)"), 5, &["sweep"]);
    refused(&table("1/(x - 2)"), 8, &["divides by zero at 2"]);
}

#[test]
fn irrational_equilibria_of_a_subgame_are_carried_up() {
    output(
        "game Alarm {
           players Caller, Witness[1..3]
           Caller chooses {
             Quiet -> { payoff Caller = 9/10; payoff Witness[i] = 0 }
             Shout -> {
               simultaneously { Witness[i] chooses act[i] in {Help, Watch} }
               payoff Caller = if Help in act then 1 else 0
               payoff Witness[i] = if act[i] == Help then 1 else if Help in act then 2 else 0
             }
           }
         }
         let all = spe
         assert all.count == 7 and all.complete and all.exact and (sequential).count == 7
         assert any([near(e.strategies[Witness[1]][Watch], sqrt(1/2), 1e-12) for e in all.equilibria])",
    );
}
