//! States that lead to each other, and their equilibria at given values.
//!
//! The *unknowns* are the values of those states, by state and then by player.

use itertools::Itertools;

use super::super::induction::in_numbers;
use super::super::lexicographic;
use super::super::solver::{Outcome, Solver, is_undefined};
use super::piece::Pieces;
use super::{Findings, MAX_LISTED, Solved, Sought};
use crate::set::Reason;
use selten_game::continuous_states::ContinuousStates;

use selten_math::systems::Point;
use selten_math::{Control, Error, Rational, Real, Result};
use selten_verify::continuous::nearby;
use selten_verify::equilibrium::continuous::ContinuousProfile;

/// The most unknowns of one class.
const MAX_UNKNOWNS: usize = 600;
/// Values with more bits are rounded. Their length may double with each round of a horizon.
const MAX_BITS: usize = 4_000;
/// Approximate values fit their states to within this share of the largest.
pub(super) const ACCURACY: f64 = 1e-9;

/// Values for the unknowns, which may be those of an equilibrium.
pub(super) enum Candidate {
    Exact(Point),
    Approximate(Vec<Rational>),
}

/// By member of a class.
type Paths = Vec<ContinuousProfile>;

pub(super) struct Class<'a> {
    pub game: &'a ContinuousStates,
    /// Its positions, in order.
    pub members: &'a [usize],
    solved: &'a Solved,
    sought: Sought,
    /// Some value that follows it is not rational, and is taken as rounded.
    pub is_rounded: bool,
    pub control: &'a Control,
}

