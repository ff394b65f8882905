//! Projecting one variable away, by the method of Fourier and Motzkin with polynomial coefficients.
//!
//! The base is split by the signs of the slopes, into closed sets. Where a slope vanishes its condition bounds nothing,
//! but it is still met: the linear conditions always bound the variable from the other side.

use super::Decider;
use super::patch::Patch;
use crate::Result;
use crate::polynomial::Multivariate;
use crate::systems::System;
use crate::systems::case::primitive;
use itertools::{Itertools, iproduct};

/// The most slopes of unknown sign.
const MAX_SLOPES: usize = 6;

/// `intercept + slope × variable`.
#[derive(Clone)]
pub(super) struct Affine {
    pub intercept: Multivariate,
    pub slope: Multivariate,
}

impl Affine {
    /// Nothing unless the degree in the variable is 1.
    pub fn new(polynomial: &Multivariate, variable: usize) -> Option<Affine> {
        let [intercept, slope] = polynomial.coefficients_in(variable).try_into().ok()?;
        Some(Affine { intercept, slope })
    }

    pub fn negated(&self) -> Affine {
        Affine {
            intercept: -&self.intercept,
            slope: -&self.slope,
        }
    }

    /// The root of this less that of the other, times both slopes.
    pub fn lead_over(&self, other: &Affine) -> Multivariate {
        &self.slope * &other.intercept - &other.slope * &self.intercept
    }

    /// The polynomial at the root of this, times a power of the slope.
    pub fn substituted(&self, polynomial: &Multivariate, variable: usize) -> Multivariate {
        polynomial.at_fraction(variable, &-&self.intercept, &self.slope)
    }
}

/// The conditions that have a variable, with each equation as two inequalities.
struct Bounds {
    variable: usize,
    all: Vec<Affine>,
    /// By bound: the place of its slope among `unknown` unless its sign is known, and whether it then rises.
    signs: Vec<(Option<usize>, bool)>,
    unknown: Vec<Multivariate>,
}

impl Bounds {
    /// Nothing unless they are all linear in it.
    fn new(patch: &Patch, variable: usize) -> Option<Bounds> {
        let system = &patch.case.system;
        let has_it = |side: &&Multivariate| side.degree_in(variable) > 0;
        let mut all = Vec::new();
        for side in system.zero.iter().chain(&system.nonnegative).filter(has_it) {
            all.push(Affine::new(side, variable)?);
        }
        for place in 0..system.zero.iter().filter(has_it).count() {
            all.push(all[place].negated());
        }

        let mut unknown = Vec::new();
        let mut signs = Vec::new();
        for Affine { slope, .. } in &all {
            if let Some(known) = patch.hull.one_sided_signs(slope) {
                signs.push((None, !known.negative));
                continue;
            }
            let shape = primitive(&slope.monic());
            if !unknown.contains(&shape) {
                unknown.push(shape.clone());
            }
            let place = unknown.iter().position(|own| *own == shape);
            signs.push((place, slope.leading().is_positive()));
        }
        (unknown.len() <= MAX_SLOPES).then_some(Bounds {
            variable,
            all,
            signs,
            unknown,
        })
    }

    /// Less where the base has fewer pieces, and keeps more variables linear.
    fn cost(&self) -> (usize, usize, usize) {
        let varying = self.all.iter().filter(|bound| bound.slope.degree() > 0);
        let curved = self.all.iter().filter(|bound| bound.intercept.degree() > 1);
        (
            self.unknown.len(),
            varying.count() + curved.count(),
            self.all.len(),
        )
    }

    /// A system for each way to give the unknown slopes their signs.
    fn bases(&self, system: &System) -> Vec<System> {
        let mut rest = system.clone();
        rest.zero.retain(|side| side.degree_in(self.variable) == 0);
        rest.nonnegative
            .retain(|side| side.degree_in(self.variable) == 0);

        let mut bases = Vec::new();
        for flips in 0..1usize << self.unknown.len() {
            let is_flipped = |place: usize| flips >> place & 1 == 1;
            let mut base = rest.clone();
            for (place, slope) in self.unknown.iter().enumerate() {
                base.nonnegative.push(if is_flipped(place) {
                    -slope
                } else {
                    slope.clone()
                });
            }
            let (lower, upper): (Vec<_>, Vec<_>) = self
                .all
                .iter()
                .zip(&self.signs)
                .partition(|(_, (place, rises))| *rises != place.is_some_and(is_flipped));
            for ((low, _), (high, _)) in iproduct!(&lower, &upper) {
                base.nonnegative.push(low.lead_over(high));
            }
            bases.push(base);
        }
        bases
    }
}

impl Decider<'_> {
    /// One of these variables, and systems in the others whose union is the projection along it.
    pub(super) fn eliminate(
        &self,
        patch: &Patch,
        variables: Vec<usize>,
    ) -> Result<Option<(usize, Vec<System>)>> {
        let system = &patch.case.system;
        let mut found = self.by_equation(patch, &variables)?;
        if found.is_none() {
            let candidates = variables
                .iter()
                .filter_map(|&variable| Bounds::new(patch, variable));
            let cheapest = candidates.min_by_key(Bounds::cost);
            found = cheapest.map(|bounds| (bounds.variable, bounds.bases(system)));
        }
        Ok(found.map(|(variable, bases)| {
            let lower = |side: &Multivariate| side.renamed(&|k| k - usize::from(k > variable));
            let bases = bases
                .iter()
                .map(|base| base.map(system.variables - 1, &lower));
            (variable, bases.collect())
        }))
    }

    /// An equation gives its variable as a function of the others, unless its slope can vanish in the base. The
    /// substituted conditions would all hold there.
    fn by_equation(
        &self,
        patch: &Patch,
        variables: &[usize],
    ) -> Result<Option<(usize, Vec<System>)>> {
        let system = &patch.case.system;
        let candidates = iproduct!(variables, &system.zero)
            .filter_map(|(&variable, side)| Some((variable, Affine::new(side, variable)?)));
        for (variable, equation) in candidates.sorted_by_key(|(_, own)| own.slope.degree()) {
            let mut bases = Vec::new();
            let mut is_function = true;
            for rising in [equation.negated(), equation] {
                let mut base =
                    system.map(system.variables, &|side| rising.substituted(side, variable));
                base.nonnegative.push(rising.slope.clone());
                confine(&mut base, system, variable);
                let mut level = base.clone();
                level
                    .zero
                    .extend([rising.slope, Multivariate::variable(variable)]);
                is_function = is_function && !self.may_be_solvable(&level)?;
                bases.push(base);
            }
            if is_function {
                return Ok(Some((variable, bases)));
            }
        }
        Ok(None)
    }
}

/// Adds what the linear conditions on a variable imply for the others, which substitution has hidden.
fn confine(base: &mut System, system: &System, variable: usize) {
    let linear = system.nonnegative.iter().filter(|side| side.degree() == 1);
    let (lower, upper): (Vec<_>, Vec<_>) = linear
        .filter_map(|side| Affine::new(side, variable))
        .partition(|bound| bound.slope.leading().is_positive());
    for (low, high) in iproduct!(&lower, &upper) {
        base.nonnegative.push(low.lead_over(high));
    }
}
