//! A quick test of conditions on variables that need not be bounded: each monomial is taken for an unknown of its own.

use rustc_hash::FxHashMap;

use super::System;
use crate::lp::{Outcome, Program, Relation};
use crate::polynomial::{Monomial, Multivariate};
use crate::{Control, Rational, Result};

/// The linear program of a system.
pub(super) struct Relaxation<'a> {
    system: &'a System,
    program: Program,
    /// What the strict inequalities have to spare, from 0 to 1.
    margin: usize,
    unknowns: FxHashMap<&'a Monomial, usize>,
}

impl<'a> Relaxation<'a> {
    pub fn new(system: &'a System) -> Relaxation<'a> {
        let mut program = Program::new();
        let margin = program.variable();
        program.constrain([(margin, Rational::ONE)], Relation::AtMost, Rational::ONE);
        let mut relaxation = Relaxation {
            system,
            program,
            margin,
            unknowns: FxHashMap::default(),
        };

        let kinds = [
            (&system.zero, Relation::Equal, Rational::ZERO),
            (&system.nonnegative, Relation::AtLeast, Rational::ZERO),
            (&system.positive, Relation::AtLeast, -Rational::ONE),
        ];
        for (sides, relation, share) in kinds {
            for side in sides {
                let mut terms = relaxation.terms(side);
                terms.push((margin, share.clone()));
                let rhs = -side.coefficient(&Monomial::default());
                relaxation.program.constrain(terms, relation, rhs);
            }
        }
        relaxation
    }

    /// All but the constant.
    fn terms(&mut self, side: &'a Multivariate) -> Vec<(usize, Rational)> {
        let mut terms = Vec::new();
        for (monomial, coefficient) in side.terms().iter().filter(|own| own.0.degree() > 0) {
            let unknown = self.unknowns.entry(monomial);
            let unknown =
                unknown.or_insert_with(|| self.system.unknown_for(monomial, &mut self.program));
            terms.push((*unknown, coefficient.clone()));
        }
        terms
    }

    /// Each monomial's value in a solution, if there is one. Its margin is as large as it can be.
    pub fn solution(&self, control: &Control) -> Result<Option<Vec<(&'a Monomial, Rational)>>> {
        let objective = [(self.margin, Rational::ONE)];
        let best = self.program.maximize(objective, control)?.optimum();
        let Some(best) = best.filter(|best| best.value.is_positive()) else {
            return Ok(None);
        };
        let unknowns = self.unknowns.iter();
        let values = unknowns.map(|(&monomial, &unknown)| (monomial, best.primal[unknown].clone()));
        Ok(Some(values.collect()))
    }

    /// With the strict inequalities taken as weak.
    pub fn maximize(mut self, objective: &'a Multivariate, control: &Control) -> Result<Outcome> {
        let terms = self.terms(objective);
        let mut outcome = self.program.maximize(terms, control)?;
        if let Outcome::Optimal(optimum) = &mut outcome {
            optimum.value += objective.coefficient(&Monomial::default());
        }
        Ok(outcome)
    }
}

impl System {
    /// False only if it has no solution. For linear conditions it is true only if they have one.
    pub fn may_hold(&self, control: &Control) -> Result<bool> {
        match super::differences::can_hold(self) {
            Some(can_hold) => Ok(can_hold),
            None => Ok(Relaxation::new(self).solution(control)?.is_some()),
        }
    }

    fn unknown_for(&self, monomial: &Monomial, program: &mut Program) -> usize {
        match self.keeps_nonnegative(monomial) {
            true => program.variable(),
            false => program.free_variable(),
        }
    }

    /// Whether each variable with an odd power has a lower bound that is not negative.
    fn keeps_nonnegative(&self, monomial: &Monomial) -> bool {
        let mut odd = monomial.powers().filter(|(_, exponent)| exponent % 2 == 1);
        odd.all(|(variable, _)| {
            let mut bounds = self
                .inequalities()
                .filter_map(|side| side.as_polynomial(variable));
            bounds.any(|bound| {
                bound.degree() == 1
                    && bound.leading().is_positive()
                    && !bound.coefficient(0).is_positive()
            })
        })
    }
}
