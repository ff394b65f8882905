//! Fitted curves, integrals and differential equations, each within a few times the error that it estimates.

use selten_math::numeric::{Accuracy, Curve, MAX_ORDER, Mesh};
use selten_math::{Control, Error};

use crate::draw::{assert_near, cases};

fn accuracy(control: &Control) -> Accuracy<'_> {
    Accuracy {
        tolerance: 1e-11,
        control,
    }
}

/// From 0 to 1.
#[track_caller]
fn assert_follows(curve: &Curve, wanted: impl Fn(f64) -> f64) {
    assert!(curve.error() < 1e-7 * (1.0 + wanted(1.0).abs()));
    for step in 0..=37 {
        let x = f64::from(step) / 37.0;
        assert_near(curve.at(x), wanted(x), 4.0 * curve.error());
    }
}

#[test]
fn a_fit_follows_waves_kinks_and_singular_ends() {
    let control = Control::default();
    for mut draw in cases(12) {
        let kink = draw.float(0.0, 1.0);
        let level = draw.one_of(&[0.0, 1e12]);
        let f = |x: f64| level + (40.0 * kink * x).sin() + (x - kink).abs() + x.sqrt();
        let curve = Curve::fit(&|x| Ok(f(x)), &[0.0, 0.5, 0.5, 1.0], accuracy(&control)).unwrap();
        if level == 0.0 {
            assert_follows(&curve, f);
        }
        assert_near(curve.at(0.3), f(0.3), 1e-9 + 1e-12 * level);
        assert_eq!([curve.at(-1.0), curve.at(2.0)], [f(0.0), f(1.0)]);
    }
}

#[test]
fn a_rising_curve_is_inverted() {
    let control = Control::default();
    let curve = Curve::fit(&|x| Ok(x.exp()), &[0.0, 1.0, 3.0], accuracy(&control)).unwrap();
    for height in [0.5, 1.0, 2.0, std::f64::consts::E, 19.0, 25.0] {
        assert_near(
            curve.reaches(height).unwrap(),
            height.ln().clamp(0.0, 3.0),
            1e-11,
        );
    }
}

#[test]
fn integrals_have_their_closed_forms() {
    let control = Control::default();
    let accuracy = accuracy(&control);
    for mut draw in cases(12) {
        // The weight may have an infinite density at 0.
        let a = draw.float(0.0, 5.0);
        let b = draw.float(0.3, 5.0);
        let powers = Curve::integral(
            &|x| Ok(x.powf(a)),
            &|x| Ok(x.powf(b)),
            &[0.0, 1.0],
            accuracy,
        );
        assert_follows(&powers.unwrap(), |x| b / (a + b) * x.powf(a + b));

        // A kink may hide close to the start of a piece.
        let kink = draw.one_of(&[1.0, 1e-3]) * draw.float(0.0, 1.0);
        let ramp = Curve::integral(&|x| Ok((x - kink).max(0.0)), &Ok, &[0.0, 1.0], accuracy);
        assert_follows(&ramp.unwrap(), |x| (x - kink).max(0.0).powi(2) / 2.0);
    }
}

#[test]
fn differential_equations_have_their_closed_forms() {
    let control = Control::default();
    let accuracy = accuracy(&control);
    for mut draw in cases(8) {
        let pace = draw.float(0.1, 8.0);
        let rate = &|_, _, y: f64| Ok(pace * y * (1.0 - y));
        let logistic = Curve::solution(&Ok, rate, &Ok, 0.5, &[0.0, 1.0], accuracy);
        assert_follows(&logistic.unwrap(), |x| 1.0 / (1.0 + (-pace * x).exp()));

        let stiffness = draw.one_of(&[1.0, 1e3, 1e7]);
        let rate = &|x: f64, _, y: f64| Ok(x.cos() + stiffness * (x.sin() - y));
        let stiff = Curve::solution(&Ok, rate, &Ok, 0.0, &[0.0, 1.0], accuracy);
        assert_follows(&stiff.unwrap(), f64::sin);

        // The mean of the highest of n uniform numbers, given that it is below x.
        let n = draw.one_of(&[0.5, 1.0, 4.0, 1000.0]);
        let mean = Curve::running_mean(&Ok, &|x| Ok(n * x.ln()), (0.0, 1.0), accuracy);
        assert_follows(&mean.unwrap(), |x| n / (n + 1.0) * x);
    }
}

#[test]
fn a_trial_may_leave_the_domain_but_the_start_may_not() {
    let control = Control::default();
    let rate = &|_, _, y: f64| match y > 0.0 {
        true => Ok(-1.9 * y.sqrt()),
        false => Err(Error::Invalid("no root".into())),
    };
    let solve = |start| Curve::solution(&Ok, rate, &Ok, start, &[0.0, 1.0], accuracy(&control));
    assert_follows(&solve(1.0).unwrap(), |x| (1.0 - 0.95 * x).powi(2));
    assert!(matches!(solve(-1.0), Err(Error::Invalid(_))));
}

#[test]
fn the_formulas_on_a_graded_mesh_are_exact_for_polynomials() {
    for mut draw in cases(10) {
        let halvings: Vec<u32> = (0..8).map(|_| draw.one_of(&[0, 0, 1, 3])).collect();
        let mesh = Mesh::even(0.0, 1.0, 8).refined(&halvings);
        let points = mesh.points();
        assert!(points.is_sorted_by(|a, b| a < b));
        assert!(
            mesh.levels()
                .windows(2)
                .all(|pair| pair[0].abs_diff(pair[1]) <= 1)
        );

        let order = 1 + draw.below(MAX_ORDER);
        let at = draw.below(points.len() - order);
        let power = |x: f64| (x - 0.3).powi(order as i32);
        let (error, _) = mesh.truncation(at, order).of(|k| power(points[k]));
        assert_near(error, 0.0, 1e-12);
        let curves = mesh.curves(vec![points.iter().map(|&x| power(x)).collect()]);
        let x = draw.float(0.0, 1.0);
        assert_near(curves[0].at(x), power(x), 1e-12);

        // Where a polynomial is flat, its value is the weighted mean of its history.
        let weights = mesh.history(at, at + 1..=at + order);
        for exponent in (0..=order as i32).filter(|&exponent| exponent != 1) {
            let offsets = points[at + 1..]
                .iter()
                .map(|x| (x - points[at]).powi(exponent));
            let mean = offsets
                .zip(&weights)
                .map(|(value, weight)| value * weight)
                .sum();
            assert_near(mean, f64::from(exponent == 0), 1e-12);
        }
    }
}
