//! Eliminating an infinitesimal unknown: by an equation, or by setting each lower bound against each upper one.

use super::{Condition, Germ, Relation, Role, any_is, unless_too_hard};
use crate::Result;
use crate::polynomial::Multivariate;
use crate::systems::closed::elimination::Affine;
use crate::systems::groebner::too_hard;
use itertools::{Itertools, iproduct};

/// A condition that is linear in the unknown.
struct Limit {
    /// Among the conditions.
    place: usize,
    affine: Affine,
    relation: Relation,
    /// It has the slope's sign, and is a constant if that is known.
    slope: Multivariate,
}

impl Limit {
    fn rises(&self) -> Option<bool> {
        self.slope.as_constant().map(|sign| sign.is_positive())
    }
}

impl Germ<'_> {
    pub(super) fn by_elimination(&self) -> Result<bool> {
        let sides = self
            .conditions
            .iter()
            .flat_map(|own| self.unknowns(&own.side));
        let unknowns = Vec::from_iter(sides.sorted().dedup());
        let mut costs = Vec::new();
        for &unknown in &unknowns {
            if let Some(limits) = unless_too_hard(self.limits(unknown))? {
                costs.extend(self.cost(unknown, &limits).map(|cost| (cost, unknown)));
            }
        }
        match costs.into_iter().min() {
            Some((_, unknown)) => self.clone().eliminate(unknown),
            None => self.by_comparison(&unknowns),
        }
    }

    fn curved_in(&self, unknown: usize) -> usize {
        self.conditions
            .iter()
            .filter(|own| own.side.degree_in(unknown) > 1)
            .count()
    }

    /// With the equations first, and among those the ones whose slopes are known.
    fn limits(&self, unknown: usize) -> Result<Vec<Limit>> {
        let mut limits = Vec::new();
        for (place, Condition { side, relation }) in self.conditions.iter().enumerate() {
            let Some(affine) = Affine::new(side, unknown) else {
                continue;
            };
            let mut slope = self.without_known_factors(&affine.slope)?;
            for sign in [Multivariate::one(), -Multivariate::one()] {
                if self
                    .conditions
                    .contains(&Relation::Positive.of(&sign * &slope))
                {
                    slope = sign;
                }
            }
            limits.push(Limit {
                place,
                affine,
                relation: *relation,
                slope,
            });
        }
        limits.sort_by_key(|own| {
            (
                own.relation != Relation::Zero,
                own.rises().is_none(),
                own.affine.slope.terms().len(),
            )
        });
        Ok(limits)
    }

    /// About how many products it makes, times the cases. Nothing if it cannot be done.
    fn cost(&self, unknown: usize, limits: &[Limit]) -> Option<usize> {
        let size = |own: &Limit| self.conditions[own.place].side.terms().len();
        let first = limits.first()?;
        let curved = self.curved_in(unknown);
        if first.relation == Relation::Zero {
            let others = limits[1..].iter().map(size).sum::<usize>() + 20 * curved;
            return Some((1 + size(first) * others) * if first.rises().is_some() { 1 } else { 9 });
        }
        let facing = |rises| {
            limits
                .iter()
                .filter(|own| own.rises() != Some(rises))
                .map(size)
                .sum::<usize>()
        };
        let unknown_slopes = limits.iter().filter(|own| own.rises().is_none()).count();
        let cases = 9usize.saturating_pow(unknown_slopes as u32);
        (curved == 0).then(|| (1 + facing(true) * facing(false)).saturating_mul(cases))
    }

    fn eliminate(mut self, unknown: usize) -> Result<bool> {
        self.decider.count_case()?;
        let mut limits = self.limits(unknown)?;
        if limits[0].relation == Relation::Zero {
            limits.truncate(1);
        }
        if let Some(open) = limits.iter().find(|own| own.rises().is_none()) {
            return self.by_sign_of_slope(unknown, open);
        }

        // The unknown lies between bounds of its own.
        let value = Multivariate::variable(unknown);
        let bound = Multivariate::variable(self.roles.len());
        self.roles.push(Role::Bound);
        let lowest = if self.roles[unknown] == Role::Free {
            &value + &bound
        } else {
            value.clone()
        };
        self.conditions
            .extend([lowest, bound - value].map(|side| Relation::Positive.of(side)));

        if limits[0].relation == Relation::Zero {
            let Limit { affine, .. } = &limits[0];
            let rising = if limits[0].rises() == Some(true) {
                affine.clone()
            } else {
                affine.negated()
            };
            for condition in &mut self.conditions {
                condition.side = rising.substituted(&condition.side, unknown);
            }
            return self.decide();
        }
        let limits = self.limits(unknown)?;
        let (lower, upper): (Vec<_>, Vec<_>) =
            limits.iter().partition(|own| own.rises() == Some(true));
        self.conditions
            .retain(|own| own.side.degree_in(unknown) == 0);
        for (low, high) in iproduct!(lower, upper) {
            self.conditions.push(
                low.relation
                    .max(high.relation)
                    .of(low.affine.lead_over(&high.affine)),
            );
        }
        self.decide()
    }

    fn by_sign_of_slope(&self, unknown: usize, limit: &Limit) -> Result<bool> {
        let with = |condition| self.with([&self.conditions[..], &[condition]].concat());
        let sloping =
            [limit.slope.clone(), -&limit.slope].map(|slope| with(Relation::Positive.of(slope)));
        let mut level = with(Relation::Zero.of(limit.slope.clone()));
        level.conditions[limit.place].side = limit.affine.intercept.clone();

        let verdicts = sloping.into_iter().map(|case| case.eliminate(unknown));
        any_is(true, verdicts.chain([level].into_iter().map(Germ::decide)))
    }

    /// With no unknown to eliminate: a special case may have solutions, or fewer conditions none.
    fn by_comparison(&self, unknowns: &[usize]) -> Result<bool> {
        let ranked = unknowns
            .iter()
            .copied()
            .sorted_by_key(|&unknown| self.curved_in(unknown));
        if let Some(free) = ranked
            .clone()
            .rfind(|&unknown| self.roles[unknown] == Role::Free)
        {
            let mut special = self.clone();
            special.replace(free, &Multivariate::ZERO);
            if unless_too_hard(special.decide())? == Some(true) {
                return Ok(true);
            }
        }
        if let Some(unknown) = ranked
            .into_iter()
            .find(|&unknown| self.curved_in(unknown) > 0)
        {
            let mut relaxed = self.clone();
            relaxed
                .conditions
                .retain(|own| own.side.degree_in(unknown) <= 1);
            if !relaxed.decide()? {
                return Ok(false);
            }
        }
        Err(too_hard())
    }

    /// For conditions that are linear in the unknowns.
    pub(super) fn has_independent_equations(&self) -> Result<bool> {
        let equations = self
            .conditions
            .iter()
            .filter(|own| own.relation == Relation::Zero);
        let mut rest = Vec::from_iter(equations.map(|own| own.side.clone()));
        while let Some(equation) = rest.pop() {
            let mut pivot = None;
            for unknown in self.unknowns(&equation) {
                let affine = Affine::new(&equation, unknown).expect("it is linear");
                let sign = unless_too_hard(self.without_known_factors(&affine.slope))?;
                if sign.is_some_and(|sign| !sign.is_zero()) {
                    pivot = Some((unknown, affine));
                    break;
                }
            }
            let Some((unknown, affine)) = pivot else {
                return Ok(false);
            };
            for other in &mut rest {
                *other = affine.substituted(other, unknown);
            }
        }
        Ok(true)
    }
}
