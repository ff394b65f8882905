//! Scripts in, answers and errors out.

use crate::common::{output, refused};

const ENTRY: &str = "game Entry {
  players Entrant, Incumbent
  Entrant chooses {
    Out -> payoff 0, 2
    In -> Incumbent chooses { Fight -> payoff -1, -1; Share -> payoff 1, 1 }
  }
}\n";

const PARTNERS: &str = "game Partners {
  players Ann, Bob
  types Ann ~ {Keen: 1/3, Idle: 2/3}
  types Bob ~ {Keen: 1/3, Idle: 2/3}
  simultaneously { Ann chooses a in {Work, Shirk}; Bob chooses b in {Work, Shirk} }
  let pay(own, mine, theirs) = if mine == Shirk then 0 else (if theirs == Work then 4 else 0) - (if own == Keen then 1 else 3)
  payoff pay(type(Ann), a, b), pay(type(Bob), b, a)
}\n";

const FORGETFUL: &str = "game Forgetful {
  players Ann
  Ann chooses at infoset First x in {L, R}
  Ann chooses at infoset Second y in {L, R}
  payoff if x == y then (if x == L then 2 else 1) else 0
}\n";

#[test]
fn answers_read_like_a_textbooks() {
    let entry = "show\nequilibria\nexplain spe\nverify spe profile={Entrant: Out, Incumbent: Fight}\ncommit player=Incumbent";
    insta::assert_snapshot!(output(&format!("{ENTRY}{entry}")));
    let partners =
        "show\nbne\nexplain verify bne profile={Ann: t => Work, Bob: {Keen: Work, Idle: Shirk}}";
    insta::assert_snapshot!(output(&format!("{PARTNERS}{partners}")));
}

#[test]
fn words_narrow_the_set_and_its_members() {
    output(&format!(
        "{ENTRY}assert (equilibria undominated).payoffs == [(1, 1)]
        assert not ({{Entrant: Out, Incumbent: Fight}} in (equilibria undominated))
        assert not ({{Entrant: Out, Incumbent: {{Fight: 2/3, Share: 1/3}}}} in (equilibria pure))
        assert (equilibria outcomes).count == 2 and (equilibria outcomes).finite
        assert (equilibria one).equilibria[1] in (equilibria one) and not (equilibria one).complete
        assert (commit player=Incumbent).payoffs == (0, 2)
        {PARTNERS}assert (info).symmetric
        assert (bne symmetric).payoffs == [(0, 0), (1/9, 1/9), (2/3, 2/3), (5/3, 5/3)]
        assert all([e in (bne) for e in (bne symmetric).equilibria])
        assert (bne pure ex_post).payoffs == [(0, 0), (5/3, 5/3)]
        assert all([(verify ex_post profile=e).holds for e in (bne ex_post).equilibria])"
    ));
}

#[test]
fn a_gain_is_counted_from_where_the_concept_stands() {
    output(&format!(
        "{PARTNERS}let p = {{Ann: t => Shirk, Bob: {{Keen: Work, Idle: Shirk}}}}
        assert [(verify nash profile=p).gain, (verify bne profile=p).gain, (verify ex_post profile=p).gain] == [1/3, 1, 3]
        assert (verify bne profile=p).infoset == Keen and (verify bne profile=p epsilon=1).holds
        assert (best_response player=Ann profile=p).strategy == {{Keen: Work, Idle: Shirk}}"
    ));
}

#[test]
fn a_profile_may_leave_out_only_what_does_not_matter() {
    output(&format!(
        "{ENTRY}assert (expected profile={{Entrant: Out}}).payoffs == (0, 2)"
    ));
    refused(
        &format!("{ENTRY}verify nash profile={{Entrant: Out}}"),
        8,
        &["does not say", "Incumbent"],
    );
    refused(
        &format!("{ENTRY}expected profile={{Entrant: Out}} given={{Entrant: In}}"),
        8,
        &["no type"],
    );
    refused(&format!("{ENTRY}value"), 8, &["constant-sum", "spe"]);
    refused(
        &format!("{ENTRY}equilibria symmetric"),
        8,
        &["needs a symmetric game"],
    );
}

#[test]
fn with_imperfect_recall_what_is_defined_works() {
    output(&format!(
        "{FORGETFUL}assert (equilibria pure).payoffs[1][Ann] == 2 and (equilibria pure).count == 1
        assert (verify nash profile={{Ann: {{First: R, Second: R}}}}).gain == 1
        assert (best_response player=Ann).payoff == 2"
    ));
    refused(
        &format!("{FORGETFUL}spe"),
        7,
        &["perfect recall", "Second", "strategic"],
    );
    refused(
        &format!("{FORGETFUL}behavioural(Forgetful, Ann, {{{{First: L, Second: L}}: 1}})"),
        7,
        &["perfect recall"],
    );
}

#[test]
fn too_many_ties_give_an_honest_part() {
    output(
        "game Shrug {
          players Ann, Bob
          Ann chooses x in 1..40
          Bob chooses y in 1..2
          payoff x * y, 0
        }
        assert not (spe).complete and not (spe pure).complete
        assert (spe pure outcomes).complete and (spe pure).payoffs == (spe pure outcomes).payoffs
        assert (spe pure outcomes).count == 22",
    );
}

#[test]
fn a_very_deep_game_is_solved_and_printed() {
    let printed = output(
        "game Wait {
          players Ann
          stage Day(k) { Ann chooses { Stop -> payoff k; Go -> if k == 20_000 { payoff 0 } else { play Day(k + 1) } } }
          play Day(1)
        }
        assert (spe).count == 1 and (spe).complete
        spe",
    );
    assert!(printed.contains("20000 moves in all"), "{printed}");
}

#[test]
fn large_games_give_one_equilibrium_and_refuse_all() {
    let game = "let h(k) = (k * k * 7919 + k * 104729) % 1009
        game Noise(n = 12, m = 6) {
          players A, B
          types A ~ uniform(1..n)
          types B ~ uniform(1..n)
          simultaneously { A chooses a in 1..m; B chooses b in 1..m }
          let k = ((type(A) * n + type(B)) * m + a) * m + b
          payoff h(3 * k + 1), h(h(k) + k) % 5
        }\n";
    output(&format!(
        "{game}assert (verify bne profile=(bne one).equilibria[1]).holds"
    ));
    refused(&format!("{game}bne"), 10, &["limit", "`bne one`"]);
}
