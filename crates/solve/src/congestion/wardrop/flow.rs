//! The loads and costs that follow from the flows on the paths.

use super::paths;
use super::symbolic::Resources;
use selten_game::congestion::Traffic;
use selten_math::polynomial::Multivariate;
use selten_math::systems::Point;
use selten_math::{Control, Rational, Real, Result};
use selten_verify::counts::path_costs;
use selten_verify::equilibrium::traffic::Flow;

/// The point has the flow on each path. Unless it `is_exact`, it is only a guess, and all that follows is in floats.
pub fn flow_at(traffic: &Traffic, point: Point, is_exact: bool, control: &Control) -> Result<Flow> {
    // A demand's cost is that of its busiest path.
    let near = point.nearby();
    let mut busiest = Vec::new();
    for places in traffic.places() {
        busiest.extend(places.max_by_key(|&path| &near[path]));
    }

    if is_exact {
        let flows = symbolic_flows(&point, &near);
        if let Some(resources) = Resources::new(traffic, &flows) {
            return exactly(traffic, point, flows, resources, &busiest, control);
        }
    }
    in_floats(traffic, point, &near, &busiest)
}

/// A variable for each flow that may be irrational, and otherwise its value.
fn symbolic_flows(point: &Point, near: &[Rational]) -> Vec<Multivariate> {
    let is_rational = point.as_rational().is_some();
    let mut flows = Vec::new();
    for (path, flow) in near.iter().enumerate() {
        flows.push(if is_rational || flow.is_zero() {
            Multivariate::constant(flow.clone())
        } else {
            Multivariate::variable(path)
        });
    }
    flows
}

fn exactly(
    traffic: &Traffic,
    point: Point,
    flows: Vec<Multivariate>,
    resources: Resources,
    busiest: &[usize],
    control: &Control,
) -> Result<Flow> {
    // Everything is evaluated as one image of the point.
    let paths = paths(traffic);
    let pairs = resources.loads.iter().zip(&resources.costs);
    let mut wanted = flows;
    wanted.extend(resources.loads.iter().cloned());
    wanted.extend(busiest.iter().map(|&path| resources.path_cost(paths[path])));
    wanted.push(pairs.map(|(load, cost)| load * cost).sum());
    let mut values = point.image(&wanted).coordinates(control)?;

    // Take it apart again, from the end.
    let total = values.pop().expect("the total is last");
    let costs = values.split_off(paths.len() + traffic.resources.len());
    let loads = values.split_off(paths.len());
    Ok(Flow {
        flows: values,
        loads,
        costs,
        total,
        point,
    })
}

fn in_floats(
    traffic: &Traffic,
    point: Point,
    near: &[Rational],
    busiest: &[usize],
) -> Result<Flow> {
    let costs = path_costs(traffic, near)?;
    let mut flows = Vec::new();
    let mut loads = vec![0.0; traffic.resources.len()];
    let mut total = 0.0;
    for (((_, path), flow), cost) in traffic.paths().zip(near).zip(&costs) {
        let flow = flow.to_f64();
        for &resource in path {
            loads[resource] += flow;
        }
        total += flow * cost.to_f64();
        flows.push(Real::from(flow));
    }
    Ok(Flow {
        flows,
        loads: loads.into_iter().map(Real::from).collect(),
        costs: busiest
            .iter()
            .map(|&path| costs[path].to_f64().into())
            .collect(),
        total: total.into(),
        point,
    })
}
