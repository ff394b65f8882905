//! A strategy as formulas in what its player has seen.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use itertools::Itertools;

use crate::continuous::Continuous;
use selten_math::piecewise::{NONPOSITIVE, POSITIVE, Regions};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::System;
use selten_math::{Rational, Real, Result};

/// Irrational constants are first told apart by intervals of this many bits.
const BRACKET_BITS: isize = 40;

/// One action, and where it is taken.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub region: System,
    /// A finite action is its number.
    pub action: Formula,
    /// Wherever the regions of several cases overlap, theirs add up to 1.
    pub odds: Formula,
}

/// What is done at one decision, in the variables of [`Decision::numbers_seen`](crate::continuous::Decision).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Strategy {
    pub cases: Vec<Case>,
    /// Where it has no formula. Only floats can follow play there.
    pub gaps: Vec<System>,
    /// What is done in the gaps.
    pub numerical: Option<Numerical>,
}

/// Each action that is taken, with its odds. A finite action is its number.
pub type Moves = Vec<(f64, f64)>;

type Rule = dyn Fn(&[f64]) -> Result<Moves> + Send + Sync;

/// A strategy that can only be called, at floats for the numbers seen.
#[derive(Clone)]
pub struct Numerical {
    /// What is printed in the place of a formula.
    pub text: String,
    /// In order, the values of the one number seen at which it is known to jump or bend.
    pub cutoffs: Vec<f64>,
    rule: Arc<Rule>,
}

impl Numerical {
    pub fn new(
        text: &str,
        rule: impl Fn(&[f64]) -> Result<Moves> + Send + Sync + 'static,
    ) -> Numerical {
        Numerical {
            text: text.into(),
            cutoffs: Vec::new(),
            rule: Arc::new(rule),
        }
    }

    pub fn moves(&self, seen: &[f64]) -> Result<Moves> {
        (self.rule)(seen)
    }
}

impl fmt::Debug for Numerical {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl PartialEq for Numerical {
    fn eq(&self, other: &Numerical) -> bool {
        Arc::ptr_eq(&self.rule, &other.rule)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// By decision. Those of the draws are empty.
    pub strategies: Vec<Strategy>,
    /// The values of the variables from the game's spare one on, such as irrational cutoffs.
    pub constants: Vec<Real>,
}

/// The values that some variables have on one region of the others.
#[derive(Clone, Debug)]
pub struct Assignment {
    pub region: System,
    pub values: Vec<(usize, Formula)>,
}

impl Case {
    pub fn sure(region: System, action: Formula) -> Case {
        Case {
            region,
            action,
            odds: Rational::ONE.into(),
        }
    }
}

impl Strategy {
    pub fn new(cases: Vec<Case>) -> Strategy {
        Strategy {
            cases,
            ..Strategy::default()
        }
    }

    /// One that is pure, and has no formula anywhere.
    pub fn numerical(
        text: &str,
        action: impl Fn(&[f64]) -> Result<f64> + Send + Sync + 'static,
    ) -> Strategy {
        Strategy {
            cases: Vec::new(),
            gaps: vec![System::default()],
            numerical: Some(Numerical::new(text, move |seen| {
                Ok(vec![(action(seen)?, 1.0)])
            })),
        }
    }

    /// The same for a function of one type, which jumps or bends at these cutoffs.
    pub fn curve(
        cutoffs: Vec<f64>,
        action: impl Fn(f64) -> f64 + Send + Sync + 'static,
    ) -> Strategy {
        let mut strategy =
            Strategy::numerical("a numerical function", move |seen| Ok(action(seen[0])));
        if let Some(numerical) = &mut strategy.numerical {
            numerical.cutoffs = cutoffs;
        }
        strategy
    }

    pub fn always(action: Formula) -> Strategy {
        Strategy::new(vec![Case::sure(System::default(), action)])
    }

    /// The first action up to the first cutoff, the second from there up to the next, and so on. The cutoffs rise.
    pub fn by_cutoffs(variable: usize, cutoffs: &[Multivariate], actions: &[Formula]) -> Strategy {
        let seen = Multivariate::variable(variable);
        let mut cases = Vec::new();
        for (place, action) in actions.iter().enumerate() {
            let mut region = System::default();
            if let Some(below) = place.checked_sub(1) {
                region = region.with(&(&seen - &cutoffs[below]), &POSITIVE);
            }
            if let Some(above) = cutoffs.get(place) {
                region = region.with(&(&seen - above), &NONPOSITIVE);
            }
            cases.push(Case::sure(region, action.clone()));
        }
        Strategy::new(cases)
    }

    pub fn is_pure(&self) -> bool {
        let mut odds = self.cases.iter().map(|case| case.odds.as_constant());
        odds.all(|own| own.is_some_and(|own| own.is_one()))
    }

