//! Sparse polynomials in numbered variables, with rational coefficients.

use std::cmp::{Ordering, Reverse};
use std::iter::Sum;
use std::ops::{Add, AddAssign, Mul, Neg};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Polynomial;
use crate::linear::Scaled;
use crate::{Integer, Rational};

/// From this degree on, a value is summed in integers and reduced once.
const FRACTION_FREE_DEGREE: usize = 6;

/// A product of powers of variables. They are ordered by degree, and then with lower-numbered variables the greater.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Monomial(SmallVec<[(u32, u32); 2]>);

impl Monomial {
    pub fn power(variable: usize, exponent: usize) -> Monomial {
        Monomial(
            (exponent > 0)
                .then_some((variable as u32, exponent as u32))
                .into_iter()
                .collect(),
        )
    }

    /// Each variable that occurs, in order, with its exponent.
    pub fn powers(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        self.0
            .iter()
            .map(|&(variable, exponent)| (variable as usize, exponent as usize))
    }

    pub fn degree(&self) -> usize {
        self.powers().map(|(_, exponent)| exponent).sum()
    }

    pub fn exponent(&self, variable: usize) -> usize {
        self.powers()
            .find(|power| power.0 == variable)
            .map_or(0, |power| power.1)
    }

    pub fn times(&self, other: &Monomial) -> Monomial {
        let mut powers = self.0.clone();
        for &(variable, exponent) in &other.0 {
            match powers.binary_search_by_key(&variable, |power| power.0) {
                Ok(place) => powers[place].1 += exponent,
                Err(place) => powers.insert(place, (variable, exponent)),
            }
        }
        Monomial(powers)
    }

    /// The quotient, if `divisor` divides it.
    pub fn over(&self, divisor: &Monomial) -> Option<Monomial> {
        let mut powers = self.0.clone();
        for &(variable, exponent) in &divisor.0 {
            let power = powers.iter_mut().find(|power| power.0 == variable)?;
            power.1 = power.1.checked_sub(exponent)?;
        }
        powers.retain(|power| power.1 > 0);
        Some(Monomial(powers))
    }

    fn without(&self, variable: usize) -> Monomial {
        Monomial(
            self.0
                .iter()
                .copied()
                .filter(|power| power.0 as usize != variable)
                .collect(),
        )
    }
}

impl Ord for Monomial {
    fn cmp(&self, other: &Monomial) -> Ordering {
        let rank = |&(variable, exponent): &(u32, u32)| (Reverse(variable), exponent);
        self.degree()
            .cmp(&other.degree())
            .then_with(|| self.0.iter().map(rank).cmp(other.0.iter().map(rank)))
    }
}

impl PartialOrd for Monomial {
    fn partial_cmp(&self, other: &Monomial) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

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
            monomial
                .powers()
                .all(|power| power.0 == variable)
                .then_some(())?;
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
        let lowered = |(m, c): &(Monomial, Rational)| {
            Some((m.over(&once)?, c * Rational::from(m.exponent(variable))))
        };
        Multivariate {
            terms: self.terms.iter().filter_map(lowered).collect(),
        }
    }

    /// The coefficients of the powers of one variable, lowest first; there is at least one.
    pub fn coefficients_in(&self, variable: usize) -> Vec<Multivariate> {
        let mut coefficients = vec![Multivariate::ZERO; self.degree_in(variable) + 1];
        for (monomial, coefficient) in &self.terms {
            coefficients[monomial.exponent(variable)]
                .terms
                .push((monomial.without(variable), coefficient.clone()));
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

    /// With numbers in the place of those variables that `value` gives one for.
    pub fn fix(&self, value: &dyn Fn(usize) -> Option<Rational>) -> Multivariate {
        let fixed = |(monomial, coefficient): &(Monomial, Rational)| {
            let mut rest = monomial.clone();
            let mut coefficient = coefficient.clone();
            rest.0.retain(|&mut (variable, exponent)| {
                let Some(x) = value(variable as usize) else {
                    return true;
                };
                coefficient *= if exponent == 1 {
                    x
                } else {
                    x.pow(exponent.into())
                };
                false
            });
            (rest, coefficient)
        };
        Multivariate::new(self.terms.iter().map(fixed).collect())
    }

    /// With each variable given the number that `name` says; several may get the same.
    pub fn renamed(&self, name: &dyn Fn(usize) -> usize) -> Multivariate {
        let rename = |monomial: &Monomial| {
            monomial
                .powers()
                .fold(Monomial::default(), |m, (v, exponent)| {
                    m.times(&Monomial::power(name(v), exponent))
                })
        };
        Multivariate::new(
            self.terms
                .iter()
                .map(|(m, c)| (rename(m), c.clone()))
                .collect(),
        )
    }

    /// `point` has a value for every variable that occurs.
    pub fn at(&self, point: &[Rational]) -> Rational {
        let degree = self.degree();
        if degree < FRACTION_FREE_DEGREE {
            return self
                .fix(&|variable| Some(point[variable].clone()))
                .leading();
        }
        let variables = self
            .terms
            .iter()
            .flat_map(|(monomial, _)| monomial.powers());
        let unit = Rational::common_denominator(variables.map(|(variable, _)| &point[variable]));
        let Scaled {
            numerators,
            denominator,
        } = Scaled::new(self.terms.iter().map(|(_, coefficient)| coefficient));
        let whole =
            |variable: usize| point[variable].numerator() * (&unit / point[variable].denominator());
        let term = |((monomial, _), coefficient): (&(Monomial, Rational), Integer)| {
            let powers = monomial
                .powers()
                .map(|(variable, exponent)| whole(variable).pow(exponent));
            powers.fold(
                coefficient * unit.pow(degree - monomial.degree()),
                |product, power| product * power,
            )
        };
        Rational::new(
            self.terms.iter().zip(numerators).map(term).sum::<Integer>(),
            denominator * unit.pow(degree),
        )
    }

    pub fn at_f64(&self, point: &[f64]) -> f64 {
        let value = |monomial: &Monomial| {
            monomial
                .powers()
                .map(|(v, k)| point[v].powi(k as i32))
                .product::<f64>()
        };
        self.terms
            .iter()
            .map(|(monomial, coefficient)| coefficient.to_f64() * value(monomial))
            .sum()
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
        Multivariate::new([&self.terms[..], &other.terms[..]].concat())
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
        match (&self.terms[..], &other.terms[..]) {
            ([(monomial, factor)], _) => other.times_term(monomial, factor),
            (_, [(monomial, factor)]) => self.times_term(monomial, factor),
            (left, right) => {
                let mut sums: FxHashMap<Monomial, Rational> = FxHashMap::default();
                for (m, c) in left {
                    right.iter().for_each(|(n, d)| {
                        sums.entry(m.times(n)).or_default().add_assign(c.mul(d))
                    });
                }
                Multivariate::new(sums.into_iter().collect())
            }
        }
    }
}

ring!(Multivariate);
