//! The solution of polynomial equations, as formulas in the letters, that passes through a known one.
//!
//! The equations are brought to triangular form by pseudo-division (Wu's method). Wherever one splits, only the factor that
//! is zero at the known solution is kept.

use itertools::Itertools;

use super::coordinate;
use crate::polynomial::{Formula, Multivariate};
use crate::{Control, Error, Rational, Result};

/// The most terms that an equation may grow to.
const MAX_TERMS: usize = 3_000;

/// By unknown; nothing if some is no ratio of polynomials. Each unknown comes with its value at the point.
///
/// There may be more equations than unknowns. Those of a later rank then serve only for what the earlier leave open, and
/// those that the formulas do not solve are passed over, so the caller must check the answer.
pub fn branch_through(
    ranks: &[Vec<Multivariate>],
    unknowns: &[(usize, Rational)],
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
            let mut equation = equation.clone();
            for (unknown, formula) in &elimination.solved {
                equation = with_solution(&equation, *unknown, formula);
            }
            elimination.add(&equation)?;
        }
        while elimination.solve_one()? || elimination.reduce_one()? {
            control.check()?;
        }

        // An equation that is left has roots for its solutions, and a later one would hide that.
        if elimination.solved.len() + elimination.equations.len() >= unknowns.len() {
            break;
        }
    }
    if elimination.solved.len() < unknowns.len() {
        return Ok(None);
    }

    // Each solution holds only the unknowns that were solved for after it.
    let mut formulas: Vec<(usize, Formula)> = Vec::new();
    for (unknown, mut formula) in elimination.solved.into_iter().rev() {
        for (later, solution) in &formulas {
            if formula.variables().contains(later) {
                formula = formula.substitute(*later, solution)?;
            }
        }
        formulas.push((unknown, formula));
    }
    formulas.sort_by_key(|own| unknowns.iter().position(|unknown| unknown.0 == own.0));
    Ok(Some(formulas.into_iter().map(|own| own.1).collect()))
}

fn with_solution(equation: &Multivariate, unknown: usize, solution: &Formula) -> Multivariate {
    equation.at_fraction(unknown, solution.numerator(), solution.denominator())
}

struct Elimination<'a> {
    unknowns: &'a [(usize, Rational)],
    point: &'a [Rational],
    /// Irreducible and distinct. Each has an unknown, and is zero at the known solution.
    equations: Vec<Multivariate>,
    solved: Vec<(usize, Formula)>,
}

impl Elimination<'_> {
    fn vanishes(&self, polynomial: &Multivariate) -> bool {
        let value = |variable| match self.unknowns.iter().find(|own| own.0 == variable) {
            Some((_, value)) => Some(value.clone()),
            None => coordinate(self.point, variable),
        };
        polynomial.fix(&value).is_zero()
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
            .filter(|own| self.main_unknown(own).is_some() && self.vanishes(own))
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
                && !self.vanishes(slope)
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
