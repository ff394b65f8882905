//! The equilibria in a family whose equations are not linear.
//!
//! Algebra finds its members, whose coordinates may be several irrational numbers. A deviation from one is ruled out by
//! Descartes' rule of signs, which needs only the signs of polynomials in those numbers, and so stays exact. That is for
//! rational payoffs; with others, each mover's best deviation is found as it is at a rational profile.

use std::cmp::Ordering;

use super::cells::Moves;
use super::families::Family;
use super::piecewise::Point;
use super::scope::too_curved;
use super::solver::{History, Solver, action, extended, substitute, substitute_all};
use super::stretches::Ends;
use crate::set::Reason;
use selten_game::continuous::{Continuous, variable};
use selten_math::polynomial::{Formula, Multivariate};
use selten_math::systems::{self, System};
use selten_math::{Control, Error, Rational, Result};
use selten_verify::continuous::nearby;

/// How often an interval is halved in the search for a gain.
const MAX_DEPTH: usize = 12;

fn undecided() -> Error {
    Error::Limit("a sign at an irrational profile could not be decided".into())
}

/// A member of a family. Each free action is a share of the way up its range, which goes by its spare variable.
struct Member<'a> {
    game: &'a Continuous,
    point: systems::Point,
    /// In the order of the point's coordinates.
    shares: Vec<usize>,
    /// By move, in the shares.
    values: Vec<Formula>,
    control: &'a Control,
}

/// With the shares numbered from 0. It is an error if there is any other variable.
fn in_shares(polynomial: &Multivariate, shares: &[usize]) -> Result<Multivariate> {
    if !polynomial
        .variables()
        .iter()
        .all(|own| shares.contains(own))
    {
        return Err(too_curved());
    }
    Ok(polynomial.renamed(&|k| shares.binary_search(&k).unwrap_or(k)))
}

impl<'a> Solver<'a> {
    /// Also says whether the family has a continuum, of which only samples were tried.
    pub(super) fn isolated_equilibria(
        &mut self,
        moves: Moves,
        family: &Family,
    ) -> Result<(Vec<Point>, bool)> {
        let (members, has_continuum) = self.solve_family(moves, family)?;
        let is_rational = self.game.is_rational();
        let mut points = Vec::new();
        for member in members {
            let values = self.constants(&member, &member.values)?;
            if !is_rational || values.iter().all(|own| own.as_constant().is_some()) {
                if self.is_equilibrium(moves, &values)? {
                    points.extend(self.point(moves, values)?);
                }
                continue;
            }
            let history = moves.at(&member.values);
            let is_kept = match self.withstands(moves, &member, &history) {
                Err(error) if error == undecided() => {
                    self.doubt = Some(Reason::ComparedInFloats);
                    let near = self.scope.reals(&values)?;
                    let near = Vec::from_iter(near.iter().map(|own| Formula::from(nearby(own))));
                    self.is_nearly_equilibrium(moves, &near)?
                }
                verdict => verdict?,
            };
            if is_kept && let Some(payoffs) = member.payoffs(moves.root, &history)? {
                points.push((values, self.constants(&member, &payoffs)?));
            }
        }
        Ok((points, has_continuum))
    }

    /// The values of the moves in each member of the family, or in some if they are infinitely many.
    pub(super) fn members(&mut self, moves: Moves, family: &Family) -> Result<Vec<Vec<Formula>>> {
        let (members, has_continuum) = self.solve_family(moves, family)?;
        if has_continuum {
            self.doubt.get_or_insert(Reason::UnsolvedEquations);
        }
        members
            .iter()
            .map(|own| self.constants(own, &own.values))
            .collect()
    }

    /// Also says whether some members are only samples of a continuum.
    fn solve_family(&mut self, moves: Moves, family: &Family) -> Result<(Vec<Member<'a>>, bool)> {
        // The free actions' ranges become the unit cube, less the faces at infinity.
        let mut chart = moves.history.clone();
        let mut shares = Vec::new();
        let mut system = System::default();
        for &decision in moves
            .decisions
            .iter()
            .filter(|&&own| family.free.contains(&variable(own)))
        {
            let ends = self.range(decision, moves.history)?;
            chart[decision] = Some(ends.along(&Formula::variable(self.spare(decision))));
            let share = Multivariate::variable(shares.len());
            let rest = Multivariate::one() - &share;
            system
                .positive
                .extend(ends.high.is_none().then(|| rest.clone()));
            system.nonnegative.extend([share, rest]);
            shares.push(self.spare(decision));
        }
        system.variables = shares.len();

        let on_chart = |side: &Formula| substitute(side, &chart);
        let cleared = |side: Formula| in_shares(&(side.numerator() * side.denominator()), &shares);
        for side in &family.zero {
            system.zero.push(in_shares(
                on_chart(&side.clone().into())?.numerator(),
                &shares,
            )?);
        }
        for side in &family.positive {
            system.positive.push(cleared(on_chart(side)?)?);
        }
        for side in &family.nonnegative {
            system.nonnegative.push(cleared(on_chart(side)?)?);
        }

        let solutions = system.solve(self.scope.control)?;
        if solutions.undecided {
            self.doubt.get_or_insert(Reason::UnsolvedEquations);
        }
        let values = substitute_all(&family.values, &chart)?;
        let mut members = Vec::new();
        for point in solutions.samples() {
            let member = Member {
                game: self.game,
                point: point.clone(),
                shares: shares.clone(),
                values: values.clone(),
                control: self.scope.control,
            };

            // The corner of a continuum may lie at infinity.
            if member.reals(&values)?.is_some() {
                members.push(member);
            }
        }
        Ok((members, !solutions.continua.is_empty()))
    }

