//! The formulas that a corner of a tree's equilibria may follow, and the values at which their pattern may change.
//!
//! The conditions of each face of profiles are polynomials in the parameter too. A face's equilibria keep their shape
//! until one of its corners meets a further condition, or another corner.

use super::Sweep;
use crate::beliefs::conditions::{MAX_CASES, with_parameter};
use crate::beliefs::{Goal, Request, Symbols};
use itertools::Itertools;
use selten_game::tree::ParametricTree;
use selten_math::algebraic::sign_at;
use selten_math::polynomial::{Multivariate, Polynomial, Quotient};
use selten_math::systems::{Decider, System};
use selten_math::{Control, Rational, Real, Result};
use std::cmp::Ordering;

pub(super) struct Curve {
    /// By move.
    pub profile: Vec<Quotient>,
    faces: Vec<Membership>,
}

/// What it takes for a curve to be among the equilibria of one face.
struct Membership {
    face: usize,
    zero: Vec<Quotient>,
    nonnegative: Vec<Quotient>,
}

pub(super) struct Curves {
    pub all: Vec<Curve>,
    /// In any order, and with repeats.
    pub critical: Vec<Real>,
}

/// Nothing at a pole.
pub(super) fn sign(formula: &Quotient, value: &Real) -> Option<Ordering> {
    let below = sign_at(formula.denominator(), value);
    below
        .is_ne()
        .then(|| (sign_at(formula.numerator(), value) as i8 * below as i8).cmp(&0))
}

/// That just above a value, or with a `side` of −1 just below: the first derivative that is not zero tells it.
fn sign_beside(formula: &Quotient, value: &Real, side: i8) -> Ordering {
    let mut derivative = formula.clone();
    let mut direction = 1;
    while sign(&derivative, value) == Some(Ordering::Equal) && !derivative.is_zero() {
        derivative = derivative.derivative();
        direction *= side;
    }
    sign(&derivative, value).map_or(Ordering::Equal, |sign| (sign as i8 * direction).cmp(&0))
}

pub(super) fn agree_at(first: &[Quotient], second: &[Quotient], value: &Real) -> bool {
    first
        .iter()
        .zip(second)
        .all(|(own, other)| own == other || sign(&(own - other), value) == Some(Ordering::Equal))
}

fn evaluate(side: &Multivariate, point: &[Quotient]) -> Quotient {
    let mut sum = Quotient::default();
    for (monomial, factor) in side.terms() {
        let factors = monomial
            .powers()
            .flat_map(|(variable, exponent)| std::iter::repeat_n(&point[variable], exponent));
        sum += &factors.fold(Quotient::from(factor.clone()), |product, own| product * own);
    }
    sum
}

impl Membership {
    /// Nothing if it plainly never is one.
    fn new(face: usize, system: &System, point: &[Quotient]) -> Option<Membership> {
        let varying = |sides: &[Multivariate], holds: fn(Ordering) -> bool| {
            let mut formulas = Vec::new();
            for formula in sides.iter().map(|side| evaluate(side, point)) {
                match formula.as_constant() {
                    Some(constant) if !holds(constant.sign()) => return None,
                    Some(_) => {}
                    None => formulas.push(formula),
                }
            }
            Some(formulas)
        };
        Some(Membership {
            face,
            zero: varying(&system.zero, Ordering::is_eq)?,
            nonnegative: varying(&system.nonnegative, Ordering::is_ge)?,
        })
    }

    fn holds_at(&self, value: &Real) -> bool {
        self.zero
            .iter()
            .all(|own| sign(own, value).is_some_and(Ordering::is_eq))
            && self
                .nonnegative
                .iter()
                .all(|own| sign(own, value).is_some_and(Ordering::is_ge))
    }
}

impl Curve {
    /// Those of which it is an equilibrium.
    pub fn faces_at<'a>(&'a self, value: &'a Real) -> impl Iterator<Item = usize> + 'a {
        let is_defined = self
            .profile
            .iter()
            .all(|odds| sign_at(odds.denominator(), value).is_ne());
        self.faces
            .iter()
            .filter(move |own| is_defined && own.holds_at(value))
            .map(|own| own.face)
    }

