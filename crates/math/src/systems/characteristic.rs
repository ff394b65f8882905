//! The polynomial that a value satisfies, when the variables are rational functions of a root of a known polynomial.
//!
//! Modulo a prime it is the characteristic polynomial of the value, which Newton's identities give from the traces of its
//! powers. A few primes suggest its coefficients. It is a resultant, whose size Mahler's measure bounds, so agreement
//! modulo enough further primes proves them.

use rayon::prelude::*;

use crate::linear::Scaled;
use crate::modular::{ChineseRemainders, Prime, wide_dot};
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

/// Polynomials in t modulo a prime and a monic polynomial, each with as many coefficients as that has degree.
pub struct Algebra {
    prime: Prime,
    /// What the power of t of that degree equals.
    overflow: Vec<u64>,
    /// By coefficient, what that power and each higher one equal.
    reductions: Vec<u64>,
    /// The sums of the roots' powers.
    traces: Vec<u64>,
    /// −1/k, from k = 1.
    shares: Vec<u64>,
}

impl Algebra {
    /// Nothing if the leading coefficient is zero.
    pub fn new(prime: Prime, modulus: &[u64]) -> Option<Algebra> {
        let (&leading, lower) = modulus.split_last().filter(|parts| *parts.0 != 0)?;
        let scale = prime.negate(prime.invert(leading));
        let degree = lower.len();
        let overflow: Vec<u64> = lower
            .iter()
            .map(|&own| prime.multiply(own, scale))
            .collect();

        // Each higher power is t times the one before, with its top term reduced.
        let mut reductions = vec![0; degree * degree];
        let mut power = overflow.clone();
        for excess in 0..degree {
            for k in 0..degree {
                reductions[k * degree + excess] = power[k];
            }
            let top = power.pop().unwrap_or(0);
            power.insert(0, 0);
            prime.add_scaled(&mut power, top, &overflow);
        }

        // Newton's identities give the traces, and each reciprocal follows from that of a smaller number.
        let mut traces = vec![degree as u64];
        let mut shares = vec![prime.negate(1)];
        for k in 1..degree {
            let own = prime.multiply(k as u64, overflow[degree - k]);
            let earlier = prime.dot(&overflow[degree + 1 - k..], &traces[1..]);
            traces.push(prime.add(own, earlier));

            let quotient = prime.modulus() / (k as u64 + 1);
            let remainder = prime.modulus() % (k as u64 + 1);
            let share = prime.multiply(quotient, shares[remainder as usize - 1]);
            shares.push(prime.negate(share));
        }
        Some(Algebra {
            prime,
            overflow,
            reductions,
            traces,
            shares,
        })
    }

    fn constant(&self, value: u64) -> Vec<u64> {
        (0..self.overflow.len())
            .map(|power| if power == 0 { value } else { 0 })
            .collect()
    }

    /// Neither factor is longer than the modulus's degree.
    pub fn multiply(&self, a: &[u64], b: &[u64]) -> Vec<u64> {
        let degree = self.overflow.len();
        let mut product = self.prime.convolve(a, b);
        product.resize(product.len().max(degree), 0);
        let (low, high) = product.split_at_mut(degree);
        for (own, column) in low.iter_mut().zip(self.reductions.chunks_exact(degree)) {
            *own = self.prime.reduce(u128::from(*own) + wide_dot(column, high));
        }
        product.truncate(degree);
        product
    }

    /// Monic, lowest coefficient first. The traces come by baby and giant steps (Shoup, 1994).
    fn characteristic(&self, value: &[u64]) -> Vec<u64> {
        let degree = self.overflow.len();
        let stride = degree.isqrt() + 1;
        let mut powers = vec![self.constant(1), value.to_vec()];
        (2..=stride).for_each(|k| powers.push(self.multiply(&powers[k - 1], value)));
        let mut sums = Vec::with_capacity(degree + stride);
        let mut form = self.traces.clone();
        loop {
            sums.extend(powers[1..].iter().map(|power| self.prime.dot(&form, power)));
            if sums.len() >= degree {
                break;
            }
            (0..degree - 1).for_each(|k| form.push(self.prime.dot(&self.overflow, &form[k..])));
            form = (0..degree)
                .map(|k| self.prime.dot(&powers[stride], &form[k..]))
                .collect();
        }
        let mut coefficients = vec![1];
        for &share in &self.shares {
            coefficients.insert(
                0,
                self.prime
                    .multiply(share, self.prime.dot(&coefficients, &sums)),
            );
        }
        coefficients
    }

    /// By the theorem of Cayley and Hamilton.
    fn invert(&self, value: &[u64]) -> Option<Vec<u64>> {
        let characteristic = Some(self.characteristic(value)).filter(|own| own[0] != 0)?;
        let sum = characteristic[1..]
            .iter()
            .rev()
            .fold(self.constant(0), |sum, &coefficient| {
                let mut sum = self.multiply(&sum, value);
                sum[0] = self.prime.add(sum[0], coefficient);
                sum
            });
        Some(self.multiply(
            &sum,
            &[self.prime.negate(self.prime.invert(characteristic[0]))],
        ))
    }
}

