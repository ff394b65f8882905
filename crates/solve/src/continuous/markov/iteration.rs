//! The values of one equilibrium of a class, by Newton's method on its equations.
//!
//! With one player that is policy iteration (Puterman and Brumelle, 1979). In a game it may cycle, so after the first few, a
//! step that does not help gives way to a damped one of Shapley's.

use super::Findings;
use super::class::{ACCURACY, Candidate, Class, largest};
use super::piece::Pieces;
use super::region::Region;
use selten_math::algebraic::rational_between;
use selten_math::linear::solve_unique;
use selten_math::polynomial::Formula;
use selten_math::systems::Point;
use selten_math::{Error, Rational, Real, Result};
use selten_verify::continuous::{Profile, nearby};

const MAX_STEPS: usize = 300;
/// How many of Newton's steps are taken whatever they do.
const BOLD_STEPS: usize = 12;
/// The share of a step of Shapley's that is taken.
const DAMPING: f64 = 0.75;
/// As shares of the largest value: the residual at which to stop, and the step for a slope that has no formula.
const TOLERANCE: f64 = 1e-14;
const DIFFERENCE: f64 = 1e-7;

/// Trial values, and what the members pay at and near them.
struct Iterate {
    values: Vec<Rational>,
    /// By unknown, as formulas in the unknowns.
    payoffs: Vec<Formula>,
    /// By unknown: the payoff less the value.
    gaps: Vec<Rational>,
    /// Some formula is only near the truth.
    is_rounded: bool,
    /// Some member has no equilibrium here, and keeps its values.
    is_stuck: bool,
}

impl Iterate {
    fn residual(&self) -> f64 {
        largest(self.gaps.iter().map(Rational::to_f64))
    }

    fn scale(&self) -> f64 {
        largest(self.values.iter().map(Rational::to_f64))
    }

    fn is_linear(&self) -> bool {
        let mut payoffs = self.payoffs.iter().map(Formula::as_multivariate);
        payoffs.all(|own| own.is_some_and(|own| own.degree() <= 1))
    }

    fn damped(&self) -> Vec<Rational> {
        let pairs = self.values.iter().zip(&self.gaps);
        pairs
            .map(|(value, gap)| float(value.to_f64() + DAMPING * gap.to_f64()))
            .collect()
    }
}

fn float(number: f64) -> Rational {
    nearby(&number.into())
}

fn distance(first: impl Iterator<Item = f64>, second: &[Rational]) -> f64 {
    largest(first.zip(second).map(|(a, b)| a - b.to_f64()))
}

