//! Gröbner bases in the graded reverse lexicographic order, over the rationals or modulo a prime.
//!
//! Buchberger's algorithm takes the pair with the least common multiple first, and drops pairs by the criteria of Gebauer
//! and Möller, *J. Symbolic Computation* 6 (1988). The work is counted, since it can be enormous.

use super::field::Field;
use crate::polynomial::{Monomial, Multivariate};
use crate::{Control, Error, Rational, Result};

/// A monomial's exponents are packed into one word, a byte for each.
pub const MAX_VARIABLES: usize = 15;
/// The highest degree of a monomial.
const MAX_DEGREE: usize = 60;
const EXPONENTS: u128 = u128::MAX >> 8;
const GUARDS: u128 = EXPONENTS / 0xff * 0x80;

/// The degree in the top byte, less the exponents: words compare as the monomials do, and add when they multiply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Packed(u128);

impl Packed {
    pub const ONE: Packed = Packed(0);

    fn new(exponents: [u8; 16]) -> Packed {
        let degree: u128 = exponents.iter().map(|&exponent| u128::from(exponent)).sum();
        Packed((degree << 120) - u128::from_le_bytes(exponents))
    }

    fn bits(self) -> u128 {
        self.0.wrapping_neg() & EXPONENTS
    }

    fn exponents(self) -> [u8; 16] {
        self.bits().to_le_bytes()
    }

    fn degree(self) -> usize {
        ((self.0 + self.bits()) >> 120) as usize
    }

    /// A byte's guard bit survives the subtraction unless that exponent is too small.
    fn divides(self, other: Packed) -> bool {
        ((other.bits() | GUARDS) - self.bits()) & GUARDS == GUARDS
    }

    fn times(self, other: Packed) -> Packed {
        Packed(self.0 + other.0)
    }

    fn over(self, divisor: Packed) -> Packed {
        Packed(self.0 - divisor.0)
    }

    fn is_power_of(self, variable: usize) -> bool {
        usize::from(self.exponents()[variable]) == self.degree()
    }

    fn lcm(self, other: Packed) -> Packed {
        let a = self.exponents();
        let b = other.exponents();
        Packed::new(std::array::from_fn(|k| a[k].max(b[k])))
    }
}

/// In rising order, so that the leading term is the last.
pub type Terms<F> = Vec<(Packed, <F as Field>::Element)>;

/// Arithmetic on polynomials over a field, with a limit on the work.
pub struct Ring<'a, F: Field> {
    pub field: &'a F,
    work: usize,
    control: &'a Control,
}

#[derive(Clone, Copy)]
struct Pair {
    lcm: Packed,
    members: [usize; 2],
}

/// A basis while it grows.
struct PartialBasis<F: Field> {
    /// Each is monic.
    members: Vec<Terms<F>>,
    /// The members whose leading monomials no later one's divides.
    active: Vec<usize>,
    /// Those whose S-polynomials are still to be reduced.
    pairs: Vec<Pair>,
}

pub fn too_hard() -> Error {
    Error::Limit("the equations are too hard to solve exactly".into())
}

pub fn lead<E>(terms: &[(Packed, E)]) -> Packed {
    terms.last().map_or(Packed::ONE, |term| term.0)
}

