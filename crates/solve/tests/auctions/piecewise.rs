//! Random games of two players whose quadratic payoffs jump along a line, against a fine grid in floats.

use itertools::iproduct;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use selten_game::continuous::{Continuous, Decision, Node, Range, variable};
use selten_math::polynomial::Formula;
use selten_solve::continuous::equilibria;
use selten_solve::set::{Region, Shape};

use super::*;

const TOLERANCE: f64 = 1e-9;

/// Both choose from 0 to 3.
#[derive(Debug)]
struct Jumping {
    /// The line is `a x + b y = c`.
    line: [i64; 3],
    /// Below it, on it and above it, by player: `own · (level + cross · other − curvature · own) + bonus`.
    payoffs: [[[i64; 4]; 2]; 3],
}

impl Jumping {
    fn random(seed: u64) -> Jumping {
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let line = [1..3, -2..3, 0..4].map(|range| random.random_range(range));
        let mut draw = || {
            [-2..4, -1..2, -1..2, 0..3]
                .map(|range| random.random_range(range) * random.random_range(0..2))
        };
        let mut payoffs = [(); 3].map(|()| [draw(), draw()]);
        if seed % 3 < 2 {
            payoffs[1] = payoffs[2 * (seed % 3) as usize];
        }
        Jumping { line, payoffs }
    }

    fn payoff(&self, player: usize, actions: [f64; 2]) -> f64 {
        let [a, b, c] = self.line.map(|own| own as f64);
        let height = a * actions[0] + b * actions[1] - c;
        let side = usize::from(height >= 0.0) + usize::from(height > 0.0);
        let [level, cross, curvature, bonus] = self.payoffs[side][player].map(|own| own as f64);
        actions[player] * (level + cross * actions[1 - player] - curvature * actions[player])
            + bonus
    }

    /// Against quarters, every peak and every jump lies at an eighth.
    fn is_equilibrium(&self, actions: [f64; 2]) -> bool {
        iproduct!(0..2, 0..=24, [-1e-7, 0.0, 1e-7]).all(|(player, eighths, nudge)| {
            let mut changed = actions;
            changed[player] = (f64::from(eighths) / 8.0 + nudge).clamp(0.0, 3.0);
            self.payoff(player, changed) <= self.payoff(player, actions) + TOLERANCE
        })
    }

    fn game(&self) -> Continuous {
        let number = |c: i64| Formula::constant(c.into());
        let actions = [0, 1].map(|player| Formula::variable(variable(player)));
        let decision = |player: usize| Decision {
            player,
            name: format!("x{player}"),
            range: Range::Interval(number(0), Some(number(3))),
            seen: Vec::new(),
            observed: Vec::new(),
            conditions: Vec::new(),
            also_seen: Vec::new(),
        };
        let [a, b, c] = self.line.map(number);
        let height = a * &actions[0] + b * &actions[1] - c;
        let test = Node::Test(height.numerator().clone(), [3, 4, 5]);
        let mut nodes = vec![Node::Move(0, vec![1]), Node::Move(1, vec![2]), test];
        for side in self.payoffs {
            let payoffs = [0, 1].map(|player| {
                let [level, cross, curvature, bonus] = side[player].map(number);
                let own = &actions[player];
                own * (level + cross * &actions[1 - player] - curvature * own) + bonus
            });
            nodes.push(Node::Leaf(payoffs.into()));
        }
        Continuous::new(Label::numbered(2), vec![decision(0), decision(1)], nodes)
    }
}

fn contains(region: &Region, actions: [f64; 2]) -> bool {
    let constants = region.constants.iter().map(Real::to_f64);
    let point = Vec::from_iter([0.0, actions[0], actions[1]].into_iter().chain(constants));
    let is_above =
        |gap: f64, is_included: bool| gap > TOLERANCE || (is_included && gap > -TOLERANCE);
    let mut choices = region.choices.iter();
    choices.all(|(decision, choice)| (choice.at_f64(&point) - actions[*decision]).abs() < TOLERANCE)
        && region.spans.iter().all(|span| {
            let own = actions[span.decision];
            let high = span.high.as_ref().unwrap().at_f64(&point);
            is_above(own - span.low.at_f64(&point), span.includes[0])
                && is_above(high - own, span.includes[1])
        })
}

#[test]
fn the_set_holds_just_the_profiles_that_no_point_of_a_fine_grid_beats() {
    let mut complete = 0;
    let mut with_regions = 0;
    for seed in 0..300 {
        let jumping = Jumping::random(seed);
        let found = equilibria(&jumping.game(), &Control::default());
        let set = found
            .unwrap_or_else(|error| panic!("seed {seed}: {error}"))
            .set;
        complete += usize::from(set.is_complete());
        with_regions += usize::from(!set.pieces.is_empty());
        for (x, y) in iproduct!(0..=12, 0..=12) {
            let actions = [x, y].map(|quarters| f64::from(quarters) / 4.0);
            let is_corner = set.corners.iter().any(|corner| {
                corner
                    .choices
                    .iter()
                    .flatten()
                    .map(Real::to_f64)
                    .eq(actions)
            });
            let is_listed = is_corner
                || set.pieces.iter().any(|piece| {
                    matches!(&piece.shape, Shape::Region { region, .. } if contains(region, actions))
                });
            if is_listed || set.is_complete() {
                assert_eq!(
                    is_listed,
                    jumping.is_equilibrium(actions),
                    "seed {seed} at {actions:?}: {jumping:?}"
                );
            }
        }
    }
    assert!(
        complete > 270 && with_regions > 50,
        "{complete}, {with_regions}"
    );
}
