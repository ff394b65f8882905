//! An exact Wardrop flow under linear costs that never fall.
//!
//! It solves a monotone linear complementarity problem, by Lemke's method on the paths that have been cheapest at some time.

use super::paths;
use selten_game::congestion::Traffic;
use selten_math::linear::Scaled;
use selten_math::pivot::lemke;
use selten_math::polynomial::Polynomial;
use selten_math::{Control, Error, Integer, Rational, Result};
use selten_verify::counts::savings;

/// By path. Each resource costs its entry of `lines`, whose slope is not negative.
pub fn flows(traffic: &Traffic, lines: &[&Polynomial], control: &Control) -> Result<Vec<Rational>> {
    let places = traffic.places();
    let mut used: Vec<usize> = places.iter().map(|own| own.start).collect();
    loop {
        // Solve it on the paths so far.
        let solution = solve(&complementarity_rows(traffic, lines, &used), control)?;
        let mut flows = vec![Rational::ZERO; traffic.paths().count()];
        for (&path, flow) in used.iter().zip(solution) {
            flows[path] = flow;
        }

        // Add each demand's cheapest path, if that would save something.
        let before = used.len();
        for (own, (best, saving)) in places.iter().zip(savings(traffic, &flows)?) {
            let path = own.start + best;
            if saving.is_positive() && !used.contains(&path) {
                used.push(path);
            }
        }
        if used.len() == before {
            return Ok(flows);
        }
    }
}

/// The variables are the flows on the `used` paths, and then each demand's price. Each row ends with its constant.
fn complementarity_rows(
    traffic: &Traffic,
    lines: &[&Polynomial],
    used: &[usize],
) -> Vec<Vec<Rational>> {
    let places = traffic.places();
    let paths = paths(traffic);

    // With this added, every path costs something, and so no demand is exceeded.
    let constants = lines.iter().map(|line| line.coefficient(0).abs());
    let toll = constants.sum::<Rational>() + Rational::ONE;

    // A path costs at least its demand's price, and just that if it has a flow.
    let mut rows = Vec::new();
    for &path in used {
        let mut row = Vec::new();
        for &other in used {
            let shared = paths[path]
                .iter()
                .filter(|resource| paths[other].contains(resource));
            row.push(shared.map(|&resource| lines[resource].coefficient(1)).sum());
        }
        for own in &places {
            row.push(-Rational::from(u32::from(own.contains(&path))));
        }
        let constants = paths[path]
            .iter()
            .map(|&resource| lines[resource].coefficient(0));
        row.push(constants.sum::<Rational>() + &toll);
        rows.push(row);
    }

    // A demand's paths carry at least its amount, and just that if it has a price.
    for (own, demand) in places.iter().zip(&traffic.demands) {
        let carried = used.iter().map(|path| u32::from(own.contains(path)));
        let mut row: Vec<_> = carried.map(Rational::from).collect();
        row.resize(used.len() + places.len(), Rational::ZERO);
        row.push(-&demand.amount);
        rows.push(row);
    }
    rows
}

fn solve(rows: &[Vec<Rational>], control: &Control) -> Result<Vec<Rational>> {
    // One common denominator keeps the problem monotone.
    let size = rows.len();
    let Scaled { numerators, .. } = Scaled::new(rows.iter().flatten());
    let mut matrix = Vec::new();
    let mut constants = Vec::new();
    for row in numerators.chunks(size + 1) {
        matrix.push(row[..size].to_vec());
        constants.push(row[size].clone());
    }

    let Some(solved) = lemke(&matrix, &constants, &vec![Integer::ONE; size], control)? else {
        return Err(Error::Failed("pivoting found no flow".into()));
    };
    let values = solved.z.into_iter();
    Ok(values
        .map(|value| Rational::new(value, solved.denominator.clone()))
        .collect())
}
