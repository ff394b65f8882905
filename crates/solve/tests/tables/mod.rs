//! Solvers for tables, checked against brute force, theorems and textbook values.

mod checkers;
mod correlation;
mod dominance;
mod nash;
mod refinements;
mod values;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use selten_game::{Label, Table};
use selten_math::Rational;

/// How many kinds of payoffs [`random_table`] knows.
const KINDS: u64 = 8;

/// By `seed`: ties of three degrees, generic integers, fractions, near ties, long numbers, or repeated actions.
fn random_table(seed: u64, players: usize, most_actions: usize) -> Table {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let sizes: Vec<usize> = (0..players)
        .map(|_| random.random_range(1..=most_actions))
        .collect();
    table_of(&sizes, seed)
}

fn table_of(sizes: &[usize], seed: u64) -> Table {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(!seed);
    let mut whole = |below: i64| Rational::from(random.random_range(0..below));
    let mut payoff = || match seed % KINDS {
        0 => whole(2),
        1 => whole(3) - Rational::ONE,
        2 => whole(10),
        3 | 7 => whole(1_000_000),
        4 => (whole(20) - whole(20)) / (whole(6) + Rational::ONE),
        5 => whole(3) + whole(3) * Rational::from(10).pow(-30),
        _ => whole(1 << 50) * whole(1 << 50) + whole(1 << 50),
    };
    let cells = sizes.iter().product();
    let payoffs = sizes
        .iter()
        .map(|_| (0..cells).map(|_| payoff()).collect())
        .collect();
    let actions = sizes.iter().map(|&size| Label::numbered(size)).collect();
    let table = Table::new(Label::numbered(sizes.len()), actions, payoffs).unwrap();
    let repeated: Vec<Vec<usize>> = sizes
        .iter()
        .map(|&size| (0..size).map(|action| action * 2 / 3).collect())
        .collect();
    if seed % KINDS == 7 {
        table.restricted(&repeated).unwrap()
    } else {
        table
    }
}

fn rationals(rows: &[&[i64]]) -> Vec<Vec<Rational>> {
    rows.iter()
        .map(|row| row.iter().map(|&entry| entry.into()).collect())
        .collect()
}

fn bimatrix(row: &[&[i64]], col: &[&[i64]]) -> Table {
    Table::bimatrix(rationals(row), rationals(col)).unwrap()
}

/// The player's payoff, summed cell by cell.
fn plain_payoff(table: &Table, player: usize, profile: &[Vec<Rational>]) -> Rational {
    let chance = |cell| {
        profile
            .iter()
            .zip(table.actions_at(cell))
            .map(|(mix, action)| &mix[action])
            .product::<Rational>()
    };
    (0..table.cells())
        .map(|cell| chance(cell) * &table.payoffs(player)[cell])
        .sum()
}

fn with_action(profile: &[Vec<Rational>], player: usize, action: usize) -> Vec<Vec<Rational>> {
    let mut changed = profile.to_vec();
    changed[player] = (0..profile[player].len())
        .map(|own| u32::from(own == action).into())
        .collect();
    changed
}

fn is_nash(table: &Table, profile: &[Vec<Rational>]) -> bool {
    (0..profile.len()).all(|player| {
        let own = plain_payoff(table, player, profile);
        (0..profile[player].len())
            .all(|action| plain_payoff(table, player, &with_action(profile, player, action)) <= own)
    })
}

/// The symmetric game in which the second player faces what the first does in `base`.
fn symmetric_table(size: usize, seed: u64) -> Table {
    let base = table_of(&[size, size], seed);
    let row: Vec<Vec<Rational>> = base.payoffs(0).chunks(size).map(<[_]>::to_vec).collect();
    let col = (0..size)
        .map(|own| (0..size).map(|other| row[other][own].clone()).collect())
        .collect();
    Table::bimatrix(row, col).unwrap()
}

/// The second player's payoffs, less three times the first's: few pure equilibria, and little room to correlate.
fn opposed(base: &Table) -> Table {
    let second = base
        .payoffs(0)
        .iter()
        .zip(base.payoffs(1))
        .map(|(a, b)| b - a * Rational::from(3))
        .collect();
    let actions = vec![base.actions(0).to_vec(), base.actions(1).to_vec()];
    Table::new(
        base.players().to_vec(),
        actions,
        vec![base.payoffs(0).to_vec(), second],
    )
    .unwrap()
}

fn midpoint(a: &[Rational], b: &[Rational]) -> Vec<Rational> {
    a.iter()
        .zip(b)
        .map(|(a, b)| (a + b) / Rational::from(2))
        .collect()
}
