//! A linear span that grows by one vector at a time, and is cheap to copy at each step of a search.

use crate::beliefs::region::Mix;
use selten_math::Rational;

/// Independent vectors in echelon form, each followed by its coordinates in the vectors as they were given.
#[derive(Clone, Default)]
pub(super) struct Span {
    /// Each with the place of its pivot.
    rows: Vec<(usize, Mix)>,
}

impl Span {
    pub fn dimension(&self) -> usize {
        self.rows.len()
    }

    /// What is left of a vector after taking out the span, followed by minus the coordinates of what was taken.
    fn reduce(&self, vector: &[Rational]) -> Vec<Rational> {
        let mut rest = vector.to_vec();
        rest.resize(2 * vector.len(), Rational::ZERO);
        for (pivot, row) in &self.rows {
            if rest[*pivot].is_zero() {
                continue;
            }
            let factor = &rest[*pivot] / &row[*pivot];
            for (left, entry) in rest.iter_mut().zip(row.iter()) {
                if !entry.is_zero() {
                    *left -= &factor * entry;
                }
            }
        }
        rest
    }

    /// Adds a vector, unless it is in the span already.
    pub fn add(&mut self, vector: &[Rational]) -> bool {
        let mut rest = self.reduce(vector);
        let Some(pivot) = rest[..vector.len()].iter().position(|x| !x.is_zero()) else {
            return false;
        };
        rest[vector.len() + self.rows.len()] = Rational::ONE;
        self.rows.push((pivot, rest.into()));
        true
    }

    /// Nothing if the vector is not in the span.
    pub fn coordinates(&self, vector: &[Rational]) -> Option<Vec<Rational>> {
        let rest = self.reduce(vector);
        let (left, taken) = rest.split_at(vector.len());
        let is_inside = left.iter().all(Rational::is_zero);
        is_inside.then(|| taken.iter().map(|x| -x).collect())
    }
}
