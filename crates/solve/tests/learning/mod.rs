//! Learners, dynamics and CFR, against their theorems and against sums taken round by round.

mod data;
mod dynamics;
mod tables;
mod trees;
mod vectors;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use selten_game::{Label, Table};
use selten_math::{Rational, Real};

fn random(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

fn rows<const N: usize>(rows: &[[i32; N]]) -> Vec<Vec<Rational>> {
    rows.iter()
        .map(|row| row.map(Rational::from).into())
        .collect()
}

fn floats(numbers: &[Real]) -> Vec<f64> {
    numbers.iter().map(Real::to_f64).collect()
}

/// One to three players with one to five actions; few distinct payoffs make ties, and some games are zero-sum.
fn random_table(random: &mut Random) -> Table {
    let sizes: Vec<usize> = (0..random.random_range(1..=3))
        .map(|_| random.random_range(1..=5))
        .collect();
    let cells = sizes.iter().product();
    let spread = [1, 3, 500][random.random_range(0..3)];
    let mut draw = || {
        (0..cells)
            .map(|_| Rational::from(random.random_range(-spread..=spread)))
            .collect()
    };
    let mut payoffs: Vec<Vec<_>> = sizes.iter().map(|_| draw()).collect();
    if sizes.len() == 2 && random.random() {
        payoffs[1] = payoffs[0]
            .iter()
            .map(|payoff| Rational::from(7) - payoff)
            .collect();
    }
    Table::new(
        Label::numbered(sizes.len()),
        sizes.into_iter().map(Label::numbered).collect(),
        payoffs,
    )
    .unwrap()
}

/// What each of a player's actions earns, cell by cell.
fn gains(table: &Table, player: usize, mixes: &[Vec<f64>]) -> Vec<f64> {
    let mut gains = vec![0.0; mixes[player].len()];
    for cell in 0..table.cells() {
        let actions = table.actions_at(cell);
        let others = (0..mixes.len()).filter(|&other| other != player);
        let chance: f64 = others.map(|other| mixes[other][actions[other]]).product();
        gains[actions[player]] += chance * table.payoffs(player)[cell].to_f64();
    }
    gains
}

/// External, internal and swap regret per round, from their definitions. A round is a mix and each action's gain.
fn regrets(rounds: &[(Vec<f64>, Vec<f64>)]) -> [f64; 3] {
    let actions = 0..rounds[0].0.len();
    let replacing = |a: usize, b: usize| {
        rounds
            .iter()
            .map(|(mix, gains)| mix[a] * (gains[b] - gains[a]))
            .sum::<f64>()
            / rounds.len() as f64
    };
    let best_for = |a| actions.clone().map(|b| replacing(a, b)).fold(0.0, f64::max);
    let external = actions
        .clone()
        .map(|b| actions.clone().map(|a| replacing(a, b)).sum())
        .fold(f64::MIN, f64::max);
    [
        external,
        actions.clone().map(best_for).fold(0.0, f64::max),
        actions.clone().map(best_for).sum(),
    ]
}

fn certain(action: usize, actions: usize) -> Vec<f64> {
    (0..actions)
        .map(|other| f64::from(other == action))
        .collect()
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
    let is_near = found.len() == expected.len()
        && found
            .iter()
            .zip(expected)
            .all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(
        is_near,
        "{found:?} is not within {tolerance} of {expected:?}"
    );
}
