//! Formulas with roots, logarithms and exponentials, against the same expressions in floats.

use std::cmp::Ordering;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use selten_math::algebraic::real_roots;
use selten_math::elementary::{Limit, Point};
use selten_math::polynomial::{Formula, Function, Polynomial};
use selten_math::{Control, Rational, Real};

fn number(value: i64) -> Formula {
    Formula::constant(value.into())
}

fn under(function: Function, argument: Formula) -> Formula {
    argument.apply(function).unwrap()
}

fn sqrt(argument: Formula) -> Formula {
    under(Function::Root(2), argument)
}

/// A formula that is positive where its two variables are, and the same function in floats.
type Pair = (Formula, Box<dyn Fn([f64; 2]) -> f64>);

fn positive(random: &mut Xoshiro256PlusPlus, depth: usize, kinds: usize) -> Pair {
    if depth == 0 {
        return match random.random_range(0..4) {
            k @ 0..2 => (Formula::variable(k), Box::new(move |point| point[k])),
            k => (number(k as i64), Box::new(move |_| k as f64)),
        };
    }
    let (a, f) = positive(random, depth - 1, kinds);
    let inner = random.random_range(0..depth);
    let (b, g) = positive(random, inner, kinds);
    match random.random_range(0..kinds) {
        0 => (a + b, Box::new(move |at| f(at) + g(at))),
        1 => (a * b, Box::new(move |at| f(at) * g(at))),
        2 => (a / b, Box::new(move |at| f(at) / g(at))),
        3 => (sqrt(a), Box::new(move |at| f(at).sqrt())),
        4 => (
            under(Function::Root(3), a),
            Box::new(move |at| f(at).cbrt()),
        ),
        5 => (
            under(Function::Ln, a + number(1)),
            Box::new(move |at| f(at).ln_1p()),
        ),
        _ => (under(Function::Exp, -a), Box::new(move |at| (-f(at)).exp())),
    }
}

fn difference(seed: u64, kinds: usize) -> Pair {
    let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
    let (a, f) = positive(random, 3, kinds);
    let (b, g) = positive(random, 1, kinds);
    (a - b, Box::new(move |at| f(at) - g(at)))
}

fn assert_near(first: f64, second: f64, formula: &Formula) {
    let text = formula.text(&["x", "y"]);
    assert!(
        (first - second).abs() < 1e-6 * (1.0 + second.abs()),
        "{first} and {second} in {text}"
    );
}

fn at<T>(values: [Real; 2], work: impl FnOnce(Point) -> T) -> T {
    work(Point {
        values: &|k| values[k].clone(),
        control: &Control::default(),
    })
}

fn root_of(square: i64) -> Real {
    let roots = real_roots(
        &Polynomial::from_integers(&[-square, 0, 1]),
        &Control::default(),
    );
    roots.unwrap().pop().unwrap()
}

#[test]
fn values_slopes_and_signs_are_those_of_floats() {
    for seed in 0..200 {
        let (formula, float) = difference(seed, 7);
        let point = [2f64.sqrt(), 0.75];
        let exact = [root_of(2), Rational::new(3, 4).into()];
        let value = at(exact.clone(), |own| own.value(&formula))
            .unwrap()
            .unwrap();
        assert_near(value.to_f64(), float(point), &formula);

        let slope = (float([point[0] + 1e-5, 0.75]) - float([point[0] - 1e-5, 0.75])) / 2e-5;
        assert_near(formula.derivative(0).at_f64(&point), slope, &formula);
        assert_near(formula.slope_at(&point, 0), slope, &formula);

        let swapped = formula.renamed(&|k| 1 - k);
        assert_near(swapped.at_f64(&[0.75, point[0]]), float(point), &formula);
        let composed = formula.substitute(1, &sqrt(Formula::variable(0))).unwrap();
        assert_near(
            composed.at_f64(&point),
            float([point[0], point[0].sqrt()]),
            &formula,
        );

        let by_cases =
            formula.sign_by_cases(&mut |own| own.at_f64(&point).partial_cmp(&0.0).ok_or(()));
        if let Ok(Some(sign)) = by_cases
            && float(point).abs() > 1e-9
        {
            assert_eq!(Some(sign), float(point).partial_cmp(&0.0), "seed {seed}");
        }
    }
}

