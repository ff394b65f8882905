//! Finitely many roots of a system, as rational functions of the roots of one polynomial.
//!
//! A linear form t that tells the roots apart has a minimal polynomial modulo the Gröbner basis, and each variable is a
//! polynomial in t. Over the rationals this finds every root. Modulo primes it is far quicker, and the coefficients are
//! short when the variables are written over the derivative (Rouillier, *AAECC* 9, 1999); substitution then proves that
//! what was found are roots, though not that they are all.

use super::System;
use super::characteristic::{Algebra, Representation};
use super::field::{Field, Rationals};
use super::groebner::{
    MAX_VARIABLES, Packed, Ring, Terms, is_finite, is_unit, lead, too_hard, unpack,
};
use crate::modular::{ChineseRemainders, Prime};
use crate::polynomial::{Multivariate, Polynomial, integer};
use crate::{Control, Integer, Rational, Result};

/// A regular root is made exact if its system has at most this many complex roots.
pub const MAX_EXACT_DEGREE: usize = 16;
/// The most roots of a system that has to be solved over the rationals.
const MAX_RATIONAL_DEGREE: usize = 64;
/// The most primes from which one root is rebuilt.
const MAX_PRIMES: usize = 460;
/// The work allowed for one prime.
const MODULAR_WORK: usize = 1_000_000;
/// How many linear forms are tried.
const MAX_FORMS: usize = 12;

/// Coefficients, lowest first: of the monic minimal polynomial of t, and of each variable as a polynomial in t.
struct Shape<E> {
    minimal: Vec<E>,
    variables: Option<Vec<Vec<E>>>,
}

/// The first variable alone, and then sums of all with ever more distinct weights.
fn form(variables: usize, attempt: usize) -> Multivariate {
    let weight = |k: usize| {
        Rational::from(if k == 0 {
            1
        } else {
            attempt * (k + 1) + attempt / 2 * k * k * attempt
        })
    };
    (0..variables)
        .map(|k| Multivariate::variable(k).scaled(&weight(k)))
        .sum()
}

/// Nothing is said of the variables unless each is a polynomial in the form.
fn shape<F: Field>(
    ring: &mut Ring<F>,
    basis: &[Terms<F>],
    (form, variables): (&Multivariate, usize),
    max_degree: usize,
) -> Result<Shape<F::Element>> {
    let field = ring.field;
    let divisors = basis.iter().collect::<Vec<_>>();
    let form = ring.pack(form)?;
    // Each row is monic, and equals its polynomial in t.
    let mut rows: Vec<(Terms<F>, Vec<F::Element>)> = Vec::new();
    let express = |ring: &mut Ring<F>,
                   rows: &[(Terms<F>, Vec<F::Element>)],
                   mut rest: Terms<F>|
     -> Result<_> {
        let mut taken = vec![field.zero(); rows.len()];
        while let Some((row, polynomial)) = rows
            .iter()
            .find(|row| !rest.is_empty() && lead(&row.0) == lead(&rest))
        {
            let factor = rest[rest.len() - 1].1.clone();
            rest = ring.subtract(rest, (Packed::ONE, &factor), row)?;
            taken
                .iter_mut()
                .zip(polynomial)
                .for_each(|(sum, own)| *sum = field.add(sum, &field.multiply(&factor, own)));
        }
        Ok((rest, taken))
    };
    let mut power = ring.one();
    let minimal = loop {
        let (rest, taken) = express(ring, &rows, power.clone())?;
        let polynomial = taken
            .iter()
            .map(|own| field.negate(own))
            .chain([field.one()]);
        let Some(scale) = rest.last().map(|term| field.invert(&term.1)) else {
            break polynomial.collect();
        };
        if rows.len() == max_degree {
            return Err(too_hard());
        }
        let row = rest
            .into_iter()
            .map(|(monomial, own)| (monomial, field.multiply(&own, &scale)))
            .collect();
        rows.push((
            row,
            polynomial.map(|own| field.multiply(&own, &scale)).collect(),
        ));
        let product = ring.multiply(&form, &power)?;
        power = ring.reduce(product, &divisors)?;
    };
    let mut expressions = Vec::new();
    for variable in 0..variables {
        let reduced = ring.reduce(ring.pack(&Multivariate::variable(variable))?, &divisors)?;
        match express(ring, &rows, reduced)? {
            (rest, taken) if rest.is_empty() => expressions.push(taken),
            _ => {
                return Ok(Shape {
                    minimal,
                    variables: None,
                });
            }
        }
    }
    Ok(Shape {
        minimal,
        variables: Some(expressions),
    })
}

/// The equations with more variables, which are the inverses of what is positive, and the new number of variables.
///
/// This removes the roots at which a strict inequality is tight (Rabinowitsch, 1930).
pub fn saturated(system: &System) -> (Vec<Multivariate>, usize) {
    let linear: Vec<&Multivariate> = system
        .positive
        .iter()
        .filter(|own| own.degree() == 1)
        .collect();
    let room = MAX_VARIABLES.saturating_sub(system.variables).max(1);
    let mut equations = system.zero.clone();
    let mut variables = system.variables;
    for factors in linear.chunks(linear.len().div_ceil(room).max(2)) {
        let product = factors
            .iter()
            .fold(Multivariate::variable(variables), |product, &factor| {
                product * factor
            });
        equations.push(product - Multivariate::one());
        variables += 1;
    }
    (equations, variables)
}

