//! Bounds on products of powers of positive numbers, decided exactly.
//!
//! In logarithms these are linear inequalities, so the elimination of Fourier and Motzkin applies, with powers of
//! the bounds in the place of their multiples.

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
        let product = product(values, &self.powers);
        if self.strict {
            product < self.limit
        } else {
            product <= self.limit
        }
    }

    /// What an upper and a lower bound on one unknown imply for the others.
    fn against(&self, lower: &Bound, unknown: usize) -> Bound {
        let common = self.powers[unknown].gcd(&lower.powers[unknown]);
        let own_times = -lower.powers[unknown] / common;
        let lower_times = self.powers[unknown] / common;
        let pairs = self.powers.iter().zip(&lower.powers);
        Bound {
            powers: pairs
                .map(|(x, y)| own_times * x + lower_times * y)
                .collect(),
            limit: self.limit.pow(own_times) * lower.limit.pow(lower_times),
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
    // Eliminate one unknown at a time, by pairing each of its upper bounds with each lower one.
    let mut eliminated: Vec<(usize, Vec<Bound>)> = Vec::new();
    loop {
        control.check()?;
        keep_tightest(&mut bounds);
        let Some((pairs, unknown)) = cheapest_unknown(&bounds, unknowns) else {
            break;
        };
        let mut powers = bounds.iter().flat_map(|bound| &bound.powers);
        if pairs + bounds.len() > MAX_BOUNDS || powers.any(|power| power.abs() > MAX_POWER) {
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

    // What is left has no unknown.
    let mut values = vec![Rational::ONE; unknowns];
    if !bounds.iter().all(|bound| bound.holds(&values)) {
        return Ok(Solution::Impossible);
    }

    // Substitute back. An irrational edge is only known roughly, so each value is tested.
    for (unknown, involved) in eliminated.into_iter().rev() {
        values[unknown] = value_between(&involved, &values, unknown);
        if !values[unknown].is_positive() || !involved.iter().all(|bound| bound.holds(&values)) {
            return Ok(Solution::Unknown);
        }
    }
    Ok(Solution::Found(values))
}

/// The fewest pairs of bounds that the elimination of an unknown makes, and that unknown.
fn cheapest_unknown(bounds: &[Bound], unknowns: usize) -> Option<(usize, usize)> {
    let mut cheapest = None;
    for unknown in 0..unknowns {
        let uppers = bounds.iter().filter(|b| b.powers[unknown] > 0).count();
        let lowers = bounds.iter().filter(|b| b.powers[unknown] < 0).count();
        let pairs = uppers * lowers;
        if uppers + lowers > 0 && cheapest.is_none_or(|(fewest, _)| pairs < fewest) {
            cheapest = Some((pairs, unknown));
        }
    }
    cheapest
}

/// A value well inside the range that some bounds leave an unknown.
fn value_between(bounds: &[Bound], values: &[Rational], unknown: usize) -> Rational {
    let lowers = bounds.iter().filter(|bound| bound.powers[unknown] < 0);
    let uppers = bounds.iter().filter(|bound| bound.powers[unknown] > 0);
    let low = lowers.filter_map(|bound| bound.edge(values, unknown)).max();
    let high = uppers.filter_map(|bound| bound.edge(values, unknown)).min();
    let two = Rational::from(2);
    match (low, high) {
        (Some(low), Some(high)) => (low + high) / two,
        (Some(low), None) => low * two,
        (None, Some(high)) => high / two,
        (None, None) => Rational::ONE,
    }
}

/// Keeps one bound on each product.
fn keep_tightest(bounds: &mut Vec<Bound>) {
    bounds.sort_by(|a, b| (&a.powers, &a.limit, !a.strict).cmp(&(&b.powers, &b.limit, !b.strict)));
    bounds.dedup_by(|looser, kept| looser.powers == kept.powers);
}
