//! An equilibrium as a finite fixed point in the moments.
//!
//! A best response is a formula in the type and the moments, cut off at the ends of its interval. The floats say which
//! ends bind, and near which solution of its equations the fixed point lies.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::super::{Derivation, Unknown};
use super::iteration::Sketch;
use super::responses::{Agent, Problem, Rivals};
use selten_game::continuous::{Law, variable};
use selten_game::continuous_types::{Profile, Strategy};
use selten_math::algebraic::rational_between;
use selten_math::elementary::Point;
use selten_math::numeric::max_norm;
use selten_math::piecewise::{NEGATIVE, POSITIVE, Piecewise, Regions, ZERO, no_polynomial};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::{System, unless_too_hard};
use selten_math::{Control, Rational, Real, Result};

use super::moments::{Moment, Moments};

/// As shares of an unknown: how far the floats may be off, and how far two may differ that are taken to be the same.
const ERROR: f64 = 1e-6;
const SAME: f64 = 1e-9;
/// The most unknowns of curved equations that are solved exactly.
const MAX_EXACT_UNKNOWNS: usize = 6;

impl Moments {
    /// The equilibrium that some sketches come near to. It is a limit if a best response has no formula.
    pub fn exactly(
        &self,
        problem: &Problem,
        sketches: &[Sketch],
        rivals: &Rivals,
    ) -> Result<(Profile, Derivation)> {
        let mut system = FixedPoint {
            problem,
            point: rivals.point.clone(),
            derivation: Derivation::default(),
        };
        for moment in &self.moments {
            let own = &problem.agents[moment.agent];
            let action = Formula::variable(own.decision.map_or(0, variable));
            system
                .derivation
                .unknowns
                .push(Unknown::Moment(moment.product(own, &action)?));
        }
        let mut rules = Vec::new();
        for (agent, sketch) in sketches.iter().enumerate() {
            rules.push(system.rule(agent, sketch, &self.marginals[agent], rivals)?);
        }

        // Each moment must be that of the best responses.
        let mut is_integrated = true;
        for (unknown, moment) in system.unknowns().zip(&self.moments) {
            match unless_too_hard(system.integral(moment, &rules[moment.agent]))? {
                Some(mean) => system
                    .derivation
                    .equations
                    .push(Formula::variable(unknown) - mean),
                None => is_integrated = false,
            }
        }
        let exact = if is_integrated {
            system.solution()?
        } else {
            None
        };
        let floats = || {
            system.point[system.unknowns()]
                .iter()
                .map(|&own| own.into())
                .collect()
        };
        system.derivation.values = exact.unwrap_or_else(floats);
        Ok((system.profile(&rules)?, system.derivation))
    }
}

/// A best response in the unknowns: one more action than it has cutoffs.
#[derive(Default)]
struct Rule {
    cutoffs: Vec<Multivariate>,
    actions: Vec<Formula>,
}

struct FixedPoint<'a> {
    problem: &'a Problem<'a>,
    /// The floats of the unknowns, after the game's variables.
    point: Vec<f64>,
    derivation: Derivation,
}