impl Representation {
    /// A polynomial in the variables, of at most this degree, times that power of the denominator: a polynomial in t.
    pub fn cleared(&self, polynomial: &Multivariate, degree: usize) -> Polynomial {
        let mut sum = vec![Integer::ZERO; degree * self.modulus.len() + 1];
        let whole = Scaled::new(polynomial.terms().iter().map(|term| &term.1));
        for ((monomial, _), coefficient) in polynomial.terms().iter().zip(whole.numerators) {
            let own = monomial
                .powers()
                .flat_map(|(k, exponent)| std::iter::repeat_n(&self.numerators[k], exponent));
            let factors = own.chain(std::iter::repeat_n(
                &self.denominator,
                degree - monomial.degree(),
            ));
            let product = factors.fold(vec![coefficient], |product, factor| {
                integer::multiply(&product, factor)
            });
            sum.iter_mut()
                .zip(product)
                .for_each(|(sum, own)| *sum += own);
        }
        Polynomial::new(
            Scaled {
                numerators: sum,
                denominator: whole.denominator,
            }
            .to_rationals(),
        )
    }

    /// For each of these polynomials with integer coefficients, one that its value satisfies, if that is affordable.
    pub fn polynomials(
        &self,
        values: &[&Multivariate],
        control: &Control,
    ) -> Result<Vec<Option<Vec<Integer>>>> {
        let degree = self.modulus.len() - 1;
        let affordable = |value: &Multivariate| {
            let products = 2 * degree.isqrt()
                + value.terms().len() * value.degree().min(self.numerators.len())
                + 8;
            (self.resultant_bits(value) / Prime::BITS)
                .saturating_mul(products * 2 * degree * degree)
                <= MAX_WORK
        };
        let mut guesses: Vec<Option<Vec<Integer>>> = vec![None; values.len()];
        let mut open: Vec<(usize, ChineseRemainders)> = (0..values.len())
            .filter(|&k| affordable(values[k]))
            .map(|k| (k, ChineseRemainders::new(degree + 1)))
            .collect();
        let mut used = 0;
        while !open.is_empty() {
            control.check()?;
            let prime = Prime::nth(used);
            used += 1;
            let Some((algebra, variables)) = self.modulo(prime) else {
                continue;
            };
            for (k, remainders) in &mut open {
                guesses[*k] =
                    remainders.push(prime, &image(&algebra, &variables, values[*k]), control)?;
            }
            open.retain(|(k, _)| guesses[*k].is_none());
        }
        // How many primes each guess must agree with.
        let needed = |(guess, value): (&Option<Vec<Integer>>, &&Multivariate)| {
            guess.as_ref().map_or(0, |guess| {
                (self.resultant_bits(value) + integer::height(guess)) / Prime::BITS + 1
            })
        };
        let needed: Vec<usize> = guesses.iter().zip(values).map(needed).collect();
        let agrees = |index: usize| {
            let prime = Prime::nth(index);
            let Some((algebra, variables)) = self.modulo(prime).filter(|_| !control.is_stopped())
            else {
                return false;
            };
            (0..values.len()).filter(|&k| index < needed[k]).all(|k| {
                let guess: Vec<u64> = guesses[k]
                    .iter()
                    .flatten()
                    .map(|own| prime.integer(own))
                    .collect();
                let image = image(&algebra, &variables, values[k]);
                image
                    .iter()
                    .zip(&guess)
                    .all(|(&own, guessed)| prime.multiply(own, guess[degree]) == *guessed)
            })
        };
        let proved = (0..needed.iter().copied().max().unwrap_or(0))
            .into_par_iter()
            .with_min_len(32)
            .all(agrees);
        control.check()?;
        Ok(if proved {
            guesses
        } else {
            vec![None; values.len()]
        })
    }

    /// A bound on the resultant in t of the modulus and `denominator^degree · (X − value)`.
    fn resultant_bits(&self, value: &Multivariate) -> usize {
        let norm = |polynomial: &[Integer]| {
            integer::height(polynomial) + (polynomial.len() + 1).ilog2() as usize + 1
        };
        let parts = || self.numerators.iter().chain([&self.denominator]);
        let (longest, largest) = parts().fold((1, 0), |most, own| {
            (most.0.max(own.len()), most.1.max(norm(own)))
        });
        let coefficients: Vec<Integer> = value
            .terms()
            .iter()
            .map(|term| term.1.numerator())
            .collect();
        value.degree() * (longest - 1) * norm(&self.modulus)
            + (self.modulus.len() - 1) * (value.degree() * largest + norm(&coefficients) + 1)
    }

    /// The variables as polynomials in t modulo a prime, unless the prime divides something that it must not.
    fn modulo(&self, prime: Prime) -> Option<(Algebra, Vec<Vec<u64>>)> {
        let algebra = Algebra::new(prime, &prime.integers(&self.modulus))?;
        let inverse = match prime.integers(&self.denominator)[..] {
            [constant] if constant != 0 => algebra.constant(prime.invert(constant)),
            ref denominator => algebra.invert(&algebra.multiply(&[1], denominator))?,
        };
        let variables = self
            .numerators
            .iter()
            .map(|numerator| algebra.multiply(&inverse, &prime.integers(numerator)))
            .collect();
        Some((algebra, variables))
    }
}

/// The characteristic polynomial of a value.
fn image(algebra: &Algebra, variables: &[Vec<u64>], value: &Multivariate) -> Vec<u64> {
    let mut sum = algebra.constant(0);
    for (monomial, coefficient) in value.terms() {
        let mut factors = monomial
            .powers()
            .flat_map(|(variable, exponent)| std::iter::repeat_n(variable, exponent));
        let first = factors
            .next()
            .map_or_else(|| vec![1], |variable| variables[variable].clone());
        let product = factors.fold(first, |product, variable| {
            let length = variables[variable]
                .iter()
                .rposition(|&own| own != 0)
                .map_or(0, |last| last + 1);
            algebra.multiply(&product, &variables[variable][..length])
        });
        algebra.prime.add_scaled(
            &mut sum,
            algebra.prime.integer(&coefficient.numerator()),
            &product,
        );
    }
    algebra.characteristic(&sum)
}
