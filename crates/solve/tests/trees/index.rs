//! The index of a component, against its theorems on degenerate games.

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use selten_game::Table;
use selten_game::tree::Tree;
use selten_math::{Control, Rational};
use selten_solve::set::ProfileSet;
use selten_solve::table::strict_equilibria;
use selten_solve::tree::index::{in_table, in_tree};
use selten_solve::{bimatrix, tree};

use super::random::{self, SMALL};

type Mixes = Vec<Vec<Rational>>;

/// With so few payoffs, most have a continuum.
fn degenerate_table(seed: u64) -> Table {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let rows = random.random_range(2..=5);
    let columns = random.random_range(2..=5);
    let below = random.random_range(2..=5);
    let [first, second] = [0, 1].map(|_| {
        let mut entry = || Rational::from(random.random_range(0..below));
        Vec::from_iter((0..rows).map(|_| (0..columns).map(|_| entry()).collect()))
    });
    Table::bimatrix(first, second).unwrap()
}

fn equilibria(table: &Table) -> ProfileSet<Mixes> {
    let found = bimatrix::all_equilibria(table, &Control::default()).unwrap();
    found.map(|corner| corner.into_inner().profile)
}

fn indices(table: &Table, profiles: &[Mixes]) -> Vec<i64> {
    in_table(table, profiles, &Control::default()).unwrap()
}

/// From the index at each corner, which must be the same throughout a component.
fn by_component<Corner>(set: &ProfileSet<Corner>, by_corner: &[i64]) -> Vec<i64> {
    let pairs = set.components.by_corner().iter().zip(by_corner);
    let distinct = pairs
        .unique()
        .sorted()
        .map(|(_, &index)| index)
        .collect_vec();
    assert_eq!(distinct.len(), set.components.count());
    distinct
}

#[test]
fn indices_add_up_to_one_and_strict_equilibria_have_one() {
    let mut seen = Vec::new();
    for seed in 0..400 {
        let table = degenerate_table(seed);
        let set = equilibria(&table);
        let found = by_component(&set, &indices(&table, &set.corners));
        assert_eq!(found.iter().sum::<i64>(), 1, "{seed}");
        seen.extend(found);
        for cell in strict_equilibria(&table, &Control::default()).unwrap() {
            assert_eq!(indices(&table, &[table.pure_profile(cell)]), [1]);
        }
    }
    assert!([-1, 0, 1].iter().all(|index| seen.contains(index)));
}

#[test]
fn a_copy_of_an_action_changes_no_index() {
    for seed in 0..200 {
        let table = degenerate_table(seed);
        let set = equilibria(&table);
        let mut kept = table.all_actions();
        kept[0].push(0);
        kept[1].push(1);
        let mut widened = set.corners.clone();
        for mix in widened.iter_mut().flatten() {
            mix.push(Rational::ZERO);
        }
        let copied = indices(&table.restricted(&kept).unwrap(), &widened);
        assert_eq!(copied, indices(&table, &set.corners), "{seed}");
    }
}

/// Shapley's formula for an equilibrium of a game with positive payoffs and no ties, by Leibniz's for a determinant.
fn shapley(table: &Table, mixes: &Mixes) -> i64 {
    let [rows, columns] = [0, 1].map(|player| {
        mixes[player]
            .iter()
            .positions(Rational::is_positive)
            .collect_vec()
    });
    assert_eq!(rows.len(), columns.len());
    let mut index = if rows.len() % 2 == 1 { 1 } else { -1 };
    for player in 0..2 {
        let mut determinant = Rational::ZERO;
        for order in columns.iter().permutations(columns.len()) {
            let inversions = order
                .iter()
                .array_combinations()
                .filter(|[a, b]| a > b)
                .count();
            let cells = rows
                .iter()
                .zip(order)
                .map(|(&row, &column)| table.cell(&[row, column]));
            let sign = Rational::from(if inversions % 2 == 0 { 1 } else { -1 });
            determinant += cells.fold(sign, |term, cell| term * &table.payoffs(player)[cell]);
        }
        index *= determinant.sign() as i64;
    }
    index
}

#[test]
fn an_index_is_the_sum_over_a_perturbation_of_every_payoff() {
    for seed in 0..200 {
        let table = degenerate_table(seed);
        let mut random = Xoshiro256PlusPlus::seed_from_u64(!seed);
        let payoffs = [0, 1].map(|player| {
            let mut noise = || Rational::new(random.random_range(0..1i64 << 20), 1i64 << 50);
            Vec::from_iter(
                table
                    .payoffs(player)
                    .iter()
                    .map(|own| own + Rational::ONE + noise()),
            )
        });
        let actions = [0, 1].map(|player| table.actions(player).to_vec());
        let noisy = Table::new(table.players().to_vec(), actions.into(), payoffs.into()).unwrap();

        // Each of its equilibria is near one component.
        let set = bimatrix::all_equilibria(&table, &Control::default()).unwrap();
        let mut sums = vec![0; set.components.count()];
        for own in equilibria(&noisy).corners {
            let mut corners = set.corners.iter();
            let near = corners.position(|corner| is_almost_linked(&table, &corner.profile, &own));
            sums[set.components.of(near.unwrap())] += shapley(&noisy, &own);
        }
        let corners = set
            .corners
            .iter()
            .map(|own| own.profile.clone())
            .collect_vec();
        assert_eq!(
            by_component(&set, &indices(&table, &corners)),
            sums,
            "{seed}"
        );
    }
}

/// Whether the corner's first strategy and the profile's second are an equilibrium, but for the noise.
fn is_almost_linked(table: &Table, corner: &Mixes, profile: &Mixes) -> bool {
    let mixes = [corner[0].clone(), profile[1].clone()];
    let paid = |mixes: &[Vec<Rational>], player: usize| -> Rational {
        let cells = table.product_distribution(mixes);
        cells
            .map(|(cell, odds)| odds * &table.payoffs(player)[cell])
            .sum()
    };
    (0..2).all(|player| {
        (0..table.actions(player).len()).all(|action| {
            let mut changed = mixes.clone();
            changed[player].fill(Rational::ZERO);
            changed[player][action] = Rational::ONE;
            paid(&changed, player) - paid(&mixes, player) < Rational::new(1, 100_000)
        })
    })
}

fn tree_indices(game: &Tree) -> Vec<i64> {
    let control = Control::default();
    let set = tree::all_equilibria(game, &control).unwrap().into_set();
    by_component(&set, &in_tree(game, &set.corners, &control).unwrap())
}

#[test]
fn a_tree_has_the_indices_of_its_reduced_strategic_form() {
    let mut split = 0;
    for seed in 0..300 {
        let game = match seed % 3 {
            0 => random::bayesian(seed, false),
            _ => random::tree(seed, SMALL),
        };
        let (table, _) = game.strategic_form(true, &Control::default()).unwrap();
        if table.cells() > 60 {
            continue;
        }
        let found = tree_indices(&game).into_iter().sorted().collect_vec();
        let set = equilibria(&table);
        let expected = by_component(&set, &indices(&table, &set.corners));
        assert_eq!(found, expected.into_iter().sorted().collect_vec(), "{seed}");
        assert_eq!(found.iter().sum::<i64>(), 1, "{seed}");
        split += usize::from(found.len() > 1);
    }
    assert!(split > 20, "{split}");
}