impl<'a> Class<'a> {
    pub fn new(
        game: &'a ContinuousStates,
        members: &'a [usize],
        solved: &'a Solved,
        sought: Sought,
        control: &'a Control,
    ) -> Result<Class<'a>> {
        if members.len() > 1 && members.len() * game.players.len() > MAX_UNKNOWNS {
            return Err(Error::Limit(format!(
                "with continuous moves, the states that lead to each other may have at most {MAX_UNKNOWNS} values, one for each state and player"
            )));
        }
        let successors = members.iter().flat_map(|&own| game.successors(own));
        let later = successors.filter_map(|next| solved[next].as_ref());
        let mut values = later.flat_map(|path| &path.payoffs);
        let is_rounded = values.any(|own| own.as_rational().is_none());
        Ok(Class {
            game,
            members,
            solved,
            sought,
            is_rounded,
            control,
        })
    }

    pub fn players(&self) -> usize {
        self.game.players.len()
    }

    pub fn unknowns(&self) -> usize {
        self.members.len() * self.players()
    }

    /// The unknowns of one member.
    pub fn unknowns_of(&self, member: usize) -> std::ops::Range<usize> {
        member * self.players()..(member + 1) * self.players()
    }

    /// The unknowns that a member's leaves lead to, in order.
    pub fn unknowns_after(&self, member: usize) -> Vec<usize> {
        let successors = self.game.successors(self.members[member]).into_iter();
        let inside = successors.filter_map(|next| self.members.binary_search(&next).ok());
        inside.flat_map(|next| self.unknowns_of(next)).collect()
    }

    /// A position's value to a player: what `unknown` gives, or else the number that was found for it.
    pub fn value<T: From<Rational>>(
        &self,
        position: usize,
        player: usize,
        unknown: &dyn Fn(usize) -> T,
    ) -> T {
        match &self.solved[position] {
            Some(path) => nearby(&path.payoffs[player]).into(),
            None => {
                let member = self.members.partition_point(|&own| own < position);
                unknown(member * self.players() + player)
            }
        }
    }

    /// Why a stage may have other equilibria than these outcomes.
    pub fn doubt(&self, solver: &Solver, outcomes: &[Outcome]) -> Option<Reason> {
        let has_continuum = outcomes.iter().any(|own| own.piece.is_some());
        let may_mix = solver.may_mix || solver.can_blend(outcomes) || outcomes.is_empty();
        solver
            .doubt()
            .or(has_continuum.then_some(Reason::SubgameContinuum))
            .or((may_mix && self.sought == Sought::All).then_some(Reason::PureSought))
    }

    /// The equilibria of one member's moves, if the unknowns have these values.
    pub fn paths_at(
        &self,
        member: usize,
        values: &[Rational],
        findings: &mut Findings,
    ) -> Result<Paths> {
        let position = self.members[member];
        let stage = self.game.stage(position, &|next, player| {
            self.value(next, player, &|unknown| values[unknown].clone())
        });
        let mut solver = Solver::new(&stage, self.control);
        let outcomes = solver.solve(0, &vec![None; stage.decisions.len()])?;
        if is_undefined(&outcomes) {
            return Err(Error::Invalid(format!(
                "in the state {}, the payoffs are undefined at every profile",
                self.game.state(position).name
            )));
        }
        findings
            .completeness
            .include(self.doubt(&solver, &outcomes).into());
        findings.has_ties |= solver.has_ties;
        findings.has_continuum |= solver.has_continuum;
        findings.has_continuum |= outcomes.iter().any(|own| own.piece.is_some());

        let mut paths = Vec::new();
        for outcome in outcomes {
            paths.push(in_numbers(outcome, &solver)?);
        }
        Ok(paths)
    }

    /// Each way to play the class in equilibrium.
    pub fn solve(&self, findings: &mut Findings) -> Result<Vec<Paths>> {
        if self.is_rounded {
            findings.completeness.note(Reason::ComparedInFloats);
        }
        if self.unknowns_after(0).is_empty() {
            return self.solve_alone(findings);
        }

        // The cover finds all that it can prove, and iteration finds one where that is none, or one is enough.
        let mut pieces = Pieces::new(self);
        let mut ways = Vec::new();
        if self.sought != Sought::One {
            let (candidates, doubt) = self.cover(&mut pieces)?;
            for candidate in &candidates {
                ways.extend(self.confirm(candidate, &mut pieces, findings)?);
            }
            findings.has_continuum |= doubt == Some(Reason::ValueContinuum);
            let is_settled = doubt.is_none();
            findings.completeness.include(doubt.into());
            if is_settled || !ways.is_empty() {
                return Ok(ways);
            }
        }
        for candidate in self.iterate(&mut pieces)? {
            ways = self.confirm(&candidate, &mut pieces, findings)?;
            if !ways.is_empty() {
                break;
            }
        }
        Ok(ways)
    }

    /// For one position that play never comes back to.
    fn solve_alone(&self, findings: &mut Findings) -> Result<Vec<Paths>> {
        let paths = self.paths_at(0, &[], findings)?;
        let mut ways = Vec::new();
        for mut path in self.distinct(0, paths, findings) {
            let mut exact = path.payoffs.iter().filter_map(Real::as_rational);
            if self.is_rounded || exact.any(|own| own.bits() > MAX_BITS) {
                path.payoffs = approximately(&path.payoffs);
            }
            ways.push(vec![path]);
        }
        Ok(ways)
    }

    /// The ways to play that pay each member just these values.
    fn confirm(
        &self,
        candidate: &Candidate,
        pieces: &mut Pieces,
        findings: &mut Findings,
    ) -> Result<Vec<Paths>> {
        let by_member = match candidate {
            Candidate::Approximate(values) => self.paying(values, true, findings)?,
            Candidate::Exact(point) if self.is_rounded => {
                self.paying(&point.nearby(), true, findings)?
            }
            Candidate::Exact(point) => match self.as_rational(point)? {
                Some(values) => self.paying(&values, false, findings)?,
                None => match self.paying_in_formulas(point, pieces, findings)? {
                    Some(by_member) => by_member,
                    None => self.paying(&point.nearby(), true, findings)?,
                },
            },
        };
        let mut choices = Vec::new();
        for (member, paths) in by_member.into_iter().enumerate() {
            choices.push(self.distinct(member, paths, findings));
        }
        let ways = choices.into_iter().multi_cartesian_product();
        Ok(ways.take(MAX_LISTED + 1).collect())
    }

    fn as_rational(&self, point: &Point) -> Result<Option<Vec<Rational>>> {
        let coordinates = point.coordinates(self.control)?;
        Ok(coordinates
            .iter()
            .map(|own| own.as_rational().cloned())
            .collect())
    }

    /// By member, the equilibria that pay it its values, exactly or nearly.
    fn paying(
        &self,
        values: &[Rational],
        is_approximate: bool,
        findings: &mut Findings,
    ) -> Result<Vec<Paths>> {
        let mut values = Vec::from_iter(values.iter().cloned().map(Real::from));
        let mut slack = 0.0;
        if is_approximate {
            values = approximately(&values);
            slack = ACCURACY * largest(values.iter().map(Real::to_f64));
            findings.completeness.note(Reason::ComparedInFloats);
        }
        let fits = |(payoff, value): (&Real, &Real)| match is_approximate {
            true => (payoff.to_f64() - value.to_f64()).abs() <= slack,
            false => payoff.is_exact() && payoff.compare(value).is_eq(),
        };

        let trial = Vec::from_iter(values.iter().map(nearby));
        let mut by_member = Vec::new();
        for member in 0..self.members.len() {
            let own = &values[self.unknowns_of(member)];
            let mut paths = self.paths_at(member, &trial, findings)?;
            paths.retain(|path| path.payoffs.iter().zip(own).all(fits));
            for path in &mut paths {
                path.payoffs = own.to_vec();
            }
            by_member.push(paths);
        }
        Ok(by_member)
    }

    /// The same at irrational values, from the formulas beside them. Nothing unless those are proved to hold there.
    fn paying_in_formulas(
        &self,
        point: &Point,
        pieces: &mut Pieces,
        findings: &mut Findings,
    ) -> Result<Option<Vec<Paths>>> {
        let values = point.coordinates(self.control)?;
        let mut by_member = Vec::new();
        for (member, &position) in self.members.iter().enumerate() {
            let piece = pieces.around(member, &point.nearby())?;
            let Some(piece) = piece.filter(|piece| !piece.is_rounded) else {
                return Ok(None);
            };
            for (guard, sign) in &piece.guards {
                if point.sign(guard, self.control)? != Some(*sign) {
                    return Ok(None);
                }
            }
            findings.completeness.include(piece.doubt.clone().into());
            findings.has_ties |= piece.has_ties;

            let mut paths = Vec::new();
            for outcome in &piece.outcomes {
                match self.pays_the_values(member, outcome, point)? {
                    Some(true) => {}
                    Some(false) => continue,
                    None => return Ok(None),
                }
                let Some(choices) = self.choices_at(position, outcome, point)? else {
                    return Ok(None);
                };
                let payoffs = values[self.unknowns_of(member)].to_vec();
                paths.push(ContinuousProfile { choices, payoffs });
            }
            by_member.push(paths);
        }
        Ok(Some(by_member))
    }

    /// Nothing if that is not known.
    fn pays_the_values(
        &self,
        member: usize,
        outcome: &Outcome,
        point: &Point,
    ) -> Result<Option<bool>> {
        let mut fits = true;
        for equation in self.equations(member, &outcome.payoffs) {
            let Some(sign) = point.sign(&equation, self.control)? else {
                return Ok(None);
            };
            fits &= sign.is_eq();
        }
        Ok(Some(fits))
    }

    /// By decision. Nothing unless each is a ratio of polynomials whose value is found.
    fn choices_at(
        &self,
        position: usize,
        outcome: &Outcome,
        point: &Point,
    ) -> Result<Option<Vec<Option<Real>>>> {
        let mut choices = vec![None; self.game.state(position).moves.decisions.len()];
        for (&decision, choice) in &outcome.choices {
            if !choice.is_rational() {
                return Ok(None);
            }
            let pair = (choice.numerator().clone(), choice.denominator().clone());
            choices[decision] = point.quotients(&[pair], self.control)?.pop().flatten();
            if choices[decision].is_none() {
                return Ok(None);
            }
        }
        Ok(Some(choices))
    }

    /// Of the paths that differ only in finite moves and pay the same, as idle votes do, the first is kept.
    fn distinct(&self, member: usize, paths: Paths, findings: &mut Findings) -> Paths {
        let decisions = &self.game.state(self.members[member]).moves.decisions;
        let numbers = |path: &ContinuousProfile| {
            let choices = decisions.iter().zip(&path.choices);
            let continuous = choices.filter(|(decision, _)| decision.interval().is_some());
            let mut numbers = Vec::from_iter(continuous.filter_map(|(_, own)| own.clone()));
            numbers.extend_from_slice(&path.payoffs);
            numbers
        };
        let mut kept = Paths::new();
        for path in paths {
            let own = numbers(&path);
            let mut others = kept.iter().map(numbers);
            if others.any(|other| lexicographic(&own, &other).is_eq()) {
                findings.completeness.note(Reason::TooManyTies);
            } else {
                kept.push(path);
            }
        }
        kept
    }
}

fn approximately(numbers: &[Real]) -> Vec<Real> {
    numbers.iter().map(|own| own.to_f64().into()).collect()
}

/// The largest without its sign.
pub(super) fn largest(numbers: impl IntoIterator<Item = f64>) -> f64 {
    numbers.into_iter().map(f64::abs).fold(0.0, f64::max)
}
