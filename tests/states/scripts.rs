use crate::common::{output, refused};

const MACHINE: &str = "game Machine(last = 0) {
  players Owner
  discount 9/10
  if last > 0 { horizon last }
  state Good { payoff 10; transition {Good: 0.7, Worn: 0.3} }
  state Worn {
    Owner chooses {
      Run -> { payoff 4; transition Worn }
      Repair -> { payoff -5; transition Good }
    }
  }
}\n";

const ENTRY: &str = "game Entry {
  players Entrant, Incumbent
  discount 1/2
  state Open { Entrant chooses { Stay -> { payoff 0, 2; transition Open }; Enter -> transition Shared } }
  state Shared { Incumbent chooses { Fight -> { payoff -1, -1; end }; Share -> { payoff 1, 1; transition Shared } } }
}\n";

#[test]
fn printed_answers() {
    insta::assert_snapshot!(output(&format!(
        "{MACHINE}show; explain policy; policy of Machine(last = 12)
        {ENTRY}mpe; mpe pure
        verify mpe profile={{Entrant: {{Open: Stay}}, Incumbent: {{Shared: Fight}}}}
        best_response player=Entrant profile={{Incumbent: state => Share}}"
    )));
}

#[test]
fn an_empty_threat_is_nash_and_not_perfect() {
    output(&format!(
        "{ENTRY}let threat = {{Entrant: {{Open: Stay}}, Incumbent: {{Shared: Fight}}}}
        assert (verify nash profile=threat).holds and not threat in (mpe pure)
        let failure = verify mpe profile=threat
        assert failure.player == Incumbent and failure.deviation == {{Shared: Share}} and failure.gain == 3/2
        assert (verify mpe profile=threat epsilon=3/2).holds
        assert (expected profile={{Entrant: {{Open: Stay}}}}).payoffs == (0, 4)
        assert (mpe).equilibria[1] in (mpe pure) and (mpe).equilibria[1].values[Open] == (1, 1)"
    ));
}

#[test]
fn with_a_horizon_the_policy_depends_on_the_round() {
    output(&format!(
        "{MACHINE}let short = Machine(last = 12)
        let best = policy
        assert best.policy[Worn][1] == Repair and best.policy[Worn][12] == Run
        assert best.by_round[12].values == {{Good: 10, Worn: 4}} and best.by_round[11].q[Worn] == {{Run: 7.6, Repair: 4}}
        assert (policy profile=best.policy).values == best.values and (verify mpe profile=best).holds
        assert near((policy of Machine(last = 400)).values[Good], 8650/127, 1e-12)"
    ));
}

#[test]
fn an_approximate_equilibrium_verifies() {
    output(
        "game G {\n players Row, Col\n zero_sum\n discount 1/2\n state Only {
          payoffs {\n | L | R\n T | 3 | 0\n B | 0 | 1\n }
          transitions {\n | L | R\n T | Only | end\n B | end | end\n }\n }\n}
        let found = value
        assert not found.exact and near(found.value, (sqrt(73) - 7) / 2, found.error + 1e-15)
        assert (verify mpe profile=found).holds and (verify nash profile=found).holds
        assert near((best_response player=Row profile=found).payoff, found.value, 1e-9)
        assert not (verify mpe profile={Row: {Only: {T: 1/4, B: 3/4}}, Col: found.strategies[Col]}).holds",
    );
}

#[test]
fn chance_and_hidden_moves_stay_within_their_state() {
    output(
        "game Search {\n players Worker\n discount 1/2\n state Idle {
          chance wage ~ uniform([1, 4])
          Worker chooses { Take -> { payoff wage; end }; Wait -> transition Idle }\n }\n}
        assert (policy).policy == {(Idle, 1): Wait, (Idle, 4): Take} and (policy).values[Idle] == 8/3
        game Bluff {\n players Ann, Bob\n zero_sum\n discount 1/2\n state Deal {
          chance card ~ uniform([1, -1]) seen by Ann
          Ann chooses { Show -> payoff card; Raise -> Bob chooses { Meet -> payoff 2 * card; Pass -> payoff 1 } }
          transition Deal\n }\n}
        assert (value).value == 2/3 and (value).strategies[Ann][(Deal, -1)][Raise] == 1/3",
    );
}

#[test]
fn a_discount_of_one_serves_if_play_is_sure_to_end() {
    output(
        "game Ruin {\n players Gambler\n discount 1\n start Purse(2)\n state Purse(k in 1..3) {
          Gambler chooses stake in 1..min(k, 4 - k)
          chance gain ~ {stake: 2/5, -stake: 3/5}
          if k + gain == 4 { payoff 1; end }
          if k + gain == 0 { end }
          transition Purse(k + gain)\n }\n}
        assert (policy).payoffs[Gambler] == 2/5 and (policy).policy[Purse(2)] == 2",
    );
}

#[test]
fn slips_show_the_state_and_the_actions() {
    let game = |heading: &str, steps: &str| {
        format!(
            "game G {{\n players Ann\n {heading}\n state At(k in 1..3) {{\n Ann chooses a in {{Up, Down}}\n {steps}\n }}\n}}\npolicy"
        )
    };
    for (heading, steps, line, words) in [
        (
            "discount 1/2",
            "payoff 1",
            6,
            &["transition", "At(1)", "Up"][..],
        ),
        (
            "discount 1/2",
            "transition At(k + 1)",
            6,
            &["At(4)", "At(3)", "Up"],
        ),
        (
            "discount 1/2",
            "transition {At(1): 1/2, At(2): 1/k}",
            6,
            &["3/2", "At(1)", "Up"],
        ),
        ("discount 3/2", "end", 3, &["0 to 1", "3/2"]),
        ("discount 1/2, 1/2", "end", 3, &["2 discounts"]),
        (
            "discount 1",
            "if a == Up { end }; transition At(2)",
            9,
            &["At(2)", "Down", "for ever"],
        ),
        ("horizon 0", "end", 3, &["at least one"]),
        ("discount 1/2; start At(7)", "end", 3, &["At(7)"]),
        ("discount 1/2; payoff 1", "end", 3, &["inside a `state`"]),
        ("horizon 10^12", "end", 3, &["limit"]),
    ] {
        refused(&game(heading, steps), line, words);
    }
    refused(&format!("{ENTRY}policy"), 7, &["mpe"]);
    refused(&format!("{ENTRY}value"), 7, &["constant sum"]);
    refused(
        &format!("{ENTRY}expected profile={{Entrant: {{Open: Enter}}}}"),
        7,
        &["Incumbent", "Shared"],
    );
}

#[test]
fn a_state_is_found_whatever_the_order_of_its_familys_indexes() {
    for indexes in ["1..4", "[1, 2, 4, 3]", "[4, 3, 2, 1]", "[2, 3, 9, 1, 4, 5]"] {
        output(&format!(
            "game Walk {{
               players Me
               discount 1/2
               state Before {{ payoff 0; transition S(1) }}
               state S(k in {indexes}) {{ payoff k; transition if k < 4 then S(k + 1) else end }}
             }}
             assert [(policy).values[S(k)] for k in 1..4] == [13/4, 9/2, 5, 4]"
        ));
    }
}
