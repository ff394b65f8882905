//! Sparse linear complementarity problems whose right-hand side is a polynomial in an ε that is smaller than any
//! positive number.
//!
//! The matrix does not depend on ε, so neither does the inverse of a basis, and one path of Lemke's algorithm serves
//! every small ε. Floats follow the path, and its last basis is solved exactly for each power of ε. Exact pivots take
//! over if rounding keeps leading the floats astray.

mod basis;
mod certificate;
mod path;

use crate::linear::Hashed;
use crate::{Control, Error, Rational, Result};
use path::{End, Path};

/// How many paths in a row may go wrong in floats before the next is followed exactly.
const MAX_LOST_IN_FLOATS: usize = 4;
/// An exact path goes wrong only if its shift fails to break a tie, so several mean that the problem has rays.
const MAX_LOST: usize = 8;
/// The most values, one for each row and power of ε, that a basic solution may have.
const MAX_VALUES: usize = 20_000_000;

/// Entries by row, with each row at most once.
pub type Column = Vec<(usize, Rational)>;

/// The equations `Σ column · variable = Σ rhs[k] · ε^k`, one for each pair and for each free variable.
#[derive(Clone, Debug, Default)]
pub struct SparseLcp {
    /// Neither variable of a pair is negative, and one is zero.
    pub pairs: Vec<[Column; 2]>,
    /// Variables of any sign.
    pub free: Vec<Column>,
    pub rhs: Vec<Column>,
}

/// Where a path starts, and the order in which it takes up the conditions.
#[derive(Clone, Debug)]
pub struct Start {
    /// By pair: which of its variables is basic. Those of the pairs that are in no stage must be feasible.
    pub basic: Vec<usize>,
    /// Lemke's own path has just one.
    pub stages: Vec<Stage>,
    /// Added to the right-hand side at a still higher power of ε, to break all ties. It should have no pattern.
    pub shift: Column,
}

/// Some pairs, each with how much one unit of the artificial variable adds to its first basic variable. Until the
/// path comes to them, that variable may have any sign.
pub type Stage = Vec<(usize, Rational)>;

/// `coefficient · ε^order`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LowestTerm {
    pub order: usize,
    pub coefficient: Rational,
}

/// By pair: the lowest term of each variable that is not zero.
pub type LowestTerms = Vec<[Option<LowestTerm>; 2]>;

impl SparseLcp {
    /// An exact solution. `start` gives that of each attempt. On any ray that a path can reach, the pairs of its stage
    /// must have their first basic variables, and before the first stage there must be no other solution.
    pub fn solve(
        &self,
        mut start: impl FnMut(u32) -> Result<Start>,
        control: &Control,
    ) -> Result<LowestTerms> {
        if self.rows().saturating_mul(self.rhs.len()) > MAX_VALUES {
            return Err(Error::Limit(format!(
                "Lemke's algorithm needs more than {MAX_VALUES} numbers, which is the limit"
            )));
        }

        // Paths differ widely in length, so a long one is given up for another, with more pivots each time.
        let mut most_pivots = self.rows() + 2;
        let mut lost = 0;
        let mut attempt = 0;
        while lost < MAX_LOST {
            let start = start(attempt)?;
            attempt += 1;
            let end = if lost < MAX_LOST_IN_FLOATS {
                Path::<Hashed>::follow(self, &start, most_pivots, control)?
            } else {
                Path::<Rational>::follow(self, &start, most_pivots, control)?
            };
            match end {
                End::Basis(basis) => match certificate::solution(self, &basis, control)? {
                    Some(solution) => return Ok(solution),
                    None => lost += 1,
                },
                End::Lost => lost += 1,
                End::OutOfPivots => {
                    most_pivots = most_pivots.saturating_add(most_pivots / 2);
                    lost = 0;
                }
            }
        }
        let reason = "Lemke's path ended without a solution";
        Err(Error::Failed(reason.into()))
    }

    fn rows(&self) -> usize {
        self.pairs.len() + self.free.len()
    }

    /// By variable: first those of each pair, and then the free ones.
    fn columns(&self) -> impl Iterator<Item = &Column> {
        self.pairs.iter().flatten().chain(&self.free)
    }
}
