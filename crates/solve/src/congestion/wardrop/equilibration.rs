//! A Wardrop flow in floats, under costs that never fall.
//!
//! Traffic moves from each path to the cheapest until the two cost the same (Dafermos and Sparrow, 1969).

use std::ops::Range;

use super::paths;
use selten_game::congestion::{Latency, Traffic};
use selten_math::numeric::Scalar;
use selten_math::{Control, Rational, Result};

/// How often the traffic on every path is balanced at most.
const MAX_SWEEPS: usize = 20_000;
/// The flows have converged when no sweep moves more than this share of a demand.
const TOLERANCE: f64 = 1e-14;
const MAX_BALANCING_STEPS: usize = 200;

/// By path.
pub fn flows(traffic: &Traffic, control: &Control) -> Result<Vec<f64>> {
    let places = traffic.places();
    let mut assignment = Assignment::on_first_paths(traffic);
    for sweep in 0..MAX_SWEEPS {
        let mut moved = 0f64;
        for (own, demand) in places.iter().zip(&traffic.demands) {
            let cheapest = assignment.cheapest(own.clone())?;
            for path in own.clone() {
                if path != cheapest && assignment.flows[path] != 0.0 {
                    control.report("sweeps", sweep as u64, None)?;
                    let shift = assignment.equalise(path, cheapest)?;
                    moved = moved.max(shift / demand.amount.to_f64());
                }
            }
        }
        if moved <= TOLERANCE {
            break;
        }
    }
    Ok(assignment.flows)
}

/// Where the traffic goes.
struct Assignment<'a> {
    latencies: &'a [Latency],
    /// By path.
    paths: Vec<&'a [usize]>,
    flows: Vec<f64>,
    /// By resource.
    capacities: Vec<f64>,
    loads: Vec<f64>,
}

impl<'a> Assignment<'a> {
    fn on_first_paths(traffic: &'a Traffic) -> Assignment<'a> {
        let paths = paths(traffic);
        let mut flows = vec![0.0; paths.len()];
        let mut loads = vec![0.0; traffic.resources.len()];
        for (own, demand) in traffic.places().iter().zip(&traffic.demands) {
            flows[own.start] = demand.amount.to_f64();
            for &resource in paths[own.start] {
                loads[resource] += flows[own.start];
            }
        }
        Assignment {
            latencies: &traffic.latencies,
            paths,
            flows,
            capacities: traffic.capacities().iter().map(Rational::to_f64).collect(),
            loads,
        }
    }

    /// With `extra` added to the load. A user's function is asked only about loads that can occur.
    fn cost(&self, resource: usize, extra: f64) -> Result<f64> {
        let capacity = self.capacities[resource];
        match &self.latencies[resource] {
            Latency::Function(_) if capacity == 0.0 => Ok(0.0),
            latency => latency.at((self.loads[resource] + extra).clamp(0.0, capacity)),
        }
    }

    fn total_cost(&self, resources: &[usize], extra: f64) -> Result<f64> {
        resources
            .iter()
            .map(|&resource| self.cost(resource, extra))
            .sum()
    }

    /// The first, among equals.
    fn cheapest(&self, paths: Range<usize>) -> Result<usize> {
        let mut costs = Vec::with_capacity(self.loads.len());
        for resource in 0..self.loads.len() {
            costs.push(self.cost(resource, 0.0)?);
        }
        let mut cheapest = paths.start;
        let mut least = f64::INFINITY;
        for path in paths {
            let cost: f64 = self.paths[path]
                .iter()
                .map(|&resource| costs[resource])
                .sum();
            if cost < least {
                cheapest = path;
                least = cost;
            }
        }
        Ok(cheapest)
    }

    /// Moves traffic from one path to another until they cost about the same, and says how much.
    fn equalise(&mut self, from: usize, to: usize) -> Result<f64> {
        // What the two share plays no part.
        let left = difference(self.paths[from], self.paths[to]);
        let joined = difference(self.paths[to], self.paths[from]);
        let shift = balance(
            &|shift| Ok(self.total_cost(&left, -shift)? - self.total_cost(&joined, shift)?),
            self.flows[from],
        )?;

        for resource in left {
            self.loads[resource] -= shift;
        }
        for resource in joined {
            self.loads[resource] += shift;
        }
        self.flows[from] -= shift;
        self.flows[to] += shift;
        Ok(shift)
    }
}

fn difference(path: &[usize], other: &[usize]) -> Vec<usize> {
    let resources = path.iter().copied();
    resources
        .filter(|resource| !other.contains(resource))
        .collect()
}

/// Roughly where a saving that falls with the shift reaches zero, or the nearer end. Later sweeps do the rest.
fn balance(saving: Scalar, most: f64) -> Result<f64> {
    let mut low = 0.0;
    let mut high = most;
    let mut at_low = saving(low)?;
    let mut at_high = saving(high)?;
    if at_low <= 0.0 {
        return Ok(low);
    }
    if at_high >= 0.0 {
        return Ok(high);
    }

    let enough = 1e-3 * at_low;
    for step in 0..MAX_BALANCING_STEPS {
        // False position takes turns with bisection.
        let secant = at_low / (at_low - at_high);
        let share = if step % 2 == 0 && secant.is_finite() {
            secant
        } else {
            0.5
        };
        let shift = low + (high - low) * share;
        let value = saving(shift)?;
        if value.abs() <= enough || high - low <= f64::EPSILON * most {
            return Ok(shift);
        }
        if value > 0.0 {
            low = shift;
            at_low = value;
        } else {
            high = shift;
            at_high = value;
        }
    }
    Ok(low)
}
