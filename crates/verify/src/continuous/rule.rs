//! A strategy at one decision as formulas in the continuous moves seen, with the tests that choose among them.

use std::cmp::Ordering;

use super::conditions::{margins, narrowed};
use selten_game::continuous::{Continuous, Signs, runs_of_signs, variable};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::System;
use selten_math::{Control, Result};

/// The most tests in one rule, and the most on the way to one of its formulas.
const MAX_TESTS: usize = 2_000;
const MAX_DEPTH: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub enum Rule {
    /// A finite action is its number.
    Choice(Formula),
    /// It goes on by the sign of a polynomial. The signs that are left out cannot occur.
    Test(Multivariate, Vec<(Signs, Rule)>),
    /// It has no formula here, and must be asked one history at a time.
    Unknown,
}

/// What a strategy comes to, given the signs of some polynomials.
pub enum Step {
    Choice(Formula),
    /// It needs the sign of one more.
    Question(Multivariate),
    Unknown,
}

/// Runs a strategy, given the signs of some polynomials.
pub type Trace<'a> = &'a dyn Fn(&[(Multivariate, Ordering)]) -> Result<Step>;

impl Rule {
    /// Runs the strategy at a decision again for each answer that its questions may have.
    pub fn unfold(
        game: &Continuous,
        decision: usize,
        trace: Trace,
        control: &Control,
    ) -> Result<Rule> {
        let own = &game.decisions[decision];
        let mut seen = within_intervals(game, own.numbers_seen());
        for (test, sign) in &own.conditions {
            seen.require(test, *sign);
        }
        Rule::unfold_on(&seen, trace, control)
    }

    /// The same for any function of the moves that meet some conditions.
    pub fn unfold_on(seen: &System, trace: Trace, control: &Control) -> Result<Rule> {
        let mut unfolder = Unfolder {
            trace,
            known: Vec::new(),
            tests_left: MAX_TESTS,
            control,
        };
        unfolder.rule(seen)
    }

    /// The formula that holds where the tests have these signs, if it has one there.
    pub fn choice<E>(
        &self,
        mut sign: impl FnMut(&Multivariate) -> std::result::Result<Ordering, E>,
    ) -> std::result::Result<Option<&Formula>, E> {
        let mut rule = self;
        while let Rule::Test(test, branches) = rule {
            let sign = sign(test)?;
            match branches.iter().find(|(signs, _)| signs.contains(&sign)) {
                Some((_, next)) => rule = next,
                None => return Ok(None),
            }
        }
        Ok(match rule {
            Rule::Choice(choice) => Some(choice),
            _ => None,
        })
    }

    /// The regions on which it has one formula, or none.
    pub fn leaves(&self) -> Vec<(System, Option<&Formula>)> {
        let mut leaves = Vec::new();
        let mut pending = vec![(System::default(), self)];
        while let Some((region, rule)) = pending.pop() {
            match rule {
                Rule::Choice(choice) => leaves.push((region, Some(choice))),
                Rule::Unknown => leaves.push((region, None)),
                Rule::Test(test, branches) => {
                    for (signs, next) in branches.iter().rev() {
                        pending.push((region.clone().with(test, signs), next));
                    }
                }
            }
        }
        leaves
    }

    /// Those that it depends on, with repeats. Nothing if somewhere it has no formula.
    pub fn variables(&self) -> Option<Vec<usize>> {
        match self {
            Rule::Choice(choice) => Some(choice.variables()),
            Rule::Unknown => None,
            Rule::Test(test, branches) => {
                let mut variables = test.variables();
                for (_, rule) in branches {
                    variables.extend(rule.variables()?);
                }
                Some(variables)
            }
        }
    }
}

/// That these moves lie in their intervals, as far as the ends are polynomials.
pub fn within_intervals(game: &Continuous, decisions: impl Iterator<Item = usize>) -> System {
    let mut system = System::default();
    for decision in decisions {
        let chosen = Formula::variable(variable(decision));
        let ends = game.decisions[decision].interval();
        for margin in ends.map_or(Vec::new(), |ends| margins(&chosen, ends)) {
            system.nonnegative.extend(margin.as_multivariate().cloned());
        }
    }
    system
}

struct Unfolder<'a> {
    trace: Trace<'a>,
    known: Vec<(Multivariate, Ordering)>,
    tests_left: usize,
    control: &'a Control,
}

impl Unfolder<'_> {
    /// On a set of histories, in which the tests have the known signs.
    fn rule(&mut self, histories: &System) -> Result<Rule> {
        self.control.check()?;
        let test = match (self.trace)(&self.known)? {
            Step::Choice(choice) => return Ok(Rule::Choice(choice)),
            Step::Question(test) if self.tests_left > 0 && self.known.len() < MAX_DEPTH => test,
            _ => return Ok(Rule::Unknown),
        };
        self.tests_left -= 1;

        let mut by_sign = Vec::new();
        for sign in [Ordering::Less, Ordering::Equal, Ordering::Greater] {
            let Some(part) = narrowed(histories, &test, &(sign..=sign), self.control)? else {
                continue;
            };
            self.known.push((test.clone(), sign));
            by_sign.push((sign, self.rule(&part)?));
            self.known.pop();
        }

        // Signs that lead to the same rule share a branch, and a test with one branch is none.
        let rule_for = |sign: Ordering| Some(&by_sign.iter().find(|own| own.0 == sign)?.1);
        let mut branches = Vec::new();
        for signs in runs_of_signs(|a, b| rule_for(a) == rule_for(b)) {
            branches.extend(rule_for(*signs.start()).map(|rule| (signs, rule.clone())));
        }
        Ok(match &branches[..] {
            [] => Rule::Unknown,
            [(_, only)] => only.clone(),
            _ => Rule::Test(test, branches),
        })
    }
}
