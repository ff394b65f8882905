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
/// The most primes that are tried for one that keeps the degree, leaves no square and gives few factors.
const MAX_PRIMES: usize = 4;
/// The products of this many modular factors can all be tried.
const FEW_FACTORS: usize = 14;

/// A polynomial modulo a prime, and its monic irreducible factors there.
struct Image {
    ring: PolynomialRing,
    residues: Residues,
    factors: Vec<Residues>,
}

/// The primitive factors of a primitive, square-free polynomial. They are irreducible unless a limit is passed.
pub fn factors(polynomial: &[Integer]) -> Vec<Vec<Integer>> {
    if (3..=MAX_FACTORED_DEGREE + 1).contains(&polynomial.len())
        && integer::height(polynomial) <= MAX_FACTORED_BITS
        && let Some(image) = best_image(polynomial)
        && image.factors.len() > 1
    {
        let (lifted, modulus) = lift(polynomial, &image);
        return recombine(polynomial.to_vec(), lifted, &modulus);
    }
    vec![polynomial.to_vec()]
}

/// The first square-free image with few factors, or else that with the fewest.
fn best_image(polynomial: &[Integer]) -> Option<Image> {
    let mut images = Vec::new();
    for index in 0..MAX_PRIMES {
        let ring = PolynomialRing(Prime::nth(index));
        let residues = ring.reduce(polynomial);
        if residues.len() < polynomial.len() || !ring.is_square_free(&residues) {
            continue;
        }
        let factors = ring.factors(&residues);
        let image = Image {
            ring,
            residues,
            factors,
        };
        if image.factors.len() <= FEW_FACTORS {
            return Some(image);
        }
        images.push(image);
    }
    images.into_iter().min_by_key(|image| image.factors.len())
}

/// The monic factors modulo a power of the prime that passes Mignotte's bound, and that power.
fn lift(polynomial: &[Integer], image: &Image) -> (Vec<Vec<Integer>>, Integer) {
    let ring = image.ring;
    let leading = &polynomial[polynomial.len() - 1];
    let bits = integer::height(polynomial) + leading.bit_len() + polynomial.len() + 8;

    // The inverse of the other factors' product splits an error among the factors, as in partial fractions.
    let mut inverses = Vec::new();
    let mut lifted: Vec<Vec<Integer>> = Vec::new();
    for factor in &image.factors {
        let (others, _) = ring.divide(image.residues.clone(), factor);
        inverses.push(ring.inverse_modulo(others, factor));
        lifted.push(factor.iter().copied().map(Integer::from).collect());
    }

    // Each round corrects one more digit, in the base of the prime.
    let mut modulus = Integer::from(ring.0.modulus());
    while modulus.bit_len() <= bits {
        let next = &modulus * ring.0.modulus();
        let product = product_modulo(leading, lifted.iter().map(Vec::as_slice), &next);
        let pairs = polynomial.iter().zip(product);
        let error: Vec<_> = pairs
            .map(|(wanted, got)| (wanted - got) / &modulus)
            .collect();
        let error = ring.reduce(&error);
        for ((factor, inverse), residues) in lifted.iter_mut().zip(&inverses).zip(&image.factors) {
            let (_, correction) = ring.divide(ring.multiply(&error, inverse), residues);
            for (coefficient, digit) in factor.iter_mut().zip(correction) {
                *coefficient += &modulus * digit;
            }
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
    let mut product = vec![scale.clone()];
    for part in parts {
        product = integer::multiply(&product, part);
        for coefficient in &mut product {
            *coefficient = (&*coefficient + &half).mod_floor(modulus) - &half;
        }
    }
    product
}

/// Tries the products of the lifted factors as true ones, the fewest first.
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
                for &k in chosen.iter().rev() {
                    lifted.remove(k);
                }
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
