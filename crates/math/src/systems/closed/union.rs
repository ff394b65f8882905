//! The connected components of a union of parts, from which of those touch.

use super::part::{Component, Part};
use super::sample::Sample;
use super::{Components, Decider, Touching, whole};
use crate::systems::groebner::too_hard;
use crate::systems::interval::overlap;
use crate::systems::{Interval, System};
use crate::{Control, Error, Rational, Result};
use itertools::{Itertools, iproduct};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

/// The most samples that a component hands on.
const MOST_SAMPLES: usize = 4;

pub(super) struct Union {
    parts: Vec<Part>,
    /// By part, by its component: the place among `components`.
    labels: Vec<Vec<usize>>,
    pub components: Vec<Component>,
}

/// Which components of which parts are known to be connected.
struct Links {
    /// By part: the number of its first component.
    firsts: Vec<usize>,
    joined: UnionFind<usize>,
}

impl Links {
    fn new(parts: &[Part]) -> Links {
        let mut firsts = vec![0];
        for part in parts {
            firsts.push(firsts[firsts.len() - 1] + part.components.len());
        }
        Links {
            joined: UnionFind::new(firsts[parts.len()]),
            firsts,
        }
    }

    fn are_all_joined(&self, [first, second]: [usize; 2]) -> bool {
        let [own, other] = [first, second].map(|part| self.firsts[part]..self.firsts[part + 1]);
        iproduct!(own, other).all(|(own, other)| self.joined.equiv(own, other))
    }

    /// Joins the components of two parts that hold this point, if both have one.
    fn join_at(
        &mut self,
        parts: &[Part],
        pair: [usize; 2],
        sample: &Sample,
        control: &Control,
    ) -> Result<()> {
        if let Some(own) = parts[pair[0]].locate(sample, control)?
            && let Some(other) = parts[pair[1]].locate(sample, control)?
        {
            self.joined
                .union(self.firsts[pair[0]] + own, self.firsts[pair[1]] + other);
        }
        Ok(())
    }
}

impl Decider<'_> {
    pub(super) fn union(&self, systems: &[System], touching: Touching) -> Result<Union> {
        let mut parts = Vec::new();
        for system in systems {
            parts.extend(self.parts(whole(system), touching)?);
        }
        let (parts, boxes) = self.maximal(parts)?;
        let mut links = Links::new(&parts);
        if touching == Touching::Joined {
            self.join(&parts, &boxes, &mut links)?;
        }

        let mut numbers = FxHashMap::default();
        let mut components: Vec<Component> = Vec::new();
        let mut labels = Vec::new();
        for (part, first) in parts.iter().zip(&links.firsts) {
            let mut own = Vec::new();
            for (place, component) in part.components.iter().enumerate() {
                let label = *numbers
                    .entry(links.joined.find(first + place))
                    .or_insert(components.len());
                match components.get_mut(label) {
                    Some(whole) => whole.absorb(component),
                    None => components.push(component.clone()),
                }
                own.push(label);
            }
            labels.push(own);
        }
        Ok(Union {
            parts,
            labels,
            components,
        })
    }

    /// The parts that lie in no other, as far as that is evident, each with a box around it. Two polytopes that make
    /// one are replaced by it.
    fn maximal(&self, parts: Vec<Part>) -> Result<(Vec<Part>, Vec<Vec<Interval>>)> {
        let mut kept: Vec<(Part, Vec<Interval>)> = Vec::new();
        let mut pending = parts;
        pending.reverse();
        pending.sort_by_key(|part| part.patch.case.system.variables);
        'parts: while let Some(part) = pending.pop() {
            self.control.check()?;
            let bounds = Vec::from_iter(
                part.patch
                    .case
                    .origin()
                    .iter()
                    .map(|own| part.patch.hull.range(own)),
            );
            let mut around = kept.iter().filter(|(_, other)| overlap(&bounds, other));
            if around.any(|(other, _)| part.lies_in(other)) {
                continue;
            }
            kept.retain(|(other, inner)| !(overlap(inner, &bounds) && other.lies_in(&part)));
            for (place, (other, near)) in kept.iter().enumerate() {
                if overlap(near, &bounds)
                    && let Some(both) = self.merged(&part.patch, &other.patch)?
                {
                    kept.remove(place);
                    pending.extend(self.parts(both, Touching::Apart)?);
                    continue 'parts;
                }
            }
            kept.push((part, bounds));
        }
        Ok(kept.into_iter().unzip())
    }

    fn join(&self, parts: &[Part], boxes: &[Vec<Interval>], links: &mut Links) -> Result<()> {
        let pairs = (0..parts.len()).array_combinations();
        let pairs =
            Vec::from_iter(pairs.filter(|&[first, second]| overlap(&boxes[first], &boxes[second])));

        // Most that touch do so at a sample.
        for &pair in &pairs {
            self.control.check()?;
            let components = pair.iter().flat_map(|&part| &parts[part].components);
            for sample in components.flat_map(|own| &own.samples) {
                if !links.are_all_joined(pair) {
                    links.join_at(parts, pair, sample, self.control)?;
                }
            }
        }

        // Any others are intersected. A pair that is too hard for that may yet be joined through a third part.
        let mut undecided = Vec::new();
        for pair in pairs {
            if links.are_all_joined(pair) {
                continue;
            }
            let both = parts[pair[0]].conditions.and(&parts[pair[1]].conditions);
            let shared = match self.parts(whole(&both), Touching::Apart) {
                Err(Error::Limit(_)) => {
                    undecided.push(pair);
                    continue;
                }
                shared => shared?,
            };
            for component in shared.iter().flat_map(|part| &part.components) {
                links.join_at(parts, pair, &component.samples[0], self.control)?;
            }
        }
        if undecided.into_iter().all(|pair| links.are_all_joined(pair)) {
            Ok(())
        } else {
            Err(too_hard())
        }
    }
}

