use selten_game::Table;
use selten_math::polytope::Polyhedron;
use selten_math::{Control, Rational};
use selten_solve::bimatrix::{
    Optimality, Scope, all_equilibria, best_by_milp, equilibria_within, is_evolutionarily_stable,
    one_within, perfect_among,
};

use crate::tables::{
    KINDS, is_nash, midpoint, opposed, plain_payoff, random_table, symmetric_table, table_of,
};

fn symmetric(table: &Table) -> Scope {
    Scope {
        is_symmetric: true,
        ..Scope::whole(table)
    }
}

#[test]
fn symmetric_equilibria_are_the_diagonal_of_all() {
    let control = Control::default();
    let mut verdicts = [0, 0];
    for seed in 0..240 {
        let table = symmetric_table(1 + seed as usize % 5, seed);
        let found = equilibria_within(&table, &symmetric(&table), &control).unwrap();
        let mut diagonal = all_equilibria(&table, &control).unwrap().corners;
        diagonal.retain(|corner| corner.profile[0] == corner.profile[1]);
        assert_eq!(found.corners, diagonal);
        assert!(
            found
                .contains(
                    &one_within(&table, &symmetric(&table), &control)
                        .unwrap()
                        .profile,
                    &control
                )
                .unwrap()
        );
        for (a, b) in diagonal.iter().zip(diagonal.iter().skip(1)) {
            let profile = vec![midpoint(&a.profile[0], &b.profile[0]); 2];
            assert_eq!(
                found.contains(&profile, &control).unwrap(),
                is_nash(&table, &profile)
            );
            verdicts[usize::from(is_nash(&table, &profile))] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > 20));
}

/// Whether the mix is a best response to some belief that leaves out no action of the other player.
fn has_full_belief(table: &Table, player: usize, mix: &[Rational]) -> bool {
    let cases: Vec<usize> = table.against(player).collect();
    let paid =
        |action: usize, cell: usize| &table.payoffs(player)[cell + action * table.stride(player)];
    let mut beliefs = Polyhedron::new(cases.len());
    for case in 0..cases.len() {
        let mut unit = vec![Rational::ZERO; cases.len()];
        unit[case] = Rational::ONE;
        beliefs.at_least(&unit, &Rational::ONE);
    }
    for used in (0..mix.len()).filter(|&action| mix[action].is_positive()) {
        for rival in 0..mix.len() {
            beliefs.at_most(
                &cases
                    .iter()
                    .map(|&cell| paid(rival, cell) - paid(used, cell))
                    .collect::<Vec<_>>(),
                &Rational::ZERO,
            );
        }
    }
    !beliefs.vertices(&Control::default()).unwrap().is_empty()
}

#[test]
fn perfect_equilibria_are_best_responses_to_some_tremble() {
    let control = Control::default();
    let mut verdicts = [0, 0];
    for seed in 0..120 {
        let table = random_table(seed * KINDS + seed % 2, 2, 4);
        let all = all_equilibria(&table, &control).unwrap();
        let perfect = perfect_among(&table, &all, &control).unwrap();
        assert!(!perfect.corners.is_empty());
        for (a, b) in all
            .corners
            .iter()
            .flat_map(|a| all.corners.iter().take(4).map(move |b| (a, b)))
        {
            let profile = [0, 1].map(|player| midpoint(&a.profile[player], &b.profile[player]));
            let wanted = is_nash(&table, &profile)
                && (0..2).all(|player| has_full_belief(&table, player, &profile[player]));
            assert_eq!(
                perfect.contains(&profile, &control).unwrap(),
                wanted,
                "seed {seed}"
            );
            verdicts[usize::from(wanted)] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > 100));
}

#[test]
fn a_strategy_is_evolutionarily_stable_if_no_mutant_on_a_fine_grid_invades() {
    let control = Control::default();
    let mut verdicts = [0, 0];
    let shares = (0..=12).flat_map(|a| {
        (0..=12 - a).map(move |b| {
            [a, b, 12 - a - b]
                .map(|share| Rational::new(share, 12))
                .to_vec()
        })
    });
    let grid: Vec<Vec<Rational>> = shares.collect();
    for seed in 0..60 {
        let table = symmetric_table(3, seed * KINDS + seed % 2);
        let paid = |own: &Vec<Rational>, other: &Vec<Rational>| {
            plain_payoff(&table, 0, &[own.clone(), other.clone()])
        };
        let found = equilibria_within(&table, &symmetric(&table), &control).unwrap();
        for corner in &found.corners {
            let x = &corner.profile[0];
            let invades =
                |y: &Vec<Rational>| y != x && paid(y, x) == paid(x, x) && paid(y, y) >= paid(x, y);
            let stable =
                is_evolutionarily_stable(&table, &table.all_actions(), &corner.profile, &control)
                    .unwrap();
            assert_eq!(
                stable,
                !grid
                    .iter()
                    .chain(found.corners.iter().map(|other| &other.profile[0]))
                    .any(invades),
                "seed {seed}"
            );
            verdicts[usize::from(stable)] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > 20));
}

#[test]
fn the_mixed_integer_program_finds_the_best_corner() {
    let control = Control::default();
    let mut proofs = 0;
    for seed in 0..40 {
        let base = table_of(&[5, 6], seed * KINDS + 1 + seed % 4);
        let table = if seed % 3 == 0 { opposed(&base) } else { base };
        let weights = [Rational::from(seed as i64 % 5 - 2), Rational::ONE];
        let worth = |payoffs: &[Rational]| &weights[0] * &payoffs[0] + &payoffs[1];
        let (best, optimality) = best_by_milp(&table, &weights, &control).unwrap();
        let wanted = all_equilibria(&table, &control)
            .unwrap()
            .corners
            .iter()
            .map(|corner| worth(&corner.payoffs))
            .max();
        assert_eq!(Some(worth(&best.payoffs)), wanted, "seed {seed}");
        assert_ne!(optimality, Optimality::Unknown);
        proofs += usize::from(optimality == Optimality::Proved);
    }
    assert!((1..40).contains(&proofs));
}
