use selten_game::Table;
use selten_math::{Control, Rational};
use selten_solve::bimatrix::value;
use selten_solve::table::{pure_maxmin, pure_minmax, security};

use crate::tables::{is_nash, random_table, rationals};

#[test]
fn optimal_strategies_are_an_equilibrium() {
    for seed in 0..96 {
        let base = random_table(seed, 2, if seed < 64 { 6 } else { 18 });
        let table = Table::matrix(
            base.payoffs(0)
                .chunks(base.actions(1).len())
                .map(<[_]>::to_vec)
                .collect(),
        )
        .unwrap();
        assert!(is_nash(
            &table,
            &value(&table, &Control::default()).unwrap().profile
        ));
    }
    let small = Table::matrix(rationals(&[&[3, -1], &[-2, 1]])).unwrap();
    assert_eq!(
        value(&small, &Control::default()).unwrap().payoffs[0],
        Rational::new(1, 7)
    );
}

#[test]
fn the_security_level_lies_between_the_pure_ones() {
    for seed in 0..150 {
        let table = random_table(seed, 1 + seed as usize % 3, 4);
        for player in 0..table.players().len() {
            let level = security(&table, player, &Control::default()).unwrap();
            assert!(pure_maxmin(&table, player).unwrap().value <= level.value);
            assert!(level.value <= pure_minmax(&table, player).unwrap().value);
        }
    }
}
