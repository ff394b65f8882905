//! Trees for the tests: written out, or drawn at random.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use selten_game::Label;
use selten_game::tree::{Lottery, Tree, TreeBuilder};
use selten_math::Rational;

pub type Random = Xoshiro256PlusPlus;

pub fn seeded(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

pub fn q(numerator: i64, denominator: i64) -> Rational {
    Rational::new(numerator, denominator)
}

pub enum Shape {
    Pay(Vec<Rational>),
    Chance(Vec<Rational>, Vec<Shape>),
    /// A player, the number of their set, and what follows each action.
    Move(usize, usize, Vec<Shape>),
}

pub fn pay(payoffs: &[i64]) -> Shape {
    Shape::Pay(payoffs.iter().map(|&payoff| payoff.into()).collect())
}

pub fn build(players: usize, shape: &Shape) -> Tree {
    let mut builder = TreeBuilder::new(Label::numbered(players));
    let mut pending = vec![shape];
    while let Some(shape) = pending.pop() {
        match shape {
            Shape::Pay(payoffs) => builder.leaf(payoffs).unwrap(),
            Shape::Chance(odds, after) => {
                let outcomes = Label::numbered(odds.len());
                builder
                    .chance(&Lottery {
                        outcomes,
                        probabilities: odds.clone(),
                        types_of: vec![],
                    })
                    .unwrap();
                pending.extend(after.iter().rev());
            }
            Shape::Move(player, set, after) => {
                builder
                    .decision(
                        *player,
                        &Label::numbered(after.len()),
                        Some(&Label::Number((*set).into())),
                    )
                    .unwrap();
                pending.extend(after.iter().rev());
            }
        }
    }
    builder.finish()
}

/// A signalling game in which every type has every signal.
#[derive(Debug)]
pub struct Signals {
    pub prior: Vec<Rational>,
    /// By type, by signal, by reply, by player.
    pub payoffs: Vec<Vec<Vec<[Rational; 2]>>>,
}

impl Signals {
    pub fn new(
        prior: Vec<Rational>,
        signals: usize,
        replies: usize,
        mut paid: impl FnMut(i64, i64, i64) -> [Rational; 2],
    ) -> Signals {
        let mut by_reply = |t: usize, m: usize| {
            (0..replies)
                .map(|a| paid(t as i64, m as i64, a as i64))
                .collect()
        };
        Signals {
            payoffs: (0..prior.len())
                .map(|t| (0..signals).map(|m| by_reply(t, m)).collect())
                .collect(),
            prior,
        }
    }

    /// Small ranges make many ties.
    pub fn random(
        random: &mut Random,
        [types, signals, replies]: [usize; 3],
        range: i64,
    ) -> Signals {
        let weights: Vec<i64> = (0..types)
            .map(|t| random.random_range(i64::from(t == 0)..8).min(2))
            .collect();
        let prior = weights
            .iter()
            .map(|&weight| q(weight, weights.iter().sum()))
            .collect();
        Signals::new(prior, signals, replies, |_, _, _| {
            [(); 2].map(|()| random.random_range(0..range).into())
        })
    }

    pub fn tree(&self) -> Tree {
        build(2, &self.shape())
    }

    pub fn shape(&self) -> Shape {
        let reply = |(m, cells): (usize, &Vec<[Rational; 2]>)| {
            Shape::Move(1, m, cells.iter().map(|u| Shape::Pay(u.to_vec())).collect())
        };
        let types = self
            .payoffs
            .iter()
            .enumerate()
            .map(|(t, own)| Shape::Move(0, t, own.iter().enumerate().map(reply).collect()));
        Shape::Chance(self.prior.clone(), types.collect())
    }
}

/// Stages in which chance or a player moves, each seen by some of the others. A play may end early.
pub fn random_tree(random: &mut Random, players: usize, stages: usize, range: i64) -> Tree {
    build(players, &random_shape(random, players, stages, range))
}

/// Makes every draw of chance certain to take its last outcome.
pub fn make_draws_certain(shape: &mut Shape) {
    let after = match shape {
        Shape::Pay(_) => return,
        Shape::Move(_, _, after) => after,
        Shape::Chance(odds, after) => {
            odds.fill(q(0, 1));
            odds[after.len() - 1] = q(1, 1);
            after
        }
    };
    for later in after {
        make_draws_certain(later);
    }
}

pub fn random_shape(random: &mut Random, players: usize, stages: usize, range: i64) -> Shape {
    let movers: Vec<usize> = (0..stages)
        .map(|stage| random.random_range(0..players + usize::from(stage < 2)))
        .collect();
    let seen = |mover: &usize| {
        (0..players)
            .map(|player| player == *mover || random.random_bool(0.4))
            .collect()
    };
    let seen: Vec<Vec<bool>> = movers.iter().map(seen).collect();
    fn grow(
        random: &mut Random,
        movers: &[usize],
        seen: &[Vec<bool>],
        range: i64,
        play: &[usize],
    ) -> Shape {
        let stage = play.len();
        let players = seen[0].len();
        if stage == movers.len() || (stage > 0 && random.random_bool(0.2)) {
            return pay(&(0..players)
                .map(|_| random.random_range(0..range))
                .collect::<Vec<_>>());
        }
        let after = (0..2)
            .map(|action| grow(random, movers, seen, range, &[play, &[action]].concat()))
            .collect();
        if movers[stage] == players {
            return Shape::Chance(vec![q(1, 3), q(2, 3)], after);
        }
        let known = play
            .iter()
            .zip(seen)
            .map(|(action, seen)| if seen[movers[stage]] { *action } else { 0 });
        Shape::Move(
            movers[stage],
            known.fold(1, |name, action| 2 * name + action),
            after,
        )
    }
    grow(random, &movers, &seen, range, &[])
}

/// Every profile whose probabilities are multiples of `1/steps`.
pub fn grid(tree: &Tree, steps: i64) -> Vec<Vec<Rational>> {
    fn splits(size: usize, total: i64) -> Vec<Vec<i64>> {
        if size == 1 {
            return vec![vec![total]];
        }
        let rest = |first| {
            splits(size - 1, total - first)
                .into_iter()
                .map(move |rest| [vec![first], rest].concat())
        };
        (0..=total).rev().flat_map(rest).collect()
    }
    (0..tree.infoset_count()).fold(vec![vec![]], |profiles, set| {
        let mixes = splits(tree.actions(set).len(), steps);
        let longer = |profile: &Vec<Rational>, mix: &Vec<i64>| {
            profile
                .iter()
                .cloned()
                .chain(mix.iter().map(|&n| q(n, steps)))
                .collect()
        };
        profiles
            .iter()
            .flat_map(|profile| mixes.iter().map(move |mix| longer(profile, mix)))
            .collect()
    })
}
