//! Sparse polynomials in several variables, with rational coefficients.

use std::iter::{Product, Sum};
use std::ops::{Add, Mul, Neg, Sub};

use smallvec::SmallVec;

use crate::math::Rational;

/// A product of powers of variables, which are numbered from 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Monomial(SmallVec<[(u32, u32); 4]>);

impl Monomial {
    /// From pairs of a variable and its exponent. A variable may come more than once.
    pub fn new(powers: impl IntoIterator<Item = (usize, usize)>) -> Monomial {
        let present = powers.into_iter().filter(|&(_, exponent)| exponent > 0);
        let mut powers: SmallVec<[(u32, u32); 4]> = present.map(|(v, exponent)| (v as u32, exponent as u32)).collect();
        powers.sort_unstable();
        powers.dedup_by(|later, earlier| {
            let same = later.0 == earlier.0;
            earlier.1 += if same { later.1 } else { 0 };
            same
        });
        Monomial(powers)
    }

    /// Each variable that occurs, in order, with its exponent.
    pub fn powers(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        self.0.iter().map(|&(variable, exponent)| (variable as usize, exponent as usize))
    }

    pub fn degree(&self) -> usize {
        self.powers().map(|(_, exponent)| exponent).sum()
    }

    pub fn exponent(&self, variable: usize) -> usize {
        self.powers().find(|&(own, _)| own == variable).map_or(0, |(_, exponent)| exponent)
    }

    fn with_exponent(&self, variable: usize, exponent: usize) -> Monomial {
        Monomial::new(self.powers().map(|(own, old)| (own, if own == variable { exponent } else { old })))
    }
}

/// The terms are sorted and none is zero, so equal polynomials have equal representations. The default is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Multivariate {
    terms: Vec<(Monomial, Rational)>,
}

impl Multivariate {
    /// The sum of these terms.
    pub fn from_terms(terms: impl IntoIterator<Item = (Monomial, Rational)>) -> Multivariate {
        let mut terms: Vec<_> = terms.into_iter().collect();
        terms.sort_by(|a, b| a.0.cmp(&b.0));
        terms.dedup_by(|later, earlier| {
            let same = later.0 == earlier.0;
            if same {
                earlier.1 += &later.1;
            }
            same
        });
        terms.retain(|(_, coefficient)| !coefficient.is_zero());
        Multivariate { terms }
    }

    pub fn constant(value: impl Into<Rational>) -> Multivariate {
        Multivariate::from_terms([(Monomial::default(), value.into())])
    }

    pub fn variable(variable: usize) -> Multivariate {
        Multivariate { terms: vec![(Monomial::new([(variable, 1)]), Rational::ONE)] }
    }

    /// The constant term, if there is one, comes first.
    pub fn terms(&self) -> &[(Monomial, Rational)] {
        &self.terms
    }

    pub fn is_zero(&self) -> bool {
        self.terms.is_empty()
    }

    pub fn as_constant(&self) -> Option<Rational> {
        match self.terms.as_slice() {
            [] => Some(Rational::ZERO),
            [(monomial, value)] if monomial.degree() == 0 => Some(value.clone()),
            _ => None,
        }
    }

    pub fn coefficient(&self, monomial: &Monomial) -> Rational {
        let place = self.terms.binary_search_by(|term| term.0.cmp(monomial));
        place.map_or(Rational::ZERO, |place| self.terms[place].1.clone())
    }

    /// The total degree, which is 0 for zero.
    pub fn degree(&self) -> usize {
        self.terms.iter().map(|(monomial, _)| monomial.degree()).max().unwrap_or(0)
    }

    pub fn degree_in(&self, variable: usize) -> usize {
        self.terms.iter().map(|(monomial, _)| monomial.exponent(variable)).max().unwrap_or(0)
    }

    /// The variables that occur, in order.
    pub fn variables(&self) -> Vec<usize> {
        let mut all: Vec<usize> = self.terms.iter().flat_map(|term| term.0.powers().map(|power| power.0)).collect();
        all.sort_unstable();
        all.dedup();
        all
    }

    pub fn scale(&self, factor: &Rational) -> Multivariate {
        if factor.is_zero() {
            return Multivariate::default();
        }
        Multivariate { terms: self.terms.iter().map(|(monomial, own)| (monomial.clone(), own * factor)).collect() }
    }

