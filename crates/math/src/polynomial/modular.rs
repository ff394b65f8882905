//! Polynomials modulo a prime, and their factors (Cantor and Zassenhaus, 1981).

use dashu_int::ops::BitTest;
use num_integer::Integer as _;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::Integer;

/// The largest primes below 2^31, so that a product and a sum fit a word.
pub(super) const PRIMES: [u64; 4] = [2_147_483_647, 2_147_483_629, 2_147_483_587, 2_147_483_579];

/// Coefficients, lowest first, with no zero at the top.
pub(super) type Residues = Vec<u64>;

#[derive(Clone, Copy)]
pub(super) struct Field(pub u64);

fn trimmed(mut residues: Residues) -> Residues {
    while residues.last() == Some(&0) {
        residues.pop();
    }
    residues
}

impl Field {
    pub fn reduce(self, coefficients: &[Integer]) -> Residues {
        let prime = Integer::from(self.0);
        trimmed(
            coefficients
                .iter()
                .map(|c| u64::try_from(c.mod_floor(&prime)).unwrap_or(0))
                .collect(),
        )
    }

    fn inverse(self, value: u64) -> u64 {
        (value as i64)
            .extended_gcd(&(self.0 as i64))
            .x
            .rem_euclid(self.0 as i64) as u64
    }

    pub fn multiply(self, a: &[u64], b: &[u64]) -> Residues {
        let mut sums = vec![0u128; (a.len() + b.len()).saturating_sub(1)];
        for (i, x) in a.iter().enumerate() {
            sums[i..]
                .iter_mut()
                .zip(b)
                .for_each(|(sum, y)| *sum += u128::from(x * y));
        }
        trimmed(
            sums.into_iter()
                .map(|sum| (sum % u128::from(self.0)) as u64)
                .collect(),
        )
    }

    fn subtract(self, mut a: Residues, b: &[u64]) -> Residues {
        a.resize(a.len().max(b.len()), 0);
        a.iter_mut()
            .zip(b)
            .for_each(|(x, y)| *x = (*x + self.0 - y) % self.0);
        trimmed(a)
    }

    /// The quotient and the remainder. The divisor is not zero.
    pub fn divide(self, mut rest: Residues, divisor: &[u64]) -> (Residues, Residues) {
        let degree = divisor.len() - 1;
        let inverse = self.inverse(divisor[degree]);
        let mut quotient = vec![0; rest.len().saturating_sub(degree)];
        for k in (0..quotient.len()).rev() {
            quotient[k] = rest[k + degree] * inverse % self.0;
            let negated = self.0 - quotient[k];
            rest[k..]
                .iter_mut()
                .zip(divisor)
                .for_each(|(r, d)| *r = (*r + negated * d) % self.0);
        }
        (quotient, trimmed(rest))
    }

    pub fn monic(self, a: &[u64]) -> Residues {
        self.multiply(a, &[a.last().map_or(1, |&leading| self.inverse(leading))])
    }

    pub fn gcd(self, mut a: Residues, mut b: Residues) -> Residues {
        while !b.is_empty() {
            let remainder = self.divide(a, &b).1;
            a = b;
            b = remainder;
        }
        self.monic(&a)
    }

    /// The inverse of `a` modulo a polynomial that is coprime to it.
    pub fn inverse_modulo(self, a: Residues, modulus: &[u64]) -> Residues {
        let mut old = (a, vec![1]);
        let mut new = (modulus.to_vec(), Vec::new());
        while !new.0.is_empty() {
            let (quotient, remainder) = self.divide(old.0, &new.0);
            let multiplier = self.subtract(old.1, &self.multiply(&quotient, &new.1));
            old = new;
            new = (remainder, multiplier);
        }
        self.multiply(&old.1, &[self.inverse(old.0[0])])
    }

    fn power_modulo(self, base: &[u64], exponent: &Integer, modulus: &[u64]) -> Residues {
        (0..exponent.bit_len()).rev().fold(vec![1], |power, bit| {
            let square = self.divide(self.multiply(&power, &power), modulus).1;
            if exponent.bit(bit) {
                self.divide(self.multiply(&square, base), modulus).1
            } else {
                square
            }
        })
    }

    pub fn is_square_free(self, a: &[u64]) -> bool {
        let derivative = a
            .iter()
            .zip(0..)
            .skip(1)
            .map(|(c, k)| c * k % self.0)
            .collect();
        self.gcd(a.to_vec(), trimmed(derivative)).len() == 1
    }

    /// The monic irreducible factors of a square-free polynomial.
    pub fn factors(self, polynomial: &[u64]) -> Vec<Residues> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.0);
        let mut rest = self.monic(polynomial);
        let mut frobenius = vec![0, 1];
        let mut factors = Vec::new();
        let mut degree = 1;
        while 2 * degree < rest.len() {
            frobenius = self.power_modulo(&frobenius, &self.0.into(), &rest);
            let of_this_degree = self.gcd(rest.clone(), self.subtract(frobenius.clone(), &[0, 1]));
            rest = self.divide(rest, &of_this_degree).0;
            let half = Integer::from(self.0).pow(degree) >> 1;
            let mut pending = vec![of_this_degree];
            while let Some(product) = pending.pop() {
                if product.len() == degree + 1 {
                    factors.push(product);
                } else if product.len() > 1 {
                    let trial = trimmed(
                        (1..product.len())
                            .map(|_| random.random_range(0..self.0))
                            .collect(),
                    );
                    let part = self.gcd(
                        product.clone(),
                        self.subtract(self.power_modulo(&trial, &half, &product), &[1]),
                    );
                    pending.extend([self.divide(product, &part).0, part]);
                }
            }
            degree += 1;
        }
        factors.extend((rest.len() > 1).then_some(rest));
        factors
    }
}