    pub fn holds_at(&self, value: &Real) -> bool {
        self.faces_at(value).next().is_some()
    }

    /// Whether it is an equilibrium at none of the values near this one, at which it is.
    pub fn is_confined_to(&self, value: &Real) -> bool {
        let mut faces = self.faces.iter().filter(|own| own.holds_at(value));
        faces.all(|own| {
            let fails_on = |side| {
                own.nonnegative
                    .iter()
                    .any(|formula| sign_beside(formula, value, side).is_lt())
            };
            !own.zero.is_empty() || (fails_on(-1) && fails_on(1))
        })
    }
}

impl Curves {
    pub fn new(
        game: &ParametricTree,
        goal: Goal,
        request: Request,
        sweep: &mut Sweep,
        control: &Control,
    ) -> Result<Curves> {
        let decider = Decider::new(MAX_CASES, control);
        let symbols = Symbols::new(game, &sweep.from, &sweep.to);
        let systems = with_parameter(&game.tree, &symbols, goal, request, &decider, control)?;
        let family = decider.family(&systems)?;

        // The systems are in the parameter's share of its range.
        let width = &sweep.to - &sweep.from;
        let parameter =
            Multivariate::variable(0).scaled(&width) + Multivariate::from(sweep.from.clone());
        let share = Polynomial::new(vec![-&sweep.from, Rational::ONE]).scaled(&width.recip());
        let mut curves = Curves {
            all: Vec::new(),
            critical: Vec::new(),
        };
        for turn in family.turns {
            curves.critical.extend(
                turn.image(std::slice::from_ref(&parameter))
                    .coordinates(control)?,
            );
        }
        for curve in family.curves {
            control.check()?;
            let restated = |own: &Quotient| {
                Quotient::new(
                    own.numerator().compose(&share),
                    own.denominator().compose(&share),
                )
            };
            let profile = Vec::from_iter(curve.iter().map(restated));
            let point = [&[share.clone().into()], &profile[..]].concat();
            let faces = systems
                .iter()
                .enumerate()
                .filter_map(|(face, system)| Membership::new(face, system, &point));
            curves.all.push(Curve {
                faces: faces.collect(),
                profile,
            });
        }
        curves.all.retain(|curve| !curve.faces.is_empty());
        curves.add_meetings(sweep, control)?;
        Ok(curves)
    }

    /// Adds the values at which an equilibrium meets one of its conditions, or another equilibrium.
    fn add_meetings(&mut self, sweep: &mut Sweep, control: &Control) -> Result<()> {
        for membership in self.all.iter().flat_map(|curve| &curve.faces) {
            for condition in membership.zero.iter().chain(&membership.nonnegative) {
                let roots = sweep.roots(condition.numerator())?.iter();
                self.critical
                    .extend(roots.filter(|root| membership.holds_at(root)).cloned());
            }
        }
        let (varying, fixed): (Vec<_>, Vec<_>) = self.all.iter().partition(|curve| {
            curve
                .profile
                .iter()
                .any(|odds| odds.as_constant().is_none())
        });
        for (place, curve) in varying.iter().enumerate() {
            control.check()?;
            for other in varying[..place].iter().chain(&fixed) {
                let pairs = curve.profile.iter().zip(&other.profile);
                let gaps = pairs
                    .map(|(own, other)| own - other)
                    .filter(|gap| !gap.is_zero());
                let least = gaps
                    .min_by_key(|gap| gap.numerator().degree())
                    .unwrap_or_default();
                let is_met = |root: &&Real| {
                    agree_at(&curve.profile, &other.profile, root) && curve.holds_at(root)
                };
                self.critical.extend(
                    sweep
                        .roots(least.numerator())?
                        .iter()
                        .filter(is_met)
                        .cloned()
                        .collect_vec(),
                );
            }
        }
        Ok(())
    }
}