impl<'a, F: Field> Ring<'a, F> {
    pub fn new(field: &'a F, work: usize, control: &'a Control) -> Ring<'a, F> {
        Ring {
            field,
            work,
            control,
        }
    }

    pub fn one(&self) -> Terms<F> {
        vec![(Packed::ONE, self.field.one())]
    }

    pub fn pack(&self, polynomial: &Multivariate) -> Result<Terms<F>> {
        let mut terms = Vec::new();
        for (monomial, coefficient) in polynomial.terms() {
            if monomial.degree() > MAX_DEGREE
                || monomial.powers().any(|power| power.0 >= MAX_VARIABLES)
            {
                return Err(too_hard());
            }
            let exponents = std::array::from_fn(|variable| monomial.exponent(variable) as u8);
            terms.push((
                Packed::new(exponents),
                self.field.element(coefficient).ok_or_else(too_hard)?,
            ));
        }
        terms.retain(|term| !self.field.is_zero(&term.1));
        terms.sort_by_key(|term| term.0);
        Ok(terms)
    }

    /// `from − factor · shift · terms`.
    pub fn subtract(
        &mut self,
        from: Terms<F>,
        shift: Packed,
        factor: &F::Element,
        terms: &[(Packed, F::Element)],
    ) -> Result<Terms<F>> {
        let field = self.field;
        let factor = self.field.negate(factor);
        let cost = from.len() / 4 + terms.len() * field.cost(&factor) + 1;

        // The clock is slow beside a small step, so it is read only now and then.
        if self.work % 4096 < cost {
            self.control.check()?;
        }
        self.work = self.work.checked_sub(cost).ok_or_else(too_hard)?;

        // Both are sorted, so they are merged.
        let mut result = Vec::with_capacity(from.len() + terms.len());
        let mut from = from.into_iter().peekable();
        for (monomial, coefficient) in terms {
            let monomial = monomial.times(shift);
            let mut value = field.multiply(&factor, coefficient);
            while let Some(term) = from.next_if(|term| term.0 < monomial) {
                result.push(term);
            }
            if let Some(term) = from.next_if(|term| term.0 == monomial) {
                value = field.add(&value, &term.1);
            }
            if !field.is_zero(&value) {
                result.push((monomial, value));
            }
        }
        result.extend(from);
        Ok(result)
    }

    pub fn multiply(&mut self, a: &Terms<F>, b: &Terms<F>) -> Result<Terms<F>> {
        let mut product = Vec::new();
        for (shift, factor) in a {
            product = self.subtract(product, *shift, &self.field.negate(factor), b)?;
        }
        Ok(product)
    }

    /// The remainder on division by monic polynomials.
    pub fn reduce(&mut self, mut rest: Terms<F>, divisors: &[&Terms<F>]) -> Result<Terms<F>> {
        let mut remainder = Vec::new();
        while let Some((monomial, coefficient)) = rest.pop() {
            match divisors
                .iter()
                .find(|divisor| lead(divisor).divides(monomial))
            {
                Some(divisor) => {
                    let shift = monomial.over(lead(divisor));
                    let tail = &divisor[..divisor.len() - 1];
                    rest = self.subtract(rest, shift, &coefficient, tail)?;
                }
                None => remainder.push((monomial, coefficient)),
            }
        }
        remainder.reverse();
        Ok(remainder)
    }

    /// The reduced basis of the ideal of these polynomials. It is just 1 if they have no common root.
    ///
    /// `useful` records which pairs gave something new. Given the record from another prime, the rest are skipped.
    pub fn basis(
        &mut self,
        polynomials: &[Multivariate],
        useful: &mut Vec<bool>,
    ) -> Result<Vec<Terms<F>>> {
        let mut inputs = polynomials
            .iter()
            .map(|own| self.pack(own))
            .collect::<Result<Vec<_>>>()?;
        inputs.sort_by_key(|terms| std::cmp::Reverse(lead(terms)));
        let mut partial = PartialBasis::<F> {
            members: Vec::new(),
            active: Vec::new(),
            pairs: Vec::new(),
        };
        for step in 0.. {
            // Pairs and inputs are taken together, in the order of their monomials.
            let pair = partial.take_pair_below(inputs.last().map(|input| lead(input)));
            let next = match pair {
                Some(_) if useful.get(step) == Some(&false) => continue,
                Some(pair) => self.s_polynomial(pair, &partial.members)?,
                None if inputs.is_empty() => break,
                None => inputs.pop().unwrap_or_default(),
            };

            // What the basis so far does not reduce to zero joins it.
            let divisors: Vec<_> = partial
                .active
                .iter()
                .map(|&k| &partial.members[k])
                .collect();
            let next = self.reduce(next, &divisors)?;
            if step == useful.len() {
                useful.push(!next.is_empty());
            }
            match next.last() {
                None => {}
                Some((Packed::ONE, _)) => return Ok(vec![self.one()]),
                Some(_) => self.add_member(&mut partial, next)?,
            }
        }

        // Each member is reduced by those with smaller leading monomials.
        let PartialBasis {
            mut members,
            mut active,
            ..
        } = partial;
        active.sort_by_key(|&k| lead(&members[k]));
        let mut basis: Vec<Terms<F>> = Vec::new();
        for k in active {
            let member = std::mem::take(&mut members[k]);
            basis.push(self.reduce(member, &Vec::from_iter(&basis))?);
        }
        Ok(basis)
    }

    fn add_member(&mut self, partial: &mut PartialBasis<F>, mut new: Terms<F>) -> Result<()> {
        let scale = self.field.invert(&new[new.len() - 1].1);
        for (_, coefficient) in &mut new {
            *coefficient = self.field.multiply(coefficient, &scale);
        }

        // Tails that are kept reduced make later divisions much shorter.
        for &k in &partial.active {
            let old = &mut partial.members[k];
            if let Ok(place) = old.binary_search_by_key(&lead(&new), |term| term.0)
                && place + 1 < old.len()
            {
                let factor = old[place].1.clone();
                *old = self.subtract(std::mem::take(old), Packed::ONE, &factor, &new)?;
            }
        }
        partial.push(new);
        Ok(())
    }

    /// The difference of the two members' multiples in which the leading terms cancel.
    fn s_polynomial(&mut self, pair: Pair, members: &[Terms<F>]) -> Result<Terms<F>> {
        if pair.lcm.degree() > MAX_DEGREE {
            return Err(too_hard());
        }
        let [a, b] = pair.members.map(|member| &members[member]);
        let shift = pair.lcm.over(lead(a));
        let first = a
            .iter()
            .map(|(monomial, value)| (monomial.times(shift), value.clone()));
        self.subtract(
            first.collect(),
            pair.lcm.over(lead(b)),
            &self.field.one(),
            b,
        )
    }
}

