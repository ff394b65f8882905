//! Random quadratic games of two players, against best responses worked in floats.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use selten_game::continuous::{Continuous, Decision, Node, PARAMETER, Range, Seen, variable};
use selten_math::algebraic::rational_between;
use selten_solve::continuous::{equilibria, equilibria_for_every_value};

use selten_verify::parametric::{Choices, Equilibrium};

use super::*;

/// Each player gets `own · (level + cross · other − curvature · own) + spill · other`, with actions from 0 to 4.
#[derive(Clone, Copy, Debug)]
struct Quadratic([[i64; 4]; 2]);

impl Quadratic {
    fn random(random: &mut Xoshiro256PlusPlus) -> Quadratic {
        Quadratic(
            [(); 2].map(|()| [-4..9, -4..5, 1..3, -3..4].map(|range| random.random_range(range))),
        )
    }

    fn payoff(&self, player: usize, own: f64, other: f64) -> f64 {
        let [level, cross, curvature, spill] = self.0[player].map(|c| c as f64);
        own * (level + cross * other - curvature * own) + spill * other
    }

    fn reply(&self, player: usize, other: f64) -> f64 {
        let [level, cross, curvature, _] = self.0[player].map(|c| c as f64);
        ((level + cross * other) / (2.0 * curvature)).clamp(0.0, 4.0)
    }

    /// `extra` is added to the second player's level and cross effect.
    fn game(&self, in_turn: bool, extra: &Formula) -> Continuous {
        let number = |c: i64| Formula::constant(c.into());
        let decision = |player: usize| {
            let observed = Vec::from_iter((in_turn && player == 1).then_some(0));
            let range = Range::Interval(number(0), Some(number(4)));
            let seen = observed.iter().map(|&k| Seen::Number(k)).collect();
            Decision {
                player,
                name: format!("x{player}"),
                range,
                seen,
                observed,
                conditions: Vec::new(),
                also_seen: Vec::new(),
            }
        };
        let payoff = |player: usize| {
            let [level, cross, curvature, spill] = self.0[player].map(number);
            let own = Formula::variable(variable(player));
            let other = Formula::variable(variable(1 - player));
            let extra = extra * number(player as i64);
            &own * (level + &extra + (cross + &extra) * &other - curvature * &own) + spill * other
        };
        let nodes = vec![
            Node::Move(0, vec![1]),
            Node::Move(1, vec![2]),
            Node::Leaf(vec![payoff(0), payoff(1)]),
        ];
        Continuous::new(Label::numbered(2), vec![decision(0), decision(1)], nodes)
    }
}

fn actions(game: &Continuous) -> Vec<Vec<Rational>> {
    let found = equilibria(game, &Control::default()).unwrap();
    found
        .set
        .corners
        .iter()
        .map(|own| {
            own.choices
                .iter()
                .flatten()
                .map(|x| x.as_rational().unwrap().clone())
                .collect()
        })
        .collect()
}

fn grid() -> impl Iterator<Item = f64> {
    (0..=4096).map(|step| f64::from(step) / 1024.0)
}

#[test]
fn every_crossing_of_the_reaction_curves_is_listed() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(7);
    for _ in 0..150 {
        let game = Quadratic::random(&mut random);
        let listed: Vec<f64> = actions(&game.game(false, &Rational::ZERO.into()))
            .iter()
            .map(|own| own[0].to_f64())
            .collect();
        let gap = |x: f64| game.reply(0, game.reply(1, x)) - x;
        assert!(listed.iter().all(|&x| gap(x).abs() < 1e-12), "{game:?}");
        let step = 1.0 / 1024.0;
        // Inside a continuum the gap is zero on both sides, and only its ends are listed.
        for x in grid().filter(|&x| {
            gap(x) * gap(x + step) < 0.0
                || (gap(x) == 0.0 && (gap(x - step) != 0.0 || gap(x + step) != 0.0))
        }) {
            assert!(
                listed.iter().any(|found| (found - x).abs() <= step),
                "{game:?} at {x}"
            );
        }
    }
}

#[test]
fn a_leader_does_as_well_as_on_a_fine_grid() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(8);
    for _ in 0..80 {
        let game = Quadratic::random(&mut random);
        let best = grid()
            .map(|x| game.payoff(0, x, game.reply(1, x)))
            .fold(f64::NEG_INFINITY, f64::max);
        let listed = actions(&game.game(true, &Rational::ZERO.into()));
        assert!(!listed.is_empty(), "{game:?}");
        for own in listed {
            let x = own[0].to_f64();
            let y = own[1].to_f64();
            assert_near(y, game.reply(1, x), 1e-12);
            assert!(game.payoff(0, x, y) >= best - 1e-12, "{game:?}");
        }
    }
}

#[test]
fn the_formulas_of_a_varied_game_give_the_ordinary_answer_inside_each_regime_and_at_its_ends() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(9);
    for _ in 0..25 {
        let game = Quadratic::random(&mut random);
        let varied = game.game(false, &Formula::variable(PARAMETER));
        for regime in equilibria_for_every_value(
            &varied,
            (rational("-3"), rational("3")),
            true,
            &|reason| panic!("{reason:?}"),
            &Control::default(),
        )
        .unwrap()
        {
            let span = &regime.span;
            let ends = [&span.low, &span.high]
                .into_iter()
                .filter(|end| span.contains(end))
                .filter_map(|end| end.as_rational().cloned());
            for value in ends.chain(rational_between(&span.low, &span.high)) {
                let at = |own: &Equilibrium<Choices>| {
                    own.profile
                        .iter()
                        .flatten()
                        .map(|x| x.at(&value).unwrap())
                        .collect()
                };
                let from_formulas: Vec<Vec<Rational>> = regime.answer.iter().map(at).collect();
                assert_eq!(
                    from_formulas,
                    actions(&game.game(false, &value.clone().into())),
                    "{game:?} at {value}"
                );
            }
        }
    }
}
