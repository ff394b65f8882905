//! The equations of the shares that are limits of products of probabilities and trembles.
//!
//! Those limits are the non-negative part of a toric variety, and so the zeros of one binomial for each circuit: each
//! least set of products with a relation among them (Kohlberg and Reny, 1997; Sturmfels, 1996).

use itertools::Itertools;
use rustc_hash::FxHashMap;
use selten_math::linear::{Scaled, make_primitive};
use selten_math::polynomial::{Monomial, Multivariate};
use selten_math::polytope::Polyhedron;
use selten_math::{Control, Error, Rational, Result};

/// The most shares, probabilities and trembles whose circuits are sought.
const MAX_COLUMNS: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Factor {
    Move(usize),
    /// The vanishing probability of a move that is not made.
    Tremble(usize),
    /// Any positive number. It belongs to one group of one set.
    Free(usize, usize),
}

pub(super) type Product = Vec<Factor>;

/// Remembers what it has found, since many faces have the same beliefs.
#[derive(Default)]
pub(super) struct Circuits(FxHashMap<Vec<Vec<Product>>, Vec<Multivariate>>);

impl Circuits {
    /// `shares` has the products of each distribution. Its variables come in that order, from `first`.
    pub fn equations(
        &mut self,
        shares: Vec<Vec<Product>>,
        first: usize,
        control: &Control,
    ) -> Result<&[Multivariate]> {
        if !self.0.contains_key(&shares) {
            self.0
                .insert(shares.clone(), equations(&shares, first, control)?);
        }
        Ok(&self.0[&shares])
    }
}

fn equations(
    shares: &[Vec<Product>],
    first: usize,
    control: &Control,
) -> Result<Vec<Multivariate>> {
    // A column for each share, and then one for each factor that has a value of its own.
    let products = shares.concat();
    let factors = Vec::from_iter(products.iter().flatten().copied().sorted().dedup());
    let valued = Vec::from_iter(
        factors
            .iter()
            .copied()
            .filter(|own| !matches!(own, Factor::Free(..))),
    );
    if valued.is_empty() {
        return Ok(Vec::new());
    }
    let columns = [
        products.clone(),
        valued.iter().map(|&own| vec![own]).collect(),
    ]
    .concat();
    if columns.len() > MAX_COLUMNS {
        return Err(Error::Limit(
            "the beliefs off the path are tied together in too many ways".into(),
        ));
    }

    // In a relation each factor cancels, and so does the sum that scales each distribution.
    let mut rows = Vec::new();
    for factor in &factors {
        rows.push(Vec::from_iter(
            columns.iter().map(|product| product.contains(factor)),
        ));
    }
    let mut start = 0;
    for own in shares {
        rows.push(
            (0..columns.len())
                .map(|column| (start..start + own.len()).contains(&column))
                .collect(),
        );
        start += own.len();
    }

    let mut equations = Vec::new();
    for powers in circuits(&rows, control)? {
        let (of_shares, of_factors) = powers.split_at(products.len());
        equations.extend(binomial(of_shares, first, valued.iter().zip(of_factors)));
    }
    Ok(equations)
}

/// The whole vectors of least support that every row is orthogonal to, each with one of its two signs.
fn circuits(rows: &[Vec<bool>], control: &Control) -> Result<Vec<Vec<i64>>> {
    // They are the corners of the vectors' positive and negative parts, scaled to add up to 1.
    let columns = rows[0].len();
    let mut parts = Polyhedron::new(2 * columns);
    for row in rows {
        let entries = row
            .iter()
            .map(|&is_one| Rational::from(usize::from(is_one)));
        parts.equal(
            &Vec::from_iter(entries.clone().chain(entries.map(|own| -own))),
            &Rational::ZERO,
        );
    }
    parts.equal(&vec![Rational::ONE; 2 * columns], &Rational::ONE);
    for part in 0..2 * columns {
        parts.non_negative(part);
    }

    let mut circuits = Vec::new();
    for corner in parts.vertices(control)? {
        let (positive, negative) = corner.point.split_at(columns);
        let vector = Vec::from_iter(positive.iter().zip(negative).map(|(up, down)| up - down));
        if vector
            .iter()
            .find(|own| !own.is_zero())
            .is_some_and(Rational::is_positive)
        {
            let mut whole = Scaled::new(&vector).numerators;
            make_primitive(&mut whole);
            circuits.push(
                whole
                    .iter()
                    .filter_map(|own| i64::try_from(own).ok())
                    .collect(),
            );
        }
    }
    Ok(circuits)
}

/// What is left of a relation once the trembles have vanished, while the probabilities have not. Nothing if it says 0 = 0.
fn binomial<'a>(
    shares: &[i64],
    first: usize,
    factors: impl Iterator<Item = (&'a Factor, &'a i64)>,
) -> Option<Multivariate> {
    let side = |power: i64| usize::from(power < 0);
    let mut of_shares = [Vec::new(), Vec::new()];
    for (place, &power) in shares.iter().enumerate().filter(|(_, power)| **power != 0) {
        of_shares[side(power)].push((first + place, power.unsigned_abs() as usize));
    }
    let mut whole = of_shares.clone();
    let mut vanishes = [false; 2];
    for (factor, &power) in factors.filter(|(_, power)| **power != 0) {
        match *factor {
            Factor::Move(own) => whole[side(power)].push((own, power.unsigned_abs() as usize)),
            Factor::Tremble(_) | Factor::Free(..) => vanishes[side(power)] = true,
        }
    }

    let term = |powers: &[(usize, usize)]| {
        Multivariate::new(vec![(
            Monomial::product(powers.iter().copied()),
            Rational::ONE,
        )])
    };
    match vanishes {
        [true, true] => None,
        [true, false] => Some(term(&of_shares[1])),
        [false, true] => Some(term(&of_shares[0])),
        [false, false] => Some(term(&whole[0]) - term(&whole[1])),
    }
}
