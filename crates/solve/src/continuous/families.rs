//! The profiles in one piece of the payoffs that meet the first-order conditions.
//!
//! Each action is where its marginal payoff is zero, or at an end against which that pushes. Linear equations are solved
//! in formulas, roots are eliminated and products are split, which leaves families of profiles with some free actions and harder equations.

use std::cmp::Ordering;

use itertools::Itertools;

use super::quadratic::{Unknown, is_linear};
use super::scope::Scope;
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::{System, first_split};
use selten_math::{Control, Error, Result};

/// The most ways in which the actions of one piece may be placed, with linear marginals and with others.
const MAX_LINEAR_PLACINGS: usize = 1_100;
const MAX_CURVED_PLACINGS: usize = 130;
/// The most unknowns, and the highest product of degrees, of the equations that are left to algebra.
const MAX_CURVED_UNKNOWNS: usize = 4;
const MAX_CURVED_ROOTS: usize = 100;

/// All its formulas are in the free variables and the earlier moves, and divide by earlier moves alone.
#[derive(Clone)]
pub(super) struct Family {
    /// By unknown.
    pub values: Vec<Formula>,
    pub free: Vec<usize>,
    pub zero: Vec<Multivariate>,
    pub positive: Vec<Formula>,
    pub nonnegative: Vec<Formula>,
}

fn too_hard() -> Error {
    Error::Limit(
        "the first-order conditions of this game are too many or too curved for algebra".into(),
    )
}

/// `signs` are the conditions of the piece.
pub(super) fn families(
    scope: &mut Scope,
    unknowns: &[Unknown],
    signs: &[(Formula, Ordering)],
) -> Result<Vec<Family>> {
    let most = match is_linear(unknowns) {
        true => MAX_LINEAR_PLACINGS,
        false => MAX_CURVED_PLACINGS,
    };
    let marginals = unknowns.iter().map(|own| &own.marginal);
    let with_two_ways = marginals.filter(|own| own.is_rational() && !own.is_zero());
    if with_two_ways.count() > most.ilog2() as usize {
        return Err(too_hard());
    }

    // Each unknown, and each of the piece's equations, holds in one of a few ways.
    let whole = Family::new(unknowns, signs);
    let mut places = Vec::new();
    for unknown in unknowns {
        places.push(possible_places(unknown, scope.control)?);
    }
    for (test, _) in signs.iter().filter(|(_, sign)| sign.is_eq()) {
        places.push(zeros_of(test, None, scope.control)?);
    }
    if places.iter().map(Vec::len).fold(1, usize::saturating_mul) > most {
        return Err(too_hard());
    }
    let mut found = Vec::new();
    for places in places.into_iter().multi_cartesian_product() {
        let mut family = whole.clone();
        for Placing { zero, push } in places {
            let place = if push.is_some() { 0 } else { family.zero.len() };
            family.zero.insert(place, zero);
            family.positive.extend(push);
        }
        family.reduce(scope, &mut found)?;
    }
    Ok(found)
}

/// One way in which a condition may hold.
#[derive(Clone)]
struct Placing {
    zero: Multivariate,
    /// At an end: what is positive if the marginal pushes against it.
    push: Option<Formula>,
}

/// The inside comes first, since its equations are the hardest.
fn possible_places(unknown: &Unknown, control: &Control) -> Result<Vec<Placing>> {
    let marginal = &unknown.marginal;
    let mut places = zeros_of(marginal, None, control)?;
    if marginal.is_zero() {
        return Ok(places);
    }
    let ends = [
        (Some(&unknown.ends.low), -1),
        (unknown.ends.high.as_ref(), 1),
    ];
    for (end, outwards) in ends {
        let Some(end) = end else { continue };

        // A root may be infinitely steep at an end, so such an end is always tried.
        let push = match marginal.is_rational() {
            true => (marginal.numerator() * marginal.denominator()).scaled(&outwards.into()),
            false => Multivariate::one(),
        };
        let distance = Formula::variable(unknown.variable) - end;
        if !marginal.is_rational() {
            places.retain(|own| own.zero != distance.numerator().monic());
        }
        places.extend(zeros_of(&distance, Some(push.into()), control)?);
    }
    Ok(places)
}

/// They may hold at more profiles than those at which the formula is zero.
fn zeros_of(formula: &Formula, push: Option<Formula>, control: &Control) -> Result<Vec<Placing>> {
    let factors = match formula.is_rational() {
        true => vec![formula.numerator().clone()],
        false => formula.zero_factors(control)?.ok_or_else(too_hard)?,
    };
    let placings = factors.into_iter().map(|zero| Placing {
        zero,
        push: push.clone(),
    });
    Ok(placings.collect())
}

