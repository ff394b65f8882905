//! Systems with an equation. It is solved for a variable in which it is linear, or split into factors. Otherwise the
//! variables' ranges become the unit cube, where [`System::solve`] finds every solution.

use std::cmp::Ordering;

use super::{Existential, Witness, factors};
use crate::polynomial::{Formula, Multivariate};
use crate::systems::System;
use crate::systems::groebner::too_hard;
use crate::systems::relaxation::Relaxation;
use crate::systems::signs::stretched;
use crate::{Rational, Result};

/// The most variables with which a system goes to the unit cube.
const MAX_CUBE_VARIABLES: usize = 4;

/// The equation `slope · variable + rest = 0`.
struct Linear {
    place: usize,
    variable: usize,
    slope: Multivariate,
    rest: Multivariate,
}

/// Of all the ways to read an equation as linear, the one with the simplest slope.
fn simplest(system: &System) -> Option<Linear> {
    let mut all = Vec::new();
    for (place, equation) in system.zero.iter().enumerate() {
        for variable in equation.variables() {
            if let Ok([rest, slope]) = <[_; 2]>::try_from(equation.coefficients_in(variable)) {
                all.push(Linear {
                    place,
                    variable,
                    slope,
                    rest,
                });
            }
        }
    }
    let all = all.into_iter();
    all.min_by_key(|own| (own.slope.degree(), own.rest.degree()))
}

impl Existential<'_> {
    pub(super) fn with_equations(&self, system: &System) -> Result<Option<Witness>> {
        let linear = simplest(system);
        if let Some(linear) = linear.as_ref().filter(|own| own.slope.degree() == 0) {
            return self.substituted(system, linear, linear.slope.leading().sign());
        }

        // A product is zero where one of its factors is.
        let mut equations = system.zero.iter().enumerate();
        if let Some((place, both)) = equations.find_map(|(k, own)| Some((k, factors(own)?))) {
            return self.first_of(both, |factor| {
                let mut case = system.clone();
                case.zero[place] = factor;
                self.solution(&case)
            });
        }

        let Some(linear) = linear else {
            return self.on_cube(system);
        };
        let signs = [Ordering::Greater, Ordering::Less, Ordering::Equal];
        self.first_of(signs, |sign| self.substituted(system, &linear, sign))
    }

    /// A solution at which the slope has this sign.
    fn substituted(
        &self,
        system: &System,
        linear: &Linear,
        sign: Ordering,
    ) -> Result<Option<Witness>> {
        let mut case = system.clone();
        case.zero.remove(linear.place);
        case.require(&linear.slope, sign);
        let (top, bottom) = match sign {
            Ordering::Greater => (-&linear.rest, linear.slope.clone()),
            Ordering::Less => (linear.rest.clone(), -&linear.slope),
            Ordering::Equal => {
                case.zero.push(linear.rest.clone());
                return self.solution(&case);
            }
        };

        // The denominator is positive, so clearing it changes no sign.
        let case = case.map(0, &|side| side.at_fraction(linear.variable, &top, &bottom));
        let Some(found) = self.solution(&case)? else {
            return Ok(None);
        };
        let value = found.value(&Formula::new(&top, &bottom), self.control)?;
        Ok(Some(found.with(linear.variable, value)))
    }

    fn on_cube(&self, system: &System) -> Result<Option<Witness>> {
        let (compact, names) = system.compact();
        if names.len() > MAX_CUBE_VARIABLES {
            return Err(too_hard());
        }

        // Each variable is a quotient in its place t on the cube. Without a top, it is low + t/(1 − t).
        let mut cube = compact.clone();
        let mut quotients = Vec::new();
        for variable in 0..names.len() {
            let place = Multivariate::variable(variable);
            let rest = Multivariate::one() - &place;
            let low = -self.bound(&compact, &-&place)?.ok_or_else(too_hard)?;
            let range = (low, self.bound(&compact, &place)?);
            cube = cube.map(names.len(), &|side| {
                stretched(side, variable, range.clone())
            });
            let top = stretched(&place, variable, range.clone());
            if range.1.is_some() {
                quotients.push((top, Multivariate::one()));
                cube.nonnegative.extend([place, rest]);
            } else {
                quotients.push((top, rest.clone()));
                cube.nonnegative.push(place);
                cube.positive.push(rest);
            }
        }

        // The corners of a continuum may lie on its open edge, so each point is put to the test.
        let solutions = cube.solve(self.control)?;
        for point in solutions.samples() {
            let mut is_inside = true;
            for side in &cube.positive {
                is_inside &= point.sign(side, self.control)? == Some(Ordering::Greater);
            }
            let values = point.quotients(&quotients, self.control)?;
            if let Some(values) = values.into_iter().collect::<Option<Vec<_>>>()
                && is_inside
            {
                return Ok(Some(Witness(names.into_iter().zip(values).collect())));
            }
        }
        if solutions.undecided || solutions.samples().next().is_some() {
            return Err(too_hard());
        }
        Ok(None)
    }

    /// A number that no solution takes a linear function above.
    fn bound(&self, system: &System, linear: &Multivariate) -> Result<Option<Rational>> {
        let best = Relaxation::new(system).maximize(linear, self.control)?;
        Ok(best.optimum().map(|best| best.value))
    }
}
