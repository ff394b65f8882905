//! The polynomial that a value satisfies, when the variables are rational functions of a root of a known polynomial.
//!
//! Modulo a prime it is the characteristic polynomial of the value, which Newton's identities give from the traces of its
//! powers. A few primes suggest its coefficients. It is a resultant, whose size Mahler's measure bounds, so agreement
//! modulo enough further primes proves them.

use rayon::prelude::*;

use super::algebra::Algebra;
use crate::linear::Scaled;
use crate::modular::{ChineseRemainders, Prime};
use crate::polynomial::{Multivariate, Polynomial, integer};
use crate::{Control, Integer, Result};

/// The most products of residues that are spent on one value.
const MAX_WORK: usize = 116_000_000;

/// Each variable is `numerators[k](t) / denominator(t)` at a root t of `modulus`, which is square-free.
#[derive(Clone, Debug)]
pub struct Representation {
    pub modulus: Vec<Integer>,
    pub numerators: Vec<Vec<Integer>>,
    /// It has no root in common with the modulus.
    pub denominator: Vec<Integer>,
}

/// A representation modulo a prime, with each variable as a polynomial in t.
struct Reduction {
    algebra: Algebra,
    variables: Vec<Vec<u64>>,
}

impl Reduction {
    fn characteristic(&self, value: &Multivariate) -> Vec<u64> {
        let element = self.algebra.evaluate(value, &self.variables);
        self.algebra.characteristic(&element)
    }
}

/// A multiple of a value's characteristic polynomial, as a few primes suggest it.
struct Guess<'a> {
    value: &'a Multivariate,
    coefficients: &'a [Integer],
    /// It is proved if it holds modulo this many.
    primes: usize,
}

impl Guess<'_> {
    fn holds(&self, prime: Prime, reduction: &Reduction) -> bool {
        let guessed = prime.integers(self.coefficients);
        let leading = guessed[guessed.len() - 1];
        let monic = reduction.characteristic(self.value);
        monic
            .iter()
            .zip(guessed)
            .all(|(&own, guessed)| prime.multiply(own, leading) == guessed)
    }
}

impl Representation {
    /// A polynomial in the variables, of at most this degree, times that power of the denominator: a polynomial in t.
    pub fn cleared(&self, polynomial: &Multivariate, degree: usize) -> Polynomial {
        let whole = Scaled::new(polynomial.terms().iter().map(|term| &term.1));
        let mut sum = Scaled {
            numerators: vec![Integer::ZERO; degree * self.modulus.len() + 1],
            denominator: whole.denominator,
        };
        for ((monomial, _), coefficient) in polynomial.terms().iter().zip(whole.numerators) {
            let mut product = vec![coefficient];
            for (variable, exponent) in monomial.powers() {
                for _ in 0..exponent {
                    product = integer::multiply(&product, &self.numerators[variable]);
                }
            }
            for _ in monomial.degree()..degree {
                product = integer::multiply(&product, &self.denominator);
            }
            for (sum, own) in sum.numerators.iter_mut().zip(product) {
                *sum += own;
            }
        }
        Polynomial::new(sum.to_rationals())
    }

    /// For each of these polynomials with integer coefficients, one that its value satisfies, if that is affordable.
    pub fn polynomials(
        &self,
        values: &[Multivariate],
        control: &Control,
    ) -> Result<Vec<Option<Vec<Integer>>>> {
        let suggested = self.suggest(values, control)?;
        let mut guesses = Vec::new();
        for (value, coefficients) in values.iter().zip(&suggested) {
            if let Some(coefficients) = coefficients {
                let bits = self.resultant_bits(value) + integer::height(coefficients);
                guesses.push(Guess {
                    value,
                    coefficients,
                    primes: bits / Prime::BITS + 1,
                });
            }
        }

        // Numbers that agree modulo more than their size are equal.
        let primes = guesses.iter().map(|guess| guess.primes).max().unwrap_or(0);
        let indices = (0..primes).into_par_iter().with_min_len(32);
        let are_proved =
            indices.all(|index| !control.is_stopped() && self.confirms(index, &guesses));
        control.check()?;
        Ok(if are_proved {
            suggested
        } else {
            vec![None; values.len()]
        })
    }

    /// Takes one prime after another, until each affordable value has coefficients that no longer change.
    fn suggest(
        &self,
        values: &[Multivariate],
        control: &Control,
    ) -> Result<Vec<Option<Vec<Integer>>>> {
        let mut suggested = vec![None; values.len()];
        let mut open = Vec::new();
        for (k, value) in values.iter().enumerate() {
            if self.is_affordable(value) {
                open.push((k, ChineseRemainders::new(self.modulus.len())));
            }
        }
        let mut used = 0;
        while !open.is_empty() {
            control.check()?;
            let prime = Prime::nth(used);
            used += 1;
            let Some(reduction) = self.modulo(prime) else {
                continue;
            };
            for (k, remainders) in &mut open {
                let image = reduction.characteristic(&values[*k]);
                suggested[*k] = remainders.push(prime, &image, control)?;
            }
            open.retain(|(k, _)| suggested[*k].is_none());
        }
        Ok(suggested)
    }

    /// Whether the guesses that need the prime with this index hold modulo it.
    fn confirms(&self, index: usize, guesses: &[Guess]) -> bool {
        let prime = Prime::nth(index);
        let Some(reduction) = self.modulo(prime) else {
            return false;
        };
        guesses
            .iter()
            .all(|guess| index >= guess.primes || guess.holds(prime, &reduction))
    }

    fn is_affordable(&self, value: &Multivariate) -> bool {
        let degree = self.modulus.len() - 1;
        let evaluation = value.terms().len() * value.degree().min(self.numerators.len());
        let products = 2 * degree.isqrt() + evaluation + 8;
        let primes = self.resultant_bits(value) / Prime::BITS;
        primes.saturating_mul(products * 2 * degree * degree) <= MAX_WORK
    }

    /// A bound on the resultant in t of the modulus and `denominator^degree · (X − value)`.
    fn resultant_bits(&self, value: &Multivariate) -> usize {
        let mut longest = 1;
        let mut largest = 0;
        for part in self.numerators.iter().chain([&self.denominator]) {
            longest = longest.max(part.len());
            largest = largest.max(norm_bits(part));
        }

        // Each polynomial's norm counts as often as the other has degree.
        let coefficients: Vec<Integer> = value
            .terms()
            .iter()
            .map(|term| term.1.numerator())
            .collect();
        let other_degree = value.degree() * (longest - 1);
        let other_norm = value.degree() * largest + norm_bits(&coefficients) + 1;
        other_degree * norm_bits(&self.modulus) + (self.modulus.len() - 1) * other_norm
    }

    /// Nothing if the prime divides something that it must not.
    fn modulo(&self, prime: Prime) -> Option<Reduction> {
        let algebra = Algebra::new(prime, &prime.integers(&self.modulus))?;
        let inverse = match prime.integers(&self.denominator)[..] {
            [constant] if constant != 0 => algebra.constant(prime.invert(constant)),
            ref denominator => algebra.invert(&algebra.multiply(&[1], denominator))?,
        };
        let mut variables = Vec::with_capacity(self.numerators.len());
        for numerator in &self.numerators {
            variables.push(algebra.multiply(&inverse, &prime.integers(numerator)));
        }
        Some(Reduction { algebra, variables })
    }
}

/// A bound on the length in bits of the sum of the coefficients' sizes.
fn norm_bits(polynomial: &[Integer]) -> usize {
    integer::height(polynomial) + (polynomial.len() + 1).ilog2() as usize + 1
}
