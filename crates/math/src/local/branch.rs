//! The solution of polynomial equations, as formulas in the letters, that passes through a known one.
//!
//! The equations are brought to triangular form by pseudo-division (Wu's method). Wherever one splits, only the factor that
//! is zero at the known solution is kept. What is not linear in the end is solved by a root, if it is quadratic or a pure power.

use itertools::Itertools;

use super::radicals::roots;
use super::sign_at;
use crate::polynomial::{Formula, Multivariate};
use crate::{Control, Error, Rational, Real, Result};

/// The most terms that an equation may grow to.
const MAX_TERMS: usize = 3_000;

/// By unknown; nothing if some has no formula. Each unknown comes with its value at the point.
///
/// There may be more equations than unknowns. Those of a later rank then serve only for what the earlier leave open, and
/// those that the formulas do not solve are passed over, so the caller must check the answer.
pub fn branch_through(
    ranks: &[Vec<Formula>],
    unknowns: &[(usize, Real)],
    point: &[Rational],
    control: &Control,
) -> Result<Option<Vec<Formula>>> {
    let mut elimination = Elimination {
        unknowns,
        point,
        equations: Vec::new(),
        solved: Vec::new(),
    };
    for rank in ranks {
        for equation in rank {
            control.check()?;
            for mut polynomial in polynomials(equation, control)? {
                for (unknown, formula) in &elimination.solved {
                    polynomial = with_solution(&polynomial, *unknown, formula);
                }
                elimination.add(&polynomial)?;
            }
        }
        while elimination.solve_one()? || elimination.reduce_one()? {
            control.check()?;
        }

        if elimination.solved.len() + elimination.equations.len() == unknowns.len() {
            return match elimination.formulas() {
                Err(Error::Invalid(_)) => Ok(None),
                found => found,
            };
        }
    }
    Ok(None)
}

/// Where the formula is zero, so is one of these.
fn polynomials(formula: &Formula, control: &Control) -> Result<Vec<Multivariate>> {
    if formula.is_rational() {
        return Ok(vec![formula.numerator().clone()]);
    }
    Ok(formula.zero_factors(control)?.unwrap_or_default())
}

fn with_all(formula: Formula, solutions: &[(usize, Formula)]) -> Result<Formula> {
    let mut solutions = solutions.iter();
    solutions.try_fold(formula, |own, (unknown, solution)| {
        match own.depends_on(*unknown) {
            true => own.substitute(*unknown, solution),
            false => Ok(own),
        }
    })
}

fn with_solution(equation: &Multivariate, unknown: usize, solution: &Formula) -> Multivariate {
    equation.at_fraction(unknown, solution.numerator(), solution.denominator())
}

struct Elimination<'a> {
    unknowns: &'a [(usize, Real)],
    point: &'a [Rational],
    /// Irreducible and distinct. Each has an unknown, and is zero at the known solution.
    equations: Vec<Multivariate>,
    solved: Vec<(usize, Formula)>,
}

