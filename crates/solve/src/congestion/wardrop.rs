//! Wardrop equilibria: every path that carries traffic is a cheapest one.
//!
//! If no cost falls with its load, all equilibria have the same costs and form one polytope (Beckmann, McGuire and Winsten,
//! 1956), which is found from any one of them. Otherwise the shares of the paths are solved as a polynomial game. The optimum
//! is the cheapest of the equilibria under marginal costs.

use std::sync::Arc;

use super::equilibration;
use crate::multiplayer::logit::Values;
use crate::multiplayer::{PolynomialGame, all, one_near};
use crate::set::{EquilibriumSet, Piece, ProfileSet, Reason};
use selten_game::congestion::{Demand, Latency, Traffic};
use selten_math::algebraic::{rational_between, roots_between};
use selten_math::linear::rank;
use selten_math::numeric::{Accuracy, Curve};
use selten_math::polynomial::{Multivariate, Polynomial};
use selten_math::polytope::Polyhedron;
use selten_math::systems::Point;
use selten_math::{Control, Error, Rational, Real, Result};
use selten_verify::counts::path_costs;
use selten_verify::equilibrium::traffic::{Flow, check_flow};

/// The most paths when some cost falls with its load, and the most cheapest paths whose splits are listed.
const MAX_GENERAL_PATHS: usize = 10;
const MAX_SPLIT_PATHS: usize = 24;
/// The most terms in one resource's cost as a polynomial in the flows, if the answer is to be exact.
const MAX_TERMS: f64 = 3000.0;
/// A cost that is no polynomial is tested for falling at this many loads.
const SAMPLES: usize = 256;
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
    let falling = falling(traffic, control)?;
    let (found, method) = match falling {
        Some(resource) => (general(traffic, resource, control)?, "supports"),
        None => monotone(traffic, all, control)?,
    };
    Ok(Flows {
        spans_totals: falling.is_none() || (found.is_complete() && found.is_finite()),
        set: found.try_map(|flow| check_flow(traffic, flow))?,
        method,
    })
}

/// A flow with the least total cost, and why it may not be one, if that is not proved.
pub fn optimum(traffic: &Traffic, control: &Control) -> Result<(Flow, Option<Reason>)> {
    let marginal = |(latency, capacity): (&Latency, Rational)| match latency {
        Latency::Polynomial(cost) => {
            Latency::Polynomial((cost * &Polynomial::variable()).derivative())
        }
        Latency::Function(cost) => {
            let cost = cost.clone();
            let most = capacity.to_f64();
            Latency::Function(Arc::new(move |load| {
                let step = 1e-5 * load.max(1e-3 * most);
                let low = (load - step).max(0.0);
                let high = (load + step).min(most);
                Ok(cost(load)? + load * (cost(high)? - cost(low)?) / (high - low))
            }))
        }
    };
    let latencies = traffic
        .latencies
        .iter()
        .zip(traffic.capacities())
        .map(marginal)
        .collect();
    let candidates = equilibria(
        &Traffic {
            latencies,
            ..traffic.clone()
        },
        false,
        control,
    )
    .map_err(|error| match error {
        Error::Invalid(message) => Error::Invalid(format!(
            "the optimum is the equilibrium under marginal costs, and there {message}"
        )),
        other => other,
    })?;
    let described = candidates
        .set
        .corners
        .iter()
        .map(|own| describe(traffic, own.point.clone(), own.is_exact(), control));
    let best = described
        .collect::<Result<Vec<Flow>>>()?
        .into_iter()
        .min_by(|a, b| a.total.compare(&b.total));
    let doubt = candidates
        .set
        .completeness
        .reason()
        .cloned()
        .filter(|_| !candidates.spans_totals);
    Ok((
        best.ok_or_else(|| Error::Failed("no flow with the least total cost was found".into()))?,
        doubt,
    ))
}