impl FixedPoint<'_> {
    fn unknowns(&self) -> Range<usize> {
        self.problem.game.spare_variable()..self.point.len()
    }

    /// Where an unknown must lie.
    fn bracket(&self, unknown: usize, share: f64) -> Result<[Rational; 2]> {
        let value = self.point[unknown];
        let radius = share
            * value
                .abs()
                .max(1e-4 * max_norm(&self.point))
                .max(f64::MIN_POSITIVE);
        let end = |from: f64, to: f64| {
            rational_between(&from.into(), &to.into()).ok_or_else(no_polynomial)
        };
        Ok([
            end(value - 2.0 * radius, value - radius)?,
            end(value + radius, value + 2.0 * radius)?,
        ])
    }

    /// Where the unknowns among some variables lie.
    fn near(&self, variables: &[usize]) -> Result<System> {
        let mut region = System::default();
        for unknown in self.unknowns().filter(|own| variables.contains(own)) {
            for (end, signs) in self
                .bracket(unknown, ERROR)?
                .into_iter()
                .zip([POSITIVE, NEGATIVE])
            {
                region = region.with(
                    &(Multivariate::variable(unknown) - Multivariate::from(end)),
                    &signs,
                );
            }
        }
        Ok(region)
    }

    fn rule(
        &mut self,
        agent: usize,
        sketch: &Sketch,
        marginal: &Formula,
        rivals: &Rivals,
    ) -> Result<Rule> {
        let own = &self.problem.agents[agent];
        let mut rule = Rule::default();
        let Some(decision) = own.decision else {
            rule.actions.push(Rational::ZERO.into());
            return Ok(rule);
        };
        self.derivation.marginals.push((decision, marginal.clone()));
        let (low, high) = self.problem.game.decisions[decision]
            .interval()
            .ok_or_else(no_polynomial)?;
        let end = |action: f64| match action == own.ends.0 {
            true => Some(low.clone()),
            false => high.filter(|_| action == own.ends.1).cloned(),
        };

        let [first, second] = sketch.chances;
        let middle = sketch.values[sketch.values.len() / 2];
        let stretches = [
            (0.0, first, sketch.outer[0]),
            (first, second, middle),
            (second, 1.0, sketch.outer[1]),
        ];
        let mut last_end = None;
        for (from, to, action) in stretches.into_iter().filter(|own| own.1 - own.0 > SAME) {
            let own_type = own.type_at(from + 0.47 * (to - from))?;
            let action = self.problem.best(agent, own_type, rivals, action)?;
            let formula = match end(action) {
                Some(end) => end,
                None => self.interior(own, marginal, own_type, action)?,
            };
            if end(action).is_none() {
                self.derivation.forms.push((decision, formula.clone()));
            }

            // At a cutoff, the slope is zero at the end that is left.
            if let Some(((draw, _), bound)) = own
                .draw
                .zip(end(action).or(last_end))
                .filter(|_| !rule.actions.is_empty())
            {
                let cutoff = Multivariate::variable(self.point.len());
                self.point.push(own.type_at(from)?);
                self.derivation.unknowns.push(Unknown::Cutoff { decision });
                let there = marginal
                    .substitute(variable(decision), &bound)
                    .map_err(|_| no_polynomial())?;
                self.derivation
                    .equations
                    .push(there.substitute(variable(draw), &cutoff.clone().into())?);
                rule.cutoffs.push(cutoff);
            }
            last_end = end(action);
            rule.actions.push(formula);
        }
        Ok(rule)
    }

    /// The formula of the zero of the slope at which a type takes this action.
    fn interior(
        &self,
        agent: &Agent,
        marginal: &Formula,
        own_type: f64,
        action: f64,
    ) -> Result<Formula> {
        let control = self.problem.control;
        let chosen = agent.decision.map_or(0, variable);
        let mut point = self.point.clone();
        let mut region = self.near(&marginal.variables())?;
        if let Some((draw, _)) = agent.draw {
            point[variable(draw)] = own_type;
        }
        if action > 0.0 {
            region = region.with(&Multivariate::variable(chosen), &POSITIVE);
        }
        let mut regions = Regions::new(control);
        regions.generic = marginal
            .variables()
            .into_iter()
            .filter(|&own| own != chosen)
            .collect();
        for factor in marginal.zero_factors(control)?.ok_or_else(no_polynomial)? {
            let zeros = match Formula::from(factor.clone()).as_linear(chosen) {
                Some((slope, _)) if slope.is_zero() => continue,
                Some((slope, rest)) => vec![-rest / slope],
                None => {
                    let sections =
                        regions.sections(&region.clone().with(&factor, &ZERO), chosen)?;
                    sections
                        .into_iter()
                        .flat_map(|own| [own.low, own.high])
                        .flatten()
                        .map(|end| end.value)
                        .collect()
                }
            };
            let is_right =
                |own: &Formula| (own.at_f64(&point) - action).abs() <= ERROR * action.abs() + SAME;
            if let Some(found) = zeros.into_iter().find(is_right) {
                return Ok(found);
            }
        }
        Err(no_polynomial())
    }

    /// The moment of a best response.
    fn integral(&self, moment: &Moment, rule: &Rule) -> Result<Formula> {
        let agent = &self.problem.agents[moment.agent];
        let Some((draw, distribution)) = agent.draw else {
            return moment.product(agent, &rule.actions[0]);
        };
        let regions = Regions::new(self.problem.control);
        let law = Law::Fixed(distribution.clone());
        let own = Formula::variable(variable(draw));
        let density = law.density(&own, &regions)?.ok_or_else(no_polynomial)?;
        let mut integrand = Piecewise::default();
        for case in Strategy::by_cutoffs(variable(draw), &rule.cutoffs, &rule.actions).cases {
            let near = self.near(&[case.region.occurring(), case.action.variables()].concat())?;
            for part in law.supporting(&own, &near.and(&case.region), &regions)? {
                integrand.push(part, moment.product(agent, &case.action)?);
            }
        }
        let mean = regions.integral(regions.product(&integrand, &density)?, &[variable(draw)])?;
        mean.formula_at(&Point {
            values: &|own| {
                Rational::from_f64(self.point[own])
                    .unwrap_or_default()
                    .into()
            },
            control: self.problem.control,
        })
    }

    /// The exact values of the unknowns, if they are short fractions or the equations are polynomial.
    fn solution(&self) -> Result<Option<Vec<Real>>> {
        let mut fractions = vec![Rational::ZERO; self.unknowns().start];
        for unknown in self.unknowns() {
            let [low, high] = self.bracket(unknown, SAME)?.map(Real::from);
            fractions.push(rational_between(&low, &high).ok_or_else(no_polynomial)?);
        }
        let equations = &self.derivation.equations;
        if equations
            .iter()
            .all(|own| own.at(&fractions).is_some_and(|own| own.is_zero()))
        {
            return Ok(Some(
                fractions.drain(self.unknowns()).map(Real::from).collect(),
            ));
        }

        // Unknowns with the same floats are taken to be one, which is measured from 0 to 1 along its bracket.
        let mut distinct: Vec<usize> = Vec::new();
        let mut images = vec![Multivariate::ZERO; self.unknowns().start];
        for unknown in self.unknowns() {
            let value = self.point[unknown];
            let same = distinct
                .iter()
                .position(|&own| (self.point[own] - value).abs() <= SAME * value.abs());
            distinct.extend(same.is_none().then_some(unknown));
            let place = same.unwrap_or(distinct.len() - 1);
            let [low, high] = self.bracket(distinct[place], ERROR)?;
            images.push(
                Multivariate::variable(place).scaled(&(high - &low)) + Multivariate::from(low),
            );
        }
        let tops = equations.iter().map(|own| {
            Some(
                own.parts()[0]
                    .as_multivariate()?
                    .compose(&images)
                    .primitive(),
            )
        });
        let Some(zero) = tops.unique().collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        let found = only_solution(
            zero,
            distinct.len(),
            &images[self.unknowns()],
            self.problem.control,
        );
        Ok(unless_too_hard(found)?.flatten())
    }

    /// Each coefficient of a polynomial strategy becomes one number.
    fn profile(&self, rules: &[Rule]) -> Result<Profile> {
        let mut profile = Profile::blank(self.problem.game);
        for (agent, rule) in self.problem.agents.iter().zip(rules) {
            let Some(decision) = agent.decision else {
                continue;
            };
            let own = agent.draw.map_or(0, |own| variable(own.0));
            let mut actions = Vec::new();
            for action in &rule.actions {
                actions.push(self.with_numbers(action, own, &mut profile)?);
            }
            let mut cutoffs = Vec::new();
            // A cutoff that is rounded is moved a little, so that the formula beside it stays inside the interval.
            let is_rounded = !self.derivation.values.iter().all(Real::is_exact);
            let draw = agent.draw.filter(|_| is_rounded);
            let step = SAME * draw.map_or(0.0, |own| own.1.scale());
            for (cutoff, below) in rule.cutoffs.iter().zip(&rule.actions) {
                let step = if below.depends_on(own) { -step } else { step };
                let mut cutoff = Formula::from(cutoff.clone());
                cutoff += &Rational::from_f64(step).unwrap_or_default().into();
                cutoffs.push(self.number(&cutoff, &mut profile)?);
            }
            profile.strategies[decision] = Strategy::by_cutoffs(own, &cutoffs, &actions);
        }
        Ok(profile)
    }

    /// An action in the variable `own`, and in constants of the profile.
    fn with_numbers(&self, action: &Formula, own: usize, profile: &mut Profile) -> Result<Formula> {
        let [top, bottom] = action.parts();
        if bottom.depends_on(own) {
            let top = self.with_numbers(&top, own, profile)?;
            return top.checked_div(&self.with_numbers(&bottom, own, profile)?);
        }
        let Some(coefficients) = action.coefficients_in(own) else {
            let mut numbers = FxHashMap::default();
            for unknown in self.unknowns().filter(|&k| action.depends_on(k)) {
                numbers.insert(unknown, self.number(&Formula::variable(unknown), profile)?);
            }
            return action.compose(&|k| numbers.get(&k).cloned().map(Formula::from));
        };
        let mut sum = Multivariate::ZERO;
        for coefficient in coefficients.iter().rev() {
            sum = sum * Multivariate::variable(own) + self.number(coefficient, profile)?;
        }
        Ok(sum.into())
    }

    /// The value of a formula in the unknowns. One that is irrational joins the profile's constants, unless it is there.
    fn number(&self, formula: &Formula, profile: &mut Profile) -> Result<Multivariate> {
        let first = self.unknowns().start;
        let point = Point {
            values: &|own| self.derivation.values[own - first].clone(),
            control: self.problem.control,
        };
        let value = point.value(formula)?.ok_or_else(no_polynomial)?;
        if let Some(exact) = value.as_rational() {
            return Ok(exact.clone().into());
        }
        let known = profile
            .constants
            .iter()
            .position(|own| own.compare(&value).is_eq());
        let place = known.unwrap_or(profile.constants.len());
        profile.constants.extend(known.is_none().then_some(value));
        Ok(Multivariate::variable(first + place))
    }
}

/// The values of some polynomials at the solution of equations in the unit box, if there is just one.
fn only_solution(
    zero: Vec<Multivariate>,
    variables: usize,
    images: &[Multivariate],
    control: &Control,
) -> Result<Option<Vec<Real>>> {
    let mut system = System {
        variables,
        zero,
        ..System::default()
    };
    if variables > MAX_EXACT_UNKNOWNS && !system.is_linear() {
        return Ok(None);
    }
    for own in (0..variables).map(Multivariate::variable) {
        system.nonnegative.extend([Multivariate::one() - &own, own]);
    }
    let found = system.solve(control)?;
    match found.points.first().filter(|_| found.continua.is_empty()) {
        Some(point) => point.image(images).coordinates(control).map(Some),
        None => Ok(None),
    }
}
