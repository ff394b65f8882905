//! All equilibria of a simultaneous move with concave quadratic payoffs: a linear complementarity problem on a box.
//!
//! Each action is at its lower end, at its upper end, or where its marginal payoff is zero. Unless the equilibrium is
//! known to be unique, every combination is tried.

use super::scope::Scope;
use super::stretches::Ends;
use super::uniqueness::unique_equilibrium;
use crate::set::Components;
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::{Error, Rational, Result};

/// The most combinations that are tried.
const MAX_CASES: usize = 20_000;

/// One continuous action.
#[derive(Clone)]
pub(super) struct Unknown {
    pub variable: usize,
    pub ends: Ends,
    /// The slope of its player's payoff in it.
    pub marginal: Formula,
}

/// Where an action lies in its interval.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Low,
    Inside,
    High,
}

pub(super) const PLACES: [Place; 3] = [Place::Low, Place::Inside, Place::High];

/// Isolated equilibria and corners, with the connected piece of each.
#[derive(Default)]
pub(super) struct Corners {
    pub points: Vec<Vec<Formula>>,
    /// Each connected set, by the places of its points.
    sets: Vec<Vec<usize>>,
    pub is_continuum: bool,
}

impl Corners {
    /// Adds the corners of one connected set.
    fn add(&mut self, scope: &mut Scope, set: Vec<Vec<Formula>>) -> Result<()> {
        let mut members = Vec::new();
        for corner in set {
            members.push(self.index_of(scope, corner)?);
        }
        self.is_continuum |= members.iter().any(|&member| member != members[0]);
        self.sets.push(members);
        Ok(())
    }

    pub fn components(&self) -> Components {
        Components::joining(self.points.len(), self.sets.iter().map(Vec::as_slice))
    }

    /// A point that is new is added.
    fn index_of(&mut self, scope: &mut Scope, point: Vec<Formula>) -> Result<usize> {
        for (index, known) in self.points.iter().enumerate() {
            if scope.are_equal(known, &point)? {
                return Ok(index);
            }
        }
        let index = self.points.len();
        self.points.push(point);
        Ok(index)
    }
}

/// The unknowns come in the order of their variables.
pub(super) fn is_unknown(unknowns: &[Unknown], variable: usize) -> bool {
    let place = unknowns.binary_search_by_key(&variable, |own| own.variable);
    place.is_ok()
}

/// Whether the marginals are linear in the unknowns.
pub(super) fn is_linear(unknowns: &[Unknown]) -> bool {
    unknowns.iter().all(|own| {
        own.marginal.is_rational()
            && degree_in(unknowns, own.marginal.numerator()) <= 1
            && degree_in(unknowns, own.marginal.denominator()) == 0
    })
}

/// In all of them together.
fn degree_in(unknowns: &[Unknown], polynomial: &Multivariate) -> usize {
    let mut highest = 0;
    for (monomial, _) in polynomial.terms() {
        let powers = monomial
            .powers()
            .filter(|power| is_unknown(unknowns, power.0));
        highest = highest.max(powers.map(|power| power.1).sum());
    }
    highest
}

/// Whether no earlier move or parameter enters the problem.
fn is_self_contained(unknowns: &[Unknown]) -> bool {
    let formulas = unknowns
        .iter()
        .flat_map(|own| own.ends.high.iter().chain([&own.ends.low, &own.marginal]));
    let mut variables = formulas.flat_map(Formula::variables);
    variables.all(|variable| is_unknown(unknowns, variable))
}

/// The unknowns come in the order of their variables. Nothing if the equilibria might fill a ray, which no corners span.
pub(super) fn equilibria(scope: &mut Scope, unknowns: &[Unknown]) -> Result<Option<Corners>> {
    let unique = unique_equilibrium(scope, unknowns)?;
    if unique.is_none() && unknowns.iter().any(|own| own.ends.high.is_none()) {
        return Ok(None);
    }
    let mut cases = CaseEnumeration {
        scope,
        unknowns,
        found: Corners::default(),
        tried: 0,
    };
    let start = Case {
        values: unknowns
            .iter()
            .map(|own| Formula::variable(own.variable))
            .collect(),
        marginals: unknowns.iter().map(|own| own.marginal.clone()).collect(),
        free: unknowns.iter().map(|own| own.variable).collect(),
        places: Vec::new(),
    };
    match unique {
        Some(unique) if is_self_contained(unknowns) => {
            let point = unique.values.into_iter().map(Formula::from).collect();
            cases.found.add(cases.scope, vec![point])?;
        }
        // It was found in numbers, at the trial values. Its one case gives it in formulas.
        Some(unique) => cases.branch(&start, Some(&unique.places))?,
        None => {}
    }
    if cases.found.points.is_empty() {
        cases.branch(&start, None)?;
    }
    Ok(Some(cases.found))
}

