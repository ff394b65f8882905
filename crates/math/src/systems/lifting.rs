//! Guesses a vector of rationals from its residues modulo more and more primes (Wang, SYMSAC 1981).
//!
//! The result is only a guess: the caller proves it.

use dashu_int::ops::BitTest;
use num_integer::Integer as _;

use super::field::{Field, Prime};
use crate::Integer;

/// A fraction is believed when it is this many bits shorter than the modulus.
const SPARE_BITS: usize = 40;

pub struct Lifting {
    modulus: Integer,
    residues: Vec<Integer>,
    primes: usize,
    next_try: usize,
}

impl Lifting {
    pub fn new(length: usize) -> Lifting {
        Lifting {
            modulus: Integer::ONE,
            residues: vec![Integer::ZERO; length],
            primes: 0,
            next_try: 1,
        }
    }

    /// Takes in another prime. Once the vector seems known, returns an integer multiple of it.
    pub fn push(&mut self, prime: &Prime, image: &[u64]) -> Option<Vec<Integer>> {
        let inverse = prime.invert(&prime.integer(&self.modulus));
        for (residue, wanted) in self.residues.iter_mut().zip(image) {
            let lack = prime.add(wanted, &prime.negate(&prime.integer(residue)));
            *residue += &self.modulus * prime.plain(prime.multiply(&lack, &inverse));
        }
        self.modulus *= prime.modulus;
        self.primes += 1;
        if self.primes < self.next_try {
            return None;
        }
        self.next_try = self.primes + 1 + self.primes / 4;
        let mut numerators = Vec::<Integer>::new();
        let mut denominator = Integer::ONE;
        for residue in &self.residues {
            let (numerator, more) = self.fraction(
                residue * &denominator % &self.modulus,
                denominator.bit_len(),
            )?;
            if !more.is_one() {
                numerators.iter_mut().for_each(|earlier| *earlier *= &more);
                denominator *= more;
            }
            numerators.push(numerator);
        }
        Some(numerators)
    }

    /// The first short fraction in Euclid's algorithm on the modulus and this residue.
    fn fraction(&self, residue: Integer, spent: usize) -> Option<(Integer, Integer)> {
        let room = self.modulus.bit_len().checked_sub(SPARE_BITS)?;
        let residue = residue.mod_floor(&self.modulus);
        let mut old = (self.modulus.clone(), Integer::ZERO);
        let mut new = (residue, Integer::ONE);
        while new.1.bit_len() + spent <= room {
            if new.0.bit_len() + new.1.bit_len() <= room {
                return Some(if new.1 < Integer::ZERO {
                    (-new.0, -new.1)
                } else {
                    new
                });
            }
            if new.0.is_zero() {
                break;
            }
            let (quotient, remainder) = old.0.div_rem(&new.0);
            let next = (remainder, old.1 - quotient * &new.1);
            old = std::mem::replace(&mut new, next);
        }
        None
    }
}
