//! Seeded tables that are hard on a path follower: symmetric, tied, duplicated, degenerate and badly scaled.

use std::collections::HashMap;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use selten_game::Table;
use selten_math::Rational;

use crate::many::games::{random, table};

pub type Kind = (&'static str, fn(u64) -> Table);

pub const KINDS: [Kind; 10] = [
    ("generic", |seed| random(shape(seed), 1000, seed)),
    ("tied", |seed| {
        random(shape(seed), 2 + seed as i64 / 10 % 2, seed)
    }),
    ("symmetric", symmetric),
    ("cyclic", cyclic),
    ("duplicated", duplicated),
    ("blotto", blotto),
    ("shifted", shifted),
    ("forbidden", forbidden),
    ("unequal", unequal),
    ("steep", steep),
];

fn shape(seed: u64) -> &'static [usize] {
    const SHAPES: [&[usize]; 10] = [
        &[2, 2],
        &[3, 3],
        &[5, 4],
        &[2, 2, 2],
        &[3, 3, 3],
        &[2, 1, 3, 2],
        &[4],
        &[1, 3],
        &[7, 7],
        &[2, 2, 2, 2],
    ];
    SHAPES[seed as usize % SHAPES.len()]
}

fn power_of_ten(exponent: i64) -> Rational {
    Rational::from(10).pow(exponent)
}

/// A table in which cells with the same key pay the same small number.
fn keyed(sizes: &[usize], seed: u64, key: impl Fn(usize, &[usize]) -> Vec<usize>) -> Table {
    let mut random = Random::seed_from_u64(seed);
    let below = [2, 3, 10][random.random_range(0..3)];
    let mut drawn: HashMap<Vec<usize>, i64> = HashMap::new();
    table(sizes, |player, at| {
        (*drawn
            .entry(key(player, at))
            .or_insert_with(|| random.random_range(0..below)))
        .into()
    })
}

/// A payoff depends on one's own action, and on how many others take each.
pub fn symmetric(seed: u64) -> Table {
    const SHAPES: [(usize, usize); 8] = [
        (2, 2),
        (2, 3),
        (2, 5),
        (3, 2),
        (3, 3),
        (4, 2),
        (3, 4),
        (5, 3),
    ];
    let (players, actions) = SHAPES[seed as usize % SHAPES.len()];
    keyed(&vec![actions; players], seed, |player, at| {
        let mut key = at.to_vec();
        key.swap(0, player);
        key[1..].sort();
        key
    })
}

/// Actions lie on a circle, and only their distances matter, so uniform play meets many bifurcations.
fn cyclic(seed: u64) -> Table {
    let players = 2 + seed as usize % 2;
    let actions = 2 + seed as usize / 2 % 4;
    keyed(&vec![actions; players], seed, |player, at| {
        (1..players)
            .map(|step| (at[(player + step) % players] + actions - at[player]) % actions)
            .collect()
    })
}

/// Each player's last action is a copy of the first.
fn duplicated(seed: u64) -> Table {
    let sizes: Vec<usize> = shape(seed).iter().map(|size| size + 1).collect();
    keyed(&sizes, seed, |player, at| {
        at.iter()
            .zip(shape(seed))
            .map(|(own, size)| own % size)
            .chain([player])
            .collect()
    })
}

/// Two share their coins among three fields of unequal worth, and count either the worth or only who wins.
fn blotto(seed: u64) -> Table {
    let mut random = Random::seed_from_u64(seed);
    let splits = |coins: i64| -> Vec<[i64; 3]> {
        (0..=coins)
            .flat_map(|a| (0..=coins - a).map(move |b| [a, b, coins - a - b]))
            .collect()
    };
    let coins = random.random_range(2..6);
    let plans = [splits(coins), splits(coins + random.random_range(0..2))];
    let worths: [i64; 3] = std::array::from_fn(|_| random.random_range(1..3));
    table(&[plans[0].len(), plans[1].len()], |player, at| {
        let won = |field: usize| {
            worths[field] * (plans[0][at[0]][field] - plans[1][at[1]][field]).signum()
        };
        let total = (0..3).map(won).sum::<i64>() * [1, -1][player];
        if seed.is_multiple_of(2) {
            total.signum()
        } else {
            total
        }
        .into()
    })
}

/// Huge or tiny payoffs, on top of a far larger constant.
fn shifted(seed: u64) -> Table {
    let mut random = Random::seed_from_u64(seed);
    let exponent = random.random_range(-400..400);
    table(shape(seed), |_, _| {
        Rational::from(random.random_range(0..5)) * power_of_ten(exponent) + power_of_ten(420)
    })
}

/// The first action has a huge penalty.
fn forbidden(seed: u64) -> Table {
    let mut random = Random::seed_from_u64(seed);
    let penalty = power_of_ten(random.random_range(6..40));
    let sizes: Vec<usize> = shape(seed).iter().map(|size| size + 1).collect();
    table(&sizes, |player, at| {
        if at[player] == 0 {
            -&penalty
        } else {
            random.random_range(0..9).into()
        }
    })
}

/// The players count in very different units.
fn unequal(seed: u64) -> Table {
    let mut random = Random::seed_from_u64(seed);
    let units: Vec<Rational> = shape(seed)
        .iter()
        .map(|_| power_of_ten(random.random_range(0..16)))
        .collect();
    table(shape(seed), |player, _| {
        Rational::from(random.random_range(0..100)) * &units[player]
    })
}

/// One payoff in four is huge.
fn steep(seed: u64) -> Table {
    let mut random = Random::seed_from_u64(seed);
    let huge = power_of_ten(random.random_range(6..21));
    table(shape(seed), |_, _| {
        let payoff = Rational::from(random.random_range(-99..100));
        if random.random_range(0..4) == 0 {
            payoff * &huge
        } else {
            payoff
        }
    })
}
