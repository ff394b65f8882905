//! Systems of equations and inequalities, against planted solutions and against every point of a grid.

use itertools::Itertools;
use selten_math::polynomial::Multivariate;
use selten_math::systems::{Interval, Point, Solutions, System, is_ever_positive};
use selten_math::{Control, Rational, Real};

use super::schoolbook::value_of;
use crate::draw::{Draw, assert_near, cases};

fn in_cube(variables: usize) -> System {
    let mut system = System {
        variables,
        ..System::default()
    };
    for x in (0..variables).map(Multivariate::variable) {
        system.nonnegative.extend([Multivariate::one() - &x, x]);
    }
    system
}

fn floats(point: &Point) -> Vec<f64> {
    let coordinates = point.coordinates(&Control::default()).unwrap();

    coordinates.iter().map(Real::to_f64).collect()
}

fn are_close(a: &[f64], b: &[f64]) -> bool {
    a.iter().zip(b).all(|(a, b)| (a - b).abs() < 1e-12)
}

/// A product of factors in `form`, and the values of the form at which it is zero. Roots repeat, and lie at 0 and 1.
fn with_roots(draw: &mut Draw, form: &Multivariate) -> (Multivariate, Vec<f64>) {
    let mut product = Multivariate::constant(draw.rational().abs() + Rational::ONE);
    let mut roots = Vec::new();
    for power in [1, 1 + draw.below(2)] {
        let level = Rational::new(draw.whole(0, 4), 4);
        let root = level.to_f64().powf(1.0 / power as f64);
        product *= &(form.pow(power) - Multivariate::constant(level));
        roots.push(root);
    }
    (product, roots)
}

#[test]
fn planted_solutions_are_found_and_no_others() {
    let [x, y] = [0, 1].map(Multivariate::variable);
    let mean = (&x + &y).scaled(&Rational::new(1, 2));
    for mut draw in cases(60) {
        let (p, xs) = with_roots(&mut draw, &x);
        let (q, means) = with_roots(&mut draw, &mean);
        // Adding a multiple of one equation to the other hides the factors, and keeps the solutions.
        let first = p + draw.multivariate(2, 1, 1) * &q;
        let second = q + first.scaled(&draw.small());
        let mut system = in_cube(2);
        system.zero = vec![first, second];
        let is_strict = draw.below(2) == 0;
        if is_strict {
            system.positive.push(&x - &y);
        }

        let is_simple = xs[0] != xs[1] && xs[1] != 0.0;
        let pairs = xs.into_iter().cartesian_product(means);
        let mut planted: Vec<_> = pairs.map(|(x, mean)| [x, 2.0 * mean - x]).collect();
        planted.retain(|[x, y]| (-1e-12..1.0 + 1e-12).contains(y) && (!is_strict || x - y > 1e-12));
        let solutions = system.solve(&Control::default()).unwrap();
        assert!(
            !solutions.undecided && solutions.continua.is_empty(),
            "{system:?}"
        );
        let found: Vec<_> = solutions.points.iter().map(floats).collect();

        // Beside a root that is repeated in both directions, the others may be known only to the precision of floats.
        for point in solutions.points.iter().filter(|_| is_simple) {
            assert!(
                point
                    .coordinates(&Control::default())
                    .unwrap()
                    .iter()
                    .all(Real::is_exact)
            );
        }
        assert!(
            found
                .iter()
                .all(|own| planted.iter().any(|point| are_close(own, point)))
        );
        assert!(
            planted
                .iter()
                .all(|point| found.iter().any(|own| are_close(own, point)))
        );
    }
}

fn holds(system: &System, point: &[Rational]) -> bool {
    system.zero.iter().all(|own| value_of(own, point).is_zero())
        && system
            .nonnegative
            .iter()
            .all(|own| !value_of(own, point).is_negative())
        && system
            .positive
            .iter()
            .all(|own| value_of(own, point).is_positive())
}

fn covers(solutions: &Solutions, point: &[Rational]) -> bool {
    let near: Vec<f64> = point.iter().map(Rational::to_f64).collect();
    solutions
        .points
        .iter()
        .any(|own| are_close(&floats(own), &near))
        || solutions
            .continua
            .iter()
            .any(|own| holds(&own.conditions, point))
}

/// Its conditions are all tight at a point of the grid, so that it is as degenerate as can be.
fn through(draw: &mut Draw, point: &[Rational]) -> System {
    let variables = point.len();
    let highest = if variables == 2 { 1 + draw.below(2) } else { 1 };
    let mut system = in_cube(variables);
    for _ in 0..=draw.below(variables + 1) {
        let any = draw.multivariate(variables, 3, highest);
        let tight = &any - Multivariate::constant(value_of(&any, point));
        match draw.below(6) {
            0 => system.positive.push(tight),
            1 => system.nonnegative.push(tight),
            _ => system.zero.push(tight),
        }
    }
    system
}

