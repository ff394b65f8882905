//! The field of residues modulo a prime just below 2^54.
//!
//! There 2^54 equals the prime's small distance from it, so a remainder takes two short products and no division
//! (Crandall and Pomerance, *Prime Numbers*, 9.2.3). A million products of residues add up within 128 bits, so a sum is
//! reduced only once.

use std::sync::{Mutex, PoisonError};

use dashu_int::{Sign, Word};

use crate::{Integer, Rational};

const WIDTH: u32 = 54;

/// A residue is a `u64` below the modulus.
#[derive(Clone, Copy, Debug)]
pub struct Prime {
    modulus: u64,
    /// 2^54 less the modulus.
    deficit: u32,
}

impl Prime {
    /// Each prime is more than 2 to this power.
    pub const BITS: usize = WIDTH as usize - 1;

    pub const LARGEST: Prime = Prime::below_power(33);

    /// The primes from [`Prime::LARGEST`] down.
    pub fn nth(index: usize) -> Prime {
        static FOUND: Mutex<Vec<Prime>> = Mutex::new(Vec::new());
        let mut found = FOUND.lock().unwrap_or_else(PoisonError::into_inner);
        while found.len() <= index {
            let next = found.last().map_or(Prime::LARGEST, |last| last.next());
            found.push(next);
        }
        found[index]
    }

    const fn below_power(deficit: u32) -> Prime {
        Prime {
            modulus: (1 << WIDTH) - deficit as u64,
            deficit,
        }
    }

    fn next(self) -> Prime {
        let mut candidate = Prime::below_power(self.deficit + 2);
        while !candidate.is_prime() {
            candidate = Prime::below_power(candidate.deficit + 2);
        }
        candidate
    }

    /// The Miller–Rabin test, which no composite below 2^61 passes for these bases (Jiang and Deng, 2014).
    fn is_prime(self) -> bool {
        const BASES: [u64; 9] = [2, 3, 5, 7, 11, 13, 17, 19, 23];
        if BASES.iter().any(|&base| self.modulus.is_multiple_of(base)) {
            return false;
        }
        BASES
            .iter()
            .all(|&base| self.is_strong_probable_prime(base))
    }

    fn is_strong_probable_prime(self, base: u64) -> bool {
        let minus_one = self.modulus - 1;
        let twos = minus_one.trailing_zeros();
        let mut power = self.power(base, minus_one >> twos);
        if power == 1 {
            return true;
        }
        for _ in 0..twos {
            if power == minus_one {
                return true;
            }
            power = self.multiply(power, power);
        }
        false
    }

    fn power(self, base: u64, exponent: u64) -> u64 {
        let mut power = 1;
        for bit in (0..=exponent.ilog2()).rev() {
            power = self.multiply(power, power);
            if exponent >> bit & 1 == 1 {
                power = self.multiply(power, base);
            }
        }
        power
    }

    pub const fn modulus(self) -> u64 {
        self.modulus
    }

    #[inline]
    pub fn reduce(self, value: u128) -> u64 {
        let folded = self.fold(self.fold(value));
        let modulus = u128::from(self.modulus);

        // Two folds nearly always suffice.
        if folded < modulus {
            folded as u64
        } else {
            (folded % modulus) as u64
        }
    }

    /// A shorter number with the same residue.
    #[inline]
    fn fold(self, value: u128) -> u128 {
        (value >> WIDTH) * u128::from(self.deficit) + (value & ((1 << WIDTH) - 1))
    }

    pub fn integer(self, value: &Integer) -> u64 {
        let (sign, words) = value.as_sign_words();

        // Horner's rule, on a sum that is kept within two words and reduced only at the end.
        let low_weight = self.reduce(1 << Word::BITS);
        let high_weight = self.reduce(u128::from(low_weight) << 64);
        let mut sum = 0;
        for &word in words.iter().rev() {
            let high = wide_product((sum >> 64) as u64, high_weight);
            let low = wide_product(sum as u64, low_weight);
            sum = high + low + u128::from(word);
        }

        let size = self.reduce(sum);
        if sign == Sign::Negative {
            self.negate(size)
        } else {
            size
        }
    }

    pub fn integers(self, values: &[Integer]) -> Vec<u64> {
        values.iter().map(|value| self.integer(value)).collect()
    }

    /// Nothing if the prime divides the denominator.
    pub fn rational(self, value: &Rational) -> Option<u64> {
        let numerator = self.integer(&value.numerator());
        if value.is_integer() {
            return Some(numerator);
        }
        let denominator = self.integer(&value.denominator());
        if denominator == 0 {
            return None;
        }
        Some(self.multiply(numerator, self.invert(denominator)))
    }

    #[inline]
    pub fn add(self, a: u64, b: u64) -> u64 {
        let sum = a + b;
        sum.min(sum.wrapping_sub(self.modulus))
    }

    #[inline]
    pub fn subtract(self, a: u64, b: u64) -> u64 {
        self.add(a, self.modulus - b)
    }

