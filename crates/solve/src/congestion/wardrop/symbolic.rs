//! Loads and costs as polynomials in the flows on the paths.

use super::latencies::polynomials;
use crate::multiplayer::PolynomialGame;
use selten_game::congestion::Traffic;
use selten_math::polynomial::{Multivariate, Polynomial};

/// The most terms in one resource's cost as a polynomial in the flows, if the answer is to be exact.
const MAX_TERMS: f64 = 3000.0;

/// Each list is by resource.
pub struct Resources {
    pub loads: Vec<Multivariate>,
    pub costs: Vec<Multivariate>,
}

impl Resources {
    /// Nothing if some cost is no polynomial, or would have too many terms.
    pub fn new(traffic: &Traffic, flows: &[Multivariate]) -> Option<Resources> {
        let latencies = polynomials(traffic)?;
        let mut loads = vec![Multivariate::ZERO; latencies.len()];
        for ((_, path), flow) in traffic.paths().zip(flows) {
            if flow.is_zero() {
                continue;
            }
            for &resource in path {
                loads[resource] += flow;
            }
        }

        let mut costs = Vec::new();
        for (latency, load) in latencies.into_iter().zip(&loads) {
            costs.push(composed(latency, load)?);
        }
        Some(Resources { loads, costs })
    }

    pub fn path_cost(&self, path: &[usize]) -> Multivariate {
        path.iter()
            .map(|&resource| self.costs[resource].clone())
            .sum()
    }
}

fn composed(latency: &Polynomial, load: &Multivariate) -> Option<Multivariate> {
    // The number of monomials up to this degree is a binomial coefficient.
    let factors = (1..=load.variables().len()).map(|k| (latency.degree() + k) as f64 / k as f64);
    if factors.product::<f64>() > MAX_TERMS {
        return None;
    }
    let mut cost = Multivariate::ZERO;
    for coefficient in latency.coefficients().iter().rev() {
        cost = cost * load + Multivariate::constant(coefficient.clone());
    }
    Some(cost)
}

/// The game whose probabilities are the paths' shares of their demands, and the flows in terms of those.
pub fn game_of_shares(
    traffic: &Traffic,
    is_used: &dyn Fn(usize) -> bool,
) -> Option<(PolynomialGame, Vec<Multivariate>)> {
    let mut flows = Vec::new();
    for (path, (demand, _)) in traffic.paths().enumerate() {
        flows.push(if is_used(path) {
            Multivariate::variable(path).scaled(&demand.amount)
        } else {
            Multivariate::ZERO
        });
    }

    // Each demand is a player, and a path is worth the negative of its cost.
    let resources = Resources::new(traffic, &flows)?;
    let mut sizes = Vec::new();
    let mut values = Vec::new();
    for demand in &traffic.demands {
        let paths = demand.paths.iter();
        sizes.push(paths.len());
        values.push(paths.map(|(_, path)| -resources.path_cost(path)).collect());
    }
    Some((PolynomialGame::new(sizes, values), flows))
}
