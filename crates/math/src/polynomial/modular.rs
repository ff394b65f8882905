//! Polynomials modulo a prime, and their factors (Cantor and Zassenhaus, 1981).

use dashu_int::ops::BitTest;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use smallvec::SmallVec;

use crate::Integer;
use crate::modular::Prime;

/// Coefficients, lowest first, with no zero at the top.
pub(super) type Residues = Vec<u64>;

/// The polynomials in one variable modulo this prime.
#[derive(Clone, Copy)]
pub(super) struct PolynomialRing(pub Prime);

fn trimmed(mut residues: Residues) -> Residues {
    while residues.last() == Some(&0) {
        residues.pop();
    }
    residues
}

impl PolynomialRing {
    pub fn reduce(self, coefficients: &[Integer]) -> Residues {
        trimmed(self.0.integers(coefficients))
    }

    pub fn multiply(self, a: &[u64], b: &[u64]) -> Residues {
        trimmed(self.0.convolve(a, b))
    }

    fn subtract(self, mut a: Residues, b: &[u64]) -> Residues {
        a.resize(a.len().max(b.len()), 0);
        for (own, &other) in a.iter_mut().zip(b) {
            *own = self.0.subtract(*own, other);
        }
        trimmed(a)
    }

    /// The quotient and the remainder. The divisor is not zero.
    pub fn divide(self, mut rest: Residues, divisor: &[u64]) -> (Residues, Residues) {
        let prime = self.0;
        let degree = divisor.len() - 1;
        let inverse = prime.invert(divisor[degree]);
        let mut quotient = vec![0; rest.len().saturating_sub(degree)];

        // Each coefficient is one inner product with the divisor's lower terms, and so is reduced only once.
        let lower = divisor[..degree].iter().rev();
        let falling: SmallVec<[u64; 32]> = lower.map(|&own| prime.negate(own)).collect();
        for k in (0..quotient.len()).rev() {
            let top = prime.add(rest[k + degree], prime.dot(&falling, &quotient[k + 1..]));
            quotient[k] = prime.multiply(top, inverse);
        }
        rest.truncate(degree);
        for (k, own) in rest.iter_mut().enumerate() {
            *own = prime.add(*own, prime.dot(&falling[degree - 1 - k..], &quotient));
        }
        (quotient, trimmed(rest))
    }

    pub fn monic(self, a: &[u64]) -> Residues {
        let leading = a.last().copied().unwrap_or(1);
        self.multiply(a, &[self.0.invert(leading)])
    }

    pub fn gcd(self, mut a: Residues, mut b: Residues) -> Residues {
        while !b.is_empty() {
            let (_, remainder) = self.divide(a, &b);
            a = b;
            b = remainder;
        }
        self.monic(&a)
    }

    /// The inverse of `a` modulo a polynomial that is coprime to it, by Euclid's extended algorithm.
    pub fn inverse_modulo(self, mut a: Residues, modulus: &[u64]) -> Residues {
        // Each of the two remainders is congruent to its factor times the first.
        let mut b = modulus.to_vec();
        let mut a_factor = vec![1];
        let mut b_factor = Vec::new();
        while !b.is_empty() {
            let (quotient, remainder) = self.divide(a, &b);
            let factor = self.subtract(a_factor, &self.multiply(&quotient, &b_factor));
            a = std::mem::replace(&mut b, remainder);
            a_factor = std::mem::replace(&mut b_factor, factor);
        }
        self.multiply(&a_factor, &[self.0.invert(a[0])])
    }

    pub fn is_square_free(self, a: &[u64]) -> bool {
        let derivative = (1..a.len()).map(|k| self.0.multiply(a[k], k as u64));
        self.gcd(a.to_vec(), trimmed(derivative.collect())).len() == 1
    }

    /// The monic irreducible factors of a square-free polynomial.
    pub fn factors(self, polynomial: &[u64]) -> Vec<Residues> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.0.modulus());
        let mut rest = self.monic(polynomial);
        let frobenius = self.frobenius_matrix(&rest);
        let mut power = vec![0, 1];
        let mut factors = Vec::new();

        // Once those of lower degree are out, the factors of degree d are the ones that divide x^(p^d) − x.
        let mut degree = 1;
        while 2 * degree < rest.len() {
            power = trimmed(
                frobenius
                    .iter()
                    .map(|row| self.0.dot(row, &power))
                    .collect(),
            );
            let product = self.gcd(rest.clone(), self.subtract(power.clone(), &[0, 1]));
            rest = self.divide(rest, &product).0;
            factors.extend(self.equal_degree_factors(product, degree, &mut random));
            degree += 1;
        }

        // What is left is too short to have two factors.
        if rest.len() > 1 {
            factors.push(rest);
        }
        factors
    }

    /// Raising to the p-th power is linear. This is its matrix modulo a polynomial, whose column k is x^(kp).
    fn frobenius_matrix(self, modulus: &[u64]) -> Vec<Vec<u64>> {
        let degree = modulus.len() - 1;
        let step = self.power_modulo(&[0, 1], &self.0.modulus().into(), modulus);
        let mut matrix = vec![vec![0; degree]; degree];
        let mut power = vec![1];
        for column in 0..degree {
            for (row, &coefficient) in matrix.iter_mut().zip(&power) {
                row[column] = coefficient;
            }
            power = self.divide(self.multiply(&power, &step), modulus).1;
        }
        matrix
    }

    /// Splits a product of irreducible factors of one degree. A random polynomial is a square modulo about half of them.
    fn equal_degree_factors(
        self,
        product: Residues,
        degree: usize,
        random: &mut Xoshiro256PlusPlus,
    ) -> Vec<Residues> {
        let modulus = self.0.modulus();
        let half = Integer::from(modulus).pow(degree) >> 1;
        let mut factors = Vec::new();
        let mut pending = vec![product];
        while let Some(product) = pending.pop() {
            if product.len() == degree + 1 {
                factors.push(product);
            } else if product.len() > 1 {
                let trial = (1..product.len()).map(|_| random.random_range(0..modulus));
                let character = self.power_modulo(&trimmed(trial.collect()), &half, &product);
                let part = self.gcd(product.clone(), self.subtract(character, &[1]));
                pending.extend([self.divide(product, &part).0, part]);
            }
        }
        factors
    }

    fn power_modulo(self, base: &[u64], exponent: &Integer, modulus: &[u64]) -> Residues {
        let mut power = vec![1];
        for bit in (0..exponent.bit_len()).rev() {
            power = self.divide(self.multiply(&power, &power), modulus).1;
            if exponent.bit(bit) {
                power = self.divide(self.multiply(&power, base), modulus).1;
            }
        }
        power
    }
}
