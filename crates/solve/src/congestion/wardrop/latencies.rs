//! The cost of a resource as a function of its load: its trend, its margin and its integral.

use std::sync::Arc;

use super::NEGLIGIBLE;
use selten_game::congestion::{Latency, Traffic};
use selten_math::algebraic::{rational_between, roots_between};
use selten_math::numeric::{Accuracy, Curve, Scalar};
use selten_math::polynomial::Polynomial;
use selten_math::{Control, Rational, Result};

/// A cost that is no polynomial is tested for falling at this many loads.
const SAMPLES: usize = 256;

/// By resource, if every cost is one.
pub fn polynomials(traffic: &Traffic) -> Option<Vec<&Polynomial>> {
    let mut costs = Vec::new();
    for latency in &traffic.latencies {
        let Latency::Polynomial(cost) = latency else {
            return None;
        };
        costs.push(cost);
    }
    Some(costs)
}

/// A resource whose cost falls somewhere.
pub fn falling(traffic: &Traffic, control: &Control) -> Result<Option<usize>> {
    for (resource, capacity) in traffic.capacities().into_iter().enumerate() {
        if !capacity.is_positive() {
            continue;
        }
        let falls = match &traffic.latencies[resource] {
            Latency::Polynomial(cost) => polynomial_falls(cost, capacity, control)?,
            Latency::Function(cost) => samples_fall(&**cost, capacity.to_f64())?,
        };
        if falls {
            return Ok(Some(resource));
        }
    }
    Ok(None)
}

/// Decided exactly: the slope keeps its sign between its roots.
fn polynomial_falls(cost: &Polynomial, capacity: Rational, control: &Control) -> Result<bool> {
    let slope = cost.derivative();
    let mut turns = vec![Rational::ZERO.into()];
    turns.extend(roots_between(&slope, &Rational::ZERO, &capacity, control)?);
    turns.push(capacity.into());
    let mut between = turns
        .windows(2)
        .filter_map(|pair| rational_between(&pair[0], &pair[1]));
    Ok(between.any(|load| slope.sign_at(&load).is_lt()))
}

fn samples_fall(cost: Scalar, capacity: f64) -> Result<bool> {
    let mut samples = Vec::new();
    for step in 0..=SAMPLES {
        samples.push(cost(capacity * step as f64 / SAMPLES as f64)?);
    }
    Ok(samples
        .windows(2)
        .any(|pair| pair[1] < pair[0] - 1e-7 * pair[0].abs()))
}

/// The same traffic, where each unit also pays for the delay that it causes the others.
pub fn with_marginal_costs(traffic: &Traffic) -> Traffic {
    let mut traffic = traffic.clone();
    let capacities = traffic.capacities();
    for (latency, capacity) in traffic.latencies.iter_mut().zip(capacities) {
        *latency = marginal(latency, capacity.to_f64());
    }
    traffic
}

/// The slope of the load times the cost.
fn marginal(latency: &Latency, capacity: f64) -> Latency {
    match latency {
        Latency::Polynomial(cost) => {
            Latency::Polynomial((cost * &Polynomial::variable()).derivative())
        }
        Latency::Function(cost) => {
            let cost = cost.clone();
            Latency::Function(Arc::new(move |load| {
                // The function is asked only about loads that can occur.
                let step = 1e-5 * load.max(1e-3 * capacity);
                let low = (load - step).max(0.0);
                let high = (load + step).min(capacity);
                Ok(cost(load)? + load * (cost(high)? - cost(low)?) / (high - low))
            }))
        }
    }
}

/// From 0 up to the load. It is rounded unless the cost is a polynomial.
pub fn integral(latency: &Latency, load: &Rational, control: &Control) -> Result<Rational> {
    match latency {
        Latency::Polynomial(cost) => Ok(cost.integral(&Rational::ZERO).at(load)),
        Latency::Function(_) if load.is_zero() => Ok(Rational::ZERO),
        Latency::Function(cost) => {
            let end = load.to_f64();
            let size = cost(0.0)?.abs().max(cost(end)?.abs()).max(NEGLIGIBLE);
            let tolerance = NEGLIGIBLE * end * size;
            let curve =
                Curve::integral(&**cost, &Ok, &[0.0, end], Accuracy { tolerance, control })?;
            Ok(Rational::from_f64(curve.end()).unwrap_or_default())
        }
    }
}
