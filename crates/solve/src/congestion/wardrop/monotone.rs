//! Wardrop equilibria under costs that never fall: one of them, and from it the polytope of them all.

use super::flow::flow_at;
use super::latencies::polynomials;
use super::symbolic::game_of_shares;
use super::{NEGLIGIBLE, equilibration, linear, paths};
use crate::multiplayer::one_near;
use crate::set::{Piece, ProfileSet, Reason};
use selten_game::congestion::Traffic;
use selten_math::linear::rank;
use selten_math::polytope::Polyhedron;
use selten_math::systems::Point;
use selten_math::{Control, Rational, Result};
use selten_verify::counts::path_costs;
use selten_verify::equilibrium::traffic::Flow;

/// The most cheapest paths whose splits are listed.
const MAX_SPLIT_PATHS: usize = 24;

/// With the name of the method. With `all` unset, one is enough.
pub fn equilibria(
    traffic: &Traffic,
    all: bool,
    control: &Control,
) -> Result<(ProfileSet<Flow>, &'static str)> {
    let lines = polynomials(traffic).filter(|costs| costs.iter().all(|cost| cost.degree() <= 1));
    let method = if lines.is_some() {
        "lemke"
    } else {
        "equilibration"
    };
    let (point, is_exact) = match lines {
        Some(lines) => (
            Point::rational(linear::flows(traffic, &lines, control)?),
            true,
        ),
        None => from_floats(traffic, control)?,
    };

    let first = flow_at(traffic, point, is_exact, control)?;
    let found = if !all {
        ProfileSet::one(first)
    } else if is_exact {
        splits(traffic, first, control)?
    } else {
        ProfileSet::isolated(vec![first]).with_completeness(Reason::Numerical)
    };
    Ok((found, method))
}

/// The flows on the paths, and whether they are proved to be an equilibrium.
fn from_floats(traffic: &Traffic, control: &Control) -> Result<(Point, bool)> {
    // Floats say which paths are used.
    let mut flows = equilibration::flows(traffic, control)?;
    let mut shares = Vec::new();
    for (flow, (demand, _)) in flows.iter_mut().zip(traffic.paths()) {
        let amount = demand.amount.to_f64();
        if *flow < NEGLIGIBLE * amount {
            *flow = 0.0;
        }
        shares.push(*flow / amount);
    }

    // Algebra may then find the exact equilibrium on those.
    if let Some((game, in_shares)) = game_of_shares(traffic, &|path| flows[path] > 0.0)
        && let Some(found) = one_near(&game, &shares, control)?
    {
        return Ok((found.point.image(&in_shares), true));
    }
    let rounded = flows
        .into_iter()
        .map(|flow| Rational::from_f64(flow).unwrap_or_default());
    Ok((Point::rational(rounded.collect()), false))
}

/// The other equilibria give the same loads to the resources whose costs vary, and use only the cheapest paths.
fn splits(traffic: &Traffic, first: Flow, control: &Control) -> Result<ProfileSet<Flow>> {
    let near = first.point.nearby();
    let is_rational = first.flows.iter().all(|flow| flow.as_rational().is_some());
    let cheapest = cheapest_paths(traffic, &first, &near, is_rational)?;
    let rows = fixed_sums(traffic, &cheapest);
    if rank(&rows, control)? == cheapest.len() {
        return Ok(ProfileSet::isolated(vec![first]));
    }
    if !is_rational || cheapest.len() > MAX_SPLIT_PATHS {
        return Ok(ProfileSet::isolated(vec![first]).with_completeness(Reason::OtherSplits));
    }

    // The flows on the cheapest paths keep those sums, and are not negative.
    let mut polytope = Polyhedron::new(cheapest.len());
    for row in &rows {
        let terms = row.iter().zip(&cheapest);
        let sum = terms.map(|(entry, &path)| entry * &near[path]).sum();
        polytope.equal(row, &sum);
    }
    for variable in 0..cheapest.len() {
        polytope.non_negative(variable);
    }

    // The other paths carry nothing.
    let mut corners = Vec::new();
    for corner in polytope.vertices(control)?.into_iter().rev() {
        let mut flows = vec![Rational::ZERO; near.len()];
        for (&path, flow) in cheapest.iter().zip(corner.point) {
            flows[path] = flow;
        }
        corners.push(flow_at(traffic, Point::rational(flows), true, control)?);
    }
    let piece = (corners.len() > 1).then(|| Piece::convex(0..corners.len()));
    Ok(ProfileSet::spanned(corners, piece.into_iter().collect()))
}

/// The costs are taken `near` the flow. Unless that is the flow itself, a path that is cheapest but for rounding counts.
fn cheapest_paths(
    traffic: &Traffic,
    flow: &Flow,
    near: &[Rational],
    is_rational: bool,
) -> Result<Vec<usize>> {
    let costs = path_costs(traffic, near)?;
    let mut cheapest = Vec::new();
    for (places, least) in traffic.places().into_iter().zip(&flow.costs) {
        let rounding = NEGLIGIBLE * (1.0 + least.to_f64().abs());
        for path in places {
            let cost = &costs[path];
            if cost.compare(least).is_eq()
                || (!is_rational && cost.to_f64() - least.to_f64() <= rounding)
            {
                cheapest.push(path);
            }
        }
    }
    Ok(cheapest)
}

/// A row over the `cheapest` paths for each demand, and for each resource whose cost varies.
fn fixed_sums(traffic: &Traffic, cheapest: &[usize]) -> Vec<Vec<Rational>> {
    let mut rows = Vec::new();
    for places in traffic.places() {
        rows.push(indicator(cheapest, |path| places.contains(&path)));
    }
    let paths = paths(traffic);
    for (resource, cost) in polynomials(traffic).into_iter().flatten().enumerate() {
        if cost.degree() > 0 {
            rows.push(indicator(cheapest, |path| paths[path].contains(&resource)));
        }
    }
    rows
}

fn indicator(paths: &[usize], holds: impl Fn(usize) -> bool) -> Vec<Rational> {
    paths
        .iter()
        .map(|&path| u32::from(holds(path)).into())
        .collect()
}