#[test]
fn every_solution_on_a_grid_is_covered_and_nothing_else() {
    let mut decided = 0;
    for mut draw in cases(200) {
        let sides = (0..2 + draw.below(2)).map(|_| (0..=4).map(|k| Rational::new(k, 4)));
        let grid: Vec<_> = sides.multi_cartesian_product().collect();
        let centre = draw.one_of(&grid);
        let system = through(&mut draw, &centre);
        let solutions = system.solve(&Control::default()).unwrap();

        // The corners of a continuum may lie just outside it.
        for sample in solutions.samples() {
            let near = floats(sample);
            assert!(system.zero.iter().all(|own| own.at_f64(&near).abs() < 1e-9));
            assert!(system.inequalities().all(|own| own.at_f64(&near) > -1e-9));
        }
        for point in &grid {
            let is_covered = covers(&solutions, point);
            let is_missed = solutions.undecided && !is_covered;
            assert!(
                is_missed || is_covered == holds(&system, point),
                "{system:?} at {point:?}"
            );
        }
        decided += usize::from(!solutions.undecided);
    }
    assert!(decided > 190, "{decided}");
}

#[test]
fn a_guess_near_an_irrational_solution_becomes_that_solution() {
    let control = Control::default();
    let [x, y] = [0, 1].map(Multivariate::variable);
    for mut draw in cases(20) {
        // x² = a and y³ = b, in disguise.
        let [a, b] = [(); 2].map(|()| Rational::new(draw.whole(1, 6), 7));
        let p = x.pow(2) - Multivariate::constant(a.clone());
        let q = y.pow(3) - Multivariate::constant(b.clone());
        let mut system = in_cube(2);
        system.zero = vec![&p + &q, p - q.scaled(&2.into())];
        let wanted = [a.to_f64().sqrt(), b.to_f64().cbrt()];
        let guess = wanted.map(|own| own + draw.float(-1e-3, 1e-3));
        let point = system.solve_near(&guess, &control).unwrap().unwrap();
        assert!(are_close(&floats(&point), &wanted));
        assert_eq!(point.touches(&system, &control), Ok(Some(true)));

        let image = point
            .image(&[x.pow(2) * y.pow(3)])
            .coordinates(&control)
            .unwrap();
        assert_eq!(image[0].as_rational(), Some(&(&a * &b)));
        let pairs = [(x.clone(), y.clone()), (x.clone(), system.zero[0].clone())];
        let quotients = point.quotients(&pairs, &control).unwrap();
        assert_near(
            quotients[0].as_ref().unwrap().to_f64(),
            wanted[0] / wanted[1],
            1e-14,
        );
        assert!(quotients[1].is_none());
    }
}

#[test]
fn a_peak_is_positive_only_if_it_is_lifted_above_zero() {
    for mut draw in cases(30) {
        let variables = 1 + draw.below(2);
        let mut peak = Multivariate::ZERO;
        let mut ranges = Vec::new();
        for variable in 0..variables {
            let top = draw.small();
            peak -=
                &(Multivariate::variable(variable) - Multivariate::constant(top.clone())).pow(2);
            let high = draw.one_of(&[None, Some(&top + Rational::new(2, 3))]);
            ranges.push((top - Rational::from(draw.whole(0, 2)), high));
        }
        let lift = Rational::from(10).pow(-20) * Rational::from(draw.whole(-1, 1));
        let lifted = peak + Multivariate::constant(lift.clone());
        let found = is_ever_positive(&lifted, &|k| ranges[k].clone(), &Control::default());
        assert_eq!(
            found,
            Ok(Some(lift.is_positive())),
            "{lifted:?} on {ranges:?}"
        );
    }
}

fn encloses(interval: Interval, value: &Rational) -> bool {
    Rational::from_f64(interval.low).is_none_or(|low| low <= *value)
        && Rational::from_f64(interval.high).is_none_or(|high| *value <= high)
        && interval.low != f64::INFINITY
        && interval.high != f64::NEG_INFINITY
}

#[test]
fn intervals_hold_the_exact_result_even_past_the_range_of_floats() {
    for mut draw in cases(300) {
        let [a, b] = [(); 2].map(|()| {
            draw.rational() * Rational::from(10).pow(draw.one_of(&[0, 0, 0, 200, -200, 320, -320]))
        });
        let [x, y] = [&a, &b].map(Interval::enclosing);
        assert!(encloses(x, &a));
        assert!(encloses(x + y, &(&a + &b)));
        assert!(encloses(x - y, &(&a - &b)));
        assert!(encloses(x * y, &(&a * &b)));
        assert!(
            x.divided(y)
                .is_none_or(|quotient| encloses(quotient, &(&a / &b)))
        );
        assert!(x.sign().is_none_or(|sign| sign == a.sign()));
    }
}
