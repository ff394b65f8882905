//! The connected components of one patch, and the way to tell which of them a point lies in.

use super::elimination::Affine;
use super::patch::Patch;
use super::sample::Sample;
use super::union::Union;
use super::{Decider, Touching, line};
use crate::algebraic::real_roots;
use crate::polynomial::Multivariate;
use crate::systems::System;
use crate::systems::case::Case;
use crate::systems::decompose::{FIRST_TRY, RATIONAL_WORK};
use crate::systems::factor::split;
use crate::systems::field::Rationals;
use crate::systems::groebner::{Ring, is_finite, is_unit, too_hard, unpack};
use crate::systems::isolate::Constraints;
use crate::systems::shape::every_root;
use crate::{Control, Real, Result};

#[derive(Clone)]
pub(super) struct Component {
    /// At least one.
    pub samples: Vec<Sample>,
    pub is_point: bool,
}

enum Shape {
    Polytope,
    Intervals(Vec<[Real; 2]>),
    Points,
    /// Over each point of the base lies an interval of this variable.
    Fibred(usize, Union),
}

/// A patch that has solutions. Its conditions and its samples are in the first variables.
pub(super) struct Part {
    pub patch: Patch,
    pub conditions: System,
    pub components: Vec<Component>,
    shape: Shape,
}

/// What a Gröbner basis shows.
enum Roots {
    Finite(Vec<Sample>),
    /// Simpler cases, which together have the same solutions.
    Cases(Vec<Case>),
    Unknown,
}

impl Part {
    /// The samples are in the variables that the patch has left. Nothing without a component.
    fn new(patch: Patch, shape: Shape, mut components: Vec<Component>) -> Option<Part> {
        for sample in components.iter_mut().flat_map(|own| &mut own.samples) {
            *sample = sample.image(patch.case.origin());
        }
        let conditions = patch.case.conditions();
        (!components.is_empty()).then_some(Part {
            patch,
            conditions,
            components,
            shape,
        })
    }

    /// The component that holds a point, if one does.
    pub fn locate(&self, sample: &Sample, control: &Control) -> Result<Option<usize>> {
        if !sample.satisfies(&self.conditions) {
            return Ok(None);
        }
        let names = self.patch.case.names().iter().copied();
        match &self.shape {
            _ if self.components.len() == 1 => Ok(Some(0)),
            Shape::Polytope => Ok(Some(0)),
            Shape::Intervals(intervals) => {
                let place = sample.selected(names).coordinates(control)?.remove(0);
                Ok(intervals
                    .iter()
                    .position(|[_, high]| place.compare(high).is_le()))
            }
            Shape::Points => {
                for (number, component) in self.components.iter().enumerate() {
                    if component.samples[0].is_same(sample, control)? {
                        return Ok(Some(number));
                    }
                }
                Ok(None)
            }
            Shape::Fibred(variable, base) => {
                let others = names.enumerate().filter(|(place, _)| place != variable);
                base.locate(&sample.selected(others.map(|(_, name)| name)), control)
            }
        }
    }
}