impl Part {
    fn lies_in(&self, other: &Part) -> bool {
        let mut components = self.components.iter();
        components.all(|own| own.samples[0].satisfies(&other.conditions))
            && (self.components.iter().all(|own| own.is_point)
                || self.patch.implies(&other.conditions))
    }

    /// By component: its samples, with the corners of the patch's polytope that it holds.
    fn corners(&self, control: &Control) -> Result<Vec<Vec<Sample>>> {
        let mut all = Vec::from_iter(self.components.iter().map(|own| own.samples.clone()));
        let variables = Vec::from_iter(0..self.patch.case.system.variables);
        for corner in self.patch.hull.corners(&variables).ok_or_else(too_hard)? {
            let corner = Sample::Rational(corner).image(self.patch.case.origin());
            if let Some(component) = self.locate(&corner, control)? {
                all[component].push(corner);
            }
        }
        Ok(all)
    }
}

impl Component {
    /// Takes in one that touches it. Rational samples are kept first.
    fn absorb(&mut self, other: &Component) {
        self.is_point &= other.is_point;
        self.samples.extend_from_slice(&other.samples);
        self.samples
            .sort_by_key(|sample| sample.as_rational().is_none());
        self.samples.truncate(MOST_SAMPLES);
    }
}

/// The distinct points of an answer, in the order of their first appearance.
#[derive(Default)]
struct Listed {
    samples: Vec<Sample>,
    rational: FxHashMap<Vec<Rational>, usize>,
}

impl Listed {
    fn place(&mut self, sample: Sample, control: &Control) -> Result<usize> {
        let mut place = self.samples.len();
        if let Some(coordinates) = sample.as_rational() {
            place = *self.rational.entry(coordinates.to_vec()).or_insert(place);
        } else {
            for (known, other) in self.samples.iter().enumerate() {
                if other.is_same(&sample, control)? {
                    place = known;
                }
            }
        }
        if place == self.samples.len() {
            self.samples.push(sample);
        }
        Ok(place)
    }
}

impl Union {
    /// The component that holds a point, if one does.
    pub fn locate(&self, sample: &Sample, control: &Control) -> Result<Option<usize>> {
        for (part, labels) in self.parts.iter().zip(&self.labels) {
            if let Some(component) = part.locate(sample, control)? {
                return Ok(Some(labels[component]));
            }
        }
        Ok(None)
    }

    pub fn described(self, control: &Control) -> Result<Components> {
        let mut found = Components::default();
        let mut listed = Listed::default();
        for (part, labels) in self.parts.iter().zip(&self.labels) {
            let components = part.components.iter().zip(part.corners(control)?);
            for ((component, samples), &label) in components.zip(labels) {
                // A lone point of a continuum is neither isolated nor a corner.
                if component.is_point && !self.components[label].is_point {
                    continue;
                }
                let places = samples
                    .into_iter()
                    .map(|sample| listed.place(sample, control));
                let places = places.collect::<Result<Vec<_>>>()?;
                found.labels.resize(listed.samples.len(), label);
                if !component.is_point {
                    found.continua.push((
                        part.conditions.clone(),
                        places.into_iter().sorted().dedup().collect(),
                    ));
                }
            }
        }
        found.points = listed.samples.into_iter().map(Sample::into_point).collect();
        Ok(found)
    }
}
