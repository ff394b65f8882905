//! Factors in several variables: factor an image in one variable, and lift a split of it by Hensel's lemma, degree by degree
//! (Wang and Rothschild, "Factoring multivariate polynomials over the integers", 1975).

use itertools::Itertools;

use super::{Monomial, Multivariate, Polynomial, factors};
use crate::Rational;

/// A longer polynomial is not searched for factors that hold the same variable.
const MAX_TERMS: usize = 300;
/// A lifting is given up when its polynomials could have more terms.
const MAX_DENSE_TERMS: usize = 20_000;
/// How many images are tried, for the one with the fewest factors.
const IMAGES: usize = 4;
/// The most splits of an image that are lifted.
const MAX_SPLITS: usize = 32;

/// A number times powers of distinct polynomials, each with whole, coprime coefficients and a positive leading one.
#[derive(Clone, Debug)]
pub struct Factorization {
    pub scale: Rational,
    /// Irreducible, unless a limit was passed.
    pub powers: Vec<(Multivariate, usize)>,
}

impl Multivariate {
    pub fn factorization(&self) -> Factorization {
        let mut scale = self.leading();
        let mut powers: Vec<(Multivariate, usize)> = Vec::new();
        let mut pending = vec![self.clone()];
        while let Some(part) = pending.pop() {
            if part.degree() == 0 {
                continue;
            }
            if let Some(factor) = proper_factor(&part)
                && let Some(rest) = part.checked_div(&factor)
            {
                pending.extend([factor, rest]);
                continue;
            }
            let factor = part.primitive();
            scale /= factor.leading();
            match powers.iter_mut().find(|known| known.0 == factor) {
                Some(known) => known.1 += 1,
                None => powers.push((factor, 1)),
            }
        }
        powers.sort_by_key(|(factor, _)| (factor.terms().len(), factor.variables()));
        Factorization { scale, powers }
    }

    /// The multiple whose coefficients are whole and coprime, and whose leading one is positive.
    pub fn primitive(&self) -> Multivariate {
        let monic = self.monic();
        let unit = Rational::common_denominator(monic.terms().iter().map(|term| &term.1));
        monic.scaled(&unit.into())
    }
}

/// A factor that is neither constant nor the whole.
fn proper_factor(polynomial: &Multivariate) -> Option<Multivariate> {
    if polynomial.degree() < 2 {
        return None;
    }
    let variables = polynomial.variables();
    let mut terms_of = variables
        .iter()
        .map(|&own| (own, polynomial.terms().iter()));
    if let Some(common) = terms_of
        .find_map(|(own, mut terms)| terms.all(|term| term.0.exponent(own) > 0).then_some(own))
    {
        return Some(Multivariate::variable(common));
    }

    // A factor without the main variable divides every coefficient.
    let by_degree = variables.iter().copied();
    let main = by_degree.min_by_key(|&own| polynomial.degree_in(own))?;
    let content = polynomial.content_in(main);
    if content.degree() > 0 {
        return Some(content);
    }
    if polynomial.degree_in(main) == 1 || polynomial.terms().len() > MAX_TERMS {
        return None;
    }

    let repeated = polynomial.gcd(&polynomial.derivative(main));
    if repeated.degree() > 0 {
        return Some(repeated);
    }
    lifted_factor(polynomial, main)
}

/// Of a polynomial that has no repeated factor, and none without the main variable.
fn lifted_factor(polynomial: &Multivariate, main: usize) -> Option<Multivariate> {
    let mut others = polynomial.variables();
    others.retain(|&own| own != main);
    let images = (0..4 * IMAGES).filter_map(|attempt| image(polynomial, main, &others, attempt));
    let (origin, parts) = images.take(IMAGES).min_by_key(|(_, parts)| parts.len())?;
    if parts.len() < 2 {
        return None;
    }
    if others.is_empty() {
        return Some(Multivariate::from_polynomial(&parts[0], main));
    }

    // Both factors are given the leading coefficient of the whole, so that only their lower terms are unknown.
    let leading = polynomial.coefficients_in(main).pop()?;
    let degree = polynomial.degree() + leading.degree();
    let dense_terms =
        (1..=others.len()).fold(1, |count: usize, k| count.saturating_mul(degree + k) / k);
    if dense_terms > MAX_DENSE_TERMS {
        return None;
    }
    let whole = shifted(&(polynomial * &leading), &origin);
    let leading = shifted(&leading, &origin);
    let back = Vec::from_iter(origin.iter().map(|(own, value)| (*own, -value)));

    let splits = (1..=parts.len() / 2).flat_map(|size| (0..parts.len()).combinations(size));
    for chosen in splits.take(MAX_SPLITS) {
        let mut split = [Polynomial::one(), Polynomial::one()];
        for (place, part) in parts.iter().enumerate() {
            split[usize::from(!chosen.contains(&place))] *= &part.monic();
        }
        if let Some(multiple) = lift(&whole, &leading, main, split) {
            return Some(shifted(&multiple, &back).gcd(polynomial));
        }
    }
    None
}