impl Elimination<'_> {
    fn vanishes(&self, formula: impl Into<Formula>) -> bool {
        sign_at(&formula.into(), self.point, self.unknowns).is_some_and(|sign| sign.is_eq())
    }

    /// By unknown, once each is solved for or has an equation of its own.
    fn formulas(&self) -> Result<Option<Vec<Formula>>> {
        let mut formulas = Vec::new();
        for &(unknown, _) in self.unknowns.iter().rev() {
            let mut equations = self.equations.iter();
            let Some(own) = equations.find(|own| self.main_unknown(own) == Some(unknown)) else {
                continue;
            };
            let coefficients = own.coefficients_in(unknown).into_iter();
            let coefficients = coefficients.map(|own| with_all(own.into(), &formulas));
            let candidates = match &coefficients.collect::<Result<Vec<_>>>()?[..] {
                [lowest, between @ .., highest] if between.iter().all(Formula::is_zero) => roots(
                    &-lowest.checked_div(highest)?,
                    between.len() + 1,
                    self.point,
                )?,
                [c, b, a] => {
                    let middle = -b.checked_div(&(a + a))?;
                    let square = &middle * &middle - c.checked_div(a)?;
                    roots(&square, 2, self.point)?.map(|root| root + &middle)
                }
                _ => return Ok(None),
            };
            let is_known = |own: &Formula| self.vanishes(own - Formula::variable(unknown));
            let Some(formula) = candidates.into_iter().find(is_known) else {
                return Ok(None);
            };
            formulas.push((unknown, formula));
        }

        // Each linear solution holds only the unknowns that were solved for after it.
        for (unknown, formula) in self.solved.iter().rev() {
            formulas.push((*unknown, with_all(formula.clone(), &formulas)?));
        }
        formulas.sort_by_key(|own| self.unknowns.iter().position(|known| known.0 == own.0));
        Ok(Some(formulas.into_iter().map(|own| own.1).collect()))
    }

    /// The first that occurs.
    fn main_unknown(&self, polynomial: &Multivariate) -> Option<usize> {
        let mut unknowns = self.unknowns.iter().map(|own| own.0);
        unknowns.find(|&own| polynomial.degree_in(own) > 0)
    }

    fn add(&mut self, equation: &Multivariate) -> Result<()> {
        if equation.terms().len() > MAX_TERMS {
            return Err(Error::Limit(format!(
                "the equations in these letters grow past {MAX_TERMS} terms, which is the limit"
            )));
        }
        if self.main_unknown(equation).is_none() {
            return Ok(());
        }
        let factors = equation.factorization().powers.into_iter().map(|own| own.0);
        let kept = factors
            .filter(|own| self.main_unknown(own).is_some() && self.vanishes(own.clone()))
            .min_by_key(Multivariate::degree);
        if let Some(factor) = kept.filter(|own| !self.equations.contains(own)) {
            self.equations.push(factor);
        }
        Ok(())
    }

    /// Solves an equation for an unknown in which it is linear, if there is one.
    fn solve_one(&mut self) -> Result<bool> {
        let mut pivots = Vec::new();
        for (equation, (unknown, _)) in self.equations.iter().cartesian_product(self.unknowns) {
            if let [constant, slope] = &equation.coefficients_in(*unknown)[..]
                && !self.vanishes(slope.clone())
            {
                let cost = (self.main_unknown(slope).is_some(), equation.terms().len());
                pivots.push((cost, *unknown, constant.clone(), slope.clone()));
            }
        }
        let Some((_, unknown, constant, slope)) = pivots.into_iter().min_by_key(|own| own.0) else {
            return Ok(false);
        };
        let solution = -Formula::new(&constant, &slope);
        for equation in std::mem::take(&mut self.equations) {
            self.add(&with_solution(&equation, unknown, &solution))?;
        }
        self.solved.push((unknown, solution));
        Ok(true)
    }

    /// Of two equations with the same main unknown, lowers the degree of one by the other.
    fn reduce_one(&mut self) -> Result<bool> {
        let mains = Vec::from_iter(self.equations.iter().map(|own| self.main_unknown(own)));
        let mut pairs = (0..mains.len()).array_combinations();
        let Some([first, second]) = pairs.find(|&[a, b]| mains[a] == mains[b]) else {
            return Ok(false);
        };
        let unknown = mains[first].unwrap_or_default();
        let mut pair = [first, second];
        pair.sort_by_key(|&own| self.equations[own].degree_in(unknown));
        let [lower, higher] = pair.map(|own| &self.equations[own]);
        let [of_lower, of_higher] =
            [lower, higher].map(|own| own.coefficients_in(unknown).pop().unwrap_or_default());
        let steps = higher.degree_in(unknown) - lower.degree_in(unknown);
        let shift = Multivariate::variable(unknown).pow(steps);
        let reduced = higher * of_lower - lower * of_higher * shift;
        self.equations.remove(pair[1]);
        self.add(&reduced)?;
        Ok(true)
    }
}
