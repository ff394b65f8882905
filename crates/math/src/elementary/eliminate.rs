//! Polynomials that are zero wherever a formula is.
//!
//! A root is eliminated by multiplying the formula with its conjugates, which is a resultant. The polynomials are then
//! also zero where a conjugate is, so they tell where to look, and not what is there.

use itertools::Itertools;

use super::cases::product_less_one;
use crate::polynomial::{Atom, FIRST_ATOM, Formula, Function, Monomial, Multivariate};
use crate::{Control, Rational, Result};

/// The highest degree of a root that is eliminated.
const MAX_ROOT_DEGREE: usize = 24;
/// The most rows of Sylvester's matrix, and the largest size of an entry.
pub(super) const RESULTANT_LIMITS: (usize, usize) = (24, 2_000);

/// A variable that no formula has.
pub(super) const VALUE: usize = FIRST_ATOM - 1;

impl Formula {
    /// Where it is zero, so is one of these. Nothing if its zeros are not algebraic, or have too high a degree.
    pub fn zero_factors(&self, control: &Control) -> Result<Option<Vec<Multivariate>>> {
        let [top, _] = self.parts();
        let mut found = Vec::new();
        let is_done = !top.is_zero() && add_factors(&top, false, &mut found, control)?;
        Ok(is_done.then(|| found.into_iter().unique().collect()))
    }

    /// On a connected set where none of these is zero, it keeps its sign if it is defined anywhere.
    pub fn eliminants(&self, control: &Control) -> Result<Option<Vec<Multivariate>>> {
        let mut found = Vec::new();
        let is_done = add_eliminants(self, &mut found, control)?;
        Ok(is_done.then(|| found.into_iter().unique().collect()))
    }

    /// It is defined and smooth around a point at which it is defined and none of these is zero.
    pub fn singularities(&self) -> Vec<Formula> {
        let [_, bottom] = self.parts();
        let mut found = Vec::from_iter(bottom.as_constant().is_none().then_some(bottom));
        for atom in self.atoms() {
            found.extend(atom.argument.singularities());
            if !atom.function.is_always_positive() {
                let [top, _] = atom.argument.parts();
                found.push(top);
            }
        }
        found
    }

    /// For a formula with nothing below the line: without the powers of atoms that all its terms share, and those atoms.
    pub(super) fn without_common_atoms(&self) -> (Formula, Vec<&Atom>) {
        let terms = self.numerator().terms();
        let mut common = Monomial::default();
        let mut atoms = Vec::new();
        for (stand_in, atom) in (FIRST_ATOM..).zip(self.atoms()) {
            let least = terms.iter().map(|term| term.0.exponent(stand_in)).min();
            if let Some(least @ 1..) = least {
                common = common.times(&Monomial::power(stand_in, least));
                atoms.push(&**atom);
            }
        }
        let rest = terms
            .iter()
            .filter_map(|term| Some((term.0.over(&common)?, term.1.clone())));
        (self.of_polynomial(Multivariate::new(rest.collect())), atoms)
    }
}

