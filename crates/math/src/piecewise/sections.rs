//! A region as intervals of one variable, whose ends are formulas in the others.
//!
//! Each condition is solved for the variable, and the region is cut where another bound becomes the tightest.

use std::cmp::Ordering::{Equal, Greater, Less};

use super::Regions;
use super::conditions::{NONNEGATIVE, POSITIVE, Signs, ZERO, no_polynomial};
use crate::polynomial::{Formula, Multivariate};
use crate::systems::System;
use crate::{Rational, Result};

#[derive(Clone, Debug, PartialEq)]
pub struct End {
    pub value: Formula,
    pub is_included: bool,
}

/// Wherever the other variables lie in `base`, the variable runs between two ends. It is not empty there.
#[derive(Clone, Debug)]
pub struct Section {
    pub base: System,
    pub low: Option<End>,
    pub high: Option<End>,
}

impl Section {
    /// Whether its ends are the same formula.
    pub fn is_point(&self) -> bool {
        let ends = self.low.as_ref().zip(self.high.as_ref());
        ends.is_some_and(|(low, high)| low.value == high.value)
    }
}

/// Bounds on the variable, which hold on one part of the base.
#[derive(Clone, Default)]
struct Bounds {
    base: System,
    lower: Vec<End>,
    upper: Vec<End>,
}

impl Bounds {
    fn on(&self, base: System) -> Bounds {
        Bounds {
            base,
            ..self.clone()
        }
    }

    /// Notes that the variable less a root has one of these signs.
    fn beside(mut self, root: &Formula, signs: &Signs) -> Bounds {
        let end = End {
            value: root.clone(),
            is_included: signs.contains(&Equal),
        };
        if !signs.contains(&Less) && !self.lower.contains(&end) {
            self.lower.push(end.clone());
        }
        if !signs.contains(&Greater) && !self.upper.contains(&end) {
            self.upper.push(end);
        }
        self
    }
}

fn reversed(signs: &Signs) -> Signs {
    signs.end().reverse()..=signs.start().reverse()
}

impl Regions<'_> {
    /// They do not overlap. Those that are single points are left out if the variable is integrated over.
    pub fn sections(&self, region: &System, variable: usize) -> Result<Vec<Section>> {
        let mut start = Bounds::default();
        let mut conditions = Vec::new();
        for (side, signs) in region.conditions() {
            match side.degree_in(variable) {
                0 => start.base = start.base.with(side, &signs),
                _ => conditions.push((side, signs)),
            }
        }

        let mut ways = vec![start];
        for (side, signs) in conditions {
            let coefficients = side.coefficients_in(variable);
            for bounds in std::mem::take(&mut ways) {
                let solved = Solved {
                    regions: self,
                    region,
                    variable,
                };
                solved.add(bounds, &coefficients, &signs, &mut ways)?;
            }
        }

        let mut sections = Vec::new();
        for bounds in ways {
            for (base, low) in self.tightest(&bounds.base, &bounds.lower, false)? {
                for (base, high) in self.tightest(&base, &bounds.upper, true)? {
                    let bases = self.where_ordered(base, [&low, &high], variable)?;
                    sections.extend(bases.into_iter().map(|base| Section {
                        base,
                        low: low.clone(),
                        high: high.clone(),
                    }));
                }
            }
        }
        Ok(sections)
    }

    /// The parts of a base, each with the bound that is tightest there. A tie goes to one that is left out, and then
    /// to the first.
    fn tightest(
        &self,
        base: &System,
        bounds: &[End],
        is_upper: bool,
    ) -> Result<Vec<(System, Option<End>)>> {
        if bounds.is_empty() {
            return Ok(vec![(base.clone(), None)]);
        }
        let mut found = Vec::new();
        for (place, own) in bounds.iter().enumerate() {
            let mut parts = vec![base.clone()];
            for (other_place, other) in bounds.iter().enumerate().filter(|own| own.0 != place) {
                let lead = match is_upper {
                    true => &other.value - &own.value,
                    false => &own.value - &other.value,
                };
                let wins_ties = (own.is_included, place) < (other.is_included, other_place);
                let signs = if wins_ties { NONNEGATIVE } else { POSITIVE };
                parts = self.parts_of_all(parts, &lead, &signs)?;
            }
            found.extend(parts.into_iter().map(|part| (part, Some(own.clone()))));
        }
        Ok(found)
    }

    /// The parts of a base on which something lies between two ends.
    fn where_ordered(
        &self,
        base: System,
        ends: [&Option<End>; 2],
        variable: usize,
    ) -> Result<Vec<System>> {
        let [Some(low), Some(high)] = ends else {
            return Ok(vec![base]);
        };
        let may_touch = low.is_included && high.is_included && !self.integrated.contains(&variable);
        let signs = if may_touch { NONNEGATIVE } else { POSITIVE };
        self.parts(&base, &(&high.value - &low.value), &signs)
    }
}

