//! The checker of formulas in a parameter with continuous actions, on candidates that are wrong.

use selten_game::continuous::{Continuous, Decision, Node, PARAMETER, Range, Seen, variable};
use selten_math::polynomial::Quotient;
use selten_verify::continuous::nearby;
use selten_verify::parametric::{Candidate, Regime, Span, check_continuous};

use super::*;

/// Each chooses from 0 to 1. The first is paid `payoff` of the parameter and both moves, and the second copies the first.
fn game(in_turn: bool, payoff: fn(Formula, Formula, Formula) -> Formula) -> Continuous {
    let mut decisions = Vec::new();
    for player in 0..2 {
        let observed = Vec::from_iter((in_turn && player == 1).then_some(0));
        decisions.push(Decision {
            player,
            name: format!("x{player}"),
            range: Range::Interval(Rational::ZERO.into(), Some(Rational::ONE.into())),
            conditions: Vec::new(),
            also_seen: Vec::new(),
            seen: observed.iter().map(|&k| Seen::Number(k)).collect(),
            observed,
        });
    }
    let [k, x, y] = [PARAMETER, variable(0), variable(1)].map(Formula::variable);
    let miss = &x - &y;
    let leaf = Node::Leaf(vec![payoff(k, x, y), -(&miss * &miss)]);
    let nodes = vec![Node::Move(0, vec![1]), Node::Move(1, vec![2]), leaf];
    Continuous::new(Label::numbered(2), decisions, nodes)
}

/// The first player's payoff, if both making this move passes from 0 to `to`.
fn payoff(game: &Continuous, choice: &[&str], to: &str) -> Option<String> {
    let choice = Quotient::from(Polynomial::new(
        choice.iter().map(|c| rational(c)).collect(),
    ));
    let span = Span {
        low: real("0"),
        high: real(to),
        includes_low: true,
        includes_high: true,
    };
    let answer = vec![Candidate {
        profile: vec![Some(choice); 2],
        component: 0,
    }];
    let checked = check_continuous(
        game,
        vec![Regime { span, answer }],
        &|_, _, _, seen| Ok(nearby(&seen[0]).into()),
        &Control::default(),
    );
    Some(checked.ok()?[0].answer[0].payoffs[0].text("k"))
}

#[test]
fn a_move_must_stay_in_its_interval_and_be_the_best_there() {
    let game = game(false, |k, x, _| &x * (&k + &k - &x));
    assert_eq!(payoff(&game, &["0", "1"], "1").unwrap(), "k^2");
    assert_eq!(payoff(&game, &["0", "1"], "1001/1000"), None);
    assert_eq!(payoff(&game, &["0", "999/1000"], "1"), None);
    // This is right at both ends and in the middle.
    assert_eq!(payoff(&game, &["0", "1/2", "3/2", "-1"], "1"), None);
}

#[test]
fn a_local_maximum_is_not_enough() {
    // The far end is better once k is above 1/2, though the payoff falls on the way there.
    let game = game(false, |k, x, _| {
        &x * (&x - Formula::from(rational("3/2")) + k)
    });
    assert!(payoff(&game, &["0"], "1/2").is_some());
    assert_eq!(payoff(&game, &["0"], "3/5"), None);
}

#[test]
fn a_leader_must_reckon_with_the_reply() {
    let leading = game(true, |k, x, y| x * (k - y));
    assert_eq!(payoff(&leading, &["0", "1/2"], "1").unwrap(), "k^2/4");
    assert_eq!(payoff(&leading, &["0", "1"], "1"), None);
}
