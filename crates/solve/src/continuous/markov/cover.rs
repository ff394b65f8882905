//! All values of a class that can be those of an equilibrium, by covering the possible ones with pieces.
//!
//! The first member's pieces cut up the values that the bounds allow. In each piece, each outcome gives equations for that
//! member's values, and what those leave is cut up by the next member. Where a piece may have outcomes that are not listed,
//! its member's values are left free: the doubt counts only if the other members can fit them.

use std::cmp::Ordering;

use itertools::Itertools;

use super::super::lexicographic;
use super::MAX_LISTED;
use super::class::{Candidate, Class};
use super::piece::Pieces;
use super::region::{Ranges, Region, Sample};
use crate::set::Reason;
use selten_math::polynomial::Multivariate;
use selten_math::systems::Point;
use selten_math::{Real, Result};

/// The most regions that are tried, each counting once for each unknown.
const MAX_WORK: usize = 120_000;
/// The most pieces that are worked out, beyond one for each member.
const MAX_PIECES: usize = 600;
/// The most regions that algebra solves.
const MAX_SYSTEMS: usize = 100;

struct Cover<'a, 'b> {
    class: &'a Class<'a>,
    pieces: &'a mut Pieces<'b>,
    ranges: Option<Ranges>,
    /// Each with its coordinates.
    found: Vec<(Vec<Real>, Candidate)>,
    doubt: Option<Reason>,
    work: usize,
    systems: usize,
}

/// What the members so far have made of a region's equations.
#[derive(Clone, Default)]
struct Caveats {
    /// Why some member's values were left free.
    doubt: Option<Reason>,
    is_rounded: bool,
}

impl Class<'_> {
    /// The candidates, and why there may be others.
    pub(super) fn cover(&self, pieces: &mut Pieces) -> Result<(Vec<Candidate>, Option<Reason>)> {
        let (region, ranges) = Region::feasible(self);
        let mut cover = Cover {
            class: self,
            pieces,
            ranges,
            found: Vec::new(),
            doubt: None,
            work: 0,
            systems: 0,
        };
        cover.visit(0, region, &Caveats::default())?;
        let candidates = cover.found.into_iter().map(|(_, candidate)| candidate);
        Ok((candidates.collect(), cover.doubt))
    }
}

impl Cover<'_, '_> {
    fn is_spent(&mut self) -> bool {
        if self.found.len() > MAX_LISTED {
            self.doubt.get_or_insert(Reason::ListFull(MAX_LISTED));
            return true;
        }
        let is_over = self.work > MAX_WORK
            || self.pieces.count > MAX_PIECES + self.class.members.len()
            || self.systems > MAX_SYSTEMS;
        let is_spent = is_over && self.class.control.limits_work();
        if is_spent {
            self.doubt.get_or_insert(Reason::WorkLimit);
        }
        is_spent
    }

    fn sample(&mut self, region: &Region) -> Result<Sample> {
        self.class.control.check()?;
        self.work += self.class.unknowns();
        self.systems += usize::from(!region.conditions.is_linear());
        region.sample(self.ranges.as_ref(), self.class.control)
    }

    /// Cuts a region up by the pieces of a member, and goes on to the later members in each.
    fn visit(&mut self, member: usize, region: Region, caveats: &Caveats) -> Result<()> {
        let mut pending = vec![region];
        while let Some(region) = pending.pop() {
            // One doubt is enough.
            if (caveats.doubt.is_some() && self.doubt.is_some()) || self.is_spent() {
                return Ok(());
            }
            let sample = match self.sample(&region)? {
                Sample::Empty => continue,
                Sample::Inside(sample) => sample,
                Sample::Undecided => {
                    self.doubt.get_or_insert(Reason::UnsolvedEquations);
                    continue;
                }
            };
            if member == self.class.members.len() {
                return self.settle(&region, Point::rational(sample), caveats);
            }
            let Some(piece) = self.pieces.around(member, &sample)? else {
                self.doubt.get_or_insert(Reason::UnsolvedEquations);
                continue;
            };
            let inside = self.narrow(region, &piece.guards, &mut pending)?;

            let mut later = caveats.clone();
            later.is_rounded |= piece.is_rounded;
            for payoffs in piece.outcomes.iter().map(|own| &own.payoffs).unique() {
                let part = inside.with_equations(self.class.equations(member, payoffs));
                self.descend(member + 1, part, &later)?;
            }
            if piece.doubt.is_some() {
                later.doubt = later.doubt.or(piece.doubt.clone());
                self.descend(member + 1, inside, &later)?;
            }
        }
        Ok(())
    }

    fn descend(&mut self, member: usize, region: Region, caveats: &Caveats) -> Result<()> {
        stacker::maybe_grow(256 << 10, 2 << 20, || self.visit(member, region, caveats))
    }

    /// The part of a region in which the guards have their signs. The other parts go to `rest`.
    fn narrow(
        &mut self,
        mut region: Region,
        guards: &[(Multivariate, Ordering)],
        rest: &mut Vec<Region>,
    ) -> Result<Region> {
        if guards.is_empty() || region.is_pinned(self.class.control)? {
            return Ok(region);
        }
        for (guard, sign) in guards {
            self.work += self.class.unknowns();
            if region.implies(guard, *sign, self.class.control)? {
                continue;
            }
            for other in [Ordering::Equal, Ordering::Less, Ordering::Greater] {
                rest.extend((other != *sign).then(|| region.with(guard, other)));
            }
            region.conditions.require(guard, *sign);
        }
        Ok(region)
    }

    /// For a region that holds the equations of every member, and a sample of it.
    fn settle(&mut self, region: &Region, sample: Point, caveats: &Caveats) -> Result<()> {
        let control = self.class.control;
        let (points, doubt) = if region.curved.is_empty() {
            let is_pinned = region.is_pinned(control)?;
            (vec![sample], (!is_pinned).then_some(Reason::ValueContinuum))
        } else {
            self.systems += 1;
            let solved = region.solve(self.ranges.as_ref(), control)?;
            let (points, is_all) = solved.unwrap_or_default();
            (points, (!is_all).then_some(Reason::UnsolvedEquations))
        };
        if points.is_empty() && doubt.is_none() {
            return Ok(());
        }
        if caveats.doubt.is_some() {
            self.doubt.clone_from(&caveats.doubt);
            return Ok(());
        }

        // A continuum is the doubt to tell, since it makes the set infinite.
        if self.doubt.is_none() || doubt == Some(Reason::ValueContinuum) {
            self.doubt = doubt;
        }
        for point in points {
            let coordinates = point.coordinates(control)?;
            let mut known = self.found.iter();
            if known.any(|(other, _)| lexicographic(other, &coordinates).is_eq()) {
                continue;
            }
            let candidate = match caveats.is_rounded {
                true => Candidate::Approximate(point.nearby()),
                false => Candidate::Exact(point),
            };
            self.found.push((coordinates, candidate));
        }
        Ok(())
    }
}
