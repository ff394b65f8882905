//! Bounds on products of powers of positive numbers, decided exactly.
//!
//! In logarithms these are linear inequalities, so the elimination of Fourier and Motzkin applies, with powers of
//! the bounds in the place of their multiples.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use num_integer::Integer as _;

use selten_math::{Control, Rational, Result};

/// The most bounds that elimination may hold at once.
const MAX_BOUNDS: usize = 20_000;
/// The highest power that elimination may reach.
const MAX_POWER: i64 = 1 << 12;

/// The product of the unknowns to these powers is at most `limit`, or below it.
#[derive(Clone, Debug)]
pub(super) struct Bound {
    pub powers: Vec<i64>,
    pub limit: Rational,
    pub strict: bool,
}

pub(super) enum Solution {
    Found(Vec<Rational>),
    Impossible,
    /// A limit was reached, or no solution that was tried is rational.
    Unknown,
}

pub(super) fn product(values: &[Rational], powers: &[i64]) -> Rational {
    values
        .iter()
        .zip(powers)
        .filter(|(_, power)| **power != 0)
        .map(|(value, &power)| value.pow(power))
        .product()
}

impl Bound {
    fn holds(&self, values: &[Rational]) -> bool {
        product(values, &self.powers).cmp(&self.limit)
            < if self.strict {
                Ordering::Equal
            } else {
                Ordering::Greater
            }
    }

    /// What an upper and a lower bound on one unknown imply for the others.
    fn against(&self, lower: &Bound, unknown: usize) -> Bound {
        let common = self.powers[unknown].gcd(&lower.powers[unknown]);
        let a = -lower.powers[unknown] / common;
        let b = self.powers[unknown] / common;
        Bound {
            powers: self
                .powers
                .iter()
                .zip(&lower.powers)
                .map(|(x, y)| a * x + b * y)
                .collect(),
            limit: self.limit.pow(a) * lower.limit.pow(b),
            strict: self.strict || lower.strict,
        }
    }

    /// The value of one unknown, now 1, at which the bound is tight; nearly, if that is irrational.
    fn edge(&self, values: &[Rational], unknown: usize) -> Option<Rational> {
        let power = self.powers[unknown];
        let target = (&self.limit / product(values, &self.powers)).pow(power.signum());
        let degree = power.unsigned_abs() as usize;
        target
            .root(degree)
            .or_else(|| Rational::from_f64(target.to_f64().powf(1.0 / degree as f64)))
    }
}

pub(super) fn solve(
    mut bounds: Vec<Bound>,
    unknowns: usize,
    control: &Control,
) -> Result<Solution> {
    let mut eliminated: Vec<(usize, Vec<Bound>)> = Vec::new();
    loop {
        control.check()?;
        bounds = tightest(bounds);
        let count = |unknown: usize, sign: i64| {
            bounds
                .iter()
                .filter(|b| b.powers[unknown].signum() == sign)
                .count()
        };
        let present = (0..unknowns).filter(|&unknown| count(unknown, 0) < bounds.len());
        let Some((pairs, unknown)) = present
            .map(|unknown| (count(unknown, 1) * count(unknown, -1), unknown))
            .min()
        else {
            break;
        };
        if pairs + bounds.len() > MAX_BOUNDS
            || bounds
                .iter()
                .flat_map(|b| &b.powers)
                .any(|p| p.abs() > MAX_POWER)
        {
            return Ok(Solution::Unknown);
        }
        let involved: Vec<Bound> = bounds
            .extract_if(.., |bound| bound.powers[unknown] != 0)
            .collect();
        for upper in involved.iter().filter(|bound| bound.powers[unknown] > 0) {
            let lowers = involved.iter().filter(|bound| bound.powers[unknown] < 0);
            bounds.extend(lowers.map(|lower| upper.against(lower, unknown)));
        }
        eliminated.push((unknown, involved));
    }
    let mut values = vec![Rational::ONE; unknowns];
    if !bounds.iter().all(|bound| bound.holds(&values)) {
        return Ok(Solution::Impossible);
    }
    for (unknown, involved) in eliminated.into_iter().rev() {
        let edges = |sign: i64| {
            let side = involved
                .iter()
                .filter(|bound| bound.powers[unknown].signum() == sign);
            side.filter_map(|bound| bound.edge(&values, unknown))
                .collect::<Vec<_>>()
        };
        let two = Rational::from(2);
        values[unknown] = match (edges(-1).into_iter().max(), edges(1).into_iter().min()) {
            (Some(low), Some(high)) => (low + high) / two,
            (Some(low), None) => low * two,
            (None, high) => high.map_or(Rational::ONE, |high| high / two),
        };
        if !values[unknown].is_positive() || !involved.iter().all(|bound| bound.holds(&values)) {
            return Ok(Solution::Unknown);
        }
    }
    Ok(Solution::Found(values))
}

fn tightest(bounds: Vec<Bound>) -> Vec<Bound> {
    let mut by_powers: BTreeMap<Vec<i64>, (Rational, bool)> = BTreeMap::new();
    for Bound {
        powers,
        limit,
        strict,
    } in bounds
    {
        let loose = (limit, !strict);
        by_powers
            .entry(powers)
            .and_modify(|kept| *kept = loose.clone().min(kept.clone()))
            .or_insert(loose);
    }
    by_powers
        .into_iter()
        .map(|(powers, (limit, weak))| Bound {
            powers,
            limit,
            strict: !weak,
        })
        .collect()
}