/// Beckmann's potential: the sum of the integrals of the costs up to the loads. Equilibria are its stationary points.
pub fn potential(traffic: &Traffic, flows: &[Rational], control: &Control) -> Result<Rational> {
    let integral = |(resource, latency): (usize, &Latency)| {
        let load: Rational = traffic
            .paths()
            .zip(flows)
            .filter(|own| own.0.1.contains(&resource))
            .map(|own| own.1)
            .sum();
        match latency {
            Latency::Polynomial(cost) => Ok(cost.integral(&Rational::ZERO).at(&load)),
            Latency::Function(_) if load.is_zero() => Ok(Rational::ZERO),
            Latency::Function(cost) => {
                let end = load.to_f64();
                let tolerance =
                    NEGLIGIBLE * end * cost(0.0)?.abs().max(cost(end)?.abs()).max(NEGLIGIBLE);
                let integral =
                    Curve::integral(&**cost, &Ok, &[0.0, end], Accuracy { tolerance, control })?;
                Ok(Rational::from_f64(integral.end()).unwrap_or_default())
            }
        }
    };
    traffic.latencies.iter().enumerate().map(integral).sum()
}

fn polynomials(traffic: &Traffic) -> Option<Vec<&Polynomial>> {
    traffic
        .latencies
        .iter()
        .map(|own| {
            if let Latency::Polynomial(own) = own {
                Some(own)
            } else {
                None
            }
        })
        .collect()
}

/// A resource whose cost falls somewhere. That is decided exactly for a polynomial.
fn falling(traffic: &Traffic, control: &Control) -> Result<Option<usize>> {
    for (resource, capacity) in traffic
        .capacities()
        .into_iter()
        .enumerate()
        .filter(|own| own.1.is_positive())
    {
        let falls = match &traffic.latencies[resource] {
            Latency::Polynomial(cost) => {
                let slope = cost.derivative();
                let turns = roots_between(&slope, &Rational::ZERO, &capacity, control)?;
                let ends: Vec<Real> = [Rational::ZERO.into()]
                    .into_iter()
                    .chain(turns)
                    .chain([capacity.into()])
                    .collect();
                ends.windows(2)
                    .filter_map(|pair| rational_between(&pair[0], &pair[1]))
                    .any(|own| slope.sign_at(&own).is_lt())
            }
            Latency::Function(cost) => {
                let samples = (0..=SAMPLES)
                    .map(|step| cost(capacity.to_f64() * step as f64 / SAMPLES as f64));
                samples
                    .collect::<Result<Vec<f64>>>()?
                    .windows(2)
                    .any(|pair| pair[1] < pair[0] - 1e-7 * pair[0].abs())
            }
        };
        if falls {
            return Ok(Some(resource));
        }
    }
    Ok(None)
}

/// Each resource's load and cost, in terms of the flows on the paths.
fn loads_and_costs(
    traffic: &Traffic,
    costs: &[&Polynomial],
    flows: &[Multivariate],
) -> Option<Vec<[Multivariate; 2]>> {
    let mut loads = vec![Multivariate::ZERO; costs.len()];
    for ((_, path), flow) in traffic.paths().zip(flows).filter(|own| !own.1.is_zero()) {
        path.iter().for_each(|&resource| loads[resource] += flow);
    }
    let priced = |(load, cost): (Multivariate, &&Polynomial)| {
        let terms: f64 = (1..=load.variables().len())
            .map(|k| (cost.degree() + k) as f64 / k as f64)
            .product();
        let horner =
            |sum: Multivariate, own: &Rational| sum * &load + Multivariate::constant(own.clone());
        (terms <= MAX_TERMS).then(|| {
            [
                load.clone(),
                cost.coefficients()
                    .iter()
                    .rev()
                    .fold(Multivariate::ZERO, horner),
            ]
        })
    };
    loads.into_iter().zip(costs).map(priced).collect()
}

