//! Cutting the range of one variable into open stretches, on each of which some work goes the same way.
//!
//! The work is done at a trial value, in formulas. The roots of the guards that it relied on bound its stretch.

use indexmap::IndexSet;
use itertools::Itertools;

use super::scope::too_curved;
use super::solver::Solver;
use selten_math::algebraic::rational_between;
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::{Error, Rational, Real, Result};
use selten_verify::continuous::nearby;

/// The most trials that one range may take.
const MAX_TRIALS: usize = 2_000;

/// Of an interval, which may have no top.
#[derive(Clone)]
pub(super) struct Ends {
    pub low: Formula,
    pub high: Option<Formula>,
}

impl Ends {
    /// The point that lies this share of the way up. Without a top, half the way is 1.
    pub fn along(&self, share: &Formula) -> Formula {
        match &self.high {
            Some(high) => &self.low + (high - &self.low) * share,
            None => &self.low + share / (Formula::from(Rational::ONE) - share),
        }
    }

    pub fn middle(&self) -> Formula {
        self.along(&Rational::new(1, 2).into())
    }

    /// The part below a point, and the part above it.
    pub fn cut_at(&self, point: &Formula) -> [Ends; 2] {
        let mut parts = [self.clone(), self.clone()];
        parts[0].high = Some(point.clone());
        parts[1].low = point.clone();
        parts
    }
}

pub(super) struct Stretch<T> {
    pub ends: Ends,
    /// What the work gave, in the variable.
    pub found: T,
    trial: Real,
}

impl Solver<'_> {
    /// In order. With their ends they cover the range.
    pub(super) fn stretches<T>(
        &mut self,
        variable: usize,
        range: &Ends,
        mut work: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<Stretch<T>>> {
        let mut gaps = vec![range.clone()];
        let mut stretches = Vec::<Stretch<T>>::new();
        for _ in 0..MAX_TRIALS {
            let Some(gap) = gaps.pop() else {
                stretches.sort_by(|a, b| a.trial.compare(&b.trial));
                return Ok(stretches);
            };
            let Some(trial) = self.trial_in(&gap)? else {
                continue;
            };
            let ((found, transcendental), guards) =
                self.on_trial(&[(variable, trial.clone())], |solver| {
                    let known = solver.scope.transcendental.len();
                    let found = work(solver)?;
                    Ok((found, solver.scope.transcendental.split_off(known)))
                })?;
            let ends = self.narrow(gap.clone(), (guards, transcendental), variable, &trial)?;
            let [below, _] = gap.cut_at(&ends.low);
            gaps.push(below);
            if let Some(high) = &ends.high {
                let [_, above] = gap.cut_at(high);
                gaps.push(above);

                // If the trial was itself a root of a guard, it has only split the gap.
                if self.scope.compare(&ends.low, high)?.is_ge() {
                    continue;
                }
            }
            stretches.push(Stretch { ends, found, trial });
        }
        Err(Error::Limit(format!(
            "an interval falls into more than {MAX_TRIALS} pieces, which is the limit"
        )))
    }

    /// Nothing if the gap is empty.
    fn trial_in(&mut self, gap: &Ends) -> Result<Option<Real>> {
        let low = self.scope.real(&gap.low)?;
        let Some(high) = &gap.high else {
            return Ok(Some((nearby(&low).ceil() + Rational::ONE).into()));
        };

        // The comparison records that the answer relies on whether the gap is empty.
        self.scope.compare(&gap.low, high)?;
        Ok(rational_between(&low, &self.scope.real(high)?).map(Real::from))
    }

    /// Moves the ends in to the guards' nearest roots on either side of the trial value.
    fn narrow(
        &mut self,
        mut ends: Ends,
        (guards, mut transcendental): (IndexSet<Multivariate>, Vec<Formula>),
        variable: usize,
        trial: &Real,
    ) -> Result<Ends> {
        for guard in guards {
            if guard.degree_in(variable) == 0 {
                // It is about earlier moves, and is handed on to them.
                self.scope.guard(&guard);
                continue;
            }
            match self.scope.roots(&guard, variable) {
                Err(error) if error == too_curved() => transcendental.push(guard.into()),
                roots => self.cut(&mut ends, roots?, trial)?,
            }
        }

        // The guards without exact roots are smooth in what is left.
        for guard in transcendental.into_iter().unique() {
            if guard.depends_on(variable) {
                let roots = self.scope.approximate_roots(&guard, variable, &ends)?;
                self.cut(&mut ends, roots, trial)?;
            } else {
                self.scope.transcendental.push(guard);
            }
        }
        Ok(ends)
    }

    fn cut(&mut self, ends: &mut Ends, roots: Vec<Formula>, trial: &Real) -> Result<()> {
        for root in roots {
            let side = self.scope.side_of(&root, trial)?;
            if side.is_le() && self.scope.compare(&root, &ends.low)?.is_gt() {
                ends.low = root.clone();
            }
            if side.is_ge() && self.scope.compare_to_top(&root, ends)?.is_lt() {
                ends.high = Some(root);
            }
        }
        Ok(())
    }
}
