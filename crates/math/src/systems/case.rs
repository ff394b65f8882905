//! One case of a system, with its linear equations solved and substituted.

use super::point::Place;
use super::{Interval, Point, System};
use crate::linear::{Scaled, make_primitive};
use crate::polynomial::{Monomial, Multivariate};
use crate::{Control, Rational, Result};

#[derive(Clone)]
pub struct Case {
    /// In the variables that are left, numbered afresh.
    pub system: System,
    /// The first number of each variable that is left.
    names: Vec<usize>,
    /// Each of the first variables, in terms of those that are left.
    origin: Vec<Multivariate>,
    /// Boxes that hold every solution of interest.
    pub regions: Vec<Vec<Interval>>,
}

/// The positive multiple whose coefficients are coprime integers.
pub fn primitive(polynomial: &Multivariate) -> Multivariate {
    let mut whole = Scaled::new(polynomial.terms().iter().map(|term| &term.1)).numerators;
    make_primitive(&mut whole);
    match whole.into_iter().next() {
        Some(leading) => polynomial.scaled(&(Rational::from(leading) / polynomial.leading()).abs()),
        None => Multivariate::ZERO,
    }
}

/// With `values[k]` in the place of each variable `k`, all at once.
pub fn compose(polynomial: &Multivariate, values: &[Multivariate]) -> Multivariate {
    let term = |(monomial, coefficient): &(Monomial, Rational)| {
        let start = Multivariate::constant(coefficient.clone());
        monomial
            .powers()
            .fold(start, |product, (variable, exponent)| match exponent {
                1 => product * &values[variable],
                _ => product * values[variable].pow(exponent),
            })
    };
    polynomial.terms().iter().map(term).sum()
}

/// The coefficients of the variables in a linear polynomial, and the value that their sum has where it is zero.
pub fn linear_parts(polynomial: &Multivariate, variables: &[usize]) -> (Vec<Rational>, Rational) {
    let slopes = variables
        .iter()
        .map(|&variable| polynomial.coefficient(&Monomial::power(variable, 1)));
    (
        slopes.collect(),
        -polynomial.coefficient(&Monomial::default()),
    )
}

impl Case {
    pub fn new(system: &System, regions: Vec<Vec<Interval>>) -> Case {
        let names: Vec<usize> = (0..system.variables).collect();
        Case {
            system: system.clone(),
            origin: names.iter().map(|&k| Multivariate::variable(k)).collect(),
            names,
            regions,
        }
    }

    pub fn changed(&self, change: impl FnOnce(&mut System)) -> Case {
        let mut case = self.clone();
        change(&mut case.system);
        case
    }

    pub fn with_zero(&self, polynomial: Multivariate) -> Case {
        self.changed(|system| system.zero.push(polynomial))
    }

    pub fn with_value(&self, variable: usize, value: Rational) -> Case {
        self.with_zero(Multivariate::variable(variable) - Multivariate::constant(value))
    }

    /// The cases in which one of the chosen weak inequalities is the first that is tight, and last that in which none is.
    pub fn faces(&self, chosen: &dyn Fn(&Multivariate) -> bool) -> Vec<Case> {
        let mut faces = Vec::new();
        let mut inside = self.clone();
        for bound in self.system.nonnegative.iter().filter(|own| chosen(own)) {
            faces.push(inside.with_zero(bound.clone()));
            inside.system.nonnegative.retain(|other| other != bound);
            inside.system.positive.push(bound.clone());
        }
        faces.push(inside);
        faces
    }

    pub fn point(&self, place: Place) -> Point {
        Point::new(place, &self.origin)
    }

    /// The case as conditions on the first variables.
    pub fn conditions(&self) -> System {
        let named =
            |polynomial: &Multivariate| polynomial.renamed(&|variable| self.names[variable]);
        let mut conditions = self.system.map(self.origin.len(), &named);
        let solved = self
            .origin
            .iter()
            .enumerate()
            .map(|(k, value)| Multivariate::variable(k) - named(value));
        conditions
            .zero
            .extend(solved.filter(|equation| !equation.is_zero()));
        conditions
    }

    /// Removes what is trivial, repeated or linear. Says whether there may still be solutions.
    pub fn simplify(&mut self, control: &Control) -> Result<bool> {
        loop {
            while let Some(place) = self
                .system
                .zero
                .iter()
                .position(|equation| equation.degree() == 1)
            {
                control.check()?;
                let equation = self.system.zero.remove(place);
                self.eliminate(&equation);
            }
            if !tidy(&mut self.system) {
                return Ok(false);
            }
            if self
                .system
                .zero
                .iter()
                .all(|equation| equation.degree() > 1)
            {
                return Ok(true);
            }
        }
    }

    /// Solves a linear equation for its last variable.
    fn eliminate(&mut self, equation: &Multivariate) {
        let variable = equation.variables().pop().unwrap_or(0);
        let parts = equation.coefficients_in(variable);
        let value = parts[0].scaled(&-parts[1].leading().recip());
        let replaced = |polynomial: &Multivariate| match polynomial.variables() {
            own if own.last().is_none_or(|&last| last < variable) => polynomial.clone(),
            _ => polynomial
                .substitute(variable, &value)
                .renamed(&|k| k - usize::from(k > variable)),
        };
        self.system = self.system.map(self.system.variables - 1, &replaced);
        self.origin = self.origin.iter().map(replaced).collect();
        self.names.remove(variable);
        for region in &mut self.regions {
            region.remove(variable);
        }
    }
}

fn tidy(system: &mut System) -> bool {
    let System {
        zero,
        nonnegative,
        positive,
        ..
    } = system;
    let fails = |all: &[Multivariate], test: fn(&Rational) -> bool| {
        all.iter()
            .filter_map(Multivariate::as_constant)
            .any(|own| !test(&own))
    };
    if fails(zero, Rational::is_zero)
        || fails(nonnegative, |own| !own.is_negative())
        || fails(positive, Rational::is_positive)
    {
        return false;
    }
    let distinct = |all: &mut Vec<Multivariate>| {
        for own in std::mem::take(all)
            .iter()
            .filter(|own| own.degree() > 0)
            .map(primitive)
        {
            all.extend(Some(own).filter(|own| !all.contains(own)));
        }
    };
    distinct(nonnegative);
    distinct(positive);
    zero.extend(
        nonnegative
            .iter()
            .filter(|&own| nonnegative.contains(&-own))
            .cloned(),
    );
    zero.iter_mut()
        .filter(|own| own.leading().is_negative())
        .for_each(|own| *own = -&*own);
    distinct(zero);
    let vanishes = |own: &Multivariate| zero.contains(own) || zero.contains(&-own);
    if positive
        .iter()
        .any(|own| vanishes(own) || positive.contains(&-own) || nonnegative.contains(&-own))
    {
        return false;
    }
    nonnegative.retain(|own| !vanishes(own) && !positive.contains(own));
    true
}
