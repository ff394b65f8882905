//! Solutions and suprema of systems in any variables, against grids and against sets that are known.

use itertools::iproduct;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::{Existential, Supremum, System, Witness, unless_too_hard};
use selten_math::{Control, Rational};

fn number(value: i64) -> Multivariate {
    Rational::from(value).into()
}

fn letters() -> [Multivariate; 2] {
    [0, 1].map(Multivariate::variable)
}

fn random_side(degree: usize, random: &mut Xoshiro256PlusPlus) -> Multivariate {
    let [x, y] = letters();
    let powers = iproduct!(0..=degree, 0..=degree).filter(|(a, b)| a + b <= degree);
    let terms = powers.map(|(a, b)| {
        let coefficient = random.random_range(-3..=3) * random.random_range(0..=1);
        x.pow(a) * y.pow(b) * number(coefficient)
    });
    terms.sum()
}

/// In the square from −2 to 2.
fn random_system(degree: usize, random: &mut Xoshiro256PlusPlus) -> System {
    let mut system = System::default();
    for own in letters() {
        system.nonnegative.push(number(2) - &own);
        system.nonnegative.push(number(2) + own);
    }
    for _ in 0..2 {
        let side = random_side(degree, random);
        match random.random_range(0..7) {
            0 => system.zero.push(side),
            1..4 => system.nonnegative.push(side),
            _ => system.positive.push(side),
        }
    }
    system
}

fn grid() -> impl Iterator<Item = [Rational; 2]> {
    iproduct!(-12..=12, -12..=12).map(|(a, b)| [Rational::new(a, 6), Rational::new(b, 6)])
}

fn assert_solves(system: &System, found: &Witness) {
    let point = [0, 1].map(|k| found.get(k));
    if let [Some(x), Some(y)] = [0, 1].map(|k| point[k].as_rational().cloned()) {
        return assert!(system.holds_at(&[x, y]), "{system:?} {found:?}");
    }
    let floats = point.map(|own| own.to_f64());
    assert!(
        system
            .zero
            .iter()
            .all(|own| own.at_f64(&floats).abs() < 1e-9)
    );
    assert!(system.inequalities().all(|own| own.at_f64(&floats) > -1e-9));
}

#[test]
fn a_solution_is_one_and_a_grid_finds_none_where_there_is_none() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let control = Control::default();
    let mut undecided = 0;
    for round in 0..300 {
        let mut system = random_system(1 + round % 2, &mut random);
        system
            .positive
            .push(random_side(2 + round % 3 / 2, &mut random));
        match unless_too_hard(Existential::new(10_000, &control).solution(&system)).unwrap() {
            Some(Some(found)) => assert_solves(&system, &found),
            Some(None) => assert!(grid().all(|own| !system.holds_at(&own)), "{system:?}"),
            None => undecided += 1,
        }
    }
    assert!(undecided <= 3, "{undecided}");
}

#[test]
fn no_point_of_a_grid_passes_the_supremum() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
    let control = Control::default();
    let mut undecided = 0;
    for round in 0..200 {
        let system = random_system(1, &mut random);
        let objective = random_side(2 + round % 8 / 7, &mut random);
        let formula = Formula::from(objective.clone());
        let found = Existential::new(10_000, &control).supremum(&system, &formula);
        let inside = grid().filter(|own| system.holds_at(own));
        let most = inside.map(|own| objective.at(&own)).max();
        match unless_too_hard(found).unwrap() {
            Some(Some(Supremum::Attained(value, point))) => {
                assert_solves(&system, &point);
                let there = point.value(&formula, &control).unwrap();
                assert!((there.to_f64() - value.to_f64()).abs() < 1e-9);
                assert!(most.is_none_or(|most| value.compare(&most.into()).is_ge()));
            }
            Some(Some(Supremum::Approached(value))) => {
                assert!(most.is_none_or(|most| value.compare(&most.into()).is_gt()));
            }
            Some(Some(Supremum::Unbounded)) => panic!("a square is bounded"),
            Some(None) => assert_eq!(most, None),
            None => undecided += 1,
        }
    }
    assert!(undecided <= 4, "{undecided}");
}

#[test]
fn an_endless_set_is_searched_to_its_end() {
    let [x, y] = letters();
    let control = Control::default();
    let search = Existential::new(10_000, &control);
    let mut system = System {
        nonnegative: vec![x.clone(), y.clone(), number(1) - &y],
        ..System::default()
    };
    let far = &x * &y - number(1_000_000_000);
    let found = search.supremum(&system, &far.clone().into()).unwrap();
    assert!(matches!(found, Some(Supremum::Unbounded)));
    system.positive.push(far);
    assert_solves(&system, &search.solution(&system).unwrap().unwrap());
}

#[test]
fn a_lone_irrational_point_is_found() {
    let [x, y] = letters();
    let control = Control::default();
    let system = System {
        zero: vec![&x * &x - number(2)],
        nonnegative: vec![x.clone(), y.clone(), number(1) - &y],
        positive: vec![&x * &y - number(1)],
        ..System::default()
    };
    let found = Existential::new(100, &control).solution(&system).unwrap();
    assert_solves(&system, &found.unwrap());
}
