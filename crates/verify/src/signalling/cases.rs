//! The sets of signals on which each of several rules is one formula.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use crate::continuous::{Rule, nearby};
use selten_game::continuous::variable;
use selten_math::polynomial::{Formula, Multivariate, Polynomial};
use selten_math::systems::{Existential, System};
use selten_math::{Rational, Real, Result};

/// The signals at which some polynomials have these signs.
#[derive(Clone, Default)]
pub(super) struct Case {
    pub signs: Vec<(Multivariate, Ordering)>,
    /// By rule, if it has one here.
    pub formulas: Vec<Option<Formula>>,
}

impl Case {
    /// One signal alone. A float is taken for the number that it is.
    pub fn at(decisions: &[usize], values: &[Real]) -> Case {
        let mut signs = Vec::new();
        for (&decision, value) in decisions.iter().zip(values) {
            let own = variable(decision);
            let less =
                |number: Rational| Multivariate::variable(own) - Multivariate::constant(number);
            let Real::Algebraic(root) = value else {
                signs.push((less(nearby(value)), Equal));
                continue;
            };
            let (low, high) = root.interval(ISOLATING_BITS);
            let polynomial = Polynomial::from_integers(root.polynomial());
            signs.push((Multivariate::from_polynomial(&polynomial, own), Equal));
            signs.extend([(less(low), Greater), (less(high), Less)]);
        }
        Case {
            signs,
            formulas: Vec::new(),
        }
    }

    pub fn within(&self, signals: &System) -> System {
        let mut system = signals.clone();
        for (test, sign) in &self.signs {
            system.require(test, *sign);
        }
        system
    }

    /// Its parts that hold some of the `signals`, each with the formulas of more rules.
    pub fn split(
        self,
        rules: &[Rule],
        signals: &System,
        search: &Existential,
    ) -> Result<Vec<Case>> {
        let known = self.formulas.len();
        let mut done = Vec::new();
        let mut pending = vec![self];
        while let Some(mut case) = pending.pop() {
            let Some(rule) = rules.get(case.formulas.len() - known) else {
                done.push(case);
                continue;
            };
            let found = rule.choice(|test| {
                let sign = case.signs.iter().find(|own| own.0 == *test);
                sign.map(|own| own.1).ok_or_else(|| test.clone())
            });
            let test = match found {
                Ok(formula) => {
                    case.formulas.push(formula.cloned());
                    pending.push(case);
                    continue;
                }
                Err(test) => test,
            };
            for sign in [Greater, Equal, Less] {
                let mut part = case.clone();
                part.signs.push((test.clone(), sign));
                if search.solution(&part.within(signals))?.is_some() {
                    pending.push(part);
                }
            }
        }
        Ok(done)
    }
}

/// An irrational signal is bracketed this closely, which is still far more than rounding moves it.
const ISOLATING_BITS: isize = 16;
