//! A short list of inequalities that implies some conditions, for people to read.
//!
//! A product keeps its sign if each factor does. An inequality is then dropped if the others and their products in pairs
//! add up to it (Handelman, "Representing polynomials by positive linear functions", 1988).

use std::cmp::Ordering;

use itertools::Itertools;

use super::{Conditions, Relation};
use crate::polynomial::{Formula, Multivariate};
use crate::systems::System;
use crate::{Control, Result};

/// Products are formed of this many inequalities, the simplest.
const MULTIPLIED: usize = 10;
/// Of a longer list, only this many are tested against each other.
const MAX_COMPARED: usize = 150;

type Inequality = (Multivariate, Relation);

impl Conditions {
    /// Formulas that are `Zero`, `Positive` or `Nonnegative` at the point, and polynomials as far as possible. Where they
    /// all are, and what must be `Whole` is, the conditions hold.
    pub fn simplified(&self, control: &Control) -> Result<Vec<(Formula, Relation)>> {
        let mut rational = Conditions::around(self.point());
        let mut others = Vec::new();
        for (formula, relation) in &self.list {
            control.check()?;
            if formula.is_rational() {
                rational.require(formula, *relation);
            } else if rational
                .attempt(|own| Ok(own.keep_sign_by_cases(formula)))?
                .is_none()
            {
                others.push(match (relation, self.sign(formula)) {
                    (Relation::Nonzero, Some(Ordering::Less)) => (-formula, Relation::Positive),
                    (Relation::Nonzero, _) => (formula.clone(), Relation::Positive),
                    _ => (formula.clone(), *relation),
                });
            }
        }
        let polynomials = rational.shortest(control)?.into_iter();
        let polynomials = polynomials.map(|(side, relation)| (side.into(), relation));
        Ok(polynomials.chain(others).collect())
    }

    /// Requires signs of polynomials that make the formula defined, and settle its sign.
    fn keep_sign_by_cases(&mut self, formula: &Formula) -> Option<Ordering> {
        for atom in formula.atoms() {
            self.keep_sign_by_cases(&atom.argument)?;
        }
        let mut keep = |own: &Multivariate| self.keep_sign(&own.clone().into()).ok_or(());
        formula.sign_by_cases(&mut keep).ok()?
    }

    /// For conditions without roots, logarithms and exponentials.
    fn shortest(&self, control: &Control) -> Result<Vec<Inequality>> {
        let mut all = Vec::new();
        for (formula, relation) in &self.list {
            control.check()?;
            all.extend(self.by_factor(formula, *relation));
        }
        let mut all = Vec::from_iter(all.into_iter().unique());

        // Two opposite inequalities are an equation.
        for place in 0..all.len() {
            let opposite = (-&all[place].0, Relation::Nonnegative);
            if all[place].1 == Relation::Nonnegative && all.contains(&opposite) {
                all.push((opposite.0.primitive(), Relation::Zero));
            }
        }
        all.sort_by_key(|(side, relation)| {
            let is_inequality = *relation != Relation::Zero;
            (
                is_inequality,
                side.degree(),
                side.terms().len(),
                side.variables(),
                *relation,
            )
        });

        // The simplest come first, and each of those kept is then held against all the others.
        let mut kept: Vec<Inequality> = Vec::new();
        for (place, inequality) in all.into_iter().unique().enumerate() {
            if place >= MAX_COMPARED || !implies(&kept, &inequality, control)? {
                kept.push(inequality);
            }
        }
        if kept.len() <= MAX_COMPARED {
            for place in (0..kept.len()).rev() {
                let inequality = kept.remove(place);
                if !implies(&kept, &inequality, control)? {
                    kept.insert(place, inequality);
                }
            }
        }
        kept.sort_by_key(|(side, _)| (side.degree(), side.variables()));
        Ok(kept)
    }

    /// The factor or its negative, whichever is positive at the point. Nothing if it is 0 there.
    fn positive_side(&self, factor: &Multivariate) -> Option<Multivariate> {
        match self.sign(&factor.clone().into())? {
            Ordering::Less => Some(-factor),
            Ordering::Equal => None,
            Ordering::Greater => Some(factor.clone()),
        }
    }

    fn by_factor(&self, formula: &Formula, relation: Relation) -> Vec<Inequality> {
        let mut inequalities = Vec::new();
        let top = formula.numerator().factorization();
        let bottom = formula.denominator().factorization();
        let mut is_negative = top.scale.sign() != bottom.scale.sign();
        let mut vanishing = Multivariate::one();
        let of_top = top.powers.iter().map(|own| (own, relation));
        let of_bottom = bottom.powers.iter().map(|own| (own, Relation::Nonzero));
        for ((factor, exponent), asked) in of_top.chain(of_bottom) {
            let is_odd = exponent % 2 == 1;
            let side = self.positive_side(factor);
            is_negative ^= is_odd && side.as_ref().is_some_and(|side| side != factor);
            match (side, asked) {
                (Some(side), Relation::Positive | Relation::Nonzero) => {
                    inequalities.push((side, Relation::Positive));
                }
                (Some(side), Relation::Nonnegative) if is_odd => inequalities.push((side, asked)),
                (None, Relation::Zero) => vanishing *= factor,
                (None, Relation::Nonnegative) if is_odd => vanishing *= factor,
                _ => {}
            }
        }

        // The factors that are 0 at the point stay together.
        match relation {
            Relation::Zero => inequalities.push((vanishing, relation)),
            Relation::Nonnegative if vanishing.degree() > 0 => {
                inequalities.push((if is_negative { -vanishing } else { vanishing }, relation));
            }
            // Only a square that is 0 keeps the rest from being negative.
            Relation::Nonnegative if is_negative => {
                let squares = top.powers.iter().map(|own| &own.0);
                let zeros = squares.filter(|own| self.positive_side(own).is_none());
                inequalities.extend(zeros.take(1).map(|own| (own.clone(), Relation::Zero)));
            }
            _ => {}
        }
        inequalities
    }
}

/// False if that was not proved.
fn implies(known: &[Inequality], (side, relation): &Inequality, control: &Control) -> Result<bool> {
    let mut system = System::default();
    let mut add = |side: Multivariate, relation| match relation {
        Relation::Zero => system.zero.push(side),
        Relation::Positive => system.positive.push(side),
        _ => system.nonnegative.push(side),
    };
    match relation {
        Relation::Zero => return Ok(false),
        Relation::Positive => add(-side, Relation::Nonnegative),
        _ => add(-side, Relation::Positive),
    }
    for (own, relation) in known {
        add(own.clone(), *relation);
    }

    // A product is as weak as its weaker factor, unless one is 0.
    let simplest = &known[..known.len().min(MULTIPLIED)];
    for count in 2..=side.degree().min(3) {
        for factors in simplest.iter().combinations_with_replacement(count) {
            if factors.iter().map(|own| own.0.degree()).sum::<usize>() > side.degree() {
                continue;
            }
            let product = factors
                .iter()
                .fold(Multivariate::one(), |all, own| all * &own.0);
            let relations = factors.iter().map(|own| own.1);
            match relations.clone().min() {
                Some(Relation::Zero) => add(product, Relation::Zero),
                _ => add(product, relations.max().unwrap_or(Relation::Nonnegative)),
            }
        }
    }
    Ok(!system.may_hold(control)?)
}
