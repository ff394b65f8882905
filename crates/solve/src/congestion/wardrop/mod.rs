//! Wardrop equilibria: every path that carries traffic is a cheapest one.
//!
//! If no cost falls with its load, all equilibria have the same costs and form one polytope (Beckmann, McGuire and Winsten,
//! 1956), which is found from any one of them. Otherwise the shares of the paths are solved as a polynomial game. The optimum
//! is the cheapest of the equilibria under marginal costs.

mod equilibration;
mod flow;
mod latencies;
mod linear;
mod monotone;
mod symbolic;

use crate::multiplayer::all;
use crate::set::{EquilibriumSet, ProfileSet, Reason};
use flow::flow_at;
use selten_game::congestion::Traffic;
use selten_math::{Control, Error, Rational, Result};
use selten_verify::equilibrium::traffic::{Flow, check_flow};
use symbolic::game_of_shares;

/// The most paths when some cost falls with its load.
const MAX_GENERAL_PATHS: usize = 10;
/// A share of a demand below this is rounding.
const NEGLIGIBLE: f64 = 1e-10;

#[derive(Clone, Debug)]
pub struct Flows {
    pub set: EquilibriumSet<Flow>,
    /// Whether the totals at the corners are the least and the greatest of all.
    pub spans_totals: bool,
    pub method: &'static str,
}

/// With `all` unset, one is enough.
pub fn equilibria(traffic: &Traffic, all: bool, control: &Control) -> Result<Flows> {
    let falling = latencies::falling(traffic, control)?;
    let (found, method) = match falling {
        Some(resource) => (by_supports(traffic, resource, control)?, "supports"),
        None => monotone::equilibria(traffic, all, control)?,
    };
    Ok(Flows {
        spans_totals: falling.is_none() || (found.is_complete() && found.is_finite()),
        set: found.try_map(|flow| check_flow(traffic, flow))?,
        method,
    })
}

/// For when the cost of this resource falls.
fn by_supports(traffic: &Traffic, resource: usize, control: &Control) -> Result<ProfileSet<Flow>> {
    if traffic.paths().count() <= MAX_GENERAL_PATHS
        && let Some((game, flows)) = game_of_shares(traffic, &|_| true)
    {
        let found = all(&game, control)?;
        return found.try_map(|shares| flow_at(traffic, shares.point.image(&flows), true, control));
    }
    let name = &traffic.resources[resource];
    Err(Error::Invalid(format!(
        "the cost of {name} falls as its load grows, which needs polynomial costs and at most {MAX_GENERAL_PATHS} paths"
    )))
}

/// A flow with the least total cost, and why it may not be one, if that is not proved.
pub fn optimum(traffic: &Traffic, control: &Control) -> Result<(Flow, Option<Reason>)> {
    let marginal = latencies::with_marginal_costs(traffic);
    let candidates = equilibria(&marginal, false, control).map_err(|error| match error {
        Error::Invalid(message) => Error::Invalid(format!(
            "the optimum is the equilibrium under marginal costs, and there {message}"
        )),
        other => other,
    })?;

    // Price them at the true costs.
    let mut flows = Vec::new();
    for corner in &candidates.set.corners {
        flows.push(flow_at(
            traffic,
            corner.point.clone(),
            corner.is_exact(),
            control,
        )?);
    }
    let Some(best) = flows.into_iter().min_by(|a, b| a.total.compare(&b.total)) else {
        return Err(Error::Failed(
            "no flow with the least total cost was found".into(),
        ));
    };
    let doubt = candidates.set.completeness.reason().cloned();
    Ok((best, doubt.filter(|_| !candidates.spans_totals)))
}

/// Beckmann's potential: the sum of the integrals of the costs up to the loads. Equilibria are its stationary points.
pub fn potential(traffic: &Traffic, flows: &[Rational], control: &Control) -> Result<Rational> {
    let mut loads = vec![Rational::ZERO; traffic.resources.len()];
    for ((_, path), flow) in traffic.paths().zip(flows) {
        for &resource in path {
            loads[resource] += flow;
        }
    }
    let mut potential = Rational::ZERO;
    for (latency, load) in traffic.latencies.iter().zip(&loads) {
        potential += latencies::integral(latency, load, control)?;
    }
    Ok(potential)
}

/// Each path's resources.
fn paths(traffic: &Traffic) -> Vec<&[usize]> {
    traffic.paths().map(|(_, path)| path).collect()
}
