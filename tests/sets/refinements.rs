//! Perfection and properness against theorems, each of which ties two solvers that share no reasoning.

use super::survey::{Question, grid, random_tree};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use selten::game::Table;
use selten::game::tree::Tree;
use selten::math::{Control, Rational};
use selten::solve::beliefs::{Refinement, Request};
use selten::solve::bimatrix::{all_equilibria, perfect_among};

fn random_table(seed: u64, [rows, columns]: [usize; 2]) -> Table {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let unit = Rational::from(10).pow(if seed.is_multiple_of(7) { 30 } else { 0 });
    let mut line =
        || Vec::from_iter((0..columns).map(|_| Rational::from(random.random_range(0..3)) * &unit));
    let [row, col] = [(); 2].map(|()| Vec::from_iter((0..rows).map(|_| line())));
    Table::bimatrix(row, col).unwrap()
}

/// Van Damme (1983). With two actions each, the worse of two mistakes does not arise, so properness adds nothing.
#[test]
fn with_two_players_the_perfect_equilibria_are_the_undominated_ones() {
    let control = &Control::default();
    let mut only_perfect = 0;
    for seed in 0..90 {
        let sizes = [[2, 2], [3, 3], [3, 3], [2, 4], [1, 3], [4, 3]][seed as usize % 6];
        let table = random_table(seed, sizes);
        let tree = &Tree::from_table(&table, control).unwrap();
        let undominated =
            perfect_among(&table, &all_equilibria(&table, control).unwrap(), control).unwrap();
        let [perfect, proper] = [Refinement::Perfect, Refinement::Proper].map(Question::Refined);
        let [perfect_set, proper_set] =
            [perfect, proper].map(|own| own.solve(tree, control).unwrap());
        assert!(
            perfect_set.is_complete() && proper_set.is_complete(),
            "seed {seed}"
        );

        let corners = proper_set
            .corners
            .iter()
            .map(|one| one.assessment.profile.clone());
        for profile in grid(tree, 2).into_iter().chain(corners) {
            let mixes = [0, 1].map(|player| profile[tree.moves(player)].to_vec());
            let is_perfect = undominated.contains(&mixes, control).unwrap();
            let is_proper = proper.is_listed(tree, &proper_set, &profile);
            assert_eq!(
                perfect.is_listed(tree, &perfect_set, &profile),
                is_perfect,
                "seed {seed}"
            );
            assert!(
                is_proper == is_perfect || (is_perfect && sizes != [2, 2]),
                "seed {seed}"
            );
            only_perfect += usize::from(is_proper != is_perfect);
        }
    }
    assert!(only_perfect > 0);
}

/// Van Damme (1984), and Miltersen and Sørensen (2010).
#[test]
fn what_is_proper_or_ends_the_trembling_lemke_path_is_quasi_perfect() {
    let control = &Control::default();
    let quasi_perfect = Question::Refined(Refinement::QuasiPerfect);
    let mut compared = 0;
    for seed in 0..60 {
        let tree = &random_tree(seed, 2);
        let set = quasi_perfect.solve(tree, control).unwrap();
        let one = Request {
            one: true,
            ..Request::default()
        };
        let found = Refinement::QuasiPerfect
            .equilibria(tree, one, control)
            .unwrap();
        let is_listed = quasi_perfect.is_listed(tree, &set, &found.corners[0].assessment.profile);
        assert!(is_listed || !set.is_complete(), "seed {seed}");

        if set.is_finite() && set.is_complete() {
            let outcomes = Vec::from_iter(
                set.corners
                    .iter()
                    .map(|one| tree.outcome(&one.assessment.profile)),
            );
            for proper in Question::Refined(Refinement::Proper)
                .solve(tree, control)
                .unwrap()
                .corners
            {
                assert!(
                    outcomes.contains(&tree.outcome(&proper.assessment.profile)),
                    "seed {seed}"
                );
                compared += 1;
            }
        }
    }
    assert!(compared > 20, "{compared}");
}
