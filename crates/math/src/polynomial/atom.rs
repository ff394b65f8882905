//! Roots, logarithms, exponentials and the normal distribution inside a [`Formula`].
//!
//! Each is an *atom*, for which a variable stands in above and below the line. Arithmetic treats the stand-ins as it does
//! any variable, and then lowers the powers of roots. So equal formulas are equal functions, but not the other way round.

use std::hash::BuildHasher;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::{Formula, Monomial, Multivariate};
use crate::{Error, Rational, Result};

/// The variable that stands in for a formula's first atom. All others lie below it.
pub(crate) const FIRST_ATOM: usize = 1 << 24;

/// The highest degree of a root.
const MAX_ROOT_DEGREE: i64 = 1_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    /// The root of this degree, of a number that is not negative.
    Root(usize),
    Ln,
    Exp,
    /// Of the standard normal distribution.
    NormalCdf,
    NormalDensity,
}

impl Function {
    /// Whether it is defined, smooth and positive everywhere.
    pub(crate) fn is_always_positive(self) -> bool {
        !matches!(self, Function::Root(_) | Function::Ln)
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Atom {
    /// Atoms are kept in this order: by how deeply others are nested in them, by their first variable, and by a hash.
    rank: (usize, Option<usize>, u64),
    pub function: Function,
    pub argument: Formula,
}

impl Atom {
    fn new(function: Function, argument: Formula) -> Arc<Atom> {
        let depth = argument.atoms.last().map_or(0, |inner| inner.rank.0 + 1);
        let first = argument.variables().first().copied();
        Arc::new(Atom {
            rank: (depth, first, FxBuildHasher.hash_one((function, &argument))),
            function,
            argument,
        })
    }

    pub fn formula(self: &Arc<Atom>) -> Formula {
        Formula {
            atoms: vec![self.clone()],
            ..Formula::variable(FIRST_ATOM)
        }
    }
}

impl Formula {
    /// Whether it has no root, logarithm or exponential.
    pub fn is_rational(&self) -> bool {
        self.atoms.is_empty()
    }

    /// Whether it has no logarithm or exponential.
    pub fn is_algebraic(&self) -> bool {
        let mut atoms = self.atoms.iter();
        atoms.all(|own| matches!(own.function, Function::Root(_)) && own.argument.is_algebraic())
    }

    /// It is an error if this is a number outside the function's domain.
    pub fn apply(&self, function: Function) -> Result<Formula> {
        let constant = self.as_constant();
        let inner = self.as_atom();
        match (
            function,
            constant,
            inner.map(|own| (own.function, &own.argument)),
        ) {
            (Function::Root(1), ..) => Ok(self.clone()),
            (Function::Root(_), Some(number), _) if number.is_negative() => {
                Err(Error::Invalid("a negative number has no root".into()))
            }
            (Function::Ln, Some(number), _) if !number.is_positive() => Err(Error::Invalid(
                "only a positive number has a logarithm".into(),
            )),
            (Function::Ln, Some(number), _) if number.is_one() => Ok(Rational::ZERO.into()),
            (Function::Exp, Some(number), _) if number.is_zero() => Ok(Rational::ONE.into()),
            (Function::Ln, _, Some((Function::Exp, argument)))
            | (Function::Exp, _, Some((Function::Ln, argument))) => Ok(argument.clone()),
            (Function::Root(degree), ..) => Ok(self.root(degree)),
            (Function::NormalCdf, ..) if self.is_zero() => Ok(Rational::new(1, 2).into()),

            // The normal distribution is symmetric, so one of two opposite arguments will do.
            (Function::NormalCdf, ..) if self.numerator.leading().is_negative() => {
                Ok(Formula::from(Rational::ONE) - (-self).apply(function)?)
            }
            (Function::NormalDensity, ..) if self.numerator.leading().is_negative() => {
                (-self).apply(function)
            }
            _ => Ok(Atom::new(function, self.clone()).formula()),
        }
    }

    /// A leading coefficient that has a rational root is taken outside.
    fn root(&self, degree: usize) -> Formula {
        if self.is_zero() {
            return self.clone();
        }
        let size = self.numerator.leading().abs();
        let Some(factor) = size.root(degree) else {
            return Atom::new(Function::Root(degree), self.clone()).formula();
        };
        let rest = self * Formula::from(size.recip());
        if rest.as_constant().is_some() {
            return factor.into();
        }
        Atom::new(Function::Root(degree), rest).formula() * Formula::from(factor)
    }

    /// For a formula that is not negative, unless the exponent is whole.
    pub fn power(&self, exponent: &Rational) -> Result<Formula> {
        let Some((top, bottom)) = exponent.as_small().filter(|own| own.1 <= MAX_ROOT_DEGREE) else {
            return self.to_the(&exponent.clone().into());
        };
        self.apply(Function::Root(bottom as usize))?.pow(top)
    }

    /// For a formula that is positive.
    pub fn to_the(&self, exponent: &Formula) -> Result<Formula> {
        let logarithm = self.apply(Function::Ln)?;
        logarithm.checked_mul(exponent)?.apply(Function::Exp)
    }

    /// With a rational, as near as a float, in the place of each atom that is a number.
    pub fn with_rounded_atoms(&self) -> Result<Formula> {
        let mut rounded = self.without_atoms();
        for (stand_in, atom) in (FIRST_ATOM..).zip(&self.atoms) {
            if atom.argument.variables().is_empty()
                && let Some(near) = Rational::from_f64(atom.formula().at_f64(&[]))
            {
                rounded = rounded.substitute(stand_in, &near.into())?;
            }
        }
        Ok(rounded.with_atoms(&self.atoms))
    }

    fn as_atom(&self) -> Option<&Arc<Atom>> {
        self.atoms.first().filter(|atom| *self == atom.formula())
    }

    /// In order. None holds a later one.
    pub(crate) fn atoms(&self) -> &[Arc<Atom>] {
        &self.atoms
    }

    /// What stands above and below the line.
    pub fn parts(&self) -> [Formula; 2] {
        [&self.numerator, &self.denominator].map(|part| self.of_polynomial(part.clone()))
    }

    /// From a polynomial in this formula's variables and stand-ins.
    pub(crate) fn of_polynomial(&self, polynomial: Multivariate) -> Formula {
        Formula::from(polynomial).with_atoms(&self.atoms)
    }

    /// With its stand-ins as mere variables.
    pub(super) fn without_atoms(&self) -> Formula {
        Formula::from_coprime(self.numerator.clone(), self.denominator.clone())
    }

    /// Both without their atoms, and the one list for which their stand-ins then stand.
    pub(crate) fn aligned(&self, other: &Formula) -> (Formula, Formula, Vec<Arc<Atom>>) {
        let mut atoms = self.atoms.clone();
        let places = Vec::from_iter(other.atoms.iter().map(|atom| place_in(&mut atoms, atom)));
        (self.without_atoms(), other.with_places(&places), atoms)
    }

    /// The result of an operation that knows nothing of atoms.
    pub(super) fn combined(
        &self,
        other: &Formula,
        operation: impl Fn(&Formula, &Formula) -> Formula,
    ) -> Formula {
        let (first, second, atoms) = self.aligned(other);
        operation(&first, &second).with_atoms(&atoms)
    }

    /// Without its atoms, and with each stand-in moved to a new place.
    fn with_places(&self, places: &[usize]) -> Formula {
        if places.iter().copied().eq(0..places.len()) {
            return self.without_atoms();
        }
        self.without_atoms().renamed(&|k| {
            k.checked_sub(FIRST_ATOM)
                .map_or(k, |old| FIRST_ATOM + places[old])
        })
    }

    /// Gives its stand-ins these atoms, which are distinct but may be in any order or unused.
    pub(crate) fn with_atoms(self, atoms: &[Arc<Atom>]) -> Formula {
        if let Some(lowered) = (0..atoms.len()).find_map(|place| self.lowered(place, atoms)) {
            return lowered;
        }
        let mut used = Vec::from_iter((0..atoms.len()).filter(|place| {
            let parts = [&self.numerator, &self.denominator];
            parts
                .iter()
                .any(|part| part.degree_in(FIRST_ATOM + place) > 0)
        }));
        used.sort_by_key(|&place| atoms[place].rank);
        let mut places = vec![0; atoms.len()];
        for (new, &old) in used.iter().enumerate() {
            places[old] = new;
        }
        Formula {
            atoms: used.iter().map(|&place| atoms[place].clone()).collect(),
            ..self.with_places(&places)
        }
    }

    /// With the powers of a root below its degree, and none as a factor below the line. Nothing if it is so already.
    fn lowered(&self, place: usize, atoms: &[Arc<Atom>]) -> Option<Formula> {
        let Function::Root(degree) = atoms[place].function else {
            return None;
        };
        let stand_in = FIRST_ATOM + place;
        let exponents = self.denominator.terms().iter();
        let factor = exponents.map(|term| term.0.exponent(stand_in)).min()?;
        let shift = factor.next_multiple_of(degree) - factor;
        let parts = [&self.numerator, &self.denominator];
        if shift == 0 && parts.iter().all(|part| part.degree_in(stand_in) < degree) {
            return None;
        }

        let [top, bottom] = parts.map(|part| {
            let mut sum = Formula::from(Rational::ZERO);
            for (power, coefficient) in (shift..).zip(part.coefficients_in(stand_in)) {
                if coefficient.is_zero() {
                    continue;
                }
                let rest = Monomial::power(stand_in, power % degree);
                let term = Formula::from(coefficient.times_term(&rest, &Rational::ONE));
                let whole = std::iter::repeat_n(&atoms[place].argument, power / degree);
                sum += &whole.fold(term.with_atoms(atoms), |product, own| product * own);
            }
            sum
        });
        (!bottom.is_zero()).then(|| top / bottom)
    }

    /// For a formula that has atoms.
    pub(super) fn renamed_with_atoms(&self, name: &dyn Fn(usize) -> usize) -> Formula {
        let atoms = self.atoms.iter();
        let atoms = atoms.map(|atom| Atom::new(atom.function, atom.argument.renamed(name)));
        self.without_atoms()
            .renamed(&|k| if k < FIRST_ATOM { name(k) } else { k })
            .with_atoms(&Vec::from_iter(atoms))
    }

    /// With a formula in the place of each variable, all at once.
    pub(super) fn composed(&self, value: &dyn Fn(usize) -> Formula) -> Result<Formula> {
        let mut stand_ins = Vec::new();
        for atom in &self.atoms {
            stand_ins.push(atom.argument.composed(value)?.apply(atom.function)?);
        }
        let image = |k: usize| match k.checked_sub(FIRST_ATOM) {
            Some(place) => stand_ins[place].clone(),
            None => value(k),
        };
        let plain = self.without_atoms();
        let variables = [plain.numerator.variables(), plain.denominator.variables()].concat();
        let variables = Vec::from_iter(variables.into_iter().unique());
        let images = Vec::from_iter(variables.iter().map(|&k| image(k)));
        if images
            .iter()
            .any(|own| own.numerator.terms().len() > 1 || own.denominator.degree() > 0)
        {
            return self.evaluate(value);
        }

        // Single terms, which are the usual case, go in without any arithmetic on formulas.
        let mut atoms = Vec::new();
        let mut terms = Vec::new();
        for own in &images {
            let places = Vec::from_iter(own.atoms.iter().map(|atom| place_in(&mut atoms, atom)));
            terms.push(own.with_places(&places).numerator);
        }
        let place = |k: usize| variables.iter().position(|&own| own == k).unwrap_or(k);
        let [top, bottom] = [&plain.numerator, &plain.denominator]
            .map(|part| Formula::from(part.renamed(&place).compose(&terms)).with_atoms(&atoms));
        top.checked_div(&bottom)
    }

    /// For a formula that has atoms: by the chain rule.
    pub(super) fn derivative_with_atoms(&self, variable: usize) -> Formula {
        let [top_slope, bottom_slope] = [&self.numerator, &self.denominator].map(|part| {
            let mut sum = self.of_polynomial(part.derivative(variable));
            for (stand_in, atom) in (FIRST_ATOM..).zip(&self.atoms) {
                let inner = atom.argument.derivative(variable);
                if inner.is_zero() {
                    continue;
                }
                let outer = match atom.function {
                    Function::Root(degree) => {
                        atom.formula() / (&atom.argument * Formula::from(Rational::from(degree)))
                    }
                    Function::Ln => Formula::from(Rational::ONE) / &atom.argument,
                    Function::Exp => atom.formula(),
                    Function::NormalCdf => {
                        Atom::new(Function::NormalDensity, atom.argument.clone()).formula()
                    }
                    Function::NormalDensity => -(atom.formula() * &atom.argument),
                };
                sum += &(self.of_polynomial(part.derivative(stand_in)) * outer * inner);
            }
            sum
        });
        let [_, bottom] = self.parts();
        (top_slope - self * bottom_slope) / bottom
    }
}

/// An atom that is new is added.
fn place_in(atoms: &mut Vec<Arc<Atom>>, atom: &Arc<Atom>) -> usize {
    atoms.iter().position(|own| own == atom).unwrap_or_else(|| {
        atoms.push(atom.clone());
        atoms.len() - 1
    })
}
