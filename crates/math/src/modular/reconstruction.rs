//! Rational reconstruction: the short fraction that has a given residue (Wang, SYMSAC 1981).
//!
//! The result is only a guess, which the caller proves.

use dashu_int::ops::BitTest;
use num_integer::Integer as _;

use super::Prime;
use crate::{Control, Integer, Result};

/// The denominator is positive.
pub struct Fraction {
    pub numerator: Integer,
    pub denominator: Integer,
}

/// The first fraction in Euclid's algorithm on the modulus and the residue whose parts have at most `room` bits together.
///
/// The further `room` is below the length of the modulus, the less likely it is that one is found by chance.
pub fn reconstruct(
    residue: &Integer,
    modulus: &Integer,
    room: usize,
    control: &Control,
) -> Result<Option<Fraction>> {
    // Each remainder is congruent to its factor times the residue.
    let mut remainders = [modulus.clone(), residue.mod_floor(modulus)];
    let mut factors = [Integer::ZERO, Integer::ONE];
    let mut steps = 0u64;
    while remainders[1].bit_len() + factors[1].bit_len() > room {
        if remainders[1].is_zero() {
            return Ok(None);
        }
        let (quotient, remainder) = remainders[0].div_rem(&remainders[1]);
        if remainder.is_zero() {
            return Ok(None);
        }
        remainders[0] = remainder;
        remainders.swap(0, 1);
        factors[0] -= quotient * &factors[1];
        factors.swap(0, 1);

        steps += 1;
        if steps.is_multiple_of(1024) {
            control.check()?;
        }
    }

    let [_, numerator] = remainders;
    let [_, denominator] = factors;
    let sign = denominator.sign();
    Ok(Some(Fraction {
        numerator: numerator * sign,
        denominator: denominator * sign,
    }))
}

/// A vector of rationals, known modulo more and more primes.
pub struct ChineseRemainders {
    /// The product of the primes.
    modulus: Integer,
    residues: Vec<Integer>,
    primes: usize,
    /// Reconstruction is costly, so it is next tried at this many primes.
    next_try: usize,
}

impl ChineseRemainders {
    /// A fraction is believed when it is this many bits shorter than the modulus.
    const SPARE_BITS: usize = 40;

    pub fn new(length: usize) -> ChineseRemainders {
        ChineseRemainders {
            modulus: Integer::ONE,
            residues: vec![Integer::ZERO; length],
            primes: 0,
            next_try: 1,
        }
    }

    /// Takes in the vector modulo another prime. Once it seems known, returns an integer multiple of it.
    pub fn push(
        &mut self,
        prime: Prime,
        image: &[u64],
        control: &Control,
    ) -> Result<Option<Vec<Integer>>> {
        // Adding multiples of the old modulus leaves the old residues as they are.
        let inverse = prime.invert(prime.integer(&self.modulus));
        for (residue, &wanted) in self.residues.iter_mut().zip(image) {
            let lack = prime.subtract(wanted, prime.integer(residue));
            *residue += &self.modulus * prime.multiply(lack, inverse);
        }
        self.modulus *= prime.modulus();
        self.primes += 1;

        if self.primes < self.next_try {
            return Ok(None);
        }
        self.next_try = self.primes + 1 + self.primes / 4;
        self.numerators(control)
    }

    /// Over a common denominator, which grows by whatever each entry still lacks.
    fn numerators(&self, control: &Control) -> Result<Option<Vec<Integer>>> {
        let room = self.modulus.bit_len() - Self::SPARE_BITS;
        let mut numerators: Vec<Integer> = Vec::new();
        let mut denominator = Integer::ONE;
        for residue in &self.residues {
            let scaled = residue * &denominator;
            let Some(fraction) = reconstruct(&scaled, &self.modulus, room, control)? else {
                return Ok(None);
            };
            if denominator.bit_len() + fraction.denominator.bit_len() > room {
                return Ok(None);
            }
            if !fraction.denominator.is_one() {
                for earlier in &mut numerators {
                    *earlier *= &fraction.denominator;
                }
                denominator *= fraction.denominator;
            }
            numerators.push(fraction.numerator);
        }
        Ok(Some(numerators))
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;
    use crate::Rational;

    fn long_number(words: usize, random: &mut Xoshiro256PlusPlus) -> Integer {
        (0..words)
            .map(|_| Integer::from(random.random::<i64>() | 1))
            .product()
    }

    #[test]
    fn fractions_come_back_from_their_residues() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let control = Control::default();
        for words in 0..12 {
            // The result is a multiple of the vector, and the first entry shows which.
            let mut wanted = vec![Rational::ONE, Rational::ZERO];
            for length in 0..4 {
                let numerator = long_number(words, &mut random);
                wanted.push(Rational::new(numerator, long_number(length, &mut random)));
            }

            let mut remainders = ChineseRemainders::new(wanted.len());
            let found = (0..60).map(Prime::nth).find_map(|prime| {
                let image = wanted.iter().map(|value| prime.rational(value).unwrap());
                remainders
                    .push(prime, &Vec::from_iter(image), &control)
                    .unwrap()
            });
            let found = found.expect("sixty primes are enough");
            for (numerator, value) in found.iter().zip(&wanted) {
                assert_eq!(Rational::new(numerator.clone(), found[0].clone()), *value);
            }
        }
    }

    #[test]
    fn a_fraction_is_short_and_congruent_and_none_is_missed() {
        let modulus = 1_000_003i64;
        for residue in (0..modulus).step_by(97) {
            let found = reconstruct(&residue.into(), &modulus.into(), 14, &Control::default());
            match found.unwrap() {
                Some(Fraction {
                    numerator,
                    denominator,
                }) => {
                    assert!(denominator > Integer::ZERO);
                    assert!(numerator.bit_len() + denominator.bit_len() <= 14);
                    assert!(
                        ((denominator * residue - numerator) % Integer::from(modulus)).is_zero()
                    );
                }
                None => {
                    let mut multiples = (1..128).map(|factor| factor * residue % modulus);
                    assert!(multiples.all(|rest| rest.min(modulus - rest) >= 128));
                }
            }
        }
    }
}
