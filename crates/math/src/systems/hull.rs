//! What the corners of a case's linear inequalities say about the rest.
//!
//! Those inequalities make a product of polytopes. A polynomial that is linear on each of them has its extremes at
//! corners, and if it keeps one sign there, it vanishes only on the boundary.

use super::case::{Case, linear_parts};
use crate::polynomial::Multivariate;
use crate::polytope::Polyhedron;
use crate::{Control, Rational, Result};

/// The most corners of the product at which a polynomial is evaluated, or that are listed.
const MAX_PRODUCT_CORNERS: usize = 4096;

pub enum Finding {
    /// The case has the same solutions as these simpler ones together.
    Cases(Vec<Case>),
    /// The closure of the solutions is the polytope with these corners.
    Polytope(Vec<Vec<Rational>>),
    Nothing,
}

struct Hull {
    variables: usize,
    /// The variables and the corners of each polytope.
    factors: Vec<(Vec<usize>, Vec<Vec<Rational>>)>,
}

/// Which signs a polynomial has at the corners.
#[derive(Default)]
struct Signs {
    negative: bool,
    zero: bool,
    positive: bool,
}

pub fn examine(case: &Case, control: &Control) -> Result<Finding> {
    let system = &case.system;
    let hull = Hull::new(case, control)?;
    if hull.factors.iter().any(|factor| factor.1.is_empty()) {
        return Ok(Finding::Cases(Vec::new()));
    }
    let mut flat = system.zero.is_empty();
    let mut implied = Vec::new();
    for inequality in system.inequalities() {
        control.check()?;
        let strict = system.positive.contains(inequality);
        match hull.signs(inequality) {
            Some(Signs {
                positive: false,
                zero,
                ..
            }) => {
                return Ok(Finding::Cases(
                    (zero && !strict)
                        .then(|| case.with_zero(inequality.clone()))
                        .into_iter()
                        .collect(),
                ));
            }
            Some(Signs {
                negative: false,
                zero,
                ..
            }) => {
                implied
                    .extend((!zero || (!strict && inequality.degree() > 1)).then_some(inequality));
            }
            _ => flat = false,
        }
    }
    if !implied.is_empty() {
        let needed = |own: &Multivariate| !implied.contains(&own);
        return Ok(Finding::Cases(vec![case.changed(|system| {
            system.nonnegative.retain(needed);
            system.positive.retain(needed);
        })]));
    }
    for equation in &system.zero {
        control.check()?;
        if let Some(signs) = hull
            .signs(equation)
            .filter(|signs| !(signs.negative && signs.positive))
        {
            let near: Vec<usize> = hull
                .touched(&equation.variables())
                .flat_map(|factor| factor.0.clone())
                .collect();
            let mut faces =
                case.faces(&|bound| bound.degree() == 1 && near.contains(&bound.variables()[0]));
            faces.truncate(if signs.zero { faces.len() - 1 } else { 0 });
            return Ok(Finding::Cases(faces));
        }
    }
    let corners = flat
        .then(|| hull.corners(&(0..system.variables).collect::<Vec<_>>()))
        .flatten();
    Ok(corners.map_or(Finding::Nothing, Finding::Polytope))
}

impl Hull {
    fn new(case: &Case, control: &Control) -> Result<Hull> {
        let variables = case.system.variables;
        let linear: Vec<&Multivariate> = case
            .system
            .inequalities()
            .filter(|own| own.degree() == 1)
            .collect();
        let mut groups: Vec<Vec<usize>> = (0..variables).map(|variable| vec![variable]).collect();
        for own in linear.iter().map(|inequality| inequality.variables()) {
            let joined = groups
                .extract_if(.., |group| group.iter().any(|k| own.contains(k)))
                .flatten()
                .collect();
            groups.push(joined);
        }
        let factor = |group: Vec<usize>| {
            let mut polytope = Polyhedron::new(group.len());
            for inequality in linear
                .iter()
                .filter(|own| group.contains(&own.variables()[0]))
            {
                let (slopes, bound) = linear_parts(inequality, &group);
                polytope.at_least(&slopes, &bound);
            }
            Ok((
                group,
                polytope
                    .vertices(control)?
                    .into_iter()
                    .map(|corner| corner.point)
                    .collect(),
            ))
        };
        Ok(Hull {
            variables,
            factors: groups.into_iter().map(factor).collect::<Result<_>>()?,
        })
    }

    fn touched(
        &self,
        variables: &[usize],
    ) -> impl Iterator<Item = &(Vec<usize>, Vec<Vec<Rational>>)> {
        self.factors
            .iter()
            .filter(|factor| factor.0.iter().any(|variable| variables.contains(variable)))
    }

    /// The corners of the product of the polytopes that these variables are in, unless there are too many.
    fn corners(&self, variables: &[usize]) -> Option<Vec<Vec<Rational>>> {
        let mut product = vec![vec![Rational::ZERO; self.variables]];
        for (group, corners) in self.touched(variables) {
            (product.len() * corners.len() <= MAX_PRODUCT_CORNERS).then_some(())?;
            let extend = |point: &Vec<Rational>, corner: &Vec<Rational>| {
                let mut point = point.clone();
                group
                    .iter()
                    .zip(corner)
                    .for_each(|(&variable, value)| point[variable] = value.clone());
                point
            };
            product = product
                .iter()
                .flat_map(|point| corners.iter().map(|corner| extend(point, corner)))
                .collect();
        }
        Some(product)
    }

    /// Nothing unless the polynomial is linear on each polytope.
    fn signs(&self, polynomial: &Multivariate) -> Option<Signs> {
        let linear_on = |group: &[usize]| {
            polynomial
                .terms()
                .iter()
                .all(|term| group.iter().map(|&k| term.0.exponent(k)).sum::<usize>() <= 1)
        };
        self.factors
            .iter()
            .all(|factor| linear_on(&factor.0))
            .then_some(())?;
        let mut signs = Signs::default();
        for value in self
            .corners(&polynomial.variables())?
            .iter()
            .map(|corner| polynomial.at(corner))
        {
            signs.negative |= value.is_negative();
            signs.zero |= value.is_zero();
            signs.positive |= value.is_positive();
        }
        Some(signs)
    }
}