fn add_eliminants(
    formula: &Formula,
    found: &mut Vec<Multivariate>,
    control: &Control,
) -> Result<bool> {
    let [top, _] = formula.parts();
    for part in formula.singularities().iter().chain([&top]) {
        if !add_factors(part, true, found, control)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// For a formula with nothing below the line. With `may_vanish`, whole open sets on which it is zero need no factor.
fn add_factors(
    sum: &Formula,
    may_vanish: bool,
    found: &mut Vec<Multivariate>,
    control: &Control,
) -> Result<bool> {
    // An atom that is a factor is zero where a simpler formula is.
    let (rest, common) = sum.without_common_atoms();
    for atom in common {
        let [inner, _] = match atom.function {
            Function::Root(_) => atom.argument.parts(),
            Function::Ln => (&atom.argument - Formula::from(Rational::ONE)).parts(),
            Function::Exp | Function::NormalCdf | Function::NormalDensity => continue,
        };
        if !add_factors(&inner, may_vanish, found, control)? {
            return Ok(false);
        }
    }
    if is_never_zero(&rest) {
        return Ok(may_vanish || !rest.is_zero());
    }
    if let Some(excess) = product_less_one(&rest).filter(|_| !rest.is_rational()) {
        let [top, _] = excess.parts();
        return add_factors(&top, may_vanish, found, control);
    }
    let Some(mut product) = norm(&rest, control)? else {
        return Ok(false);
    };

    // If a conjugate is always zero, the product of the others takes its place.
    if product.is_zero() && !rest.is_zero() {
        let shifted = norm(&(&rest - Formula::variable(VALUE)), control)?.filter(|_| may_vanish);
        let mut coefficients = shifted.iter().flat_map(|own| own.coefficients_in(VALUE));
        let Some(lowest) = coefficients.find(|own| !own.is_zero()) else {
            return Ok(false);
        };
        product = lowest;
    }

    // The radicands often divide it, and are simpler by themselves.
    for radicand in rest.singularities() {
        let Some(radicand) = radicand.as_multivariate().filter(|own| own.degree() > 0) else {
            continue;
        };
        while let Some(quotient) = product.checked_div(radicand) {
            found.push(radicand.monic());
            product = quotient;
        }
    }
    found.extend((product.degree() > 0).then(|| product.square_free().monic()));
    Ok(true)
}

/// Whether it is a sum of products of exponentials, whose coefficients have one sign.
fn is_never_zero(sum: &Formula) -> bool {
    let terms = sum.numerator().terms();
    sum.atoms()
        .iter()
        .all(|atom| atom.function.is_always_positive())
        && terms
            .iter()
            .flat_map(|term| term.0.powers())
            .all(|power| power.0 >= FIRST_ATOM)
        && terms.iter().map(|term| term.1.sign()).all_equal()
}

/// A multiple of the product of all the conjugates of what stands above the line.
pub(super) fn norm(formula: &Formula, control: &Control) -> Result<Option<Multivariate>> {
    let [mut product, _] = formula.parts();
    while let Some(atom) = product.atoms().last() {
        control.check()?;
        let Function::Root(degree @ ..=MAX_ROOT_DEGREE) = atom.function else {
            return Ok(None);
        };
        let Some(next) = without_last_root(&product, degree, &atom.argument, control)? else {
            return Ok(None);
        };
        [product, _] = next.parts();
    }
    Ok(Some(product.numerator().clone()))
}

fn without_last_root(
    sum: &Formula,
    degree: usize,
    radicand: &Formula,
    control: &Control,
) -> Result<Option<Formula>> {
    let stand_in = FIRST_ATOM + sum.atoms().len() - 1;
    let coefficients = sum.numerator().coefficients_in(stand_in);
    let power = coefficients.len() - 1;

    // Where a + b·r^k is zero, a power of a is that of −b·r^k, and the least such power has no root.
    if coefficients[1..power].iter().all(Multivariate::is_zero) {
        let exponent = Rational::new(power, degree).as_small();
        let (above, below) = exponent.expect("the degree is small");
        let difference = || {
            let a = sum.of_polynomial(coefficients[0].clone()).pow(below)?;
            let b = sum.of_polynomial(-&coefficients[power]).pow(below)?;
            a.checked_sub(&b.checked_mul(&radicand.pow(above)?)?)
        };
        return Ok(difference().ok());
    }

    let (sum, radicand, atoms) = sum.aligned(radicand);
    let defining = Multivariate::variable(stand_in).pow(degree) * radicand.denominator()
        - radicand.numerator();
    let resultant = sum
        .numerator()
        .resultant(&defining, stand_in, RESULTANT_LIMITS, control)?;
    Ok(resultant.map(|own| Formula::from(own).with_atoms(&atoms)))
}
