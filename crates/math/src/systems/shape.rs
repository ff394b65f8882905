//! Finitely many roots of a system, as rational functions of the roots of one polynomial.
//!
//! A linear form t that tells the roots apart has a minimal polynomial modulo the Gröbner basis, and each variable is a
//! polynomial in t. Over the rationals this finds every root. Modulo primes it is far quicker, and the coefficients are
//! short when the variables are written over the derivative (Rouillier, *AAECC* 9, 1999); substitution then proves that
//! what was found are roots, though not that they are all.

use super::System;
use super::algebra::Algebra;
use super::characteristic::Representation;
use super::field::{Field, Rationals};
use super::groebner::{
    MAX_VARIABLES, Packed, Ring, Terms, is_finite, is_unit, lead, too_hard, unpack,
};
use crate::modular::{ChineseRemainders, Prime};
use crate::polynomial::{Multivariate, Polynomial, integer};
use crate::{Control, Integer, Result};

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
    let mut sum = Multivariate::ZERO;
    for k in 0..variables {
        let weight = match k {
            0 => 1,
            _ => attempt * (k + 1) + attempt / 2 * k * k * attempt,
        };
        sum += &Multivariate::variable(k).scaled(&weight.into());
    }
    sum
}

/// The span of some powers of t modulo a basis, in echelon form.
struct Span<F: Field> {
    /// Each row is monic, and comes with the polynomial in t that it equals.
    rows: Vec<(Terms<F>, Vec<F::Element>)>,
}

impl<F: Field> Span<F> {
    /// Takes rows out of `rest` while they cancel its leading term, and returns what went as a polynomial in t.
    fn take_from(&self, rest: &mut Terms<F>, ring: &mut Ring<F>) -> Result<Vec<F::Element>> {
        let field = ring.field;
        let mut taken = vec![field.zero(); self.rows.len()];
        while let Some((monomial, factor)) = rest.last().cloned()
            && let Some((row, polynomial)) = self.rows.iter().find(|row| lead(&row.0) == monomial)
        {
            *rest = ring.subtract(std::mem::take(rest), Packed::ONE, &factor, row)?;
            for (sum, own) in taken.iter_mut().zip(polynomial) {
                *sum = field.add(sum, &field.multiply(&factor, own));
            }
        }
        Ok(taken)
    }

    fn push(&mut self, mut row: Terms<F>, mut polynomial: Vec<F::Element>, field: &F) {
        let scale = field.invert(&row[row.len() - 1].1);
        for own in row
            .iter_mut()
            .map(|term| &mut term.1)
            .chain(&mut polynomial)
        {
            *own = field.multiply(own, &scale);
        }
        self.rows.push((row, polynomial));
    }
}