/// The game whose probabilities are the paths' shares of their demands, and the flows in terms of those.
fn game_of_shares(
    traffic: &Traffic,
    used: &dyn Fn(usize) -> bool,
) -> Option<(PolynomialGame, Vec<Multivariate>)> {
    let flow = |(path, own): (usize, (&Demand, _))| match used(path) {
        true => Multivariate::variable(path).scaled(&own.0.amount),
        false => Multivariate::ZERO,
    };
    let flows: Vec<Multivariate> = traffic.paths().enumerate().map(flow).collect();
    let priced = loads_and_costs(traffic, &polynomials(traffic)?, &flows)?;
    let value = |path: &(_, Vec<usize>)| {
        -path
            .1
            .iter()
            .map(|&resource| priced[resource][1].clone())
            .sum::<Multivariate>()
    };
    let values: Vec<Vec<Multivariate>> = traffic
        .demands
        .iter()
        .map(|own| own.paths.iter().map(value).collect())
        .collect();
    Some((
        PolynomialGame::new(values.iter().map(Vec::len).collect(), values),
        flows,
    ))
}

fn general(traffic: &Traffic, resource: usize, control: &Control) -> Result<ProfileSet<Flow>> {
    let small = game_of_shares(traffic, &|_| true)
        .filter(|own| own.0.sizes().iter().sum::<usize>() <= MAX_GENERAL_PATHS);
    let Some((game, flows)) = small else {
        return Err(Error::Invalid(format!(
            "the cost of {} falls as its load grows, which needs polynomial costs and at most {MAX_GENERAL_PATHS} paths",
            traffic.resources[resource]
        )));
    };
    all(&game, control)?
        .try_map(|shares| describe(traffic, shares.point.image(&flows), true, control))
}

fn monotone(
    traffic: &Traffic,
    all: bool,
    control: &Control,
) -> Result<(ProfileSet<Flow>, &'static str)> {
    let (point, exact, method) =
        match polynomials(traffic).filter(|costs| costs.iter().all(|own| own.degree() <= 1)) {
            Some(lines) => (
                Point::rational(equilibration::linear(traffic, &lines, control)?),
                true,
                "lemke",
            ),
            None => {
                let mut flows = equilibration::approximate(traffic, control)?;
                let amounts: Vec<f64> = traffic.paths().map(|own| own.0.amount.to_f64()).collect();
                flows
                    .iter_mut()
                    .zip(&amounts)
                    .filter(|own| *own.0 < NEGLIGIBLE * own.1)
                    .for_each(|own| *own.0 = 0.0);
                let shares: Vec<f64> = flows
                    .iter()
                    .zip(&amounts)
                    .map(|(flow, amount)| flow / amount)
                    .collect();
                let proved = match game_of_shares(traffic, &|path| flows[path] > 0.0) {
                    Some((game, flows)) => {
                        one_near(&game, &shares, control)?.map(|own| own.point.image(&flows))
                    }
                    None => None,
                };
                let rounded = || {
                    Point::rational(
                        flows
                            .iter()
                            .map(|&own| Rational::from_f64(own).unwrap_or_default())
                            .collect(),
                    )
                };
                (
                    proved.clone().unwrap_or_else(rounded),
                    proved.is_some(),
                    "equilibration",
                )
            }
        };
    let first = describe(traffic, point, exact, control)?;
    let found = match (all, exact) {
        (false, _) => ProfileSet::one(first),
        (_, false) => ProfileSet::isolated(vec![first]).with_completeness(Reason::Numerical),
        _ => splits(traffic, first, control)?,
    };
    Ok((found, method))
}

