//! The supremum of any quadratic on a polyhedron, which may be open or endless.
//!
//! At a highest point, each variable is at one of its bounds or makes the slope zero. Each of those is a linear
//! equation, and leaves a quadratic in one variable fewer. A quadratic with a bound has a highest point on a closed
//! polyhedron (Frank and Wolfe, 1956).

use std::cmp::Ordering;

use super::{Existential, Witness};
use crate::lp::Outcome;
use crate::polynomial::{Formula, Multivariate};
use crate::systems::System;
use crate::systems::groebner::too_hard;
use crate::systems::relaxation::Relaxation;
use crate::{Rational, Result};

/// The highest point so far on the polyhedron's closure.
pub(super) struct Peak {
    pub value: Rational,
    pub point: Witness,
    /// The point meets the strict inequalities too.
    pub is_attained: bool,
}

/// A polyhedron and a quadratic, on the plane that some equations define.
#[derive(Clone)]
struct Face {
    system: System,
    objective: Multivariate,
    /// Each has been solved for a variable, which has left the rest.
    solved: Vec<Multivariate>,
}

impl Face {
    fn on(&self, equation: &Multivariate) -> Face {
        let mut face = self.clone();
        face.system.zero.push(equation.clone());
        face
    }

    fn solve_equations(&mut self) {
        while let Some(place) = self.system.zero.iter().position(|own| own.degree() == 1) {
            let equation = self.system.zero.remove(place);
            let variable = equation.variables().pop().unwrap_or(0);
            let value = root(&equation, variable);
            self.system = self.system.map(0, &|own| own.substitute(variable, &value));
            self.objective = self.objective.substitute(variable, &value);
            self.solved.push(equation);
        }
    }

    /// The inequalities that bound a variable from below, if the sign is positive, or from above.
    fn bounds(&self, variable: usize, sign: Ordering) -> Vec<&Multivariate> {
        let mut bounds = Vec::new();
        for side in self.system.inequalities() {
            if side.derivative(variable).leading().sign() == sign && !bounds.contains(&side) {
                bounds.push(side);
            }
        }
        bounds
    }
}

/// Of a polynomial that has a constant slope in the variable.
fn root(linear: &Multivariate, variable: usize) -> Multivariate {
    let parts = linear.coefficients_in(variable);
    parts[0].scaled(&-parts[1].leading().recip())
}

/// The greatest value anywhere, if it has one.
fn ceiling(quadratic: &Multivariate) -> Option<Rational> {
    let mut rest = quadratic.clone();
    while let Some(variable) = rest.variables().pop() {
        let slope = rest.derivative(variable);
        if !slope.derivative(variable).leading().is_negative() {
            return None;
        }
        rest = rest.substitute(variable, &root(&slope, variable));
    }
    rest.as_constant()
}

