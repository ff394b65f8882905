//! A set on which a test may ask for the signs of polynomials: a point, or the inside of a patch.

use super::patch::Patch;
use crate::polynomial::Multivariate;
use crate::systems::Point;
use crate::systems::case::primitive;
use crate::systems::factor::split;
use crate::systems::groebner::too_hard;
use crate::{Control, Result};
use std::cell::OnceCell;
use std::cmp::Ordering;

/// One point, or the solutions of a system at which none of its inequalities is tight.
pub struct Cell<'a> {
    /// The coordinates of its points, in its own variables. One that is evidently fixed and rational is a constant.
    pub coordinates: Vec<Multivariate>,
    pub variables: usize,
    region: Region<'a>,
    /// The first polynomial that was asked about, and may change its sign here.
    pub(super) cut: OnceCell<Multivariate>,
    control: &'a Control,
}

enum Region<'a> {
    Point(&'a Point),
    Inside(&'a Patch),
}

impl<'a> Cell<'a> {
    pub fn at(point: &'a Point, control: &'a Control) -> Result<Cell<'a>> {
        let mut coordinates = Vec::new();
        for (variable, value) in point.coordinates(control)?.iter().enumerate() {
            coordinates.push(match value.as_rational() {
                Some(value) => value.clone().into(),
                None => Multivariate::variable(variable),
            });
        }
        Ok(Cell {
            variables: coordinates.len(),
            coordinates,
            region: Region::Point(point),
            cut: OnceCell::new(),
            control,
        })
    }

    pub(super) fn inside(patch: &'a Patch, control: &'a Control) -> Cell<'a> {
        Cell {
            coordinates: patch.case.origin().to_vec(),
            variables: patch.case.system.variables,
            region: Region::Inside(patch),
            cut: OnceCell::new(),
            control,
        }
    }

    /// Whether a polynomial in its variables is known to be zero throughout.
    pub(super) fn vanishes(&self, polynomial: &Multivariate) -> Result<bool> {
        Ok(match self.region {
            Region::Point(_) => self.sign(polynomial)?.is_eq(),
            Region::Inside(patch) => patch.reduced(polynomial).is_zero(),
        })
    }

    /// That of a polynomial in its variables. Fails with a limit unless it is known to be the same throughout.
    pub fn sign(&self, polynomial: &Multivariate) -> Result<Ordering> {
        if let Some(constant) = polynomial.as_constant() {
            return Ok(constant.sign());
        }
        let patch = match self.region {
            Region::Point(point) => {
                return point.sign(polynomial, self.control)?.ok_or_else(too_hard);
            }
            Region::Inside(patch) => patch,
        };
        if let Some(sign) = patch.sign_inside(polynomial) {
            return Ok(sign);
        }
        match split(polynomial) {
            Some([first, second]) => {
                Ok((self.sign(&first)? as i8 * self.sign(&second)? as i8).cmp(&0))
            }
            None => {
                self.cut.get_or_init(|| polynomial.clone());
                Err(too_hard())
            }
        }
    }
}

impl Patch {
    /// The remainder of a polynomial, when it is divided by the equations.
    fn reduced(&self, polynomial: &Multivariate) -> Multivariate {
        let mut rest = polynomial.clone();
        while let Some(multiple) = self.case.system.zero.iter().find_map(|equation| {
            let (top, leading) = &equation.terms()[0];
            let mut terms = rest.terms().iter();
            let term = terms
                .find_map(|(monomial, factor)| Some((monomial.over(top)?, factor / leading)))?;
            Some(Multivariate::new(vec![term]) * equation)
        }) {
            rest -= &multiple;
        }
        rest
    }

    /// As far as the corners or the inequalities show it.
    fn sign_inside(&self, polynomial: &Multivariate) -> Option<Ordering> {
        let reduced = primitive(&self.reduced(polynomial));
        if let Some(signs) = [&reduced, polynomial]
            .into_iter()
            .find_map(|own| self.hull.one_sided_signs(own))
        {
            return Some(signs.positive.cmp(&signs.negative));
        }
        self.case
            .system
            .nonnegative
            .iter()
            .find_map(|side| match primitive(&self.reduced(side)) {
                known if known == reduced => Some(Ordering::Greater),
                known => (known == -&reduced).then_some(Ordering::Less),
            })
    }
}
