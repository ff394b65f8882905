//! Whether some value of a variable passes a test, with guards for how far that answer holds.
//!
//! The test is run at one value in each cell that its own guards leave. The answer then stands for as long as their roots
//! keep their number and their order, which discriminants and resultants tell (McCallum, "An improved projection
//! operation for cylindrical algebraic decomposition", 1988). No root needs a formula.

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use super::scope::{Scope, too_curved};
use super::solver::Solver;
use super::stretches::Ends;
use selten_math::algebraic::{Stretch, rational_between};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::{Error, Rational, Real, Result};

/// The most values that are tried.
const MAX_TRIALS: usize = 500;
/// How often a trial value is brought nearer to 0.
const MAX_APPROACHES: usize = 4;
/// The highest degree of a guard that is handed on.
const MAX_DEGREE: usize = 20;
/// The most rows of Sylvester's matrix, and the largest size of an entry.
const RESULTANT_LIMITS: (usize, usize) = (24, 2_000);

impl<'a> Solver<'a> {
    /// What the test gives at some value in a range, ends included, if it gives anything at any.
    pub(super) fn exists<T>(
        &mut self,
        variable: usize,
        range: &Ends,
        test: &dyn Fn(&mut Solver<'a>) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        self.scope.compare_to_top(&range.low, range)?;
        let whole = self.scope.stretch(&range.low, range.high.as_ref())?;
        let mut ends = Vec::new();
        for end in range.high.iter().chain([&range.low]) {
            let distance = Formula::variable(variable) - end;
            let polynomials = distance.eliminants(self.scope.control)?;
            ends.extend(polynomials.ok_or_else(too_curved)?);
        }

        // The guards that are met cut the range further, until each cell has been tried.
        let mut roots = IndexMap::<Multivariate, Vec<Real>>::new();
        let mut tried = Vec::new();
        while let Some(trial) = untried(&whole, &roots, &tried) {
            if tried.len() == MAX_TRIALS {
                return Err(Error::Limit(
                    "an interval falls into too many pieces".into(),
                ));
            }
            let (found, guards) = self.on_trial(&[(variable, trial.clone())], test)?;
            if found.is_some() {
                self.scope
                    .project(guards.into_iter().chain(ends), variable, &whole)?;
                return Ok(found);
            }
            for guard in guards {
                if !roots.contains_key(&guard) {
                    let own = self.scope.real_roots(&guard, variable)?;
                    roots.insert(guard, own);
                }
            }
            tried.push(trial);
        }
        self.scope
            .project(roots.into_keys().chain(ends), variable, &whole)?;
        Ok(None)
    }
}

impl<'a> Solver<'a> {
    /// Whether a test is seen to pass at all values of a variable just above 0. Only a yes has guards: those for the lowest
    /// terms of the test's own.
    pub(super) fn passes_near_zero(
        &mut self,
        variable: usize,
        test: &dyn Fn(&mut Solver<'a>) -> Result<bool>,
    ) -> Result<bool> {
        let zero = Real::from(Rational::ZERO);
        let mut trial = Rational::new(1, 64);
        for _ in 0..MAX_APPROACHES {
            let (passes, guards) = self.on_trial(&[(variable, trial.clone().into())], test)?;
            let (roots, _) = self.apart(|solver| {
                let roots = guards
                    .iter()
                    .map(|own| solver.scope.real_roots(own, variable));
                roots.flatten_ok().collect::<Result<Vec<_>>>()
            });
            let below = Real::from(trial);
            let nearer = roots?
                .into_iter()
                .filter(|own| own.compare(&zero).is_gt() && own.compare(&below).is_le());
            if let Some(root) = nearer.min_by(Real::compare) {
                trial = rational_between(&zero, &root).ok_or_else(too_curved)?;
                continue;
            }
            for guard in guards.iter().filter(|_| passes) {
                self.scope.guard_lowest_term(guard, variable)?;
            }
            return Ok(passes);
        }
        Ok(false)
    }
}

/// A value in a cell that has none of those that were tried. The open cells come first.
fn untried(
    whole: &Stretch,
    roots: &IndexMap<Multivariate, Vec<Real>>,
    tried: &[Real],
) -> Option<Real> {
    let mut cuts = Vec::from_iter(
        roots
            .values()
            .flatten()
            .filter(|own| whole.contains(own))
            .cloned(),
    );
    cuts.sort_by(Real::compare);
    cuts.dedup_by(|a, b| a.compare(b).is_eq());
    let parts = whole.cut_at(&cuts).into_iter();
    let mut open = parts.filter(|part| !tried.iter().any(|own| part.contains(own)));
    if let Some(inside) = open.find_map(|part| part.inner_point()) {
        return Some(inside.into());
    }
    let mut points = [whole.low.clone()]
        .into_iter()
        .chain(whole.high.clone())
        .chain(cuts);
    points.find(|point| !tried.iter().any(|own| own.compare(point).is_eq()))
}

impl Scope<'_> {
    /// What lies between two ends, at the trial values.
    pub fn stretch(&self, low: &Formula, high: Option<&Formula>) -> Result<Stretch> {
        Ok(Stretch {
            low: self.real(low)?,
            high: high.map(|own| self.real(own)).transpose()?,
        })
    }