impl Family {
    fn new(unknowns: &[Unknown], signs: &[(Formula, Ordering)]) -> Family {
        let free = Vec::from_iter(unknowns.iter().map(|own| own.variable));
        let mut family = Family {
            values: free.iter().copied().map(Formula::variable).collect(),
            free,
            zero: Vec::new(),
            positive: Vec::new(),
            nonnegative: Vec::new(),
        };
        for (test, sign) in signs {
            match sign {
                Ordering::Less => family.positive.push(-test),
                Ordering::Equal => {}
                Ordering::Greater => family.positive.push(test.clone()),
            }
        }
        for (unknown, value) in unknowns.iter().zip(&family.values) {
            family.nonnegative.push(value - &unknown.ends.low);
            family
                .nonnegative
                .extend(unknown.ends.high.as_ref().map(|high| high - value));
        }
        family
    }

    fn depends_on_free(&self, polynomial: &Multivariate) -> bool {
        self.free.iter().any(|&own| polynomial.degree_in(own) > 0)
    }

    fn is_open(&self, condition: &Formula) -> bool {
        self.free.iter().any(|&own| condition.depends_on(own))
    }

    /// Adds to `found` what is left once the easy equations are solved.
    fn reduce(mut self, scope: &mut Scope, found: &mut Vec<Family>) -> Result<()> {
        loop {
            scope.control.check()?;
            if !self.settle(scope)? {
                return Ok(());
            }
            if !(self.solve_linear(scope)? || self.simplify()) {
                break;
            }
        }
        if let Some((place, factors)) = first_split(&self.zero) {
            for factor in factors {
                let mut part = self.clone();
                part.zero[place] = factor;
                part.reduce(scope, found)?;
            }
            return Ok(());
        }
        let degrees = self.zero.iter().map(Multivariate::degree);
        let roots = degrees.fold(1, usize::saturating_mul);
        if roots > 1 && (self.free.len() > MAX_CURVED_UNKNOWNS || roots > MAX_CURVED_ROOTS) {
            return Err(too_hard());
        }
        if self.free.len() < 2 || self.may_have_members(scope.control)? {
            found.push(self);
        }
        Ok(())
    }

    /// By a linear program on those of its conditions that are polynomials in the free variables alone.
    fn may_have_members(&self, control: &Control) -> Result<bool> {
        let closed = |sides: &[Formula]| {
            let polynomials = sides.iter().filter_map(Formula::as_multivariate);
            let is_closed =
                |own: &&Multivariate| own.variables().iter().all(|k| self.free.contains(k));
            polynomials.filter(is_closed).cloned().collect()
        };
        let system = System {
            positive: closed(&self.positive),
            nonnegative: closed(&self.nonnegative),
            ..System::default()
        };
        system.may_hold(control)
    }

    /// Drops the conditions that have no free variable. False if one of them fails.
    fn settle(&mut self, scope: &mut Scope) -> Result<bool> {
        for side in std::mem::take(&mut self.zero) {
            if self.depends_on_free(&side) {
                self.zero.push(side);
            } else if scope.sign(&side.into())?.is_ne() {
                return Ok(false);
            }
        }
        for side in std::mem::take(&mut self.positive) {
            if self.is_open(&side) {
                self.positive.push(side);
            } else if scope.sign(&side)?.is_le() {
                return Ok(false);
            }
        }
        for side in std::mem::take(&mut self.nonnegative) {
            if self.is_open(&side) {
                self.nonnegative.push(side);
            } else if scope.sign(&side)?.is_lt() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Solves an equation for a variable whose coefficient has no free variable, if there is one.
    fn solve_linear(&mut self, scope: &mut Scope) -> Result<bool> {
        let order = (0..self.zero.len()).sorted_by_key(|&place| self.zero[place].degree());
        for (place, variable) in order.cartesian_product(self.free.clone().into_iter().rev()) {
            let Ok([rest, slope]) = <[_; 2]>::try_from(self.zero[place].coefficients_in(variable))
            else {
                continue;
            };
            if self.depends_on_free(&slope) {
                continue;
            }
            if scope.sign(&slope.clone().into())?.is_eq() {
                self.zero[place] = rest;
            } else {
                self.zero.remove(place);
                self.eliminate(variable, &Formula::new(&-rest, &slope))?;
            }
            return Ok(true);
        }
        Ok(false)
    }

    fn eliminate(&mut self, variable: usize, solution: &Formula) -> Result<()> {
        for side in &mut self.zero {
            *side = side.at_fraction(variable, solution.numerator(), solution.denominator());
        }
        for formula in [&mut self.values, &mut self.positive, &mut self.nonnegative]
            .into_iter()
            .flatten()
        {
            if formula.depends_on(variable) {
                *formula = formula.substitute(variable, solution)?;
            }
        }
        self.free.retain(|&other| other != variable);
        Ok(())
    }

    /// Cancels a leading term that two equations share, or else a repeated factor. Says whether there was one.
    fn simplify(&mut self) -> bool {
        for (first, second) in (0..self.zero.len())
            .array_combinations()
            .map(|[a, b]| (a, b))
        {
            if self.zero[first].terms()[0].0 == self.zero[second].terms()[0].0 {
                self.zero[second] = self.zero[second].monic() - self.zero[first].monic();
                return true;
            }
        }
        if self.free.len() > MAX_CURVED_UNKNOWNS {
            return false;
        }
        self.zero.iter_mut().any(|side| {
            let before = side.degree();
            *side = side.square_free();
            side.degree() < before
        })
    }
}
