//! The sign of a formula, from the signs of some polynomials in its variables.
//!
//! Terms that agree in sign settle it. Two terms that do not are compared by their powers or their logarithms, and a sum
//! of logarithms by their product.

use std::cmp::Ordering;

use crate::Rational;
use crate::polynomial::{FIRST_ATOM, Formula, Function, Monomial, Multivariate};

/// Nothing if the sign does not follow from those of polynomials.
type Found<E> = Result<Option<Ordering>, E>;
type Ask<'a, E> = &'a mut dyn FnMut(&Multivariate) -> Result<Ordering, E>;

fn product(first: Ordering, second: Ordering) -> Ordering {
    (first as i8 * second as i8).cmp(&0)
}

impl Formula {
    /// Where it is defined, from a way to find the signs of polynomials. Nothing if they do not settle it.
    pub fn sign_by_cases<E>(&self, ask: Ask<E>) -> Found<E> {
        if self.is_rational() {
            return self.sign_by(ask).map(Some);
        }
        let [top, bottom] = self.parts();
        match sign_of_sum(&top, ask)? {
            Some(top) if top.is_ne() => Ok(sign_of_sum(&bottom, ask)?.map(|own| product(top, own))),
            top => Ok(top),
        }
    }
}

/// For a formula with nothing below the line.
fn sign_of_sum<E>(sum: &Formula, ask: Ask<E>) -> Found<E> {
    let Some(atom) = sum.atoms().last() else {
        return match sum.as_constant() {
            Some(number) => Ok(Some(number.sign())),
            None => ask(sum.numerator()).map(Some),
        };
    };
    if let Some(excess) = product_less_one(sum) {
        return excess.sign_by_cases(ask);
    }

    // It is a polynomial in its last atom, each of whose terms has a sign.
    let base = match atom.function {
        Function::Root(_) => atom.argument.sign_by_cases(ask)?,
        Function::Ln => (&atom.argument - Formula::from(Rational::ONE)).sign_by_cases(ask)?,
        Function::Exp | Function::NormalCdf | Function::NormalDensity => Some(Ordering::Greater),
    };
    let stand_in = FIRST_ATOM + sum.atoms().len() - 1;
    let mut terms = Vec::new();
    for (power, coefficient) in sum
        .numerator()
        .coefficients_in(stand_in)
        .into_iter()
        .enumerate()
    {
        let coefficient = sum.of_polynomial(coefficient);
        let (Some(own), Some(base)) = (sign_of_sum(&coefficient, ask)?, base) else {
            return Ok(None);
        };
        let sign = std::iter::repeat_n(base, power).fold(own, product);
        if sign.is_ne() {
            terms.push((power, coefficient, sign));
        }
    }

    match &terms[..] {
        [] => Ok(Some(Ordering::Equal)),
        [(.., first), rest @ ..] if rest.iter().all(|term| term.2 == *first) => Ok(Some(*first)),
        [(lower, a, _), (higher, b, sign)] => {
            // The higher term wins where the atom's power passes the ratio of the coefficients.
            let excess = power_less(atom.function, &atom.argument, higher - lower, &-(a / b));
            let Some(excess) = excess else {
                return Ok(None);
            };
            Ok(excess.sign_by_cases(ask)?.map(|own| product(own, *sign)))
        }
        _ => Ok(None),
    }
}

/// A simpler formula with the sign of `function(argument)^power − level`, for a positive level.
fn power_less(
    function: Function,
    argument: &Formula,
    power: usize,
    level: &Formula,
) -> Option<Formula> {
    match function {
        Function::Root(degree) => {
            let raised = argument.pow(power as i64).ok()?;
            raised.checked_sub(&level.pow(degree as i64).ok()?).ok()
        }
        Function::Exp => {
            let scaled = argument * Formula::from(Rational::from(power));
            Some(scaled - level.apply(Function::Ln).ok()?).filter(Formula::is_algebraic)
        }
        Function::Ln | Function::NormalCdf | Function::NormalDensity => None,
    }
}

/// If it is a sum of multiples of logarithms: the product of those powers of their arguments, less 1.
pub(super) fn product_less_one(sum: &Formula) -> Option<Formula> {
    let scaled = sum
        .numerator()
        .scaled(&sum.numerator().leading().abs().recip());
    let terms = scaled.terms();
    let unit = Rational::from(Rational::common_denominator(
        terms.iter().map(|term| &term.1),
    ));
    let mut product = Formula::from(Rational::ONE);
    for (stand_in, atom) in (FIRST_ATOM..).zip(sum.atoms()) {
        let multiple = scaled.coefficient(&Monomial::power(stand_in, 1)) * &unit;
        if atom.function != Function::Ln || multiple.is_zero() || terms.len() != sum.atoms().len() {
            return None;
        }
        let power = atom.argument.pow(multiple.to_i64()?).ok()?;
        product = product.checked_mul(&power).ok()?;
    }
    Some(product - Formula::from(Rational::ONE))
}
