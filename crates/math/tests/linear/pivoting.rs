use selten_math::pivot::lemke;
use selten_math::{Control, Integer};

use crate::linear::Dice;

#[test]
fn lemke_solves_every_problem_with_a_positive_matrix() {
    for seed in 0..600 {
        let mut dice = Dice::new(seed);
        let size = dice.between(1, 7);
        let spread = [1, 2, 1 << 40][seed as usize % 3];
        let mut draw = |shift: i64| -> Vec<Integer> {
            (0..size)
                .map(|_| Integer::from(dice.between(0, spread) as i64 + shift))
                .collect()
        };
        let m: Vec<_> = (0..size).map(|_| draw(1)).collect();
        let q = draw(-(spread as i64 + 1) / 2);
        let found = lemke(&m, &q, &vec![Integer::ONE; size], &Control::default())
            .unwrap()
            .unwrap();
        assert!(found.denominator > Integer::ZERO);
        for i in 0..size {
            let moved: Integer = m[i].iter().zip(&found.z).map(|(a, z)| a * z).sum();
            assert_eq!(found.w[i], &q[i] * &found.denominator + moved);
            assert_eq!((&found.w[i]).min(&found.z[i]), &Integer::ZERO);
        }
    }
}

#[test]
fn lemke_ends_on_a_ray_where_there_is_no_solution() {
    let found = lemke(
        &[vec![Integer::NEG_ONE]],
        &[Integer::NEG_ONE],
        &[Integer::ONE],
        &Control::default(),
    );
    assert!(found.unwrap().is_none());
}
