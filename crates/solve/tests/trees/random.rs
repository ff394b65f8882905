//! Seeded random trees, and plain recursive definitions to test against.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use selten_game::Label;
use selten_game::tree::{Lottery, Tree, TreeBuilder};
use selten_math::Rational;

#[derive(Clone, Copy)]
pub struct Shape {
    pub players: usize,
    pub depth: usize,
    /// The chance, in percent, that a player misses another's move, and their own.
    pub hidden: u32,
    pub forgetful: u32,
    /// Payoffs are below this, so a small one makes ties.
    pub payoffs: i64,
    pub zero_sum: bool,
}

pub const SMALL: Shape = Shape {
    players: 2,
    depth: 3,
    hidden: 50,
    forgetful: 0,
    payoffs: 4,
    zero_sum: false,
};

pub fn tree(seed: u64, shape: Shape) -> Tree {
    let mut builder = TreeBuilder::new(Label::numbered(shape.players));
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let scale = if seed % 7 == 6 {
        Rational::new(10, 3).pow(25)
    } else {
        Rational::ONE
    };
    grow(
        &mut builder,
        &mut rng,
        shape,
        &scale,
        vec![Vec::new(); shape.players],
    );
    builder.finish()
}

fn grow(
    builder: &mut TreeBuilder,
    rng: &mut Xoshiro256PlusPlus,
    shape: Shape,
    scale: &Rational,
    seen: Vec<Vec<Label>>,
) {
    if builder.depth() == shape.depth || (builder.depth() > 0 && rng.random_ratio(1, 6)) {
        let mut payoffs: Vec<Rational> = (0..shape.players)
            .map(|_| Rational::from(rng.random_range(0..shape.payoffs) - 1) * scale)
            .collect();
        if shape.zero_sum {
            payoffs[1] = -&payoffs[0];
        }
        return builder.leaf(&payoffs).unwrap();
    }
    let mover = (!rng.random_ratio(1, 6)).then(|| rng.random_range(0..shape.players));
    let actions = match mover {
        Some(player) => {
            // The menu follows from what is seen, so that no two places clash.
            let text = Label::sequence(&seen[player]).to_string();
            let size =
                [2, 2, 2, 3, 2, 2, 1][(text.bytes().map(usize::from).sum::<usize>() + player) % 7];
            builder
                .decision(player, &Label::numbered(size), None)
                .unwrap();
            size
        }
        None => {
            let first = Rational::new(rng.random_range(0..8), 7);
            let probabilities = vec![first.clone(), Rational::ONE - first];
            builder
                .chance(&Lottery {
                    outcomes: Label::numbered(2),
                    probabilities,
                    types_of: vec![],
                })
                .unwrap();
            2
        }
    };
    let misses = |player| {
        if mover == Some(player) {
            shape.forgetful
        } else {
            shape.hidden
        }
    };
    let watchers: Vec<usize> = (0..shape.players)
        .filter(|&player| !rng.random_ratio(misses(player), 100))
        .collect();
    for action in 0..actions {
        let mut seen = seen.clone();
        for &player in &watchers {
            let value = Label::text(&format!(
                "{}{action}",
                mover.map_or('c', |mover| (b'p' + mover as u8) as char)
            ));
            builder.observe(player, value.clone());
            seen[player].push(value);
        }
        grow(builder, rng, shape, scale, seen);
    }
}

pub fn behaviour(seed: u64, tree: &Tree) -> Vec<Rational> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut profile = Vec::new();
    for infoset in 0..tree.infoset_count() {
        let mut weights: Vec<i64> = tree
            .moves(infoset)
            .map(|_| rng.random_range(0..3))
            .collect();
        weights[0] += i64::from(weights.iter().all(|&weight| weight == 0));
        profile.extend(
            weights
                .iter()
                .map(|&weight| Rational::new(weight, weights.iter().sum::<i64>())),
        );
    }
    profile
}

/// Two players of two types each move at once. With `mirrored`, they can change places.
pub fn bayesian(seed: u64, mirrored: bool) -> Tree {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let tables: Vec<i64> = (0..32).map(|_| rng.random_range(0..3)).collect();
    let mut builder = TreeBuilder::new(Label::numbered(2));
    let two = Label::numbered(2);
    let draw = |player| Lottery {
        outcomes: two.clone(),
        probabilities: vec![Rational::new(1, 3), Rational::new(2, 3)],
        types_of: vec![player],
    };
    for play in 0..16 {
        let [first, second, a, b] = [3, 2, 1, 0].map(|bit| play >> bit & 1);
        for depth in builder.depth()..4 {
            match depth {
                0 | 1 => builder.chance(&draw(depth)).unwrap(),
                _ => drop(
                    builder
                        .decision(depth - 2, &two, Some(&two[[first, second][depth - 2]]))
                        .unwrap(),
                ),
            }
        }
        let other = usize::from(!mirrored) * 16 + second * 8 + first * 4 + b * 2 + a;
        builder
            .leaf(&[tables[play].into(), tables[other].into()])
            .unwrap();
    }
    builder.finish()
}
