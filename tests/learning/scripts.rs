use crate::common::{error, output, refused};

const PENNIES: &str = "let pennies = matrix([[3, -1], [-2, 1]])\n";

const GUESS: &str = "game Guess {
  players Ann, Bob
  zero_sum
  types Ann ~ {High: 1/2, Low: 1/2}
  Ann chooses {
    Show -> payoff (if type(Ann) == High then 1 else -1)
    Raise -> Bob chooses { Meet -> payoff (if type(Ann) == High then 2 else -2); Pass -> payoff 1 }
  }
}\n";

#[test]
fn printed_runs() {
    insta::assert_snapshot!(output(&format!(
        "{PENNIES}regret T=100 start=uniform
        dynamics fictitious T=4 counts={{Row: {{2: 1/2}}}}
        explain dynamics best_response
        regret of advice([[0, 0, 1], [1, 0, 1]], [1, 1]) method=halving
        regret of gains([[1, 0], [0, 2]]) played=[1, {{1: 1/2, 2: 1/2}}]
        {GUESS}regret T=9 method=cfr"
    )));
}

#[test]
fn each_player_may_have_a_role() {
    output(&format!(
        "{PENNIES}assert (regret T=3000 method={{Row: \"hedge\", Col: {{1: 1/2, 2: 1/2}}}}).final[Row][1] > 0.99
        assert near((regret T=10 method={{Col: 2}}).average[Col][2], 1, 1e-12)
        let proof = regret T=1000 method={{Row: \"best_response\"}}
        assert proof.external[Row] <= 0 and 1/7 - 1e-9 <= proof.payoffs[Row] <= 1/7 + proof.bound[Col]
        assert (regret T=500 method=cfr_plus).nash_gap < 0.01
        {GUESS}assert near((regret T=500).payoffs[Ann], 1/3, 1e-3)
        assert (regret T=200 method={{Bob: Pass}}).final[Ann][Low][Raise] > 0.99"
    ));
}

#[test]
fn history_is_the_run_that_was_measured() {
    output(&format!(
        "{PENNIES}let drawn(s) = regret sampled T=200 seed=s
        assert near(count(drawn(4).history, (1, 2)) / 200, drawn(4).joint[(1, 2)], 1e-12)
        assert drawn(4).history != drawn(5).history
        let mixed = regret until=0.2
        assert mixed.converged and len(mixed.history) == mixed.rounds and near(mixed.history[mixed.rounds], mixed.final, 0)
        {GUESS}let tree = regret T=5
        assert near(tree.history[5], tree.final, 0)"
    ));
}

#[test]
fn a_game_in_costs_reports_costs() {
    output(
        "game Jam {\n players Ann, Bob\n costs {\n | A | B\n A | 4, 4 | 1, 2\n B | 2, 1 | 4, 4\n }\n}
        let run = regret T=2000
        assert 2.9 < sum(run.costs) < 4 and run.external[Ann] <= run.bound[Ann]
        assert (dynamics best_response).final == {Ann: {A: 0, B: 1}, Bob: {A: 1, B: 0}}",
    );
}

#[test]
fn a_run_is_written_as_csv_in_which_labels_stay_text() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.csv");
    let game = "game G {\n players Ann\n Ann chooses x in {\"=1+1\", \"a,b\"}\n payoff (if x == \"a,b\" then 0 else 2)\n}\n";
    output(&format!(
        "{game}regret sampled T=2 method={{Ann: \"=1+1\"}} file={path:?}"
    ));
    let expected = "round,Ann P(=1+1),\"Ann P(a,b)\",Ann action,Ann payoff,Ann regret,Ann bound\n\
                    1,1.0,0.0,'=1+1,2.0,0.0,\n2,1.0,0.0,'=1+1,2.0,0.0,\n";
    assert_eq!(std::fs::read_to_string(&path).unwrap(), expected);
    assert!(error(&format!("{game}regret gamma=1/2 file={path:?}")).contains("exp3"));
    assert_eq!(std::fs::read_to_string(&path).unwrap(), expected);
    std::fs::write(&path, "left,right\n0,1\n1,0.5\n").unwrap();
    output(&format!(
        "assert (regret of losses(load({path:?}))).best == 1"
    ));
}

#[test]
fn slips_are_refused() {
    for (query, words) in [
        ("regret T=0", &["at least one round"][..]),
        ("regret rate=-1", &["negative"]),
        ("regret method={Row: \"hedg\"}", &["hedge"]),
        ("regret method=halving", &["not a method for a table"]),
        ("regret start={Row: 1}", &["probability 0"]),
        ("regret of losses([[0, 1], [1]])", &["row 2"]),
        ("regret of losses([[0, 1]]) played=[3]", &["1 to 2"]),
        ("regret of losses([[0, 1]]) T=2", &["only 1 round"]),
        (
            "regret of advice([[0, 1], [0, 1]], [0, 1]) method=halving",
            &["perfect expert", "round 2"],
        ),
        ("dynamics", &["fictitious"]),
        (
            "dynamics fictitious counts={Row: {3: 1}}",
            &["an action of Col"],
        ),
        ("dynamics best_response start=uniform", &["not from a mix"]),
    ] {
        refused(&format!("{PENNIES}{query}"), 2, words);
    }
    let on_plans = output(&format!("{GUESS}regret method=hedge"));
    assert!(on_plans.contains("reduced strategic form"), "{on_plans}");
}

/// The names of all sets of so deep a tree would take gigabytes.
#[test]
fn a_very_deep_tree_is_learned_without_naming_its_sets() {
    let mut session = selten::Session::new();
    let rules = "game Deep {
        players Ann
        stage Turn(k) { Ann chooses { Stop -> payoff k % 7; Go -> if k == 7000 { payoff 0 } else { play Turn(k + 1) } } }
        play Turn(1)
      }
      regret T=1";
    let run = session.eval(rules).unwrap();
    let json = session.json(&run).unwrap();
    assert!(json["nash_gap"].is_number() && json["average"].is_null());
    assert_eq!(session.field(&run, "average").unwrap_err().exit_code(), 3);
}
