//! The checker of assessments, with and without a criterion, on textbook signalling games.

use selten_game::tree::Tree;
use selten_math::{Control, Rational};
use selten_solve::beliefs::signalling::{Signalling, choose_d1_beliefs, objection};
use selten_solve::beliefs::{Verdict, verify};
use selten_verify::Tolerance;
use selten_verify::beliefs::{Assessment, Checker, Concept, Criterion, Refinement};

use crate::beliefs::games::{Shape, Signals, build, pay, q};
use crate::beliefs::signalling::{beer_quiche, spence};

/// Whether some beliefs make a perfect Bayesian equilibrium pass a criterion.
pub fn meets(tree: &Tree, profile: &[Rational], criterion: Criterion) -> bool {
    let control = &Control::default();
    let exact = &Tolerance::EXACT;
    let game = Signalling::recognise(tree).unwrap();
    let mut given = vec![None; tree.infoset_count()];
    choose_d1_beliefs(tree, &game, profile, &mut given, control).unwrap();
    let verdict = verify(tree, profile, given, Concept::Perfect, exact, control).unwrap();
    let Verdict::Holds(beliefs) = verdict else {
        panic!("not an equilibrium")
    };
    let found = Assessment::new(profile.to_vec(), beliefs);
    let objection = objection(tree, &game, &found, criterion, exact, control);
    objection.unwrap().is_none()
}

/// From each type's signal, and each signal's reply and weights on the types.
fn pure(tree: &Tree, signals: &[usize], replies: &[(usize, &[i64])]) -> Assessment {
    let mut actions = vec![0; tree.infoset_count()];
    let mut beliefs = vec![[q(1, 1)].into(); tree.infoset_count()];
    for (infoset, &signal) in tree.infosets_of(0).zip(signals) {
        actions[infoset] = signal;
    }
    for (infoset, &(reply, weights)) in tree.infosets_of(1).zip(replies) {
        actions[infoset] = reply;
        let total = weights.iter().sum();
        beliefs[infoset] = weights.iter().map(|&weight| q(weight, total)).collect();
    }
    Assessment::new(tree.pure_behaviour(|infoset| actions[infoset]), beliefs)
}

/// Whether it is checked as a sequential equilibrium, as an intuitive one, and as one that passes D1.
fn verdicts(tree: &Tree, candidate: &Assessment) -> [bool; 3] {
    let control = &Control::default();
    [None, Some(Criterion::Intuitive), Some(Criterion::D1)].map(|criterion| {
        let checker = Checker::new(tree, Concept::Sequential).refined(criterion, control);
        checker.unwrap().check(candidate.clone(), control).is_ok()
    })
}

const BEER: usize = 0;
const QUICHE: usize = 1;
const DUEL: usize = 0;
const RETREAT: usize = 1;

#[test]
fn pooling_on_beer_is_checked_with_its_payoffs() {
    let tree = &beer_quiche(q(9, 10));
    let beer = pure(tree, &[BEER; 2], &[(RETREAT, &[9, 1]), (DUEL, &[0, 1])]);
    assert_eq!(verdicts(tree, &beer), [true; 3]);
    let checked = Checker::new(tree, Concept::Weak).check(beer, &Control::default());
    assert_eq!(checked.unwrap().payoffs, [q(29, 10), q(9, 10)]);
}

#[test]
fn pooling_on_quiche_fails_both_criteria_at_beer() {
    let tree = &beer_quiche(q(9, 10));
    let quiche = pure(tree, &[QUICHE; 2], &[(DUEL, &[0, 1]), (RETREAT, &[9, 1])]);
    assert_eq!(verdicts(tree, &quiche), [true, false, false]);

    let control = &Control::default();
    for criterion in [Criterion::Intuitive, Criterion::D1] {
        let refinement = Refinement::new(tree, criterion, control).unwrap();
        let found =
            refinement.violation(&quiche.profile, &quiche.beliefs, &Tolerance::EXACT, control);
        let found = found.unwrap().unwrap();
        assert_eq!(Some(found.infoset), tree.infosets_of(1).next());
        assert_eq!(found.credible, [0]);
        assert_eq!(found.always_tempted, [0]);
    }
}

#[test]
fn d1_tests_the_beliefs_and_the_intuitive_criterion_only_the_outcome() {
    let tree = &beer_quiche(q(9, 10));
    let beer = pure(tree, &[BEER; 2], &[(RETREAT, &[9, 1]), (DUEL, &[1, 2])]);
    assert_eq!(verdicts(tree, &beer), [true, true, false]);
}

#[test]
fn what_is_no_equilibrium_is_not_checked() {
    let tree = &beer_quiche(q(9, 10));
    let against_bayes = pure(tree, &[BEER; 2], &[(RETREAT, &[8, 2]), (DUEL, &[0, 1])]);
    let separating = pure(
        tree,
        &[BEER, QUICHE],
        &[(RETREAT, &[1, 0]), (DUEL, &[0, 1])],
    );
    let negative = pure(tree, &[BEER; 2], &[(RETREAT, &[9, 1]), (DUEL, &[-1, 2])]);
    let without_beliefs = Assessment::new(negative.profile.clone(), Vec::new());
    for candidate in [against_bayes, separating, negative, without_beliefs] {
        assert_eq!(verdicts(tree, &candidate), [false; 3]);
    }
}

#[test]
fn only_the_cheapest_separations_pass_in_spence() {
    let tree = &spence();
    for years in 4..=10 {
        // From four years on, the wage of the able does not tempt the unable.
        let mut replies: Vec<(usize, &[i64])> = vec![(2, &[1, 0]); 11];
        for reply in &mut replies[years..] {
            *reply = (8, &[0, 1]);
        }
        // At four years the unable are indifferent, so only D1 rules them out there.
        let separating = pure(tree, &[0, years], &replies);
        assert_eq!(verdicts(tree, &separating), [true, years <= 5, years == 4]);
    }
}

/// Each type would gain by one reply to the second signal, and the receiver is indifferent between the two.
#[test]
fn d1_counts_mixed_best_responses() {
    for (rival_loses, survives) in [(1, false), (3, true)] {
        let gains = [[1, -1, -9], [2, -rival_loses, -9]];
        let game = Signals::new(vec![q(1, 2); 2], 2, 3, |own, signal, reply| {
            let gain = gains[own as usize][reply as usize];
            let is_right = reply < 2 && own == 1 || reply == 2 && own == 0;
            [
                (signal * gain).into(),
                (signal * i64::from(is_right)).into(),
            ]
        });
        // Only a mixture can leave the first type whole while the second does not gain.
        let tree = &game.tree();
        let pooling = pure(tree, &[0, 0], &[(0, &[1, 1]), (2, &[1, 0])]);
        assert_eq!(verdicts(tree, &pooling), [true, true, survives]);
    }
}

#[test]
fn a_criterion_is_refused_where_the_receiver_moves_twice() {
    let again = |set| Shape::Move(1, set, vec![pay(&[0, 0]), pay(&[1, 1])]);
    let reply = || Shape::Move(1, 0, vec![again(1), pay(&[0, 0])]);
    let tree = build(2, &Shape::Move(0, 0, vec![reply(), reply()]));
    assert!(Refinement::new(&tree, Criterion::D1, &Control::default()).is_err());
}