impl<F: Field> PartialBasis<F> {
    /// The pair with the least common multiple, if that is below the bound.
    fn take_pair_below(&mut self, bound: Option<Packed>) -> Option<Pair> {
        let least = (0..self.pairs.len()).min_by_key(|&k| self.pairs[k].lcm)?;
        let is_below = bound.is_none_or(|bound| self.pairs[least].lcm < bound);
        is_below.then(|| self.pairs.swap_remove(least))
    }

    /// Takes in a member, with those of its pairs that may give something new.
    fn push(&mut self, member: Terms<F>) {
        let new = self.members.len();
        let own = lead(&member);
        let leads: Vec<Packed> = self.members.iter().map(|old| lead(old)).collect();

        // An old pair goes if it follows from the two smaller pairs of its members with the new one.
        self.pairs.retain(|pair| {
            !own.divides(pair.lcm)
                || pair
                    .members
                    .iter()
                    .any(|&old| leads[old].lcm(own) == pair.lcm)
        });

        // Of the new pairs only the minimal ones stay, and none whose leading monomials are coprime.
        let mut fresh = Vec::with_capacity(self.active.len());
        for &old in &self.active {
            let lcm = leads[old].lcm(own);
            let is_needed = lcm != leads[old].times(own);
            fresh.push((lcm, is_needed, old));
        }
        fresh.sort_by_key(|&(lcm, is_needed, _)| (lcm, is_needed));
        let mut minimal: Vec<Packed> = Vec::new();
        for (lcm, is_needed, old) in fresh {
            if minimal.iter().any(|other| other.divides(lcm)) {
                continue;
            }
            minimal.push(lcm);
            if is_needed {
                self.pairs.push(Pair {
                    lcm,
                    members: [old, new],
                });
            }
        }

        self.active.retain(|&old| !own.divides(leads[old]));
        self.active.push(new);
        self.members.push(member);
    }
}

pub fn is_unit<E>(basis: &[Vec<(Packed, E)>]) -> bool {
    basis.iter().any(|terms| lead(terms) == Packed::ONE)
}

/// Whether the ideal has finitely many complex roots: a power of each variable leads some member of its basis.
pub fn is_finite<E>(basis: &[Vec<(Packed, E)>], variables: usize) -> bool {
    (0..variables).all(|variable| basis.iter().any(|terms| lead(terms).is_power_of(variable)))
}

pub fn unpack(terms: &[(Packed, Rational)]) -> Multivariate {
    let mut unpacked = Vec::with_capacity(terms.len());
    for (packed, coefficient) in terms {
        let powers = packed.exponents().into_iter().map(usize::from).enumerate();
        unpacked.push((Monomial::product(powers), coefficient.clone()));
    }
    Multivariate::new(unpacked)
}
