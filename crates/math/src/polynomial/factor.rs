//! Factors over the integers: factor modulo a prime, lift by Hensel's lemma, and try products of the lifted factors
//! (Zassenhaus, "On Hensel factorization", 1969).

use dashu_int::ops::BitTest;
use num_integer::Integer as _;

use super::integer;
use super::modular::{PolynomialRing, Residues};
use crate::Integer;
use crate::modular::Prime;

/// A polynomial of higher degree is left whole.
pub const MAX_FACTORED_DEGREE: usize = 64;
/// So is one with longer coefficients.
const MAX_FACTORED_BITS: usize = 4096;
/// The most products of modular factors that are tried.
const MAX_TRIALS: usize = 20_000;
/// The most primes that are tried for one that keeps the degree and leaves no square.
const MAX_PRIMES: usize = 4;

/// The primitive factors of a primitive, square-free polynomial. They are irreducible unless a limit is passed.
pub fn factors(polynomial: &[Integer]) -> Vec<Vec<Integer>> {
    let whole = || vec![polynomial.to_vec()];
    if !(3..=MAX_FACTORED_DEGREE + 1).contains(&polynomial.len())
        || integer::height(polynomial) > MAX_FACTORED_BITS
    {
        return whole();
    }
    let mut images = (0..MAX_PRIMES)
        .map(|index| PolynomialRing(Prime::nth(index)))
        .map(|ring| (ring, ring.reduce(polynomial)));
    let Some((ring, image)) =
        images.find(|(ring, image)| image.len() == polynomial.len() && ring.is_square_free(image))
    else {
        return whole();
    };
    let modular = ring.factors(&image);
    if modular.len() == 1 {
        return whole();
    }
    let (lifted, modulus) = lift(polynomial, ring, &image, &modular);
    recombine(polynomial.to_vec(), lifted, &modulus)
}

/// The monic factors modulo a power of the prime that passes Mignotte's bound, and that power.
fn lift(
    polynomial: &[Integer],
    ring: PolynomialRing,
    image: &[u64],
    modular: &[Residues],
) -> (Vec<Vec<Integer>>, Integer) {
    let leading = &polynomial[polynomial.len() - 1];
    let bits = integer::height(polynomial) + leading.bit_len() + polynomial.len() + 8;
    let inverse =
        |factor: &Residues| ring.inverse_modulo(ring.divide(image.to_vec(), factor).0, factor);
    let inverses: Vec<_> = modular.iter().map(inverse).collect();
    let mut lifted: Vec<Vec<Integer>> = modular
        .iter()
        .map(|f| f.iter().map(|&c| c.into()).collect())
        .collect();
    let mut modulus = Integer::from(ring.0.modulus());
    while modulus.bit_len() <= bits {
        let next = &modulus * ring.0.modulus();
        let product = product_modulo(leading, lifted.iter().map(Vec::as_slice), &next);
        let error: Vec<_> = polynomial
            .iter()
            .zip(product)
            .map(|(wanted, got)| (wanted - got) / &modulus)
            .collect();
        let error = ring.reduce(&error);
        for ((factor, inverse), residues) in lifted.iter_mut().zip(&inverses).zip(modular) {
            let correction = ring.divide(ring.multiply(&error, inverse), residues).1;
            factor
                .iter_mut()
                .zip(correction)
                .for_each(|(c, digit)| *c += &modulus * digit);
        }
        modulus = next;
    }
    (lifted, modulus)
}

/// With coefficients of the least size.
fn product_modulo<'a>(
    scale: &Integer,
    parts: impl Iterator<Item = &'a [Integer]>,
    modulus: &Integer,
) -> Vec<Integer> {
    let half = modulus >> 1;
    parts.fold(vec![scale.clone()], |product, part| {
        integer::multiply(&product, part)
            .into_iter()
            .map(|c| (c + &half).mod_floor(modulus) - &half)
            .collect()
    })
}

fn recombine(
    mut rest: Vec<Integer>,
    mut lifted: Vec<Vec<Integer>>,
    modulus: &Integer,
) -> Vec<Vec<Integer>> {
    let mut found = Vec::new();
    let mut chosen = vec![0];
    for _ in 0..MAX_TRIALS {
        if 2 * chosen.len() > lifted.len() {
            break;
        }
        let leading = &rest[rest.len() - 1];
        // The constant term alone rules out nearly every wrong choice.
        let constant = product_modulo(leading, chosen.iter().map(|&k| &lifted[k][..1]), modulus);
        if constant
            .first()
            .is_none_or(|c| c.is_zero() || (leading * &rest[0]).is_multiple_of(c))
        {
            let parts = chosen.iter().map(|&k| lifted[k].as_slice());
            let candidate = integer::primitive(product_modulo(leading, parts, modulus));
            if let Some(quotient) = integer::divide(&rest, &candidate) {
                found.push(candidate);
                rest = quotient;
                chosen.iter().rev().for_each(|&k| drop(lifted.remove(k)));
                chosen = (0..chosen.len()).collect();
                continue;
            }
        }
        advance(&mut chosen, lifted.len());
    }
    found.push(rest);
    found
}

/// The next subset of `0..count` of the same size, or the first of the next size.
fn advance(chosen: &mut Vec<usize>, count: usize) {
    let size = chosen.len();
    match (0..size).rfind(|&place| chosen[place] + size < count + place) {
        Some(place) => {
            let first = chosen[place] + 1;
            chosen.truncate(place);
            chosen.extend(first..first + size - place);
        }
        None => *chosen = (0..=size).collect(),
    }
}