/// The actions and marginals once the first actions are placed, in terms of the variables that are still free.
#[derive(Clone)]
struct Case {
    values: Vec<Formula>,
    marginals: Vec<Formula>,
    free: Vec<usize>,
    places: Vec<Place>,
}

impl Case {
    /// Puts a formula in the place of a free variable.
    fn eliminate(&mut self, variable: usize, solution: &Formula) -> Result<()> {
        for formula in self.values.iter_mut().chain(&mut self.marginals) {
            if formula.numerator().degree_in(variable) > 0 {
                *formula = formula.substitute(variable, solution)?;
            }
        }
        self.free.retain(|&other| other != variable);
        Ok(())
    }
}

struct CaseEnumeration<'a, 'b> {
    scope: &'a mut Scope<'b>,
    unknowns: &'a [Unknown],
    found: Corners,
    tried: usize,
}

impl CaseEnumeration<'_, '_> {
    /// Tries each place for the actions that have none yet, or `only` the one that is given for each.
    fn branch(&mut self, case: &Case, only: Option<&[Place]>) -> Result<()> {
        let next = case.places.len();
        let Some(unknown) = self.unknowns.get(next) else {
            let mut corners = Vec::new();
            self.corners(case, 0, &mut corners)?;
            return self.found.add(self.scope, corners);
        };
        for place in PLACES {
            if only.is_some_and(|places| places[next] != place) {
                continue;
            }
            let equation = match (place, &unknown.ends.high) {
                (Place::Low, _) => &case.values[next] - &unknown.ends.low,
                (Place::Inside, _) => case.marginals[next].clone(),
                (Place::High, Some(high)) => &case.values[next] - high,
                (Place::High, None) => continue,
            };
            let Some(mut case) = self.impose(case, &equation)? else {
                continue;
            };
            case.places.push(place);
            if only.is_some() || self.is_possible(&case)? {
                self.branch(&case, only)?;
            }
        }
        Ok(())
    }

    /// The case in which a linear formula is zero too. Nothing if it cannot be.
    fn impose(&mut self, case: &Case, equation: &Formula) -> Result<Option<Case>> {
        self.tried += 1;
        self.scope
            .control
            .report("cases", self.tried as u64, None)?;
        if self.tried > MAX_CASES {
            return Err(Error::Limit(format!(
                "this game may have several equilibria, and finding them all takes more than {MAX_CASES} cases, which is the limit"
            )));
        }

        // It is solved for the first free variable on which it depends.
        for &variable in &case.free {
            if equation.numerator().degree_in(variable) == 0 {
                continue;
            }
            let slope = equation.derivative(variable);
            if self.scope.sign(&slope)?.is_ne() {
                let mut narrower = case.clone();
                narrower.eliminate(variable, &(Formula::variable(variable) - equation / slope))?;
                return Ok(Some(narrower));
            }
        }

        // Without one, it holds always or never.
        let constant = equation.fix(&|k| case.free.contains(&k).then_some(Rational::ZERO));
        let sign = self.scope.sign(constant.as_ref().unwrap_or(equation))?;
        Ok(sign.is_eq().then(|| case.clone()))
    }

    /// What must not be negative: each action's distance from its two ends, and the marginal that holds it at one.
    fn slacks(&self, case: &Case) -> Vec<Formula> {
        let mut slacks = Vec::with_capacity(3 * self.unknowns.len());
        for (k, unknown) in self.unknowns.iter().enumerate() {
            slacks.push(&case.values[k] - &unknown.ends.low);
            slacks.extend(
                unknown
                    .ends
                    .high
                    .as_ref()
                    .map(|high| high - &case.values[k]),
            );
            slacks.push(match case.places.get(k) {
                Some(Place::Low) => -&case.marginals[k],
                Some(Place::High) => case.marginals[k].clone(),
                _ => Rational::ZERO.into(),
            });
        }
        slacks
    }

    /// Whether none of the slacks that are already determined is negative.
    fn is_possible(&mut self, case: &Case) -> Result<bool> {
        for slack in self.slacks(case) {
            let is_determined = !slack.variables().iter().any(|k| case.free.contains(k));
            if is_determined && self.scope.sign(&slack)?.is_lt() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Adds the corners of a case's polytope, by setting slacks to zero, from the `first` on, until nothing is free.
    fn corners(
        &mut self,
        case: &Case,
        first: usize,
        corners: &mut Vec<Vec<Formula>>,
    ) -> Result<()> {
        if !self.is_possible(case)? {
            return Ok(());
        }
        if case.free.is_empty() {
            corners.push(case.values.clone());
            return Ok(());
        }
        for (index, slack) in self.slacks(case).iter().enumerate().skip(first) {
            if slack.degree() > 0
                && let Some(face) = self.impose(case, slack)?
                && face.free.len() < case.free.len()
            {
                self.corners(&face, index + 1, corners)?;
            }
        }
        Ok(())
    }
}
