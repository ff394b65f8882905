//! What the corners of a case's linear inequalities say about the rest.
//!
//! Those inequalities make a product of polytopes. A polynomial that is linear on each of them has its extremes at
//! corners, and if it keeps one sign there, it vanishes only on the boundary.

use super::case::{Case, linear_parts};
use super::{Interval, System};
use crate::linear::dot;
use crate::polynomial::{Monomial, Multivariate};
use crate::polytope::{Bits, Corner, Polyhedron};
use crate::{Control, Rational, Result};
use itertools::{Itertools, iproduct};

/// The most corners of the product at which a polynomial is evaluated, or that are listed.
const MAX_PRODUCT_CORNERS: usize = 4096;

pub enum Finding {
    /// The case has the same solutions as these simpler ones together.
    Cases(Vec<Case>),
    /// The closure of the solutions is the polytope with these corners.
    Polytope(Vec<Vec<Rational>>),
    Nothing,
}

/// The product of polytopes that the linear inequalities make.
pub struct Hull {
    variables: usize,
    /// The inequalities that no others imply, if it is solid.
    facets: Vec<Multivariate>,
    factors: Vec<Factor>,
}

/// A polytope in some of the variables.
struct Factor {
    variables: Vec<usize>,
    corners: Vec<Vec<Rational>>,
}

/// Which signs a polynomial has at the corners.
#[derive(Default)]
pub struct Signs {
    pub negative: bool,
    pub zero: bool,
    pub positive: bool,
}

pub fn examine(case: &Case, control: &Control) -> Result<Finding> {
    let system = &case.system;
    let hull = Hull::new(system, control)?;
    if hull.is_empty() {
        return Ok(Finding::Cases(Vec::new()));
    }

    // An inequality that keeps one sign holds throughout, or at best as an equation.
    let mut is_polytope = system.zero.is_empty();
    let mut implied = Vec::new();
    for inequality in system.inequalities() {
        control.check()?;
        let is_strict = system.positive.contains(inequality);
        let Some(signs) = hull.one_sided_signs(inequality) else {
            is_polytope = false;
            continue;
        };
        if !signs.positive {
            let tight = (signs.zero && !is_strict).then(|| case.with_zero(inequality.clone()));
            return Ok(Finding::Cases(Vec::from_iter(tight)));
        }
        if !signs.zero || (!is_strict && inequality.degree() > 1) {
            implied.push(inequality);
        }
    }
    if !implied.is_empty() {
        let simpler = case.changed(|system| {
            system.nonnegative.retain(|own| !implied.contains(&own));
            system.positive.retain(|own| !implied.contains(&own));
        });
        return Ok(Finding::Cases(vec![simpler]));
    }

    // An equation that keeps one sign holds nowhere, or only on the faces of the polytopes that it involves.
    for equation in &system.zero {
        control.check()?;
        let Some(signs) = hull.one_sided_signs(equation) else {
            continue;
        };
        if !signs.zero {
            return Ok(Finding::Cases(Vec::new()));
        }
        let mut near = Vec::new();
        for factor in hull.touched(&equation.variables()) {
            near.extend_from_slice(&factor.variables);
        }
        let mut faces =
            case.faces(&|bound| bound.degree() == 1 && near.contains(&bound.variables()[0]));
        faces.pop();
        return Ok(Finding::Cases(faces));
    }

    if is_polytope && let Some(corners) = hull.corners(&Vec::from_iter(0..system.variables)) {
        return Ok(Finding::Polytope(corners));
    }
    Ok(Finding::Nothing)
}

