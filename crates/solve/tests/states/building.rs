use selten_game::Label;
use selten_game::states::{Numbers, States, StatesBuilder};
use selten_game::tree::{Lottery, TreeBuilder};
use selten_math::{Control, Rational, Result};
use selten_solve::states::{markov_equilibrium, pure_equilibria};

use crate::states::ratio;

/// Alternating offers of a whole number of slices.
fn bargaining(pie: usize, discounts: [Rational; 2], horizon: Option<usize>) -> Result<States> {
    let players = vec![Label::text("Ann"), "Bob".into()];
    let control = &Control::default();
    let mut builder = StatesBuilder::new(players.clone(), discounts.into())?;
    for me in 0..2 {
        let mut tree = TreeBuilder::new(players.clone());
        let mut transitions = Vec::new();
        let offers: Vec<Label> = (0..=pie).map(|keep| Rational::from(keep).into()).collect();
        tree.observe_all(&players[me]);
        tree.decision(me, &offers, None).unwrap();
        for (keep, offer) in offers.iter().enumerate() {
            tree.observe_all(offer);
            tree.decision(1 - me, &["Accept".into(), "Reject".into()], None)
                .unwrap();
            tree.leaf(
                &if me == 0 {
                    [keep, pie - keep]
                } else {
                    [pie - keep, keep]
                }
                .map(Rational::from),
            )
            .unwrap();
            tree.leaf(&[Rational::ZERO; 2]).unwrap();
            transitions.extend([vec![], vec![(1 - me, Rational::ONE)]]);
        }
        builder.state(players[me].clone(), &tree.finish(), &transitions, control)?;
    }
    builder.finish(vec![(0, Rational::ONE)], horizon, control)
}

fn first_shares(game: &States) -> Vec<Rational> {
    let found = pure_equilibria(game.stages(), &Control::default()).unwrap();
    assert!(found.is_complete());
    let mut shares: Vec<_> = found
        .corners
        .iter()
        .map(|found| found.values.rational_at(0))
        .collect();
    shares.sort();
    shares.dedup();
    shares
}

#[test]
fn bargaining_ends_near_rubinsteins_split() {
    let shares = first_shares(&bargaining(140, [ratio(9, 10), ratio(4, 5)], None).unwrap());
    assert!(
        shares.contains(&100.into())
            && shares
                .iter()
                .all(|share| (95.0..=105.0).contains(&share.to_f64()))
    );
    let ultimatum = bargaining(10, [Rational::ONE; 2], Some(1)).unwrap();
    assert_eq!(first_shares(&ultimatum), [9.into(), 10.into()]);
}

#[test]
fn endless_play_without_a_discount_is_built_but_has_no_equilibrium() {
    let endless = bargaining(2, [Rational::ONE; 2], None).unwrap();
    assert!(markov_equilibrium(endless.stages(), None, &Control::default()).is_err());
    assert!(pure_equilibria(endless.stages(), &Control::default()).is_err());
    assert!(bargaining(2, [ratio(3, 2), Rational::ONE], None).is_err());
}

#[test]
fn a_private_card_makes_plans_that_read_back_as_behaviour() {
    let players = Label::numbered(2);
    let control = &Control::default();
    let mut tree = TreeBuilder::new(players.clone());
    tree.chance(&Lottery {
        outcomes: Label::numbered(2),
        probabilities: vec![ratio(1, 2); 2],
        types_of: vec![],
    })
    .unwrap();
    for (card, sign) in [("High", 1), ("Low", -1)] {
        tree.observe(0, card.into());
        tree.decision(0, &["Show".into(), "Raise".into()], None)
            .unwrap();
        tree.leaf(&[sign.into(), (-sign).into()]).unwrap();
        tree.decision(1, &["Meet".into(), "Pass".into()], None)
            .unwrap();
        for won in [2 * sign, 1] {
            tree.leaf(&[won.into(), (-won).into()]).unwrap();
        }
    }
    let mut builder = StatesBuilder::new(players, vec![ratio(1, 2); 2]).unwrap();
    builder
        .state(
            "Deal".into(),
            &tree.finish(),
            &vec![vec![(0, Rational::ONE)]; 6],
            control,
        )
        .unwrap();
    let game = builder
        .finish(vec![(0, Rational::ONE)], None, control)
        .unwrap();
    let found = markov_equilibrium(game.stages(), None, control).unwrap();
    assert_eq!(
        game.expected_payoffs(&found.values)[0].as_rational(),
        Some(&ratio(2, 3))
    );
    let mix = |set: &_, round| {
        game.mix(set, round, &found.profile)
            .iter()
            .map(|odds| odds.as_rational().cloned().ok_or(()))
            .collect()
    };
    let seconds: Vec<Rational> = game
        .sets()
        .iter()
        .map(|set| {
            (mix(set, 0) as std::result::Result<Vec<_>, ()>)
                .unwrap()
                .remove(1)
        })
        .collect();
    assert_eq!(seconds, [Rational::ONE, ratio(1, 3), ratio(1, 3)]);
    assert_eq!(Numbers::Exact(game.profile(mix).unwrap()), found.profile);
}
