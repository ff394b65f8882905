//! Lemke's algorithm for a linear complementarity problem (Lemke, 1965).
//!
//! It seeks `z ≥ 0` with `w = q + M z ≥ 0` and `z · w = 0`. An artificial variable along a covering vector makes
//! the start feasible, and complementary pivots follow a path until that variable is zero again.

use super::{Ring, Tableau};
use crate::{Control, Error, Result};

/// A solution of a linear complementarity problem: `z` and `w` over one positive denominator.
#[derive(Clone, Debug)]
pub struct Complementary<R> {
    pub z: Vec<R>,
    pub w: Vec<R>,
    pub denominator: R,
    /// For each index, whether `z` rather than `w` is in the basis.
    pub in_basis: Vec<bool>,
    pub pivots: u64,
}

/// Gives `None` if the path ends on a ray. The covering vector is non-negative, and positive wherever `q` is negative.
pub fn lemke<R: Ring>(
    m: &[Vec<R>],
    q: &[R],
    covering: &[R],
    control: &Control,
) -> Result<Option<Complementary<R>>> {
    let size = q.len();
    let rows = m.iter().zip(covering).zip(q);
    let rows = rows.map(|((row, cover), q)| {
        row.iter()
            .chain([cover])
            .map(R::negated)
            .chain([q.clone()])
            .collect()
    });
    let mut tableau = Tableau::new(rows.collect(), size + 1);
    let (artificial, slacks) = (size, size + 1..2 * size + 1);
    let complement = |variable: usize| {
        if variable < size {
            variable + size + 1
        } else {
            variable - size - 1
        }
    };

    let negative: Vec<usize> = (0..size).filter(|&row| q[row].signum().is_lt()).collect();
    if negative.iter().any(|&row| !covering[row].signum().is_gt()) {
        return Err(Error::Invalid(
            "the covering vector must be positive wherever q is negative".into(),
        ));
    }
    // The last of the tied rows is the most negative one under the lexicographic perturbation.
    let most_negative = super::tableau::least(negative.into_iter(), |a, b| {
        R::cross(&q[a], &covering[b], &q[b], &covering[a]).signum()
    });
    let mut pivots = 0;
    if let Some(&first) = most_negative.last() {
        let (mut row, mut column) = (first, artificial);
        loop {
            let leaving = tableau.basic()[row];
            tableau.pivot(row, column, control)?;
            pivots += 1;
            control.report("pivots", pivots, None)?;
            if leaving == artificial {
                break;
            }
            column = tableau
                .column_of(complement(leaving))
                .expect("the complement of a leaving variable is not basic");
            let tied = tableau.blocking_rows(column, |_| true);
            let next = if tied.contains(&first) {
                Some(first)
            } else {
                tableau.lexicographic_row(tied, column, slacks.clone())
            };
            let Some(next) = next else { return Ok(None) };
            row = next;
        }
    }
    Ok(Some(Complementary {
        z: (0..size)
            .map(|variable| tableau.numerator(variable))
            .collect(),
        w: slacks.map(|variable| tableau.numerator(variable)).collect(),
        denominator: tableau.determinant().clone(),
        in_basis: (0..size)
            .map(|variable| tableau.row_of(variable).is_some())
            .collect(),
        pivots,
    }))
}
