//! The corners of a system's solutions, as functions of its first variable.
//!
//! Each way to make some inequalities tight is solved over the rational functions of that variable. The ways that leave
//! nothing free are the corners; the others have corners of their own, further down.

use super::elimination::Affine;
use super::{Decider, whole};
use crate::Result;
use crate::polynomial::{Formula, Multivariate, Quotient};
use crate::systems::case::primitive;
use crate::systems::factor::first_split;
use crate::systems::groebner::too_hard;
use crate::systems::{Point, System};
use itertools::{Itertools, iproduct};
use rustc_hash::FxHashSet;

/// What the corners of some systems are, for each value of the first variable.
#[derive(Default)]
pub struct Family {
    /// Each gives all the other variables. At a value, it need not be a solution.
    pub curves: Vec<Vec<Quotient>>,
    /// Their first coordinates are values at which other corners may come or go: those that are no rational functions,
    /// or lie over a single value.
    pub turns: Vec<Point>,
}

impl Decider<'_> {
    pub fn family(&self, systems: &[System]) -> Result<Family> {
        let mut family = Family::default();
        let mut pending = Vec::from_iter(systems.iter().map(whole));
        let mut seen = FxHashSet::default();
        while let Some(case) = pending.pop() {
            for patch in self.patches(case)? {
                let case = &patch.case;
                if !seen.insert(patch.key()) {
                    continue;
                }
                if let Some(value) = case.origin()[0].as_constant() {
                    family.turns.push(Point::rational(vec![value]));
                    continue;
                }
                if case.system.zero.len() + 1 >= case.system.variables
                    || case
                        .system
                        .zero
                        .iter()
                        .any(|side| side.variables().len() > 1)
                {
                    let values = case.origin()[1..].iter().cloned().map(Formula::from);
                    self.add_corners(case.system.zero.clone(), values.collect(), &mut family)?;
                }
                pending.extend(
                    case.system
                        .nonnegative
                        .iter()
                        .map(|side| case.with_zero(side.clone())),
                );
            }
        }
        family.curves = family.curves.into_iter().unique().collect();
        Ok(family)
    }

    /// `values` are the other variables, in the first and in the unknowns that are left.
    fn add_corners(
        &self,
        equations: Vec<Multivariate>,
        values: Vec<Formula>,
        family: &mut Family,
    ) -> Result<()> {
        self.count_case()?;
        if equations
            .iter()
            .any(|side| side.degree() == 0 && !side.is_zero())
        {
            return Ok(());
        }
        if let Some(curve) = values.iter().map(|value| value.as_quotient(0)).collect() {
            family.curves.push(curve);
            return Ok(());
        }

        // An equation in the first variable alone only says where the corner counts.
        let has_unknown =
            |side: &&Multivariate| side.variables().last().is_some_and(|&last| last > 0);
        let equations =
            Vec::from_iter(equations.iter().filter(has_unknown).map(primitive).unique());
        if let Some((place, factors)) = first_split(&equations) {
            for factor in factors {
                let mut simpler = equations.clone();
                simpler[place] = factor;
                self.add_corners(simpler, values.clone(), family)?;
            }
            return Ok(());
        }

        // Either a linear equation gives its unknown, or both its parts vanish.
        let unknowns = Vec::from_iter(
            equations
                .iter()
                .flat_map(Multivariate::variables)
                .filter(|&k| k > 0)
                .unique(),
        );
        let linear = iproduct!(0..equations.len(), &unknowns).filter_map(|(place, &unknown)| {
            Some((place, unknown, Affine::new(&equations[place], unknown)?))
        });
        let Some((place, unknown, affine)) =
            linear.min_by_key(|(.., own)| (own.slope.variables().pop(), own.slope.degree()))
        else {
            return self.add_roots(&equations, &unknowns, values, family);
        };
        let value = Formula::new(&-&affine.intercept, &affine.slope);
        if let Ok(solved) = values
            .iter()
            .map(|own| own.substitute(unknown, &value))
            .collect()
        {
            let rest = equations
                .iter()
                .map(|side| affine.substituted(side, unknown));
            self.add_corners(rest.collect(), solved, family)?;
        }
        let mut level = equations;
        level.splice(place..=place, [affine.slope, affine.intercept]);
        self.add_corners(level, values, family)
    }

    /// The same, where no equation is linear in an unknown.
    fn add_roots(
        &self,
        equations: &[Multivariate],
        unknowns: &[usize],
        values: Vec<Formula>,
        family: &mut Family,
    ) -> Result<()> {
        let &[unknown] = unknowns else {
            return if equations.len() < unknowns.len() || unknowns.is_empty() {
                Ok(())
            } else {
                Err(too_hard())
            };
        };

        // A common factor and a repeated one are each solved on their own.
        let common = equations
            .iter()
            .fold(Multivariate::ZERO, |common, side| common.gcd(side));
        let crossing = match equations {
            [only] => vec![only.clone(), only.derivative(unknown)],
            _ => equations.to_vec(),
        };
        let shared = common.gcd(&crossing[1]);
        if shared.degree() > 0 {
            let rest = equations
                .iter()
                .filter_map(|side| side.checked_div(&shared))
                .collect();
            self.add_corners(vec![shared], values.clone(), family)?;
            return self.add_corners(rest, values, family);
        }

        // Roots come or go where two of them meet, or where two equations do.
        let unit = (0..2).map(Multivariate::variable);
        let plane = System {
            variables: 2,
            zero: crossing
                .iter()
                .map(|side| side.renamed(&|k| k.min(1)))
                .collect(),
            nonnegative: unit
                .flat_map(|own| [Multivariate::one() - &own, own])
                .collect(),
            positive: Vec::new(),
        };
        family.turns.extend(self.components(&[plane])?.points);
        Ok(())
    }
}
