//! Systems whose solutions are known by hand.

use selten_math::polynomial::Multivariate;
use selten_math::systems::{Solutions, System};
use selten_math::{Control, Integer, Rational, Real};

fn number(numerator: i64, denominator: i64) -> Multivariate {
    Multivariate::constant(Rational::new(numerator, denominator))
}

fn in_square(zero: Vec<Multivariate>, nonnegative: Vec<Multivariate>) -> System {
    let bounds = (0..2)
        .map(Multivariate::variable)
        .flat_map(|x| [Multivariate::one() - &x, x]);
    System {
        variables: 2,
        zero,
        nonnegative: bounds.chain(nonnegative).collect(),
        positive: Vec::new(),
    }
}

fn solve(system: &System) -> Solutions {
    let solutions = system.solve(&Control::default()).unwrap();
    assert!(!solutions.undecided);
    solutions
}

fn only_point(system: &System) -> Vec<Real> {
    let solutions = solve(system);
    assert!(solutions.continua.is_empty());
    let mut points: Vec<_> = solutions
        .points
        .iter()
        .map(|own| own.coordinates(&Control::default()).unwrap())
        .collect();
    points.dedup_by(|a, b| a.iter().zip(b).all(|(a, b)| a.compare(b).is_eq()));
    assert_eq!(points.len(), 1);
    points.remove(0)
}

fn polynomial(value: &Real) -> Vec<i64> {
    let Real::Algebraic(value) = value else {
        panic!("{value:?} is not an exact irrational")
    };
    value
        .polynomial()
        .iter()
        .map(|own| i64::try_from(own).unwrap())
        .collect()
}

/// The square of the distance from (a, b).
fn distance(a: Multivariate, b: Multivariate) -> Multivariate {
    (Multivariate::variable(0) - a).pow(2) + (Multivariate::variable(1) - b).pow(2)
}

#[test]
fn a_circle_meets_a_parabola_at_the_golden_ratio() {
    let [x, y] = [0, 1].map(Multivariate::variable);
    let point = only_point(&in_square(
        vec![&x * &x + &y * &y - number(1, 1), &x * &x - y],
        vec![],
    ));
    assert_eq!(polynomial(&point[0]), [-1, 0, 1, 0, 1]);
    assert_eq!(polynomial(&point[1]), [-1, 1, 1]);
    assert!((point[1].to_f64() - (5f64.sqrt() - 1.0) / 2.0).abs() < 1e-15);
}

#[test]
fn a_tangency_is_found_and_a_near_miss_is_not() {
    let [x, y] = [0, 1].map(Multivariate::variable);
    let hair = Multivariate::constant(Rational::new(1, Integer::from(10).pow(40)));
    let touching = |gap: &Multivariate| {
        in_square(
            vec![
                &x * &x + &y * &y - number(1, 1),
                &x * &y - number(1, 2) - gap,
            ],
            vec![],
        )
    };
    assert_eq!(
        polynomial(&only_point(&touching(&Multivariate::ZERO))[0]),
        [-1, 0, 2]
    );
    assert_eq!(solve(&touching(&hair)).samples().count(), 0);
    assert_eq!(solve(&touching(&-&hair)).points.len(), 2);
}

#[test]
fn a_tie_at_an_irrational_root_is_decided() {
    let [x, y] = [0, 1].map(Multivariate::variable);
    let equations = vec![&x * &x + &y * &y - number(1, 1), &x * &x - &y];
    let tie = &y * &y + &y - number(1, 1);
    let mut system = in_square(equations, vec![tie.clone()]);
    assert_eq!(solve(&system).points.len(), 1);
    system.positive.push(tie);
    assert_eq!(solve(&system).samples().count(), 0);
}

#[test]
fn one_real_point_of_a_complex_curve_is_no_continuum() {
    let point = only_point(&in_square(
        vec![distance(number(1, 2), number(1, 3))],
        vec![],
    ));
    assert_eq!(point[1].as_rational(), Some(&Rational::new(1, 3)));
}

#[test]
fn a_small_oval_is_a_continuum() {
    let solutions = solve(&in_square(
        vec![distance(number(2, 7), number(1, 3)) - number(1, 1_000_000_000_000)],
        vec![],
    ));
    assert!(matches!(&solutions.continua[..], [only] if !only.convex));
}

#[test]
fn a_product_splits_into_two_segments() {
    let [x, y] = [0, 1].map(Multivariate::variable);
    let solutions = solve(&in_square(
        vec![(x - number(1, 2)) * (y - number(1, 3))],
        vec![],
    ));
    assert!(
        solutions.continua.len() == 2
            && solutions
                .continua
                .iter()
                .all(|own| own.convex && own.points.len() == 2)
    );
}

#[test]
fn a_guess_on_a_curve_becomes_a_simple_point_of_it() {
    let [x, y] = [0, 1].map(Multivariate::variable);
    let system = in_square(vec![x * y - number(1, 4)], vec![]);
    let point = system
        .solve_near(&[0.7501, 0.3333], &Control::default())
        .unwrap()
        .unwrap();
    assert_eq!(
        point.as_rational(),
        Some(vec![Rational::new(3, 4), Rational::new(1, 3)])
    );
}