    fn constants(&mut self, member: &Member, formulas: &[Formula]) -> Result<Vec<Formula>> {
        let reals = member.reals(formulas)?.ok_or_else(undecided)?;
        Ok(reals
            .into_iter()
            .map(|own| self.scope.constant(own))
            .collect())
    }

    /// Whether no mover gains by leaving the member, whose values are in the history.
    fn withstands(&mut self, moves: Moves, member: &Member, history: &History) -> Result<bool> {
        let Some(payoffs) = member.payoffs(moves.root, history)? else {
            return Ok(false);
        };
        for (&decision, value) in moves.decisions.iter().zip(&member.values) {
            let line = Line {
                member,
                root: moves.root,
                decision,
                open: extended(
                    history,
                    &[decision],
                    &[Formula::variable(variable(decision))],
                ),
                payoff: &payoffs[self.game.decisions[decision].player],
            };
            let ends = self.range(decision, moves.history)?;
            for end in ends.high.iter().chain([&ends.low]) {
                if line.gain_near(end)?.0 {
                    return Ok(false);
                }
            }
            for side in ends.cut_at(value) {
                if line.gains_inside(&side, 0)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}

impl Member<'_> {
    fn sign(&self, formula: &Formula) -> Result<Ordering> {
        formula.sign_by(|own| {
            let sign = self
                .point
                .sign(&in_shares(own, &self.shares)?, self.control)?;
            sign.ok_or_else(undecided)
        })
    }

    /// Nothing at a pole.
    fn reals(&self, formulas: &[Formula]) -> Result<Option<Vec<selten_math::Real>>> {
        let mut pairs = Vec::new();
        for own in formulas {
            pairs.push((
                in_shares(own.numerator(), &self.shares)?,
                in_shares(own.denominator(), &self.shares)?,
            ));
        }
        Ok(self
            .point
            .quotients(&pairs, self.control)?
            .into_iter()
            .collect())
    }

    fn payoffs(&self, root: usize, history: &History) -> Result<Option<Vec<Formula>>> {
        let leaves = self
            .game
            .leaves(root, &|own| action(history, own), &mut |test| {
                self.sign(&substitute(&test.clone().into(), history)?)
            })?;
        leaves
            .map(|leaves| substitute_all(&self.game.payoffs(&leaves), history))
            .transpose()
    }
}

/// The deviations of one mover from a member.
struct Line<'a> {
    member: &'a Member<'a>,
    root: usize,
    decision: usize,
    /// The history in which the deviation is a variable.
    open: History,
    payoff: &'a Formula,
}

impl Line<'_> {
    /// Whether an action gains, and the polynomials whose signs decide that: the tests on the way, and then the gain.
    fn gain_near(&self, value: &Formula) -> Result<(bool, Vec<Multivariate>)> {
        let game = self.member.game;
        let mut asked = Vec::new();
        let mut sign = |formula: Formula| {
            asked.push(formula.numerator().clone());
            self.member
                .sign(&formula.substitute(variable(self.decision), value)?)
        };
        let leaves = game.leaves(self.root, &|own| action(&self.open, own), &mut |test| {
            sign(substitute(&test.clone().into(), &self.open)?)
        })?;
        let Some(leaves) = leaves else {
            return Ok((false, asked));
        };
        let there = game.payoff(&leaves, game.decisions[self.decision].player);
        let gains = sign(substitute(&there, &self.open)? - self.payoff)?.is_gt();
        Ok((gains, asked))
    }

    /// Whether some action strictly between the ends gains.
    fn gains_inside(&self, ends: &Ends, depth: usize) -> Result<bool> {
        self.member.control.check()?;
        if let Some(high) = &ends.high
            && self.member.sign(&(high - &ends.low))?.is_le()
        {
            return Ok(false);
        }
        let mut cut = match ends.high {
            Some(_) => ends.middle(),
            None => &ends.low + Formula::from(Rational::from(4).pow(depth as i64)),
        };
        let (gains, asked) = self.gain_near(&cut)?;
        if gains {
            return Ok(true);
        }

        // The interval is cut where a sign changes, if that has a formula, and otherwise in the middle.
        for polynomial in asked {
            if self.keeps_sign(&polynomial, ends)? {
                continue;
            }
            if depth == MAX_DEPTH {
                return Err(undecided());
            }
            if let [rest, slope] = &polynomial.coefficients_in(variable(self.decision))[..] {
                cut = Formula::new(&-rest, slope);
            }
            let [below, above] = ends.cut_at(&cut);
            return Ok(self.gain_near(&cut)?.0
                || self.gains_inside(&below, depth + 1)?
                || self.gains_inside(&above, depth + 1)?);
        }
        Ok(false)
    }

    /// True if the coefficients have one sign once the positive numbers are mapped onto the interval.
    fn keeps_sign(&self, polynomial: &Multivariate, ends: &Ends) -> Result<bool> {
        let own = variable(self.decision);
        let odds = Formula::variable(own);
        let action = ends.along(&(&odds / (&odds + Formula::from(Rational::ONE))));
        let mapped = polynomial.at_fraction(own, action.numerator(), action.denominator());
        let mut signs = Vec::new();
        for coefficient in mapped.coefficients_in(own) {
            signs.push(self.member.sign(&coefficient.into())?);
        }
        Ok(!(signs.contains(&Ordering::Less) && signs.contains(&Ordering::Greater)))
    }
}
