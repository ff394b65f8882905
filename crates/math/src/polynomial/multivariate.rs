//! Sparse polynomials in numbered variables, with rational coefficients.

use std::iter::Sum;
use std::ops::{Add, Mul, Neg};

use itertools::EitherOrBoth::{Both, Left, Right};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Monomial, Polynomial};
use crate::linear::Scaled;
use crate::{Integer, Rational};

/// From this degree on, a value is summed in integers and reduced once.
const FRACTION_FREE_DEGREE: usize = 6;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Multivariate {
    /// Greatest first, each monomial once, and no coefficient zero.
    terms: Vec<(Monomial, Rational)>,
}

impl Multivariate {
    pub const ZERO: Multivariate = Multivariate { terms: Vec::new() };

    /// The sum of these terms, in any order.
    pub fn new(mut terms: Vec<(Monomial, Rational)>) -> Multivariate {
        terms.sort_by(|a, b| b.0.cmp(&a.0));
        terms.dedup_by(|later, first| {
            let same = later.0 == first.0;
            if same {
                first.1 += &later.1;
            }
            same
        });
        terms.retain(|term| !term.1.is_zero());
        Multivariate { terms }
    }

    pub fn constant(value: Rational) -> Multivariate {
        Multivariate::new(vec![(Monomial::default(), value)])
    }

    pub fn one() -> Multivariate {
        Multivariate::constant(Rational::ONE)
    }

    pub fn variable(variable: usize) -> Multivariate {
        Multivariate {
            terms: vec![(Monomial::power(variable, 1), Rational::ONE)],
        }
    }

    pub fn from_polynomial(polynomial: &Polynomial, variable: usize) -> Multivariate {
        let terms = polynomial.coefficients().iter().enumerate();
        Multivariate::new(
            terms
                .map(|(k, c)| (Monomial::power(variable, k), c.clone()))
                .collect(),
        )
    }

    /// Nothing if another variable occurs.
    pub fn as_polynomial(&self, variable: usize) -> Option<Polynomial> {
        let mut coefficients = vec![Rational::ZERO; self.degree() + 1];
        for (monomial, coefficient) in &self.terms {
            if monomial.powers().any(|power| power.0 != variable) {
                return None;
            }
            coefficients[monomial.degree()] = coefficient.clone();
        }
        Some(Polynomial::new(coefficients))
    }

    /// Greatest first.
    pub fn terms(&self) -> &[(Monomial, Rational)] {
        &self.terms
    }

    pub fn coefficient(&self, monomial: &Monomial) -> Rational {
        let place = self.terms.binary_search_by(|term| monomial.cmp(&term.0));
        place.map_or(Rational::ZERO, |place| self.terms[place].1.clone())
    }

    pub fn leading(&self) -> Rational {
        self.terms
            .first()
            .map_or(Rational::ZERO, |term| term.1.clone())
    }

    pub fn is_zero(&self) -> bool {
        self.terms.is_empty()
    }

    pub fn as_constant(&self) -> Option<Rational> {
        (self.degree() == 0).then(|| self.leading())
    }

    /// The total degree; 0 for every constant.
    pub fn degree(&self) -> usize {
        self.terms.first().map_or(0, |term| term.0.degree())
    }

    pub fn degree_in(&self, variable: usize) -> usize {
        self.terms
            .iter()
            .map(|term| term.0.exponent(variable))
            .max()
            .unwrap_or(0)
    }

    /// Those that occur, in order.
    pub fn variables(&self) -> Vec<usize> {
        let mut variables: Vec<_> = self
            .terms
            .iter()
            .flat_map(|term| term.0.powers())
            .map(|power| power.0)
            .collect();
        variables.sort_unstable();
        variables.dedup();
        variables
    }

    /// About how many machine words its coefficients fill.
    pub fn size(&self) -> usize {
        self.terms.iter().map(|term| 1 + term.1.bits() / 64).sum()
    }

    pub fn scaled(&self, factor: &Rational) -> Multivariate {
        self.times_term(&Monomial::default(), factor)
    }

    pub(super) fn times_term(&self, monomial: &Monomial, factor: &Rational) -> Multivariate {
        if factor.is_zero() {
            return Multivariate::ZERO;
        }
        Multivariate {
            terms: self
                .terms
                .iter()
                .map(|(m, c)| (m.times(monomial), c * factor))
                .collect(),
        }
    }

    /// The caller bounds the size of the result.
    pub fn pow(&self, exponent: usize) -> Multivariate {
        if let [variable] = self.variables()[..]
            && let Some(polynomial) = self.as_polynomial(variable)
        {
            return Multivariate::from_polynomial(&polynomial.pow(exponent), variable);
        }
        (0..exponent).fold(Multivariate::one(), |power, _| power * self)
    }

    pub fn derivative(&self, variable: usize) -> Multivariate {
        let once = Monomial::power(variable, 1);
        let mut terms = Vec::new();
        for (monomial, coefficient) in &self.terms {
            if let Some(lowered) = monomial.over(&once) {
                terms.push((
                    lowered,
                    coefficient * Rational::from(monomial.exponent(variable)),
                ));
            }
        }
        Multivariate { terms }
    }

    /// The coefficients of the powers of one variable, lowest first; there is at least one.
    pub fn coefficients_in(&self, variable: usize) -> Vec<Multivariate> {
        let mut coefficients = vec![Multivariate::ZERO; self.degree_in(variable) + 1];
        for (monomial, coefficient) in &self.terms {
            let rest = monomial.filtered(|own, _| own != variable);
            let part = &mut coefficients[monomial.exponent(variable)];
            part.terms.push((rest, coefficient.clone()));
        }
        coefficients
    }

