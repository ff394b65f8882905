//! Products of powers of numbered variables.

use std::cmp::{Ordering, Reverse};

use smallvec::SmallVec;

/// They are ordered by degree, and then with lower-numbered variables the greater.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Monomial(SmallVec<[(u32, u32); 2]>);

impl Monomial {
    pub fn power(variable: usize, exponent: usize) -> Monomial {
        let mut powers = SmallVec::new();
        if exponent > 0 {
            powers.push((variable as u32, exponent as u32));
        }
        Monomial(powers)
    }

    /// The product of these variables with these exponents, in any order.
    pub fn product(powers: impl IntoIterator<Item = (usize, usize)>) -> Monomial {
        let mut product = Monomial::default();
        for (variable, exponent) in powers {
            product = product.times(&Monomial::power(variable, exponent));
        }
        product
    }

    /// Each variable that occurs, in order, with its exponent.
    pub fn powers(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        self.0
            .iter()
            .map(|&(variable, exponent)| (variable as usize, exponent as usize))
    }

    pub fn degree(&self) -> usize {
        self.powers().map(|(_, exponent)| exponent).sum()
    }

    pub fn exponent(&self, variable: usize) -> usize {
        self.powers()
            .find(|power| power.0 == variable)
            .map_or(0, |power| power.1)
    }

    pub fn times(&self, other: &Monomial) -> Monomial {
        let mut powers = self.0.clone();
        for &(variable, exponent) in &other.0 {
            match powers.binary_search_by_key(&variable, |power| power.0) {
                Ok(place) => powers[place].1 += exponent,
                Err(place) => powers.insert(place, (variable, exponent)),
            }
        }
        Monomial(powers)
    }

    /// The quotient, if `divisor` divides it.
    pub fn over(&self, divisor: &Monomial) -> Option<Monomial> {
        let mut powers = self.0.clone();
        for &(variable, exponent) in &divisor.0 {
            let power = powers.iter_mut().find(|power| power.0 == variable)?;
            power.1 = power.1.checked_sub(exponent)?;
        }
        powers.retain(|power| power.1 > 0);
        Some(Monomial(powers))
    }

    /// The part with the variables that `keeps` accepts, when it is given each with its exponent.
    pub fn filtered(&self, mut keeps: impl FnMut(usize, usize) -> bool) -> Monomial {
        let mut powers = SmallVec::new();
        for &(variable, exponent) in &self.0 {
            if keeps(variable as usize, exponent as usize) {
                powers.push((variable, exponent));
            }
        }
        Monomial(powers)
    }

    fn lexicographic_key(&self) -> impl Iterator<Item = (Reverse<u32>, u32)> {
        self.0
            .iter()
            .map(|&(variable, exponent)| (Reverse(variable), exponent))
    }
}

impl Ord for Monomial {
    fn cmp(&self, other: &Monomial) -> Ordering {
        let by_degree = self.degree().cmp(&other.degree());
        by_degree.then_with(|| self.lexicographic_key().cmp(other.lexicographic_key()))
    }
}

impl PartialOrd for Monomial {
    fn partial_cmp(&self, other: &Monomial) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