    /// In one variable, at the trial values of the others, for as long as the polynomial keeps its degree there.
    fn real_roots(&mut self, polynomial: &Multivariate, variable: usize) -> Result<Vec<Real>> {
        let mut coefficients = polynomial.coefficients_in(variable);
        while let Some(leading) = coefficients.last()
            && self.sign(&leading.clone().into())?.is_eq()
        {
            coefficients.pop();
        }
        match &coefficients[..] {
            [] | [_] => return Ok(Vec::new()),
            [constant, slope] => return Ok(vec![self.real(&-Formula::new(constant, slope))?]),
            _ => {}
        }

        let formula = Formula::from(polynomial.clone());
        let found = self.at_point(&formula, |point| point.roots(polynomial, variable))?;
        let mut roots = found.ok_or_else(too_curved)?;

        // Where other values are irrational, the roots of their conjugates are among those.
        let is_irrational = |k: usize| {
            self.values[k]
                .as_ref()
                .is_some_and(|own| own.as_rational().is_none())
        };
        if polynomial
            .variables()
            .into_iter()
            .any(|k| k != variable && is_irrational(k))
        {
            for root in std::mem::take(&mut roots) {
                self.values[variable] = Some(root.clone());
                let sign = self.at_point(&formula, |point| point.sign(&formula))?;
                roots.extend(sign.is_none_or(|sign| sign.is_eq()).then_some(root));
            }
        }
        Ok(roots)
    }

    /// Records what keeps the roots of some guards in their order, within a range and towards its ends.
    fn project(
        &mut self,
        guards: impl Iterator<Item = Multivariate>,
        variable: usize,
        whole: &Stretch,
    ) -> Result<()> {
        let guards = Vec::from_iter(guards);
        if !guards.iter().any(|own| self.is_on_trial(own)) {
            return Ok(());
        }
        let mut primitive = IndexSet::new();
        for guard in guards {
            let content = guard.content_in(variable);
            self.guard(&content);
            if guard.degree_in(variable) > 0 {
                let rest = guard.checked_div(&content).ok_or_else(too_curved)?;
                primitive.insert(rest.square_free().monic());
            }
        }

        // No root appears, and none is lost.
        let factors = coprime(primitive);
        let mut roots = Vec::new();
        for factor in &factors {
            let own = self.real_roots(factor, variable)?;
            roots.extend(own.into_iter().map(|root| (root, factor)));
            if factor.degree_in(variable) > 1 {
                self.guard_resultant(factor, &factor.derivative(variable), variable)?;
            }
        }

        // Neighbours in the range do not meet, and no root outside it reaches an end.
        roots.sort_by(|a, b| a.0.compare(&b.0));
        let first = roots.partition_point(|own| own.0.compare(&whole.low).is_lt());
        let is_below_top = |root: &Real| {
            whole
                .high
                .as_ref()
                .is_none_or(|high| root.compare(high).is_le())
        };
        let past = roots.partition_point(|own| is_below_top(&own.0));
        if first >= past {
            return Err(too_curved());
        }
        let below = (0..first).map(|outside| (outside, first));
        let above = (past..roots.len()).map(|outside| (past - 1, outside));
        let pairs = (first..past).tuple_windows().chain(below).chain(above);
        for (lower, upper) in pairs.map(|(a, b)| (roots[a].1, roots[b].1)).unique() {
            if lower != upper {
                self.guard_resultant(lower, upper, variable)?;
            }
        }
        Ok(())
    }

    /// Records what keeps the sign of a polynomial just above 0.
    fn guard_lowest_term(&mut self, polynomial: &Multivariate, variable: usize) -> Result<()> {
        for coefficient in polynomial.coefficients_in(variable) {
            if self.sign(&coefficient.into())?.is_ne() {
                break;
            }
        }
        Ok(())
    }

    /// Whether the trial values are a root of some guard. They then only split a range, and what is found there is dropped.
    pub fn is_on_a_border(&self) -> bool {
        let value = |k: usize| {
            self.values[k]
                .as_ref()?
                .as_rational()
                .filter(|_| self.free.contains(&k))
                .cloned()
        };
        self.guards.iter().any(|own| own.fix(&value).is_zero())
    }

    fn is_on_trial(&self, polynomial: &Multivariate) -> bool {
        self.free.iter().any(|&k| polynomial.degree_in(k) > 0)
    }

    fn guard_resultant(
        &mut self,
        a: &Multivariate,
        b: &Multivariate,
        variable: usize,
    ) -> Result<()> {
        if self.is_on_trial(a) || self.is_on_trial(b) {
            let resultant = a.resultant(b, variable, RESULTANT_LIMITS, self.control)?;
            let resultant = resultant.ok_or_else(too_curved)?.square_free();
            if resultant.degree() > MAX_DEGREE {
                return Err(too_curved());
            }
            self.guard(&resultant);
        }
        Ok(())
    }
}

/// Polynomials with the same zeros, of which no two have a common factor. Those given have no factor twice.
fn coprime(polynomials: IndexSet<Multivariate>) -> Vec<Multivariate> {
    let mut factors = Vec::<Multivariate>::new();
    for mut rest in polynomials {
        for place in 0..factors.len() {
            let common = rest.gcd(&factors[place]);
            if common.degree() > 0
                && let Some(smaller) = rest.checked_div(&common)
                && let Some(other) = factors[place].checked_div(&common)
            {
                rest = smaller;
                factors[place] = common;
                factors.extend((other.degree() > 0).then_some(other));
            }
        }
        factors.extend((rest.degree() > 0).then_some(rest));
    }
    factors
}
