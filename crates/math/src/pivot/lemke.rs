//! Lemke's algorithm for a linear complementarity problem (Lemke, 1965).
//!
//! It seeks `z ≥ 0` with `w = q + M z ≥ 0` and `z · w = 0`. An artificial variable along a covering vector makes
//! the start feasible, and complementary pivots follow a path until that variable is zero again.

use super::tableau::least;
use super::{Ring, Tableau};
use crate::{Control, Error, Result};

/// A solution of a linear complementarity problem: `z` and `w` over one positive denominator.
#[derive(Clone, Debug)]
pub struct Complementary<R> {
    pub z: Vec<R>,
    pub w: Vec<R>,
    pub denominator: R,
}

/// Gives `None` if the path ends on a ray. The covering vector is non-negative, and positive wherever `q` is negative.
pub fn lemke<R: Ring>(
    m: &[Vec<R>],
    q: &[R],
    covering: &[R],
    control: &Control,
) -> Result<Option<Complementary<R>>> {
    let size = q.len();
    let negative = (0..size).filter(|&row| q[row].signum().is_lt());
    if negative.clone().any(|row| covering[row].signum().is_le()) {
        return Err(Error::Invalid(
            "the covering vector must be positive wherever q is negative".into(),
        ));
    }

    // The variables are `z`, the artificial one, and `w`.
    let mut rows = Vec::with_capacity(size);
    for row in 0..size {
        let entries = m[row].iter().chain([&covering[row]]).map(R::negated);
        rows.push(entries.chain([q[row].clone()]).collect());
    }
    let mut tableau = Tableau::new(rows, size + 1);

    // The last of the tied rows is the most negative one under the lexicographic perturbation.
    let most_negative = least(negative, |a, b| {
        R::compare_products(&q[a], &covering[b], &q[b], &covering[a])
    });
    if let Some(&first) = most_negative.last()
        && !follow_path(&mut tableau, first, control)?
    {
        return Ok(None);
    }

    Ok(Some(Complementary {
        z: (0..size).map(|index| tableau.numerator(index)).collect(),
        w: (0..size)
            .map(|index| tableau.numerator(size + 1 + index))
            .collect(),
        denominator: tableau.determinant().clone(),
    }))
}

/// Brings the artificial variable into the basis at `first`, and pivots until it leaves. False on a ray.
fn follow_path<R: Ring>(tableau: &mut Tableau<R>, first: usize, control: &Control) -> Result<bool> {
    let size = tableau.rows();
    let artificial = size;
    let mut row = first;
    let mut column = artificial;
    let mut pivots = 0;
    loop {
        let leaving = tableau.basic()[row];
        tableau.pivot(row, column, control)?;
        pivots += 1;
        control.report("pivots", pivots, None)?;
        if leaving == artificial {
            return Ok(true);
        }

        let complement = if leaving < size {
            leaving + size + 1
        } else {
            leaving - size - 1
        };
        column = tableau
            .column_of(complement)
            .expect("the complement of a leaving variable is not basic");

        // The artificial variable leaves as soon as it can.
        let tied = tableau.blocking_rows(column, |_| true);
        let slacks = size + 1..2 * size + 1;
        if tied.contains(&first) {
            row = first;
        } else if let Some(next) = tableau.lexicographic_row(tied, column, slacks) {
            row = next;
        } else {
            return Ok(false);
        }
    }
}
