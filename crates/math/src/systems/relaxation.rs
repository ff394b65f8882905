//! A quick test of conditions on variables that need not be bounded: each monomial is taken for an unknown of its own.

use rustc_hash::FxHashMap;

use super::System;
use crate::lp::{Program, Relation};
use crate::polynomial::Monomial;
use crate::{Control, Rational, Result};

impl System {
    /// False only if it has no solution. For linear conditions it is true only if they have one.
    pub fn may_hold(&self, control: &Control) -> Result<bool> {
        // The strict inequalities share a margin, which is made as large as it can be.
        let mut program = Program::new();
        let margin = program.variable();
        program.constrain([(margin, Rational::ONE)], Relation::AtMost, Rational::ONE);

        let mut unknowns = FxHashMap::default();
        let kinds = [
            (&self.zero, Relation::Equal, Rational::ZERO),
            (&self.nonnegative, Relation::AtLeast, Rational::ZERO),
            (&self.positive, Relation::AtLeast, -Rational::ONE),
        ];
        for (sides, relation, share) in kinds {
            for side in sides {
                let mut terms = vec![(margin, share.clone())];
                for (monomial, coefficient) in side.terms().iter().filter(|own| own.0.degree() > 0)
                {
                    let unknown = unknowns.entry(monomial);
                    let unknown =
                        unknown.or_insert_with(|| self.unknown_for(monomial, &mut program));
                    terms.push((*unknown, coefficient.clone()));
                }
                program.constrain(terms, relation, -side.coefficient(&Monomial::default()));
            }
        }
        let best = program.maximize([(margin, Rational::ONE)], control)?;
        Ok(best.optimum().is_some_and(|best| best.value.is_positive()))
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