/// The conditions of one region, as they are solved for a variable.
struct Solved<'a> {
    regions: &'a Regions<'a>,
    region: &'a System,
    variable: usize,
}

impl Solved<'_> {
    /// Adds the ways in which the polynomial with these coefficients has one of the signs.
    fn add(
        &self,
        bounds: Bounds,
        coefficients: &[Multivariate],
        signs: &Signs,
        ways: &mut Vec<Bounds>,
    ) -> Result<()> {
        let Some((leading, rest)) = coefficients.split_last() else {
            return Ok(());
        };
        let leading = Formula::from(leading.clone());
        if rest.is_empty() {
            let parts = self.regions.parts(&bounds.base, &leading, signs)?;
            ways.extend(parts.into_iter().map(|part| bounds.on(part)));
            return Ok(());
        }
        for (sign, part) in self.regions.cases(&bounds.base, &leading)? {
            let bounds = bounds.on(part);
            if sign.is_eq() {
                self.add(bounds, rest, signs, ways)?;
                continue;
            }
            let monic =
                Vec::from_iter(rest.iter().map(|own| Formula::from(own.clone()) / &leading));
            let signs = if sign.is_lt() {
                reversed(signs)
            } else {
                signs.clone()
            };
            match &monic[..] {
                [constant] => ways.push(bounds.beside(&-constant, &signs)),
                [constant, middle @ ..]
                    if middle.iter().all(Formula::is_zero) && self.is_never_negative()? =>
                {
                    self.add_power(&bounds, monic.len(), &-constant, &signs, ways)?;
                }
                [constant, linear] => {
                    self.add_quadratic(&bounds, linear, constant, &signs, ways)?
                }
                _ => return Err(no_polynomial()),
            }
        }
        Ok(())
    }

    fn is_never_negative(&self) -> Result<bool> {
        let variable = Multivariate::variable(self.variable);
        self.regions.implies(self.region, &variable, &NONNEGATIVE)
    }

    /// For `variable^degree − level`, where the variable is not negative.
    fn add_power(
        &self,
        bounds: &Bounds,
        degree: usize,
        level: &Formula,
        signs: &Signs,
        ways: &mut Vec<Bounds>,
    ) -> Result<()> {
        let zero = Formula::from(Rational::ZERO);
        for (sign, part) in self.regions.cases(&bounds.base, level)? {
            let bounds = bounds.on(part).beside(&zero, &NONNEGATIVE);
            match sign {
                Greater => {
                    let root = self.regions.root(&bounds.base, level, degree)?;
                    ways.push(bounds.beside(&root, signs));
                }
                Equal => ways.push(bounds.beside(&zero, signs)),
                Less => ways.extend(signs.contains(&Greater).then_some(bounds)),
            }
        }
        Ok(())
    }

    /// For `variable^2 + linear · variable + constant`.
    fn add_quadratic(
        &self,
        bounds: &Bounds,
        linear: &Formula,
        constant: &Formula,
        signs: &Signs,
        ways: &mut Vec<Bounds>,
    ) -> Result<()> {
        let vertex = linear * Formula::from(Rational::new(-1, 2));
        let discriminant = &vertex * &vertex - constant;
        for (sign, part) in self.regions.cases(&bounds.base, &discriminant)? {
            let bounds = bounds.on(part);
            let radius = match sign {
                Greater => self.regions.root(&bounds.base, &discriminant, 2)?,
                Equal => Rational::ZERO.into(),
                Less => {
                    ways.extend(signs.contains(&Greater).then_some(bounds));
                    continue;
                }
            };

            // It is positive outside its roots, and negative between them.
            let low = &vertex - &radius;
            let high = &vertex + &radius;
            if *signs == ZERO {
                ways.push(bounds.clone().beside(&low, signs));
                ways.extend(sign.is_gt().then(|| bounds.beside(&high, signs)));
            } else if signs.contains(&Less) {
                ways.push(bounds.beside(&low, &reversed(signs)).beside(&high, signs));
            } else if sign.is_eq() && signs.contains(&Equal) {
                ways.push(bounds);
            } else {
                ways.push(bounds.clone().beside(&low, &reversed(signs)));
                ways.push(bounds.beside(&high, signs));
            }
        }
        Ok(())
    }
}
