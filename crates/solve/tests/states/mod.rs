//! Decision processes and stochastic games, against textbooks, brute force and each other.

mod building;
mod decisions;
mod equilibria;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use selten_game::states::{Stages, StagesBuilder};
use selten_math::Rational;

fn random(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

fn ratio(numerator: i64, denominator: i64) -> Rational {
    Rational::new(numerator, denominator)
}

/// What a random game is like.
#[derive(Clone, Copy)]
struct Shape {
    stages: usize,
    players: usize,
    actions: usize,
    /// Payoffs lie within this of zero.
    spread: i64,
    is_zero_sum: bool,
    /// Only the first player's action decides what comes next.
    has_controller: bool,
    /// Some players have fewer actions, some cells may end the game, and some stages are within a state.
    is_uneven: bool,
}

const PLAIN: Shape = Shape {
    stages: 3,
    players: 2,
    actions: 2,
    spread: 50,
    is_zero_sum: false,
    has_controller: false,
    is_uneven: false,
};

fn random_game(shape: Shape, discount: &Rational, random: &mut Random) -> Stages {
    let mut builder = StagesBuilder::new(vec![discount.clone(); shape.players]).unwrap();
    let is_inner = |stage: usize| shape.is_uneven && stage % 3 == 1;
    for stage in 0..shape.stages {
        let size = |_| {
            if shape.is_uneven {
                random.random_range(1..=shape.actions)
            } else {
                shape.actions
            }
        };
        let sizes: Vec<_> = (0..shape.players).map(size).collect();
        builder.stage(!is_inner(stage), &sizes).unwrap();
        let mut successors = Vec::new();
        for cell in 0..sizes.iter().product() {
            if !shape.has_controller || cell % sizes[1..].iter().product::<usize>() == 0 {
                let weights: Vec<i64> = (0..3).map(|_| random.random_range(1..6)).collect();
                let total = weights.iter().sum::<i64>()
                    + if shape.is_uneven {
                        random.random_range(0..2)
                    } else {
                        0
                    };
                let mut next = || {
                    Some(random.random_range(0..shape.stages))
                        .filter(|&next| !is_inner(next) || next > stage)
                };
                successors = weights
                    .iter()
                    .map(|&weight| (next().unwrap_or(0) as u32, ratio(weight, total)))
                    .collect();
            }
            let payoff = |_| Rational::from(random.random_range(-shape.spread..=shape.spread));
            let mut payoffs: Vec<_> = (0..shape.players).map(payoff).collect();
            if shape.is_zero_sum {
                payoffs[1] = -&payoffs[0];
            }
            builder.cell(&payoffs, successors.clone()).unwrap();
        }
    }
    builder.finish().unwrap()
}

/// Each stage is each player's number of actions and its cells; a cell is its payoffs and successors.
type Written<'a> = (&'a [usize], &'a [(&'a [i64], &'a [(u32, Rational)])]);

fn written(discount: Rational, stages: &[Written]) -> Stages {
    let mut builder = StagesBuilder::new(vec![discount; stages[0].0.len()]).unwrap();
    for (sizes, cells) in stages {
        builder.stage(true, sizes).unwrap();
        for (payoffs, successors) in *cells {
            builder
                .cell(
                    &payoffs
                        .iter()
                        .map(|&payoff| payoff.into())
                        .collect::<Vec<_>>(),
                    successors.to_vec(),
                )
                .unwrap();
        }
    }
    builder.finish().unwrap()
}

/// By stage: what a player gets by keeping to a profile, or by the best reply to it, from plain repeated sweeps.
fn swept(game: &Stages, profile: &[f64], player: usize, replies: bool) -> Vec<f64> {
    let mut cells = Vec::new();
    for stage in 0..game.count() {
        for cell in game.cells(stage) {
            let others = (0..game.players()).filter(|&other| other != player);
            let odds: f64 = others
                .map(|other| {
                    profile[game.moves(stage, other).start + game.action_at(stage, cell, other)]
                })
                .product();
            let weights: Vec<_> = game
                .weights(cell, player)
                .map(|(next, weight)| (next, weight.to_f64()))
                .collect();
            let number = game.moves(stage, player).start + game.action_at(stage, cell, player);
            cells.push((number, odds, game.payoffs(cell)[player].to_f64(), weights));
        }
    }
    let mut values = vec![0.0; game.count()];
    loop {
        let mut worths = vec![0.0; profile.len()];
        for (number, odds, payoff, weights) in &cells {
            worths[*number] += odds
                * weights
                    .iter()
                    .fold(*payoff, |sum, (next, weight)| sum + weight * values[*next]);
        }
        let value = |stage: usize| match game.moves(stage, player) {
            moves if replies => worths[moves].iter().copied().fold(f64::MIN, f64::max),
            moves => moves.map(|number| profile[number] * worths[number]).sum(),
        };
        let next: Vec<f64> = (0..game.count()).map(value).collect();
        if distance(&next, &values) < 1e-12 {
            return next;
        }
        values = next;
    }
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter()
        .zip(b)
        .map(|(a, b)| (a - b).abs())
        .fold(0.0, f64::max)
}

/// The most that a player gains by any deviation, from any stage.
fn gain(game: &Stages, profile: &[f64]) -> f64 {
    let gain = |player| {
        distance(
            &swept(game, profile, player, true),
            &swept(game, profile, player, false),
        )
    };
    (0..game.players()).map(gain).fold(0.0, f64::max)
}