/// A value for each variable but the main one.
type Origin = Vec<(usize, Rational)>;

/// The factors in the main variable at one point, unless that lowers the degree or repeats a root.
fn image(
    polynomial: &Multivariate,
    main: usize,
    others: &[usize],
    attempt: usize,
) -> Option<(Origin, Vec<Polynomial>)> {
    let values = (1..).map(|k: usize| Rational::from(2 + (k * k * 5 + attempt * k * 7) % 31));
    let origin = Vec::from_iter(others.iter().copied().zip(values));
    let value = |wanted| Some(origin.iter().find(|own| own.0 == wanted)?.1.clone());
    let image = polynomial.fix(&value).as_polynomial(main)?;
    if image.square_free().degree() < polynomial.degree_in(main) {
        return None;
    }
    let parts = factors(&image.primitive());
    let parts = parts.iter().map(|part| Polynomial::from_integers(part));
    Some((origin, parts.collect()))
}

fn shifted(polynomial: &Multivariate, origin: &Origin) -> Multivariate {
    let mut moved = polynomial.clone();
    for (variable, value) in origin {
        let position = Multivariate::variable(*variable) + Multivariate::from(value.clone());
        moved = moved.substitute(*variable, &position);
    }
    moved
}

/// The factor of `whole` that is a multiple of the first of two monic polynomials where the other variables are 0.
fn lift(
    whole: &Multivariate,
    leading: &Multivariate,
    main: usize,
    images: [Polynomial; 2],
) -> Option<Multivariate> {
    let scale = leading.coefficient(&Monomial::default());
    let mut lifted = images.each_ref().map(|image| {
        let top = Multivariate::variable(main).pow(image.degree());
        (Multivariate::from_polynomial(image, main) - &top).scaled(&scale) + top * leading
    });
    let [first, second] = images.map(|image| image.scaled(&scale));
    let inverse = inverse_modulo(&second, &first);

    // Each round removes the error of one more degree in the other variables.
    for degree in 1..=whole.degree() {
        let error = whole - &lifted[0] * &lifted[1];
        if error.is_zero() {
            break;
        }
        let lowest = error.terms().iter().filter_map(|(monomial, coefficient)| {
            let rest = monomial.filtered(|own, _| own != main);
            let power = Polynomial::variable().pow(monomial.exponent(main));
            (rest.degree() == degree).then(|| (rest, power.scaled(coefficient)))
        });
        for (rest, terms) in lowest.into_group_map() {
            let part = terms.into_iter().reduce(|sum, term| sum + term)?;
            let of_first = (&part * &inverse).div_rem(&first).1;
            let of_second = (part - &of_first * &second).div_rem(&first).0;
            for (factor, change) in lifted.iter_mut().zip([of_first, of_second]) {
                let change = Multivariate::from_polynomial(&change, main);
                *factor += &change.times_term(&rest, &Rational::ONE);
            }
        }

        // The degrees of true factors add up to that of the whole.
        if lifted[0].degree() + lifted[1].degree() > whole.degree() {
            return None;
        }
    }
    let [first, second] = lifted;
    (&first * second == *whole).then_some(first)
}

/// By Euclid's algorithm. The two share no factor.
fn inverse_modulo(polynomial: &Polynomial, modulus: &Polynomial) -> Polynomial {
    let mut earlier = (modulus.clone(), Polynomial::new(Vec::new()));
    let mut later = (polynomial.div_rem(modulus).1, Polynomial::one());
    while later.0.degree() > 0 {
        let (quotient, remainder) = earlier.0.div_rem(&later.0);
        let multiplier = &earlier.1 - quotient * &later.1;
        earlier = std::mem::replace(&mut later, (remainder, multiplier));
    }
    later.1.scaled(&later.0.leading().recip())
}