/// A polynomial in t, and the first `variables` variables as polynomials in t, which give every root of a finite basis.
pub fn every_root(
    ring: &mut Ring<Rationals>,
    mut basis: Vec<Terms<Rationals>>,
    variables: usize,
) -> Result<(Polynomial, Vec<Polynomial>)> {
    for attempt in 0..MAX_FORMS {
        if attempt == 2 {
            // Multiple roots can defeat every form. Square-free polynomials in each variable remove them (Seidenberg).
            let mut generators: Vec<Multivariate> =
                basis.iter().map(|terms| unpack(terms)).collect();
            for variable in 0..variables {
                let own = shape(
                    ring,
                    &basis,
                    (&Multivariate::variable(variable), 0),
                    MAX_RATIONAL_DEGREE,
                )?;
                generators.push(Multivariate::from_polynomial(
                    &Polynomial::new(own.minimal).square_free(),
                    variable,
                ));
            }
            basis = ring.basis(&generators, &mut Vec::new())?;
        }
        let found = shape(
            ring,
            &basis,
            (&form(variables, attempt), variables),
            MAX_RATIONAL_DEGREE,
        )?;
        if let Some(expressions) = found.variables {
            return Ok((
                Polynomial::new(found.minimal),
                expressions.into_iter().map(Polynomial::new).collect(),
            ));
        }
    }
    Err(too_hard())
}

/// Some roots of the equations, most likely all that meet the strict inequalities, and the form t.
pub fn some_roots(system: &System, control: &Control) -> Result<(Representation, Multivariate)> {
    let first = Prime::nth(0);
    let variables = system.variables;
    let mut ring = Ring::new(&first, MODULAR_WORK, control);
    let mut equations = system.zero.clone();
    let mut total = variables;
    let mut useful = Vec::new();
    let mut basis = ring.basis(&equations, &mut useful)?;
    if !is_finite(&basis, total) {
        (equations, total) = saturated(system);
        useful = Vec::new();
        basis = ring.basis(&equations, &mut useful)?;
    }
    if is_unit(&basis) || !is_finite(&basis, total) {
        return Err(too_hard());
    }
    for form in (0..MAX_FORMS).map(|attempt| form(variables, attempt)) {
        let Some(model) = over_derivative(
            first,
            shape(&mut ring, &basis, (&form, variables), MAX_EXACT_DEGREE)?,
        ) else {
            continue;
        };
        let degree = model.len() / (variables + 1);
        let mut remainders = ChineseRemainders::new(model.len());
        let mut guess = remainders.push(first, &model, control)?;
        for prime in (1..MAX_PRIMES).map(Prime::nth) {
            if let Some(integers) = guess {
                let representation = assemble(&integers, degree);
                return if satisfies(&representation, &system.zero) {
                    Ok((representation, form))
                } else {
                    Err(too_hard())
                };
            }
            control.check()?;
            let mut ring = Ring::new(&prime, MODULAR_WORK, control);
            let basis = ring.basis(&equations, &mut useful.clone())?;
            let image = over_derivative(
                prime,
                shape(&mut ring, &basis, (&form, variables), MAX_EXACT_DEGREE)?,
            );
            if let Some(image) = image.filter(|image| image.len() == model.len()) {
                guess = remainders.push(prime, &image, control)?;
            }
        }
        break;
    }
    Err(too_hard())
}

/// The coefficients of each variable times the minimal polynomial's derivative, and then those of that polynomial.
fn over_derivative(prime: Prime, shape: Shape<u64>) -> Option<Vec<u64>> {
    let algebra = Algebra::new(prime, &shape.minimal)?;
    let derivative: Vec<u64> = (1..)
        .zip(&shape.minimal[1..])
        .map(|(k, &own)| prime.multiply(k, own))
        .collect();
    let numerators = shape
        .variables?
        .into_iter()
        .flat_map(|variable| algebra.multiply(&variable, &derivative));
    Some(numerators.chain(shape.minimal).collect())
}

fn assemble(integers: &[Integer], degree: usize) -> Representation {
    let (numerators, modulus) = integers.split_at(integers.len() - degree - 1);
    Representation {
        modulus: integer::primitive(modulus.to_vec()),
        numerators: numerators.chunks(degree).map(<[Integer]>::to_vec).collect(),
        denominator: modulus
            .iter()
            .enumerate()
            .skip(1)
            .map(|(power, own)| own * power)
            .collect(),
    }
}

fn satisfies(representation: &Representation, equations: &[Multivariate]) -> bool {
    let Representation {
        modulus,
        denominator,
        ..
    } = representation;
    let holds = |own: &Multivariate| {
        integer::divide(
            &representation.cleared(own, own.degree()).primitive(),
            modulus,
        )
        .is_some()
    };
    integer::gcd(modulus, &integer::primitive(denominator.clone())).len() == 1
        && equations.iter().all(holds)
}