    /// The positive multiple whose coefficients are coprime integers.
    pub fn primitive(&self) -> Multivariate {
        use num_integer::Integer as _;
        let coefficients = || self.terms.iter().map(|term| &term.1);
        let content = coefficients().map(Rational::numerator).fold(0.into(), |common, own| own.gcd(&common));
        if self.is_zero() {
            return Multivariate::default();
        }
        self.scale(&Rational::new(Rational::common_denominator(coefficients()), content).abs())
    }

    pub fn pow(&self, exponent: usize) -> Multivariate {
        (0..exponent).map(|_| self).product()
    }

    pub fn derivative(&self, variable: usize) -> Multivariate {
        Multivariate::from_terms(self.terms.iter().filter_map(|(monomial, coefficient)| {
            let lower = monomial.exponent(variable).checked_sub(1)?;
            Some((monomial.with_exponent(variable, lower), coefficient * Rational::from(lower + 1)))
        }))
    }

    /// The coefficients as a polynomial in one variable, from the constant one up.
    pub fn coefficients_in(&self, variable: usize) -> Vec<Multivariate> {
        let mut parts = vec![Vec::new(); self.degree_in(variable) + 1];
        for (monomial, coefficient) in &self.terms {
            parts[monomial.exponent(variable)].push((monomial.with_exponent(variable, 0), coefficient.clone()));
        }
        parts.into_iter().map(Multivariate::from_terms).collect()
    }

    /// `point` has a value for every variable that occurs.
    pub fn evaluate(&self, point: &[Rational]) -> Rational {
        let term = |(monomial, coefficient): &(Monomial, Rational)| {
            monomial.powers().fold(coefficient.clone(), |product, (variable, exponent)| match exponent {
                1 => product * &point[variable],
                _ => product * point[variable].pow(exponent as i64),
            })
        };
        self.terms.iter().map(term).sum()
    }

    /// Puts `value` in the place of one variable.
    pub fn substitute(&self, variable: usize, value: &Multivariate) -> Multivariate {
        let horner = |higher: Multivariate, lower: Multivariate| &(&higher * value) + &lower;
        self.coefficients_in(variable).into_iter().rev().reduce(horner).unwrap_or_default()
    }

    /// Puts `values[v]` in the place of each variable `v`, all at once.
    pub fn compose(&self, values: &[Multivariate]) -> Multivariate {
        let term = |(monomial, coefficient): &(Monomial, Rational)| {
            let start = Multivariate::constant(coefficient.clone());
            monomial.powers().fold(start, |product, (variable, exponent)| &product * &values[variable].pow(exponent))
        };
        self.terms.iter().map(term).sum()
    }

    /// Gives the variables new numbers.
    pub fn rename(&self, number: &dyn Fn(usize) -> usize) -> Multivariate {
        Multivariate::from_terms(self.terms.iter().map(|(monomial, coefficient)| {
            let powers = monomial.powers().map(|(variable, exponent)| (number(variable), exponent));
            (Monomial::new(powers), coefficient.clone())
        }))
    }
}

impl Add for &Multivariate {
    type Output = Multivariate;

    fn add(self, other: &Multivariate) -> Multivariate {
        Multivariate::from_terms(self.terms.iter().chain(&other.terms).cloned())
    }
}

impl Sub for &Multivariate {
    type Output = Multivariate;

    fn sub(self, other: &Multivariate) -> Multivariate {
        Multivariate::from_terms(self.terms.iter().cloned().chain((-other).terms))
    }
}

impl Neg for &Multivariate {
    type Output = Multivariate;

    fn neg(self) -> Multivariate {
        self.scale(&-Rational::ONE)
    }
}

impl Mul for &Multivariate {
    type Output = Multivariate;

    fn mul(self, other: &Multivariate) -> Multivariate {
        Multivariate::from_terms(self.terms.iter().flat_map(|(left, a)| {
            other.terms.iter().map(move |(right, b)| (Monomial::new(left.powers().chain(right.powers())), a * b))
        }))
    }
}

impl Sum for Multivariate {
    fn sum<I: Iterator<Item = Multivariate>>(parts: I) -> Multivariate {
        Multivariate::from_terms(parts.flat_map(|part| part.terms))
    }
}

impl<'a> Product<&'a Multivariate> for Multivariate {
    fn product<I: Iterator<Item = &'a Multivariate>>(factors: I) -> Multivariate {
        factors.fold(Multivariate::constant(1), |product, factor| &product * factor)
    }
}
