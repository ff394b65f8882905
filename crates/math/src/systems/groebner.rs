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

    fn divides(self, other: Packed) -> bool {
        ((other.bits() | GUARDS) - self.bits()) & GUARDS == GUARDS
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
        (shift, factor): (Packed, &F::Element),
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
        let mut result = Vec::with_capacity(from.len() + terms.len());
        let mut from = from.into_iter().peekable();
        for (monomial, coefficient) in terms {
            let monomial = Packed(monomial.0 + shift.0);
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
        a.iter().try_fold(Vec::new(), |sum, (shift, factor)| {
            self.subtract(sum, (*shift, &self.field.negate(factor)), b)
        })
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
                    let shift = Packed(monomial.0 - lead(divisor).0);
                    rest =
                        self.subtract(rest, (shift, &coefficient), &divisor[..divisor.len() - 1])?;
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
        let (mut all, mut active, mut pairs): (Vec<Terms<F>>, Vec<usize>, Vec<Pair>) =
            Default::default();
        for step in 0.. {
            let least = (0..pairs.len()).min_by_key(|&k| pairs[k].lcm);
            let least =
                least.filter(|&k| inputs.last().is_none_or(|input| pairs[k].lcm < lead(input)));
            let next = match least.map(|k| pairs.swap_remove(k)) {
                Some(_) if useful.get(step) == Some(&false) => continue,
                Some(pair) => self.cancel_leads(pair, &all)?,
                None if inputs.is_empty() => break,
                None => inputs.pop().unwrap_or_default(),
            };
            let mut next =
                self.reduce(next, &active.iter().map(|&k| &all[k]).collect::<Vec<_>>())?;
            if step == useful.len() {
                useful.push(!next.is_empty());
            }
            let Some(scale) = next.last().map(|term| self.field.invert(&term.1)) else {
                continue;
            };
            if lead(&next) == Packed::ONE {
                return Ok(vec![self.one()]);
            }
            next.iter_mut()
                .for_each(|term| term.1 = self.field.multiply(&term.1, &scale));

            // Tails that are kept reduced make later divisions much shorter.
            for &old in &active {
                if let Ok(place) = all[old].binary_search_by_key(&lead(&next), |term| term.0)
                    && place + 1 < all[old].len()
                {
                    let factor = all[old][place].1.clone();
                    all[old] = self.subtract(
                        std::mem::take(&mut all[old]),
                        (Packed::ONE, &factor),
                        &next,
                    )?;
                }
            }
            all.push(next);
            update(
                &all.iter().map(|terms| lead(terms)).collect::<Vec<_>>(),
                &mut active,
                &mut pairs,
            );
        }
        active.sort_by_key(|&k| lead(&all[k]));
        let mut basis: Vec<Terms<F>> = Vec::new();
        for k in active {
            let reduced = self.reduce(
                std::mem::take(&mut all[k]),
                &basis.iter().collect::<Vec<_>>(),
            )?;
            basis.push(reduced);
        }
        Ok(basis)
    }

    /// The S-polynomial.
    fn cancel_leads(&mut self, pair: Pair, all: &[Terms<F>]) -> Result<Terms<F>> {
        if pair.lcm.degree() > MAX_DEGREE {
            return Err(too_hard());
        }
        let [a, b] = pair
            .members
            .map(|member| (Packed(pair.lcm.0 - lead(&all[member]).0), &all[member]));
        let first =
            a.1.iter()
                .map(|(monomial, value)| (Packed(monomial.0 + a.0.0), value.clone()))
                .collect();
        self.subtract(first, (b.0, &self.field.one()), b.1)
    }
}

/// Takes in the last of the polynomials with these leading monomials.
fn update(leads: &[Packed], active: &mut Vec<usize>, pairs: &mut Vec<Pair>) {
    let new = leads.len() - 1;
    let own = leads[leads.len() - 1];
    pairs.retain(|pair| {
        !own.divides(pair.lcm)
            || pair
                .members
                .iter()
                .any(|&old| leads[old].lcm(own) == pair.lcm)
    });
    let coprime = |pair: &Pair| pair.lcm.0 == own.0 + leads[pair.members[0]].0;
    let mut fresh: Vec<Pair> = active
        .iter()
        .map(|&old| Pair {
            lcm: leads[old].lcm(own),
            members: [old, new],
        })
        .collect();
    fresh.sort_by_key(|pair| (pair.lcm, !coprime(pair)));
    let mut kept: Vec<Pair> = Vec::new();
    for pair in fresh {
        if !kept.iter().any(|other| other.lcm.divides(pair.lcm)) {
            kept.push(pair);
        }
    }
    pairs.extend(kept.into_iter().filter(|pair| !coprime(pair)));
    active.retain(|&old| !own.divides(leads[old]));
    active.push(new);
}

pub fn is_unit<E>(basis: &[Vec<(Packed, E)>]) -> bool {
    basis.iter().any(|terms| lead(terms) == Packed::ONE)
}

/// Whether the ideal has finitely many complex roots: a power of each variable leads some member of its basis.
pub fn is_finite<E>(basis: &[Vec<(Packed, E)>], variables: usize) -> bool {
    let bounds =
        |variable: usize, lead: Packed| usize::from(lead.exponents()[variable]) == lead.degree();
    (0..variables).all(|variable| basis.iter().any(|terms| bounds(variable, lead(terms))))
}

pub fn unpack(terms: &[(Packed, Rational)]) -> Multivariate {
    let powers = |packed: &Packed| {
        Monomial::product(packed.exponents().into_iter().map(usize::from).enumerate())
    };
    Multivariate::new(
        terms
            .iter()
            .map(|(packed, coefficient)| (powers(packed), coefficient.clone()))
            .collect(),
    )
}