impl Hull {
    pub fn new(system: &System, control: &Control) -> Result<Hull> {
        // Variables that share an inequality belong to one polytope.
        let linear: Vec<&Multivariate> = system
            .inequalities()
            .filter(|own| own.degree() == 1)
            .collect();
        let mut groups: Vec<Vec<usize>> = (0..system.variables)
            .map(|variable| vec![variable])
            .collect();
        for inequality in &linear {
            let own = inequality.variables();
            let touched = groups.extract_if(.., |group| group.iter().any(|k| own.contains(k)));
            let joined = touched.flatten().collect();
            groups.push(joined);
        }

        let mut factors = Vec::new();
        let mut facets = Vec::new();
        for variables in groups {
            let mut own = linear.clone();
            own.retain(|inequality| variables.contains(&inequality.variables()[0]));
            let mut polytope = Polyhedron::new(variables.len());
            for inequality in &own {
                let (slopes, bound) = linear_parts(inequality, &variables);
                polytope.at_least(&slopes, &bound);
            }
            let vertices = polytope.vertices(control)?;
            facets.extend(facets_among(own.len(), &vertices).map(|place| own[place].clone()));
            let corners = vertices.into_iter().map(|corner| corner.point).collect();
            factors.push(Factor { variables, corners });
        }
        Ok(Hull {
            variables: system.variables,
            facets,
            factors,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.factors.iter().any(|factor| factor.corners.is_empty())
    }

    pub fn facets(&self) -> &[Multivariate] {
        &self.facets
    }

    /// Those that miss the first corner at which a polynomial is not zero, and bound a variable of its polytopes.
    pub fn facets_away_from_zeros(&self, polynomial: &Multivariate) -> Vec<Multivariate> {
        let variables = polynomial.variables();
        let corners = self.corners(&variables).unwrap_or_default();
        let corner = corners
            .iter()
            .find(|corner| !polynomial.at(corner).is_zero());
        let near = Vec::from_iter(
            self.touched(&variables)
                .flat_map(|factor| &factor.variables),
        );
        let mut facets = self.facets.clone();
        facets.retain(|facet| {
            near.contains(&&facet.variables()[0])
                && corner.is_some_and(|corner| !facet.at(corner).is_zero())
        });
        facets
    }

    pub fn first_corner(&self) -> Vec<Rational> {
        let mut corner = vec![Rational::ZERO; self.variables];
        for factor in &self.factors {
            for (&variable, value) in factor.variables.iter().zip(&factor.corners[0]) {
                corner[variable] = value.clone();
            }
        }
        corner
    }

    /// An interval that holds the values of a linear polynomial.
    pub fn range(&self, linear: &Multivariate) -> Interval {
        let mut low = linear.coefficient(&Monomial::default());
        let mut high = low.clone();
        for factor in self.touched(&linear.variables()) {
            let (slopes, _) = linear_parts(linear, &factor.variables);
            let values = factor.corners.iter().map(|corner| dot(&slopes, corner));
            let (least, most) = values.minmax().into_option().unwrap_or_default();
            low += least;
            high += most;
        }
        Interval {
            low: Interval::enclosing(&low).low,
            high: Interval::enclosing(&high).high,
        }
    }

    /// The polytopes that these variables are in.
    fn touched(&self, variables: &[usize]) -> impl Iterator<Item = &Factor> {
        self.factors
            .iter()
            .filter(|factor| factor.variables.iter().any(|own| variables.contains(own)))
    }

    /// The corners of the product of the polytopes that these variables are in, unless there are too many.
    pub fn corners(&self, variables: &[usize]) -> Option<Vec<Vec<Rational>>> {
        let mut product = vec![vec![Rational::ZERO; self.variables]];
        for factor in self.touched(variables) {
            if product.len() * factor.corners.len() > MAX_PRODUCT_CORNERS {
                return None;
            }
            for (point, corner) in iproduct!(&std::mem::take(&mut product), &factor.corners) {
                let mut point = point.clone();
                for (&variable, value) in factor.variables.iter().zip(corner) {
                    point[variable] = value.clone();
                }
                product.push(point);
            }
        }
        Some(product)
    }

    /// Nothing unless the polynomial is linear on each polytope, and is not both positive and negative at corners.
    pub fn one_sided_signs(&self, polynomial: &Multivariate) -> Option<Signs> {
        for (factor, (monomial, _)) in iproduct!(&self.factors, polynomial.terms()) {
            let exponents = factor.variables.iter().map(|&k| monomial.exponent(k));
            if exponents.sum::<usize>() > 1 {
                return None;
            }
        }
        let mut signs = Signs::default();
        for corner in self.corners(&polynomial.variables())? {
            let value = polynomial.at(&corner);
            signs.negative |= value.is_negative();
            signs.zero |= value.is_zero();
            signs.positive |= value.is_positive();
        }
        (!(signs.negative && signs.positive)).then_some(signs)
    }
}

/// The places of the inequalities whose corners are not among the more numerous ones of another.
fn facets_among(inequalities: usize, corners: &[Corner]) -> impl Iterator<Item = usize> {
    let touching =
        |place| Bits::from_iter(corners.iter().positions(|own| own.tight.contains(place)));
    let faces = Vec::from_iter((0..inequalities).map(touching));
    (0..inequalities).filter(move |&place| {
        let own = &faces[place];
        !faces
            .iter()
            .any(|other| own.is_subset(other) && own != other)
    })
}
