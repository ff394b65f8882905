//! Between two critical values of a variable, every slice of the solutions is alike. An open set meets one of those
//! stretches if it is not empty, so rational samples decide it (McCallum, "Solving polynomial strict inequalities using
//! cylindrical algebraic decomposition", 1993).

use itertools::Itertools;

use super::{Existential, Witness};
use crate::algebraic::{rational_between, real_roots, sign_at};
use crate::polynomial::{Multivariate, Polynomial};
use crate::systems::{System, sweep};
use crate::{Rational, Real, Result};

/// A short rational below all the roots, one between each two, and one above them all.
pub(super) fn samples(roots: &[Real]) -> Vec<Rational> {
    let (Some(first), Some(last)) = (roots.first(), roots.last()) else {
        return vec![Rational::ZERO];
    };
    let two = Rational::from(2);
    let mut samples = vec![whole_near(first) - &two];
    let pairs = roots.iter().tuple_windows();
    samples.extend(pairs.filter_map(|(low, high)| rational_between(low, high)));
    samples.push(whole_near(last) + two);
    samples
}

/// It is less than 2 away.
fn whole_near(root: &Real) -> Rational {
    match root {
        Real::Rational(root) => root.floor(),
        Real::Algebraic(root) => root.interval(2).0.floor(),
        Real::Approximate(_) => unreachable!("the roots of a polynomial are exact"),
    }
}

impl Existential<'_> {
    /// A system in one variable.
    pub(super) fn on_line(&self, system: &System, variable: usize) -> Result<Option<Witness>> {
        let alone = |sides: &[Multivariate]| {
            Vec::from_iter(sides.iter().filter_map(|side| side.as_polynomial(variable)))
        };
        let zero = alone(&system.zero);
        let nonnegative = alone(&system.nonnegative);
        let positive = alone(&system.positive);
        let roots = self.roots(zero.iter().chain(&nonnegative).chain(&positive))?;

        let between = samples(&roots).into_iter().map(Real::from);
        let found = between.chain(roots).find(|x| {
            zero.iter().all(|side| sign_at(side, x).is_eq())
                && nonnegative.iter().all(|side| sign_at(side, x).is_ge())
                && positive.iter().all(|side| sign_at(side, x).is_gt())
        });
        Ok(found.map(|value| Witness::default().with(variable, value)))
    }

    /// A system of strict inequalities alone.
    pub(super) fn by_slices(&self, system: &System) -> Result<Option<Witness>> {
        let variable = system.occurring().first().copied().unwrap_or(0);
        let critical = self.critical_values(system, variable)?;
        self.first_of(samples(&critical), |sample| {
            let value = |k: usize| (k == variable).then(|| sample.clone());
            let found = self.solution(&system.map(0, &|side| side.fix(&value)))?;
            Ok(found.map(|found| found.with(variable, sample.into())))
        })
    }

    /// In order, for a variable that occurs.
    pub(super) fn critical_values(&self, system: &System, variable: usize) -> Result<Vec<Real>> {
        let (compact, names) = system.compact();
        let kept = names.partition_point(|&name| name < variable);
        self.roots(&sweep::critical(&compact, kept, self.control)?)
    }

    /// In order.
    fn roots<'p>(
        &self,
        polynomials: impl IntoIterator<Item = &'p Polynomial>,
    ) -> Result<Vec<Real>> {
        let mut roots = Vec::new();
        for polynomial in polynomials {
            roots.extend(real_roots(polynomial, self.control)?);
        }
        roots.sort_by(Real::compare);
        roots.dedup_by(|a, b| a.compare(b).is_eq());
        Ok(roots)
    }
}
