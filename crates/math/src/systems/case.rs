//! One case of a system, with its linear equations solved and substituted.

use super::place::Place;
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

    pub fn names(&self) -> &[usize] {
        &self.names
    }

    pub fn origin(&self) -> &[Multivariate] {
        &self.origin
    }

    /// A polynomial in the first variables, in terms of those that are left.
    pub fn inside(&self, polynomial: &Multivariate) -> Multivariate {
        polynomial.compose(&self.origin)
    }

    /// Forgets all but so many of the first variables. An equation is solved for its last, so none depends on the others.
    pub fn showing(mut self, variables: usize) -> Case {
        self.origin.truncate(variables);
        self
    }

    /// Those that are left, but were forgotten.
    pub fn hidden_variables(&self) -> Vec<usize> {
        let shown = self.names.partition_point(|&name| name < self.origin.len());
        (shown..self.names.len()).collect()
    }

    /// The case without a hidden variable, and with this system in the others.
    pub fn projected(&self, variable: usize, system: System) -> Case {
        let mut case = Case {
            system,
            names: self.names.clone(),
            origin: self.origin.clone(),
            regions: self.regions.clone(),
        };
        case.forget(variable);
        case
    }

    fn forget(&mut self, variable: usize) {
        self.names.remove(variable);
        for region in &mut self.regions {
            region.remove(variable);
        }
    }

    pub fn point(&self, place: Place) -> Point {
        Point::new(place, &self.origin)
    }

    /// The case as conditions on the first variables.
    pub fn conditions(&self) -> System {
        let mut conditions = self
            .system
            .map(self.origin.len(), &|own| self.with_first_names(own));
        for (variable, value) in self.origin.iter().enumerate() {
            let equation = Multivariate::variable(variable) - self.with_first_names(value);
            if !equation.is_zero() {
                conditions.zero.push(equation);
            }
        }
        conditions
    }

    fn with_first_names(&self, polynomial: &Multivariate) -> Multivariate {
        polynomial.renamed(&|variable| self.names[variable])
    }

    fn linear_equation(&self) -> Option<usize> {
        self.system.zero.iter().position(|own| own.degree() == 1)
    }

    /// Removes what is trivial, repeated or linear. Says whether there may still be solutions.
    pub fn simplify(&mut self, control: &Control) -> Result<bool> {
        loop {
            while let Some(place) = self.linear_equation() {
                control.check()?;
                let equation = self.system.zero.remove(place);
                self.eliminate(&equation);
            }
            if !tidy(&mut self.system) {
                return Ok(false);
            }

            // Two opposite inequalities may have become a new equation.
            if self.linear_equation().is_none() {
                return Ok(true);
            }
        }
    }

    /// Solves a linear equation for its last variable.
    fn eliminate(&mut self, equation: &Multivariate) {
        let variable = equation.variables().pop().unwrap_or(0);
        let parts = equation.coefficients_in(variable);
        let value = parts[0].scaled(&-parts[1].leading().recip());
        let left = self.system.variables - 1;
        self.system = self.system.map(left, &|own| without(own, variable, &value));
        for own in &mut self.origin {
            *own = without(own, variable, &value);
        }
        self.forget(variable);
    }
}

/// With `value` in the place of a variable, and the later variables numbered one lower.
fn without(polynomial: &Multivariate, variable: usize, value: &Multivariate) -> Multivariate {
    if polynomial
        .variables()
        .last()
        .is_none_or(|&last| last < variable)
    {
        return polynomial.clone();
    }
    polynomial
        .substitute(variable, value)
        .renamed(&|k| k - usize::from(k > variable))
}

/// Leaves each condition once, and none that another evidently implies. Says whether there may still be solutions.
pub fn tidy(system: &mut System) -> bool {
    let System {
        zero,
        nonnegative,
        positive,
        ..
    } = system;
    if constants(zero).any(|own| !own.is_zero())
        || constants(nonnegative).any(|own| own.is_negative())
        || constants(positive).any(|own| !own.is_positive())
    {
        return false;
    }
    deduplicate(nonnegative);
    deduplicate(positive);

    // Opposite weak inequalities are an equation, and an equation's sign does not matter.
    for own in nonnegative.iter() {
        if nonnegative.contains(&-own) {
            zero.push(own.clone());
        }
    }
    for own in zero.iter_mut().filter(|own| own.leading().is_negative()) {
        *own = -&*own;
    }
    deduplicate(zero);

    // A strict inequality contradicts its equation and its opposite, and implies its weak form.
    for own in positive.iter() {
        let opposite = -own;
        if vanishes(own, zero) || positive.contains(&opposite) || nonnegative.contains(&opposite) {
            return false;
        }
    }
    nonnegative.retain(|own| !vanishes(own, zero) && !positive.contains(own));
    true
}

fn constants(polynomials: &[Multivariate]) -> impl Iterator<Item = Rational> {
    polynomials.iter().filter_map(Multivariate::as_constant)
}

fn vanishes(polynomial: &Multivariate, equations: &[Multivariate]) -> bool {
    equations.contains(polynomial) || equations.contains(&-polynomial)
}

/// Drops the constants, and keeps one of the polynomials that are positive multiples of each other.
fn deduplicate(polynomials: &mut Vec<Multivariate>) {
    let all = std::mem::take(polynomials);
    for own in all.iter().filter(|own| own.degree() > 0).map(primitive) {
        if !polynomials.contains(&own) {
            polynomials.push(own);
        }
    }
}