    /// With formulas in the place of some of its variables, each on its own region.
    pub fn composed(&self, assignments: &[Assignment], regions: &Regions) -> Result<Strategy> {
        let mut changed = assignments.iter().flat_map(|own| &own.values);
        if !changed.any(|(own, _)| self.variables().contains(own)) {
            return Ok(self.clone());
        }
        let mut cases = Vec::new();
        for Assignment { region, values } in assignments {
            let value = |k: usize| Some(values.iter().find(|own| own.0 == k)?.1.clone());
            for case in &self.cases {
                for part in regions.where_composed(region, &case.region, &value)? {
                    cases.push(Case {
                        region: regions.reduced(&part)?,
                        action: case.action.compose(&value)?,
                        odds: case.odds.compose(&value)?,
                    });
                }
            }
        }
        cases.retain(|case| !case.odds.is_zero());
        Ok(Strategy::new(cases))
    }

    /// The same inside a domain, in fewer cases.
    pub fn merged(&self, domain: &System, regions: &Regions) -> Result<Strategy> {
        let mut cases = Vec::new();
        let kinds = self.cases.iter().map(|case| (&case.action, &case.odds));
        for (action, odds) in kinds.unique() {
            let alike = self
                .cases
                .iter()
                .filter(|case| (&case.action, &case.odds) == (action, odds));
            let joined = regions.joined(alike.map(|case| case.region.clone()).collect(), domain)?;
            cases.extend(joined.into_iter().map(|region| Case {
                region,
                action: action.clone(),
                odds: odds.clone(),
            }));
        }
        Ok(Strategy {
            cases,
            ..self.clone()
        })
    }

    /// Those that occur, in order.
    pub fn variables(&self) -> Vec<usize> {
        let mut variables = Vec::new();
        for case in &self.cases {
            variables.extend(case.region.occurring());
            variables.extend(case.action.variables());
            variables.extend(case.odds.variables());
        }
        variables.sort_unstable();
        variables.dedup();
        variables
    }

    /// Its actions, as the values of a variable.
    pub fn assignments(&self, variable: usize) -> Vec<Assignment> {
        let assignments = self.cases.iter().map(|case| Assignment {
            region: case.region.clone(),
            values: vec![(variable, case.action.clone())],
        });
        assignments.collect()
    }

    /// With numbers in the place of those variables that `value` gives one for.
    pub fn fix(&self, value: &dyn Fn(usize) -> Option<Rational>) -> Result<Strategy> {
        let region = |own: &System| own.map(0, &|side| side.fix(value));
        let formula = |own: &Formula| own.compose(&|k| value(k).map(Formula::from));
        let mut cases = Vec::new();
        for case in &self.cases {
            cases.push(Case {
                region: region(&case.region),
                action: formula(&case.action)?,
                odds: formula(&case.odds)?,
            });
        }
        cases.retain(|case| !case.odds.is_zero());
        Ok(Strategy {
            cases,
            gaps: self.gaps.iter().map(region).collect(),
            numerical: self.numerical.clone(),
        })
    }
}

impl Profile {
    /// In which nobody has a strategy yet.
    pub fn blank(game: &Continuous) -> Profile {
        Profile {
            strategies: vec![Strategy::default(); game.decisions.len()],
            constants: Vec::new(),
        }
    }

    /// The value of a variable, if it stands for a constant.
    pub fn constant(&self, variable: usize) -> Option<&Real> {
        let first = crate::continuous::variable(self.strategies.len());
        self.constants.get(variable.checked_sub(first)?)
    }

    /// The same, or 0 for any other variable.
    pub fn constant_or_zero(&self, variable: usize) -> Real {
        let value = self.constant(variable).cloned();
        value.unwrap_or(Rational::ZERO.into())
    }

    /// With each rational constant written out.
    pub fn simplified(&self) -> Result<Profile> {
        self.with_numbers(&|own| own.as_rational().cloned())
    }

    /// With a rational in the place of every constant, as near as a float.
    pub fn rounded(&self) -> Result<Profile> {
        let mut rounded = self.with_numbers(&|own| match own.as_rational() {
            Some(exact) => Some(exact.clone()),
            None => Rational::from_f64(own.to_f64()),
        })?;
        rounded.constants.clear();
        Ok(rounded)
    }

    fn with_numbers(&self, number: &dyn Fn(&Real) -> Option<Rational>) -> Result<Profile> {
        let mut strategies = Vec::new();
        for strategy in &self.strategies {
            strategies.push(strategy.fix(&|variable| number(self.constant(variable)?))?);
        }
        Ok(Profile {
            strategies,
            constants: self.constants.clone(),
        })
    }

    /// A small box that holds its irrational constants, so that few cases are made of their values.
    pub fn around_constants(&self) -> System {
        let first = crate::continuous::variable(self.strategies.len());
        let mut region = System::default();
        for (variable, constant) in (first..).zip(&self.constants) {
            let bracket = match constant {
                Real::Rational(_) => None,
                Real::Algebraic(number) => Some(number.interval(BRACKET_BITS)),
                Real::Approximate(_) => {
                    let [low, high] =
                        [f64::next_down, f64::next_up].map(|next| next(constant.to_f64()));
                    Rational::from_f64(low).zip(Rational::from_f64(high))
                }
            };
            if let Some((low, high)) = bracket {
                let own = Multivariate::variable(variable);
                region.require(&(&own - Multivariate::from(low)), Ordering::Greater);
                region.require(&(&own - Multivariate::from(high)), Ordering::Less);
            }
        }
        region
    }
}
