//! Bayesian games of many players, against their closed forms.

use crate::common::{error, output};

const JURY: &str = "
game Jury(n = 12, needed = 12, right = 4/5, doubt = 9/10) {
  players Juror[1..n]
  chance truth ~ uniform({Guilty, Innocent}) seen by nobody
  let damning = if truth == Guilty then right else 1 - right
  types Juror[i] ~ {Sure: damning, Doubt: 1 - damning}
  simultaneously { Juror[i] chooses vote[i] in {Convict, Acquit} }
  let jailed = count(vote, Convict) >= needed
  payoff Juror[i] = if jailed and truth == Innocent then -doubt else if not jailed and truth == Guilty then doubt - 1 else 0
}
let doubters(found) = [e.strategies[Juror[1]][Doubt][Convict] for e in found.equilibria]
";

/// Feddersen and Pesendorfer, *American Political Science Review* 92 (1998): the chance that one who doubts convicts.
fn convicts(n: i32, needed: i32, right: f64, doubt: f64) -> f64 {
    let odds = (1.0 - doubt) / doubt * ((1.0 - right) / right).powi(n - needed + 1);
    let ratio = odds.powf(1.0 / f64::from(needed - 1));
    (ratio * right - (1.0 - right)) / (right - ratio * (1.0 - right))
}

#[test]
fn jurors_who_doubt_convict_as_feddersen_and_pesendorfer_say() {
    let juries = [
        (5, 5, 0.8, 0.9),
        (12, 12, 0.7, 0.5),
        (12, 10, 0.8, 0.9),
        (100, 100, 0.8, 0.9),
        (100, 75, 0.8, 0.9),
        (200, 200, 0.7, 0.6),
    ];
    for (n, needed, right, doubt) in juries {
        output(&format!(
            "{JURY}
             let found = bne symmetric of Jury(n = {n}, needed = {needed}, right = {right}, doubt = {doubt})
             let mixed = [odds for odds in doubters(found) if 0 < odds and odds < 1]
             assert found.complete and len(mixed) == 1 and near(mixed[1], {}, 1e-10)
             assert all([e in found for e in found.equilibria])",
            convicts(n, needed, right, doubt)
        ));
    }
}

#[test]
fn a_rounded_root_is_not_called_exact() {
    output(&format!(
        "{JURY}
         assert (bne symmetric).exact
         assert not (bne symmetric of Jury(n = 200, needed = 200)).exact"
    ));
}

#[test]
fn only_the_cheapest_volunteers_help() {
    output(
        "game Rescue(n = 60) {
           players P[1..n]
           types P[i] ~ uniform(1..5)
           simultaneously { P[i] chooses act[i] in {Help, Wait} }
           payoff P[i] = (if Help in act then 1 else 0) - (if act[i] == Help then type(P[i]) / 6 else 0)
         }
         let found = bne symmetric
         let only = found.equilibria[1]
         assert found.count == 1 and found.complete and only.payoffs[1] == 5/6
         assert near(only.strategies[P[7]][1][Help], 5 * (1 - (1/6)^(1/59)), 1e-12)
         assert only.strategies[P[7]][2][Help] == 0 and only.interim[P[7]][5] == 5/6
         assert (bne one).equilibria[1] in found and (bne pure symmetric).count == 0",
    );
}

#[test]
fn swing_voters_who_know_nothing_abstain() {
    output(
        "game Swing(n = 15) {
           players V[1..n]
           chance s ~ {A: 3/5, B: 2/5} seen by nobody
           types V[i] ~ {KnowsA: if s == A then 1/5 else 0, KnowsB: if s == B then 1/5 else 0, Blind: 4/5}
           simultaneously { V[i] chooses v[i] in {A, B, Abstain} }
           let lead = count(v, A) - count(v, B)
           payoff V[i] = if lead == 0 then 1/2 else if (lead > 0) == (s == A) then 1 else 0
         }
         let found = bne symmetric
         assert found.complete and found.count == 4
         assert {V[i]: {KnowsA: A, KnowsB: B, Blind: Abstain} for i in 1..15} in found
         assert max([paid[1] for paid in found.payoffs]) == 1 - (4/5)^15 / 2",
    );
}

#[test]
fn one_equilibrium_is_found_where_several_probabilities_are_unknown() {
    // Each action is worth less the more take it, so all three are used.
    output(
        "game Bars(n = 30) {
           players P[1..n]
           chance mood ~ uniform(1..2) seen by nobody
           simultaneously { P[i] chooses bar[i] in 1..3 }
           payoff P[i] = (mood + bar[i]) / count(bar, bar[i])
         }
         let one = (bne one).equilibria[1]
         assert all([one.strategies[P[1]][bar] > 0.2 for bar in 1..3])
         assert (verify bne profile=one).holds
         assert (bne symmetric).count == 1 and not (bne symmetric).complete
         assert (bne symmetric of Bars(n = 12)).complete",
    );
}

#[test]
fn a_question_that_needs_the_tree_is_refused_at_once() {
    let refusal = error(&format!("{JURY}\nbne"));
    assert!(refusal.contains("`bne symmetric`"), "{refusal}");
}

#[test]
fn a_slip_in_a_payoff_names_its_tally() {
    let refusal = error(
        "game Shares { players P[1..9]; types P[i] ~ uniform(1..2)
           simultaneously { P[i] chooses q[i] in 0..1 }
           payoff P[i] = q[i] / sum(q) }
         bne symmetric",
    );
    assert!(refusal.contains("8 choose 0"), "{refusal}");
}