impl Decider<'_> {
    /// Together they have the solutions of the case.
    pub(super) fn parts(&self, case: Case, touching: Touching) -> Result<Vec<Part>> {
        let mut parts = Vec::new();
        for patch in self.patches(case)? {
            parts.extend(stacker::maybe_grow(64 << 10, 1 << 20, || {
                self.of_patch(patch, touching)
            })?);
        }
        Ok(parts)
    }

    fn of_patch(&self, patch: Patch, touching: Touching) -> Result<Vec<Part>> {
        let system = &patch.case.system;
        let (shape, components) = if patch.is_polytope() {
            let whole = Component {
                samples: vec![Sample::Rational(patch.hull.first_corner())],
                is_point: system.variables == 0,
            };
            (Shape::Polytope, vec![whole])
        } else if system.variables == 1 {
            let intervals = line::intervals(system, self.control)?;
            let mut components = Vec::new();
            for samples in intervals.iter().map(line::samples) {
                let is_point = samples.len() == 1;
                components.push(Component { samples, is_point });
            }
            (Shape::Intervals(intervals), components)
        } else {
            return self.of_curved_patch(patch, touching);
        };
        Ok(Vec::from_iter(Part::new(patch, shape, components)))
    }

    /// For two variables or more.
    fn of_curved_patch(&self, patch: Patch, touching: Touching) -> Result<Vec<Part>> {
        let system = &patch.case.system;

        // With an equation for each variable the solutions are mostly few, and elimination is the long way to them.
        let is_determined = system.zero.len() >= system.variables;
        let mut roots = if is_determined {
            self.roots(&patch.case)?
        } else {
            Roots::Unknown
        };
        if let Roots::Unknown = roots {
            if let Some((variable, bases)) =
                self.eliminate(&patch, (0..system.variables).collect())?
            {
                let base = self.union(&bases, touching)?;
                let lifted = base
                    .components
                    .iter()
                    .map(|own| lifted(own, system, variable));
                let components = lifted.collect::<Result<_>>()?;
                return Ok(Vec::from_iter(Part::new(
                    patch,
                    Shape::Fibred(variable, base),
                    components,
                )));
            }
            roots = self.roots(&patch.case)?;
        }
        match roots {
            Roots::Finite(points) => {
                let alone = |sample| Component {
                    samples: vec![sample],
                    is_point: true,
                };
                let components = points.into_iter().map(alone).collect();
                Ok(Vec::from_iter(Part::new(patch, Shape::Points, components)))
            }
            Roots::Cases(cases) => {
                let parts = cases.into_iter().map(|case| self.parts(case, touching));
                Ok(parts
                    .collect::<Result<Vec<_>>>()?
                    .into_iter()
                    .flatten()
                    .collect())
            }
            Roots::Unknown => Err(too_hard()),
        }
    }

    fn roots(&self, case: &Case) -> Result<Roots> {
        let system = &case.system;
        let isolation = Constraints::new(system).isolate(&case.regions, FIRST_TRY, self.control)?;
        if isolation.exhaustive && isolation.roots.is_empty() {
            return Ok(Roots::Finite(Vec::new()));
        }
        if system.zero.is_empty() {
            return Ok(Roots::Unknown);
        }

        let mut ring = Ring::new(&Rationals, RATIONAL_WORK, self.control);
        let basis = ring.basis(&system.zero, &mut Vec::new())?;
        if is_unit(&basis) {
            return Ok(Roots::Finite(Vec::new()));
        }
        let members = Vec::from_iter(basis.iter().map(|terms| unpack(terms)));
        if let Some(linear) = members.iter().find(|member| member.degree() == 1) {
            return Ok(Roots::Cases(vec![case.with_zero(linear.clone())]));
        }
        if is_finite(&basis, system.variables) {
            let (minimal, coordinates) = every_root(&mut ring, basis, system.variables)?;
            let roots = real_roots(&minimal, self.control)?;
            let points = roots
                .iter()
                .map(|root| Sample::at_root(root, coordinates.clone()));
            return Ok(Roots::Finite(
                points.filter(|point| point.satisfies(system)).collect(),
            ));
        }
        Ok(match members.iter().find_map(split) {
            Some(factors) => Roots::Cases(factors.map(|factor| case.with_zero(factor)).into()),
            None => Roots::Unknown,
        })
    }
}

/// The component over one of the base, with the lower end of the fibre over each sample.
fn lifted(base: &Component, system: &System, variable: usize) -> Result<Component> {
    let lower = |side: &Multivariate| side.renamed(&|k| k - usize::from(k > variable));
    let equations = system
        .zero
        .iter()
        .filter_map(|side| Affine::new(side, variable));
    let inequalities = system
        .nonnegative
        .iter()
        .filter_map(|side| Affine::new(side, variable));
    let both_ways = equations.flat_map(|equation| [equation.negated(), equation]);
    let bounds = Vec::from_iter(both_ways.chain(inequalities).map(|bound| Affine {
        intercept: lower(&bound.intercept),
        slope: lower(&bound.slope),
    }));

    let mut lifted = Component {
        samples: Vec::new(),
        is_point: base.is_point,
    };
    for sample in &base.samples {
        let rising = bounds
            .iter()
            .filter(|bound| sample.sign(&bound.slope).is_gt());
        let tightest = rising
            .max_by(|a, b| sample.sign(&a.lead_over(b)))
            .ok_or_else(too_hard)?;
        lifted.samples.push(sample.extended(variable, tightest)?);

        let mut falling = bounds
            .iter()
            .filter(|bound| sample.sign(&bound.slope).is_lt());
        lifted.is_point =
            lifted.is_point && falling.any(|bound| sample.sign(&tightest.lead_over(bound)).is_eq());
    }
    Ok(lifted)
}
