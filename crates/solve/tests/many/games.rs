//! Games to test on, and a judge of profiles that shares no code with the solvers.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use selten_game::{Label, Table};
use selten_math::{Rational, Real};
use selten_solve::multiplayer::ranges;

pub fn table(sizes: &[usize], mut payoff: impl FnMut(usize, &[usize]) -> Rational) -> Table {
    let profiles = sizes
        .iter()
        .fold(vec![Vec::new()], |all: Vec<Vec<usize>>, &size| {
            all.iter()
                .flat_map(|start| (0..size).map(move |action| [&start[..], &[action]].concat()))
                .collect()
        });
    let payoffs = (0..sizes.len())
        .map(|player| profiles.iter().map(|own| payoff(player, own)).collect())
        .collect();
    Table::new(
        Label::numbered(sizes.len()),
        sizes.iter().map(|&size| Label::numbered(size)).collect(),
        payoffs,
    )
    .unwrap()
}

pub fn random(sizes: &[usize], below: i64, seed: u64) -> Table {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    table(sizes, |_, _| random.random_range(0..below).into())
}

/// Action 0 helps, and is paid 1. Watching pays 2 if somebody helps.
pub fn volunteers(count: usize) -> Table {
    table(&vec![2; count], |player, actions| match actions[player] {
        0 => 1.into(),
        _ => (2 * i32::from(actions.contains(&0))).into(),
    })
}

pub fn floats(values: &[Real]) -> Vec<f64> {
    values.iter().map(Real::to_f64).collect()
}

/// What each action pays against a flat profile.
pub fn action_values(table: &Table, profile: &[f64]) -> Vec<f64> {
    let blocks = ranges(&table.sizes());
    let mut values = vec![0.0; profile.len()];
    for cell in 0..table.cells() {
        let places: Vec<usize> = table
            .actions_at(cell)
            .iter()
            .zip(&blocks)
            .map(|(own, block)| block.start + own)
            .collect();
        for (player, &place) in places.iter().enumerate() {
            let odds: f64 = places
                .iter()
                .filter(|&&other| other != place)
                .map(|&other| profile[other])
                .product();
            values[place] += odds * table.payoffs(player)[cell].to_f64();
        }
    }
    values
}

/// The most that anyone gains by deviating.
pub fn regret(table: &Table, profile: &[f64]) -> f64 {
    let values = action_values(table, profile);
    let own = |block: std::ops::Range<usize>| {
        assert!(
            (profile[block.clone()].iter().sum::<f64>() - 1.0).abs() < 1e-9,
            "a mix adds up to 1"
        );
        assert!(profile[block.clone()].iter().all(|&own| own >= 0.0));
        let best = values[block.clone()]
            .iter()
            .fold(f64::MIN, |best, &own| best.max(own));
        best - block
            .map(|place| profile[place] * values[place])
            .sum::<f64>()
    };
    ranges(&table.sizes())
        .into_iter()
        .map(own)
        .fold(0.0, f64::max)
}

pub fn near(a: &[f64], b: &[f64], tolerance: f64) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| (a - b).abs() <= tolerance)
}