impl Existential<'_> {
    /// Raises `best` to the supremum on a polyhedron that is not empty. False if there is no bound.
    pub(super) fn climb(
        &self,
        polyhedron: &System,
        quadratic: &Multivariate,
        best: &mut Option<Peak>,
    ) -> Result<bool> {
        let whole = Face {
            system: polyhedron.clone(),
            objective: quadratic.clone(),
            solved: Vec::new(),
        };
        let mut pending = vec![whole];
        while let Some(mut face) = pending.pop() {
            self.count_case()?;
            face.solve_equations();
            if ceiling(&face.objective).is_some_and(|most| !may_beat(&most, best.as_ref())) {
                continue;
            }
            let is_bounded = match face.objective.degree() {
                0 | 1 => self.raise(&face, best)?,
                _ => self.descend(&face, &mut pending)?,
            };
            if !is_bounded {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Adds the lower faces on which a highest point may lie. False if the quadratic has no bound on this one.
    fn descend(&self, face: &Face, pending: &mut Vec<Face>) -> Result<bool> {
        let sides = [Ordering::Less, Ordering::Greater];
        let count = |&variable: &usize| sides.map(|sign| face.bounds(variable, sign).len());
        let variables = face.objective.variables().into_iter();
        let variable = variables.min_by_key(|own| count(own).iter().sum::<usize>());
        let variable = variable.ok_or_else(too_hard)?;
        let slope = face.objective.derivative(variable);
        let curvature = slope.derivative(variable).leading().sign();
        let closure = face.system.weakened();

        for sign in sides {
            let outwards = if sign.is_lt() { slope.clone() } else { -&slope };
            let bounds = face.bounds(variable, sign);

            // With nothing in its way, a quadratic that is not concave rises for ever once it rises.
            if bounds.is_empty() && curvature.is_ge() {
                let mut rising = closure.clone();
                rising.positive.push(outwards.clone());
                if rising.may_hold(self.control)? {
                    return Ok(false);
                }
            }
            for bound in bounds {
                let mut pressed = closure.clone();
                pressed.zero.push(bound.clone());
                pressed.positive.push(outwards.clone());
                if pressed.may_hold(self.control)? {
                    pending.push(face.on(bound));
                }
            }
        }

        // The level face is the likeliest, and is taken first.
        let level = face.on(&slope);
        if level.system.weakened().may_hold(self.control)? {
            pending.push(level);
        }
        Ok(true)
    }

    /// For a linear objective. False if it has no bound.
    fn raise(&self, face: &Face, best: &mut Option<Peak>) -> Result<bool> {
        let value = match Relaxation::new(&face.system).maximize(&face.objective, self.control)? {
            Outcome::Optimal(optimum) => optimum.value,
            Outcome::Infeasible => return Ok(true),
            Outcome::Unbounded => return Ok(false),
        };
        if !may_beat(&value, best.as_ref()) {
            return Ok(true);
        }
        let mut top = face.system.clone();
        top.zero.extend_from_slice(&face.solved);
        top.zero
            .push(&face.objective - Multivariate::from(value.clone()));
        let inside = self.linear(&top)?;
        let is_attained = inside.is_some();
        let point = match inside {
            Some(point) => point,
            None => self.linear(&top.weakened())?.ok_or_else(too_hard)?,
        };
        *best = Some(Peak {
            value,
            point,
            is_attained,
        });
        Ok(true)
    }

    /// A point of a polyhedron at which a quadratic is positive.
    pub(super) fn where_positive(
        &self,
        polyhedron: &System,
        quadratic: &Multivariate,
    ) -> Result<Option<Witness>> {
        let Some(inner) = self.linear(polyhedron)? else {
            return Ok(None);
        };
        let mut whole = polyhedron.clone();
        whole.positive.push(quadratic.clone());
        let variables = whole.occurring();

        // If it has no bound, it is positive in some box around that point.
        let mut part = polyhedron.clone();
        let mut reach = Rational::ONE;
        let mut is_whole = true;
        let peak = loop {
            let mut best = Some(Peak {
                value: Rational::ZERO,
                point: Witness::default(),
                is_attained: true,
            });
            let is_bounded = self.climb(&part, quadratic, &mut best)?;
            match best.filter(|best| best.value.is_positive()) {
                Some(peak) => break peak.point,
                None if is_bounded && is_whole => return Ok(None),
                None => is_whole = false,
            }
            reach *= &reach + Rational::ONE;
            part = polyhedron.and(&around(&inner, &variables, &reach));
        };

        // The peak may lie on an open edge, but the points between it and an inner one do not.
        let mut share = Rational::ZERO;
        loop {
            self.control.check()?;
            let point = between(&peak, &inner, &variables, &share);
            let mut holds = true;
            for side in &whole.positive {
                let value = point.value(&Formula::from(side.clone()), self.control)?;
                holds &= value.as_rational().is_some_and(Rational::is_positive);
            }
            if holds {
                return Ok(Some(point));
            }
            share = if share.is_zero() {
                Rational::ONE
            } else {
                share
            } / Rational::from(2);
        }
    }
}

fn may_beat(value: &Rational, best: Option<&Peak>) -> bool {
    best.is_none_or(|best| *value > best.value || (*value == best.value && !best.is_attained))
}

fn coordinate(point: &Witness, variable: usize) -> Rational {
    let value = point.get(variable);
    value.as_rational().cloned().unwrap_or_default()
}

/// The box that reaches so far from a rational point.
fn around(centre: &Witness, variables: &[usize], reach: &Rational) -> System {
    let reach = Multivariate::from(reach.clone());
    let mut system = System::default();
    for &variable in variables {
        let centre = Multivariate::from(coordinate(centre, variable));
        let offset = Multivariate::variable(variable) - centre;
        system
            .nonnegative
            .extend([&reach - &offset, &reach + offset]);
    }
    system
}

/// This share of the way from one rational point to another.
fn between(from: &Witness, to: &Witness, variables: &[usize], share: &Rational) -> Witness {
    let mut point = Witness::default();
    for &variable in variables {
        let start = coordinate(from, variable);
        let way = coordinate(to, variable) - &start;
        point = point.with(variable, (start + way * share).into());
    }
    point
}
