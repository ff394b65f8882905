//! Wardrop flows under costs that never fall: exactly if the costs are linear, and otherwise in floats.
//!
//! Linear costs give a monotone complementarity problem, which Lemke's method solves on the paths that have been cheapest at
//! some time. Otherwise traffic moves from each path to the cheapest until the two cost the same (Dafermos and Sparrow, 1969).

use selten_game::congestion::{Latency, Traffic};
use selten_math::linear::Scaled;
use selten_math::pivot::lemke;
use selten_math::polynomial::Polynomial;
use selten_math::{Control, Error, Integer, Rational, Result};
use selten_verify::counts::savings;

/// How often the traffic on every path is balanced at most.
const MAX_SWEEPS: usize = 20_000;
/// The flows have settled when no sweep moves more than this share of a demand.
const SETTLED: f64 = 1e-14;

/// The flow on each path. Each resource costs its `lines` entry, whose slope is not negative.
pub fn linear(
    traffic: &Traffic,
    lines: &[&Polynomial],
    control: &Control,
) -> Result<Vec<Rational>> {
    let places: _ = traffic.places();
    let paths: Vec<&[usize]> = traffic.paths().map(|path| path.1).collect();
    let sum = |resources: &mut dyn Iterator<Item = &usize>, power| {
        resources
            .map(|&own| lines[own].coefficient(power))
            .sum::<Rational>()
    };
    // With this added, every path costs something, and so no demand is exceeded.
    let toll = lines
        .iter()
        .map(|line| line.coefficient(0).abs())
        .sum::<Rational>()
        + Rational::ONE;
    let mut used: Vec<usize> = places.iter().map(|own| own.start).collect();
    loop {
        let mut rows: Vec<Vec<Rational>> = Vec::new();
        for &path in &used {
            let shared = used.iter().map(|&other| {
                sum(
                    &mut paths[path].iter().filter(|own| paths[other].contains(own)),
                    1,
                )
            });
            let prices = places
                .iter()
                .map(|own| -Rational::from(u32::from(own.contains(&path))));
            rows.push(
                shared
                    .chain(prices)
                    .chain([sum(&mut paths[path].iter(), 0) + &toll])
                    .collect(),
            );
        }
        for (own, demand) in places.iter().zip(&traffic.demands) {
            let carried = used.iter().map(|path| u32::from(own.contains(path)).into());
            rows.push(
                carried
                    .chain(places.iter().map(|_| Rational::ZERO))
                    .chain([-&demand.amount])
                    .collect(),
            );
        }
        let Scaled { numerators, .. } = Scaled::new(rows.iter().flatten());
        let (matrix, sides): (Vec<Vec<Integer>>, Vec<Integer>) = numerators
            .chunks(rows.len() + 1)
            .map(|row| (row[..rows.len()].to_vec(), row[rows.len()].clone()))
            .unzip();
        let solved = lemke(&matrix, &sides, &vec![Integer::ONE; rows.len()], control)?;
        let solved = solved.ok_or_else(|| Error::Failed("pivoting found no flow".into()))?;
        let mut flows = vec![Rational::ZERO; paths.len()];
        used.iter().zip(solved.z).for_each(|(&path, flow)| {
            flows[path] = Rational::new(flow, solved.denominator.clone())
        });
        let cheaper: Vec<usize> = (places.iter().zip(savings(traffic, &flows)?))
            .filter_map(|(own, (best, saving))| saving.is_positive().then_some(own.start + best))
            .filter(|path| !used.contains(path))
            .collect();
        if cheaper.is_empty() {
            return Ok(flows);
        }
        used.extend(cheaper);
    }
}

/// The flow on each path.
pub fn approximate(traffic: &Traffic, control: &Control) -> Result<Vec<f64>> {
    let places: _ = traffic.places();
    let paths: Vec<&[usize]> = traffic.paths().map(|path| path.1).collect();
    let mut flows = vec![0.0; paths.len()];
    let mut loads = vec![0.0; traffic.resources.len()];
    let capacities: Vec<f64> = traffic.capacities().iter().map(Rational::to_f64).collect();
    for (own, demand) in places.iter().zip(&traffic.demands) {
        flows[own.start] = demand.amount.to_f64();
        paths[own.start]
            .iter()
            .for_each(|&resource| loads[resource] += flows[own.start]);
    }
    let cost = |resource: usize, load: f64| match traffic.latencies[resource] {
        Latency::Function(_) if capacities[resource] == 0.0 => Ok(0.0),
        ref latency => latency.at(load.clamp(0.0, capacities[resource])),
    };
    for sweep in 0..MAX_SWEEPS {
        let mut moved = 0f64;
        for (own, demand) in places.iter().zip(&traffic.demands) {
            let prices = loads
                .iter()
                .enumerate()
                .map(|(resource, &load)| cost(resource, load))
                .collect::<Result<Vec<_>>>()?;
            let price = |path: &usize| {
                paths[*path]
                    .iter()
                    .map(|&resource| prices[resource])
                    .sum::<f64>()
            };
            let best = own
                .clone()
                .min_by(|a, b| price(a).total_cmp(&price(b)))
                .unwrap_or(own.start);
            for path in own.clone().filter(|&path| path != best) {
                if flows[path] == 0.0 {
                    continue;
                }
                control.report("sweeps", sweep as u64, None)?;
                let only = |a: usize, b: usize| {
                    paths[a]
                        .iter()
                        .copied()
                        .filter(|own| !paths[b].contains(own))
                        .collect::<Vec<_>>()
                };
                let left = only(path, best);
                let joined = only(best, path);
                let sum = |resources: &[usize], shift: f64| {
                    resources
                        .iter()
                        .map(|&own| cost(own, loads[own] + shift))
                        .sum::<Result<f64>>()
                };
                let shift = balance(
                    &|shift| Ok(sum(&left, -shift)? - sum(&joined, shift)?),
                    flows[path],
                )?;
                left.iter().for_each(|&resource| loads[resource] -= shift);
                joined.iter().for_each(|&resource| loads[resource] += shift);
                (flows[path], flows[best]) = (flows[path] - shift, flows[best] + shift);
                moved = moved.max(shift / demand.amount.to_f64());
            }
        }
        if moved <= SETTLED {
            break;
        }
    }
    Ok(flows)
}

/// Where a saving that falls with the shift reaches zero, or the nearer end. False position takes turns with bisection.
fn balance(saving: &dyn Fn(f64) -> Result<f64>, most: f64) -> Result<f64> {
    let mut low = (0.0, saving(0.0)?);
    let mut high = (most, saving(most)?);
    if low.1 <= 0.0 || high.1 >= 0.0 {
        return Ok(if low.1 <= 0.0 { 0.0 } else { most });
    }
    let enough = 1e-3 * low.1;
    for step in 0..200 {
        let share = if step % 2 == 0 {
            low.1 / (low.1 - high.1)
        } else {
            0.5
        };
        let shift = low.0 + (high.0 - low.0) * if share.is_finite() { share } else { 0.5 };
        let value = saving(shift)?;
        if value.abs() <= enough || high.0 - low.0 <= f64::EPSILON * most {
            return Ok(shift);
        }
        *(if value > 0.0 { &mut low } else { &mut high }) = (shift, value);
    }
    Ok(low.0)
}