/// Nothing is said of the variables unless each is a polynomial in the form.
fn shape<F: Field>(
    ring: &mut Ring<F>,
    basis: &[Terms<F>],
    form: &Multivariate,
    variables: usize,
    max_degree: usize,
) -> Result<Shape<F::Element>> {
    let field = ring.field;
    let divisors = Vec::from_iter(basis);
    let form = ring.pack(form)?;

    // The first power of t that depends on those before it gives the minimal polynomial.
    let mut span = Span { rows: Vec::new() };
    let mut power = ring.one();
    let minimal = loop {
        let mut rest = power.clone();
        let taken = span.take_from(&mut rest, ring)?;
        let mut polynomial: Vec<_> = taken.iter().map(|own| field.negate(own)).collect();
        polynomial.push(field.one());
        if rest.is_empty() {
            break polynomial;
        }
        if span.rows.len() == max_degree {
            return Err(too_hard());
        }
        span.push(rest, polynomial, field);
        let product = ring.multiply(&form, &power)?;
        power = ring.reduce(product, &divisors)?;
    };

    // A variable is a polynomial in t if it lies in the span.
    let mut expressions = Vec::new();
    for variable in 0..variables {
        let mut rest = ring.reduce(ring.pack(&Multivariate::variable(variable))?, &divisors)?;
        expressions.push(span.take_from(&mut rest, ring)?);
        if !rest.is_empty() {
            return Ok(Shape {
                minimal,
                variables: None,
            });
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

    // One new variable is the inverse of a product of several, so that they all fit.
    let room = MAX_VARIABLES.saturating_sub(system.variables).max(1);
    let mut equations = system.zero.clone();
    let mut variables = system.variables;
    for factors in linear.chunks(linear.len().div_ceil(room).max(2)) {
        let mut product = Multivariate::variable(variables);
        for factor in factors {
            product *= *factor;
        }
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
            // Multiple roots can defeat every form.
            basis = radical(ring, &basis, variables)?;
        }
        let form = form(variables, attempt);
        let found = shape(ring, &basis, &form, variables, MAX_RATIONAL_DEGREE)?;
        if let Some(expressions) = found.variables {
            let expressions = expressions.into_iter().map(Polynomial::new).collect();
            return Ok((Polynomial::new(found.minimal), expressions));
        }
    }
    Err(too_hard())
}

/// A basis with the same roots, none of them multiple: a square-free polynomial in each variable sees to that (Seidenberg).
fn radical(
    ring: &mut Ring<Rationals>,
    basis: &[Terms<Rationals>],
    variables: usize,
) -> Result<Vec<Terms<Rationals>>> {
    let mut generators: Vec<Multivariate> = basis.iter().map(|terms| unpack(terms)).collect();
    for variable in 0..variables {
        let alone = Multivariate::variable(variable);
        let minimal = shape(ring, basis, &alone, 0, MAX_RATIONAL_DEGREE)?.minimal;
        let square_free = Polynomial::new(minimal).square_free();
        generators.push(Multivariate::from_polynomial(&square_free, variable));
    }
    ring.basis(&generators, &mut Vec::new())
}

/// Some roots of the equations, most likely all that meet the strict inequalities, and the form t.
pub fn some_roots(system: &System, control: &Control) -> Result<(Representation, Multivariate)> {
    // The first prime shows whether the roots are finitely many, or become so without those on the boundary.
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

    // It also chooses a form that tells the roots apart.
    let mut chosen = None;
    for attempt in 0..MAX_FORMS {
        let form = form(variables, attempt);
        let found = shape(&mut ring, &basis, &form, variables, MAX_EXACT_DEGREE)?;
        if let Some(model) = over_derivative(first, found) {
            chosen = Some((form, model));
            break;
        }
    }
    let (form, model) = chosen.ok_or_else(too_hard)?;

    // Further primes repeat its steps until they suggest the coefficients, which substitution then proves.
    let mut remainders = ChineseRemainders::new(model.len());
    let mut guess = remainders.push(first, &model, control)?;
    for prime in (1..MAX_PRIMES).map(Prime::nth) {
        if let Some(integers) = guess {
            let representation = assemble(&integers, model.len() / (variables + 1));
            let holds = satisfies(&representation, &system.zero);
            return holds.then_some((representation, form)).ok_or_else(too_hard);
        }
        control.check()?;
        let mut ring = Ring::new(&prime, MODULAR_WORK, control);
        let basis = ring.basis(&equations, &mut useful.clone())?;
        let found = shape(&mut ring, &basis, &form, variables, MAX_EXACT_DEGREE)?;
        if let Some(image) = over_derivative(prime, found)
            && image.len() == model.len()
        {
            guess = remainders.push(prime, &image, control)?;
        }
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

/// From coefficients in the order of [`over_derivative`].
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

    // No root may be a pole, and each equation must become a multiple of the modulus.
    if integer::gcd(modulus, &integer::primitive(denominator.clone())).len() > 1 {
        return false;
    }
    equations.iter().all(|own| {
        let cleared = representation.cleared(own, own.degree());
        integer::divide(&cleared.primitive(), modulus).is_some()
    })
}
