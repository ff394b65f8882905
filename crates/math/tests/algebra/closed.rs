//! Compact semialgebraic sets and germs, against grids and against shapes that are known.

use itertools::iproduct;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use selten_math::polynomial::Multivariate;
use selten_math::systems::{Cell, Decider, Point, System, unless_too_hard};
use selten_math::{Control, Rational};

fn number(value: i64) -> Multivariate {
    Rational::from(value).into()
}

fn in_cube(
    variables: usize,
    zero: Vec<Multivariate>,
    mut nonnegative: Vec<Multivariate>,
) -> System {
    nonnegative.extend(
        (0..variables)
            .map(Multivariate::variable)
            .flat_map(|own| [number(1) - &own, own]),
    );
    System {
        variables,
        zero,
        nonnegative,
        positive: Vec::new(),
    }
}

/// It is linear in each of three variables.
fn random_side(random: &mut Xoshiro256PlusPlus) -> Multivariate {
    let [x, y, z] = [0, 1, 2].map(Multivariate::variable);
    let monomials = [&x * &y, &y * &z, &x * &z, x, y, z, number(1)];
    monomials
        .map(|own| own * number(random.random_range(-2..=2) * random.random_range(0..=1)))
        .into_iter()
        .sum()
}

#[test]
fn samples_are_solutions_and_a_projection_has_the_points_with_a_solution_above_them() {
    let control = &Control::default();
    let steps = Vec::from_iter((0..=4).map(|step| Rational::new(step, 4)));
    let mut decided = 0;
    for seed in 0..200 {
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let zero = Vec::from_iter((0..seed % 3).map(|_| random_side(random)));
        let system = in_cube(3, zero, vec![random_side(random), random_side(random)]);
        let decider = Decider::new(10_000, control);
        let Some(projected) = unless_too_hard(decider.project(&system, 2)).unwrap() else {
            continue;
        };
        let Some(found) =
            unless_too_hard(decider.components(std::slice::from_ref(&system))).unwrap()
        else {
            continue;
        };
        decided += 1;
        for point in &found.points {
            assert_eq!(
                point.touches(&system, control),
                Ok(Some(true)),
                "seed {seed}"
            );
        }

        // Above a point the conditions are linear, so they hold somewhere only if they do at a root of one of them.
        for (x, y) in iproduct!(&steps, &steps) {
            let base = [x.clone(), y.clone()];
            let lines = system
                .zero
                .iter()
                .chain(&system.nonnegative)
                .map(|side| side.fix(&|k| base.get(k).cloned()));
            let mut roots = lines.filter_map(|line| {
                let line = line.as_polynomial(2)?;
                (-line.coefficient(0)).checked_div(&line.coefficient(1))
            });
            let is_below = roots.any(|z| system.holds_at(&[x.clone(), y.clone(), z]));
            assert_eq!(
                projected.iter().any(|own| own.holds_at(&base)),
                is_below,
                "seed {seed}"
            );
            assert!(!is_below || !found.points.is_empty(), "seed {seed}");
        }
    }
    assert!(decided > 170, "{decided}");
}

#[test]
fn the_branches_of_a_hyperbola_are_apart_until_they_touch() {
    let control = &Control::default();
    let [x, y] = [0, 1].map(|k| Multivariate::variable(k) * number(2) - number(1));
    for (gap, components) in [(1, 2), (0, 1), (-1, 1), (4, 2), (5, 0)] {
        let system = in_cube(2, Vec::new(), vec![&x * &y * number(4) - number(gap)]);
        let mut labels = Decider::new(1_000, control)
            .components(&[system])
            .unwrap()
            .labels;
        labels.sort_unstable();
        labels.dedup();
        assert_eq!(labels.len(), components, "{gap}");
    }
}

#[test]
fn two_halves_of_a_square_are_one_piece_and_an_ell_is_two() {
    let control = &Control::default();
    let [x, y] = [0, 1].map(|k| Multivariate::variable(k) * number(2) - number(1));
    for (other, pieces) in [(-&x, 1), (y, 2)] {
        let halves = [x.clone(), other].map(|side| in_cube(2, Vec::new(), vec![side]));
        assert_eq!(
            Decider::new(1_000, control)
                .components(&halves)
                .unwrap()
                .continua
                .len(),
            pieces
        );
    }
}

#[test]
fn solutions_near_the_origin_are_told_from_those_far_from_it() {
    let control = &Control::default();
    let origin = Point::rational(Vec::new());
    let [s, t, u] = [0, 1, 2].map(Multivariate::variable);
    for (zero, nonnegative, is_solvable) in [
        (vec![], vec![&s * &s - &t], true),
        (vec![], vec![&s * &t - &t], false),
        (
            vec![&s * &t - &u],
            vec![&u - &s * &s, &s * number(2) - &t],
            true,
        ),
        (
            vec![&s * &t - &u],
            vec![&u - &s * &s * number(3), &s * number(2) - &t],
            false,
        ),
        (vec![&s - &t], vec![&t - &s + &s * &t], true),
        (vec![&s - &t], vec![&t - &s - &s * &t], false),
        (vec![&s * &u - &t], vec![&t - &s], false),
    ] {
        let system = System {
            variables: 3,
            zero,
            nonnegative,
            positive: vec![s.clone(), t.clone()],
        };
        let verdict = Decider::new(1_000, control)
            .is_solvable_near(&Cell::at(&origin, control).unwrap(), &system);
        assert_eq!(verdict, Ok(is_solvable), "{system:?}");
    }
}
