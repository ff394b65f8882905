//! The equilibrium of concave quadratic payoffs, where it can be shown that there is only one.
//!
//! Rosen's condition ("Existence and uniqueness of equilibrium points for concave n-person games", 1965) or a dominant
//! diagonal shows that, and principal pivoting then finds it (Murty, 1974).

use super::quadratic::{Place, Unknown, is_unknown};
use super::scope::Scope;
use selten_math::linear::{dot, is_positive_definite, solve_unique};
use selten_math::polynomial::Monomial;
use selten_math::{Control, Rational, Result};
use selten_verify::continuous::nearby;

const MAX_PIVOTS: usize = 20_000;
/// Moving every misplaced action at once is quick, but may cycle. After this many rounds only the first is moved.
const BLOCK_PIVOTS: usize = 30;

pub(super) struct UniqueEquilibrium {
    pub places: Vec<Place>,
    pub values: Vec<Rational>,
}

/// The equilibrium at the trial values, if it can be shown that there is just one whatever those are.
pub(super) fn unique_equilibrium(
    scope: &Scope,
    unknowns: &[Unknown],
) -> Result<Option<UniqueEquilibrium>> {
    match BoxProblem::new(scope, unknowns)? {
        Some(problem) if problem.has_one_solution(scope.control)? => problem.solve(scope.control),
        _ => Ok(None),
    }
}

/// Whether each entry on the diagonal is negative, and outweighs the rest of its row.
pub(crate) fn is_dominant(slopes: &[Vec<Rational>]) -> bool {
    slopes.iter().enumerate().all(|(k, row)| {
        let total: Rational = row.iter().map(Rational::abs).sum();
        (total + &row[k] + &row[k]).is_negative()
    })
}

/// Whether minus the slopes have a positive definite symmetric part, once each row is divided by its weight.
pub(crate) fn is_monotone(
    slopes: &[Vec<Rational>],
    weights: &[Rational],
    control: &Control,
) -> Result<bool> {
    let mut rows = Vec::new();
    for (i, own) in slopes.iter().enumerate() {
        let mut row = Vec::new();
        for (j, slope) in own.iter().enumerate() {
            row.push(-(slope / &weights[i] + &slopes[j][i] / &weights[j]));
        }
        rows.push(row);
    }
    is_positive_definite(rows, control)
}

/// A linear complementarity problem on a box. The marginals are `levels + slopes · actions`.
struct BoxProblem {
    slopes: Vec<Vec<Rational>>,
    levels: Vec<Rational>,
    ends: Vec<(Rational, Option<Rational>)>,
}

impl BoxProblem {
    /// Nothing if a slope depends on an earlier move or the parameter.
    fn new(scope: &Scope, unknowns: &[Unknown]) -> Result<Option<BoxProblem>> {
        let mut slopes = Vec::new();
        let mut levels = Vec::new();
        let mut ends = Vec::new();
        for unknown in unknowns {
            let Some(marginal) = unknown.marginal.as_multivariate() else {
                return Ok(None);
            };
            let monomials = unknowns
                .iter()
                .map(|other| Monomial::power(other.variable, 1));
            let row = Vec::from_iter(monomials.map(|monomial| marginal.coefficient(&monomial)));
            let level = marginal.fix(&|k| is_unknown(unknowns, k).then_some(Rational::ZERO));

            // Any other term is a product of an unknown and something else.
            let linear_terms = row.iter().filter(|slope| !slope.is_zero()).count();
            if level.terms().len() + linear_terms != marginal.terms().len() {
                return Ok(None);
            }
            slopes.push(row);
            levels.push(nearby(&scope.real(&level.into())?));
            let high = unknown
                .ends
                .high
                .as_ref()
                .map(|high| scope.real(high))
                .transpose()?;
            ends.push((
                nearby(&scope.real(&unknown.ends.low)?),
                high.as_ref().map(nearby),
            ));
        }
        Ok(Some(BoxProblem {
            slopes,
            levels,
            ends,
        }))
    }

    fn has_one_solution(&self, control: &Control) -> Result<bool> {
        let size = self.slopes.len();
        let diagonal = Vec::from_iter((0..size).map(|k| -&self.slopes[k][k]));
        if !diagonal.iter().all(Rational::is_positive) {
            return Ok(false);
        }
        Ok(is_dominant(&self.slopes)
            || is_monotone(&self.slopes, &vec![Rational::ONE; size], control)?
            || is_monotone(&self.slopes, &diagonal, control)?)
    }

    fn solve(&self, control: &Control) -> Result<Option<UniqueEquilibrium>> {
        let size = self.slopes.len();
        let mut places = vec![Place::Inside; size];
        for round in 0..MAX_PIVOTS {
            let Some(values) = self.values(&places, control)? else {
                break;
            };
            let mut is_solved = true;
            for (k, place) in places.iter_mut().enumerate() {
                let Some(better) = self.better_place(k, *place, &values) else {
                    continue;
                };
                *place = better;
                is_solved = false;
                if round >= BLOCK_PIVOTS {
                    break;
                }
            }
            if is_solved {
                return Ok(Some(UniqueEquilibrium { places, values }));
            }
        }
        Ok(None)
    }

    /// The actions, if each is at its end or has a marginal of zero.
    fn values(&self, places: &[Place], control: &Control) -> Result<Option<Vec<Rational>>> {
        let mut matrix = Vec::new();
        let mut right_side = Vec::new();
        for (k, &place) in places.iter().enumerate() {
            if place == Place::Inside {
                matrix.push(self.slopes[k].clone());
                right_side.push(-&self.levels[k]);
            } else {
                let mut unit = vec![Rational::ZERO; places.len()];
                unit[k] = Rational::ONE;
                matrix.push(unit);
                let (low, high) = &self.ends[k];
                right_side.push(
                    high.as_ref()
                        .filter(|_| place == Place::High)
                        .unwrap_or(low)
                        .clone(),
                );
            }
        }
        solve_unique(&matrix, &right_side, control)
    }

    /// Where an action belongs, if it has left its interval or its marginal pulls it away from its end.
    fn better_place(&self, k: usize, place: Place, values: &[Rational]) -> Option<Place> {
        let (low, high) = &self.ends[k];
        match place {
            Place::Inside if values[k] < *low => Some(Place::Low),
            Place::Inside if high.as_ref().is_some_and(|high| values[k] > *high) => {
                Some(Place::High)
            }
            Place::Low if self.marginal(k, values).is_positive() => Some(Place::Inside),
            Place::High if self.marginal(k, values).is_negative() => Some(Place::Inside),
            _ => None,
        }
    }

    fn marginal(&self, k: usize, values: &[Rational]) -> Rational {
        &self.levels[k] + dot(&self.slopes[k], values)
    }
}