    /// With `value` in the place of one variable.
    pub fn substitute(&self, variable: usize, value: &Multivariate) -> Multivariate {
        self.coefficients_in(variable)
            .iter()
            .rev()
            .fold(Multivariate::ZERO, |result, c| result * value + c)
    }

    /// With a fraction in the place of one variable, and times the power of its denominator that clears it.
    pub fn at_fraction(
        &self,
        variable: usize,
        numerator: &Multivariate,
        denominator: &Multivariate,
    ) -> Multivariate {
        let mut sum = Multivariate::ZERO;
        for (steps, coefficient) in self.coefficients_in(variable).iter().rev().enumerate() {
            sum = coefficient * denominator.pow(steps) + sum * numerator;
        }
        sum
    }

    /// With numbers in the place of those variables that `value` gives one for.
    pub fn fix(&self, value: &dyn Fn(usize) -> Option<Rational>) -> Multivariate {
        let mut terms = Vec::with_capacity(self.terms.len());
        for (monomial, coefficient) in &self.terms {
            let mut coefficient = coefficient.clone();
            let rest = monomial.filtered(|variable, exponent| {
                let Some(x) = value(variable) else {
                    return true;
                };
                coefficient *= if exponent == 1 {
                    x
                } else {
                    x.pow(exponent as i64)
                };
                false
            });
            terms.push((rest, coefficient));
        }
        Multivariate::new(terms)
    }

    /// With each variable given the number that `name` says; several may get the same.
    pub fn renamed(&self, name: &dyn Fn(usize) -> usize) -> Multivariate {
        let mut terms = Vec::with_capacity(self.terms.len());
        for (monomial, coefficient) in &self.terms {
            let powers = monomial
                .powers()
                .map(|(variable, exponent)| (name(variable), exponent));
            terms.push((Monomial::product(powers), coefficient.clone()));
        }
        Multivariate::new(terms)
    }

    /// `point` has a value for every variable that occurs.
    pub fn at(&self, point: &[Rational]) -> Rational {
        let degree = self.degree();
        if degree < FRACTION_FREE_DEGREE {
            return self
                .fix(&|variable| Some(point[variable].clone()))
                .leading();
        }

        // The coordinates share one denominator, and the coefficients another.
        let powers = self.terms.iter().flat_map(|term| term.0.powers());
        let unit = Rational::common_denominator(powers.map(|(variable, _)| &point[variable]));
        let coefficients = Scaled::new(self.terms.iter().map(|term| &term.1));
        let mut sum = Integer::ZERO;
        for ((monomial, _), coefficient) in self.terms.iter().zip(coefficients.numerators) {
            let mut term = coefficient * unit.pow(degree - monomial.degree());
            for (variable, exponent) in monomial.powers() {
                let x = &point[variable];
                term *= (x.numerator() * (&unit / x.denominator())).pow(exponent);
            }
            sum += term;
        }
        Rational::new(sum, coefficients.denominator * unit.pow(degree))
    }

    pub fn at_f64(&self, point: &[f64]) -> f64 {
        let mut sum = 0.0;
        for (monomial, coefficient) in &self.terms {
            let powers = monomial
                .powers()
                .map(|(variable, exponent)| point[variable].powi(exponent as i32));
            sum += coefficient.to_f64() * powers.product::<f64>();
        }
        sum
    }

    /// With `values[k]` in the place of each variable `k`, all at once.
    pub fn compose(&self, values: &[Multivariate]) -> Multivariate {
        let mut terms = Vec::new();
        for (monomial, coefficient) in &self.terms {
            let mut product = Multivariate::constant(coefficient.clone());
            for (variable, exponent) in monomial.powers() {
                match exponent {
                    1 => product *= &values[variable],
                    _ => product *= &values[variable].pow(exponent),
                }
            }
            terms.extend(product.terms);
        }
        Multivariate::new(terms)
    }
}

impl From<Rational> for Multivariate {
    fn from(value: Rational) -> Multivariate {
        Multivariate::constant(value)
    }
}

impl Add for &Multivariate {
    type Output = Multivariate;
    fn add(self, other: &Multivariate) -> Multivariate {
        let pairs = self
            .terms
            .iter()
            .merge_join_by(&other.terms, |a, b| b.0.cmp(&a.0));
        let terms = pairs.filter_map(|pair| match pair {
            Left(term) | Right(term) => Some(term.clone()),
            Both(a, b) => Some((a.0.clone(), &a.1 + &b.1)).filter(|sum| !sum.1.is_zero()),
        });
        Multivariate {
            terms: terms.collect(),
        }
    }
}

impl Sum for Multivariate {
    fn sum<I: Iterator<Item = Multivariate>>(parts: I) -> Multivariate {
        Multivariate::new(parts.flat_map(|part| part.terms).collect())
    }
}

impl Neg for &Multivariate {
    type Output = Multivariate;
    fn neg(self) -> Multivariate {
        Multivariate {
            terms: self.terms.iter().map(|(m, c)| (m.clone(), -c)).collect(),
        }
    }
}

impl Mul for &Multivariate {
    type Output = Multivariate;
    fn mul(self, other: &Multivariate) -> Multivariate {
        // A single term keeps the other's order, so nothing needs sorting.
        if let [(monomial, factor)] = &self.terms[..] {
            return other.times_term(monomial, factor);
        }
        if let [(monomial, factor)] = &other.terms[..] {
            return self.times_term(monomial, factor);
        }
        let mut sums: FxHashMap<Monomial, Rational> = FxHashMap::default();
        for (m, c) in &self.terms {
            for (n, d) in &other.terms {
                *sums.entry(m.times(n)).or_default() += c * d;
            }
        }
        Multivariate::new(sums.into_iter().collect())
    }
}

ring!(Multivariate);