#[test]
fn every_change_of_sign_is_found_by_algebra_and_by_intervals() {
    let mut changes = [0; 2];
    for seed in 0..300 {
        let (formula, float) = difference(seed, if seed % 2 == 0 { 5 } else { 7 });
        let formula = formula.substitute(1, &number(2)).unwrap();
        let ends: [Real; 2] = [Rational::new(1, 10).into(), Rational::from(9).into()];
        let zeros = at(ends.clone(), |own| {
            own.zeros(&formula, 0, (&ends[0], Some(&ends[1])))
        })
        .unwrap();
        let roots = formula.eliminants(&Control::default()).unwrap().map(|all| {
            let polynomials = all.iter().map(|own| own.as_polynomial(0).unwrap());
            Vec::from_iter(
                polynomials.flat_map(|own| real_roots(&own, &Control::default()).unwrap()),
            )
        });
        for step in 1..100 {
            let [low, high] = [step, step + 1].map(|own| 0.0887 * f64::from(own) + 0.02);
            if float([low, 2.0]) * float([high, 2.0]) > -1e-20 {
                continue;
            }
            let found = [roots.as_ref(), zeros.is_proved.then_some(&zeros.points)];
            for (count, points) in changes.iter_mut().zip(found) {
                let Some(points) = points else { continue };
                assert!(
                    points.iter().any(|own| (low..high).contains(&own.to_f64())),
                    "seed {seed}"
                );
                *count += 1;
            }
        }
    }
    assert!(changes.iter().all(|&count| count > 30), "{changes:?}");
}

#[test]
fn equal_numbers_that_look_different_have_no_sign_between_them() {
    let [x, y] = [0, 1].map(Formula::variable);
    let ln = |own| under(Function::Ln, own);
    let zeros = [
        &x * &y - sqrt(number(6)),
        sqrt(number(5) + number(2) * &x * &y) - &x - &y,
        ln(&x * &y) * number(2) - ln(number(2)) - ln(number(3)),
    ];
    for formula in zeros {
        let sign = |own: &Formula| at([root_of(2), root_of(3)], |point| point.sign(own)).unwrap();
        assert_eq!(sign(&formula), Some(Ordering::Equal));
        let hair = Formula::constant(Rational::from(10).pow(-40));
        assert!(matches!(
            sign(&(formula + hair)),
            Some(Ordering::Greater) | None
        ));
    }
}

#[test]
fn limits_are_those_of_a_calculus_course() {
    let x = Formula::variable(0);
    let ln = under(Function::Ln, x.clone());
    let decay = under(Function::Exp, -&x);
    let zero = number(0);
    let finite = |value| Limit::Finite(number(value));
    let cases = [
        (&x * &ln, Some(&zero), finite(0)),
        (ln.clone(), Some(&zero), Limit::Infinite(Ordering::Less)),
        (
            under(Function::Ln, number(1) + number(3) * &x) / &x,
            Some(&zero),
            finite(3),
        ),
        (
            sqrt(x.clone()) / &x,
            Some(&zero),
            Limit::Infinite(Ordering::Greater),
        ),
        (
            sqrt(x.clone()) - &ln,
            None,
            Limit::Infinite(Ordering::Greater),
        ),
        (number(2) - x.pow(9).unwrap() * &decay, None, finite(2)),
        (sqrt(number(4) * &x * &x + number(1)) / &x, None, finite(2)),
        (sqrt(&x + number(1)) - sqrt(x.clone()), None, Limit::Unknown),
    ];
    for (formula, end, expected) in cases {
        let sign = &mut |own: &Formula| Ok(own.at_f64(&[]).partial_cmp(&0.0).unwrap());
        let found = formula.limit(0, end, Ordering::Greater, sign).unwrap();
        assert_eq!(found, expected, "{}", formula.text(&["x"]));
    }
}

#[test]
fn atoms_print_as_they_are_written() {
    let [x, y] = [0, 1].map(Formula::variable);
    let text = |own: Formula| own.text(&["x", "y"]);
    assert_eq!(text(sqrt(number(4) * &x) - &x), "2*sqrt(x) - x");
    assert_eq!(text(&x / sqrt(x.clone())), "sqrt(x)");
    assert_eq!(
        text((&x + &y).power(&Rational::new(2, 3)).unwrap()),
        "(x + y)^(2/3)"
    );
}