impl Class<'_> {
    /// Forms of one point, the best first. There are none if the steps come to no rest.
    pub(super) fn iterate(&self, pieces: &mut Pieces) -> Result<Vec<Candidate>> {
        let found = self.iterate_from(vec![Rational::ZERO; self.unknowns()], pieces)?;
        if !found.is_empty() {
            return Ok(found);
        }

        // With nothing at stake, a contest has no equilibrium to start from.
        match self.middling_payoffs() {
            Err(Error::Invalid(_)) => Ok(Vec::new()),
            start => self.iterate_from(start?, pieces),
        }
    }

    /// By unknown, what is paid within the state if each number is halfway up its interval.
    fn middling_payoffs(&self) -> Result<Vec<Rational>> {
        let mut payoffs = Vec::new();
        for &position in self.members {
            let moves = &self.game.state(position).moves;
            let strategy = |decision: usize, _: &[Real]| {
                let middle = match moves.decisions[decision].constant_interval() {
                    Some((low, Some(high))) => (low + high) / Rational::from(2),
                    Some((low, None)) => low + Rational::ONE,
                    None => Rational::ZERO,
                };
                Ok(middle.into())
            };
            payoffs.extend(Profile::new(moves, &strategy, self.control).payoffs()?.0);
        }
        Ok(payoffs)
    }

    fn iterate_from(&self, start: Vec<Rational>, pieces: &mut Pieces) -> Result<Vec<Candidate>> {
        let mut current = self.evaluate(start, pieces)?;
        let mut least = current.residual();
        for step in 0..MAX_STEPS {
            self.control.check()?;
            if current.residual() <= TOLERANCE * current.scale() {
                break;
            }
            let mut next = match self.newton(&current)? {
                Some(values) => Some(self.evaluate(values, pieces)?),
                None => None,
            };
            next.take_if(|next| step >= BOLD_STEPS && next.residual() > least / 2.0);
            current = match next {
                Some(next) => next,
                None if current.residual() <= ACCURACY / 100.0 * current.scale() => break,
                None => self.evaluate(current.damped(), pieces)?,
            };
            least = least.min(current.residual());
        }
        if current.is_stuck || current.residual() > ACCURACY * current.scale() {
            return Ok(Vec::new());
        }
        self.candidates_near(current)
    }

    /// Where the tangents of the payoffs meet the values. It is exact if the payoffs are their tangents.
    fn newton(&self, current: &Iterate) -> Result<Option<Vec<Rational>>> {
        let is_exact = current.is_linear() && !current.is_rounded;
        let shortened = |number: Rational| match is_exact {
            true => number,
            false => float(number.to_f64()),
        };
        let mut matrix = Vec::new();
        for (unknown, payoff) in current.payoffs.iter().enumerate() {
            let mut row = vec![Rational::ZERO; self.unknowns()];
            row[unknown] = Rational::ONE;
            for other in payoff.variables() {
                let slope = payoff.derivative(other).at(&current.values);
                row[other] -= shortened(slope.unwrap_or_default());
            }
            matrix.push(row);
        }
        let gaps = Vec::from_iter(current.gaps.iter().cloned().map(shortened));
        let Some(steps) = solve_unique(&matrix, &gaps, self.control)? else {
            return Ok(None);
        };
        let pairs = current.values.iter().zip(steps);
        Ok(Some(
            pairs.map(|(value, step)| shortened(value + step)).collect(),
        ))
    }

    /// Of several outcomes, a member takes the one that is nearest to its values.
    fn evaluate(&self, values: Vec<Rational>, pieces: &mut Pieces) -> Result<Iterate> {
        let floats = Vec::from_iter(values.iter().map(Rational::to_f64));
        let mut payoffs = Vec::new();
        let mut is_rounded = false;
        let mut is_stuck = false;
        for member in 0..self.members.len() {
            let own = &values[self.unknowns_of(member)];
            let miss = |paid: &[Formula]| distance(paid.iter().map(|f| f.at_f64(&floats)), own);
            let piece = pieces.around(member, &values)?;
            let outcomes = piece.iter().flat_map(|piece| &piece.outcomes);
            match outcomes.min_by(|a, b| miss(&a.payoffs).total_cmp(&miss(&b.payoffs))) {
                Some(nearest) => {
                    payoffs.extend_from_slice(&nearest.payoffs);
                    is_rounded |= piece.as_ref().is_some_and(|piece| piece.is_rounded);
                }
                None => {
                    let tangents = self.tangents(member, &values)?;
                    is_stuck |= tangents.is_none();
                    let kept = || own.iter().cloned().map(Formula::from).collect();
                    payoffs.extend(tangents.unwrap_or_else(kept));
                    is_rounded = true;
                }
            }
        }
        let pairs = payoffs.iter().zip(&values);
        let gaps = pairs.map(|(payoff, value)| payoff.at(&values).unwrap_or_default() - value);
        Ok(Iterate {
            gaps: gaps.collect(),
            values,
            payoffs,
            is_rounded,
            is_stuck,
        })
    }

    /// What a member pays near these values, from differences. Nothing without an equilibrium there.
    fn tangents(&self, member: usize, values: &[Rational]) -> Result<Option<Vec<Formula>>> {
        let own = &values[self.unknowns_of(member)];
        let Some(here) = self.payoffs_near(member, values, own)? else {
            return Ok(None);
        };
        let scale = largest(values.iter().chain(&here).map(Rational::to_f64));
        let step = float(DIFFERENCE * scale);
        let mut tangents = Vec::from_iter(here.iter().cloned().map(Formula::from));
        for unknown in self.unknowns_after(member) {
            let mut moved = values.to_vec();
            moved[unknown] += &step;
            let there = self.payoffs_near(member, &moved, &here)?;
            let change = Formula::variable(unknown) - Formula::from(values[unknown].clone());
            for (player, there) in there.into_iter().flatten().enumerate() {
                let slope = (there - &here[player]).checked_div(&step);
                tangents[player] += &(&change * Formula::from(slope.unwrap_or_default()));
            }
        }
        Ok(Some(tangents))
    }

    /// Of the equilibria of a member at these values, the payoffs that are nearest to a target.
    fn payoffs_near(
        &self,
        member: usize,
        values: &[Rational],
        target: &[Rational],
    ) -> Result<Option<Vec<Rational>>> {
        let paths = self.paths_at(member, values, &mut Findings::default())?;
        let miss = |payoffs: &[Real]| distance(payoffs.iter().map(Real::to_f64), target);
        let payoffs = paths.into_iter().map(|path| path.payoffs);
        let nearest = payoffs.min_by(|a, b| miss(a).total_cmp(&miss(b)));
        Ok(nearest.map(|own| own.iter().map(|payoff| float(payoff.to_f64())).collect()))
    }

    /// Exact values that an iterate may stand for, and last its own.
    fn candidates_near(&self, last: Iterate) -> Result<Vec<Candidate>> {
        if !last.is_rounded && last.gaps.iter().all(Rational::is_zero) {
            return Ok(vec![Candidate::Exact(Point::rational(last.values))]);
        }
        let radius = float(ACCURACY * last.scale());
        let ranges = Vec::from_iter(last.values.iter().map(|own| (own - &radius, own + &radius)));

        // Short fractions are tried, and then the equations are solved by algebra if they are known.
        let mut region = Region::everything(self.unknowns());
        for member in 0..self.members.len() {
            let payoffs = &last.payoffs[self.unknowns_of(member)];
            region = region.with_equations(self.equations(member, payoffs));
        }
        let solved = match last.is_rounded {
            true => None,
            false => region.solve(Some(&ranges), self.control)?,
        };
        let mut points = solved.map(|(points, _)| points).unwrap_or_default();
        let fractions = ranges
            .into_iter()
            .map(|(low, high)| rational_between(&low.clone().into(), &high.into()).unwrap_or(low));
        points.insert(0, Point::rational(fractions.collect()));

        let exact = points.into_iter().filter(|_| !self.is_rounded);
        let mut candidates = Vec::from_iter(exact.map(Candidate::Exact));
        candidates.push(Candidate::Approximate(last.values));
        Ok(candidates)
    }
}
