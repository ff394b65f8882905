//! Compact sets given by polynomial equations and weak inequalities: their projections, and their connected components.
//!
//! Both rest on eliminating a variable in which every condition is linear. Each fibre is then an interval, so a set has
//! the components of its projection, which is again compact. What has no such variable must be finite, or lie on a line.
//! The work is counted, and what exceeds its limit or fits none of these fails with a limit.

mod cell;
mod convex;
mod elimination;
mod family;
mod germ;
mod line;
mod part;
mod patch;
mod sample;
mod sift;
mod union;

use super::case::Case;
use super::groebner::too_hard;
use super::{Interval, Point, System};
use crate::polynomial::Multivariate;
use crate::{Control, Result};

pub use cell::Cell;
pub use family::Family;
pub use germ::unless_too_hard;
pub use sift::Sifted;

/// Decides systems without strict inequalities.
pub struct Decider<'a> {
    cases_left: std::cell::Cell<usize>,
    control: &'a Control,
}

/// A union of compact sets.
#[derive(Clone, Debug, Default)]
pub struct Components {
    /// Every isolated point, every corner of a polytope, and some points of each curved piece. No two are equal.
    pub points: Vec<Point>,
    /// By point. Connected points have the same label.
    pub labels: Vec<usize>,
    /// The conditions of each continuum, with the places of its points. One that falls apart comes once for each part.
    pub continua: Vec<(System, Vec<usize>)>,
}

/// Whether the sets that touch are to be joined. If not, a component may come several times.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Touching {
    Joined,
    Apart,
}

fn whole(system: &System) -> Case {
    Case::new(system, vec![vec![Interval::UNIT; system.variables]])
}

impl System {
    /// Each variable in terms of those that its linear equations leave free, and the other conditions on those.
    pub fn parametrised(&self, control: &Control) -> Result<(Vec<Multivariate>, System)> {
        let mut case = whole(self);
        case.simplify(control)?;
        Ok((case.origin().to_vec(), case.system))
    }
}

impl<'a> Decider<'a> {
    /// The limit on cases holds for all its calls together, unless work is unlimited.
    pub fn new(most_cases: usize, control: &'a Control) -> Decider<'a> {
        let cases = if control.limits_work() {
            most_cases
        } else {
            usize::MAX
        };
        Decider {
            cases_left: cases.into(),
            control,
        }
    }

    /// For a caller whose own cases are to count towards the limit.
    pub fn count_case(&self) -> Result<()> {
        self.cases_left
            .set(self.cases_left.get().checked_sub(1).ok_or_else(too_hard)?);
        self.control.check()
    }

    /// A quick test, which only a system without solutions fails.
    pub fn may_be_solvable(&self, system: &System) -> Result<bool> {
        Ok(self.first_patch(whole(system))?.is_some())
    }

    pub fn is_solvable(&self, system: &System) -> Result<bool> {
        Ok(!self.parts(whole(system), Touching::Apart)?.is_empty())
    }

    /// Systems in the first `kept` variables, of which one holds just where the others have a solution. Some may be empty.
    pub fn project(&self, system: &System, kept: usize) -> Result<Vec<System>> {
        let mut projected = Vec::new();
        let mut pending = self.patches(whole(system).showing(kept))?;
        while let Some(patch) = pending.pop() {
            let hidden = patch.case.hidden_variables();
            if hidden.is_empty() {
                projected.push(patch.case.conditions());
            } else if let Some((variable, bases)) = self.eliminate(&patch, hidden)? {
                for base in bases {
                    pending.extend(self.patches(patch.case.projected(variable, base))?);
                }
            } else if self.is_solvable(&patch.case.system)? {
                return Err(too_hard());
            }
        }
        Ok(projected)
    }

    /// The union of the solutions of some systems in the same variables.
    pub fn components(&self, systems: &[System]) -> Result<Components> {
        self.union(systems, Touching::Joined)?
            .described(self.control)
    }
}
