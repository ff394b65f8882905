//! Games by counts, against their own tables.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use selten_game::Label;
use selten_game::counts::{Anonymous, Counts, Tallies};
use selten_math::{Control, Integer, Rational};
use selten_solve::multiplayer::counts::{one_symmetric, pure_tallies, symmetric_equilibria};
use selten_solve::multiplayer::elimination::eliminate;
use selten_solve::multiplayer::{Swaps, all_equilibria};
use selten_solve::table::{self, Dominance, pure_equilibria};
use selten_verify::counts::AnonymousGame;
use selten_verify::table::action_payoffs;

use crate::many::games::{floats, near, regret};

pub fn counts(
    players: usize,
    actions: usize,
    mut payoff: impl FnMut(usize, &[usize]) -> Rational,
) -> Counts {
    let tallies = Counts::tallies_of_others(players, actions).unwrap();
    let payoffs = tallies.iter().flat_map(|others| {
        (0..actions)
            .map(|own| payoff(own, &others))
            .collect::<Vec<_>>()
    });
    Counts::new(
        Label::numbered(players),
        Label::numbered(actions),
        payoffs.collect(),
    )
    .unwrap()
}

pub fn random_families(below: i64) -> impl Iterator<Item = Counts> {
    let shapes = [(1, 3), (2, 3), (3, 1), (3, 2), (3, 3), (4, 2), (5, 2)];
    (0..42).map(move |seed| {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let (players, actions) = shapes[seed as usize % 7];
        counts(players, actions, |_, _| {
            random.random_range(0..below).into()
        })
    })
}

/// Compares the checker with that of tables, on a profile in which some mix alike, some differently and some not at all.
pub fn agrees_with_table(game: &dyn AnonymousGame) {
    let control = Control::default();
    let population = game.population();
    let mix = |player: usize| {
        let weights: Vec<usize> = (0..population.actions(player).len())
            .map(|own| (player % 3 * (own + 2)) % 5 + usize::from(own == 0))
            .collect();
        weights
            .iter()
            .map(|&own| Rational::new(own, weights.iter().sum::<usize>()))
            .collect()
    };
    let profile: Vec<Vec<Rational>> = (0..population.players().len()).map(mix).collect();
    let (groups, group_of) = game.groups(profile.clone());
    let table = game.table(&control).unwrap();
    for (player, &group) in group_of.iter().enumerate() {
        let values = game
            .action_values(&groups, group, true, &control)
            .unwrap()
            .values;
        assert_eq!(
            values,
            action_payoffs(&table, player, &profile, &control).unwrap()
        );
    }
}

#[test]
fn ranks_number_the_tallies() {
    for (players, actions, count) in [(0, 3, 1), (5, 1, 1), (4, 3, 15), (3, 6, 56)] {
        let tallies = Tallies::new(players, actions, 100).unwrap();
        assert_eq!(tallies.count(), count);
        assert!(
            tallies
                .iter()
                .enumerate()
                .all(|(rank, own)| tallies.rank(&own) == rank
                    && own.iter().sum::<usize>() == players)
        );
    }
    assert!(Tallies::new(1000, 1000, usize::MAX).is_none());
}

#[test]
fn pure_equilibria_payoffs_and_dominance_are_those_of_the_table() {
    let control = Control::default();
    for game in random_families(4) {
        let table = game.table(&control).unwrap();
        let population = game.population();
        let cells = pure_equilibria(&table, &control).unwrap();
        let found = pure_tallies(&game, false, &control).unwrap();
        let tallies = Vec::from_iter(found.iter().map(|own| own.tally.to_vec()));
        assert!(
            cells
                .iter()
                .all(|&cell| tallies.contains(&population.tally(&table.actions_at(cell))))
        );
        assert_eq!(
            tallies
                .iter()
                .map(|own| population.arrangements(own))
                .sum::<Integer>(),
            cells.len().into()
        );
        agrees_with_table(&game);
        for kind in [Dominance::STRICT, Dominance::WEAK] {
            let surviving = table::eliminate(&table, kind, &control).unwrap().surviving;
            assert_eq!(
                eliminate(&game, kind, usize::MAX, &control).unwrap().0,
                surviving[0]
            );
        }
    }
}

#[test]
fn symmetric_equilibria_are_the_symmetric_ones_among_all() {
    let control = Control::default();
    for game in random_families(10_000).take(21) {
        let table = game.table(&control).unwrap();
        let actions = game.actions().len();
        let all = all_equilibria(&table, Swaps::Distinct, &control).unwrap();
        let profiles = all.corners.iter().map(|own| floats(&own.probabilities));
        let alike: Vec<_> = profiles
            .filter(|own| {
                own.chunks(actions)
                    .all(|mix| near(mix, &own[..actions], 1e-12))
            })
            .collect();
        let mut found = symmetric_equilibria(&game, &control).unwrap().corners;
        assert!(all.is_complete() && all.corners.len() % 2 == 1 && found.len() == alike.len());
        found.push(one_symmetric(&game, &control).unwrap());
        for mix in found.iter().map(|own| floats(&own.probabilities)) {
            assert!(alike.iter().any(|own| near(&own[..actions], &mix, 1e-12)));
            assert!(regret(&table, &mix.repeat(table.players().len())) < 1e-7);
        }
    }
}

#[test]
fn a_crowd_of_volunteers_beyond_exact_algebra() {
    let game = counts(400, 2, |own, others| {
        if own == 0 {
            1
        } else {
            2 * i32::from(others[0] > 0)
        }
        .into()
    });
    let found = symmetric_equilibria(&game, &Control::default()).unwrap();
    let watch = 0.5f64.powf(1.0 / 399.0);
    assert!(found.is_complete() && found.corners.len() == 1);
    assert!(near(
        &floats(&found.corners[0].probabilities),
        &[1.0 - watch, watch],
        1e-12
    ));
    assert!(near(
        &floats(
            &one_symmetric(&game, &Control::default())
                .unwrap()
                .probabilities
        ),
        &[1.0 - watch, watch],
        1e-8
    ));
}