    #[inline]
    pub fn negate(self, a: u64) -> u64 {
        self.subtract(0, a)
    }

    #[inline]
    pub fn multiply(self, a: u64, b: u64) -> u64 {
        self.reduce(wide_product(a, b))
    }

    /// By Euclid's extended algorithm. The residue is not zero.
    pub fn invert(self, value: u64) -> u64 {
        let modulus = self.modulus as i64;
        let mut remainders = [modulus, value as i64];
        let mut factors = [0, 1];
        while remainders[1] > 1 {
            let quotient = remainders[0] / remainders[1];
            remainders = [remainders[1], remainders[0] - quotient * remainders[1]];
            factors = [factors[1], factors[0] - quotient * factors[1]];
        }
        factors[1].rem_euclid(modulus) as u64
    }

    /// The sum of products, as far as the shorter list goes.
    #[inline]
    pub fn dot(self, a: &[u64], b: &[u64]) -> u64 {
        self.reduce(wide_dot(a, b))
    }

    /// `target += factor * values`.
    #[inline]
    pub fn add_scaled(self, target: &mut [u64], factor: u64, values: &[u64]) {
        for (sum, &value) in target.iter_mut().zip(values) {
            *sum = self.reduce(u128::from(*sum) + wide_product(factor, value));
        }
    }

    /// The product of two polynomials, each given by its coefficients from the lowest up.
    pub fn convolve(self, a: &[u64], b: &[u64]) -> Vec<u64> {
        if a.is_empty() || b.is_empty() {
            return Vec::new();
        }
        let reversed: smallvec::SmallVec<[u64; 32]> = b.iter().rev().copied().collect();
        let mut product = Vec::with_capacity(a.len() + b.len());
        for length in 1..a.len() + b.len() {
            let rising = &a[length.saturating_sub(b.len())..];
            let falling = &reversed[b.len().saturating_sub(length)..];
            product.push(self.dot(rising, falling));
        }
        product
    }
}

/// A product that is still to be reduced.
#[inline]
pub fn wide_product(a: u64, b: u64) -> u128 {
    u128::from(a) * u128::from(b)
}

/// [`Prime::dot`], still to be reduced.
#[inline]
pub fn wide_dot(a: &[u64], b: &[u64]) -> u128 {
    let length = a.len().min(b.len());
    let (a_head, a_tail) = a[..length].as_chunks::<4>();
    let (b_head, b_tail) = b[..length].as_chunks::<4>();
    let mut sum = 0;
    for (a, b) in a_head.iter().zip(b_head) {
        let first = wide_product(a[0], b[0]) + wide_product(a[1], b[1]);
        let second = wide_product(a[2], b[2]) + wide_product(a[3], b[3]);
        sum += first + second;
    }
    for (&a, &b) in a_tail.iter().zip(b_tail) {
        sum += wide_product(a, b);
    }
    sum
}

#[cfg(test)]
mod tests {
    use num_integer::Integer as _;
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn the_primes_are_those_next_below_the_power() {
        let deficits = [0, 1, 2, 3, 4, 5].map(|index| Prime::nth(index).deficit);
        assert_eq!(deficits, [33, 53, 131, 165, 195, 245]);
    }

    #[test]
    fn residues_agree_with_long_division() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);

        // The farthest modulus is one for which two folds do not suffice.
        for prime in [
            Prime::LARGEST,
            Prime::nth(200),
            Prime::below_power(u32::MAX),
        ] {
            let modulus = prime.modulus();
            for wide in [0, modulus.into(), u128::MAX, random.random()] {
                assert_eq!(u128::from(prime.reduce(wide)), wide % u128::from(modulus));
            }
            let mut long = Integer::ONE;
            for _ in 0..40 {
                long = long * random.random::<i64>() + 1;
                let remainder = long.mod_floor(&modulus.into());
                assert_eq!(Integer::from(prime.integer(&long)), remainder);
            }
        }
    }

    #[test]
    fn a_convolution_is_the_sum_of_its_terms() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(3);
        let prime = Prime::nth(1);
        let modulus = u128::from(prime.modulus());
        for length in 2..40 {
            let both: Vec<u64> = (0..length)
                .map(|_| random.random_range(0..prime.modulus()))
                .collect();
            let (a, b) = both.split_at(random.random_range(1..length));
            let mut sums = vec![0; length - 1];
            for (i, &x) in a.iter().enumerate() {
                for (j, &y) in b.iter().enumerate() {
                    sums[i + j] = (sums[i + j] + u128::from(x) * u128::from(y)) % modulus;
                }
            }
            assert!(prime.convolve(a, b).into_iter().map(u128::from).eq(sums));
        }
    }

    #[test]
    fn a_residue_times_its_inverse_is_one() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
        for prime in (0..50).map(Prime::nth) {
            let minus_one = prime.negate(1);
            for residue in [1, minus_one, random.random_range(2..minus_one)] {
                assert_eq!(prime.multiply(residue, prime.invert(residue)), 1);
            }
        }
    }
}