/// The other equilibria give the same loads to the resources whose costs vary, and use only the cheapest paths.
fn splits(traffic: &Traffic, first: Flow, control: &Control) -> Result<ProfileSet<Flow>> {
    let near = first.point.nearby();
    let rational = first.flows.iter().all(|own| own.as_rational().is_some());
    let costs: _ = path_costs(traffic, &near)?;
    let paths: Vec<&[usize]> = traffic.paths().map(|own| own.1).collect();
    let mut cheapest: Vec<usize> = Vec::new();
    for (places, least) in traffic.places().into_iter().zip(&first.costs) {
        let close = |cost: &Real| {
            !rational && cost.to_f64() - least.to_f64() <= NEGLIGIBLE * (1.0 + least.to_f64().abs())
        };
        cheapest.extend(
            places.filter(|&path| costs[path].compare(least).is_eq() || close(&costs[path])),
        );
    }
    let row = |has: &dyn Fn(usize) -> bool| {
        cheapest
            .iter()
            .map(|&path| u32::from(has(path)).into())
            .collect::<Vec<Rational>>()
    };
    let mut rows: Vec<Vec<Rational>> = traffic
        .places()
        .iter()
        .map(|places| row(&|path| places.contains(&path)))
        .collect();
    let varying = polynomials(traffic)
        .into_iter()
        .flatten()
        .enumerate()
        .filter(|own| own.1.degree() > 0);
    rows.extend(varying.map(|(resource, _)| row(&|path| paths[path].contains(&resource))));
    if rank(&rows, control)? == cheapest.len() {
        return Ok(ProfileSet::isolated(vec![first]));
    }
    if !rational || cheapest.len() > MAX_SPLIT_PATHS {
        return Ok(ProfileSet::isolated(vec![first]).with_completeness(Reason::OtherSplits));
    }

    let mut splits = Polyhedron::new(cheapest.len());
    rows.iter().for_each(|row| {
        splits.equal(
            row,
            &row.iter()
                .zip(&cheapest)
                .map(|(own, &path)| own * &near[path])
                .sum(),
        )
    });
    (0..cheapest.len()).for_each(|variable| _ = splits.non_negative(variable));
    let mut corners = Vec::new();
    for corner in splits.vertices(control)?.into_iter().rev() {
        let mut flows = vec![Rational::ZERO; paths.len()];
        for (&path, flow) in cheapest.iter().zip(corner.point) {
            flows[path] = flow;
        }
        corners.push(describe(traffic, Point::rational(flows), true, control)?);
    }
    let polytope = (corners.len() > 1).then(|| Piece::convex(0..corners.len()));
    Ok(ProfileSet::spanned(corners, polytope.into_iter().collect()))
}

/// Everything about the flows at a point, which is only a guess unless it is `exact`.
fn describe(traffic: &Traffic, point: Point, exact: bool, control: &Control) -> Result<Flow> {
    let near = point.nearby();
    let places = traffic.places();
    let busiest: Vec<usize> = places
        .iter()
        .filter_map(|own| own.clone().max_by_key(|&path| &near[path]))
        .collect();
    let paths: Vec<&[usize]> = traffic.paths().map(|own| own.1).collect();
    let rational = point.as_rational();
    let flow = |path: usize| match rational {
        None if !near[path].is_zero() => Multivariate::variable(path),
        _ => Multivariate::constant(near[path].clone()),
    };
    let flows: Vec<Multivariate> = (0..near.len()).map(flow).collect();
    let mut values = match polynomials(traffic)
        .filter(|_| exact)
        .and_then(|costs| loads_and_costs(traffic, &costs, &flows))
    {
        Some(priced) => {
            let costs = busiest
                .iter()
                .map(|&path| paths[path].iter().map(|&own| priced[own][1].clone()).sum());
            let total = priced.iter().map(|[load, cost]| load * cost).sum();
            let wanted: Vec<_> = flows
                .into_iter()
                .chain(priced.iter().map(|own| own[0].clone()))
                .chain(costs)
                .chain([total])
                .collect();
            point.image(&wanted).coordinates(control)?
        }
        None => {
            let flows: Vec<f64> = near.iter().map(Rational::to_f64).collect();
            let costs: _ = path_costs(traffic, &near)?;
            let load = |resource| {
                (0..paths.len())
                    .filter(|&path| paths[path].contains(&resource))
                    .fold(0.0, |sum, path| sum + flows[path])
            };
            let total = flows
                .iter()
                .zip(&costs)
                .map(|(flow, cost)| flow * cost.to_f64())
                .sum();
            let rest = (0..traffic.resources.len())
                .map(load)
                .chain(busiest.iter().map(|&path| costs[path].to_f64()));
            flows
                .iter()
                .copied()
                .chain(rest)
                .chain([total])
                .map(Real::from)
                .collect()
        }
    };
    let total = values.pop().unwrap_or(Real::Rational(Rational::ZERO));
    let costs = values.split_off(near.len() + traffic.resources.len());
    let loads = values.split_off(near.len());
    Ok(Flow {
        flows: values,
        loads,
        costs,
        total,
        point,
    })
}
