use selten_game::Table;
use selten_math::polytope::Polyhedron;
use selten_math::{Control, Rational};
use selten_solve::table::{Dominance, dominated, eliminate};

use crate::tables::{bimatrix, random_table};

/// The beliefs at the corners of the set to which the action is a best response.
fn supporting_beliefs(table: &Table, player: usize, action: usize) -> Vec<Vec<Rational>> {
    let cases: Vec<usize> = table.against(player).collect();
    let paid =
        |action: usize, cell: usize| &table.payoffs(player)[cell + action * table.stride(player)];
    let mut beliefs = Polyhedron::new(cases.len());
    beliefs.equal(&vec![Rational::ONE; cases.len()], &Rational::ONE);
    for case in 0..cases.len() {
        beliefs.non_negative(case);
    }
    for rival in 0..table.actions(player).len() {
        beliefs.at_most(
            &cases
                .iter()
                .map(|&cell| paid(rival, cell) - paid(action, cell))
                .collect::<Vec<_>>(),
            &Rational::ZERO,
        );
    }
    beliefs
        .vertices(&Control::default())
        .unwrap()
        .into_iter()
        .map(|corner| corner.point)
        .collect()
}

/// Pearce's lemmas: no belief supports a strictly dominated action, and no full one a weakly dominated action.
#[test]
fn dominated_actions_are_those_that_no_belief_supports() {
    let mut mixtures = 0;
    for seed in 0..200 {
        let table = match seed % 5 {
            0 => random_table(seed, 3, 3),
            1 => crate::tables::table_of(&[4, 11], seed),
            _ => random_table(seed, 2, 6),
        };
        let [strict, weak] = [Dominance::STRICT, Dominance::WEAK]
            .map(|kind| dominated(&table, kind, &Control::default()).unwrap());
        mixtures += strict.iter().filter(|found| found.by.len() > 1).count();
        for (player, size) in table.sizes().into_iter().enumerate() {
            for action in 0..size {
                let beliefs = supporting_beliefs(&table, player, action);
                let full = (0..table.cells() / size)
                    .all(|case| beliefs.iter().any(|belief| belief[case].is_positive()));
                let listed = [&strict, &weak].map(|list| {
                    list.iter()
                        .any(|found| (found.player, found.action) == (player, action))
                });
                assert_eq!(listed, [beliefs.is_empty(), !full], "seed {seed}");
            }
        }
    }
    assert!(mixtures > 50);
}

#[test]
fn rounds_remove_what_is_dominated_at_their_start() {
    let table = bimatrix(&[&[3, 0], &[0, 3], &[1, 1]], &[&[1, 0], &[3, 2], &[0, 5]]);
    let found = eliminate(&table, Dominance::STRICT, &Control::default()).unwrap();
    let gone: Vec<Vec<_>> = found
        .steps
        .iter()
        .map(|step| step.iter().map(|gone| (gone.player, gone.action)).collect())
        .collect();
    assert_eq!(gone, [[(0, 2)], [(1, 1)], [(0, 1)]]);
    assert_eq!(found.surviving, [[0], [0]]);
}

#[test]
fn the_travellers_dilemma_unravels_without_a_linear_program() {
    let paid = |own: i64, other: i64| Rational::from(own.min(other) + 2 * (other - own).signum());
    let matrix = |paid: &dyn Fn(i64, i64) -> Rational| {
        (2..40)
            .map(|a| (2..40).map(|b| paid(a, b)).collect())
            .collect()
    };
    let table = Table::bimatrix(matrix(&paid), matrix(&|a, b| paid(b, a))).unwrap();
    assert!(table.is_symmetric());
    assert_eq!(
        eliminate(&table, Dominance::QUICK, &Control::default())
            .unwrap()
            .surviving,
        [[0], [0]]
    );
}
