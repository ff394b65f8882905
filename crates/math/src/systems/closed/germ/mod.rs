//! Whether a system, with strict inequalities too, has solutions as near to the origin as one likes.
//!
//! Its unknowns are infinitesimal, so a polynomial often has the sign of its lowest terms. Where the linear parts have
//! a regular solution, so has the system (Mangasarian and Fromovitz, 1967). Otherwise an unknown is eliminated, between
//! bounds that are smaller than any constant and larger than any unknown. The constants may depend on the point of a cell.

mod elimination;
mod signs;

use super::{Cell, Decider};
use crate::polynomial::Multivariate;
use crate::systems::System;
use crate::systems::groebner::too_hard;
use crate::{Error, Result};
use itertools::Itertools;
use std::cmp::Ordering;

/// The most terms in all the conditions together.
const MAX_TERMS: usize = 6_000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// A variable of the cell.
    Parameter,
    /// A positive constant, which is less than any that the variables before it make.
    Bound,
    /// An unknown of either sign.
    Free,
    Positive,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Relation {
    Zero,
    Nonnegative,
    Positive,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Condition {
    side: Multivariate,
    relation: Relation,
}

#[derive(Clone)]
struct Germ<'a> {
    /// By variable.
    roles: Vec<Role>,
    conditions: Vec<Condition>,
    cell: &'a Cell<'a>,
    decider: &'a Decider<'a>,
}

impl Relation {
    fn of(self, side: Multivariate) -> Condition {
        Condition {
            side,
            relation: self,
        }
    }

    fn admits(self, sign: Ordering) -> bool {
        match self {
            Relation::Zero => sign.is_eq(),
            Relation::Nonnegative => sign.is_ge(),
            Relation::Positive => sign.is_gt(),
        }
    }
}

/// Nothing in the place of a limit.
pub fn unless_too_hard<T>(attempt: Result<T>) -> Result<Option<T>> {
    match attempt {
        Err(Error::Limit(_)) => Ok(None),
        attempt => attempt.map(Some),
    }
}

/// Whether one of the verdicts is the `wanted` one. That outweighs any that is too hard.
fn any_is(wanted: bool, verdicts: impl IntoIterator<Item = Result<bool>>) -> Result<bool> {
    let mut otherwise = Ok(false);
    for verdict in verdicts {
        match unless_too_hard(verdict)? {
            Some(verdict) if verdict == wanted => return Ok(true),
            Some(_) => {}
            None => otherwise = Err(too_hard()),
        }
    }
    otherwise
}

impl Decider<'_> {
    /// The system's first variables are those of the cell, and the answer holds throughout that. The others approach 0.
    pub fn is_solvable_near(&self, cell: &Cell, system: &System) -> Result<bool> {
        let mut roles = vec![Role::Parameter; cell.variables];
        roles.resize(system.variables, Role::Free);
        let mut conditions = Vec::new();
        for (sides, relation) in [
            (&system.zero, Relation::Zero),
            (&system.nonnegative, Relation::Nonnegative),
            (&system.positive, Relation::Positive),
        ] {
            conditions.extend(sides.iter().map(|side| relation.of(side.clone())));
        }
        Germ {
            roles,
            conditions,
            cell,
            decider: self,
        }
        .decide()
    }
}

impl<'a> Germ<'a> {
    fn with(&self, conditions: Vec<Condition>) -> Germ<'a> {
        Germ {
            roles: self.roles.clone(),
            conditions,
            ..*self
        }
    }

    fn is_unknown(&self, variable: usize) -> bool {
        matches!(self.roles[variable], Role::Free | Role::Positive)
    }

    fn unknowns(&self, side: &Multivariate) -> Vec<usize> {
        let mut variables = side.variables();
        variables.retain(|&variable| self.is_unknown(variable));
        variables
    }

    fn decide(mut self) -> Result<bool> {
        self.decider.count_case()?;
        if self
            .conditions
            .iter()
            .map(|own| own.side.terms().len())
            .sum::<usize>()
            > MAX_TERMS
        {
            return Err(too_hard());
        }
        if !self.simplify()? {
            return Ok(false);
        }
        let verdicts = self.independent_parts().into_iter().map(|part| {
            if unless_too_hard(part.is_regular())? == Some(true) {
                return Ok(true);
            }
            stacker::maybe_grow(64 << 10, 1 << 20, || part.by_elimination())
        });
        any_is(false, verdicts).map(|fails| !fails)
    }

    /// Drops the conditions and the factors whose signs are known. Says whether there may still be solutions.
    fn simplify(&mut self) -> Result<bool> {
        let mut is_undecided = false;
        loop {
            let mut kept = Vec::new();
            for Condition { side, relation } in std::mem::take(&mut self.conditions) {
                let Some(side) = unless_too_hard(self.without_known_factors(&side))? else {
                    is_undecided = true;
                    continue;
                };
                match side.as_constant() {
                    Some(constant) if !relation.admits(constant.sign()) => return Ok(false),
                    Some(_) => {}
                    None => kept.push(relation.of(side)),
                }
            }
            self.conditions = kept.into_iter().unique().collect();
            if !self.learn_signs() {
                return if is_undecided {
                    Err(too_hard())
                } else {
                    Ok(true)
                };
            }
        }
    }

    /// Makes a positive unknown of each one whose sign a condition gives. Says whether there was one.
    fn learn_signs(&mut self) -> bool {
        let mut has_learnt = false;
        for place in 0..self.conditions.len() {
            let Condition { side, relation } = self.conditions[place].clone();
            if let ([_], &[variable], 1) = (side.terms(), &side.variables()[..], side.degree())
                && relation == Relation::Positive
                && self.roles[variable] == Role::Free
            {
                self.roles[variable] = Role::Positive;
                self.replace(variable, &side);
                has_learnt = true;
            }
        }
        has_learnt
    }

    fn replace(&mut self, variable: usize, value: &Multivariate) {
        for condition in &mut self.conditions {
            condition.side = condition.side.substitute(variable, value);
        }
    }

    /// They share no unknown. The smallest come first.
    fn independent_parts(&self) -> Vec<Germ<'a>> {
        let mut parts: Vec<(Vec<usize>, Vec<Condition>)> = Vec::new();
        for condition in &self.conditions {
            let own = self.unknowns(&condition.side);
            let mut joined = (own.clone(), vec![condition.clone()]);
            for (unknowns, conditions) in
                parts.extract_if(.., |part| part.0.iter().any(|k| own.contains(k)))
            {
                joined.0.extend(unknowns);
                joined.1.extend(conditions);
            }
            parts.push(joined);
        }
        parts.sort_by_key(|(_, conditions)| conditions.len());
        parts
            .into_iter()
            .map(|(_, conditions)| self.with(conditions))
            .collect()
    }

    /// Whether the linear parts of the equations are independent, and leave a way into every inequality.
    fn is_regular(&self) -> Result<bool> {
        let mut linear = self.with(Vec::new());
        let mut is_linear = true;
        for Condition { side, relation } in &self.conditions {
            let mut terms = side.terms().to_vec();
            terms
                .retain(|(monomial, _)| monomial.filtered(|k, _| self.is_unknown(k)).degree() == 1);
            is_linear &= terms.len() == side.terms().len();
            let strict = if *relation == Relation::Zero {
                Relation::Zero
            } else {
                Relation::Positive
            };
            linear.conditions.push(strict.of(Multivariate::new(terms)));
        }
        Ok(!is_linear && linear.has_independent_equations()? && linear.decide()?)
    }
}
